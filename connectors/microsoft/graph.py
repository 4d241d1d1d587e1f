"""Requests to Graph v1.0: signed, paged, at most four at once, and with its errors turned into ours."""

import re
import threading
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, Generic, TypeVar
from urllib.parse import quote, urlencode

import httpx
from pydantic import Field, ValidationError

from connectors import paging
from connectors.access import Access
from connectors.microsoft.shapes import Shape
from connectors.web import Web
from salesdesk.formats import limits
from salesdesk.ports import CursorExpired
from salesdesk.records.errors import Problem, SignInNeeded, Unavailable, Unreadable

AT_ONCE = 4  # Outlook's limit for one app in one mailbox
PAGE = 500
# Without the first, an id changes whenever its item is moved.
_PREFER = 'IdType="ImmutableId", outlook.timezone="UTC", outlook.body-content-type="text"'
_FORGOTTEN = ("syncstatenotfound", "syncstateinvalid", "resyncrequired", "errorinvalidsyncstatedata")
_UNCONVERTIBLE = ("ErrorMimeContentConversionFailed", "ErrorCorruptData")

S = TypeVar("S", bound=Shape)


class Rejected(Problem):
    """Graph has answered that it will not do this, so nothing was done."""

    def __init__(self, response: httpx.Response) -> None:
        self.status, self.codes = response.status_code, _codes(response)
        cause = " ".join([str(self.status), *self.codes])
        super().__init__("accounts.server_refused", host=response.url.host, cause=cause)


class Forbidden(Rejected, SignInNeeded):
    """Only a new sign-in or an administrator can change the answer."""


class Missing(Rejected):
    pass


class _Page(Shape, Generic[S]):
    value: list[S]
    next_link: str = Field("", alias="@odata.nextLink")
    delta_link: str = Field("", alias="@odata.deltaLink")


class Graph:
    def __init__(self, web: Web, origin: str, access: Access[str]) -> None:
        self._web, self._origin, self._access = web, origin, access
        self._host = httpx.URL(origin).host
        self._slots = threading.BoundedSemaphore(AT_ONCE)
        web.event_hooks["response"].append(_refuse_unreadable)

    def url(self, *path: str, **query: str | int) -> str:
        """Below /me. Each part is escaped, and each keyword is an OData option without its dollar sign."""
        address = "/".join([f"{self._origin}/v1.0/me", *(quote(part, safe="$=") for part in path)])
        options = {name if name.endswith("DateTime") else f"${name}": value for name, value in query.items()}
        return f"{address}?{urlencode(options, quote_via=quote, safe='$,')}" if options else address

    def call(self, method: str, url: str, *, json: object = None, **headers: str) -> httpx.Response:
        """Raises `Rejected` for any answer but success. A refused token is renewed once."""

        def signed(token: str) -> httpx.Response:
            sent = {"Prefer": _PREFER, "Authorization": f"Bearer {token}"} | headers
            with self._slots:
                response = self._web.request(method, url, json=json, headers=sent)
            if not response.is_success and "MailboxNotEnabledForRESTAPI" in _codes(response):
                raise SignInNeeded("microsoft.no_mailbox")
            return response

        response = self._access.send(signed)
        if not response.is_success:
            raise {403: Forbidden, 404: Missing}.get(response.status_code, Rejected)(response)
        return response

    def one(self, shape: type[S], url: str, **headers: str) -> S:
        response = self.call("GET", url, **headers)
        try:
            return shape.model_validate_json(response.content)
        except ValidationError:
            raise self._odd_answer() from None  # its text quotes the answer

    def every(self, shape: type[S], url: str) -> list[S]:
        return [item for page in self._pages(shape, url) for item in page.value]

    def delta(self, shape: type[S], url: str) -> tuple[list[S], str]:
        """One whole round, and the link to the next."""
        pages = list(self._pages(shape, url, Prefer=f"{_PREFER}, odata.maxpagesize={PAGE}"))
        if not pages[-1].delta_link:
            raise self._odd_answer()
        return [item for page in pages for item in page.value], pages[-1].delta_link

    def resume(self, shape: type[S], link: str) -> tuple[list[S], str]:
        """The round that a kept link leads to. Raises `CursorExpired`."""
        if not link.startswith(f"{self._origin}/v1.0/"):
            raise CursorExpired
        try:
            return self.delta(shape, link)
        except Rejected as error:
            # A link that is refused as malformed would otherwise be tried for ever.
            if error.status in (400, 404, 410) or any(code.lower() in _FORGOTTEN for code in error.codes):
                raise CursorExpired from error
            raise

    def _pages(self, shape: type[S], url: str, **headers: str) -> Iterator[_Page[S]]:
        def read(link: str | None) -> _Page[S]:
            if link and not link.startswith(f"{self._origin}/"):
                raise self._odd_answer()
            return self.one(_Page[shape], link or url, **headers)  # type: ignore[valid-type]

        return paging.pages(read, lambda page: page.next_link, endless=self._odd_answer())

    def _odd_answer(self) -> Unavailable:
        return Unavailable("microsoft.odd_answer", host=self._host)


def literal(text: str) -> str:
    """As an OData string, in which no text can end the quotation."""
    return "'" + text.replace("'", "''") + "'"


def instant(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def properties(*ids: str) -> str:
    """The `$expand` that brings these extended properties."""
    return f"singleValueExtendedProperties($filter={' or '.join(f'id eq {literal(id_)}' for id_ in ids)})"


def _codes(response: httpx.Response) -> list[str]:
    """The error's code and its inner one. Its message may quote a customer, and is never kept."""
    try:
        error: Any = response.json()["error"]
        codes = [error.get("code"), (error.get("innerError") or {}).get("code")]
    except (ValueError, LookupError, TypeError, AttributeError):
        return []
    return [code for code in codes if isinstance(code, str) and re.fullmatch(r"[\w.]{1,60}", code)]


def _refuse_unreadable(response: httpx.Response) -> None:
    """Runs before the body is read, and before `Web` takes one bad message's 500 for an outage of the whole service."""
    if not response.url.path.endswith("/$value"):
        return
    if (length := response.headers.get("Content-Length", "")).isdecimal():
        limits.check_size(int(length), limits.FILE_BYTES)
    if response.is_error:
        response.read()
        if set(_codes(response)) & set(_UNCONVERTIBLE):
            raise Unreadable("microsoft.unconvertible")
