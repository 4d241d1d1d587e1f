from decimal import Decimal

import pytest

from salesdesk.desk.values import edited
from salesdesk.records.crm import Address, Deal
from salesdesk.records.errors import WrongCall
from salesdesk.records.lessons import Lesson, Origin
from salesdesk.records.tools import Budget
from tests.office import START


async def test_a_limit_in_dollars_is_refused_if_absurd_but_a_stored_one_loads(office):
    for absurd in ("1e400", "1e9999999"):
        with pytest.raises(WrongCall, match="bad_limit"):
            office.desk.tools.set({"dollars": absurd})
    office.desk.tools.set({"dollars": "1e2"})
    assert office.desk.tools.budget.dollars == 100
    assert Budget.model_validate({"dollars": "1" + "0" * 400}).dollars == Decimal("1e400")


@pytest.mark.parametrize("advice", ["", "\u3000", "x" * 2001], ids=["empty", "blank", "long"])
def test_an_answer_cannot_make_a_lesson_that_its_page_would_refuse(advice):
    lesson = Lesson(
        id="lesson-1", advice="先に予算を聞く。", origin=Origin(how="written", who=Address(email=""), at=START)
    )
    with pytest.raises(WrongCall, match="advice_needed"):
        edited(lesson, {"advice": advice}, fields=("advice",))


@pytest.mark.parametrize("typed", ["$500", "＄５００"])
def test_a_bare_dollar_sign_fits_any_dollar(typed):
    deal = Deal(id="deal-1", name="Depot", company=None, currency="CAD")
    assert edited(deal, {"amount": typed}, fields=("amount",)).amount == 500


async def test_a_blank_folder_is_not_the_working_directory(office):
    office.desk.settings.update(watched_folders=["", str(office.folder)])
    assert office.desk.settings.profile.watched_folders == (str(office.folder),)
