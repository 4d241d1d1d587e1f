"""Bringing files in, finding them again, and filing by hand what could not be placed."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from salesdesk.desk.context import Context
from salesdesk.formats.files import walk
from salesdesk.intake.receiving import Received
from salesdesk.records.base import ChangeId, CompanyId, DealId, Note, SourceId
from salesdesk.records.crm import Company, Deal
from salesdesk.records.errors import Problem, Unreadable
from salesdesk.records.files import Chat, CrmRow, Event, Mail
from salesdesk.records.sources import Source
from salesdesk.records.work import File, Import
from salesdesk.store.search import snippet

if TYPE_CHECKING:
    from salesdesk.formats.sheets import Mapping, Preview

_MEETINGS_AHEAD = timedelta(days=14)


@dataclass
class Added:
    new: int = 0
    known: int = 0
    problems: list[tuple[Path, Note]] = field(default_factory=list)


@dataclass
class Imported:
    rows: Counter[str] = field(default_factory=Counter)  # by kind
    changed: int = 0
    replaced: list[ChangeId] = field(default_factory=list)  # its edits of values that salesdesk had written
    problems: list[tuple[Path, Note]] = field(default_factory=list)


@dataclass(frozen=True)
class Hit:
    source: Source
    snippet: str


class SourceDesk:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store

    async def add(
        self, paths: Iterable[Path], *, progress: Callable[[int, int], None] | None = None, has_window: bool = True
    ) -> Added:
        """Stores files and folders for the worker to read. A file that cannot be read is named, and the rest go in."""
        from salesdesk.intake.many_files import ManyFiles

        skip = self._context.me.excluded_folders
        files = await asyncio.to_thread(lambda: [file for path in paths for file in walk(path, skip=skip)])
        added, done = Added(), count(1)

        def note_down(finished: list[tuple[Path, Received]]) -> None:
            for file, received in finished:
                added.new += received.new
                added.known += received.known
                added.problems += [(file, problem) for problem in received.problems]
                if progress:
                    progress(next(done), len(files))

        with self._context.worker.history_waiting():
            many = ManyFiles(self._store, self._context.intake, self._context.clock, note_down, has_window=has_window)
            await many.add(files)
        return added

    async def preview(self, path: Path, mapping: "Mapping | None" = None) -> "Preview":
        from salesdesk.formats.sheets import Mapping, preview

        return await asyncio.to_thread(preview, path, mapping or Mapping())

    async def import_sheets(self, paths: Iterable[Path], mapping: "Mapping | None" = None) -> Imported:
        """Loads CRM exports as the person's own edits. Each file goes in whole or not at all."""
        from salesdesk.formats.sheets import Mapping, read_rows

        imported = Imported()
        sheets: list[list[CrmRow]] = []
        for path in paths:
            try:
                sheets.append(await asyncio.to_thread(read_rows, path, mapping or Mapping()))
            except Unreadable as problem:
                imported.problems.append((path, problem.note))
        for rows in sheets:
            receipts = await self._context.submit(Import(rows=self._context.store.forgotten.admitted_rows(rows)))
            imported.rows.update(row.kind for row in rows)
            imported.changed += sum(receipt.result == "done" for receipt in receipts)
            imported.replaced += filter(self._replaces_a_rules_value, (receipt.change for receipt in receipts))
            if failure := next((receipt.why for receipt in receipts if receipt.why), None):
                raise Problem.saying(failure)
        return imported

    def _replaces_a_rules_value(self, id_: ChangeId) -> bool:
        edit = self._store.changes.get(id_)
        beneath = self._store.changes.in_force(edit.place)[-2:-1] if edit.before not in (None, edit.after) else []
        return any(change.automatic for change in beneath)

    def get(self, id_: str) -> Source:
        if source := self._store.sources.get(id_):
            return source
        raise Problem("sources.not_found", id=id_)

    def thread(self, message: Source) -> list[Source]:
        """A chat message with its parent and the other replies, oldest first."""
        chat = message.content
        assert isinstance(chat, Chat)
        return self._store.chats.thread(chat.channel, chat.thread_ts or chat.ts)

    def search(self, text: str, *, limit: int = 100) -> list[Hit]:
        return [Hit(source, snippet(_prose(source), text)) for source in self._store.sources.search(text, limit=limit)]

    def unplaced(self, *, since: datetime | None = None) -> list[Source]:
        """What may concern a customer and has none, newest first. Bulk mail and private appointments do not."""
        start = since or datetime.fromtimestamp(0, self._context.me.zone)
        sources = self._store.sources.unplaced(start, self._context.clock() + _MEETINGS_AHEAD)
        return [source for source in reversed(sources) if _may_concern_customer(source)]

    async def file(self, source: SourceId, *, company: CompanyId | None = None, deal: DealId | None = None) -> None:
        """Files a source under a deal or a customer, to be read at the next run; with neither, sets it aside."""
        if deal:
            found = self._store.records.get(Deal, deal)
            if not found or not found.company:
                raise Problem("deals.not_found" if not found else "deals.no_company", id=deal)
            company = found.company
        if company and not self._store.records.get(Company, company):
            raise Problem("deals.company_not_found", id=company)
        await self._context.submit(File(source=source, company=company, deal=deal))


def _prose(source: Source) -> str:
    """Without the title and the addresses, which are searched too but make a poor snippet."""
    content = source.content
    if not isinstance(content, Mail):
        return content.text
    others = filter(None, (content.forwarded, *content.attachments))
    return "\n".join([content.text, *(other.text for other in others)])


def _may_concern_customer(source: Source) -> bool:
    content, placement = source.content, source.placement
    if isinstance(content, Mail) and content.automatic:
        return False
    if placement is None or placement.suggestion:
        return True
    if isinstance(content, Event):
        return bool(content.people) and not placement.internal
    return not (isinstance(content, Mail) and placement.internal)
