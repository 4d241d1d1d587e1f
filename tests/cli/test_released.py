"""A workspace of each released format opens whole, and answers as that release did.

Each archive holds the sample week as that release stored it, and in answers.json what its commands then printed.
One that has documents also names the folder that it was made in, since the database knows them by their paths.
"""

import json
import tarfile
from contextlib import closing
from datetime import datetime
from itertools import chain
from pathlib import Path

import pytest

from salesdesk.keeping.relocation import relocate
from salesdesk.store.condition import connect
from salesdesk.store.database import FILE_NAME, FORMAT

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


def moved(answers, old_home, home):
    """Tells the database its new folder, as a restore does, and gives the answers with the new paths and ids."""
    with closing(connect(home / FILE_NAME)) as db:
        names = "SELECT id, json_extract(body, '$.path') FROM documents ORDER BY rowid"
        before = db.execute(names).fetchall()
        relocate(db, [old_home], home)
        after = db.execute(names).fetchall()
    for old, new in zip(chain(*before), chain(*after), strict=True):
        answers = answers.replace(*(json.dumps(each, ensure_ascii=False) for each in (old, new)))
    return answers


@pytest.mark.parametrize("archive", RELEASED, ids=lambda path: path.name.partition(".")[0])
def test_it_opens_answers_alike_and_can_still_undo(archive, call, tmp_path):
    home = tmp_path / "home"
    with tarfile.open(archive) as tar:
        tar.extraction_filter = getattr(tarfile, "data_filter", None)  # from Python 3.11.4
        tar.extractall(home)
    answers = (home / "answers.json").read_text(encoding="utf-8")
    if (made_in := home / "made-in.txt").exists():
        answers = moved(answers, made_in.read_text(encoding="utf-8"), home)
    call.office.now = datetime.fromisoformat("2027-02-17T10:00:00+09:00")
    for command, then in json.loads(answers).items():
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
