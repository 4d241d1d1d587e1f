"""The only HTTP client: guarded, with the system's proxy and certificates, and patient within limits."""

import random
import ssl
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx
import truststore

from connectors.guard import Allow, check_request, is_loopback
from salesdesk.records.errors import Unavailable

_READS = ("GET", "HEAD", "OPTIONS", "PROPFIND", "REPORT")
_PASSING = (500, 502, 503, 504)
_TRIES = 3
_FIRST_PAUSE = 0.25  # seconds; doubled each time
_LONGEST_PAUSE = 5  # a longer wait is left to the account's next sync
_LONGEST_WAIT = 24 * 60 * 60  # whatever a server asks for
TIMEOUT = 30


class _Failure(NamedTuple):
    key: str
    repeatable: bool = False
    wait: float = 0  # seconds that the server has asked for


def _is_429(response: httpx.Response) -> bool:
    return response.status_code == 429


class Web(httpx.Client):
    """Raises `Unavailable` for an outage or throttling, and gives back any other response.

    A read is repeated after a passing failure. A write is repeated only when throttled, since otherwise it may have
    landed.
    """

    def __init__(
        self, allowed: Sequence[Allow], *, throttled: Callable[[httpx.Response], bool] = _is_429, **options: Any
    ) -> None:
        self.allowed = list(allowed)
        self._throttled = throttled
        is_local = bool(allowed) and all(is_loopback(urlsplit(each.origin).hostname or "") for each in allowed)
        try:
            super().__init__(
                verify=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
                trust_env=not is_local,
                timeout=TIMEOUT,
                event_hooks={"request": [self._guard]},  # this sees each redirect too
                **options,
            )
        except (ImportError, ValueError, httpx.InvalidURL):
            # A SOCKS or malformed proxy. httpx's own message quotes its address, which may hold a password.
            raise Unavailable("web.bad_proxy") from None

    def send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        tried = 0
        while isinstance(outcome := self._send_once(request, **options), _Failure):
            tried += 1
            if not outcome.repeatable or tried == _TRIES or outcome.wait > _LONGEST_PAUSE:
                raise Unavailable(outcome.key, host=request.url.host).after(outcome.wait)
            time.sleep(outcome.wait or _FIRST_PAUSE * 2 ** (tried - 1) * random.uniform(1, 1.5))
        return outcome

    def _send_once(self, request: httpx.Request, **options: Any) -> httpx.Response | _Failure:
        is_read = request.method in _READS
        try:
            response = super().send(request, **options)
        except httpx.TimeoutException:
            return _Failure("accounts.unreachable")
        except httpx.RequestError as error:
            if is_untrusted(error):
                return _Failure("accounts.certificate")
            return _Failure("accounts.unreachable", repeatable=is_read)
        except RuntimeError:
            if not self.is_closed:
                raise
            return _Failure("accounts.unreachable")  # another thread has disconnected the account
        if self._throttled(response):
            failure = _Failure("accounts.throttled", repeatable=True, wait=retry_after(response))
        elif response.status_code in _PASSING:
            failure = _Failure("accounts.outage", repeatable=is_read, wait=retry_after(response))
        else:
            return response
        response.close()
        return failure

    def _guard(self, request: httpx.Request) -> None:
        check_request(self.allowed, request.method, str(request.url), request.headers, request.read())


def is_untrusted(error: BaseException | None) -> bool:
    """By its class, since Windows and macOS word the failure themselves, in the person's language."""
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None


def retry_after(response: httpx.Response) -> float:
    """In seconds, which Graph may give with a fraction; or as a date."""
    given, seconds = response.headers.get("Retry-After", ""), 0.0
    try:
        seconds = float(given)
    except ValueError:
        if moment := _moment(given):
            seconds = moment.timestamp() - time.time()
    return min(max(0.0, seconds), _LONGEST_WAIT)


def answered_at(response: httpx.Response) -> datetime | None:
    """By the server's clock, which is the one that stamps its records. None if it does not say."""
    return _moment(response.headers.get("Date", ""))


def _moment(header: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(header)
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC)
