"""What Today shows of a briefing."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtWidgets import QWidget

from salesdesk.desk.briefing import Briefing
from salesdesk.desk.items import Item
from salesdesk.records.base import stable_id
from salesdesk.words import Words
from ui.accounts.cards import connect_button, invitation
from ui.kit.buttons import Button
from ui.kit.layout import empty_state
from ui.kit.rows import Entry
from ui.session import Session
from ui.sources.adding import choose_files, choose_sheets
from ui.today.kept import Heading
from ui.today.lines import folded_question, line_for, open_question
from ui.today.meetings import open_check_in
from ui.today.pipeline import chart_of

_UNFOLDING = {"question": open_question, "check_in": open_check_in}


def heading_of(briefing: Briefing, words: Words) -> Heading:
    date = words.day(briefing.date, today=briefing.date)
    return Heading(date, briefing.summary, briefing.state, chart_of(briefing.pipeline))


def unfolded_among(items: list[Item], chosen: str) -> str:
    """One question or check-in at a time is shown in full: the chosen one, or else the first."""
    asked = [_asked_id(item) for item in items if item.kind in _UNFOLDING]
    return asked[0] if asked and chosen not in asked else chosen


def entries_for(session: Session, items: list[Item], unfolded: str, unfold: Callable[[str], None]) -> Iterator[Entry]:
    for index, item in enumerate(items):
        if item.kind not in _UNFOLDING:
            yield Entry(_key(item, index), item, partial(line_for, session, item))
        elif (id_ := _asked_id(item)) == unfolded:
            yield Entry(id_, (item, "open"), partial(_UNFOLDING[item.kind], session, item))
        else:
            yield Entry(id_, item, partial(folded_question, session, item, partial(unfold, id_)))


def invitations(session: Session, *, unused: bool) -> list[Entry]:
    """For a day with nothing in it: to bring deals in, or to connect an account."""
    connected = any(not card.account.has_crm for card in session.desk.accounts.all())
    if unused:
        return [Entry("start", connected, partial(_welcome, session, connected=connected))]
    return [] if connected else [Entry("connect", None, partial(invitation, session))]


def _key(item: Item, index: int) -> str:
    if item.kind == "account":  # one may have stopped, and have lost something too
        return f"{item.kind} {item.subject} {item.title}"
    if item.kind in ("stopped", "mailed_answer"):  # these have no subject
        return f"{item.kind} {index}"
    # Every change, since a command on a kept line must reach none that has joined it.
    changes = stable_id("line", *(change.id for change in item.changes)) if item.cards else ""
    return f"{item.kind} {item.subject} {item.deal} {changes}"


def _asked_id(item: Item) -> str:
    return item.subject or item.changes[0].id


def _welcome(session: Session, *, connected: bool) -> QWidget:
    words, state = session.words, "connected" if connected else "empty"
    return empty_state(
        "today",
        words(f"ui.today.{state}.title"),
        words(f"ui.today.{state}.text"),
        Button(words("ui.command.import_sheet"), partial(choose_sheets, session), "primary"),
        *([] if connected else [connect_button(session)]),
        Button(words("ui.command.add_files"), partial(choose_files, session)),
    )
