"""What has happened on a deal, newest first."""

from collections.abc import Iterator
from math import inf

from PySide6.QtCore import QTimer

from salesdesk.desk.deals import Moment
from salesdesk.records.base import DealId
from ui.changes.events import event_heading
from ui.changes.row import change_entry
from ui.kit.rows import PAGE, Entry, Rows, more_entry, remark_entry
from ui.session import Session
from ui.sources.reader import unread_line

_AT_A_TIME = 300  # pixels
_LINE, _CHANGE, _QUOTE = 38, 64, 40  # the least that each takes


class Timeline(Rows):
    """It starts with what is in sight, so that the page is painted soon. `fill` adds the rest, a little at a time."""

    def __init__(self, session: Session) -> None:
        super().__init__(gap=2)
        self._session = session
        self._deal = DealId("")
        self._moments = PAGE
        self._room: float = 0  # pixels
        self._is_filling = False

    @property
    def is_whole(self) -> bool:
        return self._room == inf

    def begin(self, deal: DealId, *, in_sight: int) -> None:
        self._room = in_sight
        self.show_moments_of(deal)

    def show_moments_of(self, deal: DealId) -> None:
        self._deal = deal
        entries, taken = list[Entry](), 0
        for entry, height in self._entries():
            if entries and taken >= self._room:
                break
            entries.append(entry)
            taken += height
        else:
            self._room = inf
        self.show_entries(entries or [remark_entry("none", self._session.words("ui.deal.none.timeline"))])

    def fill(self) -> None:
        if self._deal and not self._is_filling:
            self._is_filling = True
            self._grow()

    def _grow(self) -> None:
        def show() -> None:
            self.show_moments_of(self._deal)
            if not self.is_whole:
                self._grow()

        self._room = max(self._room, 0) + _AT_A_TIME
        QTimer.singleShot(0, self, show)

    def _entries(self) -> Iterator[tuple[Entry, int]]:
        """Each with about its height."""
        for number, moment in enumerate(self._session.desk.deals.timeline(self._deal)):
            if number == self._moments:
                yield more_entry(self._session, self._show_more), _LINE
                return
            yield from self._entries_of(moment)

    def _entries_of(self, moment: Moment) -> Iterator[tuple[Entry, int]]:
        session = self._session
        if source := moment.source:
            yield event_heading(session, source.id, moment.cards, source=source), _LINE
            for index, file in enumerate(moment.unread):
                yield remark_entry((source.id, index), unread_line(file, session.words), "warning"), _LINE
        for card in moment.cards:
            yield change_entry(session, card, with_deal=False), _CHANGE + _QUOTE * len(card.quotes)

    def _show_more(self) -> None:
        self._moments += PAGE
        self.show_moments_of(self._deal)
