"""Skills in the open Agent Skills format: a folder with a SKILL.md. They are only ever read; no script is run."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import resources
from salesdesk.records.base import Note, note, storable
from salesdesk.records.errors import Problem

FOLDER = "skills"
LARGEST = 100_000  # bytes of one file
MOST = 100  # of the person's skills, and of one skill's files
_LONGEST_NAME, _LONGEST_DESCRIPTION, _LONGEST_HEAD = 64, 1024, 8000
_SHORT = 1500  # characters of a file that cost less than a turn to fetch it
_NAME = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
_HEAD = re.compile(r"---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_TEXTS = (".md", ".txt", ".csv", ".json", ".yaml", ".yml")


class Skill(NamedTuple):
    name: str
    description: str
    body: str
    folder: Path
    is_own: bool

    def files(self) -> list[str]:
        """The text files beside it and one folder down, but none that a link leads out of its folder to."""
        found = (path for pattern in ("*", "*/*") for path in self.folder.glob(pattern) if path.suffix in _TEXTS)
        inside = (path for path in found if path.is_file() and path.resolve().is_relative_to(self.folder.resolve()))
        names = (path.relative_to(self.folder).as_posix() for path in inside)
        return sorted(name for name in names if name != "SKILL.md" and not name.startswith(("scripts/", ".")))[:MOST]

    def with_short_files(self, *, room: int) -> str:
        """Its body, those of its files that fit in so many characters, and the names of the others."""
        text, others = self.body, []
        for file in self.files():
            with suppress(Problem):
                if len(section := f"\n\n# Its file {file}\n{self.read(file)}") <= min(_SHORT, room - len(text)):
                    text += section
                    continue
            others.append(file)
        return text + (f"\n\nIts files that are not shown: {', '.join(others)}" if others else "")

    def read(self, file: str) -> str:
        """One of `files`. Raises `Problem`."""
        return _text(self.folder / file)


class Skills(NamedTuple):
    skills: dict[str, Skill]
    skipped: dict[str, Note]  # why, by the folder's name


def find_skills(home: Path) -> Skills:
    """One of the person's replaces a shipped one of its name."""
    skills: dict[str, Skill] = {}
    skipped: dict[str, Note] = {}
    for root in (resources.ROOT / FOLDER, home / FOLDER):
        folders = sorted(path for path in root.glob("*") if path.is_dir() and not path.name.startswith("."))
        skipped |= {folder.name: note("skills.too_many", limit=MOST) for folder in folders[MOST:]}
        for folder in folders[:MOST]:
            try:
                skills[folder.name] = _skill(folder, is_own=root.parent == home)
            except Problem as problem:
                skipped[folder.name] = problem.note
    return Skills(dict(sorted(skills.items())), skipped)


def _skill(folder: Path, *, is_own: bool) -> Skill:
    import yaml

    text = _text(folder / "SKILL.md")
    head = _HEAD.match(text[:_LONGEST_HEAD])
    try:
        # This loader makes nothing but text, lists and mappings.
        fields = yaml.load(head[1], Loader=yaml.BaseLoader) if head else None
    except (yaml.YAMLError, RecursionError):
        fields = None
    if not head or not isinstance(fields, dict):
        raise Problem("skills.no_head")
    name, description = fields.get("name"), fields.get("description")
    if name != folder.name or len(name) > _LONGEST_NAME or not _NAME.fullmatch(name):
        raise Problem("skills.bad_name")
    if not isinstance(description, str) or not 0 < len(description.strip()) <= _LONGEST_DESCRIPTION:
        raise Problem("skills.bad_description")
    line = storable(" ".join(description.split()))
    return Skill(name, line, text[head.end() :].strip(), folder, is_own)


def _text(path: Path) -> str:
    try:
        if path.is_file() and path.stat().st_size <= LARGEST:
            return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError):
        pass
    raise Problem("skills.unreadable", file=path.name, limit=LARGEST // 1000)
