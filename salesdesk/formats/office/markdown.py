"""Markdown, a block for each line or table cell. Inline marks such as ** stay in the text; escapes do not."""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from salesdesk.formats.office.edits import Edit, Splice, cells_for, check_blocks, excerpt, spliced
from salesdesk.formats.office.runs import Piece, by_visibility, rewritten, text_of
from salesdesk.formats.text import encoding_of
from salesdesk.records.base import Note
from salesdesk.records.documents import Block, Contents
from salesdesk.records.errors import Problem, Unreadable
from salesdesk.tokens import shared_start

_BOMS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")
_MARKER = re.compile(
    r"(?: {0,3}> ?)*(?P<indent>[ \t]*)"
    r"(?:(?P<heading>#{1,6})(?:[ \t]+|$)|(?P<item>[-*+]|\d{1,9}[.)])(?:[ \t]+|$)(?:\[[ xX]\][ \t]+)?)?"
)
_FENCE = re.compile(r"`{3,}+(?!.*`)|~{3,}")
_RULE = re.compile(r"\s*+(?>(?:[-*_=]\s*+){3,})|\s*+=++\s*+")
_UNDERLINE = re.compile(r" {0,3}(?:=+|-{3,})\s*")
_DIVIDER = re.compile(r"(?=.*\|)[\s>]*+\|?+(?>(?:\s*+:?-++:?\s*+(?:\||$))+)\s*+")
_REMARK = re.compile(r" {0,3}\[[^\]]+\]: *(?:#|<>) ")  # a link that leads nowhere, which people use as a comment
_CELL_EDGE = re.compile(r"\\.|(\|)")
_PUNCTUATION = r"[!-/:-@\[-`{-~]"
_SPECIAL = re.compile(rf"\\(?P<escaped>{_PUNCTUATION})|(?P<line_break><br ?/?>)|(?P<comment><!--)")
_NEEDS_ESCAPE = re.compile(rf"\\(?={_PUNCTUATION}|\n|$)|<(?=[!/?A-Za-z][^<>@:]*(?:>|$)|!--|\w+\s)")
_OPENS_STRUCTURE = re.compile(r"\d{1,9}(?=[.)](?:\s|$))|(?=(?:#{1,6}|[-*+])(?:\s|$)|>|```|~~~|\[[ xX]\]\s|[-*_=\s]+$)")


@dataclass
class _Line:
    text: str
    end: str
    start: int = 0  # of what follows its marker
    cells: list[tuple[int, int]] = field(default_factory=list)
    columns: int = 0  # of its table
    verbatim: bool = False  # in a code block or front matter


class MarkdownFile:
    def __init__(self, data: bytes) -> None:
        self._bom = next((bom for bom in _BOMS if data.startswith(bom)), b"")
        self._encoding = _BOMS.get(self._bom) or (
            "utf-8" if data.isascii() and b"\x1b" not in data else encoding_of(data)
        )
        try:
            text = data.removeprefix(self._bom).decode(self._encoding or "undefined")
        except UnicodeError as error:
            raise Unreadable("files.not_text") from error
        if "\0" in text:
            raise Unreadable("files.not_text")
        check_blocks(max(text.count("\n"), text.count("\r")))
        self._data, self._lines = data, [_Line(*found) for found in _LINE.findall(text) if any(found)]
        self._places: dict[str, tuple[int, list[Piece]]] = {}
        self._in_comment = False
        self.contents = Contents(format="markdown", blocks=tuple(self._blocks()))

    @property
    def line_numbers(self) -> dict[str, int]:
        """Of each block, counted from nought."""
        return {id_: index for id_, (index, _) in self._places.items()}

    def _blocks(self) -> Iterator[Block]:
        fence, table, row, indents = "", "", 0, list[int]()
        texts = [line.text for line in self._lines]
        front_matter = texts.index("---", 1) if texts[:1] == ["---"] and "---" in texts[1:] else -1
        for index, (line, following) in enumerate(zip(self._lines, [*texts[1:], ""], strict=False)):
            marker = _marker(line.text)
            line.start, opens = marker.end(), _FENCE.match(line.text, marker.end())
            if not line.text.strip() or marker["heading"] or opens:
                table = ""
            if self._in_comment:
                line.start = marker.end("indent")
                yield from self._read(index, line.start, len(line.text))
            elif index <= front_matter or fence:
                line.start, line.verbatim = marker.end("indent"), True
                if fence and line.text[line.start :].startswith(fence):
                    fence = ""
                elif index not in (0, front_matter):
                    yield from self._read(index, line.start, len(line.text), role="text" if fence else "aside")
            elif opens:
                fence = opens[0]
            elif table and row == 1 and _DIVIDER.fullmatch(line.text):
                continue
            elif "|" in line.text and (table or _DIVIDER.fullmatch(following)):
                table, row = (table, row) if table else (f"table{index + 1}", 0)
                line.start = marker.end("indent")
                line.cells = _cells(line.text, line.start)
                line.columns = self._lines[index - 1 - (row == 1)].columns if row else len(line.cells)
                for column, (start, end) in enumerate(line.cells):
                    yield from self._read(index, start, end, f".{column + 1}", table=table, row=row, column=column)
                row += 1
            elif line.text.strip() and not _RULE.fullmatch(line.text):
                table = ""
                yield from self._read(index, line.start, len(line.text), **_role(marker, following, indents))

    def _read(self, index: int, start: int, end: int, suffix: str = "", **about: Any) -> Iterator[Block]:
        line = self._lines[index]
        end = start + len(line.text[start:end].rstrip(" \t"))
        pieces = [Piece((start, end), line.text[start:end])] if line.verbatim else self._pieces(line.text, start, end)
        remark = not line.verbatim and bool(_REMARK.match(line.text))
        pieces = [piece._replace(hidden=piece.hidden or remark) for piece in pieces if piece.text]
        for id_, part, hidden in by_visibility(f"line{index + 1}{suffix}", pieces):
            self._places[id_] = index, part
            check_blocks(len(self._places))
            yield Block(id=id_, text=text_of(part), hidden=hidden, **about)

    def _pieces(self, text: str, at: int, end: int) -> Iterator[Piece]:
        while at < end:
            if self._in_comment:
                close = text.find("-->", at, end)
                self._in_comment, stop = close < 0, end if close < 0 else close
                yield Piece((at, stop), text[at:stop], hidden=True)
                at = stop + len("-->")
                continue
            found = _SPECIAL.search(text, at, end)
            stop = found.start() if found else end
            yield Piece((at, stop), text[at:stop])
            if found and not found["comment"]:
                yield Piece(found.span(), found["escaped"] or "\n")
            self._in_comment, at = bool(found and found["comment"]), found.end() if found else end

    def apply(self, edits: Sequence[Edit]) -> tuple[bytes, list[Note]]:
        if self._encoded(self._lines) != self._data:
            raise Problem("office.encoding")
        changes: dict[int, list[Splice]] = defaultdict(list)
        added: dict[int, list[str]] = defaultdict(list)
        removed: set[int] = set()
        # From the end, so that a sub-item's new neighbour comes before its parent's.
        for edit in sorted(edits, key=lambda edit: -self._places[edit.block.id][0]):
            index, pieces = self._places[edit.block.id]
            line, last = self._lines[index], self._last_line_of(index, edit.block)
            for piece, text in rewritten(pieces, edit.cuts):
                changes[index].append(Splice(piece.source[0], piece.source[1], _written(text, line, piece)))
            for text in edit.inserts:
                added[last] += _new_lines(line, edit.block, text)
            if edit.removed:
                removed.add(index)
            if not edit.text and edit.block.role == "heading" and last > index:
                changes[last] = [Splice(0, len(self._lines[last].text), "")]  # its underline
                removed.add(last)
        return self._encoded(self._changed_lines(changes, added, removed)), []

    def _changed_lines(
        self, changes: dict[int, list[Splice]], added: dict[int, list[str]], removed: set[int]
    ) -> list[_Line]:
        """All three go by a line's index. A removed line stays if it is a table's row, or still holds other text."""
        newline, lines = next((line.end for line in self._lines if line.end), "\n"), []
        for index, line in enumerate(self._lines):
            text = spliced(line.text, sorted(changes.get(index, ())))
            if index in changes and not (line.verbatim or (line.columns and line.text[line.start] == "|")):
                text = text[: line.start] + _guarded(text[line.start :], line)
            if index not in removed or line.columns or text[line.start :].replace("<!---->", "").strip():
                lines.append(_Line(text, line.end or newline))
            lines += (_Line(text, line.end or newline) for text in added.get(index, ()))
        if lines and not self._lines[-1].end:
            lines[-1].end = ""
        return lines

    def _last_line_of(self, index: int, block: Block) -> int:
        """What belongs to a line stays with it: a header's divider, a heading's underline, an item's sub-items."""
        following = (self._lines[at].text for at in range(index + 1, len(self._lines)))
        if block.role == "item":
            depth = _depth(_marker(self._lines[index].text))
            while (text := next(following, "")).strip() and _depth(_marker(text)) > depth:
                index += 1
            return index
        underlined = block.role == "heading" and not _marker(self._lines[index].text)["heading"]
        return index + (underlined or bool(block.table and not block.row))

    def _encoded(self, lines: list[_Line]) -> bytes:
        try:
            return self._bom + "".join(line.text + line.end for line in lines).encode(self._encoding)
        except UnicodeEncodeError as error:
            raise Problem("office.not_in_encoding", text=error.object[error.start]) from error


def _marker(text: str) -> re.Match[str]:
    marker = _MARKER.match(text)
    assert marker  # every part of it is optional
    return marker


def _depth(marker: re.Match[str]) -> int:
    return len(marker["indent"].expandtabs(4))


def _role(marker: re.Match[str], following: str, indents: list[int]) -> dict[str, Any]:
    """`indents` are those of the items that are still open, and are kept up to date."""
    while indents and indents[-1] >= _depth(marker):
        indents.pop()
    if marker["item"]:
        indents.append(_depth(marker))
        return {"role": "item", "level": len(indents)}
    if marker["heading"] or _UNDERLINE.fullmatch(following):
        return {"role": "heading", "level": len(marker["heading"] or "") or (1 if "=" in following else 2)}
    return {}


def _cells(text: str, start: int) -> list[tuple[int, int]]:
    edges = [found.start() for found in _CELL_EDGE.finditer(text, start) if found[1]]
    spans = list(zip([start, *(edge + 1 for edge in edges)], [*edges, len(text)], strict=True))
    spans = [span for at, span in enumerate(spans) if 0 < at < len(edges) or text[slice(*span)].strip()]
    return [(end - len(text[start:end].lstrip(" \t")), end) for start, end in spans]


def _written(text: str, line: _Line, old: Piece | None = None) -> str:
    if line.verbatim or (old and old.hidden):
        if "\n" in text or _FENCE.match(text.lstrip()) or (not line.verbatim and "-->" in text):
            raise Problem("office.breaks_structure", text=excerpt(text))
        return text
    # The piece's own tags were the author's, and only what is new needs escaping.
    head = tail = ""
    if old and old.source[1] - old.source[0] == len(old.text):
        head = text[: shared_start(old.text, text)].rstrip("\\<!-")
        tail = text[len(text) - shared_start(old.text[len(head) :][::-1], text[len(head) :][::-1]) :]
    new = _NEEDS_ESCAPE.sub(r"\\\g<0>", text[len(head) : len(text) - len(tail)]).replace("\n", "<br>")
    return head + (new.replace("|", r"\|") if line.columns else new) + tail


def _guarded(text: str, line: _Line) -> str:
    """The start of a line's text, escaped if it would now read as a marker."""
    text = text.lstrip(" \t")
    if line.columns and (text.startswith("|") or len(_cells(text, 0)) != len(line.cells)):
        return f"| {text}"
    opens = _OPENS_STRUCTURE.match(text)
    numbered_heading = opens and opens[0] and "#" in line.text[: line.start]
    return f"{opens[0]}\\{text[opens.end() :]}" if opens and not numbered_heading else text


def _new_lines(line: _Line, block: Block, text: str) -> list[str]:
    marker = line.text[: line.start]
    if line.columns:
        return [f"{marker}| {' | '.join(_written(cell, line) for cell in cells_for(text, line.columns))} |"]
    if line.verbatim:
        return [marker + _written(text, line)]
    marker = re.sub(r"\d+", lambda number: str(int(number[0]) + 1), re.sub(r"\[[xX]\]", "[ ]", marker))
    if block.role == "heading" and "#" not in marker:
        marker += "#" * block.level + " "
    new = marker + _guarded(_written(text, line), line)
    return [new] if block.role == "item" else [marker.rstrip("# \t"), new]
