"""A calendar file as series of occurrences."""

import re
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

import icalendar
import recurring_ical_events

from salesdesk.formats import limits
from salesdesk.formats.calendars.entries import (
    Tidier,
    email_of,
    is_all_day,
    is_declined,
    is_free,
    listed,
    text_of,
    time_of,
)
from salesdesk.formats.calendars.zones import Zones
from salesdesk.formats.text import decode
from salesdesk.records.base import stable_id
from salesdesk.records.crm import Address
from salesdesk.records.errors import Unreadable
from salesdesk.records.files import Event, Series

ENDLESS_YEARS = 2
LONGEST_YEARS = 10  # a series that ends later than this is as good as endless

_FOLD = re.compile(rb"\r?\n[ \t]")
_TIME_INSIDE_QUOTES = re.compile(r'^(DT(?:START|END);TZID="[^"\n]{1,200}):(\d{8}T\d{6})"$', re.MULTILINE)
_ANSWERS = ("REPLY", "COUNTER", "DECLINECOUNTER", "REFRESH")  # a guest's message, which does not change the event


class _View(NamedTuple):
    zone: ZoneInfo
    now: datetime
    declined_by: Collection[str]
    within: tuple[datetime, datetime] | None


def read_calendar(
    data: bytes,
    *,
    zone: ZoneInfo,
    now: datetime,
    declined_by: Collection[str] = (),
    within: tuple[datetime, datetime] | None = None,
) -> list[Series | Unreadable]:
    """One item a UID, with its occurrences in `zone`. Raises `Unreadable` if the file as a whole cannot be read.

    `declined_by` are the person's addresses, in lower case: what they declined counts as cancelled. `within` keeps
    only the occurrences that overlap that time.
    """
    view = _View(zone, now, declined_by, within)
    found: list[Series | Unreadable] = []
    occurrences = 0
    for calendar in parse(data):
        method, zones = text_of(calendar, "METHOD").upper(), Zones(calendar)
        if method in _ANSWERS:
            continue
        for uid, entries in _by_uid(calendar).items():
            try:
                series = _series(uid, entries, zones, view, called_off=method == "CANCEL")
            except Unreadable as refusal:
                found.append(refusal)
            except (ValueError, TypeError, LookupError, AttributeError, OverflowError):
                found.append(Unreadable("files.bad_event", title=text_of(entries[0], "SUMMARY")))
            else:
                found.append(series)
                occurrences += len(series.events)
            if occurrences > limits.OCCURRENCES:
                raise Unreadable("files.too_many_occurrences", occurrences=f"{limits.OCCURRENCES:,}")
    return found


def parse(data: bytes) -> list[icalendar.Calendar]:
    """Raises `Unreadable` unless it holds at least one whole calendar."""
    # Lines are folded by bytes, at times in the middle of a Japanese character.
    lines = decode(_FOLD.sub(b"", data)).split("\n")
    text = _TIME_INSIDE_QUOTES.sub(r'\1":\2', "\n".join(line.rstrip() for line in lines))
    with limits.parsing(), warnings.catch_warnings():
        warnings.simplefilter("ignore", icalendar.error.GloballyUniqueTZIDGuessed)
        parsed = icalendar.Calendar.from_ical(text.strip().encode(), multiple=True)
    calendars = [calendar for calendar in parsed if isinstance(calendar, icalendar.Calendar)]
    if not calendars or not text.upper().rstrip().endswith("END:VCALENDAR"):
        raise Unreadable("files.damaged")
    return calendars


def _by_uid(calendar: icalendar.Calendar) -> dict[str, list[icalendar.Component]]:
    groups: dict[str, list[icalendar.Component]] = defaultdict(list)
    for entry in calendar.walk("VEVENT"):
        starts = [start.to_ical() for start in listed(entry, "DTSTART")]
        uid = text_of(entry, "UID") or stable_id("event", text_of(entry, "SUMMARY"), *starts)
        groups[uid].append(entry)
    return groups


def _series(uid: str, entries: list[icalendar.Component], zones: Zones, view: _View, *, called_off: bool) -> Series:
    zone = view.zone
    masters = [entry for entry in entries if "RECURRENCE-ID" not in entry]
    sequence = max(map(_sequence, entries))
    if masters and (called_off or _is_cancelled(max(masters, key=_sequence))):
        return Series(uid=uid, sequence=sequence, events=())
    # With no master, only the way an occurrence is named shows what the series is like.
    all_day = is_all_day(masters[0]) if masters else _names_a_day(entries[0])
    calendar = icalendar.Calendar()
    for entry in entries:
        tidied = Tidier(zones, zone, all_day=all_day).tidy(entry)
        tidied["UID"], tidied["SEQUENCE"] = uid, _sequence(entry)
        calendar.add_component(tidied)
    recurs = any(name in entry for entry in entries for name in ("RRULE", "RDATE", "RECURRENCE-ID"))
    events, cancelled = [], []
    for one in _expand(calendar, view) if recurs else [max(reversed(calendar.subcomponents), key=_sequence)]:
        occurrence = _instant(time_of(one, "RECURRENCE-ID"), zone).astimezone(UTC).isoformat() if recurs else ""
        if called_off or _is_cancelled(one) or is_declined(one, view.declined_by):
            cancelled.append(occurrence)
        else:
            events.append(_event(one, uid=uid, occurrence=occurrence, zone=zone))
    if view.within:
        start, end = view.within
        events = [event for event in events if event.start < end and (event.end > start or event.start == start)]
    events.sort(key=lambda event: (event.start, event.occurrence))
    whole = bool(masters)
    return Series(
        uid=uid, sequence=sequence, events=tuple(events), whole=whole, cancelled=() if whole else (*cancelled,)
    )


def _expand(calendar: icalendar.Calendar, view: _View) -> list[icalendar.Component]:
    if view.within:
        # An all-day entry has no zone until it is placed in the person's.
        start, end = (moment.astimezone(UTC) for moment in view.within)
        return list(recurring_ical_events.of(calendar).between(start - timedelta(days=1), end + timedelta(days=1)))
    entries, now = calendar.subcomponents, view.now
    ends = (
        "COUNT" in rule or ("UNTIL" in rule and rule["UNTIL"][0].year < now.year + LONGEST_YEARS)
        for entry in entries
        for rule in listed(entry, "RRULE")
    )
    years = LONGEST_YEARS if all(ends) else ENDLESS_YEARS
    first = min(time_of(entry, "DTSTART").year for entry in entries)
    horizon = now.astimezone(UTC) + timedelta(days=int(365.25 * years) + 1)
    return list(recurring_ical_events.of(calendar).between(datetime(first - 1, 1, 1, tzinfo=UTC), horizon))


def _event(entry: icalendar.Component, *, uid: str, occurrence: str, zone: ZoneInfo) -> Event:
    people: dict[str, Address] = {}
    for person in _people(entry):
        people.setdefault(person.email or person.name, person)
    return Event(
        uid=uid,
        occurrence=occurrence,
        sequence=_sequence(entry),
        title=text_of(entry, "SUMMARY"),
        start=_instant(time_of(entry, "DTSTART"), zone),
        end=_instant(time_of(entry, "DTEND"), zone),
        all_day=is_all_day(entry),
        people=tuple(people.values()),
        free=is_free(entry),
        location=text_of(entry, "LOCATION"),
        text=text_of(entry, "DESCRIPTION"),
    )


def _people(entry: icalendar.Component) -> Iterator[Address]:
    for person in (*listed(entry, "ORGANIZER"), *listed(entry, "ATTENDEE")):
        email, name = email_of(person), str(person.params.get("CN", "")).strip()
        if (email or name) and str(person.params.get("CUTYPE")).upper() not in ("ROOM", "RESOURCE"):
            yield Address(email=email, name="" if name.lower() == email else name)


def _instant(moment: date, zone: ZoneInfo) -> datetime:
    return moment.astimezone(zone) if isinstance(moment, datetime) else datetime.combine(moment, time(), zone)


def _names_a_day(entry: icalendar.Component) -> bool:
    original = time_of(entry, "RECURRENCE-ID")
    return not isinstance(original, datetime) or (is_all_day(entry) and original.time() == time())


def _sequence(entry: icalendar.Component) -> int:
    written = text_of(entry, "SEQUENCE")
    return int(written) if written.isdecimal() else 0


def _is_cancelled(entry: icalendar.Component) -> bool:
    return text_of(entry, "STATUS").upper() == "CANCELLED"
