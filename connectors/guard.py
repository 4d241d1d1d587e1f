"""The one guard under every connector. Only listed requests leave, whatever the token would permit."""

import ipaddress
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from salesdesk.records.errors import WrongCall

# No rule can list these: a server sends mail for each.
_SENDING = re.compile(
    r"/(?:microsoft\.graph\.)?(?:send|sendmail|reply|replyall|forward|accept|tentativelyaccept|decline|cancel"
    r"|quickadd|batch|\$batch|outbox)(?:[/(;]|$)",
    re.IGNORECASE,
)
_BATCH_READ = "/batch/read"  # HubSpot's takes only ids, where Google's and Graph's batches can wrap a send
_OVERRIDES = ("x-http-method-override", "x-http-method", "x-method-override")
_FOLD = re.compile(rb"(?:\r\n?|\n)[ \t]")
_GUEST_LINE = re.compile(rb"(?:^|[\r\n])(?:[\w-]+\.)?(?:ATTENDEE|ORGANIZER)[;:]", re.IGNORECASE)
_IMAP = frozenset(
    [
        *("CAPABILITY", "NOOP", "STARTTLS", "LOGIN", "AUTHENTICATE", "ID", "LOGOUT", "LIST", "STATUS", "SELECT"),
        *("EXAMINE", "IDLE", "UID SEARCH", "UID FETCH", "APPEND", "UID STORE", "UID EXPUNGE"),
    ]
)


class Refused(Exception):
    """A connector tried something that it must never do. That is a bug, not a trouble of the person's."""


@dataclass(frozen=True)
class Allow:
    origin: str  # such as https://graph.microsoft.com
    methods: str  # with spaces between
    path: str  # a pattern for the whole path, once percent signs are decoded


def check_address(url: str, *, encrypted: str, plain: str) -> None:
    """Raises `WrongCall` unless it has one of these schemes and a host. The plain one is for loopback only."""
    try:
        parts = urlsplit(url)
        host, _ = parts.hostname or "", parts.port
        host.encode("idna")  # an empty or overlong label would fail only once it is looked up
    except ValueError as error:
        raise WrongCall("accounts.bad_address", example=f"{encrypted}://host") from error
    if parts.password:
        raise WrongCall("accounts.password_in_address")
    if not host or re.search(r"\s", host) or not url.isprintable() or parts.scheme not in (encrypted, plain):
        raise WrongCall("accounts.bad_address", example=f"{encrypted}://host")
    if parts.scheme == plain and not is_loopback(host):
        raise WrongCall("accounts.unencrypted", scheme=encrypted)


def stand_in_origin(url: str, *, refusal: str) -> str:
    """For a service at a fixed address, whose tokens may go only to a stand-in on this computer besides.

    Raises `WrongCall`, with that key for a well-formed address of anything else.
    """
    check_address(url, encrypted="https", plain="http")
    parts = urlsplit(url)
    if parts.scheme != "http" or not is_loopback(parts.hostname or ""):
        raise WrongCall(refusal)
    return f"http://{parts.netloc}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def check_request(allowed: Iterable[Allow], method: str, url: str, headers: Iterable[str], body: bytes) -> None:
    """Raises `Refused` for a request that is not listed, that would send, or whose event has guests."""
    path = unquote(urlsplit(url).path) or "/"
    listed = any(
        _origin(each.origin) == _origin(url) and method in each.methods.split() and re.fullmatch(each.path, path)
        for each in allowed
    )
    if not listed or ".." in re.split(r"[/\\]", path) or any(name.lower() in _OVERRIDES for name in headers):
        raise Refused(f"{method} is not listed for this address")
    action = unquote(urlsplit(url).path.removesuffix(_BATCH_READ))
    if method not in ("GET", "HEAD", "PROPFIND", "REPORT") and _SENDING.search(action):
        raise Refused("it would send")
    if _has_guests(body):
        raise Refused("the event has guests")


def check_imap(command: str) -> None:
    """Raises `Refused` for a command that is not listed, such as EXPUNGE, which would take others' mail too."""
    if command.upper() not in _IMAP:
        raise Refused(f"{command} is not listed")


def _origin(url: str) -> tuple[str, str | None, int | None]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or {"https": 443, "http": 80}.get(parts.scheme)


def _has_guests(body: bytes) -> bool:
    try:
        return _names_attendees(json.loads(body))
    except ValueError:
        return bool(_GUEST_LINE.search(_FOLD.sub(b"", body)))


def _names_attendees(value: object) -> bool:
    if isinstance(value, dict):
        return any((name.lower() == "attendees" and each) or _names_attendees(each) for name, each in value.items())
    return isinstance(value, list) and any(map(_names_attendees, value))
