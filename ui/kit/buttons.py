"""Buttons, tabs and menus."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QCheckBox, QMenu, QPushButton, QSizePolicy, QWidget

from salesdesk.words import Words
from ui import commands
from ui.kit.layout import across
from ui.kit.text import literal, tip
from ui.theme import icon

ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


def _finish_converting() -> None:
    QGuiApplication.inputMethod().commit()


class Button(QPushButton):
    """With the look `icon`, its text is only its tooltip and its name for screen readers."""

    def __init__(self, text: str, act: Callable[[], object], look: str = "", *, picture: str = "") -> None:
        super().__init__()
        self.setProperty("look", look)
        self.setAutoDefault(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName(text)
        if look != "nav":
            self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        if picture:
            self.setIcon(icon(picture))
            self.setIconSize(QSize(17, 17) if look == "nav" else QSize(16, 16))
        if look == "icon":
            self.setToolTip(tip(text))
        else:
            # Qt has no style for the gap after an icon.
            self.setText(("  " if look == "nav" else "") + literal(text))
        self.pressed.connect(_finish_converting)
        self.clicked.connect(lambda: act())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER:
            if not event.isAutoRepeat():
                self.click()
        elif event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            event.ignore()  # they move between rows
        else:
            super().keyPressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """By the second click, the next question's button may have moved under the pointer."""


class Tick(QCheckBox):
    def __init__(self, text: str, checked: bool = False, *, name: str = "") -> None:
        super().__init__(literal(text))
        self.setChecked(checked)
        self.setAccessibleName(name or text)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)


class Tabs(QWidget):
    """One choice among a few, all in sight."""

    chosen = Signal(str)

    def __init__(self, labels: Mapping[str, str], value: str = "") -> None:
        super().__init__()
        self._buttons = {name: self._tab(name, text) for name, text in labels.items()}
        self.setLayout(across(*self._buttons.values(), gap=2))
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.show_value(value or next(iter(labels)))

    def show_value(self, value: str) -> None:
        self.value = value
        for name, button in self._buttons.items():
            button.setChecked(name == value)

    def choose(self, value: str) -> None:
        self.show_value(value)
        self.chosen.emit(value)

    def _tab(self, name: str, text: str) -> Button:
        button = Button(text, lambda: self.choose(name), "tab")
        button.setCheckable(True)
        return button


def pop_menu(parent: QWidget, at: QPoint, offers: Mapping[str, Callable[[], object]], words: Words) -> None:
    """A menu of commands, each with its key. It belongs to the window, since a refresh may replace `parent`."""
    menu = QMenu(parent.window())
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for name, act in offers.items():
        action = menu.addAction(f"{literal(commands.label(name, words))}\t{commands.shown_keys(name)}")
        action.triggered.connect(lambda _checked=False, act=act: act())
    menu.popup(at)


def menu_button(offers: Mapping[str, Callable[[], object]], words: Words, *, text: str = "") -> Button:
    """Three dots, unless it is given a text."""

    def pop() -> None:
        pop_menu(button, button.mapToGlobal(button.rect().bottomLeft()), offers, words)

    button = Button(text, pop, picture="plus") if text else Button(words("ui.more"), pop, "icon", picture="more")
    return button
