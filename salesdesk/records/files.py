"""What files hold, before anything is known of whom they concern."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field

from salesdesk.records.base import Note, Record
from salesdesk.records.crm import Address, Amount, Stage


class Attachment(Record):
    """An attached or linked file: its text, or why it could not be opened."""

    name: str
    text: str = ""
    unread: Note | None = None


class Forwarded(Record):
    """The mail inside a forward."""

    sender: Address | None
    to: tuple[Address, ...] = ()
    cc: tuple[Address, ...] = ()
    subject: str = ""
    date: AwareDatetime | None = None
    text: str


class Mail(Record):
    kind: Literal["mail"] = "mail"
    message_id: str | None  # without angle brackets
    references: tuple[str, ...] = ()  # oldest first; In-Reply-To is the last
    sender: Address
    to: tuple[Address, ...] = ()
    cc: tuple[Address, ...] = ()
    reply_to: tuple[Address, ...] = ()
    title: str
    date: AwareDatetime | None
    text: str  # the new text with its signature: no quoted history, but answers between quoted lines
    quoted: str = ""
    forwarded: Forwarded | None = None
    attachments: tuple[Attachment, ...] = ()
    automatic: bool = False  # an auto-reply, a bounce or bulk mail
    authentication_failed: bool = False  # missing authentication headers are no failure
    invitation: bool = False  # it carries a calendar entry
    draft: bool = False  # never sent, as our own drafts are; no evidence


class Turn(Record):
    """A stretch of the minutes' text that one named person spoke."""

    speaker: str
    start: int
    end: int


class Minutes(Record):
    kind: Literal["minutes"] = "minutes"
    title: str
    file_name: str
    date: AwareDatetime  # the one they state, else the file's modification time
    text: str
    turns: tuple[Turn, ...] = ()
    spoken: bool = False  # a transcript, not notes that someone wrote
    jotted: bool = False  # a line that the person typed into salesdesk, as after a call

    @property
    def speakers(self) -> list[str]:
        """Each once, in the order in which they first spoke."""
        return list(dict.fromkeys(turn.speaker for turn in self.turns))


class Event(Record):
    """One occurrence. An all-day one runs from midnight to midnight in the person's zone."""

    kind: Literal["event"] = "event"
    uid: str
    occurrence: str  # its original start in UTC, which survives a move; empty if the event does not recur
    sequence: int = 0
    title: str
    start: AwareDatetime
    end: AwareDatetime
    all_day: bool = False
    people: tuple[Address, ...] = ()  # the organiser first
    free: bool = False  # it does not block the time
    location: str = ""
    text: str = ""


class Series(Record):
    """All that a calendar file says of one UID."""

    kind: Literal["series"] = "series"
    uid: str
    sequence: int = 0
    events: tuple[Event, ...]
    whole: bool = True  # false if the file only moves or cancels single occurrences
    cancelled: tuple[str, ...] = ()  # occurrences, where the file is not the whole series


class Document(Record):
    kind: Literal["document"] = "document"
    title: str
    file_name: str
    date: AwareDatetime
    text: str


class Instruction(Record):
    """A sentence that asked for changes. It is their evidence, and is never read for claims."""

    kind: Literal["instruction"] = "instruction"
    title: str
    date: AwareDatetime
    text: str
    pointed: str = ""  # the words that were selected, with their paragraph
    assistant: str = ""  # the other assistant whose words these are; empty for the person's own


Audience = Literal["public", "private", "direct"]  # who may read a chat: the whole team, or only its members


class ChatUser(Record):
    id: str  # the service's own, which is the same in every colleague's workspace
    name: str = ""
    email: str | None = None  # in lower case
    outsider: bool = False  # a guest, or a member of another organisation


class Chat(Record):
    """One message of a team's chat. Its channel and `ts` name it, whether an account or an export brought it."""

    kind: Literal["chat"] = "chat"
    team: str = ""
    channel: str
    channel_name: str  # without the #; of a direct conversation, the people in it
    audience: Audience = "public"
    shared: bool = False  # people from another organisation are in the channel
    between: tuple[ChatUser, ...] = ()  # the people in a direct conversation, where an export names them
    ts: str  # seconds since 1970 as the service writes them, such as 1700000000.000200
    thread_ts: str | None = None  # of a reply: its parent's `ts`
    author: ChatUser
    title: str
    date: AwareDatetime
    text: str  # plain text, never markup
    mentioned: tuple[ChatUser, ...] = ()
    edited_ts: str | None = None  # of the last edit
    deleted: bool = False  # it then has no text

    @property
    def edited(self) -> bool:
        return self.edited_ts is not None

    def without_text(self) -> "Chat":
        return self.model_copy(update={"text": "", "mentioned": ()})


class Stretch(Record):
    """Says which messages a channel holds from one `ts` to another, both included: any other there was deleted."""

    kind: Literal["stretch"] = "stretch"
    channel: str
    oldest: str
    latest: str
    present: frozenset[str] = frozenset()  # each one's `ts`
    replies: bool = True  # false if it was read without them
    thread_ts: str | None = None  # it speaks of this thread alone

    def lacks(self, chat: Chat) -> bool:
        is_within = Decimal(self.oldest) <= Decimal(chat.ts) <= Decimal(self.latest)
        return is_within and (self.replies or not chat.thread_ts) and chat.ts not in self.present


class Row(Record):
    """A row of a CRM export. Columns that the file lacks stay out of `model_fields_set`; an empty cell is None."""

    line: int
    name: str
    external_id: str | None = None


class CompanyRow(Row):
    kind: Literal["company"] = "company"
    domains: tuple[str, ...] = ()
    nicknames: tuple[str, ...] = ()


class ContactRow(Row):
    kind: Literal["contact"] = "contact"
    email: str | None = None
    other_emails: tuple[str, ...] = ()
    company: str | None = None
    company_external_id: str | None = None
    title: str | None = None
    phone: str | None = None


class DealRow(Row):
    kind: Literal["deal"] = "deal"
    company: str | None = None
    company_external_id: str | None = None
    stage: Stage | None = None
    amount: Amount | None = None
    currency: str | None = None
    close_date: date | None = None
    next_step: str | None = None


Content = Annotated[Mail | Minutes | Event | Document | Instruction | Chat, Field(discriminator="kind")]
CrmRow = Annotated[CompanyRow | ContactRow | DealRow, Field(discriminator="kind")]
