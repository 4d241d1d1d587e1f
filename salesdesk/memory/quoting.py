"""Words of a source as evidence, with who said them."""

from salesdesk.records.evidence import Evidence
from salesdesk.records.sources import Source


def evidence_of(source: Source, quote: str) -> Evidence:
    return source.evidence(quote)
