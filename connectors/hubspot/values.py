"""Between HubSpot's strings and the port's values."""

import html
import re
from collections.abc import Callable, Mapping
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from decimal import Decimal

from connectors.hubspot.objects import CRM, DAYS, NOTE_BODY, NOTE_TEXT, NOTE_TITLE, TASK_BODY
from connectors.hubspot.refusals import bad_answer
from connectors.rich_text import plain_text
from salesdesk.records.crm import spell_amount
from salesdesk.records.errors import Declined
from salesdesk.records.tables import Field, Table, Value

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_OUR_TAGS = re.compile("<br>|</?strong>")
_NOON = time(12)  # which is the same day for colleagues in most other zones


def milliseconds(moment: datetime) -> int:
    return (moment - _EPOCH) // _MILLISECOND


class Values:
    def __init__(self, table: Table, zone: Callable[[], tzinfo]) -> None:
        self._table = table
        self._zone = zone  # the account's, which may cost a call

    def read(self, name: str, raw: str | None) -> Value:
        """A field's value, from the property that holds it."""
        if not raw:
            return None
        if name in (NOTE_TITLE, NOTE_TEXT):
            title, _, text = text_of(raw).partition("\n")
            return (title if name == NOTE_TITLE else text) or None
        if name == TASK_BODY:
            return text_of(raw) or None
        try:
            match self._field(name).type:
                case "flag":
                    return raw.lower() == "true"
                case "number":
                    return spell_amount(Decimal(raw))
                case "instant":
                    return _moment(raw).isoformat()
                case "date":
                    is_instant = (self._table.name, name) in DAYS
                    return _moment(raw).astimezone(self._zone() if is_instant else UTC).date().isoformat()
        except (ArithmeticError, ValueError):
            raise bad_answer() from None
        return raw

    def written(self, values: Mapping[str, Value], body: str | None = None) -> dict[str, str]:
        """The properties for fields that are not links. A note keeps from its `body` the half that is not given."""
        halves = {name: values.get(name, self.read(name, body)) or "" for name in (NOTE_TITLE, NOTE_TEXT)}
        written = {}
        for name, value in values.items():
            if name in halves:
                title = html_of(" ".join(str(halves[NOTE_TITLE]).splitlines()))
                written[NOTE_BODY] = f"<strong>{title}</strong><br>{html_of(str(halves[NOTE_TEXT]))}"
            elif self._field(name).type != "link":
                written[name] = self._raw(name, value)
        return written

    def holds(self, name: str, raw: str | None, value: Value) -> bool:
        """Whether the property is what writing the value gives, allowing for HubSpot's tidying."""
        if name not in (NOTE_TITLE, NOTE_TEXT, TASK_BODY):
            value = self.read(name, self._raw(name, value))
        found, wanted = ("" if each is None else " ".join(str(each).split()) for each in (self.read(name, raw), value))
        return found.lower() == wanted.lower() if self._field(name).role in ("email", "website") else found == wanted

    def _raw(self, name: str, value: Value) -> str:
        if value is None:
            return ""
        if isinstance(value, bool):
            return str(value).lower()
        if name == TASK_BODY:
            return html_of(value)
        if (self._table.name, name) in DAYS:
            return str(milliseconds(datetime.combine(date.fromisoformat(value), _NOON, self._zone())))
        return str(milliseconds(_moment(value))) if self._field(name).type == "instant" else value

    def _field(self, name: str) -> Field:
        if field := self._table.field(name):
            return field
        raise Declined("crm_server.no_such_field", crm=CRM, reason=name)


def html_of(text: str) -> str:
    return html.escape(text, quote=False).replace("\n", "<br>")


def text_of(markup: str) -> str:
    """What salesdesk wrote comes back exactly, with its spaces and empty lines."""
    if "<" not in _OUR_TAGS.sub("", markup):
        return html.unescape(_OUR_TAGS.sub(lambda tag: "\n" if tag[0] == "<br>" else "", markup))
    return plain_text(markup)


def _moment(raw: str) -> datetime:
    """A history may give milliseconds where the record gives ISO 8601."""
    if re.fullmatch("-?[0-9]+", raw):
        return _EPOCH + int(raw) * _MILLISECOND
    moment = datetime.fromisoformat(raw)
    return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
