"""The line above the changes that one event caused."""

from collections.abc import Sequence
from functools import partial

from salesdesk.desk.cards import Card
from salesdesk.records.sources import Source
from ui.changes import receipts
from ui.kit.caption import Caption, Piece
from ui.kit.layout import across
from ui.kit.rows import Entry, Row
from ui.session import Session
from ui.sources.reader import byline, open_source, picture_of, title_of


def event_heading(session: Session, event: str, cards: Sequence[Card], *, source: Source | None = None) -> Entry:
    """`event` is a source, or the run of a person's own edit."""
    reversible = [card for card in cards if card.change.by != "answer"]
    undo = sum(card.can_undo for card in reversible) > 1
    redo = not undo and sum(card.can_redo for card in reversible) > 1

    def build() -> Row:
        words = session.words
        shown = source or (session.desk.sources.get(event) if cards[0].change.source else None)
        outside = bool(cards and cards[0].change.outside)
        title = title_of(shown, words) if shown else words(f"ui.changes.by_{'crm' if outside else cards[0].change.by}")
        row = Row(session, title)
        row.offer(
            open=partial(open_source, session, event) if shown else None,
            undo=partial(receipts.undo, session, event) if undo else None,
            redo=partial(receipts.redo, session, event) if redo else None,
        )
        picture = picture_of(shown) if shown else "crm" if outside else "person"
        said = byline(session, shown) if shown else session.when(cards[0].change.at)
        line = across(
            (Caption([Piece(title), Piece(said, "small", keep=200)], picture=picture, gap=8), 1),
            row.button("undo", text=words("ui.command.undo_event")),
            row.button("redo", text=words("ui.command.redo_event")),
            margins=(10, 0, 6, 0),
        )
        row.setProperty("look", "event")
        row.setFixedHeight(36)
        row.setLayout(line)
        return row

    return Entry(event, (undo, redo), build)
