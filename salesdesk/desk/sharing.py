"""Sharing lessons through a folder that the team already syncs."""

import asyncio
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from salesdesk.desk.context import Context
from salesdesk.desk.items import Item
from salesdesk.desk.playbook import labelled
from salesdesk.desk.releasing import Choices, Release
from salesdesk.formats.team_folder import ROOT, TeamFolder
from salesdesk.records.errors import Problem
from salesdesk.records.lessons import Lesson
from salesdesk.records.policy import refuse
from salesdesk.records.proposals import Kind, Place
from salesdesk.records.sharing import Released, Share, share_id
from salesdesk.records.work import Edit
from salesdesk.writing.shares import Shares

_NAMED_ON_TODAY = 3


@dataclass(frozen=True)
class Preview:
    share: Share
    text: str  # every word that would leave
    remarks: tuple[str, ...]

    @property
    def digest(self) -> str:
        return self.share.digest


class SharingDesk:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store
        self._team = context.store.team

    @property
    def folder(self) -> Path | None:
        return self._team.folder

    async def use_folder(self, folder: Path | None) -> None:
        """None stops sharing. A folder that holds this workspace's files is the same one, moved."""
        folder = folder and Path(os.path.abspath(folder.expanduser()))  # noqa: PTH100 (a mapped drive keeps its letter)
        if folder and folder.name == ROOT:
            folder = folder.parent
        refuse(self._store.policy().against_sharing(folder) if folder else None)
        if folder and not await asyncio.to_thread(folder.is_dir):
            raise Problem("sharing.not_a_folder", folder=str(folder))
        if folder and self._store.home.resolve().is_relative_to(folder.resolve()):
            raise Problem("sharing.holds_workspace", folder=str(folder))
        is_same = folder == self.folder or bool(folder and TeamFolder(folder).has(self._team.writer))
        if not is_same and (shared := self._store.records.ids(Share)):
            raise Problem("sharing.withdraw_first", count=len(shared))
        with self._store.db.atomic():
            self._team.use(folder, is_another=not is_same)
            for id_, (number, _) in () if is_same else self._team.published().items():
                self._team.note_published(id_, number, "")
        await self.sync()

    async def sync(self) -> None:
        """Now. The loop does so by itself."""
        await self._context.watchers.team.sync()

    def shared(self, lesson: str) -> Share | None:
        return self._store.records.get(Share, share_id(lesson))

    def shares(self) -> list[Share]:
        return self._store.records.all(Share)

    def check_shareable(self, id_: str) -> Lesson:
        if not self.folder:
            raise Problem("sharing.no_folder")
        refuse(self._store.policy().against_sharing(self.folder))
        if not (lesson := self._store.records.get(Lesson, id_)):
            raise Problem("sharing.only_accepted", id=id_)
        return lesson

    def preview(self, id_: str, choices: Choices) -> Preview:
        """Writes nothing."""
        words, folder, lesson = self._context.words, self.folder, self.check_shareable(id_)
        release = Release(self._context, lesson, choices)
        found = words.listing(list(release.particulars)) if release.particulars else ""
        remarks = (
            found and words("sharing.remains" if choices.unmasked else "sharing.masked", found=found),
            words("sharing.no_example") if release.lacks_example else "",
            words("sharing.private") if release.repeats_private_words else "",
            words("sharing.readers", folder=str(folder)),
        )
        share = Share(id=share_id(id_), lesson=lesson.id, folder=str(folder), released=release.released)
        return Preview(share, self.text_of(share.released), tuple(filter(None, remarks)))

    async def share(self, id_: str, choices: Choices, digest: str) -> None:
        """Raises `Problem`, sharing nothing, unless `digest` is that of the preview as it would be now."""
        share = self.preview(id_, choices).share
        if digest != share.digest:
            raise Problem("sharing.changed")
        self._team.consent(digest)
        try:
            await self._write(share.id, share)
        finally:
            self._team.spend_consent(digest)

    async def withdraw(self, id_: str) -> str:
        """Gives what to tell the person."""
        if not (share := self.shared(id_)):
            raise Problem("sharing.not_shared", id=id_)
        await self._write(share.id, None)
        is_behind = share.id in Shares(self._store).behind()
        return self._context.words("sharing.withdrawn_later" if is_behind else "sharing.withdrawn")

    def hide(self, id_: str, *, hidden: bool = True) -> None:
        """A colleague's lesson, in this workspace only."""
        if not self._team.hide(id_, hidden=hidden):
            raise Problem("sharing.not_a_colleagues", id=id_)

    def hidden(self) -> list[Lesson]:
        return self._team.hidden()

    def colleagues(self) -> list[Lesson]:
        return self._team.lessons()

    @property
    def state(self) -> Literal["fine", "missing", "empty"]:
        return self._team.reading.state

    def skipped(self) -> dict[str, str]:
        """Why each file was."""
        return {name: self._context.words.note(why) for name, why in self._team.reading.skipped.items()}

    def alerts(self) -> Iterator[Item]:
        words = self._context.words
        if not (folder := self.folder):
            return
        if barred := self._store.policy().against_sharing(folder):
            yield Item("unreadable", words("policy.sharing_stopped"), words.note(barred), subject=str(folder))
            return
        if self.state != "fine":
            title = words(f"sharing.{self.state}", folder=str(folder))
            yield Item("unreadable", title, words("sharing.nothing_dropped"), subject=str(folder))
        if waiting := sum(share is None for share in Shares(self._store).behind().values()):
            title = words("sharing.still_there", count=waiting)
            yield Item("unreadable", title, words("sharing.withdrawn_later"), subject=str(folder / ROOT))
        if skipped := list(self._team.reading.skipped):
            why = words("sharing.see_settings", files=words.listing(skipped[:_NAMED_ON_TODAY]))
            title = words("sharing.skipped_files", count=len(skipped))
            yield Item("unreadable", title, why, subject=str(folder / ROOT / skipped[0]))

    def text_of(self, released: Released) -> str:
        from salesdesk.playbook.pages import origin_of

        words, conditions = self._context.words, released.conditions
        lines = [
            ("when", conditions.when),
            ("topics", ", ".join(conditions.topics)),
            ("stages", ", ".join(words(f"stage.{each}") for each in conditions.stages)),
            ("occasions", ", ".join(words(f"playbook.occasion.{o}") for o in conditions.occasions)),
            ("before", released.before),
            ("after", released.after),
            *(("quotes", quote) for quote in released.quotes),
            ("origin", origin_of(released.as_lesson(""), words, self._context.me.zone)),
        ]
        return "\n".join([released.advice, "", *labelled(lines, words)])

    async def _write(self, id_: str, share: Share | None) -> None:
        edit = Edit(values=((Place(record=Kind.SHARE, id=id_), share and share.model_dump(mode="json")),))
        for receipt in await self._context.submit(edit):
            if receipt.result != "done":
                refuse(receipt.why)
