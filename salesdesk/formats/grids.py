"""Delimited text and workbooks as grids of cells, before any cell has a meaning."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from typing import Any

from salesdesk.formats import limits
from salesdesk.formats.text import decode
from salesdesk.formats.workbooks.references import column_of
from salesdesk.records.errors import Unreadable

Cell = str | int | float | bool | date | datetime | time | timedelta

DELIMITED = frozenset({".csv", ".tsv"})
WORKBOOKS = frozenset({".xlsx", ".xlsm", ".xls", ".ods"})

_SEPARATORS = ",\t;|"
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?[,;]*\n', re.IGNORECASE)
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d+)"[^<>/]*><[fvi]')
_FORMAT_WITH_UNIT = re.compile(rb'formatCode="(?=[^"]{0,200}[#0])[^"]{0,200}(?:0,[";_]|&quot;|&#|[$\\\x80-\xff])')
_UNPRINTABLE = re.compile(r"\x1b\[[0-9;]*m|\x00")  # what a terminal or a fixed-width export leaves in a cell
_LINES_SAMPLED = 60


@dataclass(frozen=True)
class Grid:
    """One sheet. `rows[0]` is what a spreadsheet shows as row 1; rows may differ in length."""

    name: str
    rows: list[list[Cell]]
    merged: dict[tuple[int, int], tuple[int, int]] = field(default_factory=dict)  # covered cell: the one that shows


def read_grids(suffix: str, data: bytes) -> list[Grid]:
    """The visible sheets of a file with this lower-case extension. Raises `Unreadable`."""
    with limits.parsing():
        return _workbook(data) if suffix in WORKBOOKS else [Grid("", _delimited(decode(data)))]


@contextmanager
def formatted_workbook(data: bytes) -> Iterator[Any]:
    """An .xlsx file through openpyxl, which is slower than calamine but gives each cell's number format."""
    import openpyxl

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about what a save would drop
        with closing(openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as book:
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs state them wrongly
            yield book


def read_number_formats(data: bytes, *, sheet: str, column: int) -> dict[int, str]:
    """One column's formats by row number, if this is an .xlsx file that has any format with a currency or a unit."""
    if not data.startswith(b"PK\x03\x04"):
        return {}
    with limits.parsing():
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            styles = package.read("xl/styles.xml") if "xl/styles.xml" in package.namelist() else b""
        if not _FORMAT_WITH_UNIT.search(styles):
            return {}
        with formatted_workbook(data) as book:
            rows = book[sheet].iter_rows(min_col=column + 1, max_col=column + 1)
            return {cell.row: cell.number_format for (cell,) in rows if cell.value is not None}


def cell_text(cell: Cell) -> str:
    """A cell on one line, with no trace of how the sheet stored it: 12 rather than 12.0."""
    match cell:
        case str():
            return " ".join(_UNPRINTABLE.sub("", cell).strip().splitlines()).replace("\t", " ").replace("\xa0", " ")
        case bool():
            return str(cell).upper()
        case float():
            return f"{cell:.15g}"
        case datetime():
            return f"{cell:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
        case _:
            return str(cell)


def _delimited(text: str) -> list[list[Cell]]:
    if hint := _SEPARATOR_HINT.match(text):
        separator, text = hint[1], text[hint.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _fit(text, candidate))
    csv.field_size_limit(limits.FILE_BYTES)
    rows: list[list[Cell]] = []
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != "\t", strict=True)
    try:
        for row in reader:
            rows.append(list(row))
            limits.check_grid(rows=len(rows), columns=len(row))
    except csv.Error as error:
        # Read leniently, a quotation mark that never closes would swallow the rows after it.
        raise Unreadable("files.open_quote", row=len(rows) + 1) from error
    return rows


def _fit(text: str, separator: str) -> int:
    """How many of the first lines agree on a width. `csv.Sniffer` fails on a title above the header."""
    lines = text[:200_000].split("\n")[:_LINES_SAMPLED]
    widths = [len(row) for row in csv.reader((line[:20_000] for line in lines), delimiter=separator) if len(row) > 1]
    return max((widths.count(width) * 1000 + width for width in widths), default=0)


def _workbook(data: bytes) -> list[Grid]:
    import python_calamine as calamine

    check_workbook(data)
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    except calamine.PasswordError as error:
        raise Unreadable("files.encrypted") from error
    grids = []
    for about in book.sheets_metadata:
        if about.visible == calamine.SheetVisibleEnum.Visible and about.typ == calamine.SheetTypeEnum.WorkSheet:
            sheet = book.get_sheet_by_name(about.name)
            bottom, right = sheet.end or (0, 0)
            limits.check_grid(rows=bottom + 1, columns=right + 1)
            merged = {
                (row, column): start
                for start, end in sheet.merged_cell_ranges or ()
                for row in range(start[0], min(end[0], bottom) + 1)
                for column in range(start[1], min(end[1], right) + 1)
                if (row, column) != start
            }
            grids.append(Grid(about.name, sheet.to_python(skip_empty_area=False), merged))
    if any(b' t="e"' in sheet for sheet in _sheet_parts(data)):
        _show_errors(data, grids)
    return grids


def _show_errors(data: bytes, grids: list[Grid]) -> None:
    """calamine gives #REF! and #DIV/0! as empty cells, and importing one would erase a value."""
    with formatted_workbook(data) as book:
        for grid in grids:
            for row, cells in zip(grid.rows, book[grid.name].iter_rows(), strict=False):
                for column, cell in enumerate(cells[: len(row)]):
                    if cell.data_type == "e":
                        row[column] = cell.value


def _sheet_parts(data: bytes) -> Iterator[bytes]:
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            yield from (package.read(part) for part in package.namelist() if part.startswith("xl/worksheets/"))


def check_workbook(data: bytes) -> None:
    """Refuses a workbook past the limits before it is loaded: one stray far cell makes a reader fill all memory."""
    limits.check_package(data)
    for sheet in _sheet_parts(data):
        rows = columns = 0
        for cell in _FILLED_CELL.finditer(sheet):
            rows, columns = max(rows, int(cell[2])), max(columns, column_of(cell[1].decode()) + 1)
            limits.check_grid(rows=rows, columns=columns)
