"""The gate: a checked proposal becomes a permit, a question, or a line in the log."""

from datetime import datetime, timedelta

from pydantic import JsonValue

from salesdesk.records.base import ChangeId, Note, RunId, note, stable_id
from salesdesk.records.changes import Change, Permit, Status
from salesdesk.records.crm import Deal, Stage
from salesdesk.records.files import Instruction
from salesdesk.records.proposals import DEAL_FIELDS, Finding, Kind, Place, Proposal, Verdict
from salesdesk.records.sources import Situation
from salesdesk.store import Store
from salesdesk.trust import lessons, precedence, questions
from salesdesk.trust.circumstances import describe
from salesdesk.trust.rules import Decision, decide
from salesdesk.trust.starters import add_missing_starters

PREVIEW_PERIOD = timedelta(days=30)


def change_id(proposal: Proposal) -> ChangeId:
    """The same in every run and every colleague's workspace, so that nothing is proposed twice."""
    evidence, after = proposal.evidence[0], proposal.after
    version: list[JsonValue] = []  # one meeting is prepared again as the facts change
    if proposal.kind is Kind.DOCUMENT and isinstance(after, dict):
        version = [after["digest"], evidence.at.timestamp()]
    elif proposal.kind is Kind.REMINDER and isinstance(after, dict):
        version = [after["edition"]]
    return ChangeId(stable_id("change", evidence.source, proposal.place, *version))


class Gate:
    def __init__(self, store: Store, situation: Situation, *, run: RunId, now: datetime) -> None:
        self._store = store
        self._situation = situation
        self._run = run
        self._now = now

    def admit(self, finding: Finding, verdict: Verdict, *, current: JsonValue) -> Permit | None:
        """Gives leave to write, or stores why not. `current` is what the target holds now."""
        proposal = finding.proposal
        if not self._store.rules.current(proposal.kind):
            add_missing_starters(self._store, now=self._now)
        rule = self._store.rules.current(proposal.kind)
        change = Change(
            id=change_id(proposal),
            run=self._run,
            place=proposal.place,
            deal=proposal.deal,
            before=current,
            after=proposal.after,
            status=Status.WRITING,
            at=self._now,
            by="rule",
            source_number=self._store.sources.number(self._situation.source.id),
            evidence=proposal.evidence,
            model=finding.model,
            verdict=verdict,
            rule_version=rule.number if rule else None,
        )
        change = self._judge(change, finding, verdict)
        if change.status is Status.WRITING:
            return Permit(change=change, seen=current, value=change.after)
        with self._store.db.atomic():
            self._store.changes.save(change)
            questions.replace_stale(self._store, change)
        return None

    def _judge(self, change: Change, finding: Finding, verdict: Verdict) -> Change:
        if verdict.result == "refuted":
            return change.but(status=Status.REJECTED, reason=verdict.reason)
        others = self._others(change)
        if reason := precedence.reason_to_drop(change, others):
            return change.but(status=Status.SKIPPED, reason=reason)

        deal = self._store.records.get(Deal, change.deal)
        doubt = self._doubt(change, finding, verdict)
        rewrites = change.kind in DEAL_FIELDS or finding.proposal.over is not None
        if change.before is not None and (change.before == change.after or not rewrites):
            return change.but(status=Status.SKIPPED if doubt else Status.NOTED, reason=note("why.agrees"))

        caution = doubt or self._caution(change, deal) or precedence.reason_to_ask(change, others)
        facts = describe(finding.proposal, self._situation, deal, self._store.changes.written(change.place))
        change = change.but(circumstances=facts.model_copy(update={"caution": caution}))
        match self._decide(change, deal):
            case Decision("ask", reason):
                deadline = questions.deadline_of(change, self._situation.me, self._now)
                deadline = min(deadline, questions.needed_until(self._store, change) or deadline)
                return change.but(status=Status.ASKED, reason=reason, deadline=deadline)
            case Decision("leave", reason):
                return change.but(status=Status.SKIPPED, reason=reason)
        return change

    def _decide(self, change: Change, deal: Deal | None) -> Decision:
        version = self._store.rules.version(change.rule_version)
        if not version or not change.circumstances:
            return Decision("ask", note("why.no_rule"))
        if change.kind is Kind.NEXT_STEP and change.circumstances.caution == note("why.not_owner"):
            return Decision("leave", change.circumstances.caution)
        if change.kind is Kind.NEXT_STEP and (not self._situation.part.sure or (deal and deal.stage.closed)):
            return Decision("leave", note("why.no_open_deal"))
        decision = decide(self._store.policy().bound(version.rule), change.circumstances)
        if decision.action != decide(version.rule, change.circumstances).action:
            decision = Decision(decision.action, note("policy.why"))
        if self._situation.is_history and decision.action != "leave":
            if change.kind is Kind.LESSON:  # know-how does not go stale, but history still writes nothing
                return Decision("ask", note("why.rule_asks"))
            catch_up = self._joins_catch_up(change, deal)
            return Decision("ask", note("why.catch_up")) if catch_up else Decision("leave", note("why.history"))
        if version.cause == "starter" and decision.reason == note("why.rule_asks"):
            return Decision("ask", note("why.not_approved"))
        return decision

    def _others(self, change: Change) -> list[Change]:
        """Earlier word on the same thing; for a field, also the edit or import that made its deal."""
        others = self._store.changes.about(change)
        if change.kind is Kind.REMINDER:  # one that the person has touched is never proposed again
            return [other for other in others if other.status is Status.UNKNOWN]
        said = self._situation.source.content
        if isinstance(said, Instruction) and not said.assistant and not self._store.routines.started(change.run):
            # The person may ask again for what they undid, and has seen their own edits. A routine only repeats itself.
            return [other for other in others if other.status is Status.UNKNOWN or other.stated > change.stated]
        if change.kind is Kind.DOCUMENT:  # it is made from the file as it stands, and so overrules nobody
            return [other for other in others if other.status in (Status.UNKNOWN, Status.UNDONE, Status.REJECTED)]
        if change.place.field:
            others += self._store.changes.written(Place(record=change.place.record, id=change.place.id))
        return others

    def _doubt(self, change: Change, finding: Finding, verdict: Verdict) -> Note | None:
        """Why the statement itself may be misread."""
        if verdict.result != "confirmed":
            return verdict.reason or note("why.unsure")
        if change.kind in DEAL_FIELDS and not self._situation.part.sure:
            return note("why.which_deal")
        if change.kind in DEAL_FIELDS and (placement := self._situation.source.placement) and placement.by_time:
            return note("after_meeting.by_time")
        if isinstance(self._situation.source.content, Instruction):
            return finding.doubt
        lesson = lessons.recall(self._store, change, customer=self._situation.company.name)
        if lesson and not lesson.good:
            return note("why.marked_bad_with", comment=lesson.comment) if lesson.comment else note("why.marked_bad")
        # A good mark vouches for a reading. It cannot answer for a recipient or a clash.
        return None if lesson and change.kind not in (Kind.DRAFT, Kind.HOLD) else finding.doubt

    def _caution(self, change: Change, deal: Deal | None) -> Note | None:
        """Why no rule may write it, however well it is read."""
        if change.after is None:
            return note("why.no_value")
        if change.kind is Kind.STAGE and Stage(str(change.after)).closed:
            return note("why.won_or_lost")
        if change.kind in DEAL_FIELDS and deal and deal.stage.closed:
            return note("why.closed_deal")
        if change.place.field and (link := self._store.links.get(change.place.id)):
            if not link.mine:
                return note("why.not_owner")
            if change.stated[0] < link.known_from:
                return note("why.before_crm")
        return note("why.pinned") if self._store.rules.is_pinned(change.deal, change.kind) else None

    def _joins_catch_up(self, change: Change, deal: Deal | None) -> bool:
        if not deal or deal.stage.closed or ((link := self._store.links.get(deal.id)) and not link.mine):
            return False
        if change.kind is Kind.TASK and isinstance(change.after, dict):
            return str(change.after["due"] or "") >= self._situation.me.day_of(self._now).isoformat()
        return change.kind in DEAL_FIELDS
