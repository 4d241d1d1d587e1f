"""The days and times that a speech names, each with the clause that says what is meant by it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from salesdesk.day import meeting_words as said
from salesdesk.day.refusals import REFUSAL
from salesdesk.grammar.patterns import pattern
from salesdesk.grammar.times import TimeMention, find_times
from salesdesk.reading.claims import LIKELY, Claim, Day, Speech
from salesdesk.records.base import Note, note
from salesdesk.records.profile import Profile

_CLAUSE_END = pattern(
    r"[;；]|,? \b(?:but|however|so|though)\b|(?:ですが|ますが|せんが|ため|ので|けど|ており|難しく|ではなく)、?"
)
_NEXT_TO = pattern(r"[\s,、の()（）@]*(?:at|from|on|は)?[\s,、]*(?:the )?")
_WEEKDAYS = ("mon月", "tue火", "wed水", "thu木", "fri金", "sat土", "sun日")
_WEEKDAY = pattern(r"\b(mon|tue|wed|thu|fri|sat|sun)(?:s|r|rs|(?:s|nes|rs|ur)?day)?\b|([月火水木金土日])(?:曜|\))")
_DAY_OF_MONTH = pattern(r"(?<![\d月/])(\d{1,2})(?:st|nd|rd|th|日)")
_OLD_BEFORE = pattern(r"\b(?:instead of|rather than|not) (?:on |at |the )*$")


@dataclass(frozen=True)
class Slot:
    """A day, a time of day, or both. What one sentence leaves out, its thread may supply."""

    day: Day | None
    time: TimeMention | None
    claims: tuple[Claim, ...]  # the sentence that names it, then those that supplied the rest
    clause: str  # folded
    ruled_out: bool = False  # "instead of Tuesday"

    def start(self, me: Profile) -> datetime | None:
        return self.time.on(self.day.mention.value, zone=me.zone) if self.day and self.time else None

    def filled_from(self, other: "Slot") -> "Slot":
        time = self.time or other.time
        if self.time and other.time:
            same = self.time.value == other.time.value
            until = self.time.until or (other.time.until if same and not other.is_window else None)
            zone = {} if self.time.zone else {"zone": other.time.zone, "either_zone": other.time.either_zone}
            time = self.time.model_copy(update={"until": until, **zone})
        return replace(self, day=self.day or other.day, time=time).with_claims(*other.claims)

    def with_claims(self, *claims: Claim) -> "Slot":
        return replace(self, claims=tuple(dict.fromkeys((*self.claims, *claims))))

    def settled_by(self, claim: Claim) -> "Slot":
        return replace(self, claims=(claim, *self.claims))

    def falls_on(self, start: datetime, me: Profile) -> bool:
        if own := self.start(me):
            return own == start
        return self.day is not None and self.day.mention.value == me.day_of(start)

    def names(self, other: "Slot", me: Profile) -> bool:
        """Whether all that it states fits the other. "Thursday" names a slot on a Thursday of any week."""
        mine, theirs = self.start(me), other.start(me)
        if mine and mine == theirs:
            return True
        if self.day and not (other.day and _is_same_day(self.day, other.day.mention.value)):
            return False
        if not self.time or not other.time:
            return bool(self.day)
        if self.time.zone and self.time.zone != (other.time.zone or me.timezone):
            return False
        within = other.time.until is not None and other.time.value <= self.time.value < other.time.until
        return within or self.time.value == other.time.value

    @property
    def is_offer(self) -> bool:
        return bool(said.OFFERS.search(self.clause))

    @property
    def is_refused(self) -> bool:
        return self.ruled_out or bool(REFUSAL.search(self.clause) and not said.STANDS.search(self.clause))

    @property
    def is_window(self) -> bool:
        """Hours within which a meeting may fall."""
        if not self.time:
            return False
        within = re.search(r"の間|いつでも|\b(?:between|any ?time)\b", self.clause)
        return bool(within) or (self.time.length or timedelta()) > timedelta(hours=2, minutes=30)

    @property
    def is_other_business(self) -> bool:
        """A deadline, a delivery, or a meeting to which we are not asked."""
        sentence = said.plain(self.claims[0].text)
        invites = said.JOIN_US.search(sentence) or (self.claims[0].evidence.side == "us" and "?" in self.clause)
        if said.NOT_OURS.search(self.clause) and not invites:
            return True
        other = self.day and self.day.chance("decision", "delivery", "expiry") >= LIKELY
        plainly = said.MEETING.search(self.clause)
        return bool((said.NO_MEETING.search(self.clause) or other) and not plainly)

    @property
    def doubt(self) -> Note | None:
        if not self.day or not self.time:
            return None
        day = self.day.mention
        if day.ambiguous:
            return note("hold.day_or_month", date=day.text)
        if (weekday := _weekday(day.text)) is not None and weekday != day.value.weekday():
            return note("hold.wrong_weekday", date=day.text)
        if self.time.either_half:
            return note("hold.morning_or_evening", time=self.time.text)
        return note("hold.which_zone", time=self.time.text) if self.time.either_zone else None


def slots_of(speech: Speech, me: Profile) -> list[Slot]:
    """In order. A line that holds only a time goes with the day just before it. Other business is left out."""
    slots: list[Slot] = []
    for before, claim in zip((None, *speech.claims), speech.claims, strict=False):
        for slot in _slots(claim, me):
            last = slots[-1] if slots else None
            if last and last.day and not slot.day and last.claims[0] is before and _is_only_a_time(slot):
                slot = slot.filled_from(replace(last, time=None) if last.time else slots.pop())
            slots.append(slot)
    return [slot for slot in slots if not slot.is_other_business]


def _slots(claim: Claim, me: Profile) -> Iterator[Slot]:
    text = claim.text
    found = find_times(text, zone=me.timezone)
    days = [day for day in claim.days if day.mention.exact and not _within(day, found)]
    times = [time for time in found if not any(_restates(time, each, text) for each in found)]
    pairs = [(_day_of(time, days, times, text), time) for time in times]
    alone = [(day, None) for day in days if all(day is not each for each, _ in pairs)]
    for day, time in sorted([*pairs, *alone], key=lambda pair: _span(*pair)):
        start, end = _span(day, time)
        before, after = said.plain(text[:start]), said.plain(text[end:])
        if time and _is_a_limit(time, text):
            time = None
        if day or time:
            at = time.start if time else start
            left = max((each.end() for each in _CLAUSE_END.finditer(text, 0, at)), default=0)
            right = _CLAUSE_END.search(text, end)
            clause = said.plain(text[left : right.end() if right else None])
            yield Slot(day, time, (claim,), clause, bool(_OLD_BEFORE.search(before) or after.startswith("ではなく")))


def _is_a_limit(time: TimeMention, text: str) -> bool:
    """As in "by 5pm" and 15時以降. The まで of 14時から15時まで only ends the range."""
    after = said.plain(text[time.end :]).removeprefix("まで" if time.until else "")
    return bool(said.LIMIT_BEFORE.search(said.plain(text[: time.start])) or said.LIMIT_AFTER.match(after))


def _span(day: Day | None, time: TimeMention | None) -> tuple[int, int]:
    mentions = [each for each in (day.mention if day else None, time) if each]
    return min(each.start for each in mentions), max(each.end for each in mentions)


def _within(day: Day, times: list[TimeMention]) -> bool:
    return any(time.start <= day.mention.start and day.mention.end <= time.end for time in times)


def _restates(time: TimeMention, first: TimeMention, text: str) -> bool:
    """The second of "9am ET (10pm JST)"."""
    between = text[first.end : time.start]
    return first.end <= time.start and time.zone != first.zone and bool(re.fullmatch(r" ?[(（/=]\D{0,8}", between))


def _day_of(time: TimeMention, days: list[Day], times: list[TimeMention], text: str) -> Day | None:
    before = next((day for day in reversed(days) if day.mention.end <= time.start), None)
    after = next((day for day in days if day.mention.start >= time.end), None)
    follows = after and re.fullmatch(r",? (?:on )?(?:the )?", text[time.end : after.mention.start])
    if before and _NEXT_TO.fullmatch(text, before.mention.end, time.start):
        taken = any(re.fullmatch(r" (?:on )?(?:the )?", text[each.end : before.mention.start]) for each in times)
        return after if taken and follows else before
    return after if follows else before or after


def _is_only_a_time(slot: Slot) -> bool:
    return slot.time is not None and len(slot.claims[0].text) - len(slot.time.text) <= 12


def _weekday(text: str) -> int | None:
    match = _WEEKDAY.search(said.plain(text))
    return next(n for n, names in enumerate(_WEEKDAYS) if (match[1] or match[2]) in names) if match else None


def _is_same_day(day: Day, other: date) -> bool:
    text = said.plain(day.mention.text)
    if re.fullmatch(r"(?:on )?[a-z]+day|[月火水木金土日]曜日?", text) and (weekday := _weekday(text)) is not None:
        return weekday == other.weekday()
    number = _DAY_OF_MONTH.fullmatch(text.removeprefix("the "))
    return int(number[1]) == other.day if number else day.mention.value == other
