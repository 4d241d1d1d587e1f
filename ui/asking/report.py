"""What came of a sentence: the answer with its quotes, each change with its before and after, and the remarks."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import PurePath

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from salesdesk.desk.asking import Remark, Report
from salesdesk.desk.cards import Card, Quote
from salesdesk.records.changes import Status
from salesdesk.records.documents import FORMATS
from ui.changes.passages import before_and_after, passage_lines, passages_of
from ui.changes.quotes import QuoteBlock, status_pill
from ui.changes.row import answer_buttons, offer_all
from ui.documents.places import open_document
from ui.kit.layout import across, down, framed
from ui.kit.rows import Entry, Row
from ui.kit.text import Line, Picture, Text, one_line
from ui.session import Session
from ui.today.drafts import open_draft

_STEPS_SHOWN = 6
_QUOTING = re.compile(r"(?P<credit>[^“「]{1,70}?)[:：]? ?[“「](?P<words>.+)[”」]")
_PICTURES = {"draft": "edit", "contact": "person", "task": "done", "hold": "event"}


def report_entries(session: Session, report: Report) -> Iterator[Entry]:
    if report.state == "working":
        for number, step in list(enumerate(report.steps))[-_STEPS_SHOWN:]:
            yield Entry(("step", number), step, partial(_step, step))
    for number, part in enumerate(_told(report)):
        build = partial(QuoteBlock, session, part) if isinstance(part, Quote) else partial(_answer, part, report.state)
        yield Entry(("told", number), part, partial(_inset, build))
    # Before the changes, which may be many, as these are what needs the person's eye.
    is_undone = not report.can_undo and any(card.can_redo for card in report.cards)
    remarks = [each for each in report.remarks if each.failed or not is_undone]
    for key, remark in {(each.text, each.path): each for each in remarks}.items():
        yield Entry(key, remark, partial(_remark, session, remark))
    several_deals = len({card.deal_name for card in report.cards}) > 1
    for card in report.shown:
        yield Entry(card.change.id, card, partial(_change, session, card, with_deal=several_deals))


def _inset(build: Callable[[], QWidget]) -> QWidget:
    return framed(down(build(), margins=(11, 4, 8, 4)))


def _step(text: str) -> QWidget:
    return framed(across(Picture("done", 14), (Line(text, "small"), 1), margins=(11, 2, 8, 2)))


def _told(report: Report) -> Iterator[str | Quote]:
    """A line of the answer that is only a quote and who said it becomes that quote, so that nothing is read twice."""
    quotes, lines = {one_line(quote.text): quote for quote in report.quotes}, list[str]()
    for line in report.answer.splitlines():
        if (found := _QUOTING.fullmatch(line)) and (quote := quotes.pop(one_line(found["words"]), None)):
            yield from filter(None, ["\n".join(lines).strip()])
            yield replace(quote, credit=found["credit"])
            lines = []
        else:
            lines.append(line)
    yield from filter(None, ["\n".join(lines).strip()])
    yield from quotes.values()


def _answer(answer: str, state: str) -> QWidget:
    text = Text(answer, "error" if state == "failed" else "")
    text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return text


def _change(session: Session, card: Card, *, with_deal: bool) -> Row:
    row, change = Row(session, card.headline), card.change
    offer_all(row, card)
    if change.kind == "draft" and card.can_undo:
        row.offer(open=partial(open_draft, session, change.place.id))
    elif not card.path and change.deal:
        row.offer(open=partial(session.go, "deals", change.deal))
    title = across(
        Line(PurePath(card.path).name or card.label, "strong"),
        status_pill(card) if change.status is not Status.APPLIED else None,
        Line(card.deal_name if with_deal or change.place.field else "", "small"),
        ...,
    )
    whole = Line(session.words("ui.ask.new_document"), "small") if card.path else None
    lines = down(
        title,
        passage_lines(passages_of(card), session.words)
        or whole
        or (before_and_after(card.before, card.after, whole=True) if card.before else Text(card.after, "quote")),
        Text(card.why, "warning" if change.status is Status.FAILED else "small") if card.why else None,
        Text(card.unanswered, "small") if card.unanswered else None,
        down(2, answer_buttons(row)) if card.can_answer else None,
        gap=2,
    )
    picture = FORMATS.get(PurePath(card.path).suffix.lower()) or _PICTURES.get(change.kind, "deals")
    row.setLayout(across(down(2, Picture(picture), ..., gap=0), (lines, 1), gap=10, margins=(10, 6, 8, 6)))
    return row


def _remark(session: Session, remark: Remark) -> Row:
    row = Row(session, remark.text, "alert" if remark.failed else "row")
    row.offer(open=partial(open_document, session, remark.path, block=remark.block) if remark.path else None)
    picture = down(1, Picture("alert" if remark.failed or remark.path else "offer"), ..., gap=0)
    onward = Picture("forward", 14) if remark.path else None
    row.setLayout(across(picture, (Text(remark.text, "quote"), 1), onward, gap=10, margins=(10, 6, 8, 6)))
    return row
