"""What a rule may say, and what it decides. Deciding is pure, so a rule can be tried on the past without writing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, get_args

from pydantic import TypeAdapter, ValidationError

import resources
from salesdesk.intake.names import company_key
from salesdesk.records.base import Note, note
from salesdesk.records.changes import Channel, Circumstances, Speaker
from salesdesk.records.crm import Stage
from salesdesk.records.errors import WrongCall
from salesdesk.records.proposals import Kind
from salesdesk.records.rules import HIGHEST, Mode, Rule, RuleVersion

RULED_KINDS = tuple(kind for kind in Kind if kind not in (Kind.COMPANY, Kind.DEAL, Kind.SHARE))
OPEN_STAGES = tuple(stage for stage in Stage if not stage.closed)
ONLY_FOR = {
    "max_percent": Kind.AMOUNT,
    "max_money": Kind.AMOUNT,
    "max_days": Kind.CLOSE_DATE,
    "within_quarter": Kind.CLOSE_DATE,
    "allow_steps_back": Kind.STAGE,
}
_CHOICES: dict[str, Sequence[str]] = {
    "kind": RULED_KINDS,
    "mode": get_args(Mode),
    "except_channels": get_args(Channel),
    "except_speakers": get_args(Speaker),
    "except_stages": tuple(Stage),
    "otherwise": get_args(Rule.model_fields["otherwise"].annotation),
    **dict.fromkeys(("within_quarter", "allow_steps_back"), ("true", "false")),
}


class Decision(NamedTuple):
    action: Literal["write", "ask", "leave"]
    reason: Note | None = None


def decide(rule: Rule, facts: Circumstances) -> Decision:
    if rule.mode == "off":
        return Decision("leave", note("why.rule_off"))
    if facts.caution:
        return Decision("ask", facts.caution)
    if unmet := next(unmet_conditions(rule, facts), None):
        return Decision(rule.otherwise, unmet)
    return Decision("write") if rule.mode == "auto" else Decision("ask", note("why.rule_asks"))


def unmet_conditions(rule: Rule, facts: Circumstances) -> Iterator[Note]:
    if rule.max_percent and facts.moved_percent and facts.moved_percent > rule.max_percent:
        yield note("why.max_percent", percent=f"{facts.moved_percent:.1f}".removesuffix(".0"), limit=rule.max_percent)
    if (limit := rule.max_money.get(facts.currency or "")) and facts.moved_money and facts.moved_money > limit:
        yield note("why.max_money")
    if rule.max_days and facts.moved_days and facts.moved_days > rule.max_days:
        yield note("why.max_days", days=facts.moved_days, limit=rule.max_days)
    if rule.within_quarter and facts.crosses_quarter:
        yield note("why.within_quarter")
    if facts.steps_back and not rule.allow_steps_back:
        yield note("why.steps_back")
    if facts.channel in rule.except_channels:
        yield note("why.except_channels")
    if facts.speaker in rule.except_speakers:
        yield note("why.except_speakers")
    if facts.stage in rule.except_stages:
        yield note("why.except_stages")
    if rule.except_customers and set(map(company_key, facts.customer)) & set(map(company_key, rule.except_customers)):
        yield note("why.except_customers")


def check_rule(rule: Rule) -> None:
    """Raises `WrongCall` for a rule that cannot mean what it says."""
    if rule.kind not in RULED_KINDS:
        raise WrongCall("rules.always_asked", kind=rule.kind)
    for condition, kind in ONLY_FOR.items():
        if getattr(rule, condition) and rule.kind is not kind:
            raise WrongCall("rules.wrong_condition", condition=condition, kind=rule.kind, only=kind)
    for condition, possible in (
        ("except_channels", get_args(Channel)),
        ("except_speakers", get_args(Speaker)),
        ("except_stages", OPEN_STAGES),
    ):
        if rule.mode == "auto" and set(getattr(rule, condition)) >= set(possible):
            raise WrongCall("rules.excludes_all", condition=condition, kind=rule.kind)


def check_rules(rules: Sequence[Rule]) -> None:
    for rule in rules:
        check_rule(rule)
    for kind, count in Counter(rule.kind for rule in _distinct(rules)).items():
        if count > 1:
            raise WrongCall("rules.contradiction", kind=kind)


def _distinct(rules: Sequence[Rule]) -> list[Rule]:
    """Without repeats of the very same rule."""
    return [rule for index, rule in enumerate(rules) if rule not in rules[:index]]


def parse_rules(data: object) -> list[Rule]:
    """Rules from JSON text or plain values. Raises `WrongCall`, naming the rule and field, if any is malformed."""
    adapter = TypeAdapter(list[Rule])
    try:
        rules = adapter.validate_json(data) if isinstance(data, str) else adapter.validate_python(data)
    except ValidationError as error:
        first = error.errors()[0]
        if len(first["loc"]) < 2:
            raise WrongCall("rules.not_rules") from error
        condition = str(first["loc"][1])
        if first["type"] == "extra_forbidden":
            raise WrongCall("rules.unknown_condition", condition=condition) from error
        raise _malformed(condition) from error
    check_rules(rules)
    return _distinct(rules)


def _malformed(condition: str) -> WrongCall:
    """Says what the condition can hold, since pydantic's own cause is in English only."""
    if condition in HIGHEST:
        return WrongCall("rules.not_in_range", condition=condition, most=f"{HIGHEST[condition]:,}")
    if condition in _CHOICES:
        return WrongCall("rules.not_a_choice", condition=condition, choices=", ".join(_CHOICES[condition]))
    return WrongCall("rules.not_money" if condition == "max_money" else "rules.malformed", condition=condition)


def starter_rules() -> list[Rule]:
    return parse_rules((resources.ROOT / "starter-rules.json").read_text(encoding="utf-8"))


def withdrawal(history: Sequence[RuleVersion]) -> RuleVersion | None:
    """The version that took a kind's automation away, unless the person has chosen a mode since."""
    for version in reversed(history):
        if version.cause == "withdrawn":
            return version
        if version.rule.mode != "ask":
            break
    return None
