"""A proposal laid beside its sources, and the two kinds of objection to it."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache

from salesdesk.grammar.amounts import find_amounts
from salesdesk.grammar.dates import find_dates
from salesdesk.grammar.sentences import unwrap
from salesdesk.intake.directory import Directory
from salesdesk.records.base import note
from salesdesk.records.crm import Deal
from salesdesk.records.files import Mail, Minutes
from salesdesk.records.proposals import Evidence, Proposal, Verdict
from salesdesk.records.sources import Author, Situation, Source
from salesdesk.records.values import AmountMention, DateMention

Objections = Iterator[Verdict]

_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
_REACH = 600  # characters of a paragraph that are looked at on each side of a quote
_NEAR = 60
_SEARCHED = 10_000  # characters of an earlier source
_LATER_MAILS = 10
_RECENT_MAILS = 3


def refuted(key: str, /, **values: str | int) -> Verdict:
    return Verdict(result="refuted", reason=note(f"checking.{key}", **values))


def unsure(key: str, /, **values: str | int) -> Verdict:
    return Verdict(result="unsure", reason=note(f"checking.{key}", **values))


@lru_cache(maxsize=64)
def _amounts_in(source_text: str) -> tuple[AmountMention, ...]:
    """Cached, because a mail is searched again for each proposal of each later mail in its thread."""
    return tuple(find_amounts(source_text))


def figures_of(source: Source) -> tuple[AmountMention, ...]:
    return _amounts_in(source.text[:_SEARCHED])


def plain(text: str) -> str:
    """As the checker's patterns read it: half-width, in lower case, and without marks of emphasis."""
    return unicodedata.normalize("NFKC", text).lower().replace("’", "'").replace("*", "")


def is_genuine(mail: Mail) -> bool:
    """Whether a person really sent it."""
    return not (mail.automatic or mail.draft or mail.authentication_failed)


@dataclass(frozen=True)
class Quote:
    """Evidence that has been found in its source."""

    evidence: Evidence
    source: Source
    start: int
    today: date
    zone: str

    @cached_property
    def text(self) -> str:
        """With wrapped lines joined. The positions of `amounts` and `dates` count in it."""
        return unwrap(self.evidence.quote)

    @cached_property
    def amounts(self) -> list[AmountMention]:
        return find_amounts(self.text)

    @cached_property
    def dates(self) -> list[DateMention]:
        return find_dates(self.text, today=self.today, zone=self.zone)

    @property
    def is_spoken(self) -> bool:
        return isinstance(self.source.content, Minutes) and self.source.content.spoken

    @property
    def is_jotted(self) -> bool:
        """The person typed it themself, on this deal."""
        return isinstance(self.source.content, Minutes) and self.source.content.jotted

    @property
    def history(self) -> str:
        """The quoted history under its mail."""
        return self.source.content.quoted if isinstance(self.source.content, Mail) else ""

    def preceding(self, length: int) -> str:
        """Up to so many characters of the source before it."""
        return self.source.text[max(self.start - length, 0) : self.start]

    @property
    def lead_in(self) -> str:
        """Its paragraph, up to the quote's end."""
        return plain(unwrap(_PARAGRAPH_BREAK.split(self.preceding(_REACH))[-1] + self.evidence.quote))

    @property
    def near(self) -> str:
        """It and the lines around it, whatever their paragraph."""
        return plain(self.source.text[max(self.start - _NEAR, 0) : self.start + len(self.evidence.quote) + _NEAR])

    @property
    def following(self) -> str:
        end = self.start + len(self.evidence.quote)
        return self.source.text[end : end + _REACH]

    @property
    def sequel(self) -> str:
        """What follows it in its paragraph."""
        return plain(unwrap(_PARAGRAPH_BREAK.split(self.following)[0]))


@dataclass(frozen=True)
class Hearing:
    proposal: Proposal
    situation: Situation
    quotes: tuple[Quote, ...]  # never empty; the first is from the source being read

    @property
    def deal(self) -> Deal:
        """For a field, once its target has been examined: the deal whose field it is."""
        return next(each for each in self.situation.deals if each.id == self.proposal.place.id)

    @property
    def is_news(self) -> bool:
        """For a field: whether the deal has another value now."""
        deal, kind = self.deal, self.proposal.kind
        return Proposal.of_field(deal.id, kind, getattr(deal, kind.value)).after != self.proposal.after

    def day_of(self, source: Source) -> date:
        return self.situation.me.day_of(source.at)

    def our_recent_sources(self) -> list[Source]:
        """Those that we wrote, of the thread's last few."""
        recent = self.situation.earlier[-_RECENT_MAILS:]
        return [each for each in recent if each.placement and each.placement.author == "us"]

    def later_mails(self) -> list[Source]:
        """The next ones of the thread that are already stored, and that a person really sent."""
        later = self.situation.later[:_LATER_MAILS]
        return [each for each in later if isinstance(each.content, Mail) and is_genuine(each.content)]

    def who_named(self, amount: Decimal) -> list[Author]:
        """The authors of the earlier sources that give this figure, oldest first."""
        return [
            source.placement.author
            for source in self.situation.earlier
            if source.placement and any(each.value == amount for each in figures_of(source))
        ]

    @cached_property
    def directory(self) -> Directory:
        """Of this one customer."""
        situation = self.situation
        company = situation.company.model_copy(update={"domains": situation.domains})
        return Directory(situation.me, [company], situation.contacts, situation.deals)


def hear(proposal: Proposal, situation: Situation) -> Hearing | None:
    """None unless every quote stands in its source, and the first in the one being read."""
    quotes = tuple(quote for evidence in proposal.evidence if (quote := locate(evidence, situation)))
    if not quotes or len(quotes) < len(proposal.evidence) or quotes[0].source is not situation.source:
        return None
    return Hearing(proposal, situation, quotes)


def locate(evidence: Evidence, situation: Situation) -> Quote | None:
    """None unless the quote stands, letter for letter, in this source or its thread."""
    source = next((each for each in (situation.source, *situation.earlier) if each.id == evidence.source), None)
    if source is None or not evidence.quote.strip():
        return None
    text = source.text
    start = text.find(evidence.quote, situation.part.start if source is situation.source else 0)
    start = text.find(evidence.quote) if start < 0 else start
    today = situation.me.day_of(min(evidence.at, source.at))
    return Quote(evidence, source, start, today, situation.me.timezone) if start >= 0 else None
