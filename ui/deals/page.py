"""One deal: its fields, its timeline, and the tasks, people and company around it."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from PySide6.QtGui import QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from salesdesk.records.asking import Pointer
from salesdesk.records.crm import Company, Deal
from salesdesk.records.errors import Problem
from salesdesk.records.proposals import DEAL_FIELDS
from ui import commands
from ui.changes.receipts import edit
from ui.deals.forgetting import forget
from ui.deals.people import add_contact, add_task, contact_row, task_row
from ui.deals.stakeholders import Stakeholders
from ui.deals.timeline import Timeline
from ui.documents.listing import document_entry
from ui.documents.reports import write_report
from ui.errors import field_label
from ui.kit.buttons import Button
from ui.kit.form import Form, as_typed, input_for, save_on_commit
from ui.kit.inputs import Choice, Field
from ui.kit.layout import across, down, framed, height_at, keep_room_for_bar, scrolling
from ui.kit.page import Page, section
from ui.kit.pointing import Subject, points
from ui.kit.rows import PAGE, Entry, Rows, remark_entry
from ui.session import Session

_TWO_COLUMNS_FROM = 860

Whose = Literal["deal", "company"]


class DealPage(Page):
    """It is built blank, ahead of need, and then given its deal by `open`. It never shows another."""

    deal: Deal

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session)
        words = self.words
        self.setParent(parent)  # now, since Qt styles every widget again whenever what holds it is moved
        self._company: Company | None = None
        self._of_company: list[QWidget] = []  # left out where the deal has no customer
        self.inputs: dict[tuple[Whose, str], Field | Choice] = {}
        self.pins: dict[str, Button] = {}
        self._tasks, self._contacts, self._documents = Rows(), Rows(), Rows()
        self.timeline, self.stakeholders = Timeline(session), Stakeholders(session)
        points(self, lambda: Subject(self.deal.name, lambda: Pointer(deal=self.deal.id), "deals"))
        back = Button(commands.hint("back", words), partial(session.go, "deals"), "icon", picture="back")
        name = self._input("deal", "name", Field(name=words("field.name"), look="title"))
        hand_over = partial(session.do, lambda: write_report(session, "handover", self.deal.id))
        self._left = down(
            self._deal_fields(),
            8,
            section(words("map.title")),
            self.stakeholders,
            8,
            section(words("ui.command.documents"), Button(words("ui.command.handover"), hand_over, "quiet")),
            self._documents,
            8,
            section(words("ui.deal.timeline")),
            self.timeline,
            ...,
            gap=6,
        )
        self._side = self._side_column()
        self._columns = across((self._left, 1), self._side, gap=24)
        content = down(across(back, name, gap=4), self._columns, ..., gap=14, margins=(18, 18, 22, 60))
        self.setLayout(down(area := scrolling(content, self)))
        keep_room_for_bar(area)
        self._show(self._tasks, [], "tasks")
        self._show(self._documents, [], "documents")

    def open(self, deal: Deal) -> None:
        self._show_record(deal)
        people = self.stakeholders
        above = self.timeline.y() + height_at(people, people.width()) - people.height()  # as the blank was laid out
        self.timeline.begin(deal.id, in_sight=self.height() - above)

    def refresh(self) -> None:
        try:
            deal = self.desk.deals.get(self.deal.id)
        except Problem:  # its making was undone
            self.session.go("deals")
            return
        self._show_record(deal)
        self.timeline.show_moments_of(deal.id)

    def _show_record(self, deal: Deal) -> None:
        session, deals = self.session, self.desk.deals
        self.deal = deal
        self._company = deals.company(deal.company)
        for part in self._of_company:
            if part.isHidden() == bool(self._company):
                part.setVisible(bool(self._company))
        for (whose, field), control in self.inputs.items():
            control.show_value(self._stored(whose, field))
        pinned = {str(field) for id_, field in deals.pins() if id_ == deal.id}
        for field, button in self.pins.items():
            button.setChecked(field in pinned)
        tasks = sorted(deals.tasks(deal.id), key=lambda task: (task.done, str(task.due)))
        contacts = deals.contacts(deal.company) if deal.company else []
        files = self.desk.documents.all(deal.id, older_versions=False)[:PAGE]
        self._show(self._tasks, [Entry(t.id, t, partial(task_row, session, t)) for t in tasks], "tasks")
        self._show(self._contacts, [Entry(c.id, c, partial(contact_row, session, c)) for c in contacts], "contacts")
        self._show(self._documents, [document_entry(session, file) for file in files], "documents")
        self.nicknames.show_value(self._nicknames())
        self.stakeholders.show_people_of(deal.id)

    def arrive(self, subject: str) -> None:
        self.setFocus()

    def paintEvent(self, event: QPaintEvent) -> None:
        self.timeline.fill()

    def resizeEvent(self, event: QResizeEvent) -> None:
        wide = self.width() >= _TWO_COLUMNS_FROM
        column = self._columns if wide else self._left  # where there is no room beside it, above the timeline
        if column.indexOf(self._side) < 0:
            (self._left if wide else self._columns).removeWidget(self._side)
            column.insertWidget(1, self._side)
        self._side.setFixedWidth(360 if wide else self.width() - 56)

    def _record(self, whose: Whose) -> Deal | Company | None:
        return self.deal if whose == "deal" else self._company

    def _stored(self, whose: Whose, field: str) -> str:
        return as_typed(getattr(self._record(whose), field, None))

    def _input(self, whose: Whose, field: str, control: Field | Choice | None = None) -> Field | Choice:
        if control is None:
            control = input_for(field, "", self.words)
            control.setAccessibleName(field_label(field, self.words))

        async def save(text: str) -> None:
            if record := self._record(whose):
                await edit(self.session, record.id, {field: text})
                self.session.look()

        save_on_commit(self.session, control, save, partial(self._stored, whose, field))
        self.inputs[whose, field] = control
        return control

    def _deal_fields(self) -> QWidget:
        form = Form(110)
        for field in sorted(DEAL_FIELDS, key=lambda field: field != "stage"):
            control = self._input("deal", field)
            points(control, partial(self._subject, field, control))
            line = across((control, 1), gap=6)
            if field == "amount":
                line.addWidget(currency := self._input("deal", "currency"))
                currency.setFixedWidth(64)
            pin = self.pins[field] = Button(self.words("ui.deal.pin"), partial(self._pin, field), "icon", picture="pin")
            pin.setCheckable(True)
            line.addWidget(pin)
            form.add(self.words(f"field.{field}"), line)
        return framed(down(form, margins=(16, 14, 10, 14)), "panel")

    def _subject(self, field: str, control: QWidget) -> Subject:
        pointer = Pointer.model_validate({"deal": self.deal.id, "field": str(field)})
        return Subject(self.words(f"field.{field}"), lambda: pointer, "deals", control)

    def _side_column(self) -> QWidget:
        session = self.session
        tasks = self._listed("tasks", self._tasks, "add_task", lambda: add_task(session, self.deal.id))
        contacts = framed(self._listed("contacts", self._contacts, "add_contact", self._add_contact))
        leave = Button(self.words("ui.forgetting.customer"), self._forget_customer, "quiet")
        self._of_company += contacts, leave
        return framed(down(tasks, contacts, self._company_fields(), across(..., leave), ..., gap=16))

    def _company_fields(self) -> QBoxLayout:
        form, words = Form(84), self.words
        for field in ("name", "domains", "nicknames"):
            control = self._input("company", field)
            self._of_company += control, form.add(field_label(field, words), control)
        form.add(words("field.resellers"), self._input("deal", "resellers"), words("ui.deal.resellers"))
        self.nicknames = Field(name=words("map.nicknames"))
        save_on_commit(
            self.session, self.nicknames, lambda text: self.desk.map.set_nicknames(self.deal.id, text), self._nicknames
        )
        form.add(words("map.nicknames"), self.nicknames, words("map.nicknames_advice"))
        return down(section(words("field.company")), down(form, margins=(11, 0, 6, 0)), gap=6)

    def _nicknames(self) -> str:
        return ", ".join(self.desk.map.nicknames(self.deal.id))

    def _listed(self, name: str, rows: Rows, adding: str, add: Callable[[], None]) -> QBoxLayout:
        button = Button(self.words(f"ui.deal.{adding}"), add, "icon", picture="plus")
        return down(section(self.words(f"ui.deal.{name}"), button), rows, gap=2)

    def _show(self, rows: Rows, entries: list[Entry], name: str) -> None:
        rows.show_entries(entries or [remark_entry("none", self.words(f"ui.deal.none.{name}"))])

    def _add_contact(self) -> None:
        if self._company:
            add_contact(self.session, self._company.id)

    def _forget_customer(self) -> None:
        if self._company:
            self.session.do(partial(forget, self.session, self._company.id))

    def _pin(self, field: str) -> None:
        pinned = self.pins[field].isChecked()

        def pin() -> None:
            self.desk.deals.pin(self.deal.id, field, pinned=pinned)
            self.session.tell(self.words("ui.told.pinned" if pinned else "ui.told.unpinned"))

        self.session.do(pin)
