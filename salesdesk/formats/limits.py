"""How much a file may hold, and the refusal of one that is too large, out of reach or damaged."""

import io
import stat
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from salesdesk.records.errors import Problem, Unreadable, cause_of

MEGABYTE = 1024 * 1024
FILE_BYTES = 100 * MEGABYTE
PROSE_BYTES = 10 * MEGABYTE  # minutes and transcripts; a day of talk is under one megabyte
UNPACKED_BYTES = 500 * MEGABYTE
PAGES = 2_000
ROWS = 200_000
CELLS = 20_000_000
OCCURRENCES = 200_000
BLOCKS = 200_000  # paragraphs and filled cells of a document that is opened for editing
CELL_CHARACTERS = 32_767  # Excel's own limit, and ample for a paragraph

_ENCRYPTED_OFFICE_STREAM = "EncryptedPackage".encode("utf-16-le")


def check_size(size: int, limit: int = FILE_BYTES) -> None:
    if size > limit:
        raise Unreadable("files.too_large", megabytes=limit // MEGABYTE)


def check_unpacked(size: int) -> None:
    if size > UNPACKED_BYTES:
        raise Unreadable("files.unpacks_too_large", megabytes=UNPACKED_BYTES // MEGABYTE)


def check_grid(*, rows: int, columns: int) -> None:
    if rows > ROWS or rows * columns > CELLS:
        raise Unreadable("files.too_many_rows", rows=f"{ROWS:,}", cells=f"{CELLS:,}")


def check_package(data: bytes) -> None:
    """Refuses an Office file that has a password, or would unpack past the limit, without unpacking it."""
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            check_unpacked(sum(part.file_size for part in package.infolist()))
    elif _ENCRYPTED_OFFICE_STREAM in data:
        raise Unreadable("files.encrypted")


def file_size(path: Path) -> int:
    """Raises `Unreadable` unless the path is an ordinary file with something in it."""
    with opening():
        status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise Unreadable("files.not_a_file")
    if not status.st_size:
        raise Unreadable("files.empty")
    return status.st_size


def read_bytes(path: Path, limit: int = FILE_BYTES) -> bytes:
    """Raises `Unreadable` for a file that is missing, forbidden, empty or too large."""
    check_size(file_size(path), limit)
    with opening():
        return path.read_bytes()


@contextmanager
def opening() -> Iterator[None]:
    """Words the system's refusal to open a file as `Unreadable`."""
    try:
        yield
    except (FileNotFoundError, NotADirectoryError) as error:
        raise Unreadable("files.missing") from error
    except PermissionError as error:
        raise Unreadable("files.forbidden") from error
    except OSError as error:
        raise Unreadable("files.out_of_reach", cause=cause_of(error)) from error


@contextmanager
def parsing() -> Iterator[None]:
    """Turns whatever a format's library raises on bad bytes into `Unreadable`; none of them documents a full list."""
    try:
        yield
    except Problem:
        raise
    except BaseException as error:
        # A library written in Rust panics with a class that cannot be imported and is no Exception.
        if isinstance(error, Exception) or type(error).__name__ == "PanicException":
            raise Unreadable("files.damaged") from error
        raise
