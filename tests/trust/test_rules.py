import json
import re
from datetime import timedelta

import pytest

from salesdesk.records.errors import Problem, WrongCall
from salesdesk.words import Words
from tests.office import START, Office
from ui.errors import explain


@pytest.mark.parametrize(
    ("rules", "why"),
    [
        ([{"kind": "draft", "mode": "auto", "send": True}], "unknown_condition"),
        ([{"kind": "stage", "mode": "auto", "allow_won": True}], "unknown_condition"),
        ([{"kind": "amount", "mode": "always"}], "not_a_choice"),
        ([{"kind": "amount", "mode": "auto", "max_percent": -5}], "not_in_range"),
        ([{"kind": "amount", "mode": "auto", "max_money": {"JPY": "0.00001"}}], "not_money"),
        ([{"kind": "amount", "mode": "auto", "except_customers": [""]}], "malformed"),
        ([{"kind": "send", "mode": "auto"}], "not_a_choice"),
        ([{"kind": "deal", "mode": "auto"}], "always_asked"),
        ([{"kind": "task", "mode": "auto", "max_percent": 5}], "wrong_condition"),
        (
            [{"kind": "task", "mode": "auto", "except_speakers": ["us", "colleague", "them", "reseller"]}],
            "excludes_all",
        ),
        ([{"kind": "task", "mode": "auto"}, {"kind": "task", "mode": "off"}], "contradiction"),
        ({"kind": "task"}, "not_rules"),
    ],
)
async def test_a_bad_rule_is_refused_with_its_reason_and_the_old_ones_stay(office, rules, why):
    before = office.desk.rules.all()
    good = [{"kind": "contact", "mode": "off"}]
    path = office.write("rules.json", json.dumps(good + rules if isinstance(rules, list) else rules))
    with pytest.raises(WrongCall) as refusal:
        office.desk.rules.approve(office.desk.rules.read(path))
    assert (refusal.value.note.key, office.desk.rules.all()) == (f"rules.{why}", before)
    assert office.desk.words.note(refusal.value.note)


@pytest.mark.parametrize(
    ("language", "sentence"),
    [
        (
            "en",
            "Set the amount to the total that was quoted or agreed, "
            "but ask me when it moves more than 30% or it comes from spoken minutes.",
        ),
        (
            "ja",
            "正式に見積もった、または合意した総額に金額を更新します"
            "（ただし、変動が30%を超えるとき、情報源が文字起こしのときは確認します）。",
        ),
    ],
)
async def test_a_rule_is_one_sentence(office, language, sentence):
    office.desk.settings.update(language=language)
    office.set_rule("amount", except_channels=["transcript"])
    assert office.rule("amount").sentence == sentence


@pytest.mark.parametrize("fields", [{"max_money": {"JPY": "0"}}, {"max_percent": 1001}, {"except_customers": [""]}])
async def test_a_refusal_in_the_japanese_window_holds_no_english(office, fields):
    with pytest.raises(WrongCall) as refusal:
        office.desk.rules.draft("amount", fields)
    said = explain(refusal.value, Words("ja"))
    assert "ルールは変更していません" in said and set(re.findall("[A-Za-z]+", said)) <= {"JPY", "salesdesk"}


async def test_a_preview_replays_thirty_days_and_writes_nothing(office):
    await office.say("amount: 4790000")
    office.wait(days=31)
    for amount in (4700000, 4200000, 9000000):
        await office.say(f"amount: {amount}")
    revision = office.desk.revision()
    preview = office.desk.rules.preview(office.desk.rules.draft("amount", {"max_percent": 5}))
    assert preview.summary == "Over the last 30 days this would have made 1 change, and asked about 2."
    assert ([card.after for card in preview.written], office.desk.revision()) == (["¥4,700,000"], revision)


async def test_a_preview_before_the_first_approval_draws_on_history(new_office):
    office = await new_office.set_up(approve=False)
    await office.deliver(office.mail("task: 2027-01-15", date=START - timedelta(days=9)))
    assert len(office.desk.rules.preview(office.desk.rules.draft("task", {"mode": "auto"})).written) == 1


async def test_history_says_who_approved_what_and_a_version_can_be_taken_back(office):
    office.set_rule("amount", max_percent=10)
    office.desk.rules.take_back("amount")
    assert [(line.version.rule.max_percent, line.made) for line in office.desk.rules.history("amount")] == [
        (30, "Version 3: an earlier version, restored by 佐藤 美咲, Mon, Jan 18, 9:00 AM"),
        (10, "Version 2: approved by 佐藤 美咲, Mon, Jan 18, 9:00 AM"),
        (30, "Version 1: approved by 佐藤 美咲, Mon, Jan 18, 9:00 AM"),
    ]
    with pytest.raises(Problem, match="no_such_version"):
        office.desk.rules.take_back("task")


async def test_a_colleague_starts_from_exported_rules(office, tmp_path):
    office.set_rule("amount", max_money={"JPY": "500000"}, except_customers=["北斗精機"])
    office.desk.rules.export(tmp_path / "team.json")
    colleague = await Office(tmp_path / "colleague").set_up(approve=False)
    colleague.desk.rules.approve(colleague.desk.rules.read(tmp_path / "team.json"), cause="imported")
    assert [card.rule for card in colleague.desk.rules.all()] == [card.rule for card in office.desk.rules.all()]
    colleague.close()
