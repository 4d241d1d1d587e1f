"""Finding chat messages among the sources: by thread, by channel and by deal."""

from salesdesk.records.files import Chat
from salesdesk.records.sources import Source
from salesdesk.store.database import Database


def thread_name(channel: str, ts: str) -> str:
    return f"chat:{channel}:{ts}"


def thread_of(chat: Chat) -> str:
    return thread_name(chat.channel, chat.thread_ts or chat.ts)


class Chats:
    def __init__(self, db: Database) -> None:
        self._db = db

    def thread(self, channel: str, ts: str) -> list[Source]:
        """The message with this `ts` and its replies, oldest first."""
        return self._select("thread = ? ORDER BY at, number", thread_name(channel, ts))

    def between(self, channel: str, oldest: float, latest: float) -> list[Source]:
        """A channel's messages and replies that were written in that time, in seconds since 1970."""
        where = "kind = 'chat' AND at BETWEEN ? AND ? AND thread BETWEEN ? AND ? ORDER BY at"
        return self._select(where, oldest, latest, thread_name(channel, ""), thread_name(channel, "~"))

    def of_deal(self, deal: str, *, limit: int = -1) -> list[Source]:
        """Those that have their text, newest first."""
        where = "number IN (SELECT source FROM placements WHERE deal = ?) AND +kind = 'chat'"
        return self._select(f"{where} AND json_extract(body, '$.body_kept') ORDER BY at DESC LIMIT ?", deal, limit)

    def placed_without_text(self) -> list[Source]:
        """Those that turned out to concern a customer only after their text was dropped."""
        lacking = "NOT json_extract(body, '$.body_kept') AND NOT json_extract(body, '$.content.deleted')"
        return self._select(
            f"kind = 'chat' AND NOT unplaced AND json_array_length(body, '$.placement.parts') AND {lacking}"
        )

    def _select(self, where: str, *values: object) -> list[Source]:
        bodies = self._db.column(f"SELECT body FROM sources WHERE {where}", *values)
        return [Source.model_validate_json(body) for body in bodies]
