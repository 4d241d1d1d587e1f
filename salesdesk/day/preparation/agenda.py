"""What to decide in the meeting, and what to ask in which order."""

from collections.abc import Iterator
from itertools import islice

from salesdesk.day.preparation.attendees import Attendee
from salesdesk.day.preparation.quoting import brief
from salesdesk.day.preparation.remarks import Remark
from salesdesk.day.preparation.standing import Standing, Topic, is_bargaining
from salesdesk.day.preparation.wording import Wording
from salesdesk.records.crm import Stage

_DECISIONS, _QUESTIONS, _NEWCOMERS = 4, 5, 2
# Early on, money is asked about only once there is a reason to spend it. Later, the way to a signature comes first.
_GAPS: dict[Stage, tuple[Topic, ...]] = {
    Stage.PROSPECT: ("need", "timing", "authority"),
    Stage.QUALIFIED: ("need", "timing", "budget", "authority", "approval"),
    Stage.PROPOSAL: ("budget", "authority", "approval", "timing"),
    Stage.NEGOTIATION: ("authority", "approval", "timing"),
}


def decisions(standing: Standing, say: Wording) -> list[str]:
    return list(islice(_decisions(standing, say), _DECISIONS))


def questions(standing: Standing, people: list[Attendee], say: Wording) -> list[str]:
    return list(islice(dict.fromkeys(_questions(standing, people, say)), _QUESTIONS))


def _decisions(standing: Standing, say: Wording) -> Iterator[str]:
    deal = standing.background.deal
    if standing.is_unsure:
        yield say("decide.which_deal")
    if not standing.stage.closed:
        if standing.setback:
            yield say("decide.setback")
        if (budget := standing.short_budget) and deal.amount is not None:
            price = say.words.amount(deal.amount, deal.currency)
            yield say("decide.budget_gap", budget=say.words.amount(budget.mention.value, deal.currency), price=price)
        elif standing.bargain:
            wishes = [each.mention.text for each in standing.bargain.claim.figures if each.role == "wish"]
            yield say("decide.wish", wish=brief(wishes[0])) if wishes else say("decide.bargain")
    if standing.stage.closed or not standing.setback:
        yield say(f"decide.{standing.stage.value}")
    for remark in left_open(standing):
        yield say("decide.left_open", quote=say.quote(remark))


def left_open(standing: Standing) -> list[Remark]:
    """At the last meeting. Price has a line of its own, and so has what is still unknown."""
    elsewhere = (standing.budget, standing.authority, standing.timing, standing.approval)
    open_ = (remark for outcome, remark in standing.outcomes if outcome == "open" and remark not in elsewhere)
    return [each for each in open_ if not (is_bargaining(each) or standing.is_a_task(each))][:2]


def _questions(standing: Standing, people: list[Attendee], say: Wording) -> Iterator[str]:
    stage = standing.stage
    if standing.is_unsure:
        yield say("ask.which_deal")
    new = list(islice(newcomers(standing, people), _NEWCOMERS))
    for person in [each for each in new if each.role or each.told] or new[:1]:
        question = say(f"ask.role.{person.role or 'other'}")
        yield say("ask.of" if person.is_named else "ask.of_unnamed", name=brief(person.name, 40), question=question)
    if not stage.closed:
        yield from _raised(standing, say)
    if task := standing.late("them"):
        yield say("ask.their_promise", title=brief(task.title, 80))
    elif standing.awaited:
        yield say("ask.again", quote=say.excerpt(standing.awaited[0], 110))
    if stage not in (Stage.PROSPECT, Stage.QUALIFIED) and not (standing.bargain or standing.setback):
        yield say(f"ask.{stage.value}")
    yield from (say(f"ask.{gap}") for gap in _GAPS.get(stage, ()) if not _is_known(gap, standing))
    if not stage.closed:
        yield from _deeper(standing, say)


def newcomers(standing: Standing, people: list[Attendee]) -> Iterator[Attendee]:
    """Those just announced come first. At a first meeting everybody is new, and nobody is singled out."""
    new = [each for each in people if each.comes and not each.is_ours and (each.is_new or each.told)]
    yield from (each for each in reversed(new) if each.told and (each.is_new or each.role))
    if any(not each.is_new and not each.is_ours for each in people):
        yield from (each for each in new if not each.told)


def _is_known(gap: Topic, standing: Standing) -> bool:
    if gap == "budget":  # "we have no budget yet" is worth quoting, and leaves the question open
        return bool(standing.budget and standing.budget.claim.figures)
    return gap not in standing.unknown


def _raised(standing: Standing, say: Wording) -> Iterator[str]:
    """What they have brought up themselves."""
    if standing.setback:
        yield say("ask.setback")
    if standing.short_budget:
        yield say("ask.budget_gap")
    elif standing.bargain:
        yield say("ask.bargain")
    if standing.rival:
        yield say("ask.rival")


def _deeper(standing: Standing, say: Wording) -> Iterator[str]:
    """What follows from what is known."""
    stage = standing.stage
    if standing.need and stage in (Stage.PROSPECT, Stage.QUALIFIED):
        yield say("ask.success")
    if standing.approval:
        yield say("ask.approval_papers")
    if day := standing.decision_day:
        when = say.short_day(day.mention.value)
        if day.mention.value < standing.today:
            yield say("ask.decided")
        else:
            yield say("ask.on_track_by", day=when) if day.mention.exact else say("ask.on_track")
    if stage is Stage.PROPOSAL and not standing.need:
        yield say("ask.need_again")
