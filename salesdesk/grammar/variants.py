"""One spelling for the many in which a word is written."""

from salesdesk.grammar.patterns import pattern
from salesdesk.tokens import fold, rejoin

_WORD = pattern(r"[a-z0-9]+")
_ENDING = pattern(r"(?<=[a-z]{3})(?:ations?|ments?|ings?|ie[sd]|e[sd]|(?<![su])s|[ey])$")
_DOUBLED = pattern(r"([b-df-hj-np-tv-z])\1$")
_OKURIGANA = pattern(r"(?<=[一-鿿])(?:[ちりきみけめれ]|わせ)(?=[一-鿿])")
_SOUNDS = {
    "ヴァ": "バ",
    "ヴィ": "ビ",
    "ヴェ": "ベ",
    "ヴォ": "ボ",
    "ティ": "テ",
    "テイ": "テ",
    "ディ": "デ",
    "ウェ": "ウエ",
    "ー": "",
    "・": "",
}


def comparable(text: str) -> str:
    """One spelling: English words as stems with a space on each side, and katakana without its variants."""
    text = _OKURIGANA.sub("", rejoin(fold(text)))
    for variant, sound in _SOUNDS.items():
        text = text.replace(variant, sound)
    letters = "".join(character if character.isalnum() else " " for character in text)
    return _WORD.sub(lambda word: f" {_stem(word[0])} ", letters).replace("   ", "  ")


def _stem(word: str) -> str:
    return _DOUBLED.sub(r"\1", _ENDING.sub("", word))
