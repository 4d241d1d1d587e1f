"""The JSON object in a model's text. Punctuation is mended; no word or figure is added, dropped or completed."""

import json
import math
import re
from collections.abc import Collection
from typing import Any

from connectors.models.answers import Json, compact

_DEEPEST = 40
_LONGEST_MENDED = 30_000  # characters; mending takes more than linear time
_OPENING = re.compile(r"""\{\s*(?:["'“}]|\w+\s*:|//|/\*|\Z)""")
_STRING = r'"(?>(?:[^"\\]|\\.)*)"'
_SINGLE_QUOTED = r"(?<!\w)'(?>(?:[^'\\\n]|\\.)*)'"
_TOKEN = re.compile(rf"""{_STRING}|{_SINGLE_QUOTED}|(?P<comment>//[^\n]*|/\*.*?\*/)|[{{}}\[\]"]""", re.DOTALL)
# A missing value would be invented, and 4,200,000 without quotes may be read as 4.
_BEYOND_MENDING = re.compile(r":\s*[,}\]]|:\s*-?\d[\d.]*,\d|\.\.\.|…")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|[nrtbf]|(.))")


def find_object(text: str, names: Collection[str] = ()) -> Json | None:
    """None unless there is exactly one, or exactly one with any of these names, and none that is left unclosed."""
    if (whole := _strictly(text)) is not None:
        return whole
    found: list[Json] = []
    position = 0
    while opening := _OPENING.search(text, position):
        if not (position := _end_of_object(text, opening.start())):
            return None
        span = text[opening.start() : position]
        if (value := _strictly(span)) is None and (value := _mended(span)) is None:
            return None
        if value not in found:
            found.append(value)
        if len(found) > 8:
            return None
    if len(found) > 1:
        found = [value for value in found if not value.keys().isdisjoint(names)]
    return found[0] if len(found) == 1 else None


def _end_of_object(text: str, start: int) -> int:
    """Zero if it is never closed."""
    closers: list[str] = []
    for token in _TOKEN.finditer(text, start):
        if token[0] in ("{", "["):
            closers.append("}" if token[0] == "{" else "]")
        elif token[0] == '"' or (token[0] in ("}", "]") and closers.pop() != token[0]):
            return 0
        if not closers:
            return token.end()
    return 0


def _strictly(text: str) -> Json | None:
    try:
        value = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) and _is_storable(value) else None


def _mended(span: str) -> Json | None:
    import json_repair

    if len(span) > _LONGEST_MENDED:
        return None
    span = _TOKEN.sub(lambda token: "" if token["comment"] else token[0], span)
    if _BEYOND_MENDING.search(re.sub(f"{_STRING}|{_SINGLE_QUOTED}", "s", span, flags=re.DOTALL)):
        return None
    try:
        value = json_repair.loads(span)
    except (ValueError, RecursionError):
        return None
    if not isinstance(value, dict) or not _is_storable(value):
        return None
    return value if _substance(compact(value)) == _substance(span) else None


def _substance(text: str) -> str:
    """Its letters and figures, however they are escaped, with the signs and points of numbers."""
    text = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)) if escape[1] else escape[2] or "", text)
    text = re.sub(r"(?<=\d)\.0+(?!\d)|(?<=\.\d)0+(?!\d)", "", text)
    return "".join(re.findall(r"\w|[-.](?=\d)", text)).lower().replace("none", "null")


def _is_storable(value: Any, depth: int = 0) -> bool:
    if isinstance(value, dict | list):
        inner = value.values() if isinstance(value, dict) else value
        return depth < _DEEPEST and all(_is_storable(each, depth + 1) for each in inner)
    return not isinstance(value, float) or math.isfinite(value)
