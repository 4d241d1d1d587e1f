"""Saving a request to run on a schedule or an event. Without the person's consent nothing is saved or run."""

import uuid
from dataclasses import dataclass
from datetime import datetime

from salesdesk.desk.asking import AskDesk, Report, checked
from salesdesk.desk.context import Context
from salesdesk.desk.routine_lines import gist
from salesdesk.loop.schedules import next_turn
from salesdesk.records.asking import Pointer
from salesdesk.records.crm import Deal
from salesdesk.records.errors import Problem, WrongCall
from salesdesk.records.policy import refuse
from salesdesk.records.routines import RUNS_A_DAY, Consent, Happening, Routine, Schedule, Turn
from salesdesk.records.work import Ask

_DAY_RANGES = {"weekday": range(7), "month_day": range(1, 32)}


@dataclass(frozen=True)
class RoutineCard:
    routine: Routine
    when: str  # Every business day at 8:00 AM
    deal_name: str
    status: str  # when it runs next, or why it does not
    next_at: datetime | None
    last: Report | None
    last_at: datetime | None
    result: str  # of the last run, in a line


class RoutineDesk:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store
        self._turns = context.watchers.turns
        self._asking = AskDesk(context)

    @property
    def terms(self) -> str:
        """What consent is given to. Show it before asking."""
        return self._context.words("routines.terms", cap=RUNS_A_DAY)

    def all(self) -> list[RoutineCard]:
        return list(map(self._card, self._store.routines.all()))

    def get(self, id_: str) -> RoutineCard:
        return self._card(self._get(id_))

    def save(
        self,
        text: str,
        when: Schedule | Happening,
        pointer: Pointer | None = None,
        *,
        consent: bool,
        replacing: str = "",
    ) -> RoutineCard:
        """Saving the same again gives the routine that exists. Changing one that has paused itself resumes it."""
        text, pointer, now = checked(text), _lasting(pointer or Pointer()), self._context.clock()
        if isinstance(when, Schedule) and when.day not in _DAY_RANGES.get(when.days, [0]):
            raise WrongCall("routines.no_such_day", day=when.day)
        if pointer.draft:
            raise WrongCall("routines.on_a_draft")
        if pointer.deal and not self._store.records.get(Deal, pointer.deal):
            raise Problem("deals.not_found", id=pointer.deal)
        refuse(self._turns.missing(pointer))
        if not consent:
            raise WrongCall("routines.no_consent")
        given = Consent(at=now, sentence=text, terms=self.terms)
        with self._store.db.atomic():
            alike = (r for r in self._store.routines.all() if (r.text, r.when, r.pointer) == (text, when, pointer))
            if not replacing and (same := next(alike, None)):
                return self._card(same)
            if replacing:
                old = self._get(replacing)
                routine = self._in_place_of(old, old.but(text=text, when=when, pointer=pointer, consent=given))
            else:
                id_ = f"routine-{uuid.uuid4().hex[:8]}"
                routine = self._turns.armed(
                    Routine(id=id_, text=text, pointer=pointer, when=when, consent=given, since=now, through=now.date())
                )
            self._store.routines.save(routine)
        return self._card(routine)

    def pause(self, id_: str) -> None:
        with self._store.db.atomic():
            self._store.routines.save(self._get(id_).but(paused=True, stopped_by=None))
            self._turns.call_off(id_)

    def resume(self, id_: str) -> None:
        """What happened while it was paused does not start it."""
        with self._store.db.atomic():
            if (routine := self._runnable(id_)).paused:
                self._store.routines.save(self._resumed(routine))

    def remove(self, id_: str) -> None:
        """What it has changed stays, and can still be undone."""
        with self._store.db.atomic():
            self._turns.call_off(self._get(id_).id)
            self._store.routines.delete(id_)

    async def run(self, id_: str) -> Report:
        """Now, as the person's own request: paused or not, and in place of no other turn."""
        with self._store.db.atomic():
            routine = self._runnable(id_)
            run = self._context.worker.queue(Ask(text=routine.text, pointer=routine.pointer, routine=id_))
            turn = Turn(routine=id_, occasion=run, at=self._context.clock(), cause="hand", run=run)
            self._store.routines.save_turn(turn)
        try:
            report = await self._asking.finish(run)
        except BaseException:
            self._asking.cancel(run)  # or the next command would take it up again
            raise
        self._turns.settle()
        return report

    def _in_place_of(self, old: Routine, new: Routine) -> Routine:
        if (old.text, old.pointer) != (new.text, new.pointer):
            self._turns.call_off(old.id)
        if old.stopped_by:
            return self._resumed(new)
        return new if old.when == new.when else self._turns.armed(new)

    def _resumed(self, routine: Routine) -> Routine:
        return self._turns.armed(routine.but(paused=False, stopped_by=None, failures=0))

    def _get(self, id_: str) -> Routine:
        if routine := self._store.routines.get(id_):
            return routine
        raise Problem("routines.not_found", id=id_)

    def _runnable(self, id_: str) -> Routine:
        if not (routine := self._get(id_)).has_consent:
            raise Problem("routines.consent_again")
        refuse(self._turns.missing(routine.pointer))
        return routine

    def _card(self, routine: Routine) -> RoutineCard:
        context, words, when = self._context, self._context.words, routine.when
        idle = self._why_idle(routine)
        next_at = None
        if isinstance(when, Schedule) and not idle:
            next_at = next_turn(when, routine.through, context.clock(), context.me.zone)
        status = words("routines.next", when=context.when(next_at)) if next_at else idle or words("routines.watching")
        deal = self._store.records.get(Deal, routine.pointer.deal)
        turn = self._store.routines.last_run(routine.id)
        last, result = None, words("routines.never_ran")
        if turn and turn.run:
            last = self._asking.report(turn.run)
            quiet = "routines.under_way" if last.state in ("working", "waiting") else "routines.nothing"
            result = words("routines.last", when=context.when(turn.at), result=gist(last, words) or words(quiet))
        name, last_at = deal.name if deal else "", turn.at if turn else None
        return RoutineCard(routine, self._worded(when), name, status, next_at, last, last_at, result)

    def _why_idle(self, routine: Routine) -> str:
        words = self._context.words
        if not routine.has_consent:
            return words("routines.consent_again")
        if routine.paused:
            return words.note(routine.stopped_by) if routine.stopped_by else words("routines.paused")
        return words("routines.all_paused") if self._store.settings.paused else ""

    def _worded(self, when: Schedule | Happening) -> str:
        words = self._context.words
        if not isinstance(when, Schedule):
            return words(f"routines.choice.{when}")
        day = words(f"routines.weekday.{when.day}") if when.days == "weekday" else when.day
        at = words.time(datetime.combine(self._context.now, when.at))
        return words(f"routines.when.{when.days}", day=day, time=at)


def _lasting(pointer: Pointer) -> Pointer:
    """What will still hold next time: not one version of a file, a block's number in it, or one mail or change."""
    phrase = pointer.phrase if pointer.path else ""
    field = pointer.field if pointer.deal else None
    return Pointer(deal=pointer.deal, field=field, path=pointer.path, phrase=phrase, draft=pointer.draft)
