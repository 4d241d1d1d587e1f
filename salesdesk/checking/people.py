"""Objections to a new contact, and to the recipients of a draft."""

import re

from salesdesk.checking.hearing import Hearing, Objections, plain, refuted, unsure
from salesdesk.intake.domains import is_group_address, is_no_reply
from salesdesk.records.crm import Contact, Draft
from salesdesk.records.files import Content, Event, Mail
from salesdesk.records.sources import Source

_PLACE = re.compile(r"\S{2}[所場店館局科班舎寮]$|受付|守衛|倉庫|フロント")


def contact(hearing: Hearing) -> Objections:
    situation, directory = hearing.situation, hearing.directory
    person = Contact.model_validate(hearing.proposal.after)
    content = situation.source.content
    inner = content.forwarded if isinstance(content, Mail) else None
    forwarded = [each.email for each in (inner.sender, *inner.to, *inner.cc) if each] if inner else []
    for email in person.emails or ("",):
        quoted = any(email in plain(quote.text) for quote in hearing.quotes)
        if not email or not (quoted or email in (*_in_headers(situation.source), *forwarded)):
            yield refuted("address_not_stated")
        elif directory.is_ours(email) or not directory.employers(email):
            yield refuted("not_their_address", address=email, customer=situation.company.name)
        elif is_group_address(email):
            yield refuted("not_a_person", address=email)
        elif not _is_personal(email, person.name, content):
            yield unsure("perhaps_shared", address=email)


def _is_personal(email: str, name: str, content: Content) -> bool:
    """One bare word may be a first name or a desk, and no list holds every desk. Its owner's name settles it."""
    local, name = email.partition("@")[0], plain(name)
    if not local.isalpha() or (isinstance(content, Mail) and content.sender.email == email):
        return True
    return name not in (email, local) and not _PLACE.search(name)


def draft(hearing: Hearing) -> Objections:
    situation = hearing.situation
    mail = Draft.model_validate(hearing.proposal.after)
    allowed = {email for person in situation.contacts for email in person.emails}
    allowed |= {email for source in (situation.source, *situation.earlier) for email in _in_headers(source)}
    allowed |= {person.email for person in situation.met.invited} if situation.met else set()
    if not mail.to or not hearing.directory.is_me(mail.sender.email):
        yield refuted("malformed")
    for person in (*mail.to, *mail.cc):
        if person.email not in allowed:
            yield refuted("unknown_recipient", address=person.email)
        elif is_no_reply(person.email):
            yield refuted("not_a_person", address=person.email)


def _in_headers(source: Source) -> list[str]:
    content = source.content
    if isinstance(content, Mail):
        return [person.email for person in (content.sender, *content.to, *content.cc)]
    return [person.email for person in content.people] if isinstance(content, Event) else []
