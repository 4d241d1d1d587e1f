"""Connecting accounts, and saying how each is doing."""

import asyncio
import json
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import unquote, urlsplit

from salesdesk.desk.context import Context
from salesdesk.desk.crm import CrmDesk, service_name
from salesdesk.desk.items import Item
from salesdesk.loop.crm_sync import ACCEPT_EMPTY
from salesdesk.loop.meeting_sync import CALENDAR, DAYS_AHEAD, EVEN_IF_EMPTY
from salesdesk.records.accounts import CHATS, CRMS, MAIL_AND_CALENDARS, Account, Health, Service
from salesdesk.records.base import AccountId, stable_id
from salesdesk.records.errors import Problem, WrongCall

IN_BROWSER = ("google", "microsoft", "salesforce")
WITH_CONSENT = ("google", "microsoft")
EXAMPLES = {  # of the address, for each service that needs one
    "imap": "imaps://mail.example.com",
    "caldav": "https://dav.example.com",
    "kintone": "https://example.cybozu.com",
    "workbook": "案件一覧.xlsx",
}
FIRST_IMPORT_DAYS = 90
MOST_DAYS = 3660
CONSENT_NEEDED = "accounts.consent_needed"
_CLIENT_FILE_BYTES = 65_536
_STALE = timedelta(minutes=30)
_LOSS_SAID = timedelta(days=7)
_SKIPPED_SHOWN = 50

OpenBrowser = Callable[[str], object]  # called on another thread


@dataclass(frozen=True)
class SkippedLine:
    at: datetime
    about: str  # a subject or a folder; may be empty
    why: str
    lost: bool  # it could not be read, as opposed to being left out on purpose


@dataclass(frozen=True)
class AccountCard:
    account: Account
    health: Health
    title: str
    reads: str  # what signing in was granted
    status: str  # when it last synced, or how far the first import is
    problem: str  # the cause and the next step; empty if all is well
    stored: int
    waiting: int
    skipped_count: int
    skipped: tuple[SkippedLine, ...]  # the first of them
    caution: str = ""  # that its token may do more than salesdesk needs


class AccountDesk:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store

    def all(self) -> list[AccountCard]:
        return [self._card(account) for account in self._store.accounts.all()]

    def get(self, id_: str) -> AccountCard:
        if account := self._store.accounts.get(id_):
            return self._card(account)
        raise Problem("accounts.not_found", id=id_)

    def crms(self) -> dict[Service, str]:
        """The kinds of CRM that can be connected, with their names."""
        kinds = (*CRMS, *self._context.remote.services.added_crms())
        return {kind: service_name(self._context, kind) for kind in kinds}

    def service_named(self, name: str) -> Service:
        if (service := name.lower()) in (*MAIL_AND_CALENDARS, *CHATS, *CRMS) or service in self.crms():
            return service
        known = ", ".join([*MAIL_AND_CALENDARS, *CHATS, *self.crms()])
        raise WrongCall("accounts.unknown_service", service=name, known=known)

    async def connect(
        self,
        service: str,
        *,
        url: str = "",
        user: str = "",
        password: str | None = None,
        secret_env: str | None = None,
        options: Mapping[str, str] | None = None,
        days: int = FIRST_IMPORT_DAYS,
        open_browser: OpenBrowser,
    ) -> AccountCard:
        """Tests the account, and only then keeps it. Connecting one that is there already signs in to it again.

        Cancelling it keeps nothing, even if the person goes on to sign in in the browser.
        """
        service = self.service_named(service)
        if secret_env is not None and not (secret_env := secret_env.strip()):
            raise WrongCall("connect.no_variable")
        if not 1 <= days <= MOST_DAYS:
            raise WrongCall("accounts.bad_days", most=MOST_DAYS)
        url, user = url.strip(), user.strip() or _user_in(url)
        if service in ("imap", "caldav", "hubspot"):
            user = user or self._context.me.emails[0]
        account = Account(
            id=AccountId(""), service=service, url=url, user=user, secret_env=secret_env, options=dict(options or {})
        )
        since = self._context.clock() - timedelta(days=days)
        return await self._sign_in(account, password, open_browser, since=since)

    async def sign_in(
        self,
        id_: str,
        *,
        password: str | None = None,
        options: Mapping[str, str] | None = None,
        open_browser: OpenBrowser,
    ) -> AccountCard:
        """`options` replace those of the same name, as when Google's client has a new secret."""
        card = self.get(id_)
        account = card.account.model_copy(update={"options": card.account.options | dict(options or {})})
        return await self._sign_in(account, password, open_browser, since=card.health.since)

    async def has_keyring(self) -> bool:
        """Without one, a secret can only be read from an environment variable."""
        return await asyncio.to_thread(self._context.remote.services.has_keyring)

    def consent_request(self, service: str, options: Mapping[str, str]) -> str:
        """A mail to IT that holds no secret. With no `client_id`, it asks for the client to be registered too."""
        if (service := self.service_named(service)) not in WITH_CONSENT:
            raise WrongCall("connect.no_consent")
        words, me, client = self._context.words, self._context.me, options.get("client_id", "").strip()
        permissions, link = self._context.remote.services.consent(service, {**options, "client_id": client})
        return words(
            "consent.request",
            service=words(f"accounts.service.{service}"),
            reads=words("consent.reads_transcripts" if options.get("transcripts") == "yes" else "consent.reads"),
            sending=words(f"consent.{service}.sending"),
            permissions="\n".join(f"- {name}" for name in permissions),
            steps=words(f"consent.{service}.{'approve' if client else 'register'}", client=client, link=link),
            name=me.name,
            email=me.emails[0],
        )

    async def disconnect(self, id_: str) -> None:
        """Deletes its secret. What was read stays in the workspace, and its drafts and holds stay in the account."""
        account = self.get(id_).account
        with self._store.db.atomic():
            self._store.accounts.delete(account.id)
            self._store.draft_copies.lose_sight(account.id, at=self._context.clock())
            self._store.runs.resume(account.id)
            # Its coming meetings would go stale. Another calendar that has one too brings it back.
            now = self._context.clock()
            coming = self._store.sources.events(now, now + timedelta(days=DAYS_AHEAD + 1))
            self._context.intake.replace_events([each for each in coming if each.origin == id_], [], origin=id_)
            for other in self._store.accounts.all():
                self._store.accounts.set_cursor(other.id, CALENDAR, "")
        await asyncio.to_thread(self._context.remote.services.sign_out, account)

    async def retry(self, id_: str) -> AccountCard:
        """Syncs it now, with what was skipped. A calendar or a CRM that has suddenly looked empty is then believed."""
        card = self.get(id_)
        self._store.remote_items.retry_skipped(id_)
        problem = card.health.problem.key if card.health.problem else None
        if problem == "crm.suddenly_empty":
            self._store.accounts.set_cursor(id_, ACCEPT_EMPTY, "yes")
        self._store.accounts.set_cursor(id_, CALENDAR, EVEN_IF_EMPTY if problem == "accounts.suddenly_empty" else "")
        await self._context.watchers.sync_of(card.account).sync()
        return self.get(id_)

    def alerts(self) -> Iterator[Item]:
        words, now = self._context.words, self._context.clock()
        for card in self.all():
            last, id_ = card.health.last_success, card.account.id
            if card.problem:
                waits = card.account.has_crm and not card.health.needs_person and self._store.runs.count_postponed(id_)
                title = words("crm.writes_wait" if waits else "accounts.stopped", account=card.title)
                yield Item("account", title, card.problem, subject=id_)
            elif last and now - last > _STALE:
                why = words("accounts.stale_why", when=self._context.when(last))
                yield Item("account", words("accounts.stopped", account=card.title), why, subject=id_)
            if lost := [line for line in card.skipped if line.lost and now - line.at < _LOSS_SAID]:
                title = words("accounts.lost", count=len(lost), account=card.title)
                why = words("accounts.lost_why", when=self._context.when(lost[0].at), cause=lost[0].why)
                yield Item("account", title, why, subject=id_)

    async def _sign_in(
        self, account: Account, password: str | None, open_browser: OpenBrowser, *, since: datetime
    ) -> AccountCard:
        services = self._context.remote.services
        outcome: Future[Account] = Future()
        crm = next((card for card in self.all() if card.account.has_crm), None)

        def named(found: Account) -> Account:
            """Which account it is shows only once the server has answered."""
            id_ = AccountId(stable_id("account", found.service, found.url.rstrip("/"), found.user.lower()))
            if account.id and account.id != id_:
                raise Problem("accounts.someone_else", user=account.user, other=found.user)
            if found.has_crm and crm and crm.account.id != id_:
                raise Problem("crm.second", other=crm.title)
            if not outcome.set_running_or_notify_cancel():
                raise Problem("accounts.sign_in_abandoned")
            return found.model_copy(update={"id": id_})

        def sign_in() -> None:
            try:
                outcome.set_result(services.sign_in(account, password=password, open_browser=open_browser, named=named))
            except Exception as error:
                with suppress(InvalidStateError):
                    outcome.set_exception(error)

        # A pool's thread would keep the process from ending for as long as it waits for the browser.
        threading.Thread(target=sign_in, name="sign-in", daemon=True).start()
        try:
            signed_in = await asyncio.wrap_future(outcome)
        except asyncio.CancelledError:
            if outcome.cancel():
                raise
            signed_in = await asyncio.wrap_future(outcome)  # too late: its secret is being kept
        old = self._store.accounts.health(signed_in.id)
        kept = old.model_dump(include={"since", "last_success", "counted_at", "recovered"}) if old else {}
        self._store.accounts.save(signed_in, Health.model_validate({"since": since} | kept))
        if signed_in.has_crm:
            await CrmDesk(self._context).open()
        return self._card(signed_in)

    def _card(self, account: Account) -> AccountCard:
        words, items, health = self._context.words, self._store.remote_items, self._store.accounts.health(account.id)
        assert health
        counts = items.counts(account.id)
        stored, waiting = counts.get("stored", 0), counts.get("waiting", 0)
        if waiting and not health.problem:
            status = words("accounts.importing", done=f"{stored:,}", total=f"{stored + waiting:,}")
        elif health.last_success:
            status = words("accounts.synced", when=self._context.when(health.last_success))
        else:
            status = words("accounts.not_synced")
        granted = {"mail": account.has_mail, "calendar": account.has_calendar, "transcripts": account.has_transcripts}
        parts = [words(f"connect.part.{part}") for part, has in (granted | {"chat": account.has_chat}).items() if has]
        reads = words("connect.reads", parts=words.listing(parts))
        scopes = account.options.get("write_scopes") if account.has_chat else None
        if account.has_crm:
            reads, status = self._of_crm(account, status)
        skipped = items.skipped(account.id, limit=_SKIPPED_SHOWN)
        return AccountCard(
            account=account,
            health=health,
            title=words("accounts.title", user=account.user, service=service_name(self._context, account.service)),
            reads=reads,
            status=status,
            problem=words.note(health.problem) if health.problem else "",
            caution=words("slack.write_scopes", scopes=scopes) if scopes else "",
            stored=stored,
            waiting=waiting,
            skipped_count=counts.get("skipped", 0) + counts.get("lost", 0),
            skipped=tuple(
                SkippedLine(datetime.fromtimestamp(each.at, UTC), each.about, words.note(each.why), each.lost)
                for each in skipped
            ),
        )

    def _of_crm(self, account: Account, synced: str) -> tuple[str, str]:
        words = self._context.words
        if not self._store.links.started():
            return words("crm.reads_nothing"), ""
        counts, waiting = CrmDesk(self._context).counts(), self._store.runs.count_postponed(account.id)
        parts = [words(f"mapping.part.{kind}").lower() for kind in counts]
        status = words("crm.status", synced=synced, count=counts.get("deal", 0))
        status += f" · {words('crm.status_waiting', count=waiting)}" if waiting else ""
        return words("crm.reads", parts=words.listing(parts)), status


def google_client_in(file: Path) -> dict[str, str]:
    """The options in the file that Google's console hands out for a desktop client. Raises `OSError` too."""
    with file.open("rb") as opened:
        raw = opened.read(_CLIENT_FILE_BYTES)
    try:
        client = json.loads(raw)["installed"]
        return {name: client[name].strip() for name in ("client_id", "client_secret")}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Problem("connect.bad_client_file", file=file.name) from None


def _user_in(url: str) -> str:
    try:
        return unquote(urlsplit(url).username or "")
    except ValueError:
        return ""  # the connector says what is wrong with it
