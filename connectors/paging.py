"""Following a list from page to page, and taking up a cursor that was stored."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from salesdesk.ports import CursorExpired
from salesdesk.records.errors import Unavailable

P = TypeVar("P")
C = TypeVar("C", bound=BaseModel)


def pages(
    read: Callable[[str | None], P], following: Callable[[P], str | None], *, endless: Unavailable
) -> Iterator[P]:
    """Reads the first page with None, and each further one with what `following` finds in the one before.

    A page may be empty midway. Raises `endless` if they go round in a circle.
    """
    seen: set[str] = set()
    place = None
    while True:
        page = read(place)
        yield page
        if not (place := following(page)):
            return
        if place in seen:
            raise endless
        seen.add(place)


def read_cursor(shape: type[C], cursor: str) -> C:
    """Raises `CursorExpired` for one of another shape, as an earlier release may have stored."""
    try:
        return shape.model_validate_json(cursor)
    except ValidationError:
        raise CursorExpired from None
