"""Values, from kintone's cells to the port's text and back."""

import html
import re
from datetime import UTC, datetime
from decimal import Decimal, InvalidOperation

from connectors.kintone.answers import Cell, Cells, Property
from connectors.kintone.api import bad_answer
from connectors.rich_text import plain_text
from salesdesk.records.tables import Field, Value

_BREAK = re.compile(r"\r\n?|\n")


def number_in(record: Cells, code: str) -> str:
    """The record's `$id` or `$revision`."""
    if code not in record or not re.fullmatch(r"[0-9]{1,19}", record[code].text):
        raise bad_answer()
    return record[code].text


def instant(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise bad_answer() from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)


def minute(moment: datetime) -> str:
    """kintone keeps no seconds."""
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M}:00Z"


def plain_number(text: str) -> str | None:
    """None for what is no number, such as the #N/A! of a failed calculation."""
    try:
        number = Decimal(text)
    except InvalidOperation:
        return None
    if not number.is_finite() or abs(number.adjusted()) > 100:
        return None
    digits = f"{number:f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def value_of(cell: Cell, field: Field) -> Value:
    if field.type == "flag":
        return bool(cell.value)
    text = next(iter(cell.words), "")
    if not text:
        return None
    if field.type == "link" and not field.links_by:
        return text.rpartition("-")[2]  # an app's code may stand before a record's number
    if field.type == "number" or cell.type == "NUMBER":
        return plain_number(text)
    if field.type == "instant":
        return instant(text).isoformat()
    return (plain_text(text) or None) if cell.type == "RICH_TEXT" else text


def sent_as(value: Value, field: Property) -> str | list[str] | list[dict[str, str]] | None:
    if field.type == "CHECK_BOX":
        return list(field.options) if value else []
    if field.type == "USER_SELECT":
        return [{"code": str(value)}] if value else []
    if not isinstance(value, str):
        return None if field.type == "DATE" else ""
    if field.type == "RICH_TEXT":
        return "".join(f"<div>{html.escape(line) or '<br />'}</div>" for line in _BREAK.split(value))
    return kept_as(value, field)


def kept_as(text: str, field: Property) -> str:
    """What the field will hold once it is given this text."""
    if field.type == "DATETIME":
        return minute(instant(text))
    return _BREAK.sub(" ", text) if field.type in ("SINGLE_LINE_TEXT", "LINK") else text
