"""A lesson comes to a like deal by itself, and stays out of an unlike one."""

import pytest

from salesdesk.records.lessons import Conditions
from tests.loop.test_preparation import WEDNESDAY, at, invitation, notes

TRADE = "値引きは複数年契約と引き換えにする。"
ON_DISCOUNTS = Conditions(topics=("値引き",), stages=("proposal", "negotiation"))
HAGGLING = "もう少しお安くなりませんでしょうか。"


async def prepared(office, said):
    await office.receive(said)
    await office.deliver(invitation(office, WEDNESDAY))
    await at(office, 19, 9)
    return notes(office)[0]


async def test_a_note_has_the_lesson_with_its_origin_and_conditions(office):
    other = office.desk.deals.all()[1]
    await office.desk.playbook.write(f"{TRADE}上限は30万円。", ON_DISCOUNTS, deal=other.id)
    section = (await prepared(office, HAGGLING)).read_text(encoding="utf-8").split("## Lessons that fit")[1]
    for part in (TRADE, "30万円", "佐藤 美咲", "Jan 18", other.name, "値引き comes up", "Negotiation"):
        assert part in section.split("##")[0]


@pytest.mark.parametrize(
    ("said", "conditions"),
    [
        ("操作画面の資料をお送りください。", ON_DISCOUNTS),
        ("今回、お値引きは不要です。", ON_DISCOUNTS),
        ("We don’t need a discount this time.", ON_DISCOUNTS),
        (HAGGLING, Conditions(topics=("値引き",), stages=("prospect",))),
        (HAGGLING, Conditions(topics=("値引き",), occasions=("mail",))),
        (HAGGLING, Conditions(when="先方の担当者が異動したとき")),
    ],
)
async def test_it_stays_out_where_a_condition_fails(office, said, conditions):
    await office.desk.playbook.write(TRADE, conditions)
    assert TRADE not in (await prepared(office, said)).read_text(encoding="utf-8")


async def test_the_note_follows_a_lesson_that_comes_and_goes(office):
    note = await prepared(office, HAGGLING)
    for _ in range(2):
        lesson = await office.desk.playbook.write(TRADE, ON_DISCOUNTS)
        office.wait(minutes=1)
        await office.desk.run_once()
        assert TRADE in note.read_text(encoding="utf-8")
        await office.desk.playbook.delete(lesson.id)
        office.wait(minutes=1)
        await office.desk.run_once()
        assert TRADE not in note.read_text(encoding="utf-8")
