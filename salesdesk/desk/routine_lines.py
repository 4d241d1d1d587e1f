"""What routines say on Today. A run that found nothing to say or do has no line."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, time

from salesdesk.desk.asking import AskDesk, Report
from salesdesk.desk.context import Context
from salesdesk.desk.items import Item
from salesdesk.grammar.workdays import add_workdays
from salesdesk.records.changes import Status
from salesdesk.records.crm import Deal
from salesdesk.records.routines import RUNS_A_DAY, Turn
from salesdesk.tokens import shortened
from salesdesk.words import Words

QUOTED = 60  # characters of the sentence


def last_workday_began(context: Context) -> datetime:
    """Midnight before the last working day. Today tells of what was done unattended since then."""
    day = add_workdays(context.now.date(), -1, zone=context.me.timezone)
    return datetime.combine(day, time(), context.me.zone)


def gist(report: Report, words: Words) -> str:
    """What came of a run, in a line. Empty if it found nothing to say or do."""
    remarks = [remark.text for remark in report.remarks if remark.text != words("asking.all_agrees")]
    if any(card.change.status not in (Status.REJECTED, Status.SKIPPED) for card in report.cards):
        return report.summary
    said = [report.answer] if report.answer.strip() else remarks[:1]
    return " ".join(" ".join(said).split())


class RoutineLines:
    """Of the turns that have ended since the last working day began."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store
        self._words = context.words
        self._turns = self._store.routines.ended_since(last_workday_began(context))
        self.done: list[Item] = []
        self.needs_me: list[Item] = []
        self._sort_results()

    def alerts(self) -> Iterator[Item]:
        words, capped = self._words, Counter(turn.routine for turn in self._turns if turn.ending == "capped")
        for routine in self._store.routines.all():
            request = shortened(routine.text, QUOTED)
            if routine.stopped_by:
                title = words("routines.today.stopped", request=request)
                yield Item("routine_stopped", title, words.note(routine.stopped_by), subject=routine.id)
            elif count := capped[routine.id]:
                title = words("routines.today.capped", request=request, cap=RUNS_A_DAY)
                yield Item("routine_capped", title, words("routines.today.capped_why", count=count), subject=routine.id)

    def _sort_results(self) -> None:
        """A later run on the same thing replaces an earlier one's answer or failure, but not its changes."""
        asking, seen = AskDesk(self._context), set()
        for turn in self._turns:
            if not turn.run or turn.ending == "cancelled":
                continue
            report = asking.report(turn.run)
            is_latest = (about := (turn.routine, report.asked.pointer)) not in seen
            seen.add(about)
            routine, item = self._store.routines.get(turn.routine), self._item(turn, report)
            if turn.ending == "failed" or report.state == "question":
                if item.cards or (is_latest and routine and not routine.paused):
                    self.needs_me.append(item)
            elif item.cards or (is_latest and item.title and (report.answer or not report.cards)):
                self.done.append(item)  # its questions have lines of their own

    def _item(self, turn: Turn, report: Report) -> Item:
        words, title = self._words, gist(report, self._words)
        applied = tuple(card for card in report.cards if card.change.status is Status.APPLIED)
        changed = {card.change.deal for card in applied}
        about = report.asked.pointer.deal or (changed.pop() if len(changed) == 1 else None)
        deal = self._store.records.get(Deal, about or "")
        why = "failed" if turn.ending == "failed" else turn.cause
        reason = words(
            f"routines.today.why.{why}", request=shortened(report.asked.text, QUOTED), when=self._context.when(turn.at)
        )
        title = title or (words("asking.summary.nothing") if turn.ending == "failed" else "")
        id_, name = (deal.id, deal.name) if deal else (None, "")
        return Item("routine", title, reason, id_, name, subject=report.run, cards=applied)
