"""Writes that cannot be conditional: compare, write, then look for an edit that slipped in between."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

from connectors.hubspot.history import our_write, race, since
from connectors.hubspot.objects import CRM, NOTE_BODY, Link, links_among, properties_of
from connectors.hubspot.rows import Rows, Version, linked_id
from connectors.hubspot.shapes import Entry, Stored
from connectors.hubspot.values import milliseconds
from salesdesk.ports import Conflict
from salesdesk.records.errors import Declined, Unavailable
from salesdesk.records.tables import Row, Selection, Value

_ROUNDS = 5
Step = Callable[[], None]


class HubSpotWriter:
    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        self._api = rows.api

    def create(self, of: Selection, values: Mapping[str, Value]) -> str:
        table = of.table.name
        properties = {name: raw for name, raw in self._rows.values(of).written(values).items() if raw}
        if table in ("tasks", "notes"):
            properties.setdefault("hs_timestamp", str(milliseconds(datetime.now(UTC))))
        if table == "tasks":
            properties = {"hs_task_type": "TODO", "hs_task_status": "NOT_STARTED"} | properties
        if table == "deals" and (stage := properties.get("dealstage")):
            # Without its pipeline, a stage is looked for in the default one only.
            for pipeline in self._api.pipelines():
                if any(each.id == stage for each in pipeline.stages):
                    properties["pipeline"] = pipeline.id
        associations = [
            {"to": {"id": values[link.name]}, "types": _types(link)}
            for link in links_among(table, tuple(values))
            if values[link.name]
        ]
        id_ = self._api.create(table, {"properties": properties, "associations": associations})
        self._claim_links(table, id_, dict.fromkeys(of.fields) | dict(values))
        return id_

    def update(self, of: Selection, seen: Row, values: Mapping[str, Value]) -> None:
        table, of = of.table.name, Selection(table=of.table, fields=tuple(values))
        stored = self._rows.stored(of, seen.id)
        if not stored or stored.id != seen.id or self._has_changed(of, seen, stored):
            raise Conflict
        steps: list[Step] = []
        if properties := self._rows.values(of).written(values, stored.properties.get(NOTE_BODY)):
            steps.append(partial(self._api.write, "PATCH", f"{table}/{seen.id}", {"properties": properties}))
        for link in links_among(table, of.fields):
            if (old := linked_id(stored, link)) != (new := values[link.name]):
                # The new one first, so that a failure in between leaves the record linked to something.
                steps += [partial(self._link, table, seen.id, link, str(new))] if new else []
                steps += [partial(self._unlink, table, seen.id, link, old)] if old else []
        if steps:
            steps[0]()
        with suppress(Declined, Conflict):  # these would say that nothing was written; the read-back shows what was
            for step in steps[1:]:
                step()

    def settle(self, of: Selection, seen: Row, values: Mapping[str, Value]) -> None:
        """Works from what HubSpot shows, not from memory. Putting a value back can race too, so it looks again."""
        of = Selection(table=of.table, fields=tuple(values))
        self._claim_links(of.table.name, seen.id, values)
        for _ in range(_ROUNDS):
            stored = self._rows.stored(of, seen.id)
            if not stored or stored.id != seen.id:
                return  # a merge has mixed two histories, and the person chose what to keep
            steps = [*self._restoring(of, seen, values, stored), *self._relinking(of, seen, values, stored)]
            if not steps:
                return
            with suppress(Conflict):
                for step in steps:
                    step()
        raise Unavailable("hubspot.still_editing")

    def delete(self, of: Selection, seen: Row) -> None:
        if not (row := self._rows.row(of, seen.id)):
            return
        if (row.id, row.version, row.values) != (seen.id, seen.version, seen.values):
            raise Conflict
        self._api.write("DELETE", f"{of.table.name}/{seen.id}")

    def _claim_links(self, table: str, id_: str, values: Mapping[str, Value]) -> None:
        for link in links_among(table, tuple(values)):
            self._rows.our_links[table, id_, link.name] = values[link.name]

    def _has_changed(self, of: Selection, seen: Row, stored: Stored) -> bool:
        """Only in these fields: HubSpot's own calculations move a record's time all day."""
        row, version = self._rows.row_of(of, stored), Version.model_validate_json(seen.version)
        entries = [entry for name in properties_of(of.table.name, of.fields) for entry in stored.history(name)]
        links = links_among(of.table.name, of.fields)
        return (
            any(row.values[name] != seen.values.get(name, row.values[name]) for name in of.fields)
            or any(milliseconds(entry.timestamp) > version.at for entry in entries)
            or any(stored.linked(link.to) != version.links.get(link.to) for link in links)
            or not set(row.computed) <= set(seen.computed)
        )

    def _holds(self, of: Selection, name: str, values: Mapping[str, Value], entry: Entry) -> bool:
        fields = properties_of(of.table.name, tuple(values)).get(name, [])
        return all(self._rows.values(of).holds(field, entry.value, values[field]) for field in fields)

    def _restoring(self, of: Selection, seen: Row, values: Mapping[str, Value], stored: Stored) -> Iterator[Step]:
        theirs, at = {}, Version.model_validate_json(seen.version).at
        for name in properties_of(of.table.name, of.fields):
            entries = since(stored.history(name), at, partial(self._holds, of, name, seen.values))
            if ours := our_write(entries, partial(self._holds, of, name, values)):
                self._rows.source = ours.source_id
                overwritten, put_back = race(entries, ours)
                if overwritten:
                    theirs[name] = overwritten.value or ""
                elif put_back and put_back is not ours:
                    self._rows.put_back[of.table.name, seen.id, name] = put_back.timestamp
        if theirs:
            yield partial(self._restore, of, seen.id, theirs)

    def _restore(self, of: Selection, id_: str, theirs: dict[str, str]) -> None:
        try:
            self._api.write("PATCH", f"{of.table.name}/{id_}", {"properties": theirs})
        except Declined as refusal:
            held = properties_of(of.table.name, of.fields)
            labels = [field.label for name in theirs if (field := of.table.field(held[name][0]))]
            reason = refusal.note.values.get("reason", "")
            raise Declined("hubspot.not_restored", field=", ".join(labels), reason=reason) from None

    def _relinking(self, of: Selection, seen: Row, values: Mapping[str, Value], stored: Stored) -> Iterator[Step]:
        """Associations have no history. One that was neither seen nor written is a person's, and it prevails."""
        table = of.table.name
        for link in links_among(table, of.fields):
            old, new, linked = seen.values.get(link.name), values[link.name], stored.linked(link.to)
            if new == old or new not in linked or (link.primary and linked_id(stored, link) != new):
                continue
            before = Version.model_validate_json(seen.version).links.get(link.to, [])
            if theirs := [id_ for id_ in linked if id_ != new and id_ not in before]:
                if link.primary:
                    yield partial(self._link, table, seen.id, link, theirs[-1])
                if new not in before:
                    yield partial(self._unlink, table, seen.id, link, str(new))
            elif old in linked and (link.primary or new not in before):
                yield partial(self._unlink, table, seen.id, link, str(old))  # the update was cut short

    def _link(self, table: str, id_: str, link: Link, to: str) -> None:
        if not (to.isascii() and to.isdigit()):
            raise Declined("crm_server.invalid", crm=CRM, reason=to)
        self._api.write("PUT", f"{table}/{id_}/associations/{link.to}/{to}", _types(link))

    def _unlink(self, table: str, id_: str, link: Link, to: str) -> None:
        self._api.write("DELETE", f"{table}/{id_}/associations/{link.to}/{to}")


def _types(link: Link) -> list[dict[str, str | int]]:
    return [{"associationCategory": "HUBSPOT_DEFINED", "associationTypeId": id_} for id_ in link.type_ids]
