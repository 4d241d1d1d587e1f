"""When each reminder rings, and what it says."""

import re
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from salesdesk.day.timing import CARD_AHEAD, begins
from salesdesk.grammar.workdays import add_workdays, is_workday
from salesdesk.records.away import LONGEST_TEXT, LONGEST_TITLE
from salesdesk.records.meetings import CheckIn, Meeting
from salesdesk.records.preparation import MeetingCard
from salesdesk.records.profile import Profile
from salesdesk.words import Words

LENGTH = CARD_AHEAD
_TIME_TO_ANSWER = timedelta(hours=1)
_TIME_TO_SYNC = timedelta(minutes=5)  # a phone rings no alarm that has passed when it learns of it
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
_ROOM_FOR_STAMP = 100


class Notice(NamedTuple):
    title: str
    start: datetime
    text: str


def of_card(card: MeetingCard, meeting: Meeting, me: Profile) -> Notice:
    """It ends as the meeting begins."""
    title = Words(me.language)("away.title.card", title=card.title)
    return _notice(title, begins(meeting, me) - LENGTH, card.text.rpartition("\n")[0], me, card.as_of)


def of_check_in(check_in: CheckIn, customer: str, me: Profile, now: datetime) -> Notice:
    """It rings an hour before its deadline, or when it comes back after "later"."""
    words, point = Words(me.language), check_in.point
    start, deadline = (_moment(each, me) for each in (begins(check_in.meeting, me), check_in.deadline))
    lines = [
        words("away.check_in.prepared", title=check_in.meeting.title or customer, when=start),
        *((point.text, point.why) if point else (words("meetings.no_point"),)),
        words("meetings.unanswered", when=deadline),
        words("away.check_in.how", customer=customer),
    ]
    rings = check_in.later_until or max(check_in.deadline - _TIME_TO_ANSWER, check_in.at + _TIME_TO_SYNC)
    return _notice(words("away.title.check_in", customer=customer), rings, "\n".join(filter(None, lines)), me, now)


def of_briefing(text: str, day: date, me: Profile, now: datetime) -> Notice:
    return _notice(Words(me.language)("away.title.briefing"), morning_of(day, me), text, me, now)


def morning_of(day: date, me: Profile) -> datetime:
    return datetime.combine(day, me.day_starts, me.zone)


def next_morning(me: Profile, now: datetime) -> date:
    """The next working day that has not begun."""
    today = me.day_of(now)
    if is_workday(today, zone=me.timezone) and now < morning_of(today, me):
        return today
    return add_workdays(today, 1, zone=me.timezone)


def _notice(title: str, start: datetime, text: str, me: Profile, now: datetime) -> Notice:
    """As every calendar keeps it, so that what is read back is what was written."""
    stamp = Words(me.language)("preparation.card.as_of", moment=_moment(now, me))
    title = " ".join(_UNPRINTABLE.sub(" ", title).split())[:LONGEST_TITLE].strip()
    text = _UNPRINTABLE.sub(" ", text).strip()[: LONGEST_TEXT - _ROOM_FOR_STAMP]
    return Notice(title, start.astimezone(UTC).replace(second=0, microsecond=0), f"{text}\n\n{stamp}")


def _moment(moment: datetime, me: Profile) -> str:
    local = moment.astimezone(me.zone)
    return Words(me.language).moment(local, today=local.date())
