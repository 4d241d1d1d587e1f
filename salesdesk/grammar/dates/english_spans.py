"""Lengths of time in English that lead to a day: in two weeks, three days ago, ten days after March 1."""

import re
from datetime import date, timedelta

from salesdesk.grammar.dates import reckoning
from salesdesk.grammar.dates.rules import Reading, Rules, Scene
from salesdesk.grammar.names import WEEKDAY, WEEKDAY_WORDS, weekday_named
from salesdesk.grammar.numerals import SMALL_WORDS, UNDER_HUNDRED, read_count
from salesdesk.grammar.patterns import pattern
from salesdesk.grammar.workdays import add_workdays, holiday_named

rule = Rules()

_COUNT = rf"(?:[0-9]{{1,3}}|{UNDER_HUNDRED})"
_ROUGHLY = rf"(?P<rough>about |around |roughly |{_COUNT}(?:-| to | or ))?"
_HOW_MANY = rf"(?P<count>{_COUNT}|(?:a )?couple(?: of)?|(?:a )?few|several|an?)(?: \([0-9]+\))?"
_UNIT = r"(?P<unit>(?:business|working) day|(?:calendar )?day|week|fortnight|month|quarter|year|hour)s?\b"
_SPAN = rf"{_ROUGHLY}{_HOW_MANY} {_UNIT}"
_OPENS = f"0 a about around roughly {' '.join(SMALL_WORDS)}"

_DAYS_IN = {"day": 1, "calendar day": 1, "week": 7, "fortnight": 14}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_FROM_AN_EVENT = pattern(r" (?:of|after|from|before|following|prior|notice|ahead)\b|'")
_PAYS_BACK = pattern(
    r"\b(?:pay(?:s|ing)?(?: for itself| back)|payback|payable|roi|typically|usually|normally|always)\b"
)
_OFFSET_LINKS = (" from ", " after ", " before ", " prior to ", " of ")
_OFFSET = pattern(rf"(?<![a-z0-9$.,-])(?<!for )(?P<within>within )?{_SPAN} (?P<way>from|after|before|prior to|of) $")


@rule(rf"(?:in|within|over(?= the next)) (?P<next>(?:the )?next )?{_SPAN}(?:'? time)?", opens="in within over")
def in_so_long(match: re.Match[str], scene: Scene) -> Reading | None:
    """As in "in two weeks". Not "within 30 days of invoice", whose starting day is unknown."""
    if _FROM_AN_EVENT.match(scene.after(match)) or _PAYS_BACK.search(scene.before(match)):
        return None
    return _count_from(scene.today, match, scene, is_deadline=match[0].startswith("within"))


@rule(rf"next {_SPAN}", opens="next")
def the_next_so_long(match: re.Match[str], scene: Scene) -> Reading | None:
    reading = _count_from(scene.today, match, scene)
    return reading and reading._replace(exact=False)


@rule(rf"(?:(?P<weekday>{WEEKDAY}),? )?{_SPAN} (?P<way>ago|from now)\b", opens=f"{_OPENS} {WEEKDAY_WORDS}")
def so_long_from_now(match: re.Match[str], scene: Scene) -> Reading | None:
    """As in "three days ago" and "Monday two weeks from now"."""
    reading = _count_from(scene.today, match, scene, backwards=match["way"] == "ago")
    if reading and match["weekday"]:
        return reading._replace(day=reckoning.in_week(reading.day, 0, weekday_named(match["weekday"])))
    return reading


@rule(
    rf"(?:(?P<weekday>{WEEKDAY})|(?P<tomorrow>tomorrow)) (?P<unit>week)(?=[.,?]|$)", opens=f"tomorrow {WEEKDAY_WORDS}"
)
@rule(rf"a (?P<unit>week|fortnight) (?:today|(?P<tomorrow>tomorrow)|on (?P<weekday>{WEEKDAY}))\b", opens="a")
def a_week_on(match: re.Match[str], scene: Scene) -> Reading:
    """The British "a week on Friday" and "Friday week"."""
    start = scene.today + timedelta(days=bool(match["tomorrow"]))
    if match["weekday"]:
        start = reckoning.coming(start, weekday_named(match["weekday"]))
    return Reading(start + timedelta(days=_DAYS_IN[match["unit"]]))


@rule(r"(?:the )?next (?:business|working) day\b", opens="the next")
def next_workday(match: re.Match[str], scene: Scene) -> Reading | None:
    if _FROM_AN_EVENT.match(scene.after(match)):
        return None
    return Reading(add_workdays(scene.today, 1, zone=scene.zone))


@rule(
    rf"the (?:day|(?P<weekday>{WEEKDAY})) (?P<way>after|before) "
    r"(?P<name>thanksgiving|christmas|good friday|(?:[a-z'.]+ ){1,3}?day)\b",
    opens="the",
)
def beside_a_holiday(match: re.Match[str], scene: Scene) -> Reading | None:
    """As in "the Tuesday after Labor Day". A holiday's name alone seldom sets a day for anything."""
    name = re.sub(r"^st\b\.?", "saint", match["name"])
    if not (holiday := holiday_named(name, since=scene.today, zone=scene.zone)):
        return None
    step = timedelta(days=1 if match["way"] == "after" else -1)
    day = holiday + step
    while match["weekday"] and day.weekday() != weekday_named(match["weekday"]):
        day += step
    return Reading(day)


def offset_before(reading: Reading, start: int, floor: int, scene: Scene) -> tuple[Reading, int]:
    """Takes in the "two weeks from" that stands before a date at `start`, giving the new reading and start."""
    if scene.text.endswith(_OFFSET_LINKS, 0, start):
        offset = _OFFSET.search(scene.text, max(floor, start - 50), start)
        if offset and (offset["way"] != "of" or offset["within"]):
            backwards = offset["way"] in ("before", "prior to")
            if moved := _count_from(reading.day, offset, scene, backwards=backwards, is_deadline=True):
                return Reading(moved.day, moved.exact and reading.exact, reading.ambiguous), offset.start()
    return reading, start


def _count_from(
    start: date, match: re.Match[str], scene: Scene, *, backwards: bool = False, is_deadline: bool = False
) -> Reading | None:
    """Months name a day only in a deadline: "in three months" is nobody's promise of the 20th."""
    word, unit = match["count"], match["unit"]
    vague = 2 if "couple" in word else 3 if word.endswith(("few", "several")) else 0
    count = (vague or read_count(word)) * (-1 if backwards else 1)
    exact = not (vague or match["rough"] or scene.after(match).startswith((" or so", " or two")))
    if unit == "hour":
        return Reading(start + timedelta(days=count // 24), exact) if count % 24 == 0 else None
    if unit in _DAYS_IN:
        return Reading(start + timedelta(days=count * _DAYS_IN[unit]), exact)
    if unit in _MONTHS_IN:
        return Reading(reckoning.add_months(start, count * _MONTHS_IN[unit]), exact and is_deadline)
    return Reading(add_workdays(start, count, zone=scene.zone), exact)
