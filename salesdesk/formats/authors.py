"""Who an Office file says has revised it."""

import html
import re
import zipfile
from pathlib import Path

from salesdesk.formats import limits
from salesdesk.records.errors import Unreadable

_READ = 4_000_000  # bytes of each part
_TRACKED = re.compile(rb'<w:(?:ins|del) [^<>]{0,200}?w:author="([^"<]{1,200})"')
_SAVED = re.compile(rb"<cp:lastModifiedBy>([^<]{1,200})<")


def reviser_of(path: Path, *, tracked_only: bool = False) -> str:
    """The one author of its tracked changes, or else whoever saved it last. Empty if it does not say."""
    try:
        with limits.parsing(), zipfile.ZipFile(path) as package:
            names = _names(package, "word/document.xml", _TRACKED)
            names = names or (set() if tracked_only else _names(package, "docProps/core.xml", _SAVED))
    except Unreadable:
        return ""
    return html.unescape(names.pop().decode("utf-8", "replace")).strip() if len(names) == 1 else ""


def _names(package: zipfile.ZipFile, part: str, pattern: re.Pattern[bytes]) -> set[bytes]:
    if part not in package.namelist():
        return set()
    with package.open(part) as file:
        return set(pattern.findall(file.read(_READ)))
