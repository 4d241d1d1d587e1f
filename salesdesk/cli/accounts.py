"""Commands that connect accounts, and say how they are doing."""

import asyncio
import getpass
import sys
import threading
import webbrowser
from collections.abc import Coroutine, Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from salesdesk.cli.mapping import show_mapping
from salesdesk.cli.session import Json, confirm, pairs, print_json, say, warn, workspace
from salesdesk.desk import Desk
from salesdesk.desk.accounts import (
    CONSENT_NEEDED,
    EXAMPLES,
    FIRST_IMPORT_DAYS,
    IN_BROWSER,
    AccountCard,
    google_client_in,
)
from salesdesk.records.accounts import CHATS, MAIL_AND_CALENDARS, WITHOUT_SECRET
from salesdesk.records.errors import Problem, WrongCall
from salesdesk.words import Words

commands = typer.Typer()

Id = Annotated[str, typer.Argument(metavar="ID")]
ClientId = Annotated[
    str, typer.Option(metavar="ID", help="Google, Microsoft, Salesforce: your company's OAuth client.")
]
ClientFile = Annotated[Path | None, typer.Option(metavar="FILE", help="Google: the client's downloaded JSON file.")]
Tenant = Annotated[str, typer.Option(metavar="ID", help="Microsoft: the directory's ID or domain.")]
Transcripts = Annotated[bool, typer.Option("--transcripts", help="Also read Meet or Teams transcripts.")]
DraftsScope = Annotated[Literal["compose"] | None, typer.Option(help="Google: if it refuses gmail.drafts.")]

_OPTIONS = {
    "google": ("client_id", "client_file", "transcripts", "drafts_scope"),
    "microsoft": ("client_id", "tenant", "transcripts"),
    "salesforce": ("client_id",),
}
_KINDS = "imap, caldav, google, microsoft, slack, salesforce, hubspot, kintone, workbook, or one that a package adds."
_WITH_OPTION = {"accounts.no_keyring": "connect.no_keyring", "google.scope_refused": "connect.compose"}


@commands.command()
def connect(
    kind: Annotated[str, typer.Argument(metavar="KIND", help=_KINDS)],
    url: Annotated[str, typer.Argument(metavar="[URL]", help="The server's address, or a workbook's path.")] = "",
    *,
    user: Annotated[
        str, typer.Option(metavar="NAME", help="For IMAP, CalDAV and HubSpot, your address by default.")
    ] = "",
    secret_env: Annotated[str | None, typer.Option(metavar="VAR", help="Read the secret there at each run.")] = None,
    days: Annotated[int, typer.Option(metavar="N", help="How far the first import reaches back.")] = FIRST_IMPORT_DAYS,
    client_id: ClientId = "",
    client_file: ClientFile = None,
    tenant: Tenant = "",
    transcripts: Transcripts = False,
    drafts_scope: DraftsScope = None,
    option: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="A CRM's own; see its page.")] = None,
    as_json: Json = False,
) -> None:
    """Test and add an account. A password is asked for, or read from standard input."""
    with workspace() as desk:
        service = desk.accounts.service_named(kind)
        given = {"client_id": client_id, "tenant": tenant, "transcripts": transcripts, "drafts_scope": drafts_scope}
        options = _options(service, client_file, given)
        if option and service in (*MAIL_AND_CALENDARS, *CHATS):
            raise WrongCall("connect.not_for_service", option="--option", service=service)
        options |= pairs(option or [])
        if service in EXAMPLES and not url.strip():
            raise WrongCall("connect.no_address", example=EXAMPLES[service])
        if service in IN_BROWSER and not options.get("client_id"):
            raise WrongCall(f"connect.no_client.{service}")
        password = _ask_password(desk, service) if secret_env is None else None
        if secret_env is None and service == "google" and not client_file:
            options["client_secret"] = ask_secret(desk, "connect.client_secret")
        signing_in = desk.accounts.connect(
            service,
            url=url,
            user=user,
            password=password,
            secret_env=secret_env,
            options=options,
            days=days,
            open_browser=partial(_open_browser, desk.words),
        )
        card = _signed_in(desk, signing_in, service, options)
        if as_json:
            print_json(_as_plain(card))
        elif card.account.has_crm and (mapped := desk.crm.current):
            say(_described(desk, card) + "\n")
            show_mapping(desk, mapped)
        else:
            say(_described(desk, card, "connect.connected"))


@commands.command()
def accounts(as_json: Json = False) -> None:
    """List the accounts, with how each is doing and what was skipped."""
    with workspace() as desk:
        cards = desk.accounts.all()
        if as_json:
            print_json(list(map(_as_plain, cards)))
        else:
            say("\n\n".join(_described(desk, card) for card in cards) or desk.words("connect.none"))


@commands.command()
def sign_in(id_: Id, client_file: ClientFile = None, as_json: Json = False) -> None:
    """Sign in to an account again."""
    with workspace() as desk:
        account = desk.accounts.get(id_).account
        options = _options(account.service, client_file, {})
        password = None if account.secret_env else _ask_password(desk, account.service)
        open_browser = partial(_open_browser, desk.words)
        signing_in = desk.accounts.sign_in(id_, password=password, options=options, open_browser=open_browser)
        card = _signed_in(desk, signing_in, account.service, account.options | options)
        print_json(_as_plain(card)) if as_json else say(desk.words("connect.signed_in", account=card.title))


@commands.command()
def disconnect(id_: Id, as_json: Json = False) -> None:
    """Stop syncing an account and delete its secret. What was read stays, and so do its drafts and holds."""
    with workspace() as desk:
        title = desk.accounts.get(id_).title
        asyncio.run(desk.accounts.disconnect(id_))
        confirm(desk.words("connect.disconnected", account=title), as_json=as_json)


@commands.command()
def consent_request(
    kind: Annotated[str, typer.Argument(metavar="KIND", help="google or microsoft.")],
    *,
    client_id: ClientId = "",
    client_file: ClientFile = None,
    tenant: Tenant = "",
    transcripts: Transcripts = False,
    drafts_scope: DraftsScope = None,
    as_json: Json = False,
) -> None:
    """Print a request to your IT department to approve salesdesk; with no client, to register it too."""
    with workspace() as desk:
        given = {"client_id": client_id, "tenant": tenant, "transcripts": transcripts, "drafts_scope": drafts_scope}
        request = desk.accounts.consent_request(kind, _options(desk.accounts.service_named(kind), client_file, given))
        print_json({"request": request}) if as_json else say(request)


def retry_account(desk: Desk, id_: str, *, as_json: bool) -> None:
    card = asyncio.run(desk.accounts.retry(id_))
    if as_json:
        print_json(_as_plain(card))
    if card.problem or not as_json:
        (warn if card.problem else say)(_described(desk, card))
    if card.problem:
        raise typer.Exit(1)


def next_step(words: Words, card: AccountCard) -> str:
    """The command that mends an account's problem."""
    return words("connect.then_sign_in" if card.health.needs_person else "connect.then_retry", id=card.account.id)


def _options(service: str, client_file: Path | None, given: Mapping[str, object]) -> dict[str, str]:
    for name, value in {**given, "client_file": client_file}.items():
        if value and name not in _OPTIONS.get(service, ()):
            raise WrongCall("connect.not_for_service", option="--" + name.replace("_", "-"), service=service)
    if client_file and given.get("client_id"):
        raise WrongCall("connect.client_twice")
    options = {name: "yes" if value is True else str(value).strip() for name, value in given.items() if value}
    return options | (google_client_in(client_file) if client_file else {})


def _ask_password(desk: Desk, service: str) -> str | None:
    """None for a service that takes none."""
    if service in (*IN_BROWSER, *WITHOUT_SECRET):
        return None
    return ask_secret(desk, "connect.token" if service in CHATS else "connect.password")


def ask_secret(desk: Desk, prompt: str) -> str:
    if not asyncio.run(desk.accounts.has_keyring()):
        raise Problem("connect.no_keyring")
    try:
        if sys.stdin.isatty():
            secret = getpass.getpass(desk.words(prompt), sys.stderr)
        else:
            secret = sys.stdin.buffer.readline().decode("utf-8-sig").rstrip("\r\n")
    except (EOFError, UnicodeError):
        secret = ""
    if not secret:
        raise WrongCall("connect.no_secret")
    return secret


def _open_browser(words: Words, url: str) -> None:
    warn(words("connect.in_browser", url=url))
    # Some browsers return only when they are closed.
    threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


def _signed_in(
    desk: Desk, signing_in: Coroutine[None, None, AccountCard], service: str, options: Mapping[str, str]
) -> AccountCard:
    try:
        return asyncio.run(signing_in)
    except KeyboardInterrupt:
        raise Problem("accounts.sign_in_abandoned") from None
    except Problem as problem:
        if with_option := _WITH_OPTION.get(problem.note.key):
            raise Problem(with_option) from problem
        # Google tells of most blocks only on its own page, so that signing in just runs out of time.
        if problem.note.key not in (CONSENT_NEEDED, "google.no_answer"):
            raise
        request = desk.accounts.consent_request(service, options)
        warn(f"{desk.words.note(problem.note)}\n{desk.words('connect.meanwhile')}\n\n{request}")
        raise typer.Exit(1) from problem


def _as_plain(card: AccountCard) -> dict[str, object]:
    account = card.account
    return (
        account.model_dump(mode="json")
        | card.health.model_dump(mode="json", include={"since", "last_success", "needs_person", "recovered"})
        | {"url": account.url or None, "status": card.status, "problem": card.problem or None}
        | {"stored": card.stored, "waiting": card.waiting, "skipped_count": card.skipped_count}
        | {"skipped": [vars(line) | {"at": line.at.isoformat(), "about": line.about or None} for line in card.skipped]}
    )


def _described(desk: Desk, card: AccountCard, news: str = "") -> str:
    words, zone = desk.words, desk.settings.profile.zone
    lines = [f"{card.title}  {card.account.id}", card.reads, card.caution, words(news) if news else card.status]
    if card.problem:
        lines += [card.problem, next_step(words, card)]
    if card.skipped_count:
        lines.append(words("connect.skipped", count=card.skipped_count))
    for line in card.skipped:
        cells = (f"{line.at.astimezone(zone):%Y-%m-%d %H:%M}", " ".join(line.about.split()), line.why)
        lines.append("  " + "  ".join(filter(None, cells)))
    if rest := card.skipped_count - len(card.skipped):
        lines.append("  " + words("connect.more_skipped", count=rest))
    return "\n  ".join(filter(None, lines))
