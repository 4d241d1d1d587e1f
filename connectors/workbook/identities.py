"""Which row is which. An id is what the id column holds, or else is made from what names the row.

A workbook says nothing of its past, so checksums of its rows as last seen are kept on this computer. They tell where
a renamed row has gone, and that an id column is being renumbered. Without them a renamed row is a new one.
"""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from connectors.workbook.lists import Entry, SheetList, mark
from salesdesk.formats.grids import Cell, cell_text
from salesdesk.formats.saving import replace_file
from salesdesk.formats.sheets.vocabulary import narrow
from salesdesk.records.errors import Problem

_NUMBERED = re.compile(r"(.*?)([0-9]{1,15})")
_MOVES_KEPT = 20_000
_MOST_COMPARISONS = 250_000


class _Trace(NamedTuple):
    number: int
    key: str
    labelled: bool  # its id is the id column's
    marks: dict[int, int]


class _Past(BaseModel):
    rows: dict[str, _Trace] = {}
    moved: dict[str, str] = {}
    renumbered: bool = False
    highest: dict[str, int] = {}  # by what comes before the digits of an id


class Identities:
    """Of one sheet."""

    def __init__(self, file: Path) -> None:
        self._file, self._past = file, _Past()
        self._listed: SheetList | None = None
        self.entries: dict[str, Entry] = {}
        with suppress(OSError, ValidationError):
            self._past = _Past.model_validate_json(file.read_bytes())

    def see(self, listed: SheetList, *, renamed: tuple[str, int] | None = None) -> None:
        """`renamed` is an id and its row's number, where salesdesk has just written to that row."""
        if listed is self._listed:
            return
        past = self._past
        before = past.model_copy(update={"moved": dict(past.moved), "highest": dict(past.highest)})
        past.renumbered = past.renumbered or self._is_renumbered(listed)
        self._listed, self.entries = listed, self._named(listed)
        past.rows = {
            id_: _Trace(entry.number, entry.key, id_ == entry.label, entry.marks) for id_, entry in self.entries.items()
        }
        gone = {id_: row for id_, row in before.rows.items() if id_ not in past.rows}
        new = {id_: row for id_, row in past.rows.items() if id_ not in before.rows}
        moves = _moves(gone, new, listed) if gone and new else {}
        if renamed:
            moves[renamed[0]] = next(id_ for id_, row in past.rows.items() if row.number == renamed[1])
        kept = [(old, id_) for old, id_ in (past.moved | moves).items() if old not in past.rows]
        past.moved = dict(kept[-_MOVES_KEPT:])
        for entry in listed.entries:
            if not past.renumbered and (match := _NUMBERED.fullmatch(entry.label or "")):
                past.highest[match[1]] = max(past.highest.get(match[1], 0), int(match[2]))
        if past != before:
            self._save()

    def survivor(self, id_: str) -> str | None:
        """The id that the row has now; None if it is gone."""
        passed = set()
        while id_ not in self.entries and id_ in self._past.moved and id_ not in passed:
            passed.add(id_)
            id_ = self._past.moved[id_]
        if id_ in self.entries:
            return id_
        named_so = [other for other, entry in self.entries.items() if entry.key == id_]
        return named_so[0] if len(named_so) == 1 else None

    def twins(self, listed: SheetList, entry: Entry) -> list[int]:
        """The numbers of the rows that cannot be told from this one, and its own."""
        return [other.number for other in listed.entries if self._base(other) == self._base(entry)]

    def next_number(self, listed: SheetList, column: int) -> Cell | None:
        """What follows the last row's id or No. The id of a deleted row is not given out again."""
        cells = [listed.sheet.cell(entry.number, column) for entry in listed.entries]
        found = [(cell, match) for cell in cells if (match := _NUMBERED.fullmatch(narrow(cell_text(cell))))]
        if not found:
            prefix = next(reversed(self._past.highest), "")
            return None if cells else f"{prefix}{self._past.highest.get(prefix, 0) + 1}"
        last, (prefix, digits) = found[-1][0], found[-1][1].groups()
        used = [int(match[2]) for _, match in found if match[1] == prefix]
        if any(entry.label == prefix + digits for entry in listed.entries):
            used.append(self._past.highest.get(prefix, 0))
        return float(max(used) + 1) if isinstance(last, float) else f"{prefix}{max(used) + 1:0{len(digits)}}"

    def _base(self, entry: Entry) -> str:
        return entry.key if self._past.renumbered else entry.label or entry.key

    def _named(self, listed: SheetList) -> dict[str, Entry]:
        groups = defaultdict(list)
        for entry in listed.entries:
            groups[self._base(entry)].append(entry)
        named = {}
        for base, twins in groups.items():
            # Twins are never written to, but each is still read, under the id of the row that it is most like.
            for id_ in [base, *(f"{base}~{count}" for count in range(2, len(twins) + 1))]:
                was = self._past.rows[id_].marks.items() if id_ in self._past.rows else {}.items()
                likeness = [len(was & twin.marks.items()) for twin in twins[:20]]
                named[id_] = twins.pop(likeness.index(max(likeness)))
        return dict(sorted(named.items(), key=lambda pair: pair[1].number))

    def _is_renumbered(self, listed: SheetList) -> bool:
        """Whether a row now bears the id that another had."""
        was = {id_: row.key for id_, row in self._past.rows.items() if row.labelled}
        keys, labels = Counter(was.values()), Counter(entry.label for entry in listed.entries)
        now = {(entry.label, entry.key) for entry in listed.entries}
        left = {key for label, key in was.items() if keys[key] == 1 and (label, key) not in now}
        return any(entry.key in left and entry.label in was and labels[entry.label] == 1 for entry in listed.entries)

    def _save(self) -> None:
        with suppress(OSError, Problem):  # it is only a cache
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            replace_file(self._file, self._past.model_dump_json().encode())


def _moves(gone: dict[str, _Trace], new: dict[str, _Trace], listed: SheetList) -> dict[str, str]:
    """Only where a row that went and a row that came fit each other, and no other."""
    by_key = defaultdict(list)
    for id_, row in new.items():
        by_key[row.key].append(id_)
    pairs = [
        (old, id_)
        for old, row in gone.items()
        for id_ in by_key[row.key]
        # Under another id it is another record of the same name, unless nothing but the id differs.
        if not (row.labelled and new[id_].labelled) or row.marks == new[id_].marks
    ]
    matched = {id_ for pair in pairs for id_ in pair}
    gone, new = ({id_: row for id_, row in rows.items() if id_ not in matched} for rows in (gone, new))
    if len(gone) * len(new) <= _MOST_COMPARISONS:
        naming = {mark(label) for label, column in listed.columns.items() if column in listed.naming}
        counts = Counter(cell for entry in listed.entries for cell in entry.marks.items())
        pairs += [(old, id_) for old in gone for id_ in new if _is_renamed(gone[old], new[id_], naming, counts)]
    fits = Counter(id_ for pair in pairs for id_ in pair)
    return {old: id_ for old, id_ in pairs if fits[old] == fits[id_] == 1}


def _is_renamed(old: _Trace, new: _Trace, naming: set[int], counts: Counter[tuple[int, int]]) -> bool:
    same = old.marks.items() & new.marks.items()
    if old.labelled or not same or (len(naming) > 1 and not any(header in naming for header, _ in same)):
        return False
    edited = {header for header, _ in old.marks.items() ^ new.marks.items()} - naming
    telling = sum(counts[cell] == 1 for cell in same if cell[0] not in naming)  # in no other row
    return (bool(telling) or old.number == new.number) if not edited else len(edited) == 1 and telling >= 2
