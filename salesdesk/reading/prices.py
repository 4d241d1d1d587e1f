"""A price with its grounds, and how tax comes off it."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Self

from salesdesk.grammar.currencies import standard_tax
from salesdesk.reading.claims import LIKELY, Claim, Figure, Speech
from salesdesk.records.base import Note, note

_TAX_WORD = re.compile(r"税|\b(?:vat|gst|hst|tax)", re.IGNORECASE)
LARGEST = 10**15  # no price is this high, and decimal arithmetic fails not far beyond


@dataclass(frozen=True)
class Price:
    """A total before tax. The first claim is the one that settles it; the others hold its figures."""

    value: Decimal
    confidence: float
    claims: tuple[Claim, ...]
    currency: str | None = None
    doubt: Note | None = None

    def settled_by(self, claim: Claim, confidence: float) -> Self:
        return replace(self, claims=(claim, *self.claims), confidence=min(self.confidence, confidence))

    def doubted(self, doubt: Note) -> Self:
        return replace(self, doubt=self.doubt or doubt)


def includes_tax(figure: Figure) -> bool:
    tax = figure.mention.tax
    return tax == "included" or (tax is None and figure.chance("gross") >= LIKELY)


def price_of(claim: Claim, figure: Figure, speech: Speech, *, confidence: float, currency: str) -> Price:
    """The figure before tax: as the speech states it elsewhere, or else by the stated or the standard rate."""
    mention = figure.mention
    price = Price(mention.value, confidence, (claim,), mention.currency)
    standard = standard_tax(mention.currency or currency)
    stated = [(c, p.mention.value) for c in speech.claims if _TAX_WORD.search(c.text) for p in c.percentages]
    if mention.tax != "excluded" and (net := _stated_net(figure, speech, standard)):
        return replace(price, value=net[1].mention.value, claims=(net[0],))
    if not includes_tax(figure):
        return price
    for other, tax in speech.figures:
        if _TAX_WORD.search(other.text) and tax.role == "line" and 4 * tax.mention.value < mention.value:
            return replace(price, value=mention.value - tax.mention.value, claims=(claim, other))
    for other, rate in [*stated[:3], *([(claim, Decimal(standard))] if standard else [])]:
        value = mention.value / (1 + rate / 100)
        if value == value.to_integral():
            return replace(price, value=value, claims=(claim, other))
    if standard and mention.tax:
        price = replace(price, value=(mention.value * 100 / (100 + standard)).to_integral())
    return price.doubted(note("reading.includes_tax", amount=mention.text))


def _stated_net(gross: Figure, speech: Speech, standard: int | None) -> tuple[Claim, Figure] | None:
    """Another figure of the speech that, with its tax, makes this one."""
    value = gross.mention.value
    figures = speech.figures[-60:]
    taxes = {f.mention.value for claim, f in figures if _TAX_WORD.search(claim.text) and 4 * f.mention.value < value}
    for claim, figure in figures:
        net = figure.mention.value
        at_standard = standard and abs(net * (100 + standard) / 100 - value) < 1 and net < value
        if (value - net in taxes and gross.role != "line") or (at_standard and includes_tax(gross)):
            return claim, figure
    return None
