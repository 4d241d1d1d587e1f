"""The command line. docs/command-line.md lists the commands."""

import gc
import io
import sys
from contextlib import suppress
from datetime import UTC, datetime
from importlib import import_module
from typing import TYPE_CHECKING

from salesdesk.home import chosen_home, pinned_time, take_today

if TYPE_CHECKING:
    from ui.window import Window

# Python's own 700 has it search for garbage hundreds of times among the modules that it is loading.
_OBJECTS_BETWEEN_COLLECTIONS = 30_000
_FOR_A_BRIEFING = ("salesdesk.cli.running", "babel.dates", "babel.numbers", "filelock", "holidays")


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    for stream in (sys.stdout, sys.stderr):
        # On Windows a pipe is otherwise in the local code page, which cannot hold every name.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    arguments = sys.argv[1:]
    early = _before_the_desk(hidden=bool(arguments)) if arguments in ([], ["--hidden"]) else None

    from salesdesk.cli.running import run

    run(arguments, early)


def _before_the_desk(*, hidden: bool) -> "Window | None":
    """Shows the window from the kept Today, or else hands over to one that is open already."""
    from salesdesk import heap
    from ui.system import what_is_lacking

    gc.disable()  # the window collects garbage itself, at moments of its choosing
    heap.share_between_threads()
    home = chosen_home()
    kept = take_today(home)
    if what_is_lacking():  # opening the window meets it again, and says so
        return None
    if kept and not hidden:
        from ui.early import show_early

        with suppress(ValueError):  # a wrong time is likewise met again
            return show_early(kept, pinned_time() or datetime.now(UTC), lambda: [*map(import_module, _FOR_A_BRIEFING)])

    from ui.instance import raise_other_window

    if raise_other_window(home):
        sys.exit()
    return None
