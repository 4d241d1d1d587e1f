"""A run is a list of stored steps. After a crash it resumes at the first one that did not finish."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from pydantic import JsonValue

from salesdesk.ports import Clock
from salesdesk.records.base import Note
from salesdesk.records.errors import Cancelled, Problem
from salesdesk.records.work import Run, Step
from salesdesk.store import Store

T = TypeVar("T")

_LOOK_UP_SECONDS = 0.1


class Steps:
    def __init__(self, store: Store, run: Run, clock: Clock, meanwhile: Callable[[], Awaitable[object]]) -> None:
        self._meanwhile = meanwhile
        self._remarks: list[Note] = []
        self.run = run
        self._store = store
        self._clock = clock
        self._finished = {step.name: step.result for step in store.runs.steps(run.id) if step.error is None}

    async def do(self, name: str, work: Callable[[], Awaitable[JsonValue]]) -> JsonValue:
        """The step's stored result, or that of doing it now. Work cut short must be safe to do again."""
        if name in self._finished:
            return self._finished[name]
        started = time.perf_counter()
        try:
            result = await work()
        except Exception as error:
            self._record(name, started, error=error.note.key if isinstance(error, Problem) else type(error).__name__)
            raise
        self._record(name, started, result=result)
        return result

    def remark(self, remark: Note) -> None:
        """Keeps it with the step that is under way, for the trace."""
        self._remarks.append(remark)

    async def patiently(self, slow: Awaitable[T]) -> T:
        """A person's requests are served while it lasts. Use it only where the run holds no permit."""
        task = asyncio.ensure_future(slow)
        try:
            while not (await asyncio.wait([task], timeout=_LOOK_UP_SECONDS))[0]:
                self.stop_if_cancelled()
                await self._meanwhile()
            return task.result()
        finally:
            task.cancel()

    def stop_if_cancelled(self) -> None:
        if self._store.runs.is_cancelled(self.run.id):
            raise Cancelled("asking.cancelled")

    def _record(self, name: str, started: float, *, result: JsonValue = None, error: str | None = None) -> None:
        milliseconds = round((time.perf_counter() - started) * 1000)
        step = Step(
            name=name,
            at=self._clock(),
            milliseconds=milliseconds,
            result=result,
            error=error,
            remarks=tuple(self._remarks),
        )
        self._remarks.clear()
        self._store.runs.add_step(self.run.id, step)
