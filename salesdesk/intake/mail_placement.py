"""Placing mail: by its addresses, and by what it says only among the customers that those allow."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from salesdesk.intake.deal_choice import parts_by_deal
from salesdesk.intake.directory import Directory
from salesdesk.intake.domains import is_free_mail, registrable
from salesdesk.intake.mentions import customers_in, distinct, parts_of_sections, sections_by_customer
from salesdesk.intake.outline import before_signature
from salesdesk.records.base import CompanyId
from salesdesk.records.crm import Address, Deal
from salesdesk.records.files import Event, Mail
from salesdesk.records.sources import OUR_PEOPLE, Author, Part, Placement


class Addressed:
    """The customers behind the addresses of one mail or calendar entry."""

    def __init__(self, content: Mail | Event, directory: Directory, earlier: Sequence[Part]) -> None:
        self.directory = directory
        self.earlier = earlier
        self.title = content.title
        self.text = self.body = content.text
        self.people = content.people if isinstance(content, Event) else (content.sender, *content.to, *content.cc)
        if isinstance(content, Mail):
            self.title = "\n".join([content.title, *(attachment.name for attachment in content.attachments)])
            self.body = before_signature(content.text)

    def outsiders(self, people: Iterable[Address]) -> list[Address]:
        return [person for person in people if person.email and not self.directory.is_ours(person.email)]

    @cached_property
    def named(self) -> list[CompanyId]:
        titled = customers_in(self.title, self.directory, is_title=True)
        return distinct(titled + customers_in(self.text, self.directory))

    def candidates(self, person: Address) -> list[CompanyId]:
        """Whom an address may speak for: its employer, and the customers that it resells to."""
        resold = [deal for deal in self.directory.resold_by(person.email) if deal.company]
        employers = self.directory.employers(person.email)
        if any(not deal.stage.closed for deal in resold):
            resold = [deal for deal in resold if not deal.stage.closed]
            employers = [c for c in employers if any(not deal.stage.closed for deal in self.directory.deals_of(c))]
        return list(dict.fromkeys([*(deal.company for deal in resold if deal.company), *employers]))

    @cached_property
    def _beyond_doubt(self) -> list[CompanyId]:
        return [found[0] for other in self.outsiders(self.people) if len(found := self.candidates(other)) == 1]

    def customer_of(self, person: Address) -> CompanyId | None:
        candidates = self.candidates(person)
        employers = self.directory.employers(person.email)
        if candidates and not employers and self.named and set(self.named).isdisjoint(candidates):
            return None  # a reseller has other customers too
        if len(candidates) < 2:
            return candidates[0] if candidates else None
        # A reseller signs with its own name, whichever customer it writes about.
        resold = [company for company in self.named if company not in employers]
        for clue in (self._beyond_doubt, resold, self.named, [part.company for part in self.earlier]):
            if len(fitting := set(candidates).intersection(clue)) == 1:
                return fitting.pop()
        return None

    def customers_of(self, people: Iterable[Address]) -> dict[CompanyId, Address]:
        """Each customer among these people, with one who stands for it: an employee rather than a reseller."""
        found: dict[CompanyId, Address] = {}
        for person in self.outsiders(people):
            company = self.customer_of(person)
            if company and (company not in found or company in self.directory.employers(person.email)):
                found[company] = person
        return found

    def parts(self, company: CompanyId, person: Address | None = None, *, sure: bool = True) -> tuple[Part, ...]:
        deals: Sequence[Deal] = self.directory.deals_of(company)
        if person and company not in self.directory.employers(person.email):
            deals = [deal for deal in self.directory.resold_by(person.email) if deal.company == company]
        earlier = [part for part in self.earlier if part.company == company]
        parts = parts_by_deal(self.directory.company(company), deals, self.body, title=self.title, earlier=earlier)
        return tuple(parts if sure else [Part(company=company, deal=parts[0].deal, sure=False)])

    def parts_for(self, people: Iterable[Address]) -> tuple[Part, ...]:
        customers = self.customers_of(people)
        alone = len(customers) == 1
        return tuple(part for company, person in customers.items() for part in self.parts(company, person, sure=alone))

    def suggestion(self, people: Iterable[Address]) -> CompanyId | None:
        outsiders = self.outsiders(people)
        possible = [company for person in outsiders for company in self.candidates(person)]
        imitated = (self.directory.imitated_by(person.email) for person in outsiders[:20])
        named = self.named
        likeliest = [
            *(company for company in named if company in possible),
            *possible,
            *(found.company for found in imitated if found and found.company),
            *named,
            *(part.company for part in reversed(self.earlier)),
        ]
        return likeliest[0] if likeliest else None


def author_of(mail: Mail, directory: Directory) -> Author:
    """Who wrote, by the address alone: anyone can choose a display name."""
    email = mail.sender.email
    if directory.is_ours(email):
        return "lookalike" if mail.authentication_failed else "us" if directory.is_me(email) else "colleague"
    if directory.employers(email):
        return "them"
    if directory.resold_by(email):
        return "reseller"
    return "lookalike" if email and directory.imitated_by(email) else "stranger"


def has_foreign_reply_to(mail: Mail, directory: Directory) -> bool:
    """Whether a reply would go outside the sender's organisation."""
    sender = mail.sender
    employers = set(directory.employers(sender.email))

    def is_at_home(other: Address) -> bool:
        same_domain = registrable(other.domain) == registrable(sender.domain) and not is_free_mail(other.domain)
        both_ours = directory.is_ours(other.email) and directory.is_ours(sender.email)
        same_employer = not employers.isdisjoint(directory.employers(other.email))
        return other.email == sender.email or same_domain or both_ours or same_employer

    return not all(is_at_home(other) for other in mail.reply_to if other.email)


def place_mail(mail: Mail, directory: Directory, earlier: Sequence[Part]) -> Placement:
    addressed = Addressed(mail, directory, earlier)
    author = author_of(mail, directory)
    if author in OUR_PEOPLE:
        placement = _place_ours(mail, author, addressed)
    elif author in ("them", "reseller") and (company := addressed.customer_of(mail.sender)):
        # Their mail never reaches another customer's record, whoever else received it.
        alone = addressed.customers_of([*mail.to, *mail.cc]).keys() <= {company}
        author = "them" if company in directory.employers(mail.sender.email) else "reseller"
        placement = Placement(author=author, parts=addressed.parts(company, mail.sender, sure=alone))
    elif mail.automatic:
        placement = Placement(author=author)
    else:
        imitated = directory.imitated_by(mail.sender.email) if author == "lookalike" else None
        signed = distinct(customers_in(mail.sender.name, directory, is_title=True))
        suggestion = (imitated and imitated.company) or addressed.suggestion(addressed.people)
        placement = Placement(author=author, suggestion=suggestion or next(iter(signed), None))
    return placement.model_copy(update={"foreign_reply_to": has_foreign_reply_to(mail, directory)})


def _place_ours(mail: Mail, author: Author, addressed: Addressed) -> Placement:
    outsiders = addressed.outsiders([*mail.to, *mail.cc])
    internal = not outsiders  # so is the note on a forward: the customer never saw it
    if internal and (inner := mail.forwarded) and inner.sender:
        addressed.title += f"\n{inner.subject}\n{before_signature(inner.text)}"
        outsiders = addressed.outsiders([inner.sender]) or addressed.outsiders([*inner.to, *inner.cc])
    if outsiders:
        parts = addressed.parts_for(outsiders)
        suggestion = None if parts else addressed.suggestion(outsiders)
        return Placement(author=author, parts=parts, suggestion=suggestion, internal=internal)
    if mail.automatic:
        return Placement(author=author, internal=True)
    return Placement(author=author, parts=_internal_parts(addressed), internal=True)


def _internal_parts(addressed: Addressed) -> tuple[Part, ...]:
    directory = addressed.directory
    titled = distinct(customers_in(addressed.title, directory, is_title=True))
    threaded = list(dict.fromkeys(part.company for part in addressed.earlier))
    sections = sections_by_customer(addressed.body, directory)
    about = {*(titled or threaded), *(company for company, _, _ in sections)}
    if len(about) == 1 and (titled or threaded or len(sections) == 1):
        return addressed.parts(about.pop())
    return tuple(parts_of_sections(addressed.body, sections, directory))
