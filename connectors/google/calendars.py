"""The person's primary Google calendar, and our holds and reminders on it."""

import hashlib
import html
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta, tzinfo

from pydantic import JsonValue

from connectors.google.api import GONE, Api
from connectors.google.hosts import HOLD_ID, REMINDER_ID
from connectors.google.refusals import Rejected
from connectors.google.replies import Entries, Entry, Reply, When
from connectors.rich_text import plain_text
from salesdesk.ports import Conflict, CursorExpired
from salesdesk.records.accounts import SavedHold
from salesdesk.records.away import Reminder, is_reminder
from salesdesk.records.crm import Address, Hold
from salesdesk.records.errors import Unreadable
from salesdesk.records.files import Event
from salesdesk.records.profile import Profile

_PAGE = 2500
_NO_APPOINTMENTS = ("workingLocation", "birthday")
_MARKUP = re.compile(r"</?(?:a|b|br|div|i|li|ol|p|span|u|ul|html-blob)(?:\s[^<>]*)?/?>|&(?:amp|lt|gt|nbsp);")


class GoogleCalendar:
    def __init__(self, api: Api) -> None:
        self._api = api

    def changed(self, cursor: str | None, *, start: datetime, end: datetime) -> tuple[bool, str]:
        """A sync token cannot be bounded in time, so the cursor also names the days, and other days are a change."""
        days = f"{start.date()}/{end.date()}"
        earlier_days, _, token = (cursor or "").partition(" ")
        try:
            pages = list(self._pages(syncToken=token or None, fields="items/id,nextPageToken,nextSyncToken"))
        except Rejected as error:
            if token and error.status in (400, 410):
                raise CursorExpired from error
            raise
        changed = not token or days != earlier_days or any(page.items for page in pages)
        return changed, f"{days} {pages[-1].next_sync_token}"

    def events(self, *, start: datetime, end: datetime, me: Profile) -> list[Event | Unreadable]:
        found: list[Event | Unreadable] = []
        for item in self._between(start, end):
            try:
                if _is_appointment(entry := Entry.model_validate(item), me):
                    found.append(_event(entry, me.zone))
            except (ValueError, OverflowError):
                found.append(Unreadable("google.bad_event", title=str(item.get("summary", ""))))
        return found

    def hold(self, id_: str) -> SavedHold | None:
        entry = _find(self._api, id_)
        if not entry or entry.status == "cancelled":
            return None
        try:
            start, end = _instant(entry.start, UTC), _instant(entry.end, UTC)
        except ValueError as error:
            raise self._api.bad_reply("calendar") from error
        return SavedHold(
            version=entry.etag,
            title=entry.summary,
            start=start,
            end=end,
            has_guests=entry.has_guests,
            text=_text(entry),
            location=entry.location,
            private_and_free=entry.visibility in ("private", "confidential") and entry.transparency == "transparent",
        )

    def title_of_call(self, code: str, start: datetime) -> str:
        """That of the nearest entry whose Meet link has this code; empty if there is none that day."""
        near, margin = [], timedelta(hours=12)
        for item in self._between(start - margin, start + margin):
            with suppress(ValueError):
                if (entry := Entry.model_validate(item)).hangout_link.endswith(f"/{code}"):
                    near.append((abs(_instant(entry.start, UTC) - start), entry.summary))
        return min(near)[1] if near else ""

    def _between(self, start: datetime, end: datetime) -> Iterator[dict[str, JsonValue]]:
        for page in self._pages(singleEvents=True, timeMin=_stamp(start), timeMax=_stamp(end)):
            yield from page.items

    def _pages(self, **parameters: object) -> Iterator[Entries]:
        return self._api.pages("calendar.events.list", Entries, calendarId="primary", maxResults=_PAGE, **parameters)


class GoogleHolds:
    def __init__(self, api: Api) -> None:
        self._api = api

    def create_hold(self, hold: Hold | Reminder) -> None:
        """Raises `Conflict` rather than restore a deleted one that had gained guests, whom Google might mail."""
        body = _body(hold)
        # Google does not promise to notice that an id is taken.
        entry = _find(self._api, hold.id)
        if not entry:
            try:
                self._api.call("calendar.events.insert", Reply, calendarId="primary", sendUpdates="none", body=body)
            except Rejected as error:
                if error.status != 409:
                    raise
        elif entry.status == "cancelled":  # a deleted entry keeps its id
            self._change("calendar.events.update", entry, body=body | {"sequence": entry.sequence})

    def replace_hold(self, hold: Reminder, *, version: str) -> None:
        entry = self._as_seen(hold.id, version)
        self._change("calendar.events.update", entry, body=_body(hold) | {"sequence": entry.sequence})

    def delete_hold(self, id_: str, *, version: str) -> None:
        self._change("calendar.events.delete", self._as_seen(id_, version))

    def _as_seen(self, id_: str, version: str) -> Entry:
        entry = _find(self._api, id_)
        if not entry or entry.status == "cancelled" or entry.etag != version:
            raise Conflict
        return entry

    def _change(self, method: str, seen: Entry, **parameters: object) -> None:
        if seen.has_guests:
            raise Conflict
        place = {"calendarId": "primary", "eventId": seen.id, "sendUpdates": "none"}
        try:
            self._api.call(method, Reply, if_match=seen.etag, **place, **parameters)
        except Rejected as error:
            if error.status in (412, *GONE):
                raise Conflict from error
            raise


def event_id(hold: str) -> str:
    """Google allows only digits and the letters a to v."""
    return ("salesdeskr" if is_reminder(hold) else "salesdesk") + hashlib.sha256(hold.encode("utf-8")).hexdigest()[:32]


def _body(hold: Hold | Reminder) -> dict[str, object]:
    is_like_html = "<" in hold.text or _MARKUP.search(hold.text)  # Google shows a description as HTML
    body: dict[str, object] = {
        "id": event_id(hold.id),
        "status": "confirmed",
        "summary": hold.title,
        "description": html.escape(hold.text, quote=False) if is_like_html else hold.text,
        "start": {"dateTime": _stamp(hold.start)},
        "end": {"dateTime": _stamp(hold.end)},
        "transparency": "opaque",
    }
    if isinstance(hold, Hold):
        return body
    # The calendar's default reminders may include a mail.
    alarm = {"useDefault": False, "overrides": [{"method": "popup", "minutes": 0}]}
    return body | {"transparency": "transparent", "visibility": "private", "reminders": alarm}


def _text(entry: Entry) -> str:
    text = entry.description
    return (plain_text(text.replace("\n", "<br>")) if _MARKUP.search(text) else text).strip()


def _find(api: Api, hold: str) -> Entry | None:
    return api.find("calendar.events.get", Entry, calendarId="primary", eventId=event_id(hold))


def _is_appointment(entry: Entry, me: Profile) -> bool:
    declined = any(
        each.response_status == "declined" and (each.is_me or each.email.lower() in me.emails)
        for each in entry.attendees
    )
    ours = re.fullmatch(REMINDER_ID, entry.id) or (re.fullmatch(HOLD_ID, entry.id) and not entry.has_guests)
    return not (declined or ours or entry.status == "cancelled" or entry.event_type in _NO_APPOINTMENTS)


def _event(entry: Entry, zone: tzinfo) -> Event:
    people: dict[str, Address] = {}
    for person in (entry.organizer, *entry.attendees):
        if person and not person.resource and (person.email or person.display_name):
            address = Address(email=person.email.lower(), name=person.display_name)
            if not people.setdefault(key := address.email or address.name, address).name:
                people[key] = address
    original = entry.original_start_time
    return Event(
        uid=entry.uid or entry.id,
        occurrence=_instant(original, zone).astimezone(UTC).isoformat() if original else "",
        sequence=entry.sequence,
        title=entry.summary,
        start=_instant(entry.start, zone),
        end=_instant(entry.end, zone),
        all_day=bool(entry.start and entry.start.date),
        people=tuple(people.values()),
        free=entry.transparency == "transparent",
        location=entry.location,
        text=_text(entry),
    )


def _instant(when: When | None, zone: tzinfo) -> datetime:
    if when and when.date_time:
        return when.date_time.astimezone(zone)
    if when and when.date:
        return datetime.combine(when.date, time(), zone)
    raise ValueError("the entry has no time")


def _stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds")
