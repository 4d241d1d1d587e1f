"""Between Salesforce's records and the port's rows and values."""

import hashlib
from collections.abc import Mapping
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any, NamedTuple, Self

from connectors.salesforce.objects import CRM, PREFIXES, SYSTEM, column
from connectors.salesforce.replies import Stamps, bad_answer, shaped
from salesdesk.records.crm import spell_amount
from salesdesk.records.errors import Declined
from salesdesk.records.tables import Field, Row, Selection, Value

AUTHOR = "LastModifiedBy.UserType"
_STAMPS = ("Id", "IsDeleted", "SystemModstamp", "LastModifiedDate", "LastModifiedById", AUTHOR)
_HAS_ITEMS = "HasOpportunityLineItem"


class Version(NamedTuple):
    """The time alone cannot tell two changes in one second apart, or say which fields changed."""

    modified: datetime
    digests: dict[str, str]  # of each field that holds anything; none if the row was not read whole

    @classmethod
    def of(cls, row: Row) -> Self:
        modified, *digests = row.version.split()
        return cls(datetime.fromisoformat(modified), dict(each.split("=") for each in digests))

    def __str__(self) -> str:
        return " ".join([self.modified.isoformat(), *(f"{name}={digest}" for name, digest in self.digests.items())])

    def changed_since(self, earlier: Self) -> set[str]:
        return {name for name, _ in self.digests.items() ^ earlier.digests.items()}


def field_of(of: Selection, name: str) -> Field:
    if field := of.table.field(name):
        return field
    raise Declined("crm_server.no_such_field", crm=CRM, reason=name)


def columns(of: Selection) -> list[str]:
    items = [_HAS_ITEMS] if of.table.field(_HAS_ITEMS) else []
    return [*_STAMPS, *items, *(column(field_of(of, name).name) for name in of.fields)]


def as_row(of: Selection, record: Mapping[str, Any], *, me: str, whole: bool = False) -> Row:
    stamps = shaped(Stamps, record)
    modified = stamps.last_modified_date.astimezone(UTC)
    return Row(
        id=stamps.id,
        version=str(Version(modified, _digests(of, record) if whole else {})),
        values={name: _read(field_of(of, name), record) for name in of.fields},
        changed_at=modified,
        changed_by_us=stamps.last_modified_by_id == me,
        # Salesforce says who changed a record last, but not which of its fields.
        automated=of.fields if stamps.last_modified_by and stamps.last_modified_by.is_automation else (),
        computed=("Amount",) if record.get(_HAS_ITEMS) else (),
    )


def as_json(field: Field, value: Value) -> object:
    if field.type == "flag":
        return bool(value)
    if field.type != "number" or not isinstance(value, str):
        return value
    try:
        number = Decimal(value)
        return int(number) if number == int(number) else float(number)
    except (ArithmeticError, ValueError):
        raise Declined("crm_server.invalid", crm=CRM, reason=f"{field.label}: {value}") from None


def _read(field: Field, record: Mapping[str, Any]) -> Value:
    if column(field.name) not in record:  # deleted or hidden since the mapping was made
        raise Declined("crm_server.no_such_field", crm=CRM, reason=field.label)
    value = record[column(field.name)]
    if field.type == "flag":
        return bool(value)
    if value in (None, ""):
        return None
    try:
        match field.type:
            case "number":
                return spell_amount(Decimal(value))
            case "date":
                return date.fromisoformat(value).isoformat()
            case "instant":
                return datetime.fromisoformat(value).astimezone(UTC).isoformat()
            case "link":
                return str(value) if value.startswith(PREFIXES.get(field.links_to or "", "")) else None
            case _:
                return str(value.replace("\r\n", "\n"))
    except (ArithmeticError, AttributeError, TypeError, ValueError):
        raise bad_answer() from None


def _digests(of: Selection, record: Mapping[str, Any]) -> dict[str, str]:
    derived = SYSTEM | {field.name for field in of.table.fields if not field.writable and field.name != "OwnerId"}
    return {
        name: hashlib.blake2s(ascii(value).encode("ascii"), digest_size=4).hexdigest()
        for name, value in record.items()
        if name.isidentifier() and name not in derived and value is not None and not isinstance(value, dict)
    }
