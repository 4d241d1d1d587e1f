"""The days that a report covers, and when one is made unasked."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta

from salesdesk.grammar.workdays import add_workdays, is_workday
from salesdesk.records.profile import Profile
from salesdesk.records.reports import ReportKind, monday_of

_BEFORE_THE_END = timedelta(minutes=30)
_CAUGHT_UP = 7  # days, after a sleep


def span_of(kind: ReportKind, day: date, me: Profile) -> tuple[date, date, date]:
    """Its first day, its last, and the last whose plans it gives. A week runs from Monday to Sunday."""
    if kind == "weekly":
        return monday_of(day), monday_of(day) + timedelta(days=6), monday_of(day) + timedelta(days=13)
    return day, day, add_workdays(day, 1, zone=me.timezone)


def days_due(kind: ReportKind, me: Profile, now: datetime, *, since: date) -> Iterator[date]:
    """Oldest first: the business days, or each week's last, that have all but ended."""
    today = me.day_of(now)
    for day in (today - timedelta(days=back) for back in range(_CAUGHT_UP, -1, -1)):
        has_come = day >= since and datetime.combine(day, me.day_ends, me.zone) - _BEFORE_THE_END <= now
        ends_the_week = monday_of(add_workdays(day, 1, zone=me.timezone)) != monday_of(day)
        if has_come and is_workday(day, zone=me.timezone) and (kind == "daily" or ends_the_week):
            yield day
