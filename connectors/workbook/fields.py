"""A list as a table of the port."""

from datetime import date

from connectors.workbook.lists import SheetList
from connectors.workbook.values import NO, YES, said
from salesdesk.formats.grids import Cell, cell_text
from salesdesk.formats.limits import CELL_CHARACTERS
from salesdesk.formats.sheets.amounts import Unit, unit_in
from salesdesk.formats.sheets.cells import stage_named
from salesdesk.formats.sheets.vocabulary import fold, says_nothing, synonyms, unbracketed
from salesdesk.formats.workbooks.book import Book, Validation
from salesdesk.records.crm import Stage
from salesdesk.records.tables import Choice, Field, FieldType, Role, Table

_BY_ROLE: dict[Role | None, FieldType] = {
    "amount": "number",
    "close_date": "date",
    "due": "date",
    "at": "date",
    # A drop-down of customers lists those so far, and must not keep a new one out.
    **dict.fromkeys(("name", "first_name", "last_name", "company", "deal", "title", "text", "email", "phone"), "text"),
}
_BY_VALIDATION: dict[str, FieldType] = {"date": "date", "whole": "number", "decimal": "number"}
_BY_CELLS: tuple[tuple[type, FieldType], ...] = ((date, "date"), (bool, "flag"), (float, "number"))
_TICKED = ("完了", "済", "done", "completed")


def table_of(book: Book, listed: SheetList, *, me: str | None) -> Table:
    fields = tuple(_field(book, listed, name, me) for name in listed.columns)
    return Table(name=listed.sheet.name, label=listed.sheet.name, kind=listed.kind, fields=fields)


def _field(book: Book, listed: SheetList, name: str, me: str | None) -> Field:
    column = listed.columns[name]
    role = next((role for role, index in listed.roles.items() if index == column), None)
    cells = [listed.table.rows[entry.number][column] for entry in listed.entries]
    cells = [cell for cell in cells if not says_nothing(cell_text(cell))]
    rule = _rule(listed, column)
    offered = book.offered(listed.sheet, rule.formula) if rule and rule.type == "list" else []
    is_stage = role == "stage" or fold(name) in synonyms("deal", "stage")
    if not offered and (is_stage or role in ("owner", "done")):
        offered = list(dict.fromkeys([*map(cell_text, cells), *([me] if me and role == "owner" else [])]))
        offered.sort(key=lambda text: [*Stage, None].index(stage_named(text, {})))
    if role in _BY_ROLE:
        type_ = _BY_ROLE[role]
    elif fold(name) in _TICKED and all(said(cell) in YES | NO for cell in (*cells, *offered)):
        type_ = "flag"
    elif offered:
        type_ = "choice"
    elif column in listed.numbering:
        type_ = "text"
    else:
        type_ = _BY_VALIDATION.get(rule.type if rule else "") or _guess(name, cells)
    choices = (
        Choice(value=text, label=text, means="done" if role == "done" and said(text) in YES else None)
        for text in (offered if type_ == "choice" else ())
    )
    return Field(
        name=name,
        label=name,
        type=type_,
        role=role,
        writable=column not in listed.calculated and column not in listed.numbering,
        length=CELL_CHARACTERS if type_ == "text" else None,
        choices=tuple(choices),
    )


def _rule(listed: SheetList, column: int) -> Validation | None:
    """Of a column's several rules, the one that reaches lowest, since new rows get that."""
    reaches = [
        (area.rows[-1], index)
        for index, rule in enumerate(listed.sheet.validations)
        for area in rule.areas
        if column in area.columns and area.rows[-1] > listed.top
    ]
    return listed.sheet.validations[max(reaches)[1]] if reaches else None


def _guess(name: str, cells: list[Cell]) -> FieldType:
    for kind, type_ in _BY_CELLS:
        if sum(isinstance(cell, kind) for cell in cells) * 2 > len(cells):
            return type_
    bare = fold(unbracketed(name))
    if bare in synonyms("deal", "close_date") or bare.endswith(("日", "日時", "期限", "date")):
        return "date"
    is_amount = bare in synonyms("deal", "amount") or bare.endswith("額") or unit_in(name) != Unit()
    return "number" if is_amount else "text"
