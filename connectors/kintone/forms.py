"""An app's form, and the table that it is offered as."""

from collections.abc import Mapping
from typing import NamedTuple

from connectors.kintone.answers import Property, in_order
from connectors.kintone.api import bad_answer, missing
from salesdesk.records.tables import Choice, CrmKind, Field, FieldType, Table

_TYPES: dict[str, FieldType] = {
    "SINGLE_LINE_TEXT": "text",
    "MULTI_LINE_TEXT": "text",
    "RICH_TEXT": "text",
    "LINK": "text",
    "NUMBER": "number",
    "DATE": "date",
    "DATETIME": "instant",
    "DROP_DOWN": "choice",
    "RADIO_BUTTON": "choice",
    "STATUS": "choice",
    "USER_SELECT": "choice",
}
_CALCULATED: dict[str, FieldType] = {
    "NUMBER": "number",
    "NUMBER_DIGIT": "number",
    "DATE": "date",
    "DATETIME": "instant",
}
_LONGEST_UNIQUE = 64


class Form(NamedTuple):
    app: str
    properties: dict[str, Property]
    states: tuple[str, ...]  # of process management, where that is on

    def codes(self, type_: str) -> list[str]:
        return [code for code, each in self.properties.items() if each.type == type_]

    def stamps(self) -> tuple[str, str]:
        """The codes of the update's time and author. Every app has both, under whatever codes it likes."""
        times, authors = self.codes("UPDATED_TIME"), self.codes("MODIFIER")
        if not times or not authors:
            raise bad_answer()
        return times[0], authors[0]

    def get(self, code: str, table: Table) -> Property:
        """Raises `Declined` if it has been removed, or given another code."""
        if code not in self.properties:
            field = table.field(code)
            raise missing(f"{table.label} / {field.label if field else code}")
        return self.properties[code]

    def with_subtables(self) -> list[Property]:
        return [inner for each in self.properties.values() for inner in (each, *each.fields.values())]

    def is_derived(self, field: Property) -> bool:
        """kintone fills these in itself, and silently ignores a value that is sent for one."""
        lookups = [each.lookup for each in self.with_subtables() if each.lookup]
        copied = any(pair.field == field.code for lookup in lookups for pair in lookup.field_mappings)
        return copied or field.type == "CALC" or bool(field.expression)

    def is_writable(self, field: Property) -> bool:
        return type_of(field) is not None and field.type != "STATUS" and not self.is_derived(field)


def type_of(field: Property) -> FieldType | None:
    if not field.enabled:
        return None
    if field.type == "CALC":
        return _CALCULATED.get(field.format)
    if field.type == "CHECK_BOX":
        return "flag" if len(field.options) == 1 else None
    return _TYPES.get(field.type)


def table_of(
    form: Form, name: str, kind: CrmKind | None, *, offered: Mapping[str, Form], people: tuple[Choice, ...]
) -> Table:
    fields = [
        _linked(_field(form, each, type_, people), each, offered)
        for each in form.properties.values()
        if (type_ := type_of(each))
    ]
    return Table(name=form.app, label=name, kind=kind, fields=tuple(fields))


def _field(form: Form, field: Property, type_: FieldType, people: tuple[Choice, ...]) -> Field:
    label, unit = field.label or field.code, field.unit.strip()
    names = form.states if field.type == "STATUS" else in_order(field.options) if type_ == "choice" else ()
    lengths = [field.max_length] if field.max_length else []
    if field.unique and type_ == "text":
        lengths.append(_LONGEST_UNIQUE)
    writable = form.is_writable(field)
    shows_unit = any(f"{opening}{unit}{closing}" in label for opening, closing in ("()", "（）"))
    return Field(
        name=field.code,
        label=f"{label}（{unit}）" if unit and not shows_unit else label,
        type=type_,
        writable=writable,
        required=writable and field.required and not field.defaults and not field.default_now_value,
        length=min(lengths, default=None),
        choices=people if field.type == "USER_SELECT" else tuple(Choice(value=each, label=each) for each in names),
    )


def _linked(plain: Field, field: Property, offered: Mapping[str, Form]) -> Field:
    """A lookup into an app that is not offered stays the text or number that it holds."""
    other = offered.get(field.lookup.related_app.app) if field.lookup else None
    key = other.properties.get(field.lookup.related_key_field) if field.lookup and other else None
    if not other or not key:
        return plain
    by = None if key.type == "RECORD_NUMBER" else key.code
    return plain.model_copy(update={"type": "link", "links_to": other.app, "links_by": by})
