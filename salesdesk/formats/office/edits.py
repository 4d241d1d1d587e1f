"""Revisions, checked against a document and cut down to the characters that really change."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from typing import NamedTuple, Protocol

from salesdesk.formats import limits
from salesdesk.records.base import Note
from salesdesk.records.documents import Block, Contents, Insert, Remove, Replace, Revision
from salesdesk.records.errors import Problem, Unreadable
from salesdesk.tokens import shared_start, shortened

_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_WORD = re.compile(r"\d+(?:[,.]\d+)*|[A-Za-z]+|.", re.DOTALL)
_WORDS_COMPARED = 1_500  # the comparison's time grows with the square


class Splice(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Edit:
    """All that happens to one block."""

    block: Block
    splices: tuple[Splice, ...]  # in order, and apart
    inserts: tuple[str, ...]
    removed: bool

    @property
    def cuts(self) -> tuple[Splice, ...]:
        """The splices, or the one that empties a removed block."""
        return (Splice(0, len(self.block.text), ""),) if self.removed else self.splices

    @property
    def text(self) -> str:
        return spliced(self.block.text, self.cuts)


class Document(Protocol):
    contents: Contents

    def apply(self, edits: Sequence[Edit]) -> tuple[bytes, list[Note]]:
        """The new file and what needs a look in it. The document is spent afterwards. Raises `Problem`."""


def plan(contents: Contents, revisions: Sequence[Revision]) -> list[Edit]:
    """In reading order, and without what would change nothing. Raises `Problem`."""
    asked: dict[str, list[Revision]] = defaultdict(list)
    for revision in revisions:
        asked[revision.block].append(revision)
    edits = [_edit(block, asked.pop(block.id)) for block in contents.blocks if block.id in asked]
    if asked:
        raise Problem("office.no_block")
    return [edit for edit in edits if edit.splices or edit.inserts or edit.removed]


def _edit(block: Block, revisions: list[Revision]) -> Edit:
    replaces = sorted((each for each in revisions if isinstance(each, Replace)), key=lambda r: (r.start, len(r.old)))
    removed = any(isinstance(each, Remove) for each in revisions)
    if block.fixed and (replaces or removed):
        raise Problem("office.formula" if block.formula else "office.fixed", text=excerpt(block.text))
    for each in replaces:
        if not block.text.startswith(each.old, each.start):
            raise Problem("office.not_there", text=excerpt(each.old or block.text))
    if (removed and replaces) or any(left.start + len(left.old) > right.start for left, right in pairwise(replaces)):
        raise Problem("office.overlap", text=excerpt(block.text))
    splices = [splice for each in replaces for splice in differences(each.old, _writable(each.new), each.start)]
    inserts = [_writable(each.new) for each in revisions if isinstance(each, Insert)]
    if not all(map(str.strip, inserts)):
        raise Problem("office.nothing_to_add")
    return Edit(block, tuple(splices), tuple(inserts), removed)


def _writable(text: str) -> str:
    text = text.replace("\r\n", "\n")
    if found := _UNWRITABLE.search(text):
        raise Problem("office.control_character", code=f"U+{ord(found[0]):04X}")
    if len(text) > limits.CELL_CHARACTERS:
        raise Problem("office.too_long", characters=f"{limits.CELL_CHARACTERS:,}")
    return text


def differences(old: str, new: str, offset: int = 0) -> Iterator[Splice]:
    """Word by word, so that a sentence given again in full still keeps the formatting of each word in it."""
    before, after = _WORD.findall(old), _WORD.findall(new)
    if max(len(before), len(after)) > _WORDS_COMPARED:
        before, after = [old], [new]
    starts = list(accumulate(map(len, before), initial=offset))
    for kind, start, end, left, right in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if kind != "equal":
            yield _narrowed(starts[start], "".join(before[start:end]), "".join(after[left:right]))


def _narrowed(start: int, old: str, new: str) -> Splice:
    # One old character stays in, so that a digit put before a bold figure is bold too.
    head = shared_start(old[:-1], new)
    tail = shared_start(old[head + 1 :][::-1], new[head:][::-1])
    return Splice(start + head, start + len(old) - tail, new[head : len(new) - tail])


def spliced(text: str, splices: Sequence[Splice]) -> str:
    parts, at = [], 0
    for splice in splices:
        parts += [text[at : splice.start], splice.text]
        at = splice.end
    return "".join(parts) + text[at:]


def cells_for(row: str, count: int) -> list[str]:
    """A new row's texts, one for each cell. Raises `Problem` if there are too many."""
    texts = row.rstrip("\t").split("\t")
    if len(texts) > count:
        raise Problem("office.too_many_cells", given=len(texts), cells=count)
    return texts + [""] * (count - len(texts))


def check_blocks(count: int) -> None:
    if count > limits.BLOCKS:
        raise Unreadable("office.too_many_blocks", blocks=f"{limits.BLOCKS:,}")


def excerpt(text: str) -> str:
    return shortened(text, 40)
