"""Google's own client, built from its bundled discovery documents, with `Web` as its only way out."""

import threading
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httplib2  # type: ignore[import-untyped, unused-ignore]
import httpx
from googleapiclient.discovery import build
from googleapiclient.errors import HttpError
from pydantic import ValidationError

from connectors import paging
from connectors.access import Access
from connectors.google.hosts import allowed, origin
from connectors.google.pace import QUOTAS, Pace, units
from connectors.google.refusals import Rejected, is_throttled, refusal
from connectors.google.replies import Page, Reply
from connectors.google.tokens import access_of
from connectors.web import Web
from salesdesk.ports import Secret
from salesdesk.records.accounts import Account
from salesdesk.records.errors import Unavailable

R = TypeVar("R", bound=Reply)
P = TypeVar("P", bound=Page)
GONE = (404, 410)
_SERVICES = {"gmail": ("v1", "/"), "calendar": ("v3", "/calendar/v3/"), "meet": ("v2", "/")}


class GuardedHttp:
    """Shaped like `httplib2.Http`, but safe on several threads."""

    def __init__(self, web: Web, access: Access[str]) -> None:
        self._web, self._access = web, access

    def request(
        self, uri: str, method: str = "GET", body: str | bytes | None = None, headers: Mapping[str, str] | None = None
    ) -> tuple[Any, bytes]:
        def signed(token: str) -> httpx.Response:
            sent = {**(headers or {}), "authorization": f"Bearer {token}"}
            return self._web.request(method, uri, content=body, headers=sent)

        response = self._access.send(signed)
        if response.status_code == 200 and not response.content and method == "GET":
            raise Unavailable("google.bad_reply", host=response.url.host)  # the client would take it for an empty list
        return httplib2.Response({**response.headers, "status": response.status_code}), response.content


class Api:
    """A method goes by its id in the discovery document. Every failure is `SignInNeeded` or `Unavailable`."""

    def __init__(self, account: Account, secret: Secret) -> None:
        self._account = account
        self._web = Web(allowed(account), throttled=is_throttled)
        self._http = GuardedHttp(self._web, access_of(self._web, account, secret))
        self._paces = {service: Pace(quota) for service, quota in QUOTAS.items()}
        self._resources: dict[str, Any] = {}
        self._lock = threading.RLock()
        self.closed = threading.Event()

    def call(self, method: str, shape: type[R], /, *, if_match: str | None = None, **parameters: object) -> R:
        service, (path, _, name) = method.partition(".")[0], method.rpartition(".")
        request = getattr(self._resource(path), name)(**parameters)
        host = self._host(service)
        if if_match is not None:
            request.headers["if-match"] = if_match
        if self.closed.wait(self._paces[service].book(units(method))):
            raise Unavailable("accounts.unreachable", host=host)
        try:
            reply = request.execute()
            return shape.model_validate({} if request.method == "DELETE" else reply)
        except HttpError as error:
            raise refusal(error.resp.status, error.content, service=service, host=host) from None
        except (ValidationError, UnicodeDecodeError):
            raise self.bad_reply(service) from None

    def find(self, method: str, shape: type[R], /, **parameters: Any) -> R | None:
        """None if it is gone."""
        try:
            return self.call(method, shape, **parameters)
        except Rejected as error:
            if error.status in GONE:
                return None
            raise

    def pages(self, method: str, shape: type[P], /, **parameters: Any) -> Iterator[P]:
        return paging.pages(
            lambda token: self.call(method, shape, pageToken=token, **parameters),
            lambda page: page.next_page_token,
            endless=self.bad_reply(method.partition(".")[0]),
        )

    def bad_reply(self, service: str) -> Unavailable:
        return Unavailable("google.bad_reply", host=self._host(service))

    def close(self) -> None:
        self.closed.set()
        self._web.close()

    def _host(self, service: str) -> str:
        return urlsplit(origin(self._account, service)).hostname or ""

    def _resource(self, path: str) -> Any:
        """Kept, because the client writes every method's documentation each time that it makes one."""
        with self._lock:
            if path not in self._resources:
                parent, _, name = path.rpartition(".")
                self._resources[path] = getattr(self._resource(parent), name)() if parent else self._build(name)
            return self._resources[path]

    def _build(self, service: str) -> Any:
        version, base = _SERVICES[service]
        options = {"api_endpoint": origin(self._account, service) + base}
        return build(
            service, version, http=self._http, client_options=options, static_discovery=True, cache_discovery=False
        )
