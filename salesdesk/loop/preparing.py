"""Prepares a meeting: the prep note around the person's own lines, the proposal's next version, and the check-in."""

import asyncio
from functools import partial
from pathlib import Path

from pydantic import JsonValue

from salesdesk.checking.prepared import check_prepared
from salesdesk.day.timing import check_in_deadline, prepared_from
from salesdesk.intake.receiving import Intake
from salesdesk.loop.papers import Papers
from salesdesk.loop.proposal_copy import ProposalCopy
from salesdesk.loop.situations import instructed
from salesdesk.loop.steps import Steps
from salesdesk.loop.surveying import Surveying
from salesdesk.loop.writes import Writes
from salesdesk.memory.library import Library
from salesdesk.memory.meetings import meeting_of
from salesdesk.memory.recall import Recall
from salesdesk.records.base import DocumentId, Record, note
from salesdesk.records.changes import Status
from salesdesk.records.crm import Deal
from salesdesk.records.documents import DocumentFile
from salesdesk.records.files import Instruction
from salesdesk.records.meetings import Background, CheckIn, Meeting
from salesdesk.records.preparation import Point
from salesdesk.records.proposals import Evidence, Finding, Kind, Place
from salesdesk.records.sources import Source
from salesdesk.store import Store
from salesdesk.writing.road import Road
from salesdesk.writing.undo import Undo


class _Built(Record):
    findings: tuple[Finding, ...] = ()
    note: DocumentId | None = None
    proposal: DocumentId | None = None
    point: Point | None = None


class Preparing:
    def __init__(
        self, store: Store, intake: Intake, library: Library, recall: Recall, road: Road, writes: Writes
    ) -> None:
        self._store = store
        self._intake = intake
        self._library = library
        self._recall = recall
        self._road = road
        self._writes = writes
        self._surveying = Surveying(store, intake, lambda: recall.now)
        self._papers = Papers(store, library)
        self._copy = ProposalCopy(store, recall, self._papers)

    async def as_asked(self, deal: Deal, meeting: str | None, said: Source, steps: Steps) -> None:
        """For that meeting, or else the deal's next. What the person had thrown away is made again."""
        background = await self._background(deal)
        coming = (each for each in background.meetings if meeting in (None, each.id))
        await self._prepare(background, next(coming, None), said, steps)

    async def unasked(self, id_: str, steps: Steps) -> None:
        """A meeting that is cancelled, or put off past its next business day, has its preparation withdrawn."""
        self._hand_over()
        meeting, me, now = meeting_of(id_, self._store), self._recall.me, self._recall.now
        deal = self._recall.deal(meeting.deal) if meeting else None
        source = self._recall.source(meeting.source) if meeting else None
        if not (meeting and deal and source) or now < prepared_from(meeting, me):
            await steps.do("withdraw", partial(self._withdraw, id_))
            return
        if (last := self._store.check_ins.get(id_)) and last.meeting.deal != meeting.deal:
            await steps.do("withdraw", partial(self._withdraw, id_))
        await self._prepare(await self._background(deal), meeting, source, steps)

    async def _background(self, deal: Deal) -> Background:
        """While history is still being read for the map, this customer's comes first."""
        if deal.company:
            await self._surveying.catch_up_on(deal.company)
        return self._recall.background(deal)

    def _hand_over(self) -> None:
        """An invitation that takes the place of a hold, or of another invitation, inherits its files and check-in."""
        store, now = self._store, self._recall.now
        for check_in in (each for each in store.check_ins.since(now) if not each.withdrawn_at):
            old = check_in.meeting
            then = [each for each in self._recall.meetings(old.start, old.end) if each.start == old.start]
            heir = next((each for each in then if each.deal == old.deal and not store.check_ins.get(each.id)), None)
            if heir and all(each.id != old.id for each in then):
                with store.db.atomic():
                    for file in store.documents.of_meeting(old.id):
                        store.documents.save(file.model_copy(update={"meeting": heir.id}))
                    store.check_ins.save(check_in.model_copy(update={"meeting": heir}))
                    store.check_ins.save(check_in.model_copy(update={"withdrawn_at": now}))

    async def _prepare(self, background: Background, meeting: Meeting | None, cause: Source, steps: Steps) -> None:
        part = f"prepare {background.deal.id}: "
        built = _Built.model_validate(await steps.do(f"{part}build", partial(self._build, background, meeting, cause)))
        if findings := list(built.findings):
            situation = instructed(cause, findings[0].proposal, background.deal, self._store, self._intake.directory)
            rewritings = {each.proposal.place.id: self._papers.rewriting(each.proposal) for each in findings}
            check = partial(check_prepared, background=background, rewritings=rewritings, note=built.note)
            await self._writes.carry_out([(situation, findings)], check, steps, part=part)
        if meeting and not isinstance(cause.content, Instruction):
            self._check_in(meeting, built)

    def _check_in(self, meeting: Meeting, built: _Built) -> None:
        """There is one. It is opened anew only if the meeting has moved."""
        me, now, check_in = self._recall.me, self._recall.now, self._store.check_ins.get(meeting.id)
        if not check_in or check_in.withdrawn_at or check_in.meeting.start != meeting.start:
            check_in = CheckIn(meeting=meeting, at=now, deadline=check_in_deadline(meeting, me, now))
        made = {"meeting": meeting, "note": built.note, "proposal": built.proposal, "point": built.point}
        self._store.check_ins.save(check_in.model_copy(update=made))

    async def _build(self, background: Background, meeting: Meeting | None, cause: Source) -> JsonValue:
        from salesdesk.day.preparation import prep_note
        from salesdesk.playbook.hints import hints_for

        asked = isinstance(cause.content, Instruction)
        prepared = await asyncio.to_thread(
            lambda: prep_note(background, meeting, hints_for(background, "meeting", meeting))
        )
        file = self._note_for(background.deal, meeting)
        written = None
        if file or asked or not self._was_thrown_away(meeting, "preparation"):
            about = {"purpose": "preparation", "meeting": meeting.id if meeting else None}
            file = file or self._papers.new_file(background.deal, prepared.title, background.now, **about)
            written = await self._papers.refreshed(file, prepared.text)
        proposal, copy = None, None
        if meeting and not asked and not self._was_thrown_away(meeting, "document"):
            proposal, copy = await self._copy.brought_up_to_date(background, meeting)
        papers = [paper for paper in (written, copy) if paper]
        for paper in papers:
            self._papers.keep(paper)
        evidence = (_evidence(cause, background),)
        built = _Built(
            findings=tuple(Finding(proposal=paper.proposal(background.deal.id, evidence)) for paper in papers),
            note=file.id if file else None,
            proposal=proposal.id if proposal else None,
            point=prepared.point,
        )
        result: JsonValue = built.model_dump(mode="json")
        return result

    def _note_for(self, deal: Deal, meeting: Meeting | None) -> DocumentFile | None:
        """One that was made with no meeting in sight, or has outlived its own, is taken over."""
        notes = [file for file in self._library.files(deal.id) if file.purpose == "preparation"]
        wanted = meeting.id if meeting else None
        if own := next((each for each in notes if each.meeting == wanted), None):
            return own
        if file := next((each for each in notes if not meeting_of(each.meeting or "", self._store)), None):
            self._store.documents.save(file := file.model_copy(update={"meeting": wanted}))
        return file

    def _was_thrown_away(self, meeting: Meeting | None, purpose: str) -> bool:
        """Whether the person has undone, declined or deleted what was made for it."""
        files = [
            each for each in self._store.documents.of_meeting(meeting.id if meeting else "") if each.purpose == purpose
        ]
        for file in (each for each in files if not Path(each.path).exists()):
            changes = self._store.changes.at(_place(file))
            if any(each.status in (Status.APPLIED, Status.UNDONE) or each.answer == "rejected" for each in changes):
                return True
        return False

    async def _withdraw(self, meeting: str) -> None:
        """A file that the person has edited, or asked to be, is theirs and stays."""
        undo = Undo(self._store, self._road, now=self._recall.now)
        for file in self._store.documents.of_meeting(meeting):
            changes = self._store.changes.at(_place(file))
            for question in (each for each in changes if each.status is Status.ASKED):
                self._store.changes.save(question.but(status=Status.REPLACED, reason=note("meetings.called_off")))
            causes = (self._recall.source(each.source) for each in changes if each.status is Status.APPLIED)
            if not any(each and isinstance(each.content, Instruction) for each in causes):
                await undo.withdraw_file(_place(file))
        if check_in := self._store.check_ins.get(meeting):
            self._store.check_ins.save(check_in.model_copy(update={"withdrawn_at": self._recall.now}))


def _place(file: DocumentFile) -> Place:
    return Place(record=Kind.DOCUMENT, id=file.id)


def _evidence(cause: Source, background: Background) -> Evidence:
    """A meeting lies ahead, but its preparation speaks as of now."""
    if isinstance(said := cause.content, Instruction):
        return Evidence(source=cause.id, quote=said.text, speaker=background.me.name, side="us", at=cause.at)
    return Evidence(source=cause.id, quote=cause.heading, speaker="", side=None, at=background.now)
