"""The reports that the person has chosen to find ready. Each is an ordinary request, made in their name."""

from collections.abc import Iterator
from datetime import date, datetime

from salesdesk.day.report_days import days_due
from salesdesk.memory.reports import report_key
from salesdesk.records.asking import Plan, Pointer, WriteReport
from salesdesk.records.reports import SCHEDULED, monday_of
from salesdesk.records.work import Ask
from salesdesk.store import Store
from salesdesk.words import Words


def request_for(wanted: WriteReport, words: Words, *, today: date, deal_name: str = "") -> Ask:
    day = wanted.day or today
    named = words.day(monday_of(day) if wanted.report == "weekly" else day, today=today)
    text = words(f"reports.ask.{wanted.report}", day=named, deal=deal_name)
    return Ask(text=text, pointer=Pointer(deal=wanted.deal), plan=Plan(intents=(wanted,)))


def reports_due(store: Store, now: datetime) -> Iterator[tuple[Ask, str]]:
    """Each with a key that names its day or week, and so is the same in every time zone."""
    me = store.settings.profile
    today = me.day_of(now)
    for kind, since in store.settings.get(SCHEDULED, {}).items():
        for day in days_due(kind, me, now, since=date.fromisoformat(since)):
            wanted = WriteReport(report=kind, day=day)
            yield request_for(wanted, Words(me.language), today=today), report_key(wanted, today)
