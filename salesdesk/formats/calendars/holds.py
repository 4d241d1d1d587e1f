"""A hold or a reminder as an iCalendar file."""

import re
from datetime import UTC, datetime, timedelta

import icalendar

from salesdesk.formats.calendars.entries import email_of, listed
from salesdesk.formats.calendars.series import parse
from salesdesk.records.away import Reminder
from salesdesk.records.crm import Hold

_FORBIDDEN = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def write_hold(hold: Hold | Reminder) -> bytes:
    """One event whose UID is the hold's id, with no ATTENDEE or ORGANIZER. Its DTSTAMP is the present.

    It names no METHOD, which CalDAV forbids, so a calendar program opens it as an appointment and not an invitation.
    """
    event = icalendar.Event()
    event.add("UID", hold.id)
    event.add("DTSTAMP", datetime.now(UTC))
    event.add("DTSTART", hold.start.astimezone(UTC))
    event.add("DTEND", hold.end.astimezone(UTC))
    event.add("SUMMARY", _plain(hold.title))
    if hold.text:
        event.add("DESCRIPTION", _plain(hold.text))
    is_busy = isinstance(hold, Hold)
    event.add("TRANSP", "OPAQUE" if is_busy else "TRANSPARENT")
    event.add("X-MICROSOFT-CDO-BUSYSTATUS", "BUSY" if is_busy else "FREE")
    if isinstance(hold, Reminder):
        event.add("CLASS", "PRIVATE")
        event.add("SEQUENCE", hold.edition)
        alarm = icalendar.Alarm()
        alarm.add("ACTION", "DISPLAY")
        alarm.add("DESCRIPTION", _plain(hold.title))
        alarm.add("TRIGGER", timedelta(0))
        event.add_component(alarm)
    calendar = icalendar.Calendar()
    calendar.add("VERSION", "2.0")
    calendar.add("PRODID", "-//salesdesk//hold//EN")
    calendar.add_component(event)
    return bytes(calendar.to_ical())


def has_guests(data: bytes) -> bool:
    """Whether any event invites someone besides its organiser, a room included. Raises `Unreadable`."""
    for event in _events(data):
        organisers = {email_of(person) for person in listed(event, "ORGANIZER")} - {""}
        if any(email_of(person) not in organisers for person in listed(event, "ATTENDEE")):
            return True
    return False


def is_private(data: bytes) -> bool:
    """Whether every event is hidden from those who share the calendar. Raises `Unreadable`."""
    return all(str(event.get("CLASS", "")).upper() in ("PRIVATE", "CONFIDENTIAL") for event in _events(data))


def _events(data: bytes) -> list[icalendar.Component]:
    return [event for calendar in parse(data) for event in calendar.walk("VEVENT")]


def _plain(text: str) -> str:
    """Control characters are not allowed in iCalendar, nor in the XML that a CalDAV server wraps it in."""
    return _FORBIDDEN.sub(" ", re.sub(r"\r\n?", "\n", text))
