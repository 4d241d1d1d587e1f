"""Gmail as two folders: what was sent, and all that was received, archived or not."""

import base64
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

from connectors.google.api import Api
from connectors.google.drafts import find_draft
from connectors.google.refusals import Rejected
from connectors.google.replies import History, Mail, MailDraft, MailDrafts, MailProfile, Mails
from salesdesk.formats import limits
from salesdesk.formats.mail.headers import message_ids
from salesdesk.ports import CursorExpired
from salesdesk.records.accounts import Folder, Listing, Message, SavedDraft
from salesdesk.records.errors import Unavailable, Unreadable

SENT = Folder(id="sent", name="Sent", role="sent")
RECEIVED = Folder(id="received", name="Inbox", role="inbox")
LOOK_EVERY = 10.0  # seconds; Gmail pushes only through Cloud Pub/Sub
_NEVER_READ = frozenset({"SPAM", "TRASH", "DRAFT", "CHAT"})
_SEARCH = {"sent": "in:sent", "received": "-in:sent"}
_PAGE = 500
_STRIKES = 3
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Gmail:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._drafts: dict[tuple[str, str], SavedDraft] = {}
        self._strikes: Counter[str] = Counter()
        self._watched, self._next_look = "", 0.0

    def folders(self) -> list[Folder]:
        return [SENT, RECEIVED]

    def listing(self, folder: Folder, *, since: datetime) -> Listing:
        cursor = self._present()  # first, so that mail which arrives meanwhile is among the changes
        after = max(0, int(since.timestamp()) - 1)
        ids = self._search(f"{_SEARCH[folder.id]} -in:drafts -in:chats -in:scheduled after:{after}")
        return Listing(ids=ids, cursor=cursor)

    def changes(self, folder: Folder, cursor: str) -> Listing:
        try:
            pages = list(
                self._api.pages(
                    "gmail.users.history.list",
                    History,
                    userId="me",
                    startHistoryId=cursor,
                    historyTypes=["messageAdded", "labelAdded", "labelRemoved"],
                    labelId="SENT" if folder.role == "sent" else None,
                    maxResults=_PAGE,
                )
            )
        except Rejected as error:
            if error.status == 404:
                raise CursorExpired from error
            raise
        # History need not give a message's labels. One without any is taken, and `fetch` has the last word.
        ids = [mail.id for page in pages for mail in _moved(page) if not mail.label_ids or _is_in(folder, mail)]
        if ids and folder.role != "sent":
            # No documented label marks mail that waits to be sent later, so it would pass for archived mail.
            waiting = self._search("in:scheduled")
            ids = [id_ for id_ in ids if id_ not in waiting]
        return Listing(ids=tuple(dict.fromkeys(reversed(ids))), cursor=pages[-1].history_id)

    def fetch(self, folder: Folder, ids: Sequence[str]) -> Iterator[tuple[str, Message | Unreadable | None]]:
        # One search costs less than asking for each message's size.
        too_large = self._search(f"larger:{limits.FILE_BYTES}") if ids else ()
        for id_ in dict.fromkeys(ids):
            found: Message | Unreadable | None
            try:
                found = _too_large() if id_ in too_large else self._message(folder, id_)
            except Unreadable as refusal:
                found = refusal
            yield id_, found

    def wait(self, seconds: float) -> bool:
        end = time.monotonic() + seconds
        while True:
            if time.monotonic() >= self._next_look and self._has_news():
                return True
            pause = min(end, self._next_look) - time.monotonic()
            if self._api.closed.wait(max(0, pause)) or time.monotonic() >= end:
                return False

    def drafts(self) -> list[SavedDraft]:
        """One call for each 500, and one more for each that was saved since the last time."""
        pages = self._api.pages("gmail.users.drafts.list", MailDrafts, userId="me", maxResults=_PAGE)
        known, present = self._drafts, {}
        for key in [(draft.id, draft.message.id) for page in pages for draft in page.drafts]:
            if key not in known and (draft := find_draft(self._api, key[0], "metadata")):
                known[key] = _saved(draft)  # at once, so that a failure further on does not waste this call
            if key in known:
                present[key] = known[key]
        self._drafts = dict(present)
        return list(present.values())

    def draft_text(self, saved: SavedDraft) -> bytes | None:
        draft = find_draft(self._api, saved.id, "raw")
        return _bytes(draft.message) if draft else None

    def _present(self) -> str:
        return self._api.call("gmail.users.getProfile", MailProfile, userId="me").history_id

    def _search(self, query: str) -> tuple[str, ...]:
        pages = self._api.pages("gmail.users.messages.list", Mails, userId="me", q=query, maxResults=_PAGE)
        return tuple(dict.fromkeys(mail.id for page in pages for mail in page.messages))

    def _message(self, folder: Folder, id_: str) -> Message | None:
        try:
            mail = self._api.find("gmail.users.messages.get", Mail, userId="me", id=id_, format="raw")
        except Unavailable as error:
            if error.note.key not in ("accounts.outage", "accounts.server_refused"):
                raise
            # A message that fails sync after sync while the mailbox answers must not hold up the rest for ever.
            self._present()
            self._strikes[id_] += 1
            if self._strikes[id_] < _STRIKES:
                raise
            raise Unreadable("google.message_withheld") from error
        if not mail or not _is_in(folder, mail):
            return None
        return Message(raw=_bytes(mail), arrived=_EPOCH + timedelta(milliseconds=mail.internal_date))

    def _has_news(self) -> bool:
        self._next_look = time.monotonic() + LOOK_EVERY
        try:
            news = self.changes(RECEIVED, self._watched) if self._watched else Listing(ids=(), cursor=self._present())
        except CursorExpired:
            self._watched = ""
            return True
        self._watched = news.cursor
        return bool(news.ids)


def _moved(page: History) -> Iterator[Mail]:
    """Mail that is new, was sent, or was taken out of spam or the trash; oldest first."""
    for record in page.history:
        yield from (each.message for each in record.messages_added)
        yield from (each.message for each in record.labels_added if "SENT" in each.label_ids)
        yield from (each.message for each in record.labels_removed if each.label_ids & _NEVER_READ)


def _is_in(folder: Folder, mail: Mail) -> bool:
    return not mail.label_ids & _NEVER_READ and ("SENT" in mail.label_ids) == (folder.role == "sent")


def _bytes(mail: Mail) -> bytes:
    try:
        raw = base64.urlsafe_b64decode(mail.raw + "=" * (-len(mail.raw) % 4))
    except ValueError as error:
        raise Unreadable("google.message_withheld") from error
    if not raw:
        raise Unreadable("google.message_withheld")
    limits.check_size(len(raw), limits.FILE_BYTES)
    return raw


def _too_large() -> Unreadable:
    return Unreadable("files.too_large", megabytes=limits.FILE_BYTES // limits.MEGABYTE)


def _saved(draft: MailDraft) -> SavedDraft:
    """A draft has no ETag, but each save puts a new message inside it."""
    mail = draft.message
    answers = next(iter(message_ids(mail.header("in-reply-to"))), None)
    return SavedDraft(id=draft.id, version=mail.id, key=mail.header("x-salesdesk-draft") or None, answers=answers)
