"""The person's meetings, from the calendar and from holds."""

from datetime import datetime

from salesdesk.intake.directory import Directory
from salesdesk.records.crm import Deal, Hold
from salesdesk.records.files import Event
from salesdesk.records.meetings import Meeting
from salesdesk.records.sources import Source
from salesdesk.store import Store


def meetings_between(store: Store, start: datetime, end: datetime) -> list[Meeting]:
    """Those that begin in that time, soonest first. A hold that the calendar shows already is given once."""
    entries = [meeting for source in store.sources.events(start, end) if (meeting := of_entry(source, store))]
    holds = [_of_hold(hold, store) for hold in store.records.all(Hold) if start <= hold.start < end]
    held = [hold for hold in holds if not any(_is_same(hold, entry) for entry in entries)]
    return sorted([*entries, *held], key=lambda meeting: meeting.start)


def meeting_of(id_: str, store: Store) -> Meeting | None:
    """None once it is cancelled."""
    if hold := store.records.get(Hold, id_):
        return _of_hold(hold, store)
    return of_entry(source, store) if (source := store.sources.get(id_)) else None


def of_entry(source: Source, store: Store) -> Meeting | None:
    """An entry for talk among colleagues has no customer, whomever it names."""
    event, part, me = source.content, source.customer_part, store.settings.profile
    if not isinstance(event, Event):
        return None
    return Meeting(
        id=source.id,
        source=source.id,
        people=tuple(person for person in event.people if person.email not in me.emails),
        company=part.company if part else None,
        deal=part.deal if part else None,
        sure=not part or part.sure,
        **event.model_dump(include={"title", "start", "end", "all_day", "location", "text"}),
    )


def _of_hold(hold: Hold, store: Store) -> Meeting:
    deal = store.records.get(Deal, hold.deal)
    return Meeting(company=deal.company if deal else None, **hold.model_dump(exclude={"account", "has_guests"}))


def _is_same(hold: Meeting, entry: Meeting) -> bool:
    is_theirs = entry.company is not None and entry.company == hold.company
    return entry.start == hold.start and (is_theirs or entry.title == hold.title)


def is_with_outsiders(meeting: Meeting, directory: Directory) -> bool:
    return bool(meeting.company) or any(each.email and not directory.is_ours(each.email) for each in meeting.people)
