"""The one window: first run or the views, with toasts, the tray, dropped files and the window's commands."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from PySide6.QtCore import QLibraryInfo, QLocale, Qt, QTimer, QTranslator
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QShortcut, QShowEvent
from PySide6.QtWidgets import QApplication, QStackedLayout, QSystemTrayIcon, QWidget

from salesdesk.words import Words
from ui import commands
from ui.held import HeldCommands
from ui.kit.ime import ConversionGuard
from ui.kit.layout import down, order_tabs, usual_size
from ui.kit.pointing import Subject, subject_at
from ui.kit.toasts import Toasts, within_reach
from ui.session import Notice, Session
from ui.shell.frame import Frame
from ui.theme import apply_theme, has_japanese_font, icon
from ui.today.kept import KeptDay

if TYPE_CHECKING:
    from salesdesk.desk import Desk
    from salesdesk.records.tour import Tour
    from ui.shell.tray import Tray

_TRAY_MILLISECONDS = 10_000
_TELL_MILLISECONDS = 100  # after a refresh, so that the two are not one long wait


def application() -> QApplication:
    started = QApplication.instance()
    app = started if isinstance(started, QApplication) else QApplication(["salesdesk", "-style", "Fusion"])
    app.setQuitOnLastWindowClosed(False)
    return app


def _later(name: str, *arguments: object) -> Callable[[], object]:
    """What is loaded only when it is first called."""
    return lambda: resolve_name(name)(*arguments)


class Window(QWidget):
    """Until it is `open`, it can show only a kept Today."""

    tray: "Tray"

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        session.window = self
        self.frame: Frame | None = None
        self.toasts = Toasts(session, self)
        self._guard = ConversionGuard(self)
        self._translator = QTranslator(self)
        self._stack = QStackedLayout()
        self._dressed = ("", "")  # theme and language
        self._said_still_running = False
        self._telling = QTimer(self, singleShot=True, interval=_TELL_MILLISECONDS)
        self._telling.timeout.connect(self._tell_news)
        self.setWindowTitle("salesdesk")
        QApplication.setWindowIcon(icon("app"))
        self.setMinimumSize(860, 440)  # a 1920×1080 screen at 200% has little more
        self.resize(usual_size(self))
        self.setAcceptDrops(True)
        self._column = down((self._stack, 1), gap=0)
        self.setLayout(self._column)
        in_turn = {name: partial(session.in_turn, act) for name, act in self._commands().items()}
        self._actions: dict[str, Callable[[], object]] = {**in_turn, "search": self._search}  # typing need not wait
        for name in commands.KEYS["window"]:
            QShortcut(commands.keys_of(name), self).activated.connect(partial(self._run, name))
        session.changed.connect(self._refresh)
        session.noticed.connect(self._show_notice)
        session.went.connect(self._go)
        session.wanted.connect(self.bring_up)
        session.asked.connect(self._ask)
        QApplication.styleHints().colorSchemeChanged.connect(self._follow_system)

    def show_kept(self, day: KeptDay, *, theme: str) -> None:
        self.session.held = HeldCommands(self)
        self._dress_in(theme)
        self._build().show_kept(day)

    def open(self, desk: "Desk", *, default_zone: str, tour: "Tour | None" = None) -> None:
        from ui.shell.tray import Tray

        session = self.session
        session.open(desk)
        self._dress()
        self.tray = Tray(session, self, bring_up=self.bring_up, leave=self.leave)
        self.tray.show()
        if tour:
            from ui.shell.guide import Guide

            self._column.insertWidget(0, Guide(session, tour, self.leave))
        if desk.settings.is_new:
            self._welcome(default_zone)
        elif not self.frame:
            self._build()
        if not has_japanese_font():
            # In English, as Japanese could not be read.
            session.tell(Words("en")("ui.start.no_font"), stays=True)

    def bring_up(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()

    def start_in_tray(self) -> None:
        """At login the tray may come after us. If none does, the window is minimised, so that it can be reached."""

        def look_for_tray() -> None:
            if not self.isVisible() and not QSystemTrayIcon.isSystemTrayAvailable():
                self.showMinimized()

        if self.session.desk.settings.is_new:
            self.show()
        else:
            QTimer.singleShot(_TRAY_MILLISECONDS, self, look_for_tray)

    def leave(self) -> None:
        self._finish_edit()
        QApplication.exit()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.session.in_turn(self._closed)

    def showEvent(self, event: QShowEvent) -> None:
        if self.frame:
            self.frame.page.refresh()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if self.frame and any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        # Never a move, after which the file manager would delete them.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.session.do(_later("ui.sources.adding:take_in", self.session, paths))

    def focusNextPrevChild(self, forward: bool) -> bool:
        order_tabs(self)
        return super().focusNextPrevChild(forward)

    def _closed(self) -> None:
        self._finish_edit()
        if self.session.desk.settings.is_new or not QSystemTrayIcon.isSystemTrayAvailable():
            self.leave()
        elif not self._said_still_running:
            self._said_still_running = True
            self.tray.notify("salesdesk", self.session.words("ui.tray.still_running"))

    def _finish_edit(self) -> None:
        """An input saves what was typed in it when it loses the focus."""
        (self.frame or self).setFocus()

    def _commands(self) -> dict[str, Callable[[], object]]:
        def later(name: str, *arguments: object) -> Callable[[], object]:
            return _later(name, session, *arguments)

        session = self.session
        return {
            **{view: partial(session.go, view) for view in commands.VIEWS},
            "ask": self._ask_here,
            "open_document": later("ui.documents.listing:choose_document"),
            "daily_report": partial(session.do, later("ui.documents.reports:write_report", "daily")),
            "weekly_report": partial(session.do, later("ui.documents.reports:write_report", "weekly")),
            "new_deal": later("ui.deals.new:NewDealDialog"),
            "add_files": later("ui.sources.adding:choose_files"),
            "add_folder": later("ui.sources.adding:choose_folder"),
            "import_sheet": later("ui.sources.adding:choose_sheets"),
            "connect": partial(session.do, later("ui.accounts.connecting:connect_account")),
            "connect_crm": partial(session.do, later("ui.crm.connecting:connect_crm")),
            "mapping": partial(session.do, later("ui.crm.mapping:open_mapping")),
            "models": partial(session.go, "settings", "models"),
            "add_model": partial(session.do, later("ui.models.adding:add_model")),
            "digest": partial(session.do, later("ui.traces.digest:show_digest")),
            "undo_last": self._undo_last,
            "reach_toast": self.toasts.reach,
            "back": lambda: self.frame.go_back() if self.frame else None,
            "toggle_pause": partial(session.do, lambda: session.desk.settings.pause(not session.desk.settings.paused)),
            "shortcuts": later("ui.shell.keys:show_keys"),
            "quit": self.leave,
        }

    def _run(self, name: str) -> None:
        if self.frame or name == "quit":
            self._actions[name]()

    def _search(self) -> None:
        assert self.frame
        self.frame.search.setFocus()
        self.frame.search.selectAll()
        self.frame.search.show_results()

    def _ask_here(self) -> None:
        from ui.asking.panel import panel_in

        assert self.frame
        self.frame.today.renew()  # a kept line stands for nothing
        panel, focus = panel_in(self), self.focusWidget()
        if panel and focus and panel.isAncestorOf(focus):
            panel.field.setFocus()
        else:
            self._ask(subject_at(focus) or subject_at(self.frame.page), "")

    def _ask(self, subject: Subject | None, text: str) -> None:
        from ui.asking.panel import open_panel

        open_panel(self.session, QApplication.activeModalWidget() or self, subject, text)

    def _undo_last(self) -> None:
        from ui.asking.panel import panel_in

        panel = panel_in(self)
        panel.reverse() if panel and panel.report and panel.report.can_undo else self.toasts.undo_last()

    def _welcome(self, default_zone: str) -> None:
        from ui.shell.first_run import FirstRun

        first_run = FirstRun(self.session, default_zone)
        first_run.reworded.connect(self._dress)
        first_run.finished.connect(self._build)
        self._put_in_sight(first_run)
        first_run.setFocus()
        if held := self.session.held:  # the kept Today came from a workspace that is gone
            held.end()
            self.frame = self.session.held = None
            self.show()

    def _build(self) -> Frame:
        """Also when the language changes, since every label was worded as it was made."""
        place = self.frame.trail[-1] if self.frame else ("today", "")
        self.frame = Frame(self.session, self._actions)
        self._put_in_sight(self.frame)
        self.frame.show_view(*place)
        return self.frame

    def _put_in_sight(self, content: QWidget) -> None:
        if old := self._stack.currentWidget():
            old.deleteLater()
        self._stack.setCurrentIndex(self._stack.addWidget(content))
        for toast in self.toasts.shown:
            toast.raise_()

    def _dress(self) -> None:
        settings = self.session.desk.settings
        self._dress_in("system" if settings.is_new else settings.profile.theme)

    def _dress_in(self, theme: str) -> None:
        language = self.session.words.language
        if (wanted := (theme, language)) != self._dressed:
            self._dressed = wanted
            apply_theme(*wanted)
            # Qt's own words, as in the menu of a text field.
            self._translator.load(
                QLocale(language), "qtbase", "_", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
            )
            QApplication.installTranslator(self._translator)

    def _follow_system(self) -> None:
        if self._dressed[0] == "system":
            apply_theme("system", self.session.words.language)

    def _refresh(self) -> None:
        self._dress()
        self.tray.refresh()
        if not self.frame:
            return
        if self.frame.page.words.language != self.session.words.language:
            self._build()
        elif self.isVisible() and not self.isMinimized():
            self.frame.page.follow() if self.session.is_following else self.frame.page.refresh()
        self._telling.start() if self.session.is_following else self._tell_news()

    def _tell_news(self) -> None:
        from ui.meetings.card import show_due_cards

        self.tray.announce(seen=self.isVisible() and self.isActiveWindow())
        show_due_cards(self.session)

    def _go(self, view: str, subject: str) -> None:
        from salesdesk.records.errors import Problem

        if self.frame:
            try:
                self.frame.show_view(view, subject)
            except Problem as gone:
                self.session.report(gone)

    def _show_notice(self, notice: Notice) -> None:
        within_reach(self.toasts).add(notice)
