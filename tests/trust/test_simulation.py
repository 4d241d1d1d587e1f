import pytest

from salesdesk.store.database import Database
from tests.trust.simulation import simulate


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    """No power is cut here, so the hundreds of ledger entries need not each be flushed."""
    atomic = Database.atomic
    monkeypatch.setattr(Database, "atomic", lambda db, *, durable=False: atomic(db))


@pytest.mark.parametrize("language", ["ja", "en"])
async def test_rules_save_prompts_and_a_kind_that_goes_bad_is_withdrawn(tmp_path, language, soak):
    figures = await simulate(tmp_path, language=language, seed=1, days=60 if soak else 12)
    assert figures.a_day <= 5
    assert figures.saved() >= 0.85
    assert figures.withdrawn == {"amount"}
    assert 3 <= figures.bad_before_withdrawal <= 10
