"""Words a statement, and finds what it rests on."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime
from decimal import Decimal

from salesdesk.day.preparation.quoting import brief
from salesdesk.day.preparation.remarks import Remark
from salesdesk.day.preparation.wording import Wording, excerpt_of
from salesdesk.grammar.sentences import unwrap
from salesdesk.records.changes import Change
from salesdesk.records.crm import Deal
from salesdesk.records.files import Mail
from salesdesk.records.profile import Profile
from salesdesk.records.proposals import Evidence
from salesdesk.records.reports import Entered, Ground, Kept, Quoted, Statement
from salesdesk.records.sources import Source

QUOTE, TITLE = 140, 90  # the room that each may take


class Telling:
    def __init__(self, me: Profile, *, around: date, is_one_day: bool = False) -> None:
        """In a report on one day, that day goes without saying."""
        self.me = me
        self.wording = Wording(me, around=around)
        self.words = self.wording.words
        self._implied = around if is_one_day else None

    def __call__(self, key: str, /, **values: object) -> str:
        return self.words(f"reports.{key}", **values)

    def line(self, key: str, evidence: Iterable[Ground], /, *, depth: int = 0, **values: object) -> Statement:
        return Statement(text=self(key, **values), evidence=tuple(dict.fromkeys(evidence)), depth=depth)

    def day_of(self, moment: datetime) -> date:
        return self.me.day_of(moment)

    def day(self, moment: datetime) -> str:
        """Empty where it goes without saying."""
        return "" if self.day_of(moment) == self._implied else self.wording.short_day(self.day_of(moment))

    def moment(self, start: datetime, *, all_day: bool = False) -> str:
        time = self("all_day") if all_day else self.words.time(start.astimezone(self.me.zone))
        return self("moment", day=self.day(start), time=time) if self.day(start) else time

    def quote(self, evidence: Evidence, *, named: bool = True, dated: bool = True, doubt: str = "") -> str:
        quote = excerpt_of(unwrap(evidence.quote), QUOTE)
        who, day = self.speaker(evidence) if named else "", self.day(evidence.at) if dated else ""
        origin = self.wording.series([who, day, doubt])
        return self("quote", quote=quote, origin=origin) if origin else self("bare_quote", quote=quote)

    def speaker(self, evidence: Evidence) -> str:
        name = brief(evidence.speaker, 40)
        return self.customer(name) if name and evidence.side == "them" else name

    def customer(self, name: str) -> str:
        return name if "@" in name or name.endswith(("様", "さん", "氏")) else self("customer", name=name)

    def remark(
        self, key: str, remark: Remark, *, depth: int = 0, named: bool = True, dated: bool = True, **values: object
    ) -> Statement:
        evidence, doubt = remark.claim.evidence, "" if remark.sure else self.wording("maybe_other_deal")
        quote = self.quote(evidence, named=named, dated=dated, doubt=doubt)
        return self.line(key, [quoted(evidence)], depth=depth, quote=quote, **values)

    def total(self, deals: Iterable[Deal]) -> str:
        """One sum for each currency, the person's own first. Empty if none has an amount."""
        sums: defaultdict[str, Decimal] = defaultdict(Decimal)
        for deal in (each for each in deals if each.amount):
            sums[deal.currency] += deal.amount or 0
        currencies = sorted(sums, key=lambda each: (each != self.me.currency, each))
        return self.words.listing([self.words.amount(sums[each], each) for each in currencies])

    def worth(self, deals: Iterable[Deal]) -> str:
        """Their total, or that they have none."""
        return self.total(deals) or self.wording("no_amount")


def quoted(evidence: Evidence) -> Quoted:
    return Quoted(source=evidence.source, quote=evidence.quote, speaker=evidence.speaker, at=evidence.at)


def heading_of(source: Source) -> Ground:
    """That a mail or a meeting took place is shown by its title, or else by its first words."""
    content = source.content
    if not source.heading:
        return Kept(id=source.id, name="")
    speaker = content.sender.name or content.sender.email if isinstance(content, Mail) else ""
    return Quoted(source=source.id, quote=source.heading, speaker=speaker, at=source.at)


def grounds_of(change: Change) -> list[Ground]:
    """What it quotes, and the ledger's entry wherever a person has had the last word."""
    grounds: list[Ground] = [quoted(each) for each in change.evidence]
    if change.position is not None and not (grounds and change.automatic):
        grounds.append(Entered(change=change.id, entry=change.position, at=change.answered_at or change.at))
    return grounds
