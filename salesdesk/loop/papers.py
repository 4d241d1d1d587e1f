"""Makes the next version of a document, and keeps it beside the last until the gate has decided."""

import asyncio
import re
from contextlib import suppress
from datetime import datetime
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from pydantic import JsonValue

from salesdesk.checking.instructions import Rewriting, is_hidden
from salesdesk.formats.saving import is_device_name
from salesdesk.formats.text import decode
from salesdesk.intake.documents import real_path
from salesdesk.memory.library import Library
from salesdesk.memory.versions import next_version
from salesdesk.records.asking import Citation, EditDocument, Flag
from salesdesk.records.base import DealId, note
from salesdesk.records.crm import Company, Deal
from salesdesk.records.documents import DocumentFile, Version, digest_of, document_id
from salesdesk.records.errors import Problem
from salesdesk.records.proposals import Evidence, Kind, Place, Proposal
from salesdesk.store import Store

FOLDER = "documents"
_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*\s]+')
_LONGEST_NAME = 60


class Paper(NamedTuple):
    file: DocumentFile
    data: bytes
    rewriting: Rewriting
    replaces: bytes | None = None  # None for a new file
    basis: str | None = None  # the text as it was built, before the person's own lines were merged in
    flags: tuple[Flag, ...] = ()

    def proposal(self, deal: DealId | None, evidence: tuple[Evidence, ...]) -> Proposal:
        over = None if self.replaces is None else self._version(self.replaces)
        place = Place(record=Kind.DOCUMENT, id=self.file.id)
        return Proposal(place=place, deal=deal, after=self._version(self.data), over=over, evidence=evidence)

    def _version(self, data: bytes) -> JsonValue:
        return Version(id=self.file.id, path=self.file.path, digest=digest_of(data)).model_dump()


class Papers:
    def __init__(self, store: Store, library: Library) -> None:
        self._store = store
        self._library = library

    async def revised(self, edit: EditDocument, *, now: datetime, copy_for: str | None = None) -> Paper:
        """With `copy_for`, a meeting, it is a new version in any case.

        Raises `Problem` if the file has changed since it was read, or cannot be edited so.
        """
        from salesdesk.formats.sandbox import revise

        if not (file := self._store.documents.get(edit.document)):
            raise Problem("documents.not_found", id=edit.document)
        opened, data = await self._library.read(Path(file.path))
        if opened.digest != edit.digest:
            raise Problem("documents.changed", file=file.name)
        revised = await asyncio.to_thread(revise, file.name, data, edit.revisions)
        if not revised.data:  # an empty file can be neither read back nor opened again
            raise Problem("asking.would_be_empty", file=file.name)
        rewriting, notes, file = Rewriting(opened.contents, revised.contents), list(revised.flags), opened.file
        if is_copy := bool(opened.frozen or copy_for):
            path = next_version(Path(file.path), is_taken=Path.exists)
            if opened.frozen:
                notes.insert(0, note(f"documents.new_version.{opened.frozen}", file=file.name, version=path.name))
            file = _listed(path, now, purpose=file.purpose, deal=file.deal, linked=bool(file.deal), meeting=copy_for)
        flags = tuple(Flag(note=each, path=file.path) for each in notes)
        return Paper(file, revised.data, rewriting, None if is_copy else data, flags=flags)

    def new_file(self, deal: Deal | None, title: str, now: datetime, **about: object) -> DocumentFile:
        """In the workspace's folder for that customer, under a name that no file has."""
        company = self._store.records.get(Company, deal.company) if deal else None
        folder = self._store.home / FOLDER / (_file_name(company.name if company else deal.name) if deal else "")
        stem = _file_name(title)
        names = chain([f"{stem}.md"], (f"{stem} ({number}).md" for number in count(2)))
        path = next(folder / name for name in names if not (folder / name).exists())
        return _listed(path, now, deal=deal.id if deal else None, linked=True, **about)

    async def markdown(
        self, file: DocumentFile, text: str, *, over: bytes | None = None, basis: str | None = None
    ) -> Paper:
        from salesdesk.formats.sandbox import read_contents

        data = text.encode("utf-8", "replace")
        before = None if over is None else await asyncio.to_thread(read_contents, file.name, over)
        after = await asyncio.to_thread(read_contents, file.name, data)
        return Paper(file, data, Rewriting(before, after), over, basis)

    async def refreshed(self, file: DocumentFile, text: str) -> Paper | None:
        """The text, around the person's own lines. None if the file would read as it does."""
        from salesdesk.day.preparation import merge

        if not Path(file.path).exists():
            return await self.markdown(file, text, basis=text)
        over = (await self._library.read(Path(file.path)))[1]
        theirs = await asyncio.to_thread(decode, over)
        merged = merge(self._basis(file), theirs=theirs, ours=text)
        return None if merged == theirs else await self.markdown(file, merged, over=over, basis=text)

    async def hides(self, cited: Citation) -> bool:
        """Whether it quotes hidden text of the file that its source was read from."""
        for file in self._store.documents.of_source(cited.source)[:1]:
            with suppress(Problem):
                return is_hidden(cited.quote, (await self._library.open(Path(file.path))).contents)
        return False

    def keep(self, paper: Paper) -> None:
        """A new version is kept with the one that it was made from, so that its card shows only what differs."""
        store, before, after = self._store, paper.rewriting.before, paper.rewriting.after
        with store.db.atomic():
            if is_new := paper.replaces is None:
                store.documents.save(paper.file)
            else:
                store.snapshots.keep(paper.replaces, before)
            store.snapshots.keep(paper.data, after, ours=True, basis=paper.basis, made_from=before if is_new else None)

    def rewriting(self, proposal: Proposal) -> Rewriting:
        before, after = self._store.snapshots.sides(proposal.over, proposal.after)
        assert after, "a version is kept before it is proposed"
        return Rewriting(before, after)

    def _basis(self, file: DocumentFile) -> str:
        """What was last built for it, before the person's lines were merged in."""
        place = Place(record=Kind.DOCUMENT, id=file.id)
        versions = (change.after for change in reversed(self._store.changes.in_force(place)))
        bases = (self._store.snapshots.basis(str(each["digest"])) for each in versions if isinstance(each, dict))
        return next(filter(None, bases), "")


def _listed(path: Path, now: datetime, **about: object) -> DocumentFile:
    real = real_path(path)
    return DocumentFile.model_validate({"id": document_id(real), "path": real, "at": now, **about})


def _file_name(title: str) -> str:
    name = _NOT_IN_A_NAME.sub(" ", title)[:_LONGEST_NAME].strip(" .~") or "_"
    return f"_{name}" if is_device_name(name) else name
