"""Which value the person means. Where that is open they are asked, and nothing is guessed."""

import re
from collections.abc import Callable, Sequence

from salesdesk.agent.errand import Errand
from salesdesk.agent.plans import Unclear
from salesdesk.agent.values.meanings import FOREIGN, unit_of
from salesdesk.agent.values.spots import read
from salesdesk.agent.values.wishes import Wish
from salesdesk.agent.values.writings import Spot, Writing, of_document, of_draft
from salesdesk.records.documents import Block

_MOST_NAMED = 6
_REFERENCE = re.compile(r"(?:(?:'[^']+'|[^\W\d][\w.]*)!)?\$?[A-Z]{1,3}\$?\d+(?::\$?[A-Z]{1,3}\$?\d+)?(?![\w(])")


def pointed_writing(errand: Errand) -> Writing | None:
    if errand.opened:
        return read(of_document(errand.opened), errand.recall)
    if errand.draft:
        return read(of_draft(errand.draft), errand.recall)
    if errand.pointer.phrase.strip() and not errand.pointer.field:
        return read(Writing("", [Block(id="line", text=errand.pointer.phrase)]), errand.recall)
    return None


def selection(errand: Errand, here: Writing) -> tuple[Block, int, int] | None:
    """The pointed block, and the stretch of it that is selected, which is all of it where none is."""
    phrase = errand.pointer.phrase.strip()
    if block := errand.block:
        if block.hidden:
            raise Unclear("values.ask.hidden")
        return block, errand.start, errand.start + len(errand.pointer.phrase or block.text)
    for block in sorted(here.blocks, key=lambda each: each.fixed) if phrase else ():
        if (at := block.text.find(phrase)) >= 0:
            return block, at, at + len(phrase)
    return None


def pointed_spots(errand: Errand, here: Writing, fits: Callable[[Spot], bool]) -> list[Spot]:
    """Those in the selection, or else in its paragraph, in its row, or standing alone under it."""
    fitting = [spot for spot in here.spots if fits(spot)]
    if not (selected := selection(errand, here)):
        phrase = errand.pointer.phrase
        return [spot for spot in fitting if not phrase.strip() or spot.block.text in phrase] if here.draft else []
    block, start, end = selected
    in_block = [spot for spot in fitting if spot.block.id == block.id]
    touched = [spot for spot in in_block if spot.start < end and start < spot.end]
    if touched or in_block:
        return touched or in_block
    if block.table:
        return [spot for spot in fitting if spot.line == (block.table, block.row)]
    following = here.blocks[here.blocks.index(block) + 1 :][:1]
    return [spot for spot in fitting if spot.block in following and spot.name and spot.start < 3]


def the_one(spots: Sequence[Spot], wish: Wish, errand: Errand) -> Spot:
    """Raises `Unclear`, naming the candidates, if the wish fits several different values."""
    tests: list[Callable[[Spot], bool]] = [
        lambda spot: spot.kind == ("money" if wish.kind == "percent" and wish.sign else wish.kind) != "number",
        lambda spot: spot.kind != "number",
        lambda spot: not spot.is_vague,
        lambda spot: bool(wish.unit) and unit_of(spot) == unit_of(wish),
        lambda spot: bool(wish.tax) and spot.tax == wish.tax,
        lambda spot: bool(wish.period) and spot.period == wish.period,
        lambda spot: spot.role != "former",
        lambda spot: not spot.block.formula,
    ]
    for test in tests:
        spots = [spot for spot in spots if test(spot)] or spots
    if len(spots) == 2 and wish.kind != "date" and not wish.tax:  # 480万円（税込528万円） is one price
        net, gross = sorted(spots, key=lambda spot: spot.value)
        if gross.tax == "included" != net.tax and net.role not in FOREIGN and gross.value < net.value * 13 / 10:
            spots = [net] if net is spots[0] else spots
        elif net.period == "month" and gross.value == net.value * 12:  # and so is 月額30万円（年額360万円）
            spots = spots[:1]
    different = {(spot.day or spot.value, spot.role in FOREIGN): spot for spot in reversed(spots)}
    if len(different) > 1:
        raise which(list(different.values())[::-1], errand)
    return spots[0]


def which(spots: Sequence[Spot], errand: Errand) -> Unclear:
    words = errand.recall.words
    texts = [spot.text for spot in spots]
    if len({spot.day or spot.value for spot in spots}) < len(spots):
        texts = [
            words("values.candidate", value=s.text, label=(s.name or s.label or s.writing.name)[-30:]) for s in spots
        ]
    return Unclear("values.ask.which", candidates=words.either(list(dict.fromkeys(texts))[:_MOST_NAMED]))


def check_fit(spot: Spot, wish: Wish, errand: Errand) -> None:
    """Raises `Unclear` if the new value cannot simply stand in the place of the old."""
    if formula := spot.block.formula:
        cells = list(dict.fromkeys(each.replace("$", "") for each in _REFERENCE.findall(formula)))[:_MOST_NAMED]
        raise Unclear("values.ask.formula", value=spot.text, cells=errand.recall.words.listing(cells) or formula)
    currency = spot.currency or (errand.deal.currency if errand.deal else None)
    if wish.currency and currency and wish.currency != currency:
        raise Unclear("values.ask.currency", value=spot.text, currency=currency, new=wish.text)
    if wish.is_vague:
        raise Unclear("values.ask.which_day", new=wish.text)
