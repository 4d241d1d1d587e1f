"""Today as it is kept from quitting until the next start, which draws it before the desk is loaded."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from ui.changes.quotes import Cited
from ui.kit.rows import Press
from ui.today.faces import Face, FacedRow
from ui.today.pipeline import Bar, Chart


class Heading(NamedTuple):
    date: str
    summary: str
    state: Sequence[str]
    chart: Chart | None


class KeptLine(NamedTuple):
    key: str
    offers: Sequence[str]
    face: Face


class KeptDay(NamedTuple):
    begins: float  # like `ends`, in seconds since 1970
    ends: float
    mark: str  # says when it was kept
    heading: Heading
    sections: Mapping[str, tuple[int, Sequence[KeptLine]]]  # each with the number of its lines, and the first of them


class Kept(NamedTuple):
    version: str
    theme: str
    language: Literal["ja", "en"]
    sentences: dict[str, str]  # the catalogue's own files take ten times as long to read
    days: Sequence[KeptDay]


def kept_line(key: str, row: FacedRow) -> KeptLine:
    return KeptLine(key, list(row.offers), row.face)


def read_day(stored: Any) -> KeptDay:
    """From the lists that JSON has made of it."""
    begins, ends, mark, (date, summary, state, (stages, moves, bars)), sections = stored
    lines = {
        name: (count, [KeptLine(key, offers, _read_face(Face(*face))) for key, offers, face in first])
        for name, (count, first) in sections.items()
    }
    chart = Chart(stages, moves, [Bar(*bar) for bar in bars])
    return KeptDay(begins, ends, mark, Heading(date, summary, state, chart), lines)


def _read_face(face: Face) -> Face:
    return face._replace(buttons=[Press(*each) for each in face.buttons], quotes=[Cited(*each) for each in face.quotes])
