"""Opens the window. Qt is imported only once the system is known to be able to load it."""

import asyncio
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from salesdesk.desk import Desk
from salesdesk.home import take_today
from salesdesk.records.tour import Tour
from salesdesk.words import Words
from ui.system import check_system

if TYPE_CHECKING:
    from ui.window import Window


def run_window(
    desk: Desk,
    *,
    default_zone: str,
    tour: Tour | None = None,
    hidden: bool = False,
    news: str = "",
    early: "Window | None" = None,
) -> int:
    """Runs until the person quits. If this workspace has a window already, raises that one and returns.

    Raises `Problem` where there is no display, or a system library is missing.
    """
    check_system()

    from qasync import QEventLoop
    from shiboken6 import delete

    from ui.instance import listen_for_others, only_window
    from ui.pacing import short_waits
    from ui.session import Session
    from ui.window import Window, application

    app = application()
    with only_window(desk.home) as is_first, short_waits(), QEventLoop(app) as loop:
        if not is_first:
            return 0
        take_today(desk.home)  # of a window that was still closing as this one started
        asyncio.set_event_loop(loop)
        window = early or Window(Session(desk.words))
        session = window.session
        window.open(desk, default_zone=default_zone, tour=tour)
        server = listen_for_others(desk.home, window.bring_up)
        sys.excepthook = lambda _type, error, _traceback: session.report(error)
        handlers = {stop: signal.signal(stop, lambda *_: app.exit()) for stop in (signal.SIGINT, signal.SIGTERM)}
        if not early:
            window.start_in_tray() if hidden else window.show()
        session.ticked.connect(lambda: desk.safety.must_close and app.exit())
        if news:
            session.tell(news, stays=True)
        loop.call_soon(session.start)
        loop.run_forever()
        server.close()
        loop.run_until_complete(session.stop())
        if not (tour or desk.settings.is_new or desk.safety.must_close):
            from ui.today.keeping import keep

            window.hide()
            keep(session)
        sys.excepthook = sys.__excepthook__
        for stop, handler in handlers.items():
            signal.signal(stop, handler)
        delete(window)  # a PDF view's thread must end before Python does, or Qt aborts
    return 0


def offer_restore(text: str, words: Words, *, newest: str, restorable: bool) -> Path | None:
    """Says why the workspace cannot be opened, and gives the backup that the person chooses, if any."""
    check_system()

    from ui.rescue import choose_backup
    from ui.window import Window, application

    if application().platformName() in ("offscreen", "minimal"):  # nobody could answer
        return None
    for window in filter(lambda each: isinstance(each, Window), application().topLevelWidgets()):
        window.hide()
        window.deleteLater()
    application().restoreOverrideCursor()  # if a command was waiting in it
    return choose_backup(text, words, newest=newest, restorable=restorable)
