"""A whole file of lists: all its rows or none, and a preview that never fails."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from salesdesk.formats import limits
from salesdesk.formats.grids import cell_text, read_grids, read_number_formats
from salesdesk.formats.sheets.amounts import Unit, unit_of_format
from salesdesk.formats.sheets.mapping import FIELDS, Mapping, Preview, PreviewColumn
from salesdesk.formats.sheets.rows import RowReader
from salesdesk.formats.sheets.tables import Table, find_table
from salesdesk.formats.sheets.vocabulary import fold
from salesdesk.records.errors import Problem, Unreadable, WrongCall
from salesdesk.records.files import CrmRow

_RECOGNISE = Mapping()
_ROWS_SHOWN = 20
_SAMPLES_SHOWN = 3


def read_rows(path: Path, mapping: Mapping = _RECOGNISE) -> list[CrmRow]:
    """The records of every visible sheet that lists companies, contacts or deals.

    Raises `Unreadable` at the first cell that is bad or ambiguous, with the key `sheets.not_crm` if no sheet is such
    a list, and `WrongCall` if the mapping names a column or a field that is not there.
    """
    readers = _Book(path, mapping).readers()
    return [record for reader in readers for row in reader.table.rows for record in reader.read(row)]


def preview(path: Path, mapping: Mapping = _RECOGNISE) -> Preview:
    """What `read_rows` would make of the file, as far as it can be read."""
    shown = Preview()
    try:
        book = _Book(path, mapping)
        if book.tables:
            shown = _outline(book.tables[0])
        readers = book.readers()
    except Problem as problem:
        return shown.model_copy(update={"problem": problem.note})
    outcomes = list(_outcomes(readers))
    details = {
        "count": sum(len(reader.table.rows) for reader in readers),
        "rows": tuple(islice((found for found in outcomes if not isinstance(found, Unreadable)), _ROWS_SHOWN)),
        "unknown_stages": tuple(dict.fromkeys(name for reader in readers for name in reader.unknown_stages())),
        "dates_ambiguous": any(reader.dates and reader.dates.ambiguous for reader in readers),
        "problem": next((found.note for found in outcomes if isinstance(found, Unreadable)), None),
    }
    return shown.model_copy(update=details)


class _Book:
    """`tables` are the sheets that list something known, or else the first that holds anything."""

    def __init__(self, path: Path, mapping: Mapping) -> None:
        self._mapping, self._data = mapping, limits.read_bytes(path)
        unforced = mapping.model_copy(update={"kind": None})
        found = [table for grid in read_grids(path.suffix.lower(), self._data) if (table := find_table(grid, unforced))]
        self.tables = [table for table in found if table.layout] or found[:1]
        if mapping.kind and self.tables and (forced := find_table(self.tables[0].grid, mapping)):
            self.tables[0] = forced

    def readers(self) -> list[RowReader]:
        self._check_mapping()
        readers = []
        for table in self.tables:
            if layout := table.layout:
                prefix = f"{table.grid.name}!" if len(self.tables) > 1 else ""
                formats = self._units(table, layout.columns["amount"]) if "amount" in layout.columns else {}
                readers.append(RowReader(table, layout, self._mapping, prefix=prefix, formats=formats))
        if not readers:
            raise Unreadable("sheets.not_crm")
        return readers

    def _check_mapping(self) -> None:
        kinds = [table.layout.kind for table in self.tables if table.layout] or list(FIELDS)
        fields = dict.fromkeys(field for kind in kinds for field in FIELDS[kind])
        headers = {fold(label) for table in self.tables for label in table.headers.labels}
        for header, field in self._mapping.columns.items():
            if field and field not in fields:
                raise WrongCall("sheets.no_such_field", field=field, fields=", ".join(fields))
            if field and fold(header) not in headers:
                raise WrongCall("sheets.no_such_column", column=header)

    def _units(self, table: Table, column: int) -> dict[int, Unit]:
        formats = read_number_formats(self._data, sheet=table.grid.name, column=column)
        units = {each: unit_of_format(each) for each in set(formats.values())}
        return {row: units[number_format] for row, number_format in formats.items()}


def _outcomes(readers: list[RowReader]) -> Iterator[CrmRow | Unreadable]:
    for reader in readers:
        for row in reader.table.rows:
            try:
                yield from reader.read(row)
            except Unreadable as refusal:
                yield refusal.with_traceback(None)


def _outline(table: Table) -> Preview:
    layout = table.layout
    fields = {index: field for field, index in layout.columns.items()} if layout else table.headers.chosen
    columns = []
    for index, header in enumerate(table.headers.labels):
        texts = filter(None, (cell_text(row[index]) for row in table.rows.values()))
        samples = tuple(islice(texts, _SAMPLES_SHOWN))
        if samples or table.headers.is_headed(index):
            columns.append(PreviewColumn(header=header, field=fields.get(index, ""), samples=samples))
    return Preview(
        kind=layout.kind if layout else None,
        columns=tuple(columns),
        count=len(table.rows),
        skipped=tuple(table.skipped),
    )
