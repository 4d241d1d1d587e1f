"""Writing a backup, and those that the workspace keeps of itself. All of it blocks, and may run on any thread."""

import os
import shutil
import sqlite3
import time
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from filelock import FileLock

from salesdesk.formats.saving import clear_drafts, draft_of, followed, refusal
from salesdesk.keeping import archive
from salesdesk.keeping.archive import MANIFEST, Manifest
from salesdesk.keeping.relocation import spellings_of
from salesdesk.records.base import Note, note, storable
from salesdesk.records.errors import Damaged, Problem
from salesdesk.store import condition
from salesdesk.store.database import FILE_NAME
from salesdesk.store.presence import Presence
from salesdesk.store.privacy import BACKUPS, OWN_FOLDERS, keep_private, make_folder

KEPT = 7  # daily backups
_DAY = timedelta(days=1)
_TRIES = 3  # the last of them makes the worker wait
_LEFT_OVER_SECONDS = 86_400
_SCRATCH = "~backup-"
_OF_FILES = "record IN ('draft', 'document')"
_STATE_OF_FILES = (
    f"SELECT max(number) FROM ledger WHERE {_OF_FILES}",
    f"SELECT max(outcomes.number) FROM outcomes JOIN ledger ON entry = ledger.number WHERE {_OF_FILES}",
    "SELECT * FROM playbook_pages",
)


class Backup(NamedTuple):
    file: Path
    made_at: datetime
    files: int
    left_out: tuple[str, ...] = ()  # links, and names that could not be restored


def back_up(home: Path, file: Path, *, now: datetime) -> Backup:
    """The file appears whole and verified or not at all, and replaces only another backup. Raises `Problem`."""
    file = followed(file.absolute())
    check_outside(file, home)
    if file.exists() and not _may_replace(file, home):
        raise Problem("backup.in_the_way", file=str(file))
    with closing(Presence(home)), FileLock(home / "salesdesk.backup-lock", mode=0o600):
        _clear_left_overs(home, file)
        return write(home, file, now=now)


def check_outside(path: Path, home: Path) -> None:
    """Raises `Problem` for a place in the workspace's own folders, where a copy would be read or backed up in turn."""
    if any(path.resolve().is_relative_to(home.resolve() / folder) for folder in OWN_FOLDERS):
        raise Problem("backup.inside", file=str(path))


def write(home: Path, file: Path, *, now: datetime) -> Backup:
    """For whoever has seen to it that no restore can start."""
    draft = draft_of(file)
    try:
        file.parent.mkdir(0o700, parents=True, exist_ok=True)
        draft.touch(0o600, exist_ok=False)
        with suppress(OSError):  # a USB stick has no rights to set
            keep_private(draft)
        for tries_left in reversed(range(_TRIES)):
            with nullcontext() if tries_left else FileLock(home / "worker.lock", mode=0o600):
                is_of_one_moment, left_out = _pack(home, draft, now)
            if is_of_one_moment:
                break
        manifest = archive.verify(draft)
        draft.replace(file)
    except OSError as error:
        why = refusal(file if error.filename in (None, str(draft)) else Path(error.filename), error)
        raise Problem.saying(why) from error
    finally:
        with suppress(OSError):
            draft.unlink()
    return Backup(file, now, len(manifest.files), left_out)


def back_up_daily(home: Path, *, now: datetime) -> Backup | None:
    """If one is due. The oldest goes only once the new one is verified, so damage never displaces a good one."""
    made = {path: at for path in (home / BACKUPS).glob("daily-*.zip") if (at := _named_time(path))}
    # After a restore one is due at once, or the way back would lead to the state that the person has just left.
    restored = max((at for at, path in dated_backups(home) if path not in made and at <= now), default=None)
    if any(abs(now - at) < _DAY and not (restored and at < restored) for at in made.values()):
        return None
    backup = back_up(home, own_name(home, "daily", now, ".zip"), now=now)
    for path in sorted(made, key=made.__getitem__, reverse=True)[KEPT - 1 :]:
        path.unlink(missing_ok=True)
    return backup


def own_name(home: Path, kind: str, now: datetime, suffix: str = "") -> Path:
    while (path := home / BACKUPS / f"{kind}-{now.astimezone(UTC):%Y%m%dT%H%M%SZ}{suffix}").exists():
        now += timedelta(seconds=1)
    return path


def own_copies(home: Path) -> list[Path]:
    """Every file or folder in which the workspace keeps an earlier state of itself."""
    return sorted([*(home / BACKUPS).glob("*"), *home.glob("salesdesk.format-*.db")])


def dated_backups(home: Path) -> list[tuple[datetime, Path]]:
    """Newest first, and not verified."""
    return sorted(((at, path) for path in (home / BACKUPS).glob("*.zip") if (at := _named_time(path))), reverse=True)


def newest_good(home: Path) -> Backup | None:
    for _, path in dated_backups(home):
        with suppress(Problem, OSError):
            manifest = archive.verify(path)
            return Backup(path, manifest.made_at, len(manifest.files))
    return None


def way_back(home: Path, cause: str) -> Note:
    """What to tell of a damaged workspace."""
    values = {"file": str(home / FILE_NAME), "cause": cause}
    if backup := newest_good(home):
        return note("backup.damaged", **values, backup=str(backup.file), day=backup.made_at.date().isoformat())
    return note("backup.damaged_without", **values)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def scratch_folder(home: Path, prefix: str = "~") -> Iterator[Path]:
    make_folder(home / BACKUPS)
    with TemporaryDirectory(prefix=prefix, dir=home / BACKUPS, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def _clear_left_overs(home: Path, file: Path) -> None:
    """Of killed backups, for whoever holds their lock. What a restore is unpacking lies there too, and gets a day."""
    clear_drafts(file)
    for path in (home / BACKUPS).glob("~*"):
        with suppress(OSError):
            if path.name.startswith((_SCRATCH, "~$")) or time.time() - path.stat().st_mtime > _LEFT_OVER_SECONDS:
                remove(path)


def _pack(home: Path, draft: Path, now: datetime) -> tuple[bool, tuple[str, ...]]:
    """Says whether the worker left the files alone meanwhile, and which are left out."""
    files, left_out = {}, []
    with (
        closing(condition.connect(home / FILE_NAME)) as live,
        scratch_folder(home, _SCRATCH) as scratch,
        draft.open("wb") as out,
    ):
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
            before = _state_of_files(live)
            for path in _own_files(home):
                name = storable(path.relative_to(home).as_posix())
                if path.is_symlink() or not archive.is_safe(name) or not (home / name).is_file():
                    left_out.append(name)
                    continue
                with suppress(FileNotFoundError):
                    files[name] = archive.add(packed, path, name)
            with closing(sqlite3.connect(scratch / FILE_NAME)) as copy:
                live.backup(copy)
                if fault := condition.first_fault(copy):
                    raise Damaged(home / FILE_NAME, fault)
                after, (format_,) = _state_of_files(copy), copy.execute("PRAGMA user_version").fetchone()
            files[FILE_NAME] = archive.add(packed, scratch / FILE_NAME, FILE_NAME)
            manifest = Manifest(product="salesdesk", format=format_, made_at=now, homes=spellings_of(home), files=files)
            packed.writestr(MANIFEST, manifest.model_dump_json())
        out.flush()
        os.fsync(out.fileno())
    return before == after, tuple(left_out)


def _state_of_files(db: sqlite3.Connection) -> list[object]:
    has_pages = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'playbook_pages'").fetchone()
    return [db.execute(sql).fetchall() for sql in _STATE_OF_FILES] if has_pages else []


def _own_files(home: Path) -> Iterator[Path]:
    for top in OWN_FOLDERS:
        for folder, folders, names in os.walk(home / top):
            yield from filter(Path.is_symlink, (Path(folder, name) for name in folders))
            yield from (Path(folder, name) for name in sorted(names) if not name.startswith(("~$", ".~lock.")))


def _may_replace(file: Path, home: Path) -> bool:
    if not file.is_file() or (file.name.startswith(FILE_NAME) and file.parent.samefile(home)):
        return False
    try:
        return not file.stat().st_size or bool(archive.read_manifest(file))
    except Problem:
        return False


def _named_time(path: Path) -> datetime | None:
    try:
        return datetime.strptime(path.stem.rpartition("-")[2], "%Y%m%dT%H%M%S%z")
    except ValueError:
        return None
