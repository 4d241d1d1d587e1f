"""A workbook as it was saved: its sheets' values, and what the values alone do not show."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property

from salesdesk.formats import limits
from salesdesk.formats.grids import Cell, Grid, cell_text
from salesdesk.formats.package import Element, Package, is_on, links_part
from salesdesk.formats.workbooks.references import Area, address, area_of, column_of, copied, whole_reference
from salesdesk.formats.workbooks.styles import Style, read_styles
from salesdesk.formats.workbooks.tables import Table, in_cells, read_table

Spot = tuple[int, int]  # a row from 1, and a column from 0

_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
# What XML cannot hold or would turn into a line feed, and text that only looks like the escape for those.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_LAST_DAY = 2_957_000  # in the year 9999, from either epoch


@dataclass(frozen=True)
class Validation:
    areas: list[Area]
    type: str
    formula: str


@dataclass(eq=False)
class Sheet:
    name: str
    part: str
    grid: Grid
    protected: bool
    validations: list[Validation]
    tables: list[Area]  # Excel's own tables, without their rows of totals
    formulas: dict[Spot, str] = field(default_factory=dict)  # "" where an array spills into the cell
    errors: set[Spot] = field(default_factory=set)
    styles: dict[Spot, int] = field(default_factory=dict)
    uncalculated: set[Spot] = field(default_factory=set)  # formulas with no stored result
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: list[range] = field(default_factory=list)

    def hides(self, spot: Spot) -> bool:
        row, column = spot
        covered = (row - 1, column) in self.grid.merged
        return covered or row in self.hidden_rows or any(column in span for span in self.hidden_columns)

    def cell(self, row: int, column: int) -> Cell:
        cells = self.grid.rows[row - 1] if row <= len(self.grid.rows) else []
        return cells[column] if column < len(cells) else ""

    def typed(self, row: int) -> list[int]:
        """The columns in which the row holds something other than a formula."""
        cells = self.grid.rows[row - 1] if row <= len(self.grid.rows) else []
        return [column for column, cell in enumerate(cells) if str(cell).strip() and (row, column) not in self.formulas]


class Book:
    """Sheets are parsed on first use, or taken from `earlier` if they are the same there. Raises `Unreadable`."""

    def __init__(self, package: Package, earlier: "Book | None" = None) -> None:
        self.package = package
        with limits.parsing():
            (self.part,) = package.linked("", "officeDocument")
            root, links = package.xml(self.part), package.links(self.part)
            self.epoch = datetime.fromisoformat(
                "1904-01-01" if is_on(root.find("{*}workbookPr"), "date1904") else "1899-12-30"
            )
            self.parts: dict[str, str] = {}  # by the sheet's name
            self.visible: list[str] = []
            for sheet in root.find("{*}sheets").iterfind("{*}sheet"):
                kind, part = links[next(value for name, value in sheet.items() if name.endswith("}id"))]
                if kind == "worksheet":
                    self.parts[sheet.get("name")] = part
                    self.visible += [sheet.get("name")] if sheet.get("state", "visible") == "visible" else []
            order = [sheet.get("name") for sheet in root.iterfind("{*}sheets/{*}sheet")]
            scopes = {str(index): name for index, name in enumerate(order)}
            self._scoped = {
                (name.get("name").casefold(), scopes.get(name.get("localSheetId"), "")): name.text or ""
                for name in root.iter("{*}definedName")
            }
            sharing = root.find("{*}fileSharing")
            self.reserved = sharing is not None and bool({"reservationPassword", "hashValue"} & set(sharing.keys()))
            self.styles_part = next(iter(package.linked(self.part, "styles")), None)
            strings = package.linked(self.part, "sharedStrings")
            self._common = [self.epoch, *(package.parts.get(part or "") for part in (*strings, self.styles_part))]
            self._sheets: dict[str, Sheet] = {}
            if earlier and earlier._common == self._common:
                self._strings: list[str] = earlier._strings
                self._styles: list[Style] = earlier._styles
                self._sheets = {
                    name: sheet
                    for name, sheet in earlier._sheets.items()
                    if self._source(name) == earlier._source(name)
                }
            else:
                self._strings = [_text(item) for part in strings for item in package.xml(part).iterfind("{*}si")]
                self._styles = read_styles(package, self.styles_part) if self.styles_part else []

    def sheet(self, name: str) -> Sheet:
        if name not in self._sheets:
            with limits.parsing():
                self._sheets[name] = self._read(name)
        return self._sheets[name]

    def style(self, index: int) -> Style:
        return self._styles[index] if index < len(self._styles) else Style()

    def defined(self, name: str, sheet: str) -> str:
        """What a name stands for on that sheet. Empty if it is not defined."""
        return self._scoped.get((name.casefold(), sheet)) or self._scoped.get((name.casefold(), ""), "")

    def in_cells(self, formula: str, row: int) -> str:
        """With references to cells in place of those to a table's columns."""
        return in_cells(formula, row, self._tables) if "[" in formula else formula

    @cached_property
    def _tables(self) -> dict[str, Table]:
        parts = ((name, table) for name, part in self.parts.items() for table in self.package.linked(part, "table"))
        roots = ((name, self.package.xml(table)) for name, table in parts)
        return {root.get("displayName", "").casefold(): read_table(name, root) for name, root in roots}

    def offered(self, sheet: Sheet, formula: str) -> list[str]:
        """A drop-down's entries. Empty where only Excel could work them out, as with INDIRECT."""
        formula = self.defined(formula, sheet.name) or formula
        if formula.startswith('"'):
            entries = formula[1:-1].replace('""', '"').split(",")
        elif (found := whole_reference(formula)) and (found[0] or sheet.name) in self.parts:
            rows, area = self.sheet(found[0] or sheet.name).grid.rows, found[1]
            cut = slice(area.columns.start, area.columns.stop)
            entries = [cell_text(cell) for row in rows[area.rows.start - 1 : area.rows.stop - 1] for cell in row[cut]]
        else:
            entries = []
        return list(dict.fromkeys(filter(None, map(str.strip, entries))))

    def notes(self, sheet: Sheet, row: int) -> list[str]:
        """The comments on a row's cells."""
        with limits.parsing():
            parts = self.package.linked(sheet.part, "comments")
            comments = [each for part in parts for each in self.package.xml(part).iter("{*}comment")]
            return [_text(each.find("{*}text")) for each in comments if row in area_of(each.get("ref")).rows]

    def _source(self, name: str) -> list[str | bytes | None]:
        part = self.parts.get(name, "")
        parts = (part, links_part(part), *self.package.linked(part, "table"))
        return [part, *map(self.package.parts.get, parts)]

    def _read(self, name: str) -> Sheet:
        part = self.parts[name]
        root = self.package.xml(part)
        sheet = Sheet(
            name,
            part,
            Grid(name, []),
            protected=is_on(root.find("{*}sheetProtection"), "sheet"),
            validations=[_validation(each) for each in root.iter("{*}dataValidation")],
            tables=[_table_area(self.package.xml(table)) for table in self.package.linked(part, "table")],
        )
        values: dict[Spot, Cell] = {}
        for spot, cell in cells_of(root):
            if style := int(cell.get("s", 0)):
                sheet.styles[spot] = style
            if len(cell) and (value := self._value(cell, style)) != "":
                values[spot] = value
                if cell.get("t") == "e":
                    sheet.errors.add(spot)
        formulas = formulas_of(root)
        sheet.formulas = {spot: text for spot, _, text in formulas}
        for spot, formula, _ in formulas:
            cell = formula.getparent()
            if spot not in values and (cell.get("t") != "str" or cell.find("{*}v") is None):
                sheet.uncalculated.add(spot)
        sheet.hidden_rows = {int(row.get("r")) for row in root.iterfind("{*}sheetData/{*}row") if _is_folded(row, "ht")}
        folded = (span for span in root.iterfind("{*}cols/{*}col") if _is_folded(span, "width"))
        sheet.hidden_columns = [range(int(span.get("min")) - 1, int(span.get("max"))) for span in folded]
        height, width = (max((spot[axis] for spot in (*values, *sheet.formulas)), default=0) for axis in (0, 1))
        limits.check_grid(rows=height, columns=width + 1)
        sheet.grid.rows.extend([""] * (width + 1) for _ in range(height))
        for (row, column), value in values.items():
            sheet.grid.rows[row - 1][column] = value
        for formula in root.iterfind("{*}sheetData/{*}row/{*}c/{*}f[@ref]"):
            if formula.get("t") != "shared":
                for spot in _spots(area_of(formula.get("ref")), height, width):
                    if spot not in sheet.formulas and spot not in values:
                        sheet.uncalculated.add(spot)
                    sheet.formulas.setdefault(spot, "")
        for merge in root.iterfind("{*}mergeCells/{*}mergeCell"):
            spots = [(row - 1, column) for row, column in _spots(area_of(merge.get("ref")), height, width)]
            sheet.grid.merged.update((spot, spots[0]) for spot in spots[1:])
        return sheet

    def _value(self, cell: Element, style: int) -> Cell:
        kind = cell.get("t")
        if kind == "inlineStr":
            return _text(cell.find("{*}is"))
        text: str | None = cell[0].text if cell[0].tag.endswith("}v") else cell.findtext("{*}v")
        if not text:
            return ""
        match kind:
            case "s":
                return self._strings[int(text)]
            case "b":
                return text in ("1", "true")
            case "str" | "e":
                return unescaped(text)
        try:
            if kind == "d":
                return datetime.fromisoformat(text).replace(tzinfo=None)
            number = float(text)
        except ValueError:
            return text
        if not math.isfinite(number):  # some programs write NaN
            return text
        if self.style(style).is_date and 1 <= number < _LAST_DAY:
            return self.epoch + timedelta(seconds=round(number * 86_400))
        return number


def cells_of(root: Element) -> Iterator[tuple[Spot, Element]]:
    """A sheet's cells. Rows and cells that leave out their address, as they may, are given it."""
    number = 0
    for row in root.find("{*}sheetData").iterfind("{*}row"):
        number, column = int(row.get("r", number + 1)), -1
        row.set("r", str(number))
        for cell in row.iterchildren("{*}c"):
            if name := cell.get("r"):
                column = column_of(name.rstrip("0123456789"))
            else:
                column += 1
                cell.set("r", address(number, column))
            yield (number, column), cell


def formulas_of(root: Element) -> list[tuple[Spot, Element, str]]:
    """Each formula in full, though Excel stores one that was filled down only in its first cell."""
    found = []
    for formula in root.iterfind("{*}sheetData/{*}row/{*}c/{*}f"):
        area = area_of(formula.getparent().get("r"))
        found.append(((area.rows[0], area.columns[0]), formula, formula.text or ""))
    shared = {each.get("si"): (spot, text) for spot, each, text in found if text and each.get("t") == "shared"}
    for index, (spot, formula, text) in enumerate(found):
        if not text and formula.get("si") in shared:
            (row, column), text = shared[formula.get("si")]
            found[index] = spot, formula, copied(text, down=spot[0] - row, right=spot[1] - column)
    return found


def _is_folded(line: Element, size: str) -> bool:
    return is_on(line, "hidden") or float(line.get(size, 1)) < 0.5


def _spots(area: Area, height: int, width: int) -> list[Spot]:
    rows = range(area.rows.start, min(area.rows.stop, height + 1))
    return [(row, column) for row in rows for column in range(area.columns.start, min(area.columns.stop, width + 1))]


def _text(item: Element) -> str:
    """Without the reading (furigana) that Japanese Excel keeps beside whatever was typed."""
    runs = () if item is None else item.iter("{*}t")
    return "".join(unescaped(run.text or "") for run in runs if not run.getparent().tag.endswith("}rPh"))


def escaped(text: str) -> str:
    return _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def _validation(rule: Element) -> Validation:
    # One that lists another sheet's cells is kept in an extension, with elements in place of attributes.
    areas, formula = rule.get("sqref") or rule.findtext("{*}sqref") or "", rule.find("{*}formula1")
    text = "" if formula is None else "".join(formula.itertext()).strip().removeprefix("=")
    return Validation([area_of(area) for area in areas.split()], rule.get("type", ""), text)


def _table_area(table: Element) -> Area:
    area = area_of(table.get("ref"))
    return area.with_rows(area.rows[0], area.rows[-1] - int(table.get("totalsRowCount", 0)))
