"""Stretches of a document's blocks: finding them by their words, and keeping them while the file changes."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from salesdesk.tokens import fold, shared_start

if TYPE_CHECKING:
    from salesdesk.records.documents import Block, Contents, Passage

_SEPARATOR = re.compile(r"[\n\t|…]| / ")
_FIGURE = re.compile(r"[$¥￥€£]?[0-9A-Za-z０-９]+(?:[,.，．][0-9０-９]+)*[万億千]?[円%％]?")


class Spot(NamedTuple):
    """With no end, the whole block."""

    block: str
    start: int = 0
    end: int = 0


def letters(text: str) -> Iterator[tuple[int, str]]:
    """Each with its place in the text. Width, letter case and spaces are lost in print, so they do not count."""
    return ((at, each) for at, own in enumerate(text) for each in fold(own) if each.isprintable() and each != " ")


def bare(text: str) -> str:
    return "".join(letter for _, letter in letters(text))


def units(text: str) -> int:
    """Its length as Qt counts it, in UTF-16."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def whole_words(text: str, start: int, end: int) -> tuple[int, int]:
    """Widened so that no word or figure is cut in two."""
    for word in _FIGURE.finditer(text):
        start = word.start() if word.start() < start < word.end() else start
        end = word.end() if word.start() < end < word.end() else end
    return start, end


def find(phrase: str, blocks: Sequence["Block"]) -> list[Spot]:
    """Where a quote stands, which may run over several blocks; failing that, its longest part that stands anywhere."""
    shown = [(block.id, at, letter) for block in blocks if not block.hidden for at, letter in letters(block.text)]
    text = "".join(letter for _, _, letter in shown)
    parts = [bare(part) for part in _SEPARATOR.split(phrase)]
    for wanted in filter(None, [bare(phrase), "".join(parts), *sorted(parts, key=len, reverse=True)]):
        if (first := text.find(wanted)) >= 0:
            spots: dict[str, Spot] = {}
            for block, at, _ in shown[first : first + len(wanted)]:
                spots[block] = Spot(block, spots[block].start if block in spots else at, at + 1)
            return list(spots.values())
    return []


def difference(before: str, after: str) -> tuple[int, int]:
    """The stretch of `after` that is not in `before`."""
    head = shared_start(before, after)
    tail = shared_start(before[head:][::-1], after[head:][::-1])
    old, new = (whole_words(text, head, len(text) - tail) for text in (before, after))
    return min(old[0], new[0]), max(new[1], old[1] + len(after) - len(before))


def changed(passages: Sequence["Passage"], contents: "Contents") -> list[Spot]:
    """Only those that still read as the edit left them, so none after an undo."""
    texts = {block.id: block.text for block in contents.blocks}
    standing = (each for each in passages if texts.get(each.block) == each.after)
    spots = (Spot(each.block, *difference(each.before, each.after)) for each in standing)
    return [spot if spot.start < spot.end else Spot(spot.block) for spot in spots]


def carried(spot: Spot | None, old: "Contents", new: "Contents") -> Spot | None:
    """The same place in a later state of the file. None where that is in doubt, as ids shift when blocks are added."""
    was = old.block(spot.block) if spot else None
    if not spot or not was:
        return None
    if [block.id for block in old.blocks] == [block.id for block in new.blocks]:
        return spot if new.block(spot.block) == was else Spot(spot.block)
    before, after = ([block.id for block in each.blocks if block.text == was.text] for each in (old, new))
    return spot._replace(block=after[before.index(was.id)]) if len(before) == len(after) else None
