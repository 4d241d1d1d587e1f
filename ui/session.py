"""What every view is handed: the desk, the person's words, and the ways to start work and to tell of it."""

import asyncio
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from PySide6.QtCore import QElapsedTimer, QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from salesdesk.desk import Desk
from salesdesk.records.errors import Waiting
from ui.errors import explain

Work = Callable[[], object]  # a function, or one that gives a coroutine

_LOOK_MILLISECONDS = 400
_REST_FACTOR = 8
_MINUTE = 60_000
_GRACE_SECONDS = 2


@dataclass(frozen=True)
class Notice:
    text: str
    offers: dict[str, Work]  # by the name of a command
    stays: bool = False  # until it is dismissed


@dataclass(eq=False)
class Progress:
    text: str
    done: int = 0
    total: int = 0  # nought where it is not known
    subject: str = ""  # by which a view finds it
    task: asyncio.Task[object] | None = None  # by which it is stopped

    def advance(self, done: int, total: int) -> None:
        self.done, self.total = done, total


class Session(QObject):
    changed = Signal()  # something was stored, or a minute has passed
    ticked = Signal()
    stopping = Signal()  # the last moment to save what has been typed
    noticed = Signal(Notice)
    went = Signal(str, str)  # a view, and what to show in it
    wanted = Signal()  # the main window should come to the front
    pointed = Signal()  # the selection has changed within a widget
    asked = Signal(object, str)  # a `Subject` or None, and the sentence if there is one yet
    reported = Signal(object)  # the `Report` in sight has changed

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk = desk
        self.words = desk.words
        self.window: QWidget | None = None
        self.floating: dict[str, QWidget] = {}  # windows of their own, by what they show
        self.under_way: list[Progress] = []
        self.tasks: set[asyncio.Task[None]] = set()
        self.is_following = False  # while `changed` tells of what the person did not do
        self._watching: asyncio.Task[None] | None = None
        self._revision = desk.revision()
        self._looks = QTimer(self, interval=_LOOK_MILLISECONDS)
        self._looks.timeout.connect(self._tick)
        self._minutes = QTimer(self, interval=_MINUTE)
        self._minutes.timeout.connect(lambda: self._follow(self.changed.emit))

    def start(self) -> None:
        """Keeps the views current, and runs the loops from the moment that there is a workspace."""
        self._looks.start()
        self._minutes.start()

    async def stop(self) -> None:
        """An edit under way is finished. Longer work is cut short, and what it stored resumes at the next start."""
        self.stopping.emit()
        self._looks.stop()
        self._minutes.stop()
        for window in list(self.floating.values()):
            window.close()
        if self.tasks:
            await asyncio.wait(self.tasks, timeout=_GRACE_SECONDS)
        tasks = [*self.tasks, *filter(None, [self._watching])]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def do(self, work: Work, *, failed: Callable[[str], None] | None = None) -> None:
        """Runs it as a task. A failure's message goes to `failed`, or else to a toast. `Waiting` is no failure."""
        task = asyncio.ensure_future(self._guarded(work, failed))
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)

    def look(self) -> None:
        if (revision := self.desk.revision()) != self._revision:
            self._revision = revision
            self.words = self.desk.words
            self.changed.emit()

    def go(self, view: str, subject: str = "") -> None:
        self.went.emit(view, subject)

    def tell(self, text: str, offers: dict[str, Work] | None = None, *, stays: bool = False) -> None:
        self.noticed.emit(Notice(text, offers or {}, stays))

    def report(self, error: BaseException) -> None:
        self.tell(explain(error, self.words), stays=True)

    @contextmanager
    def working(self, text: str, *, subject: str = "") -> Iterator[Progress]:
        self.under_way.append(progress := Progress(text, subject=subject, task=asyncio.current_task()))
        self.ticked.emit()
        try:
            yield progress
        finally:
            self.under_way.remove(progress)

    def when(self, moment: datetime) -> str:
        now = self.desk.settings.now
        return self.words.moment(moment.astimezone(now.tzinfo), today=now.date())

    async def _guarded(self, work: Work, failed: Callable[[str], None] | None) -> None:
        try:
            if inspect.isawaitable(result := work()):
                await result
        except Waiting as kept:
            self.tell(explain(kept, self.words))
        except Exception as error:
            if failed:
                failed(explain(error, self.words))
            else:
                self.report(error)
        self.look()

    def _follow(self, tell: Callable[[], object]) -> None:
        self.is_following = True
        try:
            tell()
        finally:
            self.is_following = False

    def _tick(self) -> None:
        if not self._watching and not self.desk.settings.is_new:
            self._watching = asyncio.ensure_future(self._guarded(self.desk.keep_watching, None))
        spent = QElapsedTimer()
        spent.start()
        self._follow(self.look)
        self.ticked.emit()
        # In a large workspace refreshes come more rarely, so that the worker and the person get their turn.
        self._looks.start(max(_LOOK_MILLISECONDS, spent.elapsed() * _REST_FACTOR))
