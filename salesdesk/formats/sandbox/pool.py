"""The workers as salesdesk sees them: started when needed, used for a run of jobs, and never believed unchecked."""

import atexit
import logging
import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from salesdesk.formats import limits
from salesdesk.formats.programs import Program
from salesdesk.formats.sandbox.messages import Message, receive, send
from salesdesk.records.base import Note
from salesdesk.records.errors import Declined, Problem, Unreadable, WrongCall, cause_of

MEMORY_BYTES = 2048 * limits.MEGABYTE
SECONDS = 120
JOBS = 200
IDLE_SECONDS = 30
AT_ONCE = 2

PROBLEMS = {kind.__name__: kind for kind in (Unreadable, WrongCall, Declined, Problem)}

_START = (
    "import sys; sys.argv[1] in sys.path or sys.path.insert(0, sys.argv[1]);"
    "from salesdesk.formats.sandbox.worker import serve; serve()"
)
_T = TypeVar("_T")
_log = logging.getLogger(__name__)


def worker_command() -> list[str]:
    if getattr(sys, "frozen", False):
        # See salesdesk/__main__.py. Windows' windowed twin, salesdeskw, is not sure to have standard streams.
        return [sys.executable.replace("salesdeskw.exe", "salesdesk.exe"), "--document-worker"]
    bytecode = ["-X", f"pycache_prefix={sys.pycache_prefix}"] if sys.pycache_prefix else []
    return [sys.executable, "-I", "-X", "utf8", *bytecode, "-c", _START, str(Path(__file__).parents[3])]


def _loader_environment() -> dict[str, str]:
    """Where this Python, or PyInstaller's launcher, finds its own libraries."""
    names = ("_PYI_", "_MEIPASS", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
    return {name: value for name, value in os.environ.items() if name.startswith(names)}


class _Worker:
    def __init__(self, command: Sequence[str], memory: int, *, gives_way: bool) -> None:
        self.jobs = 0
        self.retirement: threading.Timer | None = None
        self._folder = Path(tempfile.mkdtemp(prefix="salesdesk-worker-"))
        try:
            self.program = Program(
                command, folder=self._folder, environment=_loader_environment(), memory=memory, gives_way=gives_way
            )
        except OSError:
            self._folder.rmdir()
            raise

    def close(self) -> None:
        self.program.close()
        shutil.rmtree(self._folder, ignore_errors=True)


class Pool:
    def __init__(
        self,
        command: Sequence[str] = (),
        *,
        memory: int = MEMORY_BYTES,
        seconds: float = SECONDS,
        jobs: int = JOBS,
        idle_seconds: float = IDLE_SECONDS,
        gives_way: bool = False,
    ) -> None:
        self._gives_way = gives_way
        self._command = command or worker_command()
        self._memory, self._seconds, self._jobs, self._idle_seconds = memory, seconds, jobs, idle_seconds
        self._idle: list[_Worker] = []
        self._lock = threading.Lock()
        self._turns = threading.Semaphore(AT_ONCE)
        atexit.register(self.close)

    def run(self, job: Message, read: Callable[[Message], _T]) -> _T:
        """What `read` makes of the worker's answer. Raises `Problem`."""
        with self._turns:
            worker, sound = self._take(), False
            try:
                with worker.program.within(self._seconds):
                    caps = {"memory": self._memory, "seconds": self._seconds}
                    send(worker.program.input, Message(job.head | caps, job.data))
                    answer = receive(worker.program.output)
                outcome = self._problem_in(answer) or read(answer)
                sound = "failure" not in answer.head
            except (OSError, EOFError, ValueError, KeyError, TypeError, RecursionError) as error:
                if worker.program.overdue:
                    raise Unreadable("sandbox.too_slow", seconds=round(self._seconds)) from None
                raise Unreadable("sandbox.crashed") from error
            finally:
                self._give_back(worker, sound=sound)
        if isinstance(outcome, Problem):
            raise outcome
        return outcome

    def close(self) -> None:
        """Ends the idle workers. A later job starts another."""
        for worker in self._idle[:]:
            self._retire(worker)

    def _problem_in(self, answer: Message) -> Problem | None:
        match answer.head:
            case {"failure": "memory"}:
                return Unreadable("sandbox.too_much_memory", megabytes=f"{self._memory // limits.MEGABYTE:,}")
            case {"problem": kind, "note": said}:
                note = Note.model_validate(said)
                return PROBLEMS[kind].saying(note)
            case {"failure": trace}:
                _log.error("The document worker met a bug:\n%.10000s", trace)
                return Unreadable("sandbox.crashed")
        return None

    def _take(self) -> _Worker:
        with self._lock:
            while self._idle:
                worker = self._idle.pop()
                if worker.retirement:
                    worker.retirement.cancel()
                if worker.program.running:
                    return worker
                worker.close()
        try:
            return _Worker(self._command, self._memory, gives_way=self._gives_way)
        except OSError as error:
            raise Unreadable("sandbox.not_started", cause=cause_of(error)) from error

    def _give_back(self, worker: _Worker, *, sound: bool) -> None:
        worker.jobs += 1
        if not sound or worker.program.overdue or worker.jobs >= self._jobs:
            worker.close()
            return
        with self._lock:
            self._idle.append(worker)
            worker.retirement = threading.Timer(self._idle_seconds, self._retire, [worker])
            worker.retirement.daemon = True
            worker.retirement.start()

    def _retire(self, worker: _Worker) -> None:
        with self._lock:
            if worker in self._idle:
                self._idle.remove(worker)
                if worker.retirement:
                    worker.retirement.cancel()
                worker.close()
