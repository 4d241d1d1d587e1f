"""Opens a file in its format, and sees an edit through: planned, made, opened again and compared."""

from collections.abc import Sequence
from pathlib import PurePath

from salesdesk.formats import limits
from salesdesk.formats.office.edits import Document, Edit, excerpt, plan
from salesdesk.records.base import note
from salesdesk.records.documents import FORMATS, Contents, Revised, Revision
from salesdesk.records.errors import Problem, Unreadable


def read_contents(name: str, data: bytes) -> Contents:
    """`name` gives the type. Raises `Unreadable` for a file of another type, or encrypted, damaged or too large."""
    return _open(name, data).contents


def revise(name: str, data: bytes, revisions: Sequence[Revision]) -> Revised:
    """Makes all the revisions, or raises `Problem`. The same arguments always give the same bytes."""
    document = _open(name, data)
    before = document.contents
    if before.read_only:
        raise Problem.saying(before.read_only)
    if not (edits := plan(before, revisions)):
        return Revised(data=data, contents=before)
    with limits.parsing():  # measuring and patching reach parts of the file that reading does not
        revised, flags = document.apply(edits)
    after = read_contents(name, revised)
    if before.format == "xlsx":  # a cell's format has the last word on how its value shows
        from salesdesk.formats.office.cell_widths import cramped_cells

        with limits.parsing():
            flags += cramped_cells(revised, before, after)
    else:
        from salesdesk.formats.office.charts import outdated_charts

        _check_read_back(edits, after)
        flags += outdated_charts(edits, after)
    if before.signed:
        flags.append(note("office.signature_void"))
    return Revised(data=revised, contents=after, flags=tuple({repr(flag): flag for flag in flags}.values()))


def _open(name: str, data: bytes) -> Document:
    if (format_ := FORMATS.get(PurePath(name).suffix.lower())) is None:
        raise Unreadable("office.unknown_type")
    if not data and format_ != "markdown":
        raise Unreadable("files.empty")
    limits.check_size(len(data), limits.PROSE_BYTES if format_ == "markdown" else limits.FILE_BYTES)
    with limits.parsing():
        match format_:
            case "docx":
                from salesdesk.formats.office.word import WordFile

                return WordFile(data)
            case "markdown":
                from salesdesk.formats.office.markdown import MarkdownFile

                return MarkdownFile(data)
            case "pdf":
                from salesdesk.formats.office.pdf import PdfFile

                return PdfFile(data)
            case "pptx":
                from salesdesk.formats.office.slides import Deck

                return Deck(data)
            case "xlsx":
                from salesdesk.formats.office.cells import Workbook

                return Workbook(data)


def _check_read_back(edits: Sequence[Edit], after: Contents) -> None:
    anywhere = {block.text.strip() for block in after.blocks}
    visible = {block.text.strip() for block in after.blocks if not block.hidden}
    for edit in edits:
        added = [cell for text in edit.inserts for cell in (text.split("\t") if edit.block.table else [text])]
        written = [edit.text, *added] if edit.splices else added
        for text in filter(None, map(str.strip, written)):
            if text not in (anywhere if edit.block.hidden else visible):
                raise Problem("office.breaks_structure", text=excerpt(text))
