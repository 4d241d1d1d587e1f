"""Keeps a view current during background work, without holding the window up."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import QElapsedTimer, QObject, QTimer

_BREATH, _LONGEST_REST = 5, 3000  # milliseconds
_REST_FACTOR = 40


class Following(QObject):
    """Takes one step a turn. After the last it rests, for longer if they were slow."""

    def __init__(self, parent: QObject, steps: Callable[[], Iterator[None]]) -> None:
        super().__init__(parent)
        self._steps = steps
        self._under_way: Iterator[None] | None = None
        self._is_wanted = False
        self._spent = 0
        self._next = QTimer(self, singleShot=True)
        self._next.timeout.connect(self._step)

    def start(self) -> None:
        """Or start again, once the steps under way and the rest are over."""
        self._is_wanted = True
        if not self._next.isActive():
            self._next.start(_BREATH)

    def stop(self) -> None:
        self._under_way, self._is_wanted = None, False

    def _step(self) -> None:
        if self._is_wanted and not self._under_way:
            self._under_way, self._is_wanted, self._spent = self._steps(), False, 0
        if not self._under_way:
            return
        watch = QElapsedTimer()
        watch.start()
        try:
            next(self._under_way)
        except StopIteration:
            self._under_way = None
        self._spent += watch.elapsed()
        self._next.start(_BREATH if self._under_way else min(self._spent * _REST_FACTOR, _LONGEST_REST))
