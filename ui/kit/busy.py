"""What a dialog shows while it waits for a server."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtWidgets import QFrame, QProgressBar, QWidget
from shiboken6 import isValid

from ui.kit.layout import across, down
from ui.kit.text import Text


class Busy(QFrame):
    def __init__(self, *buttons: QWidget) -> None:
        super().__init__()
        self._doing, self._bar = Text(), QProgressBar(maximum=0, textVisible=False)
        self.setProperty("look", "well")
        line = across((self._doing, 1), *buttons)
        self.setLayout(down(line, self._bar, margins=(14, 10, 14, 14)))
        self.hide()

    @contextmanager
    def doing(self, text: str, *disabled: QWidget) -> Iterator[None]:
        """The dialog may be closed meanwhile."""
        self._turn(text, disabled)
        try:
            yield
        finally:
            if isValid(self):
                self._turn("", disabled)

    def say(self, text: str) -> None:
        self._doing.say(text)
        self._bar.setAccessibleName(text)

    def _turn(self, text: str, disabled: tuple[QWidget, ...]) -> None:
        self.say(text)
        self.setVisible(bool(text))
        if text:
            self.window().setFocus()  # or it would pass to Cancel, where a second Enter would land
        for widget in disabled:
            widget.setEnabled(not text)
