"""Where Google is, and the only requests that may go there."""

from connectors.guard import Allow, stand_in_origin
from salesdesk.records.accounts import Account

HOLD_ID, REMINDER_ID = "salesdesk[0-9a-f]{32}", "salesdeskr[0-9a-f]{32}"
_HOSTS = {
    "accounts": "accounts.google.com",
    "oauth": "oauth2.googleapis.com",
    "gmail": "gmail.googleapis.com",
    "calendar": "www.googleapis.com",
    "meet": "meet.googleapis.com",
}


def origin(account: Account, part: str) -> str:
    """Raises `WrongCall` if the account names any server but one on this computer, which would get its tokens."""
    return stand_in_origin(account.url, refusal="google.no_address") if account.url else f"https://{_HOSTS[part]}"


def allowed(account: Account) -> list[Allow]:
    rules = [Allow(origin(account, "oauth"), "POST", "/token")]
    if account.has_mail:
        gmail, me = origin(account, "gmail"), "/gmail/v1/users/me"
        rules += [
            Allow(gmail, "GET", rf"{me}/(profile|history|(messages|drafts)(/[\w-]+)?)"),
            Allow(gmail, "POST", f"{me}/drafts"),
            Allow(gmail, "DELETE", rf"{me}/drafts/[\w-]+"),
        ]
    if account.has_calendar:
        calendar, events = origin(account, "calendar"), "/calendar/v3/calendars/primary/events"
        rules += [
            Allow(calendar, "GET POST", events),
            Allow(calendar, "GET PUT DELETE", f"{events}/({HOLD_ID}|{REMINDER_ID})"),
        ]
    if account.has_transcripts:
        within = r"(/[\w-]+(/participants|/transcripts(/[\w-]+(/entries)?)?)?)?"
        rules.append(Allow(origin(account, "meet"), "GET", rf"/v2/(conferenceRecords{within}|spaces/[\w-]+)"))
    return rules
