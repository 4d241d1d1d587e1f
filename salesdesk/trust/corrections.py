"""What counts as a correction, and how corrections take a kind's automation away."""

import math
import re
from datetime import date, datetime, timedelta
from decimal import Decimal
from difflib import SequenceMatcher

from salesdesk.records.away import Reminder
from salesdesk.records.changes import Change, Status
from salesdesk.records.crm import Hold
from salesdesk.records.proposals import DEAL_FIELDS, Kind
from salesdesk.records.rules import CORRECTION_WINDOW
from salesdesk.records.sources import Source
from salesdesk.store import Store
from salesdesk.tokens import tokens

CORRECTION_PERIOD = timedelta(days=14)
_BLANK = re.compile(r"\[\[.*?\]\]", re.DOTALL)  # filling one in is no rewriting


def corrected_by(store: Store, edit: Change) -> Change | None:
    """The automatic change that a person's edit corrects, if it corrects one."""
    in_force = [change for change in store.changes.in_force(edit.place) if change.automatic]
    if not in_force or edit.evidence or edit.things_changed or _repeats_import(store, edit):
        return None
    change = in_force[-1]
    recent = edit.at - change.at <= CORRECTION_PERIOD
    counts = recent and not change.corrected_by and _alters(edit, change) and not is_spent(change, edit.at)
    if counts and change.kind is Kind.HOLD and _has_served(store, Hold.model_validate(change.after), edit.at):
        return None
    return change if counts and not _has_newer_evidence(store, edit, change) else None


def is_spent(change: Change, now: datetime) -> bool:
    """Whether it wrote a reminder whose alarm has rung. Clearing that away corrects nothing."""
    return change.kind is Kind.REMINDER and Reminder.model_validate(change.after).start <= now


def _has_served(store: Store, hold: Hold, now: datetime) -> bool:
    """Clearing a hold away is no correction once its meeting has begun, or the invitation to it has come."""
    events = store.sources.events(hold.start, hold.start + timedelta(minutes=1))
    parts = (part for e in events if e.placement and e.content.title != hold.title for part in e.placement.parts)
    return hold.start <= now or any(part.deal == hold.deal for part in parts)


def _repeats_import(store: Store, edit: Change) -> bool:
    """A cell that nobody has touched since the last import corrects nothing."""
    written = [change for change in store.changes.written(edit.place) if change.id != edit.id]
    imported = [written[0].before, *(change.after for change in written if change.by == "import")]
    return edit.by == "import" and edit.after == imported[-1]


def _alters(edit: Change, change: Change) -> bool:
    written, now = change.after, edit.after
    if not (isinstance(written, dict) and isinstance(now, dict)):
        return now != written and (edit.before == written or change.kind not in DEAL_FIELDS)
    if change.kind is Kind.DRAFT:
        old, new = tokens(_BLANK.sub("", str(written["body"]))), tokens(str(now["body"]))
        kept = sum(block.size for block in SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks())
        return kept * 2 < len(old)
    # Completing a task, or filling in what was left empty, changes nothing that was written.
    return any(value and now[field] != value for field, value in written.items())


def _has_newer_evidence(store: Store, edit: Change, change: Change) -> bool:
    for other in store.changes.about(change):
        credible = other.evidence and other.status is not Status.REJECTED
        if credible and other.stated > change.stated and other.after != change.after:
            return True
    sources = store.sources.of_deal(change.deal or "", until=edit.at, limit=20)
    newer = (source for source in sources if (source.at, store.sources.number(source.id)) > change.stated)
    return any(_bears_out(store, source, edit) for source in newer)


def _bears_out(store: Store, source: Source, edit: Change) -> bool:
    """Whether the source names the person's value, though the reader proposed nothing from it."""
    from salesdesk.grammar.amounts import find_amounts
    from salesdesk.grammar.dates import find_dates
    from salesdesk.grammar.times import find_times

    value = edit.after.get("due") if isinstance(edit.after, dict) else edit.after
    if edit.kind is Kind.AMOUNT and value:
        return Decimal(str(value)) in (amount.value for amount in find_amounts(source.text))
    if edit.kind is Kind.HOLD and edit.after:
        me = store.settings.profile
        start = Hold.model_validate(edit.after).start.astimezone(me.zone)
        return any(time.on(start.date(), zone=me.zone) == start for time in find_times(source.text, zone=me.timezone))
    if edit.kind in (Kind.CLOSE_DATE, Kind.TASK) and value:
        me = store.settings.profile
        days = find_dates(source.text, today=me.day_of(source.at), zone=me.timezone)
        return date.fromisoformat(str(value)) in (day.value for day in days)
    return edit.kind is Kind.NEXT_STEP


def withdraw_if_due(store: Store, kind: Kind, *, now: datetime) -> None:
    """Turns the kind to `ask` once enough of any twenty changes in a row under its rule have been corrected."""
    version = store.rules.current(kind)
    if not version or version.rule.mode != "auto":
        return
    marks = [corrected for _, corrected in store.changes.corrections(kind, from_version=version.number)]
    worst = max((sum(marks[start : start + CORRECTION_WINDOW]) for start, mark in enumerate(marks) if mark), default=0)
    if worst >= version.rule.withdraw_after:
        store.rules.add(version.rule.but(mode="ask"), cause="withdrawn", by=None, at=now)


def upper_bound(corrected: int, applied: int) -> float:
    """The top of the 95% Wilson interval: the worst true rate that the count makes plausible."""
    if not applied:
        return 1
    z, rate = 1.96, corrected / applied
    spread = z * math.sqrt(rate * (1 - rate) / applied + z**2 / (4 * applied**2))
    return min(1, (rate + z**2 / (2 * applied) + spread) / (1 + z**2 / applied))
