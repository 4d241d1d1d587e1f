"""Only a plain situation is confirmed, however sure a reader may be of it."""

from datetime import date
from decimal import Decimal

import pytest

from salesdesk.records.crm import Address, Deal, Stage
from salesdesk.records.files import Forwarded
from salesdesk.records.proposals import Evidence, Kind, Proposal
from tests.reading.scenes import BUYER, ME, MONDAY, notes, ours, outcome, scene, theirs, transcript

TOTAL, DAY = Decimal(4_600_000), date(2027, 7, 9)


def verdict(kind, value, situation, words, side):
    evidence = Evidence(source=situation.source.id, quote=words, speaker="", side=side, at=situation.source.at)
    return outcome(Proposal.of_field("deal", kind, value, evidence), situation)


@pytest.mark.parametrize(
    ("form", "side", "words", "expected"),
    [
        (ours, "us", "お見積りは460万円です。", "confirmed"),
        (ours, "us", "Hosting over three years runs to ¥4,600,000.", "unsure not_offered"),
        (ours, "us", "お見積りは1拠点あたり半年で460万円です。", "unsure rate"),
        (theirs, "them", "We accept your ¥4,600,000.", "confirmed"),
        (theirs, "them", "The adjuster settled at ¥4,600,000.", "unsure only_their_word"),
        (notes, None, "460万円（税抜）で双方合意。", "confirmed"),
        (notes, None, "見積書を提出。460万円。", "confirmed"),
        (notes, None, "The landlord's offer is ¥4,600,000.", "unsure not_settled"),
        (lambda words: transcript((ME, words)), "us", "お見積りは460万円です", "unsure spoken"),
    ],
)
def test_a_total_must_be_shown_to_be_ours(form, side, words, expected):
    assert verdict(Kind.AMOUNT, TOTAL, scene(form(words)), words, side) == expected


def test_an_empty_amount_is_filled_only_by_a_figure_that_is_called_the_price():
    for words, expected in (("役員研修で460万円。", "unsure not_offered"), ("合計は460万円です。", "confirmed")):
        situation = scene(ours(f"お見積書を添付します。{words}"), amount=None)
        assert verdict(Kind.AMOUNT, TOTAL, situation, words, "us") == expected


@pytest.mark.parametrize(
    ("form", "side", "words", "expected"),
    [
        (theirs, "them", "We will sign on 9 July.", "confirmed"),
        (theirs, "them", "屋根の工事は820万円になり、7月9日に契約します。", "unsure other_paper"),
        (notes, None, "7月9日に発注するとのこと。", "confirmed"),
        (notes, None, "比較を経て7月9日に発注", "unsure nobody_said"),
        (notes, None, "7月9日(金)に発注", "unsure nobody_said"),
        (notes, None, "7月9日（金曜日）に発注（予定）", "unsure nobody_said"),
        (notes, None, "7月9日に発注（50ライセンス）", "unsure nobody_said"),
        (notes, None, "Order on 9 July (Fri)", "unsure nobody_said"),
        (notes, None, "Order on 9 July (TBC)", "unsure nobody_said"),
        (notes, None, "7月9日(金)に発注（金子）", "confirmed"),
        (notes, None, "7月9日に発注（林）", "confirmed"),
        (notes, None, "Order on 9 July (Dana Webb)", "confirmed"),
        (lambda words: transcript((BUYER, words)), "them", "7月9日に発注します", "unsure spoken"),
    ],
)
def test_a_day_must_be_shown_to_be_the_customers_own(form, side, words, expected):
    assert verdict(Kind.CLOSE_DATE, DAY, scene(form(words)), words, side) == expected


def test_a_message_that_says_it_is_about_something_else_is_asked():
    words = "We will sign on 9 July."
    situation = scene(theirs(f"The new roof is sorted. {words}\n\nIt has no bearing on our talks."))
    assert verdict(Kind.CLOSE_DATE, DAY, situation, words, "them") == "unsure an_aside"


@pytest.mark.parametrize(("heading", "expected"), [("検査装置", "confirmed"), ("その他", "unsure deal_not_named")])
def test_one_of_several_deals_must_be_named_beside_its_value(heading, expected):
    other = Deal(id="other", name="保守サービス", company="ginga", currency="JPY")
    words = "7月9日に発注するとのこと。"
    situation = scene(notes(f"{heading}\n{words}"), other_deals=(other,))
    assert verdict(Kind.CLOSE_DATE, DAY, situation, words, None) == expected


@pytest.mark.parametrize(
    ("recipient", "expected"), [(ME, "confirmed"), (Address(email="ito@kawasemi.example"), "unsure others_mail")]
)
def test_a_forwarded_mail_must_have_been_sent_to_us(recipient, expected):
    words = "7月9日に発注します。"
    inner = Forwarded(sender=BUYER, to=(recipient,), date=MONDAY, text=words)
    assert verdict(Kind.CLOSE_DATE, DAY, scene(theirs("転送します。", forwarded=inner)), words, "them") == expected


def test_a_rate_is_no_proposal():
    words = "We charge ¥9,000 per hour."
    assert verdict(Kind.STAGE, Stage.PROPOSAL, scene(ours(words), stage="qualified"), words, "us") == "unsure no_quote"
