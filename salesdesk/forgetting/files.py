"""Takes them out of the workspace's files. Files anywhere else are the person's own, and are only named."""

import os
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path

from salesdesk.forgetting.survey import Survey, as_text
from salesdesk.formats.saving import refusal, replace_file, why_open
from salesdesk.formats.text import decode
from salesdesk.home import KEPT_TODAY
from salesdesk.intake.documents import stamp_of
from salesdesk.records.errors import Problem, Unreadable
from salesdesk.records.policy import refuse
from salesdesk.store.database import FILE_NAME
from salesdesk.store.privacy import BACKUPS

_CACHES = ("pages", "holds", ".scratch", KEPT_TODAY)  # made anew when needed
_NOT_OURS = ("demo", "dictation", ".open")  # another workspace, a speech model, and locks
_OLDER_COPIES = ("salesdesk.format-", BACKUPS)
_WRITTEN_HERE = ("documents", "playbook")
_LARGEST = 50_000_000
_FOLD = re.compile(r"\r?\n[ \t]")  # of a calendar file's long lines
_PROSE = (".csv", ".tsv", ".txt", ".md", ".vtt")
_ENCODED = (".mbox", ".eml")  # a name in them need not be written as itself


class Files:
    def __init__(self, survey: Survey, *, spares_copies: bool = False) -> None:
        self._spares_copies = spares_copies  # the workspace's backups, if they were made without them
        self._survey = survey
        self._store = store = survey.store
        self._home = Path(os.path.realpath(store.home))
        self.deleted: list[Path] = []
        self.rewritten: dict[Path, str] = {}
        self._pages: dict[Path, str] = {}
        origins = [*survey.erased.values(), *(each.origin for each in map(store.sources.get, survey.redacted) if each)]
        self._naming = {_real(each) for each in origins if Path(each).is_absolute()}
        held = Counter(store.db.column("SELECT json_extract(body, '$.origin') FROM sources"))
        self._theirs = {_real(each) for each, count in Counter(survey.erased.values()).items() if held[each] == count}
        self._theirs |= {Path(file.path) for file in survey.documents if not file.source}
        self._naming |= {Path(file.path) for file in survey.documents}
        self._find_pages()
        for folder, folders, names in os.walk(self._home):
            folders[:] = [each for each in folders if Path(folder) != self._home or each not in _NOT_OURS]
            for name in names:
                self._judge(Path(folder, name))
        reached = {*self.deleted, *self.rewritten}
        self.unreached = sorted(path for path in self._naming - reached if os.path.lexists(path))

    @property
    def older_copies(self) -> int:
        return sum(path.relative_to(self._home).parts[0].startswith(_OLDER_COPIES) for path in self.deleted)

    @property
    def papers(self) -> tuple[str, ...]:
        """Those of the deleted ones that the person may have put there or worked on."""
        inside = (path.relative_to(self._home) for path in sorted(self.deleted))
        return tuple(str(path) for path in inside if not path.parts[0].startswith((*_CACHES, *_OLDER_COPIES, "drafts")))

    def erase(self) -> None:
        """Safe to repeat. Raises `Problem` if a file cannot be changed; if one is open, before any is."""
        for path in (*self.deleted, *self.rewritten):
            refuse(why_open(path))
        db = self._store.db
        for name in self._pages.values():  # or a page's going would be taken for the deletion of its lesson
            db.execute("UPDATE playbook_pages SET about = '' WHERE name = ?", name)
        for path in self.deleted:
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                why = refusal(path, error)
                raise Problem.saying(why) from error
            with suppress(OSError):  # a customer's own folder, once it is empty
                for folder in path.relative_to(self._home).parents[:-2]:
                    (self._home / folder).rmdir()
        for name in self._pages.values():
            self._store.pages.drop(name)
        for path, text in self.rewritten.items():
            if path.suffix == ".log":  # the running program holds it open
                path.write_bytes(text.encode("utf-8"))
                continue
            replace_file(path, text.encode("utf-8"))
            scanned = self._store.home / path.relative_to(self._home)
            db.execute("UPDATE files SET stamp = ? WHERE path = ?", stamp_of(path.stat()), os.fsencode(scanned))

    def _find_pages(self) -> None:
        """A lesson's page is written anew from the lesson."""
        survey = self._survey
        for name, page in self._store.pages.all().items():
            lesson = self._store.db.value("SELECT body FROM records WHERE id = ? AND kind = 'lesson'", page.about)
            is_left_over = not page.about and not page.problem
            if page.about in survey.gone or survey.marks.spans(name) or is_left_over or survey.touches(lesson or "0"):
                self._pages[self._home / "playbook" / name] = name

    def _judge(self, path: Path) -> None:
        survey, inside = self._survey, path.relative_to(self._home)
        top = inside.parts[0]
        if top.startswith(FILE_NAME) or path.name.endswith("lock") or path.is_symlink():
            return
        if top.startswith(_OLDER_COPIES) and self._spares_copies:
            return
        is_copy = top in _CACHES or top.startswith(_OLDER_COPIES)
        is_named = bool(survey.marks.spans(inside.as_posix()))
        is_theirs = path in self._theirs or path.stem in survey.gone or (is_named and top in _WRITTEN_HERE)
        is_mail = path.suffix.lower() == ".eml" and path in self._naming
        if is_copy or is_mail or is_theirs or path in self._pages:
            self.deleted.append(path)
        elif is_named:
            self._naming.add(path)
        elif top != "drafts" and path.stat().st_size <= _LARGEST:
            self._read(path)

    def _read(self, path: Path) -> None:
        """Only UTF-8 is rewritten, since another encoding may have no blot."""
        survey, data, suffix = self._survey, path.read_bytes(), path.suffix.lower()
        if (text := as_text(data)) is None:
            with suppress(Unreadable):
                if suffix in _PROSE and survey.marks.spans(decode(data)):
                    self._naming.add(path)
            return
        text = _FOLD.sub("", text) if suffix == ".ics" else text
        if (cut := survey.mask(text) if suffix == ".ics" else survey.mask_page(text)) == text:
            return
        if suffix in _ENCODED:
            self._naming.add(path)
        else:
            self.rewritten[path] = cut


def _real(path: str) -> Path:
    return Path(os.path.realpath(path))
