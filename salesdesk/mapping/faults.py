"""What is wrong with a mapping, or missing from it."""

from collections.abc import Iterator

from salesdesk.mapping.roles import NAMED_BY, ROLES, suits
from salesdesk.records.base import Note, note
from salesdesk.records.mapping import Connected
from salesdesk.records.tables import CrmKind, Field


def faults(crm: Connected) -> Iterator[Note]:
    """A mapping that has any cannot be started."""
    if "deal" not in crm.mapping.tables:
        yield note("mapping.no_deals")
    used = [mapped.table for mapped in crm.mapping.tables.values()]
    for kind, mapped in crm.mapping.tables.items():
        if not (table := crm.layout.table(mapped.table)):
            yield note("mapping.table_gone", table=mapped.table)
            continue
        if used.count(table.name) > 1:
            yield note("mapping.table_twice", table=table.label)
        if not mapped.fields.keys() & NAMED_BY[kind]:
            yield note("mapping.unnamed", table=table.label)
        for role, name in mapped.fields.items():
            target = crm.mapping.tables.get(role) if role in ("company", "deal") else None
            if not (field := table.field(name)):
                yield note("mapping.field_gone", table=table.label, column=name)
            elif list(mapped.fields.values()).count(name) > 1:
                yield note("mapping.field_twice", table=table.label, column=field.label)
            elif role not in ROLES[kind] or not suits(field, role):
                yield note("mapping.wrong_type", table=table.label, column=field.label)
            elif role != "owner" and field.type == "link" and not (target and target.table == field.links_to):
                yield note("mapping.wrong_link", table=table.label, column=field.label)


def gaps(crm: Connected) -> Iterator[Note]:
    """These only keep some changes from being written."""
    for kind in crm.mapping.tables:
        yield from _bars_to_new_rows(crm, kind)
    if crm.field("deal", "owner") and not crm.mapping.me:
        yield note("mapping.who")
    currency = crm.field("deal", "currency")
    for choice in currency.choices if currency else ():
        if choice.value not in crm.mapping.currencies:
            yield note("mapping.currency_unknown", value=choice.label)


def why_no_activities(crm: Connected) -> Note | None:
    """Every mail would fail alike, so activities stay in the workspace meanwhile, and this is said once."""
    return next(_bars_to_new_rows(crm, "activity"), None)


def _bars_to_new_rows(crm: Connected, kind: CrmKind) -> Iterator[Note]:
    if not (table := crm.layout.table(crm.mapping.table_of(kind))):
        return
    if not any(field.writable for field in table.fields):
        yield note("mapping.read_only", table=table.label)
    for field in unfilled(crm, kind):
        if crm.mapping.tables[kind].fixed.get(field.name) is None:
            yield note("mapping.required", table=table.label, column=field.label)


def unfilled(crm: Connected, kind: CrmKind) -> list[Field]:
    """The required fields that no role fills."""
    if not (of := crm.selection(kind)):
        return []
    taken = crm.mapping.tables[kind].fields.values()
    return [each for each in of.table.fields if each.required and each.writable and each.name not in taken]
