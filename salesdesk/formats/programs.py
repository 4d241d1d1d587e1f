"""The only place that starts another program: it gets no secrets and no handles, and ends with all that it started."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, cast

_NICENESS = 7
_HARMLESS = ("LANG", "LC_ALL", "LC_CTYPE", "TZ", "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR")


def plain_environment(folder: Path) -> dict[str, str]:
    """Language, zone and system folders alone, with `folder` as home. No keys, proxy, display or session bus."""
    kept = {name: os.environ[name] for name in _HARMLESS if name in os.environ}
    path = str(Path(kept["SYSTEMROOT"], "System32")) if "SYSTEMROOT" in kept else os.defpath
    return kept | {"PATH": path} | dict.fromkeys(("HOME", "TMPDIR", "TEMP", "TMP"), str(folder))


class Program:
    """Runs in `folder` until `close`. Raises `OSError` if it cannot be started.

    `memory` is held only on Windows, where the parent sets such a limit. Elsewhere a program sets its own.
    One that `gives_way` lets the window have the processor first.
    """

    def __init__(
        self,
        command: Sequence[str],
        *,
        folder: Path,
        environment: Mapping[str, str] | None = None,
        memory: int = 0,
        gives_way: bool = False,
    ) -> None:
        self.overdue = False
        self._ended = False
        self._ending = threading.Lock()
        flags = 0
        if sys.platform == "win32":
            from salesdesk.formats import windows_jobs

            flags = subprocess.CREATE_NO_WINDOW | windows_jobs.CREATE_SUSPENDED
            flags |= subprocess.BELOW_NORMAL_PRIORITY_CLASS if gives_way else 0
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # it may quote a customer
            cwd=folder,
            env=plain_environment(folder) | dict(environment or {}),
            start_new_session=True,
            creationflags=flags,
        )
        self.input, self.output = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)
        if sys.platform == "win32":
            try:
                self._job = windows_jobs.start_in_job(self._process.pid, memory=memory)
            except OSError:
                with self._process:
                    self._process.kill()
                raise
        elif gives_way:
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, self._process.pid, _NICENESS)
                # Linux shares the processor between sessions first, and this is one of its own.
                Path(f"/proc/{self._process.pid}/autogroup").write_text(str(_NICENESS), encoding="ascii")

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    @contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        """If the block lasts longer, sets `overdue` and kills the program, which ends any wait for it."""

        def expire() -> None:
            self.overdue = True
            self._kill()

        timer = threading.Timer(seconds, expire)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()

    def wait(self) -> None:
        """Until it has ended, discarding what it prints."""
        while self.output.read(65536):
            pass
        self._process.wait()

    def close(self) -> None:
        self._kill()
        for pipe in (self.input, self.output):
            with suppress(OSError):
                pipe.close()
        self._process.wait()

    def _kill(self) -> None:
        with self._ending:
            if self._ended:
                return
            self._ended = True
            if sys.platform == "win32":
                from salesdesk.formats import windows_jobs

                windows_jobs.end(self._job)
            else:
                with suppress(ProcessLookupError, PermissionError):  # macOS refuses for a group that has ended
                    os.killpg(self._process.pid, signal.SIGKILL)
