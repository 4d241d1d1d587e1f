"""A new date, spelled as its place spells the old one, with its weekday."""

import re
from collections.abc import Iterator, Mapping
from datetime import date, timedelta

from salesdesk.agent.values.spelling import as_wide_as, in_kanji, narrow
from salesdesk.agent.values.writings import Spot
from salesdesk.grammar.dates import find_dates
from salesdesk.grammar.names import ERAS, JAPANESE_WEEKDAYS, MONTH, MONTH_WORDS, WEEKDAY, WEEKDAY_WORDS
from salesdesk.grammar.patterns import pattern
from salesdesk.grammar.wrapping import has_japanese
from salesdesk.memory.recall import Recall

_MONTHS, _WEEKDAYS = MONTH_WORDS.title().split()[:12], WEEKDAY_WORDS.title().split()[:7]
_NUMBER = "[0-9〇一二三四五六七八九十元]+"
_JAPANESE_PART = pattern(rf"(令和 ?|R|㋿)?({_NUMBER})(?= ?([年月日]))")
_JAPANESE_WEEKDAY = pattern(rf"(?<=[(（])[{JAPANESE_WEEKDAYS}]|[{JAPANESE_WEEKDAYS}](?=曜)|[㈪-㈰]")
_IN_DIGITS = pattern(r"(R?)([0-9]{1,4})([-/.／－])([0-9]{1,2})(?:\3([0-9]{1,4}))?")
_MONTH, _WEEKDAY = pattern(rf"\b{MONTH}", re.I), pattern(rf"\b{WEEKDAY}", re.I)
_ENGLISH_NUMBER = pattern(r"([0-9]+)(st|nd|rd|th)?", re.I)
_OF_THE_CALENDAR = pattern(rf"{_NUMBER} ?月 ?(?:{_NUMBER} ?日|の?末)|[0-9][-/.／－][0-9]|\b{MONTH}", re.I)


def names_a_day(text: str) -> bool:
    """By the calendar, so that it means the same whenever it is read."""
    return bool(_OF_THE_CALENDAR.search(narrow(text)))


def spelled_days(days: Mapping[Spot, date], recall: Recall) -> dict[Spot, str]:
    today, zone = recall.now.date(), recall.me.timezone
    return {spot: spell_day(spot.text, spot.day or day, day, today=today, zone=zone) for spot, day in days.items()}


def spell_day(text: str, old: date, new: date, *, today: date, zone: str) -> str:
    """The first spelling that reads back as the new day, so the year is added where it would be mistaken."""
    for spelled in _spellings(narrow(text), old, new):
        read = find_dates(spelled, today=today, zone=zone)
        # 05/04 keeps the order of day and month that its place had.
        if len(read) == 1 and (read[0].value == new or read[0].ambiguous):
            return as_wide_as(text, spelled)
    return new.isoformat()


def _spellings(text: str, old: date, new: date) -> Iterator[str]:
    is_last = (new + timedelta(days=1)).day == 1
    if names_a_day(text):
        text = _JAPANESE_WEEKDAY.sub(lambda day: _weekday_like(day[0], new), text)
        text = _WEEKDAY.sub(lambda day: _name_like(day[0], _WEEKDAYS[new.weekday()], _WEEKDAYS), text)
        if found := _IN_DIGITS.search(text):
            yield from (text[: found.start()] + each + text[found.end() :] for each in _in_digits(found, old, new))
        elif has_japanese(text):
            text = text if is_last else re.sub("の?末日?", "1日", text)
            yield (spelled := _JAPANESE_PART.sub(lambda part: _japanese_part(part, new), text))
            yield f"{new.year}年{spelled}"
        else:
            spelled = _MONTH.sub(lambda month: _name_like(month[0], _MONTHS[new.month - 1], _MONTHS, text), text)
            yield (spelled := _ENGLISH_NUMBER.sub(lambda number: _english_number(number, old, new), spelled))
            yield f"{spelled}{',' if spelled[-1].isdigit() else ''} {new.year}"
    if has_japanese(text):
        yield from (f"{year}{new.month}月{new.day}日" for year in ("", f"{new.year}年"))
    else:
        years = (f", {new.year}",) if str(old.year) in text else ("", f", {new.year}")
        yield from (f"{_MONTHS[new.month - 1]} {new.day}{year}" for year in years)


def _in_digits(found: re.Match[str], old: date, new: date) -> Iterator[str]:
    """In each order of year, month and day in which the old date reads so, and lastly with the year first."""
    era, mark, parts = found[1], found[3], [part for part in found.group(2, 4, 5) if part]
    is_padded = any(part.startswith("0") for part in parts) or (mark == "-" and all(len(part) > 1 for part in parts))

    def numbers(day: date, order: str) -> list[int]:
        year = day.year - ERAS["r"] if era else day.year if any(len(part) == 4 for part in parts) else day.year % 100
        return [{"y": year, "m": day.month, "d": day.day}[letter] for letter in order]

    for order in ("ymd", "mdy", "dmy", "md", "dm"):
        if numbers(old, order) == list(map(int, parts)):
            yield era + mark.join(f"{number:0{2 if is_padded else 1}}" for number in numbers(new, order))
    yield f"{new.year}/{new.month}/{new.day}" if mark == "/" else new.isoformat()


def _japanese_part(part: re.Match[str], new: date) -> str:
    era, old = part[1] or "", part[2]
    year = new.year - ERAS["r"] if era else new.year if len(old) > 2 else new.year % 100
    number = {"年": year, "月": new.month, "日": new.day}[part[3]]
    if not old.isascii() and old != "元":
        return era + in_kanji(number, like=old)
    return f"{era}{number:0{2 if re.search('(?<![0-9])0[0-9]', part.string) else 1}}"


def _english_number(number: re.Match[str], old: date, new: date) -> str:
    digits = number[1]
    if len(digits) == 4 or (int(digits) != old.day and int(digits) == old.year % 100):
        return str(new.year)[-len(digits) :]
    ordinal = "th" if 10 < new.day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(new.day % 10, "th")
    return f"{new.day:0{2 if digits.startswith('0') else 1}}{ordinal if number[2] else ''}"


def _weekday_like(old: str, new: date) -> str:
    return (JAPANESE_WEEKDAYS if old in JAPANESE_WEEKDAYS else "㈪㈫㈬㈭㈮㈯㈰")[new.weekday()]


def _name_like(old: str, name: str, full_names: list[str], text: str = "") -> str:
    is_short = old.title() not in full_names or f"-{old}" in text
    name = name[:3] if is_short else name
    return name.upper() if old.isupper() else name
