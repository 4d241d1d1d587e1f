"""Makes a restored database speak of the folder that it is now in.

A document's id is made from its path, so ids change with paths, in the ledger too. This is the one time that the
ledger is rewritten: on a copy that is not yet the workspace, and with no change to what any entry means.
"""

import json
import os
import re
import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from salesdesk.records.documents import document_id
from salesdesk.store.privacy import OWN_FOLDERS

_DOCUMENT = re.compile(r"document-[0-9a-f]{12}")
_THREAD = "minutes:"  # the revisions of minutes are named after their file


def spellings_of(home: Path) -> tuple[str, ...]:
    """Its real path and, if that differs, the one that it is opened by."""
    return tuple(dict.fromkeys((os.path.realpath(home), str(home.absolute()))))


def relocate(db: sqlite3.Connection, homes: Sequence[str], home: Path) -> None:
    """`homes` are the `spellings_of` the old folder."""
    if not homes or tuple(homes) == spellings_of(home):
        return
    paths = db.execute("SELECT id, json_extract(body, '$.path') FROM documents").fetchall()
    move = _Move(homes, Path(os.path.realpath(home)))
    move.ids = {id_: document_id(new) for id_, path in paths if (new := move.text(path)) != path}
    db.create_function("moved", 1, move.cell, deterministic=True)
    triggers = db.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'").fetchall()
    db.execute("BEGIN")
    for name, _ in triggers:
        db.execute(f"DROP TRIGGER {_quoted(name)}")
    for table, column in db.execute(
        "SELECT t.name, c.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c "
        "WHERE t.type = 'table' AND c.type = 'TEXT'"
    ).fetchall():
        cell = _quoted(column)
        db.execute(f"UPDATE OR REPLACE {_quoted(table)} SET {cell} = moved({cell}) WHERE {cell} != moved({cell})")
    scanned = _Move(homes, home.absolute())
    for (path,) in db.execute("SELECT path FROM files").fetchall():
        moved = scanned.text(path.decode("utf-8", "surrogateescape")).encode("utf-8", "surrogateescape")
        db.execute("UPDATE OR REPLACE files SET path = ? WHERE path = ?", (moved, path))
    for _, sql in triggers:
        db.execute(sql)
    db.execute("COMMIT")


class _Move:
    def __init__(self, homes: Sequence[str], home: Path) -> None:
        self._home = home
        self._inside = re.compile(
            rf"({_THREAD})?(?:{'|'.join(map(re.escape, homes))})([/\\])((?:{'|'.join(OWN_FOLDERS)})(?:\2.*)?)"
        )
        spellings = (json.dumps(each, ensure_ascii=narrow)[1:-1] for each in homes for narrow in (True, False))
        self._signs = {"document-", *homes, *spellings}
        self.ids: dict[str, str] = {}

    def cell(self, text: Any) -> Any:
        if not isinstance(text, str) or not any(sign in text for sign in self._signs):
            return text
        try:
            value = json.loads(text)
        except ValueError:
            return self.text(text)
        moved = self._value(value)
        return text if moved == value else json.dumps(moved, ensure_ascii=text.isascii(), separators=(",", ":"))

    def text(self, text: str) -> str:
        if found := self._inside.fullmatch(text):
            return (found[1] or "") + str(self._home.joinpath(*found[3].split(found[2])))
        return _DOCUMENT.sub(lambda id_: self.ids.get(id_[0], id_[0]), text)

    def _value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.text(key): self._value(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self._value(each) for each in value]
        return self.text(value) if isinstance(value, str) else value


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
