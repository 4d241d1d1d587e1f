"""Single days in English: March 3rd, the 15th, next Friday, tomorrow."""

import re
from datetime import date, timedelta

from salesdesk.grammar.dates import reckoning
from salesdesk.grammar.dates.rules import Reading, Rules, Scene
from salesdesk.grammar.dates.tense import date_being_revised, looks_back
from salesdesk.grammar.names import (
    LEADING_WEEKDAY,
    LEADING_WORDS,
    MONTH,
    MONTH_WORDS,
    TRAILING_WEEKDAY,
    WEEKDAY,
    WEEKDAY_WORDS,
    month_number,
    weekday_named,
    weekday_number,
)
from salesdesk.grammar.numerals import SMALL_WORDS
from salesdesk.grammar.patterns import pattern
from salesdesk.grammar.units import ENGLISH_UNIT

rule = Rules()

STEPS = {"last": -1, "previous": -1, "past": -1, "this": 0, "the": 0, "current": 0, "next": 1, "coming": 1}

_ORDINAL_WORDS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth"
    " sixteenth seventeenth eighteenth nineteenth twentieth"
)
ORDINALS = {word: number for number, word in enumerate(_ORDINAL_WORDS.split(), 1)} | {"thirtieth": 30}
_ORDINAL = rf"(?:[0-9]{{1,2}}(?:st|nd|rd|th)|(?:twenty[- ]|thirty[- ])?(?:{'|'.join(ORDINALS)}))\b"
_DAY = rf"(?P<day>{_ORDINAL}|[0-9]{{1,2}}(?![0-9]|[:.,][0-9]{{2}}(?![0-9]{{2}})|%))"
_YEAR_NUMBER = rf"(?:19|20)[0-9]{{2}}(?![0-9]| {ENGLISH_UNIT}\b)|(?<=[-/])[0-9]{{2}}\b|'[0-9]{{2}}\b"
_YEAR = rf"(?:(?:,? ?|[-/])(?P<year>{_YEAR_NUMBER})|,? (?:of )?(?P<year_step>this|next|last) year)?"
_MONTH_THEN_DAY = rf"(?P<month>{MONTH})\.?(?:[ /-]|, (?=[0-9]+[a-z]))?(?:the )?{_DAY}(?![a-z])"
_DAY_THEN_MONTH = (
    rf"(?<![$£€#])(?<![$£€] )(?<![0-9][.:,])(?:the )?{_DAY}(?:\.? (?:day )?(?:of )?|[-/])?(?P<month>{MONTH})"
    r"(?! [0-9]{1,2}(?:st|nd|rd|th|, 20))"
)
_NTH_DAY = rf"(?P<nth>first|second|third|fourth|last) (?P<kind>{WEEKDAY}|(?:business|working) day)"
SOME_MONTH = rf"(?:(?P<month>{MONTH})|(?P<step>this|next|last|previous|the) month)"
_WHICH_WEEK = r"(?:(?P<step>this|next|last) week|(?:the week )?after next)\b"
_DAY_OPENERS = f"0 the twenty thirty {' '.join(ORDINALS)} {LEADING_WORDS}"

_NOT_A_DAY_AFTER = pattern(rf" ?(?:[ap]\.?m\b|k\b|million|percent)| (?=[a-z]+s\b){ENGLISH_UNIT}\b")
# What follows "the 15th" when it is a day. Any other word is a noun that it counts: "the 3rd floor".
_ORDINAL_IS_A_DAY_BEFORE = pattern(
    r"$| ?[^a-z -]| -| (?:at|and|or|to|if|then|so|but|for|as|in|on|with|when|because|which|after|before|from|through"
    r"|is|was|works?|would|will|should|suits?|looks|sounds|we|i|you|they"
    r"|instead|please|latest|though|too|onwards?|deadline)\b"
)
_LEADS_TO_A_DAY = pattern(r"\b(?:on|by|until|till|before|after|from|for) $")
_SAME_MONTH_LINK = pattern(r",? ?(?:-|or|and|to|through|thru|not|until|,) ?")
_SAME_WEEK_LINK = pattern(r",? ?(?:-|/|or|and|to|through|,|:)(?: (?:on|maybe|ideally|say))? ?| on ")
_THAT_OPENS_A_CLAUSE = pattern(r"(?:'s| (?:is|was|will|would|works|suits))\b")
_RECURS = pattern(r"\b(?:every|each|every other|black|cyber|good) $|\bmon(?:day)?(?: ?- ?| to | through )$")
_OFFICE_HOURS = pattern(r"(?: ?- ?| to | through )(?:fri|sat)")
_DAY_RANGE_LINK = pattern(r"(?:(?<=[a-z] [0-9])|(?<=[a-z] [0-9]{2}))(?:-| (?:to|or|and|through) )")


def _day_number(word: str) -> int:
    if word[0].isdigit():
        return int(word.rstrip("stndrh"))
    tens, _, units = word.replace("-", " ").rpartition(" ")
    return SMALL_WORDS.get(tens, 0) + ORDINALS[units]


@rule(rf"{LEADING_WEEKDAY}{_MONTH_THEN_DAY}{_YEAR}{TRAILING_WEEKDAY}", opens=f"{MONTH_WORDS} {LEADING_WORDS}")
@rule(rf"{LEADING_WEEKDAY}{_DAY_THEN_MONTH}{_YEAR}{TRAILING_WEEKDAY}", opens=_DAY_OPENERS)
def day_with_month(match: re.Match[str], scene: Scene) -> Reading | None:
    """March 3rd, Friday 12 March 2027, 12-Mar-27"""
    month, day = month_number(match["month"]), _day_number(match["day"])
    if not match["year"] and (day > 31 or _is_not_a_month(match, scene)):
        return None
    if match["year"]:
        return Reading(date(reckoning.full_year(int(match["year"].lstrip("'"))), month, day))
    if match["year_step"]:
        return Reading(date(scene.today.year + STEPS[match["year_step"]], month, day))
    weekday = weekday_number(match["weekday"] or match["weekday_after"])
    return Reading(reckoning.nearest_day(scene.today, month, day, weekday=weekday, past=looks_back(match, scene)))


def _is_not_a_month(match: re.Match[str], scene: Scene) -> bool:
    """As in "option 2 may work" and "in March 40 seats"."""
    if match.start("month") < match.start("day"):
        return match["day"].isdigit() and bool(_NOT_A_DAY_AFTER.match(scene.after(match)))
    is_verb = match["month"] == "may" and scene.folded.cased[match.start("month")] == "m" and " of " not in match[0]
    return is_verb and not _ORDINAL_IS_A_DAY_BEFORE.match(scene.after(match))


@rule(rf"(20[0-9]{{2}})[-/ ]({MONTH})[-/ ]([0-9]{{1,2}})(?![0-9:])", opens="0")
def year_month_day(match: re.Match[str], scene: Scene) -> Reading:
    """2027-Mar-12"""
    return Reading(date(int(match[1]), month_number(match[2]), int(match[3])))


@rule(
    rf"{LEADING_WEEKDAY}(?P<the>the )?(?P<day>{_ORDINAL})(?:(?: day)? of (?P<step>this|next|last|the) month)?"
    rf"{TRAILING_WEEKDAY}",
    opens=_DAY_OPENERS,
)
def day_of_month(match: re.Match[str], scene: Scene) -> Reading | None:
    """As in "the 15th", "next Friday, the 12th". Not "the 3rd floor" or "the second option"."""
    day, today = _day_number(match["day"]), scene.today
    weekday = weekday_number(match["weekday"] or match["weekday_after"])
    if day > 31:
        return None
    if match["step"] and match["step"] != "the":
        return Reading(reckoning.month_end(today.year, today.month + STEPS[match["step"]]).replace(day=day))
    earlier = scene.antecedent(match, _SAME_MONTH_LINK)
    if weekday is None:
        is_led = bool(earlier or _LEADS_TO_A_DAY.search(scene.before(match)[-8:]))
        in_figures = match["day"][0].isdigit()
        is_marked = (match["the"] or is_led) if in_figures else (match["the"] and is_led and day > 3)
        if not (is_marked or match["step"]) or not _ORDINAL_IS_A_DAY_BEFORE.match(scene.after(match)):
            return None
        if earlier := earlier or date_being_revised(match, scene):
            return Reading(reckoning.day_following(earlier, day))
    elif not match["day"][0].isdigit() and not match["the"]:  # "Monday first thing"
        return None
    past = match[0].startswith("last") or looks_back(match, scene)
    return Reading(reckoning.nearest_day_of_month(today, day, weekday=weekday, past=past))


@rule(rf"(?P<weekday>{WEEKDAY}) (?P<day>[0-9]{{1,2}})(?![0-9]|[:./-][0-9])", opens=WEEKDAY_WORDS)
def weekday_and_number(match: re.Match[str], scene: Scene) -> Reading | None:
    """As in "Friday 12". The number is an hour unless such a Friday is near."""
    day, weekday = int(match["day"]), weekday_named(match["weekday"])
    if day not in range(1, 32) or not _ORDINAL_IS_A_DAY_BEFORE.match(scene.after(match)):
        return None
    nearest = reckoning.nearest_day_of_month(scene.today, day, weekday=weekday)
    is_an_hour = day <= 12 and scene.after(match).startswith((" to ", " or ", " -"))
    return Reading(nearest) if nearest.weekday() == weekday and nearest >= scene.today and not is_an_hour else None


@rule(r"[0-9]{1,2}(?![0-9:/%]|[.,][0-9])(?:,? (?P<year>20[0-9]{2})\b)?", opens="0")
def end_of_a_run_of_days(match: re.Match[str], scene: Scene) -> Reading | None:
    """The 5 of "March 3-5"."""
    earlier = scene.antecedent(match, _DAY_RANGE_LINK)
    day = int(match[0][:2].strip(" ,"))
    if not earlier or not earlier.day < day <= 31 or not _ORDINAL_IS_A_DAY_BEFORE.match(scene.after(match)):
        return None
    return Reading(earlier.replace(day=day))


@rule(rf"(?:the )?{_NTH_DAY} (?:of|in) {SOME_MONTH}", opens="the first second third fourth last")
def nth_day_of_a_month(match: re.Match[str], scene: Scene) -> Reading:
    """As in "the first Monday of March", "the last business day of the month"."""
    today, nth = scene.today, ORDINALS.get(match["nth"], -1)
    if match["month"]:
        end = reckoning.nearest_month(today, month_number(match["month"]))
    else:
        end = reckoning.month_end(today.year, today.month + STEPS[match["step"]])
    if match["kind"].endswith(" day"):
        return Reading(reckoning.nth_workday(end, nth, scene.zone))
    return Reading(reckoning.nth_weekday(end, nth, weekday_named(match["kind"])))


@rule(rf"(?P<weekday>{WEEKDAY}),? (?:(?:morning|afternoon) )?(?:of )?{_WHICH_WEEK}", opens=WEEKDAY_WORDS)
@rule(rf"(?P<step>this|next|last) week(?:'s|,| on)? (?P<weekday>{WEEKDAY})", opens="this next last")
@rule(rf"end of (?P<step>this|next) week,? \((?P<weekday>{WEEKDAY})\)", opens="end")
def weekday_of_a_week(match: re.Match[str], scene: Scene) -> Reading:
    """As in "Friday next week", "next week on Tuesday"."""
    return Reading(reckoning.in_week(scene.today, STEPS.get(match["step"], 2), weekday_named(match["weekday"])))


@rule(
    rf"(?:(?P<which>this coming|this past|this|next|last|previous|coming) )?(?P<weekday>{WEEKDAY})",
    opens=f"this next last previous coming {WEEKDAY_WORDS}",
)
def weekday_alone(match: re.Match[str], scene: Scene) -> Reading | None:
    """A bare Friday is the coming one, and "next Friday" is next week's."""
    name, which, today = match["weekday"], match["which"], scene.today
    weekday, before = weekday_named(name), scene.before(match)[-16:]
    if before.endswith("that ") and not _THAT_OPENS_A_CLAUSE.match(scene.after(match)):
        return None  # it is counted from another day
    if _RECURS.search(before) or (weekday == reckoning.MONDAY and _OFFICE_HOURS.match(scene.after(match))):
        return None
    if name in ("sat", "sun", "wed", "mon") and not which:
        is_capital = scene.folded.cased[match.start()].isupper()
        if not is_capital or not (name in ("wed", "mon") or _LEADS_TO_A_DAY.search(before)):
            return None
    if which in ("next", "last", "previous"):
        return Reading(reckoning.in_week(today, STEPS[which], weekday))
    if which == "this" and weekday == today.weekday():
        return Reading(today)
    if not which and (earlier := scene.antecedent(match, _SAME_WEEK_LINK)):
        return Reading(reckoning.weekday_beside(earlier, weekday, today=today))
    past = which == "this past" or (which in (None, "this") and looks_back(match, scene))
    if past and not (which == "this" and weekday > today.weekday()):
        return Reading(reckoning.most_recent(today, weekday))
    return Reading(reckoning.coming(today, weekday))


_NAMED_DAYS = {
    "yesterday": -1,
    "last night": -1,
    "tomorrow": 1,
    "tmrw": 1,
    "day after tomorrow": 2,
    "day before yesterday": -2,
}


@rule(
    rf"(?:the (?=day))?({'|'.join(_NAMED_DAYS)}|today|tonight|this (?:morning|afternoon|evening))\b",
    opens="the day yesterday last tomorrow tmrw today tonight this",
)
def named_day(match: re.Match[str], scene: Scene) -> Reading:
    return Reading(scene.today + timedelta(days=_NAMED_DAYS.get(match[1], 0)))


_NAMES_ANOTHER_DAY = pattern(
    rf"[ ,(]*(?:[a-z]{{2,3}}t |on |this |next |the (?=[0-9]))*(?:today|tomorrow|{WEEKDAY}|{MONTH}|[0-9])"
)
_JOINS_THE_DAY_BEFORE = pattern(r"[ ,(]*(?:by |at |before )?(?:the )?")


@rule(r"(?:eod|cob|eob|(?:end|close) of (?:the )?(?:business day|day|business|play))\b", opens="eod cob eob end close")
def end_of_today(match: re.Match[str], scene: Scene) -> Reading | None:
    """EOD alone is today; in "EOD Friday" it is only the time."""
    is_idiom = match[0] == "end of the day" and scene.before(match).endswith("at the ")
    if is_idiom or _NAMES_ANOTHER_DAY.match(scene.after(match)) or scene.antecedent(match, _JOINS_THE_DAY_BEFORE):
        return None
    return Reading(scene.today)
