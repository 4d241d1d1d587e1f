"""Drafts as .eml files that a mail client opens for editing."""

import base64
import hashlib
import re
from contextlib import suppress
from datetime import UTC
from email.header import Header
from email.utils import quote

from salesdesk.formats.mail.mime import open_mime
from salesdesk.records.crm import Address, Draft
from salesdesk.records.errors import Problem, Unreadable

_CONTROL = re.compile(r"[\x00-\x1f\x7f\x85\u2028\u2029]+")
_ATOMS = r"[\w.!#$%&'*+/=?^`{|}~-]+"
_MAILBOX = re.compile(rf"{_ATOMS}@[\w.-]+")
_MESSAGE_ID = re.compile(r"[!-;=?-~]{1,900}")


def write_draft(draft: Draft) -> bytes:
    """An unsent mail. The same draft always gives the same bytes, and no text in it can add a header or a recipient.

    Raises `Problem` for an address that no mail can be sent to.
    """
    references = references_of(draft)
    fields = {
        "X-Unsent": "1",
        "X-Uniform-Type-Identifier": "com.apple.mail-draft",
        "X-Mozilla-Draft-Info": "internal/draft; vcard=0; receipt=0; DSN=0; uuencode=0",
        "X-Salesdesk-Draft": _text(draft.id),
        "From": _mailbox(draft.sender),
        "To": ",\r\n ".join(map(_mailbox, draft.to)),
        "Cc": ",\r\n ".join(map(_mailbox, draft.cc)),
        "Subject": _text(draft.subject),
        "In-Reply-To": "".join(references[-1:]),
        "References": "\r\n ".join(references),
        "MIME-Version": "1.0",
        "Content-Type": "text/plain; charset=utf-8",
        "Content-Transfer-Encoding": "base64",
    }
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items() if value)
    body = base64.encodebytes(draft.body.replace("\n", "\r\n").encode("utf-8"))
    return head.encode("utf-8") + b"\r\n" + body.replace(b"\n", b"\r\n")


def read_draft(data: bytes, written: Draft) -> Draft:
    """The draft as its file now stands. Any change that a mail client has saved makes it differ from `written`."""
    if data == write_draft(written):
        return written
    saved: dict[str, object] = {"saved_outside": hashlib.sha256(data).hexdigest()}
    with suppress(Unreadable):
        letter = open_mime(data, UTC)
        saved |= {"to": letter.to, "cc": letter.cc, "subject": letter.subject, "body": letter.text.rstrip()}
        saved |= {"attachments": tuple(file.name for file in letter.files)}
    return written.model_copy(update=saved)


def references_of(draft: Draft) -> list[str]:
    """The ids of its thread as a header holds them, without any that a header could not hold."""
    return [f"<{each}>" for each in draft.references if _MESSAGE_ID.fullmatch(each)]


def one_line(text: str) -> str:
    """Without the line breaks and control characters that would end a header."""
    return _CONTROL.sub(" ", text).strip()


def _text(text: str) -> str:
    text = one_line(text)
    if text.isascii() and "=?" not in text and len(text) <= 200:
        return text
    return Header(text, "utf-8", header_name="Subject").encode(linesep="\r\n")


def _mailbox(address: Address) -> str:
    if not _MAILBOX.fullmatch(address.email) or "=?" in address.email:
        raise Problem("mail.bad_address", address=address.email or address.name)
    name = _text(address.name)
    if not name:
        return address.email
    return f"{name}\r\n <{address.email}>" if name.startswith("=?") else f'"{quote(name)}" <{address.email}>'
