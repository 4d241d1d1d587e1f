"""The hold that an agreed meeting earns on the person's own calendar."""

from datetime import UTC, datetime

from salesdesk.day import meeting_words as said
from salesdesk.day.agreements import Agreement, Arrangements, counts
from salesdesk.day.call_offs import dropped_by_name
from salesdesk.day.correspondents import Correspondents
from salesdesk.day.named_times import slots_of
from salesdesk.grammar.times import find_times
from salesdesk.reading.claims import Reading
from salesdesk.reading.reader import read
from salesdesk.records.base import CompanyId, HoldId, note, stable_id
from salesdesk.records.crm import Hold
from salesdesk.records.files import Mail
from salesdesk.records.profile import Profile
from salesdesk.records.proposals import Finding, Proposal
from salesdesk.records.sources import Busy, Situation
from salesdesk.words import Words


def hold_id(company: CompanyId, start: datetime) -> HoldId:
    """The same whichever mail names the meeting, and in whichever zone."""
    return HoldId(stable_id("hold", company, start.astimezone(UTC).isoformat()))


def hold_for(situation: Situation, *, now: datetime) -> Finding | None:
    """A hold for the first meeting still ahead that this source agrees on or confirms.

    None where the calendar has it already or an invitation comes with it. A clash, or a day or time that can be read
    in two ways, is a doubt.
    """
    if _brings_invitation(situation):
        return None
    agreed, _ = _follow(read(situation), situation.me)
    for meeting in sorted(agreed, key=lambda each: each.start):
        taken = _overlapping(meeting, situation)
        # A meeting that moves by half an hour overlaps its own old hold, which is about to go.
        taken = [each for each in taken if not (each.with_them and each.start in called_off(situation))]
        if meeting.start > now and not any(each.with_them for each in taken):
            hold = _hold(meeting, situation)
            proposal = Proposal.of_record(hold.deal, hold, *(claim.evidence for claim in meeting.slot.claims))
            return Finding(proposal=proposal, doubt=meeting.slot.doubt or (note("hold.clash") if taken else None))
    return None


def called_off(situation: Situation) -> list[datetime]:
    """The starts of meetings still ahead that this source cancels or asks to move.

    They were agreed earlier in its thread, or are in `busy` with this customer and named by their day.
    """
    me, source = situation.me, situation.source
    if isinstance(source.content, Mail) and source.content.authentication_failed:
        return []
    reading = read(situation)
    standing, gone = _follow(reading, me)
    known = [each.start for each in situation.busy or situation.held if each.with_them]
    for speech in filter(counts, reading.speeches if known else ()):
        gone |= dropped_by_name(speech, slots_of(speech, me), known, me)
    gone -= {meeting.start for meeting in standing}
    return sorted(start.astimezone(me.zone) for start in gone if start > source.at)


def _follow(reading: Reading, me: Profile) -> tuple[list[Agreement], set[datetime]]:
    """What the source agrees on and leaves standing, and the starts that it does away with."""
    claims = (claim for speech in (*reading.speeches, *reading.earlier) for claim in speech.claims)
    if not any(find_times(claim.text, zone=me.timezone) for claim in claims):
        return [], set()  # as in most threads: with no time of day, there is no meeting
    arrangements = Arrangements(me)
    for speech in reading.earlier:
        arrangements.hear(speech)
    before = set(arrangements.agreed)
    fresh = {meeting.start: meeting for speech in reading.speeches for meeting in arrangements.hear(speech)}
    standing = [meeting for start, meeting in fresh.items() if start in arrangements.agreed]
    return standing, before - set(arrangements.agreed)


def _brings_invitation(situation: Situation) -> bool:
    mail = situation.source.content
    return isinstance(mail, Mail) and bool(
        mail.invitation
        or said.INVITATION_TITLE.match(said.plain(mail.title))
        or said.INVITED.search(said.plain(mail.text))
    )


def _overlapping(meeting: Agreement, situation: Situation) -> list[Busy]:
    end = meeting.start + meeting.length
    return [each for each in situation.busy or situation.held if each.start < end and meeting.start < each.end]


def _hold(meeting: Agreement, situation: Situation) -> Hold:
    me, content = situation.me, situation.source.content
    words = Words(me.language)
    if isinstance(content, Mail):
        theirs = Correspondents(situation).theirs((content.sender, *content.to, *content.cc))
        people = [person.name or person.email for person in theirs]
    else:
        people = [name for name, side in situation.placement.speakers.items() if side == "them"]
    source = " ".join(content.title.split()) or words("today.untitled")
    start = meeting.start.astimezone(UTC)
    return Hold(
        id=hold_id(situation.company.id, start),
        deal=situation.part.deal,
        source=situation.source.id,
        title=words("hold.title", company=situation.company.name),
        start=start.astimezone(me.zone),
        end=(start + meeting.length).astimezone(me.zone),
        text=words("hold.text" if people else "hold.text_alone", people=words.listing(people), source=source),
    )
