"""Record the intent, write, read back, record the outcome."""

import logging
import operator
import time
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from pydantic import JsonValue

from salesdesk.ports import Conflict, Reader, Writer
from salesdesk.records.base import Note, note
from salesdesk.records.changes import Change, Entry, Outcome, Permit, Receipt, Status
from salesdesk.records.errors import AccountProblem, Declined, Problem, cause_of
from salesdesk.records.proposals import Kind, Place
from salesdesk.store import Store
from salesdesk.store.room import is_full, raise_if_full
from salesdesk.trust.standing import update_standing

log = logging.getLogger(__name__)

CHANGED_MEANWHILE = note("why.changed_meanwhile")
_LOOK_AGAIN_AFTER = 3600  # seconds; each look at a connected CRM costs one of the day's calls


class Target(NamedTuple):
    reader: Reader
    writer: Writer
    is_alike: Callable[[JsonValue, JsonValue], bool] = operator.eq  # whether what it kept is the value, only tidied


class Road:
    def __init__(self, store: Store, targets: Mapping[Kind, Target]) -> None:
        self._store = store
        self._targets = targets
        self._puzzled_at: dict[int, float] = {}  # entries whose place held neither the old value nor the new

    async def read(self, place: Place) -> JsonValue:
        return await self._targets[place.record].reader.read(place)

    async def apply(self, permits: Sequence[Permit], *, now: datetime) -> list[Receipt]:
        """Writes each permit once, in order. One that fails does not stop the rest, but a full disk does."""
        if not permits:
            return []
        with self._store.db.atomic(durable=True):
            entries = [_begin(self._store, permit, now) for permit in permits]
        return [await self._write(entry) for entry in entries]

    async def recover(self) -> None:
        """Looks at the target for each write whose outcome a crash or an outage has hidden. Nothing is sent again."""
        for entry in self._store.ledger.unsettled():
            if time.time() - self._puzzled_at.get(entry.number, 0) < _LOOK_AGAIN_AFTER:
                continue
            outcome, found = await self._look(entry)
            if outcome != entry.outcome:
                self._settle(entry, outcome, note("why.interrupted"), found)

    async def _write(self, entry: Entry) -> Receipt:
        why = note("why.not_read_back")
        try:
            if entry.value != entry.seen:
                await self._targets[entry.place.record].writer.write(entry.place, entry.value, seen=entry.seen)
        except Conflict as conflict:
            said = (each for each in conflict.args if isinstance(each, Note))
            return self._settle(entry, "failed", next(said, CHANGED_MEANWHILE))
        except Declined as declined:
            with self._store.db.atomic():
                self._store.changes.save(self._store.changes.get(entry.change).but(final=True))
                return self._settle(entry, "failed", declined.note)
        except Problem as problem:
            raise_if_full(problem, self._store.home)
            if isinstance(problem, AccountProblem) and problem.nothing_sent:
                return self._settle(entry, "failed", problem.note)
            why = problem.note
        except Exception as error:
            if is_full(error):
                raise
            log.exception("entry %s was not written", entry.number)
            why = note("why.write_failed", cause=cause_of(error))
        outcome, found = await self._look(entry)
        return self._settle(entry, outcome, why, found)

    async def _look(self, entry: Entry) -> tuple[Outcome, JsonValue]:
        if entry.value == entry.seen:
            return "succeeded", entry.value
        try:
            found = await self.read(entry.place)
        except Problem:
            return "unknown", None
        except Exception:
            log.exception("entry %s was not read back", entry.number)
            return "unknown", None
        if not entry.place.field and None in (entry.seen, entry.value):
            # A record's key shows whether it was made or deleted, whatever the person has done to it since.
            return "succeeded" if (found is None) == (entry.value is None) else "failed", found
        if found == entry.seen:
            return "failed", found
        if found == entry.value or (self._is_linked(entry) and self._is_alike(entry, found)):
            return "succeeded", found
        if self._is_linked(entry):
            self._puzzled_at[entry.number] = time.time()
        return "unknown", found

    def _settle(self, entry: Entry, outcome: Outcome, why: Note, found: JsonValue = None) -> Receipt:
        said = self._adjustment(entry, found) if outcome == "succeeded" else why
        with self._store.db.atomic():
            if said and outcome == "succeeded" and entry.action in ("write", "redo"):
                # An undo looks for the value as the CRM has kept it.
                self._store.changes.save(self._store.changes.get(entry.change).but(after=found))
            self._store.ledger.settle(entry, outcome)
            update_standing(self._store, entry, outcome, why=said)
        return Receipt(change=entry.change, result="done" if outcome == "succeeded" else outcome, why=said)

    def _adjustment(self, entry: Entry, found: JsonValue) -> Note | None:
        """What a connected CRM has itself made of the value."""
        crm = self._store.links.started() if found != entry.value and self._is_linked(entry) else None
        edited = (change.position or 0 for change in self._store.changes.in_force(entry.place))
        if not crm or max(edited, default=0) > entry.number:
            return None
        return note("crm.tidied" if self._is_alike(entry, found) else "crm.completed", crm=crm.name)

    def _is_linked(self, entry: Entry) -> bool:
        return bool(self._store.links.get(entry.place.id))

    def _is_alike(self, entry: Entry, found: JsonValue) -> bool:
        return self._targets[entry.place.record].is_alike(entry.value, found)


def witness(store: Store, edit: Change, *, now: datetime) -> None:
    """Enters an edit that somebody has made in the CRM itself, so that it counts like any other."""
    with store.db.atomic():
        entry = _begin(store, Permit(change=edit, seen=edit.before, value=edit.after), now)
        store.ledger.settle(entry, "succeeded")
        update_standing(store, entry, "succeeded", why=None)


def _begin(store: Store, permit: Permit, now: datetime) -> Entry:
    if permit.action in ("write", "copy"):
        store.changes.save(permit.change.but(status=Status.WRITING))
    return store.ledger.begin(permit, at=now)
