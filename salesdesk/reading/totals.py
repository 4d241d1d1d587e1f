"""The total that a speech states outright, weighed by who says it and who said the figure first."""

import re
from collections.abc import Sequence
from decimal import Decimal

from salesdesk.reading.adjustments import adjusted
from salesdesk.reading.claims import ASK, LIKELY, WRITE, Claim, Figure, Speech, together
from salesdesk.reading.counts import months_in
from salesdesk.reading.prices import Price, includes_tax, price_of
from salesdesk.records.base import note

_MOST_FIGURES = 60  # a long quote ends with its totals
_AGREED = re.compile(r"合意|妥結|決着|\b(?:agreed|shook|shaken|settled)\b", re.IGNORECASE)
_PROVEN = 0.85  # a figure that the lines above it add up to


def stated_total(speech: Speech, heard: Sequence[Speech], *, standing: Decimal | None, currency: str) -> Price | None:
    """`heard` is the conversation so far, newest first, and `standing` the total before this speech."""
    figures = speech.figures[-_MOST_FIGURES:]
    figures = [each for each in figures if each[1].mention.currency in (None, currency)] or figures
    sums, lines = _summed_up(speech) if speech.voice != "them" else ([], [])
    totals: dict[Decimal, list[Price]] = {}
    for claim, figure in figures:
        chance = _chance(speech, claim, figure, heard, standing)
        if _is_called_agreed(speech, claim, figure, standing) and chance < LIKELY:
            chance = LIKELY
        if any(figure is each for each in lines):
            continue
        if any(figure is each for each in sums) and not figure.mention.period:
            chance = max(chance, _PROVEN - figure.chance("option", "old", "rival", "other", "maybe") / 2)
        if chance >= (ASK if figure.role in ("total", "gross") else LIKELY):
            price = price_of(claim, figure, speech, confidence=chance, currency=currency)
            totals.setdefault(price.value, []).append(price)
    prices = [_merged(each) for each in totals.values()]
    prices = [price for price in prices if not price.doubt] or prices
    firm = [price for price in prices if price.confidence >= WRITE]
    if len(firm) <= 1:
        return max(prices, key=lambda price: price.confidence, default=None)
    return _one_of(firm, speech, standing)


def _summed_up(speech: Speech) -> tuple[list[Figure], list[Figure]]:
    """The figures that are the sum of the lines just above them, and those lines."""
    figures = [figure for _, figure in speech.figures[-_MOST_FIGURES:] if not figure.mention.per]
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


def _chance(speech: Speech, claim: Claim, figure: Figure, heard: Sequence[Speech], standing: Decimal | None) -> float:
    value = figure.mention.value
    if figure.mention.per or figure.mention.period == "month":
        return 0
    if figure.mention.period == "year" and (term := months_in([speech, *heard], beside=claim)):
        contract = value * term.value / 12
        # Some deals are recorded by the year and some by the contract; the standing amount shows which.
        if term.value > 12 and (abs(contract - standing) < abs(value - standing) if standing else term.claim is claim):
            return 0
    chance = figure.chance("total", "gross")
    if _is_new_column(claim, figure, standing):
        chance = max(chance, claim.figures[0].chance("total", "old") * claim.mentions("total"))
    if _is_called_the_total(speech, claim, figure, standing):
        chance = max(chance, LIKELY)
    if _looks_back(claim, speech):
        chance *= claim.does("quote", "accept", "fix")
    if {each.mention.value for each in claim.figures} == {value}:
        settled = figure.chance("option", "maybe" if speech.voice == "them" else "wish")
        chance = (chance + settled * claim.does("accept") ** 2) * (1 - claim.does("refuse"))
    if value == standing or speech.voice == "minutes":
        return chance
    return _by_who_says_it(chance, speech, claim, figure, heard, standing)


def _by_who_says_it(
    chance: float, speech: Speech, claim: Claim, figure: Figure, heard: Sequence[Speech], standing: Decimal | None
) -> float:
    """The chance that a new figure which reads as a total is one that stands, and not a wish or a repetition."""
    value = figure.mention.value
    agreed = max(speech.on_the_whole("accept", "won"), claim.assent)
    origin = next(
        (each.voice for each in reversed(heard) if any(f.mention.value == value for _, f in each.figures)), None
    )
    if speech.voice == "colleague":
        return chance * (agreed >= LIKELY and speech.mentions("they", "said"))
    if speech.voice == "us":
        # Repeating the customer's figure is not granting it.
        granted = max(agreed, speech.does("quote")) - speech.does("refuse") / 2
        if origin == "them":
            clear = granted >= LIKELY and speech.on_the_whole("refuse") < max(LIKELY, agreed)
            return chance if clear else min(chance, granted, LIKELY)
        # Nor is every total that we mention an offer.
        offered = max(granted, speech.does("fix")) >= ASK or any(each.figures for each in heard)
        formal = speech.medium != "written" or claim.mentions("quote", "revised")
        return chance if offered or formal else min(chance, LIKELY)
    if origin == "us":
        return chance * (agreed >= ASK)  # nor does their repeating an earlier figure of ours bring it back
    # On the customer's word alone, a figure may be their wish, another supplier's price or a bill.
    if speech.medium == "attached":
        return min(chance, LIKELY)
    chance *= 1 - speech.on_the_whole("bargain") * (1 - claim.assent)
    ours = LIKELY if claim.mentions("quote") and not includes_tax(figure) else 0
    # A total of about the deal's size is worth a question, however they put it.
    near = ASK if standing and standing * 6 < value * 10 < standing * 14 and chance >= LIKELY else 0
    return chance if agreed >= WRITE else min(chance, max(agreed, 0 if speech.mentions("rival") else ours or near))


def _is_new_column(claim: Claim, figure: Figure, standing: Decimal | None) -> bool:
    """A row that sets the standing total beside its successor."""
    if len(claim.figures) != 2 or figure is not claim.figures[1] or claim.figures[0].mention.value != standing:
        return False
    return claim.text[claim.figures[0].mention.end : figure.mention.start].strip() in ("|", "｜", "→", "⇒", "->", "")


def _is_called_the_total(speech: Speech, claim: Claim, figure: Figure, standing: Decimal | None) -> bool:
    """Worth a question whatever the classifier makes of it: the total of our quote, or of an agreement."""
    if not claim.mentions("total") or figure is not claim.figures[0] or figure.mention.tax != "excluded":
        return False
    near = standing is not None and standing < 2 * figure.mention.value < 4 * standing
    return near and (speech.does("quote") >= ASK if speech.voice == "us" else claim.mentions("agree"))


def _is_called_agreed(speech: Speech, claim: Claim, figure: Figure, standing: Decimal | None) -> bool:
    """Worth a question too. Left unnoticed, it would let an older mail that arrives late overwrite the total."""
    if speech.voice != "them" or not standing or len(claim.figures) > 1 or not _AGREED.search(claim.text):
        return False
    value = figure.mention.value
    return (
        value != standing
        and 7 * standing < 10 * value < 13 * standing
        and not claim.mentions("if", "not", "rival", "budget")
    )


def _looks_back(claim: Claim, speech: Speech) -> bool:
    """The sentence is set in a time before this deal's talks: last year, or last March."""
    past = (day.mention for day in claim.days if day.chance("past") >= WRITE)
    return len(claim.figures) == 1 and any(not day.exact and day.value < speech.day for day in past)


def _merged(same: list[Price]) -> Price:
    """One total that is stated more than once, as it is before and after tax."""
    best = max(same, key=lambda each: (not each.doubt, each.confidence))
    return Price(best.value, together([each.confidence for each in same]), best.claims, best.currency, best.doubt)


def _one_of(prices: list[Price], speech: Speech, standing: Decimal | None) -> Price:
    """The total that the others lead up to."""
    values = {figure.mention.value for _, figure in speech.figures}
    largest = max(prices, key=lambda price: price.value)
    if largest.value == sum(price.value for price in prices if price is not largest):
        return largest
    previous, last = prices[-2:]
    if abs(previous.value - last.value) in values:
        return last
    if (cut := adjusted(previous, speech, "discount")) and cut.value == last.value:
        return last
    changed = [price for price in prices if price.value != standing]
    if len(changed) == 1:
        return changed[0]
    best = max(changed, key=lambda price: price.confidence)
    return best.doubted(note("reading.several_totals"))
