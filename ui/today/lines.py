"""What each kind of line in the briefing offers, and what its face says."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from salesdesk.desk.items import Item
from salesdesk.records.asking import Pointer
from ui.accounts.cards import SkippedDialog, remedies
from ui.asking.routine_rows import show_result
from ui.changes import receipts
from ui.changes.batch import ChangesDialog
from ui.changes.dialogs import CommentDialog, mark
from ui.changes.passages import passages_of
from ui.changes.quotes import cited
from ui.changes.row import answers, offer_all
from ui.crm.mapping import open_mapping
from ui.documents.places import open_document, open_outside
from ui.kit.rows import Press, Row
from ui.rules.offers import offer_row
from ui.session import Session, Work
from ui.sources.filing import FilingDialog, set_aside
from ui.sources.reader import SourceDialog
from ui.today.debriefs import debrief_line, receipt_line
from ui.today.drafts import discard, open_draft
from ui.today.faces import Face, FacedRow
from ui.today.meetings import meeting_line
from ui.traces.run import show_trace

_BATCH_SHOWN = 4


def line_for(session: Session, item: Item) -> FacedRow:
    if item.kind == "offer":
        return offer_row(session, item.subject, item.title, item.reason, item.detail)
    row = FacedRow(session, item.title)
    line = receipt_line if item.kind == "done" and item.detail else _LINES.get(item.kind, _alert)
    row.wear(line(row, item))
    if "ask_here" not in row.offers:
        subject = {"draft": "draft", "meeting": "source", "reply": "source"}.get(item.kind)
        named = {subject: item.subject} if subject else {}
        phrase = "" if item.kind == "draft" else item.title
        row.stands_for(item.title, Pointer.model_validate({"deal": item.deal, "phrase": phrase} | named), "today")
    row.offer(deal=partial(session.go, "deals", item.deal) if item.deal else None)
    return row


def open_question(session: Session, item: Item) -> FacedRow:
    row, card = FacedRow(session, item.title), item.cards[0]
    offer_all(row, card)
    read_by = session.words("ui.today.read_by", model=card.change.model) if card.change.model else ""
    face = Face(
        "card",
        "question",
        item.title,
        item.deal_name,
        has_menu=True,
        passages=passages_of(card),
        quotes=cited(*card.quotes),
        notes=[item.reason, card.unanswered, read_by],
        buttons=answers(row),
    )
    return row.wear(face)


def folded_question(session: Session, item: Item, unfold: Work) -> FacedRow:
    """It takes no answer, since its evidence is out of sight."""
    row = FacedRow(session, item.title)
    row.offer(open=unfold)
    picture, aside = ("event", session.words("ui.briefing.check_in")) if item.check_in else ("question", item.deal_name)
    return row.wear(_plain(row, item, picture, aside))


def _plain(row: Row, item: Item, picture: str, aside: str = "") -> Face:
    """With one button, for the one thing to do about it."""
    action = Press("open", text=row.session.words(f"briefing.action.{item.action}"))
    return Face("line", picture, item.title, aside, item.reason, [action])


def _batch(row: Row, item: Item) -> Face:
    session, words = row.session, row.session.words
    ids = [change.id for change in item.changes]
    valued = [change.id for change in item.changes if change.after is not None]
    row.offer(
        open=partial(ChangesDialog, session, item.title, item.cards),
        accept=partial(receipts.accept, session, *valued) if valued else None,
        later=partial(receipts.later, session, *ids),
        decline=partial(receipts.decline, session, *ids),
    )
    listed = [(card.headline, card.deal_name) for card in item.cards[:_BATCH_SHOWN]]
    if (rest := len(ids) - len(listed)) > 0:
        listed.append((words("ui.today.and_others", count=rest), ""))
    buttons = [
        Press("accept", "primary", words("ui.today.accept_all", count=len(valued))),
        Press("open", "", words("ui.today.one_by_one")),
        Press("later", ""),
        Press("decline", "quiet"),
    ]
    notes = [item.reason, item.cards[0].unanswered]
    return Face("card", "question", item.title, listed=listed, notes=notes, buttons=buttons)


def _task(row: Row, item: Item) -> Face:
    session = row.session
    row.offer(
        open=partial(session.go, "deals", item.deal) if item.deal else None,
        tick=partial(receipts.edit, session, item.subject, {"done": "true"}, "ui.told.ticked"),
    )
    return Face("task", "", item.title, item.deal_name, item.reason)


def _draft(row: Row, item: Item) -> Face:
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
    return _plain(row, item, "edit", item.deal_name)._replace(reason=reason)


def _unplaced(row: Row, item: Item) -> Face:
    session, sources = row.session, row.session.desk.sources

    def file() -> None:
        if waiting := [sources.get(item.subject)] if item.subject else sources.unplaced():
            FilingDialog(session, waiting)

    row.offer(open=file, set_aside=partial(set_aside, session, item.subject) if item.subject else None)
    return _plain(row, item, "inbox")._replace(has_menu=bool(item.subject))


def _reply(row: Row, item: Item) -> Face:
    session = row.session
    row.offer(
        open=partial(SourceDialog, session, item.subject, item.quote),
        set_aside=partial(session.desk.today.set_aside, item.subject),
    )
    return _plain(row, item, "mail", item.deal_name)._replace(has_menu=True)


def _done(row: Row, item: Item) -> Face:
    session, words, rest = row.session, row.session.words, len(item.cards) - 1
    row.offer(open=partial(ChangesDialog, session, item.deal_name or item.title, item.cards))
    offer_all(row, item.cards[0])
    more = [Press("open", "quiet", words("ui.today.and_more", count=rest))] if rest else []
    return Face("tall", "done", item.title, item.deal_name, item.reason, [*more, Press("show_document"), Press("undo")])


def _logged(row: Row, item: Item) -> Face:
    row.offer(open=partial(ChangesDialog, row.session, item.title, item.cards))
    return _plain(row, item, "done")


def _slipping(row: Row, item: Item) -> Face:
    row.offer(open=partial(row.session.go, "deals", item.deal or ""))
    return _plain(row, item, "clock")


def _routine(row: Row, item: Item) -> Face:
    session = row.session
    row.offer(
        open=partial(show_result, session, item.subject),
        undo=partial(receipts.undo, session, item.subject) if item.cards else None,
        trace=partial(show_trace, session, item.subject),
    )
    action = Press("undo") if item.cards else Press("open", text=session.words("ui.today.read"))
    return Face("tall" if item.deal_name else "line", "clock", item.title, item.deal_name, item.reason, [action])


def _report(row: Row, item: Item) -> Face:
    row.offer(open=partial(open_document, row.session, item.path))
    return _plain(row, item, "document")


def _alert(row: Row, item: Item) -> Face:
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
    return Face("alert", "alert", item.title, item.deal_name, item.reason, [Press(name, "") for name in row.offers])


def _account(row: Row, item: Item) -> Face:
    session, card = row.session, row.session.desk.accounts.get(item.subject)
    if item.title == session.words("accounts.stopped", account=card.title):
        command, step = next(iter(remedies(session, card).items()))
        row.offer(**{command: step}, settings=partial(session.go, "settings", item.subject))
    else:
        row.offer(skipped=partial(SkippedDialog, session, item.subject))
    return _alert(row, item)


def _mailed_answer(row: Row, item: Item) -> Face:
    row.offer(open=partial(row.session.go, "deals", item.deal) if item.deal else None)
    return _plain(row, item, "mail", item.deal_name)


def _lessons(row: Row, item: Item) -> Face:
    row.offer(open=partial(row.session.go, "playbook"))
    return _plain(row, item, "playbook")


_LINES: dict[str, Callable[[FacedRow, Item], Face]] = {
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
    "routine": _routine,
    "report": _report,
    "debrief": debrief_line,
    "mailed": _routine,
    "mailed_answer": _mailed_answer,
    "slipping": _slipping,
}
