"""The built-in CRM: its records to read, and the port that writes them."""

import json
from typing import TypeVar

from pydantic import JsonValue

from salesdesk.ports import Conflict
from salesdesk.records.crm import Company, Deal, Task
from salesdesk.records.proposals import Place, Stored
from salesdesk.store.database import Database
from salesdesk.store.parsed import Parsed

R = TypeVar("R", bound=Stored)


class Records:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._parsed = Parsed()

    def get(self, type_: type[R], id_: str | None) -> R | None:
        return next(iter(self._select(type_, "id = ?", id_)), None)

    def all(self, type_: type[R]) -> list[R]:
        if type_ not in (Company, Deal, Task):
            return self._select(type_, "true")
        bodies = self._db.bodies("SELECT body FROM records WHERE kind = ? ORDER BY rowid", type_.__name__.lower())
        return self._parsed.of(type_.__name__, type_, bodies)

    def ids(self, type_: type[R]) -> list[str]:
        return self._db.column("SELECT id FROM records WHERE kind = ?", type_.__name__.lower())

    def of_company(self, type_: type[R], company: str | None) -> list[R]:
        return self._select(type_, "company = ?", company)

    def of_deal(self, type_: type[R], deal: str) -> list[R]:
        return self._select(type_, "deal = ?", deal)

    def holds(self, id_: JsonValue) -> bool:
        """Whether a reference leads somewhere. An empty one is no broken one."""
        return id_ is None or bool(self._db.value("SELECT 1 FROM records WHERE id = ?", id_))

    def depend_on(self, id_: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM records WHERE company = ?1 OR deal = ?1 LIMIT 1", id_))

    def value(self, place: Place) -> JsonValue:
        record = json.loads(self._db.value("SELECT body FROM records WHERE id = ?", place.id) or "null")
        value: JsonValue = record[place.field] if record and place.field else record
        return value

    async def read(self, place: Place) -> JsonValue:
        return self.value(place)

    def _select(self, type_: type[R], where: str, *values: object) -> list[R]:
        sql = f"SELECT body FROM records WHERE kind = ? AND {where} ORDER BY rowid"
        bodies = self._db.column(sql, type_.__name__.lower(), *values)
        return [type_.model_validate_json(body) for body in bodies]  # type: ignore[misc]


class RecordWriter:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._records = Records(db)

    async def write(self, place: Place, value: JsonValue, *, seen: JsonValue) -> None:
        with self._db.atomic():
            if self._records.value(place) != seen:
                raise Conflict
            if place.field:
                record = self._records.value(Place(record=place.record, id=place.id))
                if not isinstance(record, dict):
                    raise Conflict
                value = record | {place.field: value}
            self.put(place, value)

    def put(self, place: Place, record: JsonValue) -> None:
        with self._db.atomic():
            if not isinstance(record, dict):
                self._db.execute("DELETE FROM records WHERE id = ?", place.id)
                return
            self._db.execute(
                "INSERT INTO records VALUES (?1, ?2, ?3, ?4, ?5) "
                "ON CONFLICT DO UPDATE SET company = ?3, deal = ?4, body = ?5",
                *(place.id, place.record, record.get("company"), record.get("deal")),
                json.dumps(record, ensure_ascii=False),
            )
