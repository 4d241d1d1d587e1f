"""A sheet's number as its cell shows it, so that 4200000 in a yen format reads ¥4,200,000."""

import re
from decimal import ROUND_HALF_UP, Decimal

_TOKEN = re.compile(
    r"""
    "(?P<quoted>[^"]*)" | [\\!](?P<escaped>.) | \[\$(?P<symbol>[^\]-]*)[^\]]*\]
    | (?P<unseen>\[[^\]]*\] | [_*].) | (?P<digits>General | G/標準 | [#0?][#0?,.]*) | (?P<plain>.)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_CONDITION = re.compile(r"\[[<>=]")


def exact(number: float) -> Decimal:
    """To the 15 digits that Excel keeps, so that 4.35 * 100 is 435."""
    return Decimal(f"{number:.15g}")


def spell_number(number: float, number_format: str) -> str:
    """Currency, units, separators, rounding and percentages follow the Excel format; anything odder is left plain."""
    value = exact(number)
    if not value.is_finite() or abs(value) >= 10**15 or _CONDITION.search(number_format):
        return f"{value:f}"
    sections = number_format.split(";")
    own_sign = value < 0 and len(sections) > 1
    tokens = list(_TOKEN.finditer(sections[1] if own_sign else sections[0]))
    if sum(token.lastgroup == "digits" for token in tokens) != 1:
        return f"{value:f}"
    shown = abs(value) * (100 if any(token["plain"] == "%" for token in tokens) else 1)
    text = "".join(_digits(shown, token[0]) if token["digits"] else _words(token) for token in tokens).strip()
    # A format may mark a discount by its colour alone, which text cannot show.
    return f"-{text}" if value < 0 and not re.search(r"[-(▲△]", text) else text


def shown_unit(number_format: str) -> tuple[str, int]:
    """The words and signs that a format puts around a number, and what it divides the number by to show it."""
    tokens = list(_TOKEN.finditer(number_format.split(";")[0]))
    words = "".join(_words(token) or " " for token in tokens)
    figures = [token[0] for token in tokens if token["digits"]]
    divisor = _divisor(figures[-1]) if figures else 1
    # Commas divide only by thousands, so 万 is shown by setting a mark among the digits: 0!.0,"万円" or #"万"####"円".
    if re.search("[万億]", words) or re.search(r" \. ", words):
        divisor *= 10 ** sum(len(figure.replace(",", "")) for figure in figures[1:])
    return words, divisor


def _words(token: re.Match[str]) -> str:
    return token["quoted"] or token["escaped"] or token["symbol"] or token["plain"] or ""


def _divisor(pattern: str) -> int:
    """Each comma that no digit follows stands for a thousand."""
    return int(1000 ** len(re.findall(r",(?=,*(?:\.|$))", pattern)))


def _digits(value: Decimal, pattern: str) -> str:
    if pattern[0] in "Gg":
        return f"{value.normalize():f}"
    whole, _, fraction = (part.rstrip(",") for part in pattern.partition("."))
    rounded = (value / _divisor(pattern)).quantize(Decimal(1).scaleb(-min(len(fraction), 10)), ROUND_HALF_UP)
    integer, _, decimals = format(rounded, ",f" if "," in whole else "f").partition(".")
    decimals = decimals.rstrip("0").ljust(fraction.count("0"), "0")
    return f"{integer}.{decimals}" if decimals else integer
