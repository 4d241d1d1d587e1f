"""Lays an outline out as text, a paragraph to a row, and draws its bullets and guides."""

from dataclasses import replace

from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QTextBlock,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextFormat,
)
from PySide6.QtWidgets import QTextEdit

from salesdesk.records.preparation import OutlineLine
from ui.documents import paper
from ui.documents.outline.rows import Outline, Row, Rows, end_of, shown
from ui.documents.spots import units
from ui.theme import colour, guide_colour

_ROW = QTextFormat.Property.UserProperty.value + 1  # where a paragraph keeps the number of its row
_STEP, _BULLET = 24, 13
_TEXT_PIXELS, _LARGER = 15, (7, 1)  # the title, and a section's heading


class Sheet(QTextEdit):
    """Typing changes only its paragraphs, from which `outline` is read back."""

    def __init__(self) -> None:
        super().__init__(undoRedoEnabled=False, acceptRichText=False)
        self._rows: Rows = (Row(OutlineLine(kind="item")),)
        self._zoom = 0
        self.is_laying_out = False
        self.setProperty("look", "paper")
        self.setAcceptDrops(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    @property
    def outline(self) -> Outline:
        document, cursor, rows = self.document(), self.textCursor(), []
        for block in map(document.findBlockByNumber, range(document.blockCount())):
            row = self._rows[block.blockFormat().intProperty(_ROW)]
            rows.append(row if row.line.text == block.text() else row.but(text=block.text()))
        if len(rows) != len(self._rows):
            rows = [replace(row, folded=False) for row in rows]
        return Outline(tuple(rows), cursor.blockNumber(), self.column_of(cursor.position()))

    def column_of(self, position: int) -> int:
        block = self.document().findBlock(position)
        before = block.text().encode("utf-16-le", "surrogatepass")[: 2 * (position - block.position())]
        return len(before.decode("utf-16-le", "ignore"))

    def lay_out(self, outline: Outline) -> None:
        document, scrolled = self.document(), self.verticalScrollBar().value()
        self._rows, self.is_laying_out = outline.rows, True
        document.clear()
        cursor, in_sight = QTextCursor(document), set(shown(outline.rows))
        cursor.beginEditBlock()
        for at, row in enumerate(outline.rows):
            if at:
                cursor.insertBlock()
            cursor.setBlockFormat(self._paragraph(at, row))
            cursor.setBlockCharFormat(letters := self._letters(row))
            cursor.insertText(row.line.text.replace("\u2029", " "), letters)
        for at in range(len(outline.rows)):
            document.findBlockByNumber(at).setVisible(at in in_sight)
        cursor.endEditBlock()
        self._fit()
        cursor.setPosition(
            document.findBlockByNumber(outline.at).position() + units(outline.row.line.text[: outline.column])
        )
        self.setTextCursor(cursor)
        self.verticalScrollBar().setValue(scrolled)
        self.is_laying_out = False

    @property
    def is_out_of_step(self) -> bool:
        """Rows have been deleted by typing over a selection."""
        return self.document().blockCount() != len(self._rows)

    def zoom(self, steps: int) -> None:
        self._zoom = paper.zoomed(self._zoom, steps)
        self.lay_out(self.outline)

    def bullet_at(self, point: QPoint) -> int | None:
        at = self.cursorForPosition(point).blockNumber()
        is_near = (self._bullet(at) - point.toPointF()).manhattanLength() <= _BULLET
        return at if is_near and end_of(self._rows, at) > at + 1 else None

    def line_boxes(self, at: int, start: int, end: int) -> list[QRectF]:
        """Of those characters of a row, a box for each line that they take."""
        block = self.document().findBlockByNumber(at)
        return paper.line_boxes(block, start, end, self._corner(block))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.is_out_of_step:
            return
        rows, in_sight = self._rows, list(shown(self._rows))
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for at in (each for each in in_sight if rows[each].rank or rows[each].folded):
                row, centre, end = rows[at], self._bullet(at), end_of(rows, at)
                tint = guide_colour(0 if row.is_heading else row.line.depth + 1)
                if end > at + 1 and not row.folded:
                    last = self.document().findBlockByNumber(max(each for each in in_sight if each < end))
                    bottom = self._corner(last).y() + last.layout().boundingRect().bottom() - 2
                    painter.setPen(QPen(_faint(tint, 110), 1.5))
                    painter.drawLine(centre + QPointF(0, 11), QPointF(centre.x(), bottom))
                _mark(painter, row, centre, tint)

    def _bullet(self, at: int) -> QPointF:
        block = self.document().findBlockByNumber(at)
        corner = self._corner(block)
        line = block.layout().lineAt(0)
        return corner + QPointF(line.x() - _BULLET, line.y() + line.ascent() - (_TEXT_PIXELS + self._zoom) * 0.36)

    def _corner(self, block: QTextBlock) -> QPointF:
        corner = self.document().documentLayout().blockBoundingRect(block).topLeft()
        return corner - QPointF(0, self.verticalScrollBar().value())

    def _paragraph(self, at: int, row: Row) -> QTextBlockFormat:
        paragraph = QTextBlockFormat()
        paragraph.setProperty(_ROW, at)
        paragraph.setLeftMargin(_STEP * (0 if row.is_heading else row.line.depth + 1))
        paragraph.setTopMargin(18 if row.is_heading and at else 6 if at else 0)
        return paragraph

    def _letters(self, row: Row) -> QTextCharFormat:
        letters, larger = QTextCharFormat(), _LARGER[bool(row.line.depth)] if row.is_heading else 0
        letters.setProperty(QTextFormat.Property.FontPixelSize, _TEXT_PIXELS + self._zoom + larger)
        letters.setFontWeight(QFont.Weight.Bold if row.is_heading else QFont.Weight.Normal)
        return letters

    def _fit(self) -> None:
        was_laying_out, self.is_laying_out = self.is_laying_out, True
        paper.set_margins(self.document(), paper.centring_margin(self.width(), least=40))
        self.is_laying_out = was_laying_out


def _mark(painter: QPainter, row: Row, centre: QPointF, tint: QColor) -> None:
    """A triangle for a heading and a dot for an item, with a halo while it is folded."""
    painter.setPen(Qt.PenStyle.NoPen)
    if row.folded:
        painter.setBrush(_faint(tint, 60))
        painter.drawEllipse(centre, 8, 8)
    painter.setBrush(tint if row.line.kind != "text" else colour("edge"))
    if row.is_heading:
        corners = [(-2.5, -4.0), (4.0, 0.0), (-2.5, 4.0)] if row.folded else [(-4.0, -2.5), (4.0, -2.5), (0.0, 4.0)]
        painter.drawPolygon([centre + QPointF(*corner) for corner in corners])
    else:
        painter.drawEllipse(centre, 2.8, 2.8)


def _faint(tint: QColor, alpha: int) -> QColor:
    return QColor(tint.red(), tint.green(), tint.blue(), alpha)
