"""Sentences that take the whole road, from the words to the file."""

import pytest

from tests.agent.builtin.scene import Scene, outcome
from tests.office import TANAKA


@pytest.fixture
async def scene(office):
    return await Scene(office).set_up()


@pytest.mark.parametrize(
    ("line", "sentence", "after"),
    [
        ("回答期限：2027年6月8日", "期限をさらに5日延長してください", "回答期限：2027年6月13日"),
        ("回答期限：2027年6月8日", "2週間延長して", "回答期限：2027年6月22日"),
        ("契約期間：12か月", "3か月延長して", "契約期間：15か月"),
        ("Term: 24 months", "Extend this by 6 months", "Term: 30 months"),
        ("Valid until 8 June 2027", "Extend this by five days", "Valid until 13 June 2027"),
        ("Valid until 8 June 2027", "Extend the validity by 10 days", "Valid until 18 June 2027"),
        ("Freight: $900", "That was a typo on my part, change it to $950", "Freight: $950"),
        ("Freight: $900", "Add $50 to this", "Freight: $950"),
        ("Freight: $900", "Knock $50 off this one", "Freight: $850"),
        ("Freight: $900", "Put this up by 10%", "Freight: $990"),
        ("Freight: $900", "Apply a 10% discount to this line", "Freight: $810"),
        ("運搬費：90,000円", "ここを1割引きにして", "運搬費：81,000円"),
        ("運搬費：90,000円", "運搬費を10%引きでお願いします", "運搬費：81,000円"),
        ("運搬費：90,000円", "運搬費に1万円プラスして", "運搬費：100,000円"),
        ("運搬費：90,000円", "8万円の間違いです。訂正してください", "運搬費：80,000円"),
        ("作業員：6名", "作業員を2名増やして", "作業員：8名"),
        ("作業員：6名", "作業員は8名でお願いします", "作業員：8名"),
    ],
)
async def test_a_clear_request_is_done_and_nothing_is_called_undone(scene, line, sentence, after):
    office = scene.office
    path = office.write("docs/terms.md", f"# {'Larkfield Freight Ltd' if line.isascii() else '北斗精機'}\n\n{line}\n")
    await office.deliver(path)
    pointer = scene.pointer("en" if line.isascii() else "ja").model_copy(update={"path": str(path), "phrase": line})
    report = await office.desk.asking.ask(sentence, pointer)
    assert path.read_text(encoding="utf-8").splitlines()[-1] == after, report.text
    assert "not done" not in report.text


async def test_a_surname_that_ends_like_a_department_is_a_name(scene):
    await scene.office.receive("ご確認ください。", sender=TANAKA, cc="服部 実 <hattori@hokuto-seiki.example>")
    for text in ("同席していた服部さんを連絡先に登録して", "服部 実さんを担当者に追加"):
        assert outcome(await scene.plan("ja", text)) == {"person=hattori"}
