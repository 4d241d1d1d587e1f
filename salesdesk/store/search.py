"""Queries for the full-text index, and the stretch of a source that a hit shows."""

import sqlite3
from contextlib import closing
from operator import itemgetter

from salesdesk.store.database import Database
from salesdesk.tokens import fold, rejoin, tokens

_SNIPPET_LENGTH = 120
_KINDS = ("mail", "minutes", "event", "document", "chat")
RANKED_UP_TO = 20_000  # sources, among which even the commonest word is ranked in good time
_COMMON_FROM = 2000  # sources that hold the words
_GLANCE, _LATEST = 200, 5000  # sources that are read before the index is asked, and at most
_ENOUGH = 40  # of those in a glance, to call the words common


def query(text: str, *, any_word: bool = False) -> str:
    """An FTS5 query for sources that hold the words of the text. Tokens are letters and digits, never syntax."""
    phrases = (_phrase(phrase) for word in text.split() if (phrase := tokens(word)))
    return (" OR " if any_word else " ").join(phrases)


def _phrase(words: list[str]) -> str:
    """A pair of characters implies the token after it, which as a prefix would merge thousands of the index's lists."""
    if len(words) > 1 and len(tokens(words[-2])) > 1:
        return f'"{" ".join(words[:-1])}"'
    return f'"{" ".join(words)}"*'


def latest_if_common(db: Database, text: str, *, limit: int) -> list[int]:
    """The numbers of the latest sources that hold the words, those with one in the title first; or else nothing.

    Ranking reads every source that holds a word, and tells little when thousands do. These are found by reading
    the latest sources' tokens instead. A glance comes before the index, which is slowest for the commonest words.
    """
    if limit < 0 or (db.value("SELECT max(number) FROM sources") or 0) <= RANKED_UP_TO:
        return []
    phrases = [f" {' '.join(phrase)}".encode() for word in text.split() if (phrase := tokens(word))]
    found: list[tuple[bool, int]] = []
    with closing(_latest_tokens(db)) as rows:
        for read, (title, body, number, _) in enumerate(rows):
            if read == _GLANCE and len(found) < _ENOUGH and not _is_common(db, text):
                break
            if all(phrase in title or phrase in body for phrase in phrases):
                found.append((not any(phrase in title for phrase in phrases), number))
            if len(found) >= max(limit, _ENOUGH):
                return [number for _, number in sorted(found, key=itemgetter(0))]
    return []


def _latest_tokens(db: Database) -> sqlite3.Cursor:
    """Newest first. Each kind is in order in its index, so that SQLite merges them and sorts nothing."""
    of_kind = "SELECT CAST(' ' || title AS BLOB), CAST(' ' || text AS BLOB), number, at FROM sources CROSS JOIN search"
    kinds = " UNION ALL ".join(f"{of_kind} ON search.rowid = number WHERE kind = '{kind}'" for kind in _KINDS)
    return db.execute(f"{kinds} ORDER BY at DESC LIMIT ?", _LATEST)


def _is_common(db: Database, text: str) -> bool:
    return bool(db.value("SELECT 1 FROM search WHERE search MATCH ? LIMIT 1 OFFSET ?", query(text), _COMMON_FROM - 1))


def snippet(text: str, wanted: str) -> str:
    """The original text around the first of the wanted words that it holds."""
    text = " ".join(rejoin(text).split())
    folded = fold(text)
    found = next((at for word in fold(wanted).split() if (at := folded.find(word)) >= 0), 0)
    # Folding changes the length of a few characters only, so the place is near enough.
    start = max(0, min(found, len(text)) - _SNIPPET_LENGTH // 3)
    end = start + _SNIPPET_LENGTH
    return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")
