"""A meeting in a few lines: what was decided, who promised what, and what is open."""

from collections.abc import Sequence

from salesdesk.day.preparation.attendees import weight_of
from salesdesk.day.preparation.outcomes import outcomes_of
from salesdesk.day.preparation.quoting import brief, clipped
from salesdesk.day.preparation.remarks import remarks_in
from salesdesk.day.preparation.wording import FIELDS, Wording
from salesdesk.reading.tasks import tidied
from salesdesk.records.crm import Hold, Task
from salesdesk.records.proposals import Finding, Kind
from salesdesk.records.sources import Situation

LONGEST = 400  # characters

_ROOMS = ((3, 130), (2, 130), (2, 90), (1, 130), (1, 80), (1, 50))  # entries of each kind, and the width of one
_Entries = dict[str, list[str]]


def summary_of(situation: Situation, findings: Sequence[Finding]) -> str:
    """Plain text in the person's language, of the meeting's own words and of what was read from them.

    A finding that the reader doubts is given as open. Empty if nothing of substance was said.
    """
    me = situation.me
    say = Wording(me, around=me.day_of(situation.source.at))
    entries: _Entries = {"decided": [], "us": [], "them": [], "next": [], "open": []}
    used = set()
    for finding in (each for each in findings if each.proposal.deal == situation.part.deal):
        if found := _entry(finding, situation, say):
            entries[found[0]].append(found[1])
            used |= {each.quote for each in finding.proposal.evidence}
    remarks = list(remarks_in(situation))
    listed = {task.title: task for task in situation.tasks if task.deal == situation.part.deal}
    for remark in remarks:  # a promise that the deal has already is not proposed again
        if task := listed.get(tidied(remark.claim)):
            entries[task.owed_by].append(brief(task.title, 200))
            used.add(remark.claim.evidence.quote)
    for kind, remark in outcomes_of(remarks):
        if remark.claim.evidence.quote not in used:
            entries[kind].append(say.excerpt(remark).rstrip("."))
    if not any(entries.values()):
        entries["said"] = [say.excerpt(each).rstrip(".") for each in remarks if weight_of(each)]
    texts = (_written(entries, count, room, say) for count, room in _ROOMS)
    return next((text for text in texts if len(text) <= LONGEST), None) or _written(entries, 1, 30, say)[:LONGEST]


def _entry(finding: Finding, situation: Situation, say: Wording) -> tuple[str, str] | None:
    proposal, me = finding.proposal, situation.me
    if proposal.kind is Kind.TASK and proposal.after and not finding.doubt:
        task = Task.model_validate(proposal.after)
        return None if task.done else (task.owed_by, brief(task.title, 200))
    if proposal.kind is Kind.HOLD and proposal.after:
        start = Hold.model_validate(proposal.after).start.astimezone(me.zone)
        return "next", say.words.moment(start, today=start.date())
    if proposal.kind not in FIELDS or proposal.after is None or not situation.deal:
        return None
    if proposal.kind is Kind.STAGE and proposal.after not in ("won", "lost"):  # our own filing, not their decision
        return None
    value = say.value(proposal.kind, proposal.after, situation.deal.currency)
    return "open" if finding.doubt else "decided", say(f"summary.{proposal.kind.value}", value=value)


def _written(entries: _Entries, count: int, room: int, say: Wording) -> str:
    rows = []
    for kind, texts in entries.items():
        distinct = list(dict.fromkeys(texts))
        shown = [clipped(each, room) for each in distinct[:count]]
        shown += [say("summary.more", count=len(distinct) - count)] if len(distinct) > count else []
        if shown:
            rows.append(say(f"summary.{kind}", entries=say("summary.separator").join(shown)))
    return "\n".join(rows)
