"""The signs, codes and words that name a currency beside a figure, and the tax that goes with it."""

import re

from salesdesk.grammar.patterns import pattern

# In percent, the standard rate first. With other currencies the rate depends on the place.
TAX_RATES = {"JPY": (10, 8), "GBP": (20,), "AUD": (10,), "NZD": (15,), "SGD": (9,)}

_CODES = (
    "USD|JPY|EUR|GBP|CHF|AUD|CAD|NZD|SGD|HKD|CNY|KRW|INR|TWD|THB|MYR|IDR|PHP|VND|SEK|NOK|DKK|PLN|CZK|HUF|MXN|BRL|ZAR|AED"
    "|SAR|ILS"
)
_SIGNS = {
    "USD": "$|us$|us $|u.s.$",
    "JPY": "¥|jp¥|\\",  # Japanese fonts draw the backslash as a yen sign
    "EUR": "€",
    "GBP": "£",
    "AUD": "a$|au$|au $",
    "CAD": "c$|c $|ca$|can$|cdn$",
    "SGD": "s$|sg$",
    "NZD": "nz$|nz $",
    "HKD": "hk$|hk $",
    "TWD": "nt$",
    "MXN": "mx$",
    "BRL": "r$",
    "CNY": "cn¥|rmb",
    "INR": "₹|rs.|rs",
    "KRW": "₩",
    "THB": "฿",
}
_WORDS = {
    "JPY": "円|圓|日本円|yen|japanese yen",
    "USD": "ドル|米ドル|usドル|アメリカドル|dollar|us dollar|u.s. dollar|american dollar|buck|$|us$",
    "EUR": "ユーロ|euro|€",
    "GBP": "ポンド|英ポンド|pound|british pound|pounds sterling|sterling|quid|£",
    "CHF": "スイスフラン|スイス・フラン|swiss franc|franc",
    "AUD": "豪ドル|オーストラリアドル|australian dollar",
    "CAD": "カナダドル|加ドル|canadian dollar|$ cad|$ ca",
    "SGD": "シンガポールドル|singapore dollar",
    "NZD": "nzドル|ニュージーランドドル|new zealand dollar",
    "HKD": "香港ドル|hong kong dollar",
    "TWD": "台湾ドル|台湾元|taiwan dollar",
    "CNY": "人民元|元|yuan|chinese yuan|renminbi|rmb",
    "KRW": "ウォン|korean won",
    "INR": "ルピー|rupee|indian rupee",
    "THB": "バーツ|baht",
}


def _by_spelling(names: dict[str, str]) -> dict[str, str]:
    spelled = {spelling: code for code, spellings in names.items() for spelling in spellings.split("|")}
    return spelled | {code.lower(): code for code in _CODES.split("|")}


def _any_of(spellings: dict[str, str]) -> str:
    return "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))


_LEADING, _TRAILING = _by_spelling(_SIGNS), _by_spelling(_WORDS)
_BEFORE = pattern(rf"(?:(?<![a-z])|(?=[^a-z]))({_any_of(_LEADING)})(?:(?<=[a-z]) ?[$¥£€])? {{0,2}}$")
# A sign that touches the next figure is that figure's: "3 $500 licences".
_AFTER = pattern(rf" ?(?:[.,]-{{1,2}} ?)?({_any_of(_TRAILING)})(?:(?<=[a-z])s?(?![a-z0-9])|(?<![a-z]))(?<![$£€](?=\d))")
_NOT_MONEY = pattern(r" ?(?:円[滑形柱]|元[年請々気のに]|ドル[箱]|pounds? of\b)")


def currency_before(text: str, position: int) -> tuple[str, int] | None:
    """The currency written just before a position of folded text, and where it starts."""
    found = _BEFORE.search(text, max(0, position - 8), position)
    return (_LEADING[found[1]], found.start()) if found else None


def currency_after(text: str, position: int) -> tuple[str, int] | None:
    """The currency written just after a position of folded text, and where it ends."""
    found = _AFTER.match(text, position)
    return (_TRAILING[found[1]], found.end()) if found and not _NOT_MONEY.match(text, position) else None


def standard_tax(currency: str) -> int | None:
    """In percent."""
    return TAX_RATES[currency][0] if currency in TAX_RATES else None
