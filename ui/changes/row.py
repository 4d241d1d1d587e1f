"""One change: what it is, on which evidence, under which rule, and what can be done about it."""

from functools import partial
from pathlib import PurePath

from PySide6.QtWidgets import QBoxLayout

from salesdesk.desk.cards import Card
from salesdesk.records.asking import Pointer
from salesdesk.records.changes import Status
from salesdesk.records.proposals import DEAL_FIELDS
from ui.changes import receipts
from ui.changes.cases import save_case
from ui.changes.dialogs import AnswerDialog, CommentDialog, mark
from ui.changes.holds import offer_file
from ui.changes.passages import passage_lines, passages_of
from ui.changes.quotes import quote_blocks, status_pill
from ui.documents.places import open_document
from ui.kit.buttons import Button
from ui.kit.layout import across, down
from ui.kit.rows import Entry, Press, Row
from ui.kit.text import Line, Text
from ui.session import Session
from ui.sources.reader import open_source
from ui.traces.run import show_trace


def offer_all(row: Row, card: Card) -> None:
    """Gives a row every command that applies to the change."""
    session, change = row.session, card.change
    if card.can_answer:
        row.offer(
            accept=partial(receipts.accept, session, change.id) if change.after is not None else None,
            amend=partial(AnswerDialog, session, card),
            later=partial(receipts.later, session, change.id) if change.status is Status.ASKED else None,
            decline=partial(receipts.decline, session, change.id),
        )
    row.offer(
        undo=partial(receipts.undo, session, change.id) if card.can_undo else None,
        redo=partial(receipts.redo, session, change.id) if card.can_redo else None,
    )
    if change.outside and session.desk.changes.corrects(change.id):
        row.offer(things_changed=partial(receipts.things_changed, session, [change.id]))
    offer_file(row, card)
    if card.path:
        show = partial(open_document, session, card.path, passages=card.passages)
        row.offer(open=None if "open" in row.offers else show, show_document=show)
    field = change.place.field if change.place.field in DEAL_FIELDS else None
    row.stands_for(card.headline, Pointer.model_validate({"change": change.id, "field": field}), "changes")
    if card.quotes:
        row.offer(
            good=partial(mark, session, card, good=True),
            bad=partial(mark, session, card, good=False),
            comment=partial(CommentDialog, session, change.id),
            source=partial(open_source, session, card.quotes[0].source, card.quotes[0].text),
        )
    row.offer(
        deal=partial(session.go, "deals", change.deal) if change.deal else None,
        trace=partial(show_trace, session, change.id),
        save_case=partial(save_case, session, change.id) if session.desk.cases.may_be_case(change) else None,
    )


def answers(row: Row) -> list[Press]:
    """A question that proposes no value leads with Change this…"""
    amend = Press("amend", "" if "accept" in row.offers else "primary")
    return [Press("accept", "primary"), amend, Press("later", ""), Press("decline", "quiet")]


def answer_buttons(row: Row) -> QBoxLayout:
    return across(*row.buttons(answers(row)), ..., gap=6)


def mark_buttons(row: Row, card: Card) -> list[Button]:
    buttons = []
    for name in ("good", "bad"):
        if button := row.button(name, "icon"):
            button.setCheckable(True)
            button.setChecked(card.feedback is not None and card.feedback.good == (name == "good"))
            buttons.append(button)
    return buttons


class ChangeRow(Row):
    def __init__(self, session: Session, card: Card, *, with_deal: bool = True) -> None:
        super().__init__(session, card.headline)
        self.card = card
        offer_all(self, card)
        words, status = session.words, card.change.status
        pill = status_pill(card) if status is not Status.APPLIED else None
        title = across(
            Line(
                PurePath(card.path).name if card.path and card.passages else card.headline,
                "strong" if status is Status.APPLIED or card.can_answer else "muted",
            ),
            pill,
            Line(card.deal_name, "small", keep=120) if with_deal else None,
            ...,
        )
        reverse = self.button("undo") or self.button("redo") or self.button("things_changed")
        model = card.change.model
        made = words("ui.changes.read_by", made=card.made, model=model) if model else card.made
        made = words("ui.changes.made", made=made, rule=card.rule) if card.rule else made
        comment = card.feedback.comment if card.feedback else ""
        self.setLayout(
            down(
                across(
                    (title, 1),
                    self.button("open_hold") or self.button("show_document"),
                    *mark_buttons(self, card),
                    reverse,
                    self.menu(),
                    gap=2,
                ),
                passage_lines(passages_of(card), words),
                *(quote_blocks(session, card) if card.change.kind != "activity" else ()),  # it quotes its own title
                Text(card.why, "small") if card.why else None,
                Text(card.unanswered, "small") if card.unanswered else None,
                Text(words("ui.crm.counts_as_correction"), "small") if "things_changed" in self.offers else None,
                Line(made, "small"),
                Line(words("ui.mark.yours", comment=comment), "accent") if comment else None,
                down(2, answer_buttons(self)) if card.can_answer else None,
                gap=4,
                margins=(10, 6, 6, 10),
            )
        )


def change_entry(session: Session, card: Card, *, with_deal: bool = True) -> Entry:
    return Entry(card.change.id, card, partial(ChangeRow, session, card, with_deal=with_deal))
