"""Changes to a Word file's paragraphs and tables, made in its XML."""

import copy
import re
from collections.abc import Sequence

from salesdesk.formats.office.edits import Edit, Splice, cells_for, differences, excerpt
from salesdesk.formats.office.runs import Paragraph, rewritten, text_of, typical
from salesdesk.formats.office.word_markup import (
    children,
    continues_merge,
    grid_cells,
)
from salesdesk.formats.package import XML_SPACE, Element, add_child, attribute, local_name
from salesdesk.records.base import Note, note
from salesdesk.records.errors import Problem

# What would be lost with its paragraph, though it is not its text.
_CARRIED = (
    "drawing",
    "pict",
    "object",
    "sectPr",
    "footnoteReference",
    "endnoteReference",
    "footnoteRef",
    "endnoteRef",
    "commentReference",
    "del",
    "moveFrom",
)
_RANGES = ("bookmarkStart", "bookmarkEnd", "commentRangeStart", "commentRangeEnd", "permStart", "permEnd")
_NOT_COPIED = (
    "sectPr",
    "pageBreakBefore",
    "tblHeader",
    "vMerge",
    "vanish",
    "ins",
    "del",
    "moveFrom",
    "moveTo",
    "cellIns",
    "cellDel",
    "pPrChange",
    "rPrChange",
    "trPrChange",
    "tcPrChange",
)


def apply(edits: Sequence[tuple[Edit, list[Paragraph]]]) -> list[Note]:
    """Each edit comes with every copy of its paragraph. Raises `Problem`."""
    flags = []
    # From the end, so that what is added after one row or paragraph ends up in the order it was asked for.
    for edit, copies in reversed(edits):
        if not copies:
            raise Problem("office.fixed", text=excerpt(edit.block.text))
        for paragraph in copies:
            for text in reversed(edit.inserts):
                (_insert_row if edit.block.table else _insert_paragraph)(paragraph, text)
    for edit, copies in edits:
        for paragraph in copies:
            if edit.removed:
                _remove(paragraph, keep=bool(edit.block.table))
            elif edit.splices and paragraph.pieces:
                old = text_of(paragraph.pieces)
                flags += _replace(paragraph, edit.splices if old == edit.block.text else [*differences(old, edit.text)])
    return flags


def _replace(paragraph: Paragraph, splices: Sequence[Splice]) -> list[Note]:
    flags = []
    for piece, text in rewritten(paragraph.pieces, splices):
        run = piece.source.getparent()
        for control in run.iterancestors("{*}sdt"):
            _settle(control, run)
        at = run.index(piece.source)
        run.remove(piece.source)
        _write(run, at, text)
        if (ruby := next(run.iterancestors("{*}ruby"), None)) is not None:
            if any(each.text for each in ruby.iterfind("{*}rubyBase//{*}t")):
                reading = "".join(each.text or "" for each in ruby.iterfind("{*}rt//{*}t"))
                flags.append(note("office.old_reading", reading=reading))
            else:
                ruby.getparent().remove(ruby)
    return flags


def _settle(control: Element, run: Element) -> None:
    """A content control that has been typed in shows neither its prompt nor the date once picked for it."""
    for prompt in control.findall("{*}sdtPr/{*}showingPlcHdr"):
        prompt.getparent().remove(prompt)
        for style in run.findall("{*}rPr/{*}rStyle"):
            style.getparent().remove(style)
    for picked in control.iterfind("{*}sdtPr/{*}date"):
        picked.attrib.clear()


def _write(run: Element, at: int, text: str) -> None:
    for index, part in enumerate(filter(None, re.split(r"([\t\n])", text)), at):
        if part in ("\t", "\n"):
            add_child(run, "tab" if part == "\t" else "br", index)
        else:
            add_child(run, "t", index, **{XML_SPACE: "preserve"}).text = part


def _remove(paragraph: Paragraph, *, keep: bool) -> None:
    element = paragraph.element
    if keep or not _can_go(paragraph):
        _replace(paragraph, [Splice(0, len(text_of(paragraph.pieces)), "")] if paragraph.pieces else [])
        return
    for mark in list(element.iter(*(f"{{*}}{name}" for name in _RANGES))):
        element.addprevious(mark)
    element.getparent().remove(element)


def _can_go(paragraph: Paragraph) -> bool:
    element, own = paragraph.element, {piece.source for piece in paragraph.pieces}
    if (parent := element.getparent()) is None:
        return False
    marks = [attribute(mark, "fldCharType") for mark in element.iter("{*}fldChar")]
    before, after = (
        local_name(next(element.itersiblings("{*}p", "{*}tbl", "{*}sdt", preceding=back), parent))
        for back in (True, False)
    )
    return (
        marks.count("begin") == marks.count("end")
        and not any(local_name(each) in _CARRIED for each in element.iter())
        and all(each in own for each in element.iter("{*}t", "{*}br") if each.text or local_name(each) == "br")
        and bool({"p", "sdt"} & {before, after})  # two tables would join, and no part may be without a paragraph
        and (before != "tbl" or after in ("p", "sdt"))
    )


def _insert_paragraph(paragraph: Paragraph, text: str) -> None:
    model = paragraph.element
    new = _paragraph_like(model, typical(paragraph.pieces).source.getparent() if paragraph.pieces else None, text)
    # A plain-text control holds one paragraph only.
    control = next((each for each in model.iterancestors("{*}sdt") if each.find("{*}sdtPr/{*}text") is not None), model)
    control.addnext(new)
    if (section := model.find("{*}pPr/{*}sectPr")) is not None:
        new[0].append(section)  # it marks the section's last paragraph


def _paragraph_like(model: Element, run: Element, text: str) -> Element:
    new = _like(model, "pPr")
    if text:
        written = add_child(new, "r")
        if run is not None and run.tag == written.tag:
            written.extend(_like(run, "rPr"))
        _write(written, len(written), text)
    return new


def _insert_row(paragraph: Paragraph, text: str) -> None:
    row = next(paragraph.element.iterancestors("{*}tr"))
    rows = list(children(next(row.iterancestors("{*}tbl")), "tr"))
    below = next(map(grid_cells, rows[rows.index(row) + 1 :]), {})
    # A new first row under the header should look like the other rows.
    headed = row is rows[0] and below.keys() == grid_cells(row).keys()
    model = rows[1] if headed else row
    new, cells = _like(model, "tblPrEx", "trPr"), grid_cells(model)
    for (column, cell), words in zip(cells.items(), cells_for(text, len(cells)), strict=True):
        covered = column in below and continues_merge(below[column])
        if covered and words.strip():
            raise Problem("office.merged_cell", text=excerpt(words))
        new.append(made := _like(cell, "tcPr", keep="vMerge" if covered else ""))
        for merge in made.iterfind("{*}tcPr/{*}vMerge"):
            merge.attrib.clear()
        line = next(children(cell, "p"), paragraph.element)
        made.append(_paragraph_like(line, line.find(".//{*}r[{*}t]"), words))
    row.addnext(new)


def _like(model: Element, *properties: str, keep: str = "") -> Element:
    """An empty element with the model's formatting, but none of its ids or tracked changes."""
    new = model.makeelement(model.tag, nsmap={model.prefix: model.nsmap[model.prefix]})
    new.extend(copy.deepcopy(child) for child in model if local_name(child) in properties)
    for each in [each for each in new.iter() if local_name(each) in _NOT_COPIED and local_name(each) != keep]:
        each.getparent().remove(each)
    return new
