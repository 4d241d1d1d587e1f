"""A new figure, spelled as its place spells the old one. No digit is ever lost."""

import re
from decimal import Decimal

from salesdesk.grammar.figures import Figure, find_figures
from salesdesk.grammar.folding import fold
from salesdesk.grammar.numerals import KANJI_DIGITS, KANJI_SCALES
from salesdesk.grammar.patterns import pattern

_WIDE = {code: code + 0xFEE0 for code in map(ord, "0123456789,./")}
_NARROW = {wide: code for code, wide in _WIDE.items()} | dict.fromkeys(map(ord, "\u00a0\u2009\u202f"), ord(" "))
_DIGITS = r"[0-9]+(?:[,.'’ ][0-9]+)*"
_NUMERAL = pattern(rf"(?:{_DIGITS}(?: (?=[万億千百]))?|[{KANJI_DIGITS}{KANJI_SCALES}](?: (?=[0-9]))?)+")
_SCALED = pattern(rf"({_DIGITS})( ?[{KANJI_SCALES}]*)")
_ENGLISH_SCALE = pattern(r" ?(?:thousand|million|billion|grand|mm|mn|bn|[kmb])(?![a-z])", re.I)
_TENTHS = pattern(r" ?割(?:.分|半)?")
_MYRIADS = (("兆", 10**12), ("億", 10**8), ("万", 10**4), ("", 1))
_FORMAL = str.maketrans("一二三十", "壱弐参拾")
_MOST_DECIMALS = 3  # after which $42.3456k reads worse than $42,345.60


def narrow(text: str) -> str:
    """With half-width digits, each character in its place."""
    return text.translate(_NARROW)


def as_wide_as(old: str, new: str) -> str:
    if not re.search("[０-９]", old):
        return new
    return new.translate({code: wide for code, wide in _WIDE.items() if chr(code).isdigit() or chr(code) not in old})


def figure_in(text: str) -> Figure | None:
    return next(iter(find_figures(fold(text))), None)


def last_digit(text: str) -> Decimal:
    """What the last digit that it shows is worth: 100,000 in 4.8m."""
    figure, numeral = figure_in(text), _NUMERAL.search(narrow(text))
    scaled = _SCALED.fullmatch(numeral[0]) if numeral else None
    if not figure or not scaled:
        return Decimal(1)
    return Decimal(figure.scale).scaleb(-_marks(scaled[1], figure)[2])


def spell_figure(old: str, value: Decimal, *, is_exact: bool = False) -> str:
    """`old` is one figure with its signs and unit. With `is_exact` it keeps its scale whatever the decimals."""
    text, figure = narrow(old), figure_in(old)
    numeral = _NUMERAL.search(text)
    if not figure:
        return _digits(value)
    if not numeral:  # in English words
        at = text.lower().find(figure.numeral)
        return old[:at] + _digits(value) + old[at + len(figure.numeral) :]
    start, end = numeral.span()
    if tenths := _TENTHS.match(text, end):
        whole = _digits(value / 10) + "割" if value % 10 == 0 else _digits(value) + "%"
        return old[:start] + as_wide_as(old, whole) + old[tenths.end() :]
    if scaled := _SCALED.fullmatch(numeral[0]):
        suffix = _ENGLISH_SCALE.match(text, end) if figure.scale > 1 else None
        if suffix and not is_exact and _reads_better_in_full(value, figure.scale):
            group, mark, _ = _marks(scaled[1], figure)
            new, end = _digits(value, group, mark, 2 if value % 1 else 0), suffix.end()
        else:
            new = _in_its_scale(value, scaled, figure, is_exact=is_exact, is_a_share="%" in fold(old).text)
        new = new.replace(" ", next((each for each in old[start:end] if each.isspace()), " "))
    elif re.search("[0-9]", numeral[0]) or value % 1:
        new = _in_myriads(value, "" if re.search("[0-9]{4}", numeral[0]) else ",")
    else:
        new = in_kanji(int(value), like=numeral[0])
    return old[:start] + as_wide_as(old[start:end], new) + old[end:]


def _in_its_scale(value: Decimal, old: re.Match[str], figure: Figure, *, is_exact: bool, is_a_share: bool) -> str:
    """`old` has the digits and any scale in kanji, which is given up where it would take too many decimals."""
    (group, mark, decimals), shown = _marks(old[1], figure), value / figure.scale
    if not is_exact and old[2].strip() in ("万", "億") and (_decimals(shown) > max(decimals, 1) or shown < 1):
        return _in_myriads(value, group)
    if not is_exact and figure.scale > 1 and _is_awkward(shown):
        return _digits(value)
    keeps_zeros = (figure.scale == 1 and not is_a_share) or old[1].endswith("0")
    cents = 2 if figure.scale == 1 and figure.currency not in (None, "JPY") and shown % 1 else 0
    return _digits(shown, group, mark, max(decimals if keeps_zeros else 0, cents)) + old[2]


def _reads_better_in_full(value: Decimal, scale: int) -> bool:
    """$0.9k and $42.345k save nothing."""
    shown = value / scale
    return _is_awkward(shown) or (scale == 1000 and (shown < 1 or _decimals(shown) >= _MOST_DECIMALS))


def _is_awkward(shown: Decimal) -> bool:
    return _decimals(shown) > _MOST_DECIMALS or shown < Decimal("0.1")


def in_kanji(number: int, *, like: str) -> str:
    is_formal = bool(re.search("[壱弐参拾萬阡]", like))
    by_place = not re.search("[十百千拾佰阡仟]", like) and bool(re.search(f"[{KANJI_DIGITS}]{{2}}", like))
    text = ""
    for name, size in _MYRIADS if not by_place or re.search("[万億萬]", like) else _MYRIADS[-1:]:
        part, number = divmod(number, size)
        digits = "".join("〇一二三四五六七八九"[int(digit)] for digit in str(part))
        if part and not by_place:
            places = zip(digits.rjust(4, "〇"), ("千", "百", "十", ""), strict=False)
            digits = "".join(("" if d == "一" and at and not is_formal else d) + at for d, at in places if d != "〇")
        text += digits + name if part else ""
    for plain, formal in ("万萬", "千阡", "百佰", "五伍"):
        text = text.replace(plain, formal) if formal in like else text
    return (text.translate(_FORMAL) if is_formal else text) or "〇"


def _marks(digits: str, figure: Figure) -> tuple[str, str, int]:
    """Its thousands separator, its decimal mark and how many decimals it shows."""
    marks, tail = re.findall(r"\D", digits), re.split(r"\D", digits)[-1]
    whole = Decimal(re.sub(r"\D", "", digits)) * figure.scale == figure.value
    if not marks:
        return "" if len(digits) > 3 else ",", ".", 0
    if whole or (len(set(marks)) == 1 and (len(marks) > 1 or marks[0] not in ",.")):
        return marks[0], "," if marks[0] in ". " else ".", 0
    usual = "" if len(digits) - len(tail) > 4 else "." if marks[-1] == "," else ","
    return marks[0] if len(marks) > 1 else usual, marks[-1], len(tail)


def _decimals(value: Decimal) -> int:
    return max(0, -int(value.normalize().as_tuple().exponent))


def _digits(value: Decimal, group: str = ",", mark: str = ".", decimals: int = 0) -> str:
    return f"{value:,.{max(decimals, _decimals(value))}f}".translate({ord(","): group, ord("."): mark})


def _in_myriads(value: Decimal, group: str) -> str:
    text = ""
    for name, size in _MYRIADS:
        part, value = divmod(value, size) if name else (value, value)
        text += _digits(part, group) + name if part else ""
    return text or "0"
