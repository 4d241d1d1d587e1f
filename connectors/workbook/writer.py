"""The workbook as a CRM to write to. Each change is read back from the patched copy before that is saved."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from typing import TypeVar

from connectors.workbook.file import SavedMeanwhile
from connectors.workbook.lists import Entry, SheetList
from connectors.workbook.patching import Patch, patching
from connectors.workbook.reader import View, WorkbookCrm
from connectors.workbook.shifting import InUse
from salesdesk.formats.grids import cell_text
from salesdesk.formats.limits import CELL_CHARACTERS
from salesdesk.formats.workbooks.book import Book
from salesdesk.formats.workbooks.cells import (
    Spot,
)
from salesdesk.formats.workbooks.references import address
from salesdesk.ports import Conflict
from salesdesk.records.errors import Declined, Unavailable, Unreadable
from salesdesk.records.tables import Row, Selection, Value

_Result = TypeVar("_Result")
_TRIES = 3


class WorkbookWriter:
    def __init__(self, crm: WorkbookCrm) -> None:
        self._crm, self._file = crm, crm.file

    def create(self, of: Selection, values: Mapping[str, Value]) -> str:
        return self._in_turn(of, lambda view: self._create(view, of, values))

    def update(self, of: Selection, seen: Row, values: Mapping[str, Value]) -> None:
        self._in_turn(of, lambda view: self._update(view, of, seen, values))

    def settle(self, of: Selection, seen: Row, values: Mapping[str, Value]) -> None:
        """Every update is conditional."""

    def delete(self, of: Selection, seen: Row) -> None:
        self._in_turn(of, lambda view: self._delete(view, of, seen))

    def _in_turn(self, of: Selection, write: Callable[[View], _Result]) -> _Result:
        with self._crm.looking(closed=True), self._file.turn():
            for _ in range(_TRIES):
                book = self._file.book(surely=True)
                self._check_writable(book)
                with suppress(SavedMeanwhile):
                    return write(self._crm.view(book, of))
        raise Unavailable("workbook.busy", file=self._file.path.name)

    def _create(self, view: View, of: Selection, values: Mapping[str, Value]) -> str:
        listed, sheet = view.listed, view.listed.sheet
        identities = self._crm.identities(listed)
        row = (listed.entries[-1].number if listed.entries else listed.top) + 1
        waiting = listed.is_numbered(row) if listed.entries else listed.is_spare(row)
        if sheet.protected and not waiting:
            raise Declined("workbook.protected", sheet=sheet.name)
        values = {name: value for name, value in values.items() if value is not None}
        formulas = {column for at, column in sheet.formulas if at == row} if waiting else set(listed.calculated)
        with self._patching(view) as patch:
            if waiting:
                patch.take_row(row)
            else:
                patch.insert_row(row)
            for column in set(listed.numbering) - formulas - set(sheet.typed(row) if waiting else ()):
                if number := identities.next_number(listed, column):
                    patch.put(row, column, number)
            for name, value in values.items():
                if view.values(name).column in formulas:
                    raise Declined("workbook.formula", cell=_cell(listed, row, view.values(name).column))
                _put(patch, view, row, name, value)
        after, entry = self._checked(view, patch, of, row, values, others=listed.entries)
        if len(identities.twins(after.listed, entry)) > 1:
            raise Conflict
        self._file.save(after.book)
        return next(id_ for id_, each in self._crm.identities(after.listed).entries.items() if each.number == row)

    def _update(self, view: View, of: Selection, seen: Row, values: Mapping[str, Value]) -> None:
        listed, row = view.listed, self._as_seen(view, seen).number
        with self._patching(view) as patch:
            for name, value in values.items():
                _check_cell(view, row, name)
                _put(patch, view, row, name, value)
        others = [entry for entry in listed.entries if entry.number != row]
        after, entry = self._checked(view, patch, of, row, values, others=others)
        if len(twins := self._crm.identities(listed).twins(after.listed, entry)) > 1:
            twins.remove(row)
            raise Declined("workbook.name_taken", sheet=listed.sheet.name, row=twins[0])
        self._file.save(after.book)
        self._crm.identities(after.listed, renamed=(seen.id, row))

    def _delete(self, view: View, of: Selection, seen: Row) -> None:
        listed, sheet = view.listed, view.listed.sheet
        if not self._crm.identities(listed).survivor(seen.id):
            return
        row = self._as_seen(view, seen).number
        if sheet.protected:
            raise Declined("workbook.protected", sheet=sheet.name)
        typed, last = sheet.typed(row), listed.entries[-1].number
        in_form = row == last and listed.is_numbered(row + 1)
        filled = [*typed, *(column for at, column in sheet.formulas if at == row)]
        with self._patching(view) as patch:
            # Totals and tables need one row to refer to, and whatever stands beside the list is not the record's.
            if in_form or len(listed.entries) == 1 or any(column not in listed.span for column in filled):
                kept = listed.numbering if in_form else []
                patch.clear_row(row, [column for column in typed if column in listed.span and column not in kept])
            else:
                try:
                    if view.book.notes(sheet, row):
                        raise InUse
                    patch.remove_row(row)
                except InUse:
                    raise Declined("workbook.in_use", sheet=sheet.name, row=row) from None
        after = self._crm.view(Book(patch.package, view.book), of)
        _check_others(listed, [entry for entry in listed.entries if entry.number != row], after.listed.entries, row)
        self._file.save(after.book)
        self._crm.identities(after.listed)

    def _as_seen(self, view: View, seen: Row) -> Entry:
        identities = self._crm.identities(view.listed)
        if not (entry := identities.entries.get(seen.id)):
            raise Conflict
        if len(twins := identities.twins(view.listed, entry)) > 1:
            raise Declined("workbook.twins", sheet=view.listed.sheet.name, rows=", ".join(map(str, twins)))
        if entry.version != seen.version:
            raise Conflict
        return entry

    def _checked(
        self, view: View, patch: Patch, of: Selection, row: int, values: Mapping[str, Value], *, others: list[Entry]
    ) -> tuple[View, Entry]:
        after = self._crm.view(Book(patch.package, view.book), of)
        entry = next((entry for entry in after.listed.entries if entry.number == row), None)
        if not entry:
            raise Declined("workbook.no_record", sheet=view.listed.sheet.name)
        _check_others(view.listed, others, [each for each in after.listed.entries if each is not entry], row)
        for name in values:
            try:
                after.values(name).read(row)
            except Unreadable:
                raise Declined("workbook.unfit", cell=_cell(view.listed, row, view.values(name).column)) from None
        return after, entry

    @contextmanager
    def _patching(self, view: View) -> Iterator[Patch]:
        @cache
        def kept(name: str) -> set[Spot]:
            # Without its result, a name that is looked up from another sheet would be no name.
            if not (listed := self._crm.list_named(view.book, name)) or not (listed.kind or listed is view.listed):
                return set()
            columns = {*listed.roles.values(), *listed.naming, *(view.columns if listed is view.listed else ())}
            return {(entry.number, column) for entry in listed.entries for column in columns}

        try:
            with patching(view.book, view.listed, kept) as patch:
                yield patch
        except (ValueError, LookupError, SyntaxError) as error:  # in a part that only a write looks into
            raise Declined("workbook.not_understood", file=self._file.path.name) from error

    def _check_writable(self, book: Book) -> None:
        name = self._file.path.name
        if book.reserved:
            raise Declined("workbook.reserved", file=name)
        if any(part.startswith(("_xmlsignatures/", "xl/revisions/")) for part in book.package.parts):
            raise Declined("workbook.tracked", file=name)


def _check_cell(view: View, row: int, name: str) -> None:
    sheet, column = view.listed.sheet, view.values(name).column
    cell = _cell(view.listed, row, column)
    if (row, column) in sheet.formulas:
        raise Declined("workbook.formula", cell=cell)
    if (row - 1, column) in sheet.grid.merged:
        raise Declined("workbook.shared_cell", sheet=sheet.name, row=row)
    try:
        view.values(name).read(row)
    except Unreadable:
        raise Declined("workbook.unreadable", cell=cell, value=cell_text(sheet.cell(row, column))[:60]) from None


def _put(patch: Patch, view: View, row: int, name: str, value: Value) -> None:
    values = view.values(name)
    style, cell = patch.style(row, values.column), _cell(view.listed, row, values.column)
    if view.listed.sheet.protected and style.locked:
        raise Declined("workbook.protected", sheet=view.listed.sheet.name)
    if isinstance(value, str) and len(value.encode("utf-16-le", "surrogatepass")) > 2 * CELL_CHARACTERS:
        raise Declined("workbook.unfit", cell=cell)
    try:
        content = values.cell_for(value, style)
    except (ValueError, ArithmeticError):
        raise Declined("workbook.unfit", cell=cell) from None
    patch.put(row, values.column, content)


def _check_others(listed: SheetList, before: list[Entry], after: list[Entry], row: int) -> None:
    """A merged cell or a 〃 makes one cell speak for several rows."""
    if [(entry.key, entry.version) for entry in before] != [(entry.key, entry.version) for entry in after]:
        raise Declined("workbook.shared_cell", sheet=listed.sheet.name, row=row)


def _cell(listed: SheetList, row: int, column: int) -> str:
    return f"{listed.sheet.name}!{address(row, column)}"
