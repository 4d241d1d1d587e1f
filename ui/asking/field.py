"""The line in which a sentence is typed or spoken, with what is selected as a chip."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QLineEdit

from ui.kit.buttons import Button
from ui.kit.layout import across, framed
from ui.kit.pointing import Subject
from ui.kit.text import Line, Picture, one_line, tip
from ui.session import Session

_WIDEST_CHIP = 190


class AskField(QLineEdit):
    """Backspace at its start removes the chip."""

    def __init__(self, session: Session, picture: str) -> None:
        super().__init__()
        self.subject: Subject | None = None
        self._words = session.words
        self._label = Line(look="accent")
        self._lead = Picture(picture)
        remove = Button(session.words("ui.ask.drop_subject"), self._drop_subject, "icon", picture="close")
        self.chip = framed(across(self._label, remove, gap=0, margins=(7, 0, 1, 0)), "chip")
        self.chip.setMaximumWidth(_WIDEST_CHIP)
        self.chip.setFixedHeight(22)
        self._parts = across(self._lead, self.chip, ..., gap=7, margins=(9, 0, 3, 0))
        self.setLayout(self._parts)
        session.once_open(lambda: self._offer_dictation(session))
        self.show_subject(None)

    def show_subject(self, subject: Subject | None) -> None:
        self.subject, label = subject, one_line(subject.label[:300]) if subject else ""
        self._label.say(label)
        self.chip.setVisible(subject is not None)
        self.chip.setToolTip(tip(label))
        self.setAccessibleDescription(self._words("ui.ask.about", what=label) if subject else "")
        self._make_room()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        at_start = self.cursorPosition() == 0 and not self.hasSelectedText()
        if event.key() == Qt.Key.Key_Backspace and at_start and not event.isAutoRepeat():
            self._drop_subject()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._make_room()

    def _make_room(self) -> None:
        self._label.updateGeometry()
        chip = min(_WIDEST_CHIP, self._label.sizeHint().width() + 30) if self.subject else 0
        self.chip.setFixedWidth(chip)
        self.setTextMargins(24 + (chip + 6 if chip else 0), 0, 26, 0)

    def _drop_subject(self) -> None:
        self.show_subject(None)
        self.setFocus()

    def _offer_dictation(self, session: Session) -> None:
        from ui.asking.dictation import DictateButton

        self._parts.addWidget(DictateButton(session, self._hear))

    def _hear(self, text: str) -> None:
        """It is only typed, so that a misheard figure can be mended before it is sent."""
        self.setFocus()
        self.insert(text)
