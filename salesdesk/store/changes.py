"""Every proposal and edit, as it stands now. How it came to stand so is in the ledger."""

import json
from collections.abc import Collection, Iterable
from datetime import datetime

from salesdesk.records.changes import Change, Status
from salesdesk.records.errors import Problem
from salesdesk.records.proposals import Kind, Place
from salesdesk.store.database import Database
from salesdesk.store.parsed import Parsed
from salesdesk.tokens import is_same_task

_WRITTEN_BY_RULE = "kind = ? AND made_by = 'rule' AND position IS NOT NULL"


class Changes:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._parsed = Parsed()

    def save(self, change: Change) -> None:
        self._db.execute(
            "INSERT INTO changes VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15) "
            "ON CONFLICT (id) DO UPDATE SET place = ?5, topic = ?6, deal = ?7, status = ?8, made_by = ?9, at = ?10, "
            "position = ?11, rule_version = ?12, answered_at = ?13, corrected_by = ?14, body = ?15",
            *(change.id, change.run, change.source, change.kind, str(change.place), change.topic, change.deal),
            *(change.status, change.by, change.at.timestamp(), change.position, change.rule_version),
            *(change.answered_at and change.answered_at.timestamp(), change.corrected_by, change.model_dump_json()),
        )

    def find(self, id_: str) -> Change | None:
        return next(iter(self._select("id = ?", id_)), None)

    def get(self, id_: str) -> Change:
        if change := self.find(id_):
            return change
        raise Problem("changes.not_found", id=id_)

    def about(self, change: Change) -> list[Change]:
        """The others that speak of the same thing."""
        others = self._select("topic = ? AND id != ? ORDER BY number", change.topic, change.id)
        if change.kind is Kind.TASK and change.evidence:
            return [other for other in others if is_same_task(_title(other), _title(change))]
        return others

    def in_force(self, place: Place) -> list[Change]:
        """The last of them gives the place its value."""
        return [change for change in self.written(place) if change.status is Status.APPLIED]

    def written(self, place: Place) -> list[Change]:
        """Those that reached the place, undone ones too, in the order in which they did."""
        return self._select("place = ? AND position IS NOT NULL ORDER BY position", str(place))

    def at(self, place: Place) -> list[Change]:
        """All that were meant for the place, written or not."""
        return self._select("place = ? ORDER BY number", str(place))

    def of_run(self, run: str) -> list[Change]:
        return self._select("run = ? ORDER BY number", run)

    def of_source(self, source: str) -> list[Change]:
        return self._select("source = ? ORDER BY number", source)

    def of_deal(self, deal: str) -> list[Change]:
        """Reminders only repeat what is known of it, and are no part of its history."""
        return self._select("deal = ? AND +kind != 'reminder' ORDER BY number", deal)

    def having(self, *statuses: Status) -> list[Change]:
        sql = "SELECT body FROM changes WHERE status IN (SELECT value FROM json_each(?)) ORDER BY number"
        return self._parsed.of(statuses, Change, self._db.bodies(sql, json.dumps(statuses)))

    def open_drafts(self, *, deal: str | None, sources: Collection[str]) -> list[Change]:
        """Drafts that were proposed on the deal or from these sources, and are in the folder or in question."""
        return self._select(
            # With an empty list, SQLite would use no index at all.
            f"(deal = ? OR source IN (''{', ?' * len(sources)})) AND +kind = 'draft' AND (+status = 'asked' "
            "OR +status = 'applied' AND +source IS NOT NULL AND rtrim(place, '/') IN (SELECT id FROM records))",
            deal,
            *sources,
        )

    def coming_holds(self, now: datetime, kind: Kind = Kind.HOLD) -> list[Change]:
        """The change in force on each hold, or each reminder, that is still ahead."""
        changes = self._select(
            "kind = ? AND +status = 'applied' AND julianday(json_extract(body, '$.after.end')) > julianday(?) "
            "ORDER BY position",
            kind,
            now.isoformat(),
        )
        return list({change.place: change for change in changes}.values())

    def asked(self, kind: Kind) -> list[Change]:
        return self._select("kind = ? AND +status = 'asked' ORDER BY number", kind)

    def count_written(self, kind: Kind, *, since: datetime) -> int:
        sql = "SELECT count(*) FROM changes WHERE kind = ? AND made_by = 'rule' AND position IS NOT NULL AND at >= ?"
        return int(self._db.value(sql, kind, since.timestamp()))

    def newest(
        self,
        statuses: Iterable[Status],
        *,
        own_edits: bool,
        reminders: bool = False,
        since: datetime | None = None,
        limit: int = -1,
    ) -> list[Change]:
        return self._select(
            "+status IN (SELECT value FROM json_each(?)) AND (? OR source IS NOT NULL) AND at >= ? "
            "AND (+kind != 'lesson' OR position IS NOT NULL) "  # until then it waits in the playbook
            "AND (? OR +kind != 'reminder') ORDER BY at DESC, number DESC LIMIT ?",
            *(json.dumps(list(statuses)), own_edits, since.timestamp() if since else float("-inf"), reminders, limit),
        )

    def proposed(self, kind: Kind, *, since: datetime) -> list[Change]:
        return self._select("+kind = ? AND source IS NOT NULL AND at >= ? ORDER BY number", kind, since.timestamp())

    def automatic(self, kind: Kind, *, limit: int) -> list[Change]:
        """The last ones that a rule wrote, oldest first."""
        return self._select(f"{_WRITTEN_BY_RULE} ORDER BY position DESC LIMIT ?", kind, limit)[::-1]

    def corrections(self, kind: Kind, *, from_version: int = 0) -> list[tuple[float, bool]]:
        """For each change that a rule wrote, in order: when, and whether it has been corrected."""
        where = f"{_WRITTEN_BY_RULE} AND rule_version >= ? ORDER BY position"
        return self._db.rows(f"SELECT at, corrected_by IS NOT NULL FROM changes WHERE {where}", kind, from_version)

    def answered(self, kind: Kind, *, from_version: int, limit: int) -> list[Change]:
        """The last answered questions, newest first."""
        where = "kind = ? AND answered_at IS NOT NULL AND rule_version >= ?"
        return self._select(f"{where} ORDER BY answered_at DESC, number DESC LIMIT ?", kind, from_version, limit)

    def _select(self, where: str, *values: object) -> list[Change]:
        bodies = self._db.column(f"SELECT body FROM changes WHERE {where}", *values)
        return [Change.model_validate_json(body) for body in bodies]


def _title(task: Change) -> str:
    return str(task.after["title"]) if isinstance(task.after, dict) else ""
