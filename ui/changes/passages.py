"""The before and after of a change, and of each passage that it changed in a document or a draft."""

from collections.abc import Sequence
from typing import TYPE_CHECKING
from unicodedata import east_asian_width

from PySide6.QtWidgets import QBoxLayout

from salesdesk.words import Words
from ui.documents.spots import difference
from ui.kit.layout import across, down
from ui.kit.text import Label, Line, one_line

if TYPE_CHECKING:
    from salesdesk.desk.cards import Card

_SHOWN = 4  # passages
_AROUND = 28  # columns of unchanged text on each side
_SHORT = 40  # columns, up to which a before and an after share a line


def before_and_after(before: str, after: str, note: str = "", *, whole: bool = False) -> QBoxLayout:
    """Only what differs is struck out, with a few words around it, unless the two are `whole` values."""
    aside = Label(note, "small")
    start, end = (0, len(after)) if whole else difference(before, after)
    was, now = before[start : len(before) - len(after) + end], after[start:end]
    if _columns(was + now) > _SHORT:
        old, new = (("…" if start else "") + text[start:] for text in (before, after))
        return down(across(Line(old, "before"), ...), across(Line(new, "quote"), aside, ...), gap=0)
    lead, tail = Line(_clipped(after[:start][::-1])[::-1], "around"), Line(_clipped(after[end:]), "around")
    arrow = Label("→" if was.strip() and now.strip() else "", "small")
    return across(lead, Label(one_line(was), "before"), arrow, Label(one_line(now), "after"), tail, aside, ..., gap=4)


def passages_of(card: "Card") -> list[tuple[str, str, bool]]:
    """Each one's before and after, and whether that was computed."""
    return [(each.before, each.after, each.computed) for each in card.passages]


def passage_lines(passages: Sequence[tuple[str, str, bool]], words: Words) -> QBoxLayout | None:
    if not passages:
        return None
    note, rest = words("ui.ask.computed"), len(passages) - _SHOWN
    lines = [before_and_after(before, after, note * computed) for before, after, computed in passages[:_SHOWN]]
    return down(*lines, Line(words("ui.ask.more_places", count=rest), "small") if rest > 0 else None, gap=4)


def _columns(text: str) -> int:
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)


def _clipped(text: str) -> str:
    """Its start, up to a space where it has them."""
    if _columns(text[: _AROUND + 1]) <= _AROUND:
        return text
    kept = text[: _AROUND * _AROUND // max(_AROUND, _columns(text[:_AROUND]))]
    return (kept.rpartition(" ")[0] or kept) + "…"
