"""When a meeting is prepared, until when its check-in waits, and when its card is shown."""

from datetime import datetime, timedelta

from salesdesk.grammar.workdays import add_workdays, is_workday
from salesdesk.records.meetings import CheckIn, Meeting
from salesdesk.records.profile import Profile

CARD_AHEAD = timedelta(minutes=5)
_CARD_AFTER = timedelta(minutes=15)  # a laptop that is opened in the meeting room still shows it
_TIME_TO_LOOK = timedelta(hours=1)
_PUT_OFF = timedelta(hours=2)
_LAST_CALL = timedelta(minutes=30)
_TIME_FOR_MINUTES = timedelta(hours=1)
_LINE_WORKDAYS = 3


def prepared_from(meeting: Meeting, me: Profile) -> datetime:
    """The start of the business day before."""
    day = add_workdays(me.day_of(meeting.start), -1, zone=me.timezone)
    return datetime.combine(day, me.day_starts, me.zone)


def check_in_deadline(meeting: Meeting, me: Profile, now: datetime) -> datetime:
    """The end of the business day before; for a meeting that came up later, shortly before it begins."""
    usual = datetime.combine(prepared_from(meeting, me).date(), me.day_ends, me.zone)
    latest = begins(meeting, me) - CARD_AHEAD
    return min(usual, latest) if now + _TIME_TO_LOOK <= usual else latest


def put_off(check_in: CheckIn, now: datetime) -> datetime:
    """It comes back in two hours, or in time for its deadline; close to that it does not come back."""
    last_call = check_in.deadline - _LAST_CALL
    return min(now + _PUT_OFF, last_call) if now < last_call else check_in.deadline


def begins(meeting: Meeting, me: Profile) -> datetime:
    """An all-day visit begins with the working day."""
    day = me.day_of(meeting.start)
    return datetime.combine(day, me.day_starts, me.zone) if meeting.all_day else meeting.start


def is_card_due(meeting: Meeting, me: Profile, now: datetime) -> bool:
    start = begins(meeting, me)
    return start - CARD_AHEAD <= now < min(start + _CARD_AFTER, meeting.end)


def line_wanted(meeting: Meeting, me: Profile, now: datetime) -> bool:
    """From the first working moment an hour after its end, until the third business day after it is over."""
    due = (meeting.end + _TIME_FOR_MINUTES).astimezone(me.zone)
    day = due.date()
    if due.time() >= me.day_ends or not is_workday(day, zone=me.timezone):
        day = add_workdays(day, 1, zone=me.timezone)
    last = add_workdays(me.day_of(meeting.start), _LINE_WORKDAYS, zone=me.timezone)
    opens = max(due, datetime.combine(day, me.day_starts, me.zone))
    return opens <= now < datetime.combine(max(last, day), me.day_ends, me.zone)
