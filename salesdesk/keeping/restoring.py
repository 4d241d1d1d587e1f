"""Puts a backup in the workspace's place. It is unpacked, checked and made ready aside, and only then swapped in."""

import os
import sqlite3
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from salesdesk.home import KEPT_TODAY
from salesdesk.keeping import archive, backups, forgotten
from salesdesk.keeping.relocation import relocate
from salesdesk.records.base import note
from salesdesk.records.errors import Problem
from salesdesk.store import Store, condition, presence
from salesdesk.store.database import FILE_NAME, FORMAT, Database
from salesdesk.store.privacy import OWN_FOLDERS, make_folder, tighten
from salesdesk.store.runs import Runs

# The database leaves first and arrives last, so that a crash between leaves nothing that passes for a workspace.
_REPLACED = (FILE_NAME, *(f"{FILE_NAME}-{each}" for each in ("wal", "shm", "journal")), *OWN_FOLDERS)


class Restored(NamedTuple):
    made_at: datetime
    replaced: Path | None  # a backup of what was there, or a folder of its files if it was damaged
    dropped: int  # the person's requests that were still waiting
    moved: bool  # the backup was made in another folder, whose secrets are not this one's


def restore(home: Path, file: Path, *, now: datetime) -> Restored:
    """Raises `Problem`, with the workspace as it was. The caller must not have it open.

    Whoever the workspace has forgotten is removed from the restored one by its first run.
    """
    if condition.stored_format(home / FILE_NAME) > FORMAT:
        raise Problem("workspace.newer")
    archive.verify(file)
    home.mkdir(0o700, parents=True, exist_ok=True)
    with backups.scratch_folder(home) as staged:
        manifest = archive.verify(file, into=staged)
        dropped = _make_ready(staged, file, manifest, home)
        with presence.alone(home):
            _keep_forgotten(home, staged, now)
            (home / KEPT_TODAY).unlink(missing_ok=True)
            replaced = _swap(home, staged, now)
    tighten(home)
    return Restored(manifest.made_at, replaced, dropped, os.path.realpath(home) not in manifest.homes)


def _make_ready(staged: Path, file: Path, manifest: archive.Manifest, home: Path) -> int:
    if (found := condition.stored_format(staged / FILE_NAME)) > FORMAT:
        raise Problem("backup.newer", file=str(file))
    with closing(condition.connect(staged / FILE_NAME)) as unpacked:
        if not found or condition.first_fault(unpacked):
            raise Problem("backup.broken", file=str(file))
    with closing(Database(staged)) as db:  # which upgrades an older one
        dropped = _drop_requests(Runs(db))
    with closing(condition.connect(staged / FILE_NAME)) as unpacked:
        unpacked.execute("PRAGMA secure_delete = ON")
        relocate(unpacked, manifest.homes, home)
    make_folder(staged / "inbox")
    return dropped


def _drop_requests(runs: Runs) -> int:
    """They were most likely done after the backup, and perhaps overruled since.

    The rest of the queue stays. A write that was under way is looked for at its target, as after a crash.
    """
    requests = [run for run in runs.open_requests() if run.id != forgotten.RUN]
    for run in requests:
        runs.save(run.model_copy(update={"state": "failed", "problem": note("backup.not_repeated")}))
    return len(requests)


def _keep_forgotten(home: Path, staged: Path, now: datetime) -> None:
    if digests := forgotten.digests_in(home):
        with closing((restored := Store(staged)).db):
            forgotten.carry_over(digests, restored, now=now)


def _swap(home: Path, staged: Path, now: datetime) -> Path | None:
    kept = _back_up_present(home, now)
    aside = backups.own_name(home, "replaced", now)
    make_folder(aside)
    moves = [(home / name, aside / name) for name in _REPLACED if os.path.lexists(home / name)]
    moves += [(staged / name, home / name) for name in reversed(_REPLACED) if (staged / name).exists()]
    done = []
    try:
        for source, target in moves:
            source.rename(target)
            done.append((source, target))
    except BaseException:  # as when Word has one of the documents open
        for source, target in reversed(done):
            target.rename(source)
        aside.rmdir()
        raise
    if (not kept or kept.left_out) and any(aside.iterdir()):
        return kept.file if kept else aside
    with suppress(OSError):
        backups.remove(aside)
    return kept.file if kept else None


def _back_up_present(home: Path, now: datetime) -> backups.Backup | None:
    if not condition.stored_format(home / FILE_NAME):
        return None
    try:
        return backups.write(home, backups.own_name(home, "before-restore", now, ".zip"), now=now)
    except (Problem, sqlite3.DatabaseError):
        return None
