"""Changes to one list, made in its sheet's XML. Saving through a spreadsheet library would drop what it cannot read."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

from connectors.workbook.lists import SheetList
from connectors.workbook.shifting import Shift, shift_others, shift_sheet, unshare
from salesdesk.formats.grids import Cell
from salesdesk.formats.package import Element, Package, add_child
from salesdesk.formats.workbooks.book import Book
from salesdesk.formats.workbooks.cells import (
    Spot,
    clear,
    fill_in_addresses,
    forget_result,
    formulas_of,
    looks_like_formula,
    own_string,
    set_text,
    store,
)
from salesdesk.formats.workbooks.references import address, area_of, copied
from salesdesk.formats.workbooks.results import Kept, ask_to_recalculate, forget_results
from salesdesk.formats.workbooks.styles import QUOTED, SHORT_DATE, Style, restyle


class Patch:
    def __init__(self, book: Book, listed: SheetList, package: Package, root: Element, kept: Kept) -> None:
        self._book, self._listed, self.package, self._root = book, listed, package, root
        self._data, self._kept = root.find("{*}sheetData"), kept
        self.written: list[Spot] = []

    def style(self, row: int, column: int) -> Style:
        return self._book.style(int(self._cell(row, column).get("s", 0)))

    def put(self, row: int, column: int, value: Cell) -> None:
        cell = self._cell(row, column)
        clear(cell)
        self.written.append((row, column))
        match value:
            case "":
                if not cell.get("s"):
                    cell.getparent().remove(cell)
            case str():
                set_text(add_child(own_string(cell), "t"), value)
                if looks_like_formula(value):
                    restyle(self.package, self._book.styles_part, cell, QUOTED)
            case date():
                if not self.style(row, column).is_date:
                    restyle(self.package, self._book.styles_part, cell, SHORT_DATE)
                store(cell, (value - self._book.epoch.date()).days)
            case int() | float():
                store(cell, value)

    def take_row(self, row: int) -> None:
        """One that is there already, though perhaps as no more than the empty row of an empty table."""
        for extent in self._root.iterfind("{*}dimension"):
            area = area_of(extent.get("ref"))
            extent.set("ref", str(area.with_rows(area.rows[0], max(area.rows[-1], row))))
        for part in self.package.linked(self._listed.sheet.part, "table"):
            with self.package.editing(part) as table:
                if row in area_of(table.get("ref")).rows:
                    table.attrib.pop("insertRow", None)

    def insert_row(self, row: int) -> None:
        """Beneath the last record, with its formats and the list's formulas."""
        shift = self._shift(row, 1)
        shift_sheet(self._root, shift)
        shift_others(self.package, self._book, shift)
        if row - 1 == self._listed.top:
            return
        above, line = self._row(row - 1), self._row(row)
        line.attrib.update({name: value for name, value in above.items() if name not in ("r", "hidden", "collapsed")})
        for cell in above.iterfind("{*}c[@s]"):
            if (column := _column(cell)) in self._listed.span:
                add_child(line, "c", r=address(row, column), s=cell.get("s"))
        for (source, column), formula, text in formulas_of(self._root):
            if self._listed.calculated.get(column) == source:
                cell = self._cell(row, column)
                self.written.append((row, column))
                new = add_child(cell, "f")
                new.text = copied(text, down=row - source)
                if formula.get("t") == "array":
                    new.attrib.update({"t": "array", "ref": address(row, column)})
        for merge in self._root.findall("{*}mergeCells/{*}mergeCell"):
            area = area_of(merge.get("ref"))
            if list(area.rows) == [row - 1] and area.columns[0] in self._listed.span:
                merges = merge.getparent()
                merges.append(copy.copy(merge))
                merges[-1].set("ref", str(area.with_rows(row, row)))
                merges.set("count", str(len(merges)))

    def remove_row(self, row: int) -> None:
        """Raises `InUse`."""
        self.outdate([(row, column) for column in self._listed.span])
        formulas = formulas_of(self._root)
        for spot, formula, text in formulas:
            if spot[0] > row and "ROW(" in text and spot not in self._kept(self._listed.sheet.name):
                forget_result(formula.getparent())
        led = {each.get("si") for spot, each, _ in formulas if spot[0] == row and each.text} - {None}
        unshare([found for found in formulas if found[1].get("si") in led])
        self._data.remove(self._row(row))
        shift = self._shift(row, -1)
        shift_sheet(self._root, shift)
        shift_others(self.package, self._book, shift)

    def clear_row(self, row: int, columns: list[int]) -> None:
        for column in columns:
            self.put(row, column, "")
        if not len(line := self._row(row)) and line.keys() == ["r"]:
            self._data.remove(line)

    def outdate(self, changed: list[Spot]) -> None:
        if changed:
            forget_results(self.package, self._book, (self._listed.sheet.name, self._root), changed, self._kept)

    def _shift(self, row: int, by: int) -> Shift:
        records = frozenset(entry.number for entry in self._listed.entries)
        return Shift(self._listed.sheet.name, row, by, self._listed.span, records)

    def _row(self, row: int) -> Element:
        before = 0
        for line in reversed(self._data):
            if (number := int(line.get("r", row + 1))) == row:
                return line
            if number < row:
                before = self._data.index(line) + 1
                break
        return add_child(self._data, "row", before, r=str(row))

    def _cell(self, row: int, column: int) -> Element:
        line = self._row(row)
        cells = {_column(cell): cell for cell in line.iterfind("{*}c")}
        if column in cells:
            return cells[column]
        cell = add_child(line, "c", sum(other < column for other in cells), r=address(row, column))
        # A cell that is not stored shows the style of its row, or else of its column.
        spans = self._root.iterfind("{*}cols/{*}col")
        of_column = (span.get("style") for span in spans if int(span.get("min")) <= column + 1 <= int(span.get("max")))
        if (style := line.get("s") or next(of_column, None)) not in (None, "0"):
            cell.set("s", style)
        return cell


@contextmanager
def patching(book: Book, listed: SheetList, kept: Kept) -> Iterator[Patch]:
    """`Patch.package` is complete once the block has ended. The book itself stays as it is."""
    package = book.package.copy()
    with package.editing(listed.sheet.part) as root:
        fill_in_addresses(root)
        yield (patch := Patch(book, listed, package, root, kept))
        patch.outdate(patch.written)
    ask_to_recalculate(package, book)


def _column(cell: Element) -> int:
    return area_of(cell.get("r")).columns[0]
