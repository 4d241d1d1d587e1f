"""The tools that propose. Each turns a model's arguments into intents, which others then gate, check and write."""

import re
from datetime import date
from typing import Literal

from pydantic import Field

from salesdesk.agent.tools.kit import Arguments, Misstep, Outcome, tool
from salesdesk.agent.tools.reading import OfDeal, OfDocument
from salesdesk.agent.tools.scope import Quoted, Scope, version_of
from salesdesk.records import asking
from salesdesk.records.asking import DealField, Intent
from salesdesk.records.base import Side, SourceId, TaskId, note
from salesdesk.records.crm import Stage
from salesdesk.records.documents import Block, Insert, Opened, Remove, Replace, Revision
from salesdesk.records.reports import ReportKind

_LINE, _PAGE = 300, 20_000  # characters
_FORMS = {
    "amount": (r"\d{1,15}(\.\d{1,4})?", "digits only, such as 4200000"),
    "close_date": (r"\d{4}-\d\d-\d\d", "YYYY-MM-DD"),
    "stage": ("|".join(Stage), f"one of {', '.join(Stage)}"),
    "next_step": (r"\S.*", "one line"),
}


class Grounded(Arguments):
    because: list[Quoted] = Field(default=[], max_length=20, description="For facts that the person did not state")


class NewValue(OfDeal, Grounded):
    field: DealField
    value: str = Field(max_length=_LINE, description="; ".join(f"{k}: {form}" for k, (_, form) in _FORMS.items()))


class Edit(Arguments):
    action: Literal["replace", "insert_after", "remove"]
    block: str
    old: str = Field(default="", description="To replace: words that stand once in the block. Omit for all of it.")
    new: str = Field(default="", max_length=_PAGE, description="After a table's cell: a row, with tabs between cells")


class Edits(OfDocument, Grounded):
    edits: list[Edit] = Field(min_length=1, max_length=100)


class NewDocument(OfDeal, Grounded):
    title: str = Field(min_length=1, max_length=_LINE, description="It becomes the file's name")
    markdown: str = Field(min_length=1, max_length=_PAGE)


class Body(Grounded):
    body: str = Field(min_length=1, max_length=_PAGE, description="Plain text, from greeting to signature")


class NewDraft(OfDeal, Body):
    to: list[str] = Field(min_length=1, max_length=20, description="Bare addresses of the customer's contacts")
    subject: str = Field(min_length=1, max_length=_LINE)
    answers: str = Field(default="", description="The id of the mail in whose thread it goes")


class NewBody(Body):
    draft: str


class NewTask(OfDeal, Grounded):
    title: str = Field(min_length=1, max_length=_LINE)
    due: date | None = Field(default=None, description="Only if a day was given")
    owed_by: Side = "us"


class WhichReport(Arguments):
    report: ReportKind
    day: date | None = Field(default=None, description="Only for an earlier day or week than this")
    deal: str = Field(default="", description="Only for a handover note")


class OfTask(Grounded):
    task: str


class NewPerson(OfDeal, Grounded):
    name: str = Field(min_length=1, max_length=_LINE)
    email: str = Field(max_length=_LINE, description="As the person or a quoted source gives it. Never guess one.")
    title: str = Field(default="", max_length=_LINE)


class News(OfDeal):
    text: str = Field(description="The stretch of the person's sentence that is news, letter for letter")


@tool("propose")
async def set_field(scope: Scope, given: NewValue) -> Outcome:
    """Proposes a value for one field of a deal in the CRM, and nowhere else."""
    (pattern, form), value = _FORMS[given.field], given.value.strip()
    if not re.fullmatch(pattern, value, re.ASCII):
        raise Misstep(f"The value for {given.field} must be {form}.")
    change = asking.SetField(deal=scope.deal(given.deal).id, field=given.field, value=value)
    return await _proposing(change, scope, given)


@tool("propose")
async def edit_document(scope: Scope, given: Edits) -> Outcome:
    """Proposes edits to a document that you have read. Styles are kept, and formulas recompute by themselves."""
    opened = await _as_read(scope, given.document)
    revisions = tuple(revision for edit in given.edits for revision in _revisions(edit, opened))
    edit = asking.EditDocument(document=opened.file.id, digest=opened.digest, revisions=revisions)
    return await _proposing(edit, scope, given)


@tool("propose")
async def write_document(scope: Scope, given: NewDocument) -> Outcome:
    """Proposes a new Markdown file among the deal's documents, such as a handover note."""
    paper = asking.WriteDocument(deal=scope.deal(given.deal).id, title=given.title, text=given.markdown)
    return await _proposing(paper, scope, given)


@tool("propose")
async def write_draft(scope: Scope, given: NewDraft) -> Outcome:
    """Proposes a mail draft, which the person reads and sends. Nothing can be sent or attached."""
    if given.answers and not scope.recall.source(given.answers):
        raise Misstep(f"There is no mail {given.answers[:80]!r}.")
    draft = asking.WriteDraft(
        deal=scope.deal(given.deal).id,
        to=tuple(address.strip().lower() for address in given.to),
        subject=given.subject,
        body=given.body,
        answers=SourceId(given.answers) or None,
    )
    return await _proposing(draft, scope, given)


@tool("propose")
async def rewrite_draft(scope: Scope, given: NewBody) -> Outcome:
    """Proposes a new body for a draft that you have read."""
    draft = scope.draft(given.draft)
    if scope.versions.get(draft.id) != version_of(draft):
        raise Misstep("You have not read this draft as it stands now. Use read_drafts.", "reread")
    return await _proposing(asking.RewriteDraft(draft=draft.id, was=draft.body, body=given.body), scope, given)


@tool("propose")
async def add_task(scope: Scope, given: NewTask) -> Outcome:
    """Proposes a task on a deal."""
    task = asking.AddTask(deal=scope.deal(given.deal).id, title=given.title, due=given.due, owed_by=given.owed_by)
    return await _proposing(task, scope, given)


@tool("propose")
async def complete_task(scope: Scope, given: OfTask) -> Outcome:
    """Proposes to mark an open task as done."""
    if not any(task.id == given.task and not task.done for task in scope.recall.tasks()):
        raise Misstep(f"There is no open task {given.task[:80]!r}. read_deal lists them.")
    return await _proposing(asking.CompleteTask(task=TaskId(given.task)), scope, given)


@tool("propose")
async def add_person(scope: Scope, given: NewPerson) -> Outcome:
    """Proposes a new contact at the deal's customer. With no address, use record_note instead."""
    deal = scope.deal(given.deal).id
    person = asking.AddPerson(deal=deal, name=given.name, email=given.email, title=given.title or None)
    return await _proposing(person, scope, given)


@tool("arrange")
async def record_note(scope: Scope, given: News) -> Outcome:
    """Keeps news that the person has just told you as a note on the deal, which is then read like minutes."""
    if not given.text.strip() or given.text not in scope.errand.text:
        raise Misstep("A note is evidence, so it can hold only the person's own words. Copy them exactly.")
    return Outcome(intents=(asking.RecordNote(deal=scope.deal(given.deal).id, text=given.text),))


@tool("arrange")
async def prepare(scope: Scope, given: OfDeal) -> Outcome:
    """Has code make or rebuild the prep note for the deal's next meeting, once all else is written."""
    return Outcome(intents=(asking.Prepare(deal=scope.deal(given.deal).id),))


@tool("arrange")
async def write_report(scope: Scope, given: WhichReport) -> Outcome:
    """Has code write or refresh the daily report (日報), the weekly one or a deal's handover note."""
    if given.report == "handover":
        return Outcome(intents=(asking.WriteReport(report="handover", deal=scope.deal(given.deal).id),))
    if given.day and not date(2000, 1, 1) <= given.day <= scope.recall.now.date():
        raise Misstep("A report is on today or a recent day. Leave out `day` for today or this week.")
    return Outcome(intents=(asking.WriteReport(report=given.report, day=given.day),))


@tool("arrange")
async def compare(scope: Scope, given: OfDeal) -> Outcome:
    """Has the report list where the deal's documents and drafts disagree with the CRM, once all else is written."""
    return Outcome(intents=(asking.Compare(deal=scope.deal(given.deal).id),))


TOOLS = (
    *(set_field, edit_document, write_document, write_draft, rewrite_draft),
    *(add_task, complete_task, add_person, record_note, prepare, write_report, compare),
)


async def _as_read(scope: Scope, name: str) -> Opened:
    opened = await scope.recall.open(scope.document(name).id)
    if opened.file.id not in scope.versions:
        raise Misstep("You have not read this document. Use read_document.", "reread")
    if scope.versions[opened.file.id] != opened.digest:
        # Somebody is at work on it, and a second reading would only race them.
        changed = asking.Flag(note=note("documents.changed", file=opened.file.name), path=opened.file.path, failed=True)
        raise Misstep("It has changed since you read it, so it is left alone.", "no", changed)
    return opened


def shown_block(opened: Opened, id_: str) -> Block:
    if not (block := opened.contents.block(id_.strip("[] ")) or opened.contents.block(id_)) or block.hidden:
        raise Misstep(f"There is no block {id_[:80]!r}.")
    return block


def start_of(words: str, block: Block) -> int:
    if (times := block.text.count(words)) != 1:
        advice = "Give more of the words around it." if times else "Copy the words exactly."
        raise Misstep(f"{words[:200]!r} stands {times} times in block {block.id}. {advice}")
    return block.text.index(words)


def _revisions(edit: Edit, opened: Opened) -> list[Revision]:
    block = shown_block(opened, edit.block)
    if edit.action == "insert_after":
        return [Insert(block=block.id, new=line) for line in edit.new.splitlines() if line.strip()]
    if edit.action == "remove":
        return [Remove(block=block.id)]
    old = edit.old or block.text
    return [Replace(block=block.id, start=start_of(old, block), old=old, new=edit.new)]


async def _proposing(intent: Intent, scope: Scope, given: Grounded) -> Outcome:
    return Outcome(intents=(intent.model_copy(update={"because": await scope.citations(given.because)}),))
