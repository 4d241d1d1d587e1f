"""What the briefing asks across all deals at once: what has moved, who has been heard from, who is owed a reply."""

import json
from datetime import UTC, datetime

from salesdesk.records.base import DealId
from salesdesk.records.changes import Change
from salesdesk.records.proposals import Kind
from salesdesk.store.database import Database
from salesdesk.store.parsed import Parsed

# What a connected CRM held when it was first read is no news.
_WRITTEN_SINCE = (
    "FROM changes JOIN ledger ON ledger.number = position WHERE kind = ? AND ledger.at >= ? "
    "AND NOT (made_by = 'import' AND json_extract(body, '$.outside') IS NOT NULL)"
)
_HEARD = (
    "(kind IN ('event', 'minutes') OR kind = 'mail' AND json_extract(body, '$.placement.author') "
    "IN ('them', 'reseller') AND NOT json_extract(body, '$.content.automatic'))"
)
_ENDS_THE_WAIT = (
    "later.kind = 'mail' AND (later.at, later.number) > (asked.at, asked.number) AND ("
    "json_extract(later.body, '$.placement.author') IN ('us', 'colleague') "
    "AND NOT json_extract(later.body, '$.placement.internal') AND NOT json_extract(later.body, '$.content.automatic') "
    "OR EXISTS (SELECT 1 FROM changes AS newer WHERE newer.source = later.id AND +newer.kind = 'draft'))"
)


class Outlook:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._parsed = Parsed()

    def done_unasked(self, *, since: datetime) -> list[Change]:
        """What rules have written and still holds, newest first.

        Without the work of routines and of mails to oneself, which report for themselves, and without a calendar
        entry's line in the log that has given way to that of its minutes.
        """
        bodies = self._db.bodies(
            "SELECT body FROM changes INDEXED BY changes_by_kind WHERE kind IN (SELECT value FROM json_each(?)) "
            "AND made_by = 'rule' AND position IS NOT NULL AND at >= ? AND status = 'applied' "
            "AND NOT (+kind = 'activity' AND EXISTS (SELECT 1 FROM changes AS later WHERE later.place = changes.place "
            "AND later.position > changes.position AND +later.status = 'applied')) "
            "AND NOT EXISTS (SELECT 1 FROM turns WHERE turns.run = changes.run) "
            "AND NOT EXISTS (SELECT 1 FROM runs WHERE runs.id = changes.run AND json_extract(body, '$.job.mailed')) "
            "ORDER BY at DESC, number DESC",
            *(json.dumps([kind for kind in Kind if kind is not Kind.REMINDER]), since.timestamp()),
        )
        return self._parsed.of("done", Change, bodies)

    def were(self, field: Kind, *, at: datetime) -> dict[DealId, str | None]:
        """What a field held at that time, for each deal on which a later change to it is still in force."""
        sql = f"SELECT deal, json_extract(body, '$.before'), status = 'applied' {_WRITTEN_SINCE} ORDER BY position DESC"
        rows = self._db.rows(sql, field, at.timestamp())
        moved = {deal for deal, _, in_force in rows if in_force}
        return {deal: before for deal, before, _ in rows if deal in moved}

    def new_deals(self, since: datetime) -> set[DealId]:
        """Importing a list makes no deal new."""
        made = "+status = 'applied' AND made_by != 'import' AND field IS NULL AND json_type(body, '$.before') = 'null'"
        return set(self._db.column(f"SELECT record_id {_WRITTEN_SINCE} AND {made}", Kind.DEAL, since.timestamp()))

    def heard_from(self, start: datetime, end: datetime) -> set[DealId]:
        """The deals whose customer wrote, or was met, in that time."""
        return set(
            self._db.column(
                "SELECT DISTINCT deal FROM sources CROSS JOIN placements ON source = number "
                f"WHERE kind IN ('mail', 'event', 'minutes') AND at > ? AND at <= ? AND {_HEARD}",
                *(start.timestamp(), end.timestamp()),
            )
        )

    def last_heard(self, deal: DealId, *, until: datetime) -> datetime | None:
        sql = "SELECT max(at) FROM placements CROSS JOIN sources ON source = number WHERE deal = ? AND at <= ?"
        at = self._db.value(f"{sql} AND {_HEARD}", deal, until.timestamp())
        return datetime.fromtimestamp(at, UTC) if at else None

    def undrafted_replies(self, *, since: datetime) -> list[Change]:
        """Replies that were proposed, and that neither reached the drafts nor were turned down by the person.

        Only while nobody of ours has written in the thread since, and no later mail in it calls for a reply too.
        """
        bodies = self._db.bodies(
            "SELECT changes.body FROM changes CROSS JOIN sources AS asked ON asked.id = changes.source "
            "WHERE changes.kind = 'draft' AND made_by = 'rule' AND position IS NULL AND changes.at >= ? "
            "AND +status IN ('rejected', 'skipped') AND answered_at IS NULL "
            "AND json_extract(changes.body, '$.after.purpose') = 'reply' "
            f"AND NOT EXISTS (SELECT 1 FROM sources AS later INDEXED BY sources_by_thread "
            f"WHERE later.thread = asked.thread AND later.at >= asked.at AND {_ENDS_THE_WAIT}) "
            # Many clients drop the references.
            "AND NOT EXISTS (SELECT 1 FROM sources AS later INDEXED BY sources_by_subject "
            "WHERE later.subject = asked.subject AND later.at >= asked.at AND EXISTS (SELECT 1 FROM placements AS a "
            "JOIN placements AS b USING (company) WHERE a.source = asked.number AND b.source = later.number) "
            f"AND {_ENDS_THE_WAIT}) ORDER BY changes.number",
            since.timestamp(),
        )
        return self._parsed.of("undrafted", Change, bodies)
