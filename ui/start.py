"""Opens the window. Qt is imported only once the system is known to be able to load it."""

import asyncio
import gc
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from salesdesk.desk import Desk
from salesdesk.records.tour import Tour
from salesdesk.words import Words
from ui.system import check_system

_OBJECTS_BETWEEN_COLLECTIONS = 5000
_THREAD_TURN_SECONDS = 0.0002  # the window waits so long after each row that it reads, and each call to Qt


def run_window(desk: Desk, *, default_zone: str, tour: Tour | None = None, hidden: bool = False, news: str = "") -> int:
    """Runs until the person quits. If this workspace has a window already, raises that one and returns.

    Raises `Problem` where there is no display, or a system library is missing.
    """
    check_system()

    from PySide6.QtWidgets import QApplication
    from qasync import QEventLoop
    from shiboken6 import delete

    from ui.glance import dismiss_glance
    from ui.instance import listen_for_others, only_window
    from ui.session import Session
    from ui.window import Window

    started = QApplication.instance()  # when the demo starts again
    app = started if isinstance(started, QApplication) else QApplication(["salesdesk"])
    app.setQuitOnLastWindowClosed(False)
    with only_window(desk.home) as is_first, QEventLoop(app) as loop:
        if not is_first:
            return 0
        asyncio.set_event_loop(loop)
        session = Session(desk)
        window = Window(session, default_zone=default_zone, tour=tour)
        server = listen_for_others(desk.home, window.bring_up)
        sys.excepthook = lambda _type, error, _traceback: session.report(error)
        handlers = {stop: signal.signal(stop, lambda *_: app.exit()) for stop in (signal.SIGINT, signal.SIGTERM)}
        window.start_in_tray() if hidden else window.show()
        session.ticked.connect(lambda: desk.safety.must_close and app.exit())
        if news:
            session.tell(news, stays=True)
        loop.call_soon(dismiss_glance)
        loop.call_soon(session.start)
        with _short_waits():
            loop.run_forever()
        server.close()
        loop.run_until_complete(session.stop())
        if not (tour or desk.settings.is_new or desk.safety.must_close):
            desk.today.keep_glance()
        sys.excepthook = sys.__excepthook__
        for stop, handler in handlers.items():
            signal.signal(stop, handler)
        delete(window)  # a PDF view's thread must end before Python does, or Qt aborts
    return 0


@contextmanager
def _short_waits() -> Iterator[None]:
    """Python keeps the window waiting while it collects garbage, and while another thread has its turn."""
    thresholds, interval = gc.get_threshold(), sys.getswitchinterval()
    gc.freeze()  # what is loaded by now stays
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    sys.setswitchinterval(_THREAD_TURN_SECONDS)
    try:
        yield
    finally:
        sys.setswitchinterval(interval)
        gc.set_threshold(*thresholds)
        gc.unfreeze()


def offer_restore(text: str, words: Words, *, newest: str, restorable: bool) -> Path | None:
    """Says why the workspace cannot be opened, and gives the backup that the person chooses, if any."""
    check_system()

    from PySide6.QtWidgets import QApplication

    from ui.glance import dismiss_glance
    from ui.rescue import choose_backup

    app = QApplication.instance() or QApplication(["salesdesk"])
    if isinstance(app, QApplication) and app.platformName() in ("offscreen", "minimal"):  # nobody could answer
        return None
    dismiss_glance()
    return choose_backup(text, words, newest=newest, restorable=restorable)
