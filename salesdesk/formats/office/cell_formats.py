"""A cell's value as its format shows it, and text in that form read back as a value."""

import calendar
import re
import unicodedata
from collections.abc import Iterator
from datetime import date, datetime
from decimal import Decimal

from salesdesk.formats.number_formats import spell_number
from salesdesk.formats.sheets.dates import plain_date
from salesdesk.grammar.amounts import parse_amount
from salesdesk.grammar.names import JAPANESE_WEEKDAYS

# Not `calendar`'s names, which follow the computer's language.
_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_ERAS = (((2019, 5, 1), "R", "令和"), ((1989, 1, 8), "H", "平成"), ((1926, 12, 25), "S", "昭和"))
_TOKEN = re.compile(r'"([^"]*)"|[\\!](.)|\[[^\]]*\]|[_*].|(AM/PM|y+|m+|d+|h+|s+|a{3,4}|g+|e+|@)|(.)', re.IGNORECASE)
_FIGURE = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+\.?\d*|\.\d+")
_MISGROUPED = re.compile(r"\d(?:\s+\d|[,，](?!\d{3}))")  # 1,5 may be a slip or a decimal comma
_NEGATIVE = re.compile(r"([^\d]*)[-−▲△](.*)|([^\d]*)\((.*)\)")
_SAMPLE = 10**12


def text_around(number_format: str) -> tuple[str, str]:
    """What a format adds to a text cell, as @" 御中" does."""
    section = next((each for each in number_format.split(";") if "@" in each), "@")
    spelled = "".join("\0" if code == "@" else code or words for code, words in _tokens(section))
    before, _, after = spelled.partition("\0")
    return before.lstrip(), after.rstrip()


def is_time(number_format: str) -> bool:
    return any(code[:1] in ("h", "s") for code, _ in _tokens(number_format)) and "[h" not in number_format


def read_number(text: str, number_format: str) -> Decimal | None:
    """A figure, bare or with the format's own signs, is in the format's unit. Any other amount is what it says."""
    sample = _narrow(spell_number(_SAMPLE, number_format))
    if _MISGROUPED.search(text) or not (shown := _FIGURE.search(sample)):
        return None
    before, after, scale = sample[: shown.start()], sample[shown.end() :], _SAMPLE / _figure(shown[0])
    text, sign = _narrow(text), 1
    if not _FIGURE.fullmatch(_bare(text, before, after)) and (negative := _NEGATIVE.fullmatch(text)):
        text, sign = "".join(filter(None, negative.groups())), -1
    if len(text) < 40 and _FIGURE.fullmatch(figure := _bare(text, before, after)):
        return sign * _figure(figure) * scale
    amount, unit = parse_amount(text), parse_amount(f"{before}1{after}")
    if not amount or "%" in after or (unit and len({amount.currency, unit.currency} - {None}) > 1):
        return None
    return sign * (amount.value / unit.value * scale if unit and unit.value > 1 else amount.value)


def spell_moment(moment: datetime, number_format: str) -> str:
    tokens = _date_tokens(number_format)
    start, letter, era = next((each for each in _ERAS if moment.timetuple()[:3] >= each[0]), ((1, 1, 1), "", ""))
    hour = (moment.hour - 1) % 12 + 1 if ("am/pm", "") in tokens else moment.hour
    month, weekday = _MONTHS.split()[moment.month - 1], _WEEKDAYS.split()[moment.weekday()]
    japanese = JAPANESE_WEEKDAYS[moment.weekday()]
    numbers = {
        "m": moment.month,
        "d": moment.day,
        "h": hour,
        "n": moment.minute,
        "s": moment.second,
        "e": moment.year - start[0] + 1,
    }
    spelled = {
        **{code: str(number) for code, number in numbers.items()},
        **{code * 2: f"{number:02}" for code, number in numbers.items()},
        **{"y": f"{moment:%y}", "yy": f"{moment:%y}", "yyy": str(moment.year), "yyyy": str(moment.year)},
        **{"mmm": month[:3], "mmmm": month, "mmmmm": month[0], "ddd": weekday[:3], "dddd": weekday},
        **{"aaa": japanese, "aaaa": f"{japanese}曜日", "g": letter, "gg": era[:1], "ggg": era},
        "am/pm": "AM" if moment.hour < 12 else "PM",
    }
    return "".join(spelled.get(code, words) for code, words in tokens).strip()


def read_moment(text: str, number_format: str, old: datetime) -> datetime | None:
    """In the format's own order, or in any that leaves no doubt. What the text leaves out stays as it was."""
    pattern = _pattern_of(number_format)
    try:
        if len(text) < 60 and (found := re.fullmatch(pattern, _narrow(text), re.IGNORECASE)):
            return _moment(found.groupdict(), old)
        if found := re.fullmatch(r"(?P<m>\d\d?)月(?P<d>\d\d?)日", _narrow(text)):
            return _moment(found.groupdict(), old)
    except ValueError:
        pass
    if len(text) < 60 and (day := plain_date(text)):
        clock = re.search(r"([01]?\d|2[0-3]):([0-5]\d) ?([AP]M)?", text, re.IGNORECASE)
        moment = datetime.combine(day, old.time())
        return _moment({"h": clock[1], "n": clock[2], "a": clock[3] or ""}, moment) if clock else moment
    if re.search("[A-Za-z]", text):  # a month's name, in a format without the year or the day
        days = (date.fromordinal(old.toordinal() + away) for away in sorted(range(-3660, 3660), key=abs))
        moments = (datetime.combine(each, old.time()) for each in days)
        return next((each for each in moments if spell_moment(each, number_format).casefold() == text.casefold()), None)
    return None


def _pattern_of(number_format: str) -> str:
    """Matches a date in this format, with a group for each part, named by its code's first letter."""
    pattern, named, digits = "", set(), {"am/pm": "[AP]M", "yyyy": "[0-9]{4}"}
    for code, words in _date_tokens(number_format):
        if not code:
            pattern += re.escape(_narrow(words))
        elif (code[0] in "ymdhns" and len(code) <= 2) or code in digits:
            pattern += r"\w+" if code[0] in named else f"(?P<{code[0]}>{digits.get(code, '[0-9]{1,2}')})"
            named.add(code[0])
        elif code[:3] in ("ddd", "aaa"):  # a weekday
            pattern += r"[^\W\d]+"
        else:  # an era or a month's name, which no text is read by in this way
            pattern += "(?!)"
    return pattern


def _moment(given: dict[str, str], old: datetime) -> datetime:
    now = {"y": old.year, "m": old.month, "h": old.hour, "n": old.minute, "s": old.second}
    year, month, hour, minute, second = (int(given.get(code, value)) for code, value in now.items())
    if "y" not in given:
        year += round((old.month - month) / 12)  # January after December is next year's
    year += 2000 * (year < 100)
    if given.get("a"):
        hour = hour % 12 + 12 * (given["a"].upper() == "PM")
    day = int(given.get("d") or min(old.day, calendar.monthrange(year, month)[1]))
    return old.replace(year, month, day, hour, minute, second)


def _tokens(number_format: str) -> Iterator[tuple[str, str]]:
    """Each is a code or else words."""
    for quoted, escaped, code, plain in _TOKEN.findall(number_format):
        if code or quoted or escaped or plain:
            yield code.lower(), quoted + escaped + plain


def _date_tokens(number_format: str) -> list[tuple[str, str]]:
    """With n for minutes, which a format spells like months."""
    tokens = list(_tokens(number_format.split(";")[0]))
    codes = [at for at, (code, _) in enumerate(tokens) if code]
    kinds = ["", *(tokens[at][0][0] for at in codes), ""]
    for at, before, after in zip(codes, kinds, kinds[2:], strict=False):
        if tokens[at][0] in ("m", "mm") and (before == "h" or after == "s"):
            tokens[at] = "n" * len(tokens[at][0]), ""
    return tokens


def _narrow(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split())


def _bare(text: str, before: str, after: str) -> str:
    return text.removeprefix(before).removesuffix(after)


def _figure(text: str) -> Decimal:
    return Decimal(text.replace(",", ""))
