"""Gets and renews tokens through msal, whose requests pass the same guard as Graph's."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

import httpx

from connectors.access import Access, Lease
from connectors.loopback import Receiver
from connectors.microsoft.consent import LOGIN, client_id, tenant
from connectors.web import Web
from salesdesk.ports import Secret
from salesdesk.records.accounts import Account
from salesdesk.records.errors import Problem, SignInNeeded, Unavailable, WrongCall

_EARLY = 300  # seconds before its end at which a token is renewed
# 65004 is "declined", which is also what leaving the page "Need admin approval" reports.
_CONSENT = ("AADSTS65001", "AADSTS65004", "AADSTS90094", "AADSTS90095")
_POLICY = ("AADSTS50105", "AADSTS53003")  # not assigned to the app; Conditional Access


class Grant(NamedTuple):
    scopes: frozenset[str]  # in lower case, without Graph's address
    user: str  # the name that they sign in with, which need not be their mail address
    lease: Lease[str]

    def covers(self, scopes: Sequence[str]) -> bool:
        return self.scopes >= {name.lower() for name in scopes}


class _Client:
    """msal's `http_client`. msal takes only an https authority, so a stand-in's address is put in here."""

    def __init__(self, web: Web, login: str) -> None:
        self._web, self._login = web, login

    def address(self, url: str) -> str:
        return self._login + url.removeprefix(LOGIN) if url.startswith(f"{LOGIN}/") else url

    def get(self, url: str, params: Any = None, headers: Any = None, **_: object) -> httpx.Response:
        response = self._web.get(self.address(url), params=params, headers=headers)
        if response.status_code == 400:  # msal's only GET is for the tenant's endpoints
            raise WrongCall("microsoft.bad_tenant")
        return response

    def post(self, url: str, params: Any = None, data: Any = None, headers: Any = None, **_: object) -> httpx.Response:
        return self._web.post(self.address(url), params=params, data=data, headers=headers)

    def close(self) -> None:
        """The connection owns the client."""


class Tokens:
    """The secret is the refresh token alone, and is replaced each time that Microsoft renews it."""

    def __init__(self, account: Account, secret: Secret, scopes: Sequence[str], *, web: Web, login: str) -> None:
        self._client_id, self._tenant = client_id(account.options), tenant(account.options)
        self._secret, self._scopes, self._client = secret, list(scopes), _Client(web, login)
        self._host = httpx.URL(login).host
        self.access = Access(lambda: self.renew().lease)

    def renew(self) -> Grant:
        if not (refresh_token := self._secret.get()):
            raise SignInNeeded("accounts.sign_in_expired")
        with self._answered():
            result = self._app.acquire_token_by_refresh_token(refresh_token, self._scopes)
        return self._keep(result)

    def ask(self, open_browser: Callable[[str], object], *, user: str) -> Grant:
        """Signs in through the browser, with PKCE. Raises `SignInNeeded` if that is refused or abandoned."""
        # msal's own listener opens the browser itself, and in a container listens on every interface.
        with Receiver() as receiver:
            with self._answered():
                flow = self._app.initiate_auth_code_flow(
                    self._scopes,
                    redirect_uri=f"http://localhost:{receiver.port}",  # Entra ignores the port of localhost
                    login_hint=user or None,
                    prompt=None if user else "select_account",
                    response_mode="form_post",
                )
            answer = receiver.answer(flow["state"], lambda: open_browser(self._client.address(flow["auth_uri"])))
        if answer is None:
            raise SignInNeeded("accounts.sign_in_abandoned")
        with self._answered():
            result = self._app.acquire_token_by_auth_code_flow(flow, answer)
        if "access_token" in result and "refresh_token" not in result:
            raise SignInNeeded("accounts.consent_needed")
        return self._keep(result)

    @cached_property
    def _app(self) -> Any:
        import msal

        return msal.PublicClientApplication(
            self._client_id, authority=f"{LOGIN}/{self._tenant}", http_client=self._client, instance_discovery=False
        )

    @contextmanager
    def _answered(self) -> Iterator[None]:
        """msal raises these for an answer that is not Entra's, such as a proxy's page, and quotes it."""
        try:
            yield
        except (ValueError, KeyError, RuntimeError):
            raise Unavailable("microsoft.odd_answer", host=self._host) from None

    def _keep(self, result: dict[str, Any]) -> Grant:
        if "access_token" not in result:
            raise self._refusal(result)
        if renewed := result.get("refresh_token"):
            self._secret.set(renewed)
        lease = Lease(result["access_token"], int(result.get("expires_in", 0)) - _EARLY)
        granted = result.get("scope", " ".join(self._scopes)).lower().split()
        user = result.get("id_token_claims", {}).get("preferred_username", "")
        return Grant(frozenset(name.rpartition("/")[2] for name in granted), user.lower(), lease)

    def _refusal(self, result: dict[str, Any]) -> Problem:
        error = str(result.get("error"))
        found = re.search(r"AADSTS\d+", result.get("error_description") or "")
        cause = found[0] if found else error[:40]
        if cause in _CONSENT or "consent_required" in (error, result.get("suberror")):
            return SignInNeeded("accounts.consent_needed")
        if cause in _POLICY:
            return SignInNeeded("microsoft.blocked", cause=cause)
        if error == "access_denied":
            return SignInNeeded("accounts.sign_in_abandoned")
        if error in ("invalid_grant", "interaction_required", "login_required"):
            return SignInNeeded("accounts.sign_in_expired")
        if error in ("temporarily_unavailable", "server_error"):
            return Unavailable("accounts.outage", host=self._host)
        return SignInNeeded("microsoft.bad_registration", cause=cause)
