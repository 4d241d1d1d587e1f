"""Case files: a seller, and for each case a customer, the CRM's state, some messages and the labels."""

import re
import tomllib
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from email.errors import MessageError
from email.message import EmailMessage
from email.policy import SMTP
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, AwareDatetime, Field, Strict, ValidationError, field_validator, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError

from salesdesk.formats.limits import MEGABYTE, read_bytes
from salesdesk.formats.saving import is_device_name
from salesdesk.formats.text import decode
from salesdesk.records.base import Language, Record
from salesdesk.records.crm import Stage
from salesdesk.records.errors import Problem, Unreadable
from salesdesk.words import Words

LARGEST_FILE = 5 * MEGABYTE
Judged = Literal["amount", "close_date", "stage", "contact", "task"]
How = Literal["applied", "asked", "optional"]

_FILE_NAME = re.compile(r'[^\x00-\x1f/\\:*?"<>|.][^\x00-\x1f/\\:*?"<>|]*\.(?:md|txt|vtt)', re.I)
_ADDRESS = r"^[^@\s]+@[^@\s]+$"
_SHOWN = 80  # characters of a bad value
_LIBRARY_CAUSES = {
    "missing": "missing",
    "too_short": "missing",
    "extra_forbidden": "unknown",
    "timezone_aware": "moment",
    "datetime_type": "moment",
    "date_type": "day",
}


def _fault(cause: str, value: object = "") -> PydanticCustomError:
    return PydanticCustomError("case", "{cause}", {"cause": cause, "value": value})


def _in_our_time(day: date) -> date:
    if not 1971 < day.year < 2999:
        raise _fault("value", day)
    return day


Day = Annotated[date, Strict(), AfterValidator(_in_our_time)]
Moment = Annotated[AwareDatetime, Strict(), AfterValidator(_in_our_time)]
Name = Annotated[str, Field(pattern=r"\S")]
Money = Annotated[Decimal, Field(ge=0, lt=10**15, decimal_places=4)]


class Seller(Record):
    name: Name
    email: str = Field(pattern=_ADDRESS)
    timezone: str
    language: Language

    @field_validator("timezone")
    @classmethod
    def _is_known(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            raise _fault("value", name) from None
        return name


class CaseContact(Record):
    name: Name
    email: str = Field(pattern=_ADDRESS)


class CaseDeal(Record):
    name: Name
    stage: Stage
    amount: Money | None = None
    currency: str = Field(pattern="^[A-Z]{3}$")
    close_date: Day | None = None


class Label(Record):
    field: Judged
    value: Day | Money | str | None = None
    how: How
    deal: int = Field(default=0, ge=0)

    @model_validator(mode="after")
    def _fits_its_field(self) -> Self:
        if self.value is None:
            if self.how == "applied":
                raise _fault("needs_value")
            return self
        try:
            match self.field:
                case "amount":
                    fits = 0 <= Decimal(str(self.value)) < 10**15
                case "stage":
                    fits = bool(Stage(str(self.value).lower()))
                case "contact":
                    fits = bool(re.match(_ADDRESS, str(self.value)))
                case _:
                    fits = str(date.fromisoformat(str(self.value))) == str(self.value)
        except (ValueError, ArithmeticError):
            fits = False
        if not fits:
            raise _fault("value", self.value)
        return self


class CaseMail(Record):
    sender: Name = Field(alias="from")
    to: str
    cc: str | None = None
    subject: str
    date: Moment
    arrives: Day | None = None
    headers: dict[str, str] = {}
    body: str

    @model_validator(mode="after")
    def _can_be_mailed(self) -> Self:
        try:
            self.as_eml(0, 0)
        except (ValueError, TypeError, LookupError, AttributeError, MessageError):
            raise _fault("header") from None
        return self

    def as_eml(self, thread: int, number: int) -> bytes:
        """A subject that starts with "Re:" answers the message before it."""
        message = EmailMessage(SMTP.clone(max_line_length=998))
        own = {"from": self.sender, "to": self.to, "cc": self.cc, "subject": self.subject, "date": self.date}
        headers = {name: value for name, value in own.items() if value is not None}
        headers["Message-ID"] = f"<{thread}.{number}@mail.example>"
        if number and self.subject.lower().startswith("re:"):
            headers["In-Reply-To"] = headers["References"] = f"<{thread}.{number - 1}@mail.example>"
        for name, value in (headers | self.headers).items():
            message[name] = value
        message.set_content(self.body)
        return bytes(message)


class CaseMinutes(Record):
    file: str
    date: Moment
    arrives: Day | None = None
    text: Name

    @field_validator("file")
    @classmethod
    def _stays_in_its_folder(cls, name: str) -> str:
        """On every system, since a file of cases is passed around."""
        if not _FILE_NAME.fullmatch(name) or is_device_name(name) or len(name.encode()) > 200:
            raise _fault("file_name", name)
        return name


class Case(Record):
    id: Name
    tags: tuple[str, ...] = ()
    why: str = ""
    company: Name
    contacts: tuple[CaseContact, ...] = ()
    deals: tuple[CaseDeal, ...] = Field(min_length=1)
    expect: tuple[Label, ...]
    mail: tuple[CaseMail, ...] = ()
    minutes: tuple[CaseMinutes, ...] = ()

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        if not self.messages:
            raise _fault("no_message")
        if label := next((label for label in self.expect if label.deal >= len(self.deals)), None):
            raise _fault("no_deal", label.deal)
        _check_unique(deal.name for deal in self.deals)
        _check_unique(each.file for each in self.minutes)
        return self

    @property
    def messages(self) -> tuple[CaseMail | CaseMinutes, ...]:
        return (*self.mail, *self.minutes)


class Book(Record):
    """One file's cases, which share a workspace."""

    name: str
    seller: Seller
    cases: tuple[Case, ...] = Field(alias="case", min_length=1)

    @model_validator(mode="after")
    def _keeps_cases_apart(self) -> Self:
        _check_unique(case.id for case in self.cases)
        _check_unique(case.company for case in self.cases)
        return self

    def having(self, cases: Iterable[Case]) -> Self:
        return self.model_copy(update={"cases": tuple(cases)})

    def only(self, tag: str | None) -> Self:
        """The cases with this tag or id, which may be none."""
        return self.having(case for case in self.cases if tag in (None, case.id, *case.tags))


def read_book(path: Path, words: Words) -> Book:
    """Raises a `Problem` that names the file, the case and the cause."""
    try:
        raw = tomllib.loads(decode(read_bytes(path, LARGEST_FILE)))
    except Unreadable as problem:
        raise Problem("evaluation.bad_file", file=str(path), cause=words.note(problem.note)) from problem
    except (ValueError, RecursionError) as error:
        raise Problem("evaluation.not_toml", file=str(path), cause=str(error)) from error
    try:
        return Book.model_validate(raw | {"name": path.name})
    except ValidationError as error:
        raise _problem(error.errors()[0], raw, path, words) from None


def _check_unique(names: Iterable[str]) -> None:
    seen = set()
    for name in names:
        if (key := name.strip().casefold()) in seen:
            raise _fault("twice", name)
        seen.add(key)


def _problem(error: ErrorDetails, raw: dict[str, Any], path: Path, words: Words) -> Problem:
    steps, case = list(error["loc"]), None
    if steps[:1] == ["case"] and len(steps) > 1 and isinstance(number := steps[1], int):
        id_ = table.get("id") if isinstance(table := raw["case"][number], dict) else None
        case, steps = str(id_ or f"#{number + 1}")[:_SHOWN], steps[2:]
    context = error.get("ctx", {}) if error["type"] == "case" else {}
    kind = context.get("cause") or _LIBRARY_CAUSES.get(error["type"], "value")
    if "value" in steps:  # what follows names a member of the union
        steps, kind = steps[: steps.index("value") + 1], "value"
    field = "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in steps).lstrip(".")
    value = str(context.get("value", error["input"]))[:_SHOWN]
    cause = words(f"evaluation.cause.{kind}", field=field or "case", value=value)
    if case is None:
        return Problem("evaluation.bad_file", file=str(path), cause=cause)
    return Problem("evaluation.bad_case", file=str(path), case=case, cause=cause)
