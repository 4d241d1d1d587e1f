"""The connection, its transactions, and the check of the stored format."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from salesdesk.records.errors import Damaged, Problem
from salesdesk.store.condition import is_damage, stored_format
from salesdesk.store.presence import Presence
from salesdesk.store.privacy import BACKUPS, is_loose, tighten
from salesdesk.store.room import DISK_FULL, is_full

FILE_NAME = "salesdesk.db"
FORMAT = 4  # the number of migrations


def check_file(path: Path) -> None:
    """Raises `Problem` for a newer release's database, and for one that has gone from beside its backups."""
    _refuse_newer(path)
    if not (path.is_file() and path.stat().st_size) and any((path.parent / BACKUPS).glob("[!~]*")):
        raise Damaged(path, "0 bytes")


def _refuse_newer(path: Path) -> None:
    if stored_format(path) > FORMAT:
        raise Problem("workspace.newer")


class Database:
    def __init__(self, home: Path) -> None:
        path = home / FILE_NAME
        self._copying = threading.Lock()  # SQLite would let a second copy of the log return with nothing done
        with ExitStack() as opened:
            try:
                _refuse_newer(path)
                home.mkdir(mode=0o700, parents=True, exist_ok=True)
                opened.callback(Presence(home).close)
                check_file(path)  # only now, since a restore may have been under way
                with suppress(FileExistsError):  # SQLite gives its log the database's own mode
                    path.touch(0o600, exist_ok=False)
                if is_loose(home) or is_loose(path):
                    tighten(home)
                self._connection = sqlite3.connect(path, isolation_level=None, timeout=60)
            except (OSError, sqlite3.OperationalError) as error:
                if is_full(error):
                    raise Problem(DISK_FULL.key) from error
                raise Problem("workspace.out_of_reach", home=str(home), cause=str(error)) from error
            opened.callback(self._connection.close)
            self._prepare(path)
            self._opened = opened.pop_all()

    def _prepare(self, path: Path) -> None:
        try:
            found = self.value("PRAGMA user_version")
        except sqlite3.DatabaseError as error:
            if is_damage(error):
                raise Damaged(path, str(error)) from error
            if is_full(error):
                raise Problem(DISK_FULL.key) from error
            raise Problem("backup.cannot_store", file=str(path), cause=str(error)) from error
        if found > FORMAT:
            raise Problem("workspace.newer")
        if found < FORMAT:
            # sqlite-utils takes longer to import than most commands take to run.
            from salesdesk.store.migrations import upgrade

            upgrade(path)
        for pragma in ("foreign_keys = ON", "synchronous = NORMAL", "secure_delete = ON", "cache_size = -16000"):
            self.execute(f"PRAGMA {pragma}")

    def execute(self, sql: str, *values: object) -> sqlite3.Cursor:
        return self._connection.execute(sql, values)

    def rows(self, sql: str, *values: object) -> list[Any]:
        return self.execute(sql, *values).fetchall()

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def bodies(self, sql: str, *values: object) -> list[str]:
        """A long column of JSON named `body`. It comes as one row, since other threads get a turn after each."""
        lines: str | None = self.value(f"SELECT group_concat(body, char(10)) FROM ({sql})", *values)
        return lines.split("\n") if lines else []

    def value(self, sql: str, *values: object) -> Any:
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    @contextmanager
    def atomic(self, *, durable: bool = False) -> Iterator[None]:
        """All or nothing. Never `await` inside: another task's writes would join it.

        Every commit survives a crash of the process; a durable one survives a power cut too.
        """
        if self._connection.in_transaction:
            yield
            return
        if durable:
            self.execute("PRAGMA synchronous = FULL")
        # A deferred transaction that reads first fails at once, without waiting, if another process writes meanwhile.
        self.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.execute("COMMIT")
        finally:
            self._connection.rollback()
            if durable:
                self.execute("PRAGMA synchronous = NORMAL")

    def wipe_later(self) -> None:
        """Notes, with the transaction that deletes something for good, that `wipe_if_due` has work to do."""
        self.execute("REPLACE INTO settings VALUES ('wipe_due', 'true')")

    def wipe_if_due(self) -> bool:
        """Leaves no old page in the file or its log. False if another program's reading has kept it from that."""
        if self.value("SELECT 1 FROM settings WHERE name = 'wipe_due'"):
            self.execute("VACUUM")
            if self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
                return False
            self.execute("DELETE FROM settings WHERE name = 'wipe_due'")
        return True

    @contextmanager
    def writing_much(self) -> Iterator[Callable[[], None]]:
        """Gives a function that copies the log into the file, for the caller to run now and then on another thread.

        Otherwise a commit does that, and waits for the disk, every few dozen mails.
        """
        address = f"{Path(self.rows('PRAGMA database_list')[0][2]).as_uri()}?mode=rw"
        usual = self.value("PRAGMA wal_autocheckpoint")

        def copy_log() -> None:
            # The next commit says what is wrong.
            with self._copying, suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as other:
                other.execute("PRAGMA wal_checkpoint(PASSIVE)")

        self.execute("PRAGMA wal_autocheckpoint = 25000")
        try:
            yield copy_log
        finally:
            with suppress(sqlite3.ProgrammingError):  # closed meanwhile
                self.execute(f"PRAGMA wal_autocheckpoint = {usual}")

    def revision(self) -> tuple[int, int]:
        """Differs from its last value once this or another process has stored anything."""
        return self.value("PRAGMA data_version"), self._connection.total_changes

    def close(self) -> None:
        self._opened.close()
