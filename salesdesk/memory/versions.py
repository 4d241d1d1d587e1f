"""The versions of one document, told by their file names: 提案書.docx, 提案書_v2.docx, Quote (rev 3).xlsx."""

import re
from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path, PurePath
from typing import Literal

from salesdesk.records.documents import DocumentFile
from salesdesk.tokens import fold

_NUMBER = re.compile(
    r"(?:[ _-]*[(（]?(?<![a-z])(?:v|ver|version|rev)[. ]?(\d{1,3})(?:\.\d+)?|[ _-]*[(（]?第(\d{1,3})版)[)）]?$", re.I
)
_STATE = re.compile(
    r"[ _-]*[(（【\[]?(?:(?<![a-z])(?:(?P<signed>(?:counter)?signed|executed)|(?P<sent>sent|submitted))(?![a-z])"
    r"|(?P<sealed>(?:締結|署名|[捺押]印|調印)(?:済み?|版))|(?P<posted>(?:送付|送信|提出)(?:済み?|版)))[)）】\]]?",
    re.I,
)


def state_in_name(path: PurePath) -> Literal["signed", "sent"] | None:
    """What the file's name or its folder's says of it."""
    folder = _STATE.fullmatch(path.parent.name)
    found = [*_STATE.finditer(path.stem), *filter(None, [folder])]
    return "signed" if any(each["signed"] or each["sealed"] for each in found) else "sent" if found else None


def latest(files: Iterable[DocumentFile]) -> list[DocumentFile]:
    """Of each document only its highest version, in the given order."""
    files, best = list(files), dict[tuple[str, str], DocumentFile]()
    for file in sorted(files, key=lambda file: (_split(PurePath(file.path))[1], file.at)):
        path = PurePath(file.path)
        best[str(path.parent), fold(_split(path)[0] + path.suffix)] = file
    kept = {file.id for file in best.values()}
    return [file for file in files if file.id in kept]


def next_version(path: Path, *, is_taken: Callable[[Path], bool]) -> Path:
    """Beside it, or beside its folder if that is one for sent or signed files."""
    stem, number = _split(path)
    folder = path.parent.parent if _STATE.fullmatch(path.parent.name) else path.parent
    names = (folder / f"{stem}_v{each}{path.suffix}" for each in count(number + 1))
    return next(name for name in names if not is_taken(name))


def bare_stem(path: PurePath) -> str:
    """Its name without a version, a state or an ending, folded."""
    return fold(_split(path)[0]).strip()


def _split(path: PurePath) -> tuple[str, int]:
    stem = _STATE.sub("", path.stem)
    found = _NUMBER.search(stem)
    return (stem[: found.start()], int(found[1] or found[2])) if found else (stem, 1)
