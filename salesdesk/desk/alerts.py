"""What the top of Today says, so that silence always means that nothing happened."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from salesdesk.desk.accounts import AccountDesk
from salesdesk.desk.cards import Card, Cards
from salesdesk.desk.context import Context
from salesdesk.desk.crm import CrmDesk
from salesdesk.desk.items import Item
from salesdesk.desk.models import ModelDesk
from salesdesk.desk.safety import SafetyDesk
from salesdesk.records.base import storable
from salesdesk.records.changes import Status
from salesdesk.records.rules import CORRECTION_WINDOW
from salesdesk.trust.rules import withdrawal

_TOGETHER_FROM = 3
_WITHDRAWAL_SAID = timedelta(days=7)


def alerts(context: Context) -> Iterator[Item]:
    store, words = context.store, context.words
    if store.settings.paused:
        yield Item("paused", words("today.paused"), words("today.paused_why"))
    for failure in {failure.model_dump_json(): failure for failure in context.watchers.failures.values()}.values():
        yield Item("stopped", words("today.stopped"), words.note(failure))
    yield from SafetyDesk(context).alerts()
    yield from AccountDesk(context).alerts()
    yield from CrmDesk(context).alerts()
    yield from ModelDesk(context).alerts()
    for folder in context.me.watched_folders:
        if not Path(folder).is_dir():
            title = words("today.folder_missing", folder=folder)
            yield Item("folder_missing", title, words("today.folder_missing_why"), subject=folder)
    for path, problem in store.files.problems().items():
        yield Item(
            "unreadable",
            words("today.unreadable", file=storable(Path(path).name)),
            words.note(problem),
            subject=path,
        )
    for run in store.runs.failed():
        source = store.sources.get(getattr(run.job, "source", None))
        title = words("today.unreadable", file=source.content.title) if source else words("today.failed_run")
        yield Item("failed_run", title, words.note(run.problem) if run.problem else "", subject=run.id)
    yield from _unsettled(context)
    for version in store.rules.all_current():
        kind, withdrawn = version.rule.kind, withdrawal(store.rules.history(version.rule.kind))
        if withdrawn and context.now - withdrawn.at <= _WITHDRAWAL_SAID:
            why = words("today.withdrawn_why", count=withdrawn.rule.withdraw_after, window=CORRECTION_WINDOW)
            yield Item("withdrawn", words("today.withdrawn", kind=words(f"field.{kind}")), why, subject=kind)


def _unsettled(context: Context) -> Iterator[Item]:
    """One line for each cause: a CRM that refuses one activity refuses them all."""
    cards, words = Cards(context), context.words
    alike: defaultdict[tuple[Status, str], list[Card]] = defaultdict(list)
    for change in context.store.changes.having(Status.UNKNOWN, Status.FAILED):
        if change.evidence or change.status is Status.UNKNOWN:
            card = cards.of(change)
            alike[change.status, card.why].append(card)
    for (status, why), group in alike.items():
        if len(group) >= _TOGETHER_FROM:
            yield Item("unsettled", words(f"today.{status}_several", count=len(group)), why, cards=tuple(group))
            continue
        for card in group:
            title = words(f"today.{status}", what=card.headline)
            yield Item("unsettled", title, why, card.change.deal, card.deal_name, cards=(card,))
