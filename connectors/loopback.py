"""Listens on this computer for the request by which a browser hands back a sign-in."""

import base64
import hashlib
import html
import os
import queue
import secrets
import threading
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import ClassVar
from urllib.parse import parse_qsl, urlencode, urlsplit

import resources

LIMIT = 300  # seconds
_FORM_BYTES = 65_536


def _proof_key() -> tuple[str, str]:
    """A verifier for PKCE, and its S256 challenge."""
    verifier = secrets.token_urlsafe(64)
    digest = hashlib.sha256(verifier.encode("ascii")).digest()
    return verifier, base64.urlsafe_b64encode(digest).rstrip(b"=").decode("ascii")


class Receiver(ThreadingTCPServer):
    """On a free port, unless one is given. Raises `OSError` if another program has that one."""

    daemon_threads = True  # a browser opens spare connections and says nothing on them
    allow_reuse_address = os.name != "nt"  # on Windows this would take a port that is in use
    _waiting: ClassVar[dict[int, "Receiver"]] = {}
    _closed: threading.Event

    def __init__(self, port: int = 0) -> None:
        # A sign-in that was cancelled in the window still waits for its browser, and would keep the port.
        if earlier := self._waiting.get(port):
            earlier.answers.put(None)
            earlier._closed.wait(timeout=5)
        self.state = ""
        self.answers: queue.SimpleQueue[dict[str, str] | None] = queue.SimpleQueue()
        self._closed = threading.Event()
        super().__init__(("127.0.0.1", port), _Redirect)

    @property
    def port(self) -> int:
        return self.server_address[1]

    def ask_for_code(
        self, page: str, query: Mapping[str, str], open_browser: Callable[[str], object]
    ) -> tuple[dict[str, str] | None, str]:
        """Opens an OAuth consent page, with PKCE. Gives the `answer`, and the verifier that goes with its code."""
        (verifier, challenge), state = _proof_key(), secrets.token_urlsafe(32)
        ours = {"response_type": "code", "code_challenge": challenge, "code_challenge_method": "S256", "state": state}
        return self.answer(state, lambda: open_browser(f"{page}?{urlencode({**query, **ours})}")), verifier

    def answer(self, state: str, open_browser: Callable[[], object]) -> dict[str, str] | None:
        """The first query or form with this state; any other is turned away. None if none comes in time."""
        self.state = state
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        self._waiting[self.port] = self
        try:
            open_browser()
            return self.answers.get(timeout=LIMIT)
        except queue.Empty:
            return None
        finally:
            self.shutdown()

    def server_close(self) -> None:
        if self._waiting.get(self.port) is self:
            del self._waiting[self.port]
        super().server_close()
        self._closed.set()


class _Redirect(BaseHTTPRequestHandler):
    server: Receiver
    timeout = 10

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        self._take(urlsplit(self.path).query)

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        body = self.rfile.read(min(int(length), _FORM_BYTES)) if length.isdecimal() else b""
        self._take(body.decode("utf-8", "replace"))

    def _take(self, fields: str) -> None:
        answer = dict(parse_qsl(fields))
        ours = secrets.compare_digest(answer.get("state", "").encode(), self.server.state.encode())
        if not ours or not answer.keys() & {"code", "error"}:
            self.send_error(400)
            return
        try:
            page = _last_page()
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(page)))
            self.send_header("Cache-Control", "no-store")
            self.end_headers()
            self.wfile.write(page)
        finally:
            self.server.answers.put(answer)

    def log_message(self, format: str, *args: object) -> None:
        """The address holds the code."""


def _last_page() -> bytes:
    """In both languages, since a connector is not told the person's."""
    page = '<!doctype html><title>salesdesk</title><body style="font: 1.1rem system-ui; margin: 4rem">'
    for language in ("ja", "en"):
        text = (resources.ROOT / "translations" / language / "loopback.toml").read_text(encoding="utf-8")
        page += f'<p lang="{language}">{html.escape(tomllib.loads(text)["loopback"]["close_tab"])}</p>'
    return page.encode("utf-8")
