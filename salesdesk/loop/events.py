"""The proactive loop: a stored source is placed, read, checked, gated and written."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import NamedTuple

from pydantic import JsonValue, TypeAdapter

from salesdesk.checking.model_checker import verify
from salesdesk.day.activities import activity_for
from salesdesk.day.drafts import draft_for, nudge_due, nudge_for
from salesdesk.day.holds import called_off, hold_for, hold_id
from salesdesk.intake.receiving import Intake
from salesdesk.loop.aftermath import completed
from salesdesk.loop.counsel import Counsel, Opinion
from salesdesk.loop.outgoing import Outgoing
from salesdesk.loop.situations import situations_of
from salesdesk.loop.steps import Steps
from salesdesk.loop.writes import Writes
from salesdesk.models.gateway import Gateway
from salesdesk.ports import Clock
from salesdesk.records.base import RunId, SourceId, note, stable_id
from salesdesk.records.changes import Change, Status
from salesdesk.records.crm import Draft
from salesdesk.records.errors import AccountProblem
from salesdesk.records.files import Event, Mail, Minutes
from salesdesk.records.proposals import Finding, Kind, Proposal, Verdict
from salesdesk.records.sources import Situation, Source
from salesdesk.records.work import Nudge, Run
from salesdesk.store import Store
from salesdesk.store.runs import Priority
from salesdesk.trust.standing import excuse
from salesdesk.writing.road import Road
from salesdesk.writing.undo import Undo

_FINDINGS = TypeAdapter(list[list[Finding]])  # for each situation
_OPINIONS = TypeAdapter(dict[str, Opinion])  # by place


class Judges(NamedTuple):
    """Neither is handed a store or a writer, and the checker is never shown more than the proposal."""

    propose: Callable[[Situation], list[Finding]]
    check: Callable[[Proposal, Situation], Verdict]
    verify: Callable[[Proposal, Situation], Verdict] = (
        verify  # in place of `check`, where a model has judged the wording
    )


class Events:
    def __init__(
        self,
        store: Store,
        intake: Intake,
        road: Road,
        outgoing: Outgoing,
        writes: Writes,
        judges: Judges,
        gateway: Gateway,
        clock: Clock,
    ) -> None:
        self._gateway = gateway
        self._outgoing = outgoing
        self._store = store
        self._intake = intake
        self._road = road
        self._judges = judges
        self._clock = clock
        self._writes = writes

    async def read(self, id_: SourceId, steps: Steps) -> None:
        async def place() -> JsonValue:
            source = self._store.sources.get(id_)
            placement = (await self._intake.place(source)).placement if source else None
            if source and isinstance(source.content, Event):
                self._intake.match_minutes(source)
            return placement.model_dump(mode="json", exclude_defaults=True) if placement else None

        if source := self._store.sources.get(id_):
            self._outgoing.check_whole(source)
        await steps.do("place", place)
        situations = self._situations(id_)
        if situations and _is_revision(situations[0]):
            await steps.do("withdraw", lambda: self._withdraw_deleted_tasks(situations[0]))
            situations = self._situations(id_)
        if situations and self._is_readable(situations[0].source):
            try:
                await self._propose_and_write(situations, self._findings, steps)
            except AccountProblem:
                with suppress(AccountProblem):  # what can be done now is, and all of it again once the run resumes
                    await self._follow_up(situations)
                raise
            await steps.do("follow up", lambda: self._follow_up(situations))

    async def nudge(self, id_: SourceId, steps: Steps) -> None:
        def findings(situation: Situation, now: datetime) -> list[Finding]:
            return [nudge] if (nudge := nudge_for(situation, now=now)) else []

        await self._propose_and_write([s for s in self._situations(id_) if self._is_silent(s)], findings, steps)

    def _situations(self, id_: SourceId) -> list[Situation]:
        source = self._store.sources.get(id_)
        return situations_of(source, self._store, self._intake.directory) if source else []

    def _is_readable(self, source: Source) -> bool:
        content = source.content
        if isinstance(content, Event):
            return content.end <= self._clock()
        return not content.automatic if isinstance(content, Mail) else isinstance(content, Minutes)

    def _findings(self, situation: Situation, now: datetime) -> list[Finding]:
        content = situation.source.content
        activity = activity_for(situation)
        if isinstance(content, Event):
            return [activity] if activity else []
        prepared = [] if situation.is_history else [hold_for(situation, now=now), draft_for(situation, now=now)]
        return [finding for finding in (activity, *self._judges.propose(situation), *prepared) if finding]

    async def _propose_and_write(
        self, situations: list[Situation], find: Callable[[Situation, datetime], list[Finding]], steps: Steps
    ) -> None:
        counsel = Counsel(self._store, self._gateway, steps, now=self._clock())
        reads = not isinstance(steps.run.job, Nudge)

        async def read() -> JsonValue:
            now = self._clock()
            findings = await asyncio.to_thread(lambda: [find(situation, now) for situation in situations])
            for index, situation in enumerate(situations):
                if counsel.concerns(situation, "read", "write"):
                    findings[index] = await counsel.improve(
                        situation, findings[index], reads=reads, directory=self._intake.directory
                    )
                if reads:
                    crm = self._outgoing.crm
                    findings[index] = completed(findings[index], situation, self._store, crm, steps.run.id)
            result: JsonValue = _FINDINGS.dump_python(findings, mode="json")
            return result

        async def hear() -> JsonValue:
            heard: dict[str, Opinion] = {}
            for situation, findings in zip(situations, found, strict=False):
                if any(each.model for each in findings) or counsel.concerns(situation, "check"):
                    claimed = [each for each in findings if not _completes_a_task(each)]
                    heard |= await counsel.opinions(situation, claimed, self._judges.verify)
            result: JsonValue = _OPINIONS.dump_python(heard, mode="json")
            return result

        stored = _FINDINGS.validate_python(await steps.do("read", read))
        found = [self._outgoing.addressed(each, s) for s, each in zip(situations, stored, strict=False)]
        opinions: dict[str, Opinion] = {}
        if self._gateway.model_for("check") or any(each.model for findings in found for each in findings):
            opinions = _OPINIONS.validate_python(await steps.do("second opinion", hear))
        batches = list(zip(situations, found, strict=False))
        await self._writes.carry_out(batches, partial(self._verdict, opinions=opinions), steps)

    def _verdict(self, proposal: Proposal, situation: Situation, opinions: dict[str, Opinion]) -> Verdict:
        """A model's opinion can add a doubt to what code has found, and never take one away."""
        opinion = opinions.get(str(proposal.place))
        verdict = (self._judges.verify if opinion and opinion.is_enough else self._judges.check)(proposal, situation)
        return opinion.verdict if opinion and opinion.verdict.reason and verdict.result != "refuted" else verdict

    async def _follow_up(self, situations: list[Situation]) -> JsonValue:
        for situation in situations:
            if situation.is_history:
                continue
            await self._withdraw([*self._needless_drafts(situation), *self._needless_holds(situation)])
            self._excuse_drafts_sent_late(situation)
            if due := nudge_due(situation):
                source = situation.source.id
                run = Run(
                    id=RunId(stable_id("run", "nudge", source)), job=Nudge(source=source), created_at=self._clock()
                )
                self._store.runs.add(run, priority=Priority.LIVE, due=due)
        return None

    def _excuse_drafts_sent_late(self, situation: Situation) -> None:
        """A draft that left its account's folder to be sent on a schedule looked thrown away until now."""
        for earlier in situation.earlier if situation.placement.author == "us" else ():
            for change in self._store.changes.of_source(earlier.id):
                in_an_account = isinstance(change.after, dict) and change.after.get("account")
                edit = self._store.changes.find(change.corrected_by or "") if change.kind is Kind.DRAFT else None
                if in_an_account and edit and edit.after is None and edit.before is None:
                    excuse(self._store, edit)

    async def _withdraw_deleted_tasks(self, revision: Situation) -> None:
        changes = (change for earlier in revision.earlier for change in self._store.changes.of_source(earlier.id))
        tasks = (change for change in changes if change.kind is Kind.TASK and change.automatic)
        made = (task for task in tasks if task.before is None)
        await self._withdraw([task for task in made if task.evidence[0].quote not in revision.source.text])

    async def _withdraw(self, changes: list[Change]) -> None:
        for change in changes:
            if change.status is Status.ASKED:
                self._store.changes.save(change.but(status=Status.REPLACED, reason=note("why.newer_evidence")))
            elif change.status is Status.APPLIED:
                await Undo(self._store, self._road, now=self._clock()).withdraw(change)

    def _needless_drafts(self, situation: Situation) -> list[Change]:
        """Our mail answers what came before it; theirs or a meeting ends a silence; a new reply replaces an old one."""
        source, author = situation.source, situation.placement.author
        if situation.placement.internal or _is_forged(source):
            return []
        is_mail = isinstance(source.content, Mail)
        redrafted = any(change.kind is Kind.DRAFT for change in self._store.changes.of_source(source.id))
        thread = {earlier.id for earlier in situation.earlier}
        needless = []
        for change in self._store.changes.open_drafts(deal=situation.part.deal, sources=thread):
            draft = Draft.model_validate(change.after)
            on_the_deal = draft.deal is not None and draft.deal == situation.part.deal and change.stated[0] < source.at
            if {
                "reply": is_mail and draft.source in thread and (situation.placement.is_ours or redrafted),
                "nudge": draft.source in thread or on_the_deal,
                "thanks": is_mail and on_the_deal and author == "us",
                "asked": False,
            }[draft.purpose]:
                needless.append(change)
        return needless

    def _needless_holds(self, situation: Situation) -> list[Change]:
        """Those for meetings that the source moves or calls off. One that the person has made their own stays."""
        deals = {None, *(deal.id for deal in situation.deals)}
        holds = [*self._store.changes.coming_holds(self._clock()), *self._store.changes.asked(Kind.HOLD)]
        holds = [change for change in holds if change.deal in deals and change.automatic]
        places = {hold_id(situation.company.id, start) for start in called_off(situation)} if holds else set()
        return [change for change in holds if change.place.id in places]

    def _is_silent(self, situation: Situation) -> bool:
        """Nothing has happened on the deal since, in any thread."""
        sources = self._store.sources.of_deal(situation.part.deal or "", until=self._clock(), limit=20)
        later = [source for source in sources if source.at > situation.source.at and not _is_forged(source)]
        return not any(self._is_readable(s) and s.placement and not s.placement.internal for s in later)


def _is_revision(situation: Situation) -> bool:
    return isinstance(situation.source.content, Minutes) and bool(situation.earlier)


def _is_forged(source: Source) -> bool:
    return isinstance(source.content, Mail) and source.content.authentication_failed


def _completes_a_task(finding: Finding) -> bool:
    """A checking model is asked whether a promise was made, which a mail that keeps one does not say."""
    after = finding.proposal.after
    return finding.proposal.kind is Kind.TASK and isinstance(after, dict) and bool(after["done"])
