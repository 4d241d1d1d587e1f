"""What the ledger says of one deal: how its fields have moved, what is in question, and what became of promises."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from typing import TypedDict

from pydantic import JsonValue

from salesdesk.day.preparation.quoting import brief
from salesdesk.day.preparation.wording import FIELDS
from salesdesk.day.reports.telling import QUOTE, TITLE, Telling, grounds_of
from salesdesk.records.changes import Change, Status
from salesdesk.records.crm import Deal, Stage, Task
from salesdesk.records.meetings import Background, Meeting
from salesdesk.records.proposals import Kind
from salesdesk.records.reports import Ground, Kept, Statement


class _Values(TypedDict):
    field: str
    before: str
    after: str


@dataclass(frozen=True)
class Move:
    """From a field's value before some changes to its value after them."""

    before: JsonValue
    changes: tuple[Change, ...]

    @property
    def last(self) -> Change:
        return self.changes[-1]

    @property
    def closes(self) -> bool:
        return _closes(self.last)


@dataclass(frozen=True)
class Promise:
    task: Task
    made: date | None
    kept: date | None  # `date.min` if it is not known when
    evidence: tuple[Ground, ...]


class Course:
    """As things stood at the end of `last`. What was undone never happened."""

    def __init__(self, background: Background, say: Telling, *, last: date) -> None:
        self._background = background
        self._say = say
        self._last = last
        applied = (each for each in background.changes if each.status is Status.APPLIED)
        self._applied = sorted(applied, key=lambda each: each.position or 0)

    def moment_of(self, change: Change) -> datetime:
        """A late import of mail makes no news, and neither does catching up on history. An answer does."""
        said = change.stated[0]
        return said if said < self._background.me.created_at else change.answered_at or said

    def day_of(self, change: Change) -> date:
        return self._say.day_of(self.moment_of(change))

    @cached_property
    def deal(self) -> Deal:
        values = self._background.deal.model_dump(mode="json")
        for kind in FIELDS:
            if later := [each for each in self._of(kind) if self.day_of(each) > self._last]:
                values[kind.value] = self._before(later[0])
        return Deal.model_validate(values | {"stage": values["stage"] or Stage.PROSPECT})

    def grounds(self, *kinds: Kind) -> list[Ground]:
        """Of the values that these fields hold."""
        found: list[Ground] = []
        for kind in kinds:
            made = [each for each in self._of(kind) if self.day_of(each) <= self._last] or self._of(Kind.DEAL)
            found += (grounds_of(made[-1]) if made else []) or [Kept(id=self.deal.id, name=self.deal.name)]
        return found

    def grounds_for_hold(self, meeting: Meeting) -> list[Ground]:
        """Empty for an entry of the calendar's own."""
        changes = (each for each in self._background.changes if each.place.id == meeting.id)
        return [ground for change in changes for ground in grounds_of(change)]

    def begun(self, since: date) -> Change | None:
        """Its making, unless it only came with a list or a CRM."""
        made = (each for each in self._of(Kind.DEAL) if not each.place.field and each.before is None)
        return next((c for c in made if c.by != "import" and since <= self.day_of(c) <= self._last), None)

    def moves(self, since: date) -> Iterator[Move]:
        """One for each field that ends up with another value."""
        for kind in (Kind.STAGE, Kind.AMOUNT, Kind.CLOSE_DATE):
            changes = tuple(each for each in self._of(kind) if since <= self.day_of(each) <= self._last)
            if changes and self._before(changes[0]) != changes[-1].after:
                yield Move(self._before(changes[0]), changes)

    def steps(self) -> Iterator[Move]:
        for change in (each for each in self._applied if each.kind in FIELDS):
            if self._before(change) != change.after:
                yield Move(self._before(change), (change,))

    def told(self, move: Move, *, dated: bool = True) -> Statement:
        what = self._say("moved" if move.before is not None else "set", **self._values(move.before, move.last))
        evidence = (ground for change in reversed(move.changes) for ground in grounds_of(change))
        return self._with_reason(what, move.last, list(evidence), dated=dated)

    def closing(self, move: Move) -> Statement:
        deal, say = self.deal, self._say
        what = say(f"closed.{deal.stage}", amount=say.worth([deal]))
        return self._with_reason(what, move.last, [*grounds_of(move.last), *self.grounds(Kind.AMOUNT)])

    def questions(self, *, with_history: bool = False) -> Iterator[Statement]:
        say, started = self._say, self._background.me.created_at
        asked = (each for each in self._background.changes if each.status is Status.ASKED and each.kind in FIELDS)
        for change in (each for each in asked if each.evidence and self.day_of(each) <= self._last):
            if with_history or change.stated[0] >= started:
                key = "unclear" if change.after is None else str(change.after) if _closes(change) else "value"
                values = self._values(self.deal.model_dump(mode="json")[change.kind.value], change)
                line = say.line(f"open.{key}", grounds_of(change), quote=say.quote(change.evidence[0]), **values)
                yield line.model_copy(update={"is_open": True})

    @cached_property
    def promises(self) -> list[Promise]:
        """Soonest first."""
        found = [self._promise(task) for task in self._background.tasks]
        made = (each for each in found if not each.made or each.made <= self._last)
        return sorted(made, key=lambda each: (each.task.due or date.max, each.task.owed_by != "us", each.task.title))

    def promised(self, state: str, promise: Promise) -> Statement:
        task, day = promise.task, self._say.wording.short_day
        due, kept = (day(each) if each else "" for each in (task.due, promise.kept))
        key = f"promise.{task.owed_by}.{'undated' if state == 'due' and not task.due else state}"
        return self._say.line(key, promise.evidence, title=brief(task.title, QUOTE), due=due, kept=kept)

    def heading(self, *, with_standing: bool) -> Statement:
        deal, say, company = self.deal, self._say, self._background.company
        name, customer = brief(deal.name, TITLE), brief(company.name, TITLE) if company else ""
        if customer and not any(word[:3].casefold() in customer.casefold() for word in name.split()[:1]):
            name = say("deal_of", customer=customer, deal=name)
        if not with_standing:
            return Statement(text=name, evidence=(Kept(id=deal.id, name=deal.name),))
        details = say.wording.series([say.words(f"stage.{deal.stage}"), say.total([deal])])
        return say.line("deal", self.grounds(Kind.STAGE, Kind.AMOUNT), name=name, details=details)

    def _promise(self, task: Task) -> Promise:
        changes = [each for each in self._applied if each.place.id == task.id]
        ticks = (c for c in reversed(changes) if _is_done(c.after) and not _is_done(c.before) and c.before)
        tick = next(ticks, None) if task.done else None
        kept = self.day_of(tick) if tick else date.min if task.done else None
        if kept and kept > self._last:
            tick = kept = None
        grounds = [ground for c in changes if c is tick or not _is_done(c.after) for ground in grounds_of(c)]
        made = self.day_of(changes[0]) if changes and changes[0].by != "import" else None
        return Promise(task, made, kept, tuple(grounds or [Kept(id=task.id, name=task.title)]))

    def _with_reason(self, what: str, change: Change, evidence: list[Ground], *, dated: bool = True) -> Statement:
        """The person's own order to salesdesk is evidence, but nothing that their manager needs to read."""
        is_ordered = change.circumstances and change.circumstances.channel == "instruction"
        if change.evidence and not is_ordered and change.answer != "amended":
            return self._say.line(
                "because", evidence, what=what, quote=self._say.quote(change.evidence[0], dated=dated)
            )
        how = self._say("imported" if change.by == "import" else "in_crm" if change.outside else "by_hand")
        origin = self._say.wording.series([how, self._say.day(self.moment_of(change)) if dated else ""])
        return self._say.line("entered", evidence, what=what, origin=origin)

    def _values(self, before: JsonValue, change: Change) -> _Values:
        wording, currency = self._say.wording, self.deal.currency
        old, new = (wording.value(change.kind, each, currency) for each in (before, change.after))
        return {"field": wording.field(change.kind), "before": old, "after": new}

    def _of(self, kind: Kind) -> list[Change]:
        return [each for each in self._applied if each.kind is kind]

    def _before(self, change: Change) -> JsonValue:
        """Not its own `before`, which may be a value that has since been undone."""
        same = self._of(change.kind)
        if index := same.index(change):
            return same[index - 1].after
        made = next((each.after for each in self._of(Kind.DEAL) if not each.place.field), None)
        return made.get(change.kind.value) if isinstance(made, dict) else change.before


def _closes(change: Change) -> bool:
    return change.kind is Kind.STAGE and change.after in (Stage.WON, Stage.LOST)


def _is_done(task: JsonValue) -> bool:
    return isinstance(task, dict) and bool(task.get("done"))
