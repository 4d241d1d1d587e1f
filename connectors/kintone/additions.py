"""What deleting a record would take from people. kintone has no recycle bin, so any doubt counts as an addition."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice

from connectors.kintone import queries
from connectors.kintone.answers import Cell, Cells, Comments, Property
from connectors.kintone.api import Api, Rejected
from connectors.kintone.apps import Apps
from connectors.kintone.forms import Form
from connectors.kintone.values import instant, number_in, plain_number
from connectors.rich_text import plain_text
from salesdesk.records.tables import Row, Selection

_KEPT_BY_KINTONE = ("RECORD_NUMBER", "CREATOR", "CREATED_TIME", "MODIFIER", "UPDATED_TIME", "STATUS_ASSIGNEE")
_MOST_NAMED = 10
_COMMENT_SHOWN = 40  # characters


def added_to(api: Api, apps: Apps, of: Selection, made: Row, record: Cells) -> list[str]:
    names = apps.offered(fresh=True)  # a field or a lookup may be only minutes old
    form = apps.form(of.table.name, fresh=of.table.name not in names)
    # Not since `made`: after a lost reply, someone may have been at the record before it was first read back.
    is_edited = number_in(record, "$revision") != "1"
    fields = list(_filled_in(form, made.values.keys() & of.fields, record)) if is_edited else []
    related = _related(api, apps, form, names, record)
    # Comments come last: a revision does not cover them, so the time until the deletion is kept short.
    return list(dict.fromkeys([*fields, *related, *_comments(api, form.app, made.id)]))


def _filled_in(form: Form, selected: set[str], record: Cells) -> Iterator[str]:
    """salesdesk wrote only the selected fields, so each of the others began with its default."""
    for code, field in form.properties.items():
        if (cell := record.get(code)) is None:
            continue
        # A row shows only one of a selection's people.
        has_more = len(cell.entries) > 1 if code in selected else not _is_untouched(form, field, cell, record)
        if has_more:
            yield field.label or code


def _is_untouched(form: Form, field: Property, cell: Cell, record: Cells) -> bool:
    if field.type in _KEPT_BY_KINTONE or not field.enabled or form.is_derived(field):
        return True
    if field.type == "SUBTABLE":
        cells = [(field.fields.get(code), each) for row in cell.entries for code, each in row.value.items()]
        return len(cell.entries) <= 1 and all(
            inner and _is_untouched(form, inner, each, record) for inner, each in cells
        )
    if field.type == "STATUS":
        return cell.text in ("", *form.states[:1])
    if field.type == "RICH_TEXT":
        return "<img" not in cell.text and plain_text(cell.text) == plain_text("".join(field.defaults))
    if field.type == "NUMBER":
        return plain_number(cell.text) == plain_number("".join(field.defaults))
    if not cell.words:
        return True
    by_type = {each.type: each for each in record.values()}
    if field.default_now_value and (created := by_type.get("CREATED_TIME")):
        return _is_about(instant(created.text), cell)
    creator = by_type["CREATOR"].words if "LOGINUSER()" in field.defaults and "CREATOR" in by_type else []
    return len(set(cell.words) - {*field.defaults, *creator}) <= field.defaults.count("PRIMARY_ORGANIZATION()")


def _is_about(created: datetime, cell: Cell) -> bool:
    """Dates and times of day are in the creator's zone, which is not known here."""
    if cell.type == "DATETIME":
        return abs(instant(cell.text) - created) <= timedelta(minutes=1)
    pattern = "%Y-%m-%d" if cell.type == "DATE" else "%H:%M"
    return any(f"{created + timedelta(hours=hours):{pattern}}" == cell.text for hours in range(-12, 15))


def _related(api: Api, apps: Apps, form: Form, names: dict[str, str], record: Cells) -> Iterator[str]:
    id_ = number_in(record, "$id")
    for app, code, key, label in _references(apps, form, names):
        value = id_ if key in form.codes("RECORD_NUMBER") else record[key].text if key in record else ""
        if not value:
            continue
        try:
            others = list(islice(_referring(api, apps.form(app), code, value), _MOST_NAMED))
        except Rejected as refusal:
            if refusal.note.key == "crm_server.invalid":
                raise
            continue  # that app is closed to this person
        yield from (f"{names.get(app, label)} #{other}" for other in others if (app, other) != (form.app, id_))


def _references(apps: Apps, form: Form, names: dict[str, str]) -> Iterator[tuple[str, str, str, str]]:
    """An app, its field that refers to this one, the field that it refers to, and a label for it."""
    seen = set()
    for app in names:
        for field in apps.form(app).with_subtables():
            if field.lookup and field.lookup.related_app.app == form.app:
                seen.add((app, field.code))
                yield app, field.code, field.lookup.related_key_field, field.label
    for field in form.properties.values():
        if not (related := field.reference_table):
            continue
        app, code = related.related_app.app, related.condition.related_field
        key = form.properties.get(related.condition.field)
        # A list by any other field, such as the customer's other deals, is not about this record.
        if key and (key.unique or key.type == "RECORD_NUMBER") and (app, code) not in seen:
            yield app, code, key.code, field.label


def _referring(api: Api, form: Form, code: str, value: str) -> Iterator[str]:
    for outer in form.properties.values():
        if not (field := outer if outer.code == code else outer.fields.get(code)):
            continue
        condition = queries.holding(field, value, in_subtable=field is not outer)
        for record in queries.search(api, form.app, [condition] if condition else [], [outer.code]):
            is_subtable = outer.fields and outer.code in record
            rows = [row.value for row in record[outer.code].entries] if is_subtable else [record]
            if condition or any(code in row and row[code].text == value for row in rows):
                yield number_in(record, "$id")


def _comments(api: Api, app: str, id_: str) -> list[str]:
    """salesdesk writes none, so each is a person's."""
    try:
        comments = api.get("record/comments", Comments, {"app": app, "record": id_}).comments
    except Rejected as refusal:
        if refusal.note.key != "crm_server.invalid":
            raise
        return []  # the app has them turned off, or the record has just been deleted
    return [f"{each.creator.name}: {' '.join(each.text.split())[:_COMMENT_SHOWN]}" for each in comments]
