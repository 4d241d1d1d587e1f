"""Promises and requests with a day, and the deal's next step."""

import re

from salesdesk.reading.claims import WRITE, Claim, Reading, together
from salesdesk.reading.dated import Dated
from salesdesk.reading.jotted import is_jotted, side_by_pronoun, thing_to_do
from salesdesk.reading.papers import is_paperwork
from salesdesk.reading.parties import first_side_named, side_of_unknown_speaker
from salesdesk.records.base import Side, TaskId, note, stable_id
from salesdesk.records.crm import Deal, Task
from salesdesk.records.proposals import Finding, Kind, Proposal
from salesdesk.records.sources import Situation
from salesdesk.tokens import is_same_task

_WORTH_ASKING = 0.35
_LISTED = 0.45  # a needless task costs less than a wrong amount, so it is written on weaker grounds
_TODAY = re.compile(r"[本今]日|きょう|today|tonight|this |end of|eod|cob", re.IGNORECASE)
_FIRST_PERSON = re.compile(r"\b(?:I|[Ww]e)\b|私|弊社|当社|当方|こちら")
_OF_THE_OTHER_SIDE = re.compile(
    r"依頼|もら[ういえっ]|いただ[くき]|頂[くき]|とのこと|そうだ|らしい|待ち|受領|届く|(?:(?<!仕)様|さん|氏|長)(?![へに宛])"
)
_OF_THE_HEARER = re.compile(
    r"\b[Yy]ou(?:['’]ll| must| need| should| will| have| are| to)\b|^(?:Send|Return)\b|のこと|ご(?:送付|返送|提出)を"
)
_TITLE_LENGTH = 120
LEAD_IN = re.compile(
    r"^(?:[-*•・●■□◆※→⇒>#\s]|\[[ xX]?\]|\(?\d{1,2}[.)）．]\s|[①-⑳]"
    r"|(?:also|and|so|oh|ok|okay|yes|yeah|yep|sure|great|um|uh|btw|separately|finally|meanwhile)[,:] "
    r"|(?:なお|また|つきましては|それでは|では|あわせて|併せて|あと|はい|あ|えー|えっと|[恐お][れ手][入数]り?[まで]すが)、)+",
    re.IGNORECASE,
)


def new_tasks(dates: list[Dated], situation: Situation) -> list[Finding]:
    """One task for each thing that a side owes by a day, unless the deal has it already."""
    known = [task for task in situation.tasks if task.deal == situation.part.deal]
    thread = [source.id for source in situation.earlier]
    findings = []
    today = situation.me.day_of(situation.source.at)
    due = [each for each in dates if _is_task(each) and each.day.mention.value >= today]
    for dated in sorted(due, key=lambda each: -_chance(each)):
        mention, owed_by = dated.day.mention, _owed_by(dated, situation)
        title = tidied(dated.replaces if dated.replaces and len(dated.claim.text) < 15 else dated.claim)
        if is_jotted(situation.source) and mention.text in dated.claim.text:
            title = thing_to_do(dated.claim, mention)[:_TITLE_LENGTH] or title
        that_day = [task for task in known if (task.due, task.owed_by) == (mention.value, owed_by)]
        # An answer, or a later turn of talk, repeats a promise in any words at all.
        echoed = [*thread, situation.source.id] if dated.speech.medium == "spoken" else thread
        echoes = {stable_id("task", source, mention.value, owed_by) for source in echoed}
        if any(task.id in echoes or is_same_task(task.title, title) for task in that_day):
            continue
        id_ = stable_id("task", situation.source.id, mention.value, owed_by)
        if any(task.id == id_ for task in that_day):
            id_ = stable_id("task", id_, title)
        task = Task(id=TaskId(id_), deal=situation.part.deal, title=title, due=mention.value, owed_by=owed_by)
        known.append(task)
        doubt = note("reading.unclear_task") if _chance(dated) < _LISTED else None
        doubt = note("reading.day_or_month", date=mention.text) if mention.ambiguous else doubt
        if _is_a_strangers(dated) and not side_of_unknown_speaker(situation):
            doubt = doubt or note("after_meeting.whose_task", speaker=dated.claim.evidence.speaker)
        proposal = Proposal.of_record(task.deal, task, *dated.evidence)
        findings.append((mention.value, Finding(proposal=proposal, confidence=_chance(dated), doubt=doubt)))
    return [finding for _, finding in sorted(findings, key=lambda each: each[0])]


def next_step_of(reading: Reading, dates: list[Dated], deal: Deal) -> Finding | None:
    """The sentence about the nearest thing that someone will do, or else the clearest about what comes next."""
    ahead = [
        each
        for each in dates
        if _stands(each)
        and not _is_heading(each)
        and (_chance(each) >= WRITE or min(each.day.chance("meeting", "decision"), each.claim.does("next")) >= WRITE)
    ]
    if ahead:
        claim = min(ahead, key=lambda each: each.day.mention.value).claim
    else:
        speeches = [each for each in reading.speeches if each.voice != "colleague" and each.medium == "written"]
        best = max(speeches, key=lambda speech: speech.does("next"), default=None)
        if best is None or best.does("next") < WRITE:
            return None
        claim = best.clearest("next")
        if (own := [each for each in dates if each.claim is claim]) and all(map(_is_heading, own)):
            return None
    if deal.stage.closed:
        return None
    return Finding(proposal=Proposal.of_field(deal.id, Kind.NEXT_STEP, tidied(claim), claim.evidence))


def tidied(claim: Claim) -> str:
    """The sentence on one line, without its bullet, emphasis marks and opening filler."""
    text = " ".join(LEAD_IN.sub("", claim.text.replace("**", "")).split()).rstrip("。.") or claim.text
    text = text[0].upper() + text[1:] if text.split()[0].islower() else text
    return text if len(text) <= _TITLE_LENGTH else text[: _TITLE_LENGTH - 1].rstrip() + "…"


def _chance(dated: Dated) -> float:
    chance, claim = dated.day.chance("promise", "request"), dated.claim
    if is_paperwork(dated):
        chance += dated.day.chance("decision")
    asked_by_then = claim.does("ask") >= WRITE and claim.mentions("deadline") and len(claim.days) == 1
    return together([chance, chance]) if asked_by_then else chance


def _stands(dated: Dated) -> bool:
    speech = dated.speech
    return speech.voice != "colleague" and speech.medium != "attached" and dated.day.mention.value >= speech.day


def _is_task(dated: Dated) -> bool:
    return _stands(dated) and dated.day.mention.exact and not _is_heading(dated) and _chance(dated) >= _WORTH_ASKING


def _is_heading(dated: Dated) -> bool:
    """The meeting's own day, unless something is to be done "today"."""
    mention = dated.day.mention
    in_a_meeting = dated.speech.voice == "minutes" or dated.speech.medium == "spoken"
    return in_a_meeting and mention.value == dated.speech.day and not _TODAY.search(mention.text)


def _is_a_strangers(dated: Dated) -> bool:
    """Said in a transcript, of themself, by a speaker whose side is not known."""
    text, speech = dated.claim.text, dated.speech
    of_themself = _FIRST_PERSON.search(text) or not text.isascii() or dated.claim.mentions("please")
    return speech.voice == "minutes" and speech.medium == "spoken" and bool(of_themself)


def _owed_by(dated: Dated, situation: Situation) -> Side:
    own = dated.day.chance("promise") >= dated.day.chance("request")
    if is_paperwork(dated):
        own = not (dated.claim.mentions("please") or _OF_THE_HEARER.search(dated.claim.text))
    if is_jotted(situation.source) and (side := side_by_pronoun(dated.claim.text)):
        return side
    if _is_a_strangers(dated):
        return "them" if own == (side_of_unknown_speaker(situation) != "us") else "us"
    if dated.speech.voice == "minutes" and (named := first_side_named(dated.claim.text, situation)):
        return named
    if dated.speech.voice == "minutes" and dated.speech.medium == "written" and not dated.claim.text.isascii():
        # Japanese notes leave out the subject where it is the writer.
        own = own or not (dated.claim.mentions("please") or _OF_THE_OTHER_SIDE.search(dated.claim.text))
    return "them" if own == (dated.speech.voice == "them") else "us"
