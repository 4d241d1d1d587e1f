"""The meetings that minutes may record: calendar entries and holds."""

from datetime import datetime, timedelta

from salesdesk.intake.meeting_match import Held
from salesdesk.records.crm import Deal, Hold
from salesdesk.records.files import Event
from salesdesk.records.sources import Part
from salesdesk.store import Store


def held_between(store: Store, start: datetime, end: datetime) -> list[Held]:
    """Those that began in that time. A hold for which the invitation has come is given once, as the invitation."""
    found: dict[object, Held] = {}
    for hold in store.records.all(Hold):
        if start <= hold.start <= end and (deal := store.records.get(Deal, hold.deal)) and deal.company:
            own = Part(company=deal.company, deal=deal.id)
            found[deal.company, hold.start] = Held(hold.id, hold.title, hold.start, hold.end, (), own)
    for source in store.sources.events(start, end + timedelta(seconds=1)):
        event, part = source.content, source.customer_part
        assert isinstance(event, Event)
        if part or (event.people[1:] and not event.all_day):
            key = (part.company, event.start) if part else source.id
            found[key] = Held(source.id, event.title, event.start, event.end, event.people, part)
    return list(found.values())
