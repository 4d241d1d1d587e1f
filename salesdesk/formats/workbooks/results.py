"""Has formulas worked out afresh after a write.

Excel obeys a flag in the workbook. LibreOffice does not, and shows a stored result for as long as there is one.
"""

import re
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import ExitStack

from salesdesk.formats.package import Element, Package, add_child, local_name
from salesdesk.formats.workbooks.book import Book
from salesdesk.formats.workbooks.cells import Spot, cells_of, fill_in_addresses, forget_result, formulas_of
from salesdesk.formats.workbooks.references import Area, area_of, areas_in

Kept = Callable[[str], Collection[Spot]]  # by a sheet's name: formulas whose results salesdesk itself goes on reading

_HAS_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
_THIS_ROW = re.compile(r"\w*\[\[#This Row\],(?:\[[^\]]*\]:?)+\]")
_OUTSIDE_OR_TEXT = re.compile(r""""[^"]*"|(?<![\w\]])'?\[\d+\][^!]*![$\w:]*""")  # or a cell of another workbook
_UNTRACEABLE = re.compile(r"\[|\b(?:INDIRECT|OFFSET)\(|:[^!(),$]*'?!")  # the last is a run of sheets
_NAME = re.compile(r"[\w.\\]+")
_BEFORE_CALCULATION = ("sheets", "functionGroups", "externalReferences", "definedNames")


def ask_to_recalculate(package: Package, book: Book) -> None:
    with package.editing(book.part) as root:
        if (calculation := root.find("{*}calcPr")) is None:
            after = max(index for index, child in enumerate(root) if local_name(child) in _BEFORE_CALCULATION)
            calculation = add_child(root, "calcPr", after + 1)
        calculation.set("fullCalcOnLoad", "1")


def forget_results(
    package: Package, book: Book, home: tuple[str, Element], changed: list[Spot], kept: Kept
) -> list[tuple[str, Spot]]:
    """Of every formula that depends on these cells, however indirectly. `home` is their sheet's name and its XML.

    Returns those formulas' sheets and cells.
    """
    stale, forgotten = _Stale(package.xml(book.part)), []
    for spot in changed:
        stale.add(home[0], spot)
    with ExitStack() as editing:
        roots = dict([home])
        for name, part in book.parts.items():
            if name not in roots and _HAS_FORMULA.search(package.parts[part]):
                roots[name] = editing.enter_context(package.editing(part))
                fill_in_addresses(roots[name])
        fresh = [(name, *formula) for name, root in roots.items() for formula in formulas_of(root)]
        while True:
            left = []
            for name, spot, formula, text in fresh:
                if not stale.feeds(name, spot[0], text):
                    left.append((name, spot, formula, text))
                    continue
                stale.add(name, spot)
                if spot not in kept(name):
                    forget_result(formula.getparent())
                    forgotten.append((name, spot))
                    for spilled, cell in _spill(roots[name], formula):
                        stale.add(name, spilled)
                        forget_result(cell)
            if len(left) == len(fresh):
                return forgotten
            fresh = left[::-1]  # a chain of formulas may run up the sheet as well as down


def _spill(root: Element, formula: Element) -> list[tuple[Spot, Element]]:
    """The cells that an array formula fills."""
    if formula.get("t") != "array" or ":" not in formula.get("ref", ""):
        return []
    area = area_of(formula.get("ref"))
    return [(spot, cell) for spot, cell in cells_of(root) if spot[0] in area.rows and spot[1] in area.columns]


class _Stale:
    def __init__(self, workbook: Element) -> None:
        self._names: dict[str, str] = defaultdict(str)
        for name in workbook.iter("{*}definedName"):
            self._names[name.get("name").casefold()] += f",{name.text}"
        self._rows: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))  # by sheet and column

    def add(self, sheet: str, spot: Spot) -> None:
        insort(self._rows[sheet.casefold()][spot[1]], spot[0])

    def feeds(self, sheet: str, row: int, formula: str) -> bool:
        formula = _THIS_ROW.sub(f"{row}:{row}", formula)
        read: set[str] = set()
        while unread := (self._names.keys() & _NAME.findall(formula.casefold())) - read:
            formula += "".join(self._names[name] for name in sorted(unread))  # a name may stand for others
            read |= unread
        formula = _OUTSIDE_OR_TEXT.sub("", formula)
        return bool(_UNTRACEABLE.search(formula)) or any(
            self._is_in(name or sheet, area) for name, area in areas_in(formula)
        )

    def _is_in(self, sheet: str, area: Area) -> bool:
        return any(
            bisect_left(rows, area.rows.start) < bisect_left(rows, area.rows.stop)
            for column, rows in self._rows[sheet.casefold()].items()
            if column in area.columns
        )
