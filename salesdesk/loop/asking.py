"""The instruction loop: a sentence becomes a plan, whose changes take the same road as any other."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime
from functools import partial

from pydantic import JsonValue

from salesdesk.agent.errand import Errand
from salesdesk.checking.instructions import check_instructed
from salesdesk.intake.receiving import Intake
from salesdesk.loop.intents import Proposed, Proposer, merged
from salesdesk.loop.outgoing import Outgoing
from salesdesk.loop.papers import Papers
from salesdesk.loop.pointing import errand_of
from salesdesk.loop.preparing import Preparing
from salesdesk.loop.reporting import Reporting
from salesdesk.loop.situations import instructed
from salesdesk.loop.steps import Steps
from salesdesk.loop.writes import Writes
from salesdesk.memory.library import Library
from salesdesk.memory.recall import Recall
from salesdesk.models.gateway import Gateway
from salesdesk.records.asking import (
    COMPARE,
    UNDERSTAND,
    Compare,
    EditDocument,
    Flag,
    Intent,
    Plan,
    Prepare,
    RecordNote,
    Understood,
    WriteReport,
)
from salesdesk.records.base import DealId, Note, SourceId, note, stable_id
from salesdesk.records.crm import Deal
from salesdesk.records.errors import ModelTrouble, Problem
from salesdesk.records.files import Instruction
from salesdesk.records.models import Prompt, Reply
from salesdesk.records.proposals import Finding, Kind, Verdict
from salesdesk.records.sources import Part, Placement, Source
from salesdesk.records.work import Ask
from salesdesk.store import Store

_TITLE_LENGTH = 60


class Asking:
    def __init__(
        self,
        store: Store,
        intake: Intake,
        library: Library,
        recall: Recall,
        outgoing: Outgoing,
        writes: Writes,
        preparing: Preparing,
        gateway: Gateway,
        read: Callable[[SourceId, Steps], Awaitable[None]],
    ) -> None:
        self._store = store
        self._intake = intake
        self._library = library
        self._recall = recall
        self._outgoing = outgoing
        self._writes = writes
        self._preparing = preparing
        self._gateway = gateway
        self._read = read
        self._papers = Papers(store, library)

    async def answer(self, ask: Ask, steps: Steps) -> None:
        """What came of it is in its steps and in the ledger, from which the report is made."""
        understood = Understood.model_validate(await steps.do(UNDERSTAND, partial(self._understand, ask, steps)))
        intents = [each for each in understood.plan.intents if self._is_in_scope(each, understood.deal)]
        if jotted := next((each for each in intents if isinstance(each, RecordNote) and not ask.assistant), None):
            text = jotted.text if jotted.text.strip() and jotted.text in ask.text else ask.text
            if deal := self._recall.deal(jotted.deal):
                run, meeting = steps.run, ask.pointer.meeting
                await self._read(self._intake.jot(text, deal, key=run.id, at=run.created_at, meeting=meeting), steps)
        if understood.findings:
            await self._write(understood, steps)
        for deal in self._deals_of(intents, Prepare):
            named = (each.meeting for each in intents if isinstance(each, Prepare) and each.deal == deal.id)
            await self._preparing.as_asked(deal, next(named) or ask.pointer.meeting, understood.said, steps)
        for wanted in (each for each in intents if isinstance(each, WriteReport)):
            reporting = Reporting(self._store, self._recall, self._papers, self._writes, self._gateway)
            await reporting.write(wanted, understood.said, steps)
        if intents and (check_in := self._store.check_ins.get(ask.pointer.meeting or "")):
            self._store.check_ins.save(check_in.model_copy(update={"answer": "changed"}))
        if compared := self._deals_of(intents, Compare):
            await steps.do(COMPARE, partial(self._compare, compared))

    async def vet(self, errand: Errand, said: Source, intents: Sequence[Intent]) -> list[Verdict]:
        together = merged(intents)
        results = [await self._proposed(errand, said, intent) for intent in together]
        papers = [each.paper for each in results if isinstance(each, Proposed) and each.paper]
        rewritings = {str(paper.file.id): paper.rewriting for paper in papers}

        def verdict(intent: Intent) -> Verdict:
            whole = next(each for each in together if each is intent or _is_same_document(each, intent))
            result = results[together.index(whole)]
            if not isinstance(result, Proposed):
                return Verdict(result="refuted" if result else "confirmed", reason=result)
            situation = instructed(said, result.proposal, errand.deal, self._store, self._intake.directory)
            return check_instructed(result.proposal, situation, rewritings)

        return list(map(verdict, intents))

    async def _understand(self, ask: Ask, steps: Steps) -> JsonValue:
        steps.stop_if_cancelled()
        recall = self._recall.as_of(steps.run.created_at) if ask.mailed else self._recall
        errand = await errand_of(ask, recall, self._library)
        said = sentence_of(ask, errand, steps.run.id, steps.run.created_at)
        plan = ask.plan or await self._plan(errand, said, steps)
        flags, findings, doubt = list(plan.flags), [], self._doubt(plan)
        for intent in merged(plan.intents):
            result = await self._proposed(errand, said, intent)
            if isinstance(result, Note):
                file = self._recall.document(intent.document) if isinstance(intent, EditDocument) else None
                flags.append(Flag(note=result, path=file.path if file else "", failed=True))
            elif result:
                findings.append(Finding(proposal=result.proposal, doubt=intent.doubt or doubt, model=plan.model))
                if result.paper:
                    self._papers.keep(result.paper)
                    flags += result.paper.flags
        evidence = (self._recall.cite(each.source, each.quote) for each in plan.evidence)
        shown = [each for each in dict.fromkeys(evidence) if each and not await self._papers.hides(each)]
        plan = plan.model_copy(update={"flags": tuple(flags), "evidence": tuple(shown)})
        steps.stop_if_cancelled()
        if findings or any(isinstance(each, Prepare | WriteReport) for each in plan.intents):
            self._store.sources.save(said := self._placed(said, errand.deal, findings))
        deal = errand.deal.id if errand.deal else None
        result_: JsonValue = Understood(plan=plan, said=said, deal=deal, findings=tuple(findings)).model_dump(
            mode="json"
        )
        return result_

    async def _plan(self, errand: Errand, said: Source, steps: Steps) -> Plan:
        """The built-in code stands in for a model that gives no first answer."""
        from salesdesk.agent.builtin import understand

        model = self._gateway.model_for("agent")
        if not model or not model.abilities.tools:
            return await understand(errand)
        from salesdesk.agent.running import work

        async def consult(prompt: Prompt) -> Reply:
            reply = await steps.patiently(
                self._gateway.ask("agent", model, prompt, lambda reply: reply, run=steps.run.id)
            )
            return reply.model_copy(update={"cost": self._gateway.charged(model, reply)})

        try:
            plan = await work(errand, journal=steps, consult=consult, vet=partial(self.vet, errand, said))
        except ModelTrouble as trouble:
            self._store.calls.mark_stood_in(steps.run.id)
            plan = await understand(errand)
            return plan.model_copy(update={"flags": (Flag(note=trouble.note), *plan.flags)})
        return plan.model_copy(update={"model": model.name})

    def _doubt(self, plan: Plan) -> Note | None:
        model = self._store.models.get(plan.model)
        return note("models.only_suggests", model=model.name) if model and not self._gateway.may_write(model) else None

    async def _proposed(self, errand: Errand, said: Source, intent: Intent) -> Proposed | Note | None:
        """A note says why it cannot even be proposed."""
        if not self._is_in_scope(intent, errand.deal.id if errand.deal else None):
            return note("asking.other_customer")
        try:
            return await Proposer(errand, said, self._papers).propose(intent)
        except Problem as problem:
            return problem.note

    def _is_in_scope(self, intent: Intent, pointed: DealId | None) -> bool:
        scope, deal = self._recall.deal(pointed), self._recall.deal(getattr(intent, "deal", None))
        return (
            not scope or not deal or deal.id == scope.id or (deal.company is not None and deal.company == scope.company)
        )

    def _placed(self, said: Source, pointed: Deal | None, findings: Sequence[Finding]) -> Source:
        deals = (
            [pointed]
            if pointed
            else [self._recall.deal(id_) for id_ in dict.fromkeys(f.proposal.deal for f in findings)]
        )
        parts = tuple(Part(company=deal.company, deal=deal.id) for deal in deals if deal and deal.company)
        return said.model_copy(update={"placement": Placement(author="us", parts=parts, internal=True, by_hand=True)})

    async def _write(self, understood: Understood, steps: Steps) -> None:
        scope, batches = self._recall.deal(understood.deal), []
        for deal in dict.fromkeys(finding.proposal.deal for finding in understood.findings):
            findings = [finding for finding in understood.findings if finding.proposal.deal == deal]
            evidence = tuple(each for finding in findings for each in finding.proposal.evidence)
            whole = findings[0].proposal.model_copy(update={"evidence": evidence})
            situation = instructed(understood.said, whole, scope, self._store, self._intake.directory)
            batches.append((situation, self._outgoing.addressed(findings, situation)))
        documents = (finding.proposal for finding in understood.findings if finding.proposal.kind is Kind.DOCUMENT)
        rewritings = {each.place.id: self._papers.rewriting(each) for each in documents}
        await self._writes.carry_out(batches, partial(check_instructed, rewritings=rewritings), steps, part="asked: ")

    def _deals_of(self, intents: Sequence[Intent], kind: type[Prepare | Compare]) -> list[Deal]:
        ids = dict.fromkeys(each.deal for each in intents if isinstance(each, kind))
        return list(filter(None, map(self._recall.deal, ids)))

    async def _compare(self, deals: Sequence[Deal]) -> JsonValue:
        from salesdesk.agent.values import disagreements

        return [flag.model_dump(mode="json") for deal in deals for flag in await disagreements(self._recall, deal)]


def sentence_of(ask: Ask, errand: Errand, key: str, at: datetime) -> Source:
    said = Instruction(
        title=" ".join(ask.text.split())[:_TITLE_LENGTH],
        date=at,
        text=ask.text,
        pointed=errand.pointed,
        assistant=ask.assistant,
    )
    placement = Placement(author="us", internal=True, by_hand=True)
    return Source(id=SourceId(stable_id("source", key)), at=at, content=said, placement=placement)


def _is_same_document(one: Intent, other: Intent) -> bool:
    return (
        isinstance(one, EditDocument)
        and isinstance(other, EditDocument)
        and (one.document, one.digest) == (other.document, other.digest)
    )
