"""Opens the window. Qt is imported only once the system is known to be able to load it."""

import asyncio
import signal
import sys
from pathlib import Path

from salesdesk.desk import Desk
from salesdesk.records.tour import Tour
from salesdesk.words import Words
from ui.system import check_system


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
    from ui.pacing import short_waits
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
        with short_waits():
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
