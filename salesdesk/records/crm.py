"""What the CRM, the drafts folder and the calendar hold."""

from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import AfterValidator, AwareDatetime, Field, PlainSerializer

from salesdesk.records.base import (
    AccountId,
    ActivityId,
    CompanyId,
    ContactId,
    DealId,
    DraftId,
    HoldId,
    Record,
    Side,
    SourceId,
    TaskId,
)


def spell_amount(amount: Decimal) -> str:
    """The one spelling of an amount, so that equal amounts compare equal as text."""
    return format(amount.normalize(), "f")


Amount = Annotated[Decimal, PlainSerializer(spell_amount, when_used="json")]
LARGEST_AMOUNT = 10**15


def _in_proportion(amount: Decimal) -> Decimal:
    """Refuses 1e400. A stored amount has all its digits written out, so each one that was ever kept still loads."""
    if amount >= LARGEST_AMOUNT and "E" in str(amount):
        raise ValueError("the amount is too large")
    return amount


Dollars = Annotated[Amount, Field(ge=0), AfterValidator(_in_proportion)]  # a price or a limit that the person types


class Stage(StrEnum):
    PROSPECT = "prospect"
    QUALIFIED = "qualified"
    PROPOSAL = "proposal"
    NEGOTIATION = "negotiation"
    WON = "won"
    LOST = "lost"

    @property
    def closed(self) -> bool:
        return self in (Stage.WON, Stage.LOST)

    @property
    def position(self) -> int:
        return list(Stage).index(self)


class Address(Record):
    """A mailbox. `email` is in lower case, and empty where a calendar or a broken header gives only a name."""

    email: str
    name: str = ""

    @property
    def domain(self) -> str:
        return self.email.rpartition("@")[2]


class Company(Record):
    id: CompanyId
    name: str
    domains: tuple[str, ...] = ()  # besides those of its contacts' addresses
    nicknames: tuple[str, ...] = ()
    external_id: str | None = None  # its id in the CRM that it was exported from


class Contact(Record):
    id: ContactId
    name: str
    email: str | None
    other_emails: tuple[str, ...] = ()
    company: CompanyId | None = None
    title: str | None = None
    phone: str | None = None
    external_id: str | None = None

    @property
    def emails(self) -> tuple[str, ...]:
        return (self.email, *self.other_emails) if self.email else self.other_emails


class Deal(Record):
    id: DealId
    name: str
    company: CompanyId | None
    stage: Stage = Stage.PROSPECT
    amount: Amount | None = None
    currency: str
    close_date: date | None = None
    next_step: str | None = None
    resellers: tuple[str, ...] = ()  # addresses or domains that the person has linked to this deal
    external_id: str | None = None


class Task(Record):
    id: TaskId
    deal: DealId | None
    title: str
    due: date | None
    owed_by: Side
    done: bool = False


class Activity(Record):
    """One line of a deal's history. `deal` is empty for a customer who has no deal yet."""

    id: ActivityId
    company: CompanyId
    deal: DealId | None
    source: SourceId
    what: Literal["mail_in", "mail_out", "meeting", "minutes", "document", "logged"]  # the last: by someone, in the CRM
    at: AwareDatetime
    title: str
    summary: str = ""


class Draft(Record):
    id: DraftId
    deal: DealId | None
    source: SourceId
    purpose: Literal["reply", "thanks", "nudge", "asked"]
    sender: Address
    to: tuple[Address, ...]
    cc: tuple[Address, ...] = ()
    subject: str
    body: str
    references: tuple[str, ...] = ()  # Message-IDs without angle brackets; the last is the mail it answers
    attachments: tuple[str, ...] = ()  # names of the files that the person has attached in their mail client
    saved_outside: str = ""  # a digest of its file, once that is no longer what salesdesk wrote
    account: AccountId | None = None  # in whose Drafts folder it is; empty for the workspace's own


class Hold(Record):
    """An agreed meeting on the person's own calendar. It has no guests, since a calendar server would mail them."""

    id: HoldId
    deal: DealId | None
    source: SourceId
    title: str
    start: AwareDatetime
    end: AwareDatetime
    text: str = ""  # names who attends
    account: AccountId | None = None  # on whose calendar it is; empty for the workspace's own
    has_guests: bool = False  # the person has since invited some
