"""The sentences of mail, minutes and documents that may be quoted, each with who said it and what it stands under."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from salesdesk.agent.errand import Errand
from salesdesk.grammar.patterns import pattern
from salesdesk.grammar.sentences import split_sentences
from salesdesk.reading.signatures import message_spans
from salesdesk.records.base import DealId, Side, SourceId
from salesdesk.records.documents import Block, Opened
from salesdesk.records.errors import Problem
from salesdesk.records.files import Chat, Document, Instruction, Mail, Minutes
from salesdesk.records.sources import Source

_HEADING = pattern(r"#+ .*|[■◆●【].{1,30}(?<![。.])|.{1,30}[:：]")
_COMMENT = pattern(r"(?s)<!--.*?(?:-->|$)")
_MOST_DOCUMENTS = 12


class Passage(NamedTuple):
    text: str
    source: SourceId | None  # none for a document whose text is not kept
    title: str
    at: datetime
    speaker: str = ""
    side: Side | None = None
    label: str = ""  # its heading, or its row's first cell and its column's head
    is_label: bool = False
    in_document: bool = False


def of_source(source: Source, deal: DealId | None = None, *, besides: str = "") -> Iterator[Passage]:
    """Without signatures, comments, an attachment named `besides`, and what it says of other deals.

    The person's instructions say nothing.
    """
    content, placement = source.content, source.placement
    if isinstance(content, Instruction) or (isinstance(content, Mail) and (content.draft or content.automatic)):
        return
    if isinstance(content, Mail) and placement and placement.author == "lookalike":
        return
    parts = [part for part in placement.parts if part.deal == deal] if placement and deal else []
    text = _COMMENT.sub(lambda comment: "\n" * len(comment[0]), source.text)
    for start, end, speaker, side in _stretches(source, besides):
        heading = ""
        for first, last in split_sentences(text[start:end]):
            first, last = start + first, start + last
            if parts and not any(part.start < last and (part.end is None or first < part.end) for part in parts):
                continue
            sentence = text[first:last]
            is_heading = bool(_HEADING.fullmatch(sentence))
            if is_heading or (isinstance(content, Mail) and text.endswith("\n\n", 0, first)):
                heading = ""
            in_document = isinstance(content, Document)
            yield Passage(
                sentence, source.id, content.title, source.at, speaker, side, heading, is_heading, in_document
            )
            heading = sentence if is_heading else heading


def of_document(opened: Opened) -> Iterator[Passage]:
    """Without hidden text. A table's row is one passage, as a cell alone says little."""
    file, heading = opened.file, ""
    side: Side = "them" if opened.frozen == "received" else "us"
    whole = Passage("", file.source, file.name, file.at, side=side, in_document=True)
    for blocks in _rows(block for block in opened.contents.blocks if not block.hidden):
        first = blocks[0]
        if first.role in ("title", "heading") and not first.table:
            heading = first.text if first.role == "heading" or opened.contents.format == "pptx" else ""
            yield whole._replace(text=first.text, is_label=True)
        elif first.table:
            yield whole._replace(text=" ".join(block.text for block in blocks), label=heading)
        else:
            label = "" if first.role == "aside" else heading
            for start, end in split_sentences(first.text):
                yield whole._replace(text=first.text[start:end], label=label)


async def of_deal(errand: Errand, wanted: Callable[[str], bool]) -> list[Passage]:
    """Of all but the pointed document. A source is split only if its whole text is `wanted`."""
    recall, deal = errand.recall, errand.deal
    if not deal:
        return []
    pointed = errand.opened.file if errand.opened else None
    said = (*recall.background(deal).sources, *recall.chat(deal.id))
    sources = (s for s in said if not (pointed and s.id == pointed.source) and wanted(s.text))
    found = [each for source in sources for each in of_source(source, deal.id, besides=pointed.name if pointed else "")]
    others = (file for file in recall.documents(deal.id) if file.purpose == "document" and file != pointed)
    files = [file for file in others if (kept := recall.source(file.source)) and wanted(kept.text)]
    for file in files[:_MOST_DOCUMENTS]:
        with suppress(Problem):  # one that cannot be opened just now is no evidence
            found += of_document(await recall.open(file.id))
    return found


def _rows(blocks: Iterable[Block]) -> list[list[Block]]:
    rows: list[list[Block]] = []
    for block in blocks:
        if rows and block.table and (block.table, block.row) == (rows[-1][0].table, rows[-1][0].row):
            rows[-1].append(block)
        else:
            rows.append([block])
    return rows


def _stretches(source: Source, besides: str) -> Iterator[tuple[int, int, str, Side | None]]:
    content, placement = source.content, source.placement
    if isinstance(content, Mail):
        yield from _of_mail(source, content, besides)
        return
    if isinstance(content, Chat):
        yield 0, len(content.text), content.author.name, source.side
        return
    position = 0
    for turn in content.turns if isinstance(content, Minutes) else ():
        yield position, content.text.rfind("\n", position, turn.start) + 1, "", None
        yield turn.start, turn.end, turn.speaker, placement.speakers.get(turn.speaker) if placement else None
        position = turn.end
    yield position, len(content.text), "", "us" if isinstance(content, Document) else None


def _of_mail(source: Source, mail: Mail, besides: str) -> Iterator[tuple[int, int, str, Side | None]]:
    side = source.side
    speaker, position = mail.sender.name or mail.sender.email, len(mail.text)
    for start, end in message_spans(mail.text, sender=mail.sender.name):
        yield start, end, speaker, side
    if mail.forwarded and mail.forwarded.text:
        position, name = source.text.index(mail.forwarded.text, position), getattr(mail.forwarded.sender, "name", "")
        for start, end in message_spans(mail.forwarded.text, sender=name):
            yield position + start, position + end, name, None
        position += len(mail.forwarded.text)
    for attachment in (each for each in mail.attachments if each.text):
        start = source.text.index(attachment.text, position)
        position = start + len(attachment.text)
        if attachment.name != besides:
            yield start, position, speaker, side
