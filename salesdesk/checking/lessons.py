"""The second eye on a lesson: its words are our own people's, and its correction really took place."""

from pydantic import ValidationError

from salesdesk.checking import provenance
from salesdesk.checking.checker import verdict_of
from salesdesk.checking.facts import unfounded
from salesdesk.checking.hearing import Objections, hear, is_genuine, refuted, unsure
from salesdesk.records.files import Chat, Document, Instruction, Mail, Minutes
from salesdesk.records.lessons import Lesson
from salesdesk.records.proposals import Place, Proposal, Verdict
from salesdesk.records.sources import Situation, Source


def check_lesson(proposal: Proposal, situation: Situation, *, original: str = "") -> Verdict:
    """`original` is the text that was corrected. The situation's earlier sources include what the customer wrote."""
    return verdict_of(_objections(proposal, situation, original))


def is_our_own(source: Source) -> bool:
    """Whether only our own people can have written it."""
    content, placement = source.content, source.placement
    if not placement:
        return False
    match content:
        case Mail():
            is_ours = placement.author == "us" or (placement.author == "colleague" and placement.internal)
            return is_ours and is_genuine(content)
        case Minutes():
            return placement.internal and "them" not in placement.speakers.values()
        case Chat():
            return placement.is_ours and not content.author.outsider
        case Instruction():
            return not content.assistant
    return isinstance(content, Document)


def _objections(proposal: Proposal, situation: Situation, original: str) -> Objections:
    try:
        lesson = Lesson.model_validate(proposal.after)
    except ValidationError:
        yield refuted("malformed")
        return
    source = situation.source
    if not (hearing := hear(proposal, situation)):
        yield refuted("not_in_source")
        return
    if lesson.evidence != proposal.evidence or proposal.place != Place.of(lesson) or lesson.shared_by:
        yield refuted("malformed")
    if lesson.before not in original or lesson.after not in source.text or (lesson.after and lesson.after in original):
        yield refuted("no_such_correction")
    taught = _closed_up(lesson.after if lesson.before or lesson.after else hearing.quotes[0].evidence.quote)
    theirs = (each for each in situation.earlier if not is_our_own(each) and not _may_echo_us(each))
    if not is_our_own(source) or (taught and any(taught in _closed_up(each.text) for each in theirs)):
        yield refuted("outside_words")
    yield from provenance.orders(hearing)
    if invented := unfounded(lesson.advice, situation, today=hearing.quotes[0].today, given=original):
        yield unsure("not_given", value=invented)


def _may_echo_us(source: Source) -> bool:
    """A colleague's mail to the customer, or the minutes of a meeting, in which we spoke too."""
    return not isinstance(source.content, Mail) or bool(source.placement and source.placement.author == "colleague")


def _closed_up(text: str) -> str:
    return "".join(text.split())
