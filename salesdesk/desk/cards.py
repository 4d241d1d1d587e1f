"""A change in the person's words."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from pathlib import PurePath

from pydantic import JsonValue

from salesdesk.desk.context import Context
from salesdesk.desk.sentences import rule_sentence
from salesdesk.records.away import Reminder
from salesdesk.records.base import DealId, SourceId
from salesdesk.records.changes import Change, Feedback, Status
from salesdesk.records.crm import Company, Deal, Hold
from salesdesk.records.documents import Block, Contents, Passage, Version, passages
from salesdesk.records.proposals import Evidence, Kind
from salesdesk.records.sharing import Share
from salesdesk.tokens import differing
from salesdesk.writing.edits import ANSWERABLE


@dataclass(frozen=True)
class Quote:
    source: SourceId
    text: str
    credit: str  # who said it, and when


@dataclass(frozen=True)
class Card:
    """Every text is ready to show, and empty where it does not apply."""

    change: Change
    deal_name: str
    label: str  # Amount
    before: str  # ¥4,800,000; empty for a new record
    after: str  # ¥4,200,000; empty for a deleted one
    headline: str  # Amount ¥4,800,000 → ¥4,200,000
    quotes: tuple[Quote, ...]
    status: str
    made: str  # by whom or what, and when
    rule: str  # the sentence of the version that decided it
    why: str  # it was asked, dropped or not written
    unanswered: str  # what happens without an answer, and when
    feedback: Feedback | None
    path: str = ""  # of a document
    passages: tuple[Passage, ...] = ()  # that differ in a document or a draft

    @property
    def can_undo(self) -> bool:
        return self.change.status is Status.APPLIED and not self.change.outside

    @property
    def can_redo(self) -> bool:
        return self.change.status in (Status.UNDONE, Status.WITHDRAWN)

    @property
    def can_answer(self) -> bool:
        return self.change.status in ANSWERABLE

    @property
    def opens_as_file(self) -> bool:
        """A hold in force that is on no account's calendar."""
        hold = self.change.after if self.change.kind is Kind.HOLD else None
        return self.can_undo and isinstance(hold, dict) and not hold["account"]


class Cards:
    """Words many changes with few look-ups; make a new one for each list."""

    def __init__(self, context: Context, deals: Iterable[Deal] = ()) -> None:
        """`deals` are any that have been looked up already."""
        self._context = context
        self._store = context.store
        self._words = context.words
        self._now = context.now
        self._feedback = {feedback.change: feedback for feedback in context.store.feedback.in_use()}
        self._deals: dict[DealId | None, Deal | None] = {deal.id: deal for deal in deals}
        self._rules: dict[int | None, str] = {}

    def of(self, change: Change) -> Card:
        words, deal, edits = self._words, self._deal(change.deal), self._passages(change)
        label, before, after = self._sides(change)
        version = (change.after or change.before) if change.kind is Kind.DOCUMENT else None
        return Card(
            change=change,
            deal_name=deal.name if deal else _customer_of(change),
            label=label,
            before=before,
            after=after,
            headline=self._headline(change, label, before, after, edits),
            quotes=tuple(map(self.quote, change.evidence)),
            status=words("status.declined" if change.answer == "rejected" else f"status.{change.status}"),
            made=words(f"card.by.{_maker(change)}", when=self._when(change.at)),
            rule=self._rule_sentence(change.rule_version),
            why=words.note(change.reason) if change.reason else "",
            unanswered=self._unanswered(change),
            feedback=self._feedback.get(change.id),
            path=Version.model_validate(version).path if version else "",
            passages=tuple(edits),
        )

    def headline(self, change: Change) -> str:
        return self._headline(change, *self._sides(change), self._passages(change))

    def _sides(self, change: Change) -> tuple[str, str, str]:
        """Its label, before and after."""
        words = self._words
        before, after = self.value(change, change.before), self.value(change, change.after)
        if change.place.field:
            no_value = change.after is None and change.evidence
            before, after = before or words("card.empty"), after or words("card.open" if no_value else "card.empty")
        return words(f"field.{change.place.field or change.kind}"), "" if before == after else before, after

    def _headline(self, change: Change, label: str, before: str, after: str, edits: list[Passage]) -> str:
        shape = "deleted" if not after else "moved" if before else "set"
        edited = self._edit_headline(change, after, edits)
        return edited or self._words(f"card.{shape}", label=label, before=before, after=after)

    def _passages(self, change: Change) -> list[Passage]:
        before, after = change.before, change.after
        if change.kind is Kind.DRAFT and change.evidence and isinstance(before, dict) and isinstance(after, dict):
            return passages(_lines(str(before["body"])), _lines(str(after["body"])))
        sides = self._store.snapshots.sides(before, after) if change.kind is Kind.DOCUMENT else ()
        return passages(*sides) if sides and all(sides) else []

    def _edit_headline(self, change: Change, name: str, edits: list[Passage]) -> str:
        """With the words around the first difference."""
        if not edits:
            is_made = change.kind is Kind.DOCUMENT and change.before is None and change.after
            return self._words("documents.card.made", name=name) if is_made else ""
        first = next((each for each in edits if each.before and each.after and not each.computed), edits[0])
        before, after = differing(first.before, first.after)
        shape = "moved" if before and after else "added" if after else "removed"
        what = self._words(f"documents.card.{shape}", name=name, before=before, after=after)
        return self._words("documents.card.more", what=what, count=len(edits) - 1) if edits[1:] else what

    def value(self, change: Change, value: JsonValue) -> str:
        if isinstance(value, dict):
            return self._record(change.kind, value)
        if isinstance(value, list):
            return ", ".join(map(str, value))
        deal = self._deal(change.deal)
        return self.field(change.place.field, value, deal.currency if deal else self._context.me.currency)

    def field(self, name: str | None, value: JsonValue, currency: str) -> str:
        match name:
            case _ if value is None:
                return ""
            case "amount":
                return self._words.amount(Decimal(str(value)), currency)
            case "done":
                return "✓" if value else ""
            case "close_date" | "due":
                return self._day(value)
            case "stage":
                return self._words(f"stage.{value}")
            case "company":
                company = self._store.records.get(Company, str(value))
                return company.name if company else ""
        return str(value)

    def _record(self, kind: Kind, record: dict[str, JsonValue]) -> str:
        match kind:
            case Kind.TASK:
                key = "done" if record["done"] else record["owed_by"] if record["due"] else "undated"
                return self._words(f"card.task.{key}", title=record["title"], due=self._day(record["due"]))
            case Kind.CONTACT if record["email"] and record["email"] != record["name"]:
                return self._words("card.contact", name=record["name"], email=record["email"])
            case Kind.ACTIVITY:
                return self._words(f"card.activity.{record['what']}", title=record["title"])
            case Kind.HOLD:
                hold = Hold.model_validate(record)
                end = self._words.time(hold.end.astimezone(self._now.tzinfo))
                when = self._words("hold.span", start=self._when(hold.start), end=end)
                return self._words("hold.card", when=when, title=hold.title)
            case Kind.REMINDER:
                reminder = Reminder.model_validate(record)
                return self._words("hold.card", when=self._when(reminder.start), title=reminder.title)
            case Kind.LESSON:
                return str(record["advice"])
            case Kind.SHARE:
                return Share.model_validate(record).released.advice
            case Kind.DOCUMENT:
                return PurePath(str(record["path"])).name
            case Kind.DRAFT:
                return self._words(f"card.draft.{record['purpose']}", subject=record["subject"])
        return str(record["name"])

    def _when(self, moment: datetime) -> str:
        return self._words.moment(moment.astimezone(self._now.tzinfo), today=self._now.date())

    def _day(self, value: JsonValue) -> str:
        return self._words.day(date.fromisoformat(str(value)), today=self._now.date()) if value else ""

    def quote(self, evidence: Evidence) -> Quote:
        when = self._when(evidence.at)
        credit = self._words("card.credit", speaker=evidence.speaker, when=when) if evidence.speaker else when
        return Quote(evidence.source, evidence.quote, credit)

    def _deal(self, id_: DealId | None) -> Deal | None:
        if id_ not in self._deals:
            self._deals[id_] = self._store.records.get(Deal, id_)
        return self._deals[id_]

    def _rule_sentence(self, number: int | None) -> str:
        if number not in self._rules:
            version = self._store.rules.version(number)
            self._rules[number] = rule_sentence(version.rule, self._words) if version else ""
        return self._rules[number]

    def _unanswered(self, change: Change) -> str:
        if change.status is not Status.ASKED or not change.deadline:
            return ""
        key = "lapsed" if change.deadline < self._now else "field" if change.place.field else "record"
        return self._words(f"card.unanswered.{key}", when=self._when(change.deadline))


def _lines(text: str) -> Contents:
    blocks = (Block(id=str(number), text=line) for number, line in enumerate(text.splitlines()) if line.strip())
    return Contents(format="markdown", blocks=tuple(blocks))


def _customer_of(change: Change) -> str:
    return next(iter(change.circumstances.customer), "") if change.circumstances else ""


def _maker(change: Change) -> str:
    if change.outside:
        return f"outside.{'import' if change.by == 'import' else change.outside}"
    return change.by if change.position else "nobody"
