"""The line that a mail or a meeting adds to its deal's history."""

from collections.abc import Sequence
from datetime import datetime

from salesdesk.day.preparation import summary_of
from salesdesk.records.base import ActivityId, stable_id
from salesdesk.records.crm import Activity
from salesdesk.records.files import Event, Mail
from salesdesk.records.proposals import Finding, Proposal
from salesdesk.records.sources import Situation


def activity_for(situation: Situation) -> Finding | None:
    """None for talk among colleagues, which is no contact with the customer."""
    source, part, content = situation.source, situation.part, situation.source.content
    if isinstance(content, Mail) and situation.placement.internal and not content.forwarded:
        return None
    quote = source.heading
    if not quote:
        return None
    activity = Activity(
        id=ActivityId(stable_id("activity", source.id, part.company, part.deal)),
        company=part.company,
        deal=part.deal,
        source=source.id,
        what=_what(situation),
        at=source.at,
        title=" ".join(quote.split()),
    )
    return Finding(proposal=Proposal.of_record(part.deal, activity, source.evidence(quote)))


def summarised(log: Finding, findings: Sequence[Finding], situation: Situation) -> Finding:
    """The log entry of minutes with their summary, unless a model has written one."""
    activity = Activity.model_validate(log.proposal.after)
    return _as(log, activity.model_copy(update={"summary": activity.summary or summary_of(situation, findings)}))


def in_place_of(entry: Activity, log: Finding, *, ended: datetime) -> Finding:
    """The log entry of minutes as a rewriting of the calendar's, so that the meeting stays one line."""
    kept = {"id": entry.id, "title": entry.title, "at": entry.at}
    proposal = _as(log, Activity.model_validate(log.proposal.after).model_copy(update=kept)).proposal
    # Minutes may bear an earlier hour than their meeting, yet are always the later word on it.
    evidence = tuple(each.model_copy(update={"at": max(each.at, ended)}) for each in proposal.evidence)
    proposal = proposal.model_copy(update={"over": entry.model_dump(mode="json"), "evidence": evidence})
    return log.model_copy(update={"proposal": proposal})


def _as(log: Finding, activity: Activity) -> Finding:
    return log.model_copy(update={"proposal": Proposal.of_record(activity.deal, activity, *log.proposal.evidence)})


def _what(situation: Situation) -> str:
    content, placement = situation.source.content, situation.placement
    if isinstance(content, Mail):
        return "mail_out" if placement.is_ours and not placement.internal else "mail_in"
    return "meeting" if isinstance(content, Event) else "minutes"
