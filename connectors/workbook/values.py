"""A column's cells as the port's values, and the port's values as cells."""

from collections import Counter
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property

from connectors.workbook.lists import SheetList
from salesdesk.formats.grids import Cell, cell_text
from salesdesk.formats.sheets.amounts import Amounts, unit_in, unit_of_format
from salesdesk.formats.sheets.columns import Column
from salesdesk.formats.sheets.dates import Dates
from salesdesk.formats.sheets.mapping import DateOrder
from salesdesk.formats.sheets.vocabulary import narrow
from salesdesk.formats.workbooks.book import Book
from salesdesk.formats.workbooks.styles import Style
from salesdesk.records.errors import Unreadable
from salesdesk.records.tables import FieldType, Value

YES = frozenset(
    ("true", "yes", "y", "x", "1", "done", "completed", "済", "済み", "完了", "完了済", "対応済", *"○〇◯●✓✔☑レ")
)
NO = frozenset(("", "false", "no", "n", "0", "未", "未了", "未完了", "未対応", *"-×□☐"))
_DAY_COUNTS = range(20_000, 80_000)


class Values:
    """One column, taken as one type. An amount is given in its header's unit, whatever unit its cell has."""

    def __init__(self, book: Book, listed: SheetList, name: str, type_: FieldType, order: DateOrder | None) -> None:
        self._book, self._listed, self._type, self._order = book, listed, type_, order
        self.column = listed.columns[name]
        cells = {entry.number: listed.table.rows[entry.number][self.column] for entry in listed.entries}
        self._column = Column(name, name, cells)
        self._scale = unit_in(name).scale

    def read(self, row: int) -> Value:
        """Raises `Unreadable`."""
        cell = self._column.cells[row]
        if (row, self.column) in self._listed.sheet.errors:
            raise Unreadable("files.damaged")
        match self._type:
            case "number":
                amount, currency = self._amounts.read(row)
                if amount is None:
                    return None
                if currency not in (None, self.currency) and "currency" not in self._listed.roles:
                    raise self._column.refusal("sheets.bad_amount", row)
                return f"{(amount / self._scale).normalize():f}"
            case "date" | "instant":
                if isinstance(cell, float) and int(cell) in _DAY_COUNTS:  # it has lost its format
                    return (self._book.epoch + timedelta(days=cell)).date().isoformat()
                day = self._dates.read(row)
                return day.isoformat() if day else None
            case "flag":
                if (text := said(cell)) not in YES | NO:
                    raise Unreadable("files.damaged")
                return text in YES
            case "text" if isinstance(cell, str):
                return cell if cell.strip() else None
        return cell_text(cell) or None

    def shown(self, row: int) -> Value:
        """A cell that cannot be read is given in brackets, so that it passes for neither a value nor an empty cell."""
        try:
            return self.read(row)
        except Unreadable:
            # #N/A is nobody's name.
            return None if self._type in ("text", "choice") else f"[{self._column.text(row)}]"

    def cell_for(self, value: Value, style: Style) -> Cell:
        """What a cell of this style must hold to say so."""
        if self._type == "flag":
            return self._tick(bool(value))
        if not isinstance(value, str):
            return "" if value is None else value
        match self._type:
            case "number":
                number = (
                    Decimal(value) * self._scale / self._amounts.worth(unit_of_format(style.number_format))
                ).normalize()
                return f"{number:f}" if style.number_format == "@" else float(number)
            case "date" | "instant":
                day = date.fromisoformat(value[:10])
                return f"{day:%Y/%m/%d}" if style.number_format == "@" else day
        return value

    @cached_property
    def currency(self) -> str | None:
        """That of the header, or else of most cells. A bare figure beside one cell in dollars is not in dollars."""
        if stated := self._amounts.currency:
            return stated
        found: Counter[str | None] = Counter()
        for row in self._column.cells:
            try:
                amount, currency = self._amounts.read(row)
            except Unreadable:
                continue
            found[currency] += amount is not None
        usual = max(found, key=lambda currency: found[currency], default=None)
        return usual or (None if self._column.header.isascii() or not found["JPY"] else "JPY")

    @cached_property
    def _amounts(self) -> Amounts:
        styles = {row: self._listed.sheet.styles.get((row, self.column), 0) for row in self._column.cells}
        units = {index: unit_of_format(self._book.style(index).number_format) for index in set(styles.values())}
        # 単位：千円 above the list speaks of its money, and not of a count of licences.
        titles = self._listed.table.titles if self._listed.roles.get("amount") == self.column or self._is_money else []
        return Amounts(self._column, titles=titles, formats={row: units[index] for row, index in styles.items()})

    @property
    def _is_money(self) -> bool:
        return any(
            word in self._column.header.casefold() for word in (*"額費価益利", "売上", "amount", "value", "price")
        )

    @cached_property
    def _dates(self) -> Dates:
        return Dates(self._column, self._order)

    def _tick(self, on: bool) -> Cell:
        """In the team's own way, from the column or from its drop-down."""
        rules = self._listed.sheet.validations
        own = (rule for rule in rules if any(self.column in area.columns for area in rule.areas))
        offered = [entry for rule in own for entry in self._book.offered(self._listed.sheet, rule.formula)]
        known = Counter([*self._column.cells.values(), *offered])
        fitting = (cell for cell, _ in known.most_common() if said(cell) in (YES if on else NO))
        return next(fitting, "" if not on else True if self._column.header.isascii() else "済")


def said(cell: Cell) -> str:
    return narrow(cell_text(cell)).casefold().removesuffix("\ufe0f")
