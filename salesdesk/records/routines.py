"""Routines: the person's own sentence, saved to run unattended on a schedule or an event."""

from datetime import date, time
from typing import Literal, get_args

from pydantic import AwareDatetime

from salesdesk.records.asking import Pointer
from salesdesk.records.base import Note, Record, RunId

RUNS_A_DAY = 20  # that events may start of one routine
FAILURES_IN_A_ROW = 3  # after which it pauses itself

Days = Literal["business_day", "weekday", "month_day", "last_business_day"]
Happening = Literal["mail", "minutes", "stage", "amount"]
Ending = Literal["done", "failed", "cancelled", "capped"]
DAYS: tuple[Days, ...] = get_args(Days)
HAPPENINGS: tuple[Happening, ...] = get_args(Happening)


class Schedule(Record):
    days: Days
    at: time  # in whichever zone the person is by then
    day: int = 0  # of the week, from 0 for Monday; or of the month, from 1


class Consent(Record):
    at: AwareDatetime
    sentence: str  # it holds for this one only
    terms: str  # as they were shown


class Routine(Record):
    id: str
    text: str
    pointer: Pointer  # where it names a deal, only that deal's events count
    when: Schedule | Happening
    consent: Consent
    since: AwareDatetime  # when it was saved or last resumed; nothing earlier starts it
    through: date  # the last day whose scheduled turn is dealt with
    cursor: int = 0  # the last run, or outcome in the ledger, that has been looked at for events
    paused: bool = False
    stopped_by: Note | None = None  # why it has paused itself
    failures: int = 0

    @property
    def has_consent(self) -> bool:
        return self.consent.sentence == self.text


class Turn(Record):
    """One occasion of a routine. There is never a second turn for the same one."""

    routine: str
    occasion: str
    at: AwareDatetime
    cause: Literal["schedule", "hand"] | Happening
    run: RunId | None = None  # empty if the day's cap was reached
    ending: Ending | None = None
    ended_at: AwareDatetime | None = None
