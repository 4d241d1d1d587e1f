"""Weeks, months, seasons and years in Japanese. A period's end (今月末, 今週中) is a day; the rest are not exact."""

import re
from datetime import date, timedelta

from salesdesk.grammar.dates import reckoning
from salesdesk.grammar.dates.japanese_months import (
    MONTH,
    MONTH_OPENERS,
    STEPS,
    WEEK,
    WEEK_OPENERS,
    YEAR,
    YEAR_OPENERS,
    fiscal_year_of,
    month_of,
    year_of,
)
from salesdesk.grammar.dates.rules import Reading, Rules, Scene
from salesdesk.grammar.dates.tense import looks_back
from salesdesk.grammar.names import JAPANESE_WEEKDAY_NOTE, NUMERAL
from salesdesk.grammar.numerals import read_count
from salesdesk.grammar.patterns import pattern

rule = Rules(japanese=True)

_LAST_DAY = r"の?(?P<end>末日?|いっぱい|一杯|最終日|終わり|内(?![容示定覧]))"
_END = rf"(?:{_LAST_DAY}|(?P<within>(?=中(?![旬頃止ご断央国間])|のうちに)))"
_ROUGHLY = pattern(r"頃|ごろ|あたり|辺り|前後|以降")
_MONTH_PARTS = {
    **dict.fromkeys(["初旬", "上旬", "初め", "はじめ", "始め", "初頭", "頭", "早々", "初"], 10),
    **dict.fromkeys(["前半"], 15),
    **dict.fromkeys(["中旬", "半ば", "なかば", "中頃", "中ごろ"], 20),
    **dict.fromkeys(["下旬", "後半"], 31),
}
_WEEK_PARTS = {"初め": 1, "はじめ": 1, "頭": 1, "早々": 1, "前半": 2, "半ば": 3, "中頃": 3, "後半": 4}
_YEAR_PARTS = {"早々": 1, "初め": 2, "初頭": 2, "前半": 6, "半ば": 8, "中頃": 8, "後半": 12}
_SEASONS = {"春": "spring", "夏": "summer", "秋": "autumn", "冬": "winter"}
_HOLIDAY_SEASON_ENDS = {
    "年明け": (1, 15),
    "年始": (1, 15),
    "gw明け": (5, 15),
    "ゴールデンウィーク明け": (5, 15),
    "お盆明け": (8, 25),
}
_ANY_MONTH = pattern(r"(?:毎|翌々?|当|同|各|前|[かカヵヶケ箇]|締め?の?|毎月の?)$")
_PAYMENT_TERMS = pattern(r"締|〆|払")


@rule(rf"{MONTH}{_END}{JAPANESE_WEEKDAY_NOTE}?", opens=MONTH_OPENERS)
def end_of_a_month(match: re.Match[str], scene: Scene) -> Reading | None:
    """今月末, 3月いっぱい, 2月(中に)"""
    if scene.before(match).endswith("毎年"):
        return None
    return Reading(month_of(match, scene), exact=not _ROUGHLY.match(scene.after(match)))


@rule(r"月(?:末日?|内)|当月[末内]", opens="月 当")
def end_of_this_month(match: re.Match[str], scene: Scene) -> Reading | None:
    """月末, 月内. Not 月末締め翌月末払い, which is every month."""
    if _ANY_MONTH.search(scene.before(match)[-4:]) or _PAYMENT_TERMS.match(scene.after(match)):
        return None
    end = reckoning.month_end(scene.today.year, scene.today.month)
    return Reading(end, exact=not _ROUGHLY.match(scene.after(match)))


@rule(r"月(?:初め?|明け)", opens="月")
def start_of_next_month(match: re.Match[str], scene: Scene) -> Reading | None:
    if _ANY_MONTH.search(scene.before(match)[-4:]):
        return None
    return Reading(reckoning.nearest_day_of_month(scene.today, 10, past=looks_back(match, scene)), exact=False)


@rule(
    rf"{MONTH}(?:の?(?P<part>{'|'.join(_MONTH_PARTS)})|の?第?(?P<week>{NUMERAL})週目?|の?最終週)?(?!曜|額|間|分の)",
    opens=MONTH_OPENERS,
)
def month_or_part(match: re.Match[str], scene: Scene) -> Reading | None:
    """来月, 3月上旬, 2月第2週"""
    if scene.before(match).endswith("毎年"):
        return None
    end = month_of(match, scene)
    if match["week"]:
        friday = reckoning.nth_weekday(end, 1, reckoning.FRIDAY) + timedelta(weeks=read_count(match["week"]) - 1)
        return Reading(min(friday, end), exact=False)
    return Reading(end.replace(day=min(end.day, _MONTH_PARTS.get(match["part"], 31))), exact=False)


@rule(rf"{MONTH}(?P<day>{NUMERAL})日{JAPANESE_WEEKDAY_NOTE}?の?週(?!明)", opens=MONTH_OPENERS)
def week_of_a_day(match: re.Match[str], scene: Scene) -> Reading:
    """2月8日の週"""
    return Reading(reckoning.week_end(month_of(match, scene).replace(day=read_count(match["day"])), 0), exact=False)


@rule(rf"{WEEK}(?:の?週(?=末))?(?:{_END}|の?(?P<part>{'|'.join(_WEEK_PARTS)}))?", opens=WEEK_OPENERS)
def week_or_part(match: re.Match[str], scene: Scene) -> Reading:
    """今週(中に), 来週末, 再来週, 来週前半"""
    weeks = STEPS[match["week_step"]]
    if match["part"]:
        return Reading(reckoning.in_week(scene.today, weeks, _WEEK_PARTS[match["part"]]), exact=False)
    return Reading(reckoning.week_end(scene.today, weeks), exact=_names_its_end(match, scene))


@rule(r"(?<!毎)週(?:末(?=まで|迄|には)|内)", opens="週")
def end_of_this_week(match: re.Match[str], scene: Scene) -> Reading:
    return Reading(reckoning.week_end(scene.today, 0))


@rule(rf"{YEAR}(?!度|間|[0-9]){_END}?", opens=YEAR_OPENERS)
def calendar_year(match: re.Match[str], scene: Scene) -> Reading | None:
    """来年, 2027年末. Not the greeting 本年もよろしく."""
    if match["year_step"] and scene.after(match).startswith(("もよろしく", "もどうぞ", "も宜しく", "も何卒", "中は")):
        return None
    return Reading(date(year_of(match, scene.today) or 0, 12, 31), exact=_names_its_end(match, scene))


@rule(rf"{YEAR}の?(?P<part>{'|'.join(_YEAR_PARTS)})", opens=YEAR_OPENERS)
def part_of_a_year(match: re.Match[str], scene: Scene) -> Reading:
    """来年前半"""
    return Reading(reckoning.month_end(year_of(match, scene.today) or 0, _YEAR_PARTS[match["part"]]), exact=False)


@rule(r"(?<![0-9毎周])年(?:内|末(?!年始|調整))", opens="年")
def end_of_this_year(match: re.Match[str], scene: Scene) -> Reading:
    year = scene.today.year - (scene.today.month < 12 and looks_back(match, scene))
    return Reading(date(year, 12, 31), exact=not _ROUGHLY.match(scene.after(match)))


@rule(
    rf"(?:{YEAR}度|(?P<step>次|新|翌|前|当)年度|(?<![初毎各0-9])年度(?=[末内中])){_END}?",
    opens=f"{YEAR_OPENERS} 次 新 翌 前 当 年",
)
def fiscal_year(match: re.Match[str], scene: Scene) -> Reading:
    """年度末, 来年度, 令和9年度. The 年度 runs from April to March."""
    today = scene.today
    step = {"次": 1, "新": 1, "翌": 1, "前": -1}.get(match["step"], 0)
    year = fiscal_year_of(match, today) or today.year - (today.month < 4) + step
    return Reading(date(year + 1, 3, 31), exact=_names_its_end(match, scene))


@rule(r"(?:(?P<step>今|当|来|前)期|(?<![一-鿿])期(?=末))末?(?![待限間日])", opens="今 当 来 前 期")
def business_term(match: re.Match[str], scene: Scene) -> Reading:
    """今期, 来期, 期末: never exact, because each company closes its books when it likes."""
    today = scene.today
    return Reading(date(today.year + (today.month > 3) + STEPS.get(match["step"], 0), 3, 31), exact=False)


@rule(
    rf"(?:(?:{YEAR}度?|(?P<term>今|来)期)の?)?(?:(?P<half>[上下])半?期|第?(?P<quarter>[1-4一二三四])四半期|(?<![a-z0-9])(?P<q>[1-4])q(?![a-z0-9]))末?",
    opens=f"{YEAR_OPENERS} 上 下 第 三 四",
)
def part_of_a_fiscal_year(match: re.Match[str], scene: Scene) -> Reading:
    """下期, 来年度第1四半期"""
    today = scene.today
    quarters = {"上": 2, "下": 4}.get(match["half"]) or read_count(match["quarter"] or match["q"])
    month = 3 + 3 * quarters
    year = today.year - (today.month < 4) + STEPS[match["term"]] if match["term"] else fiscal_year_of(match, today)
    end = reckoning.month_end(year, month) if year else reckoning.nearest_month(today, (month - 1) % 12 + 1)
    return Reading(end, exact=False)


@rule(r"(今|来|次の?)四半期(末)?", opens="今 来 次")
def relative_quarter(match: re.Match[str], scene: Scene) -> Reading:
    return Reading(reckoning.quarter_end(scene.today, STEPS[match[1][0]]), exact=bool(match[2]))


@rule(
    rf"(?:{YEAR}の?|(?P<step>今|来|昨|この|初|晩)|(?<![一-鿿]))(?P<season>[春夏秋冬])"
    r"(?:先|口|頃|ごろ|(?=以降|まで|から|に|の|を|は|で|か|あたり|くらい|ぐらい|以後|前|明け|[、。~]|$))",
    opens=f"{YEAR_OPENERS} こ 初 晩 春 夏 秋 冬",
)
def season(match: re.Match[str], scene: Scene) -> Reading | None:
    """春頃, 来年の夏. Not the 初春の候 of a greeting."""
    if scene.after(match).startswith(("の候", "の折", "のみぎり")):
        return None
    month = reckoning.season_last_month(_SEASONS[match["season"]], scene.zone)
    step = STEPS.get(match["step"])
    year = year_of(match, scene.today) or (scene.today.year + step if step in (1, -1) else None)
    if year:
        return Reading(reckoning.month_end(year + (month == 2), month), exact=False)
    ahead = (month - scene.today.month) % 12
    months = ahead - 12 if ahead > 2 and looks_back(match, scene) else ahead
    return Reading(reckoning.month_end(scene.today.year, scene.today.month + months), exact=False)


@rule("|".join(_HOLIDAY_SEASON_ENDS), opens="年 gw ゴ お")
def after_the_holidays(match: re.Match[str], scene: Scene) -> Reading | None:
    """年明け, お盆明け"""
    if scene.before(match).endswith("年末"):
        return None
    return Reading(reckoning.nearest_day(scene.today, *_HOLIDAY_SEASON_ENDS[match[0]]), exact=False)


def _names_its_end(match: re.Match[str], scene: Scene) -> bool:
    return (bool(match["end"]) or match["within"] is not None) and not _ROUGHLY.match(scene.after(match))
