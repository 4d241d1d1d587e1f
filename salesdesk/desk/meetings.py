"""Meetings ahead: their check-ins, prep notes and cards."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter

from salesdesk.day.timing import is_card_due, put_off
from salesdesk.desk.cards import Cards, Quote
from salesdesk.desk.context import Context
from salesdesk.intake.documents import real_path
from salesdesk.loop.own_notes import text_at
from salesdesk.memory.meetings import is_with_outsiders, meeting_of
from salesdesk.records.asking import Plan, Pointer, Prepare
from salesdesk.records.base import RunId
from salesdesk.records.changes import Receipt
from salesdesk.records.crm import Company
from salesdesk.records.documents import Contents, document_id
from salesdesk.records.errors import Problem, WrongCall
from salesdesk.records.meetings import CheckIn, Meeting
from salesdesk.records.preparation import MeetingCard, OutlineLine
from salesdesk.records.work import Ask, SaveNote

_A_DAY = timedelta(days=1)
_REMEMBERED = 50  # cards that have been shown


@dataclass(frozen=True)
class CheckInCard:
    """Every text is ready to show, and empty where it does not apply."""

    check_in: CheckIn
    title: str  # Hokuto, tomorrow 14:00
    done: str  # what was prepared
    point: str
    why: str
    quote: Quote | None
    unanswered: str  # what happens without an answer, and when
    note: str  # the prep note's path
    proposal: str

    @property
    def id(self) -> str:
        return self.check_in.meeting.id

    @property
    def text(self) -> str:
        return "\n".join(filter(None, [self.title, self.done, self.point, self.why, self.unanswered]))


class MeetingDesk:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store

    def coming(self, *, days: int = 14) -> list[Meeting]:
        """Those with customers or other outsiders that have not ended, soonest first."""
        now, directory = self._context.now, self._context.intake.directory
        meetings = self._context.recall.meetings(now - _A_DAY, now + days * _A_DAY)
        return [each for each in meetings if each.end > now and is_with_outsiders(each, directory)]

    def get(self, id_: str) -> Meeting:
        if meeting := meeting_of(id_, self._store):
            return meeting
        raise Problem("meetings.not_found", id=id_)

    def card(self, id_: str) -> MeetingCard:
        return self._context.recall.card(self.get(id_))

    def card_due(self) -> Meeting | None:
        """A meeting that is about to begin. Each is given once, unless it is moved."""
        me, now, shown = self._context.me, self._context.now, self._store.settings.get("cards_shown", [])
        for meeting in self.coming(days=1):
            if is_card_due(meeting, me, now) and (mark := f"{meeting.id} {meeting.start.timestamp()}") not in shown:
                self._store.settings.set("cards_shown", [*shown[-_REMEMBERED:], mark])
                return meeting
        return None

    def note(self, id_: str) -> Path | None:
        file = self._context.recall.prep_note(id_)
        return Path(file.path) if file else None

    def prepare(self, id_: str) -> RunId:
        """Starts preparing it now, however far ahead it is. `desk.asking.finish` gives the report."""
        if not (meeting := self.get(id_)).deal:
            raise Problem("meetings.no_deal", title=meeting.title)
        plan = Plan(intents=(Prepare(deal=meeting.deal, meeting=meeting.id),))
        text = self._context.words("meetings.prepare", title=meeting.title)
        return self._context.worker.queue(Ask(text=text, pointer=Pointer(deal=meeting.deal), plan=plan))

    def note_text(self, path: Path) -> str | None:
        """None while the file is gone or cannot be read."""
        try:
            return text_at(path)
        except Problem:
            return None

    def outline(self, text: str) -> list[OutlineLine]:
        from salesdesk.day.preparation import parse_outline

        return parse_outline(text)

    def outline_text(self, lines: Iterable[OutlineLine]) -> str:
        from salesdesk.day.preparation import outline_text

        return outline_text(lines)

    def note_contents(self, text: str) -> tuple[Contents, dict[str, int]]:
        """Its blocks, and the line on which each stands, counted from nought."""
        from salesdesk.formats.office.markdown import MarkdownFile

        file = MarkdownFile(text.replace("\0", " ").encode("utf-8-sig", "replace"))
        return file.contents, file.line_numbers

    async def save_note(self, path: Path, text: str, *, loaded: str) -> list[Receipt]:
        """The person's own edit of a prep note. What has been written to it since they loaded it is merged in."""
        return await self.finish_saving(self.start_saving(path, text, loaded=loaded))

    def start_saving(self, path: Path, text: str, *, loaded: str) -> RunId:
        """Stores the text, which is then written in its turn, if need be at the next start."""
        file = self._store.documents.get(document_id(real_path(path)))
        if not file or file.format != "markdown" or not text.strip():
            raise WrongCall("meetings.not_a_note")
        deal = self._context.recall.deal(file.deal)
        # The note may have been loaded before somebody in it was forgotten.
        mask = partial(self._store.forgotten.marks.mask, near=[deal.company] if deal and deal.company else [])
        return self._context.worker.queue(SaveNote(document=file.id, text=mask(text), loaded=mask(loaded)))

    async def finish_saving(self, run: RunId) -> list[Receipt]:
        """Raises `Problem` unless the file now holds it."""
        outcome = await self._context.worker.outcome(run)
        receipts = TypeAdapter(list[Receipt]).validate_python(outcome.result or [])
        if why := outcome.problem or next((each.why for each in receipts if each.result != "done"), None):
            raise Problem.saying(why)
        return receipts

    def check_ins(self, *, only_open: bool = True) -> list[CheckInCard]:
        now = self._context.now
        ahead = (each for each in self._store.check_ins.since(now - _A_DAY) if each.meeting.end > now)
        cards = [self._worded(each) for each in ahead if each.is_open(now) or not only_open]
        # With no file and no point, as after an undo, there is nothing to look at.
        return [each for each in cards if each.note or each.proposal or each.check_in.point or not only_open]

    def check_in(self, id_: str) -> CheckInCard:
        return self._worded(self._check_in(id_))

    def looks_good(self, id_: str) -> None:
        self._store.check_ins.save(self._check_in(id_).model_copy(update={"answer": "good"}))

    def later(self, id_: str) -> None:
        check_in = self._check_in(id_)
        self._store.check_ins.save(check_in.model_copy(update={"later_until": put_off(check_in, self._context.now)}))

    def pointer(self, id_: str) -> Pointer:
        """What **Change this…** asks about."""
        return Pointer(deal=self._check_in(id_).meeting.deal, meeting=id_)

    def _check_in(self, id_: str) -> CheckIn:
        if (check_in := self._store.check_ins.get(id_)) and not check_in.withdrawn_at:
            return check_in
        raise Problem("meetings.no_check_in", id=id_)

    def _worded(self, check_in: CheckIn) -> CheckInCard:
        words, now, meeting, point = self._context.words, self._context.now, check_in.meeting, check_in.point
        start, deadline = (each.astimezone(now.tzinfo) for each in (meeting.start, check_in.deadline))
        company = self._store.records.get(Company, meeting.company)
        day = {0: "today", 1: "tomorrow"}.get((start.date() - now.date()).days, "on")
        files = (self._store.documents.get(each or "") for each in (check_in.note, check_in.proposal))
        note, proposal = (file if file and Path(file.path).is_file() else None for file in files)
        copied = "copy" if proposal and proposal.meeting == meeting.id else "proposal" if proposal else "note"
        cited = point.citation if point else None
        source = self._store.sources.get(cited.source) if cited else None
        return CheckInCard(
            check_in=check_in,
            title=words(
                f"meetings.title.{'all_day' if meeting.all_day else day}",
                customer=company.name if company else meeting.title,
                day=words.day(start.date(), today=now.date()),
                time=words.time(start),
            ),
            done=words(f"meetings.done.{copied if note else 'nothing'}", file=proposal.name if proposal else ""),
            point=point.text if point else words("meetings.no_point"),
            why=point.why if point else "",
            quote=Cards(self._context).quote(source.evidence(cited.quote)) if source and cited else None,
            unanswered=words(
                "meetings.unanswered",
                when=words.time(deadline) if deadline.date() == now.date() else self._context.when(deadline),
            ),
            note=note.path if note else "",
            proposal=proposal.path if proposal else "",
        )
