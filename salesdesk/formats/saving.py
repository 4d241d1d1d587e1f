"""Saving over a person's file: whether a program has it open, and replacing it whole or not at all."""

import errno
import glob
import os
import re
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from salesdesk.records.base import Note, note
from salesdesk.records.errors import Problem, cause_of

_SHARING_VIOLATIONS = (32, 33)

# A crash leaves the lock file behind. On Windows an open document is always held too, so one that is not held is
# soon known to be closed. Elsewhere the lock file may be the only sign.
STALE_SECONDS = 10 * 60 if sys.platform == "win32" else 24 * 60 * 60


def why_held(path: Path) -> Note | None:
    """Why the file should not be replaced now: it is open in another program, or read-only. None if it is missing."""
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists may raise)
        return None
    return why_open(path) or (note("saving.read_only", file=path.name) if _is_read_only(path) else None)


def why_open(path: Path) -> Note | None:
    """Such a program would save over whatever was written meanwhile. Its lock file is never removed."""
    real = followed(path)
    held = _is_held(real)
    for lock, name_in in (lock for each in dict.fromkeys((real, path)) for lock in _lock_files(each)):
        try:
            age = time.time() - lock.stat().st_mtime
        except OSError:
            continue
        if held or age < STALE_SECONDS:
            try:
                who = "".join(filter(str.isprintable, name_in(lock.read_bytes()).replace("\u3000", " "))).strip()
            except OSError:  # Office may hold its lock file too
                who = ""
            if who:
                return note("saving.open_by", file=real.name, who=who[:60], lock=lock.name)
            return note("saving.open", file=real.name, lock=lock.name)
    return note("saving.held", file=real.name) if held else None


def replace_file(path: Path, data: bytes, *, last_look: Callable[[], object] = lambda: None) -> None:
    """Gives the file these bytes, keeping its rights and links to it, or makes it. Raises `Problem`, changing nothing.

    `last_look` is called once the bytes are on the disk, just before they take the file's place, and may raise.
    """
    path = followed(path)
    draft, existed, replacing = draft_of(path), False, False
    try:
        existed = path.exists()
        # Replacing a file needs no right to write to it, so that is asked for here.
        if existed and _is_read_only(path):
            raise Problem("saving.read_only", file=path.name)
        is_private = existed or not path.parent.stat().st_mode & 0o077  # a new file is as private as its folder
        draft.touch(0o600 if is_private else 0o666, exist_ok=False)
        with draft.open("wb") as file:
            if existed:
                _copy_rights(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        last_look()
        replacing = existed
        _replace(draft, path)
    except OSError as error:
        why = refusal(path, error)
        raise Problem.saying(why) from error
    finally:
        with suppress(OSError):
            if not replacing or path.exists():  # otherwise Windows failed half way, and the draft is the only copy
                draft.unlink()


def refusal(path: Path, error: OSError) -> Note:
    """The system's refusal to write this file, in words."""
    if _is_sharing_violation(error) or error.errno == errno.EBUSY:
        return note("saving.held", file=path.name)
    if isinstance(error, PermissionError) or error.errno == errno.EROFS:
        return note("saving.read_only", file=path.name)
    if error.errno == errno.ENOSPC:
        return note("saving.disk_full", file=path.name)
    return note("saving.not_saved", file=path.name, cause=cause_of(error))


def is_device_name(name: str) -> bool:
    """Whether Windows keeps this file name for itself, as it does NUL and con.txt."""
    return re.fullmatch(r"(?i)con|prn|aux|nul|com\d|lpt\d", name.partition(".")[0].rstrip(" ")) is not None


def followed(path: Path) -> Path:
    return Path(os.path.realpath(path)) if os.path.islink(path) else path  # noqa: PTH114


def beside(path: Path, ending: str) -> Path:
    """A name that folder scans pass over, and that OneDrive and Dropbox do not sync."""
    return path.with_name(f"~$salesdesk.{path.name[:60]}.{ending}")


def draft_of(path: Path) -> Path:
    return beside(path, f"{uuid4().hex[:8]}.tmp")


def clear_drafts(path: Path) -> None:
    """Removes what killed saves of this file have left. Only for a caller that knows of no save under way."""
    with suppress(OSError):
        for draft in path.parent.glob(f"{glob.escape(beside(path, '').name)}{'[0-9a-f]' * 8}.tmp"):
            draft.unlink()


def _lock_files(path: Path) -> Iterator[tuple[Path, Callable[[bytes], str]]]:
    yield path.with_name(f".~lock.{path.name}#"), _libreoffice_user
    yield path.with_name(f"~${path.name}"), _office_user
    # Word keeps to eight characters where it can: its mark replaces one of seven, and two of more.
    if path.suffix.lower().startswith(".do") and (dropped := min(len(path.stem) - 6, 2)) > 0:
        yield path.with_name(f"~${path.name[dropped:]}"), _office_user


def _is_read_only(path: Path) -> bool:
    try:
        return not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK))
    except OSError:
        return False


def _is_sharing_violation(error: OSError) -> bool:
    return getattr(error, "winerror", None) in _SHARING_VIOLATIONS


def _is_held(path: Path) -> bool:
    try:
        with path.open("r+b") as file:
            return _is_locked(file.fileno())
    except PermissionError:
        # `open` does not say whether Windows refused for sharing or for rights. Renaming a file to itself does.
        try:
            path.rename(path)
        except OSError as error:
            return _is_sharing_violation(error)
    except OSError as error:
        return error.errno == errno.EBUSY  # how a mounted Windows share says it
    return False


def _is_locked(descriptor: int) -> bool:
    if sys.platform != "win32":
        try:
            os.lockf(descriptor, os.F_TEST, 0)
        except OSError as error:
            return error.errno in (errno.EACCES, errno.EAGAIN)
    return False


def _office_user(data: bytes) -> str:
    """The name comes twice, each time after its length: in the system's code page, and then in UTF-16."""
    for start in (55, 54):  # Excel's and PowerPoint's, and Word's
        length = int.from_bytes(data[start : start + 2], "little")
        if 0 < length <= 54:
            return data[start + 2 : start + 2 + 2 * length].decode("utf-16-le", "ignore")
    return data[1 : 1 + data[0]].decode() if data and data[1 : 1 + data[0]].isascii() else ""


def _libreoffice_user(data: bytes) -> str:
    """The person's name, their login, their computer and more, with commas between."""
    names = re.findall(r"((?:\\.|[^,\\])*),", data[:1000].decode("utf-8", "ignore"))
    return re.sub(r"\\(.)", r"\1", next((name for name in names[:2] if name.strip()), ""))


def _copy_rights(source: Path, target: Path) -> None:
    if sys.platform != "win32":
        status = source.stat()
        for owner in (-1, status.st_uid):  # anyone may keep the group, and only root the owner
            with suppress(OSError):
                os.chown(target, owner, status.st_gid)
        with suppress(OSError):  # some shares have no rights to set
            shutil.copystat(source, target)


def _replace(draft: Path, path: Path) -> None:
    if sys.platform == "win32" and path.exists():
        import ctypes

        # Unlike a rename, this keeps the file's access list.
        if ctypes.WinDLL("kernel32", use_last_error=True).ReplaceFileW(str(path), str(draft), None, 0, None, None):
            return
        code = ctypes.get_last_error()
        if code == 1175:  # the old file could not be removed, since something has it open
            code = 32
        if path.exists():
            raise ctypes.WinError(code)
    draft.replace(path)
