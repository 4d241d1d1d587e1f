"""Numbers as people write them: in digits with any country's separators, in kanji, and in English words."""

from decimal import Decimal

from salesdesk.grammar.patterns import pattern

_KANJI_DIGITS = str.maketrans("〇零一壱壹二弐貳三参參四五伍六七八九", "001112223334556789")
_SMALL_SCALES = {"十": 10, "拾": 10, "百": 100, "佰": 100, "千": 1000, "阡": 1000, "仟": 1000}
_LARGE_SCALES = {"万": 10**4, "萬": 10**4, "億": 10**8, "兆": 10**12}
KANJI_DIGITS = "".join(map(chr, _KANJI_DIGITS))
KANJI_SCALES = "".join(_SMALL_SCALES | _LARGE_SCALES)
_JAPANESE_PART = pattern(f"[{KANJI_SCALES}]|[^{KANJI_SCALES} ]+")

_UNITS = "one|two|three|four|five|six|seven|eight|nine"
_TEENS = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
SMALL_WORDS = {word: value for value, word in enumerate(f"{_UNITS}|{_TEENS}".split("|"), 1)} | {
    word: tens * 10 for tens, word in enumerate(_TENS.split("|"), 2)
}
ENGLISH_SCALES = {
    **dict.fromkeys(["k", "thousand", "grand"], 10**3),
    **dict.fromkeys(["m", "mm", "mn", "mil", "mln", "mio", "million"], 10**6),
    **dict.fromkeys(["b", "bn", "billion"], 10**9),
    **dict.fromkeys(["tn", "trillion"], 10**12),
    **dict.fromkeys(["lakh", "lakhs"], 10**5),
    **dict.fromkeys(["crore", "crores"], 10**7),
}

UNDER_HUNDRED = rf"(?:(?:{_TENS})(?:[- ](?:{_UNITS}))?|{_TEENS}|{_UNITS})\b"
_UNDER_THOUSAND = rf"(?:(?:(?:a|{UNDER_HUNDRED}) )?hundred\b(?: (?:and )?{UNDER_HUNDRED})?|{UNDER_HUNDRED})"
_SCALE = r"(?:thousand|million|billion|grand|k)\b"
_FRACTION = rf"(?: point(?: (?:zero|{_UNITS})\b){{1,3}}| and a half)"
IN_WORDS = (
    rf"(?:(?:(?:half |(?:a )?quarter of )?a|half|{_UNDER_THOUSAND}{_FRACTION}?) {_SCALE}"
    rf"(?:,? (?:and )?{_UNDER_THOUSAND} {_SCALE}){{0,2}}(?: (?:and )?{_UNDER_THOUSAND})?"
    rf"|{_UNDER_THOUSAND}{_FRACTION}?)"
)

_SPELLINGS = [  # the pattern, its thousands separators and its decimal mark
    (pattern(r"\d+(?:\.\d+)?"), "", "."),
    (pattern(r"[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d+)?"), ",", "."),
    (pattern(r"[1-9]\d{0,2}(?:[' ]\d{3})+(?:\.\d+)?"), "' ", "."),
    (pattern(r"[1-9]\d{0,2}(?:[.' ]\d{3})+(?:,\d{1,2})?|\d+,\d{1,2}"), ".' ", ","),
]
_DOT_FOR_THOUSANDS = pattern(r"[1-9]\d{0,2}\.\d{3}")


def read_digits(digits: str, *, dot_groups: bool = False) -> Decimal | None:
    """1,234.50, 1.234,50, 1 234 or 1'234; None where the separators follow no custom.

    A lone dot before three digits (48.500) is a decimal point unless `dot_groups` is set.
    """
    if dot_groups and _DOT_FOR_THOUSANDS.fullmatch(digits):
        return Decimal(digits.replace(".", ""))
    for spelling, separators, mark in _SPELLINGS:
        if spelling.fullmatch(digits):
            return Decimal(digits.translate(str.maketrans(mark, ".", separators)))
    return None


def read_japanese(numeral: str) -> Decimal | None:
    """1億2,000万, 四百二十万, 二〇二七, 5,720千 or 12百万; None where the scales are out of order."""
    total = group = Decimal(0)
    pending: Decimal | None = None
    last_small = last_large = 10**16
    for part in _JAPANESE_PART.findall(numeral.translate(_KANJI_DIGITS)):
        if scale := _SMALL_SCALES.get(part):
            if scale >= last_small:
                return None
            group += (1 if pending is None else pending) * scale
            pending, last_small = None, scale
        elif scale := _LARGE_SCALES.get(part):
            group += pending or 0
            if scale >= last_large or not group:
                return None
            total += group * scale
            group, pending, last_small, last_large = Decimal(0), None, scale, scale
        elif (pending := read_digits(part)) is None:
            return None
    return total + group + (pending or 0)


def read_english(words: str) -> Decimal:
    """A number that matched `IN_WORDS`."""
    total = group = Decimal(0)
    place = None  # the worth of the next digit after "point"
    for word in words.replace("and a half", "point five").replace("-", " ").split():
        if word in ENGLISH_SCALES:
            total += (group or 1) * ENGLISH_SCALES[word]
            group, place = Decimal(0), None
        elif word == "hundred":
            group = (group or Decimal(1)) * 100
        elif word in ("half", "quarter"):
            group = Decimal("0.5" if word == "half" else "0.25")
        elif word == "point":
            place = Decimal("0.1")
        elif place:
            group += SMALL_WORDS.get(word, 0) * place
            place /= 10
        else:
            group += SMALL_WORDS.get(word, 0)
    return total + group


def read_count(numeral: str) -> int:
    """A small whole number in digits, kanji or words, "a" and ひと among them; 0 where it is malformed."""
    if numeral in ("a", "an", "another", "ひと"):
        return 1
    if numeral.isdecimal():
        return int(numeral)
    return int(read_english(numeral) if numeral.isascii() else read_japanese(numeral) or 0)


def tidy(value: Decimal) -> Decimal:
    """Without the zeros that 1.2 × 1,000,000 leaves after the point."""
    return Decimal(int(value)) if value == int(value) else value
