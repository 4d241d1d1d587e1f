"""Searches for conditions that would have avoided the recorded corrections, and tests the best on later history."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import chain, combinations
from typing import Literal, NamedTuple

from salesdesk.records.base import Record, note, stable_id
from salesdesk.records.changes import Circumstances
from salesdesk.records.errors import WrongCall
from salesdesk.records.proposals import Kind
from salesdesk.records.rules import Offer, Rule, RuleVersion, SearchLimits
from salesdesk.store import Store
from salesdesk.trust.rules import check_rule, unmet_conditions

HISTORY = 2_000  # the last changes of a kind
LEAST_CHANGES = 20
LEAST_CORRECTIONS = 4
MOST_COMBINED = 40  # of the conditions that do best alone
SEARCHED_SHARE = 0.6  # the rest, which is later, tests the result


Condition = tuple[str, str | int]  # a field of a rule, and the value that tightens it


class Example(NamedTuple):
    facts: Circumstances
    corrected: bool


class Effect(Record):
    """What a rule would have done with some changes that were written."""

    avoided: int
    corrections: int
    cost: int
    right: int

    def pays(self, limits: SearchLimits) -> bool:
        return self.avoided > 0 and self.cost * 100 <= limits.cost_percent * self.right


class Search(Record):
    kind: Kind
    result: Literal["too_little_history", "nothing_better", "failed_on_later_history", "proposed"]
    changes: int
    corrections: int
    trials: int = 0
    skipped: int = 0  # candidates that repeat another or change nothing
    searched: Effect | None = None
    tested: Effect | None = None
    offer: Offer | None = None


def improve(store: Store, *, now: datetime) -> list[Search]:
    """Searches every kind, and keeps what it finds as offers. No rule changes."""
    limits = SearchLimits.model_validate(store.settings.get("search_limits", {}))
    searches = []
    for version in store.rules.all_current():
        written = store.changes.automatic(version.rule.kind, limit=HISTORY)
        examples = [Example(c.circumstances, c.corrected_by is not None) for c in written if c.circumstances]
        searches.append(search(version, [e for e in examples if not _held_back(version.rule, e)], limits))
    with store.db.atomic():
        store.settings.set("improvements", [s.offer.model_dump(mode="json") for s in searches if s.offer])
        store.settings.set("improved_at", now.isoformat())
    return searches


def search(version: RuleVersion, examples: Sequence[Example], limits: SearchLimits) -> Search:
    rule = version.rule
    split = round(len(examples) * SEARCHED_SHARE)
    earlier, later = examples[:split], examples[split:]
    corrections = sum(example.corrected for example in examples)
    report = Search(kind=rule.kind, result="too_little_history", changes=len(examples), corrections=corrections)
    both_have_some = all(any(example.corrected for example in part) for part in (earlier, later))
    if len(examples) < LEAST_CHANGES or corrections < LEAST_CORRECTIONS or not both_have_some:
        return report

    tried: dict[frozenset[int], Rule] = {}
    skipped = 0
    for candidate, held in _candidates(rule, earlier, limits):
        if not held or held in tried:
            skipped += 1
        else:
            tried[held] = candidate
        if len(tried) == limits.trials:
            break
    report = report.model_copy(update={"result": "nothing_better", "trials": len(tried), "skipped": skipped})
    paying = [
        (effect, candidate) for held, candidate in tried.items() if (effect := _effect(held, earlier)).pays(limits)
    ]
    if not paying:
        return report

    # Among equals the first wins, which has the fewest conditions.
    searched, best = max(paying, key=lambda pair: (pair[0].avoided, -pair[0].cost))
    tested = _effect(_held(best, later), later)
    report = report.model_copy(update={"result": "failed_on_later_history", "searched": searched, "tested": tested})
    if not tested.pays(limits):
        return report
    overall = _effect(_held(best, examples), examples)
    why = note(
        "offers.improved",
        **overall.model_dump(exclude={"right"}),
        **{f"later_{name}": count for name, count in tested.model_dump(exclude={"right"}).items()},
    )
    id_ = stable_id("offer", best.model_dump_json())
    offer = Offer(id=id_, cause="improved", rule=best, replaces=version.number, why=why)
    return report.model_copy(update={"result": "proposed", "offer": offer})


def _candidates(rule: Rule, examples: Sequence[Example], limits: SearchLimits) -> Iterator[tuple[Rule, frozenset[int]]]:
    """Stricter rules, simplest first, each with the examples that it would have held back."""
    singles = list(dict.fromkeys(chain(*(_conditions(rule, e.facts) for e in examples if e.corrected))))
    held = {single: _held(_with(rule, [single]), examples) for single in singles}
    singles.sort(key=lambda single: -sum(examples[index].corrected for index in held[single]))
    for size in range(1, limits.conditions + 1):
        for conditions in combinations(singles[: limits.trials if size == 1 else MOST_COMBINED], size):
            candidate = _with(rule, conditions)
            try:
                check_rule(candidate.but(mode="auto"))
            except WrongCall:
                continue
            yield candidate, frozenset().union(*(held[condition] for condition in conditions))


def _conditions(rule: Rule, facts: Circumstances) -> Iterator[Condition]:
    """Conditions that might have held this change back."""
    if facts.channel != "instruction":  # no rule can except the person's own word
        yield "except_channels", facts.channel
    if facts.speaker:
        yield "except_speakers", facts.speaker
    if facts.stage:
        yield "except_stages", facts.stage
    if facts.moved_percent:
        yield from (("max_percent", limit) for limit in (50, 30, 25, 20, 15, 10, 5) if limit < facts.moved_percent)
    if facts.moved_days:
        yield from (("max_days", limit) for limit in (180, 90, 60, 30, 14) if limit < facts.moved_days)
    if facts.crosses_quarter:
        yield "within_quarter", True
    if facts.steps_back and rule.allow_steps_back:
        yield "allow_steps_back", False
    yield "except_customers", facts.customer[0]


def _with(rule: Rule, conditions: Sequence[Condition]) -> Rule:
    for name, value in conditions:
        old = getattr(rule, name)
        if isinstance(old, tuple):
            rule = rule.but(**{name: (*old, value)})
        else:
            rule = rule.but(**{name: min(old, value) if name.startswith("max_") and old else value})
    return rule


def _held_back(rule: Rule, example: Example) -> bool:
    return any(unmet_conditions(rule, example.facts))


def _held(rule: Rule, examples: Sequence[Example]) -> frozenset[int]:
    return frozenset(index for index, example in enumerate(examples) if _held_back(rule, example))


def _effect(held: frozenset[int], examples: Sequence[Example]) -> Effect:
    corrections = sum(example.corrected for example in examples)
    avoided = sum(examples[index].corrected for index in held)
    return Effect(avoided=avoided, corrections=corrections, cost=len(held) - avoided, right=len(examples) - corrections)
