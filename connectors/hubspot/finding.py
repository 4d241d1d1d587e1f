"""Rows by their values. Search lags, so it is the last resort: a unique property or an association comes first."""

import json
import re
from collections.abc import Mapping, Sequence

from connectors.hubspot.api import Filter, last_id
from connectors.hubspot.objects import NOTE_TEXT, NOTE_TITLE, TASK_BODY, Link, links_among
from connectors.hubspot.refusals import bad_answer
from connectors.hubspot.rows import Rows
from connectors.paging import pages
from salesdesk.records.tables import Row, Selection, Value

_FITS_A_PATH = re.compile(r"\w[\w@+'.:=-]{0,300}")
_MOST_FILTERS = 5  # of six: paging takes one
_LONGEST_FILTERS = 2_500  # of 3,000 characters in a search


class Finder:
    def __init__(self, rows: Rows) -> None:
        self._rows = rows

    def find(self, of: Selection, values: Mapping[str, str]) -> list[Row]:
        wide = Selection(table=of.table, fields=tuple(dict.fromkeys([*of.fields, *values])))
        candidates, proven = self._candidates(wide, values)
        found = {
            row.id: row.model_copy(update={"values": {name: row.values[name] for name in of.fields}})
            for row in candidates
            if all(name == proven or _is(of, name, row.values[name], value) for name, value in values.items())
        }
        return [found[id_] for id_ in sorted(found, key=int)]

    def _candidates(self, of: Selection, values: Mapping[str, str]) -> tuple[list[Row], str | None]:
        """With the field that needs no comparing: a contact may have further addresses, and a note further deals."""
        for name, value in values.items():
            field = of.table.field(name)
            if field and field.role in ("key", "email") and _FITS_A_PATH.fullmatch(value):
                row = self._rows.row(of, value, by=name)
                return [row] if row else [], name if field.role == "email" else None
        for link in links_among(of.table.name, tuple(values)):
            return self._linked(of, link, values[link.name]), None if link.primary else link.name
        if filters := _filters(of, values):
            return self._rows.many(of, self._hits(of, filters), with_history=False), None
        return self._all(of), None

    def _linked(self, of: Selection, link: Link, id_: str) -> list[Row]:
        target = self._rows.api.record(link.to, id_, associations=[of.table.name])
        if not target:
            return []
        return self._rows.many(of, self._rows.associated(link.to, target, of.table.name), with_history=False)

    def _hits(self, of: Selection, filters: Sequence[Filter]) -> list[str]:
        found = pages(
            lambda after: self._rows.api.search(of.table.name, filters, after)[0], last_id, endless=bad_answer()
        )
        return [each.id for page in found for each in page.results]

    def _all(self, of: Selection) -> list[Row]:
        listed = pages(lambda after: self._rows.listed(of, after), lambda page: page.after, endless=bad_answer())
        return [row for page in listed for row in page.rows]


def _filters(of: Selection, values: Mapping[str, str]) -> list[Filter]:
    """For as many of the values as a search can take. The rest are compared afterwards."""
    filters: list[Filter] = []
    for name, value in values.items():
        field = of.table.field(name)
        if field and field.type in ("text", "choice") and name not in (NOTE_TITLE, NOTE_TEXT, TASK_BODY):
            longer = [*filters, {"propertyName": name, "operator": "EQ", "value": value}]
            if len(longer) <= _MOST_FILTERS and len(json.dumps(longer)) <= _LONGEST_FILTERS:
                filters = longer
    return filters


def _is(of: Selection, name: str, found: Value, wanted: str) -> bool:
    field = of.table.field(name)
    return str(found).lower() == wanted.lower() if field and field.role == "email" else found == wanted
