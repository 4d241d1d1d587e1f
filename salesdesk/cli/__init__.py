"""The command line. docs/command-line.md lists the commands."""

import gc
import io
import sys

from salesdesk.home import chosen_home, take_glance

# Python's own 700 has it search for garbage hundreds of times among the modules that it is loading.
_OBJECTS_BETWEEN_COLLECTIONS = 30_000


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    for stream in (sys.stdout, sys.stderr):
        # On Windows a pipe is otherwise in the local code page, which cannot hold every name.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    arguments = sys.argv[1:]
    _in_sight = _meanwhile(hidden=bool(arguments)) if arguments in ([], ["--hidden"]) else None

    from salesdesk.cli.running import run

    run(arguments)


def _meanwhile(*, hidden: bool) -> object:
    """Before the desk is loaded: hands over to a window that is open already, or else shows the copy of Today.

    The copy stays for as long as what this gives is kept.
    """
    from salesdesk import heap
    from ui.system import what_is_lacking

    heap.share_between_threads()
    home = chosen_home()
    glance = take_glance(home)
    if what_is_lacking():  # opening the window meets it again, and says so
        return None
    if glance and not hidden:
        from ui.glance import show_glance

        return show_glance(glance)

    from ui.instance import raise_other_window

    if raise_other_window(home):
        sys.exit()
    return None
