"""The operators and functions that quotes and price lists use, with Excel's rules for blanks, text and rounding."""

import math
import operator
import re
from collections.abc import Callable, Iterator
from decimal import ROUND_CEILING, ROUND_DOWN, ROUND_FLOOR, ROUND_HALF_UP, ROUND_UP, Decimal
from functools import partial
from itertools import pairwise
from typing import TypeAlias

from salesdesk.formats.number_formats import exact, spell_number


class Unknown(Exception):
    """Only a spreadsheet program could say."""


class Fault(Exception):
    """An error that a cell shows, such as #DIV/0!."""

    def __init__(self, code: str) -> None:
        self.code = code


Value: TypeAlias = float | str | bool | Fault | None  # None is a blank cell
Given: TypeAlias = Value | list[list[Value]]  # a reference gives its rows, even for one cell

_COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "<>": operator.ne,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}
_CONDITION = re.compile(r"(<=|>=|<>|=|<|>)?(.*)", re.DOTALL)
_NUMERAL = re.compile(r"-?\d+(?:\.\d+)?")
_PLAIN_FORMAT = re.compile(r"[¥$€£]?(?:#,##)?0(?:\.0+)?[%円]?|#,###円?")


def single(given: Given) -> float | str | bool | None:
    if isinstance(given, list):
        if len(given) != 1 or len(given[0]) != 1:
            raise Unknown
        given = given[0][0]
    if isinstance(given, Fault):
        raise given
    return given


def number(given: Given) -> float:
    if isinstance(value := single(given), str) and not _NUMERAL.fullmatch(value):
        # Whether text with digits is a number or a date depends on the reader's regional settings.
        raise Unknown if re.search(r"\d", value) else Fault("#VALUE!")
    return float(value or 0)


def _text(given: Given) -> str:
    match value := single(given):
        case bool():
            return str(value).upper()
        case float():
            return f"{value:.15g}"
        case _:
            return value or ""


def _cells(given: Given) -> list[Value]:
    return [cell for row in given for cell in row] if isinstance(given, list) else [given]


def _numbers(*givens: Given) -> Iterator[float]:
    for given in givens:
        for cell in _cells(given):
            if isinstance(cell, float | Fault) or not isinstance(given, list):
                yield number(cell)


def _round(rule: str, value: Given, digits: Given = 0.0) -> float:
    places = int(number(digits))
    return float(exact(number(value)).scaleb(places).to_integral_value(rule).scaleb(-places))


def _multiple(rule: str, value: Given, step: Given) -> float:
    if number(step) <= 0 or number(value) < 0:
        raise Unknown
    return float(exact(number(value) / number(step)).to_integral_value(rule) * exact(number(step)))


def _compare(sign: str, left: Given, right: Given) -> bool:
    one, other = single(left), single(right)
    return bool(_COMPARISONS[sign](_rank(one, beside=other), _rank(other, beside=one)))


def _rank(value: float | str | bool | None, *, beside: object) -> tuple[int, Decimal | str]:
    """Numbers come before text, and text before FALSE and TRUE. A blank is of the kind that it is compared with."""
    if value is None:
        value = type(beside)() if isinstance(beside, str | bool) else 0.0
    if isinstance(value, str):
        return 1, value.casefold()
    return 2 if isinstance(value, bool) else 0, exact(value)


def _meets(cell: Value, condition: Given) -> bool:
    sign, wanted = _CONDITION.findall(_text(condition))[0]
    if not wanted or re.search(r"[*?~]|^[\d\W]+$", "" if _NUMERAL.fullmatch(wanted) else wanted):
        raise Unknown
    if _NUMERAL.fullmatch(wanted) and isinstance(cell, str) and _NUMERAL.fullmatch(cell):
        raise Unknown
    value = float(wanted) if _NUMERAL.fullmatch(wanted) else wanted
    return _compare(sign or "=", cell, value) if type(cell) is type(value) else sign == "<>"


def _sum_where(values: Given, *tests: Given) -> float:
    kept = _cells(values)
    for cells, condition in zip(tests[::2], tests[1::2], strict=True):
        kept = [each if _meets(cell, condition) else None for each, cell in zip(kept, _cells(cells), strict=True)]
    return math.fsum(_numbers([kept]))


def _sum_of_products(*givens: Given) -> float:
    rows = zip(*map(_cells, givens), strict=True)
    return math.fsum(math.prod(sum(_numbers([[cell]])) for cell in row) for row in rows)


def _look_up(key: Given, table: Given, column: Given, nearest: Given = True) -> Value:
    wanted = single(key)
    if not isinstance(table, list) or number(column) < 1 or re.search(r"[*?~]", _text(key)):
        raise Unknown
    rows = [row for row in table if wanted is not None and type(row[0]) is type(wanted)]
    found = [row for row in rows if _compare("<=" if number(nearest) else "=", row[0], wanted)]
    if number(nearest) and any(_compare(">", one[0], other[0]) for one, other in pairwise(rows)):
        raise Unknown
    return found[-1 if number(nearest) else 0][int(number(column)) - 1] if found else Fault("#N/A")


def _formatted(value: Given, number_format: Given) -> str:
    if not _PLAIN_FORMAT.fullmatch(_text(number_format)) or not number(value):
        raise Unknown
    return spell_number(number(value), _text(number_format))


FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{sign: partial(_compare, sign) for sign in _COMPARISONS},
    "+": lambda left, right: float(exact(number(left)) + exact(number(right))),
    "-": lambda left, right: float(exact(number(left)) - exact(number(right))),
    "*": lambda left, right: number(left) * number(right),
    "/": lambda left, right: number(left) / number(right),
    **dict.fromkeys(("^", "POWER"), lambda left, right: math.pow(number(left), number(right))),
    **dict.fromkeys(("&", "CONCATENATE", "CONCAT"), lambda *givens: "".join(map(_text, givens))),
    "SUM": lambda *givens: math.fsum(_numbers(*givens)),
    "PRODUCT": lambda *givens: math.prod(list(_numbers(*givens)) or [0.0]),
    "MIN": lambda *givens: min(_numbers(*givens), default=0.0),
    "MAX": lambda *givens: max(_numbers(*givens), default=0.0),
    "AVERAGE": lambda *givens: math.fsum(_numbers(*givens)) / len(list(_numbers(*givens))),
    "COUNT": lambda *givens: float(sum(isinstance(cell, float) for given in givens for cell in _cells(given))),
    "COUNTA": lambda *givens: float(sum(cell is not None for given in givens for cell in _cells(given))),
    "COUNTIF": lambda cells, condition: float(sum(_meets(cell, condition) for cell in _cells(cells))),
    "SUMIF": lambda cells, condition, values=None: _sum_where(values or cells, cells, condition),
    "SUMIFS": _sum_where,
    "SUMPRODUCT": _sum_of_products,
    "ROUND": partial(_round, ROUND_HALF_UP),
    "ROUNDUP": partial(_round, ROUND_UP),
    **dict.fromkeys(("ROUNDDOWN", "TRUNC"), partial(_round, ROUND_DOWN)),
    "INT": partial(_round, ROUND_FLOOR),
    "FLOOR": partial(_multiple, ROUND_FLOOR),
    "CEILING": partial(_multiple, ROUND_CEILING),
    "MROUND": partial(_multiple, ROUND_HALF_UP),
    "ABS": lambda value: abs(number(value)),
    "MOD": lambda value, divisor: number(value) % number(divisor),
    "AND": lambda *givens: all([number(given) for given in givens]),  # noqa: C419 (an error in any of them counts)
    "OR": lambda *givens: any([number(given) for given in givens]),  # noqa: C419
    "NOT": lambda value: not number(value),
    "TRUE": lambda: True,
    "FALSE": lambda: False,
    "ISBLANK": lambda value: _cells(value) == [None],
    "ISNUMBER": lambda value: [type(cell) for cell in _cells(value)] == [float],
    "VLOOKUP": _look_up,
    "TEXT": _formatted,
}
