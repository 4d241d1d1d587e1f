"""Undo and redo. A place holds the value of its latest change still in force."""

from datetime import datetime

from pydantic import JsonValue

from salesdesk.records.base import note
from salesdesk.records.changes import Action, Change, Permit, Receipt, Status
from salesdesk.records.errors import Problem
from salesdesk.records.proposals import Kind, Place
from salesdesk.records.work import PrepareMeeting
from salesdesk.store import Store
from salesdesk.trust.precedence import overtakes
from salesdesk.writing.road import Road


class Undo:
    def __init__(self, store: Store, road: Road, *, now: datetime) -> None:
        self._store = store
        self._road = road
        self._now = now

    async def undo(self, change: Change, action: Action = "undo") -> Receipt:
        """Restores the value beneath the change. One that is superseded or built on is only marked."""
        if change.status is Status.UNDONE:
            return Receipt(change=change.id, result="already")
        if change.status is not Status.APPLIED:
            raise Problem("changes.not_applied", id=change.id)
        if change.outside:
            raise Problem("changes.made_outside")
        await self._withdraw_refreshes(change)
        current = await self._road.read(change.place)
        later = self._later(change)
        built_on = not change.place.field and change.before is None and self._store.records.depend_on(change.place.id)
        if not later and not built_on and current == change.after:
            return await self._apply(change, action, seen=current, value=self.beneath(change))
        receipt = await self._apply(change, action, seen=current, value=current)
        by_person = not later or not later[-1].automatic
        why = "undo.built_on" if built_on else "undo.kept_your_edit" if by_person else "undo.kept_newer"
        if later and later[-1].outside and not built_on:
            why = f"undo.kept_outside.{later[-1].outside}"
        gone = link.gone if (link := self._store.links.get(change.place.id)) else None
        can_restore = by_person and not built_on and not gone and current != self.beneath(change)
        return receipt.model_copy(update={"result": "kept", "why": gone or note(why), "can_restore": can_restore})

    async def redo(self, change: Change) -> Receipt:
        """Puts the change back in force, unless a person's edit or newer evidence has come since."""
        if change.status is Status.APPLIED:
            return Receipt(change=change.id, result="already")
        if change.status not in (Status.UNDONE, Status.WITHDRAWN):
            raise Problem("changes.not_undone", id=change.id)
        current = await self._road.read(change.place)
        later = self._later(change)
        undone = self._store.ledger.of_change(change.id)[-1]
        only_marked = undone.seen == undone.value == current
        if only_marked and (later or (current is not None and not change.place.field)):
            return await self._apply(change, "redo", seen=current, value=current)
        if any(not other.automatic for other in later) or (not later and current != self.beneath(change)):
            why = "undo.redo_over_outside" if later and later[-1].outside else "undo.redo_over_edit"
            return Receipt(change=change.id, result="failed", why=note(why))
        if later:
            return await self._apply(change, "redo", seen=current, value=current)
        noted = (other for other in self._store.changes.about(change) if other.status is Status.NOTED)
        if any(other.after == current and overtakes(other, change) for other in noted):
            return Receipt(change=change.id, result="failed", why=note("undo.redo_over_evidence"))
        if not self._has_its_owners(change):
            return Receipt(change=change.id, result="failed", why=note("changes.deal_gone"))
        return await self._apply(change, "redo", seen=current, value=change.after)

    async def withdraw(self, change: Change) -> None:
        """Takes back a draft or a task that is no longer needed, if nobody has touched it."""
        if not self._later(change) and await self._road.read(change.place) == change.after:
            receipt = await self._apply(change, "withdraw", seen=change.after, value=None)
            if receipt.result != "done":
                await self._road.read(change.place)  # raises if its account is the cause, so that the run waits for it

    async def withdraw_file(self, place: Place) -> None:
        """Takes back a file that rules have made and kept current, if nobody has touched it."""
        changes, current = self._store.changes.in_force(place), await self._road.read(place)
        if not changes or changes[0].before is not None or not all(change.automatic for change in changes):
            return
        if current is None or current == changes[-1].after:
            for change in reversed(changes):
                if (await self._apply(change, "withdraw", seen=current, value=None)).result != "done":
                    return
                current = None

    def beneath(self, change: Change) -> JsonValue:
        """What the place would hold had neither this change nor any later one been made."""
        if change.kind is Kind.DOCUMENT:
            return self._version_beneath(change)
        earlier = _before(change, self._store.changes.in_force(change.place))
        return earlier[-1].after if earlier else self._store.changes.written(change.place)[0].before

    async def _withdraw_refreshes(self, change: Change) -> None:
        """A prep note that has only been rebuilt since is no reason to keep a change. It will be rebuilt again."""
        file = self._store.documents.get(change.place.id) if change.kind is Kind.DOCUMENT else None
        later = self._later(change) if file and file.purpose == "preparation" else []
        if later and not self._is_refresh(change) and all(map(self._is_refresh, later)):
            for refresh in reversed(later):
                if await self._road.read(refresh.place) == refresh.after:
                    await self._apply(refresh, "withdraw", seen=refresh.after, value=self.beneath(refresh))

    def _is_refresh(self, change: Change) -> bool:
        run = self._store.runs.get(change.run)
        return change.automatic and run is not None and isinstance(run.job, PrepareMeeting)

    def _version_beneath(self, change: Change) -> JsonValue:
        """A file is saved from other programs too, so only the versions themselves show what lay beneath what."""
        version = change.before
        for earlier in reversed(_before(change, self._store.changes.written(change.place))):
            if earlier.status is Status.APPLIED or earlier.after != version:
                break
            version = earlier.before
        return version

    def _later(self, change: Change) -> list[Change]:
        return [c for c in self._store.changes.in_force(change.place) if _position(c) > _position(change)]

    def _has_its_owners(self, change: Change) -> bool:
        if not isinstance(change.after, dict):
            return self._store.records.holds(change.deal)
        return all(self._store.records.holds(change.after.get(owner)) for owner in ("company", "deal"))

    async def _apply(self, change: Change, action: Action, *, seen: JsonValue, value: JsonValue) -> Receipt:
        permit = Permit(change=change, action=action, seen=seen, value=value)
        (receipt,) = await self._road.apply([permit], now=self._now)
        return receipt


def _before(change: Change, others: list[Change]) -> list[Change]:
    return [other for other in others if _position(other) < _position(change)]


def _position(change: Change) -> int:
    return change.position or 0
