"""Reading, previewing and approving rules, and how well each kind has done under them."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path

from salesdesk.desk.cards import Card, Cards
from salesdesk.desk.context import Context
from salesdesk.desk.sentences import rule_sentence
from salesdesk.records.errors import Problem, WrongCall
from salesdesk.records.policy import refuse
from salesdesk.records.proposals import Kind
from salesdesk.records.reports import monday_of
from salesdesk.records.rules import Cause, Rule, RuleVersion
from salesdesk.trust.corrections import upper_bound
from salesdesk.trust.gate import PREVIEW_PERIOD
from salesdesk.trust.rules import ONLY_FOR, RULED_KINDS, check_rules, decide, parse_rules, starter_rules, withdrawal
from salesdesk.trust.starters import add_missing_starters

_CHARTED_WEEKS = 12
_LARGEST_FILE = 1024 * 1024


@dataclass(frozen=True)
class Rate:
    applied: int
    corrected: int

    @property
    def upper_bound(self) -> float:
        return upper_bound(self.corrected, self.applied)


@dataclass(frozen=True)
class RuleCard:
    version: RuleVersion
    sentence: str
    rate: Rate
    record: str  # the rate in words, with its upper bound
    weeks: tuple[tuple[date, Rate], ...]  # by the Monday of the week in which the changes were written
    withdrawn: RuleVersion | None

    @property
    def rule(self) -> Rule:
        return self.version.rule

    @property
    def approved(self) -> bool:
        return self.version.cause != "starter"


@dataclass(frozen=True)
class HistoryLine:
    version: RuleVersion
    sentence: str
    made: str  # who approved it and when, or why it changed


@dataclass(frozen=True)
class Preview:
    summary: str
    written: list[Card]
    asked: list[Card]


class RuleDesk:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store

    def starters(self) -> list[Rule]:
        return starter_rules()

    def all(self) -> list[RuleCard]:
        return [self._card(version) for version in self._current()]

    def get(self, kind: str) -> Rule:
        version = next((version for version in self._current() if version.rule.kind == kind), None)
        if not version:
            raise WrongCall("values.choice", value=kind, choices=", ".join(RULED_KINDS))
        return version.rule

    def conditions(self, kind: Kind) -> list[str]:
        """The fields of `Rule` that a rule of this kind may set, besides its mode."""
        return [name for name in Rule.model_fields if name not in ("kind", "mode") and ONLY_FOR.get(name, kind) is kind]

    def sentence(self, rule: Rule) -> str:
        return rule_sentence(rule, self._context.words)

    def draft(self, kind: str, fields: Mapping[str, object]) -> Rule:
        """The kind's rule with some fields changed, checked but not approved."""
        if fields.get("kind", kind) != kind:
            raise WrongCall("rules.unknown_condition", condition="kind")
        return parse_rules([{**self.get(kind).model_dump(), **fields}])[0]

    def preview(self, rule: Rule) -> Preview:
        """What the rule would have done with the last 30 days' proposals, each as it then stood. Writes nothing."""
        check_rules([rule])
        since = self._context.clock() - PREVIEW_PERIOD
        cards = Cards(self._context)
        by_action: dict[str, list[Card]] = {"write": [], "ask": [], "leave": []}
        for change in reversed(self._store.changes.proposed(rule.kind, since=since)):
            if change.circumstances and change.stated[0] >= since:
                by_action[decide(rule, change.circumstances).action].append(cards.of(change))
        written, asked = by_action["write"], by_action["ask"]
        key = "rules.preview" if any(by_action.values()) else "rules.preview_empty"
        return Preview(self._context.words(key, count=len(written), asked=len(asked)), written, asked)

    def approve(self, rules: Sequence[Rule], *, cause: Cause = "approved") -> None:
        """Makes them the rules, all or none. Corrections count afresh from here."""
        check_rules(rules)
        for rule in rules:
            refuse(self._store.policy().against_rule(rule))
        with self._store.db.atomic(durable=True):
            for rule in rules:
                self._store.rules.add(rule, cause=cause, by=self._context.me.name, at=self._context.clock())

    def history(self, kind: str) -> list[HistoryLine]:
        """Newest first."""
        versions = self._store.rules.history(self.get(kind).kind)
        return [HistoryLine(v, self.sentence(v.rule), made(v, self._context)) for v in reversed(versions)]

    def take_back(self, kind: str, *, edition: int | None = None) -> None:
        """Approves an earlier version again: the one named, or the one before this."""
        versions = self._store.rules.history(self.get(kind).kind)
        wanted = len(versions) - 1 if edition is None else edition
        if not 1 <= wanted <= len(versions):
            raise Problem("rules.no_such_version", kind=kind)
        self.approve([versions[wanted - 1].rule], cause="taken_back")

    def export(self, path: Path) -> None:
        rules = [v.rule.model_dump(mode="json", exclude_defaults=True) for v in self._current()]
        path.write_text(json.dumps(rules, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")

    def read(self, path: Path) -> list[Rule]:
        """The rules in an exported file, checked but not approved."""
        from salesdesk.formats.limits import read_bytes
        from salesdesk.formats.text import decode

        return parse_rules(decode(read_bytes(path, _LARGEST_FILE)))

    def _current(self) -> list[RuleVersion]:
        if 0 < len(self._store.rules.all_current()) < len(RULED_KINDS):
            add_missing_starters(self._store, now=self._context.clock())
        return self._store.rules.all_current()

    def _card(self, version: RuleVersion) -> RuleCard:
        kind, now = version.rule.kind, self._context.now
        marks = self._store.changes.corrections(kind)
        rate = Rate(len(marks), sum(corrected for _, corrected in marks))
        counts = Counter(
            (monday_of(datetime.fromtimestamp(at, now.tzinfo).date()), corrected) for at, corrected in marks
        )
        mondays = (monday_of(now.date()) - timedelta(weeks=back) for back in reversed(range(_CHARTED_WEEKS)))
        key = "rules.record" if rate.applied else "rules.record_empty"
        return RuleCard(
            version=version,
            sentence=self.sentence(version.rule),
            rate=rate,
            record=self._context.words(key, **vars(rate), bound=f"{rate.upper_bound:.0%}"),
            weeks=tuple((day, Rate(counts[day, True] + counts[day, False], counts[day, True])) for day in mondays),
            withdrawn=withdrawal(self._store.rules.history(kind)),
        )


def made(version: RuleVersion, context: Context) -> str:
    values = {"edition": version.edition, "name": version.by, "count": version.rule.withdraw_after}
    return context.words(f"rules.made.{version.cause}", when=context.when(version.at), **values)
