"""A column of dates, whose order of day and month is settled once for all its cells."""

import calendar
import re
from datetime import date, datetime, timedelta

from salesdesk.formats.sheets.columns import Column
from salesdesk.formats.sheets.mapping import DateOrder
from salesdesk.formats.sheets.vocabulary import narrow, says_nothing

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAY = re.compile(r"\(.{1,9}\)|\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?", re.IGNORECASE)
_TIME = re.compile(r"(?:T|,? (?:at )?)\d{1,2}:\d\d.*")
_NUMERIC = re.compile(r"(\d{1,4}) ?[-/. ] ?(\d{1,2}) ?[-/. ] ?(\d{1,4})\.?|(\d{4})(\d\d)(\d\d)")
_YEAR_MONTH = re.compile(r"(\d{4})[-/.年] ?(\d{1,2})月?")
_REIWA = re.compile(r"[Rr令]和? ?(\d{1,2})[-/.](\d{1,2})(?:[-/.](\d{1,2}))?")
_NAMED = (
    re.compile(r"(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?[-/ ]?(?P<month>[a-z]{3,9})\.?,?[-/ ]?(?P<year>\d{4}|\d\d)"),
    re.compile(r"(?P<month>[a-z]{3,9})\.?[-/ ](?P<day>\d{1,2})(?:st|nd|rd|th)?(?:, ?|[-/ ])(?P<year>\d{4}|\d\d)"),
    re.compile(r"(?P<year>\d{4})[-/ ](?P<month>[a-z]{3,9})[-/ ](?P<day>\d{1,2})"),
    re.compile(r"(?P<month>[a-z]{3,9})\.?,?[-/ ](?P<year>\d{4})(?P<day>)"),
)
_SERIAL = re.compile(r"[2-7]\d{4}(\.\d+)?")  # Excel's count of days, in a cell that has lost its format
_EXCEL_EPOCH = date(1899, 12, 30)
_YEARS = range(1950, 2200)
_LONGEST = 60


class Dates:
    def __init__(self, column: Column, order: DateOrder | None) -> None:
        self._column = column
        self._readings = {row: self._orders(row, stated=order) for row in column.cells}
        self._shown: dict[str, int] = {}  # each order, and the first row that can be read in no other
        for row, readings in self._readings.items():
            if len(readings) == 1:
                self._shown.setdefault(next(iter(readings)), row)
        self._order: str | None = order or next(iter(self._shown), None)
        self._stated = order is not None

    @property
    def ambiguous(self) -> bool:
        return not self._order and any(len(set(readings.values())) > 1 for readings in self._readings.values())

    def read(self, row: int) -> date | None:
        """A month with no day is its last day. Raises `Unreadable`."""
        cell, text = self._column.cells[row], self._column.text(row)
        if isinstance(cell, date):
            day: date | None = cell.date() if isinstance(cell, datetime) else cell
        elif says_nothing(text):
            return None
        elif readings := self._readings[row]:
            day = self._in_order(readings, row)
        else:
            day = plain_date(text) if len(text) <= _LONGEST else None
        if day is None or day.year not in _YEARS:
            raise self._column.refusal("sheets.bad_date", row)
        return day

    def _in_order(self, readings: dict[str, date], row: int) -> date:
        if self._order in readings:
            return readings[self._order]
        if self._stated:
            raise self._column.refusal("sheets.other_date_order", row, order=self._order or "")
        if self._order:
            raise self._column.refusal("sheets.mixed_dates", row, other=self._shown[self._order])
        if len(set(readings.values())) > 1:
            raise self._column.refusal("sheets.ambiguous_date", row)
        return next(iter(readings.values()))

    def _orders(self, row: int, *, stated: DateOrder | None) -> dict[str, date]:
        """What a cell such as 03/04/27 means in each order that gives a real day."""
        match = _NUMERIC.fullmatch(_bare(self._column.text(row)[:_LONGEST]))
        if not match or not match[1] or len(match[1]) > 2 or len(match[3]) not in (2, 4):
            return {}
        first, second, third = match[1], match[2], match[3]
        japanese = not self._column.header.isascii() and len(third) == 2 and int(first) >= 20
        if japanese and not stated and (day := _day(first, second, third)):
            return {"year-first": day}
        readings = {"day-first": _day(third, second, first), "month-first": _day(third, first, second)}
        return {order: day for order, day in readings.items() if day}


def _bare(text: str) -> str:
    return _TIME.sub("", _WEEKDAY.sub("", narrow(text))).strip()


def _day(year: str, month: str | int, day: str) -> date | None:
    number = int(year) + (0 if len(year) > 2 else 2000 if int(year) < 70 else 1900)
    try:
        return date(number, int(month), int(day) if day else calendar.monthrange(number, int(month))[1])
    except ValueError:
        return None


def plain_date(text: str) -> date | None:
    """The date that a short text gives beyond doubt, as 2027/4/30 does and 3/4/27 does not."""
    text = _bare(text)
    if match := _NUMERIC.fullmatch(text):
        year, month, day = filter(None, match.groups())
        return _day(year, month, day) if len(year) == 4 else None
    if match := _YEAR_MONTH.fullmatch(text):
        return _day(match[1], match[2], "")
    if match := _REIWA.fullmatch(text):
        return _day(str(2018 + int(match[1])), match[2], match[3] or "")
    if _SERIAL.fullmatch(text):
        return _EXCEL_EPOCH + timedelta(days=int(float(text)))
    for pattern in _NAMED:
        if match := pattern.fullmatch(text.lower()):
            months = [number for number, name in enumerate(_MONTHS.split(), 1) if name.startswith(match["month"])]
            return _day(match["year"], months[0], match["day"]) if months else None
    return _worded(text)


def _worded(text: str) -> date | None:
    from salesdesk.grammar.dates import find_dates

    # A sheet does not say when a cell was typed, so the cell must mean the same on any day.
    early, late = (find_dates(text, today=date(year, 6, 15), zone="UTC") for year in (2020, 2040))
    if len(early) != 1 or early != late or early[0].ambiguous or re.search(r"\d", text.replace(early[0].text, "", 1)):
        return None
    # Quarters and halves depend on whose financial year is meant.
    return early[0].value if early[0].exact or ("月" in text and "年度" not in text) else None
