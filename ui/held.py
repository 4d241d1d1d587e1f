"""What the person asks of a window whose desk is still being loaded."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QApplication, QWidget

_INPUT = {
    *(QEvent.Type.KeyPress, QEvent.Type.ShortcutOverride, QEvent.Type.ContextMenu),
    *(QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonRelease, QEvent.Type.MouseButtonDblClick),
}


class HeldCommands(QObject):
    """After the first command the window takes no input, or letters meant for a dialog would answer questions."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self.acts: list[Callable[[], object]] = []

    def add(self, act: Callable[[], object]) -> None:
        self.acts.append(act)
        if len(self.acts) == 1:
            self._window.windowHandle().installEventFilter(self)
            QApplication.setOverrideCursor(Qt.CursorShape.WaitCursor)

    def end(self) -> None:
        if self.acts:
            self._window.windowHandle().removeEventFilter(self)
            QApplication.restoreOverrideCursor()
        self.deleteLater()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if is_input := event.type() in _INPUT:
            event.accept()  # which keeps a key from its shortcut too
        return is_input
