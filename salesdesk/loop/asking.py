"""The instruction loop: a sentence becomes a plan, whose changes take the same road as any other."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from pydantic import JsonValue

from salesdesk.agent.errand import Errand
from salesdesk.checking.instructions import check_instructed
from salesdesk.intake.receiving import Intake
from salesdesk.loop.intents import Proposer, is_in_scope, merged
from salesdesk.loop.outgoing import Outgoing
from salesdesk.loop.papers import Papers
from salesdesk.loop.pointing import errand_of
from salesdesk.loop.preparing import Preparing
from salesdesk.loop.reporting import Reporting
from salesdesk.loop.situations import instructed
from salesdesk.loop.steps import Steps
from salesdesk.loop.vetting import Vetting
from salesdesk.loop.writes import Writes
from salesdesk.memory.library import Library
from salesdesk.memory.recall import Recall
from salesdesk.models.gateway import Gateway
from salesdesk.records.asking import (
    COMPARE,
    UNDERSTAND,
    Citation,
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
from salesdesk.records.base import Note, SourceId, note, stable_id
from salesdesk.records.crm import Deal
from salesdesk.records.errors import ModelTrouble
from salesdesk.records.files import Instruction
from salesdesk.records.models import Prompt, Reply
from salesdesk.records.proposals import Finding, Kind, Proposal
from salesdesk.records.sources import Part, Placement, Situation, Source
from salesdesk.records.work import Ask, Run
from salesdesk.store import Store

_TITLE_LENGTH = 60
_OUR_OWN = Placement(author="us", internal=True, by_hand=True)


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
        scope = self._recall.deal(understood.deal)
        intents = [each for each in understood.plan.intents if is_in_scope(each, scope, self._recall)]
        if not ask.assistant and (news := next((each for each in intents if isinstance(each, RecordNote)), None)):
            await self._jot(news, ask, steps)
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

    async def _understand(self, ask: Ask, steps: Steps) -> JsonValue:
        steps.stop_if_cancelled()
        recall = self._recall.as_of(steps.run.created_at) if ask.mailed else self._recall
        errand = await errand_of(ask, recall, self._library)
        said = _sentence_of(ask, errand, steps.run)
        plan = ask.plan or await self._plan(errand, said, steps)
        findings, flags = await self._findings(plan, Proposer(errand, said, self._papers))
        plan = plan.model_copy(update={"flags": (*plan.flags, *flags), "evidence": await self._quotable(plan.evidence)})
        steps.stop_if_cancelled()
        if findings or any(isinstance(each, Prepare | WriteReport) for each in plan.intents):
            said = self._placed(said, errand.deal, findings)
            self._store.sources.save(said)
        deal = errand.deal.id if errand.deal else None
        return Understood(plan=plan, said=said, deal=deal, findings=tuple(findings)).model_dump(mode="json")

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

        vetting = Vetting(Proposer(errand, said, self._papers), partial(self._situation, said, errand.deal))
        try:
            plan = await work(errand, journal=steps, consult=consult, vet=vetting.verdicts)
        except ModelTrouble as trouble:
            self._store.calls.mark_stood_in(steps.run.id)
            plan = await understand(errand)
            return plan.model_copy(update={"flags": (Flag(note=trouble.note), *plan.flags)})
        return plan.model_copy(update={"model": model.name})

    async def _findings(self, plan: Plan, proposer: Proposer) -> tuple[list[Finding], list[Flag]]:
        """With a flag for each intent that cannot be proposed. New versions of documents are kept for the gate."""
        findings, flags, doubt = [], [], self._doubt(plan)
        for intent in merged(plan.intents):
            result = await proposer.attempt(intent)
            if isinstance(result, Note):
                file = self._recall.document(intent.document) if isinstance(intent, EditDocument) else None
                flags.append(Flag(note=result, path=file.path if file else "", failed=True))
            elif result:
                findings.append(Finding(proposal=result.proposal, doubt=intent.doubt or doubt, model=plan.model))
                if result.paper:
                    self._papers.keep(result.paper)
                    flags += result.paper.flags
        return findings, flags

    def _doubt(self, plan: Plan) -> Note | None:
        model = self._store.models.get(plan.model)
        return note("models.only_suggests", model=model.name) if model and not self._gateway.may_write(model) else None

    async def _quotable(self, evidence: Sequence[Citation]) -> tuple[Citation, ...]:
        """Those that stand in their sources, in sight."""
        found = dict.fromkeys(self._recall.cite(each.source, each.quote) for each in evidence)
        return tuple([each for each in found if each and not await self._papers.hides(each)])

    def _placed(self, said: Source, pointed: Deal | None, findings: Sequence[Finding]) -> Source:
        changed = dict.fromkeys(finding.proposal.deal for finding in findings)
        deals = [pointed] if pointed else map(self._recall.deal, changed)
        parts = tuple(Part(company=deal.company, deal=deal.id) for deal in deals if deal and deal.company)
        return said.model_copy(update={"placement": _OUR_OWN.model_copy(update={"parts": parts})})

    async def _jot(self, news: RecordNote, ask: Ask, steps: Steps) -> None:
        """A note is evidence, so words that are not the person's give way to their whole sentence."""
        text = news.text if news.text.strip() and news.text in ask.text else ask.text
        if deal := self._recall.deal(news.deal):
            source = self._intake.jot(
                text, deal, key=steps.run.id, at=steps.run.created_at, meeting=ask.pointer.meeting
            )
            await self._read(source, steps)

    def _situation(self, said: Source, scope: Deal | None, proposal: Proposal) -> Situation:
        return instructed(said, proposal, scope, self._store, self._intake.directory)

    async def _write(self, understood: Understood, steps: Steps) -> None:
        scope, batches = self._recall.deal(understood.deal), []
        for deal in dict.fromkeys(finding.proposal.deal for finding in understood.findings):
            findings = [finding for finding in understood.findings if finding.proposal.deal == deal]
            evidence = tuple(each for finding in findings for each in finding.proposal.evidence)
            whole = findings[0].proposal.model_copy(update={"evidence": evidence})
            situation = self._situation(understood.said, scope, whole)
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


def _sentence_of(ask: Ask, errand: Errand, run: Run) -> Source:
    title, at = " ".join(ask.text.split())[:_TITLE_LENGTH], run.created_at
    said = Instruction(title=title, date=at, text=ask.text, pointed=errand.pointed, assistant=ask.assistant)
    return Source(id=SourceId(stable_id("source", run.id)), at=at, content=said, placement=_OUR_OWN)
