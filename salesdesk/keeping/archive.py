"""A backup file: a ZIP of the database and the workspace's own folders, with a list of what it must hold."""

import hashlib
import os
import re
import shutil
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Literal

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from salesdesk.formats.saving import is_device_name
from salesdesk.records.errors import Problem
from salesdesk.store.database import FILE_NAME, FORMAT
from salesdesk.store.privacy import OWN_FOLDERS, make_folder

MANIFEST = "salesdesk-backup.json"
_LARGEST_MANIFEST = 200_000_000
_CHUNK = 1 << 20
_NOT_ON_WINDOWS = re.compile(r'[<>:"|?*]|[. ]$')
_BROKEN = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, NotImplementedError, RuntimeError)


class Member(BaseModel):
    size: int = Field(ge=0)
    sha256: str
    changed_ns: int = Field(ge=0, lt=2**63)  # by which a watched file is known to have been read


class _Edition(BaseModel):
    """What every release's list has."""

    product: Literal["salesdesk"]
    format: int


class Manifest(_Edition):
    made_at: AwareDatetime
    homes: tuple[str, ...]  # each spelling of the folder that it was made of
    files: dict[str, Member]


def add(archive: zipfile.ZipFile, path: Path, name: str) -> Member:
    with path.open("rb") as source, archive.open(name, "w", force_zip64=True) as target:
        changed = max(0, os.fstat(source.fileno()).st_mtime_ns)
        size, digest = _pass(source, target)
    return Member(size=size, sha256=digest, changed_ns=changed)


def read_manifest(file: Path) -> Manifest:
    """Raises `Problem` for a file that is no backup, is cut short, or is a newer release's."""
    with _opened(file) as archive:
        return _manifest(archive, file)


def verify(file: Path, *, into: Path | None = None) -> Manifest:
    """Compares every member with the list, and unpacks it `into` a folder if one is given. Raises `Problem`."""
    with _opened(file) as archive:
        manifest = _manifest(archive, file)
        if into and sum(member.size for member in manifest.files.values()) > shutil.disk_usage(into).free:
            raise Problem("backup.no_room", folder=str(into.parent))
        for name, member in manifest.files.items():
            with archive.open(name) as source, _unpacked(into / name, member) if into else nullcontext() as target:
                if _pass(source, target) != (member.size, member.sha256):
                    raise zipfile.BadZipFile
    return manifest


def is_safe(name: str) -> bool:
    """Whether it names a file inside one of the workspace's own folders, on this system."""
    parts = name.split("/")
    if "\\" in name or "\0" in name or not {"", ".", ".."}.isdisjoint(parts):
        return False
    if sys.platform == "win32" and any(_NOT_ON_WINDOWS.search(part) or is_device_name(part) for part in parts):
        return False
    return name == FILE_NAME or (parts[0] in OWN_FOLDERS and len(parts) > 1)


@contextmanager
def _opened(file: Path) -> Iterator[zipfile.ZipFile]:
    if not file.is_file():
        raise Problem("backup.no_file", file=str(file))
    try:
        with zipfile.ZipFile(file) as archive:
            yield archive
    except (*_BROKEN, FileExistsError, NotADirectoryError) as error:
        with file.open("rb") as start:
            is_zip = start.read(2) == b"PK"
        raise Problem("backup.broken" if is_zip else "backup.foreign", file=str(file)) from error


@contextmanager
def _unpacked(path: Path, member: Member) -> Iterator[IO[bytes]]:
    """A new private file, which ends up on the disk and with the member's time."""
    make_folder(path.parent)
    path.touch(0o600, exist_ok=False)
    with path.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
    os.utime(path, ns=(member.changed_ns, member.changed_ns))


def _manifest(archive: zipfile.ZipFile, file: Path) -> Manifest:
    names = archive.namelist()
    if MANIFEST not in names or archive.getinfo(MANIFEST).file_size > _LARGEST_MANIFEST:
        raise Problem("backup.foreign", file=str(file))
    text = archive.read(MANIFEST)
    try:
        edition = _Edition.model_validate_json(text)
    except ValidationError:
        raise Problem("backup.foreign", file=str(file)) from None
    if edition.format > FORMAT:
        raise Problem("backup.newer", file=str(file))
    manifest = Manifest.model_validate_json(text)
    if unsafe := [name for name in (*names, *manifest.files) if name != MANIFEST and not is_safe(name)]:
        raise Problem("backup.unsafe", file=str(file), name=unsafe[0][:100])
    is_complete = FILE_NAME in manifest.files and sorted(names) == sorted([*manifest.files, MANIFEST])
    if not is_complete or any(archive.getinfo(name).file_size != each.size for name, each in manifest.files.items()):
        raise zipfile.BadZipFile
    return manifest


def _pass(source: IO[bytes], target: IO[bytes] | None) -> tuple[int, str]:
    size, digest = 0, hashlib.sha256()
    while chunk := source.read(_CHUNK):
        size += len(chunk)
        digest.update(chunk)
        if target:
            target.write(chunk)
    return size, digest.hexdigest()
