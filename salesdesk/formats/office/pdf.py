"""A PDF's lines, which can be pointed at but not edited."""

from collections.abc import Iterator, Sequence

from pypdf import PageObject, PdfReader

from salesdesk.formats.office.edits import Edit, check_blocks
from salesdesk.formats.office.pdf_ink import Ink
from salesdesk.formats.office.runs import by_visibility, text_of
from salesdesk.formats.pdf import open_pdf, page_lines
from salesdesk.records.base import Note, note
from salesdesk.records.documents import Block, Contents
from salesdesk.records.errors import Problem


class PdfFile:
    def __init__(self, data: bytes) -> None:
        reader = open_pdf(data)
        blocks: list[Block] = []
        for index, page in enumerate(reader.pages):
            blocks += _lines(page, index)
            check_blocks(len(blocks))
        self.contents = Contents(
            format="pdf",
            blocks=tuple(blocks),
            pages=tuple(reader.page_labels),
            signed=_is_signed(reader),
            read_only=note("office.pdf"),
        )

    def apply(self, edits: Sequence[Edit]) -> tuple[bytes, list[Note]]:
        raise Problem("office.pdf")


def shown_lines(page: PageObject) -> Iterator[str]:
    """Without what is hidden."""
    ink = Ink(page)
    for line in page_lines(page, ink.text):
        yield text_of([piece for piece in ink.pieces(line) if not piece.hidden]).strip()


def _lines(page: PageObject, index: int) -> Iterator[Block]:
    ink = Ink(page)
    for number, line in enumerate(filter(str.strip, page_lines(page, ink.text)), 1):
        for id_, part, hidden in by_visibility(f"page{index + 1}.{number}", ink.pieces(line)):
            yield Block(id=id_, text=text_of(part).strip(), page=index, fixed=True, hidden=hidden)


def _is_signed(reader: PdfReader) -> bool:
    """A field that only waits for a signature has no value."""
    form = reader.root_object.get("/AcroForm")
    waiting, seen = [form.get_object()] if form else [], set()
    while waiting:
        if isinstance(field := waiting.pop(), dict) and id(field) not in seen:
            seen.add(id(field))
            if field.get("/FT") == "/Sig" and "/V" in field:
                return True
            waiting += (each.get_object() for key in ("/Fields", "/Kids") if key in field for each in field[key])
    return False
