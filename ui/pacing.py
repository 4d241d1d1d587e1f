"""Keeps Python itself from holding the window up."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QTimer

_THREAD_TURN_SECONDS = 0.0002  # the window may wait so long after each row that it reads, and each call to Qt
_LOOK_MILLISECONDS = 500
_NEW_OBJECTS = 2000
_YOUNG_COLLECTIONS = 20  # between two full ones


@contextmanager
def short_waits() -> Iterator[None]:
    """Threads take short turns, and garbage is collected only between the window's events.

    Left to itself, Python would collect on any thread, and destroy Qt's objects there.
    """
    interval, collector, timer = sys.getswitchinterval(), _Collector(), QTimer(interval=_LOOK_MILLISECONDS)
    sys.setswitchinterval(_THREAD_TURN_SECONDS)
    gc.disable()
    timer.timeout.connect(collector.collect)
    timer.start()
    try:
        yield
    finally:
        timer.stop()
        gc.unfreeze()
        gc.enable()
        sys.setswitchinterval(interval)


class _Collector:
    def __init__(self) -> None:
        self._modules = 0

    def collect(self) -> None:
        new, _, young_collections = gc.get_count()
        if len(sys.modules) != self._modules:
            self._modules = len(sys.modules)
            gc.freeze()  # what has been loaded stays, and searching it takes long
        elif new > _NEW_OBJECTS:
            gc.collect(2 if young_collections >= _YOUNG_COLLECTIONS else 1)
