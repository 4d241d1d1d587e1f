"""Finds every number in a text, with its scale and currency, before anyone asks what it counts."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from salesdesk.grammar import numerals
from salesdesk.grammar.currencies import currency_after, currency_before
from salesdesk.grammar.folding import Folded
from salesdesk.grammar.numerals import ENGLISH_SCALES, KANJI_DIGITS, KANJI_SCALES, SMALL_WORDS
from salesdesk.grammar.patterns import pattern

_LONGEST_NUMERAL = 40
_DIGITS = r"[0-9]++(?>(?:[,.'][0-9]++)*)"
_KANJI = f"[{KANJI_DIGITS}{KANJI_SCALES}]"
# PDF text and some writers put spaces between digits and kanji: 1 億 2,000 万円.
_SPACE_INSIDE = r"(?<=億) (?=[0-9,]{1,5} ?万)|(?<=万) (?=[0-9],?[0-9]{3} ?円)"
_TOKEN = pattern(rf"[a-z]+|(?>(?:{_DIGITS}(?: (?=[万億]|[千百]万?円))?|{_KANJI}|{_SPACE_INSIDE})+)")
_FIRST_WORDS = {*SMALL_WORDS, "a", "hundred", "half", "quarter"}
_IN_WORDS = pattern(numerals.IN_WORDS)
_SPACED_DIGITS = pattern(r"[1-9][0-9]{0,2}(?: [0-9]{3}){1,4}(?:[,.][0-9]{1,2})?(?![0-9]|,[0-9])")
_SCALE_ENDS = r"(?:(?=eur|usd|gbp|chf|sek)|(?![a-z0-9²]|-[a-z]{1,2}\b))"  # 120 kEUR, but not 5 km
_ENGLISH_SCALE = pattern(rf"(?: ?(?!b\b)|)({'|'.join(ENGLISH_SCALES)}){_SCALE_ENDS}|(b)\b")
_JAPANESE_SCALE = pattern(f"[0-9,.]+ ?([{KANJI_SCALES}]+)")
_SEN = pattern(r"([0-9]{1,2})銭")
_PART_OF_A_CODE = pattern(r"[a-z_#〒№数何幾]")
_WRITTEN_WITH_COMMAS = {"USD", "GBP", "CAD", "AUD", "NZD", "SGD", "HKD"}


@dataclass(slots=True)
class Figure:
    """A number in folded text. Its span takes in its scale and currency."""

    start: int
    end: int
    value: Decimal
    numeral: str
    scale: int = 1  # the 万 of 300万 or the k of 50k, which a range's other end may borrow
    currency: str | None = None


@lru_cache(maxsize=4)
def find_figures(folded: Folded) -> tuple[Figure, ...]:
    """The numbers that stand on their own, in order. Digits inside a code such as Q27 are left out."""
    text, figures, position = folded.text, [], 0
    for token in _TOKEN.finditer(text):
        numeral = token[0]
        if token.start() < position or len(numeral) > _LONGEST_NUMERAL:
            continue
        if not "a" <= numeral[0] <= "z":
            figure = _read_numeral(text, token, position)
        elif numeral in _FIRST_WORDS:
            figure = _read_words(text, token.start())
        else:
            continue
        if figure:
            figures.append(figure)
            position = figure.end
    return tuple(figures)


def _read_words(text: str, start: int) -> Figure | None:
    words = _IN_WORDS.match(text, start)
    if not words:
        return None
    currency, end = currency_after(text, words.end()) or (None, words.end())
    scale = max(ENGLISH_SCALES.get(word, 1) for word in words[0].split())
    return Figure(start, end, numerals.read_english(words[0]), words[0], scale, currency)


def _read_numeral(text: str, token: re.Match[str], taken: int) -> Figure | None:
    numeral, (start, end) = token[0], token.span()
    leading = currency_before(text, start)
    if leading and leading[1] < taken:
        leading = None
    if not leading and start and _PART_OF_A_CODE.match(text, start - 1) and not _is_times_sign(text, start - 1):
        return None
    if spaced := _spaced_digits(text, start, leading[0] if leading else None):
        numeral, end = spaced[0], spaced.end()

    scale = 1
    if numeral.isascii() and (suffix := _ENGLISH_SCALE.match(text, end)):
        scale, end = ENGLISH_SCALES[suffix[1] or suffix[2]], suffix.end()
    currency, start = leading or (None, start)
    trailing = currency_after(text, end)
    # "$48,000 CAD" is in Canadian dollars, but the sign after "$5 $" belongs to something else.
    if trailing and (not leading or text[trailing[1] - 1].isalpha()):
        currency, end = trailing

    if currency == "JPY" and numeral.isdecimal() and (sen := _SEN.match(text, end)):
        return Figure(start, sen.end(), Decimal(numeral) + Decimal(sen[1]) / 100, numeral, scale, currency)
    if numeral.isascii():
        dot_groups = scale == 1 and currency is not None and currency not in _WRITTEN_WITH_COMMAS
        value = numerals.read_digits(numeral, dot_groups=dot_groups)
        return None if value is None else Figure(start, end, value * scale, numeral, scale, currency)
    value = numerals.read_japanese(numeral)
    if scaled := _JAPANESE_SCALE.fullmatch(numeral):
        scale = int(numerals.read_japanese(f"1{scaled[1]}") or 1)
    return None if value is None else Figure(start, end, value, numeral, scale, currency)


def _is_times_sign(text: str, position: int) -> bool:
    return text[position] == "x" and not "a" <= text[position - 1 : position] <= "z"


def _spaced_digits(text: str, start: int, leading: str | None) -> re.Match[str] | None:
    """48 500 €. Spaces group digits only beside a currency that is written so: "$500 100 seats" is two figures."""
    spaced = _SPACED_DIGITS.match(text, start)
    if not spaced:
        return None
    currency = leading or (currency_after(text, spaced.end()) or [None])[0]
    with_commas = currency == "JPY" or (leading in _WRITTEN_WITH_COMMAS)
    if currency is None or (with_commas and " 000" not in spaced[0]):
        return None
    return spaced
