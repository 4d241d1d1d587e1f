"""Writes a report as a document. Asked for again, the same file is refreshed around the person's own lines."""

import asyncio
from datetime import date
from functools import partial

from pydantic import JsonValue

from salesdesk.checking.reports import check_report
from salesdesk.day.reports import as_markdown, daily_report, handover_note, weekly_report
from salesdesk.loop.intents import own_words
from salesdesk.loop.papers import Papers
from salesdesk.loop.report_summary import SUMMARY, summary_for
from salesdesk.loop.situations import instructed
from salesdesk.loop.steps import Steps
from salesdesk.loop.writes import Writes
from salesdesk.memory.periods import period_of
from salesdesk.memory.recall import Recall
from salesdesk.memory.reports import last_written, report_key
from salesdesk.models.gateway import Gateway
from salesdesk.records.asking import WriteReport
from salesdesk.records.changes import Status
from salesdesk.records.crm import Deal
from salesdesk.records.documents import DocumentFile
from salesdesk.records.errors import Problem
from salesdesk.records.proposals import Finding, Kind, Place, Proposal
from salesdesk.records.reports import REPORT_STEP, Entered, Made, Quoted, SalesReport
from salesdesk.records.sources import Situation, Source
from salesdesk.store import Store


class Reporting:
    def __init__(self, store: Store, recall: Recall, papers: Papers, writes: Writes, gateway: Gateway) -> None:
        self._store = store
        self._recall = recall
        self._papers = papers
        self._writes = writes
        self._gateway = gateway

    async def write(self, wanted: WriteReport, said: Source, steps: Steps) -> None:
        """Raises `Problem` if its deal is gone, or its file cannot be read."""
        deal, today = self._recall.deal(wanted.deal), self._recall.me.day_of(said.at)
        if wanted.report == "handover" and not deal:
            raise Problem("deals.not_found", id=wanted.deal or "")
        part = f"{REPORT_STEP}{report_key(wanted, today)}"
        made = Made.model_validate(await steps.do(part, partial(self._build, wanted, deal, today, said, steps)))
        if not made.proposal:
            return
        grounds = [ground for statement in made.report.statements for ground in statement.evidence]
        sources = map(self._recall.source, {each.source for each in grounds if isinstance(each, Quoted)})
        changes = map(self._recall.change, {each.change for each in grounds if isinstance(each, Entered)})
        check = partial(
            check_report,
            report=made.report,
            texts={each.id: each.text for each in sources if each},
            in_force={each.id for each in changes if each and each.status is Status.APPLIED},
        )
        batch = (self._situation(made.proposal, deal, said), [Finding(proposal=made.proposal)])
        await self._writes.carry_out([batch], check, steps, part=f"{part}: ")

    async def _build(
        self, wanted: WriteReport, deal: Deal | None, today: date, said: Source, steps: Steps
    ) -> JsonValue:
        report, key = await self._report(wanted, deal, today), report_key(wanted, today)
        file = next((each for each in self._store.documents.all() if each.covers == key), None)
        file = file or self._papers.new_file(deal, report.title, said.at, purpose="report", covers=key)
        evidence = (own_words(said, self._recall.me),)
        place, deal_id = Place(record=Kind.DOCUMENT, id=file.id), deal.id if deal else None
        situation = self._situation(Proposal(place=place, deal=deal_id, after=None, evidence=evidence), deal, said)
        report = await self._with_summary(report, file, situation, today, steps)
        if paper := await self._papers.refreshed(file, as_markdown(report)):
            self._papers.keep(paper)
        made = Made(report=report, document=file.id, proposal=paper.proposal(deal_id, evidence) if paper else None)
        result: JsonValue = made.model_dump(mode="json")
        return result

    async def _report(self, wanted: WriteReport, deal: Deal | None, today: date) -> SalesReport:
        if deal and wanted.report == "handover":
            return await asyncio.to_thread(handover_note, self._recall.background(deal))
        period = period_of(wanted.report, wanted.day or today, self._store, self._recall)
        return await asyncio.to_thread(daily_report if wanted.report == "daily" else weekly_report, period)

    async def _with_summary(
        self, report: SalesReport, file: DocumentFile, situation: Situation, today: date, steps: Steps
    ) -> SalesReport:
        """The same facts keep the summary that they have."""
        last = last_written(file, self._store)
        if last and last.sections[0].name == SUMMARY and last.sections[1:] == report.sections:
            return report.model_copy(update={"sections": last.sections})
        summary = await summary_for(report, situation, today, self._store, self._gateway, steps)
        return report.model_copy(update={"sections": (summary, *report.sections)}) if summary else report

    def _situation(self, proposal: Proposal, deal: Deal | None, said: Source) -> Situation:
        return instructed(said, proposal, deal, self._store, self._recall.directory)
