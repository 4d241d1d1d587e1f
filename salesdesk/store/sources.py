"""Mail, minutes, calendar entries and documents, with their threads and customers."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import lru_cache

from salesdesk.records.base import DealId, SourceId
from salesdesk.records.files import Chat, Event, Mail, Minutes
from salesdesk.records.sources import Busy, Source
from salesdesk.store import search
from salesdesk.store.chats import thread_of
from salesdesk.store.database import Database
from salesdesk.store.forgotten import Forgotten
from salesdesk.tokens import fold, tokens

THREAD_REACH = 20  # how many sources before and after one are its context
_SPARE_HITS = 500
_SHORT = 20_000  # characters of a source that is worth keeping in memory
_SAME_SUBJECT_SECONDS = 60 * 86_400
_REPLY_MARKS = re.compile(
    r"^(?:\s*(?:(?:re|fwd?|aw|返信|転送|correction|corrected|updated)(?:\[\d+\]|\d+)?\s*:"
    r"|[【\[(](?:差し?替え?|再送|訂正|修正|改訂|至急|ext|external)[】\])]))*\s*"
)


@lru_cache(maxsize=64)
def _lately_read(body: str) -> Source:
    """Each step of a run asks for its source and its thread again."""
    return Source.model_validate_json(body)


def _revisions(origin: str, minutes: Minutes) -> str:
    return f"minutes:{origin}:{minutes.date.date()}"


# The text that a document had before it was edited. It is kept, since changes quote it.
_IS_OUTDATED = (
    "(id NOT IN (SELECT source FROM documents WHERE source IS NOT NULL) "
    "AND coalesce(json_extract(body, '$.content.file_name') IN "
    "(SELECT json_extract(listed.body, '$.content.file_name') "
    "FROM documents JOIN sources AS listed ON listed.id = documents.source), false))"
)


class Sources:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._forgotten = Forgotten(db)
        self._unindexed: list[tuple[int, Source]] | None = None

    def save(self, source: Source) -> bool:
        """Without whoever has been forgotten. False, with nothing stored, if it is theirs."""
        if admitted := self._forgotten.admitted(source):
            self._save(admitted)
        return bool(admitted)

    def _save(self, source: Source) -> None:
        content, placement = source.content, source.placement
        is_mail = isinstance(content, Mail)
        parts = placement.parts if placement else ()
        with self._db.atomic():
            (number,) = self._db.column(
                "INSERT INTO sources VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) "
                "ON CONFLICT (id) DO UPDATE SET at = ?3, unplaced = ?7, body = ?8 RETURNING number",
                *(source.id, content.kind, source.at.timestamp(), getattr(content, "message_id", None)),
                self._join_thread(source),
                _REPLY_MARKS.sub("", fold(content.title)) or None if is_mail else None,
                not parts and not (placement and placement.by_hand),
                source.model_dump_json(),
            )
            self._db.execute("DELETE FROM placements WHERE source = ?", number)
            for part in parts:
                self._db.execute("INSERT INTO placements VALUES (?, ?, ?)", number, part.company, part.deal)
            if self._unindexed is None:
                self._index(number, source)
            else:
                self._unindexed.append((number, source))

    @contextmanager
    def indexed_together(self) -> Iterator[None]:
        """One transaction, whose sources become searchable at its end. None may be deleted in it.

        FTS5 writes a segment of its own for each row that another table's statement follows.
        """
        self._unindexed = []
        self._db.execute("PRAGMA temp_store = MEMORY")  # not for good, or VACUUM would hold the workspace there
        try:
            with self._db.atomic():
                yield
                for number, source in self._unindexed:
                    self._index(number, source)
        finally:
            self._unindexed = None
            self._db.execute("PRAGMA temp_store = DEFAULT")

    def _index(self, number: int, source: Source) -> None:
        content = source.content
        is_blank = isinstance(content, Chat) and not content.text  # its title is only its channel's name
        words = ("" if is_blank else " ".join(tokens(text)) for text in (content.title, source.text))
        self._db.execute("REPLACE INTO search (rowid, title, text) VALUES (?, ?, ?)", number, *words)

    def _join_thread(self, source: Source) -> str:
        """Names the source's thread. A mail that arrives late may join two that seemed apart."""
        content = source.content
        if isinstance(content, Minutes):  # a file that is saved again that day holds the same meeting
            return _revisions(source.origin, content)
        if isinstance(content, Chat):
            return thread_of(content)
        if not isinstance(content, Mail):
            return f"event:{content.uid}" if isinstance(content, Event) else source.id
        ids = [*content.references, content.message_id or source.id]
        threads: list[str] = self._db.column(
            "SELECT thread FROM json_each(?1) CROSS JOIN sources ON message_id = value UNION ALL "
            "SELECT value FROM json_each(?1) WHERE EXISTS (SELECT 1 FROM sources WHERE thread = value)",
            json.dumps(ids),
        )
        known_parent = self._db.value("SELECT thread FROM sources WHERE message_id = ?", ids[0]) if threads else None
        thread: str = known_parent or ids[0]
        for other in set(threads) - {thread}:
            self._db.execute("UPDATE sources SET thread = ? WHERE thread = ?", thread, other)
        return thread

    def delete(self, id_: str) -> None:
        self._db.execute("DELETE FROM search WHERE rowid = ?", self.number(id_))
        self._db.execute("DELETE FROM sources WHERE id = ?", id_)

    def get(self, id_: str | None) -> Source | None:
        return next(iter(self._select("id = ?", id_)), None)

    def number(self, id_: str) -> int:
        """Its place in the order of storing, or 0 if it is not stored."""
        return self._db.value("SELECT number FROM sources WHERE id = ?", id_) or 0

    def last_number(self) -> int:
        return self._db.value("SELECT max(number) FROM sources") or 0

    def around(self, id_: str, *, company: str | None = None) -> tuple[list[Source], list[Source]]:
        """The sources before and after it in its thread, oldest first.

        With a company, only that customer's, and also those that share the subject: many clients drop the references.
        """
        number, at, thread, subject = self._db.rows(
            "SELECT number, at, thread, subject FROM sources WHERE id = ?", id_
        )[0]
        where = (
            "(thread = ?3 OR (?4 IS NOT NULL AND subject = ?5 AND at BETWEEN ?1 - ?6 AND ?1 + ?6)) "
            "AND (?4 IS NULL OR EXISTS (SELECT 1 FROM placements WHERE source = number AND company = ?4))"
        )
        values = (at, number, thread, company, subject, _SAME_SUBJECT_SECONDS, THREAD_REACH)
        earlier = self._select(f"{where} AND (at, number) < (?1, ?2) ORDER BY at DESC, number DESC LIMIT ?7", *values)
        later = self._select(f"{where} AND (at, number) > (?1, ?2) ORDER BY at, number LIMIT ?7", *values)
        return earlier[::-1], later

    def last_revision(self, origin: str, minutes: Minutes) -> Source | None:
        return next(iter(self._select("thread = ? ORDER BY number DESC LIMIT 1", _revisions(origin, minutes))), None)

    def cancel(self, uid: str, occurrence: str | None, sequence: int) -> None:
        """Remembers that an occurrence, or with None a whole series, is off; an older invitation may yet arrive."""
        self._db.execute("INSERT OR IGNORE INTO cancellations VALUES (?, ?, ?)", uid, occurrence or "*", sequence)

    def is_cancelled(self, event: Event) -> bool:
        sql = "SELECT 1 FROM cancellations WHERE uid = ? AND occurrence IN (?, '*') AND sequence > ?"
        return bool(self._db.value(sql, event.uid, event.occurrence, event.sequence))

    def occurrences(self, uid: str) -> list[Source]:
        return self._select("thread = ? AND kind = 'event' ORDER BY at", f"event:{uid}")

    def events(self, start: datetime, end: datetime) -> list[Source]:
        return self._select("kind = 'event' AND at >= ? AND at < ? ORDER BY at", start.timestamp(), end.timestamp())

    def busy(self, start: datetime, end: datetime, *, company: str) -> list[Busy]:
        """The calendar entries that take up time, without reading more of them than their times."""
        rows = self._db.rows(
            "SELECT at, json_extract(body, '$.content.end'), "
            "EXISTS (SELECT 1 FROM placements WHERE source = number AND company = ?) FROM sources "
            "WHERE kind = 'event' AND at >= ? AND at < ? AND json_extract(body, '$.content.free') IS NOT 1 ORDER BY at",
            *(company, start.timestamp(), end.timestamp()),
        )
        return [Busy(start=at, end=until, with_them=with_them) for at, until, with_them in rows]

    def of_deal(self, deal: str, *, until: datetime, limit: int = -1) -> list[Source]:
        """Newest first. Without chat, which is no dealing with the customer and would crowd out what is."""
        where = "number IN (SELECT source FROM placements WHERE deal = ?) AND +kind != 'chat' AND at <= ?"
        return self._select(f"{where} ORDER BY at DESC LIMIT ?", deal, until.timestamp(), limit)

    def latest_on(self, deal: str, *, until: datetime, limit: int) -> dict[SourceId, datetime]:
        """The times of what `of_deal` gives, and of half as many chat messages, without reading any of them."""
        rows = self._db.rows(
            "SELECT id, at, kind = 'chat' FROM sources WHERE number IN (SELECT source FROM placements WHERE deal = ?) "
            "AND iif(kind = 'chat', json_extract(body, '$.body_kept'), at <= ?) ORDER BY at DESC",
            *(deal, until.timestamp()),
        )
        dealings, chats = ([row for row in rows if row[2] == is_chat] for is_chat in (False, True))
        return {id_: datetime.fromtimestamp(at, UTC) for id_, at, _ in dealings[:limit] + chats[: limit // 2]}

    def since(self, start: datetime, *, company: str) -> list[Source]:
        """That customer's, oldest first."""
        where = "number IN (SELECT source FROM placements WHERE company = ?) AND at >= ? ORDER BY at"
        return self._select(where, company, start.timestamp())

    def minutes(self, start: datetime, end: datetime) -> list[Source]:
        return self._select("kind = 'minutes' AND at >= ? AND at < ? ORDER BY at", start.timestamp(), end.timestamp())

    def minutes_of(self, meeting: str) -> list[Source]:
        return self._select("kind = 'minutes' AND json_extract(body, '$.placement.meeting') = ?", meeting)

    def with_attachments(self, *, company: str | None, name: str) -> list[Source]:
        """All of that customer's mails that have any; with no customer, those that may have one of this name."""
        has_some = """kind = 'mail' AND instr(body, '"attachments":[{')"""
        if company:
            return self._select(f"number IN (SELECT source FROM placements WHERE company = ?) AND {has_some}", company)
        return self._select(f"{has_some} AND instr(body, ?)", json.dumps(name, ensure_ascii=False))

    def sent(self, limit: int) -> list[Source]:
        """The person's own latest mails to customers."""
        ours = "json_extract(body, '$.placement.author') = 'us' AND NOT json_extract(body, '$.placement.internal')"
        return self._select(f"kind = 'mail' AND {ours} ORDER BY at DESC LIMIT ?", limit)

    def last_contact(self, *, until: datetime) -> dict[DealId, datetime]:
        # One row, as in `Database.bodies`; in microseconds, since SQLite's JSON rounds a fraction.
        last = "SELECT CAST(round(max(at) * 1e6) AS INTEGER) FROM dealings WHERE deal = id AND at <= ?"
        sql = f"SELECT json_group_object(id, ({last})) FROM records WHERE kind = 'deal'"
        times = json.loads(self._db.value(sql, until.timestamp()))
        return {deal: datetime.fromtimestamp(at / 1e6, UTC) for deal, at in times.items() if at is not None}

    def unplaced(self, start: datetime, end: datetime) -> list[Source]:
        """Oldest first. Without chat, most of which concerns no customer."""
        where = "unplaced AND +kind != 'chat' AND at BETWEEN ? AND ? ORDER BY at, number"
        return self._select(where, start.timestamp(), end.timestamp())

    def unplaced_after(self, number: int, *, limit: int) -> list[Source]:
        """In the order of storing."""
        return self._select("+unplaced AND number > ? ORDER BY number LIMIT ?", number, limit)

    def search(self, text: str, *, limit: int, deal: str | None = None, any_word: bool = False) -> list[Source]:
        """Best first. In a large workspace, words that are everywhere give the latest sources that hold them."""
        if not (query := search.query(text, any_word=any_word)):
            return []
        if not (deal or any_word) and (latest := search.latest_if_common(self._db, text, limit=limit)):
            found = "SELECT value AS hit, key AS score FROM json_each(?1)"
            query = json.dumps(latest)
        else:
            # Only the best are looked up in `sources`, with some to spare for those that tie or are outdated.
            found = (
                "SELECT rowid AS hit, bm25(search, 3, 1) AS score FROM search WHERE search MATCH ?1 "
                "AND (?2 IS NULL OR +rowid IN (SELECT source FROM placements WHERE deal = ?2 "
                "UNION SELECT number FROM documents JOIN sources ON sources.id = source WHERE deal = ?2)) "
                f"ORDER BY score LIMIT iif(?3 < 0, -1, ?3 + {_SPARE_HITS})"
            )
        ids = self._db.column(
            f"SELECT id FROM ({found}) CROSS JOIN sources ON number = hit "
            f"WHERE kind != 'document' OR NOT {_IS_OUTDATED} ORDER BY score, at DESC LIMIT ?3",
            *(query, deal, limit),
        )
        return list(filter(None, map(self.get, ids)))

    def _select(self, where: str, *values: object) -> list[Source]:
        bodies = self._db.column(f"SELECT body FROM sources WHERE {where}", *values)
        return [(_lately_read if len(body) < _SHORT else Source.model_validate_json)(body) for body in bodies]
