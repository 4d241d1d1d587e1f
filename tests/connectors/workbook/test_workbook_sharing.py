import errno
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from connectors.workbook import file
from salesdesk.formats import limits, saving
from salesdesk.records.errors import Declined, Unavailable
from tests.connectors.workbook.books import NEW, SHEET_PART, Connected, edited, plain_book, repack
from tests.connectors.workbook.rig import owner_file

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows has other rights and locks")
LOCKS = {
    "excel": ("~$案件 管理.xlsx", owner_file("高橋 健")),
    "libreoffice": (".~lock.案件 管理.xlsx#", "高橋 健,ken,pc7,26.12.2026 10:00,file:///home/ken;".encode()),
}


def lock_file(path, name, content, *, age=0):
    (lock := path.with_name(name)).write_bytes(content)
    os.utime(lock, (time.time() - age,) * 2)
    return lock


def during_the_save(monkeypatch, act):
    """Once, after the new file has been written and before it takes the old one's place."""
    pending, save = [act], file.WorkbookFile.save

    def disturbed(*arguments):
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", lambda _: pending and pending.pop()())
            save(*arguments)

    monkeypatch.setattr(file.WorkbookFile, "save", disturbed)


@pytest.mark.parametrize("program", LOCKS)
def test_an_open_workbook_is_listed_but_all_else_waits(path, refused, program):
    team = Connected(plain_book(path))
    seen, lock = team.deal("更新"), lock_file(path, *LOCKS[program])
    for call in (
        lambda: team.row(seen.id),
        lambda: team.deal("更新"),
        lambda: team.writer.update(team.of, seen, {"金額": "1"}),
        lambda: team.writer.delete(team.of, seen),
        team.create,
    ):
        with refused(Unavailable, "workbook.open_by", saying="高橋 健"):
            call()
    assert len(Connected(path).changes().rows) == 3
    lock.unlink()
    team.create()


def test_a_lock_file_with_no_name_is_named_itself_and_an_old_one_is_passed_over(path, refused):
    team, name = Connected(plain_book(path)), LOCKS["excel"][0]
    lock_file(path, name, b"")
    with refused(Unavailable, "workbook.open", saying=name):
        team.create()
    lock = lock_file(path, name, b"", age=saving.STALE_SECONDS + 60)
    team.create()
    assert lock.exists()


@posix_only
def test_an_old_lock_file_counts_while_a_program_holds_the_workbook(path, refused):
    team = Connected(plain_book(path))
    lock_file(path, *LOCKS["libreoffice"], age=saving.STALE_SECONDS + 60)
    script = "import os, sys; os.lockf(os.open(sys.argv[1], os.O_RDWR), os.F_LOCK, 0); print(); sys.stdin.read()"
    with subprocess.Popen(
        [sys.executable, "-uc", script, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as other:
        other.stdout.readline()
        with refused(Unavailable, "workbook.open_by"):
            team.create()


def test_a_sharing_violation_as_windows_reports_it_means_open(path, refused, monkeypatch):
    team, real_open = Connected(plain_book(path)), Path.open
    violation = PermissionError(errno.EACCES, "The process cannot access the file")
    violation.winerror = 32

    def open_(self, mode="r", *rest, **options):
        if self == path and "+" in mode:
            raise PermissionError(errno.EACCES, "Permission denied")
        return real_open(self, mode, *rest, **options)

    def rename(*_):
        raise violation

    monkeypatch.setattr(Path, "open", open_)
    monkeypatch.setattr(Path, "rename", rename)
    with refused(Unavailable, "workbook.held"):
        team.deal("更新")
    assert len(team.changes().rows) == 3


def test_a_save_by_someone_else_in_the_last_moment_is_kept(path, monkeypatch):
    team = Connected(plain_book(path))

    def save():
        with edited(path) as sheet:
            sheet["D2"] = 1

    during_the_save(monkeypatch, save)
    team.update("更新", 金額="2")
    assert team.column("金額") == ["1", "2", "200000"]


def test_opening_it_in_the_last_moment_stops_the_save(path, refused, monkeypatch):
    team = Connected(plain_book(path))
    during_the_save(monkeypatch, lambda: lock_file(path, *LOCKS["excel"]))
    with refused(Unavailable, "workbook.open_by"):
        team.create()


def test_a_full_disk_leaves_the_file_whole_and_nothing_beside_it(path, refused, monkeypatch):
    team = Connected(plain_book(path))

    def fail():
        raise OSError(errno.ENOSPC, "No space left on device")

    during_the_save(monkeypatch, fail)
    with refused(Unavailable, "workbook.disk_full", saying=path.name):
        team.create()
    assert [each for each in path.parent.iterdir() if each.is_file()] == [path]


def test_two_salesdesks_lose_none_of_each_others_rows(path, monkeypatch):
    teams, replace = [Connected(plain_book(path)), Connected(path)], saving._replace
    # A slow share widens the gap between the last look and the replacing.
    monkeypatch.setattr(saving, "_replace", lambda *paths: (time.sleep(0.03), replace(*paths)))
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda number: teams[number % 2].create(NEW | {"案件名": f"案件{number}"}), range(10)))
    assert len(Connected(path).ids()) == 13


def test_another_salesdesks_turn_is_waited_for_unless_it_has_crashed(path, refused, monkeypatch):
    team, name = Connected(plain_book(path)), "~$salesdesk.案件 管理.xlsx.lock"
    monkeypatch.setattr(file, "TURN_WAIT_SECONDS", 0.1)
    lock_file(path, name, b"")
    with refused(Unavailable, "workbook.busy"):
        team.create()
    lock = lock_file(path, name, b"", age=file.TURN_STALE_SECONDS + 60)
    team.create()
    assert not lock.exists()


@posix_only
def test_a_save_keeps_the_files_rights_and_a_link_to_it_and_is_dated_now(path):
    plain_book(path).chmod(0o664)
    os.utime(path, (0, 0))
    (link := path.with_name("link.xlsx")).symlink_to(path)
    Connected(link).create()
    assert (path.stat().st_mode & 0o777, link.is_symlink(), len(Connected(path).ids())) == (0o664, True, 4)
    assert path.stat().st_mtime > time.time() - 60


def test_a_read_only_file_is_read_and_not_replaced(path, refused):
    plain_book(path).chmod(0o444)
    team = Connected(path)
    with refused(Declined, "workbook.read_only"):
        team.update("更新", 金額="1")


@pytest.mark.parametrize(
    ("spoil", "key"),
    [
        (Path.unlink, "missing"),
        (lambda path: path.write_bytes(b""), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-200]), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:900] + bytes(900) + path.read_bytes()[1800:]), "damaged"),
        (lambda path: repack(path, {SHEET_PART: "<worksheet><sheetData>"}), "damaged"),
        (lambda path: path.write_bytes(b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le")), "encrypted"),
    ],
)
def test_a_file_that_cannot_be_read_never_looks_empty(path, refused, spoil, key):
    team = Connected(plain_book(path))
    page = team.changes()
    spoil(path)
    for call in (lambda: team.changes(page.cursor), team.crm.schema, lambda: team.row(page.rows[0].id), team.create):
        with refused(Unavailable, f"workbook.{key}", saying=path.name):
            call()
    plain_book(path)
    assert team.changes(page.cursor).gone == ()


def test_an_unchanged_file_is_not_read_again_and_a_changed_one_is(path, monkeypatch):
    monkeypatch.setattr(file, "_CLOCK_STEP_SECONDS", 0)
    team, reads, read = Connected(plain_book(path)), [], limits.read_bytes
    cursor = team.changes().cursor
    monkeypatch.setattr(limits, "read_bytes", lambda path: reads.append(path) or read(path))
    assert (team.changes(cursor).rows, reads) == ((), [])
    with edited(path) as sheet:
        sheet["D2"] = 1
    assert len(team.changes(cursor).rows) == 1
