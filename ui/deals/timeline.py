"""What has happened on a deal, newest first."""

from collections.abc import Iterator

from PySide6.QtCore import QTimer

from salesdesk.records.base import DealId
from ui.changes.events import event_heading
from ui.changes.row import change_entry
from ui.kit.rows import PAGE, Entry, Rows, more_entry, remark_entry
from ui.session import Session
from ui.sources.reader import unread_line

_IN_SIGHT, _AT_A_TIME = 2, 7  # moments; it begins low on the page


class Timeline(Rows):
    """It starts with its top, so that the page is painted soon. `fill` adds the rest, a little at a time."""

    def __init__(self, session: Session) -> None:
        super().__init__(gap=2)
        self._session = session
        self._deal = DealId("")
        self._moments = _IN_SIGHT

    def show_moments_of(self, deal: DealId) -> None:
        self._deal = deal
        nothing = remark_entry("none", self._session.words("ui.deal.none.timeline"))
        self.show_entries(list(self._entries()) or [nothing])

    def fill(self) -> None:
        if self._moments == _IN_SIGHT:
            self._grow()

    def _grow(self) -> None:
        def show() -> None:
            self.show_moments_of(self._deal)
            if self._moments < PAGE:
                self._grow()

        self._moments = min(self._moments + _AT_A_TIME, PAGE)
        QTimer.singleShot(0, self, show)

    def _entries(self) -> Iterator[Entry]:
        session = self._session
        moments = session.desk.deals.timeline(self._deal, limit=self._moments + 1)
        for moment in moments[: self._moments]:
            if source := moment.source:
                yield event_heading(session, source.id, moment.cards, source=source)
                for index, file in enumerate(moment.unread):
                    yield remark_entry((source.id, index), unread_line(file, session.words), "warning")
            yield from (change_entry(session, card, with_deal=False) for card in moment.cards)
        if len(moments) > self._moments >= PAGE:
            yield more_entry(session, self._show_more)

    def _show_more(self) -> None:
        self._moments += PAGE
        self.show_moments_of(self._deal)
