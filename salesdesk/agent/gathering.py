"""The proposals of one job, each vetted with the rest as it comes. They are handed back together or not at all."""

import json

from salesdesk.agent.errand import Vet
from salesdesk.agent.plans import each_once
from salesdesk.agent.tools.kit import Outcome, error_text
from salesdesk.agent.tools.scope import Scope
from salesdesk.agent.tools.showing import one_line
from salesdesk.records.asking import EditDocument, Flag, Intent, Plan
from salesdesk.records.base import note

# What tells one target from another. A second proposal for a target replaces the first, but edits add up.
_TARGETS = {
    "set_field": {"deal", "field"},
    "add_task": {"deal", "title"},
    "complete_task": {"task"},
    "add_person": {"deal", "name"},
    "edit_document": {"document"},
    "write_document": {"deal", "title"},
    "write_report": {"report", "day", "deal"},
    "write_draft": {"deal", "to"},
    "rewrite_draft": {"draft"},
    "record_note": set(),
}
_REPEATED = {"title", "due", "owed_by", "name", "email", "to", "subject", "task", "draft"}


class Gathering:
    def __init__(self, scope: Scope, vet: Vet) -> None:
        self._scope = scope
        self._vet = vet
        self._count = 0
        self._flags: list[Flag] = []
        self._refusals: dict[str, Flag] = {}

    async def vetted(self, outcome: Outcome) -> Outcome:
        """Without the intents that the checker refutes, and with its verdict on each in words."""
        if not outcome.intents:
            return outcome
        standing, words = self._scope.proposals, self._scope.recall.words
        others = [each for each in standing.values() if not any(_replaces(new, each) for new in outcome.intents)]
        verdicts = await self._vet(outcome.intents, others)
        kept: list[Intent] = []
        lines, refusals = [outcome.text], {}
        for intent, verdict in zip(outcome.intents, verdicts, strict=True):
            what, why = self._described(intent), verdict.reason or note("why.unsure")
            if verdict.result == "refuted":
                refusals[_aim(intent)] = Flag(note=note("agent.refused", why=words.note(why)), failed=True)
                lines.append(error_text(f"The check refuses {what}. {words.note(why)}", "mended"))
                continue
            kept.append(intent)
            start = f"Proposal {self._count + len(kept)}, {what},"
            if verdict.result == "unsure":
                advice = "If a source says so, withdraw it and propose it with the quote. If it is yours, mend it."
                lines.append(f"{start} would wait for the person's answer. {words.note(why)} {advice}")
            else:
                waits = " It will wait for the person's answer." if intent.doubt else ""
                lines.append(f"{start} passes the check.{waits}")
        return outcome.model_copy(
            update={
                "text": "\n".join(filter(None, lines)),
                "retry": "mended" if refusals else outcome.retry,
                "remark": note("agent.step.proposed", count=len(kept)) if kept else None,
                "wants_a_look": outcome.wants_a_look or any(each.result == "unsure" for each in verdicts),
                "intents": tuple(kept),
                "refusals": refusals,
                "withdrawn": tuple(n for n, each in standing.items() if any(_replaces(new, each) for new in kept)),
            }
        )

    def take(self, outcome: Outcome) -> None:
        for number in outcome.withdrawn:
            self._scope.proposals.pop(number, None)
        for intent in outcome.intents:
            self._count += 1
            self._scope.proposals[self._count] = intent
            self._refusals.pop(_aim(intent), None)
        self._refusals |= outcome.refusals
        self._flags += outcome.flags

    def handed_back(self, plan: Plan) -> Plan:
        """Only a job that is done has intents."""
        is_done = plan.ending == "done"
        flags = [*self._flags, *self._refusals.values()] if is_done else []
        intents = tuple(self._scope.proposals.values()) if is_done else ()
        return plan.model_copy(update={"intents": intents, "flags": each_once([*flags, *plan.flags])})

    def _described(self, intent: Intent) -> str:
        if isinstance(intent, EditDocument):
            return f"the edit of {self._scope.name_of(intent.document)}"
        if intent.kind == "set_field":
            return f"{intent.kind} {intent.field} = {intent.value}"
        given = intent.model_dump(mode="json", include=_REPEATED, exclude_none=True)
        return f"{intent.kind} {one_line(json.dumps(given, ensure_ascii=False))}" if given else intent.kind


def _target(intent: Intent) -> str:
    return intent.model_dump_json(include={"kind", *_TARGETS.get(intent.kind, {"deal"})})


def _aim(intent: Intent) -> str:
    """Wider than its target, since mending a proposal may change its title or its recipients."""
    return intent.model_dump_json(include={"kind", "deal", "field", "document", "draft", "task"})


def _replaces(new: Intent, old: Intent) -> bool:
    if isinstance(new, EditDocument) and isinstance(old, EditDocument):
        return new.document == old.document and set(old.revisions) <= set(new.revisions)
    return _target(new) == _target(old)
