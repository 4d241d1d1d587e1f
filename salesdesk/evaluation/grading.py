"""Compares what a replay left in the CRM with a case's labels."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Literal, NamedTuple

from salesdesk.evaluation.cases import Case
from salesdesk.records.base import Note
from salesdesk.records.crm import spell_amount

DEAL_FIELDS = ("amount", "close_date", "stage")
FIELDS = (*DEAL_FIELDS, "contact", "task")
Figure = Literal["writes", "wrong", "to notice", "noticed", "missed", "to do", "done", "undone", "noise"]


class Fact(NamedTuple):
    field: str
    deal: int  # its place in the case; contacts and tasks are judged by customer
    value: str | None


class Considered(NamedTuple):
    """A change that was proposed, whatever became of it."""

    fact: Fact
    status: str
    reason: Note | None
    quote: str


def fact(field: str, deal: int, value: object) -> Fact:
    """In the one spelling in which a label and a record can be compared."""
    if isinstance(value, dict):
        value = value["email" if field == "contact" else "due"]
    if value is not None and field == "amount":
        value = spell_amount(Decimal(str(value)))
    return Fact(field, deal if field in DEAL_FIELDS else 0, None if value is None else str(value).lower())


@dataclass(frozen=True)
class Outcome:
    """One case after one replay."""

    case: Case
    written: frozenset[Fact]
    asked: frozenset[Fact]
    log: tuple[Considered, ...] = ()
    failures: tuple[Note, ...] = ()  # why runs on its messages did not finish

    @cached_property
    def grades(self) -> list[tuple[Figure, Fact]]:
        """Pairs of a figure's name and the fact that counts towards it."""
        return list(self._grades())

    @property
    def faults(self) -> list[tuple[Figure, Fact]]:
        """A label that was missed is not also listed as undone."""
        missed = {each for figure, each in self.grades if figure == "missed"}
        return [
            (figure, each)
            for figure, each in sorted(self.grades, key=str)
            if figure in ("wrong", "missed", "noise") or (figure == "undone" and each not in missed)
        ]

    @property
    def is_right(self) -> bool:
        """Wholly. A run that fails writes nothing, which must not pass for restraint."""
        return not self.faults and not self.failures

    def _grades(self) -> Iterator[tuple[Figure, Fact]]:
        labels = {fact(each.field, each.deal, each.value): each.how for each in self.case.expect}

        def answers(given: Fact, label: Fact) -> bool:
            on_the_deal = given.deal == label.deal or labels[label] != "applied"
            return given.field == label.field and label.value in (None, given.value) and on_the_deal

        tasks = {each for each in self.written if each.field == "task"}
        for each in self.written - tasks:
            yield "writes", each
            if labels.get(each, "asked") == "asked" or each.value in ("won", "lost"):
                yield "wrong", each
        for label, how in labels.items():
            if how != "optional":
                done = how == "applied" and label in self.written
                yield "to notice", label
                yield "noticed" if done or any(answers(each, label) for each in self.asked) else "missed", label
                if how == "applied":
                    yield "to do", label
                    yield "done" if done else "undone", label
        for each in self.asked | tasks:
            if not any(answers(each, label) for label in labels):
                yield "noise", each


def tally(outcomes: Iterable[Outcome], fields: Iterable[str] = FIELDS) -> Counter[Figure]:
    wanted = set(fields)
    return Counter(figure for outcome in outcomes for figure, each in outcome.grades if each.field in wanted)
