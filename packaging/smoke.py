"""Uses the built app as a person would: in a home folder of its own, far from the source, with nothing on PATH.

On Linux it is first installed from the archive, and its window is opened, which needs a display, xdotool and
ImageMagick. The picture is left in dist/.
"""

import json
import os
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from email.message import EmailMessage
from email.utils import formatdate
from pathlib import Path
from typing import Any

import docx
import openpyxl
import pptx
from build import APP, DIST, RELEASE

_KEPT = ("DISPLAY", "XAUTHORITY", "SYSTEMROOT", "TEMP", "TMP")
_PRICE = "費用は480万円です。"


class App:
    def __init__(self, program: Path, home: Path) -> None:
        self.program, self.home = program, home
        self.environment = {name: os.environ[name] for name in _KEPT if name in os.environ} | {
            **dict.fromkeys(("HOME", "USERPROFILE", "PATH"), str(home)),
            "SALESDESK_HOME": str(home / "workspace"),
            "LANG": "C.UTF-8",
            "PYTHONTZPATH": "",  # as on Windows, which has no zone files
        }

    @contextmanager
    def started(self, *words: str | Path) -> Iterator[subprocess.Popen[str]]:
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        command = [self.program, *words]
        with subprocess.Popen(command, cwd=self.home, env=self.environment, encoding="utf-8", **pipes) as process:
            try:
                yield process
            finally:
                process.kill()

    def __call__(self, *words: str | Path) -> Any:
        with self.started(*words) as process:
            said, _ = process.communicate(timeout=300)
        assert process.returncode == 0, (words, said)
        return json.loads(said) if "--json" in words else said


def write_files(folder: Path) -> None:
    sheet = openpyxl.Workbook()
    sheet.active.append(["Deal", "Company", "Stage", "Amount", "Currency", "Contact Email"])
    sheet.active.append(["検査システム", "北斗精機", "proposal", 4800000, "JPY", "tanaka@hokuto.example"])
    sheet.save(folder / "案件.xlsx")
    letter = docx.Document()
    letter.add_paragraph(_PRICE)
    letter.save(str(folder / "提案書.docx"))
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "導入計画"
    deck.save(str(folder / "計画.pptx"))
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "tanaka@hokuto.example", "misaki@aoba.example", "検査システムの件"
    mail["Date"] = formatdate(time.time() + 1)  # in whole seconds, and before the workspace was made it is history
    mail.set_content("450万円でお願いします。3営業日後までに見積書をお送りください。", charset="iso-2022-jp")
    (folder / "mail.eml").write_bytes(mail.as_bytes())
    event = "UID:1\nSUMMARY:定例\nDTSTART;TZID=Asia/Tokyo:20260105T100000\nRRULE:FREQ=WEEKLY"
    (folder / "定例.ics").write_text(f"BEGIN:VCALENDAR\nBEGIN:VEVENT\n{event}\nEND:VEVENT\nEND:VCALENDAR\n", "utf-8")


def work_a_deal(app: App) -> None:
    me = ("--name", "佐藤 美咲", "--email", "misaki@aoba.example", "--timezone", "Asia/Tokyo", "--language", "ja")
    app("init", *me, "--approve-rules")
    write_files(app.home)
    app("import", "案件.xlsx")
    app("add", "mail.eml", "定例.ics", "提案書.docx", "計画.pptx")
    assert app("run", "--once", "--json")["alerts"] == []
    (deal,) = app("deals", "--json")
    changes = {change["kind"]: change["after"] for change in app("changes", "--json")}
    assert changes["amount"] == "4500000" and changes["task"]["due"] and "draft" in changes, changes
    assert app("search", "導入計画", "--json")

    proposal = app.home / "提案書.docx"
    app("link", proposal, "--deal", deal["id"])
    asked = app("ask", "420万円にして", "--on", f"{proposal}#480万円", "--json")
    assert "420万円" in docx.Document(str(proposal)).paragraphs[0].text, asked
    app("undo", asked["run"])
    assert docx.Document(str(proposal)).paragraphs[0].text == _PRICE


def shake_hands(app: App) -> None:
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "smoke", "version": "1"}}
    messages: list[dict[str, object]] = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "list_deals", "arguments": {}}},
    ]
    with app.started("mcp") as server:
        assert server.stdin and server.stdout
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            if "id" in message:
                answer = json.loads(server.stdout.readline())["result"]
    assert "検査システム" in answer["content"][0]["text"], answer


def open_window(app: App, workspace: str) -> float:
    """Gives the seconds until it is on the screen."""
    began = time.perf_counter()
    with app.started("--home", workspace) as process:
        find = ["xdotool", "search", "--all", "--onlyvisible", "--pid", str(process.pid), "--name", "^salesdesk$"]
        while not (window := subprocess.run(find, capture_output=True, text=True).stdout.split()):
            assert process.poll() is None and time.perf_counter() - began < 60, "no window came"
            time.sleep(0.02)
        seconds = time.perf_counter() - began
        time.sleep(1.5)  # nothing outside it tells when it has painted
        subprocess.run(["import", "-window", window[0], DIST / "window.png"], check=True)
        process.terminate()
        assert process.wait(30) == 0
    return seconds


@contextmanager
def installed(home: Path) -> Iterator[Path]:
    if sys.platform != "linux":
        yield APP / "salesdesk.exe" if sys.platform == "win32" else DIST / "salesdesk.app/Contents/MacOS/salesdesk"
        return
    with tarfile.open(DIST / f"{RELEASE}.tar.gz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # from Python 3.11.4
        archive.extractall(home / "download")
    script, environment = home / "download/salesdesk/install.sh", {"HOME": str(home), "PATH": os.defpath}
    subprocess.run([script], env=environment, check=True)
    yield home / ".local/bin/salesdesk"
    subprocess.run([script, "--uninstall"], env=environment, check=True)
    assert not [path for path in home.glob(".*/**/salesdesk*") if ".cache" not in path.parts]
    assert (home / "workspace" / "salesdesk.db").is_file()


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="佐藤's home ") as folder, installed(Path(folder)) as program:
        app = App(program, Path(folder))
        work_a_deal(app)
        shake_hands(app)
        assert all(app("consent-request", service) for service in ("google", "microsoft"))
        demo = app("demo", "--no-window", "--language", "ja").strip()
        assert "要対応" in app("--home", demo, "brief")
        print(f"Size: {sum(path.lstat().st_size for path in APP.rglob('*')) / 1e6:.0f} MB")
        if sys.platform == "linux":  # elsewhere it would be the real user's entry
            assert app("settings", "start_at_login=true", "--json")["start_at_login"]
            print(f"To the window: {statistics.median(open_window(app, demo) for _ in range(5)):.2f} s")
    print("The app works.")


if __name__ == "__main__":
    main()
