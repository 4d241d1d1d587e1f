"""The queue of work, with each run's finished steps. Due times live here, so they survive sleep and restarts."""

import json
import math
from collections.abc import Collection
from datetime import datetime
from enum import IntEnum

from salesdesk.records.work import Run, Step
from salesdesk.store.database import Database

_POSTPONED_FOR = "state = 'postponed' AND json_extract(body, '$.waits_for') = ?"


class Priority(IntEnum):
    REQUEST = 0
    LIVE = 1
    HISTORY = 2


class Runs:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, run: Run, *, priority: Priority, due: datetime) -> None:
        """Queues a run. One that has the same id is left alone, but for its due time."""
        self._db.execute(
            "INSERT INTO runs VALUES (NULL, ?1, ?2, ?3, ?4, ?5) ON CONFLICT (id) DO UPDATE SET due_at = ?4",
            *(run.id, run.state, priority, due.timestamp(), run.model_dump_json()),
        )

    def save(self, run: Run, *, due: datetime | None = None) -> None:
        with self._db.atomic():
            self._db.execute(
                "UPDATE runs SET state = ?, due_at = coalesce(?, due_at), body = ? WHERE id = ?",
                *(run.state, due and due.timestamp(), run.model_dump_json(), run.id),
            )

    def resume(self, account: str, *, due_by: float = math.inf) -> None:
        """The runs that wait for this account."""
        for run in self.postponed(account):
            if run.resume_at <= due_by:
                self.save(run.model_copy(update={"state": "waiting"}))

    def postponed(self, account: str) -> list[Run]:
        return self._select(f"{_POSTPONED_FOR} ORDER BY number", account)

    def get(self, id_: str) -> Run | None:
        return next(iter(self._select("id = ?", id_)), None)

    def is_waiting(self, id_: str) -> bool:
        return bool(self._db.value("SELECT state = 'waiting' FROM runs WHERE id = ?", id_))

    def next(self, now: datetime, *, up_to: Priority, but: Collection[str] = ()) -> Run | None:
        """Requests in the order in which they were made, then the oldest of the most urgent that is due."""
        where = "state = 'waiting' AND priority = ? AND id NOT IN (SELECT value FROM json_each(?))"
        runs = self._select(f"{where} ORDER BY number LIMIT 1", Priority.REQUEST, json.dumps(list(but)))
        for priority in range(Priority.LIVE, up_to + 1):
            where = "state = 'waiting' AND priority = ? AND due_at <= ? ORDER BY due_at, number LIMIT 1"
            runs = runs or self._select(where, priority, now.timestamp())
        return runs[0] if runs else None

    def cancel(self, id_: str) -> None:
        self._db.execute("INSERT OR IGNORE INTO cancelled_runs SELECT id FROM runs WHERE id = ?", id_)

    def is_cancelled(self, id_: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM cancelled_runs WHERE run = ?", id_))

    def open_requests(self) -> list[Run]:
        return self._select("state IN ('waiting', 'postponed') AND priority = ?", Priority.REQUEST)

    def count_due(self, now: datetime) -> int:
        sql = "SELECT count(*) FROM runs WHERE state = 'waiting' AND priority > 0 AND due_at <= ?"
        return int(self._db.value(sql, now.timestamp()))

    def failed(self) -> list[Run]:
        """Those that no person is waiting for, and so must be shown. A routine tells of its own."""
        return self._select("state = 'failed' AND priority > 0 AND NOT EXISTS (SELECT 1 FROM turns WHERE run = id)")

    def waited(self, *, since: datetime) -> list[Run]:
        """A person's requests that have had to wait for an account, or still do."""
        where = "state IN ('postponed', 'done', 'failed') AND priority = 0 AND due_at >= ?"
        return self._select(f"{where} AND json_extract(body, '$.waits_for') != ''", since.timestamp())

    def count_postponed(self, account: str) -> int:
        return int(self._db.value(f"SELECT count(*) FROM runs WHERE {_POSTPONED_FOR}", account))

    def steps(self, run: str) -> list[Step]:
        bodies = self._db.column("SELECT body FROM steps WHERE run = ? ORDER BY rowid", run)
        return [Step.model_validate_json(body) for body in bodies]

    def add_step(self, run: str, step: Step) -> None:
        with self._db.atomic():
            self._db.execute("INSERT INTO steps VALUES (?, ?)", run, step.model_dump_json())

    def _select(self, where: str, *values: object) -> list[Run]:
        return [Run.model_validate_json(b) for b in self._db.column(f"SELECT body FROM runs WHERE {where}", *values)]
