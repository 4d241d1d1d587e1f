"""Today: the state of things, what needs me, my meetings, what was done for me, and what is slipping."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout

from ui.kit.following import Following
from ui.kit.layout import across, down, framed, height_at, scrolling
from ui.kit.page import Page
from ui.kit.rows import PAGE, Entry, Rows, more_entry
from ui.kit.text import Label, Line, Text, one_line
from ui.session import Session
from ui.today.faces import FacedRow
from ui.today.kept import Heading, KeptDay, KeptLine, kept_line
from ui.today.pipeline import pipeline_panel
from ui.today.shelves import Shelf, share

if TYPE_CHECKING:
    from salesdesk.desk.briefing import Briefing

_RIGHT = ("meetings", "done", "slipping")
_ALERTS_SHOWN = 3
_TWO_COLUMNS_FROM = 860
_MARGINS = (17, 14, 20, 8)
_BESIDE, _BENEATH = 20, 8  # gaps
_NARROW_ROOM = 560  # pixels for each half, where one stands beneath the other and the page scrolls


class TodayPage(Page):
    renewed = Signal()  # the kept lines have been replaced

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._unfolded = ""
        self.kept: KeptDay | None = None
        self._following = Following(self, self._refresh_in_steps)
        self._alerts, self._alerts_shown = Rows(gap=6), _ALERTS_SHOWN
        self._shelves = {
            name: Shelf(session, self.words(f"today.section.{name}"), self._fit) for name in ("needs_me", *_RIGHT)
        }
        self._date, self._summary = Label(look="title"), Line(look="muted")
        self._state, self._chart, self._start = [Line(look="quote") for _ in range(3)], Rows(), Rows()
        title = across(self._date, 6, down(6, self._summary, gap=0), ...)
        opening = down(title, 2, *self._state, ..., gap=2, margins=(11, 0, 0, 0))
        right = down(*(self._shelves[name] for name in _RIGHT), ..., gap=_BENEATH)
        self._halves = (
            across((framed(opening), 1), (self._chart, 1), gap=_BESIDE),
            across((down(self._shelves["needs_me"], ...), 1), (right, 1), gap=_BESIDE),
        )
        self._head, self._day = map(framed, self._halves)
        content = down(self._alerts, self._head, self._day, self._start, ..., gap=_BENEATH, margins=_MARGINS)
        self.setLayout(down(scrolling(content)))

    def show_kept(self, day: KeptDay) -> None:
        """In place of the briefing, until the desk has given one."""
        self.kept = day
        self._start.hide()

    def refresh(self) -> None:
        if self.session.is_open:
            self._following.stop()
            self._show(self.desk.today.briefing())
        elif day := self.kept:
            sections = {name: (count, [*map(self._kept_entry, lines)]) for name, (count, lines) in day.sections.items()}
            self._lay_out(day.heading, sections)

    def renew(self) -> None:
        """Replaces any kept lines at once."""
        if self.kept:
            self.refresh()

    def follow(self) -> None:
        self._following.start()

    def _refresh_in_steps(self) -> Iterator[None]:
        for briefing in self.desk.today.briefing_in_steps():
            if briefing:
                self._show(briefing)
            yield

    def _show(self, briefing: "Briefing") -> None:
        from ui.today.entries import entries_for, heading_of, invitations, unfolded_among

        unused = briefing.is_empty and not self.desk.deals.all()
        start = invitations(self.session, unused=unused) if briefing.is_empty else []
        self._day.setVisible(not unused)
        self._start.setVisible(bool(start))
        self._start.show_entries(start)
        self._unfolded = unfolded_among(briefing.sections["needs_me"], self._unfolded)
        heading = heading_of(briefing, self.words)
        self._lay_out(
            heading._replace(summary="", chart=None) if unused else heading,
            {
                name: (len(items), list(entries_for(self.session, items, self._unfolded, self._unfold)))
                for name, items in briefing.sections.items()
            },
        )
        if self.kept:
            self.kept = None
            self.renewed.emit()

    def _lay_out(self, heading: Heading, sections: Mapping[str, tuple[int, Sequence[Entry]]]) -> None:
        """Each section comes with the number of its lines."""
        self._date.say(heading.date)
        self._summary.say(heading.summary)
        for line, sentence in zip(self._state, (*heading.state, "", "", ""), strict=False):
            line.say(one_line(sentence))
        chart = heading.chart
        self._chart.show_entries([Entry("chart", chart, partial(pipeline_panel, chart, self.words))] if chart else [])
        self._show_alerts(*sections["alerts"])
        for name, shelf in self._shelves.items():
            shelf.count, entries = sections[name]
            shelf.entries = entries or [self._nothing(name)]
        self._fit()

    def _kept_entry(self, line: KeptLine) -> Entry:
        def build() -> FacedRow:
            row = FacedRow(self.session, line.face.title)
            row.offer(**{command: partial(self._pass_on, line, command) for command in line.offers})
            return row.wear(line.face)

        return Entry(line.key, line, build)

    def _pass_on(self, line: KeptLine, command: str) -> None:
        """A command given on a kept line is carried out only if the line still reads the same."""
        for shelf in self._shelves.values():
            shelf.opened = line.key
        self.renew()
        for rows in self.findChildren(Rows):
            row = rows.widget(line.key)
            if isinstance(row, FacedRow) and json.dumps(kept_line(line.key, row)) == json.dumps(line):
                row.offers[command]()
                return
        self.session.tell(self.words("ui.today.overtaken"))

    def arrive(self, subject: str) -> None:
        self._unfolded = self._shelves["needs_me"].opened = subject
        if self.window().isVisible():  # else it is refreshed as the window is shown, and a briefing takes long
            self.refresh()
        self.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        wide = self.width() >= _TWO_COLUMNS_FROM
        for halves in self._halves:
            halves.setDirection(QBoxLayout.Direction.LeftToRight if wide else QBoxLayout.Direction.TopToBottom)
            for index in range(2):
                halves.setStretch(index, int(wide))
        if self._shelves["needs_me"].entries:
            self._fit()

    def _fit(self) -> None:
        left, top, right, bottom = _MARGINS
        width, height = self.width() - left - right, _NARROW_ROOM
        if self.width() >= _TWO_COLUMNS_FROM:
            above = (part for part in (self._alerts, self._head) if not part.isHidden())
            height = self.height() - top - bottom - sum(height_at(part, width) + _BENEATH for part in above)
            width = (width - _BESIDE) // 2
        share([self._shelves["needs_me"]], width=width, height=height)
        share([self._shelves[name] for name in _RIGHT], width=width, height=height - _BENEATH * (len(_RIGHT) - 1))

    def _show_alerts(self, count: int, alerts: Sequence[Entry]) -> None:
        entries = list(alerts[: self._alerts_shown])
        if rest := count - len(entries):
            entries.append(more_entry(self.session, self._more_alerts, self.words("ui.today.more", count=rest)))
        self._alerts.setVisible(bool(alerts))
        self._alerts.show_entries(entries)

    def _nothing(self, name: str) -> Entry:
        text = self.words(f"ui.today.none.{name}")
        return Entry("none", None, lambda: framed(down(Text(text, "muted"), margins=(11, 2, 0, 8))))

    def _unfold(self, asked: str) -> None:
        self._unfolded = self._shelves["needs_me"].opened = asked
        self.refresh()

    def _more_alerts(self) -> None:
        self._alerts_shown += PAGE
        self.refresh()
