"""The deal's documents, its drafts and its record, all as blocks, and the intents that edit them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Literal

from salesdesk.agent.plans import each_once
from salesdesk.formats.saving import why_held
from salesdesk.memory.recall import Recall
from salesdesk.records.asking import EditDocument, Flag, Intent, RewriteDraft
from salesdesk.records.base import note
from salesdesk.records.crm import Deal, Draft
from salesdesk.records.documents import Block, Opened, Replace
from salesdesk.records.errors import Problem

Kind = Literal["money", "count", "percent", "number", "date", "text"]
LARGEST = Decimal(10) ** 15  # a longer run of digits is a code, and no figure
_MOST_FLAGS = 30


@dataclass(eq=False)
class Writing:
    """With neither a file nor a draft it is the CRM's record, or a line that is only shown."""

    name: str
    blocks: Sequence[Block]
    opened: Opened | None = None
    draft: Draft | None = None
    spots: list["Spot"] = field(default_factory=list)

    @property
    def is_stored(self) -> bool:
        return bool(self.opened or self.draft)

    @property
    def is_preparation(self) -> bool:
        return bool(self.opened and self.opened.file.purpose == "preparation")

    @property
    def is_read_only(self) -> bool:
        if self.draft:
            return bool(self.draft.account or self.draft.saved_outside)
        return bool(self.opened and self.opened.contents.read_only)


@dataclass(eq=False)
class Spot:
    """One value where it stands, with what the words around it say of it."""

    writing: Writing
    block: Block
    start: int
    end: int
    kind: Kind
    value: Decimal = Decimal(0)  # without its sign, and with its table's scale
    day: date | None = None
    scale: Decimal = Decimal(1)  # of its table or its cell's format, which its own text does not show
    currency: str | None = None
    unit: str = ""  # that it counts, or that it is the price of
    tax: str | None = None
    period: str | None = None
    is_negative: bool = False
    is_vague: bool = False  # a date that names no day of the calendar: next Friday, Q3
    is_quoted: bool = False  # among words that somebody said
    is_apart: bool = False  # a sum whose words have nothing to do with a price
    label: str = ""  # folded: its column's heading, its row's name and its clause
    is_charged: bool = False  # a sum whose own words say that it is what we charge
    subject: frozenset[str] = frozenset()  # the words on either side that say what it is of, or what happens that day
    name: str = ""  # folded: the row's name, or what stands before a colon
    role: str = ""  # one of those in `meanings`

    @property
    def text(self) -> str:
        return self.block.text[self.start : self.end]

    @property
    def line(self) -> tuple[str, int]:
        """The same for all of one paragraph, or of one row."""
        return (self.block.table, self.block.row) if self.block.table else (self.block.id, -1)

    @property
    def is_history(self) -> bool:
        """A prep note quotes it as it was, so nobody need be told that it is left."""
        return self.is_quoted and self.writing.is_preparation

    def flag(self, key: str, *, failed: bool = False, **values: str) -> Flag:
        path = self.writing.opened.file.path if self.writing.opened else ""
        said = note(f"values.{key}", file=self.writing.name, value=self.text, **values)
        return Flag(note=said, path=path, block=self.block.id if path else "", failed=failed)


def of_document(opened: Opened) -> Writing:
    return Writing(opened.file.name, [block for block in opened.contents.blocks if not block.hidden], opened=opened)


def of_draft(draft: Draft) -> Writing:
    """A block's id is where its line starts in the body. The subject and quoted mail cannot be rewritten."""
    blocks, at = [Block(id="subject", text=draft.subject, fixed=True)], 0
    for line in draft.body.splitlines(keepends=True):
        if line.strip() and not line.lstrip().startswith(">"):
            blocks.append(Block(id=str(at), text=line.rstrip()))
        at += len(line)
    return Writing(draft.subject, blocks, draft=draft)


def of_record(deal: Deal) -> Writing:
    record = Writing("CRM", [])
    if deal.amount:
        block = Block(id="amount", text=f"{deal.amount:,f}")
        amount = Spot(record, block, 0, len(block.text), "money", deal.amount, currency=deal.currency, role="total")
        amount.tax, amount.is_charged = "excluded", True
        record.spots.append(amount)
    if deal.close_date:
        block = Block(id="close_date", text=deal.close_date.isoformat())
        record.spots.append(Spot(record, block, 0, len(block.text), "date", day=deal.close_date, role="close"))
    return record


async def of_deal(recall: Recall, deal: Deal, *, besides: Writing | None = None) -> tuple[list[Writing], list[Flag]]:
    """What is ours to keep up to date, and a flag for each document that cannot be read."""
    writings, flags = [], []
    for file in recall.documents(deal.id):
        if file.purpose in ("minutes", "report") or (besides and besides.opened and besides.opened.file.id == file.id):
            continue
        try:
            opened = await recall.open(file.id)
        except Problem as problem:
            flags.append(Flag(note=problem.note, path=file.path))
            continue
        if opened.frozen != "received":
            writings.append(of_document(opened))
    taken = besides.draft.id if besides and besides.draft else None
    return writings + [of_draft(draft) for draft in recall.drafts(deal.id) if draft.id != taken], flags


def edits(texts: Mapping[Spot, str], *, pointed: Writing | None = None) -> tuple[list[Intent], list[Flag]]:
    """One intent for each document and draft, and a flag for each place that cannot be written."""
    by_writing: dict[Writing, list[Replace]] = {}
    flags = []
    for spot, text in texts.items():
        if text == spot.text or not spot.writing.is_stored or spot.block.formula:
            continue
        if spot.writing.is_read_only or spot.block.fixed:
            failed = spot.writing is pointed and spot.writing.is_read_only
            flags.append(spot.flag("in_mail_client" if spot.writing.draft else "fixed", failed=failed, new=text))
        else:
            replace = Replace(block=spot.block.id, start=spot.start, old=spot.text, new=text)
            by_writing.setdefault(spot.writing, []).append(replace)
    intents = []
    for writing, replaces in by_writing.items():
        opened = writing.opened
        if opened and not opened.frozen and (held := why_held(Path(opened.file.path))):
            flags.append(Flag(note=held, path=opened.file.path, failed=writing is pointed))
        else:
            intents.append(_intent(writing, replaces))
    return intents, flags


def tidy(flags: Iterable[Flag]) -> tuple[Flag, ...]:
    """Each once, with failures first so that the limit never hides one."""
    return tuple(sorted(each_once(flags), key=lambda flag: not flag.failed)[:_MOST_FLAGS])


def _intent(writing: Writing, replaces: list[Replace]) -> Intent:
    if opened := writing.opened:
        return EditDocument(document=opened.file.id, digest=opened.digest, revisions=tuple(replaces))
    assert writing.draft
    body = writing.draft.body
    for at, each in sorted(((int(each.block) + each.start, each) for each in replaces), key=lambda pair: -pair[0]):
        body = body[:at] + each.new + body[at + len(each.old) :]
    return RewriteDraft(draft=writing.draft.id, was=writing.draft.body, body=body)
