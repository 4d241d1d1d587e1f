"""One window a workspace. A second start waits for this module alone, so it loads nothing of the desk."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from PySide6.QtNetwork import QLocalServer, QLocalSocket

_WAIT_MILLISECONDS = 500
_LOOK_SECONDS = 0.1


@contextmanager
def only_window(home: Path) -> Iterator[bool]:
    """False once another window has been raised. One that is still starting, or already closing, is waited for."""
    from filelock import FileLock, Timeout

    lock = FileLock(home / "salesdesk.window-lock", mode=0o600)
    try:
        while not lock.is_locked and not raise_other_window(home):
            with suppress(Timeout):
                lock.acquire(timeout=_LOOK_SECONDS)
        yield lock.is_locked
    finally:
        lock.release()


def raise_other_window(home: Path) -> bool:
    """Whether this workspace has a window already. Connecting to it is the whole message."""
    socket = QLocalSocket()
    socket.connectToServer(_name(home))
    return socket.waitForConnected(_WAIT_MILLISECONDS)


def listen_for_others(home: Path, bring_up: Callable[[], None]) -> QLocalServer:
    def answer() -> None:
        server.nextPendingConnection().deleteLater()
        bring_up()

    QLocalServer.removeServer(_name(home))  # left behind by a crash
    server = QLocalServer()
    server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
    server.newConnection.connect(answer)
    server.listen(_name(home))
    return server


def _name(home: Path) -> str:
    return f"salesdesk-{sha256(str(home.resolve()).encode(errors='replace')).hexdigest()[:12]}"
