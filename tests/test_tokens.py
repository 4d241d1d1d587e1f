import pytest

from salesdesk.tokens import differing, is_same_task


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Could you send the contract by November 10", "I will get the draft contract to you by Tuesday", True),
        ("Could you send the contract by November 10", "Could you send the security form by November 10", False),
        ("Could you send the contract by Friday", "You will have that by Friday", True),
        ("来週金曜までに契約書案をお送りください", "契約書は1月29日までに送付いたします", True),
        ("来週金曜までに契約書案をお送りください", "来週金曜までに体制図をお送りください", False),
    ],
)
def test_two_tasks_of_one_day_differ_only_if_they_name_different_things(one, other, same):
    assert is_same_task(one, other) == same


def test_a_difference_is_not_cut_inside_brackets():
    assert differing("納期は5月7日（金）です", "納期は5月10日（月）です") == ("5月7日（金）", "5月10日（月）")
    assert differing("Fee (net) $40 each", "Fee (gross) $44 each") == ("(net) $40", "(gross) $44")
