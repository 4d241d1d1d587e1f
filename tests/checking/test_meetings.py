from datetime import timedelta

import pytest

from salesdesk.records.crm import Hold
from salesdesk.records.proposals import Evidence, Proposal
from tests.reading.scenes import MONDAY, outcome, scene, theirs

START = MONDAY.replace(day=10, hour=14)
AGREED = "See you on June 10 at 2pm."


def verdict(text, *, start=START, minutes=60, later=(), **fields):
    situation = scene(theirs(text), later=[theirs(each) for each in later])
    end = start + timedelta(minutes=minutes)
    hold = Hold(id="hold", deal="deal", source="source-0", title="Meeting", start=start, end=end, **fields)
    evidence = Evidence(source="source-0", quote=text, speaker="森 健太", side="them", at=MONDAY)
    return outcome(Proposal.of_record("deal", hold, evidence), situation)


@pytest.mark.parametrize(
    ("text", "fields", "expected"),
    [
        (AGREED, {}, "confirmed"),
        (AGREED, {"start": START + timedelta(hours=1)}, "refuted time_not_stated"),
        (AGREED, {"start": START + timedelta(days=1)}, "refuted time_not_stated"),
        ("See you on June 10 at 2pm ET.", {}, "refuted time_not_stated"),
        ("本日9時にお待ちしております。", {"start": MONDAY.replace(hour=9)}, "refuted meeting_past"),
        (AGREED, {"has_guests": True}, "refuted malformed"),
        (AGREED, {"minutes": 180}, "unsure meeting_length"),
        ("See you on June 10, 2-2:30pm.", {}, "unsure meeting_length"),
        ("How about June 10 at 2pm?", {}, "unsure meeting_only_offered"),
        ("6月10日14時で仮押さえをお願いします。", {}, "unsure meeting_only_offered"),
        ("I can't do June 10 at 2pm.", {}, "unsure meeting_off"),
        ("6月10日14時から社内会議です。", {}, "unsure meeting_not_ours"),
        (AGREED, {"later": ["We must cancel on June 10."]}, "unsure meeting_off_later"),
        (AGREED, {"later": ["日程の変更をお願いします。"]}, "unsure meeting_off_later"),
        (AGREED, {"later": ["Let me know if you need to reschedule."]}, "confirmed"),
    ],
)
def test_the_checker_objects_on_its_own(text, fields, expected):
    assert verdict(text, **fields) == expected
