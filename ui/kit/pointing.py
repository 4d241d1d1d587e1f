"""What a widget stands for when the person points at it and asks."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QRect
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

if TYPE_CHECKING:
    from salesdesk.records.asking import Pointer

_ATTRIBUTE = "_points_at"


@dataclass(frozen=True)
class Subject:
    label: str
    pointer: Callable[[], "Pointer"]
    picture: str
    anchor: QWidget | None = None  # beside which the answer appears; none for a whole view
    box: Callable[[], QRect | None] | None = None  # the part of the anchor, or None while that is out of sight
    scroll: Callable[[int], None] | None = None  # moves it up by at most so many pixels, and not out of sight

    def place(self, window: QWidget) -> QRect | None:
        """In the window's coordinates, if it is in sight there."""
        anchor = self.anchor
        if not anchor or not isValid(anchor) or anchor.window() is not window or anchor.visibleRegion().isEmpty():
            return None
        box = self.box() if self.box else anchor.rect()
        return QRect(anchor.mapTo(window, box.topLeft()), box.size()) if box else None


def points(widget: QWidget, subject: Callable[[], Subject]) -> None:
    setattr(widget, _ATTRIBUTE, subject)


def subject_at(widget: QWidget | None) -> Subject | None:
    """Its own, or that of the nearest thing around it that has one."""
    while widget and not hasattr(widget, _ATTRIBUTE):
        widget = None if widget.isWindow() else widget.parentWidget()
    subject: Subject | None = getattr(widget, _ATTRIBUTE)() if widget else None
    return subject
