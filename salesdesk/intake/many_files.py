"""Takes in many files at once. Their mail is stored in short transactions, each of many messages."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import aclosing
from itertools import count
from pathlib import Path

from salesdesk.formats.batches import Found, Sign, read_batches
from salesdesk.intake.receiving import Intake, Received, origin_of
from salesdesk.ports import Clock
from salesdesk.records.base import Note, note
from salesdesk.records.errors import Unreadable
from salesdesk.records.files import Mail
from salesdesk.store import Store
from salesdesk.store.presence import is_shared
from salesdesk.store.room import stops_all_work

log = logging.getLogger(__name__)

TURN_SECONDS = 0.01  # for which the window, and any other program that writes, is kept waiting
_LONG_TURN_SECONDS, _BATCHES_A_LONG_TURN = 0.5, 6  # when nobody waits: a commit costs as much as several mails
_BATCHES_A_LOG, _SHORT_TURNS_BATCHES_A_LOG = 12, 4  # many commits make a long log
_SHARE_SECONDS = 1  # after another program's write, for which it is given every other turn

Finished = Callable[[list[tuple[Path, Received]]], None]


class ManyFiles:
    """One import. `finished` is told of files in their order, once all that they hold is stored."""

    def __init__(
        self, store: Store, intake: Intake, clock: Clock, finished: Finished, *, has_window: bool = True
    ) -> None:
        self._store = store
        self._intake = intake
        self._clock = clock
        self._finished = finished
        self._has_window = has_window
        self._received = Received()  # of the file under way
        self._others_writes = store.db.revision()[0]
        self._sharing_until = 0.0

    async def add(self, paths: Iterable[Path]) -> None:
        """Stores each message whole or not at all. A problem with one leaves the others."""
        with self._store.db.writing_much() as copy_log:
            async with aclosing(read_batches(paths, self._store.settings.profile.zone)) as batches:
                numbers, waiting = count(1), deque[Found]()
                async for batch in batches:
                    waiting += batch
                    number, in_short_turns = next(numbers), self._keeps_anyone_waiting()
                    if in_short_turns or number % _BATCHES_A_LONG_TURN == 0:
                        await self._add_batch(waiting)
                    if number % (_SHORT_TURNS_BATCHES_A_LOG if in_short_turns else _BATCHES_A_LOG) == 0:
                        await asyncio.to_thread(copy_log)
                await self._add_batch(waiting)

    def _keeps_anyone_waiting(self) -> bool:
        return self._has_window or is_shared(self._store.home)

    async def _add_batch(self, waiting: deque[Found]) -> None:
        while waiting:
            if waiting[0][1] is Sign.OTHER:
                path = waiting.popleft()[0]
                self._finished([(path, await self._intake.add_file(path))])
            else:
                self._count(self._take_turn(waiting))
                await asyncio.sleep(self._pause())

    def _take_turn(self, waiting: deque[Found]) -> list[tuple[Found, Received]]:
        taken: list[Found] = []
        outcomes = []
        try:
            with self._intake.adding_many():
                until = time.monotonic() + (TURN_SECONDS if self._keeps_anyone_waiting() else _LONG_TURN_SECONDS)
                while waiting and waiting[0][1] is not Sign.OTHER and (not taken or time.monotonic() < until):
                    taken.append(waiting.popleft())
                    outcomes.append(self._take(taken[-1]))
        except Exception as error:
            if stops_all_work(error):
                raise
            # Nothing of this turn is stored, so each is tried alone, to find the one at fault.
            taken = taken or [waiting.popleft()]
            outcomes = list(map(self._take_alone, taken))
        return list(zip(taken, outcomes, strict=True))

    def _take_alone(self, found: Found) -> Received:
        try:
            return self._take(found)
        except Exception as error:
            if stops_all_work(error):
                raise
            return Received(problems=[_problem(error)])

    def _take(self, found: Found) -> Received:
        (path, item), received = found, Received()
        if isinstance(item, Mail):
            with self._store.db.atomic():
                self._intake.add(item, origin=origin_of(path), arrived=self._clock(), received=received)
        elif isinstance(item, Exception):
            received.problems.append(_problem(item))
        return received

    def _count(self, outcomes: list[tuple[Found, Received]]) -> None:
        finished = []
        for (path, item), received in outcomes:
            self._received.new += received.new
            self._received.known += received.known
            self._received.problems += received.problems
            if item is Sign.END:
                finished.append((path, self._received))
                self._received = Received()
        if finished:
            self._finished(finished)

    def _pause(self) -> float:
        """SQLite keeps no queue for its lock: a program that waits only tries again now and then."""
        if (writes := self._store.db.revision()[0]) != self._others_writes:
            self._others_writes, self._sharing_until = writes, time.monotonic() + _SHARE_SECONDS
        return TURN_SECONDS if time.monotonic() < self._sharing_until else 0


def _problem(error: Exception) -> Note:
    if isinstance(error, Unreadable):
        return error.note
    log.error("a mail was not taken in", exc_info=error)
    return note("workspace.bug", error=type(error).__name__)
