"""Tries models on books of cases, k times, beside what their reading alone would have written."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

from salesdesk.desk.context import Progress
from salesdesk.evaluation.cases import Book
from salesdesk.evaluation.grading import Outcome
from salesdesk.evaluation.replay import OpenDesk, replay, unchecked
from salesdesk.evaluation.scratch import scratch_folder
from salesdesk.models.gateway import Gateway, Trial
from salesdesk.models.prompts import Layer, own_layers
from salesdesk.records.models import Call, LanguageModel, ModelJob

TRIED_JOBS: tuple[ModelJob, ...] = ("read", "check", "write")
Jobs = Mapping[ModelJob, LanguageModel]  # a job that has none is done by the built-in code


@dataclass(frozen=True)
class Attempt:
    book: str
    round: int  # from 1 to k
    checked: Outcome
    alone: Outcome


@dataclass
class Score:
    k: int
    attempts: list[Attempt] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    seconds: float = 0
    cases: int = 0
    passed: int = 0  # cases that were wholly right in all k runs
    passed_alone: int = 0

    @property
    def finished(self) -> int:
        return sum(not attempt.checked.failures for attempt in self.attempts)

    @property
    def cost(self) -> Decimal | None:
        return cost_of(self.calls)


def cost_of(calls: Iterable[Call]) -> Decimal | None:
    """None if the price of any is unknown."""
    costs = [call.reply.cost for call in calls]
    return None if None in costs else sum(filter(None, costs), Decimal(0))


class Bench:
    """Scratch workspaces whose calls pass the real workspace's gateway."""

    def __init__(self, open_desk: OpenDesk, gateway: Gateway) -> None:
        self._open_desk = open_desk
        self._gateway = gateway
        self._home = gateway.home

    async def score(
        self,
        books: Sequence[Book],
        jobs: Jobs,
        *,
        k: int = 1,
        as_shipped: bool = False,
        progress: Progress | None = None,
    ) -> Score:
        """Raises `Problem` if a model cannot be asked. `as_shipped` leaves out the team's and the person's prompts."""
        score, layers = Score(k), {} if as_shipped else own_layers(self._home)
        done, total = 0, k * sum(len(case.messages) for book in books for case in book.cases)

        def heard(messages: int) -> None:
            nonlocal done
            done += messages
            if progress:
                progress(done, total)

        for book in books:
            rounds = [await self._round(book, number + 1, jobs, layers, score, heard) for number in range(k)]
            for attempts in zip(*rounds, strict=True):
                score.attempts += attempts
                score.cases += 1
                score.passed += all(attempt.checked.is_right for attempt in attempts)
                score.passed_alone += all(attempt.alone.is_right for attempt in attempts)
        return score

    async def _round(
        self,
        book: Book,
        number: int,
        jobs: Jobs,
        layers: Mapping[Layer, str],
        score: Score,
        heard: Callable[[int], object],
    ) -> list[Attempt]:
        with scratch_folder(self._home) as folder:
            trial = Trial(jobs, self._gateway)
            checked = await replay(book, folder, self._open_desk, trial=trial, layers=layers, heard=heard)
            alone = checked.outcomes
            if checked.was_doubted:  # otherwise the checks have changed nothing
                judges, trial = unchecked(checked.read_again), Trial({}, self._gateway)
                alone = (await replay(book, folder, self._open_desk, judges=judges, trial=trial)).outcomes
        score.calls += checked.calls
        score.seconds += checked.seconds
        return [
            Attempt(book.name, number, one, replace(bare, failures=one.failures))
            for one, bare in zip(checked.outcomes, alone, strict=True)
        ]
