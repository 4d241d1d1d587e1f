"""Scratch folders, and a book's cases as the files that a person would hand to salesdesk."""

import csv
import os
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date, tzinfo
from pathlib import Path

from filelock import FileLock

from salesdesk.evaluation.cases import Case, CaseMail

SCRATCH = ".scratch"


@contextmanager
def scratch_folder(home: Path) -> Iterator[Path]:
    """Inside the workspace, since cases may hold customers' text. It also clears what a killed process has left."""
    (root := home / SCRATCH).mkdir(mode=0o700, exist_ok=True)
    for left in root.glob("*.lock"):
        with suppress(OSError), _holding(left.with_suffix("")):  # one that is in use times out
            pass
    with _holding(root / uuid.uuid4().hex[:12]) as folder:
        folder.mkdir()
        yield folder


@contextmanager
def _holding(folder: Path) -> Iterator[Path]:
    lock = FileLock(marker := folder.with_suffix(".lock"))
    lock.acquire(blocking=False)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        lock.release()
        with suppress(OSError):
            # Windows keeps a file that is open elsewhere; the marker then has it cleared the next time.
            if folder.exists():
                marker.touch()
            else:
                marker.unlink()


def arrivals(cases: Sequence[Case], folder: Path, zone: tzinfo) -> Iterator[tuple[date, Path]]:
    """Each message as a file in its case's folder, with the day on which it arrives."""
    for thread, case in enumerate(cases):
        (place := folder / f"{thread:03}").mkdir(exist_ok=True)
        for number, item in enumerate(case.messages):
            if isinstance(item, CaseMail):
                (path := place / f"{number}.eml").write_bytes(item.as_eml(thread, number))
            else:
                (path := place / item.file).write_bytes(item.text.encode())
            os.utime(path, (item.date.timestamp(), item.date.timestamp()))
            yield item.arrives or item.date.astimezone(zone).date(), path


def case_number(message: Path) -> int:
    return int(message.parent.name)


def exports(cases: Sequence[Case], folder: Path) -> Iterator[Path]:
    deals = ((case.company, deal) for case in cases for deal in case.deals)
    sheets: dict[str, list[Sequence[object]]] = {
        "deals.csv": [
            ("Company", "Deal", "Stage", "Amount", "Currency", "Close Date"),
            *((company, d.name, d.stage, d.amount, d.currency, d.close_date) for company, d in deals),
        ],
        "contacts.csv": [
            ("Company", "Name", "Email"),
            *((case.company, each.name, each.email) for case in cases for each in case.contacts),
        ],
    }
    for name, rows in sheets.items():
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
        yield folder / name
