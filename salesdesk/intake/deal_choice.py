"""Which of a customer's deals a text concerns, stretch by stretch."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from salesdesk.grammar.amounts import find_amounts
from salesdesk.grammar.sentences import split_sentences
from salesdesk.intake.deal_words import STRAY_WORD, WHOLE_NAME, DealWords, Nicknames
from salesdesk.intake.directory import Directory
from salesdesk.intake.outline import Block, ends_section, paragraphs
from salesdesk.records.base import CompanyId, DealId
from salesdesk.records.crm import Company, Deal
from salesdesk.records.sources import Part

_NEAR = Decimal("0.3")
_THE_OTHER = re.compile(
    r"もう(?:一方|片方|[一1１ひ](?:つ|件|とつ))の|他方の|別件"
    r"|\bthe other (?:one|deal|project|proposal|quote|contract)\b",
    re.IGNORECASE,
)
_STATES_A_VALUE = re.compile(r"\d[^。]{0,60}[すた]。|\d[^.]{0,80}[a-z]{2}\.\s")  # in a sentence
_ASIDE = re.compile(
    r"\W{0,4}(?:なお|ちなみに|ところで|別件|一方|as for|separately|by the way|btw|p\.?s\b)", re.IGNORECASE
)


class _Choice(NamedTuple):
    deal: DealId
    sure: bool


@dataclass
class _Ranking:
    """The deals by likelihood, for where the text's words do not decide."""

    deals: Sequence[Deal]
    text: str
    earlier: Sequence[Part]

    @cached_property
    def order(self) -> list[DealId]:
        amounts = {amount.value for amount in find_amounts(self.text)}

        def unlikeliness(deal: Deal) -> tuple[bool, bool, int, date, str]:
            near = deal.amount is not None and any(abs(each - deal.amount) <= deal.amount * _NEAR for each in amounts)
            latest = bool(self.earlier) and self.earlier[-1].deal == deal.id
            return not near, not latest, -deal.stage.position, deal.close_date or date.max, deal.id

        return [deal.id for deal in sorted(self.deals, key=unlikeliness)]

    def best(self, scores: dict[DealId, int]) -> _Choice:
        """The best-named deal: sure if no other is named, or if only it is named in full."""
        if len(scores) == 1:
            return _Choice(next(iter(scores)), True)
        best = max(self.order, key=lambda deal: scores.get(deal, 0))
        return _Choice(best, [deal for deal, score in scores.items() if score >= WHOLE_NAME] == [best])

    def other_than(self, choice: _Choice) -> _Choice:
        return _Choice(next(deal for deal in self.order if deal != choice.deal), False)


def parts_by_deal(
    company: Company,
    deals: Sequence[Deal],
    text: str,
    *,
    title: str = "",
    earlier: Sequence[Part] = (),
    nicknames: Nicknames | None = None,
) -> list[Part]:
    """Parts that cover all of `text`. `earlier` are this customer's parts in the thread, oldest first."""
    candidates = [deal for deal in deals if not deal.stage.closed] or list(deals)
    if len(deals) < 2:
        return [Part(company=company.id, deal=deals[0].id if deals else None)]
    threaded = _thread_deal(earlier)
    if len(candidates) == 1:
        only = candidates[0].id
        scores = DealWords(company, deals, nicknames).scores(f"{title}\n{text}")
        elsewhere = threaded not in (None, only) or max(scores.values(), default=0) >= WHOLE_NAME
        return [Part(company=company.id, deal=only, sure=only in scores or not elsewhere)]

    words = DealWords(company, candidates, nicknames)
    ranked = _Ranking(candidates, text, earlier)
    titled = words.scores(title)
    usual = ranked.best(titled) if titled else _Choice(ranked.order[0], False)
    if not usual.sure and threaded and threaded in (titled or ranked.order):
        usual = _Choice(threaded, True)
    turns = list(_turns(text, words, ranked, usual)) or [(0, usual)]
    first_start, first = turns[0]
    # What comes before the first naming is a greeting, unless it has figures and seems to be about something else.
    opening = text[:first_start]
    if re.search(r"\d", opening) and (usual.sure or _ASIDE.match(text, first_start)) and usual != first:
        turns.insert(0, (0, usual))
    elif first.sure and not usual.sure and _STATES_A_VALUE.search(opening):
        # A deal that is named only after the news is often named to say that it is not meant.
        turns.insert(0, (0, ranked.other_than(first)))
    starts = [0, *(start for start, _ in turns[1:])]
    ends: list[int | None] = [*starts[1:], None]
    return [
        Part(company=company.id, deal=choice.deal, sure=choice.sure, start=start, end=end)
        for start, end, (_, choice) in zip(starts, ends, turns, strict=True)
    ]


def customers_parts(
    company: CompanyId, text: str, directory: Directory, *, title: str = "", earlier: Sequence[Part] = ()
) -> list[Part]:
    """`parts_by_deal` among all of a customer's deals, by their names and their nicknames."""
    customer, deals = directory.company(company), directory.deals_of(company)
    return parts_by_deal(customer, deals, text, title=title, earlier=earlier, nicknames=directory.nicknames)


def _thread_deal(earlier: Sequence[Part]) -> DealId | None:
    """The one deal that the thread has surely been about."""
    deals = {part.deal for part in earlier if part.sure}
    return deals.pop() if len(deals) == 1 else None


def _turns(text: str, words: DealWords, ranked: _Ranking, usual: _Choice) -> Iterator[tuple[int, _Choice]]:
    """Each place at which the text turns to another deal."""
    current: _Choice | None = None
    heading: Block | None = None
    named: set[DealId] = set()
    for block in _blocks(text, words):
        passage = text[block.start : block.end]
        scores = words.scores(passage)
        closes = heading is not None and ends_section(heading, block)
        under_heading = heading is not None and not closes and not heading.is_item
        choice = current
        strength = max(scores.values(), default=0)
        if strength == STRAY_WORD and not under_heading and not block.marker:
            stray, before = ranked.best(scores).deal, current or usual
            choice = before if before.deal == stray else _Choice(stray, False)
        # Under a deal's own heading, only the whole name of another turns to it.
        elif scores and not (under_heading and strength < WHOLE_NAME):
            choice = ranked.best(scores)
            named.update(scores)
            if not under_heading or choice != current:
                heading = block if block.marker else None
        elif _THE_OTHER.search(passage) and (before := current or usual).sure:
            choice = ranked.other_than(before)
        elif closes and current:
            choice, heading = (usual if usual.sure else _Choice(current.deal, len(named) == 1)), None
        if choice and choice != current:
            yield block.start, choice
            current = choice


def _blocks(text: str, words: DealWords) -> Iterator[Block]:
    """Paragraphs, and the single sentences of one that speaks of several deals or only hints at one."""
    for block in paragraphs(text):
        passage = text[block.start : block.end]
        scores = words.scores(passage)
        if len(scores) < 2 and STRAY_WORD not in scores.values() and not _THE_OTHER.search(passage):
            yield block
            continue
        for n, (start, end) in enumerate(split_sentences(passage)):
            yield Block(block.start + (start if n else 0), block.start + end, "" if n else block.marker)
