"""Works off the queue. One process at a time does, by a file lock that it holds only while there is work."""

import asyncio
import logging
import time
import uuid
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial

from filelock import FileLock, Timeout
from pydantic import JsonValue

from salesdesk import heap
from salesdesk.loop.steps import Steps
from salesdesk.ports import Clock
from salesdesk.records.base import RunId, note
from salesdesk.records.errors import AccountProblem, Problem, Unavailable, Waiting, WrongCall
from salesdesk.records.models import WAITS_FOR_MODEL
from salesdesk.records.work import Ask, Forget, Request, Run
from salesdesk.store import Store
from salesdesk.store.room import is_full, raise_if_full, stops_all_work
from salesdesk.store.runs import Priority
from salesdesk.writing.road import Road

log = logging.getLogger(__name__)

RETRIES = (timedelta(minutes=5), timedelta(hours=1))
_POLL_SECONDS = 0.02
_WRITE_AGAIN_AFTER = 60  # seconds, within which a create that timed out may yet land; doubled each time
_WRITE_AGAIN_WITHIN = 3600


class Worker:
    def __init__(
        self, store: Store, road: Road, clock: Clock, perform: Callable[[Steps], Awaitable[JsonValue]]
    ) -> None:
        self._store = store
        self._road = road
        self._clock = clock
        self._perform = perform
        self._lock = FileLock(store.home / "worker.lock", mode=0o600)
        self._under_way: list[RunId] = []  # more than one while a run serves requests as it waits for a model
        self.importing: set[str] = set()  # accounts; history waits for them, so that each thread is read in order

    @contextmanager
    def history_waiting(self) -> Iterator[None]:
        """While files are imported, as it does for an account."""
        self.importing.add(name := uuid.uuid4().hex)
        try:
            yield
        finally:
            self.importing.discard(name)

    async def submit(self, request: Request) -> JsonValue:
        """Stores a request and gives its result."""
        run = await self.outcome(self.queue(request))
        if run.state == "postponed" and (crm := self._store.links.connected()):
            raise Waiting("crm.waiting", crm=crm.name)
        if run.problem:
            raise (WrongCall if run.wrong_call else Problem)(run.problem.key, **run.problem.values)
        return run.result

    def queue(self, request: Request) -> RunId:
        now = self._clock()
        id_ = RunId(f"run-{uuid.uuid4().hex[:12]}")
        asked = Run(id=id_, job=request, created_at=now, after_entry=self._store.ledger.last_entry())
        self._store.runs.add(asked, priority=Priority.REQUEST, due=now)
        return id_

    async def outcome(self, request: RunId) -> Run:
        """Runs it, or waits for whoever holds the lock to; takes over if they die. A full disk raises `Waiting`."""
        try:
            while self._store.runs.is_waiting(request):
                if not await self.work(up_to=Priority.REQUEST):
                    await asyncio.sleep(_POLL_SECONDS)
        except Exception as error:
            if not is_full(error):
                raise
            if self._store.runs.is_waiting(request):
                raise Waiting("disk.waiting") from None
        run = self._store.runs.get(request)
        assert run
        return run

    async def work_off(self) -> None:
        """Returns once nothing is due, waiting for the lock if it must."""
        while not await self.work(up_to=Priority.HISTORY):
            await asyncio.sleep(_POLL_SECONDS)

    async def work(self, *, up_to: Priority) -> bool:
        """Does all that is due. Returns false, having done nothing, if another task or process is at it."""
        if self._lock.is_locked:
            return False
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            return False
        try:
            await self._road.recover()
            has_worked = await self._work_off(up_to)
        finally:
            self._lock.release()
        if has_worked and up_to is not Priority.REQUEST:  # a person is not kept waiting for it
            await asyncio.to_thread(heap.give_back)
        return True

    async def _work_off(self, up_to: Priority) -> bool:
        """False if nothing was due."""
        has_worked = False
        while run := self._next(up_to):
            has_worked = True
            self._under_way.append(run.id)
            try:
                await self._run(run)
            finally:
                self._under_way.remove(run.id)
            await asyncio.sleep(0)
        return has_worked

    def _next(self, up_to: Priority) -> Run | None:
        allowed = Priority.REQUEST if self._store.settings.paused else Priority.LIVE if self.importing else up_to
        run = self._store.runs.next(self._clock(), up_to=min(allowed, up_to), but=self._under_way)
        # A run that is under way would go on to store what it has read of whoever is forgotten meanwhile.
        return None if run and self._under_way and isinstance(run.job, Forget) else run

    def _is_crms(self, problem: AccountProblem) -> bool:
        return bool((crm := self._store.links.started()) and problem.account == crm.account)

    async def _run(self, run: Run) -> None:
        """A failure is kept with its run, so that one bad message never blocks the rest."""
        try:
            result = await self._perform(
                Steps(self._store, run, self._clock, partial(self._work_off, Priority.REQUEST))
            )
        except Problem as problem:
            raise_if_full(problem, self._store.home)
            failure: dict[str, object] = {"state": "failed", "problem": problem.note}
            failure["wrong_call"] = isinstance(problem, WrongCall)
            may_wait = isinstance(run.job, Ask) or not isinstance(run.job, Request)
            if isinstance(problem, AccountProblem) and (may_wait or self._is_crms(problem)):
                failure |= _postponement(run, problem)
            self._store.runs.save(run.model_copy(update=failure))
        except Exception as error:
            if stops_all_work(error):
                raise
            log.exception("%s failed", run.id)
            retry = not isinstance(run.job, Request) and run.attempts < len(RETRIES)
            failure = {
                "state": "waiting" if retry else "failed",
                "attempts": run.attempts + 1,
                "problem": note("workspace.bug", error=type(error).__name__),
            }
            due = self._clock() + RETRIES[run.attempts] if retry else None
            self._store.runs.save(run.model_copy(update=failure), due=due)
            await self._road.recover()
        else:
            self._store.runs.save(run.model_copy(update={"state": "done", "result": result, "problem": None}))


def _postponement(run: Run, problem: AccountProblem) -> dict[str, object]:
    waiting: dict[str, object] = {"state": "postponed", "waits_for": problem.account}
    if problem.account == WAITS_FOR_MODEL and isinstance(problem, Unavailable):
        return waiting | {"resume_at": time.time() + problem.seconds}
    if not problem.after_a_write:
        return waiting
    pause = min(_WRITE_AGAIN_AFTER * 2 ** min(run.failed_writes, 10), _WRITE_AGAIN_WITHIN)
    return waiting | {"failed_writes": run.failed_writes + 1, "resume_at": time.time() + pause}
