"""A workspace with a person's files beside it, the commands that the fault tests break, and what those leave behind."""

import json
import re
import shutil
import sqlite3
import tarfile
import zipfile
from collections import Counter
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from salesdesk.keeping.archive import verify
from tests.faults.program import Command
from tests.formats.office.files import paragraph, word_file
from tests.office import CONTACTS, DEALS, START, WEBB, Office

SCENES = ("add", "run", "ask", "undo", "backup", "upgrade")
RELEASED = Path(__file__).parents[1] / "cli" / "released" / "format-1.tar.xz"
_LETTERS = (
    ("社内で承認が下りました。ご提示の450万円（税別）でお願いします。契約書案を送っていただけますでしょうか。", {}),
    ("See you on January 26 at 2pm for the demo.", {"sender": WEBB}),
    ("We will sign the order on March 12. Could you send the security questionnaire?", {"sender": WEBB}),
)
_OLD_MAILS = 230  # enough to be parsed in worker processes
_UNFINISHED = re.compile(r"^~|\.tmp$|\.partial")
_TABLES = {
    "sources": "SELECT id FROM sources WHERE kind != 'instruction'",
    "searchable": "SELECT count(*) FROM search",
    "records": "SELECT id, body FROM records",
    "changes": "SELECT kind, place, status, made_by FROM changes WHERE status != 'failed'",
    "writes": "SELECT action, record, record_id, field FROM ledger JOIN outcomes ON entry = ledger.number "
    "WHERE outcome = 'succeeded'",
    "unfinished runs": "SELECT body FROM runs WHERE state != 'done' AND due_at <= :now OR body ->> 'attempts'",
    "unsettled": "SELECT entry FROM unsettled",
    "format": "SELECT * FROM pragma_user_version",
    "tables": "SELECT sql FROM sqlite_master",
}


class Site:
    """The workspace remembers where files lie, so each scene is put back in the same place."""

    def __init__(self, place, store_room):
        self.place, self.store_room, self.home = place, store_room, place / "home"
        self.now = START + timedelta(hours=2)
        self.environment = {"SALESDESK_HOME": str(self.home), "SALESDESK_NOW": self.now.isoformat(), "LANGUAGE": "en"}
        self.paper = place / "papers" / "提案書.docx"
        self.words, self.seconds, self.unbroken = {}, {}, {}

    async def rehearse(self):
        """Plays each scene unbroken, keeping how things stood before it and after it."""
        with closing(Office(self.place)) as office:
            office.sign_up()
            await office.import_text(DEALS)
            await office.import_text(CONTACTS)
            old = [
                office.mail(f"資料{n}を拝見しました。", date=START - timedelta(days=n + 1)) for n in range(_OLD_MAILS)
            ]
            mbox = office.write("old.mbox", b"".join(b"From - Mon Jan 4 09:00:00 2027\n" + _taken(p) for p in old))
            office.wait(hours=1)
            letters = [office.mail(body, **headers) for body, headers in _LETTERS]
            lines = ("株式会社北斗精機 御中 ご提案書", "費用は480万円（税別）です。")
            office.write("papers/提案書.docx", word_file(*map(paragraph, lines)))
            deal = office.deal.id
        self._play("add", "add", mbox, *letters)
        self.put_back("add")
        self.command("add", *letters).succeed()
        self._play("run", "run", "--once")
        self.command("add", self.paper).succeed()
        self.command("run", "--once").succeed()
        asked = ("ask", "420万円に変更して", "--on", f"{self.paper}#480万円", "--deal", deal, "--json")
        run = json.loads(self._play("ask", *asked).said)["run"]
        self._play("undo", "undo", run)
        self._play("backup", "backup", self.place / "papers" / "backup.zip")
        shutil.rmtree(self.home)
        with tarfile.open(RELEASED) as tar:
            tar.extraction_filter = getattr(tarfile, "data_filter", None)  # from Python 3.11.4
            tar.extractall(self.home)
        self._play("upgrade", "deals")
        return self

    def command(self, *words):
        return Command(self, *words)

    def put_back(self, scene):
        for each in self.place.iterdir():
            shutil.rmtree(each) if each.is_dir() else each.unlink()
        shutil.copytree(self.store_room / scene, self.place, dirs_exist_ok=True)
        self._requests_before = self._requests()

    def start(self, scene):
        """As a person would: a request that salesdesk has taken is not made again."""
        was_taken = scene in ("ask", "undo") and self._requests() > self._requests_before
        return self.command(*self.words["run" if was_taken else scene])

    def state(self):
        with closing(sqlite3.connect(self.home / "salesdesk.db")) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            now = {"now": self.now.timestamp()}
            state = {name: Counter(db.execute(sql, now)) for name, sql in _TABLES.items()}
        files = [path for path in self.place.rglob("*") if path.parent.name != ".open"]
        state["unfinished files"] = [path.name for path in files if _UNFINISHED.search(path.name)]
        state["drafts"] = {path.name: path.read_bytes() for path in self.home.glob("drafts/*")}
        state["documents"] = {path.name: _words_of(path) for path in files if path.suffix == ".docx"}
        state["backups"] = {path.name: sorted(verify(path).files) for path in files if path.suffix == ".zip"}
        state["older formats"] = {path.name: _rows_of(path) for path in self.home.glob("*.format-?.db")}
        return state

    def _play(self, scene, *words):
        shutil.copytree(self.place, self.store_room / scene)
        command = self.command(*words)
        self.words[scene], self.seconds[scene], self.unbroken[scene] = words, command.seconds_of_work(), self.state()
        return command

    def _requests(self):
        with closing(sqlite3.connect(f"{(self.home / 'salesdesk.db').as_uri()}?mode=ro", uri=True)) as db:
            return db.execute("SELECT count(*) FROM runs WHERE priority = 0").fetchone()[0]


def _taken(path):
    data = path.read_bytes()
    path.unlink()
    return data + b"\n"


def _words_of(document):
    with zipfile.ZipFile(document) as parts:
        return re.sub("<[^>]*>", "", parts.read("word/document.xml").decode())


def _rows_of(database):
    with closing(sqlite3.connect(f"{database.as_uri()}?immutable=1", uri=True)) as db:
        return db.execute("SELECT (SELECT count(*) FROM sources), * FROM pragma_integrity_check").fetchall()
