"""Labels. Qt guesses whether a text is HTML and reads & as a mnemonic; these never do."""

import html

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFont, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy

from ui.theme import icon

_LONGEST_TIP = 600
AT_THE_LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft


def tip(text: str) -> str:
    """A tooltip has no plain mode, so it is made rich text that shows exactly this."""
    text = text if len(text) <= _LONGEST_TIP else text[:_LONGEST_TIP] + "…"
    return f'<p style="white-space: pre{"-wrap" if len(text) > 40 else ""}">{html.escape(text)}</p>' if text else ""


def literal(text: str) -> str:
    """For buttons and menus."""
    return text.replace("&", "&&")


def one_line(text: str) -> str:
    return " ".join(text.split())


class Label(QLabel):
    """A few words, always shown whole. An empty one takes no room."""

    def __init__(self, text: str = "", look: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("look", look)
        if look.startswith("pill"):
            self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.say(text)

    def say(self, text: str) -> None:
        self.setText(text)
        if not text or self.parentWidget():
            self.setVisible(bool(text))


class Text(Label):
    """Sentences that wrap."""

    def __init__(self, text: str = "", look: str = "") -> None:
        super().__init__(text, look)
        self.setWordWrap(True)
        self.setMinimumWidth(1)  # or a long address would widen the window


class Line(Label):
    """One line that gives way with an ellipsis, though not below `keep` pixels; its tooltip then has all of it."""

    def __init__(self, text: str = "", look: str = "", *, keep: int = 30) -> None:
        super().__init__(one_line(text), look)
        self._keep = keep
        self._measured: tuple[object, QSize] = None, QSize()

    def sizeHint(self) -> QSize:
        """Qt asks several times for each layout, and shaping a text is slow."""
        self.ensurePolished()
        if (shown := (self.text(), QFont(self.font()))) != self._measured[0]:
            metrics = self.fontMetrics()
            self._measured = shown, QSize(metrics.horizontalAdvance(shown[0]) + 2, metrics.height())
        return self._measured[1]

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint().boundedTo(QSize(self._keep, self.maximumHeight()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if (whole := tip(self.text()) if self._is_cut() else "") != self.toolTip():
            self.setToolTip(whole)

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.text()
        if self._is_cut():
            shown = self.fontMetrics().elidedText(shown, Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), AT_THE_LEFT, shown)

    def _is_cut(self) -> bool:
        return self.width() < self.sizeHint().width()


class Picture(Label):
    def __init__(self, name: str, size: int = 16) -> None:
        super().__init__(" ")
        self.setPixmap(icon(name).pixmap(size, size))
        self.setFixedSize(size, size)
