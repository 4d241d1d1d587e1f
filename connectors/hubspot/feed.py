"""What has changed. Search only points at records; they are then read from where nothing lags."""

from datetime import datetime

from pydantic import BaseModel

from connectors.hubspot.api import last_id
from connectors.hubspot.objects import OBJECTS
from connectors.hubspot.rows import Rows
from connectors.hubspot.values import milliseconds
from connectors.paging import read_cursor
from salesdesk.records.tables import Page, Row, Selection

_OVERLAP = 300_000  # milliseconds for which a change may be missing from search
_SKEW = 5_000  # between a reply's Date and the times on records
_BULK = 10  # a change to one record in so many is a bulk load
_REMEMBERED = 1_000


class _Cursor(BaseModel):
    floor: int  # every change before this time has been given
    known: dict[str, int] = {}  # ids with the times of later changes that have been given too
    began: int | None = None  # the time of this pass's first page
    after: str | None = None
    is_listing: bool = False


def changes(rows: Rows, of: Selection, cursor: str | None, since: datetime | None) -> Page:
    if cursor is not None:
        at = read_cursor(_Cursor, cursor)
    else:
        at = _Cursor(floor=milliseconds(since)) if since else _Cursor(floor=0, is_listing=True)
    return _list(rows, of, at) if at.is_listing else _search(rows, of, at)


def _list(rows: Rows, of: Selection, at: _Cursor) -> Page:
    """The list does not lag, so a pass through it needs no overlap: a bulk load is read once."""
    listed = rows.listed(of, at.after)
    began = at.began or milliseconds(listed.at)
    changed = [row for row in listed.rows if _time(row) >= at.floor]
    known = _keep(at.known | {row.id: _time(row) for row in changed}, began - _SKEW)
    if listed.after:
        then = _Cursor(floor=at.floor, known=known, began=began, after=listed.after, is_listing=True)
    else:
        then = _Cursor(floor=began - _SKEW, known=known)
    return Page(rows=tuple(changed), cursor=then.model_dump_json(), more=bool(listed.after))


def _search(rows: Rows, of: Selection, at: _Cursor) -> Page:
    recent = {"propertyName": OBJECTS[of.table.name].modified, "operator": "GTE", "value": str(at.floor)}
    found, now = rows.api.search(of.table.name, [recent], at.after)
    fresh = [each for each in found.results if milliseconds(each.updated_at) > at.known.get(each.id, -1)]
    # A bulk load would fill several pages of every search until it has left the overlap.
    is_long = fresh and found.after and not at.after
    if is_long and rows.api.search(of.table.name, [], limit=1)[0].total < found.total * _BULK:
        return _list(rows, of, at)
    changed = rows.many(of, [each.id for each in fresh], with_history=True)
    known = at.known | {each.id: milliseconds(each.updated_at) for each in fresh}
    known |= {row.id: max(known.get(row.id, 0), _time(row)) for row in changed}
    began = at.began or milliseconds(now)
    floor = max(min(at.floor, began - _SKEW), began - _OVERLAP)
    after = last_id(found)
    if after:
        then = _Cursor(floor=at.floor, known=_keep(known, floor), began=began, after=after)
    else:
        then = _Cursor(floor=floor, known=_keep(known, floor))
    return Page(rows=tuple(changed), cursor=then.model_dump_json(), more=bool(after))


def _time(row: Row) -> int:
    return milliseconds(row.changed_at) if row.changed_at else 0


def _keep(known: dict[str, int], floor: int) -> dict[str, int]:
    """Whatever is forgotten is only read once more."""
    kept = sorted((each for each in known.items() if each[1] >= floor), key=lambda each: each[1])
    return dict(kept[-_REMEMBERED:])
