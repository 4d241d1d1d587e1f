"""The person's consent, given in their browser and brought back to a port on this computer."""

from collections.abc import Callable

from connectors.google.consent import permissions
from connectors.google.hosts import origin
from connectors.google.refusals import sign_in_refusal
from connectors.loopback import Receiver
from salesdesk.records.accounts import Account
from salesdesk.records.errors import SignInNeeded


def ask_for_code(account: Account, open_browser: Callable[[str], object]) -> dict[str, str]:
    """The fields that the token endpoint takes in exchange for tokens. Raises `SignInNeeded`."""
    with Receiver() as receiver:
        redirect = f"http://127.0.0.1:{receiver.port}/"
        query = {
            "client_id": account.options["client_id"].strip(),
            "redirect_uri": redirect,
            "scope": " ".join(permissions(account.options)),
            "access_type": "offline",
            "prompt": "consent",  # so that a scope that was unticked last time is offered again
        } | ({"login_hint": account.user} if account.user else {})
        page = f"{origin(account, 'accounts')}/o/oauth2/v2/auth"
        answer, verifier = receiver.ask_for_code(page, query, open_browser)
    if answer is None:
        # Google shows most refusals, an administrator's too, on a page of its own and never comes back.
        raise SignInNeeded("google.no_answer")
    if "code" not in answer:
        raise sign_in_refusal(answer["error"]) or SignInNeeded("accounts.sign_in_abandoned")
    return {"code": answer["code"], "code_verifier": verifier, "redirect_uri": redirect}
