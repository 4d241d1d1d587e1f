"""A list that is narrowed by typing in a field, and moved through without leaving that field."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QEvent, QModelIndex, QObject, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QLineEdit, QListWidget, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from ui.kit.painting import draw_line, draw_rounded
from ui.kit.text import one_line
from ui.theme import icon

_STEPS = {Qt.Key.Key_Down.value: 1, Qt.Key.Key_Up.value: -1}


class Pick(NamedTuple):
    picture: str
    title: str
    detail: str
    subject: str
    aside: str = ""

    @property
    def height(self) -> int:
        return 48 if self.detail else 32


class Picker(QListWidget):
    def __init__(self, field: QLineEdit, name: str) -> None:
        super().__init__()
        self.picks: Sequence[Pick] = []
        self.setProperty("look", "bare")
        self.setAccessibleName(name)
        self.setItemDelegate(_Painter(self))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMouseTracking(True)
        field.installEventFilter(self)

    @property
    def picked(self) -> Pick | None:
        return self.picks[self.currentRow()] if self.currentRow() >= 0 else None

    def show_picks(self, picks: Sequence[Pick]) -> None:
        self.clear()
        self.picks = picks
        self.addItems([one_line(pick.title) for pick in picks])
        self.setCurrentRow(0)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() is QEvent.Type.KeyPress and event.key() in _STEPS:
            self.setCurrentRow((self.currentRow() + _STEPS[event.key()]) % max(1, self.count()))
            return True
        return super().eventFilter(watched, event)


class _Painter(QStyledItemDelegate):
    def __init__(self, picker: Picker) -> None:
        super().__init__(picker)
        self._picker = picker

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(100, self._picker.picks[index.row()].height)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        pick, box = self._picker.picks[index.row()], option.rect
        if option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_MouseOver):
            draw_rounded(painter, box, "accent_soft" if option.state & QStyle.StateFlag.State_Selected else "hover")
        icon(pick.picture).paint(painter, QRect(box.left() + 10, box.center().y() - 7, 16, 16))
        line = QRect(box.left() + 36, box.top() + 5, box.width() - 46, 21)
        taken = draw_line(painter, line, pick.aside, "muted", size=12, right=True)
        draw_line(painter, line.adjusted(0, 0, -taken - 8, 0), pick.title)
        draw_line(painter, line.translated(0, 18), pick.detail, "muted", size=12)
