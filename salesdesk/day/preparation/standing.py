"""Where a deal stands before a meeting: what is known of it, and what either side still owes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from typing import Literal

from salesdesk.day.asks import asks_in, asks_to_meet
from salesdesk.day.preparation import cues
from salesdesk.day.preparation.outcomes import Outcome, outcomes_of
from salesdesk.day.preparation.remarks import Remark, is_jot, parts_on, remarks_on
from salesdesk.grammar.sentences import unwrap
from salesdesk.reading.claims import LIKELY, SURE, WRITE, Claim, Day, Figure
from salesdesk.reading.tasks import tidied
from salesdesk.records.base import Side
from salesdesk.records.changes import Status
from salesdesk.records.crm import Stage, Task
from salesdesk.records.files import Event, Mail, Minutes
from salesdesk.records.meetings import Background, Meeting
from salesdesk.records.proposals import Kind
from salesdesk.records.sources import OUR_PEOPLE, Source
from salesdesk.tokens import likeness

Topic = Literal["budget", "authority", "need", "timing", "approval", "start", "rival", "setback", "bargain"]
ESSENTIALS: tuple[Topic, ...] = ("budget", "authority", "need", "timing", "approval")  # worth knowing of any deal

_SAME = 0.75


@dataclass(frozen=True, eq=False)
class Standing:
    """Each fact is the newest remark that states it, or None. Nothing is inferred from silence."""

    background: Background
    meeting: Meeting | None

    @cached_property
    def remarks(self) -> list[Remark]:
        return remarks_on(self.background)

    @cached_property
    def sources(self) -> list[Source]:
        return [source for source in self.background.sources if parts_on(source, self.background)]

    @property
    def today(self) -> date:
        return self.background.now.date()

    @cached_property
    def stage(self) -> Stage:
        """As the customer sees it: they may have ordered while the record still waits for the person's word."""
        asked = (each for each in self.background.changes if each.kind is Kind.STAGE and each.status is Status.ASKED)
        return Stage.WON if any(each.after == Stage.WON for each in asked) else self.background.deal.stage

    def day_of(self, moment: datetime) -> date:
        return self.background.me.day_of(moment)

    @cached_property
    def last_met(self) -> datetime | None:
        return next((source.at for source in self.sources if _is_meeting(source)), None)

    def is_since_we_met(self, moment: datetime) -> bool:
        return self.last_met is None or moment >= self.last_met

    def said_of(self, *topics: Topic) -> dict[Topic, Remark]:
        """In that order, without those of which nothing is known."""
        return {topic: remark for topic in topics if (remark := getattr(self, topic))}

    def known(self, *topics: Topic) -> dict[Remark, list[Topic]]:
        """Each remark once, with all of these topics that it states."""
        found: dict[Remark, list[Topic]] = {}
        for topic, remark in self.said_of(*topics).items():
            found.setdefault(remark, []).append(topic)
        return found

    @property
    def unknown(self) -> list[Topic]:
        return [topic for topic in ESSENTIALS if not self.said_of(topic)]

    @property
    def is_unsure(self) -> bool:
        """Whether the meeting may be about another of the customer's deals."""
        return self.meeting is not None and not self.meeting.sure

    @cached_property
    def budget(self) -> Remark | None:
        def states_it(remark: Remark) -> bool:
            if cues.BUDGET.search(remark.text):
                return not remark.is_question or bool(_budget_in(remark))
            return bool(_budget_in(remark)) and not cues.DECIDES.search(remark.text)  # not an approval limit

        found = [each for each in self.remarks if each.is_about_them and states_it(each)]
        return next((each for each in found if _budget_in(each)), next(iter(found), None))

    @property
    def short_budget(self) -> Figure | None:
        """Their budget, where it is surely for the whole and is below a price that they have not since accepted."""
        deal, figure = self.background.deal, self.budget and self.budget.sure and _budget_in(self.budget)
        if not (figure and self.budget) or deal.amount is None or self.stage.closed:
            return None
        since = [each for each in self.remarks if each.is_about_them and each.at > self.budget.at]
        if any(each.claim.assent >= SURE for each in since):
            return None
        said = figure.mention
        comparable = said.currency in (None, deal.currency) and not said.period and not said.per
        return figure if comparable and said.value < deal.amount else None

    @cached_property
    def authority(self) -> Remark | None:
        """The words in which the map's approver is named."""
        fact = self.background.map.approver(self.today)
        source = next((each for each in self.background.cited if fact and each.id == fact.evidence.source), None)
        if not fact or not source:
            return None
        said = fact.evidence
        read = (
            each for each in self.remarks if each.source.id == source.id and each.claim.evidence.quote in said.quote
        )
        claim = Claim(said, source.text.find(said.quote), unwrap(said.quote))
        unread = Remark(claim, "them" if said.side == "them" else "minutes", source, self.day_of(said.at), fact.sure)
        return max(read, key=lambda each: len(each.text), default=unread)

    @cached_property
    def need(self) -> Remark | None:
        return self._stated(lambda each: cues.states_a_need(each.text) and not _is_about_buying(each))

    @cached_property
    def approval(self) -> Remark | None:
        def describes_it(remark: Remark) -> bool:
            is_about_it = cues.APPROVAL.search(remark.text) or remark.claim.does("review") >= SURE
            return bool(is_about_it) and remark is not self.setback

        return self._stated(describes_it)

    @cached_property
    def timing(self) -> Remark | None:
        """None once they have put it off with no new date."""
        found = self._stated(lambda each: bool(_decision_in(each)))
        delay = self._stated(lambda each: each.claim.does("slip", "back") >= SURE)
        return None if found and delay and delay.at > found.at else found

    @property
    def decision_day(self) -> Day | None:
        return _decision_in(self.timing) if self.timing else None

    @cached_property
    def start(self) -> Remark | None:
        """When they want it delivered or running."""
        return self._stated(lambda each: any(day.chance("delivery") >= WRITE for day in each.claim.days))

    @cached_property
    def rival(self) -> Remark | None:
        def names_one(remark: Remark) -> bool:
            return remark.claim.mentions("rival") or any(f.chance("rival") >= WRITE for f in remark.claim.figures)

        return self._stated(names_one)

    @cached_property
    def setback(self) -> Remark | None:
        """A stop or a delay since we last met. One that has a new date is only news."""
        found = self._stated(lambda each: each.claim.does("slip", "back", "lost") >= WRITE)
        if not found or not self.is_since_we_met(found.at):
            return None
        is_dated = self.timing and self.timing.at >= found.at and found.claim.does("back", "lost") < WRITE
        return None if is_dated else found

    @cached_property
    def bargain(self) -> Remark | None:
        """Their last push on price or terms, unless a quote or a yes has followed it."""
        pushes = [each for each in self.remarks if each.is_about_them and is_bargaining(each)]
        if not pushes:
            return None
        last = [each for each in pushes if each.at == pushes[0].at]
        push = next((each for each in last if each.claim.figures), last[0])
        later = (each for each in self.remarks if (each.at, each.claim.start) > (push.at, last[-1].claim.start))
        answers = (each for each in later if each.voice != "colleague" and (each.at > push.at or not push.address))
        return None if any(each.claim.does("accept", "won", "quote") >= SURE for each in answers) else push

    @cached_property
    def outcomes(self) -> list[tuple[Outcome, Remark]]:
        """Of the last meeting that has minutes."""
        last = next((each for each in self.sources if _is_meeting(each) and isinstance(each.content, Minutes)), None)
        return list(outcomes_of([each for each in self.remarks if last and each.source.id == last.id]))

    @cached_property
    def promises(self) -> list[Task]:
        """Late ones first, and ours before theirs."""
        open_ = (task for task in self.background.tasks if not task.done)
        return sorted(open_, key=lambda t: (not self.is_late(t), t.owed_by != "us", t.due or date.max, t.title))

    def is_late(self, task: Task) -> bool:
        return task.due is not None and task.due < self.today

    def late(self, side: Side) -> Task | None:
        return next((task for task in self.promises if task.owed_by == side and self.is_late(task)), None)

    @cached_property
    def unanswered(self) -> list[Remark]:
        """What they have asked by mail since we last wrote to them or met them."""
        return list(self._asked_by("them", since=self._last(lambda author: author in OUR_PEOPLE)))

    @cached_property
    def awaited(self) -> list[Remark]:
        """What we have asked, likewise."""
        asked = self._asked_by("us", since=self._last(lambda author: author in ("them", "reseller")))
        return [each for each in asked if each.is_question]

    def is_a_task(self, remark: Remark) -> bool:
        return any(likeness(task.title, tidied(remark.claim)) >= _SAME for task in self.background.tasks)

    def _stated(self, states_it: Callable[[Remark], bool]) -> Remark | None:
        told = (each for each in self.remarks if each.is_about_them and not each.is_question and each.is_whole)
        return next(filter(states_it, told), None)

    def _last(self, wrote: Callable[[str], bool]) -> datetime | None:
        for source in self.sources:
            placed = source.placement
            is_mail = isinstance(source.content, Mail) and placed and not placed.internal and wrote(placed.author)
            if is_mail or _is_meeting(source):
                return source.at
        return None

    def _asked_by(self, voice: str, *, since: datetime | None) -> Iterator[Remark]:
        for remark in self.remarks:
            is_open = remark.voice == voice and remark.address and (since is None or remark.at > since)
            if is_open and asks_in([remark.claim]) and not is_scheduling(remark) and not self.is_a_task(remark):
                yield remark


def is_bargaining(remark: Remark) -> bool:
    claim = remark.claim
    names_a_price = claim.does("ask") >= LIKELY and any(each.role == "wish" for each in claim.figures)
    return claim.does("bargain") >= WRITE or names_a_price


def is_scheduling(remark: Remark) -> bool:
    return asks_to_meet(remark.claim) or any(day.role == "meeting" for day in remark.claim.days)


def _is_meeting(source: Source) -> bool:
    with_them = source.placement is not None and not source.placement.internal
    return with_them and isinstance(source.content, Event | Minutes) and not is_jot(source)


def _is_about_buying(remark: Remark) -> bool:
    return bool(cues.BUDGET.search(remark.text)) or remark.claim.does("bargain") >= LIKELY or is_scheduling(remark)


def _budget_in(remark: Remark) -> Figure | None:
    """The top of it, where they give a range."""
    figures = (each for each in remark.claim.figures if each.chance("budget") >= LIKELY)
    return max(figures, key=lambda each: each.mention.value, default=None)


def _decision_in(remark: Remark) -> Day | None:
    return next((day for day in remark.claim.days if day.chance("decision") >= LIKELY), None)
