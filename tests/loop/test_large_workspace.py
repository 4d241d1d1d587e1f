"""The short cuts that a large workspace takes give the right answers."""

import os
from datetime import timedelta

from salesdesk.loop import folders
from salesdesk.loop.folders import Folders
from salesdesk.records.sources import Part
from salesdesk.store import search


def test_many_files_are_scanned_again_when_a_folder_changes_or_the_rest_is_over(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "FEW", 0)
    monkeypatch.setattr(folders.time, "thread_time", iter(range(100)).__next__)
    (empty := tmp_path / "a" / "empty").mkdir(parents=True)
    (tmp_path / "a" / "note.md").write_text("議事録", encoding="utf-8")
    os.utime(empty, (0, 0))
    watched, seen = ([tmp_path], ()), Folders()
    assert not seen.may_rest(*watched)
    assert len(seen.scan(*watched)) == 1
    assert seen.may_rest(*watched)
    assert not seen.may_rest([tmp_path], ("a",))
    (empty / "new.eml").touch()
    assert not seen.may_rest(*watched)
    assert len(seen.scan(*watched)) == 2
    later = folders.time.monotonic() + 3600
    monkeypatch.setattr(folders.time, "monotonic", lambda: later)
    assert not seen.may_rest(*watched)


async def test_a_word_that_is_everywhere_gives_the_latest_and_a_rare_one_the_best(office, monkeypatch):
    for name, value in {"RANKED_UP_TO": 0, "_GLANCE": 2, "_ENOUGH": 3, "_COMMON_FROM": 3}.items():
        monkeypatch.setattr(search, name, value)
    texts = {
        "稟議": "稟議と予算、予算、予算",
        "一": "予算",
        "二": "予算",
        "予算": "ご予算の件",
        "三": "見積",
        "四": "予算案",
    }
    days = (office.now - timedelta(days=10 - n) for n in range(len(texts)))
    await office.deliver(*(office.mail(text, subject=title, date=next(days)) for title, text in texts.items()))

    def found(text):
        return [hit.source.content.title for hit in office.desk.sources.search(text, limit=3)]

    assert found("予算") == found("算") == ["予算", "四", "二"]
    assert found("稟") == found("予算 稟議") == ["稟議"]
    monkeypatch.setattr(search, "_LATEST", 3)  # common, but not of late
    assert set(found("予算")[:2]) == {"予算", "稟議"}


async def test_the_last_contact_follows_a_mail_that_is_filed_elsewhere_or_deleted(office):
    first, other = office.desk.deals.all()
    await office.receive("ご確認ください")
    (mail,) = office.store.sources.of_deal(first.id, until=office.now)
    assert office.desk.deals.last_contact() == {first.id: mail.at}
    assert office.store.sources.last_contact(until=mail.at - timedelta(seconds=1)) == {}
    parts = (Part(company=other.company, deal=other.id),)
    office.store.sources.save(mail.model_copy(update={"placement": mail.placement.model_copy(update={"parts": parts})}))
    assert office.desk.deals.last_contact() == {other.id: mail.at}
    office.store.sources.delete(mail.id)
    assert office.desk.deals.last_contact() == {}
