"""The workspace's daily care, off the window's thread. A day that was missed is made up for at the next turn."""

import asyncio
import sqlite3

from salesdesk.forgetting.caches import empty_caches
from salesdesk.keeping import forgotten
from salesdesk.keeping.backups import back_up_daily, way_back
from salesdesk.keeping.retention import prune
from salesdesk.ports import Clock
from salesdesk.records.base import Note, note
from salesdesk.records.errors import Damaged, Problem
from salesdesk.store import Store
from salesdesk.store.condition import is_damage
from salesdesk.store.privacy import tighten
from salesdesk.store.room import DISK_FULL, is_full

_PRUNED = "pruned"


class Upkeep:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._store = store
        self._clock = clock
        self.failure: Note | None = None  # of the last backup
        self._forgotten = store.settings.get("forgotten")

    async def care(self) -> None:
        if (stamp := self._store.settings.get("forgotten")) != self._forgotten:  # perhaps by another process
            self._forgotten = stamp
            empty_caches()
        await self.prune()
        await self.back_up()

    async def prune(self) -> None:
        """Once a day, and whenever the policy has changed."""
        store, now = self._store, self._clock()
        policy = store.policy()
        due = [int(now.timestamp() // 86_400), policy.mail_days, policy.trace_days]
        if store.settings.get(_PRUNED) != due:
            await asyncio.to_thread(prune, store.home, policy, now=now)
            await asyncio.to_thread(tighten, store.home)
            store.settings.set(_PRUNED, [*due])

    async def back_up(self) -> None:
        """A failure is kept for Today, and stops no other work."""
        home, self.failure = self._store.home, None
        if forgotten.still_to_forget(self._store):  # a backup made now would hold them
            self._retry_forgetting()
            return
        try:
            await asyncio.to_thread(back_up_daily, home, now=self._clock())
        except (Problem, sqlite3.DatabaseError, OSError) as error:
            if isinstance(error, Damaged) or is_damage(error):
                self.failure = await asyncio.to_thread(way_back, home, getattr(error, "cause", str(error)))
            elif is_full(error):
                self.failure = DISK_FULL
            elif isinstance(error, Problem):
                self.failure = error.note
            else:
                self.failure = note("workspace.file_error", file=str(home), cause=str(error))

    def _retry_forgetting(self) -> None:
        if (run := self._store.runs.get(forgotten.RUN)) and run.state == "failed":
            self.failure = note("backup.not_forgotten_again")
            forgotten.queue_forgetting(self._store, now=self._clock())
