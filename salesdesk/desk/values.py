"""Values as a person types them, checked and spelled as the CRM stores them."""

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import TypeVar

from pydantic import JsonValue

from salesdesk.records.crm import LARGEST_AMOUNT, Hold, Stage, spell_amount
from salesdesk.records.errors import WrongCall
from salesdesk.records.lessons import LONGEST_ADVICE
from salesdesk.records.proposals import Stored

R = TypeVar("R", bound=Stored)

_REQUIRED = ("name", "title", "stage", "currency", "owed_by", "body", "done")
_ADDRESS = re.compile(r"[^@\s<>,;]+@[^@\s<>,;.]+(?:\.[^@\s<>,;.]+)+")
_DOMAIN = re.compile(r"[^@\s<>,;./]+(?:\.[^@\s<>,;./]+)+")


def edited(record: R, typed: Mapping[str, str], *, fields: tuple[str, ...]) -> R:
    """The record with the typed values in it. Raises `WrongCall` for another field or a value it cannot hold."""
    values = record.model_dump(mode="json")
    for field, text in typed.items():
        if field not in fields:
            raise WrongCall("values.unknown_field", field=field, fields=", ".join(fields))
        optional = field == "title" and "email" in values
        if not text.strip() and field in _REQUIRED and not optional:
            raise WrongCall("values.required", field=field)
        if field == "advice" and not 0 < len(text.strip()) <= LONGEST_ADVICE:
            raise WrongCall("playbook.advice_needed", limit=LONGEST_ADVICE)
        values[field] = parse(field, text)
    if typed.get("amount"):
        _check_currency(typed["amount"], values["currency"])
    return type(record).model_validate(values)  # type: ignore[return-value]


def hold_as_typed(hold: Hold, zone: tzinfo | None) -> dict[str, str]:
    minutes = (hold.end - hold.start) // timedelta(minutes=1)
    return {"start": f"{hold.start.astimezone(zone):%Y-%m-%d %H:%M}", "minutes": str(minutes), "title": hold.title}


def retimed(hold: Hold, typed: Mapping[str, str], *, now: datetime) -> Hold:
    """The hold with the typed start, minutes or title, read in `now`'s zone. A time alone keeps the day.

    Raises `WrongCall` for another field, a value that cannot be read, or a start that has passed.
    """
    values = hold_as_typed(hold, now.tzinfo)
    if unknown := next((field for field in typed if field not in values), None):
        raise WrongCall("values.unknown_field", field=unknown, fields=", ".join(values))
    start = hold.start
    if typed.get("start", values["start"]) != values["start"]:
        start = _start(typed["start"], hold.start.astimezone(now.tzinfo))
    if start <= now:
        raise WrongCall("hold.passed")
    end = start.astimezone(UTC) + _length(typed.get("minutes", values["minutes"]))
    titled = edited(hold, {"title": " ".join(typed.get("title", hold.title).split())}, fields=("title",))
    return titled.model_copy(update={"start": start, "end": end.astimezone(now.tzinfo)})


def parse(field: str, text: str) -> JsonValue:
    """Empty text empties the field."""
    plain = unicodedata.normalize("NFKC", text).strip()
    match field:
        case "other_emails" | "domains" | "resellers":
            return [mailbox(item, domains=field != "other_emails") for item in re.split(r"[,;、\s]+", plain) if item]
        case "nicknames":
            return [name.strip() for name in re.split("[,、，]", text) if name.strip()]
        case _ if not plain:
            return None
        case "amount":
            return _amount(plain)
        case "close_date" | "due":
            return _day(plain)
        case "stage":
            return _choice(plain, *Stage)
        case "owed_by":
            return _choice(plain, "us", "them")
        case "done":
            return _choice(plain, "true", "false") == "true"
        case "email":
            return mailbox(plain)
        case "currency":
            if not re.fullmatch("[A-Za-z]{3}", plain):
                raise WrongCall("values.currency", value=text)
            return plain.upper()
    return text.strip()


def mailbox(text: str, *, domains: bool = False) -> str:
    text = text.strip().lower()
    if _ADDRESS.fullmatch(text):
        return text
    if domains and _DOMAIN.fullmatch(text.removeprefix("@")):
        return text.removeprefix("@")
    raise WrongCall("values.address_or_domain" if domains else "values.address", value=text)


def _amount(text: str) -> str:
    from salesdesk.grammar.amounts import parse_amount

    amount = parse_amount(text)
    if amount is None or not 0 <= amount.value < LARGEST_AMOUNT or text.startswith("-"):
        raise WrongCall("values.amount", value=text)
    return spell_amount(amount.value)


def _check_currency(text: str, currency: str) -> None:
    from salesdesk.grammar.amounts import parse_amount

    named = amount.currency if (amount := parse_amount(text)) else None
    any_dollar = named == "USD" and text.lstrip().startswith(("$", "＄")) and currency.endswith("D")
    if named not in (None, currency) and not any_dollar:
        raise WrongCall("values.other_currency", value=text, currency=currency)


def _day(text: str) -> str:
    try:
        year, month, day = map(int, re.split("[-/.年月]", text.removesuffix("日")))
        if year >= 1900:
            return date(year, month, day).isoformat()
    except (ValueError, OverflowError):
        pass
    raise WrongCall("values.date", value=text)


def _start(text: str, proposed: datetime) -> datetime:
    from salesdesk.grammar.times import find_times

    plain = re.sub(r"(?<=\d)T(?=\d)", " ", unicodedata.normalize("NFKC", text).strip())
    times = find_times(plain, zone=str(proposed.tzinfo))
    if len(times) == 1 and times[0].end == len(plain) and not (times[0].until or times[0].either_zone):
        with suppress(WrongCall, OverflowError):
            day = plain[: times[0].start].strip()
            start = times[0].on(date.fromisoformat(_day(day)) if day else proposed.date(), zone=proposed.tzinfo or UTC)
            if start.year < date.max.year:
                return start.astimezone(UTC).astimezone(proposed.tzinfo)
    raise WrongCall("hold.start", value=text)


def _length(text: str) -> timedelta:
    minutes = re.fullmatch(r"(\d{1,4}) ?(?:分|min(?:ute)?s?)?", unicodedata.normalize("NFKC", text).strip())
    if not minutes or not 0 < int(minutes[1]) <= 24 * 60:
        raise WrongCall("hold.length", value=text)
    return timedelta(minutes=int(minutes[1]))


def _choice(text: str, *choices: str) -> str:
    if text.lower() not in choices:
        raise WrongCall("values.choice", value=text, choices=", ".join(choices))
    return text.lower()
