"""The connected CRM: its mapping, the preview of moving to it, and starting it."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from pydantic import TypeAdapter

from salesdesk.desk.cards import Cards
from salesdesk.desk.context import Context
from salesdesk.desk.items import Item
from salesdesk.mapping.choices import Part, Setting, adjusted, settings
from salesdesk.mapping.faults import faults, gaps, why_no_activities
from salesdesk.mapping.roles import ROLES
from salesdesk.records.accounts import Account
from salesdesk.records.base import Note
from salesdesk.records.changes import Receipt
from salesdesk.records.errors import Problem
from salesdesk.records.mapping import Connected
from salesdesk.records.proposals import DEAL_FIELDS, Place
from salesdesk.records.tables import CrmKind
from salesdesk.records.work import CopyToCrm, Run
from salesdesk.writing.moving import MOVED, Bodies, own_records, rehearse

__all__ = ["Connected", "CrmDesk", "Difference", "Move", "Remark", "Setting"]

_COMPARED = ("name", *DEAL_FIELDS, "currency", "email", "title", "phone", "due", "done")
_OUTCOME_SAID = timedelta(days=7)
_LONGEST_WAIT = timedelta(days=365)


@dataclass(frozen=True)
class Remark:
    """A fault or a gap, with the part of the mapping where it is mended."""

    part: Part
    text: str
    is_fault: bool


@dataclass(frozen=True)
class Tally:
    kind: CrmKind
    both: int
    only_there: int
    only_here: int


@dataclass(frozen=True)
class Difference:
    """The CRM's value will stand."""

    record: str
    field: str
    here: str
    there: str


@dataclass(frozen=True)
class Move:
    tallies: list[Tally]
    differences: list[Difference]
    only_here: list[tuple[CrmKind, str]]  # by name
    notice: str  # what undo cannot recall


class CrmDesk:
    """A mapping is changed as a value, and takes effect once it is saved."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store

    @property
    def current(self) -> Connected | None:
        return self._store.links.connected()

    async def open(self, *, afresh: bool = False) -> Connected:
        """The mapping. It is proposed if there is none yet, and with `afresh` fitted to today's schema."""
        account = self._account()
        if (crm := self.current) and not afresh:
            return crm
        return await self._context.crm.read_layout(account.id, service_name(self._context, account.service))

    def settings(self, crm: Connected) -> list[Setting]:
        return settings(crm, self._context.words)

    def adjust(self, crm: Connected, key: str, value: str) -> Connected:
        return adjusted(crm, self._context.me, key, value)

    def faults(self, crm: Connected) -> list[str]:
        """What keeps it from being started."""
        return list(map(self._context.words.note, faults(crm)))

    def gaps(self, crm: Connected) -> list[str]:
        return list(map(self._context.words.note, gaps(crm)))

    def remarks(self, crm: Connected) -> list[Remark]:
        """Faults first."""
        found = [*((note, True) for note in faults(crm)), *((note, False) for note in gaps(crm))]
        words = self._context.words
        remarks = (Remark(part, words.note(note), is_fault) for note, is_fault in found for part in _parts(crm, note))
        return list(dict.fromkeys(remarks))

    def save(self, crm: Connected) -> None:
        old = self.current
        if not old or old.account != crm.account:
            raise Problem("crm.none")
        if old.started:
            _refuse_if_faulty(crm)
        self._context.crm.remap(crm.model_copy(update={"started": old.started}))

    async def preview(self, crm: Connected) -> Move:
        """Reads the CRM, and writes nothing anywhere."""
        _refuse_if_faulty(crm)
        context, kinds = self._context, [kind for kind in MOVED if kind in crm.mapping.tables]
        context.remote.end_pause(self._account())
        rows = {kind: (await context.crm.fetch(crm, kind, None)).rows for kind in kinds}
        own = own_records(self._store, crm)
        known = own_records(self._store, crm, kinds=[kind for kind in MOVED if kind not in kinds]) | own
        matched, new = await asyncio.to_thread(
            rehearse, self._store.home, context.me, crm, known, rows, context.clock()
        )
        left = {place: body for place, body in own.items() if place not in matched and not body.get("done")}
        return Move(
            tallies=[Tally(kind, _count(matched, kind), new.get(kind, 0), _count(left, kind)) for kind in kinds],
            differences=list(self._differences(own, matched)),
            only_here=[(kind, _name(left, place)) for kind in kinds for place in left if place.record == kind],
            notice=self.notice(crm),
        )

    def notice(self, crm: Connected) -> str:
        """What undo cannot recall."""
        is_file = self._account().service == "workbook"
        return self._context.words("crm.notice_file" if is_file else "crm.notice", crm=crm.name)

    async def start(self, crm: Connected, *, copy: bool = False) -> list[Receipt]:
        """Show the preview's notice first. With `copy`, gives a receipt for each record that only the workspace had."""
        _refuse_if_faulty(crm)
        self.save(crm)
        self._store.links.connect(crm.model_copy(update={"started": True}))
        await self.sync()
        return await self._context.submit(CopyToCrm()) if copy else []

    async def sync(self) -> None:
        account = self._account()
        await self._context.watchers.sync_of(account).sync()
        if (health := self._store.accounts.health(account.id)) and health.problem:
            raise Problem.saying(health.problem)

    def counts(self) -> dict[CrmKind, int]:
        """How many records of each mapped kind are mirrored."""
        crm, counts = self.current, self._store.links.counts()
        return {kind: counts.get(kind, 0) for kind in ROLES if crm and kind in crm.mapping.tables}

    def alerts(self) -> Iterator[Item]:
        words = self._context.words
        for account in (each for each in self._store.accounts.all() if each.has_crm):
            crm, name = self.current, service_name(self._context, account.service)
            if not crm or not crm.started:
                yield Item("mapping", words("crm.unstarted", crm=name), words("crm.unstarted_why"), subject=account.id)
            elif fault := next(faults(crm), None):
                yield Item("mapping", words("crm.mapping_stale", crm=name), words.note(fault), subject=account.id)
            elif gap := why_no_activities(crm):
                yield Item("mapping", words("crm.no_activities", crm=name), words.note(gap), subject=account.id)
            for run in self._lately_tried():
                receipts = TypeAdapter(list[Receipt]).validate_python(run.result or [])
                undone = [each.why for each in receipts if each.result not in ("done", "already")]
                if why := next(filter(None, [run.problem if run.state == "failed" else None, *undone]), None):
                    title = words("crm.waited_in_vain", crm=name, when=self._context.when(run.created_at))
                    yield Item("stopped", title, words.note(why))

    def _lately_tried(self) -> Iterator[Run]:
        runs, now = self._store.runs, self._context.clock()
        for run in runs.waited(since=now - _LONGEST_WAIT):
            if any(now - step.at <= _OUTCOME_SAID for step in runs.steps(run.id)):
                yield run

    def _differences(self, own: Bodies, matched: Bodies) -> Iterator[Difference]:
        cards, words = Cards(self._context), self._context.words
        for place, there in matched.items():
            here = own[place]
            for field in (field for field in _COMPARED if here.get(field) != there.get(field)):
                shown = (cards.field(field, side[field], str(side.get("currency"))) for side in (here, there))
                label = "job_title" if (place.record, field) == ("contact", "title") else field
                yield Difference(_name(own, place), words(f"mapping.role.{label}"), *shown)

    def _account(self) -> Account:
        if account := next((each for each in self._store.accounts.all() if each.has_crm), None):
            return account
        raise Problem("crm.none")


def service_name(context: Context, service: str) -> str:
    """One that another package adds goes by its entry point's name."""
    return context.words.known(f"accounts.service.{service}") or service.title()


def _refuse_if_faulty(crm: Connected) -> None:
    if fault := next(faults(crm), None):
        raise Problem.saying(fault)


def _parts(crm: Connected, note: Note) -> list[Part]:
    if "table" not in note.values:
        return ["deal" if note.key == "mapping.no_deals" else "values"]
    labels = {table.name: table.label for table in crm.layout.tables}
    named = {kind: labels.get(mapped.table, mapped.table) for kind, mapped in crm.mapping.tables.items()}
    return [kind for kind, label in named.items() if label == note.values["table"]]


def _count(bodies: Bodies, kind: CrmKind) -> int:
    return sum(place.record == kind for place in bodies)


def _name(bodies: Bodies, place: Place) -> str:
    return str(bodies[place].get("name") or bodies[place].get("title"))
