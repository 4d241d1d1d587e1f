"""What became of a proposal or a person's edit, and the ledger's entries for it."""

from datetime import datetime
from decimal import Decimal
from enum import StrEnum
from typing import Literal

from pydantic import AwareDatetime, JsonValue

from salesdesk.records.base import ChangeId, DealId, Note, Record, RunId, SourceId
from salesdesk.records.crm import Amount, Stage
from salesdesk.records.proposals import Evidence, Kind, Place, Verdict

Channel = Literal["mail", "attachment", "minutes", "transcript", "calendar"]
Speaker = Literal["us", "colleague", "them", "reseller"]
Outcome = Literal["succeeded", "failed", "unknown"]
Action = Literal["write", "undo", "undo_all", "redo", "withdraw", "copy"]


class Status(StrEnum):
    APPLIED = "applied"
    ASKED = "asked"
    REJECTED = "rejected"  # by the checker or the person
    UNDONE = "undone"
    FAILED = "failed"
    UNKNOWN = "unknown"
    WRITING = "writing"
    REPLACED = "replaced"  # a question that newer evidence or the person's own edit has overtaken
    WITHDRAWN = "withdrawn"  # a draft that is no longer needed, or a task that revised minutes no longer hold
    SKIPPED = "skipped"  # its rule is off, or its evidence is old or was turned down before
    NOTED = "noted"  # it agrees with the record, and is kept so that older evidence cannot overrule it


class Circumstances(Record):
    """All that a rule's conditions can see. Kept with the change, so that other rules can be tried on it later."""

    channel: Channel | Literal["instruction"]  # no rule can except the person's own word
    speaker: Speaker | None
    customer: tuple[str, ...]  # its name, then its nicknames
    stage: Stage | None = None
    currency: str | None = None
    baseline: Amount | None = None  # the amount that a person last set, imported or accepted
    moved_money: Amount | None = None
    moved_days: int | None = None
    crosses_quarter: bool = False
    steps_back: bool = False
    caution: Note | None = None  # why it is asked under every rule

    @property
    def moved_percent(self) -> Decimal | None:
        return self.moved_money * 100 / self.baseline if self.baseline and self.moved_money is not None else None


class Change(Record):
    id: ChangeId
    run: RunId
    place: Place
    deal: DealId | None
    before: JsonValue
    after: JsonValue
    status: Status
    at: AwareDatetime
    by: Literal["rule", "answer", "person", "import"]
    # Sources are numbered as they are stored. This is the evidence's number, or the last one before a person's edit;
    # it orders what happened within one instant.
    source_number: int
    evidence: tuple[Evidence, ...] = ()
    circumstances: Circumstances | None = None  # empty where no rule had a say
    model: str = ""  # the language model that read or worded it
    verdict: Verdict | None = None
    rule_version: int | None = None
    reason: Note | None = None  # why it was asked, dropped or not written
    deadline: AwareDatetime | None = None  # when an unanswered question leaves Today
    later_until: AwareDatetime | None = None
    answer: Literal["accepted", "amended", "rejected"] | None = None
    answered_at: AwareDatetime | None = None
    position: int | None = None  # the ledger entry that first wrote it
    corrected_by: ChangeId | Literal["undo"] | None = None
    things_changed: bool = False  # a person's edit that corrects nothing
    outside: Literal["person", "automation"] | None = None  # who made it in the connected CRM itself
    final: bool = False  # it failed for a reason that trying again would not mend

    @property
    def kind(self) -> Kind:
        return self.place.kind

    @property
    def source(self) -> SourceId | None:
        return self.evidence[0].source if self.evidence else None

    @property
    def automatic(self) -> bool:
        return self.by == "rule"

    @property
    def stated(self) -> tuple[datetime, int]:
        """When its value was said, for telling newer from older."""
        return self.evidence[0].at if self.evidence else self.at, self.source_number

    @property
    def topic(self) -> str:
        """Equal where changes may speak of one thing. Two mails that repeat a promise name different tasks."""
        if self.kind is Kind.TASK and self.evidence and isinstance(self.after, dict):
            return f"{self.deal}/task/{self.after['due']}/{self.after['owed_by']}"
        return str(self.place)


class Permit(Record):
    """Leave for one write: this value, to this place, provided that it still holds what was seen."""

    change: Change
    action: Action = "write"
    seen: JsonValue
    value: JsonValue


class Entry(Record):
    """A permit as the ledger keeps it."""

    number: int
    change: ChangeId
    action: Action
    place: Place
    seen: JsonValue
    value: JsonValue
    at: AwareDatetime
    by_person: bool
    rule_version: int | None
    reverses: int | None
    outcome: Outcome | None  # empty while the write is under way


class Receipt(Record):
    """What the person is told of one thing that they asked for."""

    change: ChangeId
    result: Literal["done", "already", "kept", "failed", "unknown"]
    why: Note | None = None
    can_restore: bool = False  # an undo kept their later edit; `restore` would put the old value back


class Feedback(Record):
    number: int
    change: ChangeId
    good: bool
    comment: str
    at: AwareDatetime
