"""Calls to kintone with the person's secret, and what its refusals mean."""

import base64
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import TypeVar

import httpx
from pydantic import ValidationError

from connectors.guard import Allow
from connectors.kintone.answers import Answer, Failure
from connectors.kintone.settings import Settings, listed
from connectors.web import Web, answered_at
from salesdesk.ports import Secret
from salesdesk.records.errors import Declined, Problem, SignInNeeded, Unavailable
from salesdesk.records.tables import Table

CRM = "kintone"
USERS = "/v1/users.json"
NO_RECORD = "GAIA_RE01"
NO_FIELD = "GAIA_IQ11"
STALE = ("GAIA_CO02", "GAIA_UN03")

# The code decides, since the same failure has come with a 4xx and with 520.
_SIGN_IN = {
    "CB_WA01": "kintone.wrong_password",
    "CB_AU01": "kintone.wrong_password",
    "CB_TW02": "kintone.two_factor",
    "GAIA_IA02": "kintone.wrong_token",
}
_DECLINED = {
    **dict.fromkeys(("CB_NO02", "GAIA_NO01", "GAIA_FU01", "GAIA_AP15"), "crm_server.forbidden"),
    **dict.fromkeys(("GAIA_AP01", NO_FIELD), "crm_server.no_such_field"),
    **dict.fromkeys(("CB_VA01", "GAIA_LO03", "GAIA_LO04", "GAIA_IL26", NO_RECORD, *STALE), "crm_server.invalid"),
    "GAIA_IL23": "kintone.guest_space",
}
_LOCKED = ("GAIA_DA02", "GAIA_LT01")
_FIELD_AT_FAULT = re.compile(r"record[.\[]([^.\]]+)")
_MOST_TOKENS = 9

A = TypeVar("A", bound=Answer)
Parameters = Mapping[str, str | int | Sequence[str]]


class Rejected(Declined):
    """With kintone's own code, and the codes of the fields that it found fault with."""

    code: str = ""
    fields: tuple[str, ...] = ()


def allowed(settings: Settings) -> list[Allow]:
    """Comments, process actions and assignees notify people, so none of them can be written."""
    origin, root = settings.origin, f"{settings.root}/v1"
    return [
        Allow(origin, "GET", rf"{root}/(apps?|app/form/fields|app/status|records?|record/comments)\.json"),
        Allow(origin, "GET", re.escape(USERS)),
        Allow(origin, "POST PUT", rf"{root}/record\.json"),
        Allow(origin, "DELETE", rf"{root}/records\.json"),
    ]


def bad_answer() -> Unavailable:
    return Unavailable("crm_server.bad_answer", crm=CRM)


def missing(what: str) -> Declined:
    return Declined("crm_server.no_such_field", crm=CRM, reason=what)


class Api:
    """Raises `Rejected`, `SignInNeeded` or `Unavailable`."""

    def __init__(self, settings: Settings, secret: Secret) -> None:
        self.settings = settings
        self.web = Web(allowed(settings))
        self._secret = secret
        self._credential: dict[str, str] | None = None

    def get(self, name: str, shape: type[A], parameters: Parameters) -> A:
        return self.get_timed(name, shape, parameters)[0]

    def get_timed(self, name: str, shape: type[A], parameters: Parameters) -> tuple[A, datetime]:
        """With the time by the server's clock."""
        response = self._request("GET", name, parameters=parameters)
        return _read(response, shape), answered_at(response) or datetime.now(UTC)

    def save(self, method: str, table: Table, shape: type[A], body: Mapping[str, object]) -> A:
        return _read(self._request(method, "record", body={"app": int(table.name), **body}, table=table), shape)

    def delete(self, app: str, id_: str, revision: str) -> None:
        response = self._request("DELETE", "records", parameters={"app": app, "ids": [id_], "revisions": [revision]})
        _read(response, Answer)

    def _request(
        self,
        method: str,
        name: str,
        *,
        parameters: Parameters | None = None,
        body: Mapping[str, object] | None = None,
        table: Table | None = None,
    ) -> httpx.Response:
        path = name if name == USERS else f"{self.settings.root}/v1/{name}.json"
        headers = self._credential = self._credential or self._sign()
        url = self.settings.origin + path
        response = self.web.request(method, url, params=_flat(parameters or {}), json=body, headers=headers)
        if response.status_code == 200:
            return response
        problem = _problem(response, table)
        if isinstance(problem, SignInNeeded):
            self._credential = None  # another process may have signed in again
        raise problem

    def _sign(self) -> dict[str, str]:
        secret = self._secret.get() or ""
        if self.settings.tokens:
            tokens = list(dict.fromkeys(listed(secret)))
            if not 1 <= len(tokens) <= _MOST_TOKENS or not all(re.fullmatch(r"[!-~]+", each) for each in tokens):
                raise SignInNeeded("kintone.bad_tokens", most=_MOST_TOKENS)
            return {"X-Cybozu-API-Token": ",".join(tokens)}
        if not secret:
            raise SignInNeeded("kintone.no_password")
        pair = f"{self.settings.user}:{secret}".encode("utf-8", "replace")
        return {"X-Cybozu-Authorization": base64.b64encode(pair).decode()}


def _flat(parameters: Parameters) -> dict[str, str | int]:
    flat: dict[str, str | int] = {}
    for name, value in parameters.items():
        if isinstance(value, str | int):
            flat[name] = value
        else:
            flat |= {f"{name}[{number}]": each for number, each in enumerate(value)}
    return flat


def _read(response: httpx.Response, shape: type[A]) -> A:
    try:
        return shape.model_validate_json(response.content)
    except ValidationError:
        raise bad_answer() from None  # its message would quote customers' text


def _problem(response: httpx.Response, table: Table | None) -> Problem:
    status, host = response.status_code, response.url.host
    try:
        failure = Failure.model_validate_json(response.content)
    except ValidationError:
        # Not kintone itself, but the domain's gate or a proxy.
        if status == 401:
            return SignInNeeded("kintone.basic_authentication", host=host)
        if status == 403:
            return Unavailable("kintone.blocked", host=host)
        return Unavailable("accounts.outage", host=host) if status >= 500 else bad_answer()
    if failure.code in _SIGN_IN:
        return SignInNeeded(_SIGN_IN[failure.code])
    if status == 401:
        return SignInNeeded("kintone.sign_in_refused", reason=failure.message)
    if failure.code in _LOCKED or (status >= 500 and failure.code not in _DECLINED):
        return Unavailable("accounts.outage", host=host)
    return _rejected(failure, "crm_server.forbidden" if status == 403 else "crm_server.invalid", table)


def _rejected(failure: Failure, otherwise: str, table: Table | None) -> Rejected:
    """The message itself says only that some input is wrong, so each field's follows, under its label."""
    reasons, codes = [failure.message], []
    for place, detail in (failure.errors or {}).items():
        if at_fault := _FIELD_AT_FAULT.match(place):
            codes.append(at_fault[1])
            field = table.field(at_fault[1]) if table else None
            place = field.label if field else at_fault[1]
        reasons.append(f"{place}: {' '.join(detail.messages)}")
    rejected = Rejected(_DECLINED.get(failure.code, otherwise), crm=CRM, reason=" ".join(reasons))
    rejected.code, rejected.fields = failure.code, tuple(codes)
    return rejected
