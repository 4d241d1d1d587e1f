"""What the search field lists for a text: deals, commands, sources, and the text itself as a request."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QLineEdit

from ui import commands
from ui.kit.picker import Pick, Picker
from ui.session import Session
from ui.sources.reader import open_source, picture_of, title_of
from ui.theme import colour

_COMMAND, _ASK = "forward", "ask"  # their icons
_DEALS, _SOURCES = 6, 40
_SENTENCE_WORDS = 4


class Results(Picker):
    """Opaque, so that Qt need not paint the page beneath it again at every key."""

    def __init__(self, session: Session, field: QLineEdit, actions: Mapping[str, Callable[[], object]]) -> None:
        super().__init__(field, commands.label("search", session.words))
        self._session, self._actions = session, actions

    def look_for(self, text: str, *, is_pointing: bool) -> Sequence[Pick]:
        self.show_picks(self._find(text, is_pointing))
        self.setVisible(bool(self.picks))
        return self.picks

    def is_request(self, pick: Pick) -> bool:
        return pick.picture == _ASK

    def open(self, pick: Pick, wanted: str) -> None:
        """A source opens at the word that was `wanted`."""
        session = self._session
        if pick.picture == _COMMAND:
            self._actions[pick.subject]()
        elif pick.picture == "deals":
            session.go("deals", pick.subject)
        else:
            session.do(lambda: open_source(session, pick.subject, wanted))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)  # styling has cleared it

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), colour("panel"))
        super().paintEvent(event)

    def _find(self, text: str, is_pointing: bool) -> list[Pick]:
        desk, words = self._session.desk, self._session.words
        labels = {name: commands.label(name, words) for name in self._actions}
        picks = [
            Pick(_COMMAND, label, "", name, commands.shown_keys(name))
            for name, label in labels.items()
            if text.casefold() in label.casefold()
        ]
        if not text:
            return picks
        deals = [
            Pick(
                "deals",
                d.name,
                company.name if (company := desk.deals.company(d.company)) else "",
                d.id,
                words(f"stage.{d.stage}"),
            )
            for d in desk.deals.search(text)[:_DEALS]
        ]
        sources = [
            Pick(
                picture_of(hit.source),
                title_of(hit.source, words),
                hit.snippet,
                hit.source.id,
                self._session.when(hit.source.at),
            )
            for hit in desk.sources.search(text, limit=_SOURCES)
        ]
        ask = Pick(_ASK, words("ui.ask.row", text=text[:200]), "", "", commands.shown_keys("ask_typed"))
        if is_pointing or text.endswith(("?", "？", "。")) or len(text.split()) >= _SENTENCE_WORDS:
            named = [deal for deal in deals if text.casefold() in deal.title.casefold()]
            return [*named, *picks, ask, *(deal for deal in deals if deal not in named), *sources]
        return [*deals, *picks, *sources[:1], ask, *sources[1:]]
