"""Which of a workbook's cells cannot be seen, and which styles make them so."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from salesdesk.formats.office.colours import SMALLEST_POINTS, WHITE, Colour, Theme, blends, colour_of, lightened
from salesdesk.formats.package import Element, attribute
from salesdesk.formats.workbooks.book import Book, Sheet
from salesdesk.formats.workbooks.cells import Spot

_THEME = ("lt1", "dk1", "lt2", "dk2", *(f"accent{number}" for number in range(1, 7)))
_INDEXED = {"0": "black", "1": "white", "8": "black", "9": "white"}
_MAY_COVER_CELLS = re.compile(rb"""hidden\s*=|mergeCell|(?:ht|width)\s*=\s*["']0|\0""")  # a null byte means UTF-16


class Unseen(NamedTuple):
    """Styles by their index."""

    always: set[int]
    unless_shaded: set[int]  # white text, which shows where a table's style shades the cell

    def hides(self, sheet: Sheet, spot: Spot) -> bool:
        (row, column), style = spot, sheet.styles.get(spot, 0)
        if sheet.hides(spot) or style in self.always:
            return True
        return style in self.unless_shaded and not any(
            row in table.rows and column in table.columns for table in sheet.tables
        )


def hidden_cells(book: Book) -> dict[str, set[Spot]]:
    """Of each visible sheet that may have any. The others are not parsed."""
    unseen = unseen_styles(book)
    names = (
        name for name in book.visible if any(unseen) or _MAY_COVER_CELLS.search(book.package.parts[book.parts[name]])
    )
    return {
        sheet.name: {spot for spot in _spots(sheet) if unseen.hides(sheet, spot)} for sheet in map(book.sheet, names)
    }


def _spots(sheet: Sheet) -> Iterator[Spot]:
    return ((row, column) for row, cells in enumerate(sheet.grid.rows, 1) for column in range(len(cells)))


def unseen_styles(book: Book) -> Unseen:
    unseen = Unseen(set(), set())
    if not book.styles_part:
        return unseen
    root, theme = book.package.xml(book.styles_part), Theme(book.package, book.part)
    fonts, fills = (dict(enumerate(root.iterfind(f"{{*}}{name}s/{{*}}{name}"))) for name in ("font", "fill"))
    for index, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
        font, fill = fonts.get(int(style.get("fontId", 0))), fills.get(int(style.get("fillId", 0)))
        if font is None or fill is None:
            continue
        ink = _colour(font.find("{*}color"), theme)
        pattern = attribute(fill.find("{*}patternFill"), "patternType", "none")
        tiny = float(attribute(font.find("{*}sz"), "val", "11")) < SMALLEST_POINTS
        like_its_fill = pattern == "solid" and blends(ink, _colour(fill.find("*/{*}fgColor"), theme))
        if tiny or like_its_fill or book.style(index).shown == ";;;":
            unseen.always.add(index)
        elif pattern == "none" and fill.find("{*}gradientFill") is None and blends(ink, WHITE):
            unseen.unless_shaded.add(index)
    return unseen


def _colour(element: Element, theme: Theme) -> Colour | None:
    if element is None:
        return None
    slot, tint = int(element.get("theme", len(_THEME))), float(element.get("tint", 0))
    colour = (
        theme.named(_THEME[slot])
        if slot < len(_THEME)
        else colour_of(element.get("rgb") or _INDEXED.get(element.get("indexed")))
    )
    return colour and lightened(colour, times=1 - abs(tint), plus=max(tint, 0))
