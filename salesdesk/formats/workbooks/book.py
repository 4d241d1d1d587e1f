"""A workbook as it was saved: its sheets' values, and what the values alone do not show."""

import math
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property

from salesdesk.formats import limits
from salesdesk.formats.grids import Cell, Grid, cell_text
from salesdesk.formats.package import Element, Package, is_on, link_id, links_part
from salesdesk.formats.workbooks.cells import Spot, cells_of, formulas_of, string_of, unescaped
from salesdesk.formats.workbooks.references import Area, area_of, whole_reference
from salesdesk.formats.workbooks.styles import Style, read_styles
from salesdesk.formats.workbooks.tables import Table, in_cells, read_table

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
                kind, part = links[link_id(sheet)]
                if kind == "worksheet":
                    self.parts[sheet.get("name")] = part
                    self.visible += [sheet.get("name")] if sheet.get("state", "visible") == "visible" else []
            self._names = _defined_names(root)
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
                self._strings = [string_of(item) for part in strings for item in package.xml(part).iterfind("{*}si")]
                self._styles = read_styles(package, self.styles_part) if self.styles_part else []

    def sheet(self, name: str) -> Sheet:
        if name not in self._sheets:
            with limits.parsing():
                self._sheets[name] = self._read(name)
        return self._sheets[name]

    def style(self, index: int) -> Style:
        return self._styles[index] if index < len(self._styles) else Style()

    def moment(self, days: float) -> datetime | None:
        """What a cell's count of days stands for. None outside the calendar."""
        return self.epoch + timedelta(seconds=round(days * 86_400)) if 0 <= days < _LAST_DAY else None

    def days(self, moment: datetime) -> float:
        return (moment - self.epoch) / timedelta(days=1)

    def defined(self, name: str, sheet: str) -> str:
        """What a name stands for on that sheet. Empty if it is not defined."""
        return self._names.get((name.casefold(), sheet)) or self._names.get((name.casefold(), ""), "")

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
            return [string_of(each.find("{*}text")) for each in comments if row in area_of(each.get("ref")).rows]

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
        sheet.hidden_rows = {int(row.get("r")) for row in root.iterfind("{*}sheetData/{*}row") if _is_folded(row, "ht")}
        folded = (span for span in root.iterfind("{*}cols/{*}col") if _is_folded(span, "width"))
        sheet.hidden_columns = [range(int(span.get("min")) - 1, int(span.get("max"))) for span in folded]
        _note_formulas(sheet, root, values)
        _fill_grid(sheet, root, values)
        return sheet

    def _value(self, cell: Element, style: int) -> Cell:
        kind = cell.get("t")
        if kind == "inlineStr":
            return string_of(cell.find("{*}is"))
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
        is_day = self.style(style).is_date and number >= 1
        return (self.moment(number) or number) if is_day else number


def _defined_names(workbook: Element) -> dict[tuple[str, str], str]:
    """By the name in lower case and the sheet that it holds for, which is "" for the whole workbook."""
    sheets = {str(index): sheet.get("name") for index, sheet in enumerate(workbook.iterfind("{*}sheets/{*}sheet"))}
    return {
        (name.get("name").casefold(), sheets.get(name.get("localSheetId"), "")): name.text or ""
        for name in workbook.iter("{*}definedName")
    }


def _note_formulas(sheet: Sheet, root: Element, values: dict[Spot, Cell]) -> None:
    for spot, formula, text in formulas_of(root):
        sheet.formulas[spot], cell = text, formula.getparent()
        gives_empty_text = cell.get("t") == "str" and cell.find("{*}v") is not None
        if spot not in values and not gives_empty_text:
            sheet.uncalculated.add(spot)


def _fill_grid(sheet: Sheet, root: Element, values: dict[Spot, Cell]) -> None:
    """As far as any value or formula reaches. Arrays that spill and merged cells are cut off there."""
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


def _is_folded(line: Element, size: str) -> bool:
    return is_on(line, "hidden") or float(line.get(size, 1)) < 0.5


def _spots(area: Area, height: int, width: int) -> list[Spot]:
    rows = range(area.rows.start, min(area.rows.stop, height + 1))
    return [(row, column) for row in rows for column in range(area.columns.start, min(area.columns.stop, width + 1))]


def _validation(rule: Element) -> Validation:
    # One that lists another sheet's cells is kept in an extension, with elements in place of attributes.
    areas, formula = rule.get("sqref") or rule.findtext("{*}sqref") or "", rule.find("{*}formula1")
    text = "" if formula is None else "".join(formula.itertext()).strip().removeprefix("=")
    return Validation([area_of(area) for area in areas.split()], rule.get("type", ""), text)


def _table_area(table: Element) -> Area:
    area = area_of(table.get("ref"))
    return area.with_rows(area.rows[0], area.rows[-1] - int(table.get("totalsRowCount", 0)))
