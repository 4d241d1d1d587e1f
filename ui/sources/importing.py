"""The preview of a CRM export, where the person says what could not be recognised."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from salesdesk.desk.sheets import FIELDS, SUFFIXES, Mapping, Preview, PreviewColumn
from salesdesk.records.errors import Problem
from salesdesk.records.files import CrmRow, DealRow
from ui.errors import field_label, word_note
from ui.kit.buttons import Tabs
from ui.kit.dialog import Dialog
from ui.kit.form import as_typed, stage_labels
from ui.kit.inputs import Choice
from ui.kit.layout import across, down, framed, scrolling
from ui.kit.page import section
from ui.kit.rows import Entry, Rows
from ui.kit.table import Column, Table
from ui.kit.text import Label, Line
from ui.session import Session, Work


class ImportDialog(Dialog):
    def __init__(self, session: Session, path: Path, *, add_as_document: Work) -> None:
        super().__init__(session, session.words("ui.import.title", file=path.name))
        words = self.words
        self._path = path
        self._mapping = Mapping()
        self._preview = Preview()
        # What was once unclear stays in sight, so that its answer can be changed.
        self._stages: dict[str, None] = {}
        self._asks_dates = False
        self.kinds = Tabs({kind: words(f"ui.import.kind.{kind}") for kind in ("deal", "contact", "company")})
        self.kinds.chosen.connect(lambda kind: self._answer(kind=kind, columns={}))
        self._questions = Rows(gap=6)
        self._count = Label(words("ui.progress.reading"), "muted")
        self.rows: Table[CrmRow] = Table(
            words("ui.import.preview"),
            [
                Column(words("field.name"), 170, lambda row: row.name),
                Column(words("field.company"), 130, lambda row: getattr(row, "company", None) or ""),
                Column(words("ui.import.details"), 250, self._details, ink=lambda _: "muted"),
            ],
        )
        self._document = self.submits(words("ui.import.as_document"), add_as_document, "")
        self._document.hide()
        self.primary = self.submits(words("ui.import.go"), self._import)
        self.primary.setEnabled(False)
        questions = scrolling(down(self._questions, ..., margins=(0, 0, 8, 0)))
        questions.setFixedWidth(390)
        preview = down(10, section(words("ui.import.preview"), self._count, inset=0), self.rows)
        kinds = across(Label(words("ui.import.holds"), "muted"), self.kinds, ...)
        self.present(
            kinds, (across(questions, (preview, 1), gap=20), 1), extras=[self._document], width=1040, height=640
        )
        self._answer()

    def _answer(self, **answers: Any) -> None:
        self._mapping = Mapping.model_validate(self._mapping.model_dump() | answers)
        self.session.do(partial(self._look, self._mapping), failed=self.refuse)

    async def _look(self, mapping: Mapping) -> None:
        preview = await self.desk.sources.preview(self._path, mapping)
        if not isValid(self) or mapping is not self._mapping:
            return
        self._preview, problem = preview, preview.problem
        self._stages |= dict.fromkeys(preview.unknown_stages)
        self._asks_dates |= preview.dates_ambiguous
        self.kinds.show_value(preview.kind or mapping.kind or "deal")
        self._questions.show_entries(self._entries())
        self.rows.show_rows(preview.rows)
        key = "ui.import.count_skipping" if preview.skipped else "ui.import.count"
        self._count.say(self.words(key, count=preview.count, skipped=len(preview.skipped)))
        self.error.say(word_note(problem, self.words) if problem else "")
        self._document.setVisible(not preview.kind and self._path.suffix.lower() in SUFFIXES)
        assert self.primary
        self.primary.setEnabled(not problem and preview.count > 0)

    def _entries(self) -> Iterator[Entry]:
        def heading(name: str) -> Entry:
            return Entry(name, None, lambda: framed(down(10, section(self.words(f"ui.import.{name}"), inset=0))))

        if self._stages or self._asks_dates:
            yield heading("unclear")
        yield from (Entry(("stage", name), None, partial(self._stage_line, name)) for name in self._stages)
        if self._asks_dates:
            yield Entry("dates", None, self._dates_line)
        if self._preview.columns:
            yield heading("columns")
        for column in self._preview.columns:
            yield Entry(("column", column.header), (column, self.kinds.value), partial(self._column_line, column))

    def _line(self, title: str, detail: str, choice: Choice) -> QWidget:
        choice.setAccessibleName(title)
        choice.setFixedWidth(180)
        line = framed(across((down(Line(title), Line(detail, "small"), gap=0), 1), choice))
        line.setFocusProxy(choice)
        return line

    def _column_line(self, column: PreviewColumn) -> QWidget:
        fields = next(fields for kind, fields in FIELDS.items() if kind == self.kinds.value)
        labels = {field: field_label("job_title" if field == "title" else field, self.words) for field in fields}
        choice = Choice({"": self.words("ui.import.ignore")} | labels, column.field)

        def choose(field: str) -> None:
            others = {header: own for header, own in self._mapping.columns.items() if not field or own != field}
            self._answer(columns=others | {column.header: field}, kind=self.kinds.value)

        choice.committed.connect(choose)
        return self._line(column.header, " · ".join(column.samples), choice)

    def _stage_line(self, name: str) -> QWidget:
        choice = Choice({"": self.words("ui.choose")} | stage_labels(self.words))

        def choose(stage: str) -> None:
            stages = {**self._mapping.stages, name: stage}
            self._answer(stages={name: stage for name, stage in stages.items() if stage})

        choice.committed.connect(choose)
        return self._line(name, self.words("ui.import.which_stage"), choice)

    def _dates_line(self) -> QWidget:
        orders = {order: self.words(f"ui.import.{order}") for order in ("day-first", "month-first")}
        choice = Choice({"": self.words("ui.choose")} | orders)
        choice.committed.connect(lambda order: self._answer(dates=order or None))
        return self._line(self.words("ui.import.dates"), self.words("ui.import.dates_example"), choice)

    def _details(self, row: CrmRow) -> str:
        if isinstance(row, DealRow):
            currency = row.currency or self.desk.settings.profile.currency
            details = [
                self.words(f"stage.{row.stage}") if row.stage else "",
                self.words.amount(row.amount, currency) if row.amount is not None else "",
                self.words.day(row.close_date) if row.close_date else "",
            ]
        else:
            details = [as_typed(getattr(row, field, None)) for field in ("email", "title", "domains", "nicknames")]
        return " · ".join(filter(None, details))

    async def _import(self) -> None:
        counted = self._count.text()
        self._count.say(doing := self.words("ui.progress.importing"))
        try:
            with self.session.working(doing):
                imported = await self.desk.sources.import_sheets([self._path], self._mapping)
        finally:
            if isValid(self):
                self._count.say(counted)
        if imported.problems:
            _, cause = imported.problems[0]
            raise Problem(cause.key, **cause.values)
        self.session.tell(self.words("sources.imported", **{kind: imported.rows[kind] for kind in FIELDS}))
