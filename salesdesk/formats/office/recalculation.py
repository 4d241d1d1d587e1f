"""Works out the formulas that have no stored result, so that an edited quote shows its new totals at once."""

import math
from datetime import datetime

from salesdesk.formats import limits
from salesdesk.formats.office.formulas import Call, Name, Reference, Term, parse
from salesdesk.formats.office.sheet_functions import FUNCTIONS, Fault, Given, Unknown, Value, number, single
from salesdesk.formats.package import Package
from salesdesk.formats.workbooks.book import Book, Sheet
from salesdesk.formats.workbooks.cells import Spot, cells_of, store
from salesdesk.formats.workbooks.references import Area, address
from salesdesk.formats.workbooks.results import ask_to_recalculate, forget_results
from salesdesk.records.base import Note, note

_CELLS_NAMED = 5


class Calculator:
    def __init__(self, book: Book) -> None:
        self._book, self._sheets = book, {name.casefold(): name for name in book.parts}
        self._results: dict[tuple[str, Spot], Value | Unknown] = {}
        self._cells_left = limits.CELLS // 10  # running totals over a long list would take time by the square

    def is_in_doubt(self, sheet: Sheet, spot: Spot) -> bool:
        """Programs that write workbooks without calculating them store nothing as each result, or zero."""
        return spot in sheet.uncalculated or (spot in sheet.formulas and sheet.cell(*spot) == 0)

    def value(self, name: str, spot: Spot) -> Value:
        """Raises `Unknown`."""
        sheet = self._book.sheet(name)
        if not self.is_in_doubt(sheet, spot):
            return self._stored(sheet, spot)
        if (name, spot) not in self._results:
            self._results[name, spot] = Unknown()  # which is what a circular reference finds
            self._results[name, spot] = self._work_out(sheet, spot)
        if isinstance(result := self._results[name, spot], Unknown):
            raise Unknown
        return result

    def _stored(self, sheet: Sheet, spot: Spot) -> Value:
        match cell := sheet.cell(*spot):
            case datetime():
                return self._book.days(cell)
            case str() if spot in sheet.errors:
                return Fault(cell)
            case str():
                return cell if cell or spot in sheet.formulas else None
            case _:
                return cell if isinstance(cell, float | bool) else None

    def _work_out(self, sheet: Sheet, spot: Spot) -> Value | Unknown:
        try:
            result = single(self._term(parse(self._book.in_cells(sheet.formulas[spot], spot[0])), sheet))
        except Fault as fault:
            return fault
        except (Unknown, RecursionError):
            return Unknown() if spot in sheet.uncalculated else self._stored(sheet, spot)
        if isinstance(result, float):
            return result + 0.0 if math.isfinite(result) else Fault("#NUM!")
        return 0.0 if result is None else result

    def _term(self, term: Term, sheet: Sheet) -> Given:
        match term:
            case Reference():
                return self._rows(self._sheet(term, sheet), term.area)
            case Name(name):
                return self._term(parse(self._book.defined(name, sheet.name)), sheet)
            case Call(name, arguments):
                try:
                    return self._call(name, arguments, sheet)
                except Fault as fault:
                    return fault
                except ZeroDivisionError:
                    return Fault("#DIV/0!")
                except (TypeError, ValueError, IndexError, ArithmeticError) as error:
                    raise Unknown from error  # arguments of a number or a shape that is not provided for
            case _:
                return term

    def _call(self, name: str, arguments: list[Term], sheet: Sheet) -> Given:
        match name, arguments:
            case "IF", [test, then, *otherwise]:
                if number(self._term(test, sheet)):
                    return self._term(then, sheet)
                return self._term(otherwise[0], sheet) if otherwise else False
            case "IFERROR", [attempt, otherwise_]:
                try:
                    return single(self._term(attempt, sheet))
                except Fault:
                    return self._term(otherwise_, sheet)
            case "SUBTOTAL", [9 | 109, Reference() as cells]:
                source = self._sheet(cells, sheet)
                if any(row in cells.area.rows for row in source.hidden_rows):
                    raise Unknown
                return FUNCTIONS["SUM"](self._rows(source, cells.area, subtotals=False))
        if name not in FUNCTIONS:
            raise Unknown
        return FUNCTIONS[name](*(self._term(argument, sheet) for argument in arguments))

    def _sheet(self, reference: Reference, home: Sheet) -> Sheet:
        if not (name := self._sheets.get((reference.sheet or home.name).casefold())):
            raise Unknown
        return self._book.sheet(name)

    def _rows(self, sheet: Sheet, area: Area, *, subtotals: bool = True) -> list[list[Value]]:
        rows = area.rows if area.start.row else area.rows[: len(sheet.grid.rows)]
        width = len(sheet.grid.rows[0]) if sheet.grid.rows else 0
        columns = area.columns if area.start.column is not None else area.columns[:width]
        self._cells_left -= len(rows) * len(columns)
        if self._cells_left < 0 or not rows or not columns:
            raise Unknown

        def value(spot: Spot) -> Value:
            is_left_out = not subtotals and "SUBTOTAL(" in sheet.formulas.get(spot, "")
            return None if is_left_out else self.value(sheet.name, spot)

        return [[value((row, column)) for column in columns] for row in rows]


def recalculate(package: Package, before: Book, changed: dict[str, list[Spot]]) -> list[Note]:
    """Stores a new result in each formula that depends on the changed cells, or else none, and says which those are."""
    stale: list[tuple[str, Spot]] = []
    for name, spots in changed.items():
        with package.editing(before.parts[name]) as root:
            stale += forget_results(package, before, (name, root), spots, lambda _: ())
    if not stale:
        return []
    book = Book(package)
    calculator, flags, left = Calculator(book), [], []
    results: dict[str, dict[Spot, Value]] = {}
    for name, spot in dict.fromkeys(stale):
        try:
            results.setdefault(name, {})[spot] = result = calculator.value(name, spot)
        except Unknown:
            left.append(note("office.not_recomputed", cell=address(*spot), sheet=name))
            continue
        if isinstance(result, Fault) and spot not in before.sheet(name).errors:
            flags.append(note("office.formula_error", cell=address(*spot), sheet=name, error=result.code))
    for name, values in results.items():
        with package.editing(book.parts[name]) as root:
            for spot, cell in cells_of(root):
                if (value := values.get(spot)) is not None:
                    store(cell, value.code if isinstance(value, Fault) else value, error=isinstance(value, Fault))
    ask_to_recalculate(package, book)
    more = [note("office.more_not_recomputed", cells=len(left))] if len(left) > _CELLS_NAMED else []
    return flags[:_CELLS_NAMED] + left[:_CELLS_NAMED] + more
