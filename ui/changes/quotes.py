"""A change's evidence: the words, who said them, and the way to their source."""

from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame

from ui.kit.buttons import ENTER
from ui.kit.layout import down
from ui.kit.text import Label, Line, Text, one_line, tip
from ui.session import Session

if TYPE_CHECKING:
    from salesdesk.desk.cards import Card, Quote

_LONGEST = 280
_PILLS = {"asked": "pill-accent", "failed": "pill-warning", "unknown": "pill-warning"}


class Cited(NamedTuple):
    """A `Quote` as plain data."""

    source: str
    text: str
    credit: str


def cited(*quotes: "Quote | None") -> list[Cited]:
    return [Cited(quote.source, quote.text, quote.credit) for quote in quotes if quote]


def status_pill(card: "Card") -> Label:
    return Label(card.status, _PILLS.get(card.change.status, "pill"))


class QuoteBlock(QFrame):
    def __init__(self, session: Session, quote: "Quote | Cited") -> None:
        super().__init__()
        self._session, self._quote = session, quote
        text = one_line(quote.text)
        self.setProperty("look", "evidence")
        self.setAccessibleName(text)
        self.setToolTip(tip(session.words("ui.command.source")))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        words = Text(text if len(text) <= _LONGEST else text[:_LONGEST] + "…", "quote")
        self.setLayout(down(words, Line(quote.credit, "small"), gap=0, margins=(10, 0, 4, 0)))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton:
            open_quote(self._session, self._quote)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (*ENTER, Qt.Key.Key_Space):
            open_quote(self._session, self._quote)
        else:
            event.ignore()


def quote_blocks(session: Session, card: "Card") -> list[QuoteBlock]:
    return [QuoteBlock(session, quote) for quote in card.quotes]


def open_quote(session: Session, quote: "Quote | Cited") -> None:
    def show() -> None:
        from ui.sources.reader import open_source

        open_source(session, quote.source, quote.text)

    session.do(show)
