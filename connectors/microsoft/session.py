"""Signs an account in, and wires its ports to one guarded client."""

import threading
from collections.abc import Callable

from connectors.connection import Connection
from connectors.microsoft.calendar import OutlookCalendar, OutlookHoldBook
from connectors.microsoft.consent import CALENDAR, MAIL, TRANSCRIPTS, scopes
from connectors.microsoft.drafts import DraftsFolder, OutlookDraftBox
from connectors.microsoft.graph import Graph
from connectors.microsoft.hosts import hosts_of
from connectors.microsoft.mailbox import OutlookMailbox
from connectors.microsoft.shapes import CalendarFolder, MailFolder
from connectors.microsoft.tokens import Tokens
from connectors.microsoft.transcripts import TeamsTranscripts
from connectors.web import Web
from salesdesk.ports import Readers, Secret, Writers
from salesdesk.records.accounts import Account
from salesdesk.records.errors import SignInNeeded


def sign_in(account: Account, secret: Secret, open_browser: Callable[[str], object]) -> Account:
    """Raises `WrongCall` for bad options, and `SignInNeeded` if nothing is granted or someone else signs in again."""
    hosts = hosts_of(account)
    with Web(hosts.allowed()) as web:
        tokens = Tokens(account, secret, scopes(account.options), web=web, login=hosts.login)
        grant = tokens.renew() if account.secret_env else tokens.ask(open_browser, user=account.user)
        has_mail, has_calendar = grant.covers(MAIL), grant.covers(CALENDAR)
        if not has_mail and not has_calendar:
            raise SignInNeeded("accounts.consent_needed")
        tokens.access.keep(grant.lease)
        graph, user = Graph(web, hosts.graph, tokens.access), grant.user
        if has_mail:
            graph.one(MailFolder, graph.url("mailFolders", "inbox", select="id"))
        if has_calendar:
            # The owner is the mailbox's own address, for which /me would need one more permission.
            owner = graph.one(CalendarFolder, graph.url("calendar", select="owner")).owner
            user = owner.address.lower() if owner and owner.address and "@" in owner.address else user
    if (account.has_mail or account.has_calendar) and account.user.lower() not in ("", user, grant.user):
        raise SignInNeeded("microsoft.other_user", user=account.user)
    # A token carries whatever the organisation has approved, which may be more than the person wants.
    has_transcripts = has_calendar and grant.covers(TRANSCRIPTS) and account.options.get("transcripts") == "yes"
    granted = {"has_mail": has_mail, "has_calendar": has_calendar, "has_transcripts": has_transcripts}
    return account.model_copy(update={"user": user, **granted})


def connect(account: Account, secret: Secret) -> Connection:
    hosts = hosts_of(account)
    mail, calendar, transcripts = account.has_mail, account.has_calendar, account.has_transcripts
    granted = [*(MAIL if mail else ()), *(CALENDAR if calendar else ()), *(TRANSCRIPTS if transcripts else ())]
    web, closed = Web(hosts.allowed()), threading.Event()
    graph = Graph(web, hosts.graph, Tokens(account, secret, granted, web=web, login=hosts.login).access)
    drafts = DraftsFolder(graph)

    def close() -> None:
        closed.set()
        web.close()

    return Connection(
        Readers(
            mailbox=OutlookMailbox(graph, drafts, closed) if mail else None,
            calendar=OutlookCalendar(graph) if calendar else None,
            transcripts=TeamsTranscripts(graph) if transcripts else None,
        ),
        Writers(
            drafts=OutlookDraftBox(graph, drafts) if mail else None,
            holds=OutlookHoldBook(graph) if calendar else None,
        ),
        close,
    )
