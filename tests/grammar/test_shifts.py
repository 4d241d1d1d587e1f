from datetime import date

import pytest

from salesdesk.grammar.shifts import find_shifts, shifted

THURSDAY = date(2027, 4, 8)


@pytest.mark.parametrize(
    ("text", "words", "day"),
    [
        ("It will be a week later.", "a week later", "04-15"),
        ("We decide ten days after that", "ten days after that", "04-18"),
        ("We have pushed the vote back by two weeks.", "two weeks", "04-22"),
        ("We pushed the follow up back by two weeks.", "two weeks", "04-22"),
        ("Can we bring it forward a day?", "a day", "04-07"),
        ("It has slipped by a month", "a month", "05-08"),
        ("Make it the Thursday after.", "the Thursday after", "04-15"),
        ("The Monday before, please", "The Monday before", "04-05"),
        ("押印はその翌日です", "その翌日", "04-09"),
        ("その３日前までに", "その３日前", "04-05"),
        ("一週間前倒しします", "一週間", "04-01"),
        ("発注を2か月ほど延期します", "2か月", "06-08"),
    ],
)
def test_a_day_is_counted_from_another(text, words, day):
    (shift,) = find_shifts(text)
    assert (text[shift.start : shift.end], f"{shifted(THURSDAY, shift):%m-%d}") == (words, day)


@pytest.mark.parametrize(
    "text", ["the day after tomorrow", "the week before Easter", "for two weeks", "4月19日延期", "3日前に"]
)
def test_other_spans_are_no_shifts(text):
    assert find_shifts(text) == []
