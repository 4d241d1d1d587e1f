"""OAuth tokens: the lasting one in the account's secret, and the hourly one in memory."""

from contextlib import suppress

import httpx
from pydantic import BaseModel, ConfigDict, Field

from connectors.access import Access, Lease
from connectors.google.hosts import origin
from connectors.google.refusals import Rejected, sign_in_refusal
from connectors.web import Web
from salesdesk.ports import Secret
from salesdesk.records.accounts import Account
from salesdesk.records.errors import SignInNeeded, Unavailable

_EARLY = 60  # seconds before its end at which a token is renewed


class Kept(BaseModel):
    """What the secret holds, as JSON."""

    model_config = ConfigDict(hide_input_in_errors=True)
    refresh_token: str = Field(min_length=1, repr=False)
    client_secret: str = Field(min_length=1, repr=False)


class Grant(BaseModel):
    access_token: str = Field(default="", repr=False, pattern=r"^[!-~]*$")
    refresh_token: str = Field(default="", repr=False)
    expires_in: float = 0
    scope: str = ""
    error: str = ""


def kept_in(secret: Secret) -> Kept | None:
    with suppress(ValueError):
        return Kept.model_validate_json(secret.get() or "")
    return None


def ask_for_tokens(web: Web, account: Account, **form: str) -> Grant:
    """Raises `SignInNeeded` or `Unavailable`."""
    client = account.options.get("client_id", "").strip()
    response = web.post(f"{origin(account, 'oauth')}/token", data={"client_id": client, **form})
    grant = _grant(response)
    if not response.is_success:
        raise sign_in_refusal(grant.error) or Rejected(response.status_code, response.url.host)
    if not grant.access_token:
        raise Unavailable("google.bad_reply", host=response.url.host)
    return grant


def renew(web: Web, account: Account, secret: Secret) -> Grant:
    """Raises `SignInNeeded` or `Unavailable`."""
    kept = kept_in(secret)
    if not kept and account.secret_env:
        raise SignInNeeded("google.bad_variable", variable=account.secret_env)
    if not kept:
        raise SignInNeeded("accounts.sign_in_expired")
    grant = ask_for_tokens(web, account, grant_type="refresh_token", **kept.model_dump())
    if grant.refresh_token not in ("", kept.refresh_token):
        secret.set(Kept(refresh_token=grant.refresh_token, client_secret=kept.client_secret).model_dump_json())
    return grant


def access_of(web: Web, account: Account, secret: Secret) -> Access[str]:
    def lease() -> Lease[str]:
        grant = renew(web, account, secret)
        return Lease(grant.access_token, grant.expires_in - _EARLY)

    return Access(lease)


def _grant(response: httpx.Response) -> Grant:
    with suppress(ValueError):
        return Grant.model_validate_json(response.content)
    return Grant()
