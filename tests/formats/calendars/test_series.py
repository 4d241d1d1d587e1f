import csv
import json
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from salesdesk.formats import limits
from salesdesk.formats.calendars import read_calendar
from salesdesk.records.errors import Unreadable

TOKYO = ZoneInfo("Asia/Tokyo")
NOW = datetime(2027, 1, 1, tzinfo=UTC)
WEEKLY = "UID:a\nSUMMARY:定例\nDTSTART:20270104T100000\nDTEND:20270104T110000\nRRULE:FREQ=WEEKLY"


def calendar(*entries, head=""):
    events = "".join(f"BEGIN:VEVENT\n{entry}\nEND:VEVENT\n" for entry in entries)
    return f"BEGIN:VCALENDAR\nVERSION:2.0\n{head}{events}END:VCALENDAR\n".replace("\n", "\r\n").encode()


def read(data, zone=TOKYO):
    return read_calendar(data, zone=zone, now=NOW)


def starts(found):
    return [f"{event.start:%Y-%m-%d %H:%M}" for series in found for event in series.events]


def test_an_invitation():
    entry = (
        "UID:a\nSUMMARY:【往訪】霧島\nDTSTART:20270104T010000Z\nDURATION:PT45M\n"
        "LOCATION:本社\nDESCRIPTION:見積\\, 納期\\n以上\n"
        'ATTENDEE;CN="Voss, Ada":MAILTO:Ada@Tarn.example\nATTENDEE;CUTYPE=ROOM:mailto:room@us.example\n'
        "ATTENDEE;CN=林:invalid:nomail\nORGANIZER;CN=森:mailto:mori@us.example\nATTENDEE:mailto:mori@us.example"
    )
    (event,) = read(calendar(entry))[0].events
    assert (event.title, event.location, event.text) == ("【往訪】霧島", "本社", "見積, 納期\n以上")
    assert (event.start.isoformat(), event.end - event.start) == ("2027-01-04T10:00:00+09:00", timedelta(minutes=45))
    assert event.occurrence == ""
    people = [("森", "mori@us.example"), ("Voss, Ada", "ada@tarn.example"), ("林", "")]
    assert [(person.name, person.email) for person in event.people] == people


def test_a_moved_occurrence_keeps_its_identity_and_cancelled_ones_are_gone():
    (series,) = found = read(
        calendar(
            f"{WEEKLY};COUNT=4\nEXDATE;VALUE=DATE:20270111",
            "UID:a\nRECURRENCE-ID:20270118T010000Z\nSEQUENCE:2\nDTSTART:20270119T150000",
            "UID:a\nRECURRENCE-ID:20270125T100000\nSTATUS:CANCELLED\nDTSTART:20270125T100000",
        )
    )
    assert starts(found) == ["2027-01-04 10:00", "2027-01-19 15:00"]
    assert [event.occurrence for event in series.events] == ["2027-01-04T01:00:00+00:00", "2027-01-18T01:00:00+00:00"]
    assert (series.whole, series.sequence) == (True, 2)


def test_cancellations():
    (one,) = read(calendar("UID:a\nRECURRENCE-ID:20270118T010000Z", head="METHOD:CANCEL\n"))
    assert (one.whole, one.events, one.cancelled) == (False, (), ("2027-01-18T01:00:00+00:00",))
    (every,) = read(calendar(WEEKLY, head="METHOD:CANCEL\n"))
    assert (every.whole, every.events) == (True, ())


def test_a_guests_counter_proposal_moves_nothing():
    assert read(calendar(WEEKLY, head="METHOD:COUNTER\n")) == []


@pytest.mark.parametrize(
    ("end", "last"),
    [("", "2028-12-25"), (";UNTIL=99991231T235959Z", "2028-12-25"), (";UNTIL=20300107", "2030-01-07")],
)
def test_only_an_endless_series_is_cut_off(end, last):
    assert starts(read(calendar(WEEKLY + end)))[-1] == f"{last} 10:00"


@pytest.mark.parametrize("until", ["20270105", "20270104T150000Z", "20270105T145959Z", "20270106T075959Z"])
def test_all_day_events_run_from_the_persons_midnight(until):
    found = read(calendar(f"UID:a\nDTSTART;VALUE=DATE:20270104\nRRULE:FREQ=DAILY;UNTIL={until}"))
    assert starts(found) == ["2027-01-04 00:00", "2027-01-05 00:00"]
    assert all(event.all_day and event.end - event.start == timedelta(days=1) for event in found[0].events)


@pytest.mark.parametrize(
    "name", ["Eastern Standard Time", "America/New_York", '"(UTC-05:00) Eastern Time (US & Canada)"']
)
def test_a_series_follows_its_own_zones_summer_time(name):
    found = read(calendar(f"UID:a\nDTSTART;TZID={name}:20270308T090000\nRRULE:FREQ=WEEKLY;COUNT=2"))
    assert starts(found) == ["2027-03-08 23:00", "2027-03-15 22:00"]


def test_two_files_may_define_one_zone_name_differently():
    for offset, start in {"+0900": "09:00", "+0100": "17:00"}.items():
        head = (
            "BEGIN:VTIMEZONE\nTZID:Customized Time Zone\nBEGIN:STANDARD\nDTSTART:16010101T000000\n"
            f"TZOFFSETFROM:{offset}\nTZOFFSETTO:{offset}\nEND:STANDARD\nEND:VTIMEZONE\n"
        )
        found = read(calendar("UID:a\nDTSTART;TZID=Customized Time Zone:20270104T090000", head=head))
        assert starts(found) == [f"2027-01-04 {start}"]


def test_spaces_at_the_ends_of_lines_change_nothing():
    data = calendar(f"{WEEKLY};COUNT=2")
    assert read(data.replace(b"\r\n", b" \r\n")) == read(data)


def test_shift_jis_and_a_line_folded_inside_a_character():
    data = calendar("UID:a\nSUMMARY:霧島工機さまとの打合せ\nDTSTART:20270104T090000")
    middle = data.index("島".encode()) + 1
    for saved in (data[:middle] + b"\r\n " + data[middle:], data.decode().encode("cp932")):
        assert read(saved)[0].events[0].title == "霧島工機さまとの打合せ"


@pytest.mark.parametrize(
    ("timing", "key"),
    [
        ("DTSTART:tomorrow", "files.bad_event"),
        ("LOCATION:nowhere", "files.bad_event"),
        ("DTSTART:20270104T090000\nRRULE:FREQ=SECONDLY", "files.bad_event"),
        ("DTSTART:20270104T090000\nRRULE:FREQ=DAILY;INTERVAL=0", "files.bad_event"),
        ("DTSTART;TZID=Atlantis:20270104T090000", "files.unknown_zone"),
    ],
)
def test_one_bad_entry_is_named_and_the_rest_are_read(timing, key):
    bad, good = read(calendar(f"UID:b\nSUMMARY:Odd\n{timing}", f"{WEEKLY};COUNT=1"))
    assert (bad.note.key, bad.note.values["title"]) == (key, "Odd")
    assert starts([good]) == ["2027-01-04 10:00"]


@pytest.mark.parametrize("data", [b"not a calendar", calendar(WEEKLY)[:-30], calendar(WEEKLY) + calendar(WEEKLY)[:-30]])
def test_a_damaged_file_is_refused(data):
    with pytest.raises(Unreadable, match=r"files\.damaged"):
        read(data)


def test_too_many_occurrences_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "OCCURRENCES", 100)
    with pytest.raises(Unreadable, match="too_many_occurrences"):
        read(calendar(WEEKLY))


def test_public_outlook_and_garoon_exports_match_their_expected_occurrences(samples):
    folder = samples / "calendar" / "icsconvcsv-ja"
    for name, table in json.loads((folder / "expected.json").read_text(encoding="utf-8")).items():
        zone = ZoneInfo("America/New_York") if name.endswith(("ou10-us.ics", "ou14-us.ics")) else TOKYO
        # Some tables give an all-day event's last day, and others the day after it.
        last_day = timedelta(days=name.endswith(("ou11.ics", "ga11.ics", "ou15-us.ics")))
        found = [
            (f"{event.start:%Y-%m-%d}", "", f"{event.end - last_day:%Y-%m-%d}", "")
            if event.all_day
            else tuple(f"{event.start:%Y-%m-%d %H:%M:%S} {event.end:%Y-%m-%d %H:%M:%S}".split())
            for series in read((folder / name).read_bytes(), zone)
            for event in series.events
        ]
        with (folder / table).open(encoding="utf-8-sig", errors="replace", newline="") as file:
            rows = [row[:4] for row in csv.reader(file) if row[0][0].isdigit()]
        assert sorted(found) == sorted(
            tuple(cell.replace("/", "-").removesuffix("+0900") for cell in row) for row in rows
        ), name


def test_every_public_calendar_reads_without_a_bad_entry(samples):
    found = {path.stem: read(path.read_bytes(), ZoneInfo("UTC")) for path in samples.glob("calendar/**/*.ics")}
    assert not [name for name, series in found.items() if not series or any(isinstance(s, Unreadable) for s in series)]
    assert starts(found["Office-2012-owa"])[0] == "2020-10-28 02:30"
    assert starts(found["google-recurrence-order"]) == ["2026-02-10 17:00", "2026-02-11 17:30", "2026-02-12 17:00"]
    assert starts(found["exchange_whole_day_moved_recurrence"])[2:4] == ["2026-02-27 00:00", "2026-03-03 00:00"]
    assert starts(found["yearly-recurring-unicode"])[0] == "2012-07-14 00:00"
