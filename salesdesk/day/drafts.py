"""When a mail is owed, and to whom: a reply, a thank-you after a meeting, or a nudge after silence."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time
from typing import Literal

from salesdesk.day.asks import asks_in, asks_to_meet, demands_in, offered_times, requests_in, wants_a_time
from salesdesk.day.checklist import checklist
from salesdesk.day.correspondents import Correspondents
from salesdesk.day.diary import Slot
from salesdesk.day.holds import hold_for
from salesdesk.day.meeting_words import DEADLINE, plain
from salesdesk.day.openings import Opening, opening_for
from salesdesk.day.slots import Answer, times_to_meet
from salesdesk.grammar.dates import find_dates
from salesdesk.grammar.workdays import add_workdays
from salesdesk.intake.domains import is_no_reply
from salesdesk.intake.meeting_match import is_dated
from salesdesk.intake.speakers import expected, those_present
from salesdesk.reading.claims import LIKELY, Claim, Speech
from salesdesk.reading.reader import read
from salesdesk.records.base import DraftId, note, stable_id
from salesdesk.records.crm import Address, Draft, Hold
from salesdesk.records.files import Mail, Minutes
from salesdesk.records.proposals import Evidence, Finding, Proposal
from salesdesk.records.sources import OUR_PEOPLE, Situation, Source

SILENT_WORKDAYS = 5
NUDGE_AT = time(9)
THANKS_WITHIN_WORKDAYS = 3

_THEIRS = ("them", "reseller")
_UNTIL = re.compile(r"まで|\bbefore\b")  # in a request, these give a deadline too


def draft_for(situation: Situation, *, now: datetime) -> Finding | None:
    """The reply or thank-you that a source calls for. A source split by deal gets one, with its first part."""
    content = situation.source.content
    if not _is_first_part(situation) or situation.placement.internal:
        return None
    if isinstance(content, Mail):
        return _reply(situation, content, now)
    if isinstance(content, Minutes) and (situation.met or not content.jotted):
        return _thanks(situation, content, now)
    return None


def nudge_due(situation: Situation) -> datetime | None:
    """When the person's own unanswered request deserves a reminder: the morning after five silent business days.

    A later deadline that the request itself gave is waited out. None if nothing is awaited on an open deal.
    """
    requests = _awaited(situation)
    if not requests:
        return None
    me, sent = situation.me, _day_of(situation)
    quotes = (request.quote for request in requests)
    dated = (quote for quote in quotes if DEADLINE.search(plain(quote)) or _UNTIL.search(plain(quote)))
    deadlines = [day.value for quote in dated for day in find_dates(quote, today=sent, zone=me.timezone) if day.exact]
    last_silent = max(add_workdays(sent, SILENT_WORKDAYS, zone=me.timezone), min(deadlines, default=sent))
    return datetime.combine(add_workdays(last_silent, 1, zone=me.timezone), NUDGE_AT, me.zone)


def nudge_for(situation: Situation, *, now: datetime) -> Finding | None:
    """The reminder, once it is due and the thread is still silent."""
    due, mail = nudge_due(situation), situation.source.content
    if due is None or now < due or not isinstance(mail, Mail):
        return None
    requests, people = _awaited(situation), Correspondents(situation)
    to = people.theirs(mail.to)
    claims = _own_sentences(situation, _speeches(situation, "us"))
    meeting = None
    if invitations := list(filter(asks_to_meet, asks_in(claims))):
        # New times must not contradict days that the mail itself named and that are still to come.
        today = situation.me.day_of(now)
        ahead = any(day.mention.value >= today for claim in invitations for day in claim.days)
        meeting = Answer("ours") if ahead else times_to_meet(situation, (), now=now)
    letter = people.letter(to)
    points = checklist(claims, writer=situation.me.name, company="") or [request.quote for request in requests]
    body = letter.nudge(points, sent=_day_of(situation), meeting=meeting)
    return _finding(situation, "nudge", to, people.copied(mail, to), letter.reply_subject(mail.title), body, requests)


def _reply(situation: Situation, mail: Mail, now: datetime) -> Finding | None:
    people = Correspondents(situation)
    if not _is_written_by(situation.source, _THEIRS) or not people.is_for_me(mail) or is_no_reply(mail.sender.email):
        return None
    if not mail.sender.email or any(_is_written_by(later, OUR_PEOPLE) for later in situation.later):
        return None
    speeches = _speeches(situation, "them")
    claims = _own_sentences(situation, speeches)
    before = [source.content for source in situation.earlier if isinstance(source.content, Mail)]
    known = {email for contact in situation.contacts for email in contact.emails} | {m.sender.email for m in before}
    ours = [source.content.text for source in situation.earlier if _is_written_by(source, OUR_PEOPLE)]
    opening = opening_for(
        claims,
        speeches,
        several_deals=len(situation.deals) > 1,
        stranger=mail.sender.email not in known,
        our_last=ours[-1] if ours else "",
    )
    owed = demands_in(claims) or list(filter(None, [opening.telling]))
    if not owed:
        return None
    meeting = _times_for([mail, *before[-2:]], claims, opening, situation, now)
    if opening.mood == "unread" and meeting and meeting.sure:
        opening = Opening()
    answered = offered_times(claims) if meeting and meeting.sure and meeting.slots else []
    rest = [claim for claim in claims if claim not in answered or claim.text.endswith(("。", ".", "?", "？"))]
    to = [people.named(mail.sender)]
    points = [*checklist(rest, writer=to[0].name, company=situation.company.name), *_left_open(situation)]
    cc = people.copied(mail, to)
    letter = people.letter(to, introduced=people.introduced(mail, cc))
    body = letter.reply(opening, points, meeting=meeting, outsiders=people.outsiders(cc))
    evidence = [claim.evidence for claim in owed]
    finding = _finding(situation, "reply", to, cc, letter.reply_subject(mail.title), body, evidence)
    return _doubted(finding, mail) if situation.placement.foreign_reply_to else finding


def _times_for(
    thread: Sequence[Mail], claims: Sequence[Claim], opening: Opening, situation: Situation, now: datetime
) -> Answer | None:
    """None unless the mail asks to meet."""
    if not wants_a_time(claims, thread="\n".join(f"{each.title}\n{each.text}" for each in thread)):
        return None
    answer = times_to_meet(situation, claims, now=now)
    # A slot next week is no answer to a breakdown.
    return Answer("ours", sure=False) if opening.mood == "trouble" and answer.kind == "ours" else answer


def _doubted(finding: Finding, mail: Mail) -> Finding:
    """For its Reply-To, which is never used."""
    elsewhere = ", ".join(other.email for other in mail.reply_to if other.email != mail.sender.email)
    doubt = note("draft.foreign_reply_to", address=elsewhere, sender=mail.sender.email)
    return finding.model_copy(update={"doubt": doubt})


def _left_open(situation: Situation) -> list[str]:
    """What the customer asked earlier in the thread, since our last mail, with the name of whoever asked."""
    points: list[str] = []
    for source in situation.earlier:
        if _is_written_by(source, OUR_PEOPLE):
            points = []
        elif _is_written_by(source, _THEIRS) and isinstance(mail := source.content, Mail):
            said = (each for each in read(situation).earlier if each.voice == "them" and each.medium == "written")
            claims = [claim for each in said for claim in each.claims if claim.evidence.source == source.id]
            points += [f"{mail.sender.name or mail.sender.email}: {claim.text}" for claim in demands_in(claims)]
    return points


def _thanks(situation: Situation, minutes: Minutes, now: datetime) -> Finding | None:
    """The minutes may hold remarks meant for colleagues, so none of their text goes into the mail."""
    me, source, meeting = situation.me, situation.source, situation.met
    met = me.day_of(meeting.start) if meeting else _day_of(situation)
    today = me.day_of(now)
    people = Correspondents(situation)
    to = people.theirs(those_present(minutes, situation.contacts, meeting.invited if meeting else ()))
    to = to or people.theirs(expected(minutes, situation.contacts, meeting.invited) if meeting else ())
    if not to or not met <= today <= add_workdays(met, THANKS_WITHIN_WORKDAYS, zone=me.timezone):
        return None
    letter = people.letter(to)
    quote = minutes.title or minutes.text.strip().partition("\n")[0]
    evidence = Evidence(source=source.id, quote=quote, speaker="", side=None, at=source.at)
    stated = meeting or is_dated(minutes, met, zone=me.timezone)
    body = letter.thanks(met=met if stated else None, today=today, again=_next_meeting(situation, now))
    return _finding(situation, "thanks", to, [], letter.words("draft.thanks.subject"), body, [evidence])


def _next_meeting(situation: Situation, now: datetime) -> Slot | None:
    if not (agreed := hold_for(situation, now=now)) or agreed.doubt:
        return None
    hold, zone = Hold.model_validate(agreed.proposal.after), situation.me.zone
    return Slot(hold.start.astimezone(zone), hold.end.astimezone(zone))


def _awaited(situation: Situation) -> list[Evidence]:
    """What the person asked of the customer in a mail that is still the last word of its thread."""
    mail, deal = situation.source.content, situation.deal
    if not (isinstance(mail, Mail) and _is_written_by(situation.source, ("us",)) and _is_first_part(situation)):
        return []
    # A mail to several customers is a circular, which nobody owes an answer.
    if deal is None or deal.stage.closed or len({part.company for part in situation.placement.parts}) > 1:
        return []
    if any(_is_written_by(later, OUR_PEOPLE + _THEIRS) or _passes_on_answer(later) for later in situation.later):
        return []
    if not Correspondents(situation).theirs(mail.to):
        return []
    claims = _own_sentences(situation, _speeches(situation, "us"))
    quotes = [claim for claim in claims if claim.does("quote") >= LIKELY]  # a quote awaits an answer too
    return [claim.evidence for claim in requests_in(claims) or quotes[:1]]


def _is_written_by(source: Source, authors: Sequence[str]) -> bool:
    """Whether one of these people really sent the mail to the other side."""
    mail, placement = source.content, source.placement
    if not isinstance(mail, Mail) or placement is None or placement.internal:
        return False
    return placement.author in authors and not (mail.automatic or mail.draft or mail.authentication_failed)


def _passes_on_answer(source: Source) -> bool:
    mail, placement = source.content, source.placement
    return bool(isinstance(mail, Mail) and mail.forwarded and placement and placement.author == "colleague")


def _is_first_part(situation: Situation) -> bool:
    parts = (part for part in situation.placement.parts if part.company == situation.company.id)
    return next(parts, situation.part) == situation.part


def _speeches(situation: Situation, voice: str) -> list[Speech]:
    """What one side wrote in any of this customer's parts of the mail."""
    parts = [part for part in situation.placement.parts if part.company == situation.company.id] or [situation.part]
    speeches = (each for part in parts for each in read(situation.model_copy(update={"part": part})).speeches)
    return [speech for speech in speeches if speech.voice == voice and speech.medium == "written"]


def _own_sentences(situation: Situation, speeches: Sequence[Speech]) -> list[Claim]:
    """Those of the mail's own text, not of a forwarded one, each once."""
    text = situation.source.content.text
    claims = {claim.evidence.quote: claim for speech in speeches for claim in speech.claims}
    return sorted((claim for quote, claim in claims.items() if quote in text), key=lambda claim: claim.start)


def _day_of(situation: Situation) -> date:
    return situation.me.day_of(situation.source.at)


def _finding(
    situation: Situation,
    purpose: Literal["reply", "thanks", "nudge"],
    to: Sequence[Address],
    cc: Sequence[Address],
    subject: str,
    body: str,
    evidence: Sequence[Evidence],
) -> Finding:
    me, source, mail = situation.me, situation.source, situation.source.content
    alias, references = None, []
    if isinstance(mail, Mail):
        alias = Correspondents(situation).me_among([mail.sender, *mail.to, *mail.cc])
        references = [*mail.references, *filter(None, [mail.message_id])]
    draft = Draft(
        id=DraftId(stable_id("draft", source.id, purpose)),
        deal=situation.part.deal,
        source=source.id,
        purpose=purpose,
        sender=Address(email=alias or me.emails[0], name=me.name),
        to=tuple(to),
        cc=tuple(cc),
        subject=subject,
        body=body,
        references=tuple(references),
    )
    return Finding(proposal=Proposal.of_record(draft.deal, draft, *evidence))
