"""After a meeting: the line that asks how it went, and the receipt for what its minutes changed."""

from functools import partial

from shiboken6 import isValid

from salesdesk.desk.items import Item
from ui.changes import receipts
from ui.changes.batch import ChangesDialog
from ui.kit.rows import Press
from ui.session import Work
from ui.sources.reader import SourceDialog
from ui.today.faces import Face, FacedRow


def debrief_line(row: FacedRow, item: Item) -> Face:
    """What was typed stays in the field if it is refused."""
    session, words = row.session, row.session.words

    async def note() -> None:
        field = row.field
        if field.isReadOnly() or not field.text().strip():
            return field.setFocus()
        run = session.desk.debriefs.answer(item.subject, field.text())
        field.setReadOnly(True)
        try:
            with session.working(words("ui.briefing.noting")):
                report = await session.desk.asking.finish(run)
        finally:
            if isValid(field):
                field.setReadOnly(False)
        offers: dict[str, Work] = {"undo": partial(receipts.undo, session, run)} if report.can_undo else {}
        return session.tell(report.summary or report.text, offers)

    def dismiss() -> None:
        session.desk.debriefs.dismiss(item.subject)
        session.tell(words("debrief.dismissed"))

    row.offer(open=note, nothing_to_note=dismiss)  # the field hands Enter on to the row
    buttons = [Press("open", text=words("briefing.action.note"))]
    return Face("debrief", "minutes", item.title, item.deal_name, item.reason, buttons, has_menu=True)


def receipt_line(row: FacedRow, item: Item) -> Face:
    """Its Undo is for all that the minutes changed on this deal."""
    session = row.session
    row.offer(
        open=partial(ChangesDialog, session, item.title, item.cards),
        undo=partial(receipts.undo, session, *(card.change.id for card in item.cards)),
        source=partial(SourceDialog, session, item.subject),
    )
    return Face("receipt", "done", item.title, item.deal_name, item.reason, [Press("undo")])
