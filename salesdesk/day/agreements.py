"""Follows a thread as its two sides offer, agree on, move and call off meetings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from salesdesk.day import assent, call_offs
from salesdesk.day import meeting_words as said
from salesdesk.day.assent import Offer
from salesdesk.day.named_times import Slot, slots_of
from salesdesk.grammar.times import find_lengths
from salesdesk.reading.claims import LIKELY, Claim, Speech
from salesdesk.records.profile import Profile

USUAL_LENGTH = timedelta(hours=1)


@dataclass(frozen=True)
class Agreement:
    slot: Slot  # its first claim is the one that settled it
    start: datetime
    length: timedelta


def counts(speech: Speech) -> bool:
    """Talk among colleagues and attached files settle nothing."""
    return speech.voice != "colleague" and speech.medium != "attached"


class Arrangements:
    """What stands after the speeches heard so far."""

    def __init__(self, me: Profile) -> None:
        self._me = me
        self.agreed: dict[datetime, Agreement] = {}
        self._offer = Offer()
        self._length: tuple[timedelta, Claim] | None = None
        self._of_meeting = False

    def hear(self, speech: Speech) -> list[Agreement]:
        """The meetings that this speech agrees on or confirms."""
        if not counts(speech):
            return []
        slots = slots_of(speech, self._me)
        self._note_subject(speech, slots)
        if speech.voice == "minutes" and speech.medium == "written":
            # Minutes that follow minutes are their revision, and replace all that those said.
            meetings = self._meetings(list(assent.next_meetings(speech, [s for s in slots if not s.is_refused])))
            self.agreed = {meeting.start: meeting for meeting in meetings}
            return meetings

        standing = {start: meeting.slot for start, meeting in self.agreed.items()}
        dropped = [self.agreed.pop(start).slot for start in call_offs.dropped(speech, slots, standing, self._me)]
        replaced = [*dropped, *(slot for slot in slots if slot.is_refused)]
        live = [self._completed(slot, replaced) for slot in slots if not self._is_gone(slot, dropped, slots)]
        meetings = self._meetings(self._settled(speech, live, may_be_bare=len(live) == len(slots)))
        self.agreed |= {meeting.start: meeting for meeting in meetings}
        self._note_offer(speech, [] if meetings else live, closed=bool(meetings or dropped))
        return meetings

    def _note_subject(self, speech: Speech, slots: Sequence[Slot]) -> None:
        self._of_meeting |= any(slot.day and slot.time and slot.day.chance("meeting") >= LIKELY for slot in slots)
        for claim in speech.claims:
            text = said.plain(claim.text)
            about = bool(said.MEETING.search(text))
            self._of_meeting |= about
            timed = about or said.LASTS.search(text) or any(claim in slot.claims for slot in slots)
            if timed and len(lengths := find_lengths(claim.text)) == 1 and not said.LOOKS_BACK.search(text):
                self._length = lengths[0].value, claim

    def _note_offer(self, speech: Speech, slots: Sequence[Slot], *, closed: bool) -> None:
        timed = tuple(slot for slot in slots if slot.day and slot.time)
        days = tuple(slot for slot in slots if slot.day and slot.is_offer)
        answers = speech.voice != self._offer.by
        if timed or (days and (answers or not self._offer.slots)):
            asks_more = any(c.does("ask", "quote") >= LIKELY and said.is_elsewhere(c) for c in speech.claims)
            self._offer = Offer(timed or days, speech.voice, alone=not asks_more)
        elif closed or (answers and any(said.is_a_no(said.plain(claim.text)) for claim in speech.claims)):
            self._offer = Offer()
        else:
            self._offer = self._offer._replace(alone=False)

    def _is_gone(self, slot: Slot, dropped: Sequence[Slot], slots: Sequence[Slot]) -> bool:
        """Whether it is named only to be refused, cancelled or moved away from."""
        if slot.is_refused or any(slot.names(each, self._me) for each in dropped):
            return True
        if said.CANCELS.search(slot.clause) and not said.STANDS.search(slot.clause):
            return True
        last = [each for each in slots if each.claims[0] is slot.claims[0]][-1]
        return slot is not last and bool(said.MOVES.search(slot.clause) and said.FROM_TO.search(slot.clause))

    def _completed(self, slot: Slot, replaced: Sequence[Slot]) -> Slot:
        """With what it leaves out taken from the offer that it names, or from the time that it replaces."""
        me = self._me
        known = (*self._offer.slots, *(meeting.slot for meeting in self.agreed.values()))
        named = [each for each in known if slot.names(each, me)]
        if len({each.start(me) for each in named}) == 1 and (slot.time or not named[0].is_window):
            in_own_zone = slot.time and slot.time.zone and slot.start(me) == named[0].start(me)
            return (slot if in_own_zone else replace(slot, day=named[0].day)).filled_from(named[0])
        others = [*replaced, *self._offer.slots]
        if not slot.day and len({each.day.mention.value for each in others if each.day}) == 1:
            return slot.filled_from(next(each for each in others if each.day))
        timed = [each for each in others if each.time]
        return slot.filled_from(timed[0]) if timed and not slot.time and said.SAME_TIME.search(slot.clause) else slot

    def _settled(self, speech: Speech, slots: Sequence[Slot], *, may_be_bare: bool) -> list[Slot]:
        if not self._of_meeting or assent.holds_back(speech, slots):
            return []
        offer = self._offer if speech.voice != self._offer.by else Offer()
        whole = [slot for slot in slots if slot.day and slot.time]
        if pick := assent.picked(speech, whole, offer, self._me):
            return [pick]
        if whole:
            return list(assent.confirmed(speech, whole, self._me))
        bare = may_be_bare and not any(slot.is_offer or slot.time for slot in slots)
        return [answer] if bare and (answer := assent.answered(speech, offer, self._me)) else []

    def _meetings(self, slots: Sequence[Slot]) -> list[Agreement]:
        meetings = []
        for slot in slots:
            if slot.time and (start := slot.start(self._me)) and start > slot.claims[0].evidence.at:
                if slot.time.length or not self._length:
                    meetings.append(Agreement(slot, start, slot.time.length or USUAL_LENGTH))
                else:
                    meetings.append(Agreement(slot.with_claims(self._length[1]), start, self._length[0]))
        return meetings
