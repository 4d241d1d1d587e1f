"""Dates in figures alone: 2027-03-12, R9.3.31, 12.03.2027, 3/12."""

import re
from contextlib import suppress
from datetime import date

from salesdesk.grammar import names
from salesdesk.grammar.dates.reckoning import (
    day_following,
    full_year,
    month_end,
    nearest_day,
    nearest_month,
    remoteness,
)
from salesdesk.grammar.dates.rules import Reading, Rules, Scene
from salesdesk.grammar.dates.tense import looks_back
from salesdesk.grammar.patterns import pattern
from salesdesk.grammar.units import ENGLISH_UNIT
from salesdesk.grammar.workdays import country_of

rule = Rules()

_STARTS = r"(?<![a-z0-9_/#$£€¥])(?<![0-9][.,:])(?<![a-z]-)"
_ENDS = r"(?![0-9a-z_%]|[/.,][0-9](?![0-9]?/))"
_JAPANESE_LEAD = rf"(?:(?:今|来|再来|先)週の?)?(?P<japanese>{names.JAPANESE_WEEKDAY})[ の、]?|(?:本日|明日|明後日) ?"
_LEAD = rf"(?:{_JAPANESE_LEAD})?{names.LEADING_WEEKDAY}"
_TRAIL = rf"(?P<note>{names.JAPANESE_WEEKDAY_NOTE})?{names.TRAILING_WEEKDAY}"
_OPENS = f"0 {names.LEADING_WORDS} 今 来 再 先 本 明 {' '.join(names.JAPANESE_WEEKDAYS)}"

_MONTH_FIRST = {"US", "PH", "PR", "GU"}
_NO_SETTLED_CUSTOM = {None, "CA", "JP", "CN", "KR", "TW"}
_SOON = 75

_PAIR = pattern(r"(?<![0-9/.])([0-9]{1,2})/([0-9]{1,2})(?![0-9])")
_DAY_THEN_MONTH = pattern(rf"\b[0-9]{{1,2}}(?:st|nd|rd|th)? (?!may\b){names.MONTH}")
_MONTH_THEN_DAY = pattern(rf"\b(?!may\b){names.MONTH}\.? [0-9]{{1,2}}(?![0-9:])")
_DAY_FIRST_WORLD = pattern(r"[£€]|\b(?:vat|gbp|eur|gmbh)\b|\+(?:44|49|33|31|61|353) ")
_MONTH_FIRST_WORLD = pattern(r"\+1[ -]|\([0-9]{3}\) [0-9]{3}-[0-9]{4}")

_NUMBERED_THING = pattern(
    r"(?:\b(?:v|ver|version|release|build|section|clause|page|p|slide|part|step|no|ref|tel|fax|ext|score[ds]?|rated|rating"
    r"|ratio|unit|suite|option|phase|tier|windows)|バージョン|第|電話|評価|比率)[.: ]*$"
)
_SHARE_BEFORE = pattern(
    r"(?:約|およそ|ほぼ|(?:全体|総額|金額|費用|予算|従来|現状|現行|価格)の|\b(?:about|roughly|only|nearly) )$"
)
_SHARE_AFTER = pattern(
    r" ?(?:程度|ほど|以[下上]|未満|ずつ|補助|に(?:削減|短縮|圧縮|減|抑)|を(?:前|負担|補助|占)|の(?:[費金価時コ]|補助))"
    r"| (?:of|off|upfront|up front|down|deposit|inch|mile|split|the|an?|done|complete|full|price|size)\b"
)
_MEASURE_AFTER = pattern(rf"[ -](?:{ENGLISH_UNIT})\b|,? net\b| ?(?:ページ|頁|枚|名|件|人|インチ|点)")
_DATE_BEFORE = pattern(r"\b(?:by|on|due|until|till|before|after|from|for|through|dated?|starting|the|our|your):? $")
_LIST_LINK = pattern(r" ?[-~・、,] ?")


@rule(
    rf"{_LEAD}{_STARTS}(?P<year>(?:19|20)[0-9]{{2}})(?P<mark>[-/.・])(?P<month>[0-9]{{1,2}})(?P=mark)(?P<day>[0-9]{{1,2}})"
    rf"(?:(?=t[0-9])|(?![0-9a-z_]|[-.][0-9]{{1,3}}(?![0-9]))){_TRAIL}",
    opens=_OPENS,
)
def year_first(match: re.Match[str], scene: Scene) -> Reading | None:
    """2027-03-12, 2027/3/12(金)"""
    if _NUMBERED_THING.search(scene.before(match)[-12:]):
        return None
    return Reading(date(int(match["year"]), int(match["month"]), int(match["day"])))


@rule(
    rf"{_STARTS}(令和|平成|r|h)\.? ?([0-9]{{1,2}})[./-]([0-9]{{1,2}})[./-]([0-9]{{1,2}}){_ENDS}"
    rf"{names.JAPANESE_WEEKDAY_NOTE}?",
    opens="r h 令 平",
)
def with_era(match: re.Match[str], scene: Scene) -> Reading | None:
    """R9.3.31. In English text that is a release number."""
    if not scene.folded.is_japanese and country_of(scene.zone) != "JP":
        return None
    return Reading(date(names.era_year(match[1], match[2]), int(match[3]), int(match[4])))


@rule(
    rf"{_LEAD}{_STARTS}(?<![0-9]-)(?P<first>[0-9]{{1,2}})(?P<mark>[-/.])(?P<second>[0-9]{{1,2}})(?P=mark)"
    rf"(?P<year>(?:19|20)[0-9]{{2}}|[0-9]{{1,2}}){_ENDS}(?!-[0-9]+(?![0-9/.])){_TRAIL}",
    opens=_OPENS,
)
def year_last(match: re.Match[str], scene: Scene) -> Reading | None:
    """3/12/2027, 12.03.27, and Japan's 27/3/12"""
    first, second, last = int(match["first"]), int(match["second"]), int(match["year"])
    if _NUMBERED_THING.search(scene.before(match)[-12:]):
        return None
    is_near = abs(full_year(last) - scene.today.year) <= 2
    if last < 100 and scene.folded.is_japanese and abs(full_year(first) - scene.today.year) <= 2:
        return Reading(date(full_year(first), second, last))
    if len(match["year"]) == 1 or (last < 100 and match["mark"] != "/" and not (is_near and len(match[0]) >= 8)):
        return None  # a version or a part number
    month_first, day_first = _real_day(last, first, second), _real_day(last, second, first)
    if match["mark"] == "." and day_first and _weekday(match) in (None, day_first.weekday()):
        return Reading(day_first)
    return _settle_order(month_first, day_first, match, scene)


@rule(rf"{_LEAD}{_STARTS}(?P<first>[0-9]{{1,2}})/(?P<second>[0-9]{{1,2}}){_ENDS}{_TRAIL}", opens=_OPENS)
def yearless(match: re.Match[str], scene: Scene) -> Reading | None:
    """1/29, Friday 12/3, 来週火曜(2/2)"""
    first, second, weekday = int(match["first"]), int(match["second"]), _weekday(match)
    if weekday is None and _is_not_a_date(first, second, match, scene):
        return None
    past = looks_back(match, scene)
    month_first = day_first = None
    with suppress(ValueError):
        month_first = nearest_day(scene.today, first, second, weekday=weekday, past=past)
    if not scene.folded.is_japanese:
        with suppress(ValueError):
            day_first = nearest_day(scene.today, second, first, weekday=weekday, past=past)
    return _settle_order(month_first, day_first, match, scene)


@rule(rf"{_STARTS}([0-9]{{1,2}})\.([0-9]{{1,2}})({names.JAPANESE_WEEKDAY_NOTE})", opens="0")
def dotted_with_weekday(match: re.Match[str], scene: Scene) -> Reading:
    """3.12(金)"""
    return Reading(nearest_day(scene.today, int(match[1]), int(match[2]), weekday=names.weekday_named(match[3])))


@rule(rf"{_STARTS}(?P<year>20[0-9]{{2}})/(?P<month>0?[1-9]|1[0-2])(?![-/]){_ENDS}(?P<end>末)?", opens="0")
@rule(rf"{_STARTS}(?P<month>0?[1-9]|1[0-2])/(?P<year>20[0-9]{{2}}){_ENDS}(?P<end>末)?", opens="0")
def month_and_year(match: re.Match[str], scene: Scene) -> Reading | None:
    """2027/3, 03/2027, 2027/3末"""
    if _NUMBERED_THING.search(scene.before(match)[-12:]):
        return None
    return Reading(month_end(int(match["year"]), int(match["month"])), exact=bool(match["end"]))


@rule(rf"{_STARTS}(0?[1-9]|1[0-2])/末日?", opens="0")
def end_of_a_month(match: re.Match[str], scene: Scene) -> Reading:
    """3/末"""
    return Reading(nearest_month(scene.today, int(match[1]), past=looks_back(match, scene)))


@rule(rf"([0-9]{{1,2}})({names.JAPANESE_WEEKDAY_NOTE})", opens="0")
def day_in_a_list(match: re.Match[str], scene: Scene) -> Reading | None:
    """The 4(木) of 2/3(水)、4(木)"""
    earlier = scene.antecedent(match, _LIST_LINK)
    return Reading(day_following(earlier, int(match[1]))) if earlier else None


def _weekday(match: re.Match[str]) -> int | None:
    return names.weekday_number(match["note"] or match["japanese"] or match["weekday"] or match["weekday_after"])


def _real_day(year: int, month: int, day: int) -> date | None:
    with suppress(ValueError):
        return date(full_year(year), month, day)
    return None


def _is_not_a_date(first: int, second: int, match: re.Match[str], scene: Scene) -> bool:
    before, after = scene.before(match)[-16:], scene.after(match)
    if _NUMBERED_THING.search(before) or _SHARE_BEFORE.search(before):
        return True
    if (first, second) == (24, 7):
        return not before.endswith(("by ", "on ", "until "))
    is_fraction = first < second <= 5 or (first < second and second in (8, 10))
    if is_fraction and _SHARE_AFTER.match(after):
        return True
    if _DATE_BEFORE.search(before):
        return False
    counts_parts = first <= second <= 3 and match[0].startswith("(") and not after.strip()  # a subject's "(1/2)"
    return counts_parts or bool(
        _MEASURE_AFTER.match(after) and (is_fraction or not after.endswith(("call", "meeting")))
    )


def _settle_order(
    month_first: date | None, day_first: date | None, match: re.Match[str], scene: Scene
) -> Reading | None:
    if not month_first or not day_first or month_first == day_first or scene.folded.is_japanese:
        only = month_first or day_first
        return Reading(only) if only else None
    fitting = [day for day in (month_first, day_first) if day.weekday() == _weekday(match)]
    if len(fitting) == 1:
        return Reading(fitting[0])
    if "day first" not in scene.findings:
        scene.findings["day first"] = _writes_day_first(scene)
    if (shown := scene.findings["day first"]) is not None:
        return Reading(day_first if shown else month_first)
    soon = [day for day in (month_first, day_first) if remoteness(day, scene.today) <= _SOON]
    if len(soon) == 1:
        return Reading(soon[0])
    is_custom_month_first = country_of(scene.zone) in _MONTH_FIRST | _NO_SETTLED_CUSTOM
    return Reading(month_first if is_custom_month_first else day_first, ambiguous=True)


def _writes_day_first(scene: Scene) -> bool | None:
    """By the text's other dates, or else by the zone, unless the writer seems to be abroad. None if nothing shows."""
    pairs = {(int(first), int(second)) for first, second in _PAIR.findall(scene.text)} - {(24, 7)}
    day_first = any(second <= 12 < first <= 31 for first, second in pairs)
    month_first = any(first <= 12 < second <= 31 for first, second in pairs)
    if day_first or month_first:
        return day_first if day_first != month_first else None
    country = country_of(scene.zone)
    day_first, month_first = bool(_DAY_THEN_MONTH.search(scene.text)), bool(_MONTH_THEN_DAY.search(scene.text))
    if day_first and not month_first:
        return True
    if country in _NO_SETTLED_CUSTOM:
        return False if month_first and not day_first else None
    if country in _MONTH_FIRST:
        return None if _DAY_FIRST_WORLD.search(scene.text) and not month_first else False
    # "March 3" is common in Britain too, so it casts doubt on the zone's custom without overturning it.
    return None if month_first or _MONTH_FIRST_WORLD.search(scene.text) else True
