"""What every part of one briefing works from, looked up once."""

from datetime import date, datetime, time
from typing import Any

from salesdesk.desk.briefing.stakes import Stakes
from salesdesk.desk.cards import Cards
from salesdesk.desk.context import Context
from salesdesk.desk.items import Item
from salesdesk.grammar.workdays import add_workdays
from salesdesk.records.base import DealId
from salesdesk.records.crm import Deal, Task


class Day:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.store = context.store
        self.words = context.words
        self.now = context.now
        self.today = self.now.date()
        self.deals = {deal.id: deal for deal in self.store.records.all(Deal)}
        self.cards = Cards(context, self.deals.values())
        others = self.store.links.of_others()
        self.my_deals = [deal for deal in self.deals.values() if deal.id not in others]
        self.my_tasks = [task for task in self.store.records.all(Task) if task.id not in others]
        self.stakes = Stakes(self.deals, self.today)

    def item(self, kind: str, title: str, reason: str, deal: DealId | None, **holds: Any) -> Item:
        return Item(kind, title, reason, deal, self.deals[deal].name if deal in self.deals else "", **holds)

    def named(self, day: date) -> str:
        return self.words.day(day, today=self.today)

    def date_of(self, moment: datetime) -> date:
        return moment.astimezone(self.now.tzinfo).date()

    def workday(self, count: int) -> date:
        return add_workdays(self.today, count, zone=self.context.me.timezone)

    def midnight(self, day: date) -> datetime:
        return datetime.combine(day, time(), self.now.tzinfo)
