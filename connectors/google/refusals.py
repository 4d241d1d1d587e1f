"""Google's error replies, as problems that a person can act on."""

from contextlib import suppress

import httpx

from connectors.google.replies import Failure
from salesdesk.records.errors import Problem, SignInNeeded, Unavailable

_LIMITS = {"rateLimitExceeded", "userRateLimitExceeded", "dailyLimitExceeded", "quotaExceeded", "RATE_LIMIT_EXCEEDED"}
_PRODUCTS = {"gmail": "Gmail API", "calendar": "Google Calendar API", "meet": "Google Meet REST API"}


class Rejected(Unavailable):
    """Google refused this one request. The caller may know what the status means for it."""

    def __init__(self, status: int, host: str) -> None:
        super().__init__("accounts.server_refused", host=host, cause=f"HTTP {status}")
        self.status = status


def is_throttled(response: httpx.Response) -> bool:
    return response.status_code == 429 or (response.status_code == 403 and bool(_reasons(response.content) & _LIMITS))


def refusal(status: int, content: bytes, *, service: str, host: str) -> Problem:
    """Google's own wording is left out, since it may repeat a search."""
    reasons = _reasons(content)
    if reasons & {"insufficientPermissions", "ACCESS_TOKEN_SCOPE_INSUFFICIENT"}:
        return SignInNeeded("google.permission_missing")
    if reasons & {"accessNotConfigured", "SERVICE_DISABLED"}:
        return SignInNeeded("google.api_disabled", api=_PRODUCTS[service])
    if "domainPolicy" in reasons:
        return SignInNeeded("accounts.consent_needed")
    return Rejected(status, host)


def sign_in_refusal(error: str) -> SignInNeeded | None:
    """For an OAuth error code, from the redirect or the token endpoint; None for one that means nothing to us."""
    key = {
        "access_denied": "accounts.sign_in_abandoned",
        "admin_policy_enforced": "accounts.consent_needed",
        "access_not_configured": "accounts.consent_needed",
        "org_internal": "google.other_organisation",
        "invalid_grant": "accounts.sign_in_expired",
        "invalid_scope": "google.scope_refused",
        "invalid_client": "google.client_refused",
        "unauthorized_client": "google.client_refused",
        "deleted_client": "google.client_refused",
        "disabled_client": "google.client_refused",
    }.get(error)
    return SignInNeeded(key) if key else None


def _reasons(content: bytes) -> set[str]:
    with suppress(ValueError):
        error = Failure.model_validate_json(content).error
        return {each.reason for each in (*error.errors, *error.details)}
    return set()
