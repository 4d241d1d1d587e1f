"""Forgets a person or a customer. Its run names them only by id, and starts over if it is cut short."""

import asyncio
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from pydantic import JsonValue

from salesdesk.forgetting.caches import empty_caches
from salesdesk.forgetting.files import Files
from salesdesk.forgetting.subject import Subject, subject_again, subject_of
from salesdesk.forgetting.survey import Survey
from salesdesk.forgetting.tables import erase
from salesdesk.keeping.forgotten import FORGET_AGAIN, marks_by_subject, note_forgotten, still_to_forget
from salesdesk.store import Store
from salesdesk.writing.shares import Shares

_Find = Callable[[Store], Subject]


async def forget(subject: str, store: Store) -> JsonValue:
    """True unless the database's old pages are still to be wiped."""
    if subject == FORGET_AGAIN.subject:
        await _forget_again(store)
    elif store.records.holds(subject) or not store.forgotten.knows(subject):
        await _remove(partial(subject_of, subject), store, spares_copies=False)
    await Shares(store).catch_up()
    empty_caches()
    return store.db.wipe_if_due()


async def _forget_again(store: Store) -> None:
    """After a restore. The workspace's own backups stay: they were all made since these people were forgotten."""
    for subject in still_to_forget(store):
        remembered = marks_by_subject(store).get(subject, set())
        if remembered or store.records.holds(subject):
            await _remove(partial(subject_again, subject, remembered), store, spares_copies=True)
        note_forgotten(subject, store)


async def _remove(find: _Find, store: Store, *, spares_copies: bool) -> None:
    """The long survey is made on a thread, and made again here only if something has arrived meanwhile."""
    seen = _progress(store)
    survey = await asyncio.to_thread(_surveyed, find, store.home)
    survey.store = store
    if _progress(store) != seen:
        survey = Survey(find(store), store)
    seen = _progress(store)
    # Files first: once the tables are clean, nobody could tell which are theirs.
    Files(survey, spares_copies=spares_copies).erase()
    with store.db.atomic(durable=True):
        erase(survey if _progress(store) == seen else Survey(find(store), store))


def _surveyed(find: _Find, home: Path) -> Survey:
    with closing((store := Store(home)).db):
        return Survey(find(store), store)


def _progress(store: Store) -> tuple[int, int]:
    """Accounts go on syncing while the worker is busy."""
    return store.sources.last_number(), store.db.value("SELECT count(*) FROM records")
