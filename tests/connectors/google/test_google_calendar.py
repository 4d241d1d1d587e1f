from datetime import UTC, datetime, timedelta

import pytest

from connectors.google.calendars import event_id
from salesdesk.formats.mail.letter import HTML_NESTING
from salesdesk.formats.minutes.transcripts import read_transcript
from salesdesk.ports import Conflict
from salesdesk.records.crm import Address
from tests.connectors.google.discovery import Failure
from tests.connectors.test_calendar_contract import HOLD, HOUR, ME, MONDAY, TANAKA, WEEK, WINDOW, events

NOW = datetime.now(UTC).replace(microsecond=0)
DAY = timedelta(days=1)


@pytest.fixture
def calendar(rig):
    return rig.connection.readers.calendar


@pytest.fixture
def book(rig):
    return rig.connection.writers.holds


@pytest.fixture
def transcripts(rig):
    return rig.connection.readers.transcripts


def test_an_entry_has_plain_text_and_people_but_no_rooms(rig, calendar):
    people = [{"email": "room@resource.example", "resource": True}, {"email": TANAKA, "displayName": "田中 一郎"}]
    more = {"attendees": people, "organizer": {"email": TANAKA.upper()}, "description": "<b>議題</b><br>A&amp;B"}
    rig.add_event("one", "定例", MONDAY, MONDAY + HOUR, **more)
    rig.add_event("two", "訪問", MONDAY + HOUR, MONDAY + 2 * HOUR, description=f"田中 <{TANAKA}>")
    rig.add_event("home", "自宅", MONDAY.date(), MONDAY.date() + DAY, eventType="workingLocation")
    one, two = events(calendar)
    assert (one.people, one.text) == ((Address(email=TANAKA, name="田中 一郎"),), "議題\nA&B")
    assert two.text == f"田中 <{TANAKA}>"


def test_a_bad_entry_hides_no_other(rig, calendar):
    rig.google.calendar.put({"id": "timeless", "summary": "日時なし"})
    rig.add_event("one", "定例", MONDAY, MONDAY + HOUR)
    bad, good = calendar.events(**WINDOW, me=ME)
    assert (bad.note.values, good.title) == ({"title": "日時なし"}, "定例")


def test_a_description_that_is_nested_without_end_still_gives_its_words(rig, calendar):
    rig.add_event("deep", "招待", MONDAY, MONDAY + HOUR, description="<div>" * (HTML_NESTING + 1) + "A&amp;B")
    rig.add_event("one", "定例", MONDAY + HOUR, MONDAY + 2 * HOUR)
    assert [(each.title, each.text) for each in events(calendar)] == [("招待", "A&B"), ("定例", "")]


def test_the_cursor_is_the_last_pages_and_a_moved_window_is_a_change(rig, calendar):
    for number in range(5):
        rig.add_event(f"event {number}", "定例", MONDAY, MONDAY + HOUR)
    _, cursor = calendar.changed(None, **WINDOW)
    assert calendar.changed(cursor, **WINDOW) == (False, cursor)
    assert calendar.changed(cursor, start=WINDOW["start"], end=WINDOW["end"] + WEEK)[0]


def test_a_guest_invited_just_before_the_deletion_stops_it(rig, calendar, book):
    book.create_hold(HOLD)
    rig.google.faults["calendar.events.delete"] = [lambda: rig.invite_to_hold(HOLD.id, TANAKA)]
    with pytest.raises(Conflict):
        book.delete_hold(HOLD.id, version=calendar.hold(HOLD.id).version)
    assert calendar.hold(HOLD.id).has_guests


def test_a_deleted_hold_that_had_guests_is_not_restored(rig, calendar, book):
    book.create_hold(HOLD)
    rig.invite_to_hold(HOLD.id, TANAKA)
    rig.google.calendar.change(event_id(HOLD.id), status="cancelled")
    with pytest.raises(Conflict):
        book.create_hold(HOLD)
    assert calendar.hold(HOLD.id) is None


def test_repeating_a_create_keeps_the_persons_move_even_if_the_look_misses_it(rig, calendar, book):
    book.create_hold(HOLD)
    rig.move_hold(HOLD.id, MONDAY + HOUR, MONDAY + 2 * HOUR)
    book.create_hold(HOLD)
    rig.google.faults["calendar.events.get"] = [Failure(404, "notFound")]
    book.create_hold(HOLD)
    assert (calendar.hold(HOLD.id).start, len(rig.google.calendar.events)) == (MONDAY + HOUR, 1)


def test_a_holds_text_is_not_markup(rig, calendar, book):
    book.create_hold(HOLD.model_copy(update={"text": "<b>田中</b> A&B\n鈴木"}))
    assert "<" not in rig.google.calendar.events[event_id(HOLD.id)]["description"]
    rig.invite_to_hold(HOLD.id, TANAKA)
    assert events(calendar)[0].text == "<b>田中</b> A&B\n鈴木"


def test_finished_transcripts_are_listed_newest_first_and_settled_calls_asked_once(rig, transcripts):
    meet, said = rig.google.meet, [("田中 一郎", "お願いします。")]
    ids = [meet.add(NOW - days * DAY, said) for days in (1, 2, 3, 20)]
    late = meet.add(NOW - 2 * HOUR, said, state="ENDED")
    assert transcripts.listing(since=NOW - WEEK) == ids[:3]
    meet.transcripts[late.partition("/transcripts")[0]][0]["state"] = "FILE_GENERATED"
    assert transcripts.listing(since=NOW - WEEK) == [late, *ids[:3]]
    assert rig.google.count("meet.conferenceRecords.transcripts.list") == 5


def test_a_transcript_keeps_its_speakers_and_takes_the_calendars_title(rig, transcripts):
    said = [("田中 一郎", "420万円で。"), ("A&B <guest>", "<v 田中 一郎>1 --> 2"), ("03-****-**12", "はい。")] * 2
    for title, start in (("朝会", NOW - 5 * HOUR), ("北斗精機 定例", NOW - HOUR)):
        rig.add_event(title, title, start, start + HOUR, hangoutLink="https://meet.google.com/abc-mnop-xyz")
    found = transcripts.fetch(rig.google.meet.add(NOW - HOUR, said))
    cues = [cue for cue in read_transcript(found.vtt).cues if any(cue)]
    assert (found.title, found.start, cues) == ("北斗精機 定例", NOW - HOUR, said)
    assert "00:00:50.000 --> 00:01:00.000" in found.vtt


def test_a_call_with_no_entry_goes_by_its_code_until_it_expires(rig, transcripts):
    id_ = rig.google.meet.add(NOW - HOUR, [("田中 一郎", "はい。")])
    assert transcripts.fetch(id_).title == "Google Meet abc-mnop-xyz"
    rig.google.meet.records.clear()
    assert transcripts.fetch(id_) is None
