"""A score as plain values: what `eval --json` prints, and what its table is made of."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import TypedDict

from salesdesk.evaluation.grading import Outcome, tally
from salesdesk.evaluation.trials import Attempt, Score
from salesdesk.records.crm import spell_amount
from salesdesk.words import Words


class Usage(TypedDict):
    calls: float
    tokens: int
    cost: str | None  # in US dollars; None where a price is unknown
    seconds: float


class Where(TypedDict):
    file: str
    case: str
    run: int


class Failure(Where):
    cause: str


class Proposed(TypedDict):
    status: str
    value: str | None
    reason: str | None
    quote: str


class Fault(Where):
    fault: str
    field: str
    deal: int
    value: str | None
    considered: list[Proposed]


class Report(TypedDict):
    k: int
    cases: int
    checked: dict[str, int]
    reader_alone: dict[str, int]
    failed_runs: int
    calls: int
    input_tokens: int
    output_tokens: int
    cost: str | None
    seconds: float
    a_finished_case: Usage | None
    faults: list[Fault]
    failures: list[Failure]


def report(score: Score, words: Words) -> Report:
    """Counts are summed over the k runs. What the failed runs used is charged to the cases that finished."""
    attempts = score.attempts
    tokens_in = sum(call.reply.input_tokens for call in score.calls)
    tokens_out = sum(call.reply.output_tokens for call in score.calls)
    failures = [Failure(**_where(each), cause=words.note(why)) for each in attempts for why in each.checked.failures]
    return {
        "k": score.k,
        "cases": score.cases,
        "checked": _figures([each.checked for each in attempts], passed=score.passed),
        "reader_alone": _figures([each.alone for each in attempts], passed=score.passed_alone),
        "failed_runs": len(failures),
        "calls": len(score.calls),
        "input_tokens": tokens_in,
        "output_tokens": tokens_out,
        "cost": _dollars(score.cost),
        "seconds": round(score.seconds, 2),
        "a_finished_case": _a_finished_case(score, tokens_in + tokens_out),
        "faults": [fault for each in attempts for fault in _faults(each, words)],
        "failures": failures,
    }


def _a_finished_case(score: Score, tokens: int) -> Usage | None:
    if not (finished := score.finished):
        return None
    return {
        "calls": round(len(score.calls) / finished, 1),
        "tokens": round(tokens / finished),
        "cost": _dollars(score.cost and score.cost / finished),
        "seconds": round(score.seconds / finished, 2),
    }


def _figures(outcomes: Sequence[Outcome], *, passed: int) -> dict[str, int]:
    total = tally(outcomes)
    figures = {name: total[name] for name in ("wrong", "writes", "done", "noticed", "noise")}
    more = {"to_do": total["to do"], "to_notice": total["to notice"], "questions": sum(len(o.asked) for o in outcomes)}
    return {"passed": passed, **figures, **more}


def _faults(attempt: Attempt, words: Words) -> Iterator[Fault]:
    for figure, fault in attempt.checked.faults:
        considered: list[Proposed] = [
            {
                "status": each.status,
                "value": each.fact.value,
                "reason": words.note(each.reason) if each.reason else None,
                "quote": each.quote,
            }
            for each in attempt.checked.log
            if each.fact.field == fault.field
        ]
        field, deal, value = fault
        yield Fault(**_where(attempt), fault=figure, field=field, deal=deal, value=value, considered=considered)


def _where(attempt: Attempt) -> Where:
    return {"file": attempt.book, "case": attempt.checked.case.id, "run": attempt.round}


def _dollars(amount: Decimal | None) -> str | None:
    return None if amount is None else spell_amount(round(amount, 6))
