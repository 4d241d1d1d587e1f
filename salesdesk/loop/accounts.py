"""Keeps each connected account in step. One that fails is paused, and stops no other."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from datetime import timedelta

from salesdesk.intake.receiving import Intake
from salesdesk.loop.chat_sync import ChatSync
from salesdesk.loop.crm_sync import CrmSync
from salesdesk.loop.mail_sync import MailSync
from salesdesk.loop.meeting_sync import MeetingSync
from salesdesk.loop.worker import Worker
from salesdesk.ports import Clock
from salesdesk.records.accounts import Account
from salesdesk.records.away import Reminder
from salesdesk.records.base import Note, RunId, stable_id
from salesdesk.records.changes import Change
from salesdesk.records.crm import Deal, Draft, Hold
from salesdesk.records.errors import AccountProblem, Problem, Unavailable
from salesdesk.records.proposals import Place
from salesdesk.records.work import Run, Withdraw
from salesdesk.store import Store
from salesdesk.store.room import is_full
from salesdesk.store.runs import Priority
from salesdesk.writing.drafts import DraftReader
from salesdesk.writing.remote import Remote
from salesdesk.writing.road import Road

log = logging.getLogger(__name__)

# Seconds between looks. A server that can tell of new mail is not left waiting that long.
EVERY = {"inbox": 20, "drafts": 60, "calendar": 60, "folders": 300, "transcripts": 300}
COUNT_EVERY = timedelta(hours=6)
_FIRST_BATCHES = 4  # of a folder that is listed whole, before anything is read; then one between two looks for news
_GONE_FOR_GOOD = timedelta(days=1)  # a draft that has been missing this long is no longer looked for
_WAIT_SECONDS = 1


class AccountSync:
    def __init__(
        self,
        account: Account,
        store: Store,
        intake: Intake,
        *,
        remote: Remote,
        road: Road,
        drafts: DraftReader,
        crm: CrmSync,
        worker: Worker,
        clock: Clock,
    ) -> None:
        self.account = account
        self._store = store
        self._remote = remote
        self._road = road
        self._drafts = drafts
        self._crm = crm
        self._worker = worker
        self._clock = clock
        self._mail = MailSync(account, store, intake, remote, clock)
        self._meetings = MeetingSync(account, store, intake, remote, clock)
        self._chat = ChatSync(account, store, intake, remote, clock)
        self._looked: dict[str, float] = {}
        self._troubles: dict[str, Note] = {}
        self._holds_unseen = True  # since the calendar last changed
        self._one_turn = asyncio.Lock()

    async def sync(self) -> None:
        """Everything, now, to the end of the first import. A failure is kept with the account."""
        self._remote.end_pause(self.account)
        self._looked.clear()
        try:
            while await self._turn(asked=True):
                pass
        finally:
            self._worker.importing.discard(self.account.id)
        self._store.runs.resume(self.account.id)

    async def follow(self) -> None:
        """Runs until it is cancelled. Its times are the machine's own, so after sleep everything is due at once."""
        self._remote.end_pause(self.account)
        try:
            while True:
                if not await self._turn():
                    await self._wait_for_news()
        finally:
            self._worker.importing.discard(self.account.id)

    async def _turn(self, *, asked: bool = False) -> bool:
        """True if there is more to fetch."""
        account, more = self.account, False
        async with self._one_turn:
            try:
                self._remote.check(account)
                if account.has_crm:
                    await self._take_crm(everything=asked)
                if account.has_mail:
                    more = await self._take_mail()
                if account.has_chat:
                    more = await self._chat.turn(everything=asked)
                if account.has_calendar and self._is_due("calendar"):
                    await self._apart("calendar", self._calendar)
                if account.has_transcripts and self._is_due("transcripts"):
                    await self._apart("transcripts", self._meetings.transcripts)
            except AccountProblem:
                self._looked.clear()
            except Exception as error:
                if is_full(error):
                    raise
                if not isinstance(error, Problem):
                    log.exception("%s was not synced", account.id)
                known = error if isinstance(error, Problem) else Problem("workspace.bug", error=type(error).__name__)
                self._remote.pause(account, known)
                self._looked.clear()
            else:
                self._note_success()
            finally:
                self._remote.fetching.discard(account.id)
        if not more:
            self._worker.importing.discard(account.id)
        self._store.runs.resume(account.id, due_by=time.time())
        return more

    async def _take_crm(self, *, everything: bool) -> None:
        health = self._store.accounts.health(self.account.id)
        trouble = await self._crm.turn(everything=everything)
        self._troubles = {"crm": trouble} if trouble else {}
        if health and health.failures:
            await self._crm.probe()

    async def _apart(self, name: str, work: Callable[[], Awaitable[None]]) -> None:
        """A trouble that only this part has is shown, and lets the mail go on."""
        try:
            await work()
        except Problem as problem:
            self._remote.check(self.account)
            self._troubles[name] = problem.note
            if isinstance(problem, Unavailable):
                self._looked[name] += problem.seconds
        else:
            self._troubles.pop(name, None)

    async def _calendar(self) -> None:
        self._holds_unseen |= await self._meetings.calendar()
        if not self._holds_unseen:
            return
        now, unsettled = self._clock(), {entry.place for entry in self._store.ledger.unsettled()}
        entries: list[Hold | Reminder] = [*self._store.records.all(Hold), *self._store.records.all(Reminder)]
        for hold in entries:
            if hold.account == self.account.id and hold.end > now and Place.of(hold) not in unsettled:
                await self._road.read(Place.of(hold))
        for change in filter(self._is_invited, self._store.changes.coming_holds(now)):
            run = Run(id=RunId(stable_id("run", "withdraw", change.id)), job=Withdraw(change=change.id), created_at=now)
            self._store.runs.add(run, priority=Priority.LIVE, due=now)
        self._holds_unseen = False

    def _is_invited(self, change: Change) -> bool:
        """Whether a meeting with the hold's customer now starts when it does."""
        hold, deal = Hold.model_validate(change.after), self._store.records.get(Deal, change.deal)
        entries = self._store.sources.busy(hold.start, hold.end, company=deal.company or "") if deal else []
        return change.automatic and any(entry.with_them and entry.start == hold.start for entry in entries)

    async def _take_mail(self) -> bool:
        """None of it is read until all that is new is in, so that a thread is read in order."""
        health = self._store.accounts.health(self.account.id)
        assert health
        anew = await self._mail.list_news(everywhere=self._is_due("folders"))
        if not health.counted_at:
            self._store.accounts.update_health(self.account.id, counted_at=self._clock())
        elif self._clock() - health.counted_at > COUNT_EVERY:
            await self._mail.count()
        self._remote.fetching.add(self.account.id)
        self._worker.importing.add(self.account.id)
        while await self._mail.fetch(urgent=True):
            pass
        more = False
        for _ in range(_FIRST_BATCHES if anew else 1):
            if not (more := await self._mail.fetch(urgent=False)):
                break
        self._remote.fetching.discard(self.account.id)
        if self._is_due("drafts"):
            ids = self._store.draft_copies.in_sight(since=self._clock() - _GONE_FOR_GOOD)
            drafts = (self._store.records.get(Draft, id_) for id_ in ids)
            if ours := [draft for draft in drafts if draft and draft.account == self.account.id]:
                await self._drafts.look(self.account, ours)
        return more

    async def _wait_for_news(self) -> None:
        until = time.time() + EVERY["inbox"]
        while time.time() < until:
            started, health = time.time(), self._store.accounts.health(self.account.id)
            if health and health.failures:
                if started >= health.retry_at:
                    return
            elif await self._has_news():
                return
            await asyncio.sleep(max(0, started + _WAIT_SECONDS - time.time()))

    async def _has_news(self) -> bool:
        try:
            return await self._remote.read(self.account, lambda r: bool(r.mailbox and r.mailbox.wait(_WAIT_SECONDS)))
        except Problem:
            return False

    def _is_due(self, name: str) -> bool:
        if due := time.time() - self._looked.get(name, 0) >= EVERY[name]:
            self._looked[name] = time.time()
        return due

    def _note_success(self) -> None:
        health, now = self._store.accounts.health(self.account.id), self._clock()
        # Each write makes the window refresh, so the time is kept only to the minute.
        recent = health and health.last_success and abs(now - health.last_success) < timedelta(minutes=1)
        idle = self.account.has_crm and not self._store.links.started()
        fresh = {} if recent or idle else {"last_success": now}
        trouble = next(iter(self._troubles.values()), None)
        self._store.accounts.update_health(self.account.id, problem=trouble, needs_person=False, failures=0, **fresh)
