"""The grammar finds each value, and the classifier says what it is and what each sentence does."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from salesdesk.grammar.amounts import find_amounts
from salesdesk.grammar.dates import find_dates
from salesdesk.grammar.quantities import find_quantities
from salesdesk.grammar.sentences import unwrap
from salesdesk.grammar.shifts import find_shifts
from salesdesk.reading.claims import Claim, Day, Figure, Percentage, Shift
from salesdesk.reading.classifier import heads
from salesdesk.reading.features import POOLED, Features, Line, Voice, features_of, message_features, slot_of
from salesdesk.reading.sizes import weighed
from salesdesk.records.crm import Deal
from salesdesk.records.proposals import Evidence
from salesdesk.records.values import AmountMention, DateMention, Mention, QuantityMention, ShiftMention

_REMEMBERED = 256  # speeches, since a mail is read again for each later mail of its thread


@dataclass(frozen=True, eq=False)
class Sentence:
    """All of a claim that depends neither on its source nor on the deal, and so can be remembered."""

    text: str
    acts: dict[str, float]
    figures: tuple[Figure, ...]
    days: tuple[Day, ...]
    quantities: tuple[QuantityMention, ...]
    percentages: tuple[Percentage, ...]
    topics: frozenset[str]
    shifts: tuple[Shift, ...]
    features: Features

    def claim(self, evidence: Evidence, start: int, deal: Deal | None) -> Claim:
        figures = tuple(weighed(figure, deal.amount if deal else None) for figure in self.figures)
        values = figures, self.days, self.quantities, self.percentages
        return Claim(evidence, start, self.text, self.acts, *values, self.topics, self.shifts)


@lru_cache(maxsize=_REMEMBERED)
def classify(quotes: tuple[str, ...], voice: Voice, subject: str, today: date, zone: str) -> tuple[Sentence, ...]:
    """`quotes` are the sentences of one speech, in order. Each is read in the light of its neighbours."""
    texts = [unwrap(quote) for quote in quotes]
    values = [
        _apart([*find_amounts(text), *find_dates(text, today=today, zone=zone), *find_shifts(text)]) for text in texts
    ]
    lines = [Line(text, tuple(map(slot_of, found))) for text, found in zip(texts, values, strict=True)]
    model = heads()
    sentences = []
    for text, found, seen in zip(texts, values, features_of(lines, voice=voice, subject=subject), strict=True):
        pairs = list(zip(found, seen.slots, strict=True))
        taken = {position for value in found for position in range(value.start, value.end)}
        counted = [each for each in find_quantities(text) if taken.isdisjoint(range(each.start, each.end))]
        sentences.append(
            Sentence(
                text,
                model["act"].any_of(seen.sentence),
                tuple(Figure(v, model["amount"].one_of(f)) for v, f in pairs if isinstance(v, AmountMention)),
                tuple(Day(v, model["date"].one_of(f)) for v, f in pairs if isinstance(v, DateMention)),
                tuple(each for each in counted if each.unit != "%"),
                _percentages(text, found, [each for each in counted if each.unit == "%"], voice, subject),
                seen.topics,
                tuple(Shift(v, model["date"].one_of(f)) for v, f in pairs if isinstance(v, ShiftMention)),
                {name: value for name, value in seen.sentence.items() if name.startswith(POOLED)},
            )
        )
    return tuple(sentences)


@lru_cache(maxsize=_REMEMBERED)
def acts_of_the_whole(voice: Voice, sentences: tuple[Sentence, ...]) -> dict[str, float]:
    verdicts: dict[str, list[Mapping[str, float]]] = {
        "act": [sentence.acts for sentence in sentences],
        "amount": [each.roles for sentence in sentences for each in sentence.figures]
        + [each.roles for sentence in sentences for each in sentence.percentages],
        "date": [each.roles for sentence in sentences for each in sentence.days],
    }
    return heads()["message"].any_of(message_features(voice, [each.features for each in sentences], verdicts))


def _percentages(
    text: str, others: list[Mention], shares: list[QuantityMention], voice: Voice, subject: str
) -> tuple[Percentage, ...]:
    """A percentage is granted, asked for or supposed in the same words as an amount, so it is classified as one."""
    if not shares:
        return ()
    found = _apart([*others, *shares])
    [seen] = features_of([Line(text, tuple(map(slot_of, found)))], voice=voice, subject=subject)
    pairs = zip(found, seen.slots, strict=True)
    return tuple(Percentage(v, heads()["amount"].one_of(f)) for v, f in pairs if isinstance(v, QuantityMention))


def _apart(mentions: list[Mention]) -> list[Mention]:
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda each: (each.start, -each.end)):
        if not kept or kept[-1].end <= mention.start:
            kept.append(mention)
    return kept
