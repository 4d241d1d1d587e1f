"""Rules that the person's own answers suggest. They are derived from the answers, and change nothing until taken."""

import math
from collections.abc import Sequence
from itertools import takewhile

from salesdesk.records.base import note, stable_id
from salesdesk.records.changes import Change, Circumstances
from salesdesk.records.rules import Offer, Rule, RuleVersion
from salesdesk.store import Store
from salesdesk.trust.rules import decide, withdrawal

ACCEPTED_TO_RESUME = 10
LIKE_ANSWERS = 5
_BY_MODE = ("rule_asks", "not_approved")  # reasons for a question that no condition caused


def open_offers(store: Store) -> list[Offer]:
    current = store.rules.all_current()
    offers = [offer for version in current if (offer := _from_answers(store, version))]
    improvements = map(Offer.model_validate, store.settings.get("improvements", []))
    offers += [offer for offer in improvements if offer.replaces in (version.number for version in current)]
    declined = store.settings.get("declined_offers", [])
    return [offer for offer in offers if offer.id not in declined]


def _from_answers(store: Store, version: RuleVersion) -> Offer | None:
    withdrawn = withdrawal(store.rules.history(version.rule.kind))
    return _to_resume(store, version, withdrawn) if withdrawn else _from_like_answers(store, version)


def _to_resume(store: Store, version: RuleVersion, withdrawn: RuleVersion) -> Offer | None:
    answers = store.changes.answered(version.rule.kind, from_version=withdrawn.number, limit=ACCEPTED_TO_RESUME)
    if [answer.answer for answer in answers] != ["accepted"] * ACCEPTED_TO_RESUME:
        return None
    why = note("offers.resume", count=ACCEPTED_TO_RESUME)
    id_ = stable_id("offer", "resume", version.number)
    return Offer(id=id_, cause="resume", rule=version.rule.but(mode="auto"), replaces=version.number, why=why)


def _from_like_answers(store: Store, version: RuleVersion) -> Offer | None:
    rule = version.rule
    # A question that every rule must ask says nothing about this one.
    answers = store.changes.answered(rule.kind, from_version=version.number, limit=10 * LIKE_ANSWERS)
    answers = [a for a in answers if a.circumstances and not a.circumstances.caution and _why(a) != "catch_up"]
    same_reason = [answer for answer in answers if _why(answer) == _why(answers[0])]
    alike = list(takewhile(lambda answer: answer.answer == answers[0].answer, same_reason))
    if len(alike) < LIKE_ANSWERS or alike[0].answer == "amended":
        return None
    facts = [answer.circumstances for answer in alike if answer.circumstances]
    if alike[0].answer == "accepted":
        suggested = _allowing(rule, _why(alike[0]), facts)
    else:
        suggested = rule.but(mode="off") if _why(alike[0]) in _BY_MODE else rule.but(otherwise="leave")
    if all(decide(suggested, fact) == decide(rule, fact) for fact in facts):
        return None
    id_ = stable_id("offer", version.number, _why(alike[0]), alike[0].answer)
    why = note(f"offers.{alike[0].answer}", count=len(alike))
    return Offer(id=id_, cause="like_answers", rule=suggested, replaces=version.number, why=why)


def _why(question: Change) -> str:
    return question.reason.key.removeprefix("why.") if question.reason else ""


def _allowing(rule: Rule, condition: str, facts: Sequence[Circumstances]) -> Rule:
    """The rule with the one condition that caused the questions loosened just enough to cover them."""
    match condition:
        case "max_percent":
            return rule.but(max_percent=min(1000, 5 * math.ceil(max(f.moved_percent or 0 for f in facts) / 5)))
        case "max_money":
            moves = sorted((f.moved_money, f.currency) for f in facts if f.moved_money and f.currency)
            return rule.but(max_money=rule.max_money | {currency: moved for moved, currency in moves})
        case "max_days":
            return rule.but(max_days=min(3660, max(f.moved_days or 0 for f in facts)))
        case "within_quarter":
            return rule.but(within_quarter=False)
        case "steps_back":
            return rule.but(allow_steps_back=True)
        case "except_channels" | "except_speakers" | "except_stages" | "except_customers":
            lifted = rule.but(**{condition: ()})
            kept = [
                exception
                for exception in getattr(rule, condition)
                if all(decide(lifted.but(**{condition: (exception,)}), f) == decide(lifted, f) for f in facts)
            ]
            return rule.but(**{condition: tuple(kept)})
    return rule.but(mode="auto")
