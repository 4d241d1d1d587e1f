"""A promise closes on the mail that keeps it, moves when it is put off, and otherwise stays."""

import tomllib
from datetime import date, datetime, timedelta
from pathlib import Path

import pytest

from salesdesk.app import built_in_judges
from salesdesk.checking.checker import check
from salesdesk.loop.situations import situations_of
from salesdesk.reading.handing import is_all_done
from salesdesk.records.crm import Task
from salesdesk.records.proposals import Evidence, Proposal
from tests.benchmarks.promises import mail, play
from tests.office import ME, START, TOKYO, WEBB, Office

CASES = tomllib.loads((Path(__file__).parents[1] / "cases/promises/tuning.toml").read_text(encoding="utf-8"))["case"]
KEPT = "Please find the revised quote attached."


async def write(office, text, by="us", **more):
    office.wait(hours=1)
    return await office.deliver(mail(office, text, by=by, customer=WEBB, **more))


def tasks(office):
    return [(task.due, task.done) for task in office.store.records.all(Task)]


@pytest.fixture
async def promised(real_office):
    await write(real_office, "I'll send you the revised quote by Friday.")
    return real_office


async def test_no_case_is_closed_or_moved_wrongly(tmp_path):
    office = Office(tmp_path, judges=built_in_judges).sign_up()
    results = await play(CASES, office)
    office.close()
    outcomes = [(result, case["expect"]) for result, case in zip(results, CASES, strict=True)]
    assert all(result in (expected, "asked") for result, expected in outcomes)
    assert outcomes.count(("kept", "kept")) >= 14


async def test_a_closing_quotes_its_mail_corrects_nothing_and_stays_undone(promised):
    closing = (await write(promised, KEPT, file="q.pdf"))["task"]
    assert (closing.evidence[0].quote, tasks(promised)) == (KEPT, [(date(2027, 1, 22), True)])
    assert not any(change.corrected_by for change in promised.store.changes.written(closing.place))
    await promised.desk.changes.undo(closing.id)
    await promised.deliver(*sorted(promised.folder.glob("mail/*")))
    await write(promised, KEPT, file="q.pdf")
    assert tasks(promised) == [(date(2027, 1, 22), False)]


async def test_a_put_off_promise_is_one_task_and_undo_moves_it_back(promised):
    move = (await write(promised, "Sorry, I will send the quote by 27 January instead."))["task"]
    assert tasks(promised) == [(date(2027, 1, 27), False)]
    await promised.desk.changes.undo(move.id)
    assert tasks(promised) == [(date(2027, 1, 22), False)]


@pytest.mark.parametrize("sent", [START + timedelta(minutes=5), START - timedelta(days=3)])
async def test_a_mail_from_before_the_promise_does_not_keep_it(promised, sent):
    assert "task" not in await write(promised, KEPT, file="q.pdf", date=sent)


async def test_a_mail_on_another_deal_keeps_nothing(promised):
    await promised.import_text("Deal,Company,Stage\nTelematics pilot,Larkfield Freight Ltd,proposal\n")
    assert "task" not in await write(promised, KEPT, file="q.pdf", subject="Telematics pilot")


async def test_a_reservation_anywhere_in_the_mail_is_asked_about(promised):
    closing = (await write(promised, f"{KEPT} It leaves only the hardware out.", file="q.pdf"))["task"]
    assert closing.reason.key == "checking.promise.outstanding"


async def test_a_forgotten_attachment_is_asked_about(promised):
    assert (await write(promised, KEPT))["task"].reason.key == "checking.promise.no_attachment"


@pytest.mark.parametrize(
    ("promise", "text", "file"),
    [
        ("I'll send the quote for the north depot by Friday.", "Attached is the quote for the south depot.", "q.pdf"),
        ("I'll send the quote by Friday.", "Here is a quote we wrote for a bakery.", "q.pdf"),
        ("金曜日までに本社分の見積書をお送りします。", "支店分の見積書を添付いたします。", "見積書.pdf"),
        ("金曜日までに第2期の見積書をお送りします。", "第1期の見積書を添付いたします。", "見積書.pdf"),
    ],
)
async def test_a_hand_over_that_says_more_than_the_promise_is_asked_about(real_office, promise, text, file):
    await write(real_office, promise)
    assert (await write(real_office, text, file=file))["task"].reason.key == "checking.promise.says_more"
    assert tasks(real_office) == [(date(2027, 1, 22), False)]


@pytest.mark.parametrize(
    ("by", "text"),
    [
        ("them", "Here is the revised quote."),
        ("us", "Did the revised quote arrive?"),
        ("us", "I am still working on the quote."),
        ("us", "Here is the agenda."),
        ("us", "I sent the quote to my manager."),
    ],
)
async def test_the_checker_alone_stops_a_wrong_closing(promised, by, text):
    source = promised.store.sources.get((await write(promised, text, by))["activity"].source)
    (situation,) = situations_of(source, promised.store, promised.desk._context.intake.directory)
    task, evidence = situation.tasks[0], Evidence(source=source.id, quote=text, speaker="", side="us", at=source.at)
    closing = Proposal.of_record(task.deal, task.model_copy(update={"done": True}), evidence)
    assert check(closing.model_copy(update={"over": task.model_dump(mode="json")}), situation).result != "confirmed"


async def test_the_checker_alone_doubts_that_the_day_of_sending_is_a_deadline(promised):
    text = "We posted the revised quote today."
    source = promised.store.sources.get((await write(promised, text, "them"))["activity"].source)
    (situation,) = situations_of(source, promised.store, promised.desk._context.intake.directory)
    task, evidence = situation.tasks[0], Evidence(source=source.id, quote=text, speaker="", side="us", at=source.at)
    move = Proposal.of_record(task.deal, task.model_copy(update={"due": situation.me.day_of(source.at)}), evidence)
    assert check(move.model_copy(update={"over": task.model_dump(mode="json")}), situation).result != "confirmed"


@pytest.mark.parametrize(
    ("text", "done"),
    [
        ("We posted the kit today.", True),
        ("本日、図面を発送しました。", True),
        ("I sent the form, sign it today.", False),
    ],
)
def test_only_a_report_of_today_makes_no_task(text, done):
    assert is_all_done(text) is done


async def nudges(office, day):
    office.now = datetime(2027, 2, day, 9, tzinfo=TOKYO)
    await office.desk.run_once()
    return sum(draft.purpose == "nudge" for draft in office.desk.drafts.all())


@pytest.mark.parametrize("ending", ["kept", "note"])
async def test_a_nudge_skips_a_holiday_and_ends_with_a_kept_promise_or_a_note(real_office, ending):
    office = real_office
    office.now = datetime(2027, 2, 8, 10, tzinfo=TOKYO)  # the 11th is a holiday
    await office.receive("Could you send your user list by 10 February?", sender=ME, to=WEBB)
    assert [await nudges(office, day) for day in (16, 17)] == [0, 1]
    if ending == "kept":
        await write(office, "Here is the user list.", "them", file="users.csv")
        assert tasks(office) == [(date(2027, 2, 10), True)]
    else:
        await office.desk.asking.ask("Note: Dana at Larkfield Freight rang, and the list is on its way.")
    assert not await nudges(office, 18)


@pytest.mark.parametrize("rest", ["Oops, wrong file.", "Page two is blank.", "The Leeds figures will follow."])
async def test_a_later_sentence_that_does_not_name_the_thing_still_stops_the_closing(promised, rest):
    assert (await write(promised, f"{KEPT} {rest}", file="q.pdf"))["task"].status == "asked"
    assert tasks(promised) == [(date(2027, 1, 22), False)]
