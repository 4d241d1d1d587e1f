"""How far long work has come: what the person started, or else the worker's backlog."""

from PySide6.QtWidgets import QProgressBar, QWidget

from ui.kit.layout import across
from ui.kit.text import Label
from ui.session import Progress, Session


class ProgressLine(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._standing: Progress | None = None
        self._peak = 0  # of the backlog, since it was last empty
        self._text, self._bar = Label(look="small"), QProgressBar()
        self._bar.setTextVisible(False)
        self._bar.setFixedWidth(110)
        self.setLayout(across(self._text, self._bar, gap=10))
        session.ticked.connect(self._show)
        self._show()

    def stand(self, text: str) -> None:
        """Says this in the backlog's place, until it is given an empty text."""
        self._standing = Progress(text) if text else None
        self._show()

    def _show(self) -> None:
        progress = self._session.under_way[-1] if self._session.under_way else self._standing or self._backlog()
        self._text.say(progress.text if progress else "")
        self._bar.setVisible(progress is not None)
        if progress:
            self._bar.setAccessibleName(progress.text)
            self._bar.setRange(0, progress.total)
            self._bar.setValue(progress.done)

    def _backlog(self) -> Progress | None:
        if not self._session.is_open:
            return None
        desk = self._session.desk
        left = 0 if desk.settings.paused else desk.backlog()
        self._peak = max(self._peak, left) if left else 0
        text = self._session.words("ui.progress.backlog", count=left)
        return Progress(text, self._peak - left, self._peak) if left else None
