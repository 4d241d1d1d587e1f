"""From a new process to Today's lines on the screen, against an empty window."""

import sys
import time
from contextlib import contextmanager
from functools import partial
from statistics import fmean

from salesdesk.home import KEPT_TODAY
from tests.benchmarks.speed.bench import Figure
from tests.benchmarks.speed.commands import run
from tests.benchmarks.speed.screen import HEIGHT, NO_SCREEN, WIDTH, running, screen

TIMES_EMPTY = 2.5
_WORK, _TARGET = "Start to a filled Today, large workspace", f"{TIMES_EMPTY} times an empty window"
_FEW, _MANY = 4, 25  # starts
_EMPTY = """
from PySide6.QtWidgets import QApplication, QWidget
app, window = QApplication([]), QWidget()
window.resize(1280, 800)
window.show()
app.exec()
"""
_POINTER_AWAY = f"""
from PySide6.QtGui import QCursor, QGuiApplication
app = QGuiApplication([])
QCursor.setPos({WIDTH - 1}, {HEIGHT - 1})
app.sync()
"""  # or it would light up a line
_NEEDS_ME = (260, 300, 460, 720)  # where only the lines of that section can be
_BENEATH_THE_BAR, _WHOLE = (0, 48, WIDTH, HEIGHT), (0, 0, WIDTH, HEIGHT)  # the top bar marks a kept Today
_LINES_OF_TEXT = 60  # of pixels: several rows of text
_PATIENCE, _SETTLING_SECONDS = 120, 1


def measure(bench):
    if NO_SCREEN:
        yield Figure(_WORK, NO_SCREEN, _TARGET, None)
        return
    home = bench.workspace(bench.large)
    with screen(bench.folder()) as seen:
        run([sys.executable, "-c", _POINTER_AWAY], seen.environment(home))
        starts = _Starts(seen, home)
        _, *unkept = (starts.with_nothing_kept() for _ in range(1 + _FEW))  # the first fills the disk's cache
        empty, filled, renewed = map(fmean, zip(*(starts.empty() + starts.usual() for _ in range(_MANY)), strict=True))
    yield Figure(
        _WORK,
        f"{filled / empty:.1f} times ({filled:.2f} s against {empty:.2f}); worked out afresh at {renewed:.2f} s; "
        f"with nothing kept, {fmean(unkept) / empty:.1f} times ({fmean(unkept):.2f} s)",
        _TARGET,
        filled <= TIMES_EMPTY * empty,
    )


class _Starts:
    """Today counts as filled when it is, pixel for pixel, what a start with nothing kept has worked out."""

    def __init__(self, seen, home):
        self._seen, self._home, self._pictures = seen, home, {}
        self._bare = seen.lines(*_NEEDS_ME)

    def empty(self):
        with self._started(["-c", _EMPTY]) as until:
            return [until(lambda: self._seen.lines(*_NEEDS_ME) != self._bare)]

    def with_nothing_kept(self):
        (self._home / KEPT_TODAY).unlink(missing_ok=True)
        with self._started(["-m", "salesdesk"]) as until:
            seconds = until(lambda: len(self._seen.lines(*_NEEDS_ME)) > _LINES_OF_TEXT)
            time.sleep(_SETTLING_SECONDS)
            self._pictures = {box: list(self._seen.pixels(*box)) for box in (_BENEATH_THE_BAR, _WHOLE)}
        return seconds

    def usual(self):
        """Until Today is filled, and until its mark is gone."""
        with self._started(["-m", "salesdesk"]) as until:
            return [until(partial(self._shows, box)) for box in (_BENEATH_THE_BAR, _WHOLE)]

    def _shows(self, box):
        return all(map(bytes.__eq__, self._seen.pixels(*box), self._pictures[box]))

    @contextmanager
    def _started(self, words):
        def until(is_painted):
            while not is_painted():
                assert process.poll() is None
                assert time.perf_counter() - began < _PATIENCE
                time.sleep(0.005)
            return time.perf_counter() - began

        while self._seen.lines(*_NEEDS_ME) != self._bare:
            time.sleep(0.01)
        began = time.perf_counter()
        with running([sys.executable, *words], env=self._seen.environment(self._home)) as process:
            yield until
