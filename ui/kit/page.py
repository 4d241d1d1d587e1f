"""What the views have in common."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from ui import commands
from ui.kit.layout import Part, across
from ui.kit.rows import step_focus
from ui.kit.text import Label
from ui.session import Session

if TYPE_CHECKING:
    from salesdesk.desk import Desk

MARGINS = (28, 20, 28, 16)


class Page(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.words = session.words
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    @property
    def desk(self) -> "Desk":
        return self.session.desk

    def refresh(self) -> None:
        """Shows what is stored now, without disturbing what the person is doing."""
        raise NotImplementedError

    def follow(self) -> None:
        """The same after work that the person did not start, so it may take its time."""
        self.refresh()

    def arrive(self, subject: str) -> None:
        """The person has come here, perhaps to see one thing."""
        self.refresh()
        self.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if commands.pressed(event, "row") in ("next", "previous"):
            step_focus(self, None, 1)
        else:
            event.ignore()


def section(title: str, *ends: Part, inset: int = 11) -> QBoxLayout:
    """A section's heading, in line with the text of the rows beneath."""
    heading = Label(title, "section")
    heading.setMinimumHeight(26)
    return across(heading, ..., *ends, margins=(inset, 0, 6 if inset else 0, 0))
