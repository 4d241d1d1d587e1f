import gc
import shutil
import sys
from datetime import timedelta
from typing import NamedTuple

import pytest

from salesdesk.desk.releasing import Choices
from salesdesk.forgetting import files, tables
from salesdesk.keeping.restoring import restore
from salesdesk.loop import forgetting
from salesdesk.records.base import note
from salesdesk.records.changes import Status
from salesdesk.records.crm import Address, Contact
from salesdesk.records.errors import Problem, WrongCall
from salesdesk.records.facts import NICKNAMES
from salesdesk.records.files import Chat, ChatUser
from salesdesk.records.lessons import Lesson, Origin
from salesdesk.records.models import Call, Exchange, Reply
from salesdesk.store.marks import Marks
from tests.loop.test_preparation import WEDNESDAY, at, invitation, notes
from tests.office import ME, WEBB, asked_in
from tests.team.searching import holding


class Cast(NamedTuple):
    language: str
    company: str
    name: str
    surname: str
    namesake: str  # at another customer
    colleague: str
    said: str
    word: str  # of that
    names_them: str
    others_word: str


CASTS = [
    Cast("ja", "株式会社瑠璃鋳造", "鷹觜 宗一郎", "鷹觜", "鷹觜 花子", "小松 恵",
         "来期は琥珀色の倉庫を建て替える計画があり、社内でもまだ内密です。", "琥珀", "鷹觜部長", "瑪瑙"),
    Cast("en", "Quillfeather Mills Ltd", "Zebulon Oakhurst", "Oakhurst", "Maria Oakhurst", "Priya Nair",
         "We secretly plan to rebuild the vermilion warehouse next year.", "vermilion", "Mr Oakhurst", "turquoise"),
]  # fmt: skip
ADDRESS, DOMAIN = "zo1@rurichuzo.example", "rurichuzo"


@pytest.fixture(params=CASTS, ids=lambda cast: cast.language)
def cast(request):
    return request.param


async def import_sheets(office, cast):
    await office.import_text(f"Deal,Company,Stage,Amount,Currency\nFoundry line,{cast.company},proposal,7300000,JPY\n")
    await office.import_text(
        f"Name,Email,Company,Phone\n{cast.name},{ADDRESS},{cast.company},03-5550-7781\n"
        f"{cast.colleague},second@{DOMAIN}.example,{cast.company},\n"
        f"{cast.namesake},namesake@larkfield.example,Larkfield Freight Ltd,\n"
    )


@pytest.fixture
async def known(new_office, cast):
    """A workspace in which they have left something everywhere."""
    office = await new_office.set_up(language=cast.language)
    desk, them = office.desk, f"{cast.name} <{ADDRESS}>"
    await import_sheets(office, cast)
    office.theirs = desk.deals.all()[-1]
    lines = f"{cast.said}\namount: 7100000 {cast.word}\ntask: 2027-01-25 {cast.word}\n{cast.name} 03-5550-7781"
    made = await office.receive(lines, sender=them, subject=cast.word, message_id=f"<1@{DOMAIN}.example>")
    desk.learning.rate(made["task"].id, good=True, comment=f"{cast.word} {cast.name}")
    desk.learning.rate(made["amount"].id, good=True, comment=cast.names_them)
    reply = Reply(
        text=cast.word, input_tokens=9, exchanges=[Exchange(request=lines, status=200, raw="", milliseconds=1)]
    )
    call = Call(run=made["amount"].run, job="read", model="m", at=office.now, milliseconds=1, digest="d", reply=reply)
    values = call.run, office.now.timestamp(), call.model_dump_json()
    office.store.db.execute("INSERT INTO calls VALUES (NULL, ?, ?, 0, 0.5, ?)", *values)
    quoting = f"{cast.names_them}: {cast.said}\n{cast.others_word}\n\nOn Monday, {them} wrote:\n> {cast.said}"
    await office.receive(quoting, sender=f"{cast.colleague} <second@{DOMAIN}.example>", cc=them)
    await office.receive(
        f"amount: 52000 {cast.names_them} sapphire", sender=f"{cast.namesake} <namesake@larkfield.example>"
    )
    inbox = office.home / "inbox"
    shutil.copy(office.mail(cast.said * 2, sender=them), inbox / f"{cast.name}.eml")
    shutil.copy(invitation(office, WEDNESDAY, guest=ADDRESS), inbox)
    await office.desk.run_once()
    await office.deliver(office.write(f"{cast.company} plan.md", f"# {cast.company}\n\n{cast.name}: {cast.said}\n"))
    await at(office, 19, 9)
    assert notes(office)
    await desk.playbook.account(cast.company)
    office.lesson = await desk.playbook.write(f"Ask {cast.name} who signs.", deal=office.theirs.id)
    office.team = office.folder / "team"
    office.team.mkdir()
    await desk.sharing.use_folder(office.team)
    choices = Choices(unmasked=True)
    await desk.sharing.share(office.lesson.id, choices, desk.sharing.preview(office.lesson.id, choices).digest)
    office.store.db.execute("VACUUM INTO ?", str(office.home / "salesdesk.format-3.db"))
    office.write("home/backups/daily-20270118T000000Z.zip", cast.word)
    office.write("home/pages/cached.pdf", cast.word)
    office.write("home/salesdesk.log", f"failed for {ADDRESS}\n")
    office.write("home/cases.toml", f'body = "{cast.name}: {cast.said}"\n')
    assert holding(office.team, cast.name)
    return office


def personal(cast):
    return cast.name, cast.name.split()[1 if cast.language == "ja" else 0], cast.word, "zo1@", "5550-7781"


async def everything_still_works(office):
    desk = office.desk
    assert desk.audit.export(office.folder / "audit.csv")
    assert desk.today.briefing().sections
    for run in office.store.db.column("SELECT id FROM runs"):
        desk.changes.trace(run)
    for source in office.store.db.column("SELECT source FROM changes WHERE source IS NOT NULL"):
        desk.sources.get(source)
    for deal in desk.deals.all():
        list(desk.deals.timeline(deal.id))
    assert {each.result for each in await desk.changes.undo_all()} <= {"done", "kept"}
    assert "failed" not in {each.result for each in await desk.changes.redo_all()}
    assert not office.store.runs.failed()
    assert not office.store.db.rows("PRAGMA foreign_key_check")
    for table in ("ledger", "feedback", "rules"):
        assert office.store.db.value("SELECT count(*) FROM sqlite_master WHERE name GLOB ?", f"{table}_no_*") == 2


async def brought_again(office, cast):
    office.restart()
    await import_sheets(office, cast)
    office.desk.settings.update(watched_folders=[str(office.folder / "mail")])
    await office.deliver(*office.folder.glob("*.md"), *office.folder.glob("*.ics"))
    await office.receive(f"New: {cast.word}", sender=f"{cast.name} <{ADDRESS}>")


def test_every_table_is_cleaned_or_declared_free_of_their_text(new_office):
    found = new_office.store.db.column("SELECT name FROM sqlite_master WHERE type = 'table'")
    assert sorted(found) == sorted([*tables.CLEANED, *tables.FREE])


async def test_a_person_leaves_no_byte_and_their_namesake_stays(known, cast):
    desk, entries = known.desk, known.store.ledger.last_entry()
    farewell = await desk.forgetting.preview(desk.forgetting.who(ADDRESS))
    assert (farewell.counts["sources"], farewell.counts["share"]) == (2, 1)
    assert farewell.counts["older_copies"] >= 2
    assert str(known.folder / f"{cast.company} plan.md") in farewell.files
    assert any(cast.name in path for path in farewell.deleted)
    assert holding(known.home, cast.word)

    await desk.forgetting.forget(farewell.subject)
    assert holding(known.home, *personal(cast)) + holding(known.team, *personal(cast)) == []
    assert len(known.store.ledger.entries()) == entries
    assert desk.deals.get(known.theirs.id).amount == 7_100_000
    (second,) = known.store.sources.search(cast.others_word, limit=5)
    assert cast.surname not in second.text
    (namesakes,) = known.store.sources.search("sapphire", limit=5)
    assert cast.names_them in namesakes.text
    assert cast.namesake in [each.name for each in known.store.records.all(Contact)]
    assert [each.advice[:4] for each in desk.playbook.lessons()] == ["Ask "]
    assert known.store.db.value("SELECT total(charged) FROM calls") == 0.5
    await everything_still_works(known)
    await brought_again(known, cast)
    assert holding(known.home, cast.name, "zo1@", "5550-7781") == []
    assert not known.store.sources.search("New", limit=5)


async def test_a_customer_leaves_no_byte_and_the_others_stay(known, cast):
    desk = known.desk
    others = [deal for deal in desk.deals.all() if deal.id != known.theirs.id]
    theirs = (*personal(cast), cast.company.strip("株式会社").split()[0], DOMAIN, cast.colleague, cast.others_word)
    theirs += ("7100000", "7,100,000", "Foundry")
    known.store.settings.set(NICKNAMES, {known.theirs.id: ["Kestrel"]})
    await known.receive("The Kestrel job is late.", subject="Kestrel")
    theirs += ("Kestrel",)
    await desk.forgetting.forget(desk.forgetting.who(cast.company))
    assert holding(known.home, *theirs) + holding(known.team, *theirs) == []
    assert desk.deals.all() == others
    assert cast.names_them in known.store.sources.search("sapphire", limit=5)[0].text
    assert [(each.deal, each.origin.deal_name) for each in desk.playbook.lessons()] == [(None, "")]
    await everything_still_works(known)
    await brought_again(known, cast)
    assert holding(known.home, *theirs) == []

    known.desk.forgetting.allow_again(cast.company)
    await import_sheets(known, cast)
    assert len(known.desk.deals.all()) == 3


def restore_from(office, file):
    office.close()
    restored = restore(office.home, file, now=office.now)
    office.restart()
    return restored


@pytest.mark.parametrize(("cast", "is_customer"), [(CASTS[0], False), (CASTS[1], True)], ids=["person", "customer"])
async def test_a_restore_forgets_them_again_and_keeps_what_it_replaces(known, cast, is_customer):
    backup = await known.desk.safety.back_up(known.folder / "before.zip")
    await known.desk.forgetting.forget(known.desk.forgetting.who(cast.company if is_customer else ADDRESS))
    deals, restored = known.desk.deals.all(), restore_from(known, backup.file)
    await known.desk.safety.back_up_if_due()
    assert list(known.desk.safety.folder.iterdir()) == [restored.replaced]
    await known.desk.run_once()
    assert holding(known.home, *personal(cast)) + holding(known.team, *personal(cast)) == []
    assert (known.desk.deals.all(), restored.replaced.exists()) == (deals, True)
    assert cast.names_them in known.store.sources.search("sapphire", limit=5)[0].text
    await everything_still_works(known)
    await brought_again(known, cast)
    assert holding(known.home, cast.name, "zo1@") == []


async def test_a_backup_from_before_they_were_a_contact_loses_them_too(office):
    await office.receive("Vermilion.", sender="Ira Quillon <ira@larkfield.example>")
    await office.receive("Ira Quillon has the turquoise file.", sender=WEBB)
    backup = await office.desk.safety.back_up(office.folder / "before.zip")
    await office.import_text("Name,Email,Company\nIra Quillon,ira@larkfield.example,Larkfield Freight Ltd\n")
    await office.desk.forgetting.forget(office.desk.forgetting.who("Ira Quillon"))
    restore_from(office, backup.file)
    office.desk.settings.pause(True)
    await office.desk.run_once()
    assert holding(office.home, "vermilion", "quillon", "ira@") == []
    assert office.store.sources.search("turquoise", limit=1)
    office.desk.forgetting.allow_again("ira@larkfield.example")
    assert not office.store.forgotten.marks


async def test_forgetting_again_that_fails_is_told_and_tried_again(office, monkeypatch):
    await office.receive("琥珀の件です。")
    office.write("home/documents/note.md", "田中 一郎")
    backup = await office.desk.safety.back_up(office.folder / "before.zip")
    await office.desk.forgetting.forget(office.desk.forgetting.who("田中 一郎"))
    restore_from(office, backup.file)
    with monkeypatch.context() as patch:
        patch.setattr(files, "why_open", lambda path: note("saving.held", file=path.name))
        await office.desk.run_once()
        await office.desk.safety.back_up_if_due()
    assert ["could not be removed yet" in each.reason for each in office.desk.safety.alerts()] == [True]
    await office.desk.run_once()
    await office.desk.safety.back_up_if_due()
    assert (holding(office.home, "琥珀", "田中"), list(office.desk.safety.alerts())) == ([], [])
    assert len(list(office.desk.safety.folder.glob("daily-*"))) == 1


class PowerCut(BaseException):
    pass


@pytest.mark.parametrize("cast", CASTS[:1], ids=["ja"])
@pytest.mark.parametrize("moment", ["tables", "shares"])
async def test_once_begun_it_finishes_after_a_restart(known, cast, moment, monkeypatch):
    def cut(*_):
        raise PowerCut

    with monkeypatch.context() as patch:
        patch.setitem(tables.CLEANED, "search", cut) if moment == "tables" else patch.setattr(forgetting, "Shares", cut)
        with pytest.raises(PowerCut):
            await known.desk.forgetting.forget(known.desk.forgetting.who(ADDRESS))
    known.restart()
    await known.desk.run_once()
    assert holding(known.home, *personal(cast)) + holding(known.team, *personal(cast)) == []
    assert len(known.desk.playbook.lessons()) == 1


async def test_two_with_one_surname_at_one_company_stay_two(office):
    await office.import_text("Name,Email,Company\n田中 花子,hanako@hokuto-seiki.example,株式会社北斗精機\n")
    await office.receive(
        "田中一郎は休みです。田中花子が伺います。\n田中", sender="田中 花子 <hanako@hokuto-seiki.example>"
    )
    with pytest.raises(WrongCall, match="which"):
        office.desk.forgetting.who("田中")
    farewell = await office.desk.forgetting.preview(office.desk.forgetting.who("田中一郎"))
    assert any("“田中” standing alone" in line for line in farewell.unreached)
    await office.desk.forgetting.forget(farewell.subject)
    (mail,) = office.store.sources.search("伺います", limit=5)
    assert (mail.content.text, mail.content.sender.name) == ("■■■■は休みです。田中花子が伺います。\n田中", "田中 花子")


async def test_a_quotation_that_runs_into_their_name_leaves_none_of_it(office):
    await office.receive("来期の予算は三月の役員会で決まります。\n田中")
    page = office.write("home/documents/note.md", "「来期の予算は三月の役員会で決まります。」（田中 一郎）")
    await office.desk.forgetting.forget(office.desk.forgetting.who("田中 一郎"))
    assert set(page.read_text(encoding="utf-8")) == set("「■）")


async def test_somebody_who_is_no_contact_is_forgotten_by_address(office):
    await office.receive("Vermilion.", sender="Ira Quillon <ira@larkfield.example>")
    await office.desk.forgetting.forget(office.desk.forgetting.who("Ira@larkfield.example"))
    assert holding(office.home, "vermilion", "quillon", "ira@") == []
    for typed in ("nobody@larkfield.example", "", "Zed", ME.partition("<")[2][:-1]):
        with pytest.raises(Problem, match=r"nobody|yourself"):
            await office.desk.forgetting.preview(office.desk.forgetting.who(typed))


async def test_no_modules_cache_keeps_their_words(real_office):
    def remembered():
        modules = [module for name, module in sys.modules.items() if name.startswith("salesdesk.")]
        caches = [each for module in modules for each in vars(module).values() if hasattr(each, "cache_clear")]
        keys = (key for held in gc.get_referents(*caches) for key in (held if isinstance(held, dict) else [held]))
        return [key for key in keys if isinstance(key, str | tuple) and "瑪瑙倉庫" in str(key)]

    await real_office.receive("瑪瑙倉庫向けの見積書を金曜日までに送っていただけますか？")
    assert remembered()
    await real_office.desk.forgetting.forget(real_office.desk.forgetting.who("田中 一郎"))
    assert remembered() == []


async def test_no_opened_document_or_chosen_lesson_stays_in_memory(office, monkeypatch):
    recall, said = office.desk._context.recall, "田中 一郎様には先に予算を聞く。"
    lesson = Lesson(id="lesson-1", advice=said, origin=Origin(how="written", who=Address(email=""), at=office.now))
    await recall._library.open(office.write("提案.md", said))
    with monkeypatch.context() as patch:
        patch.setattr(recall, "lessons", lambda: [lesson])
        recall.lessons_for(office.deal)
    memos = (recall._library._contents, recall._fitting)
    assert [said in str(memo) for memo in memos] == [True, True]
    await office.desk.forgetting.forget(office.desk.forgetting.who("田中 一郎"))
    assert ["田中" in str(memo) for memo in memos] == [False, False]


async def test_drafts_and_requests_about_them_go_too(real_office):
    office, desk = real_office, real_office.desk
    made = await office.receive("佐藤様\n\n琥珀倉庫向けの見積書を金曜日までに送っていただけますか？\n\n田中")
    await desk.asking.ask("北斗精機の田中さんは何と言っていた？")
    assert made["draft"].status is Status.APPLIED
    office.now += timedelta(hours=1)
    await desk.forgetting.forget(desk.forgetting.who("田中 一郎"))
    await desk.run_once()
    assert (holding(office.home, "琥珀", "田中", "tanaka"), desk.drafts.all()) == ([], [])
    assert list((office.home / "drafts").iterdir()) == []
    assert desk.asking.report(asked_in(office.store)[0])
    await everything_still_works(office)


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("WILL  WEBB, ｗｉｌｌ ｗｅｂｂ", "■■■■■■■■■■, ■■■■■■■■■"),
        ("Will will use a web browser with Webber.", "■■■■ will use a web browser with Webber."),
        ("髙橋様と高橋製作所", "■■様と高橋製作所"),
        ("w@a.example, jw@a.example, w+x@a.example", "■■■■■■■■■■■, jw@a.example, ■■■■■■■■■■■■■"),
    ],
)
def test_a_name_is_found_however_it_is_written_and_never_inside_another(text, left):
    marks = Marks()
    for kind, value in [("name", "Will Webb"), ("short", "Will"), ("short", "Webb"), ("short", "高橋")]:
        marks.add(kind, value)
    marks.add("address", "w@a.example")
    assert marks.mask(text) == left


async def test_their_chat_messages_and_their_turns_in_minutes_go(office):
    intake, people = office.desk._context.intake, {"U1": "tanaka@hokuto-seiki.example", "U2": "mori@aoba-soft.example"}

    def say(user, text):
        author = ChatUser(id=user, name=user, email=people[user])
        where = {"channel": "C1", "channel_name": "北斗精機", "title": "#北斗精機", "ts": f"18000000{user[1]}.0"}
        intake.add_chat(Chat(**where, author=author, date=office.now, text=text), origin="slack")

    say("U1", "北斗精機の琥珀倉庫を建て替えます")
    say("U2", "北斗精機の田中さんに瑪瑙を送りました")
    turns = ("<v 田中 一郎>北斗精機では翡翠を使っています。", "<v 佐藤 美咲>珊瑚の資料をお送りします。")
    cues = "".join(f"00:0{n}:00.000 --> 00:0{n}:30.000\n{turn}\n\n" for n, turn in enumerate(turns))
    await office.deliver(office.write("北斗精機 商談.vtt", f"WEBVTT\n\n{cues}"))
    assert len({word for _, word, _ in holding(office.home, "琥珀", "翡翠", "田中")}) == 3
    await office.desk.forgetting.forget(office.desk.forgetting.who("田中 一郎"))
    say("U1", "北斗精機の琥珀倉庫を建て替えます")
    await office.deliver(office.folder / "北斗精機 商談.vtt")
    assert holding(office.home, "琥珀", "翡翠", "田中") == []
    assert all(office.store.sources.search(word, limit=1) for word in ("瑪瑙", "珊瑚"))
