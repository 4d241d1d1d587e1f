"""An X server of the benchmark's own, whose picture can be read from outside the program that is measured."""

import json
import mmap
import os
import shutil
import struct
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.benchmarks.speed.commands import environment

WIDTH, HEIGHT = 1280, 800
NO_SCREEN = None if shutil.which("Xvfb") else "Xvfb is not installed"


class Screen:
    def __init__(self, display, picture):
        self._display, self._picture = display, picture
        # An XWD file: a header that states its own size, a table of colours, and four bytes a pixel.
        self._first = struct.unpack_from(">I", picture, 0)[0] + 12 * struct.unpack_from(">I", picture, 76)[0]

    def environment(self, home):
        return environment(home) | {"DISPLAY": self._display, "QT_QPA_PLATFORM": "xcb"}

    def lines(self, left, top, right, bottom):
        """The different lines of pixels in that box. A plain one has one, and each row of text adds a dozen."""
        return set(self.pixels(left, top, right, bottom))

    def pixels(self, left, top, right, bottom):
        """Each line of that box, from the top."""
        starts = (self._first + 4 * (y * WIDTH + left) for y in range(top, bottom))
        return (self._picture[start : start + 4 * (right - left)] for start in starts)

    def report_of(self, module, home, *words):
        """Runs one of the rows' modules in a process of its own, and gives the JSON that it prints."""
        command = [sys.executable, "-m", module, *map(str, words)]
        return json.loads(
            subprocess.run(command, env=self.environment(home), stdout=subprocess.PIPE, check=True).stdout
        )


@contextmanager
def screen(folder):
    ours, theirs = os.pipe()
    command = ["Xvfb", "-displayfd", str(theirs), "-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-fbdir", folder]
    command += ["-noreset", "-nocursor"]
    with running(command, pass_fds=[theirs], stderr=subprocess.DEVNULL), os.fdopen(ours) as told:
        os.close(theirs)
        display = f":{int(told.readline())}"
        with Path(folder, "Xvfb_screen0").open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as view:
            yield Screen(display, view)


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
