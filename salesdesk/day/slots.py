"""When the person could meet: which of the times that a mail offers are free, or else three of their own."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from itertools import zip_longest
from typing import Literal, NamedTuple

from salesdesk.day.agreements import USUAL_LENGTH
from salesdesk.day.diary import Diary, Slot, days_from
from salesdesk.day.limits import Limits, limits_in
from salesdesk.day.named_days import named_days
from salesdesk.day.phrases import phrases
from salesdesk.day.their_zone import zone_of
from salesdesk.grammar.times import find_lengths, find_times
from salesdesk.grammar.workdays import add_workdays
from salesdesk.reading.claims import Claim
from salesdesk.records.sources import Situation

_LONGEST = timedelta(hours=4)
_NOTICE = 2  # business days before the first slot that we propose
_DOTTED = re.compile(r"(?<![\d.])(\d{1,2})\.([0-5][05])(?!\d)")
_JOINING = re.compile(r"\W*(?:or|and|か|または|もしくは|と|や)?\W*")
_BOTH_HALVES = phrases(r"午前.*午後|午後.*午前|morning.*afternoon|afternoon.*morning")
_DAYS_OF_WORK = re.compile(r"[2-9二三両]日間|\b(?:two|three|both|[2-9])[- ](?:full )?days?\b", re.IGNORECASE)
_CONFINING = phrases(
    r"のみ|だけ|しか|滞在|以降|NG|難し|\b(?:only|in town|be in|after|before|until|away|not|no good)\b|n't"
)


class Answer(NamedTuple):
    """`theirs`: these offered times are free. `instead`: none is, but these are. No slots: the person must say.

    Unless `sure`, the mail may have been misread, and there are no slots.
    """

    kind: Literal["ours", "theirs", "instead"]
    slots: Sequence[Slot] = ()
    sure: bool = True


def times_to_meet(situation: Situation, claims: Sequence[Claim], *, now: datetime) -> Answer:
    """The answer to a mail that asks to meet. `claims` are its sentences; without any, the next free times."""
    return _Request(situation, claims, now).answer()


class _Request:
    """A request to meet, with all that it says of when."""

    def __init__(self, situation: Situation, claims: Sequence[Claim], now: datetime) -> None:
        self._situation = situation
        self._me = situation.me
        self._today = self._me.day_of(now)
        self._text = unicodedata.normalize("NFKC", "\n".join(claim.text for claim in claims))
        self._thread = [self._text, *(each.content.text for each in (situation.source, *reversed(situation.earlier)))]
        self._zone = zone_of(situation, self._text)
        self._diary = Diary(situation, now=now, length=_length(self._thread))
        self._working_day = Limits(self._me.day_starts, self._me.day_ends)
        self._limits = self._limits_in(self._text)
        self._named = named_days(claims)
        self._days = [each for each in self._named if each.is_for_meeting]
        self._refused = {each.value for each in self._days if each.is_refused}
        open_ = [each for each in self._days if each.value not in self._refused]
        self._periods = [each for each in open_ if each.is_period]
        self._offers = [each for each in open_ if not each.is_period and each.value >= self._today]
        if self._periods and not any(each.has_a_number or re.search(r"\d", each.rest[:8]) for each in self._offers):
            self._offers = []  # bare weekdays, which narrow the period

    def answer(self) -> Answer:
        """Its slots are in their zone."""
        if self._situation.busy is None:
            return Answer("theirs" if self._offers else "ours")
        kind, slots, sure = self._take_theirs() if self._offers else self._propose_ours()
        if not sure or (kind != "theirs" and slots and self._has_other_limits(until=slots[-1].start.date())):
            return Answer(kind, sure=False)
        zone = self._zone or self._me.zone
        return Answer(kind, [Slot(start.astimezone(zone), end.astimezone(zone)) for start, end in slots])

    def _take_theirs(self) -> Answer:
        offers, is_abroad = self._offers, self._zone != self._me.zone
        beside = (_with_colons(f"{each.lead} {each.rest}") for each in offers)
        lacks_an_hour = not all(find_times(words, zone=self._me.timezone) for words in beside)
        is_unknown = any(each.day.mention.ambiguous or each.value > self._diary.last_day for each in offers)
        if is_unknown or self._zone is None or (lacks_an_hour and is_abroad):
            return Answer("theirs")
        sure = self._are_surely_offered() and not (lacks_an_hour and self._may_rule_out_hours())
        if free := self._diary.accept(list(self._windows())):
            return Answer("theirs", free, sure)
        return self._propose_instead() if sure else Answer("instead", sure=False)

    def _are_surely_offered(self) -> bool:
        # Beside "the 13th and 14th", a bare Wednesday need not be the next one.
        is_dated = any(each.is_exact and each.has_a_number for each in self._named)
        return all(each.is_surely_offered and (each.has_a_number or not is_dated) for each in self._offers)

    def _may_rule_out_hours(self) -> bool:
        """Whether a day that is offered with no hour may yet not be open all day, or the job may take days."""
        prose = "\n".join(line for line in self._text.splitlines() if line.endswith(("。", ".", "?", "!")))
        is_barred = any(each.value.weekday() in self._limits.barred for each in self._offers)
        return is_barred or not self._limits_in(prose).clear or any(map(_DAYS_OF_WORK.search, self._thread))

    def _windows(self) -> Iterator[Slot]:
        """The stretches that their offers leave open. In "Tuesday or Thursday at 2pm" the time is shared."""
        for offer, following in zip_longest(self._offers, self._offers[1:]):
            rest = following.rest if following and _JOINING.fullmatch(offer.rest) else offer.rest
            yield from self._windows_on(offer.value, offer.lead, _with_colons(rest))

    def _windows_on(self, day: date, lead: str, rest: str) -> Iterator[Slot]:
        me, at = self._me, self._diary.at
        leading = (each for each in find_times(lead, zone=me.timezone) if lead[each.end :].strip() in ("on", ""))
        found = [(each, rest) for each in find_times(rest, zone=me.timezone)] or [(each, lead) for each in leading]
        for mention, words in found:
            start = mention.on(day, zone=self._zone or me.zone).astimezone(me.zone)
            before, after = words[: mention.start], words[mention.end :]
            if mention.length:
                yield Slot(start, start + mention.length)
            elif after.startswith(("以降", "onward")) or before.endswith("after "):
                yield Slot(start, at(start.date(), me.day_ends))
            elif after.startswith("まで") or before.endswith(("before ", "until ")):
                yield Slot(at(start.date(), me.day_starts), start)
            else:
                yield Slot(start, start + self._diary.length)
        if not found:
            own = self._limits_in(f"on {rest}")
            hours = own if self._narrows_the_day(own) else self._limits
            yield Slot(at(day, hours.opens), at(day, hours.closes))

    def _propose_instead(self) -> Answer:
        """None of their times is free. If those may be all that they have, the person must say what then."""
        limits = self._limits
        is_timed = any(find_times(each.rest, zone=self._me.timezone) for each in self._offers)
        if not is_timed and not limits.clear:
            return Answer("instead", sure=False)
        if self._zone != self._me.zone or _CONFINING.search(self._text):
            return Answer("instead")
        hours = limits if not is_timed and limits.opens < limits.closes else self._working_day
        first = max(self._workday(_NOTICE), self._offers[0].value)
        others = Limits(hours.opens, hours.closes, barred=limits.barred)
        return Answer("instead", self._diary.propose(first, self._diary.last_day, others, without=self._refused))

    def _propose_ours(self) -> Answer:
        latest, refused = self._diary.last_day, set(self._refused)
        spans = [each.period(soonest=self._workday(1), latest=latest) for each in self._periods]
        first = min((start for start, _ in spans), default=self._workday(_NOTICE))
        last = max((end for _, end in spans), default=latest)
        for each in (each for each in self._days if each.value in refused):
            if each.lead.endswith(("until ", "till ")) or each.rest.startswith("まで"):
                first = max(first, each.value)  # away until then
            if not each.is_exact:
                refused.update(days_from(*each.period(soonest=self._today, latest=latest)))
        are_their_hours = self._zone != self._me.zone and self._narrows_the_day(self._limits)
        is_half_open = any(each.is_refused and _BOTH_HALVES.search(each.rest) for each in self._days)
        slots = self._diary.propose(first, last, self._limits, without=refused)
        return Answer("ours", slots, self._limits.clear and not (are_their_hours or is_half_open))

    def _has_other_limits(self, *, until: date) -> bool:
        """Whether an earlier mail of theirs, or a date that was not understood, may rule out times of our own."""
        sent = self._me.day_of(self._situation.source.at)
        unread = (each for each in self._named if each not in self._days and each.is_exact and each.has_a_number)
        if any(sent < each.value <= until for each in unread):
            return True
        earlier = self._situation.earlier
        theirs = (each for each in earlier if each.placement and each.placement.author in ("them", "reseller"))
        found = (self._limits_in(unicodedata.normalize("NFKC", each.content.text)) for each in theirs)
        return any(each._replace(clear=True) != self._working_day for each in found)

    def _limits_in(self, text: str) -> Limits:
        return limits_in(text, opens=self._me.day_starts, closes=self._me.day_ends, zone=self._me.timezone)

    def _narrows_the_day(self, limits: Limits) -> bool:
        return (limits.opens, limits.closes) != (self._me.day_starts, self._me.day_ends)

    def _workday(self, ahead: int) -> date:
        return add_workdays(self._today, ahead, zone=self._me.timezone)


def _with_colons(text: str) -> str:
    """Beside a day, 2.30 is a time."""
    return _DOTTED.sub(r"\1:\2", text)


def _length(texts: Sequence[str]) -> timedelta:
    """The first length that these texts give."""
    lengths = (each.value for text in texts for each in find_lengths(text))
    return next((each for each in lengths if each <= _LONGEST), USUAL_LENGTH)
