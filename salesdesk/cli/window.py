"""Opens the window, which makes way for a restore. It needs no parser, so that a plain start waits for none."""

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from salesdesk.app import chosen_clock, log_to, open_desk, system_language, system_zone
from salesdesk.home import chosen_home
from salesdesk.records.errors import Damaged, Problem
from salesdesk.store.condition import is_damage
from salesdesk.store.room import DISK_FULL, is_full
from salesdesk.words import Words

if TYPE_CHECKING:
    from salesdesk.keeping.restoring import Restored
    from ui.window import Window


def open_window(home: Path, *, hidden: bool = False, early: "Window | None" = None) -> None:
    """Until the person quits. It closes for a restore and opens again, and offers one if the workspace is damaged.

    `early` is the window, if it is in sight already.
    """
    from ui.start import offer_restore, run_window

    wanted: Path | None = None
    while True:
        restored, failure = None, None
        try:
            restored = restore_from(home, wanted) if wanted else None
        except Problem as problem:
            failure = problem.note
        try:
            with telling_damage(home), closing(open_desk(home)) as desk:
                desk.models.check_chosen()
                log_to(home)
                desk.safety.will_reopen = True
                news = told_of(restored, desk.words) if restored else [desk.words.note(failure)] if failure else []
                status = run_window(desk, default_zone=system_zone(), hidden=hidden, news="\n".join(news), early=early)
                if not desk.safety.must_close:
                    sys.exit(status)
                wanted, hidden, early = desk.safety.to_restore, False, None
        except Problem as problem:
            from salesdesk.cli.session import warn

            words, early = Words(system_language()), None
            text = "\n\n".join(words.note(each) for each in (failure, problem.note) if each)
            is_damaged = problem.note.key.startswith("backup.damaged")
            if not (is_damaged or problem.note.key in ("workspace.newer", DISK_FULL.key)):
                raise
            warn(text)
            newest = str(problem.note.values.get("backup", ""))
            if not (wanted := offer_restore(text, words, newest=newest, restorable=is_damaged)):
                raise SystemExit(1) from problem


@contextmanager
def telling_damage(home: Path | None = None) -> Iterator[None]:
    """Damage, wherever it is met, becomes a `Problem` that names the newest good backup. A full disk is named too."""
    try:
        yield
    except (Damaged, sqlite3.DatabaseError, OSError) as error:
        from salesdesk.keeping.backups import way_back

        if is_full(error):
            raise Problem(DISK_FULL.key) from error
        if not isinstance(error, Damaged) and not is_damage(error):
            raise
        why = way_back(home or chosen_home(), getattr(error, "cause", str(error)))
        raise Problem.saying(why) from error


def restore_from(home: Path, file: Path) -> "Restored":
    from salesdesk.keeping.restoring import restore

    try:
        return restore(home, file, now=chosen_clock()())
    except OSError as error:
        cause = error.strerror or str(error)
        raise Problem("workspace.file_error", file=str(error.filename or home), cause=cause) from error


def told_of(restored: "Restored", words: Words) -> list[str]:
    lines = [words("backup.restored", day=words.day(restored.made_at.astimezone().date()))]
    lines += [words("backup.kept", file=restored.replaced)] if restored.replaced else []
    lines += [words("backup.dropped", count=restored.dropped)] if restored.dropped else []
    return lines + ([words("backup.moved")] if restored.moved else [])
