"""Word, PowerPoint and Excel files as PDF, through the LibreOffice that is installed."""

import os
import shutil
import sys
import time
from contextlib import closing, suppress
from pathlib import Path, PurePath

from salesdesk.formats import limits, sandbox
from salesdesk.formats.programs import Program
from salesdesk.formats.saving import replace_file
from salesdesk.records.documents import digest_of
from salesdesk.records.errors import Problem, Unreadable, cause_of

SECONDS = 90
CACHE_BYTES = 200 * limits.MEGABYTE

# Naming the filter keeps LibreOffice from guessing that a file is really HTML or some older format.
_FILTERS = {
    ".docx": "MS Word 2007 XML",
    ".pptx": "Impress MS PowerPoint 2007 XML",
    ".xlsx": "Calc MS Excel 2007 XML",
    ".xlsm": "Calc MS Excel 2007 XML",
}
_SETTINGS = {
    "Office.Common/Security/Scripting": {
        "DisableMacrosExecution": "true",
        "MacroSecurityLevel": "3",
        "DisableActiveContent": "true",
        "BlockUntrustedRefererLinks": "true",
    },
    "Office.Calc/Content/Update": {"Link": "1"},  # never, which the two number differently
    "Office.Writer/Content/Update": {"Link": "2"},
    "Office.Common/Misc": {"UseLocking": "false", "CrashReport": "false"},
}


def can_render() -> bool:
    return find_libreoffice() is not None


def find_libreoffice() -> Path | None:
    if sys.platform == "win32":
        # Not by `which`, which looks in the current folder first.
        folders = [Path(os.environ[name], "LibreOffice", "program") for name in _PROGRAM_FILES if name in os.environ]
        places = [folder / "soffice.exe" for folder in (*_registered(), *folders)]
    elif sys.platform == "darwin":
        places = [root / "Applications/LibreOffice.app/Contents/MacOS/soffice" for root in (Path("/"), Path.home())]
    else:
        places = [Path(found) for name in ("soffice", "libreoffice") if (found := shutil.which(name))]
        places += sorted(Path("/opt").glob("libreoffice*/program/soffice"), reverse=True)
    return next((place for place in places if place.is_file()), None)


if sys.platform == "win32":
    import winreg

    _PROGRAM_FILES = ("PROGRAMW6432", "PROGRAMFILES", "PROGRAMFILES(X86)")

    def _registered() -> list[Path]:
        try:
            return [Path(winreg.QueryValue(winreg.HKEY_LOCAL_MACHINE, r"SOFTWARE\LibreOffice\UNO\InstallPath"))]
        except OSError:
            return []


def render_pdf(name: str, data: bytes, *, cache: Path) -> Path:
    """A PDF in `cache`, which stays until newer ones need its room. Raises `Problem`.

    Blocks. Threads and processes that share a cache take turns at LibreOffice.
    """
    from filelock import FileLock

    suffix = PurePath(name).suffix.lower()
    if suffix != ".pdf" and suffix not in _FILTERS:
        raise Problem("rendering.unknown_type")
    if not data:
        raise Unreadable("files.empty")
    limits.check_size(len(data))
    cache = cache.absolute()
    pdf = cache / f"{digest_of(data)}-{suffix[1:]}.pdf"
    try:
        cache.mkdir(0o700, parents=True, exist_ok=True)
        if not pdf.exists():
            with FileLock(cache / ("copying.lock" if suffix == ".pdf" else "libreoffice.lock")):
                if not pdf.exists():
                    replace_file(pdf, data if suffix == ".pdf" else _converted(suffix, data, cache))
                    _make_room(cache, keep=pdf)
        with suppress(OSError):  # on Windows, while it is shown
            os.utime(pdf, ns=(time.time_ns(),) * 2)
    except OSError as error:
        raise Problem("rendering.failed", cause=cause_of(error)) from error
    return pdf


def _converted(suffix: str, data: bytes, cache: Path) -> bytes:
    if (libreoffice := find_libreoffice()) is None:
        raise Problem("rendering.no_libreoffice")
    profile, folder = cache / "profile", cache / "work"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(exist_ok=True)
    source = folder / f"document{suffix}"
    command = [str(libreoffice), f"-env:UserInstallation={profile.as_uri()}", "--headless", "--norestore"]
    command += ["--nolockcheck", f"--infilter={_FILTERS[suffix]}", "--convert-to", "pdf", source.name]
    try:
        _write_settings(profile)
        source.write_bytes(sandbox.printable(source.name, data))
        with closing(Program(command, folder=folder)) as program, program.within(SECONDS):
            program.wait()
        if program.overdue:
            shutil.rmtree(profile, ignore_errors=True)  # it may be half written
            raise Problem("rendering.too_slow", seconds=SECONDS)
        if not source.with_suffix(".pdf").exists():
            raise Problem("rendering.not_opened")
        return source.with_suffix(".pdf").read_bytes()
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _write_settings(profile: Path) -> None:
    items = "".join(
        f'<item oor:path="/org.openoffice.{path}"><prop oor:name="{name}" oor:op="fuse"><value>{value}</value></prop>'
        "</item>"
        for path, values in _SETTINGS.items()
        for name, value in values.items()
    )
    (profile / "user").mkdir(parents=True, exist_ok=True)
    (profile / "user" / "registrymodifications.xcu").write_text(
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>', encoding="utf-8"
    )


def _make_room(cache: Path, *, keep: Path) -> None:
    """Removes the PDFs that were asked for longest ago."""
    found = []
    for pdf in cache.glob("*.pdf"):
        with suppress(OSError):
            found.append(((status := pdf.stat()).st_mtime_ns, status.st_size, pdf))
    total = 0
    for _, size, pdf in sorted(found, reverse=True):
        total += size
        if total > CACHE_BYTES and pdf != keep:
            with suppress(OSError):
                pdf.unlink()


def has_japanese_font() -> bool:
    """As fontconfig has it, the person's own fonts included. Raises `OSError` where there is none."""
    with closing(Program(["fc-list", ":lang=ja"], folder=Path.home())) as program, program.within(SECONDS):
        return bool(program.output.read(1))
