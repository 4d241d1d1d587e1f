"""Drafts as they were last seen: .eml files in the workspace, or copies of those in an account's Drafts folder."""

from datetime import datetime
from hashlib import sha256
from pathlib import Path

from pydantic import JsonValue

from salesdesk.ports import Clock, Mailbox, Readers
from salesdesk.records.accounts import Account, SavedDraft
from salesdesk.records.crm import Draft
from salesdesk.records.errors import Unreadable
from salesdesk.records.proposals import Place
from salesdesk.store import Store
from salesdesk.store.accounts import DraftCopy
from salesdesk.writing.remote import Remote


class DraftFolder:
    """It calls no server. An edit that a mail client has saved counts."""

    def __init__(self, store: Store) -> None:
        self._records = store.records
        self._copies = store.draft_copies
        self._folder = store.home / "drafts"
        self._read: dict[str, tuple[object, Draft]] = {}  # by id: what was parsed, and what came of it

    def path(self, id_: str) -> Path:
        return self._folder / f"{id_}.eml"

    def all(self) -> list[Draft]:
        drafts = [draft for stored in self._records.all(Draft) if (draft := self._as_saved(stored))]
        self._read = {draft.id: self._read[draft.id] for draft in drafts if draft.id in self._read}
        return drafts

    def get(self, id_: str) -> Draft | None:
        stored = self._records.get(Draft, id_)
        return self._as_saved(stored) if stored else None

    def value(self, place: Place) -> JsonValue:
        draft = self.get(place.id)
        if draft and draft == self._records.get(Draft, place.id):
            return self._records.value(place)  # as it was stored, whatever fields a later release has added
        return draft.model_dump(mode="json") if draft else None

    def stamp(self, id_: str) -> object:
        """Cheap to ask, and different once the draft has been saved again or deleted."""
        try:
            status = self.path(id_).stat()
        except OSError:
            return self._copies.get(id_)
        return status.st_mtime_ns, status.st_size

    def _as_saved(self, draft: Draft) -> Draft | None:
        if draft.account:
            copy = self._copies.get(draft.id)
            if not copy or copy.gone_at:
                return None
            return Draft.model_validate_json(copy.edited) if copy.edited else draft
        try:
            data = self.path(draft.id).read_bytes()
        except FileNotFoundError:
            return None
        seen = sha256(data).digest(), draft
        if draft.id not in self._read or self._read[draft.id][0] != seen:
            from salesdesk.formats.mail import read_draft

            self._read[draft.id] = seen, read_draft(data, draft)
        return self._read[draft.id][1]


class DraftReader:
    """Asks the server where a draft is in an account."""

    def __init__(self, store: Store, remote: Remote, clock: Clock) -> None:
        self._store = store
        self._remote = remote
        self._clock = clock

    async def read(self, place: Place) -> JsonValue:
        draft = self._store.records.get(Draft, place.id)
        if draft and (account := self._store.accounts.get(draft.account)):
            # One whose create has failed is not there until the next create, which looks for it first.
            being_written = any(entry.place == place for entry in self._store.ledger.unsettled())
            if being_written or self._store.draft_copies.get(draft.id):
                await self.look(account, [draft])
        return DraftFolder(self._store).value(place)  # one that lasted would keep every draft that it has parsed

    async def look(self, account: Account, drafts: list[Draft]) -> list[SavedDraft]:
        """Brings the copies of these drafts up to date. Gives all that the Drafts folder holds."""
        copies = self._store.draft_copies
        before = {draft.id: copies.get(draft.id) for draft in drafts}
        now = self._clock()

        def ask(readers: Readers) -> tuple[list[SavedDraft], list[DraftCopy | None]]:
            assert readers.mailbox
            saved = readers.mailbox.drafts()
            return saved, [_seen(draft, before[draft.id], saved, readers.mailbox, now) for draft in drafts]

        saved, seen = await self._remote.read(account, ask)
        for draft, copy in zip(drafts, seen, strict=True):
            # A write that came between knows better than this look.
            if copy and copy != before[draft.id] == copies.get(draft.id) and self._store.records.holds(draft.id):
                copies.save(draft.id, copy)
        return saved


def _seen(
    draft: Draft, last: DraftCopy | None, saved: list[SavedDraft], mailbox: Mailbox, now: datetime
) -> DraftCopy | None:
    from salesdesk.formats.mail import read_draft

    found = [each for each in saved if each.key == draft.id]
    if last:  # a mail client that saves it again may drop the marker, and with IMAP the id too
        found += [each for each in saved if each.id == last.remote_id]
        found += [each for each in saved if not each.key and each.answers and each.answers in draft.references[-1:]]
    if found and last and not last.gone_at and (found[0].id, found[0].version) == last[:2]:
        return last
    try:
        raw = mailbox.draft_text(found[0]) if found else None
    except Unreadable:
        raw = b""
    if raw is None:
        return last and last._replace(gone_at=last.gone_at or now.timestamp())
    now_saved = read_draft(raw, draft)
    # Servers encode a new draft their own way, so at first only its words are compared. After that, any save counts.
    as_written = (found[0].id, found[0].version) == last[:2] and not last.edited if last else _is_same(now_saved, draft)
    edited = now_saved.model_copy(update={"saved_outside": now_saved.saved_outside or found[0].version})
    return DraftCopy(found[0].id, found[0].version, None if as_written and raw else edited.model_dump_json())


def _is_same(saved: Draft, written: Draft) -> bool:
    def words(draft: Draft) -> object:
        people = [sorted(address.email for address in each) for each in (draft.to, draft.cc)]
        return people, draft.subject.split(), "".join(draft.body.split()), draft.attachments

    return words(saved) == words(written)
