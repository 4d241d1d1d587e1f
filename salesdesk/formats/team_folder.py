"""The files of the team's folder. docs/sharing.md describes the format."""

import hashlib
import json
import os
import re
import secrets
import unicodedata
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from salesdesk.formats.saving import replace_file
from salesdesk.records.base import Note, note
from salesdesk.records.errors import Unreadable
from salesdesk.records.sharing import Edition, Released

ROOT = "salesdesk-lessons"
FORMAT, VERSION = "salesdesk-lesson", 1
LARGEST_FILE, MOST_FILES = 200_000, 20_000

_WRITER = re.compile("[0-9a-f]{12}")
_NAME = re.compile(r"([0-9a-f]{12})-(\d{1,6})-[0-9a-f]{8}")
_HOUSEKEEPING = re.compile(r"(?i)desktop\.ini|thumbs\.db|\.ds_store|icon\r|\._.*|~\$salesdesk\..*")
_IN_THE_CLOUD = 0x1000 | 0x40000 | 0x400000  # Windows: offline, or recalled on opening or on reading
_DATALESS = 0x40000000  # macOS


def plain(text: str) -> str:
    """Without characters that steer a terminal or hide text."""
    return "".join(each for each in text if each in "\n\t" or unicodedata.category(each) not in ("Cc", "Cf", "Cs"))


def encode(edition: Edition) -> bytes:
    content = edition.model_dump(mode="json")
    whole = {"format": FORMAT, "version": VERSION, "sha256": _checksum(content), "content": content}
    return json.dumps(whole, ensure_ascii=False, indent=2).encode("utf-8") + b"\n"


def decode(data: bytes) -> Edition:
    """Raises `Unreadable`. Line ends, indentation and a byte order mark do not matter."""
    try:
        whole = json.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise Unreadable("sharing.skipped.partial") from error
    if not isinstance(whole, dict) or whole.get("format") != FORMAT or not isinstance(whole.get("version"), int):
        raise Unreadable("sharing.skipped.foreign")
    if whole["version"] > VERSION:
        raise Unreadable("sharing.skipped.newer")
    try:
        if whole.get("sha256") != _checksum(whole.get("content")):
            raise Unreadable("sharing.skipped.partial")
        return Edition.model_validate(_tidied(whole["content"]))
    except (ValueError, KeyError, RecursionError) as error:
        raise Unreadable("sharing.skipped.invalid") from error


def _checksum(content: object) -> str:
    canonical = json.dumps(content, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode("utf-8")).hexdigest()


def _tidied(value: object) -> object:
    if isinstance(value, dict):
        return {name: _tidied(each) for name, each in value.items()}
    if isinstance(value, list):
        return list(map(_tidied, value))
    return plain(value) if isinstance(value, str) else value


class TeamFolder:
    """Everything here blocks, and may raise `OSError`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._root = folder / ROOT
        self._read: dict[Path, tuple[object, Edition]] = {}

    def has(self, writer: str) -> bool:
        return (self._root / writer).is_dir()

    def append(self, writer: str, key: str, lesson: Released | None, *, after: int) -> int:
        """Writes a new file, reads it back, and deletes that key's others. Gives its number. May raise `Problem`."""
        own = self._root / writer
        for each in (self._root, own):
            each.mkdir(exist_ok=True)  # never the folder itself, which may be a share that is not mounted
        numbers = (int(name[2]) for path in own.glob(f"{key}-*") if (name := _NAME.match(path.name)))
        edition = Edition(writer=writer, key=key, number=max([after, *numbers]) + 1, lesson=lesson)
        path = own / f"{key}-{edition.number}-{secrets.token_hex(4)}.json"
        replace_file(path, encode(edition))
        if decode(path.read_bytes()) != edition:
            raise Unreadable("sharing.skipped.partial")
        self.sweep(writer, {key: edition.number})
        return edition.number

    def sweep(self, writer: str, current: dict[str, int]) -> None:
        """Deletes the writer's outdated files, with whatever copies a sync tool has made or brought back."""
        for path in (self._root / writer).iterdir():
            if (name := _NAME.search(path.name)) and int(name[2]) < current.get(name[1], 0):
                path.unlink(missing_ok=True)

    def scan(self) -> tuple[list[Edition], dict[str, Note]]:
        """With why each other file was skipped. A file is read again only once it has changed."""
        editions, skipped = [], {}
        entries = self._entries()
        for path in islice(entries, MOST_FILES):
            name = plain(path.relative_to(self._root).as_posix())
            try:
                editions.append(self._edition(path))
            except Unreadable as problem:
                skipped[name] = problem.note
            except FileNotFoundError:
                continue
            except OSError:
                skipped[name] = note("sharing.skipped.offline")
        if next(entries, None):
            skipped["…"] = note("sharing.skipped.too_many", limit=MOST_FILES)
        return editions, skipped

    def _entries(self) -> Iterator[Path]:
        for entry in sorted(self._root.iterdir()) if self._root.is_dir() else ():
            try:
                is_writers = _WRITER.fullmatch(entry.name) and not entry.is_symlink() and entry.is_dir()
                inside = sorted(entry.iterdir()) if is_writers else [entry]
            except OSError:
                inside = [entry]
            yield from (path for path in inside if not _HOUSEKEEPING.fullmatch(path.name))

    def _edition(self, path: Path) -> Edition:
        status = path.lstat()
        if path.suffix == ".icloud" or _is_placeholder(status):
            raise Unreadable("sharing.skipped.offline")
        is_outside = path.parent == self._root
        if is_outside and _WRITER.fullmatch(path.name) and path.is_dir() and not path.is_symlink():
            raise Unreadable("sharing.skipped.offline")
        if not (name := (_WRITER if is_outside else _NAME).match(path.name)) or path.is_symlink():
            raise Unreadable("sharing.skipped.foreign")
        if path.suffix.lower() in (".tmp", ".part", ".partial", ".crdownload", ".!sync"):
            raise Unreadable("sharing.skipped.partial")
        if is_outside or path.name != f"{name[0]}.json":
            raise Unreadable("sharing.skipped.conflict")
        if not path.is_file():
            raise Unreadable("sharing.skipped.foreign")
        if status.st_size > LARGEST_FILE:
            raise Unreadable("sharing.skipped.large")
        stamp = status.st_size, status.st_mtime_ns
        if path not in self._read or self._read[path][0] != stamp:
            with path.open("rb") as file:
                self._read[path] = stamp, decode(file.read(LARGEST_FILE))
        edition = self._read[path][1]
        if (edition.writer, edition.key, edition.number) != (path.parent.name, name[1], int(name[2])):
            raise Unreadable("sharing.skipped.misplaced")
        return edition


def _is_placeholder(status: os.stat_result) -> bool:
    """Opening one would start a download, and hang while there is no network."""
    return bool(getattr(status, "st_file_attributes", 0) & _IN_THE_CLOUD or getattr(status, "st_flags", 0) & _DATALESS)
