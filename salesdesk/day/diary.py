"""The free slots of the person's calendar, for a meeting of one length."""

from collections.abc import Collection
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from salesdesk.day.limits import AFTERNOON, NOON, Limits
from salesdesk.grammar.workdays import is_workday
from salesdesk.records.sources import Situation

_KNOWN_DAYS = 58  # `Situation.busy` reaches two months
_STEP = timedelta(minutes=30)
_MARGIN = timedelta(minutes=30)  # kept clear of other entries
_LIKED = (time(10), time(14), time(16))  # a good hour for each slot that we propose


class Slot(NamedTuple):
    start: datetime
    end: datetime

    def overlaps(self, other: "Slot") -> bool:
        return self.start < other.end and other.start < self.end


class Diary:
    def __init__(self, situation: Situation, *, now: datetime, length: timedelta) -> None:
        self._me = situation.me
        self._busy = situation.busy or ()
        self._now = now
        self.length = length
        self.last_day = situation.source.at.date() + timedelta(days=_KNOWN_DAYS)

    def at(self, day: date, clock: time) -> datetime:
        return datetime.combine(day, clock, self._me.zone)

    def accept(self, windows: Collection[Slot]) -> list[Slot]:
        """A slot in each offered window that has one. Those close to another entry count only if no other is free."""
        for margin in (_MARGIN, timedelta()):
            slots = (self._best_within(window, near=_LIKED[0], margin=margin, offered=True) for window in windows)
            if free := set(filter(None, slots)):
                return sorted(free)
        return []

    def propose(self, first: date, last: date, limits: Limits, *, without: Collection[date]) -> list[Slot]:
        """Three slots at different hours, on different days where there are enough."""
        weekdays = limits.wanted or set(range(7)) - limits.barred
        days = [d for d in days_from(first, min(last, self.last_day)) if d.weekday() in weekdays and d not in without]
        slots: list[Slot] = []
        for day in days * len(_LIKED):
            window = Slot(self.at(day, limits.opens), self.at(day, limits.closes))
            slot = self._best_within(window, near=_LIKED[len(slots)], margin=_MARGIN, offered=False)
            if slot and not any(map(slot.overlaps, slots)):
                slots.append(slot)
            if len(slots) == len(_LIKED):
                break
        return sorted(slots)

    def _best_within(self, window: Slot, *, near: time, margin: timedelta, offered: bool) -> Slot | None:
        """The free slot that is nearest a good hour. Lunch is taken only if the window holds nothing else."""
        day, room = window.start.date(), window.end - window.start
        length = min(self.length, room) if offered else self.length
        if length <= timedelta():
            return None
        starts = (window.start + _STEP * step for step in range((room - length) // _STEP + 1))
        slots = [Slot(start, start + length) for start in starts]
        if len(slots) > 1:
            lunch = Slot(self.at(day, NOON), self.at(day, AFTERNOON))
            slots = [slot for slot in slots if not slot.overlaps(lunch)]
        free = (slot for slot in slots if self._is_free(slot, margin=margin, offered=offered))
        return min(free, key=lambda slot: abs(slot.start - self.at(day, near)), default=None)

    def _is_free(self, slot: Slot, *, margin: timedelta, offered: bool) -> bool:
        """An entry with this customer at the very time they name is their invitation, and no clash."""
        me, day = self._me, slot.start.date()
        if slot.start <= self._now or not is_workday(day, zone=me.timezone):
            return False
        if slot.start < self.at(day, me.day_starts) or slot.end > self.at(day, me.day_ends):
            return False
        others = (each for each in self._busy if not (offered and each.with_them and each.start == slot.start))
        return not any(slot.overlaps(Slot(each.start - margin, each.end + margin)) for each in others)


def days_from(first: date, last: date) -> list[date]:
    """Both are included."""
    return [first + timedelta(days=count) for count in range((last - first).days + 1)]
