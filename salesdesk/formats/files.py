"""Finding the files in a folder, and handing each to the reader of its format."""

import os
from collections.abc import Callable, Collection, Iterator
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from salesdesk.formats import documents, limits
from salesdesk.formats.slack.archive import is_named_as_export, marks_an_export, open_export
from salesdesk.records.base import storable
from salesdesk.records.errors import Unreadable
from salesdesk.records.files import Chat, Document, Mail, Minutes, Series, Stretch

_MAIL = frozenset({".eml", ".mbox", ".msg"})
_CALENDARS = frozenset({".ics", ".ical"})
_MINUTES = frozenset({".md", ".markdown", ".txt", ".vtt"})
_DOCUMENTS = frozenset({".pdf", ".docx", ".xlsx", ".xlsm", ".pptx"})
SUFFIXES = _MAIL | _CALENDARS | _MINUTES | _DOCUMENTS

_WINDOWS_HIDDEN = 0x2


def walk(path: Path, *, skip: Collection[str] = (), entering: Callable[[Path], None] | None = None) -> Iterator[Path]:
    """A file itself, or the files of known types in and below a folder, by name. A Slack export counts as one file.

    Hidden files, Office's lock files and the folders named in `skip`, in any letter case, are left out. A path that
    is missing or cannot be listed is given too, so that `read_file` says why. `entering` is told of each path
    just before it is looked into.
    """
    skipped = {name.casefold() for name in skip}
    seen: set[str] = set()
    pending = [path]
    while pending:
        current = pending.pop()
        if entering:
            entering(current)
        try:
            with os.scandir(current) as listing:
                entries = sorted(listing, key=lambda entry: entry.name, reverse=True)
        except OSError:
            yield current
            continue
        if marks_an_export({entry.name for entry in entries}):
            yield current
        elif (real := os.path.realpath(current)) not in seen:
            seen.add(real)
            pending += (Path(entry.path) for entry in entries if _wanted(entry, skipped))


def _wanted(entry: os.DirEntry[str], skipped: set[str]) -> bool:
    path = Path(entry.path)
    try:
        hidden = entry.name.startswith((".", "~$")) or getattr(entry.stat(), "st_file_attributes", 0) & _WINDOWS_HIDDEN
    except OSError:  # a link to nothing, or a file that has just gone
        return False
    if not entry.is_dir():
        return not hidden and entry.is_file() and (type_of(path) in SUFFIXES or is_named_as_export(path))
    name = entry.name.casefold()
    if name in skipped or (name == "tmp" and _is_maildir(path.parent)):
        return False
    # Maildir++ keeps its folders as .Sent and .Customers.Tarn.
    return not hidden or (_is_maildir(path) and skipped.isdisjoint(name.split(".")))


def _is_maildir(folder: Path) -> bool:
    return all(os.path.isdir(folder / name) for name in ("cur", "new"))  # noqa: PTH112 (Path.is_dir may raise)


def type_of(path: Path) -> str:
    """The suffix that a file has, or would have outside its mail program's folder."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES and path.parent.name in ("cur", "new") and _is_maildir(path.parent.parent):
        return ".eml"
    return ".mbox" if path.name == "mbox" else suffix  # Apple Mail exports Name.mbox/mbox


def read_file(
    path: Path, *, zone: ZoneInfo, now: datetime, declined_by: Collection[str] = ()
) -> Iterator[Mail | Minutes | Series | Document | Chat | Stretch | Unreadable]:
    """All that a file holds. Raises `Unreadable` for the file, and yields it for one bad message or calendar entry."""
    is_packed = path.suffix.lower() == ".zip" and not os.path.isdir(path)  # noqa: PTH112
    if is_packed or os.path.isdir(path):  # noqa: PTH112
        with open_export(path) as files:
            if files:
                from salesdesk.formats.slack.export import read_export

                yield from read_export(files, is_packed=is_packed)
                return
    limits.file_size(path)
    suffix = type_of(path)
    if suffix in _MAIL:
        yield from _mail(path, suffix, zone)
    elif suffix in _CALENDARS:
        from salesdesk.formats.calendars import read_calendar

        yield from read_calendar(limits.read_bytes(path), zone=zone, now=now, declined_by=declined_by)
    elif suffix in _MINUTES | documents.SUFFIXES:
        yield _written(path, suffix, zone)
    else:
        raise Unreadable("files.unknown_type")


def _mail(path: Path, suffix: str, zone: ZoneInfo) -> Iterator[Mail | Series | Unreadable]:
    from salesdesk.formats import mail

    if suffix == ".mbox":
        with limits.opening():
            yield from mail.read_mbox(path, zone=zone)
    elif suffix == ".msg":
        yield mail.read_msg(limits.read_bytes(path), zone=zone)
    else:
        yield mail.read_eml(limits.read_bytes(path), zone=zone)


def _written(path: Path, suffix: str, zone: ZoneInfo) -> Minutes | Document:
    from salesdesk.formats.minutes import are_minutes, is_a_paper, read_minutes

    data = limits.read_bytes(path, limits.PROSE_BYTES if suffix in _MINUTES else limits.FILE_BYTES)
    text = documents.document_text(path.name, data)
    with limits.opening():
        modified = datetime.fromtimestamp(int(path.stat().st_mtime), zone)
    # A name that the system could not decode holds surrogates, which cannot be stored.
    name = Path(storable(path.name))
    is_paper = suffix in (".md", ".markdown") and is_a_paper(name.stem, text)
    if (suffix in _MINUTES and not is_paper) or (suffix == ".docx" and are_minutes(name.stem, text)):
        return read_minutes(name.name, text, modified=modified)
    return Document(title=name.stem, file_name=name.name, date=modified, text=text)
