"""Splits text into sentences, list items, headings and table rows."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from salesdesk.grammar.patterns import pattern
from salesdesk.grammar.wrapping import BULLET, find_lines, joint

_STOP = pattern(r"[。｡！？]+[」』）)]*|．(?!\d)|(?<![.!?])[.!?]++[\"'”’)\]*]*+(?=\s|[ぁ-ヿ一-鿿])")
_QUOTE_GOES_ON = pattern(r"[とのをがはにで、]|って")
_LAST_WORD = pattern(r"[A-Za-z][A-Za-z.]*$")
_NEXT_CHARACTER = pattern(r"\s*(\S?)")

_NEVER_LAST = pattern(r"mrs?|ms|mx|dr|prof|messrs|st|approx|appr|ca|e\.g|i\.e|vs|cf|incl|excl|ex|attn|est|i\.a")
_BEFORE_A_NUMBER = pattern(r"nos?|ref|tel|ext|ver|v|vol|art|sec|fig|pp?|max|min|rs|qty")
_A_CODE = pattern(r"[^ ][-0-9]")  # No. Q-27
_CALENDAR_WORD = pattern(r"jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|mon|tues?|wed|thu|thurs?|fri|sat|sun")
_SOMETIMES_LAST = pattern(r"inc|ltd|co|corp|llc|pty|bros|jr|sr|etc|dept|mo|yr|(?:[a-z]\.)+[a-z]")
_SENTENCE_OPENER = pattern(
    r"\s+(?:I|We|You|They|He|She|It|The|This|That|Our|Your|Please|Can|Could|Would|Will|Let|If|Thanks|There|But|So)\b"
)


def split_sentences(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence, in order and without the space around it.

    A sentence wrapped over several lines is one span. Salutations, bullets, rows and signature lines are one each.
    """
    return list(_sentences(text))


@lru_cache(maxsize=256)  # a mail is split again for each later mail of its thread
def _sentences(text: str) -> tuple[tuple[int, int], ...]:
    spans = []
    for start, end in _unbroken_passages(text):
        bullet = BULLET.match(text, start, end)
        for stop in _STOP.finditer(text, bullet.end() if bullet else start, end):
            if stop.end() < end and _ends_sentence(text, stop):
                spans.append((start, stop.end()))
                start = _next_character(text, stop.end())
        spans.append((start, end))
    return tuple(spans)


def unwrap(text: str) -> str:
    """The text on one line: Japanese lines are joined directly, English ones with a space."""
    lines = [stripped for line in text.splitlines() if (stripped := line.strip())]
    return "".join(line + joint(line, following) for line, following in pairwise(lines)) + "".join(lines[-1:])


def sentences_in(text: str) -> Iterator[str]:
    """Each on one line, for a caller that does not need their places."""
    return (unwrap(text[start:end]) for start, end in _sentences(text))


def _unbroken_passages(text: str) -> Iterator[tuple[int, int]]:
    start = None
    for line in find_lines(text):
        start = line.start if start is None else start
        if not line.wrapped:
            yield start, line.end
            start = None


def _next_character(text: str, position: int) -> int:
    found = _NEXT_CHARACTER.match(text, position)
    return found.start(1) if found else position


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    if stop[0][-1] in '」』）)"”' and _QUOTE_GOES_ON.match(text, stop.end()):
        return False
    following = text[_next_character(text, stop.end())]
    if stop[0][0] != ".":
        return not (stop[0][-1] in '"”)' and following.islower())
    if stop[0].startswith(".."):
        return not following.islower() and not stop[0].startswith("....")  # more dots lead to a table's figure
    last_word = _LAST_WORD.search(text[max(0, stop.start() - 12) : stop.start()])
    if not last_word or stop[0] != ".":
        return True
    word = last_word[0].lower()
    if _NEVER_LAST.fullmatch(word) or (following.isdigit() and _BEFORE_A_NUMBER.fullmatch(word)):
        is_ordinal = text[stop.start() - len(word) - 1 : stop.start() - len(word)].isdigit()  # "the 1st."
        return is_ordinal or last_word[0] in ("EST", "CA")
    if word in ("no", "ref") and _A_CODE.match(text[stop.end() : stop.end() + 12].strip()):
        return False
    is_initial = len(word) == 1 and last_word[0].isupper() and not text[stop.start() - 2].isdigit()
    if is_initial or _CALENDAR_WORD.fullmatch(word) or _SOMETIMES_LAST.fullmatch(word):
        return bool(_SENTENCE_OPENER.match(text, stop.end()))
    return True
