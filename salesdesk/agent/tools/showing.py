"""Records as the lines that a model reads. They hold no path, and no time but the workspace's own."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from salesdesk.agent.tools.scope import Scope
from salesdesk.day.preparation.relations import grouped, sentence
from salesdesk.grammar.asides import asides_among
from salesdesk.models.dossier import with_weekday
from salesdesk.records.changes import Change, Status
from salesdesk.records.crm import Address, Deal, Draft, spell_amount
from salesdesk.records.documents import Block, Opened
from salesdesk.records.facts import DealMap, Fact
from salesdesk.records.files import Chat, Mail, Minutes
from salesdesk.records.meetings import Meeting
from salesdesk.records.proposals import DEAL_FIELDS
from salesdesk.records.sources import Source
from salesdesk.tokens import shortened
from salesdesk.words import Words

WITHHELD = "[Withheld: marked as internal. Read it with `internal` only if the goal needs it.]"
_SOURCES, _CHANGES, _FACTS, _GLIMPSE = 25, 12, 20, 100
_AUTHORS = {
    "us": "us",
    "colleague": "our colleague",
    "them": "the customer",
    "reseller": "their reseller",
    "stranger": "a stranger",
    "lookalike": "an address that only imitates the customer's",
}


def moment(at: datetime, scope: Scope) -> str:
    local = at.astimezone(scope.recall.me.zone)
    return f"{with_weekday(local.date())} {local:%H:%M}"


def one_line(text: str, longest: int = 300) -> str:
    return shortened(text, longest)


def without_asides(text: str) -> str:
    lines = text.splitlines()
    for aside in reversed(list(asides_among(lines))):
        lines[aside.start : aside.stop] = [WITHHELD]
    return "\n".join(lines)


def internal_blocks(opened: Opened) -> set[str]:
    blocks = opened.contents.blocks
    lines = [f"# {block.text}" if block.role in ("title", "heading") else block.text for block in blocks]
    return {blocks[index].id for aside in asides_among(lines) for index in aside}


def deal_line(deal: Deal, scope: Scope) -> str:
    amount = "none" if deal.amount is None else spell_amount(deal.amount)
    return (
        f"{deal.id}: {one_line(deal.name)}; customer {one_line(scope.customer_name(deal)) or 'none'}; "
        f"stage {deal.stage}; amount {amount} {deal.currency}; close_date {deal.close_date or 'none'}; "
        f"next_step {one_line(deal.next_step or 'none')}"
    )


def deal_text(deal: Deal, scope: Scope) -> str:
    known = scope.recall.background(deal)
    changes = [each for each in known.changes if each.kind in DEAL_FIELDS and each.evidence][-_CHANGES:]
    older = [f"and {len(known.sources) - _SOURCES} older ones: use search"] if len(known.sources) > _SOURCES else []
    sections: dict[str, Iterable[str]] = {
        "Other deals of this customer": (deal_line(each, scope) for each in known.other_deals),
        "Contacts": (one_line(f"{c.name} <{c.email or 'no address'}> {c.title or ''}") for c in known.contacts),
        "Who is who, and who is doing what": _fact_lines(known.map, scope),
        "Open tasks": (
            f"{task.id}: {one_line(task.title)}; due {task.due or 'none'}; owed by {task.owed_by}"
            for task in known.tasks
            if not task.done
        ),
        "Meetings ahead": (meeting_line(each, scope) for each in known.meetings),
        "Documents": (f"{name} ({file.purpose})" for name, file in scope.documents().items() if file.deal == deal.id),
        "Drafts": (f"{each.id}: {one_line(each.subject)}" for each in scope.recall.drafts(deal.id)),
        "Where its values came from": map(_change_line, changes),
        "Mail, minutes and notes, newest first": [
            *(source_line(each, scope) + _glimpse(each, scope, deal) for each in known.sources[:_SOURCES]),
            *older,
        ],
    }
    listed = {title: "".join(f"\n- {line}" for line in lines) for title, lines in sections.items()}
    return "\n".join([deal_line(deal, scope), *(f"{title}:{lines or ' none'}" for title, lines in listed.items())])


def source_line(source: Source, scope: Scope) -> str:
    content, placement = source.content, source.placement
    facts = [content.kind, moment(source.at, scope)]
    author = placement.author if placement else "stranger"
    if isinstance(content, Mail):
        facts.append(f"from {people([content.sender])} ({_AUTHORS[author]})")
        facts += ["FAILED AUTHENTICATION"] if content.authentication_failed else []
        facts += ["never sent"] if content.draft else []
    if isinstance(content, Chat):
        facts.append(f"by {one_line(content.author.name)} ({_AUTHORS[author]})")
    facts += ["internal: not for the customer's eyes"] if placement and placement.internal else []
    return f"{source.id}: {'; '.join(facts)}; “{one_line(content.title)}”"


def source_body(source: Source, scope: Scope, customer: str | None) -> tuple[str, tuple[str, ...]]:
    """Its text, and whose that is. Of one that speaks of several customers, only the stretches about this one."""
    content, placement = source.content, source.placement
    parts = placement.parts if placement else ()
    own = [part for part in parts if part.company == customer]
    if own and len(own) < len(parts) and any(part.start or part.end for part in own):
        return "\n…\n".join(content.text[part.start : part.end].strip() for part in own), (own[0].company,)
    pieces = [content.text.strip()]
    if isinstance(content, Mail):
        if inner := content.forwarded:
            pieces.append(f"[forwarded from {people([inner.sender]) if inner.sender else 'someone'}]\n{inner.text}")
        pieces += [f"[attached: {each.name}]\n{each.text.strip() or '(not readable)'}" for each in content.attachments]
    suggested = [placement.suggestion] if placement and placement.suggestion and not parts else []
    files = scope.recall.documents() if isinstance(content, Minutes) and not parts else ()
    linked = scope.customers_on(file.deal for file in files if file.source == source.id)
    return "\n\n".join(pieces), tuple(sorted({*suggested, *linked, *(part.company for part in parts)}))


def document_text(name: str, opened: Opened, scope: Scope, withheld: set[str]) -> str:
    contents, lines = opened.contents, [f"{name}. Each line is [block] text."]
    if contents.read_only:
        lines.append(f"It cannot be edited: {scope.recall.words.note(contents.read_only)}")
    elif opened.frozen:
        lines.append(f"It was {opened.frozen}, so an edit makes a new version beside it.")
    if hidden := sum(block.hidden for block in contents.blocks):
        lines.append(
            f"Hidden blocks, which no reader of the page would see, are withheld: {hidden}. Code does not report this."
        )
    return "\n".join([*lines, *_block_lines(opened, withheld)])


def block_line(block: Block) -> str:
    marks: list[str] = [block.role] if block.role != "text" else []
    marks += [f"row {block.row + 1}, column {block.column + 1}"] if block.table else []
    marks += [f"formula {block.formula}"] if block.formula else ["fixed"] if block.fixed else []
    return f"[{block.id}] " + (f"({'; '.join(marks)}) " if marks else "") + block.text


def draft_text(draft: Draft) -> str:
    return f"{draft.id}, on {draft.deal}\nTo: {people(draft.to)}\nSubject: {draft.subject}\n\n{draft.body}"


def meeting_line(meeting: Meeting, scope: Scope) -> str:
    about = f"with {people(meeting.people) or 'nobody named'}; {meeting.deal or 'on no deal'}; see {meeting.source}"
    return f"{moment(meeting.start, scope)}: {one_line(meeting.title)}; {about}"


def people(addresses: Iterable[Address]) -> str:
    return ", ".join(one_line(f"{each.name} <{each.email}>") for each in addresses)


def _glimpse(source: Source, scope: Scope, deal: Deal) -> str:
    """Only of mail that is about this customer alone. Minutes may come from a file with hidden text."""
    body, whose = source_body(source, scope, deal.company)
    if not isinstance(source.content, Mail) or len(whose) > 1:
        return ""
    glimpse = one_line(without_asides(body), _GLIMPSE)
    return f"; its whole text: {glimpse}" if glimpse == " ".join(body.split()) else f"; it begins: {glimpse}"


def _block_lines(opened: Opened, withheld: set[str]) -> Iterator[str]:
    pages, page = opened.contents.pages, -1
    for block in opened.contents.blocks:
        if block.hidden:
            continue
        if block.page != page and (page := block.page) < len(pages):
            yield f"-- page {page + 1}: {one_line(pages[page])}"
        yield f"[{block.id}] {WITHHELD}" if block.id in withheld else block_line(block)


def _fact_lines(known: DealMap, scope: Scope) -> Iterator[str]:
    """Meetings and titles come last, so that they are what a long list loses."""
    facts = sorted((*known.facts, *known.ended), key=lambda each: each.relation in ("works_at", "attended"))
    for fact, *_ in grouped(each for each in facts if not _is_an_aside(each, scope))[:_FACTS]:
        who = f"{fact.who.email or 'a name only'}, {'ours' if fact.who.ours else 'theirs'}"
        readers = "" if fact.audience == "team" else "; private to this workspace"
        said = f"{fact.evidence.source}: “{one_line(fact.evidence.quote)}”"
        yield f"{sentence(fact, Words('en'), scope.recall.now.date())} [{one_line(who)}]{readers}; {said}"


def _is_an_aside(fact: Fact, scope: Scope) -> bool:
    source = scope.recall.source(fact.evidence.source)
    return not source or one_line(fact.evidence.quote, 2000) not in " ".join(without_asides(source.text).split())


def _change_line(change: Change) -> str:
    evidence = change.evidence[0]
    waiting = " (not written: it waits for an answer)" if change.status is Status.ASKED else ""
    moved = one_line(f"{change.kind} {change.before} → {change.after}")
    return f"{moved}{waiting}; {evidence.source}: “{one_line(without_asides(evidence.quote))}”"
