"""The row for each kind of line in the briefing."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from salesdesk.desk.items import Item
from salesdesk.records.asking import Pointer
from ui.accounts.cards import SkippedDialog, remedies
from ui.asking.routine_rows import routine_line
from ui.changes import receipts
from ui.changes.batch import ChangesDialog
from ui.changes.dialogs import CommentDialog, mark
from ui.changes.passages import passage_lines
from ui.changes.quotes import quote_blocks
from ui.changes.row import answer_buttons, offer_all
from ui.crm.mapping import open_mapping
from ui.documents.places import open_outside
from ui.documents.reports import report_line
from ui.kit.buttons import Button, Tick
from ui.kit.layout import across, down
from ui.kit.rows import Row
from ui.kit.text import Line, Picture, Text
from ui.rules.offers import offer_row
from ui.session import Session, Work
from ui.sources.filing import FilingDialog, set_aside
from ui.sources.reader import SourceDialog
from ui.today.debriefs import debrief_line, receipt_line
from ui.today.drafts import discard, open_draft
from ui.today.meetings import meeting_line
from ui.traces.run import show_trace

_BATCH_SHOWN = 4


def line_for(session: Session, item: Item) -> Row:
    if item.kind == "offer":
        return offer_row(session, item.subject, item.title, item.reason, item.detail)
    row = Row(session, item.title)
    shape = receipt_line if item.kind == "done" and item.detail else _SHAPES.get(item.kind, _alert)
    shape(row, item)
    if "ask_here" not in row.offers:
        subject = {"draft": "draft", "meeting": "source", "reply": "source"}.get(item.kind)
        named = {subject: item.subject} if subject else {}
        phrase = "" if item.kind == "draft" else item.title
        row.stands_for(item.title, Pointer.model_validate({"deal": item.deal, "phrase": phrase} | named), "today")
    row.offer(deal=partial(session.go, "deals", item.deal) if item.deal else None)
    return row


def open_question(session: Session, item: Item) -> Row:
    row, card = Row(session, item.title, "card"), item.cards[0]
    offer_all(row, card)
    read_by = session.words("ui.today.read_by", model=card.change.model) if card.change.model else ""
    title = across(Line(item.title, "strong"), Line(item.deal_name, "small", keep=120), ...)
    details = down(
        passage_lines(card, session.words),
        *quote_blocks(session, card),
        down(Text(item.reason, "small"), Text(card.unanswered, "small"), Text(read_by, "small"), gap=0),
        answer_buttons(row),
        gap=6,
        margins=(26, 0, 6, 0),
    )
    head = across(Picture("question"), 8, (title, 1), row.menu(), gap=2)
    row.setLayout(down(head, details, gap=2, margins=(10, 6, 6, 10)))
    return row


def folded_question(session: Session, item: Item, unfold: Work) -> Row:
    """It takes no answer, since its evidence is out of sight."""
    row = Row(session, item.title)
    row.offer(open=unfold)
    picture, aside = ("event", session.words("ui.briefing.check_in")) if item.check_in else ("question", item.deal_name)
    row.lay_out(picture, item.title, aside, item.reason, _action(row, item))
    return row


def _batch(row: Row, item: Item) -> None:
    session, words = row.session, row.session.words
    ids = [change.id for change in item.changes]
    valued = [change.id for change in item.changes if change.after is not None]
    row.offer(
        open=partial(ChangesDialog, session, item.title, item.cards),
        accept=partial(receipts.accept, session, *valued) if valued else None,
        later=partial(receipts.later, session, *ids),
        decline=partial(receipts.decline, session, *ids),
    )
    shown = [
        across(Line(c.headline, "quote"), Line(c.deal_name, "small", keep=120), ...) for c in item.cards[:_BATCH_SHOWN]
    ]
    if (rest := len(ids) - len(shown)) > 0:
        shown.append(across(Line(words("ui.today.and_others", count=rest), "quote")))
    buttons = across(
        row.button("accept", "primary", text=words("ui.today.accept_all", count=len(valued))),
        row.button("open", "", text=words("ui.today.one_by_one")),
        row.button("later", ""),
        row.button("decline", "quiet"),
        ...,
        gap=6,
    )
    why = down(Text(item.reason, "small"), Text(item.cards[0].unanswered, "small"), gap=0)
    details = down(down(*shown, gap=0), why, buttons, gap=6, margins=(26, 0, 6, 0))
    row.setProperty("look", "card")
    row.setLayout(
        down(
            across(Picture("question"), Line(item.title, "strong"), ..., gap=10), details, gap=4, margins=(10, 9, 6, 10)
        )
    )


def _task(row: Row, item: Item) -> None:
    session = row.session
    row.offer(
        open=partial(session.go, "deals", item.deal) if item.deal else None,
        tick=partial(receipts.edit, session, item.subject, {"done": "true"}, "ui.told.ticked"),
    )
    tick = Tick("", name=session.words("ui.command.tick"))
    tick.setFixedWidth(16)
    tick.clicked.connect(lambda: row.offers["tick"]())
    row.lay_out(tick, item.title, item.deal_name, item.reason)


def _draft(row: Row, item: Item) -> None:
    session = row.session
    row.offer(
        open=partial(open_draft, session, item.subject),
        sent=partial(discard, session, item.subject, sent=True),
        discard=partial(discard, session, item.subject),
    )
    for card in item.cards:
        row.offer(
            good=partial(mark, session, card, good=True),
            bad=partial(mark, session, card, good=False),
            comment=partial(CommentDialog, session, card.change.id),
        )
    reason = " · ".join(filter(None, [item.reason, item.detail]))
    row.lay_out("edit", item.title, item.deal_name, reason, _action(row, item))


def _unplaced(row: Row, item: Item) -> None:
    session, sources = row.session, row.session.desk.sources

    def file() -> None:
        if waiting := [sources.get(item.subject)] if item.subject else sources.unplaced():
            FilingDialog(session, waiting)

    row.offer(open=file, set_aside=partial(set_aside, session, item.subject) if item.subject else None)
    row.lay_out("inbox", item.title, "", item.reason, row.menu() if item.subject else None, _action(row, item))


def _reply(row: Row, item: Item) -> None:
    session = row.session
    row.offer(
        open=partial(SourceDialog, session, item.subject, item.quote),
        set_aside=partial(session.desk.today.set_aside, item.subject),
    )
    row.lay_out("mail", item.title, item.deal_name, item.reason, row.menu(), _action(row, item))


def _done(row: Row, item: Item) -> None:
    session, words, rest = row.session, row.session.words, len(item.cards) - 1
    row.offer(open=partial(ChangesDialog, session, item.deal_name or item.title, item.cards))
    offer_all(row, item.cards[0])
    more = row.button("open", "quiet", text=words("ui.today.and_more", count=rest)) if rest else None
    row.lay_out(
        "done",
        item.title,
        item.deal_name,
        item.reason,
        more,
        row.button("show_document"),
        row.button("undo"),
        tall=True,
    )


def _logged(row: Row, item: Item) -> None:
    row.offer(open=partial(ChangesDialog, row.session, item.title, item.cards))
    row.lay_out("done", item.title, "", item.reason, _action(row, item))


def _slipping(row: Row, item: Item) -> None:
    row.offer(open=partial(row.session.go, "deals", item.deal or ""))
    row.lay_out("clock", item.title, "", item.reason, _action(row, item))


def _action(row: Row, item: Item) -> Button | None:
    return row.button("open", text=row.session.words(f"briefing.action.{item.action}"))


def _alert(row: Row, item: Item) -> None:
    session, desk = row.session, row.session.desk
    steps: dict[str, dict[str, Work]] = {
        "paused": {"resume": partial(desk.settings.pause, False)},
        "folder_missing": {"settings": partial(session.go, "settings")},
        "mapping": {"mapping": partial(open_mapping, session)},
        "unreadable": {"show_folder": partial(open_outside, str(Path(item.subject).parent))},
        "failed_run": {
            "retry": partial(desk.changes.retry, item.subject),
            "trace": partial(show_trace, session, item.subject),
        },
        "model": {
            "trace": partial(show_trace, session, item.subject),
            "settings": partial(session.go, "settings", "models"),
        },
        "unsettled": {"details": partial(ChangesDialog, session, item.title, item.cards)},
        "routine_stopped": {"settings": partial(session.go, "settings", "routines")},
        "routine_capped": {"settings": partial(session.go, "settings", "routines")},
        "withdrawn": {"rules": partial(session.go, "rules")},
    }
    row.offer(**steps.get(item.kind, {}))
    buttons = [row.button(name, "") for name in row.offers]
    title = across(Line(item.title, "strong"), Line(item.deal_name, "small", keep=120), ...)
    lines = down(title, Text(item.reason, "small"), gap=0)
    row.setProperty("look", "alert")
    row.setLayout(across(Picture("alert"), (lines, 1), *buttons, gap=10, margins=(10, 6, 10, 6)))


def _account(row: Row, item: Item) -> None:
    session, card = row.session, row.session.desk.accounts.get(item.subject)
    if item.title == session.words("accounts.stopped", account=card.title):
        command, step = next(iter(remedies(session, card).items()))
        row.offer(**{command: step}, settings=partial(session.go, "settings", item.subject))
    else:
        row.offer(skipped=partial(SkippedDialog, session, item.subject))
    _alert(row, item)


def _mailed_answer(row: Row, item: Item) -> None:
    row.offer(open=partial(row.session.go, "deals", item.deal) if item.deal else None)
    row.lay_out("mail", item.title, item.deal_name, item.reason, _action(row, item))


def _lessons(row: Row, item: Item) -> None:
    row.offer(open=partial(row.session.go, "playbook"))
    row.lay_out("playbook", item.title, "", item.reason, _action(row, item))


_SHAPES: dict[str, Callable[[Row, Item], None]] = {
    "account": _account,
    "questions": _batch,
    "catch_up": _batch,
    "task": _task,
    "draft": _draft,
    "unplaced": _unplaced,
    "lessons": _lessons,
    "reply": _reply,
    "meeting": meeting_line,
    "hold": meeting_line,
    "done": _done,
    "logged": _logged,
    "routine": routine_line,
    "report": report_line,
    "debrief": debrief_line,
    "mailed": routine_line,
    "mailed_answer": _mailed_answer,
    "slipping": _slipping,
}
