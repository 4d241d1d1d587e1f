"""Reads colleagues' lessons from the team's folder, and keeps the person's own files there current."""

import asyncio
import math
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from salesdesk.formats.team_folder import TeamFolder
from salesdesk.loop.worker import Worker
from salesdesk.records.proposals import Place
from salesdesk.records.sharing import Reading, Share
from salesdesk.records.work import Edit, Publish
from salesdesk.store import Store
from salesdesk.writing.shares import Shares, key_of

_LOOK_EVERY = 60  # seconds; the folder may be on a slow share


class TeamSync:
    def __init__(self, store: Store, worker: Worker) -> None:
        self._store = store
        self._worker = worker
        self._looked = -math.inf

    async def withdraw_deleted(self) -> None:
        """What is no longer an accepted lesson is no longer shared."""
        records = self._store.records
        if orphans := [share for share in records.all(Share) if not records.holds(share.lesson)]:
            await self._worker.submit(Edit(values=tuple((Place.of(share), None) for share in orphans)))

    async def sync(self, *, if_due: bool = False) -> None:
        """A file that is gone drops nothing. Only its writer's withdrawal takes a lesson away."""
        store, team = self._store, self._store.team
        if not (path := team.folder) or (if_due and time.monotonic() - self._looked < _LOOK_EVERY):
            return
        if store.policy().against_sharing(path):
            return
        self._looked, folder, writer = time.monotonic(), _opened(path), team.writer
        await self.withdraw_deleted()
        try:
            if not await asyncio.to_thread(path.is_dir):
                raise FileNotFoundError
            if await asyncio.to_thread(folder.has, writer):
                current = {key_of(id_): number for id_, (number, _) in team.published().items()}
                with suppress(OSError):
                    await asyncio.to_thread(folder.sweep, writer, current)
                if Shares(store).behind():
                    await self._worker.submit(Publish())
            editions, skipped = await asyncio.to_thread(folder.scan)
        except OSError:
            team.save_reading(Reading(state="missing"))
            return
        if team.folder == path:
            team.take([each for each in editions if each.writer != writer])
            was_used = team.lessons() or store.records.ids(Share)
            is_empty = was_used and not editions and not skipped
            named = {store.forgotten.marks.mask(name): why for name, why in skipped.items()}
            team.save_reading(Reading(state="empty" if is_empty else "fine", skipped=named))


@lru_cache(maxsize=1)
def _opened(path: Path) -> TeamFolder:
    """It remembers the files that it has read."""
    return TeamFolder(path)
