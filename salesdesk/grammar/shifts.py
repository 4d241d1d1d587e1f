"""Dates that are given only by their distance from another: "two weeks after that", その翌日, 一週間前倒し."""

import re
from datetime import date, timedelta

from salesdesk.grammar.dates.reckoning import add_months
from salesdesk.grammar.folding import fold
from salesdesk.grammar.numerals import SMALL_WORDS, read_count
from salesdesk.grammar.patterns import pattern
from salesdesk.records.values import ShiftMention

_DAYS = {"day": 1, "日": 1, "week": 7, "週間": 7, "週": 7, "fortnight": 14}
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday"]
_EARLIER = pattern(r"earlier|sooner|before|forward|\bup\b|前|早|繰り?上")

_SPAN = rf"(?P<count>\d{{1,2}}|an?|{'|'.join(SMALL_WORDS)}) (?:more )?(?P<unit>day|week|fortnight|month)s?"
_JAPANESE_SPAN = r"(?P<count>\d{1,2}|[一二三四五六七八九十]{1,3})(?P<unit>日|週間?|[かカヵヶケ箇]月)"
_CLAUSE_ENDS = r"(?= ?(?:[.,;!)]|$)| (?:instead|then|please)\b)"
_UNIT = pattern("day|week|fortnight|month|[日週月]")  # every form has one
_FORMS = [
    pattern(form)
    for form in (
        rf"\b{_SPAN} (?:later|earlier|sooner|(?:after|before) (?:that|then))\b",
        r"\b(?:push|mov|slip|delay|postpon|put|bring|brought|pull)\w* (?:(?!in |for |to )\w+ ){0,3}?"
        rf"(?:(?P<way>back|out|forward|up) (?:by )?|by )(?:exactly |another )?(?P<from>){_SPAN}\b",
        rf"\bthe (?P<unit>day|week|{'|'.join(_WEEKDAYS)}) (?:after|before)(?: that\b|{_CLAUSE_ENDS})",
        rf"^(?P<unit>day|week) (?:after|before){_CLAUSE_ENDS}",
        rf"\badd (?:exactly |another )?(?P<from>){_SPAN}(?= to (?:that|the date))",
        r"その[前次]の(?P<unit>日)",
        rf"\bthat (?P<unit>{'|'.join(_WEEKDAYS)}){_CLAUSE_ENDS}",
        rf"\bthe following (?P<unit>day|{'|'.join(_WEEKDAYS)})\b",
        rf"(?<![\d月]){_JAPANESE_SPAN}(?=(?:ほど|だけ)?(?P<way>前倒|後ろ倒|延期|延ば|延び|繰り?[上下]|早[まめ]|遅[られ]|ずれ|ずら))",
        rf"(?:その|そこから|それから){_JAPANESE_SPAN}[前後]",
        r"その[翌前](?P<unit>日|週)",
    )
]
_EXTENSIONS = [
    pattern(rf"\bextend\w* (?:(?!in |for |to )\w+ ){{0,3}}?by (?:exactly |another )?(?P<from>){_SPAN}\b"),
    pattern(rf"(?<![\d月]){_JAPANESE_SPAN}(?=(?:ほど|だけ)?延長)"),
]


def find_shifts(text: str, *, with_extensions: bool = False) -> list[ShiftMention]:
    """In order. Whoever knows the conversation finds the date that each is counted from.

    An extension moves a date only where that is known to be a deadline. In a mail it more often lengthens a term.
    """
    folded = fold(text)
    shifts: list[ShiftMention] = []
    if not _UNIT.search(folded.text):
        return shifts
    forms = _FORMS + _EXTENSIONS if with_extensions else _FORMS
    for match in sorted((match for form in forms for match in form.finditer(folded.text)), key=re.Match.start):
        parts = match.groupdict()
        words, start, end = folded.place(match.start("from") if "from" in parts else match.start(), match.end())
        if shifts and start < shifts[-1].end:
            continue
        count = read_count(parts.get("count") or "a") * (-1 if _EARLIER.search(parts.get("way") or match[0]) else 1)
        unit = parts["unit"]
        weekday = _WEEKDAYS.index(unit) if unit in _WEEKDAYS else None
        days = count * (1 if weekday is not None else _DAYS.get(unit, 0))
        shifts.append(
            ShiftMention(text=words, start=start, end=end, days=days, months=0 if days else count, weekday=weekday)
        )
    return shifts


def shifted(day: date, shift: ShiftMention) -> date:
    moved = add_months(day, shift.months) + timedelta(days=shift.days)
    while shift.weekday not in (None, moved.weekday()):
        moved += timedelta(days=shift.days)
    return moved
