"""What a start loads, and the copy of Today that it shows meanwhile."""

import json
import os
import subprocess
import sys

import pytest

from salesdesk.home import GLANCE, take_glance
from tests.office import Office

HEAVY = {
    *("numpy", "sklearn", "scipy", "docx", "pptx", "openpyxl", "pypdf", "pypdfium2", "lxml", "icalendar", "httpx"),
    *("keyring", "mcp", "sqlite_utils", "apscheduler", "PySide6.QtPdf", "PySide6.QtMultimedia"),
    *("salesdesk.reading", "salesdesk.checking", "salesdesk.evaluation", "salesdesk.loop.events"),
}
# Notes the modules at the copy's first paint and at the window's, and then quits as a person would.
WATCHED_START = """
import json, sys
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication, QLabel
from salesdesk.cli import main

class Watcher(QObject):
    def eventFilter(self, widget, event):
        name = type(widget).__name__
        if event.type() is QEvent.Type.Paint and name in ("GlanceWindow", "Window") and name not in seen:
            seen[name] = {"modules": [*sys.modules], "text": [each.text() for each in widget.findChildren(QLabel)]}
            if name == "Window":
                print(json.dumps(seen))
                widget.leave()
        return False

app, seen, watcher = QApplication([]), {}, Watcher()
app.installEventFilter(watcher)
main()
"""


@pytest.fixture
async def office(tmp_path):
    office = await Office(tmp_path).set_up()
    await office.desk.deals.add_task(office.desk.deals.all()[0].id, {"title": "見積書を送る", "due": "2027-01-18"})
    yield office
    office.close()


def printed_by(script, office, *words):
    variables = {"SALESDESK_HOME": str(office.home), "SALESDESK_NOW": office.now.isoformat()}
    variables = os.environ | variables | {"QT_QPA_PLATFORM": "offscreen"}
    done = subprocess.run([sys.executable, "-c", script, *words], env=variables, capture_output=True, timeout=120)
    assert not done.returncode, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


async def test_the_kept_copy_is_marked_and_then_replaced_and_neither_waits_for_a_heavy_library(office):
    office.desk.today.keep_glance()
    await office.desk.deals.edit(office.desk.deals.tasks()[0].id, {"title": "契約書を送る"})
    seen = printed_by(WATCHED_START, office)
    copy, window = seen["GlanceWindow"], seen["Window"]
    assert "見積書を送る" in copy["text"]
    assert any(text.startswith("As of Mon, Jan 18") for text in copy["text"])
    assert "契約書を送る" in "\n".join(window["text"]).splitlines()
    assert not {*HEAVY, "pydantic", "sqlite3", "babel", "holidays"} & set(copy["modules"])
    assert not {*HEAVY, "typer", "rich", "ui.settings", "ui.deals.page", "ui.documents.page"} & set(window["modules"])
    assert "契約書を送る" in str(take_glance(office.home))
    assert take_glance(office.home) is None


def test_a_second_start_hands_over_before_it_loads_the_desk(office, qapp):
    from ui.instance import listen_for_others

    raised = []
    server = listen_for_others(office.home, lambda: raised.append(True))
    script = "import atexit, json, sys; atexit.register(lambda: print(json.dumps([*sys.modules])))\n"
    assert "pydantic" not in printed_by(f"{script}from salesdesk.cli import main; main()", office)
    server.waitForNewConnection(1000)
    assert raised
    server.close()


def test_a_command_loads_no_window_and_no_heavy_library(office):
    script = "import atexit, json, sys; atexit.register(lambda: print(json.dumps([*sys.modules])))\n"
    modules = printed_by(f"{script}from salesdesk.cli import main; main()", office, "deals")
    assert not {*HEAVY, "PySide6", "salesdesk.cli.doctor"} & set(modules)


@pytest.mark.parametrize("data", [b"", b"\xff", b'["en"]', b"7"])
def test_a_damaged_copy_is_dropped(tmp_path, data):
    (tmp_path / GLANCE).write_bytes(data)
    assert take_glance(tmp_path) is None
    assert not (tmp_path / GLANCE).exists()


async def test_forgetting_deletes_the_copy(office):
    office.desk.today.keep_glance()
    await office.desk.forgetting.forget(office.desk.deals.all()[0].company)
    assert not (office.home / GLANCE).exists()
