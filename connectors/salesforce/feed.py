"""Lists what has changed, newest first, by SystemModstamp and then by id.

A record is stamped when it is saved and shows only once its transaction ends, so it can turn up behind the cursor.
Every stretch of time is therefore listed a second time, once it has settled. That second look takes only the room
that new changes leave on a page, so a poll that finds none is one call, even after a bulk load.
"""

from datetime import UTC, datetime, timedelta

from pydantic import AwareDatetime, BaseModel

from connectors.paging import read_cursor
from connectors.salesforce.api import Api
from connectors.salesforce.objects import source_of
from connectors.salesforce.replies import Stamps, bad_answer, shaped
from connectors.salesforce.rows import as_row, columns
from connectors.salesforce.soql import instant, quoted, select
from salesdesk.ports import CursorExpired
from salesdesk.records.tables import Page, Selection

_BATCH = 2000  # the most that Salesforce gives at once; it may give fewer
_SETTLES = timedelta(minutes=10)  # no transaction may run for longer
_QUERY_TIME = timedelta(seconds=2)  # an answer is dated a little after its query began
_BIN_KEEPS = timedelta(days=15)
_EVER = datetime(1900, 1, 1, tzinfo=UTC)


class _Walk(BaseModel):
    """A listing that is under way, from `top` back in time. It has got as far as this record."""

    top: AwareDatetime
    stamp: AwareDatetime
    id: str

    def remainder(self) -> str:
        stamp = instant(self.stamp)
        return f"SystemModstamp < {stamp} OR (SystemModstamp = {stamp} AND Id < {quoted(self.id)})"


class _Place(BaseModel):
    listed: AwareDatetime  # whatever was stamped before this has been listed once,
    settled: AwareDatetime | None = None  # and before this, for good
    first_look: _Walk | None = None
    second_look: _Walk | None = None


def changes(api: Api, of: Selection, cursor: str | None, since: datetime | None) -> Page:
    source = source_of(of)
    place = read_cursor(_Place, cursor) if cursor else _Place(listed=(since or _EVER).replace(microsecond=0))
    order = f"ORDER BY SystemModstamp DESC, Id DESC LIMIT {_BATCH + 1}"
    batch, now = api.batch(select(columns(of), source.object, [*source.only, *_owed(place)], order))
    if place.settled and now - place.settled > _BIN_KEEPS:
        raise CursorExpired  # deletions since then may have left no trace
    full = not batch.done or len(batch.records) > _BATCH
    if full and not batch.records:
        raise bad_answer()
    after = _moved(place, now - _QUERY_TIME, shaped(Stamps, batch.records[-1]) if full else None)
    me = api.me
    return Page(
        rows=tuple(as_row(of, record, me=me) for record in batch.records if not record.get("IsDeleted")),
        gone=tuple(shaped(Stamps, record).id for record in batch.records if record.get("IsDeleted")),
        cursor=after.model_dump_json(exclude_none=True),
        more=after.first_look is not None,
    )


def _owed(place: _Place) -> list[str]:
    new = f"SystemModstamp >= {instant(place.listed)}"
    if place.first_look:
        return [new, place.first_look.remainder()]
    if not place.settled:
        return [new]
    again = place.second_look.remainder() if place.second_look else f"SystemModstamp < {instant(_top(place))}"
    return [f"SystemModstamp >= {instant(place.settled)}", f"{new} OR {again}"]


def _top(place: _Place) -> datetime:
    """Where the second look begins."""
    return place.second_look.top if place.second_look else place.listed - _SETTLES


def _moved(place: _Place, now: datetime, last: Stamps | None) -> _Place:
    """`last` is the record at which a full page ended. One that changes meanwhile moves up, to the next poll."""
    began = place.first_look.top if place.first_look else now
    if last and last.system_modstamp >= place.listed:
        return place.model_copy(update={"first_look": _Walk(top=began, stamp=last.system_modstamp, id=last.id)})
    if place.first_look or not place.settled:
        return _Place(listed=began, settled=place.settled or began - _SETTLES, second_look=place.second_look)
    if last:
        walk = _Walk(top=_top(place), stamp=last.system_modstamp, id=last.id)
        return _Place(listed=began, settled=place.settled, second_look=walk)
    return _Place(listed=began, settled=_top(place))
