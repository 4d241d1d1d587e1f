"""OAuth with PKCE: the refresh token in the account's secret, and the session in memory."""

from collections.abc import Callable
from typing import NamedTuple

from pydantic import BaseModel, Field

from connectors.access import Access, Lease
from connectors.loopback import Receiver
from connectors.salesforce.hosts import TOKEN, allowed, instance_origin, login_origin
from connectors.salesforce.refusals import sign_in_refusal
from connectors.salesforce.replies import bad_answer, shaped
from connectors.web import Web
from salesdesk.ports import Secret
from salesdesk.records.accounts import Account
from salesdesk.records.errors import SignInNeeded, WrongCall

PORT = 7717  # Salesforce compares the whole callback address with the app's, so it cannot be any free one


class Session(NamedTuple):
    token: str
    instance: str
    user: str  # an id


class _Grant(BaseModel):
    access_token: str = Field(repr=False, pattern=r"^[!-~]+$")
    refresh_token: str = Field(default="", repr=False)
    instance_url: str = Field(min_length=1)
    id: str = Field(pattern=r"/005[A-Za-z0-9]{15}$")


class _Refusal(BaseModel):
    error: str
    error_description: str = ""


class Tokens:
    """Each method raises `SignInNeeded` or `Unavailable`."""

    def __init__(self, web: Web, account: Account, secret: Secret) -> None:
        self._web, self._account, self._secret = web, account, secret
        self._login, self._client = login_origin(account.url), account.options.get("client_id", "").strip()
        self.access = Access(self._renew)

    def ask(self, open_browser: Callable[[str], object]) -> None:
        """Signs in through the browser. Raises `WrongCall` for a port that cannot be used."""
        with self._receiver() as receiver:
            callback = f"http://localhost:{receiver.port}/callback"
            query = {"client_id": self._client, "redirect_uri": callback, "scope": "api refresh_token"}
            query |= {"login_hint": self._account.user} if self._account.has_crm else {}
            answer, verifier = receiver.ask_for_code(f"{self._login}/services/oauth2/authorize", query, open_browser)
        if answer is None:
            # An unknown app or callback address is told on a page of Salesforce's own, which never comes back.
            raise SignInNeeded("salesforce.no_answer", callback=callback)
        if "code" not in answer:
            raise sign_in_refusal(answer["error"], answer.get("error_description", ""), self._host)
        grant = self._exchange(
            grant_type="authorization_code", code=answer["code"], code_verifier=verifier, redirect_uri=callback
        )
        if not grant.refresh_token:
            raise SignInNeeded("salesforce.no_refresh_token")
        self.access.keep(self._open(grant))

    def _renew(self) -> Lease[Session]:
        # Read afresh, since another process of this workspace may have rotated it.
        if not (token := (self._secret.get() or "").strip()):
            raise SignInNeeded("accounts.sign_in_expired")
        return self._open(self._exchange(grant_type="refresh_token", refresh_token=token))

    @property
    def _host(self) -> str:
        return self._login.partition("://")[2]

    def _receiver(self) -> Receiver:
        port = self._account.options.get("port", "").strip() or str(PORT)
        if not port.isdecimal() or len(port) > 5 or not 1024 <= int(port) <= 65535:
            raise WrongCall("salesforce.bad_port")
        try:
            return Receiver(int(port))
        except OSError:
            raise WrongCall("salesforce.port_taken", port=port) from None

    def _exchange(self, **form: str) -> _Grant:
        response = self._web.post(self._login + TOKEN, data={"client_id": self._client, **form})
        try:
            body = response.json()
        except ValueError:
            raise bad_answer() from None
        if not response.is_success:
            refused = shaped(_Refusal, body)
            raise sign_in_refusal(refused.error, refused.error_description, self._host)
        grant = shaped(_Grant, body)
        if grant.refresh_token not in ("", form.get("refresh_token")):
            self._secret.set(grant.refresh_token)
        return grant

    def _open(self, grant: _Grant) -> Lease[Session]:
        """Salesforce does not say when a session ends."""
        if not (instance := instance_origin(grant.instance_url, login=self._login)):
            raise bad_answer()
        self._web.allowed = allowed(self._login, instance)
        return Lease(Session(grant.access_token, instance, grant.id.rpartition("/")[2]))
