"""Totals that nobody wrote down: quantity × price, fee × term, set-up, a commission, the sum of a quote's lines."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from salesdesk.reading.claims import ASK, LIKELY, WRITE, AmountRole, Claim, Figure, Speech, together
from salesdesk.reading.counts import count_for, months_in, passed_over
from salesdesk.reading.prices import Price, price_of
from salesdesk.records.base import note
from salesdesk.records.crm import Deal

_FEES: tuple[AmountRole, ...] = ("setup", "line", "extra")
_MOST_ITEMS = 12  # a longer table states its own total
_FEE = re.compile(r"報酬|手数料|\b(?:fee|commission)\b", re.IGNORECASE)
_OF = re.compile(r" of (?:\w+ ){0,4}|の")
_WAIVED = re.compile(r"無料|無償|免除|サービス(?:し|いた|さ)|いただきません|\b(?:waiv|free|no charge)", re.IGNORECASE)


def rates_in(speech: Speech) -> list[tuple[Claim, Figure]]:
    """Prices for one unit or one period. One under a condition counts, since only an acceptance settles it."""
    rates = [(claim, figure) for claim, figure in speech.figures if is_rate_in_force(figure)]
    rates = [(claim, f) for claim, f in rates if not passed_over(claim.text, f.mention.start, f.mention.end)]
    if speech.voice == "them":
        # A customer who names two prices for one thing is setting theirs against ours.
        by_wish = sorted(rates, key=lambda each: each[1].chance("wish"))
        by_basis = {(figure.mention.per, figure.mention.period): (claim, figure) for claim, figure in by_wish}
        rates = list(by_basis.values())
    return rates if len(rates) <= _MOST_ITEMS else []


def is_rate_in_force(figure: Figure) -> bool:
    """A price for a unit or a period, and neither a former one, a rival's nor a mere option."""
    if figure.mention.per or figure.mention.period:
        other = figure.chance("other") / 2 if figure.mention.per else figure.chance("other")
        return figure.chance("old", "rival", "budget", "discount", "option") + other < LIKELY
    return figure.chance("unit", "recurring") >= LIKELY


def multiplied(offer: Speech, talk: Sequence[Speech], deal: Deal, base: Price | None) -> Price | None:
    """The total of an offer's rates, with counts and a term from `talk`, newest first. None if one is missing."""
    rates = rates_in(offer)
    # A fee that is given by the unit and again as a whole counts once.
    whole = [(claim, figure) for claim, figure in rates if figure.mention.period and not _by_unit(figure)]
    parts = [_extended(claim, figure, offer, talk, deal) for claim, figure in rates]
    if whole and None in parts:
        parts = [_extended(claim, figure, offer, talk, deal) for claim, figure in whole]
    items = list({each[0].value: each for each in parts if each}.values())
    if not items or None in parts:
        return None
    if change := items[0][1]:
        return _sum([base, replace(items[0][0], value=items[0][0].value * change)]) if base else None
    return _with_fees([price for price, _ in items], offer, rates, deal)


def _with_fees(prices: list[Price], offer: Speech, rates: list[tuple[Claim, Figure]], deal: Deal) -> Price:
    """The sum of what the rates come to and of the one-time fees beside them."""
    unexplained = False
    for claim, figure in offer.figures[-60:]:
        if len(prices) > 1 and figure.mention.value == _sum(prices).value:  # the writer has done the sum too
            return price_of(claim, figure, offer, confidence=_sum(prices).confidence, currency=deal.currency)
        is_counted = is_rate_in_force(figure) or figure.mention.value in {each.value for each in prices}
        if is_counted or _WAIVED.search(claim.text):
            continue
        small = 3 * figure.mention.value < _sum(prices).value  # too small to be a total, whatever it is called
        fee = figure.chance(*_FEES) + small * figure.chance("total")
        if claim.mentions("setup"):
            fee = together([figure.chance(*_FEES, "total"), WRITE]) * (1 - figure.chance("old", "discount"))
        elif any(claim is each for each, _ in rates) and figure.mention.value < _sum(prices).value:
            fee = 1 - figure.chance("old", "discount", "rival", "budget")  # in one breath with the rate, it goes on top
        if fee >= LIKELY:
            prices.append(price_of(claim, figure, offer, confidence=fee, currency=deal.currency))
        unexplained |= ASK <= fee < LIKELY
    return _sum(prices).doubted(note("reading.unclear_total")) if unexplained else _sum(prices)


def _by_unit(figure: Figure) -> bool:
    return bool(figure.mention.per) or figure.chance("unit") >= LIKELY


def _extended(
    claim: Claim, figure: Figure, offer: Speech, talk: Sequence[Speech], deal: Deal
) -> tuple[Price, int] | None:
    """A rate times its count and term, and its `Count.change` to the earlier total."""
    mention = figure.mention
    sureness = 1 - figure.chance("old", "rival", "budget", "other")
    if offer is talk[0]:
        sureness -= figure.chance("maybe", "wish")
    price = price_of(claim, figure, offer, confidence=sureness, currency=deal.currency)
    factors, change = [], 0
    if _by_unit(figure):
        if not (count := count_for(mention.per, claim, mention.start, talk)):
            return None
        factors.append(count)
        change = count.change
    elif figure.chance("extra") >= LIKELY:
        change = 1
    term = months_in(talk, beside=claim)
    if mention.period == "month" or (not mention.period and not factors):
        if not term:
            return None
        factors.append(term)
    elif mention.period == "year" and term and term.value % 12 == 0:
        factors.append(term._replace(value=term.value / 12))
    for factor in factors:
        price = replace(price, value=price.value * factor.value, claims=(*price.claims, factor.claim))
        price = price if factor.sure else price.doubted(note("reading.several_quantities"))
    return price, change


def commission(speech: Speech, deal: Deal) -> Price | None:
    """Our fee, where it is a share of some other figure."""
    if speech.voice != "us":
        return None
    for claim, figure in speech.figures:
        if len(claim.figures) == len(claim.percentages) == 1 and _FEE.search(claim.text) and not claim.mentions("part"):
            share, base = claim.percentages[0].mention, figure.mention
            if _OF.fullmatch(claim.text[min(share.end, base.end) : max(share.start, base.start)]):
                price = price_of(claim, figure, speech, confidence=speech.does("quote"), currency=deal.currency)
                return replace(price, value=price.value * share.value / 100)
    return None


def itemised(speech: Speech, deal: Deal) -> Price | None:
    """The sum of a quote's lines, where it gives no total."""
    roles: tuple[AmountRole, ...] = ("line", "setup")
    lines = [(claim, figure) for claim, figure in speech.figures if figure.chance(*roles) >= LIKELY]
    if any(figure.role in ("total", "gross", "option") for _, figure in speech.figures) or rates_in(speech):
        return None
    if not 2 <= len(lines) <= _MOST_ITEMS or speech.does("quote", "accept") < LIKELY:
        return None
    return _sum([price_of(c, f, speech, confidence=f.chance(*roles), currency=deal.currency) for c, f in lines])


def _sum(prices: list[Price]) -> Price:
    return Price(
        value=sum((price.value for price in prices), Decimal()),
        confidence=min(price.confidence for price in prices),
        claims=tuple(claim for price in prices for claim in price.claims),
        currency=next((price.currency for price in prices if price.currency), None),
        doubt=next((price.doubt for price in prices if price.doubt), None),
    )
