"""Replays a book's messages day by day through the real loop, and reads off the CRM that results."""

import asyncio
import tempfile
import time as stopwatch
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from itertools import groupby
from pathlib import Path
from typing import Protocol
from zoneinfo import ZoneInfo

from pydantic import TypeAdapter

from salesdesk.desk import Desk
from salesdesk.evaluation.cases import Book, Case
from salesdesk.evaluation.grading import DEAL_FIELDS, FIELDS, Considered, Fact, Outcome, fact
from salesdesk.evaluation.scratch import arrivals, case_number, exports
from salesdesk.loop.events import Judges
from salesdesk.models.gateway import Trial
from salesdesk.models.prompts import Layer
from salesdesk.ports import Clock
from salesdesk.reading.model_claims import CLAIMED
from salesdesk.records.base import Note, SourceId
from salesdesk.records.changes import Change, Status
from salesdesk.records.crm import Company, Contact, Deal, Task
from salesdesk.records.errors import Problem
from salesdesk.records.models import Call
from salesdesk.records.proposals import Finding, Proposal, Verdict
from salesdesk.records.sources import Situation
from salesdesk.records.work import Nudge, ReadSource
from salesdesk.store import Store
from salesdesk.tokens import fold

# These count against a model. Any other failure of a call is an outage, and says nothing about it.
_OWN_FAULTS = frozenset(f"model_server.{key}" for key in ("nonsense", "cut_off", "refusal", "too_large", "too_long"))
_FINDINGS = TypeAdapter(list[list[Finding]])
_EVER = datetime.fromtimestamp(0, UTC)

Reader = Callable[[Situation], list[Finding]]


class OpenDesk(Protocol):
    def __call__(
        self, home: Path, *, clock: Clock | None = ..., judges: Callable[[], Judges] = ..., trial: Trial | None = ...
    ) -> Desk: ...


@dataclass(frozen=True)
class Replayed:
    outcomes: list[Outcome]
    calls: list[Call]
    seconds: float  # from the first message to the last
    readings: Mapping[SourceId, list[list[Finding]]]  # for each part of the source
    was_doubted: bool  # some check has not confirmed a proposal

    def read_again(self, situation: Situation) -> list[Finding]:
        """A reader that repeats what was read here, at no cost."""
        parts, number = self.readings.get(situation.source.id, []), situation.placement.parts.index(situation.part)
        return [each for each in parts[number] if each.proposal.kind in CLAIMED] if number < len(parts) else []


def unchecked(propose: Reader) -> Callable[[], Judges]:
    def confirm(proposal: Proposal, situation: Situation) -> Verdict:
        return Verdict(result="confirmed")

    return lambda: Judges(propose, confirm, confirm)


async def replay(
    book: Book,
    folder: Path,
    open_desk: OpenDesk,
    *,
    judges: Callable[[], Judges] | None = None,
    trial: Trial | None = None,
    layers: Mapping[Layer, str] | None = None,
    heard: Callable[[int], object] = lambda messages: None,
) -> Replayed:
    """In a new workspace inside `folder`, so that no answer is reused. Raises `Problem` if a model cannot be asked."""
    seller, zone, files = book.seller, ZoneInfo(book.seller.timezone), []
    for file in arrivals(book.cases, folder, zone):
        files.append(file)
        await asyncio.sleep(0)
    files.sort()
    now = datetime.combine(files[0][0] - timedelta(days=7), time(9), zone)
    home = Path(tempfile.mkdtemp(prefix="home-", dir=folder))
    if judges:
        desk = open_desk(home, clock=lambda: now, trial=trial, judges=judges)
    else:
        desk = open_desk(home, clock=lambda: now, trial=trial)
    with closing(desk), closing((store := Store(home)).db):
        desk.settings.set_up(
            name=seller.name, emails=[seller.email], timezone=seller.timezone, language=seller.language
        )
        desk.rules.approve(desk.rules.starters())
        for layer, text in (layers or {}).items():
            desk.models.instruct(layer, text)
        for sheet in exports(book.cases, folder):
            await desk.sources.import_sheets([sheet])
        deals = [_deals_of(case, book, store) for case in book.cases]
        started = stopwatch.perf_counter()
        for day, arrived in groupby(files, lambda file: file[0]):
            now, paths = datetime.combine(day, time(23, 59), zone), [path for _, path in arrived]
            for path, why in (await desk.sources.add(paths)).problems:
                case = book.cases[case_number(path)]
                raise Problem("evaluation.bad_case", file=book.name, case=case.id, cause=desk.words.note(why))
            await desk.run_once()
            _check_no_outage(store)
            heard(len(paths))
        return await _read_off(book, deals, store, seconds=stopwatch.perf_counter() - started)


def _deals_of(case: Case, book: Book, store: Store) -> list[Deal]:
    def plain(name: str) -> str:
        return "".join(fold(name).split())

    companies = (each for each in store.records.all(Company) if plain(each.name) == plain(case.company))
    deals = {plain(deal.name): deal for each in companies for deal in store.records.of_company(Deal, each.id)}
    if lost := next((deal.name for deal in case.deals if plain(deal.name) not in deals), None):
        raise Problem("evaluation.not_imported", file=book.name, case=case.id, deal=lost)
    return [deals[plain(deal.name)] for deal in case.deals]


def _check_no_outage(store: Store) -> None:
    for call in store.calls.failed(since=_EVER):
        if (why := call.reply.problem) and why.key not in _OWN_FAULTS:
            raise Problem.saying(why)


async def _read_off(book: Book, deals: list[list[Deal]], store: Store, *, seconds: float) -> Replayed:
    changes, calls = store.changes.newest(Status, own_edits=False), store.calls.since(_EVER)
    failures: list[list[Note]] = [[] for _ in book.cases]
    readings = {}
    ids = [*(change.run for change in changes), *(run.id for run in store.runs.failed())]
    for run in filter(None, map(store.runs.get, dict.fromkeys([*ids, *(call.run for call in calls)]))):
        if isinstance(run.job, ReadSource | Nudge) and (source := store.sources.get(run.job.source)):
            if run.problem:
                failures[case_number(Path(source.origin))].append(run.problem)
            read = (step for step in store.runs.steps(run.id) if step.name == "read" and step.error is None)
            if isinstance(run.job, ReadSource) and (step := next(read, None)):
                readings[source.id] = _FINDINGS.validate_python(step.result)
        await asyncio.sleep(0)
    judged = [change for change in changes if change.kind in FIELDS and change.evidence]
    outcomes = [_outcome(*each, store, judged) for each in zip(book.cases, deals, failures, strict=True)]
    was_doubted = any(each.verdict and each.verdict.result != "confirmed" for each in judged)
    return Replayed(outcomes, calls, seconds, readings, was_doubted or any(failures))


def _outcome(case: Case, deals: list[Deal], failures: list[Note], store: Store, changes: list[Change]) -> Outcome:
    written: set[Fact] = set()
    log = []
    for place, (before, imported) in enumerate(zip(case.deals, deals, strict=True)):
        deal = store.records.get(Deal, imported.id) or imported
        written |= {fact(name, place, getattr(deal, name)) for name in DEAL_FIELDS}
        written -= {fact(name, place, getattr(before, name)) for name in DEAL_FIELDS}
        written |= {fact("task", place, task.due) for task in store.records.of_deal(Task, deal.id) if task.due}
        written |= {fact("contact", place, each.email) for each in store.records.of_company(Contact, deal.company)}
        log += [
            Considered(fact(each.kind.value, place, each.after), each.status, each.reason, each.evidence[0].quote)
            for each in changes
            if each.deal == deal.id
        ]
    written -= {fact("contact", 0, each.email) for each in case.contacts}
    asked = frozenset(each.fact for each in log if each.status == Status.ASKED)
    return Outcome(case, frozenset(written), asked, tuple(log), tuple(failures))
