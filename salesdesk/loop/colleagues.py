"""One CRM, several workspaces: what two colleagues both read is logged once, and what one undid stays undone."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from pydantic import JsonValue

from salesdesk.intake.receiving import Intake
from salesdesk.records.base import ActivityId, CompanyId, DealId, Note, SourceId, note, stable_id
from salesdesk.records.changes import Change, Status
from salesdesk.records.crm import Activity, Address, Deal
from salesdesk.records.files import Event, Mail
from salesdesk.records.proposals import DEAL_FIELDS, Finding, Kind, Place, Proposal
from salesdesk.records.sources import Situation, Source
from salesdesk.store import Store
from salesdesk.words import Words
from salesdesk.writing.crm_reader import CrmReader

_STILL_UNREAD = timedelta(days=30)  # for how long a colleague's salesdesk may not yet have read a mail
_SUMMARY_LENGTH = 400
_QUOTES = 3


class Colleagues:
    def __init__(self, store: Store, intake: Intake, crm: CrmReader) -> None:
        self._store = store
        self._intake = intake
        self.crm = crm

    def summed_up(self, findings: Sequence[Finding], situation: Situation) -> list[Finding]:
        """With the activity as a CRM gets it: under an id that every workspace shares, and with a summary."""
        return [
            self._summed_up(each, findings, situation) if each.proposal.kind is Kind.ACTIVITY else each
            for each in findings
        ]

    async def objection(self, proposal: Proposal, source: Source) -> Note | None:
        """Why not, if a colleague has undone the same."""
        if not self._is_shared(source) and any(map(self._is_me, _people(source))):
            return None
        mark = self._mark(proposal.place, proposal.deal, proposal.after, source.id, source.at)
        return note("why.colleague_undid") if mark and await self.crm.is_there(mark) else None

    def doubt(self, proposal: Proposal, source: Source) -> Note | None:
        """With neither owners nor a log in the CRM, nothing could tell one workspace of another's undo."""
        crm = self._store.links.started()
        if not crm or crm.field("deal", "owner") or "activity" in crm.mapping.tables or not self._is_shared(source):
            return None
        return note("why.colleague_too") if proposal.kind is not Kind.NEXT_STEP else None

    def marks(self, changes: Sequence[Change], now: datetime) -> list[tuple[Place, JsonValue]]:
        """A line in the CRM's log for each change that is now undone, and its removal for each that is redone."""
        values: list[tuple[Place, JsonValue]] = []
        for change in (self._store.changes.get(each.id) for each in changes):  # with the status that it has now
            source = self._store.sources.get(change.source)
            if not source or not self._is_shared(source):
                continue
            if not (mark := self._mark(change.place, change.deal, change.after, source.id, now)):
                continue
            link = self._store.links.get(mark.id)
            if change.status is Status.UNDONE and now - source.at < _STILL_UNREAD and (not link or link.gone):
                values.append((Place.of(mark), mark.model_dump(mode="json")))
            elif change.status is Status.APPLIED and link and link.made:
                values.append((Place.of(mark), None))
        return values

    def _summed_up(self, finding: Finding, findings: Sequence[Finding], situation: Situation) -> Finding:
        activity = Activity.model_validate(finding.proposal.after)
        if not self.crm.is_for(finding.proposal.place, finding.proposal.after):
            return finding
        words, evidence = Words(situation.me.language), finding.proposal.evidence
        facts = (each.proposal for each in findings if not each.doubt)
        quotes = (fact.evidence[0].quote for fact in facts if fact.kind in (*DEAL_FIELDS, Kind.TASK))
        people = [person.name or person.email for person in _people(situation.source)]
        if activity.what in ("mail_in", "mail_out"):
            opening = words("crm.summary.mail", sender=people[0], others=", ".join(people[1:6]))
        elif people:
            opening = words("crm.summary.meeting", people=", ".join(people[:6]))
        else:
            opening = words("crm.summary.minutes")
        said = [words("crm.summary.quote", quote=" ".join(quote.split())) for quote in dict.fromkeys(quotes)]
        lines = [opening]
        for line in [activity.summary] if activity.summary else said[:_QUOTES]:  # a model's, if it wrote one
            if sum(map(len, lines)) + len(line) <= _SUMMARY_LENGTH:
                lines.append(line)
        id_ = stable_id("activity", activity.source, self._shared_id(activity.deal or activity.company))
        activity = activity.model_copy(update={"id": id_, "summary": "\n".join(lines)})
        return finding.model_copy(update={"proposal": Proposal.of_record(activity.deal, activity, *evidence)})

    def _mark(
        self, place: Place, deal: DealId | None, after: JsonValue, source: SourceId, at: datetime
    ) -> Activity | None:
        record = after if isinstance(after, dict) else {}
        of_deal = self._store.records.get(Deal, deal)
        company = of_deal.company if of_deal else record.get("company")
        if not company or not (self._store.links.get(place.id) or self.crm.is_for(place, after)):
            return None
        me = self._store.settings.profile
        words, shared = Words(me.language), f"{self._shared_id(place.id)}/{place.field}" if place.field else place.id
        mark = Activity(
            id=ActivityId(stable_id("activity", "undone", source, shared)),
            company=CompanyId(str(company)),
            deal=deal,
            source=source,
            what="logged",
            at=at,
            title=words("crm.mark", name=me.name, what=words(f"field.{place.kind}")),
            summary=words("crm.mark_why"),
        )
        return mark if self.crm.is_for(Place.of(mark), mark.model_dump(mode="json")) else None

    def _shared_id(self, id_: str) -> str:
        link = self._store.links.get(id_)
        return link.row.id if link and link.row else id_

    def _is_shared(self, source: Source) -> bool:
        is_ours = self._intake.directory.is_ours
        return any(is_ours(person.email) and not self._is_me(person) for person in _people(source))

    def _is_me(self, person: Address) -> bool:
        return self._intake.directory.is_me(person.email)


def _people(source: Source) -> tuple[Address, ...]:
    content = source.content
    if isinstance(content, Mail):
        return content.sender, *content.to, *content.cc
    return content.people if isinstance(content, Event) else ()
