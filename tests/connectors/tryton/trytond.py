"""A real trytond on loopback. It is GPL, so it lives in an environment of its own, outside the repository.

The first use makes that environment and a database in the user's cache folder. One server then serves a whole test run.
"""

import atexit
import hashlib
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from functools import cache
from pathlib import Path

import pytest
from filelock import FileLock
from platformdirs import user_cache_path

DATABASE, ADMIN_PASSWORD = "crm", "only for tests"
MODULES = ["sale_opportunity", "party_relationship", "project"]
REQUIREMENTS = Path(__file__).with_name("trytond-requirements.txt")
_RECIPE = repr([REQUIREMENTS.read_text(encoding="utf-8"), MODULES, ADMIN_PASSWORD, sys.version_info[:2]])
CACHE = user_cache_path("salesdesk-tests") / f"tryton-{hashlib.sha256(_RECIPE.encode()).hexdigest()[:12]}"
PYTHON = CACHE / "env" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TEMPLATE = CACHE / "template.sqlite"
CONFIG = """
[web]
listen = 127.0.0.1:{port}
[database]
uri = sqlite://
path = {folder}
[email]
uri = smtp://127.0.0.1:{mail_port}
"""
# Much of the time of making a database goes on checking Tryton's own menus and views. The server checks as usual.
MAKE = """
from trytond.cli.admin import main
from trytond.model import ModelStorage
ModelStorage._validate = classmethod(lambda *_, **__: None)
main()
"""
SERVE = Path(__file__).with_name("serve.py")


class NotInstalled(Exception):
    pass


class Server:
    def __init__(self, stack):
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="trytond-")))
        self.file = self.folder / f"{DATABASE}.sqlite"
        # Any mail would go to a port that is ours, and that takes no connection.
        mail_port = _bind(stack.enter_context(socket.socket()))
        with socket.socket() as probe:
            self.port = _bind(probe)
        self.url = f"http://127.0.0.1:{self.port}"
        self._config = self.folder / "trytond.conf"
        self._config.write_text(
            CONFIG.format(port=self.port, folder=self.folder, mail_port=mail_port), encoding="utf-8"
        )
        CACHE.mkdir(parents=True, exist_ok=True)
        with FileLock(CACHE / "lock"):
            if not (TEMPLATE.exists() and PYTHON.exists()):
                _install()
                self._make_template()
        copy(TEMPLATE, self.file)
        self._start(stack)

    def _make_template(self):
        self.file.touch()
        password = self.folder / "password"
        password.write_text(ADMIN_PASSWORD, encoding="utf-8")
        command = [PYTHON, "-c", MAKE, "-d", DATABASE, "--email", "admin@example.test", "--activate-dependencies"]
        _run([*command, "-u", *MODULES], TRYTOND_CONFIG=str(self._config), TRYTONPASSFILE=str(password))
        copy(self.file, unfinished := TEMPLATE.with_suffix(".part"))
        unfinished.replace(TEMPLATE)

    def _start(self, stack):
        log = self.folder / "log"
        with log.open("wb") as output:
            command = [PYTHON, "-P", SERVE, "-d", DATABASE]  # -P, or this file would pass for the package trytond
            variables = _environment() | {"TRYTOND_CONFIG": str(self._config)}
            process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=output, stderr=output, cwd=self.folder, env=variables
            )
        stack.enter_context(process)
        stack.callback(process.kill)
        deadline = time.monotonic() + 120
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.05)
        raise RuntimeError(f"trytond did not start:\n{log.read_text(encoding='utf-8')}")


def server():
    """Skips the test where trytond cannot be installed, or fails it under CI."""
    started = _started()
    if isinstance(started, Exception):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"trytond cannot be installed: {started}")
    return started


@cache
def _started():
    stack = ExitStack()
    atexit.register(stack.close)
    try:
        return Server(stack)
    except (NotInstalled, OSError) as error:
        return error


def copy(source, target):
    """Through SQLite, so that the target may be the file that the server is using."""
    with closing(sqlite3.connect(source)) as reading, closing(sqlite3.connect(target)) as writing:
        reading.backup(writing)


def _install():
    uv = os.environ.get("UV") or shutil.which("uv")  # `uv run` sets the variable
    if not uv:
        raise NotInstalled("uv is missing")
    _run([uv, "venv", "--clear", "--python", sys.executable, CACHE / "env"])
    _run([uv, "pip", "install", "--python", PYTHON, "--requirements", REQUIREMENTS])


def _run(command, **variables):
    done = subprocess.run(command, cwd=CACHE, env=_environment() | variables, capture_output=True, text=True)
    if done.returncode:
        raise NotInstalled(done.stderr.strip()[-1000:])


def _environment():
    """Without a developer's own Tryton settings, which would override ours, or their settings for this Python."""
    return {name: value for name, value in os.environ.items() if not name.startswith(("TRYTON", "PYTHON"))}


def _bind(sock):
    sock.bind(("127.0.0.1", 0))
    return sock.getsockname()[1]
