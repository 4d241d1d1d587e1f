"""A draft, hold or reminder that was changed or deleted outside salesdesk becomes the person's own edit."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from pydantic import JsonValue

from salesdesk.loop.worker import Worker
from salesdesk.ports import Clock
from salesdesk.records.crm import Draft
from salesdesk.records.errors import Problem
from salesdesk.records.files import Mail
from salesdesk.records.proposals import Kind, Place
from salesdesk.records.work import Edit
from salesdesk.store import Store
from salesdesk.writing.drafts import DraftFolder

# A draft that has left the Drafts folder may sit in an outbox before it shows in Sent.
SENDING_TAKES = timedelta(minutes=15)


class _Found(NamedTuple):
    place: Place
    value: JsonValue
    no_mistake: bool  # the draft was sent, or the hold has gained guests, so it is no correction


class Adoption:
    def __init__(self, store: Store, worker: Worker, clock: Clock) -> None:
        self._store = store
        self._worker = worker
        self._clock = clock
        self._folder = DraftFolder(store)
        self._stamps: dict[str, object] = {}  # of the drafts that were last found as the ledger has them

    async def adopt(self) -> None:
        unsettled = {entry.place for entry in self._store.ledger.unsettled()}
        for place, value, no_mistake in [*self._changed_drafts(unsettled), *self._changed_holds(unsettled)]:
            if not self._is_in_reach(place):
                continue
            with suppress(Problem):  # the account says so on Today
                await self._worker.submit(Edit(values=((place, value),), things_changed=no_mistake, already_made=True))

    def _changed_drafts(self, unsettled: set[Place]) -> Iterator[_Found]:
        known, self._stamps = self._stamps, {}
        for id_ in self._store.records.ids(Draft):
            place, stamp = Place(record=Kind.DRAFT, id=id_), self._folder.stamp(id_)
            if place in unsettled:
                continue
            if (id_, stamp) in known.items() or not self._differs(place, saved := self._folder.value(place)):
                self._stamps[id_] = stamp
                continue
            sent = saved is None and self._was_sent(id_)
            if sent or not self._may_be_sending(id_):
                yield _Found(place, saved, no_mistake=sent)

    def _changed_holds(self, unsettled: set[Place]) -> Iterator[_Found]:
        for kind in (Kind.HOLD, Kind.REMINDER):
            for change in self._store.changes.coming_holds(self._clock(), kind):
                value = self._store.records.value(change.place)
                if change.place not in unsettled and self._differs(change.place, value):
                    yield _Found(change.place, value, no_mistake=isinstance(value, dict) and bool(value["has_guests"]))

    def _is_in_reach(self, place: Place) -> bool:
        record = self._store.records.value(place)
        health = self._store.accounts.health(str(record.get("account"))) if isinstance(record, dict) else None
        return not (health and health.failures)

    def _differs(self, place: Place, value: JsonValue) -> bool:
        in_force = self._store.changes.in_force(place)
        return bool(in_force) and in_force[-1].after != value

    def _may_be_sending(self, id_: str) -> bool:
        copy = self._store.draft_copies.get(id_)
        return bool(copy and copy.gone_at and self._clock().timestamp() - copy.gone_at < SENDING_TAKES.total_seconds())

    def _was_sent(self, id_: str) -> bool:
        """The person has since written to one of its recipients, or has disconnected its account."""
        draft = self._store.records.get(Draft, id_)
        source = self._store.sources.get(draft.source) if draft else None
        if not draft or not source:
            return False
        if draft.account and not self._store.accounts.get(draft.account):
            return True
        later = self._store.sources.around(source.id)[1]
        later += self._store.sources.of_deal(draft.deal or "", until=self._clock(), limit=20)
        mine = (each for each in later if each.at >= source.at and each.placement and each.placement.author == "us")
        mails = (each.content for each in mine if each.id != source.id and isinstance(each.content, Mail))
        return any({a.email for a in mail.to} & {a.email for a in draft.to} for mail in mails)
