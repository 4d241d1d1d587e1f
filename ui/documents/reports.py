"""Reports in the window: having one written, and the evidence beside its text."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QFrame, QWidget

from salesdesk.records.reports import Entered, Ground, Quoted, ReportKind, SalesReport
from ui.changes import receipts
from ui.changes.quotes import QuoteBlock
from ui.documents.places import open_document
from ui.kit.buttons import Button
from ui.kit.layout import across, down, framed, scrolling
from ui.kit.page import section
from ui.kit.rows import Entry, Rows
from ui.kit.text import Text
from ui.session import Session

_WIDTH = 300
_SHOWN = 30


async def write_report(session: Session, kind: ReportKind, deal: str = "") -> None:
    with session.working(session.words("ui.reports.writing")):
        written = await session.desk.reports.write(kind, deal=deal)
    outcome = written.outcome
    if not written.path:
        session.tell(outcome.text, stays=True)
        return
    open_document(session, written.path)
    if outcome.can_undo:
        session.tell(outcome.cards[0].headline, {"undo": partial(receipts.undo, session, outcome.run)})


class EvidencePanel(QFrame):
    """Hidden beside any document but a report."""

    def __init__(self, session: Session, path: str) -> None:
        super().__init__()
        self._session, self._path = session, Path(path)
        self._report: SalesReport | None = None
        self._rows, self._advice = Rows(gap=12), Text(look="small")
        copy = Button(session.words("ui.command.copy_report"), partial(session.do, self._copy))
        head = section(session.words("ui.reports.evidence"), copy, inset=0)
        self.setLayout(down(scrolling(down(head, self._advice, self._rows, ..., gap=12, margins=(16, 14, 16, 14)))))
        self.setFixedWidth(_WIDTH)
        self.hide()

    def load(self) -> None:
        self._report = self._session.desk.reports.of_file(self._path)
        self.setVisible(self._report is not None)

    def show_line(self, line: str) -> None:
        words = self._session.words
        grounds = self._session.desk.reports.evidence(self._report, line) if self._report and line else []
        self._rows.show_entries([Entry(each, None, partial(self._block, each)) for each in grounds[:_SHOWN]])
        more = words("ui.reports.more", count=len(grounds) - _SHOWN) if len(grounds) > _SHOWN else ""
        self._advice.say(more if grounds else words("ui.reports.none" if line else "ui.reports.choose"))

    def _block(self, ground: Ground) -> QWidget:
        session, words = self._session, self._session.words
        if isinstance(ground, Quoted):
            return QuoteBlock(session, session.desk.reports.quote(ground))
        if isinstance(ground, Entered):
            change = session.desk.changes.get(ground.change)
            text = f"{change.headline}\n{words('ui.reports.entry', when=session.when(ground.at))}"
            show = partial(session.go, "deals", change.change.deal) if change.change.deal else None
        elif ground.path:
            text, show = ground.name, partial(open_document, session, ground.path)
        else:
            text, show = words("ui.reports.record", name=ground.name), None
        button = across(Button(words("ui.command.open"), show, "quiet"), ...) if show else 0
        return framed(down(Text(text, "small"), button, gap=2, margins=(10, 6, 6, 6)), "well")

    async def _copy(self) -> None:
        QApplication.clipboard().setText(await self._session.desk.reports.text(self._path))
        self._session.tell(self._session.words("ui.reports.copied"))
