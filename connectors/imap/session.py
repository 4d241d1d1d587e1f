"""One signed-in connection, opened on first use, and the wording of all that can go wrong with it."""

import imaplib
import re
import ssl
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar
from urllib.parse import urlsplit

from connectors.guard import check_address
from connectors.imap.wire import Client, Wire, quoted
from salesdesk.ports import Secret
from salesdesk.records.accounts import Account
from salesdesk.records.errors import Problem, SignInNeeded, Unavailable

TIMEOUT = 30
_THROTTLED_PAUSE = 60
# Response codes are those of RFC 5530.
_THROTTLED = re.compile(r"\[LIMIT\]|throttled|too many simultaneous", re.IGNORECASE)
_OUTAGE = re.compile(r"\[(?:UNAVAILABLE|INUSE)\]", re.IGNORECASE)
_CODE = re.compile(r"\[([A-Z-]{2,30})[\] ]")
_CONTROL = re.compile(r"[\x00\r\n]")

T = TypeVar("T")


class Dropped(Unavailable):
    """The connection broke, so the last command may or may not have been carried out."""


class NotFetched(Unavailable):
    """The server works, but will not give one of the messages that were asked for."""


class Session:
    """Calls take turns. Each raises `SignInNeeded` or `Unavailable`, with none of the server's own words."""

    def __init__(self, account: Account, secret: Secret, *, timeout: float = TIMEOUT) -> None:
        """Raises `WrongCall` for an address that is malformed, or unencrypted beyond this computer."""
        check_address(account.url, encrypted="imaps", plain="imap")
        address = urlsplit(account.url)
        self._host = address.hostname or ""
        self._encrypted = address.scheme == "imaps"
        self._port = address.port or (993 if self._encrypted else 143)
        self._user, self._secret, self._timeout = account.user, secret, timeout
        self._client: Client | None = None
        self._turn = threading.RLock()
        self.closed = threading.Event()

    def read(self, ask: Callable[[Client], T]) -> T:
        """Asks once more, on a new connection, if this one turns out to be dead."""
        with self._my_turn():
            with suppress(Dropped), self.once() as client:
                return ask(client)
            with self.once() as client:
                return ask(client)

    @contextmanager
    def once(self) -> Iterator[Client]:
        """For what must not be repeated."""
        with self._my_turn():
            try:
                yield self._client or self._open()
            # imapclient's parser meets a malformed answer with the last two.
            except (OSError, imaplib.IMAP4.error, ValueError, IndexError) as error:
                self.hang_up()
                raise self._problem(error) from None

    def hang_up(self) -> None:
        """The next call connects afresh."""
        with self._turn:
            client, self._client = self._client, None
            if client:
                with suppress(OSError):
                    client.wire.shutdown()

    def close(self) -> None:
        """For good, and without waiting: a call that is under way fails, and releases the socket itself."""
        self.closed.set()
        if client := self._client:
            client.wire.interrupt()
        if self._turn.acquire(blocking=False):
            self.hang_up()
            self._turn.release()

    @contextmanager
    def _my_turn(self) -> Iterator[None]:
        try:
            with self._turn:
                yield
        finally:
            if self.closed.is_set():
                self.close()

    def _open(self) -> Client:
        if self.closed.is_set():
            raise Unavailable("accounts.unreachable", host=self._host)
        password = self._secret.get()
        if not self._user or not password:
            raise SignInNeeded("imap.credentials_missing")
        if _CONTROL.search(self._user + password):
            raise SignInNeeded("imap.credentials_broken")
        self._client = Client(Wire(self._host, self._port, encrypted=self._encrypted, timeout=self._timeout))
        try:
            self._log_in(self._client, password)
        except BaseException:
            self.hang_up()
            raise
        return self._client

    def _log_in(self, client: Client, password: str) -> None:
        offered = client.wire.capabilities
        try:
            if "AUTH=PLAIN" in offered:
                client.wire.authenticate("PLAIN", lambda _: f"\0{self._user}\0{password}".encode())
            elif "LOGINDISABLED" in offered:
                raise SignInNeeded("imap.no_passwords", host=self._host)
            elif not (self._user + password).isascii():
                raise SignInNeeded("imap.ascii_only", host=self._host)
            else:
                client.wire.login(quoted(self._user), password)
        except imaplib.IMAP4.abort:
            raise
        except imaplib.IMAP4.error as error:
            if any(passing.search(str(error)) for passing in (_THROTTLED, _OUTAGE)) or "[SERVERBUG]" in str(error):
                raise
            raise SignInNeeded("accounts.wrong_password") from None
        # A server lists more once it knows who is asking, and opening a folder would discard that list.
        client.capabilities()

    def _problem(self, error: Exception) -> Problem:
        said, host = str(error), self._host
        if isinstance(error, ssl.SSLCertVerificationError):
            return Unavailable("accounts.certificate", host=host)
        if isinstance(error, ssl.SSLError) and "WRONG_VERSION_NUMBER" in said:
            return Unavailable("imap.not_encrypted", host=host, port=str(self._port))
        if _THROTTLED.search(said):
            return Unavailable("accounts.throttled", host=host).after(_THROTTLED_PAUSE)
        if _OUTAGE.search(said):
            return Unavailable("accounts.outage", host=host)
        if said.startswith("append failed") and "[OVERQUOTA]" in said:
            return Unavailable("imap.full")
        # Dovecot says this as it hangs up; other servers answer NO, which imapclient words the same way.
        is_fetch = "fetch failed" in said.lower()
        if isinstance(error, OSError | imaplib.IMAP4.abort) and not is_fetch:
            return Dropped("accounts.unreachable", host=host)
        code = _CODE.search(said)
        # One folder that will not open says nothing of the rest of the account.
        of_a_folder = said.startswith(("select failed", "status failed"))
        kind = NotFetched if is_fetch else Problem if of_a_folder else Unavailable
        return kind("accounts.server_refused", host=host, cause=code[1] if code else "IMAP")
