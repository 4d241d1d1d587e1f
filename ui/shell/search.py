"""The top bar's one field: it searches deals, sources and commands, and takes any request about what is selected."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QWidget
from shiboken6 import isValid

from ui import commands
from ui.asking.field import AskField
from ui.kit.buttons import ENTER
from ui.kit.layout import down, framed
from ui.kit.pointing import subject_at
from ui.kit.text import Label
from ui.session import Session

if TYPE_CHECKING:
    from ui.shell.results import Results

_TYPING_MILLISECONDS = 100


class SearchField(AskField):
    """Its results lie over `host`. They are no popup window, which would take the input method away from it."""

    def __init__(self, session: Session, host: QWidget, actions: Mapping[str, Callable[[], object]]) -> None:
        super().__init__(session, "search")
        self._session, self._host, self._actions = session, host, actions
        hint = session.words("ui.with_keys", label=session.words("ui.search.hint"), keys=commands.shown_keys("search"))
        self.setProperty("look", "search")
        self.setPlaceholderText(hint)
        self.setAccessibleName(hint)
        self.setMaximumWidth(640)
        self.results: Results | None = None  # once the session is open
        self._nothing = Label(session.words("ui.search.nothing"), "muted")
        self._nothing.setContentsMargins(10, 6, 10, 6)
        self._inside = down(self._nothing, gap=0, margins=(6, 6, 6, 6))
        self._panel = framed(self._inside, "popup")
        self._panel.setParent(host)
        self._panel.setFocusProxy(self)
        self._panel.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._panel.hide()
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MILLISECONDS)
        self._typing.timeout.connect(self.show_results)
        self.textEdited.connect(lambda: self._typing.start())
        self._pointed: QWidget | None = None
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._follow_focus)
        session.pointed.connect(self._show_pointed)
        session.changed.connect(self._show_pointed)
        session.once_open(self._add_results)

    def follow(self, widget: QWidget) -> None:
        self._pointed = widget
        self._show_pointed()

    def show_results(self) -> None:
        if self.results is None:
            self._typing.start()  # to try again
            return
        self._typing.stop()
        is_pointing = bool(self.subject and self.subject.anchor)
        picks = self.results.look_for(self.text().strip(), is_pointing=is_pointing)
        self._nothing.setVisible(not picks)
        at = self.mapTo(self._host, QPoint(0, self.height() + 4))
        height = min(sum(pick.height for pick in picks) + 16 if picks else 48, self._host.height() - at.y() - 24, 540)
        self._panel.setGeometry(at.x(), at.y(), min(640, self._host.width() - at.x() - 16), height)
        self._panel.show()
        self._panel.raise_()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._session.in_turn(self._ask)
        elif event.key() in ENTER:
            self._session.in_turn(self._enter)
        elif event.key() == Qt.Key.Key_Escape:
            self._leave()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._typing.stop()
        self._panel.hide()

    def _add_results(self) -> None:
        from ui.shell.results import Results

        self.results = Results(self._session, self, self._actions)
        self.results.clicked.connect(self._open)
        self._inside.insertWidget(0, self.results)

    def _follow_focus(self, _old: QWidget | None, new: QWidget | None) -> None:
        if new and self._host.isAncestorOf(new) and not self.isAncestorOf(new):
            self.follow(new)

    def _show_pointed(self) -> None:
        """What the person is typing about stays as they left it."""
        if not (self.hasFocus() and self.text()):
            self.show_subject(subject_at(self._selected()))

    def _selected(self) -> QWidget | None:
        pointed = self._pointed
        is_there = pointed and isValid(pointed) and pointed.isVisibleTo(self._host)
        return pointed if is_there else self._host.focusProxy()

    def _ask(self) -> None:
        subject, text = self.subject, self.text().strip()
        self._leave()
        self._session.asked.emit(subject, text)

    def _enter(self) -> None:
        if self._typing.isActive() or self._panel.isHidden():
            self.show_results()
        self._open()

    def _open(self) -> None:
        if self.results is None or not (pick := self.results.picked):
            return
        if self.results.is_request(pick):
            self._ask()
            return
        wanted = next(iter(self.text().split()), "")
        self._leave()
        self.results.open(pick, wanted)

    def _leave(self) -> None:
        self.clear()
        self._panel.hide()
        (self._selected() or self._host).setFocus()
