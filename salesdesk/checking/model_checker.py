"""A language model as the second eye, after the checks that only code can make."""

import json
from collections.abc import Sequence

from pydantic import JsonValue

from salesdesk.checking.checker import objections
from salesdesk.checking.facts import unfounded
from salesdesk.checking.hearing import unsure
from salesdesk.models.dossier import PART_LENGTH, body_of, deals_shown
from salesdesk.models.prompts import Ask, object_of
from salesdesk.records.base import note
from salesdesk.records.proposals import Kind, Proposal, Verdict
from salesdesk.records.sources import Situation

_CONFIRMED = Verdict(result="confirmed")
# The built-in checker's objections that are matters of fact. Its others judge wording, which the model does better.
_OF_FACT = frozenset(
    f"checking.{key}"
    for key in (
        *("not_in_source", "cannot_check", "malformed", "other_customer", "other_deal", "order_to_assistant"),
        *("never_sent", "automatic", "forged", "look_alike", "outsider", "unknown_recipient"),
        *("no_value", "other_currency", "includes_tax", "only_in_history", "scaled", "day_past", "no_single_day"),
        *("address_not_stated", "not_their_address", "not_a_person"),
    )
)
# A model may understand what the grammar does not, so these only make a question.
_UNVERIFIED = ("checking.does_not_add_up", "checking.day_not_stated", "checking.taken_back")
_VERDICT = object_of(
    n={"type": "integer"},
    why={"type": ["string", "null"]},
    verdict={"type": "string", "enum": ["right", "wrong", "unclear"]},
)
_AROUND_A_QUOTE = 1_000
_WHY_LENGTH = 240


def verify(proposal: Proposal, situation: Situation) -> Verdict:
    """Is each quote in its source, is the sender genuine, and do the quotes give the value?"""
    doubt = None
    for objection in objections(proposal, situation):
        key = objection.reason.key if objection.reason else ""
        if key in _OF_FACT and objection.result == "refuted":
            return objection
        if key in _OF_FACT or key in _UNVERIFIED:
            doubt = doubt or objection.model_copy(update={"result": "unsure"})
    return doubt or _CONFIRMED


def check_words(proposal: Proposal, situation: Situation) -> Verdict:
    """A title, a name or a next step that a model wrote must hold nothing of its own invention."""
    after, today = proposal.after, situation.me.day_of(situation.source.at)
    record = after if isinstance(after, dict) else {}
    words = after if proposal.kind is Kind.NEXT_STEP else record.get("title") or record.get("name")
    invented = unfounded(str(words or ""), situation, today=today, given=str(record.get("due") or ""))
    return unsure("unfounded", value=invented) if invented else _CONFIRMED


def ask_for_verdicts(proposals: Sequence[Proposal], situation: Situation) -> Ask:
    """It shows what is proposed and on which quotes, and nothing of how the proposer thought."""
    numbers = {deal.id: number for number, deal in enumerate(deals_shown(situation), 1)}
    lines = ["Proposed:"]
    for number, proposal in enumerate(proposals, 1):
        after = proposal.after
        if isinstance(after, dict):
            after = {name: after[name] for name in ("name", "email", "due", "owed_by", "title") if after.get(name)}
        said = json.dumps([after, *(each.quote for each in proposal.evidence)], ensure_ascii=False)[1:-1]
        deal = f" (deal {numbers[proposal.deal]})" if len(numbers) > 1 and proposal.deal in numbers else ""
        lines.append(f"{number}. {proposal.kind}{deal}: {said}")
    return Ask(("standard", "tools/check"), {"verdicts": {"type": "array", "items": _VERDICT}}, "\n".join(lines))


def text_to_check(proposals: Sequence[Proposal], situation: Situation) -> str:
    """Of a long text: what stands around each quote, and its end, where things are taken back."""
    text = body_of(situation.source, situation)
    if len(text) <= PART_LENGTH:
        return text
    places = [text.find(each.quote) for proposal in proposals for each in proposal.evidence]
    stretches: list[list[int]] = []
    for place in sorted(place for place in (*places, len(text) - _AROUND_A_QUOTE) if place >= 0):
        start, end = max(0, place - _AROUND_A_QUOTE), place + 2 * _AROUND_A_QUOTE
        if stretches and start <= stretches[-1][1]:
            stretches[-1][1] = end
        else:
            stretches.append([start, end])
    return "\n…\n".join(text[start:end] for start, end in stretches)


def verdicts_in(answer: JsonValue, count: int, *, model: str) -> list[Verdict]:
    """Disagreement is a question, and so is silence. Raises `ValueError` for nonsense."""
    listed = answer.get("verdicts") if isinstance(answer, dict) else None
    if not isinstance(listed, list) or not listed:
        raise ValueError("no verdicts")
    verdicts = []
    for number in range(1, count + 1):
        said = [each for each in listed if isinstance(each, dict) and str(each.get("n")) == str(number)]
        against = [each for each in said if each.get("verdict") != "right"]
        why = " ".join(str(against[0].get("why") or "").split())[:_WHY_LENGTH] if against else ""
        reason = note("models.disagrees", model=model, why=why) if why else note("models.unconfirmed", model=model)
        verdicts.append(_CONFIRMED if said and not against else Verdict(result="unsure", reason=reason))
    return verdicts
