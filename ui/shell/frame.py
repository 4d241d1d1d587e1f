"""The sidebar, the top bar and the view between them."""

from collections.abc import Callable, Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from ui import commands
from ui.kit.buttons import Button, menu_button
from ui.kit.layout import across, down, framed
from ui.kit.page import Page
from ui.kit.text import Label, Picture, tip
from ui.session import Session
from ui.shell.progress import ProgressLine
from ui.shell.search import SearchField
from ui.today.kept import KeptDay
from ui.today.view import TodayPage

if TYPE_CHECKING:
    from ui.deals.page import DealPage

_PAGES = {  # by name, so that each is loaded only when it is first shown
    "deals": "ui.deals.view:DealsPage",
    "changes": "ui.changes.view:ChangesPage",
    "documents": "ui.documents.listing:DocumentsPage",
    "playbook": "ui.playbook.view:PlaybookPage",
    "rules": "ui.rules.view:RulesPage",
    "settings": "ui.settings:SettingsPage",
}
_NOT_SEARCHED = ("search", "undo_last", "reach_toast", "back")
_PAUSE_MILLISECONDS = 100  # while the person takes a view in, the next deal's page is built


class Frame(QWidget):
    """A view is built when it is first shown, and refreshed only while it is in sight."""

    def __init__(self, session: Session, actions: Mapping[str, Callable[[], object]]) -> None:
        super().__init__()
        self._session = session
        self.today, self._progress = TodayPage(session), ProgressLine(session)
        self._pages: dict[str, Page] = {"today": self.today}
        self._stack = QStackedLayout()
        self._blank: DealPage | None = None
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._get_ready)
        self.trail: list[tuple[str, str]] = []
        words = session.words
        self._tabs = {view: self._nav(view, view, actions[view]) for view in commands.VIEWS}
        for tab in self._tabs.values():
            tab.setCheckable(True)
        self._paused = Button(words("ui.paused"), actions["toggle_pause"], picture="pause")
        brand = across(Picture("app", 22), Label("salesdesk", "strong"), ..., gap=9, margins=(8, 4, 0, 14))
        keys = self._nav("shortcuts", "keys", actions["shortcuts"])
        sidebar = down(brand, *self._tabs.values(), ..., keys, gap=2, margins=(10, 10, 10, 10))
        self.search = SearchField(session, self, {n: act for n, act in actions.items() if n not in _NOT_SEARCHED})
        adding = {
            name: actions[name] for name in ("add_files", "add_folder", "open_document", "import_sheet", "new_deal")
        }
        add = menu_button(adding, words, text=words("ui.add"))
        top = across((self.search, 100), ..., self._progress, self._paused, add, gap=10, margins=(28, 8, 28, 8))
        self.setLayout(
            across(
                framed(sidebar, "sidebar", width=184), (down(framed(top, "topbar"), (self._stack, 1), gap=0), 1), gap=0
            )
        )
        self._paused.hide()
        session.changed.connect(self._show_pause)
        session.once_open(self._show_pause)

    @property
    def page(self) -> Page:
        page = self._stack.currentWidget()
        assert isinstance(page, Page)
        return page

    def show_view(self, view: str, subject: str = "") -> None:
        if view == "deals" and subject:
            page = self._replace("deal", self._deal_page(subject))
        elif view == "documents" and subject:
            from ui.documents.page import DocumentPage
            from ui.documents.places import Place

            path, last = Place.model_validate_json(subject).path, self._pages.get("document")
            is_open = isinstance(last, DocumentPage) and last.path == path
            page = last if last and is_open else self._replace("document", DocumentPage(self._session, path))
        else:
            page = self._pages[view] = self._pages.get(view) or resolve_name(_PAGES[view])(self._session)
        if self._stack.indexOf(page) < 0:
            self._stack.addWidget(page)
        page.setAccessibleName(commands.label(view, self._session.words))
        self._stack.setCurrentWidget(page)
        self.setFocusProxy(page)
        for name, tab in self._tabs.items():
            tab.setChecked(name == view)
        if self.trail[-1:] != [(view, subject)]:
            self.trail.append((view, subject))
        page.arrive(subject)
        self.search.follow(page)

    def show_kept(self, day: KeptDay) -> None:
        """Today as it was kept, marked as such until it has been worked out afresh."""
        self.today.show_kept(day)
        self._progress.stand(day.mark)
        self.today.renewed.connect(lambda: self._progress.stand(""))
        self._session.once_open(self.today.follow)

    def go_back(self) -> None:
        if len(self.trail) > 1:
            self.trail.pop()
            self._session.go(*self.trail.pop())

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.today.kept and not self._blank and not self._pause.isActive():
            self._pause.start()

    def _deal_page(self, id_: str) -> Page:
        deal = self._session.desk.deals.get(id_)
        page, self._blank = self._blank or self._blank_deal_page(), None
        page.open(deal)
        return page

    def _blank_deal_page(self) -> "DealPage":
        from ui.deals.page import DealPage

        page = DealPage(self._session, self)
        self._stack.addWidget(page)
        page.resize(self.page.size())
        page.grab()  # Qt works out each widget's style as it first paints it
        return page

    def _get_ready(self) -> None:
        self._blank = self._blank or self._blank_deal_page()

    def _replace(self, name: str, page: Page) -> Page:
        if last := self._pages.get(name):
            last.deleteLater()
        self._pages[name] = page
        return page

    def _nav(self, name: str, picture: str, act: Callable[[], object]) -> Button:
        button = Button(commands.label(name, self._session.words), act, "nav", picture=picture)
        button.setToolTip(tip(commands.hint(name, self._session.words)))
        return button

    def _show_pause(self) -> None:
        self._paused.setVisible(self._session.desk.settings.paused)
