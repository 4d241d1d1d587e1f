"""What starts work unasked: connected accounts, watched folders, edits made in other programs, and due times."""

import asyncio
import logging
import math
import time
from collections.abc import Callable, Coroutine
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from salesdesk.intake.receiving import Intake, Received
from salesdesk.loop.accounts import AccountSync
from salesdesk.loop.adoption import Adoption
from salesdesk.loop.agenda import Agenda
from salesdesk.loop.folders import Folders
from salesdesk.loop.lesson_pages import LessonPages
from salesdesk.loop.lessons_due import LessonsDue
from salesdesk.loop.reminders_due import RemindersDue
from salesdesk.loop.routines import Turns
from salesdesk.loop.surveying import Surveying
from salesdesk.loop.team_sync import TeamSync
from salesdesk.loop.upkeep import Upkeep
from salesdesk.loop.worker import Worker
from salesdesk.ports import Clock
from salesdesk.records.accounts import Account
from salesdesk.records.base import Note, RunId, note, stable_id
from salesdesk.records.models import WAITS_FOR_MODEL
from salesdesk.records.work import Improve, Run
from salesdesk.store import Store
from salesdesk.store.condition import is_damage
from salesdesk.store.room import Rest, is_full
from salesdesk.store.runs import Priority

log = logging.getLogger(__name__)

INBOX = "inbox"
WAKE_SECONDS = 1
SCAN_SECONDS = 3
UPKEEP_MINUTES = 30
_SETTLING = timedelta(seconds=30)  # the start has the disk to itself
_WEEK = timedelta(weeks=1)


class Watchers:
    def __init__(
        self, store: Store, intake: Intake, worker: Worker, clock: Clock, new_sync: Callable[[Account], AccountSync]
    ) -> None:
        self._store = store
        self._intake = intake
        self._worker = worker
        self._clock = clock
        self._new_sync = new_sync
        self._syncs: dict[str, AccountSync] = {}
        self._adoption = Adoption(store, worker, clock)
        self._agenda = Agenda(store, clock)
        self._reminders = RemindersDue(store, intake, clock)
        self._lessons = LessonsDue(store, clock)
        self.lesson_pages = LessonPages(store, worker, clock)
        self.surveying = Surveying(store, intake, clock)
        self.team = TeamSync(store, worker)
        self.upkeep = Upkeep(store, clock)
        self.turns = Turns(store, clock)
        self._folders = Folders()
        self._last_scan: dict[str, str] = {}
        self._is_taken_in = False  # all that the last scan found
        self.failures: dict[str, Note] = {}  # of the jobs whose last turn failed
        self._rests: dict[str, Rest] = {}

    def folders(self) -> list[Path]:
        return [self._store.home / INBOX, *map(Path, self._store.settings.profile.watched_folders)]

    def sync_of(self, account: Account) -> AccountSync:
        if account.id not in self._syncs or self._syncs[account.id].account != account:
            self._syncs[account.id] = self._new_sync(account)
        return self._syncs[account.id]

    async def sync_accounts(self) -> None:
        await asyncio.gather(*(self.sync_of(account).sync() for account in self._store.accounts.all()))

    async def sync(self, *, wait_for_copying: bool = False) -> None:
        """Takes in what is new. When waiting, a file counts only once two scans in a row have found it the same."""
        me = self._store.settings.profile
        (self._store.home / INBOX).mkdir(0o700, exist_ok=True)
        watched = self.folders(), me.excluded_folders
        if not (wait_for_copying and self._is_taken_in and await asyncio.to_thread(self._folders.may_rest, *watched)):
            self._is_taken_in = False
            found = await asyncio.to_thread(self._folders.scan, *watched)
            await self._take_in(found, wait_for_copying=wait_for_copying)
            self._last_scan, self._is_taken_in = found, found == self._last_scan
        await self._adoption.adopt()
        await self.lesson_pages.sync(wait_for_saving=wait_for_copying)
        await self.team.sync(if_due=wait_for_copying)
        self._store.db.wipe_if_due()
        self._store.runs.resume(WAITS_FOR_MODEL, due_by=time.time() if wait_for_copying else math.inf)
        self._queue_weekly_search(me.created_at)
        self.queue_due()

    async def _take_in(self, found: dict[str, str], *, wait_for_copying: bool) -> None:
        stored, marks = self._store.files.stamps(), self._store.forgotten.marks
        changed: dict[Path, tuple[str, str]] = {}  # the name under which each is remembered, and its stamp
        for path, stamp in found.items():
            name = path if path in stored else marks.alias(path)
            if stored.get(name) != stamp and not (wait_for_copying and self._last_scan.get(path) != stamp):
                changed[Path(path)] = name, stamp
        if changed:
            from salesdesk.intake.many_files import ManyFiles

            with self._worker.history_waiting():
                await ManyFiles(self._store, self._intake, self._clock, partial(self._remember, changed)).add(changed)
        for path in self._store.files.problems().keys() - found.keys():
            self._store.files.forget(path)

    def _remember(self, changed: dict[Path, tuple[str, str]], finished: list[tuple[Path, Received]]) -> None:
        with self._store.db.atomic():
            for path, received in finished:
                name, stamp = changed[path]
                self._store.files.save(name, stamp, next(iter(received.problems), None) if name == str(path) else None)

    def queue_due(self) -> bool:
        """What the time of day, or work that has just been done, calls for. True if there is any."""
        return any([self.turns.queue(), self._agenda.queue_due(), self._reminders.queue(), self._lessons.queue()])

    async def keep_watching(self) -> None:
        """Runs until it is cancelled. After sleep each job runs once, however many turns it missed."""
        with self._store.db.writing_much() as copy_log:
            await self._keep_schedule(copy_log)

    async def _keep_schedule(self, copy_log: Callable[[], None]) -> None:
        from apscheduler.schedulers.asyncio import AsyncIOScheduler

        copied: object = None
        running: dict[str, asyncio.Task[object]] = {}
        followed: dict[str, Account] = {}

        # A turn may outlast the interval, so a job only starts a task, and only when its last one has ended.
        def start(job: str, work: Callable[[], Coroutine[None, None, object]]) -> None:
            if (rest := self._rests.get(job)) and not rest.is_over:
                return
            if job not in running or running[job].done():
                running[job] = asyncio.ensure_future(work())
                running[job].add_done_callback(partial(self._note_outcome, job))

        async def scan() -> None:
            start("scan", partial(self.sync, wait_for_copying=True))
            if not self._worker.importing:
                start("map", self.surveying.catch_up)

        async def care() -> None:
            start("upkeep", self.upkeep.care)

        async def wake() -> None:
            nonlocal copied
            if (revision := self._store.db.revision()) != copied:
                copied = revision
                start("log", partial(asyncio.to_thread, copy_log))
            accounts: dict[str, Account] = {account.id: account for account in self._store.accounts.all()}
            for id_ in [id_ for id_, account in followed.items() if accounts.get(id_) != account]:
                running[followed.pop(id_).id].cancel()
            for id_, account in accounts.items():
                followed[id_] = account
                start(id_, self.sync_of(account).follow)
            start("work", partial(self._worker.work, up_to=Priority.HISTORY))

        scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"coalesce": True, "misfire_grace_time": None})
        for job, seconds in ((scan, SCAN_SECONDS), (wake, WAKE_SECONDS)):
            scheduler.add_job(job, "interval", seconds=seconds, next_run_time=datetime.now(UTC))
        first = datetime.now(UTC) + _SETTLING
        scheduler.add_job(care, "interval", minutes=UPKEEP_MINUTES, next_run_time=first)
        scheduler.start()
        try:
            await asyncio.Event().wait()
        finally:
            scheduler.pause()
            scheduler.shutdown(wait=False)
            for task in running.values():
                task.cancel()
            await asyncio.gather(*running.values(), return_exceptions=True)

    def _note_outcome(self, job: str, task: "asyncio.Task[object]") -> None:
        error = None if task.cancelled() else task.exception()
        self._rests.pop(job, None)
        if is_full(error):
            self._rests[job], self.failures[job] = Rest(self._store.home), note("disk.paused")
        elif error and job not in self.failures:
            log.error("the %s job failed", job, exc_info=error)
            bug = note("workspace.bug", error=type(error).__name__)
            self.failures[job] = note("backup.met_damage") if is_damage(error) else bug
        elif not error:
            self.failures.pop(job, None)

    def _queue_weekly_search(self, since: datetime) -> None:
        now = self._clock()
        week = (now - since) // _WEEK
        id_ = RunId(stable_id("run", "improve", week))
        if week > 0 and not self._store.runs.get(id_):
            self._store.runs.add(Run(id=id_, job=Improve(), created_at=now), priority=Priority.HISTORY, due=now)
