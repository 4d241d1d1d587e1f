"""The person's profile, and other single values."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

from pydantic import JsonValue

from salesdesk.records.profile import Profile
from salesdesk.store.database import Database


@lru_cache(maxsize=1)
def _profile(body: str) -> Profile:
    return Profile.model_validate_json(body)


class Settings:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._body: Callable[[str], Any] = self._stored

    def _stored(self, name: str) -> Any:
        return self._db.value("SELECT body FROM settings WHERE name = ?", name)

    @contextmanager
    def unchanging(self) -> Iterator[None]:
        """Reads each only once. For use within a transaction that sets none."""
        self._body = cache(self._stored)
        try:
            yield
        finally:
            self._body = self._stored

    def get(self, name: str, default: Any = None) -> Any:
        body = self._body(name)
        return default if body is None else json.loads(body)

    def set(self, name: str, value: JsonValue) -> None:
        self._db.execute("REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    @property
    def profile(self) -> Profile:
        return _profile(self._body("profile"))

    @property
    def has_profile(self) -> bool:
        return self._body("profile") is not None

    @property
    def paused(self) -> bool:
        return bool(self.get("paused"))
