"""Keeps the mirror of the connected CRM current, with few calls."""

import asyncio
import math
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from salesdesk.mapping.keys import key_of
from salesdesk.mapping.roles import ROLES
from salesdesk.ports import Clock, CursorExpired
from salesdesk.records.base import AccountId, Note, RunId, stable_id
from salesdesk.records.errors import AccountProblem, Declined, Problem
from salesdesk.records.mapping import Connected, CrmMap, Link
from salesdesk.records.tables import CrmKind, Row
from salesdesk.records.work import PlaceAgain, Run
from salesdesk.store import Store
from salesdesk.store.runs import Priority
from salesdesk.writing.crm_reader import CrmReader
from salesdesk.writing.mirror import Mirror

MOST_ROWS = 100_000  # of one table
LISTED, ACCEPT_EMPTY = "listed", "accept empty"  # cursors, beside one for each kind
_TO_PLACE = "to place"  # and one that is set while unplaced mail has yet to meet new rows
_LIST_EVERY = timedelta(days=1)  # not every CRM tells of deletions
_LOGS: tuple[CrmKind, ...] = ("task", "activity")
_LOG_REACH = timedelta(days=90)  # how far back those are listed
_OTHERS_EVERY = 4  # turns
_BATCH = 50
_TOO_MANY_TO_VANISH = 10
_PARENTS: dict[CrmKind, tuple[CrmKind, ...]] = {
    "contact": ("company",),
    "deal": ("company",),
    "task": ("deal",),
    "activity": ("company", "deal"),
}


class News(NamedTuple):
    rows: list[Row]
    gone: set[str]
    cursor: str
    is_whole: bool


class CrmSync:
    def __init__(self, store: Store, reader: CrmReader, clock: Clock) -> None:
        self._store = store
        self._reader = reader
        self._clock = clock
        self._due: dict[CrmKind, float] = {}
        self._troubles: dict[CrmKind, Note] = {}
        self._one_turn = asyncio.Lock()

    async def turn(self, *, everything: bool = False) -> Note | None:
        """Looks at each table that is due, and gives the trouble that one has. That of the deals is raised."""
        async with self._one_turn:
            if not (crm := self._store.links.started()):
                return None
            accounts = self._store.accounts
            listed = accounts.cursor(crm.account, LISTED)
            if whole := not listed or abs(self._clock() - datetime.fromisoformat(listed)) >= _LIST_EVERY:
                crm = await self.read_layout(crm.account, crm.name) if listed else crm
                for kind in ROLES:
                    accounts.set_cursor(crm.account, kind, "")
                accounts.set_cursor(crm.account, LISTED, self._clock().isoformat())
            if whole or everything:
                self._due.clear()
            for kind in ROLES:
                if time.time() >= self._due.get(kind, 0):
                    await self._look_at(crm, kind)
            accounts.set_cursor(crm.account, ACCEPT_EMPTY, "")
            self._place_again(crm)
            if trouble := self._troubles.get("deal"):
                raise Problem.saying(trouble)
            return next(iter(self._troubles.values()), None)

    async def probe(self) -> None:
        """Raises unless a write could be checked now: a workbook can be listed while it is still open."""
        for link in self._store.links.live("deal", limit=1) if self._store.links.started() else ():
            with suppress(Declined):
                await self._refresh(link)

    async def read_layout(self, account: AccountId, name: str) -> Connected:
        """Reads the CRM's schema, and proposes a mapping, or a meaning for each stage or currency that is new."""
        from salesdesk.mapping.proposal import propose, with_values

        layout, me = await self._reader.calls.schema(account), self._store.settings.profile
        if not (old := self._store.links.connected()):
            mapping = CrmMap(tables=propose(layout), currency=me.currency)
            crm = with_values(Connected(account=account, name=name, layout=layout, mapping=mapping), me)
        else:
            crm = with_values(old.model_copy(update={"layout": layout}), me, old)
        if crm != old:
            self.remap(crm)
        return crm

    def remap(self, crm: Connected) -> None:
        """Stores the mapping. What it gives another meaning is read again as if for the first time."""
        from salesdesk.mapping.proposal import reinterpreted

        links = self._store.links
        with self._store.db.atomic():
            old = links.connected()
            links.connect(crm)
            if not old or old.mapping == crm.mapping:
                return
            for kind in old.mapping.tables:
                if old.mapping.table_of(kind) != crm.mapping.table_of(kind):
                    links.delete_all(kind)
                elif fields := reinterpreted(old.mapping, crm.mapping, kind):
                    links.forget(kind, fields)
            self._store.accounts.set_cursor(crm.account, LISTED, "")

    async def fetch(self, crm: Connected, kind: CrmKind, cursor: str | None) -> News:
        rows: dict[str, Row] = {}
        gone: set[str] = set()
        is_whole, since = cursor is None, self._since(kind)
        while True:
            try:
                page = await self._reader.calls.changes(crm, kind, cursor, since)
            except CursorExpired:
                if is_whole:
                    raise Problem("crm_server.bad_answer", crm=crm.name) from None
                return await self.fetch(crm, kind, None)
            rows |= {row.id: row for row in page.rows}
            gone.update(page.gone)
            cursor = page.cursor
            if len(rows) > MOST_ROWS:
                raise Problem("crm.too_many", crm=crm.name, most=f"{MOST_ROWS:,}")
            if not page.more:
                # Of two deals with one name, the open one is to have the first claim to the workspace's own.
                there = sorted((row for row in rows.values() if row.id not in gone), key=crm.is_closed)
                return News(there, gone, cursor, is_whole)

    async def _look_at(self, crm: Connected, kind: CrmKind) -> None:
        due = time.time() + crm.layout.poll_seconds * (1 if kind == "deal" else _OTHERS_EVERY)
        try:
            await self._pull(crm, kind)
        except AccountProblem:
            raise
        except Problem as problem:
            self._troubles[kind] = problem.note
            # Finding out again would take all of those calls again, so that waits for the daily listing.
            self._due[kind] = math.inf if problem.note.key == "crm.too_many" else due
        else:
            self._troubles.pop(kind, None)
            self._due[kind] = due

    async def _pull(self, crm: Connected, kind: CrmKind) -> None:
        if not crm.selection(kind):
            return
        links, cursor = self._store.links, self._store.accounts.cursor(crm.account, kind) or None
        before = links.live(kind) if cursor is None else []
        news = await self.fetch(crm, kind, cursor)
        before = links.live(kind) if news.is_whole and cursor else before
        told = (link for id_ in news.gone if (link := links.to_row(kind, id_)) and not link.gone)
        # First, since a row that is missing under one id may be there under another.
        for link in [*told, *self._missing(crm, before, news)]:
            try:
                await self._refresh(link)
            except Declined as hidden:
                self._reader.lose(crm, link, hidden.note)
        if cursor and any(not links.to_row(kind, row.id) for row in news.rows):
            for parent in _PARENTS.get(kind, ()):  # a new row may name a new company or deal
                if parent not in self._troubles:
                    await self._look_at(crm, parent)
        if any(self._may_place_mail(crm, kind, row) for row in news.rows):
            self._store.accounts.set_cursor(crm.account, _TO_PLACE, "yes")
        for start in range(0, len(news.rows), _BATCH):
            if links.started() != crm:
                return  # the mapping has changed meanwhile
            await self._take(crm, kind, news.rows[start : start + _BATCH])
        if links.started() == crm:
            self._store.accounts.set_cursor(crm.account, kind, news.cursor)

    def _may_place_mail(self, crm: Connected, kind: CrmKind, row: Row) -> bool:
        if kind in _LOGS:
            return False
        link = self._store.links.to_row(kind, row.id)
        known = link.row.values if link and link.row else {}
        fields = (crm.field(kind, role) for role in ("name", "company", "website", "email"))
        return any(known.get(field.name) != row.values.get(field.name) for field in fields if field)

    def _missing(self, crm: Connected, before: Sequence[Link], news: News) -> list[Link]:
        there = {row.id for row in news.rows} | news.gone
        missing = [
            link for link in before if link.row and link.row.id not in there and self._is_in_reach(link, link.row)
        ]
        accepted = self._store.accounts.cursor(crm.account, ACCEPT_EMPTY)
        if len(missing) >= _TOO_MANY_TO_VANISH and len(missing) * 2 > len(before) and not accepted:
            raise Problem("crm.suddenly_empty", crm=crm.name, count=len(missing))
        return missing

    def _is_in_reach(self, link: Link, row: Row) -> bool:
        """Whether a whole listing would have shown the row, were it still there."""
        since = self._since(link.kind)
        return not since or (row.changed_at or link.seen_at) > since or bool(link.made and link.seen_at > since)

    def _since(self, kind: CrmKind) -> datetime | None:
        """By the machine's own clock, as the CRM's times are."""
        now = datetime.fromtimestamp(time.time(), self._store.settings.profile.zone)
        return min(now, self._clock()) - _LOG_REACH if kind in _LOGS else None

    async def _take(self, crm: Connected, kind: CrmKind, rows: Sequence[Row]) -> None:
        """A list may lag behind what has been read by id, so such a row is read by id again."""
        links, doubtful, twins = self._store.links, [], []
        with self._store.db.atomic():
            mirror = Mirror(self._store, crm, self._clock())
            for row in rows:
                link = links.to_row(kind, row.id)
                if link and (link.watched or link.attempt):
                    if link.gone or not link.row or link.row.values != row.values:
                        doubtful.append(link)
                elif not link and self._is_twin(crm, kind, row):
                    twins.append(row.id)
                elif not (link and mirror.is_current(link, row)):
                    mirror.take(kind, row, link)
        for link in doubtful:
            await self._refresh(link)
        for id_ in twins:
            if twin := await self._reader.calls.row(crm, kind, id_):
                self._reader.adopt(crm, kind, twin)
        await asyncio.sleep(0)

    def _is_twin(self, crm: Connected, kind: CrmKind, row: Row) -> bool:
        """Whether an unlinked task or activity bears the key of one that is linked already."""
        key = key_of(crm, kind, row.values) if kind in _LOGS else None
        return bool(key and self._store.links.get(key))

    async def _refresh(self, link: Link) -> None:
        """A write that is under way reads its row back by itself."""
        if not (link.attempt and any(entry.place.id == link.id for entry in self._store.ledger.unsettled())):
            await self._reader.refresh(link)

    def _place_again(self, crm: Connected) -> None:
        if self._store.accounts.cursor(crm.account, _TO_PLACE):
            id_, now = RunId(stable_id("run", "place", time.time())), self._clock()
            self._store.runs.add(Run(id=id_, job=PlaceAgain(), created_at=now), priority=Priority.HISTORY, due=now)
            self._store.accounts.set_cursor(crm.account, _TO_PLACE, "")
