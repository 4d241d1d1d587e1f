import asyncio
import hashlib
import json
import os
import shutil
import sqlite3
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from salesdesk.keeping import archive, backups
from salesdesk.keeping.restoring import restore
from salesdesk.records.changes import Status
from salesdesk.records.errors import Damaged, Problem
from salesdesk.records.proposals import Kind, Place
from salesdesk.records.work import Edit
from salesdesk.store import presence
from salesdesk.store.database import FORMAT
from tests.office import Office


def bytes_of(home):
    return {path: path.is_file() and path.read_bytes() for path in home.rglob("*")}


def repacked(file, change):
    with zipfile.ZipFile(file) as packed:
        members = {name: packed.read(name) for name in packed.namelist()}
    manifest = json.loads(members[archive.MANIFEST])
    change(members, manifest)
    with zipfile.ZipFile(file, "w") as packed:
        for name, data in (members | {archive.MANIFEST: json.dumps(manifest)}).items():
            packed.writestr(name, data)


def adding(name):
    def change(members, manifest):
        members[name] = b"x"
        manifest["files"][name] = {"size": 1, "sha256": hashlib.sha256(b"x").hexdigest(), "changed_ns": 0}

    return change


async def test_a_restore_brings_back_records_and_files_and_keeps_what_it_replaces(office, tmp_path):
    change = await office.say("amount: 4200000")
    office.desk.models.instruct("person", "敬語で")
    office.write("home/pages/cached.pdf", "a cache")
    made = await office.desk.safety.back_up(tmp_path / "控え.zip")
    with zipfile.ZipFile(made.file) as packed:
        assert {name.split("/")[0] for name in packed.namelist()} <= {
            archive.MANIFEST,
            "salesdesk.db",
            "prompts",
            "playbook",
            "drafts",
        }
    backups.back_up_daily(office.home, now=office.now)
    await office.edit(amount=1)
    office.desk.models.instruct("person", "later")
    office.close()
    restored = restore(office.home, made.file, now=office.now)
    office.restart()
    assert (office.deal.amount, office.desk.models.instructions("person")) == (4_200_000, "敬語で")
    assert backups.back_up_daily(office.home, now=office.now)
    assert not backups.back_up_daily(office.home, now=office.now)
    await office.desk.changes.undo(change.id)
    assert office.deal.amount == 4_800_000
    office.close()
    restore(office.home, restored.replaced, now=office.now)
    office.restart()
    assert (office.deal.amount, office.desk.models.instructions("person")) == (1, "later")


def test_documents_follow_a_workspace_to_another_folder_and_can_be_undone_there(salesdesk, tmp_path, monkeypatch):
    old = salesdesk("report", "handover", "--deal", salesdesk.deal, "--json")
    salesdesk("backup", tmp_path / "b.zip")
    monkeypatch.setenv("SALESDESK_HOME", str(home := tmp_path / "新しい PC #2"))
    assert salesdesk("restore", tmp_path / "b.zip", "--json")["replaced"] is None
    new = home / Path(old["path"]).relative_to(tmp_path / "home")
    assert new.read_bytes() == Path(old["path"]).read_bytes()
    with closing(sqlite3.connect(home / "salesdesk.db")) as db:
        assert str(tmp_path / "home") not in "".join(db.iterdump())
        with pytest.raises(sqlite3.IntegrityError, match="appended"):
            db.execute("DELETE FROM ledger")
    salesdesk("undo", old["changes"][0])
    assert (new.exists(), Path(old["path"]).exists()) == (False, True)
    salesdesk("redo", old["changes"][0])
    assert salesdesk("report", "handover", "--deal", salesdesk.deal, "--json")["path"] == str(new)


async def test_a_bad_file_is_refused_with_the_workspace_untouched(office, tmp_path):
    good = (await office.desk.safety.back_up(tmp_path / "good.zip")).file
    office.close()
    before, bad = bytes_of(office.home), tmp_path / "bad.zip"
    unsafe = ("../out", "drafts/../../out", str(tmp_path / "out"), "drafts\\..\\out", "worker.lock", "drafts")
    spoilings = [
        ("foreign", lambda: bad.write_text("Deal,Company", encoding="utf-8")),
        ("foreign", lambda: repacked(bad, lambda _, manifest: manifest.clear())),
        ("broken", lambda: bad.write_bytes(good.read_bytes()[:-200])),
        ("broken", lambda: repacked(bad, lambda files, _: files.update({"salesdesk.db": files["salesdesk.db"][::-1]}))),
        ("broken", lambda: repacked(bad, adding("salesdesk.db"))),
        ("newer", lambda: repacked(bad, lambda _, manifest: manifest.update(format=FORMAT + 1))),
        *(("unsafe", lambda name=name: repacked(bad, adding(name))) for name in unsafe),
    ]
    for why, spoil in spoilings:
        shutil.copy(good, bad)
        spoil()
        with pytest.raises(Problem, match=f"backup.{why}"):
            restore(office.home, bad, now=office.now)
        assert bytes_of(office.home) == before
    assert not (tmp_path / "out").exists()


async def test_a_backup_replaces_only_a_backup_and_one_that_fails_leaves_nothing(office, tmp_path, monkeypatch):
    for other in (office.write("out/proposal.docx", "mine"), office.home / "salesdesk.db"):
        with pytest.raises(Problem, match="in_the_way"):
            await office.desk.safety.back_up(other)
    await office.desk.safety.back_up(file := tmp_path / "out" / "b.zip")
    before = bytes_of(file.parent)

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(Problem, match="disk_full"):
        await office.desk.safety.back_up(file)
    assert bytes_of(file.parent) == before


async def test_a_running_worker_makes_way_and_one_that_stays_stops_the_restore(office, tmp_path, monkeypatch):
    file = (await office.desk.safety.back_up(tmp_path / "b.zip")).file
    await office.edit(amount=1)
    with monkeypatch.context() as patch, pytest.raises(Problem, match="in_use"):
        patch.setattr(presence, "LEAVING_SECONDS", 0.05)
        restore(office.home, file, now=office.now)
    assert office.deal.amount == 1
    restoring = asyncio.ensure_future(asyncio.to_thread(restore, office.home, file, now=office.now))
    await office.desk.safety.watch_until_restore()
    office.restart()
    assert office.deal.amount == 4_800_000
    await restoring


async def test_a_request_that_was_waiting_is_not_repeated(office, tmp_path):
    office.desk._context.worker.queue(Edit(values=((Place(record=Kind.DEAL, id=office.deal.id, field="amount"), "7"),)))
    file = (await office.desk.safety.back_up(tmp_path / "b.zip")).file
    assert restore(tmp_path / "other" / "home", file, now=office.now).dropped == 1
    with closing(other := Office(tmp_path / "other")):
        await other.desk.run_once()
        assert other.deal.amount == 4_800_000
        assert not other.store.changes.having(Status.WRITING, Status.UNKNOWN)


async def test_one_backup_a_day_is_made_and_damage_displaces_none(office):
    for _ in range(2 * backups.KEPT + 4):
        office.wait(hours=12)
        backups.back_up_daily(office.home, now=office.now)
    kept = backups.own_copies(office.home)
    assert len(kept) == backups.KEPT
    office.close()
    spoil_a_page(office.home / "salesdesk.db")
    office.wait(days=1)
    with pytest.raises(Damaged):
        backups.back_up_daily(office.home, now=office.now)
    assert backups.own_copies(office.home) == kept
    kept[-1].write_bytes(kept[-1].read_bytes()[:-100])
    assert backups.newest_good(office.home).file == kept[-2]


def spoil_a_page(file):
    with closing(sqlite3.connect(file)) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'records'").fetchone()
    with file.open("r+b") as data:
        data.seek((page - 1) * 4096)
        data.write(b"\xff" * 4096)


def test_damage_is_reported_with_a_way_back_that_works(salesdesk, tmp_path):
    salesdesk("run", "--once")
    deals, file = salesdesk("deals", "--json"), tmp_path / "home" / "salesdesk.db"
    (daily,) = backups.own_copies(file.parent)
    for spoil in (
        lambda file: file.write_bytes(b"x" * 100 + file.read_bytes()[100:]),
        lambda file: os.truncate(file, 20_000),
        lambda file: os.truncate(file, 0),
        spoil_a_page,
    ):
        spoil(file)
        damaged = file.read_bytes()
        for command in (["deals"], ["doctor"], ["add", salesdesk.office.mail("ご連絡です。")]):
            assert f'salesdesk restore "{daily}"' in salesdesk(*command, code=1).err
        assert Path(salesdesk("restore", daily, "--json")["replaced"], file.name).read_bytes() == damaged
        assert salesdesk("deals", "--json") == deals


@pytest.mark.parametrize("crashed", [False, True])
def test_a_newer_workspace_is_refused_untouched(salesdesk, tmp_path, monkeypatch, crashed):
    salesdesk("backup", tmp_path / "b.zip")
    with closing(sqlite3.connect(tmp_path / "home" / "salesdesk.db")) as db:
        db.execute(f"PRAGMA user_version = {FORMAT + 1}")
        home = shutil.copytree(tmp_path / "home", tmp_path / "crashed") if crashed else tmp_path / "home"
    monkeypatch.setenv("SALESDESK_HOME", str(home))
    before = bytes_of(home)
    for command in (["deals"], ["doctor"], ["run", "--once"], ["restore", tmp_path / "b.zip"]):
        assert "newer salesdesk" in salesdesk(*command, code=1).err
    assert bytes_of(home) == before


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has access lists, not modes")
def test_all_is_the_owners_alone_and_a_loose_workspace_is_tightened(salesdesk, tmp_path):
    salesdesk.receive("お見積りの内訳を送っていただけますか。")
    salesdesk("report", "daily")
    salesdesk("backup", tmp_path / "b.zip")
    ours = [home := tmp_path / "home", *home.rglob("*")]
    assert not [path for path in (*ours, tmp_path / "b.zip") if path.stat().st_mode & 0o077]
    (foreign := home / "notes.txt").touch()
    for path in (*ours, foreign):
        path.chmod(0o755)
    salesdesk("deals")
    assert [path for path in (*ours, foreign) if path.exists() and path.stat().st_mode & 0o077] == [foreign]


def test_a_restore_says_who_is_forgotten_again_or_that_it_cannot_tell(salesdesk, tmp_path, monkeypatch):
    salesdesk("backup", tmp_path / "b.zip")
    salesdesk("forget", "Dana Webb", "--yes")
    said = salesdesk("restore", tmp_path / "b.zip")
    assert ("is forgotten again" in said.out, said.err) == (True, "")
    assert [each["name"] for each in salesdesk("contacts", "--json")] == ["田中 一郎"]
    monkeypatch.setenv("SALESDESK_HOME", str(tmp_path / "new"))
    assert "brings them back" in salesdesk("restore", tmp_path / "b.zip").err
