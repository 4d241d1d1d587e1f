import pytest

from salesdesk.records.errors import WrongCall
from salesdesk.records.models import LanguageModel


async def test_a_stored_patience_past_the_bound_loads_and_stays_but_cannot_be_typed(office):
    office.store.models.save(LanguageModel(name="slow", url="http://localhost/v1", model="m", patience=86_400))
    models = office.desk.models
    assert models.adjust("slow", {"input_price": "1", "patience": "86400"}).model.patience == 86_400
    assert models.adjust("slow", {"patience": "3600"}).model.patience == 3600
    with pytest.raises(WrongCall) as refusal:
        models.adjust("slow", {"patience": "3601"})
    assert (refusal.value.note.key, models.get("slow").model.patience) == ("models.too_patient", 3600)
