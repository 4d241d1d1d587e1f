"""The list in a sheet: its columns, and the rows that are records."""

import re
import zlib
from dataclasses import dataclass
from functools import cached_property

from connectors.workbook.headers import Roles, counter_column, id_column, recognise
from salesdesk.formats.grids import Cell, cell_text
from salesdesk.formats.sheets.tables import Table
from salesdesk.formats.sheets.vocabulary import narrow, says_nothing
from salesdesk.formats.workbooks.book import Sheet
from salesdesk.formats.workbooks.references import areas_in
from salesdesk.records.base import stable_id
from salesdesk.records.tables import CrmKind, Role

_NAMING: dict[CrmKind | None, tuple[Role, ...]] = {
    "company": ("name",),
    "contact": ("company", "name", "last_name", "first_name", "email"),
    "deal": ("company", "name"),
    "task": ("company", "deal", "title", "text"),
    "activity": ("company", "deal", "title", "at", "text"),
}
_COUNT = re.compile(r"\d{1,4}\.?")
_TABLE_TOTAL = re.compile(r"SUBTOTAL\(\d+,\w*\[")
_ARITHMETIC = re.compile(r"[\d\s.+\-*/()%]*")


@dataclass(frozen=True)
class Entry:
    number: int  # of its row
    label: str | None  # what the id column holds
    key: str  # made from what names it
    version: str
    marks: dict[int, int]  # a checksum of each typed cell, by one of its header


class SheetList:
    def __init__(self, sheet: Sheet, table: Table, kind: CrmKind | None, roles: Roles) -> None:
        self.sheet, self.table, self.kind, self.roles = sheet, table, kind, roles
        self.top = table.top + 1  # the number of the header's row
        labels = table.headers.labels
        self.columns = _headed(table)
        self.span = range(min(self.columns.values()), max(self.columns.values()) + 1)
        self._id, self._counter = id_column(labels, kind), counter_column(labels)
        self.numbering = [column for column in (self._id, self._counter) if column is not None]
        naming = _NAMING.get(kind, ())
        if kind == "task" and "text" not in roles:
            naming += ("due",)  # the same thing is often to be done again
        others = [column for column in self.columns.values() if column not in self.numbering]
        self.naming = [roles[role] for role in naming if role in roles] or others[:2]
        self._marks = {column: mark(label) for label, column in self.columns.items() if column in others}
        self.entries = [self._entry(number, cells) for number, cells in table.rows.items() if self._is_record(number)]

    @cached_property
    def calculated(self) -> dict[int, int]:
        """The columns that are formulas by design, each with the last row that has one. =1200000*4 is no design."""
        rows = [entry.number for entry in self.entries] or [self.top + 1]
        found = {}
        for column in self.span:
            formulas = [row for row in rows if not _ARITHMETIC.fullmatch(self.sheet.formulas.get((row, column), ""))]
            if len(formulas) * 2 > len(rows) and (len(formulas) > 1 or column not in self.roles.values()):
                found[column] = formulas[-1]
        return found

    def is_spare(self, row: int) -> bool:
        """Whether a row waits for its record: it holds nothing but a number, and formulas that are not totals."""
        typed = {column for column in self.sheet.typed(row) if column in self.span}
        numbers = all(re.search(r"\d$", cell_text(self.sheet.cell(row, column))) for column in typed)
        return typed <= set(self.numbering) and numbers and not self._is_total(row)

    def is_numbered(self, row: int) -> bool:
        return self.is_spare(row) and any(column in self.numbering for column in self.sheet.typed(row))

    def _is_record(self, row: int) -> bool:
        # A formula that looks up nothing gives 0 or an error.
        named = any(
            self.table.rows[row][column] != 0 and (row, column) not in self.sheet.errors
            for column in self.naming
            if cell_text(self.table.rows[row][column])
        )
        return named and not self._is_total(row)

    def _is_total(self, row: int) -> bool:
        """Also under a label that the importer does not know, as in a summary by stage beneath the list."""
        if any(self.top == area.rows[0] and row in area.rows for area in self.sheet.tables):
            return False
        if any(_TABLE_TOTAL.match(self.sheet.formulas.get((row, column), "")) for column in self.span):
            return True
        column = self.roles.get("amount", -1)
        formula = self.sheet.formulas.get((row, column), "")
        return any(
            name is None and not area.single and column in area.columns and row not in area.rows
            for name, area in areas_in(formula)
        )

    def _entry(self, row: int, cells: list[Cell]) -> Entry:
        formulas = self.sheet.formulas
        texts = {column: str(cells[column]) for column in self._marks}
        marks = {
            self._marks[column]: mark(text) for column, text in texts.items() if text and (row, column) not in formulas
        }
        email = _loosely(cells[self.roles["email"]]) if "email" in self.roles else ""
        key = [email] if "@" in email else [text for column in self.naming if (text := _loosely(cells[column]))]
        # Neither the order of the columns, nor an empty one, nor what a formula gives is a change by a person.
        return Entry(row, self._label(row), stable_id("row", *key), stable_id("v", sorted(marks.items())), marks)

    def _label(self, row: int) -> str | None:
        for column in self.numbering:
            text = narrow(cell_text(self.sheet.cell(row, column)))
            counts = column == self._counter and _COUNT.fullmatch(text)
            if not ((row, column) in self.sheet.formulas or says_nothing(text) or counts):
                return text
        return None


def list_in(sheet: Sheet) -> SheetList | None:
    found = recognise(sheet.grid)
    return SheetList(sheet, *found) if found and _headed(found[0]) else None


def mark(text: str) -> int:
    return zlib.crc32(text.encode())


def _headed(table: Table) -> dict[str, int]:
    return {label: column for column, label in enumerate(table.headers.labels) if table.headers.is_headed(column)}


def _loosely(cell: Cell) -> str:
    return "".join(narrow(cell_text(cell)).casefold().split())
