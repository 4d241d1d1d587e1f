"""What an import's preview is made of, for those who show one."""

from salesdesk.formats.files import SUFFIXES
from salesdesk.formats.sheets import FIELDS, SHEET_SUFFIXES, Mapping, Preview, PreviewColumn, is_sheet

__all__ = ["FIELDS", "SHEET_SUFFIXES", "SUFFIXES", "Mapping", "Preview", "PreviewColumn", "is_sheet"]
