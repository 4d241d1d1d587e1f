"""Calls to HubSpot with a Service Key."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import TypeVar
from urllib.parse import quote, urlsplit
from zoneinfo import ZoneInfo

import httpx
from pydantic import ValidationError

from connectors.guard import Allow, check_address, is_loopback
from connectors.hubspot.objects import OBJECTS
from connectors.hubspot.refusals import bad_answer, is_burst, problem
from connectors.hubspot.shapes import (
    Association,
    Associations,
    Batch,
    Owner,
    Pipeline,
    Portal,
    Property,
    Results,
    Shape,
    Stored,
)
from connectors.paging import pages
from connectors.web import Web, answered_at
from salesdesk.ports import Conflict, Secret
from salesdesk.records.accounts import Account
from salesdesk.records.errors import SignInNeeded, WrongCall

HUBSPOT = "https://api.hubapi.com"
RECORDS = "/crm/objects/2026-09"
_LIST_SIZE = 100
_SEARCH_SIZE = 200
_PROPERTIES = "/crm/properties/2026-09"
_PIPELINES = "/crm/pipelines/2026-09/deals"
_OWNERS = "/crm/owners/2026-09"
_PORTAL = "/account-info/2026-09/details"
_ASSOCIATIONS = "/crm/associations/2026-09"
_BATCH_SIZE = 100
_HISTORY_BATCH_SIZE = 50
_ASSOCIATION_BATCH_SIZE = 1_000

S = TypeVar("S", bound=Shape)
Query = Mapping[str, str | int | None]
Filter = Mapping[str, str]


def origin_of(url: str) -> str:
    """The key goes to HubSpot or to this computer, and nowhere else."""
    url = url.strip().rstrip("/")
    if url in ("", HUBSPOT):
        return HUBSPOT
    check_address(url, encrypted="https", plain="http")
    parts = urlsplit(url)
    if not is_loopback(parts.hostname or "") or url != f"{parts.scheme}://{parts.netloc}":
        raise WrongCall("hubspot.no_address")
    return url


def allowed(origin: str) -> list[Allow]:
    table = f"(?:{'|'.join(OBJECTS)})"
    links = "|".join(f"{name}/[0-9]+/associations/{link.to}" for name, each in OBJECTS.items() for link in each.links)
    return [
        Allow(origin, "GET", f"{_PORTAL}|{_OWNERS}|{_PIPELINES}|{_PROPERTIES}/{table}"),
        Allow(origin, "GET", f"{RECORDS}/{table}(?:/[^/]+)?"),
        Allow(origin, "POST", f"{RECORDS}/{table}(?:/search|/batch/read)?"),
        Allow(origin, "POST", f"{_ASSOCIATIONS}/{table}/{table}/batch/read"),
        Allow(origin, "PATCH DELETE", f"{RECORDS}/{table}/[0-9]+"),
        Allow(origin, "PUT DELETE", f"{RECORDS}/(?:{links})/[0-9]+"),
    ]


class Api:
    def __init__(self, account: Account, secret: Secret) -> None:
        self._origin = origin_of(account.url)
        self._secret = secret
        self._portal_id = account.options.get("portal")
        self._zone: tzinfo | None = None
        self.web = Web(allowed(self._origin), throttled=is_burst)

    def portal(self) -> Portal:
        portal = _parse(self._call("GET", _PORTAL), Portal)
        if self._portal_id not in (None, portal.portal_id):
            raise SignInNeeded("hubspot.other_account", found=portal.portal_id, expected=self._portal_id or "")
        try:
            self._zone = ZoneInfo(portal.time_zone)
        except (KeyError, ValueError, OSError):
            self._zone = timezone(timedelta(milliseconds=portal.utc_offset_milliseconds))
        return portal

    def zone(self) -> tzinfo:
        if self._zone is None:
            self.portal()
        return self._zone or UTC

    def owners(self) -> list[Owner]:
        def read(after: str | None) -> Results[Owner]:
            return _parse(self._call("GET", _OWNERS, {"limit": 500, "after": after}), Results[Owner])

        return [owner for page in pages(read, lambda page: page.after, endless=bad_answer()) for owner in page.results]

    def pipelines(self) -> list[Pipeline]:
        return _parse(self._call("GET", _PIPELINES), Results[Pipeline]).results

    def properties(self, table: str) -> list[Property]:
        return _parse(self._call("GET", f"{_PROPERTIES}/{table}"), Results[Property]).results

    def associations(self, table: str, ids: Sequence[str], to: str) -> dict[str, list[Association]]:
        """All that each record has, with no lag."""
        found: dict[str, list[Association]] = {id_: [] for id_ in ids}
        path, inputs = f"{_ASSOCIATIONS}/{table}/{to}", [{"id": id_} for id_ in ids]
        while inputs:
            answers = list(self._batches(path, Batch[Associations], inputs, _ASSOCIATION_BATCH_SIZE))
            for page in answers:
                found.setdefault(page.of.id, []).extend(page.to)
            inputs = [{"id": page.of.id, "after": page.after} for page in answers if page.after]
        return found

    def records(
        self, table: str, ids: Sequence[str], properties: Sequence[str], history: Sequence[str]
    ) -> list[Stored]:
        """Those that exist, oldest first, with no lag. A batch carries no associations."""
        inputs, size = [{"id": id_} for id_ in ids], _HISTORY_BATCH_SIZE if history else _BATCH_SIZE
        shown = {"properties": properties, "propertiesWithHistory": history}
        found = {each.id: each for each in self._batches(f"{RECORDS}/{table}", Batch[Stored], inputs, size, **shown)}
        return [found[id_] for id_ in sorted(found, key=int)]

    def _batches(
        self, path: str, shape: type[Batch[S]], inputs: Sequence[object], size: int, **shown: Sequence[str]
    ) -> Iterator[S]:
        for start in range(0, len(inputs), size):
            body = {"inputs": inputs[start : start + size], **shown}
            batch = _parse(self._call("POST", f"{path}/batch/read", body=body), shape)
            if not batch.is_whole:  # what it left out would be taken for deleted or unlinked
                raise bad_answer()
            yield from batch.results

    def record(
        self,
        table: str,
        id_: str,
        *,
        properties: Sequence[str] = (),
        history: Sequence[str] = (),
        associations: Sequence[str] = (),
        by: str | None = None,
    ) -> Stored | None:
        """With no lag. The id of a merged record leads to the survivor."""
        if not by and not re.fullmatch("[0-9]+", id_):
            return None
        query = {
            "properties": ",".join(properties),
            "propertiesWithHistory": ",".join(history),
            "associations": ",".join(associations),
            "idProperty": by,
        }
        response = self._call("GET", f"{RECORDS}/{table}/{quote(id_, safe='')}", query)
        return None if response.status_code == 404 else _parse(response, Stored)

    def listing(
        self, table: str, properties: Sequence[str], associations: Sequence[str], after: str | None
    ) -> tuple[Results[Stored], datetime]:
        """A page of all records, with no lag, and the time by HubSpot's clock."""
        query = {"properties": ",".join(properties), "associations": ",".join(associations), "after": after}
        response = self._call("GET", f"{RECORDS}/{table}", {"limit": _LIST_SIZE, **query})
        return _parse(response, Results[Stored]), _time_of(response)

    def search(
        self, table: str, filters: Sequence[Filter], after_id: str | None = None, limit: int = _SEARCH_SIZE
    ) -> tuple[Results[Stored], datetime]:
        """Only ids and times, since its values may be stale. It pages by id, so it never meets the cap of 10,000."""
        if after_id:
            filters = [*filters, {"propertyName": "hs_object_id", "operator": "GT", "value": after_id}]
        body = {
            "filterGroups": [{"filters": filters}] if filters else [],
            "sorts": [{"propertyName": "hs_object_id", "direction": "ASCENDING"}],
            "properties": [OBJECTS[table].modified],
            "limit": limit,
        }
        response = self._call("POST", f"{RECORDS}/{table}/search", body=body)
        return _parse(response, Results[Stored]), _time_of(response)

    def create(self, table: str, body: object) -> str:
        return _parse(self._call("POST", f"{RECORDS}/{table}", body=body, creates=True), Stored).id

    def write(self, method: str, path: str, body: object = None) -> None:
        """Raises `Conflict` if what it would change is gone."""
        if self._call(method, f"{RECORDS}/{path}", body=body).status_code == 404 and method != "DELETE":
            raise Conflict

    def _call(
        self, method: str, path: str, query: Query | None = None, *, body: object = None, creates: bool = False
    ) -> httpx.Response:
        """Gives a success or a 404."""
        key = (self._secret.get() or "").strip()
        if not re.fullmatch("[!-~]+", key):
            raise SignInNeeded("hubspot.no_key")
        response = self.web.request(
            method,
            self._origin + path,
            params={name: value for name, value in (query or {}).items() if value},
            json=body,
            headers={"Authorization": f"Bearer {key}", "Accept": "application/json"},
        )
        if response.is_success or response.status_code == 404:
            return response
        raise problem(response, creates=creates)


def last_id(found: Results[Stored]) -> str | None:
    """After which a search goes on; None on its last page."""
    return found.results[-1].id if found.after and found.results else None


def _parse(response: httpx.Response, shape: type[S]) -> S:
    try:
        return shape.model_validate_json(response.content)
    except ValidationError:
        raise bad_answer() from None  # the cause would quote customer text


def _time_of(response: httpx.Response) -> datetime:
    return answered_at(response) or datetime.now(UTC)
