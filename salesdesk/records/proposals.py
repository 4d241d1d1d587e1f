"""One shape of change: a target, a value for it, and evidence."""

from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import Literal, Self

from pydantic import JsonValue

from salesdesk.records.away import Reminder
from salesdesk.records.base import DealId, Note, Record
from salesdesk.records.crm import Activity, Company, Contact, Deal, Draft, Hold, Task, spell_amount
from salesdesk.records.evidence import Evidence as Evidence
from salesdesk.records.lessons import Lesson
from salesdesk.records.sharing import Share


class Kind(StrEnum):
    ACTIVITY = "activity"
    NEXT_STEP = "next_step"
    CONTACT = "contact"
    TASK = "task"
    CLOSE_DATE = "close_date"
    AMOUNT = "amount"
    STAGE = "stage"
    HOLD = "hold"
    DRAFT = "draft"
    DOCUMENT = "document"
    REMINDER = "reminder"
    LESSON = "lesson"
    SHARE = "share"
    COMPANY = "company"
    DEAL = "deal"


DEAL_FIELDS = (Kind.AMOUNT, Kind.CLOSE_DATE, Kind.STAGE, Kind.NEXT_STEP)
Stored = Company | Contact | Deal | Task | Activity | Draft | Hold | Reminder | Lesson | Share
RECORD_TYPES: dict[Kind, type[Stored]] = {
    Kind.COMPANY: Company,
    Kind.CONTACT: Contact,
    Kind.DEAL: Deal,
    Kind.TASK: Task,
    Kind.ACTIVITY: Activity,
    Kind.DRAFT: Draft,
    Kind.HOLD: Hold,
    Kind.REMINDER: Reminder,
    Kind.LESSON: Lesson,
    Kind.SHARE: Share,
}
_KIND_OF_FIELD: dict[str | None, Kind] = {field.value: field for field in DEAL_FIELDS}


class Place(Record):
    """What a change writes to: a whole record, or one field of a deal."""

    record: Kind
    id: str
    field: str | None = None

    @classmethod
    def of(cls, record: Stored) -> Self:
        return cls(record=Kind(type(record).__name__.lower()), id=record.id)

    @property
    def kind(self) -> Kind:
        return _KIND_OF_FIELD.get(self.field, self.record)

    def __str__(self) -> str:
        return f"{self.id}/{self.field or ''}"


class Proposal(Record):
    """A value for a place. The first evidence is from the source being read; more may come from its thread."""

    place: Place
    deal: DealId | None
    after: JsonValue  # None asks a question that has no value to propose
    evidence: tuple[Evidence, ...]
    over: JsonValue = None  # the record or file that it rewrites, as that was read

    @classmethod
    def of_field(cls, deal: DealId, kind: Kind, value: Decimal | date | str | None, *evidence: Evidence) -> Self:
        after = spell_amount(value) if isinstance(value, Decimal) else None if value is None else str(value)
        return cls(place=Place(record=Kind.DEAL, id=deal, field=kind.value), deal=deal, after=after, evidence=evidence)

    @classmethod
    def of_record(cls, deal: DealId | None, record: Stored, *evidence: Evidence) -> Self:
        return cls(place=Place.of(record), deal=deal, after=record.model_dump(mode="json"), evidence=evidence)

    @property
    def kind(self) -> Kind:
        return self.place.kind


class Finding(Record):
    """A proposal as its reader hands it over. The checker is given only the proposal."""

    proposal: Proposal
    confidence: float = 1
    doubt: Note | None = None  # why the reader would rather ask than write
    model: str = ""  # the language model that read or worded it


class Verdict(Record):
    result: Literal["confirmed", "unsure", "refuted"]
    reason: Note | None = None
