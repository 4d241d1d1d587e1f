"""The days that a mail names when it asks to meet: offered, refused, or only bounding a period."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from salesdesk.day.asks import asks_to_meet
from salesdesk.day.meeting_words import DEADLINE, plain
from salesdesk.day.refusals import ALL_BUT, rules_out
from salesdesk.grammar.times import find_times
from salesdesk.reading.claims import ASK, CERTAIN, LIKELY, Claim, Day

_REASON_AFTER = re.compile(r"ので|ため|とのこと")
_REASON_BEFORE = re.compile(r"\b(?:because|since)\b[^,;]*$", re.IGNORECASE)
_OFFERING = re.compile(
    r"いかが|どうで|都合|空いて|候補|希望|可能|大丈夫|お願い|でしたら|であれば"
    r"|\b(?:works?|suits?|free|available|about|(?:can|could) (?:\w+ )?(?:do|make)|good|fine|best|either|open)\b",
    re.IGNORECASE,
)
_WISHING = re.compile(r"助か|希望|都合|幸い|\b(?:best|ideal|suit|prefer|good)")
_LISTING = re.compile(r",? (?:n?or|and) |[とやか・、]|または|もしくは")
_ROW = 24  # characters beside the day, in a row of a list of times


@dataclass(frozen=True, eq=False)
class NamedDay:
    """A day or a period, with the words that lie between it and the days on either side of it."""

    claim: Claim
    day: Day
    lead: str  # these two are in NFKC
    rest: str
    is_refused: bool = False

    @property
    def value(self) -> date:
        """Of a period, its last day."""
        return self.day.mention.value

    @property
    def is_exact(self) -> bool:
        return self.day.mention.exact

    @property
    def has_a_number(self) -> bool:
        """As "the 13th" has, and "Wednesday" has not."""
        return bool(re.search(r"\d", self.day.mention.text))

    @property
    def is_period(self) -> bool:
        """As "next week" is, and "after the 10th"."""
        return not self.is_exact or self._is_first_day or self._is_last_day or self.lead.endswith("week of ")

    @property
    def is_for_meeting(self) -> bool:
        """Whether it may bear on when to meet. A row of a list of times is too bare for the classifier to tell."""
        claim, day, is_asking = self.claim, self.day, self.claim.does("ask") >= ASK
        if not self.is_exact and (is_asking or _WISHING.search(claim.text)) and not re.match("まで|中に", self.rest):
            return day.chance("past", "decision", "delivery") < CERTAIN or claim.mentions("meeting")
        if day.chance("past", "old", "decision") >= LIKELY or re.match(r"の(?:役員|取締役|経営)会", self.rest):
            return False
        is_short = len(claim.text) - len(day.mention.text) < _ROW
        is_row = is_short and not re.search(r"[。.]$|まで(?!の)|\bby\b", claim.text)
        is_timed = bool(find_times(self.rest[:14], zone="UTC")) and not re.search(r"までに|\bby\b", claim.text)
        is_asked = is_asking and day.chance("request", "decision", "delivery", "expiry", "promise") < LIKELY
        return self.is_refused or day.chance("meeting") >= LIKELY or is_row or is_timed or is_asked

    @property
    def is_surely_offered(self) -> bool:
        """Whether it is beyond doubt a day on which they would meet, and no deadline or other event."""
        text, day = self.claim.text, self.day
        is_reason = _REASON_BEFORE.search(self.lead) or _REASON_AFTER.search(self.rest)
        if DEADLINE.search(plain(text)) or (is_reason and not _OFFERING.search(self.rest)):
            return False
        if asks_to_meet(self.claim) or text[-1] not in "。.?？:：":
            return True
        is_timed = find_times(text, zone="UTC") and day.chance("request", "delivery", "decision") < LIKELY
        return bool((is_timed or day.chance("meeting") >= LIKELY) and _OFFERING.search(text))

    def period(self, *, soonest: date, latest: date) -> tuple[date, date]:
        """The first and last day of "next week", 3月上旬 or "after the 10th"."""
        first, last = self._extent()
        if self._is_first_day:
            return max(first, soonest), latest
        if self._is_last_day and not self.lead.endswith("week of "):
            return soonest, last - timedelta(days=self.lead.endswith("before "))
        return max(first, soonest), last

    def _extent(self) -> tuple[date, date]:
        value, lead, words = self.value, self.lead, self.day.mention.text + self.rest[:3]
        if re.search("週|week", words, re.IGNORECASE) or lead.endswith("week of "):
            monday = value - timedelta(days=value.weekday())
            late, early = re.search("後半|late|end", lead[-12:] + words), re.search("前半|early", lead[-12:] + words)
            return monday + timedelta(days=2 if late else 0), monday + timedelta(days=2 if early else 4)
        if self.is_exact:
            return value + timedelta(days=lead.endswith("after ")), value
        is_a_third = re.search("旬|early|mid|late|end", words)  # of a month
        return value - timedelta(days=9) if is_a_third else value.replace(day=1), value

    @property
    def _is_first_day(self) -> bool:
        return self.rest.startswith(("以降", " onward")) or self.lead.endswith("after ")

    @property
    def _is_last_day(self) -> bool:
        return self.rest.startswith(("まで", "より前")) or self.lead.endswith(("before ", "by "))


def named_days(claims: Sequence[Claim]) -> list[NamedDay]:
    """In order. What is said against a list, as in "I can't do Monday or Tuesday", is said against each of its days."""
    found = []
    for claim in claims:
        for listed in _lists_in(claim):
            is_excepted = bool(ALL_BUT.search(claim.text[: listed[0].day.mention.start]))
            is_refused = is_excepted or rules_out(listed[0].lead, listed[-1].rest)
            found += [replace(each, is_refused=is_refused) for each in listed]
    return found


def _lists_in(claim: Claim) -> list[list[NamedDay]]:
    lists: list[list[NamedDay]] = []
    for day in claim.days:
        start = max((each.mention.end for each in claim.days if each.mention.end <= day.mention.start), default=0)
        end = min((each.mention.start for each in claim.days if each.mention.start >= day.mention.end), default=None)
        lead = unicodedata.normalize("NFKC", claim.text[start : day.mention.start])
        rest = unicodedata.normalize("NFKC", claim.text[day.mention.end : end])
        if not (lists and _LISTING.fullmatch(lead)):
            lists.append([])
        lists[-1].append(NamedDay(claim, day, lead, rest))
    return lists
