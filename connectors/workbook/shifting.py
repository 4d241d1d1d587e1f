"""What else must move when a row is inserted or removed. Removing an inserted row takes every move back."""

import re
from collections import defaultdict
from dataclasses import dataclass

from salesdesk.formats.package import Element, Package, local_name
from salesdesk.formats.workbooks.book import Book
from salesdesk.formats.workbooks.cells import Spot, cells_of, fill_in_addresses, formulas_of
from salesdesk.formats.workbooks.references import LAST_ROW, Area, address, area_of, copied, rewrite

_GROWING = ("dataValidation", "conditionalFormatting", "autoFilter", "table", "dimension", "ignoredError")
_FORMULAS = ("f", "formula", "formula1", "formula2", "calculatedColumnFormula", "totalsRowFormula")
_COUNTED = ("mergeCells", "dataValidations")
_NEVER_EMPTY = (*_COUNTED, "hyperlinks", "ignoredErrors", "protectedRanges", "conditionalFormattings", "sparklines")
_NOTE_ROW = re.compile(rb"(<\w+:Row>)(\d+)")
_NOTE_ANCHOR = re.compile(rb"(<\w+:Anchor>\s*(?:\d+,\s*){2})(\d+)(,\s*(?:\d+,\s*){3})(\d+)")


class InUse(Exception):
    """A formula or a chart refers to the very row that is to be removed."""


@dataclass(frozen=True)
class Shift:
    sheet: str
    row: int  # that is inserted, or removed
    by: int  # 1 or -1
    columns: range  # of the list
    records: frozenset[int]  # the numbers of its rows, beforehand

    def moved(self, row: int) -> int:
        return row + self.by if self.row <= row < LAST_ROW else row

    def area(self, area: Area, *, grows: bool) -> Area | None:
        """None if nothing is left of it. With `grows`, one that ends at the list's last row takes in the new row."""
        top, bottom = area.start.row, area.end.row
        if top is None or bottom is None:
            return area
        if self.by < 0:
            return None if top == bottom == self.row else area.with_rows(top - (top > self.row), self.moved(bottom))
        in_list = area.columns.start < self.columns.stop and self.columns.start < area.columns.stop
        grown = grows and in_list and bottom == self.row - 1
        return area.with_rows(self.moved(top), self.row if grown else self.moved(bottom))

    def areas(self, text: str, *, grows: bool) -> str:
        left = []
        for area in map(area_of, text.split()):
            if moved := self.area(area, grows=grows):
                shrunk = moved.start == moved.end and area.start != area.end
                left.append(str(moved.start if shrunk else moved))
        return " ".join(left)

    def formula(self, text: str, *, home: bool, row: int | None = None, floats: bool = False) -> str:
        """`home` if it is on the list's sheet, in `row`. One `floats` if it is a rule that is applied to many rows."""
        of_one_row = floats or (home and row in self.records)

        def change(sheet: str | None, area: Area) -> Area:
            if not (home if sheet is None else sheet.casefold() == self.sheet.casefold()):
                return area
            own = of_one_row and not area.end.row_fixed  # such as a running total
            lengthwise = len(area.rows) > 1 or len(area.columns) == 1 or len(self.records) == 1
            grows = lengthwise and not (own or area.single or area.start.column is None)
            if moved := self.area(area, grows=grows):
                return moved
            if own and floats:
                return area
            if own and row == self.row + 1 and self.row - 1 in self.records:  # as in "the number above, plus one"
                return area.with_rows(self.row - 1, self.row - 1)
            raise InUse

        return rewrite(text, change)


def shift_sheet(root: Element, shift: Shift) -> None:
    """The list's own sheet. A row that is to be removed must be out of it already."""
    _shift_formulas(root, shift, home=True)
    for (row, column), cell in list(cells_of(root)):
        if row >= shift.row:
            cell.set("r", address(row + shift.by, column))
    for line in root.iterfind("{*}sheetData/{*}row"):
        if (number := int(line.get("r"))) + shift.by > LAST_ROW:
            line.getparent().remove(line)
        elif number >= shift.row:
            line.set("r", str(number + shift.by))
    for page_break in root.iterfind("{*}rowBreaks/{*}brk"):
        page_break.set("id", str(shift.moved(int(page_break.get("id", 0)) + (shift.by > 0)) - (shift.by > 0)))
    for part in list(root):
        if local_name(part) not in ("sheetData", "sheetViews"):
            _shift_ranges(part, shift)


def shift_others(package: Package, book: Book, shift: Shift) -> None:
    """Every other part that refers to the sheet's cells, or lies over them."""
    home = book.parts[shift.sheet]
    for part in package.linked(home, "table", "comments", "threadedComment", "drawing", "pivotTable"):
        with package.editing(part) as root:
            _shift_ranges(root, shift)
    for part in package.linked(home, "vmlDrawing"):  # often not well-formed XML
        package.parts[part] = _shift_notes(package.parts[part], shift)
    for part in book.parts.values():
        if part != home and b"!" in package.parts[part]:
            with package.editing(part) as root:
                if root.find("{*}sheetData/{*}row/{*}c/{*}f") is not None:
                    fill_in_addresses(root)
                    _shift_formulas(root, shift, home=False)
                for element in root.iter(*(f"{{*}}{name}" for name in _FORMULAS)):
                    if element.text and local_name(element.getparent()) != "c":
                        element.text = shift.formula(element.text, home=False)
    for part in [book.part, *(name for name in package.parts if re.search(r"/charts/chart[^/]*\.xml$", name))]:
        with package.editing(part) as root:
            for element in root.iter("{*}definedName", "{*}f"):
                element.text = element.text and shift.formula(element.text, home=False)
    for part in package.linked(book.part, "pivotCacheDefinition"):
        with package.editing(part) as root:
            for source in root.iterfind("{*}cacheSource/{*}worksheetSource[@ref]"):
                if source.get("sheet") == shift.sheet:
                    source.set("ref", shift.areas(source.get("ref"), grows=True) or source.get("ref"))
    # Excel takes a stale order of calculation for damage, and quietly rebuilds a missing one.
    for part in package.linked(book.part, "calcChain"):
        package.remove(part, linked_from=book.part)


def unshare(formulas: list[tuple[Spot, Element, str]]) -> None:
    for _, formula, text in formulas:
        formula.text = text
        for attribute in ("t", "si", "ref"):
            formula.attrib.pop(attribute, None)


def _shift_formulas(root: Element, shift: Shift, *, home: bool) -> None:
    shared = defaultdict(list)
    for (row, column), formula, text in formulas_of(root):
        text = shift.formula(text, home=home, row=row)
        if home and formula.get("ref"):
            formula.set("ref", shift.areas(formula.get("ref"), grows=False))
        if formula.get("t") == "shared":
            shared[formula.get("si")].append(((shift.moved(row) if home else row, column), formula, text))
        elif text:
            formula.text = text
    for group in shared.values():
        (top, left), first, text = group[0]
        if first.text and all(copied(text, down=at[0] - top, right=at[1] - left) == own for at, _, own in group):
            first.text = text
        else:
            unshare(group)


def _shift_ranges(part: Element, shift: Shift) -> None:
    for element in list(part.iter("{*}*")):
        name, parent = local_name(element), element.getparent()
        if name in _FORMULAS and element.text:
            element.text = shift.formula(element.text, home=True, floats=True)
        elif name == "row" and local_name(parent) in ("from", "to"):  # a picture's corner, counted from 0
            element.text = str(_anchored(int(element.text), shift))
        elif name == "sqref":
            element.text = shift.areas(element.text, grows=local_name(parent) in _GROWING and bool(shift.records))
            if not element.text:
                _remove(parent)
        for attribute in ("ref", "sqref"):
            if element.get(attribute):
                grows = name in _GROWING and (attribute == "ref" or bool(shift.records))
                element.set(attribute, shift.areas(element.get(attribute), grows=grows))
                if not element.get(attribute) or (name == "mergeCell" and ":" not in element.get(attribute)):
                    _remove(element)


def _remove(element: Element) -> None:
    if (parent := element.getparent()) is None:
        raise InUse
    parent.remove(element)
    if local_name(parent) in _COUNTED and parent.get("count"):
        parent.set("count", str(len(parent)))
    if not len(parent) and local_name(parent) in _NEVER_EMPTY:
        _remove(parent)


def _anchored(index: int, shift: Shift) -> int:
    return index if shift.by < 0 and index + 1 == shift.row else shift.moved(index + 1) - 1


def _shift_notes(drawing: bytes, shift: Shift) -> bytes:
    def moved(index: bytes) -> bytes:
        return b"%d" % _anchored(int(index), shift)

    drawing = _NOTE_ROW.sub(lambda match: match[1] + moved(match[2]), drawing)
    return _NOTE_ANCHOR.sub(lambda match: match[1] + moved(match[2]) + match[3] + moved(match[4]), drawing)
