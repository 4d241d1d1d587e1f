"""Calls to the REST API, each answered with its JSON or with one of salesdesk's own errors."""

import json
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, NamedTuple

import httpx

from connectors.paging import pages
from connectors.salesforce.hosts import DATA, allowed, check_composite, login_origin
from connectors.salesforce.refusals import Rejected, is_busy, refusal
from connectors.salesforce.replies import Batch, Description, Shape, bad_answer, shaped
from connectors.salesforce.tokens import Session, Tokens
from connectors.web import Web, answered_at
from salesdesk.ports import Secret
from salesdesk.records.accounts import Account
from salesdesk.records.errors import WrongCall


class Answer(NamedTuple):
    body: Any
    at: datetime  # by Salesforce's clock, to the second
    host: str


class Api:
    def __init__(self, account: Account, secret: Secret) -> None:
        if not account.options.get("client_id", "").strip():
            raise WrongCall("salesforce.client_needed")
        self._web = Web(allowed(login_origin(account.url)), throttled=is_busy)
        self._web.event_hooks["request"].append(check_composite)
        self.tokens = Tokens(self._web, account, secret)
        self.last_answered = datetime.min.replace(tzinfo=UTC)  # Salesforce's clock has reached this, at least

    @property
    def me(self) -> str:
        return self.tokens.access.token().user

    def close(self) -> None:
        self._web.close()

    def call(self, method: str, path: str, *, headers: Mapping[str, str] | None = None, **options: Any) -> Answer:
        """`path` is below the version. Raises `Rejected`, `SignInNeeded` or `Unavailable`."""

        def signed(session: Session) -> httpx.Response:
            sent = {"Authorization": f"Bearer {session.token}", "Accept": "application/json", **(headers or {})}
            return self._web.request(method, f"{session.instance}{DATA}/{path}", headers=sent, **options)

        response = self.tokens.access.send(signed)
        body = None
        with suppress(ValueError):
            body = json.loads(response.content, parse_float=Decimal)
        if not response.is_success:
            raise refusal(response.status_code, body, response.url.host)
        at = answered_at(response)
        if not at or (body is None and response.status_code != 204):
            raise bad_answer()
        self.last_answered = at
        return Answer(body, at, response.url.host)

    def batch(self, soql: str) -> tuple[Batch, datetime]:
        """The first records, deleted and archived ones included, and when they were given."""
        answer = self.call("GET", "queryAll", params={"q": soql})
        return shaped(Batch, answer.body), answer.at

    def records(self, soql: str) -> list[dict[str, Any]]:
        def read(path: str | None) -> Batch:
            return shaped(Batch, self.call("GET", path).body) if path else self.batch(soql)[0]

        return [record for batch in pages(read, _rest_of, endless=bad_answer()) for record in batch.records]

    def all(self, shape: type[Shape], soql: str) -> list[Shape]:
        return [shaped(shape, record) for record in self.records(soql)]

    def describe(self, object_: str) -> Description | None:
        """None if the person may not read the object."""
        try:
            return shaped(Description, self.call("GET", f"sobjects/{object_}/describe").body)
        except Rejected as rejected:
            if rejected.status in (403, 404):
                return None
            raise


def _rest_of(batch: Batch) -> str | None:
    """The path of the next batch, below the version."""
    if batch.done:
        return None
    if not batch.next_records_url:
        raise bad_answer()
    return batch.next_records_url.split("/", 4)[4]
