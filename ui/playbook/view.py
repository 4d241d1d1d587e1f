"""Playbook: the lessons that wait for an answer, those that are kept, and each customer's page."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from salesdesk.desk.items import Item
from salesdesk.desk.playbook import LessonCard
from salesdesk.records.crm import Company
from salesdesk.tokens import fold
from ui.deals.new import NewDealDialog
from ui.documents.places import open_outside
from ui.kit.buttons import Button, Tabs
from ui.kit.inputs import Field
from ui.kit.layout import across, at_most, down, empty_state, framed, scrolling
from ui.kit.page import MARGINS, Page, section
from ui.kit.rows import PAGE, Entry, Row, Rows, more_entry
from ui.kit.text import Label, Text
from ui.playbook.accounts import show_account
from ui.playbook.editor import LessonEditor
from ui.playbook.rows import lesson_row
from ui.session import Session


class PlaybookPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        words = self.words
        self._shown = dict.fromkeys(("proposed", "kept", "accounts"), PAGE)
        self.tabs = Tabs({name: words(f"ui.playbook.tab.{name}") for name in ("lessons", "accounts")})
        self.tabs.chosen.connect(self.refresh)
        self.search = Field(hint=words("ui.playbook.search"), name=words("ui.playbook.search"))
        self.search.setFixedWidth(190)
        self.search.textChanged.connect(self.refresh)
        self._rows = Rows(gap=6)
        self.header = across(
            Label(words("ui.command.playbook"), "title"), 16, self.tabs, ..., self.search, self._new(), margins=MARGINS
        )
        body = down(at_most(900, down(self._rows)), ..., margins=(28, 0, 28, 16))
        self.setLayout(down(self.header, (scrolling(body), 1), gap=0))

    def arrive(self, subject: str) -> None:
        """`subject` is a lesson to be shown alone."""
        if subject:
            self.tabs.show_value("lessons")
            self.search.setText(" ".join(self.desk.playbook.card(subject).lesson.advice.split())[:60])
        self.session.do(self.desk.playbook.prepare_search)
        super().arrive(subject)

    def refresh(self) -> None:
        entries = list(self._lessons() if self.tabs.value == "lessons" else self._accounts())
        self._rows.show_entries(entries or [self._empty()])

    def _new(self, look: str = "") -> Button:
        return Button(self.words("ui.playbook.write"), partial(LessonEditor, self.session), look)

    def _lessons(self) -> Iterator[Entry]:
        playbook, search = self.desk.playbook, self.search.text()
        for trouble in playbook.troubles():
            yield Entry(trouble.subject, trouble, partial(self._trouble_row, trouble))
        yield from self._section("proposed", playbook.proposed(search))
        yield from self._section("kept", list(islice(playbook.cards(search), self._shown["kept"] + 1)))

    def _section(self, name: str, cards: list[LessonCard]) -> Iterator[Entry]:
        if cards:
            yield Entry(name, None, lambda: framed(section(self.words(f"ui.playbook.{name}"), inset=2)))
        for card in cards[: self._shown[name]]:
            yield Entry(card.question or card.lesson.id, card, partial(lesson_row, self.session, card))
        yield from self._more(name, len(cards))

    def _accounts(self) -> Iterator[Entry]:
        wanted = fold(self.search.text()).strip()
        companies = sorted(self.desk.deals.companies().values(), key=lambda each: each.name)
        companies = [each for each in companies if wanted in fold(" ".join([each.name, *each.nicknames]))]
        deals: dict[str | None, list[str]] = {}
        for deal in self.desk.deals.all():
            deals.setdefault(deal.company, []).append(deal.name)
        for company in companies[: self._shown["accounts"]]:
            names = " · ".join(deals.get(company.id, []))
            yield Entry(company.id, (company, names), partial(self._account_row, company, names))
        yield from self._more("accounts", len(companies))

    def _more(self, name: str, count: int) -> Iterator[Entry]:
        def show_more() -> None:
            self._shown[name] += PAGE
            self.refresh()

        if count > self._shown[name]:
            yield more_entry(self.session, show_more)._replace(key=f"more {name}")

    def _account_row(self, company: Company, deals: str) -> Row:
        row = Row(self.session, company.name)
        row.offer(open=partial(show_account, self.session, company.id))
        row.lay_out("markdown", company.name, "", deals, row.button("open"))
        return row

    def _trouble_row(self, trouble: Item) -> Row:
        row = Row(self.session, trouble.title)
        row.offer(open=partial(open_outside, trouble.subject))
        row.lay_out("alert", trouble.title, "", trouble.reason, row.button("open"))
        return row

    def _empty(self) -> Entry:
        words, tab = self.words, self.tabs.value
        if self.search.text().strip():
            return Entry("no match", None, lambda: Text(words("ui.playbook.no_match"), "muted"))
        title, text = words(f"ui.playbook.no_{tab}"), words(f"ui.playbook.no_{tab}_text")
        return Entry(f"no {tab}", None, lambda: empty_state("playbook", title, text, self._first_step(tab)))

    def _first_step(self, tab: str) -> Button:
        if tab == "lessons":
            return self._new("primary")
        return Button(self.words("ui.command.new_deal"), partial(NewDealDialog, self.session), "primary")
