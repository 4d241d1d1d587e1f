from decimal import Decimal

import pytest

from salesdesk.records.errors import WrongCall
from salesdesk.records.tools import Budget


async def test_a_limit_in_dollars_is_refused_if_absurd_but_a_stored_one_loads(office):
    for absurd in ("1e400", "1e9999999"):
        with pytest.raises(WrongCall, match="bad_limit"):
            office.desk.tools.set({"dollars": absurd})
    office.desk.tools.set({"dollars": "1e2"})
    assert office.desk.tools.budget.dollars == 100
    assert Budget.model_validate({"dollars": "1" + "0" * 400}).dollars == Decimal("1e400")
