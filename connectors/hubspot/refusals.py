"""HubSpot's refusals in salesdesk's terms."""

import re
from contextlib import suppress

import httpx
from pydantic import TypeAdapter, ValidationError

from connectors.hubspot.objects import CRM
from connectors.hubspot.shapes import Detail, Refusal
from salesdesk.ports import Conflict
from salesdesk.records.errors import Declined, SignInNeeded, Unavailable

_QUOTA_WAIT = 3600  # it is renewed at the account's midnight, or as soon as more is bought
_LOCKED = (423, 477)  # a burst of writes; an account being moved to another data centre


def bad_answer() -> Unavailable:
    return Unavailable("crm_server.bad_answer", crm=CRM)


def _refusal(response: httpx.Response) -> Refusal:
    try:
        return Refusal.model_validate_json(response.read())
    except ValidationError:
        return Refusal()


def is_burst(response: httpx.Response) -> bool:
    return response.status_code == 429 and _refusal(response).policy_name != "DAILY"


def problem(response: httpx.Response, *, creates: bool) -> Exception:
    status, refusal = response.status_code, _refusal(response)
    if status == 401:
        return SignInNeeded("hubspot.key_refused")
    if status >= 500 or status in _LOCKED:
        return Unavailable("accounts.outage", host=response.url.host)
    if not (reason := _reason(refusal)):
        return bad_answer()
    if status == 429:
        return Unavailable("crm_server.quota", crm=CRM, reason=reason).after(_QUOTA_WAIT)
    if status == 403:
        return Declined("crm_server.forbidden", crm=CRM, reason=reason)
    # A taken address is a 409, but a taken value of any other unique property is only a 400.
    if creates and (status == 409 or "already has that value" in refusal.message):
        return Conflict()
    if "PROPERTY_DOESNT_EXIST" in response.text:
        return Declined("crm_server.no_such_field", crm=CRM, reason=reason)
    return Declined("crm_server.invalid", crm=CRM, reason=reason)


def _reason(refusal: Refusal) -> str:
    details = refusal.errors
    if not details and (inside := re.search(r"\[\{.*\}\]", refusal.message, re.DOTALL)):
        with suppress(ValidationError):  # a validation rule's words come as JSON within the message
            details = TypeAdapter(list[Detail]).validate_json(inside[0])
    words = []
    for detail in details:
        scopes = detail.context.required_granular_scopes or detail.context.required_scopes if detail.context else []
        words.append(f"{detail.message} ({', '.join(scopes)})" if scopes else detail.message)
    return " ".join(words) or refusal.message
