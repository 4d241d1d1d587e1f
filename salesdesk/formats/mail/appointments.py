"""An Outlook appointment as the series that its iCalendar export would give."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta
from uuid import UUID
from zoneinfo import ZoneInfo

from salesdesk.formats.mail.outlook import CC, SUBJECT, TO, body_of, recipients_of, sender_of
from salesdesk.formats.mail.properties import Item
from salesdesk.formats.mail.recurrence import read_recurrence
from salesdesk.records.base import stable_id
from salesdesk.records.crm import Address
from salesdesk.records.errors import Unreadable
from salesdesk.records.files import Event, Series

ENDLESS_SERIES_FOLLOWED = timedelta(days=2 * 365)

# Numbered properties, from Microsoft's [MS-OXPROPS].
_APPOINTMENT = UUID("00062002-0000-0000-c000-000000000046")
_SEQUENCE, _LOCATION, _START, _END, _ALL_DAY = 0x8201, 0x8208, 0x820D, 0x820E, 0x8215
_RECURRENCE, _STATE, _REPLACES, _START_ZONE, _RECURRENCE_ZONE = 0x8216, 0x8217, 0x8228, 0x825E, 0x8260
_MEETING = UUID("6ed8da90-450b-101b-98da-00aa003f1305")
_GLOBAL_ID = 0x3
_SAVED = 0x3008

_CANCELLED = 0x4
_FOREIGN_UID = b"vCal-Uid\x01\0\0\0"


def appointment_series(item: Item, zone: ZoneInfo) -> Series:
    """Raises `Unreadable` if its time or repetition cannot be read."""
    try:
        return _Appointment(item, zone).series()
    except (ValueError, OverflowError) as error:
        raise Unreadable("mail.bad_appointment") from error


def invitation_uid(identity: bytes) -> str:
    """From Outlook's id: the UID that another calendar gave it, else the id without its occurrence's day."""
    if is_foreign(identity):
        return identity.partition(_FOREIGN_UID)[2].rstrip(b"\0").decode("utf-8", "replace")
    return (identity[:16] + bytes(4) + identity[20:]).hex().upper() if identity else ""


def is_foreign(identity: bytes) -> bool:
    return _FOREIGN_UID in identity


class _Appointment:
    def __init__(self, item: Item, zone: ZoneInfo) -> None:
        self._item, self._zone = item, zone
        self._tags = defaultdict(int, item.named(_APPOINTMENT))
        self._global_id = item.data(item.named(_MEETING).get(_GLOBAL_ID, 0))

    def series(self) -> Series:
        item, tags = self._item, self._tags
        event = self._event(item, like=None)
        events = list(self._occurrences(event)) if item.data(tags[_RECURRENCE]) else [event]
        cancelled = item.number(tags[_STATE]) & _CANCELLED
        return Series(
            uid=event.uid,
            sequence=event.sequence,
            events=() if cancelled else tuple(sorted(map(self._in_own_zone, events), key=lambda each: each.start)),
            whole=not event.occurrence,
            cancelled=(event.occurrence,) if cancelled and event.occurrence else (),
        )

    def _event(self, item: Item, like: Event | None) -> Event:
        """A changed occurrence stores only what differs from the series that it is `like`."""
        tags = self._tags
        start, end = item.time(tags[_START]), item.time(tags[_END])
        if start is None or end is None or end < start:
            raise ValueError("no time")
        replaces = None if item.data(tags[_RECURRENCE]) else item.time(tags[_REPLACES])
        stated = {
            "occurrence": _occurrence(replaces) if replaces else "",
            "start": start,
            "end": end,
            "title": item.text(SUBJECT).strip(),
            "people": _people(item),
            "location": item.text(tags[_LOCATION]).strip(),
            "text": body_of(item).strip(),
            "all_day": item.flag(tags[_ALL_DAY]),
        }
        if like:
            stated["people"] = tuple(dict.fromkeys((*like.people[:1], *_people(item)))) if _people(item) else ()
            return like.model_copy(update={name: value for name, value in stated.items() if value})
        uid = invitation_uid(self._global_id) or stable_id("outlook", stated["title"], start)
        return Event.model_validate({"uid": uid, "sequence": item.number(tags[_SEQUENCE]), **stated})

    def _occurrences(self, first: Event) -> Iterator[Event]:
        clock = self._organisers_zone()
        horizon = max(first.start, self._item.time(_SAVED) or first.start) + ENDLESS_SERIES_FOLLOWED
        recurrence = read_recurrence(self._item.data(self._tags[_RECURRENCE]), horizon=horizon.replace(tzinfo=None))
        for local in recurrence.starts:
            start = local.replace(tzinfo=clock)
            yield first.model_copy(
                update={"occurrence": _occurrence(start), "start": start, "end": start + recurrence.length}
            )
        enclosed = (attachment.enclosed() for attachment in self._item.attachments())
        changed = [each for each in enclosed if each and each.time(self._tags[_REPLACES])]
        if len(changed) < recurrence.changed:
            raise ValueError("a changed occurrence is missing")
        yield from (self._event(each, like=first) for each in changed)

    def _organisers_zone(self) -> ZoneInfo:
        from babel.core import get_global

        definition = self._item.data(self._tags[_RECURRENCE_ZONE]) or self._item.data(self._tags[_START_ZONE])
        name = definition[8:][: 2 * int.from_bytes(definition[6:8], "little")].decode("utf-16-le")
        if not name:
            return self._zone
        if key := get_global("windows_zone_mapping").get(name):
            return ZoneInfo(key)
        raise ValueError("an unknown time zone")

    def _in_own_zone(self, event: Event) -> Event:
        times = {"start": event.start, "end": event.end}
        if event.all_day:
            clock = self._organisers_zone()
            days = {name: moment.astimezone(clock).date() for name, moment in times.items()}
            return event.model_copy(
                update={name: datetime.combine(day, time(), self._zone) for name, day in days.items()}
            )
        return event.model_copy(update={name: moment.astimezone(self._zone) for name, moment in times.items()})


def _people(item: Item) -> tuple[Address, ...]:
    """The organiser first. With no account, Outlook calls them "Unknown"."""
    everyone = (sender_of(item), *recipients_of(item, TO), *recipients_of(item, CC))
    return tuple(
        {each.email or each.name: each for each in everyone if each.email or each.name not in ("", "Unknown")}.values()
    )


def _occurrence(start: datetime) -> str:
    return start.astimezone(UTC).isoformat()
