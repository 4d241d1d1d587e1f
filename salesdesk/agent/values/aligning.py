"""Where a deal's documents and drafts state another amount or close date than the CRM, and the edits that mend it."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from salesdesk.agent.errand import Errand
from salesdesk.agent.values.arithmetic import usual_tax_rates
from salesdesk.agent.values.meanings import FOREIGN
from salesdesk.agent.values.recomputing import recomputed
from salesdesk.agent.values.ripple import Figures
from salesdesk.agent.values.spelling_days import spelled_days
from salesdesk.agent.values.spots import read_deal
from salesdesk.agent.values.targets import pointed_writing
from salesdesk.agent.values.wishes import smallest_coin
from salesdesk.agent.values.writings import Spot, Writing, edits, tidy
from salesdesk.grammar.patterns import pattern
from salesdesk.memory.recall import Recall
from salesdesk.records.asking import Citation, DealField, Flag, Plan
from salesdesk.records.changes import Status
from salesdesk.records.crm import Deal
from salesdesk.records.proposals import Kind

_CLOSE_DATE = pattern(
    r"(?:受注|成約|契約|締結|クローズ)予定|\b(?:clos(?:e|ing)|signing|signature) date"
    r"|\b(?:target|expected) (?:close|sign)"
)
_JUST_THE_PRICE = pattern(r"\W*(?:(?:the|our|your) )?(?:price|amount|fee|ご?(?:金額|価格|費用|料金))(?: is|は)?\W*")
_FURTHEST = 3  # times the CRM's amount, or that part of it, beyond which a total is taken for something else's


class _Stale(NamedTuple):
    spot: Spot
    value: Decimal | None  # that it should have; None where it only may be the deal's amount


async def align(errand: Errand, only: DealField | None = None) -> Plan:
    """For the pointed document or draft, or with none for all of the deal's. The CRM itself is never changed."""
    recall, deal, here = errand.recall, errand.deal, pointed_writing(errand)
    if not deal:
        return Plan(ending="question", answer=recall.words("values.ask.which_deal"))
    if not deal.amount and not deal.close_date:
        return Plan(answer=recall.words("values.nothing_recorded"))
    writings, flags = ([here], []) if here and here.is_stored else await read_deal(recall, deal)
    record, texts, kinds = _Record(recall, deal), dict[Spot, str](), set[Kind]()
    for writing in writings:
        figures = Figures([writing], None)
        stale = record.stale_amounts(figures) if only != "close_date" else []
        given = {spot: value for spot, value in stale if value is not None and not spot.block.formula}
        ripple = await recomputed(figures, given, recall, repeats=True)
        moved = record.stale_days(writing) if only != "amount" else []
        days = dict.fromkeys(moved, deal.close_date) if deal.close_date else {}
        texts |= ripple.texts() | spelled_days(days, recall)
        flags += [*ripple.flags(), *(record.flag(each.spot) for each in stale if each.spot not in ripple.values)]
        kinds |= {kind for kind, found in ((Kind.AMOUNT, given), (Kind.CLOSE_DATE, days)) if found}
    intents, unwritten = edits(texts, pointed=here)
    return Plan(
        answer="" if intents or unwritten or flags else recall.words("values.in_line"),
        evidence=tuple(each for kind in sorted(kinds) for each in record.evidence(kind)),
        intents=tuple(intents),
        flags=tidy([*unwritten, *flags]),
    )


async def disagreements(recall: Recall, deal: Deal) -> list[Flag]:
    """Documents are compared with each other where the CRM has no amount. One that cannot be read is flagged too."""
    (writings, flags), record = await read_deal(recall, deal), _Record(recall, deal)
    first: Spot | None = None
    for writing in writings:
        figures = Figures([writing], None)
        stale = [*(each.spot for each in record.stale_amounts(figures)), *record.stale_days(writing)]
        flags += map(record.flag, {spot.day or spot.value: spot for spot in reversed(stale)}.values())
        if not deal.amount and len(totals := _totals(figures, deal.currency)) == 1:
            first = first or totals[0]
            if not (_ways(first, totals[0].value, deal.currency) or _ways(totals[0], first.value, deal.currency)):
                flags.append(totals[0].flag("differs.from_document", other=first.writing.name, theirs=first.text))
    return list(tidy(flags))


class _Record:
    """The deal's amount and close date, now and earlier."""

    def __init__(self, recall: Recall, deal: Deal) -> None:
        self._recall = recall
        self._deal = deal
        self._changes = [each for each in recall.changes(deal.id) if each.status in (Status.APPLIED, Status.UNDONE)]

    def stale_amounts(self, figures: Figures) -> list[_Stale]:
        amount, currency = self._deal.amount, self._deal.currency
        if not amount:
            return []
        prices = _prices(figures, currency)
        agreeing = [spot for spot in prices if _ways(spot, amount, currency)]
        # A subtotal before a discount may well equal an earlier amount.
        right = {operand for spot in agreeing for each in figures.giving[spot] for operand in each.operands}
        earlier = {Decimal(each) for each in self._earlier(Kind.AMOUNT)} - {amount}
        stale = [
            _Stale(spot, (amount * ways[0]).quantize(smallest_coin(spot)))
            for spot in prices
            if spot not in agreeing and spot not in right
            if (ways := [way for old in earlier for way in _ways(spot, old, currency)])
        ]
        if stale or agreeing:
            nets = {each.spot for each in stale}
            return [each for each in stale if _net_of(each.spot, figures) not in nets - {each.spot}]
        totals = [spot for spot in _totals(figures, currency) if amount / _FURTHEST < spot.value < amount * _FURTHEST]
        if len(totals) != 1 or (totals[0].tax == "included" and currency != "JPY"):
            return [_Stale(spot, None) for spot in totals]
        rate = usual_tax_rates(currency)[0] if totals[0].tax == "included" else 0
        return [_Stale(totals[0], (amount * (100 + rate) / 100).quantize(smallest_coin(totals[0])))]

    def stale_days(self, writing: Writing) -> list[Spot]:
        earlier = set(map(date.fromisoformat, self._earlier(Kind.CLOSE_DATE)))
        return [
            spot
            for spot in writing.spots
            if self._deal.close_date and spot.day not in (None, self._deal.close_date)
            if spot.role == "close" and not (spot.is_vague or spot.is_quoted)
            if spot.day in earlier or _CLOSE_DATE.search(spot.label)
        ]

    def flag(self, spot: Spot) -> Flag:
        deal, words = self._deal, self._recall.words
        if spot.day and deal.close_date:
            return spot.flag("differs.close_date", recorded=words.day(deal.close_date))
        return spot.flag("differs.amount", recorded=words.amount(deal.amount or Decimal(0), deal.currency))

    def evidence(self, kind: Kind) -> Iterator[Citation]:
        applied = [each for each in self._changes if each.kind is kind and each.status is Status.APPLIED]
        for each in applied[-1].evidence[:1] if applied else ():
            yield Citation(source=each.source, quote=each.quote)

    def _earlier(self, kind: Kind) -> set[str]:
        return {
            str(value) for each in self._changes if each.kind is kind for value in (each.before, each.after) if value
        }


def _prices(figures: Figures, currency: str) -> list[Spot]:
    """All that may state the deal's amount."""
    return [
        spot
        for writing in figures.writings
        for spot in writing.spots
        if spot.kind == "money" and spot.currency in (None, currency) and not spot.is_quoted and not spot.unit
        if spot.role not in (*FOREIGN, "tax", "discount", "instalment") and not figures.is_item(spot)
    ]


def _totals(figures: Figures, currency: str) -> list[Spot]:
    """Each different one that is labelled as the whole, before tax where the document shows that too."""
    totals = [spot for spot in _prices(figures, currency) if spot.role == "total" and spot.period != "month"]
    if not totals:
        lone = [spot for spot in _prices(figures, currency) if spot.period != "month"]
        totals = [spot for spot in lone if _JUST_THE_PRICE.fullmatch(spot.name or spot.label)]
    nets = [_net_of(spot, figures) for spot in totals]
    parts = {
        operand.value
        for spot in nets
        for each in figures.giving[spot]
        for operand in each.operands
        if each.kind != "backward" and operand.value != spot.value
    }
    grosses = {spot.value for spot, net in zip(totals, nets, strict=True) if net is not spot}
    return list({spot.value: spot for spot in reversed(nets) if spot.value not in parts | grosses}.values())[::-1]


def _net_of(spot: Spot, figures: Figures) -> Spot:
    for each in figures.giving[spot]:
        untaxed = [operand for operand in each.operands if operand.role != "tax" and operand.kind == "money"]
        if each.kind == "gross" or (each.kind == "sum" and len(untaxed) == 1 < len(each.operands)):
            return untaxed[0]
    return spot


def _ways(spot: Spot, amount: Decimal, currency: str) -> list[Decimal]:
    """The factors by which it states that amount: as it is, with tax, or for a month."""
    taxed = spot.tax == "included" or (spot.role == "total" and not spot.tax)
    factors = [Decimal(1), *(1 + rate / 100 for rate in usual_tax_rates(currency) if taxed)]
    factors = [each / 12 for each in factors] if spot.period == "month" else factors
    return [each for each in factors if abs(amount * each - spot.value) < 1]
