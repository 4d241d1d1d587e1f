"""The workbook as a CRM to read."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from connectors.workbook.fields import table_of
from connectors.workbook.file import WorkbookFile
from connectors.workbook.identities import Identities
from connectors.workbook.lists import Entry, SheetList, list_in
from connectors.workbook.values import Values, said
from salesdesk.formats.grids import cell_text
from salesdesk.formats.sheets.mapping import DateOrder
from salesdesk.formats.workbooks.book import Book, Sheet
from salesdesk.formats.workbooks.references import address
from salesdesk.ports import CursorExpired
from salesdesk.records.base import stable_id
from salesdesk.records.errors import Declined
from salesdesk.records.tables import CrmKind, Page, Role, Row, Schema, Selection, Value

POLL_SECONDS = 15
_CURSORS_KEPT = 4
_SHOWN = 60
_NAMED_AS: dict[CrmKind | None, Role] = {"company": "company", "deal": "deal"}


class View:
    """A list through the selected fields."""

    def __init__(self, book: Book, listed: SheetList, of: Selection, order: DateOrder | None) -> None:
        self.book, self.listed, self._of, self._order = book, listed, of, order
        self._values: dict[str, Values] = {}
        self.columns = [self.values(name).column for name in of.fields]

    def values(self, name: str) -> Values:
        if name not in self._values:
            if not (field := self._of.table.field(name)) or name not in self.listed.columns:
                raise _missing(f"{self._of.table.name}!{name}")
            self._values[name] = Values(self.book, self.listed, name, field.type, self._order)
        return self._values[name]

    def row(self, id_: str, entry: Entry) -> Row:
        values: dict[str, Value] = {}
        computed, sheet = [], self.listed.sheet
        for name in self._of.fields:
            column = self._values[name]
            spot = entry.number, column.column
            values[name] = column.shown(entry.number)
            if spot in sheet.formulas or spot in sheet.errors:
                computed.append(name)
        return Row(id=id_, version=entry.version, values=values, computed=tuple(computed))


class _Listing(NamedTuple):
    listed: SheetList
    of: Selection
    cursor: str
    rows: dict[str, Row]


class WorkbookCrm:
    def __init__(self, file: WorkbookFile, *, me: str | None, order: DateOrder | None, cache: Path) -> None:
        self.file, self._me, self._order, self._cache = file, me, order, cache
        self._lock = threading.RLock()
        self._lists: dict[str, tuple[Sheet, SheetList | None]] = {}
        self._identities: dict[str, Identities] = {}
        self._latest: dict[str, _Listing] = {}  # by table
        self._earlier: dict[str, dict[str, dict[str, Row]]] = {}  # by table and cursor

    def schema(self) -> Schema:
        with self.looking(closed=False) as book:
            lists = self._all(book)
            tables = tuple(table_of(book, listed, me=self._me) for listed in lists)
            currencies = (
                Values(book, listed, listed.table.headers.labels[listed.roles["amount"]], "number", None).currency
                for listed in lists
                if "amount" in listed.roles
            )
            return Schema(tables=tables, me=self._me, currency=next(currencies, None), poll_seconds=POLL_SECONDS)

    def changes(self, of: Selection, cursor: str | None, *, since: datetime | None) -> Page:
        """Rows bear no times, so `since` leaves none out."""
        with self.looking(closed=False) as book:
            now = self._listing(book, of)
            earlier = self._earlier.get(of.table.name, {})
            kept = [(each, rows) for each, rows in earlier.items() if each != now.cursor]
            self._earlier[of.table.name] = dict([*kept, (now.cursor, now.rows)][-_CURSORS_KEPT:])
            if cursor == now.cursor:
                return Page(rows=(), cursor=cursor)
            if cursor is not None and cursor not in earlier:
                raise CursorExpired
            before = earlier.get(cursor or "", {})
            changed = tuple(row for id_, row in now.rows.items() if before.get(id_) != row)
            return Page(rows=changed, gone=tuple(id_ for id_ in before if id_ not in now.rows), cursor=now.cursor)

    def row(self, of: Selection, id_: str) -> Row | None:
        with self.looking(closed=True) as book:
            view = self.view(book, of)
            identities = self.identities(view.listed)
            found = identities.survivor(id_)
            return view.row(found, identities.entries[found]) if found else None

    def find(self, of: Selection, values: Mapping[str, str]) -> list[Row]:
        with self.looking(closed=True) as book:
            view = self.view(book, of)
            wanted = [(view.values(name), value) for name, value in values.items()]
            return [
                view.row(id_, entry)
                for id_, entry in self.identities(view.listed).entries.items()
                if all(_holds(column, entry.number, value) for column, value in wanted)
            ]

    def additions(self, of: Selection, made: Row) -> list[str]:
        """salesdesk fills only the selected cells and the id, so all else in the row is somebody's."""
        with self.looking(closed=True) as book:
            listed = self.listed(book, of)
            identities = self.identities(listed)
            if not (id_ := identities.survivor(made.id)):
                return []
            sheet, row = listed.sheet, identities.entries[id_].number
            ours = {*listed.numbering, *(listed.columns.get(name) for name in of.fields)}
            labels = {column: name for name, column in listed.columns.items()}
            own_formulas = (column for at, column in sheet.formulas if at == row and column not in listed.calculated)
            cells = [
                f"{labels.get(column, address(row, column))}: {cell_text(sheet.cell(row, column))[:_SHOWN]}"
                for column in (*sheet.typed(row), *own_formulas)
                if column not in ours and column in listed.span
            ]
            notes = [cell_text(note)[:_SHOWN] for note in book.notes(sheet, row)]
            return [*cells, *notes, *self._naming(book, listed, row)]

    @contextmanager
    def looking(self, *, closed: bool) -> Iterator[Book]:
        """With `closed`, what was saved must be all there is: an open workbook may hold edits that are not yet."""
        with self._lock, self.file.reading():
            if closed:
                self.file.check_closed()
            yield self.file.book(surely=closed)

    def view(self, book: Book, of: Selection) -> View:
        return View(book, self.listed(book, of), of, self._order)

    def listed(self, book: Book, of: Selection) -> SheetList:
        if of.table.name not in book.parts or not (listed := self.list_named(book, of.table.name)):
            raise _missing(of.table.name)
        # Checked before any id is given: under other headers every row would seem to have gone.
        for name in of.fields:
            if name not in listed.columns:
                raise _missing(f"{of.table.name}!{name}")
        return listed

    def identities(self, listed: SheetList, *, renamed: tuple[str, int] | None = None) -> Identities:
        name = listed.sheet.name
        if name not in self._identities:
            file = self._cache / f"{stable_id('sheet', self.file.path, name)}.json"
            self._identities[name] = Identities(file)
        self._identities[name].see(listed, renamed=renamed)
        return self._identities[name]

    def list_named(self, book: Book, name: str) -> SheetList | None:
        sheet = book.sheet(name)
        if name not in self._lists or self._lists[name][0] is not sheet:
            self._lists[name] = sheet, list_in(sheet)
        return self._lists[name][1]

    def _listing(self, book: Book, of: Selection) -> _Listing:
        """Every row as it is now. The cursor is made from the rows, so it outlasts a restart while they stay."""
        listed, latest = self.listed(book, of), self._latest.get(of.table.name)
        if not latest or latest.listed is not listed or latest.of != of:
            view = View(book, listed, of, self._order)
            rows = {id_: view.row(id_, entry) for id_, entry in self.identities(listed).entries.items()}
            state = ((id_, row.version, row.values, row.computed) for id_, row in sorted(rows.items()))
            self._latest[of.table.name] = latest = _Listing(listed, of, stable_id("list", *state), rows)
        return latest

    def _all(self, book: Book) -> list[SheetList]:
        lists = (self.list_named(book, name) for name in book.visible)
        return [listed for listed in lists if listed and (listed.kind or len(listed.columns) > 1)]

    def _naming(self, book: Book, listed: SheetList, row: int) -> Iterator[str]:
        """The rows of other lists that name this company or deal."""
        role = _NAMED_AS.get(listed.kind)
        if not role or "name" not in listed.roles or not (name := said(listed.table.rows[row][listed.roles["name"]])):
            return
        for other in self._all(book):
            for entry in other.entries if role in other.roles else ():
                cells = other.table.rows[entry.number]
                if said(cells[other.roles[role]]) == name:
                    title = other.roles.get("name", other.roles.get("title", other.naming[-1]))
                    yield f"{other.sheet.name}: {cell_text(cells[title])[:_SHOWN]}"


def _missing(place: str) -> Declined:
    return Declined("crm_server.no_such_field", crm="Excel", reason=place)


def _holds(column: Values, row: int, wanted: str) -> bool:
    if not isinstance(value := column.shown(row), str):
        return False
    value, wanted = value.strip(), wanted.strip()
    return value == wanted or ("@" in wanted and " " not in wanted and value.casefold() == wanted.casefold())
