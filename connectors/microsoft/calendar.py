"""The person's main Outlook calendar, and our holds and reminders on it."""

import uuid
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from connectors.microsoft.graph import PAGE, Graph, Rejected, instant, literal, properties
from connectors.microsoft.shapes import HOLD_MARKER, Entry, Item
from salesdesk.formats.mail.addresses import named
from salesdesk.formats.mail.appointments import invitation_uid, is_foreign
from salesdesk.ports import Conflict
from salesdesk.records.accounts import SavedHold
from salesdesk.records.away import Reminder, is_reminder
from salesdesk.records.crm import Address, Hold
from salesdesk.records.errors import Unreadable
from salesdesk.records.files import Event
from salesdesk.records.profile import Profile

_DAY = timedelta(days=1)
_SELECT = (
    "iCalUId,seriesMasterId,originalStart,subject,start,end,isAllDay,isCancelled,showAs,responseStatus,organizer,"
    "attendees,location,body"
)
_OUTLOOK_ID = bytes.fromhex("040000008200E00074C5B7101A82E008")


class OutlookCalendar:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def changed(self, cursor: str | None, *, start: datetime, end: datetime) -> tuple[bool, str]:
        """A delta link is for one range of time, so it is begun again once the range has moved by a day."""
        first, last = (f"{moment.astimezone(UTC).date()}T00:00:00Z" for moment in (start - _DAY, end + 2 * _DAY))
        window, _, link = (cursor or "").partition(" ")
        if window == f"{first}/{last}":
            entries, link = self._graph.resume(Item, link)
            return bool(entries), f"{window} {link}"
        _, link = self._graph.delta(
            Item, self._graph.url("calendarView", "delta", startDateTime=first, endDateTime=last)
        )
        return True, f"{first}/{last} {link}"

    def events(self, *, start: datetime, end: datetime, me: Profile) -> list[Event | Unreadable]:
        url = self._graph.url(
            "calendarView",
            startDateTime=instant(start - _DAY),  # an all-day entry is in no zone until it is put in the person's
            endDateTime=instant(end + _DAY),
            select=_SELECT,
            expand=properties(HOLD_MARKER),
            top=PAGE,
        )
        found: list[Event | Unreadable] = []
        for entry in {entry.id: entry for entry in self._graph.every(Entry, url)}.values():
            marker = entry.extended(HOLD_MARKER)
            if entry.is_off() or (marker and (is_reminder(marker) or not entry.attendees)):
                continue
            try:
                event = _event(entry, me.zone)
            except (ValueError, OverflowError):
                found.append(Unreadable("microsoft.bad_times"))
                continue
            if event.start < end and (event.end > start or event.start == start):
                found.append(event)
        return found

    def hold(self, id_: str) -> SavedHold | None:
        if not (entry := _marked(self._graph, id_)):
            return None
        try:
            start, end = entry.times()
        except ValueError as error:
            raise Unreadable("microsoft.bad_times") from error
        return SavedHold(
            version=entry.change_key or "",
            title=entry.subject or "",
            start=start,
            end=end,
            has_guests=bool(entry.attendees),
            text=(entry.body and entry.body.content) or "",
            location=(entry.location and entry.location.display_name) or "",
            private_and_free=entry.sensitivity == "private" and entry.show_as == "free",
        )


class OutlookHoldBook:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        # Exchange remembers a transactionId after its event is deleted, so one lasts only while its create is in doubt.
        self._in_doubt: dict[str, str] = {}

    def create_hold(self, hold: Hold | Reminder) -> None:
        if not _marked(self._graph, hold.id):
            event = _fields(hold) | {
                "transactionId": self._in_doubt.setdefault(hold.id, str(uuid.uuid4())),
                "singleValueExtendedProperties": [{"id": HOLD_MARKER, "value": hold.id}],
            }
            try:
                self._graph.call("POST", self._graph.url("events"), json=event)
            except Rejected:
                self._in_doubt.pop(hold.id, None)
                raise
        self._in_doubt.pop(hold.id, None)

    def replace_hold(self, hold: Reminder, *, version: str) -> None:
        self._change("PATCH", hold.id, version, _fields(hold))

    def delete_hold(self, id_: str, *, version: str) -> None:
        self._change("DELETE", id_, version, None)

    def _change(self, method: str, id_: str, version: str, fields: dict[str, object] | None) -> None:
        entry = _marked(self._graph, id_)
        if not entry or entry.change_key != version or entry.attendees:
            raise Conflict
        self._in_doubt.pop(id_, None)
        try:
            condition = {"If-Match": entry.etag or f'W/"{version}"'}
            self._graph.call(method, self._graph.url("events", entry.id), json=fields, **condition)
        except Rejected as error:
            if error.status in (404, 409, 412):
                raise Conflict from error
            raise


def _fields(hold: Hold | Reminder) -> dict[str, object]:
    fields: dict[str, object] = {
        "subject": hold.title[:255],
        "body": {"contentType": "text", "content": hold.text},
        "start": {"dateTime": instant(hold.start).removesuffix("Z"), "timeZone": "UTC"},
        "end": {"dateTime": instant(hold.end).removesuffix("Z"), "timeZone": "UTC"},
        "showAs": "busy",
    }
    if isinstance(hold, Hold):
        return fields
    return fields | {"showAs": "free", "sensitivity": "private", "isReminderOn": True, "reminderMinutesBeforeStart": 0}


def _marked(graph: Graph, id_: str) -> Entry | None:
    """The oldest, since a copy that the person makes of a hold has its marker too."""
    match = f"singleValueExtendedProperties/Any(ep: ep/id eq {literal(HOLD_MARKER)} and ep/value eq {literal(id_)})"
    select = "changeKey,createdDateTime,subject,start,end,attendees,body,location,showAs,sensitivity"
    url = graph.url("events", filter=match, select=select)
    return min(graph.every(Entry, url), key=lambda entry: (entry.created_date_time or "", entry.id), default=None)


def _event(entry: Entry, zone: ZoneInfo) -> Event:
    def placed(moment: datetime) -> datetime:
        if not entry.is_all_day:
            return moment.astimezone(zone)
        # A bare midnight, or the midnight of a zone that is not named.
        return datetime.combine((moment.astimezone(UTC) + timedelta(hours=13)).date(), time(), zone)

    start, end = entry.times()
    original = placed(entry.original_start or start).astimezone(UTC).isoformat()
    return Event(
        uid=_uid(entry),
        occurrence=original if entry.series_master_id else "",
        title=(entry.subject or "").strip(),
        start=placed(start),
        end=placed(end),
        all_day=bool(entry.is_all_day),
        people=_people(entry),
        free=entry.show_as in ("free", "workingElsewhere"),
        location=(entry.location and entry.location.display_name) or "",
        text=((entry.body and entry.body.content) or "").replace("\r\n", "\n").strip(),
    )


def _uid(entry: Entry) -> str:
    """The UID that its invitation has. `iCalUId` wraps that, and adds the day of each occurrence."""
    with suppress(ValueError):
        identity = bytes.fromhex(entry.ical_uid or "")
        if is_foreign(identity) or identity.startswith(_OUTLOOK_ID):
            return invitation_uid(identity)
    return entry.series_master_id or entry.ical_uid or entry.id


def _people(entry: Entry) -> tuple[Address, ...]:
    people: dict[str, Address] = {}
    for person in (entry.organizer, *(entry.attendees or ())):
        if person and person.email_address and person.type != "resource":
            email = person.email_address.address or ""
            address = named(email if "@" in email else "", person.email_address.name or "")
            if key := address.email or address.name:
                people.setdefault(key, address)
    return tuple(people.values())
