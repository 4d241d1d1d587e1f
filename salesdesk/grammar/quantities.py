"""Counts with their units, and percentages."""

from decimal import Decimal

from salesdesk.grammar.figures import Figure, find_figures
from salesdesk.grammar.folding import Folded, fold
from salesdesk.grammar.names import MONTH
from salesdesk.grammar.numerals import read_count, tidy
from salesdesk.grammar.patterns import pattern
from salesdesk.grammar.units import ENGLISH_PLURAL, ENGLISH_UNIT, JAPANESE_UNIT
from salesdesk.records.values import QuantityMention

_PERCENT = pattern(r" ?(?:%|パーセント|パー(?![ァ-ー])|per ?cent\b|pct\b)")
_TENTHS = pattern(r" ?割(?![りれ当合愛])(?:([1-9一二三四五六七八九])分|(半))?")
_ADJECTIVE = (
    "(?:additional|extra|more|new|further|named|concurrent|active|full|paid|total|standard|premium|enterprise|pro|team|field|sales"
    "|admin|business|working|calendar|consulting|training|user|remaining|retail|full-time|part-time|software|annual)"
)
_UNIT = pattern(
    rf"\+?[ -](?:{_ADJECTIVE} ){{0,2}}({ENGLISH_UNIT}|{ENGLISH_PLURAL})\b"
    rf"| ?({JAPANESE_UNIT})(?![a-z])"
)
_ANY_UNIT = pattern(r" ([a-z]{3,20})\b|([一-鿿]|[ァ-ー]{2,8})")

# 1IDあたり names a price's unit; 3年度, 2本目 and 1部長 count nothing.
_NOT_A_COUNT_AFTER = pattern(r" ?(?:あたり|当た?り|につき|目(?![標安処途])|度|長)")
_NOT_A_COUNT_BEFORE = pattern(
    r"(?:第|令和|平成|昭和|[0-9][/:]|〒 ?[0-9]{3}-|\b(?:phase|option|tier|step|version|section) )$"
)
_MONTH_BEFORE = pattern(rf"\b{MONTH}\.? $")
_MONTH_FOLLOWS = pattern(r"[0-9]{1,2}月")
_ENDS_A_NUMBER = pattern(r"[.,!?]?(?:\s|$)|[。、でに]")
_JOINS = ("-", "/", ":", ".", "+", "(")  # to a code, a time or a telephone number
_IDIOMS = {"一部", "一式", "一本", "一口", "一通", "一点", "一人", "一回", "千本", "六本", "百人", "one day"}


def find_quantities(text: str) -> list[QuantityMention]:
    """Counts such as 50ID, 12か月 and "forty additional licences", and percentages, in order. 1割 is 10 "%"."""
    folded = fold(text)
    mentions = []
    for figure in find_figures(folded):
        if figure.currency is None and (found := _percentage(folded, figure) or _count(folded, figure)):
            value, unit, end = found
            words, start, end = folded.place(figure.start, end)
            mentions.append(QuantityMention(text=words, start=start, end=end, value=tidy(value), unit=unit))
    return mentions


def find_numbers(text: str) -> list[QuantityMention]:
    """Whole numbers that stand with no unit, as in "make it eighteen". Those within a date are among them."""
    folded = fold(text)
    mentions = []
    for figure in find_figures(folded):
        plain = figure.currency is None and figure.value > 1 and figure.value == int(figure.value)
        apart = _ENDS_A_NUMBER.match(folded.text, figure.end) and not folded.text.endswith(_JOINS, 0, figure.start)
        if plain and apart and not (_count(folded, figure) or _percentage(folded, figure)):
            words, start, end = folded.place(figure.start, figure.end)
            mentions.append(QuantityMention(text=words, start=start, end=end, value=tidy(figure.value), unit=""))
    return mentions


def _percentage(folded: Folded, figure: Figure) -> tuple[Decimal, str, int] | None:
    if sign := _PERCENT.match(folded.text, figure.end):
        return figure.value, "%", sign.end()
    if figure.value <= 10 and (tenths := _TENTHS.match(folded.text, figure.end)):
        return figure.value * 10 + read_count(tenths[1] or ("5" if tenths[2] else "0")), "%", tenths.end()
    return None


def _count(folded: Folded, figure: Figure) -> tuple[Decimal, str, int] | None:
    text = folded.text
    unit = _UNIT.match(text, figure.end)
    if not unit and text.endswith(("×", "× "), 0, figure.start):
        unit = _ANY_UNIT.match(text, figure.end)
    if not unit or _NOT_A_COUNT_AFTER.match(text, unit.end()) or text[figure.start : unit.end()] in _IDIOMS:
        return None
    if _NOT_A_COUNT_BEFORE.search(text, max(0, figure.start - 10), figure.start):
        return None
    is_code = figure.numeral.startswith("0") and figure.value >= 1
    if is_code or (
        unit[1] and figure.value <= 31 and _MONTH_BEFORE.search(text, max(0, figure.start - 10), figure.start)
    ):
        return None
    if unit[2] == "年" and (figure.value > 1900 or _MONTH_FOLLOWS.match(text, unit.end())):
        return None
    is_year = len(figure.numeral) == 4 and 2000 < figure.value < 2100
    if unit[1] and is_year:  # "our 2027 prices"
        return None
    return figure.value, folded.cased[unit.start(1 if unit[1] else 2) : unit.end()], unit.end()
