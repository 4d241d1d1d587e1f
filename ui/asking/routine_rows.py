"""Routines in Settings, and what came of a run."""

from functools import partial

from PySide6.QtWidgets import QWidget

from salesdesk.desk.routines import RoutineCard
from ui.asking.routines import RoutineDialog, save_routine
from ui.changes.batch import ChangesDialog
from ui.changes.quotes import QuoteBlock
from ui.kit.buttons import Button
from ui.kit.dialog import Dialog, confirm
from ui.kit.layout import across, down, empty_panel, scrolling
from ui.kit.page import section
from ui.kit.rows import Entry, Row, Rows
from ui.kit.text import Line, Picture, Text
from ui.session import Session


class RoutinesSection(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._cards, self._add = session, Rows(gap=8), _add_button(session, "link")
        self.setLayout(down(section(session.words("routines.section"), self._add, inset=0), self._cards, gap=4))

    def refresh(self) -> None:
        session, cards = self._session, self._session.desk.routines.all()
        entries = [Entry(card.routine.id, card, partial(_card_row, session, card)) for card in cards]
        empty = Entry("", None, lambda: empty_panel("clock", session.words, "routines.none", _add_button(session, "")))
        self._cards.show_entries(entries or [empty])
        self._add.setVisible(bool(cards))


def change_routine(session: Session, id_: str) -> None:
    routine = session.desk.routines.get(id_).routine
    RoutineDialog(session, routine.text, routine.pointer, routine)


def show_result(session: Session, run: str) -> None:
    report, words = session.desk.asking.report(run), session.words
    if report.cards and not (report.answer or report.remarks):
        ChangesDialog(session, report.asked.text, report.cards)
        return
    dialog = Dialog(session, report.asked.text)
    session.went.connect(dialog.reject)
    said = [text for text in (report.answer, report.summary, *(remark.text for remark in report.remarks)) if text]
    quotes = [QuoteBlock(session, quote) for quote in report.quotes]
    body = down(*map(Text, said or [words("routines.nothing")]), *quotes, ...)
    changes = partial(ChangesDialog, session, report.asked.text, report.cards)
    extras = [Button(words("ui.command.changes"), changes)] if report.cards else []
    dialog.present((scrolling(body), 1), extras=extras, width=640, height=420)


def _add_button(session: Session, look: str) -> Button:
    return Button(session.words("routines.add"), partial(session.do, partial(save_routine, session)), look)


def _card_row(session: Session, card: RoutineCard) -> Row:
    routine, routines, words = card.routine, session.desk.routines, session.words
    row, remove = Row(session, routine.text, "card"), partial(routines.remove, routine.id)
    row.offer(
        last_result=partial(show_result, session, card.last.run) if card.last else None,
        run_now=partial(_run, session, routine.id),
        resume=partial(routines.resume, routine.id) if routine.paused else None,
        pause_routine=None if routine.paused else partial(routines.pause, routine.id),
        amend=partial(change_routine, session, routine.id),
        remove=partial(
            confirm, session, words("routines.remove"), words("routines.remove_text"), words("ui.delete"), remove
        ),
    )
    lines = down(
        Line(routine.text, "strong"),
        Line(" · ".join(filter(None, [card.when, card.deal_name])), "small"),
        Text(card.status, "error" if routine.stopped_by else "small"),
        Line(card.result, "small"),
        gap=1,
    )
    buttons = (row.button(name, "quiet") for name in ("run_now", "resume", "pause_routine"))
    picture = Picture("pause" if routine.paused else "clock")
    row.setLayout(across(picture, 6, (lines, 1), *buttons, row.menu(), gap=4, margins=(16, 12, 8, 12)))
    return row


async def _run(session: Session, id_: str) -> None:
    with session.working(session.words("routines.under_way")):
        report = await session.desk.routines.run(id_)
    show_result(session, report.run)
