"""The days that a correction names, read against the day it corrects: "the 20th", 翌週の火曜, "a week sooner"."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from salesdesk.grammar.dates import find_dates
from salesdesk.grammar.dates.reckoning import add_months, coming, in_week, month_end, most_recent
from salesdesk.grammar.folding import fold
from salesdesk.grammar.names import JAPANESE_WEEKDAY, MONTH, NUMERAL, WEEKDAY, month_number, weekday_named
from salesdesk.grammar.numerals import SMALL_WORDS, read_count
from salesdesk.grammar.patterns import pattern
from salesdesk.grammar.workdays import add_workdays
from salesdesk.records.values import DateMention

_APOLOGY = pattern(
    r"すみま|すいま|申し訳|失礼(?:いた|致)?しました|ごめん|お詫び|忘れ|でした"
    r"|\b(?:sorry|apolog|forg[eo]t|actually|embarrass|awkward|now\b)"
)
_CHANGE = pattern(
    r"訂正|修正|変更|誤|間違|違え|勘違|正しく|改め|[でじ][はゃ]な[くい]|無し|なしで|取り?消|撤回|漏れ|抜け|差し?替|破棄"
    r"|変わ(?!ら|り[まはなあご]せ?[んいりざ])|動[きか]|ずれ|ずら|延[期びば]|繰り?[上下]|前倒|後ろ倒|早[まめく]|遅[れら]|持ち越"
    r"|(?:その|同じ|前の|次の)[週日]|同じ曜日|翌|お(?:伝え|知らせ)した|先ほどの|さっきの"
    r"|\b(?:oops|whoops|correct|amend|mistak|error|typo|transpos|finger|wrong|meant|misread|scr(?:ap|atch|ub)|ignore"
    r"|disregard|chang|instead|rather than|after all|turns out|no longer|resched|postpon|defer|mov(?:e|ing)|push|slip"
    r"|put (?:\w+ )?(?:back|off)|bump|delay|br(?:ing|ought)|pull|earlier|sooner|later|too (?:early|late|soon)|clash"
    r"|make (?:it|that)|should (?:have|read|be|say)|new date|next meeting|one more|another (?:day|week)|have to be"
    r"|h(?:ang|old) on|hold that|it is[.!]|isn't|twice|left (?:off|out)|(?:that|same|following) (?:week|day|date)"
    r"|off that|after that|(?:will|'ll) now|(?:is|'s) now|i (?:gave|told) you)|, not\b"
)
_TOO = pattern(r" too (?:(?P<early>early|soon)|late)")
_EARLIER = pattern(
    r"\b(?:earlier|sooner|before|forwards?|ahead|up|previous|off (?:that|it|the date))\b"
    r"|前倒|繰り?上|早[まめくい]|[日週間月](?:手?前)(?![中半回])"
)
_LATER = pattern(
    r"\b(?:later|after|(?<!is )(?<!'s )back|out|on by|more|another|add|lost|push\w*|slip\w*|delay\w*"
    r"|postpon\w*|defer\w*)\b"
    r"|後ろ|繰り?下|延[期びば]|遅[れらく]|ずれ|[日週間月](?:後|あと|先)"
)
_SAME_DAY = pattern(
    r"\bsame (?:day|date|number)|\b(?:day|date) (?:is|stays) (?:the same|right)|\bwrong month|\bmonth wrong"
    r"|(?:日にち|日付|日)(?:は|も)(?:同じ|そのまま|変わ)|同じ日|月を[^。]{0,4}(?:違|誤)|月(?:では|じゃ)なく|月の(?:誤|間違)"
)
# These say which day they mean whatever was said before.
_STANDS_ALONE = pattern(
    rf"{MONTH}|\d[/.-]\d|[\d一二三四五六七八九十]月|[今来]週|[今来]月|[本明]日|明後日|あす|あした"
    r"|\b(?:this|today|tomorrow|next (?!(?:\w+ )?day\b))|(?<!the )\bnext"
)
_DAY_NAME = rf"(?P<weekday>{WEEKDAY}|{JAPANESE_WEEKDAY})"
_WEEKS_AWAY = {
    **dict.fromkeys(["previous", "前週", "前の週"], -1),
    **dict.fromkeys(["following", "next", "翌週", "次の週", "週明け"], 1),
    "翌々週": 2,
}
_IN_A_WEEK = [
    pattern(rf"(?P<week>同じ週|その週|同週|翌々?週|次の週|前の?週|週明け)の?、?{_DAY_NAME}"),
    pattern(
        rf"\b{_DAY_NAME},? (?:(?:of|in) )?(?:the |that )?(?P<week>that|same|following|previous|(?<=the )next) week"
    ),
]
_NEXT_NAMED = [
    pattern(rf"\b{_DAY_NAME} (?P<way>after|before)\b(?! next)"),
    pattern(rf"\b(?P<way>following|previous|preceding) {_DAY_NAME}"),
    pattern(rf"(?P<way>[次前]の|翌){_DAY_NAME}"),
]
_UNIT = r"(?P<unit>(?:working |business )?day|week|fortnight|month)"
_SPAN = [
    pattern(rf"\b(?P<count>\d{{1,2}}|an?|another|{'|'.join(SMALL_WORDS)}) (?:more |full |whole |further )?{_UNIT}s?\b"),
    pattern(rf"(?<![\d月])(?P<count>{NUMERAL}|ひと)(?P<unit>週間?|[かカヵヶケ箇]月|(?<=ひと)月|営業日|日間)"),
    pattern(rf"(?<![\d月])(?P<count>{NUMERAL})(?P<unit>日)(?=だけ|ほど|後|前|先|あと|早|遅|ず[れら]|延|繰)"),
]
_ONE_STEP = [
    pattern(rf"\bthe (?P<way>next|following|previous) {_UNIT}\b"),
    pattern(rf"\b{_UNIT} (?P<way>after|before)\b(?! next| tomorrow)"),
    pattern(r"(?P<way>翌々?|(?<![午以事])前の?|次の)(?P<unit>営業日|日|週|月)(?![程付時取])"),
]
_BACKWARDS = ("before", "previous", "preceding", "前", "前の")
_DAY_ALONE = pattern(rf"(?:\b(?P<en>\d{{1,2}})(?:st|nd|rd|th)\b|(?<!\d)(?P<ja>{NUMERAL})日)")
_ITS_MONTH = pattern(r"(?:(?P<next>翌月|of the following month)|同月)")
_MONTH_ALONE = pattern(rf"\b(?P<en>(?!may\b(?![,.!]| not)){MONTH})|(?<!\d)(?P<ja>{NUMERAL})月")
_NAMED = pattern(rf"\b{WEEKDAY}|{JAPANESE_WEEKDAY}|(?<=\()[月火水木金土日](?=\))")
_MONTH_END = pattern(r"\bend of (?:the|that) month|\bmonth.end|(?<![今来\d])月末")
_FAR = 20  # days; a bare day this far from the old one may be in the month beside it


class _Old(NamedTuple):
    day: date
    today: date
    zone: str
    message: str  # folded


class _Found(NamedTuple):
    span: tuple[int, int]
    day: date
    ambiguous: bool = False


def announces_change(text: str) -> bool:
    """Whether it has any word with which people take something back. Most such words have other uses too."""
    return names_a_change(text) or _APOLOGY.search(fold(text).text) is not None


def names_a_change(text: str) -> bool:
    """Likewise, but an apology alone is not enough."""
    return _CHANGE.search(fold(text).text) is not None


@lru_cache(maxsize=256)  # a mail is read again for each later mail of its thread
def amended_days(sentence: str, *, old: date, today: date, zone: str, message: str) -> tuple[DateMention, ...]:
    """Every day that one sentence of `message` names, in order, as it reads to someone who was told `old`."""
    context = _Old(old, today, zone, fold(message).text)
    folded = fold(sentence)
    days = [
        each
        for each in find_dates(sentence, today=today, zone=zone)
        if _STANDS_ALONE.search(text := fold(each.text).text) and (each.exact or not _MONTH_ALONE.fullmatch(text))
    ]
    for reader in (_weekdays, _spans, _days_alone, _months_alone, _weekdays_alone):
        for found in reader(folded.text, context):
            words, start, end = folded.place(*found.span)
            if all(end <= each.start or each.end <= start for each in days):
                days.append(DateMention(text=words, start=start, end=end, value=found.day, ambiguous=found.ambiguous))
    return tuple(sorted(days, key=lambda each: each.start))


def weekdays_in(text: str) -> set[int]:
    """Those that it names, with Monday as 0."""
    return {weekday_named(name) for name in _NAMED.findall(fold(text).text)}


def _weekdays(text: str, old: _Old) -> Iterator[_Found]:
    for match in (match for form in _IN_A_WEEK for match in form.finditer(text)):
        weeks = _WEEKS_AWAY.get(match["week"], 0)
        yield _Found(match.span(), in_week(old.day, weeks, weekday_named(match["weekday"])))
    for match in (match for form in _NEXT_NAMED for match in form.finditer(text)):
        nearest = most_recent if match["way"] in _BACKWARDS else coming
        yield _Found(match.span(), nearest(old.day, weekday_named(match["weekday"])))


def _spans(text: str, old: _Old) -> Iterator[_Found]:
    for match in (match for form in _SPAN for match in form.finditer(text)):
        count = read_count(match["count"])
        # The words just after a span say which way it runs, or else those just before it.
        near = text[match.end() - 1 : match.end() + 14], text[max(match.start() - 30, 0) : match.end()]
        if too := _TOO.match(text, match.end()):  # said of the old day, so the new one lies the other way
            yield _Found(match.span(), _moved(old, count if too["early"] else -count, match["unit"]))
        elif way := _way(near[0]) or _way(near[1]):
            yield _Found(match.span(), _moved(old, way * count, match["unit"]))
    for match in (match for form in _ONE_STEP for match in form.finditer(text)):
        count = -1 if match["way"] in _BACKWARDS else 2 if match["way"] == "翌々" else 1
        if not _DAY_ALONE.match(text[match.end() :].lstrip("の")):
            yield _Found(match.span(), _moved(old, count, match["unit"]))
    for match in _MONTH_END.finditer(text):
        last = month_end(old.day.year, old.day.month)
        yield _Found(match.span(), last, ambiguous=old.day.month != old.today.month)


def _way(text: str) -> int:
    return bool(_LATER.search(text)) - bool(_EARLIER.search(text))


def _moved(old: _Old, count: int, unit: str) -> date:
    if unit.startswith(("working", "business", "営業")):
        return add_workdays(old.day, count, zone=old.zone)
    if unit.endswith(("month", "月")):
        return add_months(old.day, count)
    return old.day + timedelta(count * (14 if unit == "fortnight" else 7 if unit[0] in "w週" else 1))


def _days_alone(text: str, old: _Old) -> Iterator[_Found]:
    """In the old day's month, unless a weekday, the direction of the move or the calendar rules that out."""
    for match in _DAY_ALONE.finditer(text):
        number = read_count(match["en"] or match["ja"])
        days = []
        for months in (0, 1, -1):
            with suppress(ValueError):
                days.append(add_months(old.day, months).replace(day=number))
        around = text[max(match.start() - 14, 0) : match.end() + (5 if match["ja"] else 24)]
        named, month, way = weekdays_in(around), _ITS_MONTH.search(around), _way(text)
        if number == old.day.day and not month:
            yield _Found(match.span(), old.day)
            continue
        days = [
            day for day in days if day >= old.today and not (month and month["next"] and day.month == old.day.month)
        ]
        days = [day for day in days if day.weekday() in named] or days
        days = [day for day in days if way * (day - old.day).days > 0] or days
        if days:
            far = abs((days[0] - old.day).days) > _FAR
            yield _Found(match.span(), days[0], ambiguous=far and len(days) > 1 and not way and not month)


def _months_alone(text: str, old: _Old) -> Iterator[_Found]:
    """Another month means the same day in it only where the writer says so."""
    for match in _MONTH_ALONE.finditer(text) if _SAME_DAY.search(old.message) else ():
        month = month_number(match["en"]) if match["en"] else read_count(match["ja"])
        if 1 <= month <= 12:
            yield _Found(match.span(), add_months(old.day, (month - old.day.month + 6) % 12 - 6))


def _weekdays_alone(text: str, old: _Old) -> Iterator[_Found]:
    """In the old day's week, which is certain only where the writer sets the two weekdays side by side."""
    for match in _NAMED.finditer(text):
        if not any(map(str.isdigit, old.message)):
            day = in_week(old.day, 0, weekday_named(match[0]))
            yield _Found(match.span(), day, ambiguous=old.day.weekday() not in weekdays_in(old.message))
