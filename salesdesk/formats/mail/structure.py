"""Splits a regular mail into its parts by searching, several times faster than the library's reading line by line."""

import re
from collections.abc import Callable
from email.message import Message
from typing import TypeVar

_P = TypeVar("_P", bound=Message)

_FIELD = re.compile(r"([!-9;-~]++):[ \t]*+(.*+\n(?>(?:[ \t].*+\n)*))")
_LONE_RETURN = re.compile(r"\r(?!\n)")
_AFTER_BOUNDARY = re.compile(r"(--)?[ \t]*+(?:\r?\n|\Z)")


class _Irregular(Exception):
    pass


def split_regular(source: str, new_part: Callable[[], _P]) -> _P | None:
    """The parts that `email.parser` would give, without preambles and epilogues.

    None for a mail that encloses another or is flawed in its structure, which the library knows how to mend.
    """
    if "\r" in source and _LONE_RETURN.search(source):
        return None
    root = new_part()
    try:
        _fill(root, source, 0, len(source), new_part)
    except _Irregular:
        return None
    return root


def _fill(part: Message, source: str, at: int, end: int, new_part: Callable[[], Message]) -> None:
    while field := _FIELD.match(source, at, end):
        part.set_raw(field[1], field[2].rstrip("\r\n"))
        at = field.end()
    media_type = part.get_content_type()
    if not source.startswith(("\n", "\r\n"), at, end) or media_type.startswith(("message/", "multipart/digest")):
        raise _Irregular
    if not media_type.startswith("multipart/"):
        part.set_payload(source[source.index("\n", at) + 1 : end])
        return
    boundary = part.get_boundary()
    if not boundary or "\n" in boundary:
        raise _Irregular
    for start, stop in _between(source, f"\n--{boundary}", at, end):
        child = new_part()
        part.attach(child)
        _fill(child, source, start, stop, new_part)


def _between(source: str, boundary: str, at: int, end: int) -> list[tuple[int, int]]:
    """The line break before a boundary belongs to it."""
    stretches: list[tuple[int, int]] = []
    start = None
    while (found := source.find(boundary, at, end)) >= 0:
        at = found + len(boundary)
        if not (rest := _AFTER_BOUNDARY.match(source, at, end)):
            continue
        if start is not None:
            stretches.append((start, found - (source[found - 1] == "\r")))
        if rest[1]:
            if not stretches:
                break
            return stretches
        start = rest.end()
    raise _Irregular
