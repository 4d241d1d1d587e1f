"""A column of amounts: its unit, its decimal mark, and each cell's value."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal

from salesdesk.formats.number_formats import shown_unit
from salesdesk.formats.sheets.columns import Column
from salesdesk.formats.sheets.vocabulary import currency_named, narrow, says_nothing

_SCALES = {
    **dict.fromkeys(("千", "k", "thousand", "thousands", "000", "000s"), 10**3),
    **dict.fromkeys(("百万", "m", "mm", "mn", "million", "millions"), 10**6),
    **{"万": 10**4, "十万": 10**5, "千万": 10**7, "億": 10**8},
}
_MONEY = r"[A-Z]{0,2}\$|[¥\\€£₹₩円]|米?ドル|ユーロ|(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])"
_SCALE = r"[十百千]?万|[千億]|(?<![A-Za-z\d])(?i:k|m[mn]?|thousands?|millions?|000s?)(?![A-Za-z\d])"
_UNIT_WORD = re.compile(f"{_MONEY}|{_SCALE}")
_RUN_TOGETHER = re.compile(r"\b([kKM])(?=[A-Z]{3}\b)")  # kEUR
_STATED_UNIT = re.compile(r"単位|\b(?:units?:|in (?:[A-Z]{3} )?(?:thousands|millions)|amounts in)", re.IGNORECASE)
_FIGURE = re.compile(
    rf"(?P<sign>[-−▲△(])? ?(?P<before>{_MONEY})? ?(?P<minus>-)?(?P<digits>\.?\d[\d.,'’ ]*?)(?P<power>[eE][-+]?\d\d?)?"
    rf"(?:[.,]?-)? ?(?P<after>{_MONEY})?\)?"
)
_NUMBER = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}([{group}'’ ]\d{{2,3}})*[{group}'’ ]\d{{3}})([{mark}]\d+)?")
    for mark, group in (".,", ",.")
}
_LONGEST = 60
_LARGEST = 10**15


@dataclass(frozen=True)
class Unit:
    scale: int = 1
    currency: str | None = None
    divisor: int = 1  # a number format may show 4800000 as 4,800


def unit_in(text: str) -> Unit:
    """The unit that a header or a number format names, as in 金額（千円） or "Value ($K)"."""
    found = _UNIT_WORD.findall(_RUN_TOGETHER.sub(r"\1 ", narrow(text)))
    scale = next((_SCALES[word.lower()] for word in found if word.lower() in _SCALES), 1)
    return Unit(scale, next(filter(None, map(currency_named, found)), None))


def unit_of_format(number_format: str) -> Unit:
    """The unit in which a cell with this format shows its number."""
    words, divisor = shown_unit(number_format)
    return replace(unit_in(words.partition("/")[0]), divisor=divisor)  # 円/千個 is in yen


def without_unit(header: str) -> str:
    bare = _UNIT_WORD.sub(lambda word: "" if unit_in(word[0]) != Unit() else word[0], header)
    return bare.strip().removesuffix(" in")


class Amounts:
    """`titles` are the cells above the header, and `formats` the units that cells' number formats show, by row."""

    def __init__(self, column: Column, *, titles: list[str], formats: dict[int, Unit]) -> None:
        self._column, self._formats = column, formats
        stated = (title[match.start() :] for title in map(narrow, titles) if (match := _STATED_UNIT.search(title)))
        own, above = unit_in(column.header), unit_in(next(stated, ""))
        self._unit = (
            own if own.scale != 1 or "円" in column.header else Unit(above.scale, own.currency or above.currency)
        )
        figures = (_figure(cell) for cell in column.cells.values() if isinstance(cell, str))
        readings = (_readings(figure["digits"]) for figure in figures if figure)
        self._marks = {mark for reading in readings if len(reading) == 1 for mark in reading}

    @property
    def currency(self) -> str | None:
        """The one that the header or a title names."""
        return self._unit.currency

    def worth(self, shown: Unit) -> Decimal:
        """The amount that the number 1 stands for in a cell whose format shows this unit."""
        scale = shown.scale if shown.scale != 1 else self._unit.scale
        return Decimal(scale) / (shown.divisor if scale > 1 else 1)

    def read(self, row: int) -> tuple[Decimal | None, str | None]:
        """The amount, and its currency if the cell or the header names one. Raises `Unreadable`."""
        cell, text = self._column.cells[row], self._column.text(row)
        if says_nothing(text):
            return None, self._unit.currency
        if isinstance(cell, int | float) and not isinstance(cell, bool):
            shown = self._formats.get(row, Unit())
            value, unit = Decimal(text) * self.worth(shown), Unit(currency=shown.currency)
        elif figure := _figure(text):
            value, unit = self._plain(figure, row)
        else:
            value, unit = self._worded(narrow(text), row)
        if not value.is_finite() or abs(amount := value * unit.scale) >= _LARGEST:
            raise self._column.refusal("sheets.bad_amount", row)
        return Decimal(f"{amount.normalize():f}"), unit.currency or self._unit.currency

    def _plain(self, figure: re.Match[str], row: int) -> tuple[Decimal, Unit]:
        sign = figure["before"] or figure["after"]
        currency = currency_named(sign) if sign else None
        readings = _readings(figure["digits"])
        if not readings or (sign and not currency):
            raise self._column.refusal("sheets.bad_amount", row)
        if len(set(readings.values())) == 1:
            value = next(iter(readings.values()))
        elif len(self._marks) == 1:
            value = readings[next(iter(self._marks))]
        elif not self._marks and ("," in figure["digits"] or figure["power"] or self._unit.currency == "JPY"):
            value = readings["."]  # nobody means 4.8 by 4,800, and yen are never grouped by points
        else:
            raise self._column.refusal("sheets.ambiguous_amount", row)
        value = value.scaleb(int(figure["power"][1:])) if figure["power"] else value
        scale = 1 if figure["after"] == "円" else self._unit.scale
        return -value if figure["sign"] or figure["minus"] else value, Unit(scale, currency)

    def _worded(self, text: str, row: int) -> tuple[Decimal, Unit]:
        from salesdesk.grammar.amounts import parse_amount

        mention = parse_amount(text) if len(text) <= _LONGEST else None
        # A second figure or a tilde makes it a range or a sum, which is for the person to settle.
        if not mention or re.search(r"\d", text.replace(mention.text, "", 1)) or re.search("[~〜%]", text):
            raise self._column.refusal("sheets.bad_amount", row)
        own_unit = re.search(r"[千万億円]|\d ?(?i:k|m|b|thousand)", text)
        return mention.value, Unit(1 if own_unit else self._unit.scale, mention.currency)


def _figure(text: str) -> re.Match[str] | None:
    return _FIGURE.fullmatch(narrow(text)) if len(text.strip()) <= _LONGEST else None


def _readings(digits: str) -> dict[str, Decimal]:
    """The value under each decimal mark that the digits allow."""
    return {
        mark: Decimal(re.sub(rf"[^\d{mark}]", "", digits).replace(",", "."))
        for mark, pattern in _NUMBER.items()
        if pattern.fullmatch(digits.strip())
    }
