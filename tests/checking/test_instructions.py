"""A plan that follows from the sentence is confirmed, and one with a figure or a day of its own is asked about."""

from decimal import Decimal

import pytest

from salesdesk.agent import builtin
from salesdesk.checking.figures import founded_figures
from salesdesk.formats import office as formats
from salesdesk.formats import sandbox
from salesdesk.records.asking import EditDocument, Plan, Pointer, SetField
from salesdesk.records.documents import Replace


@pytest.fixture
def verdict(office, monkeypatch):
    monkeypatch.setattr(sandbox, "read_contents", formats.read_contents)
    monkeypatch.setattr(sandbox, "revise", formats.revise)

    async def of(sentence, before="", after="", **fields):
        async def understand(errand):
            if fields:
                return Plan(intents=[SetField(deal=office.deal.id, field=k, value=v) for k, v in fields.items()])
            opened = errand.opened
            pairs = zip(opened.contents.blocks, after.split("\n"), strict=True)
            edits = [Replace(block=b.id, start=0, old=b.text, new=new) for b, new in pairs if new != b.text]
            return Plan(intents=[EditDocument(document=opened.file.id, digest=opened.digest, revisions=edits)])

        monkeypatch.setattr(builtin, "understand", understand)
        path = str(office.write("proposal.md", before)) if before else ""
        pointer = Pointer(deal=office.deal.id, path=path, phrase=before.partition("\n")[0])
        (card,) = (await office.desk.asking.ask(sentence, pointer)).cards
        return card.change.verdict.result

    return of


@pytest.mark.parametrize(
    ("sentence", "before", "right", "invented"),
    [
        ("420万円にして", "480万円（税込528万円）", "420万円（税込462万円）", "420万円（税込460万円）"),
        ("420にして", "480万円", "420万円", "430万円"),
        ("Make it 42.000,50 €", "Summe\n48.500,00", "Summe\n42.000,50", "Summe\n41.300,50"),
        ("Take 10% off training", "Training\n$12,000", "Training\n$10,800", "Training\n$10,000"),
        ("50万円引きで", "導入（千円）\n1,200", "導入（千円）\n700", "導入（千円）\n650"),
        ("15%にして", "10%引き\n108万円", "15%引き\n102万円", "15%引き\n99万円"),
        ("Make it 18", "12 months", "18 months", "24 months"),
        ("CRMに合わせて", "税込550万円", "税込528万円", "税込535万円"),
        ("A week later", "Delivery: 10 May 2027", "Delivery: 17 May 2027", "Delivery: 24 May 2027"),
        ("4月30日にして", "納期 2028年3月31日", "納期 2028年4月30日", "納期 2030年4月30日"),
        ("Make it 5 April", "Due 31/03/2027", "Due 05/04/2027", "Due 06/04/2027"),
    ],
)
@pytest.mark.parametrize("result", ["confirmed", "unsure"])
async def test_an_edit_is_confirmed_only_if_it_follows(verdict, sentence, before, right, invented, result):
    assert await verdict(sentence, before, right if result == "confirmed" else invented) == result


@pytest.mark.parametrize(
    ("sentence", "fields", "result"),
    [
        ("Push it back by a week", {"close_date": "2027-04-07"}, "confirmed"),
        ("Push it back by a week", {"close_date": "2027-04-14"}, "unsure"),
        ("10% off", {"amount": "4320000"}, "confirmed"),
        ("10% off", {"amount": "4300000"}, "unsure"),
        ("Update the amount", {"amount": "5280000"}, "unsure"),
    ],
)
async def test_a_field_is_confirmed_only_if_it_follows(verdict, sentence, fields, result):
    assert await verdict(sentence, **fields) == result


def test_a_tracking_number_beside_a_price_does_not_stop_the_check_of_its_figures():
    standing = [Decimal(4_800_000), Decimal("7" * 30)]
    edits = [("480万円", "456万円")]
    assert Decimal(4_560_000) in founded_figures("5%値引きして", standing=standing, quoted=[], edits=edits)
