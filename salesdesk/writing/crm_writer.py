"""Writes a record to the connected CRM, or to the built-in one if that is where it lives."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import cast

from pydantic import JsonValue

from salesdesk.mapping.inward import Fields
from salesdesk.mapping.outward import is_alike
from salesdesk.ports import Conflict, CrmWriter
from salesdesk.records.base import note
from salesdesk.records.errors import AccountProblem, Declined
from salesdesk.records.mapping import Attempt, Connected, Link
from salesdesk.records.proposals import Place
from salesdesk.records.tables import CrmKind, Row, Selection
from salesdesk.store import Store
from salesdesk.store.crm import RecordWriter
from salesdesk.writing.crm_reader import CrmReader

_TRIES = 4  # a row's version moves with any of its fields, not only with ours


class CrmRecordWriter:
    def __init__(self, store: Store, reader: CrmReader) -> None:
        self._store = store
        self._calls = reader.calls
        self._reader = reader
        self._built_in = RecordWriter(store.db)

    async def write(self, place: Place, value: JsonValue, *, seen: JsonValue) -> None:
        crm, link = self._store.links.started(), self._store.links.get(place.id)
        record = value if seen is None and not place.field and isinstance(value, dict) else None
        if crm and record and not all(self._store.records.holds(record.get(owner)) for owner in ("company", "deal")):
            raise Declined("changes.deal_gone")
        if crm and record and self._reader.is_for(place, record):
            await self._create(crm, cast(CrmKind, place.record.value), record)
        elif crm and link and not record:
            await self._change(crm, link, place, value, seen)
        else:
            await self._built_in.write(place, value, seen=seen)

    async def _create(self, crm: Connected, kind: CrmKind, record: Fields) -> None:
        id_, now = str(record["id"]), self._reader.clock()
        values = self._reader.outward(crm).new_row(kind, record)
        with _nothing_sent():
            found = await self._reader.find(crm, kind, values)
        if found:
            self._reader.adopt(crm, kind, found[0])
        if found or ((link := self._store.links.get(id_)) and link.row and not link.gone):
            raise Conflict(note("crm.exists", crm=crm.name))
        attempt = Attempt(at=time.time(), seen=None, values=values, fields=record)
        link = Link(id=id_, kind=kind, attempt=attempt, known_from=now, seen_at=now)
        made = await self._send(crm, link, lambda port, of: port.create(of, values), otherwise=None)
        if (stored := self._store.links.get(id_)) and not stored.row:
            self._store.links.save(stored := stored.model_copy(update={"row": Row(id=made, version="", values={})}))
        if stored and (stored := await self._reader.refresh(stored)) and stored.row:
            await self._yield_to_twin(crm, stored, stored.row, attempt)

    async def _yield_to_twin(self, crm: Connected, link: Link, ours: Row, attempt: Attempt) -> None:
        """A colleague's salesdesk may have made the same just now. The later of the two takes its own back."""
        first = next(iter(await self._reader.find(crm, link.kind, attempt.values)), ours)
        if first.id != ours.id:
            await self._delete(crm, link, ours)
            self._store.links.delete(link.id)
            self._reader.adopt(crm, link.kind, first)
            raise Conflict(note("crm.exists", crm=crm.name))

    async def _change(self, crm: Connected, link: Link, place: Place, value: JsonValue, seen: JsonValue) -> None:
        for _ in range(_TRIES):
            with _nothing_sent():
                link, row, record = await self._fresh(link, place)
            if self._store.records.value(place) != seen or self._outside_edit(place):
                raise Conflict
            with suppress(Conflict):
                if value is None and not place.field:
                    await self._take_back(crm, link, row)
                    return
                wanted = record | {place.field: value} if place.field else value
                assert isinstance(wanted, dict)
                link = await self._update(crm, link, row, record, wanted)
                break
        else:
            raise Conflict
        await self._check_kept(crm, link, place, value)

    async def _fresh(self, link: Link, place: Place) -> tuple[Link, Row, Fields]:
        fresh = self._store.links.get(link.id)
        fresh = await self._reader.refresh(fresh) if fresh and not fresh.gone else fresh
        if fresh and fresh.gone:
            raise Declined.saying(fresh.gone)
        record = self._store.records.value(Place(record=place.record, id=place.id))
        if not (fresh and fresh.row and isinstance(record, dict)):
            raise Conflict
        return fresh, fresh.row, record

    async def _update(self, crm: Connected, link: Link, row: Row, record: Fields, wanted: Fields) -> Link:
        fields = {name: value for name, value in wanted.items() if value != record.get(name)}
        values = self._reader.outward(crm).changes(link, wanted, fields)
        values = {name: value for name, value in values.items() if value != row.values.get(name)}
        if not values:
            self._built_in.put(Place(record=link.kind, id=link.id), wanted)
            return link
        sending = link.model_copy(update={"attempt": Attempt(at=time.time(), seen=row, values=values, fields=fields)})
        await self._send(crm, sending, lambda port, of: port.update(of, row, values), otherwise=link)
        return sending

    async def _check_kept(self, crm: Connected, link: Link, place: Place, value: JsonValue) -> None:
        """The CRM has taken the write. If it does not show it, says whose doing that is."""
        fresh = await self._reader.refresh(link) if link.attempt else link
        if fresh and fresh.gone:
            raise Declined.saying(fresh.gone)
        if not (link.attempt and fresh and fresh.row) or is_alike(value, self._store.records.value(place)):
            return
        row, names = fresh.row, link.attempt.values
        by_automation = (row.changed_by_us or names.keys() & row.automated) and not names.keys() & row.by_hand
        if self._outside_edit(place) == "person" or not by_automation:
            raise Conflict
        field = (of := crm.selection(link.kind)) and of.table.field(name := next(iter(names)))
        kept = row.values.get(name)
        shown = next((choice.label for choice in field.choices if choice.value == kept), kept) if field else kept
        raise Declined("crm.overwritten", crm=crm.name, column=field.label if field else name, value=str(shown or "–"))

    async def _take_back(self, crm: Connected, link: Link, row: Row) -> None:
        """Only what salesdesk made is deleted, since only that can be made again whole."""
        if not (made := link.made):
            raise Declined("crm.not_ours", crm=crm.name)
        with _nothing_sent():
            added = await self._calls.read(crm, link.kind, lambda port, of: port.additions(of, made))
        if added:
            raise Declined("crm.built_on", crm=crm.name, what=", ".join(added[:3]))
        await self._delete(crm, link, row)

    async def _delete(self, crm: Connected, link: Link, row: Row) -> None:
        sending = link.model_copy(update={"attempt": Attempt(at=time.time(), seen=row, values={}, fields=None)})
        await self._send(crm, sending, lambda port, of: port.delete(of, row), otherwise=link)
        await self._reader.refresh(sending)

    async def _send(
        self, crm: Connected, link: Link, tell: Callable[[CrmWriter, Selection], str | None], *, otherwise: Link | None
    ) -> str:
        """Stores the link with its attempt, then makes it. If it provably did nothing, the link is `otherwise`."""
        with self._store.db.atomic(durable=True):
            self._store.links.save(link)
        try:
            return await self._calls.write(crm, link.kind, tell) or ""
        except (Conflict, Declined):
            if otherwise:
                self._store.links.save(otherwise)
            else:
                self._store.links.delete(link.id)
            raise

    def _outside_edit(self, place: Place) -> str | None:
        """Who has edited the place in the CRM since this write entered the ledger, even if only there and back."""
        entered = max((entry.number for entry in self._store.ledger.unsettled() if entry.place == place), default=0)
        later = (change for change in self._store.changes.in_force(place) if (change.position or 0) > entered)
        return next((change.outside for change in later if change.outside), None)


@contextmanager
def _nothing_sent() -> Iterator[None]:
    try:
        yield
    except AccountProblem as problem:
        problem.nothing_sent = True
        raise
