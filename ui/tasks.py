"""The window's work under way, each piece as a task whose failure is told to the person."""

import asyncio
import inspect
from collections.abc import Callable

from salesdesk.records.errors import Waiting
from ui.errors import explain
from ui.session import Session, Work

_GRACE_SECONDS = 2


class Tasks:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.running: set[asyncio.Task[None]] = set()
        self._watching: asyncio.Task[None] | None = None

    @property
    def current(self) -> asyncio.Task[object] | None:
        return asyncio.current_task()

    def start(self, work: Work, failed: Callable[[str], None] | None) -> None:
        task = asyncio.ensure_future(self._guarded(work, failed))
        self.running.add(task)
        task.add_done_callback(self.running.discard)

    def keep_watching(self) -> None:
        """Starts the loops, unless they have been started."""
        self._watching = self._watching or asyncio.ensure_future(self._guarded(self._session.desk.keep_watching, None))

    def report(self, error: BaseException) -> None:
        self._session.tell(explain(error, self._session.words), stays=True)

    async def stop(self) -> None:
        """An edit under way is finished. Longer work is cut short, and what it stored resumes at the next start."""
        if self.running:
            await asyncio.wait(self.running, timeout=_GRACE_SECONDS)
        tasks = [*self.running, *filter(None, [self._watching])]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _guarded(self, work: Work, failed: Callable[[str], None] | None) -> None:
        session = self._session
        try:
            if inspect.isawaitable(result := work()):
                await result
        except Waiting as kept:
            session.tell(explain(kept, session.words))
        except Exception as error:
            if failed:
                failed(explain(error, session.words))
            else:
                self.report(error)
        session.look()
