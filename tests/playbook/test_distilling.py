import tomllib
from pathlib import Path

import pytest

from salesdesk.playbook.corrections import corrections_in
from salesdesk.playbook.particulars import without_particulars
from tests.benchmarks.lessons import finds_one

CASES = tomllib.loads((Path(__file__).parents[1] / "cases/lessons/development.toml").read_text(encoding="utf-8"))


def test_the_development_cases():
    assert [case for case in CASES["case"] if finds_one(case) is not case["lesson"]] == []


@pytest.mark.parametrize(
    ("text", "general"),
    [
        ("田中様には3月末まで48万円（10%）引き。", "〇〇様には〇〇まで〇〇（〇〇%）引き。"),
        ("Dana pays $4,000 for two years.", "… pays … for two years."),
        ("有効期限は2027.3.31です。", "有効期限は〇〇です。"),
        ("Reply within 3 days, as it ends on 2027-03-31.", "Reply within 3 days, as it ends on …."),
    ],
)
def test_advice_keeps_no_price_day_or_name(text, general):
    assert without_particulars(text, ["Dana"]) == general


def test_a_text_that_is_written_anew_is_no_correction():
    before, after = ("\n".join(f"{word} {'x' * n} is covered here." for n in range(40)) for word in ("Old", "A pilot"))
    assert corrections_in(before, after, by_colleague=True) == []
