"""Stored events, and the customers they concern."""

from typing import Literal

from pydantic import AwareDatetime

from salesdesk.records.base import CompanyId, DealId, Record, Side, SourceId
from salesdesk.records.crm import Address, Company, Contact, Deal, Task
from salesdesk.records.evidence import Evidence
from salesdesk.records.files import Content, Mail
from salesdesk.records.profile import Profile

# `us` is the person themself; `reseller` speaks for the customer on a deal that they are linked to.
Author = Literal["us", "colleague", "them", "reseller", "stranger", "lookalike"]

OUR_PEOPLE: tuple[Author, ...] = ("us", "colleague")
_HEADING_LENGTH = 120


class Part(Record):
    """A stretch of a source's text that concerns one customer. Most sources have one, covering all of it."""

    company: CompanyId
    deal: DealId | None  # the likeliest; empty only if the customer has none
    sure: bool = True  # false if another of the customer's deals fits too
    start: int = 0
    end: int | None = None


class Placement(Record):
    author: Author
    parts: tuple[Part, ...] = ()  # empty if the source cannot be placed
    suggestion: CompanyId | None = None  # for filing by hand: a customer that the source only names or resembles
    internal: bool = False  # nobody from outside took part
    speakers: dict[str, Side] = {}  # names as minutes spell them
    foreign_reply_to: bool = False
    by_hand: bool = False
    meeting: str | None = None  # of minutes: the calendar entry or the hold that they record
    by_time: bool = False  # nothing but their time ties the minutes to that meeting

    @property
    def is_ours(self) -> bool:
        """Whether the person or a colleague wrote it."""
        return self.author in OUR_PEOPLE


class Source(Record):
    id: SourceId
    at: AwareDatetime  # the earlier of its date and its arrival; a calendar entry's start
    content: Content
    origin: str = ""  # the file or the account that it came from
    body_kept: bool = True
    placement: Placement | None = None  # empty until the worker has looked at it

    @property
    def text(self) -> str:
        """All that may be quoted. It starts with `content.text`, so positions in that hold here too."""
        content = self.content
        if not isinstance(content, Mail):
            return "\n\n".join(filter(None, [content.text, content.title]))
        forwarded = [content.forwarded.text] if content.forwarded else []
        people = (f"{a.name} <{a.email}>" if a.name else a.email for a in (content.sender, *content.to, *content.cc))
        attached = (attachment.text for attachment in content.attachments)
        return "\n\n".join(filter(None, [content.text, *forwarded, *attached, content.title, "\n".join(people)]))

    @property
    def heading(self) -> str:
        """What stands for the whole of it as a quote: its title, or else how it begins."""
        return self.content.title.strip() or self.text.strip()[:_HEADING_LENGTH]

    @property
    def side(self) -> Side:
        """Its author's. Until it is placed, it is not taken for ours."""
        return "us" if self.placement and self.placement.is_ours else "them"

    @property
    def customer_part(self) -> Part | None:
        """Its first part, unless it is talk among colleagues."""
        return next(iter(self.placement.parts), None) if self.placement and not self.placement.internal else None

    def evidence(self, quote: str) -> Evidence:
        """Words of it, with who said them where it is a mail."""
        if not isinstance(self.content, Mail):
            return Evidence(source=self.id, quote=quote, speaker="", side=None, at=self.at)
        sender = self.content.sender
        return Evidence(source=self.id, quote=quote, speaker=sender.name or sender.email, side=self.side, at=self.at)

    def without_body(self) -> "Source":
        """Of a mail: only its header. A customer's keeps its attachments' names, which show that a file was sent."""
        is_placed = self.placement and self.placement.parts
        attached = self.content.attachments if is_placed and isinstance(self.content, Mail) else ()
        names = tuple(each.model_copy(update={"text": ""}) for each in attached)
        header = self.content.model_copy(update={"text": "", "quoted": "", "forwarded": None, "attachments": names})
        return self.model_copy(update={"content": header, "body_kept": False})


class Busy(Record):
    """A stretch of the person's calendar that is taken. What it is for stays out of another customer's situation."""

    start: AwareDatetime
    end: AwareDatetime
    with_them: bool = False  # a meeting or a hold with this customer


class Met(Record):
    """The meeting that minutes record."""

    start: AwareDatetime
    end: AwareDatetime
    invited: tuple[Address, ...] = ()


class Situation(Record):
    """All that a reader or a checker may see: one source, and the record of the one customer it concerns."""

    me: Profile
    source: Source
    part: Part
    company: Company
    deals: tuple[Deal, ...]
    contacts: tuple[Contact, ...] = ()
    tasks: tuple[Task, ...] = ()
    domains: tuple[str, ...] = ()  # the company's own, never a free-mail one
    earlier: tuple[Source, ...] = ()  # of the same thread and customer, oldest first
    later: tuple[Source, ...] = ()  # likewise, where they are already stored
    busy: tuple[Busy, ...] | None = None  # in the two months after the source; None if no calendar is known
    held: tuple[Busy, ...] = ()  # the holds among that, which are known even then
    met: Met | None = None

    @property
    def deal(self) -> Deal | None:
        return next((deal for deal in self.deals if deal.id == self.part.deal), None)

    @property
    def is_history(self) -> bool:
        return self.source.at < self.me.created_at

    @property
    def placement(self) -> Placement:
        assert self.source.placement, "a situation is made only of a placed source"
        return self.source.placement
