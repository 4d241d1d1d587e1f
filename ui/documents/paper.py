"""What the simplified view and the outline share, as both set text on a page of Qt's."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QTextBlock, QTextDocument

from ui.documents.spots import units

MARGIN = 28
_WIDEST = 780
_SMALLEST, _LARGEST = -3, 10  # pixels added to the size of the letters


def zoomed(zoom: int, steps: int) -> int:
    return max(_SMALLEST, min(_LARGEST, zoom + steps))


def centring_margin(width: int, *, least: int = MARGIN) -> int:
    """Keeps lines readable in a wide window."""
    return max(least, (width - _WIDEST) // 2)


def set_margins(document: QTextDocument, side: int) -> None:
    frame = document.rootFrame().frameFormat()
    frame.setMargin(MARGIN)
    frame.setLeftMargin(side)
    frame.setRightMargin(side)
    document.rootFrame().setFrameFormat(frame)
    document.documentLayout().blockBoundingRect(document.lastBlock())  # lays all of it out, for the scroll bars


def line_boxes(paragraph: QTextBlock, start: int, end: int | None, corner: QPointF) -> list[QRectF]:
    """A box for each line that those characters take, where the paragraph begins at `corner`."""
    text, layout, boxes = paragraph.text(), paragraph.layout(), []
    start, end = units(text[:start]), units(text[:end])
    for line in map(layout.lineAt, range(layout.lineCount() if paragraph.isVisible() else 0)):
        first, last = max(start, line.textStart()), min(end, line.textStart() + line.textLength())
        if first < last:
            left, right = (line.cursorToX(at)[0] for at in (first, last))  # type: ignore[index]
            boxes.append(QRectF(left, line.y(), right - left, line.height()).translated(corner))
    return boxes
