"""Apps as tables, and records as rows."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from pydantic import AwareDatetime

from connectors.kintone import queries
from connectors.kintone.additions import added_to
from connectors.kintone.answers import Cell, Cells, OneRecord, Property
from connectors.kintone.api import NO_FIELD, NO_RECORD, Api, Rejected, missing
from connectors.kintone.apps import Apps, kind_of
from connectors.kintone.forms import table_of
from connectors.kintone.people import is_me, is_our_sign_in, people
from connectors.kintone.values import instant, kept_as, minute, number_in, plain_number, value_of
from connectors.paging import read_cursor
from salesdesk.ports import CursorExpired
from salesdesk.records.base import Record
from salesdesk.records.tables import Field, Page, Row, Schema, Selection, Value

# A record is stamped before it can be read, and an answer is dated after it was put together.
_OVERLAP = timedelta(minutes=2)


class _Cursor(Record):
    """A pass lists by id whatever has changed since a time. What changes meanwhile is left to the next pass."""

    stamps: tuple[str, str]  # kept here so that a poll needs no form
    since: AwareDatetime | None
    newest: int | None  # the highest id before this pass, if all were listed: an import may backdate new records
    after: int = 0
    began: AwareDatetime | None = None


class KintoneCrm:
    def __init__(self, api: Api, apps: Apps) -> None:
        self._api, self._apps = api, apps

    def schema(self) -> Schema:
        names = self._apps.offered(fresh=True)
        forms = {app: self._apps.form(app) for app in names}
        owners = people(self._api, forms.values())
        tables = [
            table_of(forms[app], name, kind_of(name), offered=forms, people=owners) for app, name in names.items()
        ]
        me = next((each.value for each in owners if is_me(self._api.settings, each.value)), None)
        return Schema(tables=tuple(tables), me=me)

    def changes(self, of: Selection, cursor: str | None, *, since: datetime | None) -> Page:
        app = of.table.name
        if cursor is None:
            at = _Cursor(stamps=self._apps.form(app, fresh=True).stamps(), since=since, newest=None if since else 0)
        else:
            at = read_cursor(_Cursor, cursor)
        changed = [f'{at.stamps[0]} >= "{minute(at.since)}"'] if at.since else []
        if changed and at.newest is not None:
            changed = [f"({changed[0]} or $id > {at.newest})"]
        try:
            records, now = queries.page(self._api, app, changed, ["$revision", *at.stamps, *of.fields], after=at.after)
        except Rejected as refusal:
            if cursor and refusal.code == NO_FIELD:
                raise CursorExpired from None  # the update time has been given another code
            raise
        rows = self._rows(of, records)
        last, began, more = int(rows[-1].id) if rows else at.after, at.began or now, len(rows) == queries.PAGE
        if more:
            following = at.model_copy(update={"after": last, "began": began})
        else:
            newest = None if at.newest is None else max(at.newest, last)
            following = _Cursor(stamps=at.stamps, since=began - _OVERLAP, newest=newest)
        return Page(rows=tuple(rows), cursor=following.model_dump_json(), more=more)

    def row(self, of: Selection, id_: str) -> Row | None:
        record = self._record(of.table.name, id_)
        return None if record is None else self._rows(of, [record])[0]

    def find(self, of: Selection, values: Mapping[str, str]) -> list[Row]:
        form = self._apps.form(of.table.name)
        if not values.keys() <= form.properties.keys():
            form = self._apps.form(of.table.name, fresh=True)
        wanted = [(form.get(code, of.table), value) for code, value in values.items()]
        conditions = [each for field, value in wanted if (each := queries.holding(field, value))]
        records = queries.search(self._api, form.app, conditions, ["$revision", *form.stamps(), *of.fields, *values])
        exact = [each for each in records if all(_holds(each, of, field, value) for field, value in wanted)]
        return self._rows(of, exact)

    def additions(self, of: Selection, made: Row) -> list[str]:
        record = self._record(of.table.name, made.id)
        return [] if record is None else added_to(self._api, self._apps, of, made, record)

    def _record(self, app: str, id_: str) -> Cells | None:
        if not (id_.isascii() and id_.isdigit() and int(id_)):
            return None
        try:
            return self._api.get("record", OneRecord, {"app": app, "id": id_}).record
        except Rejected as refusal:
            if refusal.code == NO_RECORD:
                return None
            raise

    def _rows(self, of: Selection, records: Sequence[Cells]) -> list[Row]:
        # kintone leaves out, without a word, both a field that is gone and one that is hidden from this person.
        if absent := [code for code in of.fields if any(code not in record for record in records)]:
            form = self._apps.form(of.table.name, fresh=True)
            for code in absent:
                form.get(code, of.table)
        fields = [_field(of, code) for code in of.fields]
        return [self._row(record, fields) for record in records]

    def _row(self, record: Cells, fields: Sequence[Field]) -> Row:
        by_type = {cell.type: cell for cell in record.values()}
        when, who = by_type.get("UPDATED_TIME"), by_type.get("MODIFIER")
        return Row(
            id=number_in(record, "$id"),
            version=number_in(record, "$revision"),
            values={field.name: self._value(record.get(field.name), field) for field in fields},
            changed_at=instant(when.text) if when else None,
            changed_by_us=who is not None and any(is_our_sign_in(self._api.settings, code) for code in who.words),
        )

    def _value(self, cell: Cell | None, field: Field) -> Value:
        if cell is None:
            return None
        # A record that several people share is this person's too, wherever they stand in the list.
        mine = [each.code for each in cell.entries if is_me(self._api.settings, each.code)]
        return mine[0] if mine else value_of(cell, field)


def _field(of: Selection, code: str) -> Field:
    if field := of.table.field(code):
        return field
    raise missing(f"{of.table.label} / {code}")


def _holds(record: Cells, of: Selection, field: Property, value: str) -> bool:
    if (cell := record.get(field.code)) is None:
        return False
    if field.type == "USER_SELECT":
        return value in cell.words
    held, wanted = value_of(cell, _field(of, field.code)), kept_as(value, field)
    if field.type == "NUMBER":
        return held is not None and held == plain_number(wanted)
    if field.type == "DATETIME":
        return held == instant(wanted).isoformat()
    return held == wanted or (queries.is_address(wanted) and str(held).casefold() == wanted.casefold())
