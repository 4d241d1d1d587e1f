"""Outlook's folders and their mail, followed by one delta link a folder."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from functools import cached_property

from pydantic import AwareDatetime

from connectors.microsoft.drafts import DraftsFolder
from connectors.microsoft.graph import AT_ONCE, PAGE, Graph, Missing, Rejected, instant, properties
from connectors.microsoft.shapes import SIZE, Mail, MailFolder
from connectors.paging import read_cursor
from salesdesk.formats import limits
from salesdesk.ports import CursorExpired
from salesdesk.records.accounts import Folder, FolderRole, Listing, Message, SavedDraft
from salesdesk.records.base import Record
from salesdesk.records.errors import Unreadable

FILTERED_LIMIT = 5000  # a delta with a filter ends after this many messages, and does not say so
_ROLES: dict[str, FolderRole] = {"inbox": "inbox", "sentitems": "sent"}
_OPTIONAL = ("syncissues", "conversationhistory")  # not every mailbox has these
_LEFT_OUT = ("drafts", "outbox", "junkemail", "deleteditems", *_OPTIONAL)
_SELECT = "receivedDateTime,isDraft"


class _Cursor(Record):
    link: str
    since: AwareDatetime
    given: int | None  # entries so far, where the link has a filter


class OutlookMailbox:
    def __init__(self, graph: Graph, drafts: DraftsFolder, closed: threading.Event) -> None:
        self._graph, self._drafts, self._closed = graph, drafts, closed

    def folders(self) -> list[Folder]:
        """A nested one is named by its path, such as Inbox/Customers."""
        return list(self._below(("mailFolders",), ""))

    def listing(self, folder: Folder, *, since: datetime) -> Listing:
        path = ("mailFolders", folder.id, "messages", "delta")
        try:
            mails, link = self._graph.delta(Mail, self._graph.url(*path, select=_SELECT, filter=_after(since)))
            given: int | None = len(mails)
            if len(mails) >= FILTERED_LIMIT // 2:  # a link near its end would soon have to be replaced
                (mails, link), given = self._graph.delta(Mail, self._graph.url(*path, select=_SELECT)), None
        except Missing:
            return Listing(ids=(), cursor="")  # the folder has just been deleted
        return self._listing(folder, mails, _Cursor(link=link, since=since, given=given))

    def changes(self, folder: Folder, cursor: str) -> Listing:
        last = read_cursor(_Cursor, cursor)
        mails, link = self._graph.resume(Mail, last.link)
        given = None if last.given is None else last.given + len(mails)
        # Microsoft does not say whether the limit is for one round or for the link's whole life.
        if given is not None and given >= FILTERED_LIMIT:
            raise CursorExpired
        return self._listing(folder, mails, _Cursor(link=link, since=last.since, given=given))

    def fetch(self, folder: Folder, ids: Sequence[str]) -> Iterator[tuple[str, Message | Unreadable | None]]:
        left_out = {id_ for id_, name in self._well_known.items() if name in _LEFT_OUT}
        wanted, width = list(dict.fromkeys(ids)), AT_ONCE - 1  # one is left free for a draft or the calendar
        with ThreadPoolExecutor(width) as pool:
            for start in range(0, len(wanted), width):
                some = wanted[start : start + width]
                yield from zip(some, pool.map(lambda id_: self._message(id_, left_out), some), strict=True)

    def wait(self, seconds: float) -> bool:
        """Graph tells of news only by calling a public address, which a laptop lacks."""
        self._closed.wait(seconds)
        return False

    def drafts(self) -> list[SavedDraft]:
        return self._drafts.saved()

    def draft_text(self, saved: SavedDraft) -> bytes | None:
        return self._drafts.text(saved)

    @cached_property
    def _well_known(self) -> dict[str, str]:
        """Names by id. A folder's displayed name is in the mailbox's language, and so tells nothing."""
        found = {}
        for name in (*_ROLES, *_LEFT_OUT):
            try:
                found[self._graph.one(MailFolder, self._graph.url("mailFolders", name, select="id")).id] = name
            except Missing:
                if name not in _OPTIONAL:
                    raise
        return found

    def _below(self, path: tuple[str, ...], prefix: str) -> Iterator[Folder]:
        for each in self._graph.every(MailFolder, self._graph.url(*path, top=PAGE)):
            known = self._well_known.get(each.id, "")
            if known in _LEFT_OUT or each.kind.endswith("mailSearchFolder"):
                continue
            name = prefix + (each.display_name or "")
            yield Folder(id=each.id, name=name, role=_ROLES.get(known, "other"))
            if each.child_folder_count:
                with suppress(Missing):
                    yield from self._below(("mailFolders", each.id, "childFolders"), f"{name}/")

    def _listing(self, folder: Folder, mails: Iterable[Mail], cursor: _Cursor) -> Listing:
        # Entries come in no order, so one that says "removed" does not cancel another; `fetch` finds out.
        present = [mail for mail in mails if mail.removed is None]
        dated = [mail for mail in present if mail.received_date_time]
        if undated := {mail.id for mail in present} - {mail.id for mail in dated}:
            # Marking a mail as read gives a bare entry, however old the mail is.
            path = ("mailFolders", folder.id, "messages")
            url = self._graph.url(*path, select=_SELECT, filter=_after(cursor.since), top=PAGE)
            dated += [mail for mail in self._graph.every(Mail, url) if mail.id in undated]
        times = {mail.id: mail.received_date_time or cursor.since for mail in dated if not mail.is_draft}
        earliest = cursor.since.replace(microsecond=0)
        ids = sorted((id_ for id_ in times if times[id_] >= earliest), key=times.__getitem__, reverse=True)
        return Listing(ids=tuple(ids), cursor=cursor.model_dump_json())

    def _message(self, id_: str, left_out: set[str]) -> Message | Unreadable | None:
        url = self._graph.url("messages", id_, select=f"{_SELECT},parentFolderId", expand=properties(SIZE))
        try:
            mail = self._graph.one(Mail, url)
        except Missing:
            return None
        # An immutable id follows its mail into junk and Deleted Items.
        if mail.is_draft or mail.parent_folder_id in left_out:
            return None
        try:
            limits.check_size(int(mail.extended(SIZE) or 0), limits.FILE_BYTES)
            raw = self._graph.call("GET", self._graph.url("messages", id_, "$value")).content
            limits.check_size(len(raw), limits.FILE_BYTES)
        except Missing:
            return None
        except Unreadable as error:
            return error
        except Rejected:  # the mailbox has just answered, so the refusal is of this mail alone
            return Unreadable("microsoft.unconvertible")
        if not mail.received_date_time:
            return Unreadable("microsoft.unconvertible")
        return Message(raw=raw, arrived=mail.received_date_time)


def _after(since: datetime) -> str:
    return f"receivedDateTime ge {instant(since)}"
