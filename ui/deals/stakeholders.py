"""A deal's people as a diagram: theirs under their managers, ours beside them, and those who have gone set apart."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPoint
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QLayout, QSizePolicy, QWidget

from salesdesk.records.facts import Stakeholder
from ui.deals.facts import PersonDialog
from ui.kit.caption import Caption, Piece
from ui.kit.layout import across, down, framed
from ui.kit.rows import Entry, Row, Rows, remark_entry
from ui.kit.text import Label
from ui.session import Session
from ui.theme import colour

_INDENT, _DEEPEST, _GAP = 18, 3, 6


class Card(NamedTuple):
    key: str
    name: str
    title: str
    parts: str
    tasks: str
    manager: str  # a key
    ours: bool
    gone: bool


class Stakeholders(Rows):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._deal = session, ""

    def show_people_of(self, deal: str) -> None:
        self._deal = deal
        cards = [self._card(each) for each in self._session.desk.map.of(deal).people]
        nobody = remark_entry("nobody", self._session.words("map.nobody"))
        self.show_entries([Entry("diagram", cards, partial(self._diagram, cards)) if cards else nobody])

    def _card(self, each: Stakeholder) -> Card:
        words, person = self._session.words, each.person
        title = [each.title if each.title != person.name else "", "" if person.email else words("map.unlinked")]
        tasks = dict.fromkeys(fact.detail for fact in each.facts if fact.relation == "does")
        lines = (" · ".join(filter(None, line)) for line in (title, self._session.desk.map.parts(each), tasks))
        title_line, parts_line, tasks_line = lines
        return Card(person.key, person.name, title_line, parts_line, tasks_line, each.manager, person.ours, each.gone)

    def _diagram(self, cards: list[Card]) -> QWidget:
        here = [each for each in cards if not each.gone]
        theirs, ours = [each for each in here if not each.ours], [each for each in here if each.ours]
        gone = [each for each in cards if each.gone]
        grid = QGridLayout()
        grid.setContentsMargins(14, 12, 14, 14)
        grid.setSpacing(16)
        for column in range(3):
            grid.setColumnStretch(column, 1)
        if theirs:
            grid.addLayout(self._group("theirs", theirs, 2 if ours else 3), 0, 0, 1, 2 if ours else 3)
        if ours:
            grid.addLayout(self._group("ours", ours, 1), 0, 2 if theirs else 0)
        if gone:
            grid.addLayout(self._group("gone", gone, 3), 1, 0, 1, 3)
        diagram = framed(grid, "lane")
        diagram.setFocusProxy(diagram.findChildren(Row)[0])
        return diagram

    def _group(self, name: str, cards: list[Card], width: int) -> QLayout:
        """Each tree goes whole into the column that is shortest so far."""
        columns: list[list[tuple[Card, int]]] = [[] for _ in range(width)]
        for tree in _trees(cards):
            min(columns, key=len).extend(tree)
        names = {each.key: each.name for each in cards}
        drawn = (
            (_Column([(self._drawn(card, names.get(card.manager, "")), depth) for card, depth in column]), 1)
            if column
            else ...
            for column in columns
        )
        return down(Label(self._session.words(f"map.group.{name}"), "small"), across(*drawn, gap=10), ..., gap=_GAP)

    def _drawn(self, card: Card, manager: str) -> Row:
        session, words = self._session, self._session.words
        reports = words("map.fact.reports_to", who=card.name, other=manager) if manager else ""
        box = Row(session, words("map.separator").join(filter(None, card[1:5])), "event" if card.gone else "card")
        box.setAccessibleDescription(reports)
        box.offer(open=partial(PersonDialog, session, self._deal, card.key))
        caption = Caption(
            [Piece(card.name, "muted" if card.gone else "strong")],
            [Piece(card.title, "small")],
            [Piece(card.parts, "small" if card.gone else "part")],
            [Piece(card.tasks, "small")],
        )
        box.setLayout(down(caption, margins=(10, 6, 8, 7)))
        return box


class _Column(QFrame):
    """Cards, each set in under its manager's and joined to it by a line."""

    def __init__(self, boxes: Sequence[tuple[Row, int]]) -> None:
        super().__init__()
        self._boxes = boxes
        rows = (
            across(box, margins=(_INDENT * min(depth, _DEEPEST), 0, 0, 0)) if depth else box for box, depth in boxes
        )
        self.setLayout(down(*rows, ..., gap=_GAP))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        above: dict[int, Row] = {}
        with QPainter(self) as painter:
            painter.setPen(colour("muted"))
            for box, depth in self._boxes:
                above[depth] = box
                if manager := above.get(depth - 1):
                    x, y = manager.x() + _INDENT // 2, box.y() + 16
                    painter.drawPolyline([QPoint(x, manager.geometry().bottom()), QPoint(x, y), QPoint(box.x(), y)])


def _trees(cards: list[Card]) -> Iterator[list[tuple[Card, int]]]:
    """Everyone once, with their depth, even if two are said to report to each other."""
    keys, placed = {each.key for each in cards}, set()

    def under(card: Card, depth: int) -> Iterator[tuple[Card, int]]:
        placed.add(card.key)
        yield card, depth
        for report in (each for each in cards if each.manager == card.key and each.key not in placed):
            yield from under(report, depth + 1)

    for root in sorted(cards, key=lambda each: each.manager in keys):
        if root.key not in placed:
            yield list(under(root, 0))
