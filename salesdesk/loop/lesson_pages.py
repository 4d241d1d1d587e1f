"""Keeps a page for each lesson. What the person does to a page, in any editor, becomes their own edit."""

import asyncio
from contextlib import suppress
from itertools import count
from pathlib import Path

from salesdesk.formats import limits
from salesdesk.formats.saving import replace_file
from salesdesk.formats.text import decode
from salesdesk.intake.documents import stamp_of
from salesdesk.loop.worker import Worker
from salesdesk.ports import Clock
from salesdesk.records.base import LessonId, stable_id
from salesdesk.records.crm import Address
from salesdesk.records.errors import Problem
from salesdesk.records.lessons import Lesson, Origin
from salesdesk.records.proposals import Place
from salesdesk.records.work import Edit
from salesdesk.store import Store
from salesdesk.store.lessons import Page
from salesdesk.words import Words

PLAYBOOK = "playbook"
_PAGE_BYTES = 200_000


class LessonPages:
    def __init__(self, store: Store, worker: Worker, clock: Clock) -> None:
        self.folder = store.home / PLAYBOOK
        self._store = store
        self._worker = worker
        self._clock = clock
        self._lock = asyncio.Lock()
        self._last_scan: dict[str, str] = {}
        self._in_step: object = None

    async def sync(self, *, wait_for_saving: bool = False) -> None:
        """When waiting, it acts only once two scans agree: an editor may take a file away in order to save it."""
        async with self._lock:
            scan, last = self._scan(), self._last_scan
            self._last_scan = scan
            if (wait_for_saving and scan != last) or (scan, self._store.lessons.all()) == self._in_step:
                return
            for name in scan:
                await self._take_up(name, scan)
            await self._take_up_deletions(scan)
            lessons = self._store.lessons.all()
            if self._write(lessons) and not self._store.pages.problems():
                self._in_step = (scan, lessons)

    def path_of(self, lesson: str) -> Path | None:
        return self.folder / page.name if (page := self._store.pages.of(lesson)) else None

    def _pages(self) -> dict[str, Page]:
        return {name: page for name, page in self._store.pages.all().items() if "/" not in name}

    def _scan(self) -> dict[str, str]:
        found = {}
        for path in sorted(self.folder.glob("*.md")):
            if not path.name.startswith((".", "~")) and path.name.isprintable():
                with suppress(OSError):
                    found[path.name] = stamp_of(path.stat())
        return found

    def _text(self, name: str) -> str:
        with limits.opening():
            if (self.folder / name).stat().st_size > _PAGE_BYTES:
                raise Problem("playbook.page.too_long")
        return decode(limits.read_bytes(self.folder / name)).replace("\r\n", "\n")

    async def _take_up(self, name: str, scan: dict[str, str]) -> None:
        """A page that cannot be read is left as it is, and so is its lesson."""
        known = self._store.pages.get(name)
        page = known or Page(name, "", "")
        try:
            text = self._text(name)
            is_as_written = bool(text) and text == page.basis
            page = page._replace(problem=None) if is_as_written else await self._edited(page, text, scan)
        except Problem as problem:
            page = page._replace(problem=problem.note)
        if page != known:
            self._store.pages.save(page)

    async def _edited(self, page: Page, text: str, scan: dict[str, str]) -> Page:
        from salesdesk.playbook.pages import read_page

        written, records = read_page(text), self._store.records
        if not page.about and written.id.startswith("lesson-"):  # renamed, unless it is a copy beside its original
            former = self._store.pages.of(written.id)
            if not former:
                page = page._replace(about=written.id)
            elif former.name not in scan:
                self._store.pages.drop(former.name)
                page = former._replace(name=page.name)
        if text == page.basis:
            return page._replace(problem=None)
        old = records.get(Lesson, page.about)
        # Only what they have changed, since the lesson may have been edited in the window meanwhile.
        was = read_page(page.basis)._asdict() if old and page.basis else {}
        changed = {key: value for key, value in written._asdict().items() if key != "id" and value != was.get(key)}
        lesson = (old or self._new(page.name, text)).model_copy(update=changed)
        if lesson != old:
            await self._worker.submit(Edit(values=((Place.of(lesson), lesson.model_dump(mode="json")),)))
        is_behind = old and page.shows and page.shows != _digest(old)
        return Page(page.name, lesson.id, text, "" if is_behind else _digest(lesson))

    def _new(self, name: str, text: str) -> Lesson:
        me = self._store.settings.profile
        origin = Origin(how="written", who=Address(email=me.emails[0], name=me.name), at=self._clock())
        return Lesson(id=LessonId(stable_id("lesson", me.emails[0], name, text)), advice="", origin=origin)

    async def _take_up_deletions(self, scan: dict[str, str]) -> None:
        """A folder that is gone as a whole is written anew. So is a page that an unreadable one may have been."""
        gone = [page for name, page in self._pages().items() if name not in scan]
        is_meant = self.folder.is_dir() and not any(
            each.problem and not each.about for each in self._pages().values() if each.name in scan
        )
        for page in gone:
            if is_meant and (lesson := self._store.records.get(Lesson, page.about)):
                await self._worker.submit(Edit(values=((Place.of(lesson), None),)))
            self._store.pages.drop(page.name)

    def _write(self, lessons: list[Lesson]) -> bool:
        """False if a page is still to be written or removed, as when another program holds it."""
        pages, is_whole = {page.about: page for page in self._pages().values() if page.about}, True
        wanted: dict[str, Lesson | None] = dict.fromkeys(pages) | {lesson.id: lesson for lesson in lessons}
        for id_, lesson in wanted.items():
            page = pages.get(id_)
            if page and (page.problem or (lesson and page.shows == _digest(lesson))):
                continue
            try:
                self._put(lesson, page)
            except (Problem, OSError):
                is_whole = False
        return is_whole

    def _put(self, lesson: Lesson | None, page: Page | None) -> None:
        from salesdesk.playbook.pages import page_name, page_of

        def last_look() -> None:
            if page and self._text(page.name) != page.basis:
                raise Problem("documents.changed", file=page.name)

        if lesson:
            me = self._store.settings.profile
            names = (page_name(lesson.advice, stable_id("page", lesson.id, each)) for each in count())
            name = page.name if page else next(each for each in names if not (self.folder / each).exists())
            text = page_of(lesson, Words(me.language), me.zone)
            self.folder.mkdir(0o700, exist_ok=True)
            replace_file(self.folder / name, text.encode("utf-8"), last_look=last_look)
            self._store.pages.save(Page(name, lesson.id, text, _digest(lesson)))
        elif page:
            last_look()
            (self.folder / page.name).unlink()
            self._store.pages.drop(page.name)


def _digest(lesson: Lesson) -> str:
    return stable_id("lesson", lesson.model_dump_json())
