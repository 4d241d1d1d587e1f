"""Rows that take keys, and lists of them that are refreshed in place."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent, QFocusEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from ui import commands
from ui.kit.buttons import Button, menu_button, pop_menu
from ui.kit.caption import Caption, Piece
from ui.kit.layout import Part, across, down, framed, in_reading_order, lay_out_around
from ui.kit.pointing import Subject, points
from ui.kit.text import Label, Text, tip
from ui.session import Session, Work

if TYPE_CHECKING:
    from salesdesk.records.asking import Pointer

PAGE = 30  # rows that a long list shows at first, and adds each time


class Press(NamedTuple):
    """A button for one of a row's offers."""

    command: str
    look: str = "link"
    text: str = ""  # in place of the command's label


class Row(QFrame):
    """What it `offer`s is reached by its key, by the row's menu, and by any `button` made for it."""

    def __init__(self, session: Session, name: str, look: str = "row") -> None:
        super().__init__()
        self.session = session
        self.offers: dict[str, Callable[[], object]] = {}
        self.setProperty("look", look)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def offer(self, **offers: Work | None) -> None:
        self.offers |= {name: partial(self.session.do, work) for name, work in offers.items() if work}

    def stands_for(self, label: str, pointer: "Pointer", picture: str = "instruction") -> None:
        """Lets the person point at it and ask."""
        subject = partial(Subject, label, lambda: pointer, picture, self)
        points(self, subject)
        self.offer(ask_here=lambda: self.session.asked.emit(subject(), ""))

    def button(self, name: str, look: str = "link", *, text: str = "") -> Button | None:
        """None, which a layout leaves out, if the row does not offer it."""
        if name not in self.offers:
            return None
        words = self.session.words
        picture = {"remove": "close"}.get(name, name) if look == "icon" else ""
        button = Button(text or commands.label(name, words), self.offers[name], look, picture=picture)
        if picture or commands.shown_keys(name):
            button.setToolTip(tip(commands.hint(name, words)))
        return button

    def buttons(self, presses: Iterable[Press]) -> list[Button | None]:
        return [self.button(name, look, text=text) for name, look, text in presses]

    def menu(self) -> Button:
        return menu_button(self.offers, self.session.words)

    def lay_out(
        self, lead: QWidget | str, title: str, aside: str, reason: str, *ends: Part, tall: bool = False
    ) -> None:
        """An icon, a title with an aside, a reason beneath, and buttons. A tall one gives the aside its own line."""
        heading, beside = Piece(title), Piece(aside, "small", keep=120)
        above = [[beside], [heading]] if tall else [[heading, beside]]
        picture, before = (lead, ()) if isinstance(lead, str) else ("", (lead, 8))
        caption = Caption(*above, [Piece(reason, "small")], picture=picture)
        self.setLayout(layout := across(*before, (caption, 1), *ends, gap=2, margins=(10, 4, 6, 4)))
        layout.addStrut(26)  # a minimum height would let a low window squeeze two lines into the room of one

    def keyPressEvent(self, event: QKeyEvent) -> None:
        name = commands.pressed(event, "row")
        if name in ("next", "previous"):
            step_focus(_surface(self), self, 1 if name == "next" else -1)
        elif name and name in self.offers:
            if not event.isAutoRepeat():
                self.offers[name]()
        else:
            event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        clicked = event.button() is Qt.MouseButton.LeftButton and self.rect().contains(event.position().toPoint())
        if clicked and "open" in self.offers:
            self.offers["open"]()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.offers:
            pop_menu(self, event.globalPos(), self.offers, self.session.words)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() is Qt.FocusReason.TabFocusReason:
            area = self.parentWidget()
            while area and not isinstance(area, QScrollArea):
                area = area.parentWidget()
            if isinstance(area, QScrollArea):
                area.ensureWidgetVisible(self, 0, 24)


def _surface(widget: QWidget) -> QWidget:
    """The window that it is in, or the panel that lies over that window."""
    while not widget.isWindow() and widget.property("look") != "popup" and (parent := widget.parentWidget()):
        widget = parent
    return widget


def step_focus(root: QWidget, start: Row | None, step: int) -> None:
    """Moves to the next or the previous row; with no `start`, to the first."""
    rows = [widget for widget in in_reading_order(root) if isinstance(widget, Row)]
    index = rows.index(start) + step if start in rows else 0
    if 0 <= index < len(rows):
        rows[index].setFocus(Qt.FocusReason.TabFocusReason)


class Entry(NamedTuple):
    key: Hashable
    state: object  # its widget is built again only when this differs
    build: Callable[[], QWidget]


class Rows(QWidget):
    """A column that keeps the widgets whose state is unchanged, and with them the scroll position and the focus."""

    def __init__(self, gap: int = 0) -> None:
        super().__init__()
        self._box = down(gap=gap)
        self.setLayout(self._box)
        self._shown: dict[Hashable, tuple[object, QWidget]] = {}

    def show_entries(self, entries: Iterable[Entry]) -> None:
        old, self._shown = self._shown, {}
        for key, state, build in entries:
            self._shown[key] = state, old[key][1] if key in old and old[key][0] == state else build()
        if [widget for _, widget in old.values()] != [widget for _, widget in self._shown.values()]:
            self._box.setEnabled(False)  # or Qt would lay the whole page out again for each row
            self._put_in()
            self._take_out(old)
            self._box.setEnabled(True)
            lay_out_around(self)

    def widget(self, key: Hashable) -> QWidget | None:
        return self._shown[key][1] if key in self._shown else None

    def _put_in(self) -> None:
        for index, (_, widget) in enumerate(self._shown.values()):
            if self._box.indexOf(widget) != index:
                self._box.removeWidget(widget)
                self._box.insertWidget(index, widget)
                if self.isVisible():
                    widget.show()

    def _take_out(self, old: dict[Hashable, tuple[object, QWidget]]) -> None:
        focus = self.window().focusWidget()
        for index, (key, (_, widget)) in enumerate(old.items()):
            if key not in self._shown or self._shown[key][1] is not widget:
                if focus and (widget is focus or widget.isAncestorOf(focus)):
                    self._hand_focus_on(key, index)
                widget.hide()
                self._box.removeWidget(widget)
                widget.deleteLater()

    def _hand_focus_on(self, key: Hashable, index: int) -> None:
        """To the row's new widget, or else to the row that has taken its place."""
        widgets = [widget for _, widget in self._shown.values()]
        index = list(self._shown).index(key) if key in self._shown else index
        nearest = (*widgets[index:], *reversed(widgets[:index]))
        next((widget for widget in nearest if isinstance(widget, Row) or widget.focusProxy()), self).setFocus()


def more_entry(session: Session, show_more: Work, text: str = "") -> Entry:
    def build() -> Row:
        row = Row(session, label := text or session.words("ui.show_more"))
        row.offer(open=show_more)
        row.setLayout(across(Label(label, "accent"), ..., margins=(36, 4, 6, 4)))
        return row

    return Entry("more", text, build)


def remark_entry(key: Hashable, text: str, look: str = "muted") -> Entry:
    """A sentence in a row's place."""
    return Entry(key, text, lambda: framed(down(Text(text, look), margins=(11, 2, 6, 6))))
