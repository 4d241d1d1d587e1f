"""The person's documents, each opened as it stands on the disk."""

import asyncio
from collections import OrderedDict
from pathlib import Path
from typing import Literal

from salesdesk.formats import limits
from salesdesk.intake.documents import how_mailed, real_path, stamp_of
from salesdesk.intake.receiving import Intake
from salesdesk.memory import new_memo
from salesdesk.memory.versions import state_in_name
from salesdesk.records.documents import FORMATS, Contents, DocumentFile, Opened, digest_of, document_id
from salesdesk.records.errors import Problem, Unreadable
from salesdesk.store import Store
from salesdesk.words import Words

_REMEMBERED = 16  # documents whose blocks need not be parsed again


class Library:
    def __init__(self, store: Store, intake: Intake) -> None:
        self._store = store
        self._intake = intake
        self._contents: OrderedDict[str, Contents] = new_memo()

    def files(self, deal: str | None = None) -> list[DocumentFile]:
        """Those that are still there, newest first."""
        listed = self._store.documents.of_deal(deal) if deal else self._store.documents.all()
        return [file for file in listed if Path(file.path).is_file()]

    async def open(self, path: Path) -> Opened:
        """Raises `Problem`, naming the file and the cause. A file that is new or changed becomes quotable."""
        return (await self.read(path))[0]

    async def read(self, path: Path) -> tuple[Opened, bytes]:
        path = Path(real_path(path))
        try:
            if path.suffix.lower() not in FORMATS:
                raise Unreadable("documents.unknown_type")
            data = await asyncio.to_thread(limits.read_bytes, path)
            contents = await self._parse(path.name, data, digest := digest_of(data))
            file = await self._listed(path)
        except Unreadable as cause:
            raise self._unreadable(path, cause) from cause
        return Opened(file=file, digest=digest, contents=contents, frozen=self._frozen(file, contents)), data

    async def _parse(self, name: str, data: bytes, digest: str) -> Contents:
        from salesdesk.formats.sandbox import read_contents

        known = self._contents.pop(digest, None) or self._store.snapshots.contents(digest)
        self._contents[digest] = contents = known or await asyncio.to_thread(read_contents, name, data)
        if len(self._contents) > _REMEMBERED:
            self._contents.popitem(last=False)
        return contents

    async def _listed(self, path: Path) -> DocumentFile:
        file = self._store.documents.get(document_id(path))
        with limits.opening():
            stamp = stamp_of(path.stat())
        if not file or file.stamp != stamp:
            problems = (await self._intake.add_file(path, unread=True)).problems
            if not (file := self._store.documents.get(document_id(path))):
                raise Unreadable.saying(problems[0]) if problems else Unreadable("files.no_text")
        return file

    def _unreadable(self, path: Path, cause: Unreadable) -> Problem:
        why = Words(self._store.settings.profile.language).note(cause.note)
        return Problem("documents.unreadable", file=path.name, cause=why)

    def _frozen(self, file: DocumentFile, contents: Contents) -> Literal["sent", "received", "signed"] | None:
        """Why it may be changed only as a new version."""
        if contents.signed or (named := state_in_name(Path(file.path))) == "signed":
            return "signed"
        return file.mailed or how_mailed(file, self._store) or named
