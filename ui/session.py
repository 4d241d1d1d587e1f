"""What every view is handed: the desk, the person's words, and the ways to start work and to tell of it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from PySide6.QtCore import QElapsedTimer, QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from salesdesk.words import Words
from ui.held import HeldCommands

if TYPE_CHECKING:
    from asyncio import Task

    from salesdesk.desk import Desk
    from ui.tasks import Tasks

Work = Callable[[], object]  # a function, or one that gives a coroutine

_LOOK_MILLISECONDS = 400
_REST_FACTOR = 8
_MINUTE = 60_000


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
    task: "Task[object] | None" = None  # by which it is stopped

    def advance(self, done: int, total: int) -> None:
        self.done, self.total = done, total


class Session(QObject):
    """The window may be in sight before it is open. Until then it has no `desk`, and `do` and `go` wait."""

    changed = Signal()  # something was stored, or a minute has passed
    opened = Signal()
    ticked = Signal()
    stopping = Signal()  # the last moment to save what has been typed
    noticed = Signal(Notice)
    went = Signal(str, str)  # a view, and what to show in it
    wanted = Signal()  # the main window should come to the front
    pointed = Signal()  # the selection has changed within a widget
    asked = Signal(object, str)  # a `Subject` or None, and the sentence if there is one yet
    reported = Signal(object)  # the `Report` in sight has changed

    desk: "Desk"
    tasks: "Tasks"

    def __init__(self, words: Words) -> None:
        super().__init__()
        self.words = words
        self.window: QWidget | None = None
        self.floating: dict[str, QWidget] = {}  # windows of their own, by what they show
        self.under_way: list[Progress] = []
        self.is_open = False
        self.is_following = False  # while `changed` tells of what the person did not do
        self.held: HeldCommands | None = None  # from showing a kept Today until the start
        self._looks = QTimer(self, interval=_LOOK_MILLISECONDS)
        self._looks.timeout.connect(self._tick)
        self._minutes = QTimer(self, interval=_MINUTE)
        self._minutes.timeout.connect(lambda: self._follow(self.changed.emit))

    def open(self, desk: "Desk") -> None:
        from ui.tasks import Tasks

        # A change of language since Today was kept is then noticed at the first look.
        self._revision = desk.revision() if desk.words.language == self.words.language else None
        self.desk, self.tasks, self.is_open = desk, Tasks(self), True
        self.opened.emit()

    def once_open(self, act: Callable[[], object]) -> None:
        """For a widget to finish itself."""
        act() if self.is_open else self.opened.connect(act)

    def in_turn(self, act: Callable[[], object]) -> None:
        """For what the person asks: at once, or at the `start` if they have to wait for that."""
        self.held.add(act) if self.held else act()

    def start(self) -> None:
        """Keeps the views current, and runs the loops from the moment that there is a workspace."""
        self._looks.start()
        self._minutes.start()
        held, self.held = self.held, None
        if held:
            for act in held.acts:
                self.do(act)
            QTimer.singleShot(_LOOK_MILLISECONDS, held, held.end)  # by when any dialog is there

    async def stop(self) -> None:
        self.stopping.emit()
        self._looks.stop()
        self._minutes.stop()
        for window in list(self.floating.values()):
            window.close()
        await self.tasks.stop()

    def do(self, work: Work, *, failed: Callable[[str], None] | None = None) -> None:
        """Runs it as a task. A failure's message goes to `failed`, or else to a toast. `Waiting` is no failure."""
        self.in_turn(lambda: self.tasks.start(work, failed))

    def look(self) -> None:
        if (revision := self.desk.revision()) != self._revision:
            self._revision = revision
            self.words = self.desk.words
            self.changed.emit()

    def go(self, view: str, subject: str = "") -> None:
        self.in_turn(lambda: self.went.emit(view, subject))

    def tell(self, text: str, offers: dict[str, Work] | None = None, *, stays: bool = False) -> None:
        self.noticed.emit(Notice(text, offers or {}, stays))

    def report(self, error: BaseException) -> None:
        self.tasks.report(error)

    @contextmanager
    def working(self, text: str, *, subject: str = "") -> Iterator[Progress]:
        self.under_way.append(progress := Progress(text, subject=subject, task=self.tasks.current))
        self.ticked.emit()
        try:
            yield progress
        finally:
            self.under_way.remove(progress)

    def when(self, moment: datetime) -> str:
        now = self.desk.settings.now
        return self.words.moment(moment.astimezone(now.tzinfo), today=now.date())

    def _follow(self, tell: Callable[[], object]) -> None:
        self.is_following = True
        try:
            tell()
        finally:
            self.is_following = False

    def _tick(self) -> None:
        if not self.desk.settings.is_new:
            self.tasks.keep_watching()
        spent = QElapsedTimer()
        spent.start()
        self._follow(self.look)
        self.ticked.emit()
        # In a large workspace refreshes come more rarely, so that the worker and the person get their turn.
        self._looks.start(max(_LOOK_MILLISECONDS, spent.elapsed() * _REST_FACTOR))
