"""Today's sections, each showing as many of its lines as the window has room for."""

from collections.abc import Callable, Hashable, Sequence

from PySide6.QtWidgets import QFrame, QLineEdit, QWidget
from shiboken6 import isValid

from ui.kit.buttons import Button
from ui.kit.layout import down, height_at
from ui.kit.page import section
from ui.kit.rows import PAGE, Entry, Rows
from ui.session import Session

_HEADING, _GAP = 28, 1
_HEAD_START = 2  # rows


class Shelf(QFrame):
    """A heading over rows. Those for which there is no room are behind "N more"."""

    def __init__(self, session: Session, title: str, refit: Callable[[], None]) -> None:
        super().__init__()
        self._words, self._refit = session.words, refit
        self.entries: Sequence[Entry] = ()
        self.count = 0  # of all its lines; a kept Today has entries only for the first
        self.opened: Hashable = None  # the key of a row that the person has opened, and that must stay in sight
        self._extra = 0  # rows that the person has asked for, beyond those that fit
        self._rows = Rows(gap=_GAP)
        self._heights: dict[Hashable, tuple[object, int, int]] = {}  # by key: state, width and height
        self._built: dict[Hashable, QWidget] = {}
        self._fields: dict[Hashable, QLineEdit] = {}
        self._more = Button("", lambda: self._extend(self._extra + PAGE), "link")
        self._fewer = Button(self._words("ui.briefing.fewer"), lambda: self._extend(0), "quiet")
        self.setLayout(down(section(title, self._fewer, self._more), self._rows, gap=2))
        self.setMinimumWidth(300)

    def height_of(self, index: int, width: int) -> int:
        """A row is built to be measured, and only once while it stays as it is."""
        key, state, build = self.entries[index]
        if self._heights.get(key, (None, 0, 0))[:2] != (state, width):
            self._built[key] = row = build()
            row.setParent(self._rows)  # first, or Qt would style it a second time
            row.ensurePolished()
            self._heights[key] = state, width, max(height_at(row, width), row.minimumHeight())
        return self._heights[key][2] + _GAP

    def show_first(self, count: int) -> None:
        staying = max(index + 1 if self._must_stay(entry.key) else 0 for index, entry in enumerate(self.entries))
        shown = self.entries[: max(count + self._extra, staying)]
        rest = self.count - len(shown)
        typing = [key for key, field in self._fields.items() if isValid(field) and field.hasFocus()]
        self._rows.show_entries(entry._replace(build=self._reused(entry)) for entry in shown)
        for key in filter(self._rows.widget, typing):
            self._fields[key].setFocus()
        for spare in filter(isValid, self._built.values()):
            spare.deleteLater()
        self._built.clear()
        measured = {entry.key for entry in self.entries[: count + 1]}
        self._heights = {key: known for key, known in self._heights.items() if key in measured}
        self._more.setText(text := self._words("ui.today.more", count=rest))
        self._more.setAccessibleName(text)
        for button, wanted in ((self._fewer, self._extra > 0 and len(shown) > count), (self._more, rest > 0)):
            if button.hasFocus() and not wanted:
                self._rows.setFocus()
            button.setVisible(wanted)

    def _reused(self, entry: Entry) -> Callable[[], QWidget]:
        def build() -> QWidget:
            row = self._built.pop(entry.key, None) or entry.build()
            if field := row.findChild(QLineEdit):
                field.setText(self._typed(entry.key))
                self._fields[entry.key] = field
            return row

        return build

    def _must_stay(self, key: Hashable) -> bool:
        """A weightier line that arrives takes away neither what the person has opened nor what they are typing."""
        return key == self.opened or bool(self._typed(key))

    def _typed(self, key: Hashable) -> str:
        field = self._fields.get(key)
        return field.text() if field and isValid(field) else ""

    def _extend(self, extra: int) -> None:
        self._extra, self.opened = extra, None
        self._refit()


def share(shelves: Sequence[Shelf], *, width: int, height: int) -> None:
    """Each shows its first row. Then they take one more in turn while there is room, and the first has a head start."""
    counts = dict.fromkeys(shelves, 1)
    room = height - sum(_HEADING + shelf.height_of(0, width) for shelf in shelves)
    waiting = [shelves[0]] * _HEAD_START + list(shelves)
    while waiting:
        shelf = waiting.pop(0)
        if counts[shelf] < len(shelf.entries) and (needed := shelf.height_of(counts[shelf], width)) <= room:
            room -= needed
            counts[shelf] += 1
            waiting += [] if shelf in waiting else [shelf]
    for shelf, count in counts.items():
        shelf.show_first(count)
