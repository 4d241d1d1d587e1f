"""Offers from like answers, good and bad marks, and the search for better conditions."""

import pytest

from salesdesk.records.changes import Circumstances
from salesdesk.records.rules import Offer, SearchLimits
from salesdesk.trust.improve import Example, search
from tests.office import ME, TANAKA, WEBB


async def answer(office, lines, how):
    for line in lines:
        assert not office.desk.learning.offers()
        await getattr(office.desk.changes, how)([(await office.say(line)).id])


async def test_five_accepted_large_moves_offer_a_wider_limit(office):
    await answer(office, [f"amount: {n}" for n in (6_480_000, 4_000_000, 5_400_000, 3_600_000, 4_900_000)], "accept")
    (card,) = office.desk.learning.offers()
    assert (card.offer.rule.max_percent, office.rule("amount").rule.max_percent) == (40, 30)
    office.desk.learning.take_offer(card.offer.id)
    assert (office.rule("amount").rule.max_percent, office.desk.learning.offers()) == (40, [])


@pytest.mark.parametrize(("how", "mode"), [("accept", "auto"), ("reject", "off")])
async def test_five_like_answers_offer_a_mode_and_declining_lasts(office, how, mode):
    office.set_rule("task", mode="ask")
    await answer(office, [f"task: 2027-02-0{day}" for day in range(1, 6)], how)
    (card,) = office.desk.learning.offers()
    assert card.offer.rule.mode == mode
    office.desk.learning.decline_offer(card.offer.id)
    await answer(office, ["task: 2027-02-08", "task: 2027-02-09"], how)


async def test_an_accepted_exception_is_offered_to_be_lifted_alone(office):
    office.set_rule("task", except_channels=["transcript", "mail"])
    await answer(office, [f"task: 2027-02-0{day}" for day in range(1, 6)], "accept")
    assert office.desk.learning.offers()[0].offer.rule.except_channels == ("transcript",)


async def test_no_number_of_wins_offers_to_write_them_unasked(office):
    await answer(office, ["stage: won", "stage: lost"] * 4, "accept")
    assert not office.desk.learning.offers()


async def test_a_bad_mark_has_like_proposals_asked_until_it_is_removed(office):
    marked = await office.say("amount: 4200000 は代理店様への仕切り価格です")
    office.desk.learning.rate(marked.id, good=False, comment="仕切りは案件金額ではない")
    like = await office.say("amount: 90000 が代理店様への仕切り価格です", sender=WEBB)
    assert (like.status, like.reason.values) == ("asked", {"comment": "仕切りは案件金額ではない"})
    assert (await office.say("amount: 4300000 で合意いたします")).status == "applied"
    assert [lesson.card.change.id for lesson in office.desk.learning.lessons()] == [marked.id]
    office.desk.learning.forget(marked.id)
    assert (await office.say("amount: 4400000 は代理店様への仕切り価格です")).status == "applied"
    assert (office.desk.learning.lessons(), office.store.db.value("SELECT count(*) FROM feedback")) == ([], 1)


async def test_a_good_mark_lifts_the_readers_doubt_but_never_the_checkers(office):
    office.desk.learning.rate((await office.say("amount: 4200000 でいきましょう (doubt)")).id, good=True)
    assert (await office.say("amount: 4300000 でいきましょう (doubt)")).status == "applied"
    assert (await office.say("amount: 4400000 でいきましょう (unsure)")).status == "asked"


async def test_a_bad_draft_has_the_next_to_that_customer_asked(office):
    await office.receive("契約書案を送っていただけますでしょうか。")
    office.desk.learning.rate(office.desk.drafts.all()[0].id, good=False)
    assert (await office.receive("導入事例を教えていただけますか。"))["draft"].status == "asked"


async def test_the_weekly_search_proposes_and_the_person_approves_and_takes_back(office):
    office.set_rule("amount", withdraw_after=20)
    for n in range(30):
        ours = n % 5 == 0
        change = await office.say(f"amount: {4_500_000 + n}", **({"sender": ME, "to": TANAKA} if ours else {}))
        if ours and n != 10:
            await office.desk.changes.undo(change.id)
    assert not office.briefed("offer")
    office.wait(days=7)
    await office.desk.run_once()
    (offer,) = office.briefed("offer")
    assert offer.reason.startswith("This would have avoided 5 of 5 corrections and cost 1 of the right changes.")
    assert offer.detail.endswith("it was said by me.") and not office.rule("amount").rule.except_speakers
    office.desk.learning.take_offer(offer.subject)
    assert office.rule("amount").rule.except_speakers == ("us",)
    office.desk.rules.take_back("amount")
    assert not office.rule("amount").rule.except_speakers


def examples(marks):
    """m, t and i are right changes from mail, transcripts and instructions; M, T and I were corrected."""
    channels = {"m": "mail", "t": "transcript", "i": "instruction"}
    return [
        Example(Circumstances(channel=channels[mark.lower()], speaker="them", customer=(f"顧客{n}",)), mark.isupper())
        for n, mark in enumerate(marks)
    ]


@pytest.mark.parametrize(
    ("marks", "limits", "result"),
    [
        ("mmmT" * 4, {}, "too_little_history"),
        ("mmmT" * 4 + "m" * 14, {}, "too_little_history"),
        ("mmmT" * 8, {}, "proposed"),
        ("mmmI" * 8, {}, "failed_on_later_history"),
        ("mmmT" * 5 + "mmtM" * 3, {}, "failed_on_later_history"),
        ("mttT" * 8, {"trials": 1}, "nothing_better"),
        ("mttT" * 8, {"trials": 1, "cost_percent": 70}, "proposed"),
    ],
)
async def test_the_search_keeps_to_its_limits_and_to_what_later_history_bears_out(office, marks, limits, result):
    found = search(office.rule("task").version, examples(marks), SearchLimits(**limits))
    assert found.result == result and found.trials <= SearchLimits(**limits).trials
    assert bool(found.offer) == (result == "proposed")
    assert not found.offer or Offer.model_validate_json(found.offer.model_dump_json()) == found.offer


async def test_candidates_that_repeat_another_cost_no_trial(office):
    one_customer = [
        Example(e.facts.model_copy(update={"customer": (e.facts.channel,)}), e.corrected) for e in examples("mmmT" * 8)
    ]
    found = search(office.rule("task").version, one_customer, SearchLimits())
    assert (found.trials, found.skipped, found.offer.rule.except_channels) == (2, 4, ("transcript",))
