"""The CRM as the person sees and edits it: deals, and the companies, contacts and tasks around them."""

import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from operator import itemgetter

from pydantic import JsonValue

from salesdesk.desk.cards import Card, Cards
from salesdesk.desk.context import Context
from salesdesk.desk.values import R, edited
from salesdesk.intake.importing import company_named
from salesdesk.intake.names import company_key
from salesdesk.records.base import CompanyId, ContactId, DealId, TaskId, stable_id
from salesdesk.records.changes import Receipt, Status
from salesdesk.records.crm import Activity, Company, Contact, Deal, Task
from salesdesk.records.errors import Problem, WrongCall
from salesdesk.records.files import Attachment, Mail
from salesdesk.records.proposals import DEAL_FIELDS, Kind, Place, Stored
from salesdesk.records.sources import Source
from salesdesk.records.work import Edit
from salesdesk.tokens import fold

EDITABLE: dict[type, tuple[str, ...]] = {
    Deal: ("name", "stage", "amount", "currency", "close_date", "next_step", "resellers"),
    Company: ("name", "domains", "nicknames"),
    Contact: ("name", "email", "other_emails", "title", "phone"),
    Task: ("title", "due", "owed_by", "done"),
}
_ON_TIMELINE = (Status.APPLIED, Status.ASKED, Status.UNDONE, Status.FAILED, Status.UNKNOWN)
_TIMELINE_LENGTH = 100


@dataclass(frozen=True)
class Moment:
    """One stop on a deal's timeline: a source with the changes that it caused, or a person's edit with no source."""

    at: datetime
    source: Source | None
    cards: tuple[Card, ...]

    @property
    def unread(self) -> list[Attachment]:
        content = self.source.content if self.source else None
        return [file for file in content.attachments if file.unread] if isinstance(content, Mail) else []


class DealDesk:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store
        self._records = context.store.records
        self._searched: tuple[object, list[tuple[Deal, str]]] = None, []

    def all(self) -> list[Deal]:
        return self._records.all(Deal)

    def search(self, text: str) -> list[Deal]:
        """Those whose name, next step or customer holds every word of the text, in any width or letter case."""
        found = self._searchable()
        for word in fold(text).split():
            found = [each for each in found if word in each[1]]
        return [deal for deal, _ in found]

    def _searchable(self) -> list[tuple[Deal, str]]:
        """Each deal with its folded words. Kept until anything is stored, since every key typed asks again."""
        if (revision := self._store.db.revision()) != self._searched[0]:
            names: dict[CompanyId | None, str] = {
                id_: " ".join((company.name, *company.nicknames)) for id_, company in self.companies().items()
            }
            about = [(d, fold(f"{d.name} {d.next_step or ''} {names.get(d.company, '')}")) for d in self.all()]
            self._searched = revision, about
        return self._searched[1]

    def get(self, id_: str) -> Deal:
        return self._get(Deal, id_)

    def companies(self) -> dict[CompanyId, Company]:
        return {company.id: company for company in self._records.all(Company)}

    def company(self, id_: CompanyId | None) -> Company | None:
        return self._records.get(Company, id_)

    def contacts(self, company: CompanyId | None = None) -> list[Contact]:
        return self._records.of_company(Contact, company) if company else self._records.all(Contact)

    def tasks(self, deal: DealId | None = None) -> list[Task]:
        return self._records.of_deal(Task, deal) if deal else self._records.all(Task)

    def activities(self) -> list[Activity]:
        return self._records.all(Activity)

    def last_contact(self) -> dict[DealId, datetime]:
        return self._store.sources.last_contact(until=self._context.clock())

    def timeline(self, deal: DealId) -> Iterator[Moment]:
        """Newest first, and a hundred at most. Each is read as it is asked for."""
        cards = Cards(self._context)
        changes = [c for c in self._store.changes.of_deal(deal) if c.status in _ON_TIMELINE and c.kind != "activity"]
        times = self._store.sources.latest_on(deal, until=self._context.clock(), limit=_TIMELINE_LENGTH)
        stops = [
            *((at, id_, [c for c in changes if c.source == id_]) for id_, at in times.items()),
            *((c.at, None, [c]) for c in reversed(changes) if c.source not in times),
        ]
        for at, id_, caused in sorted(stops, key=itemgetter(0), reverse=True)[:_TIMELINE_LENGTH]:
            source = self._store.sources.get(id_) if id_ else None
            yield Moment(source.at if source else at, source, tuple(map(cards.of, caused)))

    async def edit(self, id_: str, typed: Mapping[str, str], *, things_changed: bool = False) -> list[Receipt]:
        """The person's own edit of a deal, company, contact or task, with the fields in `EDITABLE` as they typed them.

        With `things_changed` it corrects nothing that a rule wrote.
        """
        found = (self._records.get(type_, id_) for type_ in (Company, Contact, Task))
        record = self._edited(next(filter(None, found), None) or self.get(id_), typed)
        if isinstance(record, Contact):
            self._unique(record)
        values = record.model_dump(mode="json")
        edits: list[tuple[Place, JsonValue]] = [(Place.of(record), values)]
        if isinstance(record, Deal):
            edits = [(Place(record=Kind.DEAL, id=id_, field=field), values[field]) for field in typed]
        return await self._context.submit(Edit(values=tuple(edits), things_changed=things_changed))

    async def add_deal(self, company_name: str, typed: Mapping[str, str]) -> DealId:
        """Makes a deal, and its company unless one of that name is there."""
        if not company_key(company_name):
            raise WrongCall("values.required", field="company")
        company = company_named(company_name.strip(), self._records.all(Company))
        blank = Deal(id=DealId(_new_id("deal")), name="", company=company.id, currency=self._context.me.currency)
        deal = self._edited(blank, {"name": "", **typed})
        await self._save(company, deal)
        return deal.id

    async def add_contact(self, company: CompanyId, typed: Mapping[str, str]) -> list[Receipt]:
        blank = Contact(id=ContactId(_new_id("contact")), name="", email=None, company=self._get(Company, company).id)
        return await self._save(self._unique(self._edited(blank, {"name": "", **typed})))

    async def add_task(self, deal: DealId, typed: Mapping[str, str]) -> list[Receipt]:
        blank = Task(id=TaskId(_new_id("task")), deal=self.get(deal).id, title="", due=None, owed_by="us")
        return await self._save(self._edited(blank, {"title": "", **typed}))

    async def delete(self, record: Contact | Task) -> list[Receipt]:
        return await self._context.submit(Edit(values=((Place.of(record), None),)))

    def pins(self) -> list[tuple[DealId, Kind]]:
        return self._store.rules.pins()

    def pin(self, deal: str, field: str, *, pinned: bool = True) -> None:
        """A pinned field is never changed unasked."""
        if field not in DEAL_FIELDS:
            raise WrongCall("values.unknown_field", field=field, fields=", ".join(DEAL_FIELDS))
        self._store.rules.pin(self.get(deal).id, Kind(field), pinned=pinned)

    def _get(self, type_: type[R], id_: str) -> R:
        if record := self._records.get(type_, id_):
            return record
        raise Problem("deals.not_found" if type_ is Deal else f"deals.{type_.__name__.lower()}_not_found", id=id_)

    def _edited(self, record: R, typed: Mapping[str, str]) -> R:
        return edited(record, typed, fields=EDITABLE[type(record)])

    def _unique(self, contact: Contact) -> Contact:
        for other in self.contacts():
            if other.id != contact.id and (shared := set(other.emails) & set(contact.emails)):
                raise WrongCall("deals.address_taken", address=min(shared), name=other.name)
        return contact

    async def _save(self, *records: Stored) -> list[Receipt]:
        values = tuple((Place.of(record), record.model_dump(mode="json")) for record in records)
        return await self._context.submit(Edit(values=values))


def _new_id(prefix: str) -> str:
    return stable_id(prefix, uuid.uuid4())
