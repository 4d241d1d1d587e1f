"""The second eye. It sees a proposal, its sources and the record, and never the reader's confidence."""

from collections.abc import Callable

from pydantic import ValidationError

from salesdesk.checking import amounts, days, meetings, milestones, people, promises, provenance, subject
from salesdesk.checking.hearing import Hearing, Objections, hear, refuted, unsure
from salesdesk.records.proposals import Kind, Proposal, Verdict
from salesdesk.records.sources import Situation

_OF_A_FIELD = (provenance.orders, provenance.right_deal)
_CHECKS: dict[Kind, tuple[Callable[[Hearing], Objections], ...]] = {
    Kind.AMOUNT: (amounts.amount, *_OF_A_FIELD, subject.about_the_deal),
    Kind.CLOSE_DATE: (days.close_date, *_OF_A_FIELD, subject.about_the_deal),
    Kind.STAGE: (milestones.stage, *_OF_A_FIELD, subject.about_the_deal),
    Kind.NEXT_STEP: _OF_A_FIELD,
    Kind.TASK: (promises.task, provenance.orders),
    Kind.CONTACT: (people.contact, provenance.orders),
    Kind.HOLD: (meetings.hold, provenance.orders),
    Kind.DRAFT: (people.draft, provenance.orders),
    Kind.ACTIVITY: (),
}


def check(proposal: Proposal, situation: Situation) -> Verdict:
    return verdict_of(objections(proposal, situation))


def verdict_of(raised: Objections) -> Verdict:
    """Refuted if any objection is decisive, unsure if there is any at all, and otherwise confirmed."""
    doubt = None
    for objection in raised:
        if objection.result == "refuted":
            return objection
        doubt = doubt or objection
    return doubt or Verdict(result="confirmed")


def objections(proposal: Proposal, situation: Situation) -> Objections:
    """In order. A caller must stop at one that refutes the target or the form, which later checks take for granted."""
    if not (hearing := hear(proposal, situation)):
        yield refuted("not_in_source")
    elif proposal.kind not in _CHECKS:
        yield unsure("cannot_check")
    else:
        try:
            for examine in (provenance.target, provenance.sender, *_CHECKS[proposal.kind]):
                yield from examine(hearing)
        except ValidationError:
            yield refuted("malformed")
