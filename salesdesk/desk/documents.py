"""The person's documents: listing them by deal, and opening one to be looked at."""

import asyncio
from pathlib import Path

from salesdesk.desk.context import Context
from salesdesk.intake.documents import real_path, stamp_of
from salesdesk.memory.versions import latest
from salesdesk.records.base import DealId
from salesdesk.records.crm import Deal
from salesdesk.records.documents import DocumentFile, Opened, document_id
from salesdesk.records.errors import Problem

_PAGES = "pages"  # in the workspace, a cache of rendered documents


class DocumentDesk:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store

    def all(self, deal: DealId | None = None, *, older_versions: bool = True) -> list[DocumentFile]:
        """Newest first."""
        files = self._context.library.files(deal)
        return files if older_versions else latest(files)

    def of_source(self, source: str) -> DocumentFile | None:
        """The file that now holds this text."""
        return next((file for file in self._store.documents.of_source(source) if Path(file.path).is_file()), None)

    def listed(self, path: Path) -> DocumentFile | None:
        return self._store.documents.get(document_id(real_path(path)))

    def deal_name(self, file: DocumentFile) -> str:
        deal = self._store.records.get(Deal, file.deal)
        return deal.name if deal else ""

    def stamp(self, path: Path) -> str:
        """Differs once the file has been saved again, and is empty while it is out of reach."""
        try:
            return stamp_of(path.stat())
        except OSError:
            return ""

    async def open(self, path: Path) -> Opened:
        """Any file of the five formats, which is listed from then on."""
        return await self._context.library.open(path)

    async def pages(self, path: Path) -> Path | None:
        """The file as a PDF, to be shown as it looks. None for Markdown, and for Office files without LibreOffice."""
        from salesdesk.formats.rendering import can_render, render_pdf

        opened, data = await self._context.library.read(path)
        if opened.file.format == "markdown" or (opened.file.format != "pdf" and not can_render()):
            return None
        return await asyncio.to_thread(render_pdf, opened.file.name, data, cache=self._store.home / _PAGES)

    async def link(self, path: Path, deal: DealId | None) -> None:
        """Ties the file to this deal, or to none, whatever its text says from then on. Raises `Problem`."""
        if deal and not self._store.records.get(Deal, deal):
            raise Problem("deals.not_found", id=deal)
        file = (await self.open(path)).file
        self._store.documents.save(file.model_copy(update={"deal": deal, "linked": True}))
