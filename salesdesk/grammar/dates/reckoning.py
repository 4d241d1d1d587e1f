"""Calendar arithmetic that both languages share. Weeks start on Monday, which is weekday 0."""

from calendar import monthrange
from contextlib import suppress
from datetime import date, timedelta

from salesdesk.grammar.workdays import add_workdays, country_of

MONDAY, TUESDAY, WEDNESDAY, THURSDAY, FRIDAY, SATURDAY, SUNDAY = range(7)

# Business mail looks ahead: a yearless date is taken to be past only when it is this many times nearer than the next.
_LEAN = 3
_SURELY_THIS_YEAR = 60

_FISCAL_YEAR_ENDS = {"JP": 3, "IN": 3, "NZ": 3, "AU": 6}
_SOUTHERN = {"AU", "NZ", "ZA", "AR", "CL", "BR"}
_SEASON_ENDS = {"spring": 5, "summer": 8, "autumn": 11, "winter": 2}


def month_end(year: int, month: int) -> date:
    """The month may run past 12 or below 1, into the years either side."""
    year, month = year + (month - 1) // 12, (month - 1) % 12 + 1
    return date(year, month, monthrange(year, month)[1])


def add_months(day: date, count: int) -> date:
    end = month_end(day.year, day.month + count)
    return end.replace(day=min(day.day, end.day))


def in_week(day: date, weeks: int, weekday: int) -> date:
    """A weekday of the week that is `weeks` after the one holding `day`."""
    return day + timedelta(days=7 * weeks + weekday - day.weekday())


def weekday_beside(earlier: date, weekday: int, *, today: date) -> date:
    """The Wednesday of "next Tuesday or Wednesday": in the same week, unless that one alone is past."""
    day = in_week(earlier, 0, weekday)
    return day + timedelta(days=7) if day < today <= earlier else day


def week_end(today: date, weeks: int) -> date:
    """Friday, or Sunday when this week's Friday is already gone."""
    return in_week(today, weeks, SUNDAY if weeks == 0 and today.weekday() > FRIDAY else FRIDAY)


def coming(today: date, weekday: int) -> date:
    return today + timedelta(days=(weekday - today.weekday() - 1) % 7 + 1)


def most_recent(today: date, weekday: int) -> date:
    return today - timedelta(days=(today.weekday() - weekday - 1) % 7 + 1)


def nth_weekday(end: date, nth: int, weekday: int) -> date:
    """The `nth` such weekday of the month that ends on `end`; -1 is the last. ValueError if it has none."""
    if nth < 0:
        return most_recent(end + timedelta(days=1), weekday)
    return end.replace(day=(weekday - end.replace(day=1).weekday()) % 7 + 1 + 7 * (nth - 1))


def nth_workday(end: date, nth: int, zone: str) -> date:
    """The `nth` working day of the month that ends on `end`; -1 is the last."""
    return add_workdays(end + timedelta(days=1 if nth < 0 else -end.day), nth, zone=zone)


def remoteness(day: date, today: date, *, past: bool = False) -> int:
    """How unlikely it is that a date without its year means this day. A past tense removes the lean ahead."""
    ahead = (day - today).days
    return abs(ahead) * (_LEAN if ahead < 0 and not past else 1)


def nearest_day(today: date, month: int, day: int, *, weekday: int | None = None, past: bool = False) -> date:
    """The likeliest year's such day. A weekday picks the year, unless it is more likely a slip of the pen."""
    candidates = []
    for year in (today.year - 1, today.year, today.year + 1):
        with suppress(ValueError):
            candidates.append(date(year, month, day))
    likeliest = min(candidates, key=lambda candidate: remoteness(candidate, today, past=past))
    if abs((likeliest - today).days) <= _SURELY_THIS_YEAR:
        return likeliest
    return next((c for c in candidates if c.weekday() == weekday and abs((c - today).days) < 366), likeliest)


def nearest_month(today: date, month: int, *, past: bool = False) -> date:
    """The last day of the likeliest year's such month."""
    if month not in range(1, 13):
        raise ValueError(month)
    ahead = (month - today.month) % 12
    is_behind = ahead > (3 if past else 9)
    return month_end(today.year, today.month + ahead - 12 * is_behind)


def nearest_day_of_month(today: date, day: int, *, weekday: int | None = None, past: bool = False) -> date:
    """The next such day of a month, today included, or the latest if `past`. A weekday picks the month."""
    ends = [month_end(today.year, today.month + months) for months in (-1, 0, 1, 2)]
    candidates = [end.replace(day=day) for end in ends if day <= end.day]
    near = [c for c in candidates if c.weekday() == weekday and -21 < (c - today).days < 50]
    return min(near or candidates, key=lambda c: (c != today and (c < today) != past, abs((c - today).days)))


def day_following(earlier: date, day: int) -> date:
    """The 5日 of 2月3日から5日: in the same month, unless the list has clearly run into the next."""
    return month_end(earlier.year, earlier.month + (earlier.day - day > 15)).replace(day=day)


def quarter_end(today: date, quarters: int = 0) -> date:
    return month_end(today.year, (today.month + 2) // 3 * 3 + 3 * quarters)


def fiscal_year_end(today: date, years: int, zone: str) -> date:
    """By the commonest fiscal year of the zone's country."""
    month = _FISCAL_YEAR_ENDS.get(country_of(zone) or "", 12)
    return month_end(today.year + (today.month > month) + years, month)


def season_last_month(season: str, zone: str) -> int:
    return (_SEASON_ENDS[season] + 6 * (country_of(zone) in _SOUTHERN) - 1) % 12 + 1


def full_year(year: int) -> int:
    return year if year > 99 else year + (2000 if year < 70 else 1900)
