"""A meeting's line on Today, and its check-in."""

from functools import partial

from salesdesk.desk.items import Item
from ui.changes import receipts
from ui.changes.holds import offer_file
from ui.changes.quotes import cited
from ui.changes.row import answers
from ui.documents.places import open_document
from ui.kit.rows import Press, Row
from ui.meetings.card import prepare, show_card
from ui.session import Session
from ui.sources.reader import SourceDialog
from ui.today.faces import Face, FacedRow


def meeting_line(row: Row, item: Item) -> Face:
    """While the meeting is ahead it opens the card, which leads to the note. With no note, its button makes one."""
    session, words = row.session, row.session.words
    source = partial(SourceDialog, session, item.subject) if item.kind == "meeting" else None
    for card in item.cards:
        source = partial(SourceDialog, session, card.quotes[0].source, card.quotes[0].text)
    deal = partial(session.go, "deals", item.deal) if item.deal else None
    shown = partial(show_card, session, item.subject) if item.action in ("card", "prepare") else None
    row.offer(
        open=shown or deal or source,
        note=partial(open_document, session, item.path) if item.path else None,
        prepare=partial(prepare, session, item.subject) if item.action == "prepare" else None,
        source=source,
    )
    for card in item.cards:
        row.offer(undo=partial(receipts.undo, session, card.change.id))
        offer_file(row, card)
    action = Press("prepare" if item.action == "prepare" else "open", text=words(f"briefing.action.{item.action}"))
    is_named = any(word in item.title for word in item.deal_name.split()[:1])
    aside, when = "" if is_named else item.deal_name, (item.detail, "pill-accent" if item.is_imminent else "pill")
    return Face("meeting", "event", item.title, aside, item.reason, [action], has_menu=bool(row.offers), pill=when)


def open_check_in(session: Session, item: Item) -> FacedRow:
    assert item.check_in
    row, card, words, meetings = FacedRow(session, item.title), item.check_in, session.words, session.desk.meetings

    def looks_good() -> None:
        meetings.looks_good(card.id)
        session.tell(words("meetings.answered.good"))

    def later() -> None:
        meetings.later(card.id)
        session.tell(words("meetings.answered.later"))

    row.stands_for(item.title, meetings.pointer(card.id), "event")
    row.offer(accept=looks_good, later=later, card=partial(show_card, session, card.id))
    row.offers["amend"] = row.offers.pop("ask_here")
    row.offer(
        note=partial(open_document, session, card.note) if card.note else None,
        proposal=partial(open_document, session, card.proposal) if card.proposal else None,
        deal=partial(session.go, "deals", item.deal) if item.deal else None,
    )
    has_point = bool(card.check_in.point)
    face = Face(
        "card",
        "event",
        item.title,
        pill=(words("ui.briefing.check_in"), "pill"),
        has_menu=True,
        lead=[card.done] if has_point else [card.done, card.point],
        point=(card.point if has_point else "", card.why),
        quotes=cited(card.quote),
        notes=[card.unanswered],
        buttons=[*answers(row), Press("note"), Press("proposal")],
    )
    return row.wear(face)
