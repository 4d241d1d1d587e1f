"""Which account a change goes to, and when it would be one too many."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta

from salesdesk.loop.colleagues import Colleagues
from salesdesk.records.accounts import Account
from salesdesk.records.base import Note, note
from salesdesk.records.changes import Change
from salesdesk.records.crm import Draft
from salesdesk.records.errors import Unavailable
from salesdesk.records.files import Instruction
from salesdesk.records.proposals import Finding, Kind
from salesdesk.records.sources import Situation, Source
from salesdesk.store import Store
from salesdesk.writing.crm_reader import CrmReader
from salesdesk.writing.drafts import DraftFolder, DraftReader
from salesdesk.writing.remote import Remote

_IN_STEP = timedelta(minutes=3)


class Outgoing:
    def __init__(
        self, store: Store, drafts: DraftReader, remote: Remote, crm: CrmReader, colleagues: Colleagues
    ) -> None:
        self.crm = crm
        self.colleagues = colleagues
        self._remote = remote
        self._store = store
        self._drafts = drafts

    def addressed(self, findings: Sequence[Finding], situation: Situation) -> list[Finding]:
        return [self._addressed(each, situation) for each in self.colleagues.summed_up(findings, situation)]

    def _addressed(self, finding: Finding, situation: Situation) -> Finding:
        """To the account that the source came from, else the one that has the sender's address, else the first."""
        proposal = finding.proposal
        if self.crm.is_for(proposal.place, proposal.after):
            doubt = finding.doubt or self.colleagues.doubt(proposal, situation.source)
            return finding.model_copy(update={"doubt": doubt})
        if proposal.kind not in (Kind.DRAFT, Kind.HOLD) or not isinstance(proposal.after, dict) or proposal.over:
            return finding
        is_draft = proposal.kind is Kind.DRAFT
        able = [each for each in self._store.accounts.all() if (each.has_mail if is_draft else each.has_calendar)]
        if not able:
            return finding
        address = Draft.model_validate(proposal.after).sender.email if is_draft else situation.me.emails[0]
        account = max(able, key=lambda each: (situation.source.origin.startswith(each.id), each.user == address))
        proposal = proposal.model_copy(update={"after": proposal.after | {"account": account.id}})
        return finding.model_copy(update={"proposal": proposal})

    def account_of(self, finding: Finding) -> Account | None:
        after = finding.proposal.after
        if self.crm.is_for(finding.proposal.place, after):
            return self._crm_account()
        return self._store.accounts.get(str(after.get("account"))) if isinstance(after, dict) else None

    def check(self, account: Account, now: datetime, *, after_a_write: bool = False) -> None:
        """Raises while the account is paused, or its Sent folder may hold an answer that is not known yet."""
        self._remote.check(account, after_a_write=after_a_write)
        health = self._store.accounts.health(account.id)
        if health and account.has_mail and not (health.last_success and now - health.last_success < _IN_STEP):
            raise _not_synced(account.id)

    def wait_for_crm(self, unwritten: Sequence[Change]) -> None:
        """Raises if one of them is the CRM's, and the CRM is paused."""
        waiting = (c for c in unwritten if not c.final and self.crm.is_for(c.place, c.after or c.before))
        if any(waiting):
            self.crm.calls.check()

    def _crm_account(self) -> Account | None:
        return self._store.accounts.get(crm.account) if (crm := self._store.links.started()) else None

    def is_fetching(self, account: str) -> bool:
        return account in self._remote.fetching

    def check_whole(self, source: Source) -> None:
        """Raises while more of its thread may be on the way from its account."""
        if self.is_fetching(source.origin):
            raise _not_synced(source.origin)

    async def objection(self, finding: Finding, situation: Situation, now: datetime) -> Note | None:
        """Why not: a colleague has undone it; a draft's thread has moved on or has one already, or the day is full."""
        if self.crm.is_for(finding.proposal.place, finding.proposal.after) and not situation.is_history:
            return await self.colleagues.objection(finding.proposal, situation.source)
        if finding.proposal.kind is not Kind.DRAFT or isinstance(situation.source.content, Instruction):
            return None
        me, draft = situation.me, Draft.model_validate(finding.proposal.after)
        # It may have waited out an outage.
        ours = (each.placement for each in situation.later if each.placement and each.placement.author == "us")
        if draft.purpose == "reply" and any(not placement.internal for placement in ours):
            return note("accounts.answered_already")
        midnight = datetime.combine(me.day_of(now), time(), me.zone)
        if self._store.changes.count_written(Kind.DRAFT, since=midnight) >= me.drafts_a_day:
            return note("accounts.enough_drafts", count=me.drafts_a_day)
        thread = (*situation.earlier, situation.source, *situation.later)
        changes = self._store.changes.open_drafts(deal=None, sources=[source.id for source in thread])
        if any(change.source == source.id for change in changes for source in situation.later):
            return note("accounts.newer_draft")
        others = [each for c in changes if (each := self._store.records.get(Draft, c.place.id)) and each.id != draft.id]
        if account := self.account_of(finding):
            saved = await self._drafts.look(account, [each for each in others if each.account == account.id])
            message_ids = {getattr(source.content, "message_id", None) for source in thread} - {None}
            if any(each.answers in message_ids and not each.key for each in saved):
                return note("accounts.own_draft")
        folder = DraftFolder(self._store)
        touched = any(folder.value(change.place) not in (None, change.after) for change in changes)
        return note("accounts.own_draft") if touched else None


def _not_synced(account: str) -> Unavailable:
    problem = Unavailable("accounts.not_synced")
    problem.account = account
    return problem
