"""A document shown from its blocks alone, which needs no other program."""

from bisect import bisect_right

from PySide6.QtCore import QEvent, QPoint, QRect, Qt
from PySide6.QtGui import QResizeEvent, QTextCursor
from PySide6.QtWidgets import QTextEdit

from salesdesk.records.documents import Contents
from salesdesk.words import Words
from ui.documents import paper
from ui.documents.spots import Spot, units
from ui.documents.typesetting import Typesetter
from ui.documents.viewer import Viewer

MOST_BLOCKS = 4000
_NEAR = 60


class SimplifiedViewer(Viewer):
    def __init__(self, words: Words) -> None:
        self._edit = edit = QTextEdit(readOnly=True, undoRedoEnabled=False)
        super().__init__(edit)
        self._words = words
        self._starts: dict[str, int] = {}
        self._zoom = 0
        self.is_cut = False
        edit.setProperty("look", "paper")
        edit.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        edit.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        edit.document().setIndentWidth(22)

    def show_contents(self, contents: Contents) -> None:
        bars = self.area.verticalScrollBar(), self.area.horizontalScrollBar()
        scrolled = [bar.value() for bar in bars]
        blocks = [block for block in contents.blocks if not block.hidden]
        self._edit.clear()
        self._starts = Typesetter(self._edit, contents, self._words, self._zoom).set(blocks[:MOST_BLOCKS])
        self._edit.setTextCursor(QTextCursor(self._edit.document()))  # or it would first be shown at its end
        self.is_cut = len(self._starts) < len(blocks)
        self.showing(contents, [block for block in blocks if block.id in self._starts])
        self._fit()
        for bar, value in zip(bars, scrolled, strict=True):
            bar.setValue(value)

    def boxes(self, spot: Spot) -> list[QRect]:
        document = self._edit.document()
        paragraph = document.findBlock(self._starts[spot.block])
        corner = document.documentLayout().blockBoundingRect(paragraph).topLeft()
        corner -= QPoint(self.area.horizontalScrollBar().value(), self.area.verticalScrollBar().value()).toPointF()
        return [box.toRect() for box in paper.line_boxes(paragraph, spot.start, spot.end or None, corner)]

    def letter_at(self, point: QPoint) -> tuple[str, int] | None:
        cursor = self._edit.cursorForPosition(point)
        id_ = next((id_ for id_, start in self._starts.items() if start == cursor.block().position()), None)
        if not id_ or not self.box(Spot(id_)).adjusted(-_NEAR, -12, _NEAR, 12).contains(point):
            return None
        text = self.blocks[id_].text
        at = cursor.positionInBlock() - (point.x() < self._edit.cursorRect(cursor).left())
        return id_, max(0, bisect_right(range(len(text)), at, key=lambda offset: units(text[:offset])) - 1)

    def zoom(self, steps: int) -> None:
        self._zoom = paper.zoomed(self._zoom, steps)
        if self.contents:
            self.show_contents(self.contents)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.PaletteChange:
            self.zoom(0)

    def _fit(self) -> None:
        is_sheet = self.contents and self.contents.format == "xlsx"
        paper.set_margins(self._edit.document(), paper.MARGIN if is_sheet else paper.centring_margin(self.width()))
