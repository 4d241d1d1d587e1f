"""What a source does to the promises that are open: it keeps one, or moves its day."""

import re
from collections.abc import Sequence
from datetime import date

from salesdesk.grammar.dates import find_dates
from salesdesk.reading.claims import Claim
from salesdesk.reading.handing import handed_over, is_all_done
from salesdesk.reading.promised import Thing, is_file_of, mentions, names, things_promised
from salesdesk.reading.reader import read
from salesdesk.reading.tasks import tidied
from salesdesk.records.base import Note, note
from salesdesk.records.crm import Task
from salesdesk.records.files import Mail
from salesdesk.records.proposals import Evidence, Finding, Kind, Proposal
from salesdesk.records.sources import Situation
from salesdesk.tokens import fold, subjects_of

_NO_DOCUMENT = re.compile(r"(?:image\d*|logo\w*)\.\w+$|.*\.(?:ics|vcf|p7s|gif)$")
_HANDS_OVER = re.compile(
    r"\b(?:send|share|provide|get|return|forward|submit|deliver|e-?mail|have|ship|issue|raise|pay|upload)\b"
    r"|送|提出|共有|提示|届け|報告|発行|用意|振り?込"
)
_PUT_OFF = re.compile(r"\b(?:delay|postpon|push|slip|instead|more time|longer|extend)|延期|延ば|遅れ|変更|ずれ|猶予")
_ANOTHER = re.compile(
    r"\b(?:also|another|second|further|additional|remaining|rest of|final|signed|revised|updated)\b"
    r"|別の|追加|残り|正式|最終|改訂|修正|原本|押印|再"
)
_PRONOUN = re.compile(r"\b(?:it|them|those)\b")
_MOST_SENTENCES = 60


def settled(findings: list[Finding], situation: Situation, promises: Sequence[Task]) -> list[Finding]:
    """The findings, with a closing for each promise that is kept, and a move in place of a task that repeats one."""
    if not promises or situation.placement.internal:
        return findings
    speeches = (speech for speech in read(situation).speeches if speech.medium != "attached")
    claims = [claim for speech in speeches for claim in speech.claims]
    closings = {task.id: closing for task in promises if (closing := _kept(task, claims, situation))}
    waiting = [task for task in promises if task.id not in closings]
    results = []
    for finding in (each for each in findings if not _tells_of_today(each, situation)):
        move = _moved(finding, waiting, claims, situation)
        waiting = [task for task in waiting if not move or task.id != move.proposal.place.id]
        results.append(move or finding)
    put_off = [move for task in waiting if situation.part.sure and (move := _put_off(task, claims, situation))]
    # "Please let us put it off" reads like a request, but is no new task for the other side.
    used = {move.proposal.evidence[0] for move in put_off}
    results = [each for each in results if each.proposal.kind is not Kind.TASK or each.proposal.evidence[0] not in used]
    return [*results, *put_off, *closings.values()]


def _tells_of_today(finding: Finding, situation: Situation) -> bool:
    """In "we shipped it today", the day is no deadline."""
    proposal = finding.proposal
    if proposal.kind is not Kind.TASK or not proposal.after or not isinstance(situation.source.content, Mail):
        return False
    is_today = Task.model_validate(proposal.after).due == situation.me.day_of(situation.source.at)
    return is_today and is_all_done(proposal.evidence[0].quote)


def _kept(task: Task, claims: list[Claim], situation: Situation) -> Finding | None:
    mail, things = situation.source.content, things_promised(task.title)
    if not isinstance(mail, Mail) or not things:
        return None
    own = [each for each in claims[:_MOST_SENTENCES] if each.evidence.side == task.owed_by]
    own = [each for each in own if each.evidence.quote in mail.text]
    files = [each.name for each in mail.attachments if not _NO_DOCUMENT.match(fold(each.name))]
    proofs = [proof for thing in things if (proof := _proof(thing, own, files))]
    doubt = None if situation.part.sure else note("why.which_deal")
    if len(proofs) < len(things):
        if not (sign := _sign(task, things, own, files)):
            return None
        proofs, doubt = [sign], doubt or note("reading.perhaps_kept")
    return _rewritten(task, {"done": True}, list(dict.fromkeys(each.evidence for each in proofs)), doubt)


def _proof(thing: Thing, claims: list[Claim], files: list[str]) -> Claim | None:
    """The sentence that hands the thing over; or, for a file of its name that no sentence speaks of, the cover note."""
    handing = {claim: words for claim in claims if (words := handed_over(claim.text, with_a_file=bool(files)))}
    if said := next((claim for claim, words in handing.items() if any(names(each, thing) for each in words)), None):
        return said
    if any(is_file_of(name, thing) for name in files) and not any(mentions(each.text, thing) for each in claims):
        return next(iter(handing or sorted(claims, key=lambda claim: -len(claim.text))), None)
    return None


def _sign(task: Task, things: list[Thing], claims: list[Claim], files: list[str]) -> Claim | None:
    """Worth a question: a file of the thing's name, or one that is handed over in the promise's other words."""
    if not files:
        return None
    naming = [claim for claim in claims if any(mentions(claim.text, thing) for thing in things)]
    handing = {claim: " ".join(words) for claim in claims if (words := handed_over(claim.text, with_a_file=True))}
    if not naming:
        subjects = subjects_of(task.title)
        return next((claim for claim, words in handing.items() if any(each in words for each in subjects)), None)
    if all(any(mentions(name.replace("_", " "), thing) for name in files) for thing in things):
        return next((claim for claim in naming if claim in handing), naming[0])
    return None


def _moved(finding: Finding, promises: list[Task], claims: list[Claim], situation: Situation) -> Finding | None:
    """None unless the finding is a new task that gives exactly one open promise another day."""
    proposal = finding.proposal
    if proposal.kind is not Kind.TASK or not proposal.after or finding.doubt or not situation.part.sure:
        return None
    new = Task.model_validate(proposal.after)
    at = next((at for at, claim in enumerate(claims) if claim.evidence.quote == proposal.evidence[0].quote), None)
    if at is None or not new.due:
        return None
    said, title = claims[at].text, new.title
    if at and not things_promised(said) and _PRONOUN.search(fold(said)):
        said, title = f"{claims[at - 1].text} {said}", f"{tidied(claims[at - 1])}. {title}"
    is_put_off = any(_PUT_OFF.search(fold(claim.text)) for claim in claims[max(at - 1, 0) : at + 2])
    same = [
        task
        for task in promises
        if (task.deal, task.owed_by) == (new.deal, new.owed_by) and _repeats(said, task, is_put_off=is_put_off)
    ]
    if len(same) != 1 or same[0].due == new.due:
        return None
    move = _to_day(same[0], new.due, title, proposal.evidence, situation)
    return finding.model_copy(update={"proposal": move.proposal})


def _put_off(task: Task, claims: list[Claim], situation: Situation) -> Finding | None:
    """For a sentence that makes no promise of its own, and only says to which day its side's is put off."""
    for claim in claims:
        text = fold(claim.text)
        if claim.evidence.side != task.owed_by or not task.due or not _PUT_OFF.search(text):
            continue
        later = [day.mention.value for day in claim.days if day.mention.exact and day.mention.value > task.due]
        is_plain = len(later) == 1 and not claim.mentions("if", "perhaps") and not text.endswith(("?", "か。"))
        if is_plain and _repeats(claim.text, task, is_put_off=True):
            return _to_day(task, later[0], tidied(claim), [claim.evidence], situation)
    return None


def _to_day(task: Task, due: date, title: str, evidence: Sequence[Evidence], situation: Situation) -> Finding:
    """A title that names the old day gives way to the new words."""
    names_a_day = find_dates(task.title, today=due, zone=situation.me.timezone)
    return _rewritten(task, {"due": due, "title": title if names_a_day else task.title}, evidence)


def _repeats(said: str, task: Task, *, is_put_off: bool) -> bool:
    """To sign a contract is not to send it, and its final version is not its draft."""
    old, new, things = fold(task.title), fold(said), things_promised(task.title)
    if not things or not all(names(said, thing) for thing in things):
        return False
    if not set(_ANOTHER.findall(new)) <= set(_ANOTHER.findall(old)):
        return False
    hands_over = [bool(_HANDS_OVER.search(text)) for text in (old, new)]
    return all(hands_over) or (is_put_off and (not any(hands_over) or bool(_PUT_OFF.search(new))))


def _rewritten(
    task: Task, fields: dict[str, object], evidence: Sequence[Evidence], doubt: Note | None = None
) -> Finding:
    proposal = Proposal.of_record(task.deal, task.model_copy(update=fields), *evidence)
    return Finding(proposal=proposal.model_copy(update={"over": task.model_dump(mode="json")}), doubt=doubt)
