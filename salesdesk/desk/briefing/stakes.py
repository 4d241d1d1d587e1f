"""How much is at stake in a line: what it is, times its deal's size and stage, times how soon or late it is.

The weights are a judgement, not a measurement. docs/briefing.md states them.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from math import sqrt

from salesdesk.desk.items import Item
from salesdesk.records.base import DealId
from salesdesk.records.changes import Change
from salesdesk.records.crm import Deal, Stage
from salesdesk.records.proposals import Kind

_OF_LINE = {
    "mailed": 4,
    "mailed_answer": 4,
    "debrief": 4,
    "check_in": 3,
    "offer": 3,
    "report": 4,
    "task": 2,
    "reply": 2,
    "routine": 2,
    "draft": 1.5,
    "logged": 0,
}
_OF_CHANGE = {Kind.STAGE: 5, Kind.AMOUNT: 4, Kind.CLOSE_DATE: 3, Kind.HOLD: 2}
_ABOUT_CHANGES = ("question", "questions", "catch_up", "done")
_OF_STAGE = {Stage.PROSPECT: 0.6, Stage.QUALIFIED: 0.8, Stage.NEGOTIATION: 1.25, Stage.LOST: 0.3}
_CLOSING_DAYS, _CLOSING = 14, 1.25
_LATEST = 10  # days, past which being later adds nothing
_UNKNOWN_SIZE = 0.25


class Stakes:
    def __init__(self, deals: Mapping[DealId, Deal], today: date) -> None:
        self._deals = deals
        self._today = today
        self._worths: dict[DealId | None, float] = {}
        self._amounts: defaultdict[str, list[Decimal]] = defaultdict(list)
        for deal in deals.values():
            if deal.amount and not deal.stage.closed:
                self._amounts[deal.currency].append(deal.amount)
        for amounts in self._amounts.values():
            amounts.sort()

    def ranked(self, items: Iterable[Item]) -> list[Item]:
        """Most at stake first, after the check-ins that have a point: those go ahead unanswered within hours."""
        return sorted(items, key=lambda item: (not (item.check_in and item.check_in.check_in.point), -self._of(item)))

    def _of(self, item: Item) -> float:
        if item.kind in _ABOUT_CHANGES and item.cards:
            weight = max(map(self._of_change, item.changes))
            weight *= 1 if item.kind == "done" else sqrt(len(item.cards))
        else:
            weight = _OF_LINE.get(item.kind, 1) * self._worth(item.deal)
        late = (self._today - item.due).days if item.due else 0
        return weight * (1 + min(late, _LATEST) / _LATEST if late >= 0 else 0.5)

    def _of_change(self, change: Change) -> float:
        return _OF_CHANGE.get(change.kind, 1) * self._worth(change.deal)

    def _worth(self, id_: DealId | None) -> float:
        if id_ not in self._worths:
            self._worths[id_] = self._worth_of(id_)
        return self._worths[id_]

    def _worth_of(self, id_: DealId | None) -> float:
        if not (deal := self._deals.get(id_) if id_ else None):
            return 1
        closing = deal.close_date and not deal.stage.closed and (deal.close_date - self._today).days <= _CLOSING_DAYS
        return (1 + 2 * self._size(deal)) * _OF_STAGE.get(deal.stage, 1) * (_CLOSING if closing else 1)

    def _size(self, deal: Deal) -> float:
        """From 0 to 1: its place among the open deals in its own currency, so that no exchange rate is needed."""
        if not deal.amount:
            return _UNKNOWN_SIZE
        amounts = self._amounts[deal.currency]
        place = (bisect_left(amounts, deal.amount) + bisect_right(amounts, deal.amount)) / 2
        return (place + 0.5) / (len(amounts) + 1)
