"""Keeps forgotten whoever a restore would bring back.

Their digests pass from the workspace that is replaced to the restored one, whose first run then removes them.
"""

import json
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from salesdesk.records.base import RunId, stable_id
from salesdesk.records.work import Forget, Run
from salesdesk.store import Store, condition
from salesdesk.store.database import FILE_NAME, FORMAT
from salesdesk.store.marks import Mark
from salesdesk.store.runs import Priority

FORGET_AGAIN = Forget(subject="restored")  # stands for all who are `still_to_forget`
RUN = RunId(stable_id("run", "forget", FORGET_AGAIN.subject))
_PENDING = "forget_again"
_MARKS = "SELECT subject, digest, kind, hint, length, scope FROM forgotten"


class Digests(NamedTuple):
    salt: str
    marks: dict[str, set[Mark]]  # by subject


def digests_in(home: Path) -> Digests | None:
    """None if there is no telling who was forgotten, because the workspace is missing or damaged."""
    if not 0 < condition.stored_format(home / FILE_NAME) <= FORMAT:
        return None
    try:
        with closing(condition.connect(home / FILE_NAME)) as db:
            if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'forgotten'").fetchone():
                return Digests("", {})  # an older format
            salt = db.execute("SELECT body FROM settings WHERE name = 'salt'").fetchone()
            return Digests(json.loads(salt[0]) if salt else "", _by_subject(db.execute(_MARKS).fetchall()))
    except sqlite3.DatabaseError:
        return None


def carry_over(digests: Digests, restored: Store, *, now: datetime) -> None:
    """Digests with another salt than the backup's own cannot join them. Those people are looked for by id alone."""
    known = marks_by_subject(restored)
    new = {subject: marks for subject, marks in digests.marks.items() if not marks <= known.get(subject, set())}
    with restored.db.atomic():
        if new and not known:
            restored.settings.set("salt", digests.salt)
        for subject, marks in new.items():
            if restored.settings.get("salt") == digests.salt:
                restored.forgotten.remember(subject, marks)
        if pending := sorted({*still_to_forget(restored), *new}):
            restored.settings.set(_PENDING, [*pending])
            queue_forgetting(restored, now=now)


def marks_by_subject(store: Store) -> dict[str, set[Mark]]:
    return _by_subject(store.db.rows(_MARKS))


def still_to_forget(store: Store) -> list[str]:
    return list(store.settings.get(_PENDING, []))


def note_forgotten(subject: str, store: Store) -> None:
    store.settings.set(_PENDING, [each for each in still_to_forget(store) if each != subject])


def queue_forgetting(store: Store, *, now: datetime) -> None:
    """As a request, so that it comes before any reading, and also during a pause."""
    run = Run(id=RUN, job=FORGET_AGAIN, created_at=now)
    store.runs.add(run, priority=Priority.REQUEST, due=now)
    store.runs.save(run)  # one that has ended starts anew


def _by_subject(rows: list[tuple[str, ...]]) -> dict[str, set[Mark]]:
    found: dict[str, set[Mark]] = {}
    for subject, *mark in rows:
        found.setdefault(subject, set()).add(Mark._make(mark))
    return found
