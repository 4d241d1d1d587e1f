"""What one deal has to tell for a day or a week."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from salesdesk.day.preparation.standing import Standing
from salesdesk.day.reports import contacts
from salesdesk.day.reports.course import Course, Promise
from salesdesk.day.reports.telling import Telling, grounds_of, heading_of
from salesdesk.records.crm import Stage
from salesdesk.records.meetings import Background
from salesdesk.records.proposals import Kind
from salesdesk.records.reports import Period, Quoted, Statement
from salesdesk.records.sources import Source

_OF_FIELD = {Kind.STAGE: 4, Kind.AMOUNT: 3, Kind.CLOSE_DATE: 3}


class News:
    def __init__(self, background: Background, period: Period, say: Telling) -> None:
        self._period = period
        self._say = say
        self._today = min(period.last, period.now.date())
        self.course = Course(background, say, last=period.last)
        self.deal = self.course.deal
        within = tuple(each for each in background.sources if self._is_its_own(each))
        self._standing = Standing(background.model_copy(update={"sources": within}), None)
        self._moves = list(self.course.moves(period.first))
        self._questions = list(self.course.questions())
        self.closing = next((move for move in self._moves if move.closes), None)
        self.talks = contacts.talks(self._standing, say)
        self.mails = contacts.mails(self._standing)

    @property
    def rank(self) -> tuple[int, bool, Decimal, str]:
        """Lowest for the weightiest. Amounts are compared only within a currency."""
        weights = [_OF_FIELD[move.last.kind] + 2 * move.closes for move in self._moves]
        weight = max([*weights, 3 * bool(self._questions), 2 * bool(self.talks)])
        return -weight, self.deal.currency != self._say.me.currency, -(self.deal.amount or Decimal()), self.deal.name

    def meetings(self) -> Iterator[Statement]:
        """With those of the period that have not ended yet, marked so."""
        yield from (line for talk in self.talks for line in talk.lines)
        yield from self._planned(later=False)

    def activities(self) -> Iterator[Statement]:
        yield from self.meetings()
        yield from contacts.threads(self._standing, self._say)

    def closed(self) -> Iterator[Statement]:
        if self.closing:
            yield self.course.closing(self.closing)

    def moved(self) -> Iterator[Statement]:
        if begun := self.course.begun(self._period.first):
            yield self._say.line("begun", grounds_of(begun))
        yield from (self.course.told(move) for move in self._moves if not move.closes)

    def progress(self) -> Iterator[Statement]:
        """A new promise that is due by the next business day is among the plans instead."""
        yield from (*self.closed(), *self.moved(), *self.kept())
        for promise in self.course.promises:
            is_new = promise.made and promise.made >= self._period.first
            if is_new and not promise.kept and (promise.task.due or date.max) > self._period.until:
                yield self.course.promised("due", promise)

    def kept(self) -> Iterator[Statement]:
        for promise in self.course.promises:
            if promise.kept and promise.kept >= self._period.first:
                yield self.course.promised(
                    "kept_late" if promise.kept > (promise.task.due or date.max) else "kept", promise
                )

    def late(self) -> Iterator[Statement]:
        for promise in self._owed:
            if (due := promise.task.due) and due <= self._today:
                yield self.course.promised("late" if due < self._today else "due_today", promise)

    def troubles(self) -> Iterator[Statement]:
        standing, say, deal = self._standing, self._say, self.deal
        yield from self._questions
        if deal.stage.closed:
            return
        told = {each.quote for move in self._moves for each in move.last.evidence}
        told |= {each.quote for line in self._questions for each in line.evidence if isinstance(each, Quoted)}
        asked = [("unanswered", each) for each in standing.unanswered[:1]]
        for key, remark in (("setback", standing.setback), ("bargain", standing.bargain), *asked):
            if remark and remark.claim.evidence.quote not in told:
                told.add(remark.claim.evidence.quote)
                yield say.remark(key, remark)

    def overdue(self) -> Iterator[Statement]:
        say, deal = self._say, self.deal
        if deal.close_date and deal.close_date < self._today and not (deal.stage.closed or self._questions):
            yield say.line("overdue", self.course.grounds(Kind.CLOSE_DATE), day=say.wording.short_day(deal.close_date))

    def plans(self) -> Iterator[Statement]:
        yield from self._planned(later=True)
        for promise in self._owed:
            if self._today < (promise.task.due or date.max) <= self._period.until:
                yield self.course.promised("due", promise)

    @property
    def _owed(self) -> list[Promise]:
        """Nothing is owed on a lost deal."""
        return [] if self.deal.stage is Stage.LOST else [each for each in self.course.promises if not each.kept]

    def _planned(self, *, later: bool) -> Iterator[Statement]:
        period, say = self._period, self._say
        for meeting, source, _ in period.meetings:
            is_later = say.day_of(meeting.start) > period.last
            if meeting.deal == self.deal.id and is_later == later and (later or meeting.end > period.now):
                evidence = self.course.grounds_for_hold(meeting) or [heading_of(source)]
                yield contacts.planned(meeting, evidence, say, marked=not later)

    def _is_its_own(self, source: Source) -> bool:
        """In the period. One that fits several of a customer's deals is told under the likeliest alone."""
        parts = source.placement.parts if source.placement else ()
        is_likeliest = any(each.deal == self.deal.id and (each.sure or each is parts[0]) for each in parts)
        return is_likeliest and self._period.first <= self._say.day_of(source.at) <= self._period.last
