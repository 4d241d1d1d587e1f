"""A number that is wider than its column shows as ####, on paper too."""

import unicodedata
from itertools import islice

from salesdesk.formats.package import Element, Package, attribute, is_on
from salesdesk.formats.workbooks.book import Book
from salesdesk.formats.workbooks.references import address, area_of
from salesdesk.records.base import Note, note
from salesdesk.records.documents import Block, Contents

_NAMED = 5


def cramped_cells(data: bytes, before: Contents, after: Contents) -> list[Note]:
    """Those whose figure has grown, and now needs more room than the cell has."""
    old = {block.id: block.text for block in before.blocks}
    grown = [
        block
        for block in after.blocks
        if block.number and not block.hidden and len(block.text) > len(old.get(block.id, ""))
    ]
    if not grown or not (book := Book(Package(data))).styles_part:
        return []
    styles = book.package.xml(book.styles_part)
    roots = {name: book.package.xml(book.parts[name]) for name in {block.table for block in grown}}
    cramped = (block for block in grown if _needed(book, styles, block) > _room(roots[block.table], block))
    return [
        note("office.too_narrow", cell=address(block.row + 1, block.column), sheet=block.table, text=block.text)
        for block in islice(cramped, _NAMED)
    ]


def _needed(book: Book, styles: Element, block: Block) -> float:
    """In digits of the workbook's default font, as a column's width is."""
    index = book.sheet(block.table).styles.get((block.row + 1, block.column), 0)
    style = styles.findall("{*}cellXfs/{*}xf")[index]
    if book.style(index).shown == "General" or is_on(style.find("{*}alignment"), "shrinkToFit"):
        return 0
    sizes = [float(attribute(font.find("{*}sz"), "val", "11")) for font in styles.iterfind("{*}fonts/{*}font")]
    digits = sum(
        0.5 if each in ",. ()-" else 2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in block.text
    )
    return digits * sizes[int(style.get("fontId", 0))] / sizes[0]


def _room(root: Element, block: Block) -> float:
    start = f"{address(block.row + 1, block.column)}:"
    merges = (each.get("ref") for each in root.iterfind("{*}mergeCells/{*}mergeCell"))
    columns = next((area_of(merge).columns for merge in merges if merge.startswith(start)), [block.column])
    usual = attribute(root.find("{*}sheetFormatPr"), "defaultColWidth", "9")
    spans = [
        (int(each.get("min")), int(each.get("max")), each.get("width", usual))
        for each in root.iterfind("{*}cols/{*}col")
    ]
    return sum(
        float(next((width for low, high, width in spans if low <= column + 1 <= high), usual)) for column in columns
    )
