"""Changes to a slide's paragraphs and tables, made in its XML."""

import copy
from collections.abc import Sequence

from salesdesk.formats.office.edits import Edit, cells_for, excerpt
from salesdesk.formats.office.runs import Paragraph, rewritten, typical
from salesdesk.formats.package import Element, add_child, first, is_on, local_name
from salesdesk.records.errors import Problem


def apply(edits: Sequence[tuple[Edit, Paragraph]]) -> None:
    """Raises `Problem`."""
    # From the end, so that what is added after one row or paragraph ends up in the order it was asked for.
    for edit, (element, pieces) in reversed(edits):
        for text in reversed(edit.inserts):
            if edit.block.table:
                _insert_row(next(element.iterancestors("{*}tr")), text)
            else:
                element.addnext(_paragraph_like(element, typical(pieces).source, text))
                _renumber_animations(element, 1)
    for edit, (element, pieces) in edits:
        whole = len(pieces) == sum(1 for _ in element.iter("{*}t", "{*}br"))
        if edit.removed and whole and not edit.block.table and len(element.getparent().findall("{*}p")) > 1:
            _renumber_animations(element, -1)
            element.getparent().remove(element)
            continue
        for piece, text in rewritten(pieces, edit.cuts):
            _write(element, element.index(piece.source), piece.source.find("{*}rPr"), text)
            element.remove(piece.source)


def _write(paragraph: Element, at: int, formatting: Element, text: str) -> None:
    for number, line in reversed(list(enumerate(text.split("\n")))):
        for name in ["r"] * bool(line) + ["br"] * bool(number):
            run = add_child(paragraph, name, at)
            if formatting is not None:
                add_child(run, "rPr", **formatting.attrib).extend(map(copy.deepcopy, formatting))
            if name == "r":
                add_child(run, "t").text = line


def _paragraph_like(model: Element, run: Element, text: str) -> Element:
    new: Element = copy.deepcopy(model)
    new[:] = [child for child in new if local_name(child) in ("pPr", "endParaRPr")]
    formatting = first(None if run is None else run.find("{*}rPr"), model.find("{*}endParaRPr"))
    _write(new, len(new.findall("{*}pPr")), formatting, text)
    for link in list(new.iter("{*}hlinkClick", "{*}hlinkMouseOver")):
        link.getparent().remove(link)
    return new


def _insert_row(row: Element, text: str) -> None:
    below = next(row.itersiblings("{*}tr"), None)
    under = [] if below is None else below.findall("{*}tc")
    # A new first row under the header should look like the other rows.
    headed = below is not None and next(row.itersiblings("{*}tr", preceding=True), None) is None
    new: Element = copy.deepcopy(below if headed else row)
    new[:] = cells = new.findall("{*}tc")  # without the row's id
    texts = iter(cells_for(text, sum(not is_on(cell, "hMerge") for cell in cells)))
    for column, cell in enumerate(cells):
        words = "" if is_on(cell, "hMerge") else next(texts)
        for name in ("rowSpan", "vMerge", "id"):
            cell.attrib.pop(name, None)
        if column < len(under) and is_on(under[column], "vMerge"):
            if words.strip():
                raise Problem("office.merged_cell", text=excerpt(words))
            cell.set("vMerge", "1")
            above = (each.findall("{*}tc")[column] for each in (row, *row.itersiblings("{*}tr", preceding=True)))
            top = next(each for each in above if not is_on(each, "vMerge"))
            top.set("rowSpan", str(int(top.get("rowSpan", 1)) + 1))
        for body in cell.iterfind("{*}txBody[{*}p]"):
            line = _paragraph_like(body.find("{*}p"), body.find("{*}p/{*}r"), words)
            body[:] = [*(child for child in body if local_name(child) != "p"), line]
    row.addnext(new)


def _renumber_animations(paragraph: Element, by: int) -> None:
    """Effects name paragraphs by their position. This one is being removed, or has gained one after it."""
    body = paragraph.getparent()
    position, name = body.findall("{*}p").index(paragraph), body.getparent().find("*/{*}cNvPr")
    if name is None:
        return
    targets = (each for each in paragraph.getroottree().iter("{*}spTgt") if each.get("spid") == name.get("id"))
    for span in (span for target in targets for span in target.iterfind("{*}txEl/{*}pRg")):
        start, end = int(span.get("st")), int(span.get("end"))
        if by < 0 and start == end == position:
            raise Problem("office.animated", text=excerpt("".join(paragraph.itertext())))
        span.set("st", str(start + by * (start > position)))
        span.set("end", str(end + by * (end > position or (by < 0 and end == position))))
