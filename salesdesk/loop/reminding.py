"""Writes, renews or withdraws one reminder. It is worded when it is written, so an outage leaves no stale one."""

from collections.abc import Callable, Sequence
from datetime import date, datetime
from functools import partial

from salesdesk.checking.reminders import check_reminder
from salesdesk.day.reminders import LENGTH, Notice, morning_of, of_briefing, of_card, of_check_in
from salesdesk.intake.receiving import Intake
from salesdesk.loop.reminders_due import RemindersDue, editions, place_of
from salesdesk.loop.situations import instructed
from salesdesk.loop.steps import Steps
from salesdesk.loop.writes import Writes
from salesdesk.memory.meetings import meeting_of
from salesdesk.memory.recall import Recall
from salesdesk.records.away import Reminder
from salesdesk.records.base import SourceId, note, stable_id
from salesdesk.records.changes import Change, Status
from salesdesk.records.crm import Company
from salesdesk.records.errors import Unavailable
from salesdesk.records.files import Instruction
from salesdesk.records.meetings import Meeting
from salesdesk.records.proposals import Evidence, Finding, Kind, Proposal
from salesdesk.records.sources import Placement, Source
from salesdesk.records.work import Remind
from salesdesk.store import Store
from salesdesk.writing.road import Road
from salesdesk.writing.undo import Undo

Briefer = Callable[[datetime], str]  # the briefing as it would read at that time, if nothing else happened


class Reminding:
    def __init__(
        self, store: Store, intake: Intake, recall: Recall, road: Road, writes: Writes, briefer: Briefer
    ) -> None:
        self._store = store
        self._recall = recall
        self._road = road
        self._writes = writes
        self._briefer = briefer
        self._due = RemindersDue(store, intake, lambda: recall.now)

    async def keep_current(self, job: Remind, steps: Steps) -> None:
        """Raises while its calendar is out of reach, so that the run waits."""
        earlier = editions(job, self._store)
        if not self._store.accounts.get(job.account) or any(map(_is_the_persons_word, earlier)):
            return
        self._wait_for(job, Status.UNKNOWN)
        standing = next((each for each in earlier if each.status is Status.APPLIED), None)
        current = await self._road.read(place_of(job))
        if current != (standing.after if standing else None):
            return  # they have changed it on the calendar, and the ledger has yet to hear of it
        if job in self._due.wanted():
            await self._renew(job, earlier, standing, steps)
            self._wait_for(job, Status.UNKNOWN, Status.FAILED)
        elif not (standing and self._due.may_stay(Reminder.model_validate(current))):
            self._drop_unwritten(job)
            if standing:
                await Undo(self._store, self._road, now=self._recall.now).withdraw(standing)
                self._wait_for(job, Status.UNKNOWN, Status.APPLIED)

    async def _renew(self, job: Remind, earlier: Sequence[Change], standing: Change | None, steps: Steps) -> None:
        recall, meeting = self._recall, meeting_of(job.about, self._store)
        cause = recall.source(meeting.source) if meeting else self._choice()
        if not cause or not (notice := self._notice(job, meeting)):
            return
        deal = recall.deal(meeting.deal) if meeting else None
        reminder = Reminder(
            id=place_of(job).id,
            deal=deal.id if deal else None,
            edition=len(earlier) + 1,
            end=notice.start + LENGTH,
            **job.model_dump(exclude={"kind"}),
            **notice._asdict(),
        )
        if standing and reminder.says_the_same(Reminder.model_validate(standing.after)):
            self._drop_unwritten(job)
            return
        if earlier and self._was_held_back(reminder, earlier[-1]):
            return
        evidence = Evidence(source=cause.id, quote=cause.heading, speaker="", side=None, at=recall.now)
        proposal = Proposal.of_record(reminder.deal, reminder, evidence)
        proposal = proposal.model_copy(update={"over": standing.after if standing else None})
        check = partial(
            check_reminder,
            background=recall.background(deal) if deal else None,
            note=recall.note_text(job.about) or "",
        )
        situation = instructed(cause, proposal, deal, self._store, recall.directory)
        part = f"edition {reminder.edition}, try {steps.run.failed_writes + 1}: "
        await self._writes.carry_out([(situation, [Finding(proposal=proposal)])], check, steps, part=part)

    def _notice(self, job: Remind, meeting: Meeting | None) -> Notice | None:
        me, now = self._recall.me, self._recall.now
        if job.purpose == "briefing":
            day = date.fromisoformat(job.about)
            return of_briefing(self._briefer(morning_of(day, me)), day, me, now)
        if not meeting:
            return None
        if job.purpose == "card":
            return of_card(self._recall.card(meeting), meeting, me)
        check_in, company = self._store.check_ins.get(meeting.id), self._store.records.get(Company, meeting.company)
        return of_check_in(check_in, company.name if company else meeting.title, me, now) if check_in else None

    def _choice(self) -> Source:
        """A briefing comes of no one source, so its evidence is the setting that asks for it."""
        id_, now = SourceId(stable_id("source", "briefing_on_calendar")), self._recall.now
        if not (source := self._store.sources.get(id_)):
            text = self._recall.words("away.setting.briefing_on_calendar")
            said = Instruction(title=text, date=now, text=text)
            placement = Placement(author="us", internal=True, by_hand=True)
            self._store.sources.save(source := Source(id=id_, at=now, content=said, placement=placement))
        return source

    def _was_held_back(self, reminder: Reminder, last: Change) -> bool:
        """Whether the rule that still stands has already asked about these very words, or left them out."""
        rule = self._store.rules.current(Kind.REMINDER)
        return (
            last.status in (Status.ASKED, Status.SKIPPED, Status.REJECTED)
            and last.rule_version == (rule and rule.number)
            and reminder.says_the_same(Reminder.model_validate(last.after))
        )

    def _drop_unwritten(self, job: Remind) -> None:
        for change in self._store.changes.at(place_of(job)):
            if change.status in (Status.ASKED, Status.FAILED):
                self._store.changes.save(change.but(status=Status.REPLACED, reason=note("away.not_needed")))

    def _wait_for(self, job: Remind, *statuses: Status) -> None:
        if any(each.status in statuses and not each.final for each in self._store.changes.at(place_of(job))):
            problem = Unavailable("away.waits")
            problem.account, problem.after_a_write = job.account, True
            raise problem


def _is_the_persons_word(change: Change) -> bool:
    """They have edited, deleted, undone or declined it."""
    return not change.evidence or change.status is Status.UNDONE or change.answer == "rejected"
