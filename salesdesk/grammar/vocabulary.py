"""The everyday words of English, by which a name is told from a word. `python -m training` makes the list."""

from functools import cache

import resources

COMMON_WORDS = resources.ROOT / "reader" / "common-words.txt"


@cache
def common_words() -> frozenset[str]:
    """In lower case."""
    return frozenset(COMMON_WORDS.read_text(encoding="utf-8").split())
