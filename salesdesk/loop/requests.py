"""What the worker does for each thing that a person asks."""

from collections.abc import Awaitable
from contextlib import suppress

from pydantic import JsonValue

from salesdesk.intake.importing import company_named, plan_import
from salesdesk.intake.receiving import Intake
from salesdesk.loop.colleagues import Colleagues
from salesdesk.records.base import RunId, note, stable_id
from salesdesk.records.changes import Change, Receipt, Status
from salesdesk.records.crm import Company, Contact, Deal
from salesdesk.records.errors import AccountProblem, Declined, Problem, Unreadable
from salesdesk.records.proposals import Kind, Place
from salesdesk.records.work import Accept, Edit, File, Import, Mark, PlaceAgain, Reverse, Run
from salesdesk.store import Store
from salesdesk.store.runs import Priority
from salesdesk.trust import questions, standing
from salesdesk.writing.edits import ANSWERABLE, Edits
from salesdesk.writing.road import Road
from salesdesk.writing.undo import Undo


class Requests:
    def __init__(self, store: Store, intake: Intake, road: Road, colleagues: Colleagues, run: Run) -> None:
        self._colleagues = colleagues
        self._store = store
        self._intake = intake
        self._road = road
        self._run = run
        self._edits = Edits(store, road, run)
        self._undo = Undo(store, road, now=run.created_at)

    async def edit(self, edit: Edit) -> list[Receipt]:
        values = [each for each in edit.values if not edit.already_made or await self._road.read(each[0]) == each[1]]
        match values:
            case [(Place(record=Kind.COMPANY), company), (Place(record=Kind.DEAL, field=None), deal)]:
                receipts = await self._add_deal(Company.model_validate(company), Deal.model_validate(deal))
            case _:
                receipts = await self._edits.write(values, things_changed=edit.things_changed)
        if any(place.record in ("company", "contact") or place.field == "resellers" for place, _ in edit.values):
            self.place_again()
        return receipts

    async def _add_deal(self, company: Company, deal: Deal) -> list[Receipt]:
        """Raises unless it is made. Somebody may have made its company in the CRM since the person asked."""
        receipts = [] if self._stored(company) else await self._edits.write([_whole(company)])
        if stored := self._stored(company):
            receipts = [receipt for receipt in receipts if receipt.result == "done"]
            receipts += await self._edits.write([_whole(deal.model_copy(update={"company": stored.id}))])
        if why := next((receipt.why for receipt in receipts if receipt.result != "done"), None):
            self._colleagues.crm.calls.check()
            raise Problem.saying(why)
        return receipts

    def _stored(self, company: Company) -> Company | None:
        records = self._store.records
        namesake = company_named(company.name, records.all(Company))
        return records.get(Company, company.id) or records.get(Company, namesake.id)

    async def import_rows(self, job: Import) -> list[Receipt]:
        if (crm := self._store.links.started()) and any(row.kind in crm.mapping.tables for row in job.rows):
            raise Problem("crm.import_there", crm=crm.name)
        records, currency = self._store.records, self._store.settings.profile.currency
        values = plan_import(job.rows, records.all(Company), records.all(Contact), records.all(Deal), currency=currency)
        receipts = await self._edits.write(values, by="import")
        self.place_again()
        return receipts

    async def accept(self, job: Accept) -> list[Receipt]:
        return await self._edits.accept(job.changes, value=job.value, deal=job.deal)

    async def reverse(self, job: Reverse) -> list[Receipt]:
        if job.kind == "undo_all":
            changes = list(filter(self._stood_when_asked, self._store.changes.having(Status.APPLIED, Status.UNDONE)))
            await self._catch_up(changes)
        else:
            changes = [self._store.changes.get(id_) for id_ in dict.fromkeys(job.changes)]
        changes.sort(key=lambda change: change.position or 0, reverse=job.kind != "redo")
        match job.kind:
            case "redo":
                receipts = [await _or_why_not(change, self._undo.redo(change)) for change in changes]
            case "restore":
                if any(change.status is not Status.UNDONE for change in changes):
                    raise Problem("changes.not_undone", id=changes[0].id)
                values = {change.place: self._undo.beneath(change) for change in changes}
                return await self._edits.write(list(values.items()), things_changed=True)
            case _:
                receipts = [await _or_why_not(change, self._undo.undo(change, job.kind)) for change in changes]
        marked = await self._edits.write(self._colleagues.marks(changes, self._run.created_at), things_changed=True)
        if any(receipt.result != "done" for receipt in marked):
            self._colleagues.crm.calls.check()
        return receipts

    async def _catch_up(self, changes: list[Change]) -> None:
        """Enters edits made in the CRM first, since `redo --all` knows the undos by their unbroken run of entries."""
        for id_, place in {change.place.id: change.place for change in changes}.items():
            if self._store.links.get(id_):
                with suppress(AccountProblem, Declined):
                    await self._road.read(place)

    def _stood_when_asked(self, change: Change) -> bool:
        """The request may since have waited for the CRM, with part of it done."""
        asked = self._run.after_entry
        if not change.automatic or (change.position or 0) > asked:
            return False
        return change.status is Status.APPLIED or self._store.ledger.of_change(change.id)[-1].number > asked

    async def mark(self, job: Mark) -> list[Receipt]:
        with self._store.db.atomic():
            for id_ in job.changes:
                self._store.changes.save(self._marked(self._store.changes.get(id_), job))
        return [Receipt(change=id_, result="done") for id_ in job.changes]

    async def file(self, job: File) -> list[Receipt]:
        source = self._store.sources.get(job.source)
        if not source:
            raise Problem("sources.not_found", id=job.source)
        parts = source.placement.parts if source.placement else ()
        if any(part.company != job.company or job.deal not in (None, part.deal) for part in parts):
            raise Problem("sources.already_placed")
        await self._intake.file(source, job.company, job.deal)
        return []

    def place_again(self, *, after: int = 0) -> None:
        id_, now = RunId(stable_id("run", "place", self._run.id)), self._run.created_at
        self._store.runs.add(Run(id=id_, job=PlaceAgain(after=after), created_at=now), priority=Priority.LIVE, due=now)

    def _marked(self, change: Change, job: Mark) -> Change:
        now = self._run.created_at
        if job.kind == "things_changed":
            if change.automatic:
                raise Problem("changes.not_an_edit", id=change.id)
            standing.excuse(self._store, change)
            return change.but(things_changed=True)
        if job.kind == "reject" and change.answer == "rejected":
            return change
        if job.kind == "reject" and change.status is Status.UNKNOWN:
            self._store.ledger.give_up(change.id)
        elif change.status not in ANSWERABLE:
            raise Problem("changes.not_open", id=change.id)
        if job.kind == "later":
            return questions.put_off(change, self._store.settings.profile, now)
        reason = change.reason or note("why.rule_asks")
        return change.but(status=Status.REJECTED, answer="rejected", answered_at=now, reason=reason)


async def _or_why_not(change: Change, reversal: Awaitable[Receipt]) -> Receipt:
    """An account or a file that is out of reach, or refuses, keeps what it holds, but stops no other undo or redo."""
    try:
        return await reversal
    except (AccountProblem, Declined, Unreadable) as problem:
        return Receipt(change=change.id, result="failed", why=problem.note)


def _whole(record: Company | Deal) -> tuple[Place, JsonValue]:
    return Place.of(record), record.model_dump(mode="json")
