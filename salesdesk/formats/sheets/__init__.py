"""CRM exports and hand-kept lists, read as companies, contacts and deals."""

from pathlib import Path

from salesdesk.formats.grids import DELIMITED, WORKBOOKS
from salesdesk.formats.sheets.mapping import FIELDS, Mapping, Preview, PreviewColumn
from salesdesk.formats.sheets.reading import preview, read_rows

SHEET_SUFFIXES = DELIMITED | WORKBOOKS

__all__ = ["FIELDS", "SHEET_SUFFIXES", "Mapping", "Preview", "PreviewColumn", "is_sheet", "preview", "read_rows"]


def is_sheet(path: Path) -> bool:
    """By the extension alone: a workbook may yet turn out to be a quote."""
    return path.suffix.lower() in SHEET_SUFFIXES
