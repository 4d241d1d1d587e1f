"""Times of day, and how long a meeting lasts, in running text."""

import re
from datetime import date, datetime, time, timedelta, tzinfo
from functools import lru_cache

from salesdesk.grammar.folding import Folded, fold
from salesdesk.grammar.numerals import read_count
from salesdesk.grammar.patterns import pattern
from salesdesk.grammar.zones import zone_after, zone_before, zone_named
from salesdesk.records.values import Mention

_DAY = timedelta(days=1)
_NUMBER = r"\d{1,2}|[一二三四五]?十[一二三四五六七八九]?|[一二三四五六七八九]"
_WORD = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_CLOCK = pattern(
    rf"(?:(?P<half>午前|午後|夕方|朝|夜|昼|(?<![a-z])[ap]m(?=\d))の? ?)?"
    rf"(?:(?<![\d.第同万])(?P<ja>{_NUMBER})時(?![間点的代期系])(?:(?P<ja_half>半)|(?P<ja_minute>{_NUMBER})分(?!間))?"
    r"|(?P<noon>正午|(?<![a-z])(?:12 ?)?(?:noon|midday)\b)"
    rf"|(?:\b(?P<part>half(?: past)?|quarter past|quarter to) )?"
    rf"(?:(?<![\d/$£€¥#a-z])(?<!\d[:.,])(?P<hour>\d{{1,2}})(?:(?P<mark>[:.h])(?P<minute>[0-5]\d))?(?!\d|[:.,/]\d)"
    rf"|\b(?P<word>{_WORD})(?: (?P<word_minute>thirty|fifteen|forty-five))?\b)"
    r"(?P<oclock> o'clock)?"
    r"(?: ?(?P<meridiem>[ap])(?:\.m\.?|m)(?![a-z])| in the (?P<daypart>morning|afternoon|evening))?)"
)
_UNTIL = pattern(r" ?(?:[-~—ー―]|から|より|to|until|till) ?")
_AT = pattern(r"(?:\bat|\bsay|@) $")
_AFTER_A_BARE_HOUR = pattern(
    r"$|[,.;!?)]| ?[-—(]| (?:on|in|at|for|to|with|then|and|or|if|is|it|so|would|will|works?|suits?|sounds?|sharp|next"
    r"|this|tomorrow|today|please|as|instead|but|your|my|our|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b"
)
_MONTH = pattern(r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? $")
_AFTERNOON = pattern(r"\b(?:afternoon|evening|tonight)\b")
_MORNING = pattern(r"(?<!good )\bmorning\b")
_LENGTH = pattern(
    rf"(?<![\d.])(?P<hours>\d{{1,2}}(?:\.\d+)?|{_NUMBER})時間(?:(?P<and_half>半)|(?P<and_minutes>\d\d)分)?"
    r"|(?<![\d時:.])(?P<minutes>\d{2,3}|[二三四五六九]十五?|十五)(?:分(?![の野類析割])|[ -]?min(?:ute)?s?\b)"
    r"|\b(?P<half_hour>half[ -](?:an[ -])?hour)\b"
    rf"|(?<![\d.])\b(?P<count>an|\d{{1,2}}(?:\.\d+)?|{_WORD})(?P<half_before> and a half)?[ -]?(?:hours?|hrs?)\b"
    r"(?P<half_after> and a half)?"
    r"|\b(?P<spelled>fifteen|twenty|thirty|forty-five|sixty|ninety)[ -]min(?:ute)?s?\b"
)
_NO_LENGTH_AFTER = pattern(
    r" ?(?:ほど|程度?|くらい|ぐらい)?(?:前|後|遅|早|以内|おき|ごと|ずら|繰り|かか|短縮|削減|の時差)"
    r"|'?s? (?:before|after|earl|late|ago|ahead|behind|away|from|drive|walk|a (?:day|week|month)|per|each|notice)"
)
_NO_LENGTH_BEFORE = pattern(r"(?:徒歩|車で|バスで|タクシーで|駅から)約?$|\b(?:within|in|by|every|per|saves?|up to) $")
_PARTS = {"half": 30, "half past": 30, "quarter past": 15, "quarter to": -15}


class TimeMention(Mention):
    value: time
    until: time | None = None
    zone: str | None = None  # as stated: an IANA name, or an offset such as +09:00
    either_half: bool = False  # "at 7", where nothing shows whether it is morning
    either_zone: bool = False  # IST, "my time"

    def on(self, day: date, *, zone: tzinfo) -> datetime:
        """In the stated zone, or else in `zone`."""
        return datetime.combine(day, self.value, zone_named(self.zone) if self.zone else zone)

    @property
    def length(self) -> timedelta | None:
        if self.until is None:
            return None
        return (datetime.combine(date.min, self.until) - datetime.combine(date.min, self.value)) % _DAY or None


class LengthMention(Mention):
    value: timedelta


def find_times(text: str, *, zone: str) -> list[TimeMention]:
    """Every time of day, in order, as it reads to someone in the IANA `zone`. A range is one mention.

    An hour from one to six with no morning or afternoon is in the afternoon. A time that does not exist is no mention.
    """
    return list(_times(text, zone))


@lru_cache(maxsize=2048)  # a sentence is heard again for each later mail of its thread
def _times(text: str, zone: str) -> tuple[TimeMention, ...]:
    folded, mentions, position = fold(text), [], 0
    while match := _CLOCK.search(folded.text, position):
        position = match.end()
        if mention := _time(folded, match, zone):
            mentions.append(mention[0])
            position = mention[1]
    return tuple(mentions)


def find_lengths(text: str) -> list[LengthMention]:
    """Stretches of up to eight hours. "10 minutes early" and 徒歩15分 are distances, and left out."""
    folded, mentions = fold(text), []
    for match in _LENGTH.finditer(folded.text):
        start, end = match.span()
        if _NO_LENGTH_AFTER.match(folded.text, end) or _NO_LENGTH_BEFORE.search(folded.before(start)):
            continue
        if 10 <= (minutes := _minutes(match)) <= 480:
            words, first, last = folded.place(start, end)
            mentions.append(LengthMention(text=words, start=first, end=last, value=timedelta(minutes=minutes)))
    return mentions


def _time(folded: Folded, first: re.Match[str], home: str) -> tuple[TimeMention, int] | None:
    """The mention, and where it ends in the folded text."""
    text = folded.text
    joint = _UNTIL.match(text, first.end())
    last = _CLOCK.match(text, joint.end()) if joint else None
    before = folded.before(first.start())
    # "From 2pm to 4pm" after a word of moving gives the old start and the new one.
    if last and joint and _is_a_move(before, joint[0], folded.after(last.end())):
        last = None
    if last and not (_is_plain(last) or (_is_plain(first) and _AFTER_A_BARE_HOUR.match(text, last.end()))):
        last = None
    if last and not _is_plain(first) and (_MONTH.search(before) or (last["mark"] and not _half(last))):
        return None  # the day in "June 10 - 2pm"
    end = (last or first).end()
    stated = zone_after(folded, end, home) or zone_before(folded, first.start(), home)
    bare = _AT.search(before) and (stated or _AFTER_A_BARE_HOUR.match(text, end))
    if not (_is_plain(first) or last or bare) or (first[0] == "一時" and not joint):
        return None
    try:
        start, either = _clock(first, _half(first) or _half_nearby(before + folded.after(end)))
        until = _clock(last, _half(last))[0] if last else None
        if last and until is not None:
            start, until = _in_order(start, until, fixed=bool(_half(first)), end_fixed=bool(_half(last)))
            either = either and not _half(last)
    except ValueError:
        return None
    end = max(end, stated.end) if stated else end
    words, left, right = folded.place(first.start(), end)
    zone, unclear = (stated.name, stated.unclear) if stated else (None, False)
    mention = TimeMention(
        text=words, start=left, end=right, value=start, until=until, zone=zone, either_half=either, either_zone=unclear
    )
    return mention, end


def _is_a_move(before: str, joint: str, after: str) -> bool:
    if joint.strip() == "to":
        return bool(re.search(r"\b(?:mov|push|chang|shift|resched|br[io])\w* .*\bfrom $", before))
    return joint == "から" and bool(re.match("(?:開始)?[にへ](?:変更|ずら|繰り|早め|遅らせ)", after))


def _is_plain(match: re.Match[str]) -> bool:
    """Whether it is a time whatever stands around it."""
    marked = match["mark"] in (":", "h") or match["part"] not in (None, "half")
    return bool(match["ja"] or match["noon"] or match["oclock"] or marked or _half(match))


def _half(match: re.Match[str]) -> str:
    word = match["meridiem"] or match["daypart"] or match["half"]
    if word == "昼":
        return ""
    return "" if not word else "am" if word in ("a", "am", "morning", "午前", "朝") else "pm"


def _half_nearby(sentence: str) -> str:
    """The question mark sets it apart from a half of the day that is written on the time itself."""
    morning, afternoon = _MORNING.search(sentence), _AFTERNOON.search(sentence)
    return "" if bool(morning) == bool(afternoon) else "am?" if morning else "pm?"


def _clock(match: re.Match[str], half: str) -> tuple[time, bool]:
    """The time, and whether it might as well be twelve hours later. Raises `ValueError` if there is no such time."""
    if match["noon"]:
        return time(12), False
    written = match["ja"] or match["hour"] or match["word"]
    hour = read_count(written)
    minutes = match["ja_minute"] or match["minute"] or match["word_minute"] or "0"
    minute = 30 if match["ja_half"] else read_count(minutes)
    open_to_doubt = not written.startswith("0") and 1 <= hour <= 8
    if half == "pm" and hour < 12:
        hour += 12
    elif half == "am" and hour == 12 and not match["ja"]:
        hour = 0
    elif open_to_doubt and (half == "pm?" or (not half and hour <= 6)):
        hour += 12
    moment = datetime.combine(date(2000, 1, 2), time(hour, minute)) + timedelta(minutes=_PARTS.get(match["part"], 0))
    return moment.time(), open_to_doubt and not half and hour == 7


def _in_order(start: time, until: time, *, fixed: bool, end_fixed: bool) -> tuple[time, time]:
    """Each end of a range takes its half of the day from the other: 2-3pm, 11-1pm, 午後6時〜8時."""

    def other_half(clock: time) -> time:
        return clock.replace(hour=(clock.hour + 12) % 24)

    def span(one: time, other: time) -> timedelta:
        return (datetime.combine(date.min, other) - datetime.combine(date.min, one)) % _DAY or _DAY

    if end_fixed and not fixed and span(other_half(start), until) < span(start, until):
        return other_half(start), until
    if not end_fixed and span(start, other_half(until)) < span(start, until):
        return start, other_half(until)
    return start, until


def _minutes(match: re.Match[str]) -> float:
    if match["half_hour"]:
        return 30
    if minutes := match["minutes"] or match["spelled"]:
        return read_count(minutes)
    written = match["hours"] or match["count"]
    hours = float(written) if "." in written else read_count(written)
    half = match["and_half"] or match["half_before"] or match["half_after"]
    return hours * 60 + (30 if half else int(match["and_minutes"] or 0))
