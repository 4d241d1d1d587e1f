import gc
import os
import socket
from pathlib import Path

import pytest

from salesdesk.app import built_in_judges
from salesdesk.formats.rendering import find_libreoffice
from salesdesk.records.errors import Problem
from tests.office import Office
from ui.system import check_system

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("PYTEST_QT_API", "pyside6")

SHARED = Path(__file__).parents[2] / "shared"


def can_load_qt():
    try:
        check_system()
    except Problem:
        return False
    return True


pytest_plugins = ["pytestqt.plugin"] if os.environ.get("CI") or can_load_qt() else []


def pytest_addoption(parser):
    parser.addoption("--soak", action="store_true", help="run the long fault tests with their full counts")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Qt's leftovers go on this thread. Collected on a later test's, their timers would fire into freed memory."""
    result = yield
    if "qapp" in item.fixturenames:
        gc.collect()
    return result


@pytest.fixture(scope="session")
def soak(request):
    return request.config.getoption("--soak")


@pytest.fixture(scope="session")
def samples():
    """Public sample files, which keep their own licences and so stay outside the project."""
    if not (SHARED / "samples").is_dir():
        pytest.skip("the public sample files are not in ../shared/samples")
    return SHARED / "samples"


@pytest.fixture(scope="session")
def qt():
    """For a test of the window outside tests/ui."""
    if not pytest_plugins:
        pytest.skip("Qt's system libraries are missing")


@pytest.fixture(scope="session")
def libreoffice():
    """The program's path. Skips the test where it is missing, or fails it under CI."""
    if (program := find_libreoffice()) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("LibreOffice is missing: install Writer, Impress, Calc")
    return program


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    """Tests reach only servers of their own, so the look-up of any other host fails the test."""
    asked, look_up = [], socket.getaddrinfo

    def on_loopback_only(host, *rest, **options):
        return look_up(host, *rest, **options) if host in ("127.0.0.1", "localhost") else asked.append(host) or []

    monkeypatch.setattr(socket, "getaddrinfo", on_loopback_only)
    yield
    assert not asked


@pytest.fixture
def new_office(tmp_path):
    office = Office(tmp_path)
    yield office
    office.close()


@pytest.fixture
async def office(new_office):
    """Two customers, the starter rules, and a reader and checker that follow a script."""
    return await new_office.set_up()


@pytest.fixture
def real_office(office):
    """The same, with the built-in reader and checker."""
    office.restart(judges=built_in_judges)
    return office
