"""Today: the state of things, what needs me, my meetings, what was done for me, and what is slipping."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from salesdesk.desk.briefing import Briefing
from salesdesk.desk.items import Item
from ui.accounts.cards import connect_button, invitation
from ui.kit.buttons import Button
from ui.kit.following import Following
from ui.kit.layout import across, down, empty_state, framed, height_at, scrolling
from ui.kit.page import Page
from ui.kit.rows import PAGE, Entry, Rows, more_entry
from ui.kit.text import Label, Line, Text, one_line
from ui.session import Session
from ui.sources.adding import choose_files, choose_sheets
from ui.today.lines import folded_question, line_for, open_question
from ui.today.meetings import open_check_in
from ui.today.pipeline import pipeline_panel
from ui.today.shelves import Shelf, share

_RIGHT = ("meetings", "done", "slipping")
_ALERTS_SHOWN = 3
_TWO_COLUMNS_FROM = 860
_MARGINS = (17, 14, 20, 8)
_BESIDE, _BENEATH = 20, 8  # gaps
_NARROW_ROOM = 560  # pixels for each half, where one stands beneath the other and the page scrolls
_UNFOLDING = {"question": open_question, "check_in": open_check_in}


class TodayPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._unfolded = ""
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

    def refresh(self) -> None:
        self._following.stop()
        self._show(self.desk.today.briefing())

    def follow(self) -> None:
        self._following.start()

    def _refresh_in_steps(self) -> Iterator[None]:
        for briefing in self.desk.today.briefing_in_steps():
            if briefing:
                self._show(briefing)
            yield

    def _show(self, briefing: Briefing) -> None:
        empty = not any(items for name, items in briefing.sections.items() if name != "alerts")
        unused = empty and not self.desk.deals.all()
        connected = empty and any(not card.account.has_crm for card in self.desk.accounts.all())
        self._date.say(self.words.day(briefing.date, today=briefing.date))
        self._summary.say("" if unused else briefing.summary)
        for line, sentence in zip(self._state, (*briefing.state, "", "", ""), strict=False):
            line.say(one_line(sentence))
        chart = Entry("chart", briefing.pipeline, partial(pipeline_panel, briefing.pipeline, self.words))
        self._chart.show_entries([] if unused else [chart])
        self._day.setVisible(not unused)
        self._start.setVisible(unused or (empty and not connected))
        if unused:
            self._start.show_entries([Entry("start", connected, partial(self._invitation, connected=connected))])
        elif empty:
            self._start.show_entries([Entry("connect", None, partial(invitation, self.session))])
        self._show_alerts(briefing.sections["alerts"])
        for name, items in briefing.sections.items():
            if name in self._shelves:
                self._shelves[name].entries = list(self._entries(items)) or [self._nothing(name)]
        self._fit()

    def arrive(self, subject: str) -> None:
        self._unfolded = self._shelves["needs_me"].kept = subject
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

    def _show_alerts(self, alerts: list[Item]) -> None:
        entries = list(self._entries(alerts[: self._alerts_shown]))
        if rest := len(alerts) - len(entries):
            entries.append(more_entry(self.session, self._more_alerts, self.words("ui.today.more", count=rest)))
        self._alerts.setVisible(bool(alerts))
        self._alerts.show_entries(entries)

    def _entries(self, items: list[Item]) -> Iterator[Entry]:
        """One question or check-in at a time is shown in full: the chosen one, or else the first."""
        asked = [_asked_id(item) for item in items if item.kind in _UNFOLDING]
        if asked and self._unfolded not in asked:
            self._unfolded = asked[0]
        for index, item in enumerate(items):
            if item.kind not in _UNFOLDING:
                key = (item.kind, item.subject, item.deal, item.cards[0].change.id if item.cards else "")
                if item.kind == "account":  # one may have stopped, and have lost something too
                    key = (item.kind, item.subject, None, item.title)
                elif item.kind in ("stopped", "mailed_answer"):  # these have no subject
                    key = (item.kind, str(index), None, "")
                yield Entry(key, item, partial(line_for, self.session, item))
            elif (id_ := _asked_id(item)) == self._unfolded:
                yield Entry(id_, (item, "open"), partial(_UNFOLDING[item.kind], self.session, item))
            else:
                yield Entry(id_, item, partial(folded_question, self.session, item, partial(self._unfold, id_)))

    def _nothing(self, name: str) -> Entry:
        text = self.words(f"ui.today.none.{name}")
        return Entry("none", None, lambda: framed(down(Text(text, "muted"), margins=(11, 2, 0, 8))))

    def _unfold(self, asked: str) -> None:
        self._unfolded = self._shelves["needs_me"].kept = asked
        self.refresh()

    def _more_alerts(self) -> None:
        self._alerts_shown += PAGE
        self.refresh()

    def _invitation(self, *, connected: bool) -> QWidget:
        words, state = self.words, "connected" if connected else "empty"
        return empty_state(
            "today",
            words(f"ui.today.{state}.title"),
            words(f"ui.today.{state}.text"),
            Button(words("ui.command.import_sheet"), partial(choose_sheets, self.session), "primary"),
            *([] if connected else [connect_button(self.session)]),
            Button(words("ui.command.add_files"), partial(choose_files, self.session)),
        )


def _asked_id(item: Item) -> str:
    return item.subject or item.cards[0].change.id
