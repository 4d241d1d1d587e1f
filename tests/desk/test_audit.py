import csv

import pytest

from salesdesk.records.errors import Problem


async def test_the_audit_says_who_when_what_on_which_evidence_under_which_rule(office):
    office.set_rule("activity", mode="off")
    office.set_rule("amount", max_percent=20)
    change = await office.say("amount: 4200000")
    office.wait(minutes=1)
    await office.desk.changes.undo(change.id)
    await office.desk.changes.reject([(await office.say("stage: won")).id])
    assert [
        (f"{x.at:%H:%M}", x.who, x.action, x.after, x.evidence, x.rule) for x in office.desk.audit.lines(limit=3)
    ] == [
        ("09:21", "佐藤 美咲", "Declined", "Won", "stage: won", "Stage, version 1"),
        ("09:11", "佐藤 美咲", "Undid", "¥4,800,000", "amount: 4200000", "Amount, version 2"),
        ("09:10", "salesdesk", "Wrote automatically", "¥4,200,000", "amount: 4200000", "Amount, version 2"),
    ]


async def test_the_export_keeps_a_customers_formula_as_text(office, tmp_path):
    await office.receive("本文", subject='=HYPERLINK("x")')
    count = office.desk.audit.export(tmp_path / "audit.csv")
    rows = list(csv.DictReader((tmp_path / "audit.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert (len(rows), rows[0]["Evidence"]) == (count, '\'=HYPERLINK("x")')


async def test_the_export_never_takes_the_databases_place(office):
    with pytest.raises(Problem, match="in_the_way"):
        office.desk.audit.export(office.home / "salesdesk.db")
    office.restart()
    assert office.deal.amount == 4_800_000
