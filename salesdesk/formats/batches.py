"""Reads the mail in many files, in order and in bounded memory. A large import is read ahead, in worker processes."""

import asyncio
import logging
from collections import deque
from collections.abc import AsyncGenerator, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from enum import Enum, auto
from itertools import count
from pathlib import Path
from zoneinfo import ZoneInfo

from salesdesk.formats import limits
from salesdesk.formats.files import type_of
from salesdesk.records.errors import Unreadable
from salesdesk.records.files import Mail

log = logging.getLogger(__name__)

MAILS = 50  # in a batch
BYTES = 4 * limits.MEGABYTE  # a batch ends with the mail that takes it past this
READ_HERE = 4  # batches, before a worker is worth its start
_AHEAD, _READERS = 10, 3  # batches, and the threads that see to them


class Sign(Enum):
    END = auto()  # of a file of mail
    OTHER = auto()  # the file is for `read_file`


Found = tuple[Path, Mail | Exception | Sign]
_Raw = tuple[Path, bytes | Exception | Sign]
_UnderWay = tuple[Future[list[_Raw]], Future[list[Found]]]  # a batch as it is opened, and as it is read


async def read_batches(paths: Iterable[Path], zone: ZoneInfo) -> AsyncGenerator[list[Found], None]:
    """For each .eml or .mbox file its mails and its failures, then `END`. For any other, only `OTHER`."""
    batches = _batches(paths)
    ahead: deque[asyncio.Future[list[Found]]] = deque()
    opener, readers = ThreadPoolExecutor(1), ThreadPoolExecutor(_READERS)
    last: _UnderWay | None = None
    try:
        for number in count():
            # Parsing on a thread while the caller stores would slow both, and so the window.
            is_large = number >= READ_HERE
            opened = opener.submit(_open, batches, last)
            last = opened, readers.submit(_read, opened, zone, may_use_worker=is_large)
            ahead.append(asyncio.wrap_future(last[1]))
            if len(ahead) > (_AHEAD if is_large else 0):
                if not (found := await ahead.popleft()):
                    return
                yield found
    finally:
        for unwanted in ahead:
            unwanted.cancel()
        for threads in (readers, opener):
            threads.shutdown(wait=False, cancel_futures=True)
        with suppress(ValueError):  # a thread is still in it; its file is closed once that lets go
            batches.close()


def _open(batches: Iterator[list[_Raw]], last: _UnderWay | None) -> list[_Raw]:
    """Nothing is opened behind a huge mail until that has been read, so that few are in memory at once."""
    if last and _is_huge(last[0].result()):
        last[1].result()
    return next(batches, [])


def _batches(paths: Iterable[Path]) -> Generator[list[_Raw], None, None]:
    batch: list[_Raw] = []
    mails = size = 0
    for path in paths:
        for piece in _pieces(path):
            if mails == MAILS or size > BYTES:
                yield batch
                batch, mails, size = [], 0, 0
            batch.append((path, piece))
            mails += piece is not Sign.END
            size += len(piece) if isinstance(piece, bytes) else 0
    yield batch


def _pieces(path: Path) -> Iterator[bytes | Exception | Sign]:
    try:
        with limits.opening():
            suffix = type_of(path)
            if suffix not in (".eml", ".mbox") or path.is_dir():
                yield Sign.OTHER
                return
        if suffix == ".eml":
            yield limits.read_bytes(path)
        else:
            from salesdesk.formats.mail.mbox import split_mbox

            yield from split_mbox(path)
    except Exception as error:
        yield error
    yield Sign.END


def _is_huge(batch: list[_Raw]) -> bool:
    return sum(len(piece) for _, piece in batch if isinstance(piece, bytes)) >= 2 * BYTES


def _read(opened: Future[list[_Raw]], zone: ZoneInfo, *, may_use_worker: bool) -> list[Found]:
    batch = opened.result()
    in_worker = may_use_worker and not _is_huge(batch)
    mails = [piece for _, piece in batch if isinstance(piece, bytes)]
    read = iter(_read_in_worker(mails, zone) if in_worker and mails else ())
    return [
        (path, (next(read, None) or _read_here(piece, zone)) if isinstance(piece, bytes) else piece)
        for path, piece in batch
    ]


def _read_in_worker(mails: list[bytes], zone: ZoneInfo) -> list[Mail | None]:
    from salesdesk.formats.sandbox.mails import read_mails

    try:
        return read_mails(mails, zone)
    except Unreadable as problem:
        log.warning("a batch of mail is read without its worker: %s", problem.note.key)
        return []


def _read_here(data: bytes, zone: ZoneInfo) -> Mail | Exception:
    from salesdesk.formats.mail import read_eml

    try:
        return read_eml(data, zone=zone)
    except Exception as error:
        return error
