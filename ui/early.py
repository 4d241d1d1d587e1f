"""Shows the window from the kept Today while the desk is loaded. Whatever it imports delays the first paint."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from PySide6.QtCore import QEvent, QEventLoop, QObject, QThread, QTimer
from shiboken6 import delete

from salesdesk import __version__
from salesdesk.words import Words
from ui.pacing import short_waits
from ui.session import Session
from ui.today.kept import Kept, read_day
from ui.window import Window, application

_PATIENCE_MILLISECONDS = 500  # for the first paint; a window that starts minimised has none


def show_early(stored: Any, now: datetime, load: Callable[[], object]) -> Window | None:
    """Gives the window once `load` has run on another thread. None, at once, if nothing fit to show was kept."""
    if not (window := _shown(stored, now)):
        return None
    loader, waiting = _Loader(load), QEventLoop()
    loader.finished.connect(waiting.quit)
    window.installEventFilter(loader)
    with short_waits():
        waiting.exec()
        loader.wait()
    return window


def _shown(stored: Any, now: datetime) -> Window | None:
    window = None
    try:
        kept = Kept(*stored)
        days = map(read_day, kept.days if kept.version == __version__ else ())
        if day := next((day for day in days if day.begins <= now.timestamp() < day.ends), None):
            application()
            window = Window(Session(Words(kept.language, kept.sentences)))
            window.show_kept(day, theme=kept.theme)
            window.show()
    except (AttributeError, LookupError, TypeError, ValueError):  # it has been damaged
        if window:
            delete(window)
        return None
    return window


class _Loader(QThread):
    """It starts after the first paint, which would otherwise have to share Python with it."""

    def __init__(self, load: Callable[[], object]) -> None:
        super().__init__()
        self._load = load
        self._due = QTimer(self, singleShot=True)
        self._due.timeout.connect(self.start)
        self._due.start(_PATIENCE_MILLISECONDS)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.Paint and self._due.isActive():
            self._due.start(0)
        return False

    def run(self) -> None:
        self._load()
