"""An OAuth access token: kept in memory, and renewed once it has ended or a server refuses it."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import httpx

from salesdesk.records.errors import SignInNeeded

T = TypeVar("T")


@dataclass(frozen=True)
class Lease(Generic[T]):
    token: T = field(repr=False)
    seconds: float = math.inf  # for which it is to be used


class Access(Generic[T]):
    """Threads share one renewal, since a refresh token that rotates is good only once."""

    def __init__(self, renew: Callable[[], Lease[T]]) -> None:
        self._renew = renew
        self._token: T | None = None
        self._ends = 0.0
        self._lock = threading.Lock()

    def keep(self, lease: Lease[T]) -> T:
        # The wall clock, since a monotonic one may stand still while the computer sleeps.
        self._token, self._ends = lease.token, time.time() + lease.seconds
        return lease.token

    def token(self, *, refused: T | None = None) -> T:
        """One that is in force, other than the refused one."""
        with self._lock:
            if self._token is None or self._token == refused or time.time() >= self._ends:
                return self.keep(self._renew())
            return self._token

    def send(self, request: Callable[[T], httpx.Response]) -> httpx.Response:
        """Nothing lands with a 401, so even a write goes again with a new token. A second raises `SignInNeeded`."""
        token = None
        for _ in range(2):
            token = self.token(refused=token)
            response = request(token)
            if response.status_code != httpx.codes.UNAUTHORIZED:
                return response
        raise SignInNeeded("accounts.sign_in_expired")
