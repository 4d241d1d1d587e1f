"""Keeps Python itself from holding the window up."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QTimer
from shiboken6 import delete

_THREAD_TURN_SECONDS = 0.0002  # the window may wait so long after each row that it reads, and each call to Qt
_LOOK_MILLISECONDS = 500
_NEW_OBJECTS = 2000
_QUIET_LOOKS = 20
_SOME, _MANY = 20, 600  # young collections, after which a full one comes at a quiet moment, or else at once


@contextmanager
def short_waits() -> Iterator[None]:
    """Threads take short turns, and garbage is collected only between the window's events.

    Left to itself, Python would destroy Qt's objects on any thread, or inside a destructor that holds Qt's locks.
    """
    interval, collector, timer = sys.getswitchinterval(), _Collector(), QTimer(interval=_LOOK_MILLISECONDS)
    was_collecting = gc.isenabled()
    sys.setswitchinterval(_THREAD_TURN_SECONDS)
    gc.disable()
    timer.timeout.connect(collector.collect)
    timer.start()
    try:
        yield
    finally:
        delete(timer)
        gc.unfreeze()
        if was_collecting:
            gc.enable()
        sys.setswitchinterval(interval)


class _Collector:
    def __init__(self) -> None:
        self._modules = self._quiet_looks = 0

    def collect(self) -> None:
        new, _, young_collections = gc.get_count()
        if len(sys.modules) != self._modules:
            self._modules = len(sys.modules)
            gc.freeze()  # what has been loaded stays, and searching it takes long
        elif young_collections >= _MANY or (young_collections >= _SOME and self._quiet_looks >= _QUIET_LOOKS):
            gc.collect()
        elif new > _NEW_OBJECTS:
            gc.collect(1)
            self._quiet_looks = 0
        self._quiet_looks += 1
