import tomllib
from datetime import timedelta
from pathlib import Path

import pytest

from salesdesk.checking.checker import check
from salesdesk.day.holds import called_off, hold_for
from salesdesk.records.crm import Hold
from salesdesk.records.sources import Busy
from tests.reading.scenes import BUYER, ME, MONDAY, notes, ours, scene, theirs, transcript

THREADS = tomllib.loads(Path(__file__).with_name("meeting_threads.toml").read_text(encoding="utf-8"))["thread"]


def thread(*says):
    writers = {"us": ours, "them": theirs, "notes": notes}
    return scene(*(writers[who](text) for who, _, text in (each.partition(": ") for each in says)))


def held(situation):
    """The start and minutes of the hold, with the key of any doubt of the proposer's or the checker's."""
    if not (finding := hold_for(situation, now=MONDAY)):
        return None
    hold = Hold.model_validate(finding.proposal.after)
    doubt = finding.doubt or check(finding.proposal, situation).reason
    return f"{hold.start:%m-%d %H:%M} {(hold.end - hold.start).seconds // 60}" + (f" {doubt.key}" if doubt else "")


@pytest.mark.parametrize("case", THREADS, ids=range(len(THREADS)))
def test_only_an_agreed_meeting_is_held(case):
    situation = thread(*case["says"])
    assert held(situation) == case.get("hold")


@pytest.mark.parametrize("case", THREADS, ids=range(len(THREADS)))
def test_a_meeting_is_called_off_once_in_its_thread(case):
    steps = (thread(*case["says"][: count + 1]) for count in range(len(case["says"])))
    assert [f"{start:%m-%d %H:%M}" for step in steps for start in called_off(step)] == case.get("off", [])


CONFIRMED = "them: See you on June 10 at 2pm for the demo."
START = MONDAY.replace(day=10, hour=14)


def with_busy(situation, hours=0, **fields):
    start = START + timedelta(hours=hours)
    return situation.model_copy(update={"busy": (Busy(start=start, end=start + timedelta(hours=1), **fields),)})


def test_a_clash_is_doubted_and_a_meeting_with_them_is_not_held_again():
    situation = thread(CONFIRMED)
    assert held(with_busy(situation, 0.5)) == "06-10 14:00 60 hold.clash"
    assert held(with_busy(situation, 1)) == "06-10 14:00 60"
    assert held(with_busy(situation, with_them=True)) is None


def test_one_meeting_has_one_id_in_any_words_and_zone():
    texts = (CONFIRMED, "us: 6月10日14時に伺います。", "them: Confirming our call on June 10 at 6am UK time.")
    assert len({hold_for(thread(text), now=MONDAY).proposal.place for text in texts}) == 1


def test_a_meeting_that_has_begun_by_now_is_not_held():
    assert hold_for(thread(CONFIRMED), now=START) is None


def test_an_invitation_needs_no_hold():
    assert held(thread(CONFIRMED + " I've sent you a calendar invite.")) is None
    assert held(scene(theirs("6月10日14時にお待ちしております。", title="招待: お打ち合わせ"))) is None


@pytest.mark.parametrize(
    ("when", "doubt"),
    [
        ("Friday, June 10 at 2pm", "hold.wrong_weekday"),
        ("June 10 at 7", "hold.morning_or_evening"),
        ("June 10 at 2pm IST", "hold.which_zone"),
    ],
)
def test_a_time_that_reads_two_ways_is_doubted(when, doubt):
    assert held(thread(f"them: See you for the demo on {when}.")).endswith(doubt)


def test_spoken_minutes_settle_on_the_time_that_was_taken():
    said = transcript(
        (ME, "次回のお打ち合わせは、6月15日の10時はいかがでしょうか。"),
        (BUYER, "午前は難しいので、14時はどうですか。"),
        (ME, "はい、大丈夫です。"),
    )
    assert held(scene(said)) == "06-15 14:00 60"


def test_revised_minutes_move_the_next_meeting():
    situation = thread("notes: 次回：6月10日14時", "notes: 次回：6月11日14時")
    assert (held(situation), called_off(situation)) == ("06-11 14:00 60", [START])


def test_a_meeting_from_another_thread_is_called_off_by_its_day():
    cancelled = thread("them: 6月10日のお打ち合わせは延期させてください。")
    assert called_off(with_busy(cancelled, with_them=True)) == [START]
    assert called_off(with_busy(cancelled)) == []
    assert called_off(with_busy(thread("them: Thanks for moving our call to June 10."), with_them=True)) == []


def test_a_small_move_is_not_mistaken_for_the_meeting_that_it_replaces():
    moved = thread(CONFIRMED, "them: Could we push it to 2:30pm?", "us: Sure.")
    assert held(moved) == "06-10 14:30 60"
    at_once = thread(CONFIRMED, "them: I had to move our demo to June 10 at 2:30pm. See you on June 10 at 2:30pm.")
    assert (held(with_busy(at_once, with_them=True)), called_off(at_once)) == ("06-10 14:30 60", [START])


@pytest.mark.parametrize("no", ["無理です", "NGです", "ダメになりました", "都合が合いません"])
def test_a_blunt_no_calls_a_meeting_off(no):
    assert called_off(thread(CONFIRMED, f"them: 申し訳ありません、10日は{no}。")) == [START]


@pytest.mark.parametrize(
    "text",
    [
        "10日は都合がつきます。",
        "10日は昼休み明けに伺います。",
        "10日はご無理を申しました。",
        "10日がNGでしたらご連絡ください。",
    ],
)
def test_what_only_sounds_like_a_no_calls_nothing_off(text):
    assert called_off(thread(CONFIRMED, f"them: {text}")) == []


def test_a_forged_mail_calls_nothing_off():
    agreed, cancel = theirs(CONFIRMED.removeprefix("them: ")), "We have to cancel the demo."
    assert called_off(scene(agreed, theirs(cancel))) == [START]
    assert called_off(scene(agreed, theirs(cancel, authentication_failed=True))) == []
