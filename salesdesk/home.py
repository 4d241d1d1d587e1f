"""What a start needs before the desk is loaded: where the workspace is, the time, and the kept Today."""

import json
import os
from contextlib import suppress
from datetime import datetime
from pathlib import Path

KEPT_TODAY = "today.json"


def chosen_home() -> Path:
    from platformdirs import user_data_path

    return (
        Path(os.environ.get("SALESDESK_HOME") or user_data_path("salesdesk", appauthor=False)).expanduser().absolute()
    )


def pinned_time() -> datetime | None:
    """`SALESDESK_NOW`. Raises `ValueError` if that is no time with a zone."""
    if not (pinned := os.environ.get("SALESDESK_NOW")):
        return None
    now = datetime.fromisoformat(pinned)
    if now.tzinfo is None or not 1970 < now.year < 3000:
        raise ValueError(pinned)
    return now


def keep_today(home: Path, kept: object) -> None:
    """Where it cannot be written, the next start does without."""
    with suppress(OSError):
        (home / KEPT_TODAY).touch(0o600)
        (home / KEPT_TODAY).write_text(json.dumps(kept), encoding="ascii")


def take_today(home: Path) -> object:
    """It is given once, so that it is never older than the last time that the window was open."""
    try:
        data = (home / KEPT_TODAY).read_bytes()
        (home / KEPT_TODAY).unlink()
        return json.loads(data)
    except (OSError, ValueError):
        return None
