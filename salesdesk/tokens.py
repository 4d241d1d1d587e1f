"""Text as comparable words. Japanese has no spaces, so its words are overlapping pairs of characters."""

import re
import unicodedata
from collections.abc import Sequence
from operator import add

_UNSPACED = "\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0002ffff"
_RUN = re.compile(rf"([{_UNSPACED}]+)|([^\W_{_UNSPACED}]+)")
_WRAP = re.compile(rf"\n(?<=[{_UNSPACED}]\n)(?=[{_UNSPACED}])")
_PIECE = re.compile(
    r"[¥￥$£€]?\d(?:[\d,.，/年月億万千-]*\d)?[億万千]*[円日%％a-zA-Z]*|[a-zA-Z]+|[ァ-ー]+|[一-鿿]+|.", re.DOTALL
)
_SHOWN = 48
OLD_KANJI = str.maketrans("髙﨑嵜邊邉齋齊澤濱廣國櫻眞", "高崎崎辺辺斎斉沢浜広国桜真")
_FIGURES = re.compile(r"[\d,.，]+")
_SUBJECT = re.compile(r"[一-鿿]{2,}|[ァ-ー]{3,}|[a-z]{3,}")
# What any promise or request may hold, whatever it is about.
_SAID_OF_ANY_TASK = re.compile(
    r"[今来翌再][週月]末?|[月火水木金土日]曜日?|営業日|本日|明後?日|午[前後]|[弊御貴当]社|先方|担当|期限|送付|返送|連絡|確認|提出|共有|用意|対応|手数"
    r"|\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun|to)?days?|tomorrow|january|february|march|april|may|june|july|august"
    r"|(?:septem|octo|novem|decem)ber|next|this|week|month|end|business|will|would|could|can|please|send|get|have|let"
    r"|know|share|return|back|over|the|and|for|you|your|our|with|before|later|than|need|that|them|also)\b"
)


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def rejoin(text: str) -> str:
    """Without the line breaks that wrap Japanese in mid-word."""
    return _WRAP.sub("", text)


def tokens(text: str) -> list[str]:
    """A run's last character is a token too, so that every character starts one."""
    found: list[str] = []
    for unspaced, word in _RUN.findall(rejoin(fold(text))):
        if unspaced:
            found += map(add, unspaced, unspaced[1:])
        found.append(word or unspaced[-1])
    return found


def likeness(one: str, other: str) -> float:
    """The share of their words that two texts have in common, figures aside."""
    ones, others = (set(tokens(_FIGURES.sub(" ", text))) for text in (one, other))
    return 2 * len(ones & others) / (len(ones) + len(others) or 1)


def subjects_of(title: str) -> list[str]:
    """The words of a task that say what it is about."""
    return _SUBJECT.findall(_SAID_OF_ANY_TASK.sub(" ", fold(title)))


def is_same_task(one: str, other: str) -> bool:
    """Of two that are due on one day: true unless each names a thing, and they name none in common."""
    ones, others = subjects_of(one), subjects_of(other)
    return not ones or not others or any(a in b or b in a for a in ones for b in others)


def differing(before: str, after: str) -> tuple[str, str]:
    """The stretch of each in which they differ, in whole words, figures and brackets, cut short if it is long."""
    old, new = _PIECE.findall(before), _PIECE.findall(after)
    head = shared_start(old, new)
    tail = shared_start(old[head:][::-1], new[head:][::-1])
    while tail and any(_depth(pieces[head : len(pieces) - tail]) > 0 for pieces in (old, new)):
        tail -= 1
    while head and any(_depth(pieces[head : len(pieces) - tail]) < 0 for pieces in (old, new)):
        head -= 1
    texts = ["".join(pieces[head : len(pieces) - tail]).strip() for pieces in (old, new)]
    one, other = (text if len(text) <= _SHOWN else text[: _SHOWN - 1] + "…" for text in texts)
    return one, other


def _depth(pieces: Sequence[str]) -> int:
    """How many more brackets are opened than closed."""
    return sum((piece in "(（[「『【") - (piece in ")）]」』】") for piece in pieces)


def shortened(text: str, longest: int) -> str:
    """On one line, ending in … where it is cut."""
    line = " ".join(text.split())
    return line if len(line) <= longest else f"{line[: longest - 1]}…"


def shared_start(ones: Sequence[str], others: Sequence[str]) -> int:
    """For how many letters, or words, the two begin alike."""
    pairs = enumerate(zip(ones, others, strict=False))
    return next((index for index, (one, other) in pairs if one != other), min(len(ones), len(others)))
