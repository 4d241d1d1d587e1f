"""A person's own edits and answers. They need no rule, and take the same road as every other write."""

import asyncio
from collections.abc import Sequence
from typing import Literal

from pydantic import JsonValue

from salesdesk.records.base import ChangeId, DealId, stable_id
from salesdesk.records.changes import Change, Permit, Receipt, Status
from salesdesk.records.errors import Problem, WrongCall
from salesdesk.records.proposals import Place
from salesdesk.records.work import Run
from salesdesk.store import Store
from salesdesk.writing.mirror import TAKEN_BACK
from salesdesk.writing.road import CHANGED_MEANWHILE, Road

ANSWERABLE = (Status.ASKED, Status.FAILED)
_BATCH = 100


class Edits:
    def __init__(self, store: Store, road: Road, run: Run) -> None:
        self._store = store
        self._road = road
        self._run = run

    async def write(
        self,
        values: Sequence[tuple[Place, JsonValue]],
        *,
        by: Literal["person", "import"] = "person",
        things_changed: bool = False,
    ) -> list[Receipt]:
        """Gives a receipt for each value that needed writing. No place may come twice."""
        receipts = []
        for start in range(0, len(values), _BATCH):
            edits = [await self._edit(place, value, by) for place, value in values[start : start + _BATCH]]
            receipts += await self._apply([edit.but(things_changed=things_changed) for edit in edits if edit])
            await asyncio.sleep(0)
        return receipts

    async def accept(self, ids: Sequence[ChangeId], *, value: JsonValue, deal: DealId | None) -> list[Receipt]:
        questions = [self._store.changes.get(id_) for id_ in dict.fromkeys(ids)]
        for question in questions:
            if question.status not in ANSWERABLE and not (question.by == "answer" and question.status == "applied"):
                raise Problem("changes.not_open", id=question.id)
            if question.after is None and value is None:
                raise WrongCall("changes.needs_value", id=question.id)
        receipts = []
        for question in sorted(questions, key=lambda question: question.stated):
            if self._store.changes.get(question.id).status in ANSWERABLE:
                receipts += await self._apply([await self._answer(question, value, deal)])
            else:
                receipts.append(Receipt(change=question.id, result="already"))
        return receipts

    async def _edit(self, place: Place, value: JsonValue, by: Literal["person", "import"]) -> Change | None:
        current = await self._road.read(place)
        if value is not None and place.record != "activity":
            self._check_not_gone(place.id)
        if isinstance(value, dict) and isinstance(current, dict) and (seen := self._as_seen(place)):
            value = current | {field: each for field, each in value.items() if each != seen[field]}
        record = value if isinstance(value, dict) else current if isinstance(current, dict) else {}
        edit = Change(
            id=ChangeId(stable_id("change", self._run.id, place)),
            run=self._run.id,
            place=place,
            deal=DealId(place.id) if place.record == "deal" else record.get("deal"),
            before=current,
            after=value,
            status=Status.WRITING,
            at=self._run.created_at,
            by=by,
            source_number=self._store.sources.last_number(),
        )
        in_force = self._store.changes.in_force(place)
        if any(change.id == edit.id for change in in_force):
            return None
        # Repeating a value that a rule wrote makes it the person's own; so does repeating one that is in question.
        theirs_already = not in_force or (not in_force[-1].automatic and in_force[-1].after == value)
        in_question = by == "person" and any(c.status is Status.ASKED for c in self._store.changes.about(edit))
        return None if value == current and theirs_already and not in_question else edit

    async def _answer(self, question: Change, value: JsonValue, deal: DealId | None) -> Change:
        place, after = question.place, question.after if value is None else value
        if deal and place.field:
            place = place.model_copy(update={"id": deal})
        elif deal and isinstance(after, dict) and "deal" in after:
            after = after | {"deal": deal}
        self._check_not_gone(deal or question.deal)
        if not self._store.records.holds(deal or question.deal):
            raise Problem("changes.deal_gone")
        said_in = question.circumstances and question.circumstances.currency
        currency = place.model_copy(update={"field": "currency"})
        if value is None and said_in and said_in != await self._road.read(currency):
            raise Problem("changes.other_currency", currency=said_in)
        current = await self._road.read(place)
        rewrites = not place.field and (question.before is not None or place.record == "document")
        if rewrites and current != question.before:
            raise Problem("documents.stale_question")
        amended = (place, after) != (question.place, question.after) or question.answer == "amended"
        return question.but(
            place=place,
            deal=deal or question.deal,
            before=current,
            after=after,
            by="answer",
            at=self._run.created_at,
            answer="amended" if amended else "accepted",
            answered_at=self._run.created_at,
        )

    async def _apply(self, changes: Sequence[Change]) -> list[Receipt]:
        overtaken = [change for change in changes if self._is_overtaken(change)]
        for change in overtaken:
            if not change.evidence:
                self._store.changes.save(change.but(status=Status.FAILED, reason=CHANGED_MEANWHILE))
        permits = [Permit(change=c, seen=c.before, value=c.after) for c in changes if c not in overtaken]
        refusals = [Receipt(change=change.id, result="failed", why=CHANGED_MEANWHILE) for change in overtaken]
        return [*await self._road.apply(permits, now=self._run.created_at), *refusals]

    def _check_not_gone(self, id_: str | None) -> None:
        """An edit must not bring back what somebody has deleted or merged in the connected CRM."""
        if (link := self._store.links.get(id_)) and link.gone and link.gone != TAKEN_BACK:
            raise Problem.saying(link.gone)

    def _as_seen(self, place: Place) -> dict[str, JsonValue] | None:
        """The record as it stood when the person asked, if it has changed while the request waited for the CRM."""
        before = next((change.before for change in self._unseen(place)), None)
        return before if isinstance(before, dict) else None

    def _unseen(self, place: Place) -> list[Change]:
        changes = self._store.changes.in_force(place) if self._store.links.get(place.id) else []
        return [change for change in changes if (change.position or 0) > self._run.after_entry]

    def _is_overtaken(self, change: Change) -> bool:
        """Whether somebody has given the place another value that the person had not seen when they asked."""
        unseen = self._unseen(change.place) if change.before != change.after else []
        barring = ("person",) if change.place.field else ("person", "automation")
        return any(c.outside in barring or (not c.automatic and c.at > self._run.created_at) for c in unseen)
