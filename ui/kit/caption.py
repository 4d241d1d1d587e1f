"""A row's picture and words as one widget, since a page opens as slowly as it has widgets."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication

from ui.kit.painting import font_of
from ui.kit.text import AT_THE_LEFT, Label, one_line, tip
from ui.theme import colour, icon

_LOOKS = {  # size, boldness and colour, as labels have them in style.qss
    "": (14, False, "ink"),
    "strong": (14, True, "ink"),
    "muted": (14, False, "muted"),
    "small": (12, False, "muted"),
    "part": (12, True, "accent_ink"),
}
_PICTURE, _GAP, _LEAST = 16, 8, 30


class Piece(NamedTuple):
    text: str
    look: str = ""
    keep: int = _LEAST  # pixels that it keeps from the piece before it


class _Shaped:
    def __init__(self, piece: Piece, font: QFont, metrics: QFontMetrics) -> None:
        self.text, self._ink = one_line(piece.text), _LOOKS[piece.look][2]
        self._font, self._metrics = font, metrics
        self.width, self.height = metrics.horizontalAdvance(self.text) + 2, metrics.height()
        self.kept = min(self.width, piece.keep)

    def draw(self, painter: QPainter, box: QRect) -> None:
        is_cut = box.width() < self.width
        text = self._metrics.elidedText(self.text, Qt.TextElideMode.ElideRight, box.width()) if is_cut else self.text
        painter.setFont(self._font)
        painter.setPen(colour(self._ink))
        painter.drawText(box, AT_THE_LEFT, text)


class Caption(Label):
    """Lines of pieces, without the empty ones. A piece gives way with an ellipsis; the tooltip then has them all."""

    def __init__(self, *lines: Sequence[Piece], picture: str = "", gap: int = 10) -> None:
        fonts = _fonts(QApplication.font().family())
        shaped = ([_Shaped(piece, *fonts[piece.look]) for piece in line if piece.text.strip()] for line in lines)
        self._lines = [line for line in shaped if line]
        self.texts = [piece.text for line in self._lines for piece in line]
        super().__init__("\n".join(self.texts) or " ")
        self._picture, self._left = picture, _PICTURE + gap if picture else 0
        widest = max((sum(piece.width + _GAP for piece in line) - _GAP for line in self._lines), default=0)
        self._size = QSize(self._left + widest, sum(map(_height, self._lines)))

    def sizeHint(self) -> QSize:
        return self._size

    def minimumSizeHint(self) -> QSize:
        return QSize(self._left + _LEAST, self._size.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        top = (self.height() - self._size.height()) // 2
        with QPainter(self) as painter:
            if self._picture:
                icon(self._picture).paint(painter, QRect(0, (self.height() - _PICTURE) // 2, _PICTURE, _PICTURE))
            for line in self._lines:
                _draw(painter, line, QRect(self._left, top, self.width() - self._left, _height(line)))
                top += _height(line)
        if (whole := tip(self.text()) if self.width() < self._size.width() else "") != self.toolTip():
            self.setToolTip(whole)


@lru_cache(maxsize=2)
def _fonts(_family: str) -> dict[str, tuple[QFont, QFontMetrics]]:
    fonts = {look: font_of(size, strong=strong) for look, (size, strong, _) in _LOOKS.items()}
    return {look: (font, QFontMetrics(font)) for look, font in fonts.items()}


def _height(line: list[_Shaped]) -> int:
    return max(piece.height for piece in line)


def _draw(painter: QPainter, line: list[_Shaped], room: QRect) -> None:
    for index, piece in enumerate(line):
        kept = sum(later.kept + _GAP for later in line[index + 1 :])
        width = min(piece.width, max(room.width() - kept, _LEAST))
        piece.draw(painter, QRect(room.left(), room.top(), width, room.height()))
        room = room.adjusted(width + _GAP, 0, 0, 0)
