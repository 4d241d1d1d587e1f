"""How a line of Today looks. A face is plain data, so that it can be kept and drawn before the desk is loaded."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Literal, NamedTuple, Self

from PySide6.QtWidgets import QBoxLayout, QLineEdit

from ui.changes.quotes import Cited, QuoteBlock, open_quote
from ui.kit.buttons import Button, Tick
from ui.kit.layout import Part, across, down
from ui.kit.rows import Press, Row
from ui.kit.text import Label, Line, Picture, Text, one_line, tip

_LONGEST_SUMMARY = {"en": 200, "ja": 100}  # characters: about three lines
_INDENT = (26, 0, 0, 0)


class Face(NamedTuple):
    shape: Literal["line", "tall", "task", "meeting", "alert", "debrief", "receipt", "card"]
    picture: str
    title: str
    aside: str = ""
    reason: str = ""
    buttons: Sequence[Press] = ()
    has_menu: bool = False
    pill: tuple[str, str] = ("", "")  # its text and look
    # The rest is a card's, from top to bottom.
    lead: Sequence[str] = ()
    point: tuple[str, str] = ("", "")  # what needs the person's eye, and why
    listed: Sequence[tuple[str, str]] = ()  # each with its aside
    passages: Sequence[tuple[str, str, bool]] = ()
    quotes: Sequence[Cited] = ()
    notes: Sequence[str] = ()


class FacedRow(Row):
    """It is given its offers, and then a face."""

    face: Face
    field: QLineEdit  # only a debrief has one

    def wear(self, face: Face) -> Self:
        self.face = face
        _SHAPES[face.shape](self, face)
        return self


def _line(row: FacedRow, face: Face) -> None:
    row.lay_out(face.picture, face.title, face.aside, face.reason, *_ends(row, face), tall=face.shape == "tall")


def _task(row: FacedRow, face: Face) -> None:
    tick = Tick("", name=row.session.words("ui.command.tick"))
    tick.setFixedWidth(16)
    tick.clicked.connect(lambda: row.offers["tick"]())
    row.lay_out(tick, face.title, face.aside, face.reason)


def _meeting(row: FacedRow, face: Face) -> None:
    title = across(Line(face.title, keep=90), Label(*face.pill), Line(face.aside, "small", keep=90), ...)
    lines = down(title, Line(face.reason, "small"), gap=0)
    row.setLayout(across(Picture(face.picture), 8, (lines, 1), *_ends(row, face), gap=2, margins=(10, 4, 6, 4)))


def _alert(row: FacedRow, face: Face) -> None:
    lines = down(_title(face, "strong"), Text(face.reason, "small"), gap=0)
    row.setProperty("look", "alert")
    row.setLayout(across(Picture(face.picture), (lines, 1), *_ends(row, face), gap=10, margins=(10, 6, 10, 6)))


def _debrief(row: FacedRow, face: Face) -> None:
    row.field = QLineEdit(placeholderText=row.session.words("ui.briefing.one_line"))
    row.field.setAccessibleName(face.title)
    answer = across((row.field, 1), *row.buttons(face.buttons), gap=4)
    details = down(Text(face.reason, "small"), answer, gap=4, margins=_INDENT)
    row.setLayout(down(_head(row, face, ""), details, gap=0, margins=(10, 2, 6, 8)))


def _receipt(row: FacedRow, face: Face) -> None:
    said, longest = one_line(face.reason), _LONGEST_SUMMARY[row.session.words.language]
    summary = Text(said if len(said) <= longest else f"{said[:longest]}…", "small")
    summary.setToolTip(tip(face.reason))
    lines = down(Line(face.aside, "small"), Line(face.title), summary, gap=0)
    row.setLayout(across(Picture(face.picture), 8, (lines, 1), *_ends(row, face), gap=2, margins=(10, 4, 6, 4)))


def _card(row: FacedRow, face: Face) -> None:
    """Its answers stand at the left, and its links at the right."""
    links = [press for press in face.buttons if press.look == "link"]
    answers = [press for press in face.buttons if press not in links]
    buttons = across(*row.buttons(answers), ..., *row.buttons(links), gap=6)
    details = down(*_details(row, face), buttons, gap=6, margins=_INDENT)
    row.setProperty("look", "card")
    row.setLayout(down(_head(row, face, "strong"), details, gap=2, margins=(10, 6, 6, 10)))


def _details(row: Row, face: Face) -> Iterator[Part]:
    words, (point, why) = row.session.words, face.point
    yield from (Text(sentence, "quote") for sentence in face.lead)
    if point:
        yield down(Label(words("ui.briefing.one_point"), "accent"), Text(point), Text(why, "small"), gap=0)
    if face.listed:
        listed = (across(Line(text, "quote"), Line(aside, "small", keep=120), ...) for text, aside in face.listed)
        yield down(*listed, gap=0)
    if face.passages:
        from ui.changes.passages import passage_lines  # slow to load, and seldom needed here

        yield passage_lines(face.passages, words)
    yield from (_evidence(row, quote, point) for quote in face.quotes)
    yield down(*(Text(note, "small") for note in face.notes if note), gap=0)


def _evidence(row: Row, quote: Cited, point: str) -> Part:
    """Words that the point itself quotes are not said twice."""
    if not point or one_line(quote.text).rstrip("。.") not in point:
        return QuoteBlock(row.session, quote)
    link = Button(quote.credit, partial(open_quote, row.session, quote), "credit")
    link.setToolTip(tip(row.session.words("ui.command.source")))
    return link


def _title(face: Face, look: str) -> QBoxLayout:
    beside = Label(*face.pill) if face.pill[0] else Line(face.aside, "small", keep=120)
    return across(Line(face.title, look), beside, ...)


def _head(row: Row, face: Face, look: str) -> QBoxLayout:
    head = across(Picture(face.picture), 8, (_title(face, look), 1), row.menu() if face.has_menu else None, gap=2)
    head.addStrut(28)  # as high without the menu
    return head


def _ends(row: Row, face: Face) -> list[Part]:
    return [row.menu() if face.has_menu else None, *row.buttons(face.buttons)]


_SHAPES: dict[str, Callable[[FacedRow, Face], None]] = {
    "line": _line,
    "tall": _line,
    "task": _task,
    "meeting": _meeting,
    "alert": _alert,
    "debrief": _debrief,
    "receipt": _receipt,
    "card": _card,
}
