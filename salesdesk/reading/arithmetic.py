"""Totals that nobody wrote down: quantity × price, fee × term, set-up, discounts and extras."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from salesdesk.reading.claims import ASK, LIKELY, WRITE, AmountRole, Claim, Figure, Speech, together
from salesdesk.reading.counts import count_for, months_in, passed_over
from salesdesk.reading.prices import CENT, LARGEST, Price, price_of
from salesdesk.records.base import note
from salesdesk.records.crm import Deal

_FEES: tuple[AmountRole, ...] = ("setup", "line", "extra")
_MOST_ITEMS = 12  # a longer table states its own total
_DISCOUNT = re.compile(r"値引|割引|引[きかいく]|値下|オフ|ディスカウント|\b(?:off|discount)", re.IGNORECASE)
_REDUCTION = re.compile(r"下げ|\b(?:reduc|knock|cut|lower|down|less)", re.IGNORECASE)
_ALREADY = re.compile(r"既に|すでに|(?:反映|適用|引き?)済|引き?後|\b(?:already|includes|reflects)\b", re.IGNORECASE)
_FEE = re.compile(r"報酬|手数料|\b(?:fee|commission)\b", re.IGNORECASE)
_OF = re.compile(r" of (?:\w+ ){0,4}|の")
_WAIVED = re.compile(r"無料|無償|免除|サービス(?:し|いた|さ)|いただきません|\b(?:waiv|free|no charge)", re.IGNORECASE)


def rates_in(speech: Speech) -> list[tuple[Claim, Figure]]:
    """Prices for one unit or one period. One under a condition counts, since only an acceptance settles it."""
    rates = [(claim, figure) for claim, figure in speech.figures if _is_rate(figure)]
    rates = [(claim, f) for claim, f in rates if not passed_over(claim.text, f.mention.start, f.mention.end)]
    if speech.voice == "them":
        # A customer who names two prices for one thing is setting theirs against ours.
        by_wish = sorted(rates, key=lambda each: each[1].chance("wish"))
        rates = list(
            {(figure.mention.per, figure.mention.period): (claim, figure) for claim, figure in by_wish}.values()
        )
    return rates if len(rates) <= _MOST_ITEMS else []


def _is_rate(figure: Figure) -> bool:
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
    prices = [price for price, _ in items]
    unexplained = False
    for claim, figure in offer.figures[-60:]:
        if len(prices) > 1 and figure.mention.value == _sum(prices).value:  # the writer has done the sum too
            return price_of(claim, figure, offer, confidence=_sum(prices).confidence, currency=deal.currency)
        if _is_rate(figure) or figure.mention.value in {each.value for each in prices} or _WAIVED.search(claim.text):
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
    for claim, figure in speech.figures if speech.voice == "us" else ():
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


def adjusted(base: Price, speech: Speech, *roles: AmountRole) -> Price | None:
    """`base` after the speech's discounts and extras. `roles` are those that count as a reduction here."""
    value, claims = base.value, []
    chances: list[tuple[Decimal, float]] = []
    for claim in speech.claims[:200]:
        if _ALREADY.search(claim.text) or any(figure.mention.per for figure in claim.figures):
            continue
        about_price = claim.figures or claim.mentions("price", "total", "quote")
        reduces = _DISCOUNT.search(claim.text) or (about_price and _REDUCTION.search(claim.text))
        steps = [
            (-f.mention.value, f.chance(*roles))
            for f in claim.figures
            if reduces or (f.role == "discount" and not claim.mentions("extra"))
        ]
        steps += [(f.mention.value, _chance_of_extra(claim, f, base)) for f in claim.figures if not _is_rate(f)]
        steps = [step for step in steps if step[1] >= LIKELY and -2 * step[0] < base.value]
        if reduces and not any(step < 0 for step, _ in steps):
            # No percentage is a total, so one that is worded like a total is a price that we grant.
            shares = [(each.mention.value, each.chance("total", *roles)) for each in claim.percentages]
            steps += [(-value * size / 100, chance) for size, chance in shares if chance >= LIKELY and size < 60][-1:]
        if (
            not steps
            and not reduces
            and claim.mentions("extra")
            and not claim.mentions("tax", "before_tax", "with_tax")
        ):
            # A surcharge counts once the customer has said yes to it.
            steps = [(value * each.mention.value / 100, claim.assent) for each in claim.percentages[:1]]
            steps = steps if speech.voice == "them" and claim.assent >= ASK else []
        for step, chance in steps:
            chance = together([chance, WRITE]) if reduces and step < 0 else chance
            if step not in {made for made, _ in chances}:
                value += step
                claims.append(claim)
                chances.append((step, chance))
    if not claims or abs(value) >= LARGEST:
        return None
    confidence = min(base.confidence, *(chance for _, chance in chances))
    return replace(base, value=value.quantize(CENT), confidence=confidence, claims=(*claims, *base.claims))


def _chance_of_extra(claim: Claim, figure: Figure, base: Price) -> float:
    """A small figure that is added in the same breath as the standing total is an extra, whatever it is called."""
    beside_total = any(each.mention.value == base.value for each in claim.figures)
    if beside_total and claim.mentions("extra") and 2 * figure.mention.value < base.value:
        return 1 - figure.chance("wish", "maybe", "option", "other", "old") - claim.mentions("discount")
    return figure.chance("extra")


def summed_up(speech: Speech) -> tuple[list[Figure], list[Figure]]:
    """The figures that are the sum of the lines just above them, and those lines."""
    figures = [figure for _, figure in speech.figures[-60:] if not figure.mention.per]
    sums, lines = [], []
    for end, figure in enumerate(figures):
        rest = figure.mention.value
        for start in reversed(range(end)):
            line = figures[start]
            rest -= -line.mention.value if line.chance("discount") >= LIKELY else line.mention.value
            if rest == 0 and end - start > 1:
                sums.append(figure)
                lines += figures[start:end]
                break
    return sums, lines


def _sum(prices: list[Price]) -> Price:
    return Price(
        value=sum((price.value for price in prices), Decimal()),
        confidence=min(price.confidence for price in prices),
        claims=tuple(claim for price in prices for claim in price.claims),
        currency=next((price.currency for price in prices if price.currency), None),
        doubt=next((price.doubt for price in prices if price.doubt), None),
    )
