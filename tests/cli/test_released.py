"""A workspace of each released format opens whole, and answers as that release did.

Each archive holds the sample week as that release stored it, and in answers.json what its commands then printed.
"""

import json
import tarfile
from datetime import datetime
from pathlib import Path

import pytest

from salesdesk.store.database import FORMAT

RELEASED = sorted((Path(__file__).parent / "released").glob("format-*.tar.xz"))


def holds(now, then):
    """Keys may be added."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def take(lines, then):
    found = [line for line in lines if holds(line, then)]
    assert found, then
    lines.remove(found[0])
    return found[0]


@pytest.mark.parametrize("archive", RELEASED, ids=lambda path: path.name.partition(".")[0])
def test_it_opens_answers_alike_and_can_still_undo(archive, call, tmp_path):
    home = tmp_path / "home"
    with tarfile.open(archive) as tar:
        tar.extraction_filter = getattr(tarfile, "data_filter", None)  # from Python 3.11.4
        tar.extractall(home)
    call.office.now = datetime.fromisoformat("2027-02-17T10:00:00+09:00")
    for command, then in json.loads((home / "answers.json").read_bytes()).items():
        assert then
        now = call(*command.split(), "--json")
        if command == "brief":  # lines may be added and ranked anew, but each old one is there, word for word
            now["items"] = [take(now["items"], item) for item in then["items"]]
        assert holds(now[: len(then)] if command == "rules" else now, then), command  # a new kind brings its rule
    stored_as = archive.name.partition(".")[0]
    assert (home / f"salesdesk.{stored_as}.db").exists() == (stored_as != f"format-{FORMAT}")

    change = next(c for c in call("changes", "--json") if (c["kind"], c["status"]) == ("amount", "applied"))
    call("undo", change["id"])
    assert next(deal["amount"] for deal in call("deals", "--json") if deal["id"] == change["deal"]) == change["before"]
