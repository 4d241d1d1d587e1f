"""What has changed or been said lately. "Lately" counts back from the newest source, never from the clock."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import groupby

from salesdesk.day.preparation import cues
from salesdesk.day.preparation.attendees import jotted, weight_of
from salesdesk.day.preparation.quoting import brief, width
from salesdesk.day.preparation.remarks import Remark, remarks_in, situation_for
from salesdesk.day.preparation.standing import Standing, is_scheduling
from salesdesk.day.preparation.wording import FIELDS, Wording
from salesdesk.reading.claims import WRITE
from salesdesk.records.base import CompanyId
from salesdesk.records.changes import Status
from salesdesk.records.crm import Address
from salesdesk.records.files import Mail
from salesdesk.records.sources import Part, Placement, Source

_LATELY = timedelta(days=21)
_NOTES = 4
_FULL_SENTENCE = 36
_LONGEST_NOTE, _LONGEST_INVITATION = 320, 1000


def own_notes(standing: Standing, say: Wording) -> Iterator[str]:
    """Each in full. One from before the last meeting stays only while it is recent."""
    firsts = [next(remarks) for _, remarks in groupby(jotted(standing), lambda each: each.source.id)]
    for first in firsts[:_NOTES]:
        if standing.is_since_we_met(first.at) or standing.sources[0].at - first.at <= _LATELY:
            origin = say.series([say("your_note"), say.short_day(first.day)])
            yield say("quote", quote=brief(first.source.content.text, _LONGEST_NOTE).rstrip("。"), origin=origin)


def changed_fields(standing: Standing, say: Wording) -> Iterator[str]:
    background = standing.background
    for kind in FIELDS:
        made = (each for each in reversed(background.changes) if each.kind is kind and each.status is Status.APPLIED)
        change = next(made, None)
        if not change or change.before is None or change.by == "import":
            continue
        if not standing.sources or standing.sources[0].at - change.stated[0] <= _LATELY:
            before, after = (say.value(kind, each, background.deal.currency) for each in (change.before, change.after))
            day = say.short_day(standing.day_of(change.stated[0]))
            yield say("changed", field=say.field(kind), before=before, after=after, day=day)


def worth_telling(standing: Standing) -> Iterator[Remark]:
    """Newest first: the remarks that move a deal."""
    decided = [remark for outcome, remark in standing.outcomes if outcome == "decided"]
    for remark in standing.remarks:
        if standing.remarks[0].at - remark.at > _LATELY:
            return
        if remark.is_jotted or not remark.is_whole or is_scheduling(remark) or standing.is_a_task(remark):
            continue
        claim, placement = remark.claim, remark.source.placement
        if placement and placement.internal and placement.author == "us":  # what they told a colleague is no news
            continue
        if standing.setback and remark.at < standing.setback.at and claim.days:  # its date no longer holds
            continue
        if remark.voice == "us":
            prices = {each.mention.value for each in claim.figures if each.chance("total", "discount") >= WRITE}
            if prices and standing.background.deal.amount not in prices:  # which the note's head shows
                yield remark
        elif (
            claim.does("bargain", "review", "accept", "refuse", "won", "lost", "back", "slip", "intro") >= WRITE
            or weight_of(remark)
            or remark in decided
            or cues.SETTLED.search(remark.text)
            or cues.UNSETTLED.search(remark.text)
        ):
            yield remark


def last_words(standing: Standing) -> list[Remark]:
    """The fullest sentences of the last thing that we heard from them, for when nothing stands out."""
    heard = [each for each in standing.remarks if each.is_about_them and each.is_whole and not each.is_jotted]
    last = [each for each in heard if each.source.id == heard[0].source.id and width(each.text) >= _FULL_SENTENCE]
    told = [each for each in last if not (is_scheduling(each) or standing.is_a_task(each) or each.claim.days)]
    return sorted(told, key=lambda each: -len(each.text))


def invitation_says(standing: Standing) -> list[str]:
    """Its description, without how to dial in. It is read as their mail would be, so that orders are left out."""
    meeting, deal = standing.meeting, standing.background.deal
    if not meeting or meeting.id != meeting.source or not meeting.text.strip():
        return []
    mail = Mail(message_id=None, sender=Address(email=""), title="", date=None, text=meeting.text[:_LONGEST_INVITATION])
    part = Part(company=deal.company or CompanyId(""), deal=deal.id)
    source = Source(
        id=meeting.source, at=meeting.start, content=mail, placement=Placement(author="them", parts=(part,))
    )
    remarks = remarks_in(situation_for(source, part, standing.background))
    texts = (brief(each.text, 120) for each in remarks if not cues.DIAL_IN.search(each.text))
    return [text.rstrip("。") for text in texts if len(text) > 3 and not text.endswith((":", "："))]
