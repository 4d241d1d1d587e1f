"""A workbook's filled cells, and edits to them with the formulas that follow."""

import copy
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime

from salesdesk.formats.grids import Cell, cell_text
from salesdesk.formats.number_formats import exact, spell_number
from salesdesk.formats.office.cell_formats import is_time, read_moment, read_number, spell_moment, text_around
from salesdesk.formats.office.cell_styles import unseen_styles
from salesdesk.formats.office.container import is_signed, open_package, why_read_only
from salesdesk.formats.office.edits import Edit, check_blocks, differences, excerpt
from salesdesk.formats.office.recalculation import Calculator, recalculate
from salesdesk.formats.office.runs import Piece, rewritten, text_of
from salesdesk.formats.office.sheet_functions import Fault, Unknown
from salesdesk.formats.package import Element, add_child, local_name
from salesdesk.formats.workbooks.book import Book, Sheet
from salesdesk.formats.workbooks.cells import (
    Spot,
    cells_of,
    clear,
    looks_like_formula,
    own_string,
    set_text,
    store,
    unescaped,
)
from salesdesk.formats.workbooks.references import address
from salesdesk.formats.workbooks.styles import QUOTED, Style, restyle
from salesdesk.records.base import Note, note
from salesdesk.records.documents import Block, Contents
from salesdesk.records.errors import Problem


class Workbook:
    def __init__(self, data: bytes) -> None:
        self._package, _ = open_package(data)
        self._book = Book(self._package)
        self._calculator, self._unseen = Calculator(self._book), unseen_styles(self._book)
        self._shared: list[Element] = []
        blocks: list[Block] = []
        for page, name in enumerate(self._book.parts):
            sheet = self._book.sheet(name)
            spots = sorted({*sheet.formulas, *_filled(sheet)})
            check_blocks(len(blocks) + len(spots))
            blocks += filter(None, (self._block(sheet, page, spot) for spot in spots))
            blocks += self._drawn(sheet, page)
        self.contents = Contents(
            format="xlsx",
            blocks=tuple(blocks),
            pages=tuple(self._book.parts),
            signed=is_signed(self._package),
            read_only=why_read_only(self._package, restricted=self._book.reserved),
        )

    def apply(self, edits: Sequence[Edit]) -> tuple[bytes, list[Note]]:
        by_sheet: dict[str, dict[Spot, Edit]] = defaultdict(dict)
        for edit in edits:
            if edit.inserts:
                raise Problem("office.sheet_row")
            by_sheet[edit.block.table][edit.block.row + 1, edit.block.column] = edit
        flags: list[Note] = []
        for name, changes in by_sheet.items():
            sheet = self._book.sheet(name)
            with self._package.editing(sheet.part) as root:
                for spot, cell in cells_of(root):
                    if spot in changes:
                        flags += self._write(sheet, spot, cell, changes[spot].text)
        flags += recalculate(self._package, self._book, {name: list(spots) for name, spots in by_sheet.items()})
        return self._package.packed(), flags

    def _block(self, sheet: Sheet, page: int, spot: Spot) -> Block | None:
        value, formula, (row, column) = sheet.cell(*spot), sheet.formulas.get(spot), spot
        style = self._book.style(sheet.styles.get(spot, 0))
        if formula and self._calculator.is_in_doubt(sheet, spot):
            value = f"={formula}"
            with suppress(Unknown):
                result = self._calculator.value(sheet.name, spot)
                value = result.code if isinstance(result, Fault) else result if result is not None else ""
        value = self._dated(value, style)
        if not (text := _shown(value, style)).strip():
            return None
        return Block(
            id=f"{sheet.name}!{address(*spot)}",
            text=text,
            page=page,
            table=sheet.name,
            row=row - 1,
            column=column,
            number=exact(value) if isinstance(value, float) else None,
            formula=f"={formula}" if formula else "",
            fixed=formula is not None,
            hidden=sheet.name not in self._book.visible or self._unseen.hides(sheet, spot),
        )

    def _drawn(self, sheet: Sheet, page: int) -> Iterator[Block]:
        """Text boxes and charts' titles. A chart's figures are the cells themselves."""
        drawings = self._package.linked(sheet.part, "drawing")
        parts = [*drawings, *(chart for part in drawings for chart in self._package.linked(part, "chart"))]
        paragraphs = (each for part in parts for each in self._package.xml(part).iter("{*}p"))
        for number, paragraph in enumerate(paragraphs, 1):
            if (text := "".join(each.text or "" for each in paragraph.iter("{*}t"))).strip():
                hidden = sheet.name not in self._book.visible
                yield Block(id=f"{sheet.name}!drawing{number}", text=text, page=page, fixed=True, hidden=hidden)

    def _dated(self, value: Cell, style: Style) -> Cell:
        """A time of day, or the result of a formula, is still a bare count of days."""
        if isinstance(value, float) and (is_time(style.shown) or (style.is_date and value >= 1)):
            return self._book.moment(value) or value
        return value

    def _write(self, sheet: Sheet, spot: Spot, cell: Element, text: str) -> list[Note]:
        style, name = self._book.style(sheet.styles.get(spot, 0)), address(*spot)
        if sheet.protected and style.locked:
            raise Problem("office.locked_cell", cell=name, sheet=sheet.name)
        if any(spot[0] == table.rows[0] and spot[1] in table.columns for table in sheet.tables):
            raise Problem("office.table_header", cell=name)
        old = self._dated(sheet.cell(*spot), style)
        unfit = {"cell": name, "text": excerpt(text), "example": _shown(old, style)}
        if not text.strip():
            clear(cell)
        elif isinstance(old, datetime):
            if not (moment := read_moment(text.strip(), style.shown, old)) or moment < self._book.epoch:
                raise Problem("office.not_a_date", **unfit)
            store(cell, self._book.days(moment))
        elif isinstance(old, float):
            if (number := read_number(text, style.shown)) is None or abs(number) >= 10**15:
                raise Problem("office.not_a_number", **unfit)
            store(cell, float(number))
            if read_number(shown := _shown(float(number), style), style.shown) != number:
                return [note("office.rounded", cell=name, sheet=sheet.name, text=excerpt(text), shown=shown)]
        elif isinstance(old, bool) and text.strip().upper() in ("TRUE", "FALSE"):
            store(cell, text.strip().upper() == "TRUE")
        else:
            before, after = text_around(style.shown)
            self._write_text(cell, text.removeprefix(before).removesuffix(after))
        return []

    def _write_text(self, cell: Element, text: str) -> None:
        """Keeps the formatting of each word that stays."""
        if cell.get("t") == "s" and not self._shared:
            self._shared = self._package.xml(self._package.linked(self._book.part, "sharedStrings")[0]).findall("{*}si")
        source = self._shared[int(cell.findtext("{*}v"))] if cell.get("t") == "s" else cell.find("{*}is")
        string = own_string(cell)
        # Its reading (furigana) is left behind, as that was for the old words.
        string.extend(
            copy.deepcopy(each) for each in (() if source is None else source) if local_name(each) in ("t", "r")
        )
        pieces = [Piece(each, unescaped(each.text)) for each in string.iter("{*}t") if each.text]
        old = text_of(pieces)
        if not pieces:
            set_text(add_child(string, "t"), text)
        else:
            for piece, words in rewritten(pieces, list(differences(old, text))):
                set_text(piece.source, words)
        if looks_like_formula(text) and not looks_like_formula(old):
            restyle(self._package, self._book.styles_part, cell, QUOTED)


def _filled(sheet: Sheet) -> Iterator[Spot]:
    for row, cells in enumerate(sheet.grid.rows, 1):
        yield from ((row, column) for column, cell in enumerate(cells) if cell != "")


def _shown(value: Cell, style: Style) -> str:
    match value:
        case str():
            before, after = text_around(style.shown)
            return f"{before}{value}{after}" if value else ""
        case datetime():
            return spell_moment(value, style.shown if style.is_date or is_time(style.shown) else "yyyy/m/d")
        case float():
            return spell_number(value, style.shown)
        case _:
            return cell_text(value)
