"""Keeps the list of the person's documents in step with the files that are taken in."""

import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from salesdesk.formats import limits
from salesdesk.records.base import storable
from salesdesk.records.crm import Deal
from salesdesk.records.documents import FORMATS, DocumentFile, digest_of, document_id
from salesdesk.records.files import Document, Mail, Minutes
from salesdesk.records.sources import Source
from salesdesk.store import Store


def real_path(path: Path) -> str:
    return storable(os.path.realpath(path))


def stamp_of(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns}"


def is_our_own(path: Path, store: Store) -> bool:
    """What salesdesk has written from the record must never come back as evidence."""
    file = store.documents.get(document_id(real_path(path))) if path.suffix.lower() in FORMATS else None
    return file is not None and file.purpose in ("preparation", "report")


def was_edited_here(path: Path, store: Store) -> bool:
    return path.suffix.lower() in FORMATS and store.snapshots.is_ours(digest_of(limits.read_bytes(path)))


def how_mailed(file: DocumentFile, store: Store) -> Literal["sent", "received"] | None:
    """It has been sent or received if a mail carried its text, or one of this customer's a file of its name."""
    deal, source = store.records.get(Deal, file.deal), store.sources.get(file.source)
    company, text = deal.company if deal else None, "".join(source.content.text.split()) if source else None
    for mail in store.sources.with_attachments(company=company, name=file.name):
        content, placement = mail.content, mail.placement
        if not isinstance(content, Mail) or not placement or placement.internal:
            continue
        for each in content.attachments:
            if "".join(each.text.split()) == text or (company and each.name.casefold() == file.name.casefold()):
                return "sent" if placement.is_ours else "received"
    return None


def as_document(minutes: Minutes) -> Document:
    """Text that can be found and quoted, but is not read for claims."""
    return Document(title=minutes.title, file_name=minutes.file_name, date=minutes.date, text=minutes.text)


def enlist(path: Path, source: Source, store: Store) -> None:
    """A file whose text has changed stays on its deal, unless the new text is placed on one."""
    from salesdesk.formats.minutes import are_minutes

    if path.suffix.lower() not in FORMATS or store.forgotten.marks.alias(str(path)) != str(path):
        return
    with limits.opening():
        status = path.stat()
    real, content = real_path(path), source.content
    known = store.documents.get(document_id(real))
    is_placed = source.placement is not None and any(part.deal and part.sure for part in source.placement.parts)
    keeps_deal = known is not None and (known.linked or (known.deal is not None and not is_placed))
    file = DocumentFile(
        id=document_id(real),
        path=real,
        at=datetime.fromtimestamp(int(status.st_mtime), UTC),
        stamp=stamp_of(status),
        purpose="minutes" if getattr(content, "spoken", False) or are_minutes(path.stem, content.text) else "document",
        source=source.id,
        deal=known.deal if known and keeps_deal else None,
        linked=keeps_deal,
        meeting=known.meeting if known else None,
        mailed=known.mailed if known else None,
    )
    store.documents.save(file)
