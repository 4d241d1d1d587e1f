"""When a question is shown, and when it stops being worth asking."""

from datetime import datetime, time

from salesdesk.grammar.workdays import add_workdays, is_workday
from salesdesk.records.away import Reminder
from salesdesk.records.base import note
from salesdesk.records.changes import Change, Status
from salesdesk.records.crm import Hold
from salesdesk.records.files import Event
from salesdesk.records.profile import Profile
from salesdesk.records.proposals import Kind
from salesdesk.store import Store
from salesdesk.trust.precedence import overtakes

WORKDAYS_TO_ANSWER = 5


def deadline_of(question: Change, me: Profile, now: datetime) -> datetime:
    """When an unanswered question leaves Today. What it asks about stays as it is, and it can still be answered.

    A hold is not worth asking about once its meeting has begun, nor a reminder once it is over.
    """
    usual = _workday(me, now, WORKDAYS_TO_ANSWER, me.day_ends)
    if question.kind is Kind.REMINDER:
        return min(usual, Reminder.model_validate(question.after).end)
    return min(usual, Hold.model_validate(question.after).start) if question.kind is Kind.HOLD else usual


def needed_until(store: Store, question: Change) -> datetime | None:
    """The end of the meeting that a document prepares for, if it is still to come."""
    file = store.documents.get(question.place.id) if question.kind is Kind.DOCUMENT else None
    if not file or not file.meeting:
        return None
    entry = store.sources.get(file.meeting)
    meeting = entry.content if entry else store.records.get(Hold, file.meeting)
    return meeting.end if isinstance(meeting, Event | Hold) and meeting.end > question.at else None


def put_off(question: Change, me: Profile, now: datetime) -> Change:
    morning = _workday(me, now, 1, me.day_starts)
    return question.but(later_until=morning, deadline=deadline_of(question, me, morning))


def is_on_today(question: Change, now: datetime) -> bool:
    """A proposed lesson waits in the playbook."""
    return question.kind is not Kind.LESSON and is_in_time(question, now)


def is_in_time(question: Change, now: datetime) -> bool:
    return (question.later_until or now) <= now <= (question.deadline or now)


def in_working_hours(me: Profile, now: datetime) -> bool:
    local = now.astimezone(me.zone)
    return me.day_starts <= local.time() < me.day_ends and is_workday(local.date(), zone=me.timezone)


def replace_stale(store: Store, newer: Change) -> None:
    """Takes back the open questions that a statement or an edit has overtaken."""
    if newer.by == "import" and newer.before == newer.after:
        return
    for question in store.changes.about(newer):
        if question.status is Status.ASKED and overtakes(newer, question):
            why = "why.newer_evidence" if newer.evidence else "why.newer_edit"
            store.changes.save(question.but(status=Status.REPLACED, reason=note(why)))


def _workday(me: Profile, now: datetime, count: int, at: time) -> datetime:
    day = add_workdays(me.day_of(now), count, zone=me.timezone)
    return datetime.combine(day, at, me.zone)
