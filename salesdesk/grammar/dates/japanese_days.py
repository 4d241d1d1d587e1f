"""Single days in Japanese: 1月29日(金), 29日, 来週金曜, 明後日, 3営業日後."""

import re
from datetime import timedelta

from salesdesk.grammar.dates import reckoning
from salesdesk.grammar.dates.japanese_months import (
    MONTH,
    MONTH_OPENERS,
    NOT_IN_A_NUMBER,
    STEPS,
    WEEK,
    WEEK_OPENERS,
    WEEKDAY_OPENERS,
    month_of,
    year_of,
)
from salesdesk.grammar.dates.rules import Reading, Rules, Scene
from salesdesk.grammar.dates.tense import date_being_revised, looks_back
from salesdesk.grammar.names import (
    JAPANESE_WEEKDAY,
    JAPANESE_WEEKDAY_NOTE,
    NUMERAL,
    NUMERAL_OPENERS,
    weekday_named,
    weekday_number,
)
from salesdesk.grammar.numerals import read_count
from salesdesk.grammar.patterns import pattern
from salesdesk.grammar.workdays import add_workdays

rule = Rules(japanese=True)

_NAMED_DAYS = {
    **dict.fromkeys(["一昨日", "おととい"], -2),
    **dict.fromkeys(["昨日", "きのう", "昨晩", "昨夜"], -1),
    **dict.fromkeys(["本日", "今日", "今朝", "今晩", "今夜", "今夕"], 0),
    **dict.fromkeys(["明日", "あした", "明朝", "明晩"], 1),
    **dict.fromkeys(["明後日", "あさって"], 2),
    **dict.fromkeys(["明々後日", "明明後日", "しあさって"], 3),
}
_NAMED_DAY = "|".join(_NAMED_DAYS)
_NAMED_DAY_OPENERS = " ".join(name[0] for name in _NAMED_DAYS)

# 来週火曜(2月2日) and 明日26日 say one day twice.
_LEAD = rf"(?:(?:{_NAMED_DAY}|週明け|{WEEK})[の、 ]?)?(?:(?P<weekday>{JAPANESE_WEEKDAY})[の、 ]?)?(?P<bracket>\()?"
_DAY = rf"(?P<day>{NUMERAL}) ?日(?!間)(?P<note>{JAPANESE_WEEKDAY_NOTE})?(?(bracket)\))"
_LEAD_OPENERS = f"{_NAMED_DAY_OPENERS} {WEEK_OPENERS} {WEEKDAY_OPENERS} 週"

_DAY_FOLLOWS = pattern(
    r" ?(?:まで|迄|から|より|以降|付|頃|ごろ|中に|着|納品|必着|予定"  # words of time
    r"|午[前後]|朝|夕|[0-9]{1,2}[時:]"  # a time of day
    r"|に(?![0-9一]|つき|わた|短縮)|[のはがを]|か(?!か)|と[なの0-9]|も(?!かか|あれ)|なら|じゃ"  # particles
    r"|で(?:す|お願|いかが|どう|大丈夫|確定|結構|調整|進め|よろし|問題|承|あれば|した|しょう|は|ござ)"
    r"|[、~・)]|$)"
)
_DURATION_BEFORE = pattern(
    r"(?:毎月|翌々?月|[当同各]月|[週月年]に?"  # some month's day, or days in each
    r"|約|丸|泊|最[短長大低]|あと|残り|平均|(?:工数|期間|日数|サイト|リードタイム)[はが:]?) ?$"
)
_LONGER_SPAN = pattern(r"~[0-9]+日[間程ほ]")
_SURELY_A_DAY = pattern(r" ?(?:まで(?!に?は?かか)|付|から|より|以降|に(?![0-9一]|つき|何|数|約))")
_SAME_MONTH_LINK = pattern(
    r"[ 、,・~-]*(?:から|か|と|または|もしくは|あるいは|及び|および|ではなく|でなく|の?予定を|を)?[ 、]*"
)
_SAME_WEEK_LINK = pattern(r"[ 、,・~]*(?:から|か|と|または|もしくは|あるいは|は|の|でしたら|であれば|なら)?[ 、]*")
_RECURS = pattern(r"(?:毎週|隔週|毎月|翌週|第[0-9一二三四五])の?(?:.曜日?[・、と~])*$|月曜日? ?[~-] ?$")
_OFFICE_HOURS = pattern(r" ?[~-] ?[金土]曜|は?(?:定休|休診|休業)")


@rule(rf"{_LEAD}{MONTH}[の ]?{_DAY}", opens=f"{MONTH_OPENERS} {_LEAD_OPENERS}")
def month_and_day(match: re.Match[str], scene: Scene) -> Reading:
    """令和9年1月29日(金), 来月10日"""
    day = read_count(match["day"])
    if match["month_step"] or year_of(match, scene.today):
        return Reading(month_of(match, scene).replace(day=day))
    weekday, past = weekday_number(match["note"] or match["weekday"]), looks_back(match, scene)
    return Reading(reckoning.nearest_day(scene.today, read_count(match["month"]), day, weekday=weekday, past=past))


@rule(rf"{_LEAD}{NOT_IN_A_NUMBER}(?<![/:]){_DAY}", opens=f"{NUMERAL_OPENERS} {_LEAD_OPENERS}")
def day_of_month(match: re.Match[str], scene: Scene) -> Reading | None:
    """29日. The same words are a length of time, so the words around must show that they are a date."""
    day, weekday = read_count(match["day"]), weekday_number(match["note"] or match["weekday"])
    has_lead = match.start("day") > match.start()
    if day not in range(1, 32):
        return None
    follows = scene.after(match)
    if weekday is None and not match["bracket"] and not _DAY_FOLLOWS.match(follows):
        return None
    if not has_lead and (earlier := scene.antecedent(match, _SAME_MONTH_LINK)):
        return Reading(reckoning.day_following(earlier, day))
    if weekday is None and not has_lead:
        if _is_a_length_of_time(match["day"], scene.before(match)[-8:], follows):
            return None
        if earlier := date_being_revised(match, scene):
            return Reading(reckoning.day_following(earlier, day))
    past = (
        STEPS[match["week_step"]] < 0 if match["week_step"] else match[0].startswith("昨") or looks_back(match, scene)
    )
    return Reading(reckoning.nearest_day_of_month(scene.today, day, weekday=weekday, past=past))


def _is_a_length_of_time(day: str, before: str, after: str) -> bool:
    if day == "一" or _DURATION_BEFORE.search(before) or _LONGER_SPAN.match(after):
        return True
    needs_proof = day == "1" or before.endswith(("から", "より", "後"))  # 1日に3回, 発行から30日です
    return needs_proof and not _SURELY_A_DAY.match(after)


@rule(rf"(?<![説証表判解究不])({_NAMED_DAY})(?!香|体|本|的|程){JAPANESE_WEEKDAY_NOTE}?", opens=_NAMED_DAY_OPENERS)
def named_day(match: re.Match[str], scene: Scene) -> Reading:
    """本日, 明後日"""
    return Reading(scene.today + timedelta(days=_NAMED_DAYS[match[1]]))


@rule(rf"{WEEK}(?:末|明け)?[の、 ]?(?P<weekday>{JAPANESE_WEEKDAY}|\([月火水木金土日]\))", opens=WEEK_OPENERS)
def weekday_of_a_week(match: re.Match[str], scene: Scene) -> Reading:
    """来週金曜"""
    return Reading(reckoning.in_week(scene.today, STEPS[match["week_step"]], weekday_named(match["weekday"])))


@rule(
    rf"(?P<which>次の|今度の|この前の|この間の|この|週明けの?)?(?P<weekday>{JAPANESE_WEEKDAY})",
    opens=f"次 今 こ 週 {WEEKDAY_OPENERS}",
)
def weekday_alone(match: re.Match[str], scene: Scene) -> Reading | None:
    """金曜, 今度の月曜, and the 水曜 of 来週の火曜か水曜"""
    weekday, which = weekday_named(match["weekday"]), match["which"] or ""
    if _RECURS.search(scene.before(match)[-20:]) or _OFFICE_HOURS.match(scene.after(match)):
        return None
    if which.startswith("週明け"):
        return Reading(reckoning.in_week(scene.today, 1, weekday))
    if not which and (earlier := scene.antecedent(match, _SAME_WEEK_LINK)):
        return Reading(reckoning.weekday_beside(earlier, weekday, today=scene.today))
    if which in ("この前の", "この間の") or (not which and looks_back(match, scene)):
        return Reading(reckoning.most_recent(scene.today, weekday))
    return Reading(reckoning.coming(scene.today, weekday))


@rule(rf"(?:{WEEK}の?)?週?(?<=週)明け", opens=f"週 {WEEK_OPENERS}")
def start_of_next_week(match: re.Match[str], scene: Scene) -> Reading:
    """週明け: the next week's first working day"""
    weeks = STEPS[match["week_step"]] if match["week_step"] else 1
    sunday = reckoning.in_week(scene.today, weeks - 1, reckoning.SUNDAY)
    return Reading(add_workdays(sunday, 1, zone=scene.zone))


@rule(
    rf"{MONTH}の?(?:第(?P<nth>{NUMERAL})|最終|最後の|(?P<first>最初の))(?:週の?)?(?P<kind>{JAPANESE_WEEKDAY}|営業日)",
    opens=MONTH_OPENERS,
)
def nth_day_of_a_month(match: re.Match[str], scene: Scene) -> Reading:
    """2月の第2火曜, 今月の最終営業日"""
    nth = read_count(match["nth"]) if match["nth"] else 1 if match["first"] else -1
    if match["kind"] == "営業日":
        return Reading(reckoning.nth_workday(month_of(match, scene), nth, scene.zone))
    return Reading(reckoning.nth_weekday(month_of(match, scene), nth, weekday_named(match["kind"])))
