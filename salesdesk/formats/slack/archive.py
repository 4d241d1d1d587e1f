"""The files of a Slack export, whether it is still a ZIP or has been unpacked."""

import os
import unicodedata
import zipfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from salesdesk.formats import limits
from salesdesk.records.base import storable
from salesdesk.records.errors import Unreadable

CHANNEL_LISTS = ("channels.json", "groups.json", "mpims.json", "dms.json")
USER_LISTS = ("users.json", "org_users.json")
_UTF8_NAMES = 0x800

Files = dict[str, Callable[[], bytes]]  # by path within the export, with forward slashes


def marks_an_export(names: Collection[str]) -> bool:
    return any(name in names for name in CHANNEL_LISTS) and any(name in names for name in USER_LISTS)


def is_named_as_export(path: Path) -> bool:
    """As Slack names the download. That spares opening every ZIP in a watched folder."""
    return path.suffix.lower() == ".zip" and "slack export" in path.stem.lower().replace("_", " ").replace("-", " ")


@contextmanager
def open_export(path: Path) -> Iterator[Files | None]:
    """None if the folder or the ZIP is something else. Raises `Unreadable` for an export past the limits."""
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir may raise)
        with limits.opening():
            files = _unpacked(path)
        yield files
        return
    size = limits.file_size(path)
    with limits.opening():
        is_zip = zipfile.is_zipfile(path)
    if not is_zip and not is_named_as_export(path):
        yield None
        return
    with limits.parsing(), limits.opening():
        package = zipfile.ZipFile(path)
    with package:
        yield _packed(package, size)


def _unpacked(folder: Path) -> Files | None:
    if not marks_an_export([each.name for each in folder.iterdir()]):
        return None
    paths = [each for pattern in ("*.json", "*/*.json") for each in folder.glob(pattern) if each.is_file()]
    limits.check_unpacked(sum(each.stat().st_size for each in paths))
    return {_composed(each.relative_to(folder).as_posix()): partial(limits.read_bytes, each) for each in paths}


def _packed(package: zipfile.ZipFile, size: int) -> Files | None:
    parts = {_name(part): part for part in package.infolist()}
    # One that was unpacked and packed again has a folder around it.
    for root in ["", *{name.partition("/")[0] + "/" for name in parts if name.endswith(USER_LISTS)}]:
        if marks_an_export([name for name in (*CHANNEL_LISTS, *USER_LISTS) if root + name in parts]):
            wanted = {name: part for name, part in parts.items() if name.startswith(root) and name.endswith(".json")}
            limits.check_size(size)
            limits.check_unpacked(sum(part.file_size for part in wanted.values()))
            if any(part.flag_bits & 1 for part in wanted.values()):
                raise Unreadable("files.encrypted")
            return {name.removeprefix(root): partial(_read, package, part) for name, part in wanted.items()}
    return None


def _read(package: zipfile.ZipFile, part: zipfile.ZipInfo) -> bytes:
    limits.check_size(part.file_size)
    with limits.parsing():
        return package.read(part)


def _name(part: zipfile.ZipInfo) -> str:
    """A ZIP need not say how its names are encoded, and Japanese channels have Japanese folders."""
    name = part.filename
    for encoding in () if part.flag_bits & _UTF8_NAMES else ("utf-8", "cp932"):
        with suppress(UnicodeError):
            name = part.orig_filename.encode("cp437").decode(encoding)
            break
    return _composed(name.replace("\\", "/"))


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", storable(name))
