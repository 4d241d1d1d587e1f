"""All that whoever answers a sentence may look up. Nothing here changes a record or a file."""

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from salesdesk.formats import limits
from salesdesk.formats.text import decode
from salesdesk.intake.directory import Directory
from salesdesk.intake.receiving import Intake
from salesdesk.memory import new_memo
from salesdesk.memory.library import Library
from salesdesk.memory.map import deal_map
from salesdesk.memory.meetings import meetings_between
from salesdesk.memory.versions import latest
from salesdesk.ports import Clock
from salesdesk.records.asking import Citation, EditDocument
from salesdesk.records.base import DealId
from salesdesk.records.changes import Change, Status
from salesdesk.records.crm import Company, Contact, Deal, Draft, Task
from salesdesk.records.documents import Contents, DocumentFile, Opened
from salesdesk.records.errors import Problem, Unreadable
from salesdesk.records.facts import DealMap
from salesdesk.records.files import Document, Instruction, Minutes
from salesdesk.records.lessons import Lesson, Occasion
from salesdesk.records.meetings import Background, Meeting
from salesdesk.records.preparation import MeetingCard
from salesdesk.records.profile import Profile
from salesdesk.records.sources import Source
from salesdesk.records.tools import TOOL_CHOICES, ToolChoices
from salesdesk.store import Store
from salesdesk.tokens import fold
from salesdesk.words import Words

_SOURCES, _AHEAD = 200, timedelta(days=92)  # in a deal's background
_LONGEST_MEETING = timedelta(days=1)
_LONGEST_QUOTE = 2000
_UNMAPPED = 100  # sources that are read for one look at the map, while the rest wait their turn


class Recall:
    def __init__(
        self, store: Store, intake: Intake, library: Library, drafts: Callable[[], list[Draft]], clock: Clock
    ) -> None:
        self._drafts = drafts
        self._store = store
        self._intake = intake
        self._library = library
        self._clock = clock
        self._fitting: dict[object, tuple[object, list[Lesson]]] = new_memo()
        self.home = store.home

    @property
    def me(self) -> Profile:
        return self._store.settings.profile

    @property
    def now(self) -> datetime:
        """In the person's zone."""
        return self._clock().astimezone(self.me.zone)

    @property
    def words(self) -> Words:
        return Words(self.me.language)

    @property
    def directory(self) -> Directory:
        return self._intake.directory

    @property
    def tool_choices(self) -> ToolChoices:
        return ToolChoices.model_validate(self._store.settings.get(TOOL_CHOICES, {}))

    def as_of(self, moment: datetime) -> "Recall":
        """The same records, with "tomorrow" counted from then."""
        return Recall(self._store, self._intake, self._library, self._drafts, lambda: moment)

    def deals(self) -> list[Deal]:
        return self._store.records.all(Deal)

    def deal(self, id_: str | None) -> Deal | None:
        return self._store.records.get(Deal, id_)

    def deals_named_in(self, text: str) -> list[Deal]:
        """By their own name, their customer's or a contact's. Several, if the text leaves it open."""
        from salesdesk.intake.deal_choice import customers_parts
        from salesdesk.intake.mentions import customers_in, distinct

        directory, folded = self.directory, fold(text)
        companies = distinct(customers_in(text, directory, is_title=True)) or distinct(directory.people_in(text))
        if not companies:
            return [deal for deal in self.deals() if len(deal.name) > 2 and fold(deal.name) in folded]
        found: list[Deal] = []
        for company in companies:
            deals = directory.deals_of(company)
            parts = customers_parts(company, text, directory, title=text)
            sure = {part.deal for part in parts if part.sure}
            found += [d for d in deals if d.id in sure] or [d for d in deals if not d.stage.closed] or list(deals)
        return found

    def background(self, deal: Deal) -> Background:
        store, now = self._store, self.now
        near = self.meetings(now - _LONGEST_MEETING, now + _AHEAD)
        meetings = [each for each in near if each.deal == deal.id and each.end > now]
        changes = store.changes.of_deal(deal.id)
        undone = (self.source(c.source) for c in changes if c.kind == "activity" and c.status is Status.UNDONE)
        taken_back = (each.id for each in undone if each and isinstance(each.content, Minutes) and each.content.jotted)
        left_out = {*(each.id for each in meetings), *taken_back}
        sources = (
            each for each in store.sources.of_deal(deal.id, until=now, limit=_SOURCES) if each.id not in left_out
        )
        known = self.map(deal)
        approver = known.approver(now.date())
        cited = self.source(approver.evidence.source) if approver else None
        return Background(
            map=known,
            cited=(cited,) if cited else (),
            me=self.me,
            now=now,
            deal=deal,
            company=store.records.get(Company, deal.company),
            other_deals=tuple(each for each in store.records.of_company(Deal, deal.company) if each.id != deal.id),
            contacts=tuple(store.records.of_company(Contact, deal.company)),
            tasks=tuple(self.tasks(deal.id)),
            changes=tuple(c for c in changes if c.status in (Status.APPLIED, Status.ASKED)),
            sources=tuple(each for each in sources if not isinstance(each.content, Document | Instruction)),
            meetings=tuple(meetings),
            documents=tuple(self.documents(deal.id)),
            lessons=tuple(self.lessons()),
        )

    def map(self, deal: Deal) -> DealMap:
        """Who is who on it today. A source that has just come or changed counts as it now reads."""
        if not (company := deal.company):
            return DealMap()
        store = self._store
        facts = store.facts.of_company(company)
        if unmapped := store.facts.unmapped_of(company):
            from salesdesk.memory.survey import Survey

            survey, stale = Survey(store, self.directory), set(unmapped)
            facts = [each for each in facts if each.evidence.source not in stale]
            facts += [each for id_ in unmapped[:_UNMAPPED] for each in survey.facts_in(id_) if each.company == company]
        contacts = store.records.of_company(Contact, company)
        return deal_map(deal, facts, store.facts.amendments(company), contacts, now=self.now)

    def lessons(self) -> list[Lesson]:
        """The accepted ones. Cheap to ask often."""
        return [*self._store.lessons.all(), *self._store.team.lessons()]

    async def index_lessons(self) -> None:
        """Does the slow part of `lessons_on` in a thread, so that the window goes on meanwhile."""

        def work(lessons: list[Lesson]) -> None:
            from salesdesk.playbook.finding import index

            index(lessons)

        if lessons := self.lessons():
            await asyncio.to_thread(work, lessons)

    def lessons_on(self, question: str, *, limit: int) -> list[Lesson]:
        """Best first, however the question is worded. None if none is near."""
        from salesdesk.playbook.finding import find

        return find(question, self.lessons(), limit=limit)

    def lessons_for(self, deal: Deal, occasion: Occasion | None = None) -> list[Lesson]:
        """The few whose conditions hold for it now. Cheap to ask again while nothing has changed."""
        if not (lessons := self.lessons()):
            return []
        from salesdesk.playbook.fitting import fitting

        state, key = (deal, self._store.news.of_deal(deal.id), lessons), (deal.id, occasion)
        if key not in self._fitting or self._fitting[key][0] != state:
            self._fitting[key] = state, fitting(self.background(deal), occasion)
        return self._fitting[key][1]

    def tasks(self, deal: DealId | None = None) -> list[Task]:
        return self._store.records.of_deal(Task, deal) if deal else self._store.records.all(Task)

    def drafts(self, deal: DealId | None = None) -> list[Draft]:
        """One in an account can be read here, but edited only in the mail client."""
        return [draft for draft in self._drafts() if deal in (None, draft.deal)]

    def draft(self, id_: str | None) -> Draft | None:
        return next((draft for draft in self._drafts() if draft.id == id_), None) if id_ else None

    def change(self, id_: str | None) -> Change | None:
        return self._store.changes.find(id_ or "")

    def changes(self, deal: DealId) -> list[Change]:
        """Every proposal and edit on it, whatever became of them, oldest first."""
        return self._store.changes.of_deal(deal)

    def source(self, id_: str | None) -> Source | None:
        return self._store.sources.get(id_)

    def meetings(self, start: datetime, end: datetime) -> list[Meeting]:
        return meetings_between(self._store, start, end)

    def prep_note(self, meeting: str) -> DocumentFile | None:
        files = self._store.documents.of_meeting(meeting)
        return next((file for file in files if file.purpose == "preparation" and Path(file.path).is_file()), None)

    def note_text(self, meeting: str) -> str | None:
        file = self.prep_note(meeting)
        with suppress(Unreadable):
            return decode(limits.read_bytes(Path(file.path), limits.PROSE_BYTES)) if file else None
        return None

    def card(self, meeting: Meeting) -> MeetingCard:
        """From its prep note as the person has left it, where there is one."""
        from salesdesk.day.preparation import meeting_card

        deal, note = self.deal(meeting.deal), self.note_text(meeting.id)
        return meeting_card(self.me, meeting, self.background(deal) if deal else None, note, now=self.now)

    def chat(self, deal: DealId) -> list[Source]:
        """What colleagues have said of it, newest first. Its background leaves that out."""
        return self._store.chats.of_deal(deal, limit=_SOURCES)

    def search(self, text: str, *, deal: DealId | None = None, any_word: bool = False, limit: int = 20) -> list[Source]:
        """Best first. Words are split at spaces. What a document said before it was last changed is left out."""
        found = self._store.sources.search(text, deal=deal, any_word=any_word, limit=2 * limit)
        return [source for source in found if self._is_current(source)][:limit]

    def cite(self, source: str | None, words: str) -> Citation | None:
        """The stretch of that source which reads so, white space aside. None if it says no such thing."""
        found, letters = self.source(source), "".join(words.split())
        if not found or not 0 < len(letters) <= _LONGEST_QUOTE:
            return None
        stretch = re.search(r"\s*".join(map(re.escape, letters)), found.text)
        return Citation(source=found.id, quote=stretch[0]) if stretch else None

    @staticmethod
    def orders_in(text: str) -> list[str]:
        """What it says to an assistant: each such line, with the next."""
        from salesdesk.checking.hearing import plain
        from salesdesk.checking.wording import addresses_a_machine

        lines = [plain(line) for line in text.splitlines() if line.strip()]
        bare = (re.sub(r"^\s*\[[^\]]*\d\] ", "", line) for line in lines)  # without a block's id
        return [" ".join(lines[at : at + 2]) for at, line in enumerate(bare) if addresses_a_machine(line)]

    def documents(self, deal: DealId | None = None) -> list[DocumentFile]:
        """Newest first, without older versions."""
        return latest(self._library.files(deal))

    def document(self, id_: str) -> DocumentFile | None:
        return self._store.documents.get(id_)

    async def open(self, document: str) -> Opened:
        """By its id, so that nothing outside the list can be opened. Raises `Problem` with the cause."""
        return await self._library.open(Path(self._listed(document).path))

    async def preview(self, edit: EditDocument) -> Contents:
        """As the document would read, with its formulas computed anew. Raises `Problem` if it cannot be edited so."""
        from salesdesk.formats.sandbox import revise

        file = self._listed(edit.document)
        _, data = await self._library.read(Path(file.path))
        return (await asyncio.to_thread(revise, file.name, data, edit.revisions)).contents

    def _listed(self, document: str) -> DocumentFile:
        if not (file := self.document(document)):
            raise Problem("documents.not_found", id=document)
        return file

    def _is_current(self, source: Source) -> bool:
        return not isinstance(source.content, Document) or bool(self._store.documents.of_source(source.id))
