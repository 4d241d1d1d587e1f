"""The person's own words for a value: a figure, a step from the present one, a date, or plain text."""

from dataclasses import dataclass
from datetime import date
from decimal import ROUND_HALF_UP, Decimal

from salesdesk.agent.values.spelling import figure_in
from salesdesk.agent.values.spelling_days import names_a_day
from salesdesk.agent.values.writings import LARGEST, Kind, Spot
from salesdesk.grammar.amounts import find_amounts
from salesdesk.grammar.dates import find_dates
from salesdesk.grammar.dates.reckoning import add_months
from salesdesk.grammar.figures import find_figures
from salesdesk.grammar.folding import fold
from salesdesk.grammar.patterns import pattern
from salesdesk.grammar.quantities import find_quantities
from salesdesk.grammar.shifts import find_shifts, shifted
from salesdesk.memory.recall import Recall
from salesdesk.records.values import ShiftMention

_DOWN = pattern(
    r"値?引き?|割引き?|値?下げ|減[額らし]*|オフ|ダウン|安く|マイナス|^[-▲△]"
    r"|\b(?:off|less|fewer|lower|down|cheaper|discount(?:ed)?|minus|reduced?|reduction|cut|decrease)\b"
)
_UP = pattern(
    r"値?上げ|増[額やし]*|アップ|上乗せ|追加|プラス|高く|^\+|\b(?:more|higher|up|extra|additional|plus|add|another|raise|increase)\b"
)
_TERMS = pattern(
    r"(?:消費)?税[込抜別][みき]?|[月年]額|(?:\+|\b(?:plus|incl?|excl?|ex|including|excluding|before|after|with))[. ]*"
    r"(?:vat|gst|tax)\b|(?:/ ?|\b(?:per|an?) )[a-z]+|/[一-鿿ァ-ー]+|\b(?:monthly|yearly|annually|each|net|gross)\b"
)
_FILLER = pattern(
    r"(?>(?:\W|約|金|まで|に|へ|の|で|を|する|月|年間?|ちょうど|\b(?:about|around|by|on|to|the|of|it|an?|end)\b)*)"
)
_OFF = pattern(r"off|discount|引|オフ")
_YEAR = pattern(r"[0-9]{4}|年|year|[0-9][-/.][0-9]+[-/.][0-9]")


@dataclass(frozen=True)
class Wish:
    text: str
    kind: Kind
    value: Decimal = Decimal(0)
    sign: int = 0  # of a step up or down from the present value
    day: date | None = None
    is_vague: bool = False
    shift: ShiftMention | None = None
    currency: str | None = None
    unit: str = ""
    tax: str | None = None
    period: str | None = None

    def fits(self, spot: Spot) -> bool:
        if self.kind == "number":
            return spot.kind != "date"
        if self.kind == "percent" and self.sign:
            return spot.kind in ("money", "percent", "count")
        return spot.kind == self.kind or (spot.kind == "number" and self.kind != "date")

    def names(self, spot: Spot) -> bool:
        """Whether these are words for the value that stands there."""
        if self.kind == "date":
            is_yearless = self.day and spot.day and str(self.day.year) not in fold(self.text).text
            return spot.day == self.day or bool(is_yearless and f"{spot.day:%m%d}" == f"{self.day:%m%d}")
        same_currency = not self.currency or spot.currency in (None, self.currency)
        return self.fits(spot) and same_currency and self.value in (spot.value, spot.value / spot.scale)

    def day_for(self, spot: Spot) -> date | None:
        """A day without a year is the one nearest to the old date, if that is in a later year."""
        old, day = spot.day, self.day
        if self.shift and old:
            return shifted(old, self.shift)
        if old and day and names_a_day(self.text) and not _YEAR.search(fold(self.text).text):
            later = (add_months(day, 12 * years) for years in range(max(0, old.year - day.year) + 1))
            return min(later, key=lambda each: abs(each - old))
        return day

    def value_for(self, spot: Spot) -> Decimal:
        if self.kind == "percent" and spot.kind != "percent" and self.sign:
            exact = spot.value * (1 + self.sign * self.value / 100)
            return exact.quantize(smallest_coin(spot), ROUND_HALF_UP)
        if spot.kind == "percent" and spot.role == "discount" and self.sign < 0 and _OFF.search(fold(self.text).text):
            return self.value
        value = self.value
        if self.kind == "number" and not self.sign and value and spot.value:  # 420, said of 480万円
            figure = figure_in(spot.text)
            in_its_unit = value * spot.scale * (figure.scale if figure else 1)
            value = min((value, in_its_unit), key=lambda each: abs((each / spot.value).ln()))
        return spot.value + self.sign * value if self.sign else value


def smallest_coin(spot: Spot) -> Decimal:
    has_cents = spot.kind == "money" and (spot.currency not in (None, "JPY", "KRW") or bool(spot.value % 1))
    return Decimal("0.01") if has_cents else Decimal(1)


def wish_of(words: str, recall: Recall) -> Wish:
    """It is plain text unless one value accounts for all of it."""
    words = words.strip()
    text = fold(words).text
    for said in (text, f"move it {text}"):
        if shifts := find_shifts(said):
            return Wish(words, "date", shift=shifts[0])
    for day in find_dates(words, today=recall.now.date(), zone=recall.me.timezone):
        if _FILLER.fullmatch(fold(words[: day.start] + words[day.end :]).text):
            return Wish(words, "date", day=day.value, is_vague=not day.exact or day.ambiguous)
    for amount in find_amounts(words):
        if (sign := _sign(words, amount.start, amount.end)) is not None and amount.value < LARGEST:
            return Wish(
                words, "money", amount.value, sign, currency=amount.currency, tax=amount.tax, period=amount.period
            )
    for count in find_quantities(words):
        if (sign := _sign(words, count.start, count.end)) is not None and count.value < LARGEST:
            sign = sign or int(bool(_UP.search(fold(count.text).text)))
            return Wish(words, "percent" if count.unit == "%" else "count", count.value, sign, unit=count.unit)
    for figure in find_figures(folded := fold(words)):
        if (sign := _sign(words, *folded.place(figure.start, figure.end)[1:])) is not None and figure.value < LARGEST:
            return Wish(words, "money" if figure.scale > 1 else "number", figure.value, sign)
    return Wish(words, "text")


def _sign(words: str, start: int, end: int) -> int | None:
    """None if the other words are more than a way up or down."""
    rest = _TERMS.sub(" ", fold(f"{words[:start]} {words[end:]}").text).strip()
    if not _FILLER.fullmatch(_UP.sub(" ", _DOWN.sub(" ", rest))):
        return None
    return -1 if _DOWN.search(rest) else 1 if _UP.search(rest) else 0
