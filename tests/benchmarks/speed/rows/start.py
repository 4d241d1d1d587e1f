"""From a new process to Today's lines on the screen, against an empty window."""

import sys
import time
from statistics import median

from tests.benchmarks.speed.bench import Figure
from tests.benchmarks.speed.screen import NO_SCREEN, processor_seconds, running, screen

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
_LIBRARIES = """
import sqlite3, babel.dates, filelock, holidays, pydantic
import PySide6.QtWidgets, qasync
pydantic.create_model("Deal", name=str)
"""  # that no briefing can do without
_NEEDS_ME = (260, 300, 460, 720)  # where only the lines of that section can be
_SIDEBAR = (40, 60, 170, 400)  # which the kept copy leaves blank
_LINES_OF_TEXT = 60  # of pixels: several rows of text
_PATIENCE = 120


def measure(bench):
    if NO_SCREEN:
        yield Figure(_WORK, NO_SCREEN, _TARGET, None)
        return
    home = bench.workspace(bench.large)
    with screen(bench.folder()) as seen:
        bare = seen.lines(*_NEEDS_ME)

        def start(words, *signs):
            """When each sign was first on the screen, and the processor time used until then."""
            while seen.lines(*_NEEDS_ME) != bare:
                time.sleep(0.01)
            began, times = time.perf_counter(), []
            with running([sys.executable, *words], env=seen.environment(home)) as process:
                for is_painted in signs:
                    while not is_painted():
                        assert process.poll() is None
                        assert time.perf_counter() - began < _PATIENCE
                        time.sleep(0.005)
                    times += time.perf_counter() - began, processor_seconds(process.pid)
                time.sleep(0.5)
            return times

        def has_text(*boxes):
            return lambda: all(len(seen.lines(*box)) > _LINES_OF_TEXT for box in boxes)

        turns = [
            start(["-c", _EMPTY], lambda: seen.lines(*_NEEDS_ME) != bare)
            + start(["-c", _LIBRARIES + _EMPTY], lambda: seen.lines(*_NEEDS_ME) != bare)
            + start(["-m", "salesdesk"], has_text(_NEEDS_ME), has_text(_NEEDS_ME, _SIDEBAR))
            for _ in range(1 + _STARTS)
        ]
    # The first turn fills the disk's cache, and leaves a copy of Today as any quitting does.
    empty, empty_used, floor, _, kept, kept_used, live, live_used = map(median, zip(*turns[1:], strict=True))
    yield Figure(
        _WORK,
        f"The working window {live / empty:.1f} times ({live:.2f} s), the kept copy {kept / empty:.1f} times "
        f"({kept:.2f} s); empty {empty:.2f} s, and {floor / empty:.1f} times that with the libraries loaded "
        f"(processor: {live_used:.2f}, {kept_used:.2f} and {empty_used:.2f})",
        _TARGET,
        live <= TIMES_EMPTY * empty,
    )
