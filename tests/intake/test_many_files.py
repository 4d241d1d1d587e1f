import asyncio
import random
import sqlite3
from contextlib import ExitStack

import pytest

from salesdesk.formats import batches
from salesdesk.formats.mail import read_eml
from salesdesk.formats.sandbox import mails
from salesdesk.formats.sandbox.pool import Pool
from salesdesk.intake import receiving
from salesdesk.store.database import Database
from tests.benchmarks.speed.attachments import _pdf
from tests.benchmarks.speed.customers import ME
from tests.benchmarks.speed.mime import Message, encoded
from tests.office import START, TOKYO


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(batches, "MAILS", 3)
    monkeypatch.setattr(batches, "READ_HERE", 1)
    yield
    mails._pool.close()


def stored(office):
    rows = office.store.db.column("SELECT id FROM sources WHERE kind = 'mail' ORDER BY number")
    return [office.store.sources.get(id_).content for id_ in rows]


def letters(office, count):
    return [office.mail(f"予算は{n}00万円です。\n\n> 前のメール") for n in range(count)]


def with_a_quote(office):
    attachment = "quote.pdf", "application/pdf", _pdf(random.Random(1), 77)
    sender = ME._replace(email="tanaka@hokuto-seiki.example")
    message = Message(
        "q@mail.example", sender, ME, "お見積り", START, "ja", "添付します。", "both", attachment=attachment
    )
    return office.write("mail/quote.eml", encoded(message, random.Random(1)))


@pytest.mark.usefixtures("small_batches")
@pytest.mark.parametrize(("worker_starts", "has_window"), [(True, True), (True, False), (False, True)])
async def test_a_large_import_stores_what_each_file_holds_in_order(
    office, monkeypatch, caplog, worker_starts, has_window
):
    if not worker_starts:
        monkeypatch.setattr(mails, "_pool", Pool([str(office.folder / "no-such-program")]))
    good = [*letters(office, 7), with_a_quote(office), *letters(office, 3)]
    bad = [office.write("junk.eml", "no mail at all"), office.folder / "missing.eml"]
    paths = [*good[:5], bad[0], office.write("議事録.md", "# 北斗精機\n本文"), bad[1], *good[5:], good[0]]
    seen = []
    added = await office.desk.sources.add(
        paths, progress=lambda done, total: seen.append((done, total)), has_window=has_window
    )
    assert stored(office) == [read_eml(path.read_bytes(), zone=TOKYO) for path in good]
    assert (added.new, added.known) == (12, 1)
    assert [(path, why.key) for path, why in added.problems] == [(bad[0], "mail.not_mail"), (bad[1], "files.missing")]
    assert seen == [(n + 1, 15) for n in range(15)]
    assert [len(office.desk.sources.search(words)) for words in ("予算", "Quotation 77")] == [10, 1]
    assert ("without its worker" in caplog.text) != worker_starts


@pytest.mark.usefixtures("small_batches")
async def test_a_watched_mailbox_file_is_taken_in_across_batches(office):
    messages = [path.read_bytes() for path in letters(office, 8)]
    messages.insert(5, b"no mail at all\n")
    mbox = office.write("home/inbox/all.mbox", b"".join(b"From - Mon Jan 18 09:00:00 2027\n" + m for m in messages))
    await office.desk.run_once()
    assert len(stored(office)) == 8
    assert {path: why.key for path, why in office.store.files.problems().items()} == {str(mbox): "mail.not_mail"}


@pytest.mark.usefixtures("small_batches")
@pytest.mark.parametrize(("programs", "at_first"), [(1, 18), (2, 3)])
async def test_a_command_stores_much_at_once_only_while_no_other_program_could_wait(office, programs, at_first):
    seen = []
    with ExitStack() as others:
        for _ in range(programs - 1):
            others.callback(Database(office.store.home).close)
        paths = letters(office, 20)
        await office.desk.sources.add(paths, progress=lambda *_: seen.append(len(stored(office))), has_window=False)
    assert at_first - 3 < seen[0] <= at_first
    assert seen[-1] == 20


async def test_a_mail_that_fails_half_stored_leaves_nothing_and_takes_no_other_along(office, monkeypatch):
    paths, keep = letters(office, 5), receiving.Intake._keep

    def failing(intake, source):
        keep(intake, source)
        if "200万円" in source.text:
            raise sqlite3.IntegrityError

    monkeypatch.setattr(receiving.Intake, "_keep", failing)
    added = await office.desk.sources.add(paths)
    assert (added.new, added.known, [path for path, _ in added.problems]) == (4, 0, [paths[2]])
    assert len(stored(office)) == len(office.desk.sources.search("予算")) == 4


@pytest.mark.usefixtures("small_batches")
async def test_an_import_that_is_stopped_can_be_taken_up_again(office):
    paths = letters(office, 20)
    task = asyncio.ensure_future(office.desk.sources.add(paths, progress=lambda done, _: done > 3 and task.cancel()))
    with pytest.raises(asyncio.CancelledError):
        await task
    kept = len(office.desk.sources.search("予算"))
    added = await office.desk.sources.add(paths)
    assert 3 < kept < 20
    assert (added.new, added.known) == (20 - kept, kept)
    assert not office.desk._context.worker.importing
