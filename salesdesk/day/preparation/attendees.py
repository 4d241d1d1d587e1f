"""Who will be in the room, and what each has said that they care about."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from salesdesk.day.addressees import personal_name
from salesdesk.day.preparation import cues
from salesdesk.day.preparation.arrivals import Arrival, arrival_in, is_a_name
from salesdesk.day.preparation.remarks import Remark, is_jot
from salesdesk.day.preparation.standing import Standing, is_bargaining, is_scheduling
from salesdesk.grammar.sentences import split_sentences, unwrap
from salesdesk.intake.names import calling_names, close_up, fold, is_japanese
from salesdesk.reading.claims import LIKELY, WRITE, Claim
from salesdesk.reading.parties import is_ours
from salesdesk.records.crm import Address, Contact
from salesdesk.records.facts import Stakeholder
from salesdesk.records.files import Event, Mail, Minutes
from salesdesk.records.proposals import Evidence
from salesdesk.records.sources import Source

_GUESSED, _CARES, _JOTS = 3, 2, 6
_ROLES = {"approves": "executive", "evaluator": "it", "procurement": "buying", "user": "field"}
_MOST = 40  # of an invitation's people


@dataclass(eq=False)
class Attendee:
    name: str
    emails: tuple[str, ...] = ()
    contact: Contact | None = None
    is_ours: bool = False
    is_invited: bool = False
    is_new: bool = False  # we have neither met them nor heard from them on this deal
    told: Remark | None = None  # the last word on whether they come
    comes: bool = True
    cares: list[Remark] = field(default_factory=list)
    mapped: Stakeholder | None = None

    @property
    def title(self) -> str:
        return (self.mapped and self.mapped.title) or (self.contact and self.contact.title) or ""

    @property
    def is_named(self) -> bool:
        """False for someone known only as "their IT lead"."""
        return bool(self.emails or self.contact) or is_a_name(self.name)

    @property
    def role(self) -> str | None:
        spoken_of = arrival_in(self.told.text) if self.told else None
        parts = (_ROLES.get(fact.relation) for fact in (self.mapped.facts if self.mapped else ()))
        return cues.role_of(f"{self.title} {spoken_of.who if spoken_of else ''}") or next(filter(None, parts), None)

    def is_named_in(self, text: str) -> bool:
        folded = close_up(fold(text))
        names = calling_names(self.name) if self.emails or self.contact else ()
        return any(name in folded if is_japanese(name) else re.search(rf"\b{name}\b", folded) for name in names)


def attendees_of(standing: Standing) -> list[Attendee]:
    """The invitation's people, and those said to be coming. With no list, those whom we dealt with last."""
    invited = standing.meeting.people[:_MOST] if standing.meeting else ()
    people = [_attendee(each, standing, is_invited=True) for each in dict.fromkeys(invited)]
    if all(each.is_ours for each in people):
        people += islice(_involved(standing), _GUESSED)
    for remark, arrival in reversed(list(_arrivals(standing))):
        _enter(remark, arrival, people, standing)
    for person in (each for each in people if not each.is_ours):
        own = [remark for remark in standing.remarks if _is_by(remark, person, people)]
        person.cares = sorted(filter(weight_of, own), key=lambda each: -weight_of(each))[:_CARES]
        person.is_new = not own and not _has_taken_part(person, standing)
    return people


def weight_of(remark: Remark) -> int:
    """How much it shows of what its speaker cares about. Zero for nothing."""
    claim = remark.claim
    if not remark.is_whole or is_scheduling(remark) or arrival_in(remark.text):
        return 0
    if cues.CONCERN.search(remark.text):
        return 3
    if cues.states_a_need(remark.text) or is_bargaining(remark):
        return 2
    is_asked = claim.does("ask") >= LIKELY
    return int((is_asked and remark.is_question) or (bool(subjects_of(remark)) and (is_asked or bool(claim.figures))))


def subjects_of(remark: Remark) -> list[str]:
    claim = remark.claim
    found = [subject for subject, cue in cues.SUBJECTS.items() if cue.search(remark.text)]
    if claim.does("review") >= WRITE or (claim.mentions("legal") and claim.does("bargain", "ask") >= WRITE):
        return [*found, "terms"]
    is_price = is_bargaining(remark) or any(each.chance("budget") >= LIKELY for each in claim.figures)
    return [*found, "price"] if is_price else found


def jotted(standing: Standing) -> Iterator[Remark]:
    """Every sentence of the person's latest notes. They are the person's own, so none is dropped as an order."""
    for source in islice(filter(is_jot, standing.sources), _JOTS):
        text = source.content.text
        for start, end in split_sentences(text):
            evidence = Evidence(source=source.id, quote=text[start:end], speaker="", side="us", at=source.at)
            yield Remark(Claim(evidence, start, unwrap(evidence.quote)), "minutes", source, standing.day_of(source.at))


def _attendee(address: Address, standing: Standing, *, is_invited: bool = False) -> Attendee:
    background = standing.background
    contact = next((each for each in background.contacts if address.email in each.emails), None)
    company = background.company.name if background.company else ""
    name = contact.name if contact else personal_name(address.name, company=company) or address.name or address.email
    emails = contact.emails if contact else (address.email,)
    mapped = next((each for each in background.map.people if each.person.email in filter(None, emails)), None)
    return Attendee(name, emails, contact, is_ours(address.email, background.me), is_invited, mapped=mapped)


def _involved(standing: Standing) -> Iterator[Attendee]:
    seen: list[Attendee] = []
    for address in (each for source in standing.sources for each in _counterparts(source, standing)):
        person = _attendee(address, standing)
        if person.is_ours or (person.mapped and person.mapped.gone):
            continue
        if not any(each.is_named_in(person.name) or each.name == person.name for each in seen):
            seen.append(person)
            yield person


def _counterparts(source: Source, standing: Standing) -> Iterator[Address]:
    content, placement = source.content, source.placement
    if not placement or placement.internal or is_jot(source):
        return
    if isinstance(content, Mail):
        yield from content.to if placement.is_ours else [content.sender]
    for name in (name for name, side in placement.speakers.items() if side == "them"):
        named = [each for each in standing.background.contacts if _may_be_called(each, name)]
        yield Address(email=(named[0].email or "") if len(named) == 1 else "", name=name)


def _may_be_called(contact: Contact, name: str) -> bool:
    is_its_start = is_japanese(name) and contact.name.startswith(name)
    return is_its_start or Attendee(contact.name, contact=contact).is_named_in(name)


def _arrivals(standing: Standing) -> Iterator[tuple[Remark, Arrival]]:
    """Newest first. What was said before the last meeting was about that one."""
    told = [*jotted(standing), *(each for each in standing.remarks if each.is_about_them and not each.is_jotted)]
    for remark in sorted(told, key=lambda each: each.at, reverse=True):
        is_of_that_day = not (remark.address or remark.is_jotted or re.search(r"次回|(?i:\bnext\b)", remark.text))
        is_news = standing.is_since_we_met(remark.at) and not is_of_that_day and not remark.is_question
        if is_news and (arrival := arrival_in(remark.text)):
            yield remark, arrival


def _enter(remark: Remark, arrival: Arrival, people: list[Attendee], standing: Standing) -> None:
    is_colleague = arrival.writers_own and remark.voice != "them"
    side = [each for each in people if each.is_ours == is_colleague]
    contacts = [] if is_colleague else [Attendee(c.name, c.emails, c) for c in standing.background.contacts]
    person = _meant_by(arrival.who, side) or _meant_by(arrival.who, contacts)
    person = person or Attendee(arrival.who, is_ours=is_colleague)
    person.told, person.comes = remark, arrival.comes
    if person not in people:
        people.append(person)


def _meant_by(words: str, people: list[Attendee]) -> Attendee | None:
    """By name, or else by title. None unless it fits just one."""
    found = [each for each in people if each.is_named_in(words) or fold(each.name) == fold(words)]
    found = found or [each for each in people if each.title and fold(each.title) == fold(words)]
    return found[0] if len(found) == 1 else None


def _is_by(remark: Remark, person: Attendee, people: list[Attendee]) -> bool:
    """Mail goes by its address. A speaker's name, or one in minutes, counts only if it fits nobody else."""
    if remark.address:
        return remark.voice == "them" and remark.address in person.emails
    named = remark.claim.evidence.speaker or remark.text[:24]
    if not remark.is_about_them or not person.is_named_in(named) or arrival_in(remark.text):
        return False
    return not any(other.is_named_in(named) for other in people if other is not person)


def _has_taken_part(person: Attendee, standing: Standing) -> bool:
    for source in standing.sources:
        content = source.content
        present = content.people if isinstance(content, Event) else tuple(_counterparts(source, standing))
        speakers = {*source.placement.speakers} if source.placement and not is_jot(source) else set()
        speakers |= {turn.speaker for turn in content.turns} if isinstance(content, Minutes) else set()
        if any(each.email in person.emails for each in present) or any(map(person.is_named_in, speakers)):
            return True
    return False
