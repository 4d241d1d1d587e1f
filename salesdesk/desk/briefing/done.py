"""What was done for the person since the last working day began."""

from collections import defaultdict
from collections.abc import Iterator

from salesdesk.desk.briefing.day import Day
from salesdesk.desk.card_lists import CardList
from salesdesk.desk.items import Item
from salesdesk.records.base import DealId, stable_id
from salesdesk.records.changes import Change
from salesdesk.records.crm import Activity
from salesdesk.records.files import Instruction
from salesdesk.records.proposals import Kind

_WEIGHT = [Kind.STAGE, Kind.AMOUNT, Kind.CLOSE_DATE, Kind.HOLD, Kind.CONTACT, Kind.TASK, Kind.NEXT_STEP]
_WEIGHT += [Kind.DEAL, Kind.COMPANY, Kind.DOCUMENT, Kind.DRAFT, Kind.REMINDER, Kind.LESSON, Kind.SHARE, Kind.ACTIVITY]
_PLACES = {kind: place for place, kind in enumerate(_WEIGHT)}


def weight(change: Change) -> int:
    """Lowest for the change that a person would name first."""
    return _PLACES.get(change.kind, len(_WEIGHT))


def done(day: Day) -> Iterator[Item]:
    """One item for each source that caused more than its own log line, and one for all the others."""
    by_source: defaultdict[tuple[str, DealId | None], list[Change]] = defaultdict(list)
    for change in day.store.outlook.done_unasked(since=day.midnight(day.workday(-1))):
        if change.source and not _is_told_elsewhere(day, change):
            by_source[change.source, change.deal].append(change)
    logged = []
    for changes in (sorted(changes, key=weight) for changes in by_source.values()):
        if receipt := _receipt(day, changes):
            yield receipt
        elif weight(changes[0]) < _PLACES[Kind.DRAFT]:
            cards, quote = CardList(day.cards, changes), day.cards.quote(changes[0].evidence[0])
            reason = day.words("today.because", quote=" ".join(quote.text.split()), credit=quote.credit)
            title = day.cards.headline(changes[0])
            yield day.item("done", title, reason, changes[0].deal, subject=quote.source, cards=cards)
        else:
            logged += [change for change in changes if change.kind is Kind.ACTIVITY]
    if logged:
        cards = CardList(day.cards, logged)
        yield Item("logged", day.words("today.logged", count=len(cards)), day.words("today.logged_why"), cards=cards)


def _receipt(day: Day, changes: list[Change]) -> Item | None:
    """For minutes that were summed up."""
    if not (entry := next((Activity.model_validate(each.after) for each in changes if _sums_up(each)), None)):
        return None
    cards, summary = tuple(map(day.cards.of, changes)), " / ".join(entry.summary.splitlines())
    title, when = day.words("briefing.receipt", title=entry.title, count=len(cards)), day.context.when(entry.at)
    return day.item("done", title, summary, changes[0].deal, subject=changes[0].source, detail=when, cards=cards)


def _sums_up(change: Change) -> bool:
    entry = change.after if change.kind is Kind.ACTIVITY else None
    return isinstance(entry, dict) and entry["what"] in ("minutes", "meeting") and bool(entry.get("summary"))


def _is_told_elsewhere(day: Day, change: Change) -> bool:
    """A report that was made unasked has a line of its own, and a meeting's preparation has its check-in."""
    file = day.store.documents.get(change.place.id) if change.kind is Kind.DOCUMENT else None
    if not file:
        return False
    if file.purpose == "preparation" or (file.covers and change.run == stable_id("run", "ask", file.covers)):
        return True
    cause = day.store.sources.get(change.source)
    return bool(file.meeting) and not (cause and isinstance(cause.content, Instruction))
