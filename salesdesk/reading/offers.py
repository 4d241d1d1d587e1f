"""The price that a yes refers to: the other side's last offer, or the one of its options that the answer picks."""

from collections.abc import Sequence
from dataclasses import replace

from salesdesk.reading.adjustments import adjusted
from salesdesk.reading.arithmetic import multiplied, rates_in
from salesdesk.reading.claims import ASK, LIKELY, WRITE, AmountRole, Figure, Speech
from salesdesk.reading.options import Option, picked
from salesdesk.reading.prices import Price, includes_tax, price_of
from salesdesk.records.base import note
from salesdesk.records.crm import Deal

_PLAIN_YES = 0.8
_PICKING = 0.45  # how far a choice or a count goes towards a yes


def offer_before(speech: Speech, heard: Sequence[Speech]) -> Speech | None:
    """The other side's last word on price, unless this side has named one since. `heard` is newest first."""
    other = {"us": "them", "them": "us"}.get(speech.voice)
    priced = (each for each in heard if each.figures or any(claim.percentages for claim in each.claims))
    last = next((each for each in priced if each.voice in (other, speech.voice)), None)
    return last if last and last.voice == other else None


def accepted(
    offer: Speech, talk: Sequence[Speech], deal: Deal, *, base: Price | None, quoted: Price | None
) -> Price | None:
    """`talk` runs back from the answer. `base` stood before the offer, and `quoted` is what the offer settled."""
    answer = talk[0]
    claim = max(answer.claims, key=lambda each: max(each.assent, each.does("won")))
    yes = max(answer.on_the_whole("accept", "won"), claim.assent)
    if answer.medium == "spoken" and offer is not talk[1] and yes < WRITE:
        return None  # the talk has moved on
    no = answer.on_the_whole("refuse", "bargain")
    if claim.assent >= _PLAIN_YES:  # what led up to it no longer counts against it
        no = min(no, max(each.does("refuse", "bargain") for each in answer.claims if each.start >= claim.start))
    chance = yes * (1 - no) if no > yes - ASK else yes
    if answer.voice == "us" and no < ASK and answer.mentions("revised") and not answer.figures:
        chance = max(chance, ASK)  # we answer their figure with new papers, and no objection
    rows = _rows(offer) if answer.voice == "them" else []
    options = rows or (_options(offer) if answer.voice == "them" else [])
    if len(options) > 1 and (rows or any(f.chance("option") >= ASK for _, f in options) or offer.mentions("option")):
        if choice := picked(options, answer):
            chosen = price_of(*choice[0], offer, confidence=1, currency=deal.currency)
            return chosen.settled_by(choice[1], chance + (1 - chance) * (1 - no) * _PICKING)
        if not quoted:
            return None
    if len(options) == 1:
        total = price_of(*options[0], offer, confidence=chance, currency=deal.currency)
        if extended := _with_extra(total, offer, answer):
            return extended
    price = _offered(offer, talk, deal, base)
    if price and any(each in answer.claims for each in price.claims):
        chance += (1 - chance) * (1 - no) * _PICKING  # the answer supplies the quantity that the offer lacked
    else:
        price = quoted or price
    return price.settled_by(claim, chance) if price else None


def _options(offer: Speech) -> list[Option]:
    """The offer's whole prices, without the small ones that are only added to them."""
    whole = [(c, f) for c, f in offer.figures if f.chance("option", "total", "maybe") >= LIKELY and not is_rate(f)]
    whole = [each for each in whole if not includes_tax(each[1])] or whole
    largest = max((figure.mention.value for _, figure in whole), default=0)
    return [each for each in whole if 3 * each[1].mention.value > largest]


def _rows(offer: Speech) -> list[Option]:
    """Two to four like prices in rows, with no sum of them: a list to choose from, whatever each row is called."""
    rows = [(claim, figure) for claim, figure in offer.figures if not is_rate(figure) and not includes_tax(figure)]
    values = [figure.mention.value for _, figure in rows]
    if not 2 <= len(rows) == len({claim for claim, _ in rows}) <= 4 or max(values) > 3 * min(values):
        return []
    first = offer.claims.index(rows[0][0])
    adjacent = [claim for claim, _ in rows] == list(offer.claims[first : first + len(rows)])
    summed = 2 * max(values) == sum(values) or any(figure.chance("old") >= LIKELY for _, figure in rows)
    return rows if adjacent and not summed else []


def is_rate(figure: Figure) -> bool:
    """A price for a unit or a month, which is never a total."""
    return bool(figure.mention.per) or figure.mention.period == "month" or figure.chance("unit") >= LIKELY


def _with_extra(total: Price, offer: Speech, answer: Speech) -> Price | None:
    """The total with the optional item below it that the answer takes."""
    extras = [
        (claim, figure)
        for claim, figure in offer.figures
        if claim.start > total.claims[0].start
        and 3 * figure.mention.value <= total.value
        and not is_rate(figure)
        and (figure.chance("extra", "option") >= LIKELY or claim.mentions("extra", "option"))
    ]
    if not extras or not (choice := picked(extras, answer)):
        return None
    (claim, figure), choosing = choice
    price = replace(total, value=total.value + figure.mention.value, claims=(choosing, *total.claims, claim))
    return price.doubted(note("reading.extras_chosen")) if picked(extras, answer, besides=figure) else price


def _offered(offer: Speech, talk: Sequence[Speech], deal: Deal, base: Price | None) -> Price | None:
    asked: AmountRole = "wish" if offer.voice == "them" else "maybe"

    def chance(figure: Figure) -> float:
        spare = figure.chance("budget" if offer.voice == "them" else "option")
        return figure.chance(asked, "total", "gross") + 0.7 * spare + 0.3 * figure.chance(asked)

    whole = [
        (claim, figure)
        for claim, figure in offer.figures
        if chance(figure) >= ASK
        and not is_rate(figure)
        and not any(each.chance("discount") >= LIKELY for each in claim.percentages)
        and (not base or base.value / 2 < figure.mention.value != base.value)
    ]
    if whole:
        # A customer's offer is the figure that they bargain with, not a limit that they mention on the way.
        claim, figure = max(whole, key=lambda each: chance(each[1]) + each[0].does("bargain"))
        return price_of(claim, figure, offer, confidence=min(chance(figure), 1), currency=deal.currency)
    if rates_in(offer) and (price := multiplied(offer, talk, deal, base)):
        return price
    return adjusted(base, offer, asked, "discount") if base else None
