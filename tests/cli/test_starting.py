"""What a start loads before it shows Today."""

import json
import os
import subprocess
import sys

import pytest

from salesdesk.home import KEPT_TODAY
from tests.office import Office

HEAVY = {
    *("numpy", "sklearn", "scipy", "docx", "pptx", "openpyxl", "pypdf", "pypdfium2", "lxml", "icalendar", "httpx"),
    *("keyring", "mcp", "sqlite_utils", "apscheduler", "PySide6.QtPdf", "PySide6.QtMultimedia"),
    *("salesdesk.reading", "salesdesk.checking", "salesdesk.evaluation", "salesdesk.loop.events"),
}
# Notes the modules and the text at the window's first paint and once Today is worked out, and quits as a person would.
WATCHED_START = """
import json, sys
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication, QLabel
from salesdesk.cli import main

class Watcher(QObject):
    def eventFilter(self, widget, event):
        if event.type() is QEvent.Type.Paint and type(window := widget.window()).__name__ == "Window":
            text = "\\n".join(each.text() for each in window.findChildren(QLabel) if each.isVisible())
            seen.setdefault("first", {"modules": [*sys.modules], "text": text})
            if "As of" not in text and "last" not in seen:
                seen["last"] = {"modules": [*sys.modules], "text": text}
                print(json.dumps(seen))
                window.leave()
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


async def test_a_start_shows_the_kept_lines_and_then_the_briefing_and_waits_for_no_heavy_library(office, qt):
    assert "As of" not in printed_by(WATCHED_START, office)["first"]["text"]
    await office.desk.deals.edit(office.desk.deals.tasks()[0].id, {"title": "契約書を送る"})
    first, last = printed_by(WATCHED_START, office).values()
    assert "見積書を送る" in first["text"] and "As of Mon, Jan 18" in first["text"]
    assert "契約書を送る" in last["text"] and "見積書を送る" not in last["text"]
    assert not {*HEAVY, "pydantic", "sqlite3", "asyncio", "babel", "holidays", "tomllib"} & set(first["modules"])
    assert not {*HEAVY, "typer", "rich", "ui.settings", "ui.documents.page"} & set(last["modules"])
    assert (office.home / KEPT_TODAY).exists()


def test_a_second_start_hands_over_before_it_loads_the_desk(office, qt, request):
    from ui.instance import listen_for_others

    request.getfixturevalue("qapp")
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
