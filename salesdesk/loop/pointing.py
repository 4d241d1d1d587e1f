"""Finds what a pointer points at, as it stands now."""

from pathlib import Path

from salesdesk.agent.errand import Errand
from salesdesk.memory.library import Library
from salesdesk.memory.recall import Recall
from salesdesk.records.asking import Pointer
from salesdesk.records.crm import Deal, Draft
from salesdesk.records.documents import Block, Opened
from salesdesk.records.errors import Problem
from salesdesk.records.work import Ask
from salesdesk.tokens import fold


async def errand_of(ask: Ask, recall: Recall, library: Library) -> Errand:
    """Raises `Problem` if it is gone, or has changed since the person saw it."""
    pointer = ask.pointer
    opened = await library.open(Path(pointer.path)) if pointer.path else None
    if opened and pointer.digest not in ("", opened.digest):
        raise Problem("documents.changed", file=opened.file.name)
    block, start = None, 0
    if opened and (pointer.block or pointer.phrase.strip()):
        block, start, phrase = _place(pointer, opened)
        pointer = pointer.model_copy(update={"block": block.id, "phrase": phrase})
    draft = recall.draft(pointer.draft)
    if pointer.draft and not draft:
        raise Problem("deals.draft_not_found", id=pointer.draft)
    deal = _deal(ask, recall, opened, draft)
    return Errand(ask.text, pointer, recall, deal, opened, block, start, draft, unattended=bool(ask.routine))


def _deal(ask: Ask, recall: Recall, opened: Opened | None, draft: Draft | None) -> Deal | None:
    pointer = ask.pointer
    if pointer.deal and not recall.deal(pointer.deal):
        raise Problem("deals.not_found", id=pointer.deal)
    change, source = recall.change(pointer.change), recall.source(pointer.source)
    parts = source.placement.parts if source and source.placement else ()
    owners = [pointer.deal, *(each.deal for each in (opened and opened.file, draft, change, *parts[:1]) if each)]
    if deal := recall.deal(next(filter(None, owners), None)):
        return deal
    named = recall.deals_named_in(ask.text)
    return named[0] if len(named) == 1 else None


def _place(pointer: Pointer, opened: Opened) -> tuple[Block, int, str]:
    """The block, and the phrase as it stands there. Width, letter case and spaces do not count."""
    blocks = [block for block in opened.contents.blocks if pointer.block in ("", block.id)]
    if pointer.block and blocks and not pointer.phrase:
        return blocks[0], 0, ""
    for block in sorted(blocks, key=lambda block: block.hidden):
        if span := _find(pointer.phrase, block.text):
            return block, span[0], block.text[span[0] : span[1]]
    if pointer.block and blocks:
        return blocks[0], 0, ""
    if found := _across(pointer.phrase, blocks):
        return found, 0, found.text
    raise Problem("documents.no_such_place", file=opened.file.name, phrase=pointer.phrase or pointer.block)


def _across(phrase: str, blocks: list[Block]) -> Block | None:
    """A phrase that runs on from a label into its figure's cell or paragraph points at where it ends."""
    span, end = _find(phrase, "".join(block.text for block in blocks)), 0
    for block in blocks if span else ():
        end += len(block.text)
        if span and end >= span[1]:
            return block
    return None


def _find(phrase: str, text: str) -> tuple[int, int] | None:
    wanted = "".join(fold(phrase).split())
    if (at := text.find(phrase)) >= 0 and wanted:
        return at, at + len(phrase)
    letters = [(index, each) for index, letter in enumerate(text) for each in fold(letter) if not each.isspace()]
    at = "".join(each for _, each in letters).find(wanted)
    return (letters[at][0], letters[at + len(wanted) - 1][0] + 1) if wanted and at >= 0 else None
