"""Puts the person's own lessons into the team's folder, and takes them out again."""

import asyncio
from contextlib import suppress

from pydantic import JsonValue

from salesdesk.formats.team_folder import TeamFolder
from salesdesk.records.errors import Declined, Problem
from salesdesk.records.policy import refuse
from salesdesk.records.proposals import Place
from salesdesk.records.sharing import Share
from salesdesk.store import Store
from salesdesk.store.crm import RecordWriter


class Shares:
    """The record is written before its file, so that nothing is ever in the folder that the workspace does not show."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._team = store.team
        self._records = RecordWriter(store.db)

    async def write(self, place: Place, value: JsonValue, *, seen: JsonValue) -> None:
        """Whoever asks, even by an undo, only what the person has just previewed is shared."""
        share = None if value is None else Share.model_validate(value)
        if share and not (self._team.spend_consent(share.digest) and share.folder == str(self._team.folder)):
            raise Declined("sharing.not_previewed")
        if share and (barred := self._store.policy().against_sharing(share.folder)):
            raise Declined.saying(barred)
        await self._records.write(place, value, seen=seen)
        try:
            await self._publish(place.id, share)
        except (OSError, Problem) as error:
            if share:  # a withdrawal stands, and reaches the folder once that is back
                self._records.put(place, seen)
                raise Declined("sharing.not_written", folder=share.folder) from error

    def behind(self) -> dict[str, Share | None]:
        """What the folder does not show yet."""
        published = self._team.published()
        wanted: dict[str, Share | None] = dict.fromkeys(published)
        wanted |= {share.id: share for share in self._store.records.all(Share)}
        shown = {id_: digest for id_, (_, digest) in published.items()}
        return {id_: share for id_, share in wanted.items() if shown.get(id_) != (share.digest if share else "")}

    async def catch_up(self) -> None:
        """Finishes what a crash or a missing folder has cut short. Only whoever holds the worker's lock may."""
        for id_, share in self.behind().items():
            with suppress(OSError, Problem):
                await self._publish(id_, share)

    async def _publish(self, id_: str, share: Share | None) -> None:
        team, writer = self._team, self._team.writer
        folder = team.folder and TeamFolder(team.folder)
        last, shown = team.published().get(id_, (0, ""))
        if not folder or (not share and not await asyncio.to_thread(folder.has, writer)):
            raise FileNotFoundError
        if share:  # taking one back stays possible
            refuse(self._store.policy().against_sharing(str(team.folder)))
        team.note_published(id_, last, shown or "unknown")  # a file may exist from here on
        released = share.released if share else None
        number = await asyncio.to_thread(folder.append, writer, key_of(id_), released, after=last)
        team.note_published(id_, number, share.digest if share else "")


def key_of(share: str) -> str:
    return share.rpartition("-")[2]
