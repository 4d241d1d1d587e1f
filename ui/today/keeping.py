"""Keeps Today for the next start."""

from collections.abc import Iterator
from datetime import datetime, time, timedelta

from salesdesk import __version__
from salesdesk.desk.briefing import Briefing
from salesdesk.desk.items import Item
from salesdesk.home import keep_today
from salesdesk.words import catalogue
from ui.session import Session
from ui.today.entries import entries_for, heading_of, unfolded_among
from ui.today.faces import FacedRow
from ui.today.kept import Kept, KeptDay, KeptLine, kept_line

_MORNINGS = 4  # as far as the end of a long weekend
_LINES = 14  # of each section: more than the window has room for as it opens


def keep(session: Session) -> None:
    """As it stands, and as it will on the next few mornings if nothing happens."""
    me, now = session.desk.settings.profile, session.desk.settings.now
    days = (now.date() + timedelta(days=ahead + 1) for ahead in range(_MORNINGS))
    moments = (now, *(datetime.combine(day, me.day_starts, me.zone) for day in days))
    briefings = (session.desk.today.briefing_at(moment) for moment in moments)
    kept = [_day(session, briefing, since=now) for briefing in briefings if not briefing.is_empty]
    keep_today(session.desk.home, Kept(__version__, me.theme, me.language, catalogue(me.language), kept))


def _day(session: Session, briefing: Briefing, *, since: datetime) -> KeptDay:
    words, midnight = session.words, datetime.combine(briefing.date, time(), since.tzinfo)
    mark = words("ui.today.kept", when=words.moment(since, today=briefing.date))
    sections = {str(name): (len(items), list(_lines(session, items))) for name, items in briefing.sections.items()}
    ends = midnight + timedelta(days=1)
    return KeptDay(midnight.timestamp(), ends.timestamp(), mark, heading_of(briefing, words), sections)


def _lines(session: Session, items: list[Item]) -> Iterator[KeptLine]:
    for key, _, build in entries_for(session, items[:_LINES], unfolded_among(items, ""), unfold=lambda _: None):
        row = build()
        assert isinstance(row, FacedRow)
        yield kept_line(str(key), row)
        row.deleteLater()
