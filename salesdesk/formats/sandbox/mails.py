"""Many mails at once, read in workers so that a large import has a second core.

These workers never open a document, so that none can tamper with the mails that are read beside it.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate, pairwise
from zoneinfo import ZoneInfo

from salesdesk.formats.mail.messages import read_simple_eml
from salesdesk.formats.sandbox.messages import Message
from salesdesk.formats.sandbox.pool import Pool
from salesdesk.records.files import Mail

_pool = Pool(idle_seconds=5, gives_way=True)


def read_mails(mails: Sequence[bytes], zone: ZoneInfo) -> list[Mail | None]:
    """None for each that the caller must read itself: a bad one, or one with documents. Raises `Unreadable`."""

    def read(answer: Message) -> list[Mail | None]:
        lines = zip(answer.data.split(b"\n"), mails, strict=True)
        return [Mail.model_validate_json(line) if line else None for line, _ in lines]

    head = {"kind": "mails", "name": "", "zone": zone.key, "lengths": list(map(len, mails))}
    return _pool.run(Message(head, b"".join(mails)), read)


def answer(job: Message) -> Message:
    """The worker's side: a line of JSON for each mail, or an empty one."""
    zone, edges = ZoneInfo(job.head["zone"]), accumulate(job.head["lengths"], initial=0)
    return Message({}, b"\n".join(_line(job.data[start:end], zone) for start, end in pairwise(edges)))


def _line(data: bytes, zone: ZoneInfo) -> bytes:
    with suppress(Exception):  # the caller meets it again, and reports it for that file
        if mail := read_simple_eml(data, zone=zone):
            return mail.model_dump_json().encode()
    return b""
