"""A chart's title and figures. They can be pointed at but not edited, since a workbook behind the chart holds them."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from decimal import Decimal

from salesdesk.formats.number_formats import exact, spell_number
from salesdesk.formats.office.edits import Edit
from salesdesk.formats.package import Element, first
from salesdesk.grammar.amounts import find_amounts
from salesdesk.records.base import Note, note
from salesdesk.records.documents import Block, Contents

_MARK = ".chart"
_FIGURE = re.compile(r"(\d+(?:,\d{3})*(?:\.\d+)?)( ?%)?")
_SCALES = (1_000, 10_000, 1_000_000, 100_000_000)  # a chart in thousands, 万, millions or 億


def chart_blocks(root: Element, place: str, *, page: int = 0, hidden: bool = False) -> Iterator[Block]:
    """Its titles, then a table with a column for each series and a row for each category."""
    table = f"{place}{_MARK}"
    for index, title in enumerate(root.iter("{*}title")):
        if (text := "".join(each.text or "" for each in title.iter("{*}t", "{*}v"))).strip():
            yield Block(id=f"{table}.title{index}", text=text, page=page, fixed=True, hidden=hidden)
    cells: dict[tuple[int, int], tuple[str, Decimal | None]] = {}
    for column, series in enumerate(root.iter("{*}ser"), 1):
        cells[0, column] = series.findtext("{*}tx//{*}v") or "", None
        for row, text, _ in _points(first(series.find("{*}cat"), series.find("{*}xVal"))):
            cells.setdefault((row, 0), (text, None))
        for row, text, number in _points(first(series.find("{*}val"), series.find("{*}yVal"))):
            cells[row, column] = text, number
    for (row, column), (text, number) in sorted(cells.items()):
        if text.strip():
            cell = Block(id=f"{table}.{row}.{column}", text=text, table=table, row=row, column=column, number=number)
            yield cell.model_copy(update={"page": page, "fixed": True, "hidden": hidden})


def _points(source: Element) -> Iterator[tuple[int, str, Decimal | None]]:
    if source is None:
        return
    number_format = source.findtext(".//{*}formatCode")
    for point in source.iter("{*}pt"):
        row, text = int(point.get("idx", 0)) + 1, point.findtext("{*}v") or ""
        try:
            number = float(text)
        except ValueError:
            number = math.nan
        if math.isfinite(number):
            yield row, spell_number(number, number_format or "General"), exact(number)
        else:
            yield row, text, None


def outdated_charts(edits: Sequence[Edit], after: Contents) -> list[Note]:
    """One for each figure that an edit took out of the text and a chart still shows."""
    charted = [block for block in after.blocks if _MARK in block.id and not block.hidden]
    flags = []
    for edit in edits if charted else ():
        gone = _figures(edit.block.text) - _figures(edit.text)
        for block in charted:
            figures = _figures(block.text) if block.number is None else {block.number}
            # A small number, such as a quantity, turns up in unrelated charts by chance.
            near = after.format == "pptx" and block.page == edit.block.page
            same = any(near or abs(figure) >= 100 for figure in figures & gone)
            if same or (block.number and any(block.number * scale in gone for scale in _SCALES)):
                flags.append(
                    note("office.old_chart_on_slide", figure=block.text, slide=block.page + 1)
                    if after.format == "pptx"
                    else note("office.old_chart", figure=block.text)
                )
    return flags


def _figures(text: str) -> set[Decimal]:
    figures = {mention.value for mention in find_amounts(text)}
    for digits, percent in _FIGURE.findall(unicodedata.normalize("NFKC", text)):
        figure = Decimal(digits.replace(",", ""))
        figures |= {figure, figure / 100} if percent else {figure}
    return figures
