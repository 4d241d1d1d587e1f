"""From a new process to Today's lines on the screen, against an empty window."""

import sys
import time
from statistics import median

from salesdesk.home import KEPT_TODAY
from tests.benchmarks.speed.bench import Figure
from tests.benchmarks.speed.commands import run
from tests.benchmarks.speed.screen import HEIGHT, NO_SCREEN, WIDTH, running, screen

TIMES_EMPTY = 2.5
_WORK, _TARGET = "Start to a filled Today, large workspace", f"{TIMES_EMPTY} times an empty window"
_STARTS = 7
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
_PATIENCE, _SETTLING_SECONDS = 30, 1


def measure(bench):
    if NO_SCREEN:
        yield Figure(_WORK, NO_SCREEN, _TARGET, None)
        return
    home = bench.workspace(bench.large)
    with screen(bench.folder()) as seen:
        run([sys.executable, "-c", _POINTER_AWAY], seen.environment(home))
        # The first turn fills the disk's cache.
        _, *turns = (_turn(seen, home) for _ in range(1 + _STARTS))
    empty, unkept, filled, renewed = map(median, zip(*turns, strict=True))
    yield Figure(
        _WORK,
        f"{filled / empty:.1f} times ({filled:.2f} s against {empty:.2f}); worked out afresh at {renewed:.2f} s; "
        f"with nothing kept, {unkept / empty:.1f} times ({unkept:.2f} s)",
        _TARGET,
        filled <= TIMES_EMPTY * empty,
    )


def _turn(seen, home):
    """Today counts as filled when it is, pixel for pixel, what a start with nothing kept has worked out."""
    bare = seen.lines(*_NEEDS_ME)

    def start(words, *signs):
        """When each sign was first on the screen, and what was there in the end."""
        began, times = time.perf_counter(), []
        with running([sys.executable, *words], env=seen.environment(home)) as process:
            for is_painted in signs:
                while not is_painted():
                    assert process.poll() is None
                    assert time.perf_counter() - began < _PATIENCE
                    time.sleep(0.005)
                times.append(time.perf_counter() - began)
            time.sleep(_SETTLING_SECONDS)
            pictures = [list(seen.pixels(*box)) for box in (_BENEATH_THE_BAR, _WHOLE)]
        while seen.lines(*_NEEDS_ME) != bare:
            time.sleep(0.01)
        return times, pictures

    def shows(box, picture):
        return lambda: all(map(bytes.__eq__, seen.pixels(*box), picture))

    (home / KEPT_TODAY).unlink(missing_ok=True)
    unkept, (today, whole) = start(["-m", "salesdesk"], lambda: len(seen.lines(*_NEEDS_ME)) > _LINES_OF_TEXT)
    empty, _ = start(["-c", _EMPTY], lambda: seen.lines(*_NEEDS_ME) != bare)
    usual, _ = start(["-m", "salesdesk"], shows(_BENEATH_THE_BAR, today), shows(_WHOLE, whole))
    return *empty, *unkept, *usual
