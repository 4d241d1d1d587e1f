"""Forgetting a person or a customer: who is meant, what would go, and doing it."""

import asyncio
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from salesdesk.desk.context import Context
from salesdesk.forgetting.caches import empty_caches
from salesdesk.keeping.forgotten import RUN, still_to_forget
from salesdesk.records.crm import Company, Contact
from salesdesk.records.errors import Problem, WrongCall
from salesdesk.records.policy import refuse
from salesdesk.records.work import Forget
from salesdesk.store import Store
from salesdesk.store.marks import letters
from salesdesk.words import Words
from salesdesk.writing.shares import Shares

_COUNTED = ("company", "contact", "deal", "task", "activity", "hold", "draft", "share")
_BEYOND = ("mail", "calendar", "colleagues", "models", "backups")


@dataclass(frozen=True)
class Candidate:
    id: str
    label: str  # tells them from a namesake


@dataclass(frozen=True)
class Farewell:
    """What forgetting would do. Every text is ready to show."""

    subject: str
    name: str
    counts: dict[str, int]
    removed: tuple[str, ...]
    deleted: tuple[str, ...]  # within the workspace: the files of which there may be no other copy
    unreached: tuple[str, ...]
    files: tuple[str, ...]  # the person's own, which hold their words or name


class ForgettingDesk:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store

    def candidates(self, typed: str) -> list[Candidate]:
        """By id or address, which names one; otherwise all whose name holds what was typed."""
        records, wanted, typed = self._store.records, letters(typed), typed.strip().lower()
        companies = {each.id: each for each in records.all(Company)}
        if "@" in typed and self._context.intake.directory.is_me(typed):
            raise WrongCall("forgetting.not_yourself")
        exact, partly = [], []
        everybody: list[Company | Contact] = [*companies.values(), *records.all(Contact)]
        for each in everybody:
            if isinstance(each, Company):
                names, keys = (each.name, *each.nicknames), each.domains
                details = [self._context.words("field.company")]
            else:
                employer = companies.get(each.company) if each.company else None
                names, keys, details = (each.name,), each.emails, [each.email or "", employer.name if employer else ""]
            found = Candidate(each.id, " · ".join(filter(None, [each.name, *details])))
            if typed in (each.id, *keys):
                exact.append(found)
            elif wanted and "@" not in typed and any(wanted in letters(name) for name in names):
                partly.append((wanted in map(letters, names), found))
        if "@" in typed and not exact:
            return [Candidate(self._store.forgotten.digest_of(typed), typed)]
        return exact[:1] or [each for is_whole, each in partly if is_whole] or [each for _, each in partly]

    def who(self, typed: str) -> str:
        """Raises unless exactly one is meant."""
        match self.candidates(typed):
            case []:
                raise Problem("forgetting.nobody")
            case [one]:
                return one.id
            case several:
                raise WrongCall("forgetting.which", choices="\n".join(f"{each.id}  {each.label}" for each in several))

    async def preview(self, subject: str) -> Farewell:
        """Changes nothing. It reads the whole workspace, so on a thread and a connection of its own."""
        self._store.forgotten.salt()
        return await asyncio.to_thread(_preview, self._store.home, subject, self._context.words)

    async def forget(self, subject: str) -> str:
        """For good. Gives what to tell the person."""
        words = self._context.words
        is_wiped = await self._context.worker.submit(Forget(subject=subject))
        await self._context.watchers.lesson_pages.sync()
        empty_caches()  # another process may have done the run
        said = [words("forgetting.done"), "" if is_wiped else words("forgetting.wiped_later")]
        said += [words("sharing.withdrawn_later")] if Shares(self._store).behind() else []
        return "\n".join(filter(None, said))

    async def finish_restore(self) -> int:
        """Waits until those whom a restore has brought back are forgotten again, and gives their number."""
        if subjects := still_to_forget(self._store):
            refuse((await self._context.worker.outcome(RUN)).problem)
            await self._context.watchers.lesson_pages.sync()
        return len(subjects)

    def allow_again(self, typed: str) -> None:
        """Nothing is restored, but what comes from now on is stored."""
        if not self._store.forgotten.allow_again(typed):
            raise Problem("forgetting.not_forgotten")


def _preview(home: Path, id_: str, words: Words) -> Farewell:
    from salesdesk.forgetting.files import Files
    from salesdesk.forgetting.subject import subject_of
    from salesdesk.forgetting.survey import Survey

    with closing((store := Store(home)).db):
        survey = Survey(subject_of(id_, store), store)
        files, crm, kinds = Files(survey), store.links.connected(), Counter(survey.records.values())
        counts = {kind: kinds[kind] for kind in _COUNTED} | {
            "sources": len(survey.erased),
            "redacted": len(survey.redacted),
            "files": len(files.deleted) - files.older_copies,
            "rewritten": len(files.rewritten),
            "older_copies": files.older_copies,
        }
        settings = store.db.column(
            "SELECT body FROM settings WHERE name IN ('profile', 'team_folder') UNION ALL SELECT body FROM accounts "
            "UNION ALL SELECT name FROM cursors UNION ALL SELECT body FROM crm"
        )
    removed = [words(f"forgetting.count.{name}", count=count) for name, count in counts.items() if count]
    unreached = [words(f"forgetting.beyond.{name}") for name in _BEYOND]
    if crm:
        unreached.insert(0, words("forgetting.beyond.crm", crm=crm.name))
    if any(map(survey.marks.spans, settings)):
        unreached.append(words("forgetting.beyond.settings"))
    if survey.shared_names:
        unreached.append(words("forgetting.beyond.namesake", names=words.listing(survey.shared_names)))
    if files.unreached:
        unreached.append(words("forgetting.beyond.files", count=len(files.unreached)))
    removed.append(words("forgetting.traces"))
    own = tuple(map(str, files.unreached))
    return Farewell(id_, survey.subject.name, counts, tuple(removed), files.papers, tuple(unreached), own)
