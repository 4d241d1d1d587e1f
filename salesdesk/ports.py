"""What the core needs from outside. A port that can write is split in two, and only `writing` holds the writer.

An account's ports block, and are called on worker threads, at times on two at once. Any of their methods may raise
`SignInNeeded` or `Unavailable`, and turns every error of its vendor's into some `Problem`.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple, Protocol

from pydantic import JsonValue

from salesdesk.records.accounts import (
    Account,
    Channel,
    ChatPage,
    Folder,
    Listing,
    Message,
    SavedDraft,
    SavedHold,
    Service,
    Transcript,
)
from salesdesk.records.away import Reminder
from salesdesk.records.base import Language
from salesdesk.records.crm import Draft, Hold
from salesdesk.records.errors import Unreadable
from salesdesk.records.files import Event
from salesdesk.records.models import LanguageModel, Prompt, Reply
from salesdesk.records.profile import Profile
from salesdesk.records.proposals import Place
from salesdesk.records.tables import Page, Row, Schema, Selection, Value

Clock = Callable[[], datetime]


class Conflict(Exception):
    """The place no longer holds the value that was seen, so nothing was written. It may carry a `Note` on why."""


class CursorExpired(Exception):
    """The server no longer knows the cursor, so everything must be listed again."""


class Reader(Protocol):
    async def read(self, place: Place) -> JsonValue:
        """A field's value or a whole record, as the target shows it now; None where there is none."""


class Writer(Protocol):
    async def write(self, place: Place, value: JsonValue, *, seen: JsonValue) -> None:
        """Puts the value there; None deletes a record. Raises `Conflict` unless the place still holds `seen`."""


class Mailbox(Protocol):
    """Reading marks nothing as read."""

    def folders(self) -> list[Folder]:
        """All that may hold sent or received mail: never drafts, the outbox, junk or deleted mail."""

    def listing(self, folder: Folder, *, since: datetime) -> Listing:
        """Every message that has arrived since then. It may hold some of the day before."""

    def changes(self, folder: Folder, cursor: str) -> Listing:
        """What has entered the folder since the cursor; repeats do no harm. Raises `CursorExpired`."""

    def fetch(self, folder: Folder, ids: Sequence[str]) -> Iterator[tuple[str, Message | Unreadable | None]]:
        """Each id once, with its message, with why that alone cannot be had, or with None if it is gone."""

    def wait(self, seconds: float) -> bool:
        """Whether the inbox has had news since the last call, waiting that long at most. False if it cannot tell."""

    def drafts(self) -> list[SavedDraft]:
        """All that are in the Drafts folder."""

    def draft_text(self, saved: SavedDraft) -> bytes | None:
        """The whole draft as RFC 5322 has it, or None if it is gone."""


class DraftBox(Protocol):
    def create_draft(self, draft: Draft) -> None:
        """In the thread of the mail that it answers, marked with its id. What may have landed is not sent again."""

    def delete_draft(self, saved: SavedDraft) -> None:
        """Raises `Conflict` if it has been saved again, sent or deleted since."""


class Calendar(Protocol):
    def changed(self, cursor: str | None, *, start: datetime, end: datetime) -> tuple[bool, str]:
        """Whether any entry may have changed since the cursor, and the next one. Raises `CursorExpired`."""

    def events(self, *, start: datetime, end: datetime, me: Profile) -> list[Event | Unreadable]:
        """Every occurrence in that time, in the person's zone, but for cancelled and declined ones.

        Our own reminders are left out too, as are our holds unless they have gained guests.
        """

    def hold(self, id_: str) -> SavedHold | None:
        """The entry that was made from the `Hold` or `Reminder` of this id, as it now stands."""


class HoldBook(Protocol):
    def create_hold(self, hold: Hold | Reminder) -> None:
        """With no guests. Repeating it leaves one entry, and one that was deleted can be made again.

        A hold is busy. A reminder is private and free, with an alarm at its start.
        """

    def replace_hold(self, hold: Reminder, *, version: str) -> None:
        """In place. Raises `Conflict` as `delete_hold` does."""

    def delete_hold(self, id_: str, *, version: str) -> None:
        """Raises `Conflict` if it has changed since, or has guests, whom the server would mail."""


class Transcripts(Protocol):
    def listing(self, *, since: datetime) -> list[str]:
        """The ids of the finished transcripts of the person's meetings since then, newest first."""

    def fetch(self, id_: str) -> Transcript | None:
        """None if it is gone."""


class ChatHistory(Protocol):
    """It has no writer. A page is None once its channel is out of the person's sight."""

    def channels(self, *, direct: bool) -> list[Channel]:
        """Those that the person is in, and if asked their direct conversations."""

    def messages(self, channel: Channel, *, oldest: str, latest: str | None, cursor: str | None) -> ChatPage | None:
        """Between two `ts`, newest first, without replies. Raises `CursorExpired`."""

    def replies(self, channel: Channel, ts: str, *, oldest: str | None, cursor: str | None) -> ChatPage | None:
        """A message and its replies, oldest first; none if it is gone. Raises `CursorExpired`."""


class Crm(Protocol):
    """Any method may raise `Declined`, with the CRM's own reason."""

    def schema(self) -> Schema:
        """The tables that could hold companies, contacts, deals, tasks or activities, as this person may use them."""

    def changes(self, of: Selection, cursor: str | None, *, since: datetime | None) -> Page:
        """Rows made or changed since the cursor; repeats do no harm. Where there are none, it costs one call.

        With no cursor it lists every row, or those changed since `since`. Raises `CursorExpired`.
        """

    def row(self, of: Selection, id_: str) -> Row | None:
        """As it stands this moment. None if it is deleted; the survivor, with its other id, if it was merged."""

    def find(self, of: Selection, values: Mapping[str, str]) -> list[Row]:
        """Every row that holds exactly these values, oldest first. An address may differ in letter case."""

    def additions(self, of: Selection, made: Row) -> list[str]:
        """What people have added to a row since it stood so, in words: related records, comments, other fields."""


class CrmWriter(Protocol):
    """A write that may have landed is never sent again. `Declined` means that nothing was written."""

    def create(self, of: Selection, values: Mapping[str, Value]) -> str:
        """Gives the new row's id. Raises `Conflict` if a unique value is taken."""

    def update(self, of: Selection, seen: Row, values: Mapping[str, Value]) -> None:
        """Only these fields. Raises `Conflict` if the row has changed or gone since, where the CRM can tell."""

    def settle(self, of: Selection, seen: Row, values: Mapping[str, Value]) -> None:
        """Follows each `update` until it has returned once, after a lost reply or a restart too.

        Where an update cannot be conditional, it puts back a person's value that slipped in and was overwritten.
        """

    def delete(self, of: Selection, seen: Row) -> None:
        """Raises `Conflict` if the row has changed since. One that is gone already is no error."""


class Readers(NamedTuple):
    mailbox: Mailbox | None = None
    calendar: Calendar | None = None
    transcripts: Transcripts | None = None
    crm: Crm | None = None

    @property
    def chat(self) -> ChatHistory | None:
        """Not a fifth field, since connectors in other packages may unpack this tuple into four names."""
        return None


class ChatReaders(Readers):
    _chat: ChatHistory

    @classmethod
    def of(cls, chat: ChatHistory) -> Readers:
        readers = cls()
        readers._chat = chat
        return readers

    @property
    def chat(self) -> ChatHistory:
        return self._chat


class Writers(NamedTuple):
    drafts: DraftBox | None = None
    holds: HoldBook | None = None
    crm: CrmWriter | None = None


class Models(Protocol):
    """The way to every language model. Its methods block. With `local_only`, nothing leaves this computer."""

    def register(self, model: LanguageModel, *, key: str | None, local_only: bool) -> tuple[LanguageModel, list[Reply]]:
        """Finds out its wire format and abilities by real calls, and only then keeps the key. Raises `Problem`."""

    def ask(self, model: LanguageModel, prompt: Prompt, *, local_only: bool) -> Reply:
        """Raises nothing: a failure is the reply's `problem`."""

    def is_local(self, model: LanguageModel) -> bool: ...

    def forget(self, model: LanguageModel) -> None:
        """Deletes its key."""

    def close(self) -> None:
        """Ends the calls that are under way."""


class Speech(Protocol):
    """Speech to text on this computer. Its methods block, and may raise `Problem`."""

    @property
    def installed(self) -> bool: ...

    @property
    def has_model(self) -> bool: ...

    @property
    def download_bytes(self) -> int: ...

    def download(self, progress: Callable[[int, int], object]) -> None:
        """Tells how many bytes have come, of how many, and stops if that raises."""

    def transcribe(self, samples: bytes, *, rate: int, language: Language, names: Sequence[str]) -> str:
        """`samples` are 16-bit and mono. `names` may be said, the likeliest first."""


class Secret(Protocol):
    """One account's password or tokens, of any length."""

    def get(self) -> str | None: ...

    def set(self, value: str) -> None: ...


class Services(Protocol):
    """The connectors, as all but `writing` see them."""

    def sign_in(
        self,
        account: Account,
        *,
        password: str | None,
        open_browser: Callable[[str], object],
        named: Callable[[Account], Account],
    ) -> Account:
        """Makes a real call, and only then keeps the secret. Gives the account with its user and what was granted.

        `named` gives it its id once the server has said whose it is, or raises.
        """

    def consent(self, service: Service, options: Mapping[str, str]) -> tuple[list[str], str]:
        """The permissions that signing in asks for, and where an administrator approves them. Makes no call.

        Only for a service with a browser sign-in. Without a `client_id` there is nothing to approve, and no link.
        """

    def added_crms(self) -> list[str]:
        """The kinds of account that other packages offer, through the entry point `salesdesk.connectors`."""

    def has_keyring(self) -> bool:
        """A locked one counts."""

    def readers(self, account: Account) -> Readers:
        """Makes no call."""

    def sign_out(self, account: Account) -> None:
        """Closes its connections and deletes its secret."""

    def close(self) -> None: ...
