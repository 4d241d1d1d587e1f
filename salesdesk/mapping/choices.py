"""A mapping as a list of choices that a person can change, the same in the window and on the command line."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from salesdesk.formats.sheets.vocabulary import currency_named
from salesdesk.mapping.faults import unfilled
from salesdesk.mapping.outward import preferred_stage
from salesdesk.mapping.proposal import fields_for, with_values
from salesdesk.mapping.roles import ROLES, suits
from salesdesk.records.crm import Stage
from salesdesk.records.errors import WrongCall
from salesdesk.records.mapping import Connected, TableMap
from salesdesk.records.profile import Profile
from salesdesk.records.tables import CrmKind, Field
from salesdesk.tokens import fold
from salesdesk.words import Words

Part = CrmKind | Literal["stages", "values"]
_CALLED = {("contact", "title"): "job_title", ("deal", "email"): "customer_email"}
_UNITS = (1, 1_000, 10_000, 1_000_000)


@dataclass(frozen=True)
class Setting:
    part: Part
    key: str  # deal, deal.amount, deal.fixed.FIELD, stage.THEIRS, write.OURS, currency, currency.THEIRS, unit or me
    label: str
    value: str  # empty for none
    options: dict[str, str]  # each value's label; empty where it is typed

    @property
    def shown(self) -> str:
        return self.options.get(self.value, self.value)


def settings(crm: Connected, words: Words) -> list[Setting]:
    kinds: tuple[CrmKind, ...] = ("deal", "company", "contact", "task", "activity")
    tables = [setting for kind in kinds for setting in _table(crm, kind, words)]
    return [*tables, *_stages(crm, words), *_values(crm, words)]


def adjusted(crm: Connected, me: Profile, key: str, typed: str) -> Connected:
    """Takes a value or its label. Raises `WrongCall`."""
    words = Words(me.language)
    if not (setting := next((each for each in settings(crm, words) if fold(each.key) == fold(key.strip())), None)):
        raise WrongCall("mapping.unknown_key", name=key)
    value, mapping = _chosen(setting, typed.strip()), crm.mapping
    name, _, rest = setting.key.partition(".")
    if setting.part not in ("stages", "values"):
        tables = {kind: each for kind, each in mapping.tables.items() if kind != setting.part}
        if table := _table_with(crm, setting.part, rest, value):
            tables[setting.part] = table
        return with_values(crm.model_copy(update={"mapping": mapping.model_copy(update={"tables": tables})}), me, crm)
    update: dict[str, object]
    match name, rest:
        case "stage", _:
            update = {"stages": mapping.stages | {rest: Stage(value)}}
        case "write", _:
            of_other_stages = (each for each in mapping.written_stages if each not in setting.options)
            update = {"written_stages": (*of_other_stages, value)}
        case "currency", _:
            if not (code := currency_named(value)):
                raise WrongCall("mapping.bad_currency", value=value)
            update = {"currencies": mapping.currencies | {rest: code}} if rest else {"currency": code}
        case "unit", _:
            update = {"unit": int(value)}
        case _:
            update = {"me": value or None}
    return crm.model_copy(update={"mapping": mapping.model_copy(update=update)})


def _chosen(setting: Setting, typed: str) -> str:
    if not setting.options or typed in setting.options:
        return typed
    fitting = [value for value, label in setting.options.items() if fold(typed) in (fold(value), fold(label))]
    if len(fitting) != 1:
        known = ", ".join(list(filter(None, setting.options))[:30])
        raise WrongCall("mapping.not_an_option", name=setting.key, value=typed, known=known)
    return fitting[0]


def _table_with(crm: Connected, kind: CrmKind, key: str, value: str) -> TableMap | None:
    """`key` is a role, `fixed.FIELD`, or empty for the table itself. None if the kind is to have no table."""
    if not key:
        if not (table := crm.layout.table(value)):
            return None
        current = crm.mapping.tables.get(kind)
        return current if current and current.table == value else fields_for(kind, table, crm.mapping.tables)
    mapped = crm.mapping.tables[kind]
    if name := key.partition("fixed.")[2]:
        return mapped.model_copy(update={"fixed": mapped.fixed | {name: value or None}})
    others = {role: field for role, field in mapped.fields.items() if role != key and field != value}
    return TableMap.model_validate({**dict(mapped), "fields": others | ({key: value} if value else {})})


def _table(crm: Connected, kind: CrmKind, words: Words) -> Iterator[Setting]:
    mapped = crm.mapping.tables.get(kind)
    tables = {table.name: table.label for table in crm.layout.tables if table.kind in (None, kind)}
    yield Setting(
        kind, kind, words("mapping.table"), mapped.table if mapped else "", {"": words("mapping.stays")} | tables
    )
    if not mapped or not (table := crm.layout.table(mapped.table)):
        return
    for role in ROLES[kind]:
        options = {"": words("mapping.none")} | _labelled([field for field in table.fields if suits(field, role)])
        label = words(f"mapping.role.{_CALLED.get((kind, role), role)}")
        yield Setting(kind, f"{kind}.{role}", label, mapped.fields.get(role, ""), options)
    for field in unfilled(crm, kind):
        label, value = words("mapping.fixed", column=field.label), str(mapped.fixed.get(field.name) or "")
        yield Setting(kind, f"{kind}.fixed.{field.name}", label, value, _choices(field, words))


def _stages(crm: Connected, words: Words) -> Iterator[Setting]:
    if not (field := crm.field("deal", "stage")):
        return
    ours, stages = {stage.value: words(f"stage.{stage}") for stage in Stage}, crm.mapping.stages
    groups = list(dict.fromkeys(choice.group for choice in field.choices))

    def within(label: str, group: str) -> str:
        return words("mapping.within", label=label, group=group) if len(groups) > 1 else label

    for choice in field.choices:
        yield Setting(
            "stages", f"stage.{choice.value}", within(choice.label, choice.group), stages.get(choice.value, ""), ours
        )
    for group in groups:
        for stage in Stage:
            rivals = [each for each in field.choices if each.group == group and stages.get(each.value) == stage]
            if len(rivals) > 1:
                key = f"write.{stage}.{group}" if len(groups) > 1 else f"write.{stage}"
                label, value = words("mapping.write", stage=ours[stage]), preferred_stage(crm.mapping, stage, rivals)
                yield Setting("stages", key, within(label, group), value, {each.value: each.label for each in rivals})


def _values(crm: Connected, words: Words) -> Iterator[Setting]:
    mapping, currency = crm.mapping, crm.field("deal", "currency")
    yield Setting("values", "currency", words("mapping.currency"), mapping.currency, {})
    units = {str(unit): f"{unit:,}" for unit in sorted({*_UNITS, mapping.unit})}
    yield Setting("values", "unit", words("mapping.unit"), str(mapping.unit), units)
    for choice in currency.choices if currency else ():
        label, code = words("mapping.currency_of", value=choice.label), mapping.currencies.get(choice.value, "")
        yield Setting("values", f"currency.{choice.value}", label, code, {})
    if owner := crm.field("deal", "owner"):
        options = _choices(owner, words) if owner.type == "choice" else {}
        if crm.layout.me and crm.layout.me not in options:
            options = (options or {"": words("mapping.none")}) | {crm.layout.me: words("mapping.signed_in")}
        yield Setting("values", "me", words("mapping.me"), mapping.me or "", options)


def _choices(field: Field, words: Words) -> dict[str, str]:
    return {"": words("mapping.none")} | {each.value: each.label for each in field.choices} if field.choices else {}


def _labelled(fields: list[Field]) -> dict[str, str]:
    """A label that two fields have comes with the field's own name."""
    labels = [field.label for field in fields]
    return {each.name: f"{each.label} ({each.name})" if labels.count(each.label) > 1 else each.label for each in fields}
