"""What is worth a notification. Each thing is given once, and outside working hours it waits."""

from datetime import date, datetime, timedelta

from salesdesk.desk.cards import Cards
from salesdesk.desk.context import Context
from salesdesk.desk.meetings import MeetingDesk
from salesdesk.records.changes import Status
from salesdesk.records.crm import Deal
from salesdesk.trust.questions import in_working_hours, is_on_today

Notice = tuple[str, str]  # a title and a text

_ZONES_APART = timedelta(days=2)  # the most by which two places' dates differ
_IN_STEP = timedelta(minutes=10)
_PATIENCE = timedelta(minutes=3)


class Notices:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store
        self._waiting: tuple[date, datetime] | None = None  # for which morning, and since when

    def take_morning(self) -> bool:
        """True once each business day. After a sleep it first waits a little for the night's mail to be read."""
        now, last = self._context.now, self._store.settings.get("briefed_on")
        today = now.date()
        # Travel may turn the date back. One that is further ahead came from a wrong clock, and silences nothing.
        if (last and today <= date.fromisoformat(last) <= today + _ZONES_APART) or not self._is_at_work():
            return False
        if not self._store.records.all(Deal):
            return False
        if not self._waiting or self._waiting[0] != today:
            self._waiting = today, now
        if self._is_catching_up(now) and now - self._waiting[1] < _PATIENCE:
            return False
        self._store.settings.set("briefed_on", today.isoformat())
        return True

    def check_in(self) -> Notice | None:
        """One that was put off, or whose meeting has moved, is given again."""
        if not self._is_at_work():
            return None
        told = self._store.settings.get("check_ins_announced", [])
        cards = {
            f"{card.id} {(card.check_in.later_until or card.check_in.at).timestamp()}": card
            for card in MeetingDesk(self._context).check_ins()
        }
        if not (fresh := [mark for mark in cards if mark not in told]):
            return None
        self._store.settings.set("check_ins_announced", [*(mark for mark in told if mark in cards), fresh[0]])
        card = cards[fresh[0]]
        point = self._context.words("briefing.one_point", point=card.point) if card.check_in.point else card.point
        return card.title, "\n".join([card.done, point, card.unanswered])

    def questions(self) -> Notice | None:
        store, now = self._store, self._context.clock()
        questions = [change for change in store.changes.having(Status.ASKED) if is_on_today(change, now)]
        marks = {f"{question.id} {question.later_until}": question for question in questions}
        announced = set(store.settings.get("announced", []))
        fresh = [question for mark, question in marks.items() if mark not in announced]
        if not fresh or not self._is_at_work():
            return None
        store.settings.set("announced", list(marks))
        card, words = Cards(self._context).of(fresh[-1]), self._context.words
        text = words("today.on_deal", deal=card.deal_name, what=card.headline)
        return words("today.announcement", count=len(fresh)), text

    def _is_at_work(self) -> bool:
        return in_working_hours(self._context.me, self._context.clock())

    def _is_catching_up(self, now: datetime) -> bool:
        healths = (self._store.accounts.health(account.id) for account in self._store.accounts.all())
        behind = any(not (each and each.last_success and now - each.last_success < _IN_STEP) for each in healths)
        return behind or bool(self._store.runs.count_due(now))
