"""The watched folders' cursor: each file's size and time when it was last read, and why that failed."""

import os

from salesdesk.records.base import Note
from salesdesk.store.database import Database


class SeenFiles:
    """Paths are kept as bytes, since a name need not be valid Unicode."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def stamps(self) -> dict[str, str]:
        return {os.fsdecode(path): stamp for path, stamp in self._db.rows("SELECT path, stamp FROM files")}

    def save(self, path: str, stamp: str, problem: Note | None) -> None:
        why = problem and problem.model_dump_json()
        self._db.execute("REPLACE INTO files VALUES (?, ?, ?)", os.fsencode(path), stamp, why)

    def forget(self, path: str) -> None:
        self._db.execute("DELETE FROM files WHERE path = ?", os.fsencode(path))

    def problems(self) -> dict[str, Note]:
        rows = self._db.rows("SELECT path, problem FROM files WHERE problem IS NOT NULL ORDER BY path")
        return {os.fsdecode(path): Note.model_validate_json(problem) for path, problem in rows}
