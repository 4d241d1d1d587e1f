"""The text of quotes, proposals, contracts and other documents."""

import io
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import PurePath
from typing import Any

from salesdesk.formats import limits
from salesdesk.formats.grids import cell_text, check_workbook, formatted_workbook, read_grids
from salesdesk.formats.number_formats import spell_number
from salesdesk.formats.text import decode
from salesdesk.records.errors import Unreadable


def document_text(name: str, data: bytes) -> str:
    """The text in reading order, a table row on one line with tabs between its cells. `name` gives the type.

    What a PDF or an Office file hides from its reader is left out, so that nothing can be concluded from it.
    Raises `Unreadable` for a file that is of another type, empty, too large, encrypted, damaged or only pictures.
    Anything but plain text is parsed in the worker process.
    """
    if data and PurePath(name).suffix.lower() in SUFFIXES - _PLAIN:
        from salesdesk.formats import sandbox

        return sandbox.document_text(name, data)
    return parsed_text(name, data)


def parsed_text(name: str, data: bytes) -> str:
    """The same, in this process."""
    suffix = PurePath(name).suffix.lower()
    if suffix not in _READERS:
        raise Unreadable("files.unknown_type")
    if not data:
        raise Unreadable("files.empty")
    limits.check_size(len(data))
    with limits.parsing():
        text = _READERS[suffix](data)
    if not text.strip():
        raise Unreadable("files.scanned" if suffix == ".pdf" else "files.no_text")
    return text


def _blocks(blocks: Iterable[Iterable[str]]) -> str:
    """Pages, slides or sheets, with an empty line between them and none within."""
    texts = ("\n".join(line for line in block if line.strip()) for block in blocks)
    return "\n\n".join(filter(None, texts))


def _row(cells: Iterable[str]) -> str:
    return "\t".join(cells).strip("\t")


def _pdf(data: bytes) -> str:
    from salesdesk.formats.office.pdf import shown_lines
    from salesdesk.formats.pdf import open_pdf

    return _blocks(map(shown_lines, open_pdf(data).pages))


def _word(data: bytes) -> str:
    from salesdesk.formats.office.word_text import word_text

    return word_text(data)


def _slides(data: bytes) -> str:
    import pptx

    from salesdesk.formats.office.slides import Deck

    data = Deck(data).without_hidden() or data
    return _blocks(_slide(slide) for slide in pptx.Presentation(io.BytesIO(data)).slides)


def _slide(slide: Any) -> Iterator[str]:
    yield from _shapes(slide.shapes, title=slide.shapes.title)
    if slide.has_notes_slide and slide.notes_slide.notes_text_frame is not None:
        yield from slide.notes_slide.notes_text_frame.text.splitlines()


def _shapes(shapes: Any, *, title: Any = None) -> Iterator[str]:
    for shape in sorted(shapes, key=lambda shape: (shape != title, shape.top or 0, shape.left or 0)):
        if hasattr(shape, "shapes"):
            yield from _shapes(shape.shapes)
        elif getattr(shape, "has_table", False):
            yield from (_row(cell_text(cell.text) for cell in row.cells) for row in shape.table.rows)
        elif shape.has_text_frame:
            yield from shape.text_frame.text.splitlines()


def _formatted_workbook(data: bytes) -> str:
    from salesdesk.formats.office.cell_styles import hidden_cells
    from salesdesk.formats.package import Package
    from salesdesk.formats.workbooks.book import Book

    check_workbook(data)
    hidden = hidden_cells(Book(Package(data)))
    with formatted_workbook(data) as book:
        sheets = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
        return _blocks(_formatted_sheet(sheet, hidden.get(sheet.title, set())) for sheet in sheets)


def _formatted_sheet(sheet: Any, hidden: set[tuple[int, int]]) -> Iterator[str]:
    for row in sheet.iter_rows():
        # Forms are drawn on many narrow merged columns, so empty cells say nothing.
        yield _row(_shown(cell) for cell in row if cell.value is not None and (cell.row, cell.column - 1) not in hidden)


def _shown(cell: Any) -> str:
    return spell_number(cell.value, cell.number_format) if cell.data_type == "n" else cell_text(cell.value)


def _plain_sheets(suffix: str, data: bytes) -> str:
    return _blocks((_row(map(cell_text, row)) for row in grid.rows) for grid in read_grids(suffix, data))


_READERS: dict[str, Callable[[bytes], str]] = {
    ".pdf": _pdf,
    ".docx": _word,
    ".pptx": _slides,
    **dict.fromkeys((".xlsx", ".xlsm"), _formatted_workbook),
    **{suffix: partial(_plain_sheets, suffix) for suffix in (".csv", ".tsv", ".xls", ".ods")},
    **dict.fromkeys((".txt", ".md", ".markdown", ".vtt"), decode),
}
SUFFIXES = frozenset(_READERS)
_PLAIN = frozenset({".csv", ".tsv", ".txt", ".md", ".markdown", ".vtt"})
