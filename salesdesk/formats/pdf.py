"""Opening a PDF, and the lines of its pages."""

import io
import logging
import re

from pypdf import PageObject, PdfReader

from salesdesk.formats import limits
from salesdesk.records.errors import Unreadable

# pypdf logs each flaw that it works around, which would otherwise reach the person's terminal.
logging.getLogger("pypdf").addHandler(logging.NullHandler())

_COLUMN_GAP = re.compile(r" {3,}")


def open_pdf(data: bytes) -> PdfReader:
    """Raises `Unreadable` for a file that needs a password or has too many pages."""
    reader = PdfReader(io.BytesIO(data))
    # A quote that is only locked against editing opens with the empty password.
    if reader.is_encrypted and not reader.decrypt(""):
        raise Unreadable("files.encrypted")
    if len(reader.pages) > limits.PAGES:
        raise Unreadable("files.too_many_pages", pages=f"{limits.PAGES:,}")
    return reader


def page_lines(page: PageObject, plain: str) -> list[str]:
    """With tabs between a table's columns. A blank page has none. `plain` is its text in the order of drawing."""
    if "/Contents" not in page:
        return []
    laid_out = page.extract_text(extraction_mode="layout")
    # Only the layout keeps a table's row together, but it drops turned text and embedded forms.
    text = laid_out if len("".join(laid_out.split())) >= 0.8 * len("".join(plain.split())) else plain
    return [_COLUMN_GAP.sub("\t", line.strip()) for line in text.splitlines()]
