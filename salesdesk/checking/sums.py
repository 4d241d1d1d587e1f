"""Whether a total follows from the figures in its quotes, by trying every way in which a price is put together."""

import re
from decimal import Decimal
from itertools import product

from salesdesk.checking.hearing import Hearing, plain
from salesdesk.grammar.currencies import TAX_RATES
from salesdesk.grammar.quantities import find_numbers, find_quantities
from salesdesk.records.values import AmountMention

_MOST_FIGURES = 12
_MOST_SUMS = 20_000
_NUMBER = re.compile(r"(?<![\d,.$£€¥])\d{1,3}(?:,\d{3})?(?![\d,.]?\d|[%万円千億k])")
_HALFWAY = re.compile(r"half.?way|difference|middle|折半|間を?[取と]|あいだ|中間|痛み分け")
_WAS_GROSS = re.compile(r"税込|税.{0,8}含|\binc\w*\b.{0,16}(?:vat|gst|tax)|(?:vat|gst|tax).inclusive")
_YEARS = re.compile(r"年|year|yr")
_MONTHS = re.compile(r"月|month")


def follows(total: Decimal, hearing: Hearing, *, without: Decimal | None = None) -> bool:
    """Each figure is used at most once: as it is, or times a count and a term. The CRM's amount may be the base."""
    quotes, current, currency = hearing.quotes, hearing.deal.amount, hearing.deal.currency
    quantities = [each for quote in quotes for each in find_quantities(quote.text)]
    shares = {each.value / 100 for each in quantities if each.unit == "%"}
    years = {each.value for each in quantities if _YEARS.search(plain(each.unit))}
    months = {each.value for each in quantities if _MONTHS.search(plain(each.unit))}
    bare = {Decimal(number.replace(",", "")) for quote in quotes for number in _NUMBER.findall(plain(quote.text))}
    bare |= {each.value for quote in quotes for each in find_numbers(quote.text) if each.value < 1000}
    counts = sorted({each.value for each in quantities if each.unit != "%"} | bare)[-8:]
    terms = {
        "month": {Decimal(12), *months, *(12 * each for each in years)},
        "year": {Decimal(1), *years, *(each / 12 for each in months)},
        None: {Decimal(1), *months, *(12 * each for each in years)},
    }
    rates = {*shares, *(Decimal(rate) / 100 for rate in TAX_RATES.get(currency, ()))}
    figures = list(
        {(f.value, f.per, f.period): f for quote in quotes for f in quote.amounts if f.value != without}.values()
    )
    if _WAS_GROSS.search(plain(quotes[0].text)) and len(quotes) > 1:  # it corrects the others' "before tax"
        figures = [figure.model_copy(update={"tax": None}) for figure in figures]
    sums = {Decimal(0), current or Decimal(0)}
    for figure in figures[:_MOST_FIGURES]:
        worths = _worths(figure, counts, terms[figure.period], rates)
        if len(sums) * len(worths) <= _MOST_SUMS:
            sums |= {each + sign * worth for each in sums for worth in worths for sign in (1, -1)}
    factors = {Decimal(1), *shares, *(1 + sign * share for share in shares for sign in (1, -1))}
    if any(_HALFWAY.search(plain(quote.text)) for quote in quotes):
        factors.add(Decimal("0.5"))
    return any(
        abs(each * factor - total) < 1 for each, factor in product(sums, factors) if each != current or factor != 1
    )


def _worths(figure: AmountMention, counts: list[Decimal], terms: set[Decimal], rates: set[Decimal]) -> set[Decimal]:
    """What one figure may add to a total. A unit price never stands alone, nor does a figure that includes tax."""
    nets = {figure.value / (1 + rate) for rate in rates} if figure.tax != "excluded" else set()
    if figure.tax != "included" or not nets:
        nets.add(figure.value)
    units = counts if figure.per else [Decimal(1), *counts]
    return {net * count * term for net in nets for count in units for term in terms}
