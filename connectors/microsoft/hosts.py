"""Where an account's requests go, and the only ones that may."""

from typing import NamedTuple

from connectors.guard import Allow, stand_in_origin
from connectors.microsoft.consent import GRAPH, LOGIN
from salesdesk.records.accounts import Account

_ID = r"[^/]+"
# Graph's own paging links may name the user, change the case and write a key in brackets.
_KEY = rf"(?:/{_ID}|\('{_ID}'\))"
_ME = rf"(?i)/v1\.0/(?:me|users{_KEY})"


class Hosts(NamedTuple):
    login: str
    graph: str

    def allowed(self) -> list[Allow]:
        return [
            Allow(self.login, "GET", rf"/{_ID}/v2\.0/\.well-known/openid-configuration"),
            Allow(self.login, "POST", rf"/{_ID}/oauth2/v2\.0/token"),
            Allow(self.graph, "GET", rf"{_ME}/mailFolders(?:{_KEY}(?:/childFolders|/messages|/messages/delta)?)?"),
            Allow(self.graph, "GET", rf"{_ME}/messages(?:/{_ID}(?:/\$value)?)?"),
            Allow(self.graph, "GET", rf"{_ME}/(?:calendar|events|calendarView|calendarView/delta)"),
            # Teams' ids are plain base64, which may hold a slash.
            Allow(self.graph, "GET", rf"{_ME}/onlineMeetings(?:/.+|\('.+'\)/transcripts)?"),
            Allow(self.graph, "POST", rf"/v1\.0/me/messages(?:/{_ID}/(?:createReply|move))?"),
            Allow(self.graph, "POST", r"/v1\.0/me/events"),
            Allow(self.graph, "PATCH DELETE", rf"/v1\.0/me/events/{_ID}"),
        ]


def hosts_of(account: Account) -> Hosts:
    """Microsoft's own, or the account's address for both. Raises `WrongCall` unless that is on this computer."""
    if not account.url:
        return Hosts(LOGIN, GRAPH)
    origin = stand_in_origin(account.url, refusal="microsoft.no_address")
    return Hosts(origin, origin)
