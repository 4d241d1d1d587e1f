"""People at the customer who wrote, were written to, or were introduced with an address."""

import re
import unicodedata
from collections.abc import Iterator

from salesdesk.intake.domains import is_group_address
from salesdesk.reading.claims import Reading
from salesdesk.reading.parties import at_customers_domain, is_known, is_ours
from salesdesk.reading.passages import is_stale
from salesdesk.reading.personal import is_personal
from salesdesk.records.base import ContactId, Note, note, stable_id
from salesdesk.records.crm import Address, Contact
from salesdesk.records.files import Event, Mail
from salesdesk.records.proposals import Evidence, Finding, Proposal
from salesdesk.records.sources import Situation

_EMAIL = re.compile(r"(?<![a-z0-9._%+'-])[a-z0-9][a-z0-9._%+'-]{0,63}@(?:[a-z0-9-]{1,63}\.){1,6}[a-z]{2,24}", re.I)
_LATIN_NAME = re.compile(r"\b[A-Z][\w'’-]{1,30}(?: (?:(?:de|van|von|der|al) )?[A-Z][\w'’-]{1,30}){0,2}")
_JAPANESE_NAME = re.compile(
    r"(?<![一-鿿々])([一-鿿々]{1,4}(?: [一-鿿々ぁ-ん]{1,4}?)?)(?:様|さま|さん|氏|[部課係次室]長)? ?"
    r"(?:\([ぁ-んァ-ー ]{2,12}\))?"
    r"(?=[(<:]|\s*$|が(?:担当|引き継|務め|着任)|と申|という|です|でございます|まで|に(?:引き継|変わ|交代))"
)
_TEAM = re.compile(
    r"(?:[^\s]{3}部|[^\s]{2}[課室係]|グループ|チーム|窓口|担当者?|センター|事務局|各位|一同|共[有用]|代表|[一-鿿ァ-ー](?:G|Gr|ML))$"
    r"|(?i:\b(?:team|department|dept|desk|office|group|services|mailbox|inbox|committee))$"
)
_SHARED = re.compile(
    r" ?(?:は[^。、]{0,12}(?:共[用有]|代表)|(?:is|goes to) (?:a|the|our) (?:shared|team|group|general))"
)
_ITS_OWN_SUBJECT = re.compile(r"(?<!連絡先)(?<!アドレス)(?<!メール)(?<!宛先)は\W*$")  # so no earlier name is meant
_NOT_NAMES = re.compile(r"連絡|名刺|担当|後任|窓口|宛先|下記|以下|先方|出席|参加|電話|[部課室係社]$")
_TITLE = re.compile(
    r"(?<=[一-鿿々ぁ-ん]) ?(?:主任|主査|様|さん|(?:工場|農場|事務|[部課係次室社所店])長)(?= ?[(<:]|\s*$)"
)
_OPENER = re.compile(r"^(?:Also|And|Ask|Email|Contact|Please|Try) ")
_LENGTH = 5_000


def new_contacts(reading: Reading, situation: Situation) -> list[Finding]:
    findings: dict[str, Finding] = {}
    for person, evidence in (*_in_headers(situation), *_introduced(reading)):
        if person.email not in findings and _is_new(person.email, situation) and not _TEAM.search(person.name):
            contact = new_contact(person.name, person.email, situation)
            proposal = Proposal.of_record(situation.part.deal, contact, evidence)
            findings[person.email] = Finding(proposal=proposal, doubt=_doubt(person, situation))
    return list(findings.values())


def new_contact(name: str, email: str, situation: Situation) -> Contact:
    """Its id comes from the address, so that every reader in every workspace proposes the same record."""
    id_ = ContactId(stable_id("contact", email))
    return Contact(id=id_, name=name or email, email=email, company=situation.company.id)


def _doubt(person: Address, situation: Situation) -> Note | None:
    content = situation.source.content
    if isinstance(content, Mail) and _only_in_others_mail(person, content, situation):
        return note("reading.only_forwarded", address=person.email)
    wrote = isinstance(content, Mail) and content.sender.email == person.email
    if is_personal(person, wrote=wrote, text=content.text[:_LENGTH]):
        return None
    return note("reading.shared_name" if person.name else "reading.nameless", address=person.email)


def _only_in_others_mail(person: Address, mail: Mail, situation: Situation) -> bool:
    """Whoever was on a forwarded mail that never came to our company may have nothing to do with us."""
    if not mail.forwarded or is_ours(mail.sender.email, situation.me) or person.email in mail.text.lower():
        return False
    inner = (each for each in (mail.forwarded.sender, *mail.forwarded.to, *mail.forwarded.cc) if each)
    outer = {each.email for each in (mail.sender, *mail.to, *mail.cc)}
    return person.email not in outer and not any(is_ours(each.email, situation.me) for each in inner)


def _is_new(email: str, situation: Situation) -> bool:
    return at_customers_domain(email, situation) and not (
        is_known(email, situation) or is_ours(email, situation.me) or is_group_address(email)
    )


def _in_headers(situation: Situation) -> Iterator[tuple[Address, Evidence]]:
    source, content = situation.source, situation.source.content
    if isinstance(content, Event) and content.title:
        for person in content.people:
            yield person, Evidence(source=source.id, quote=content.title, speaker="", side=None, at=source.at)
    if not isinstance(content, Mail) or content.automatic or content.draft:
        return
    evidence = Evidence(
        source=source.id,
        quote=content.title or content.sender.email,
        speaker=content.sender.name or content.sender.email,
        side="us" if situation.placement.is_ours else "them",
        at=source.at,
    )
    for person in (content.sender, *content.to, *content.cc):
        line = f"{person.name} <{person.email}>" if person.name else person.email
        yield person, evidence.model_copy(update={"quote": line})
    if (inner := content.forwarded) and inner.sender and not is_stale(inner, source):
        yield from ((person, evidence) for person in (inner.sender, *inner.to, *inner.cc))


def _introduced(reading: Reading) -> Iterator[tuple[Address, Evidence]]:
    for speech in reading.speeches:
        if speech.medium == "attached":
            continue
        for index, claim in enumerate(speech.claims):
            if "@" not in (text := unicodedata.normalize("NFKC", claim.text)):
                continue
            lead = unicodedata.normalize("NFKC", "\n".join(c.text for c in speech.claims[max(index - 2, 0) : index]))
            position = 0
            for match in _EMAIL.finditer(text):
                email = match[0].lower()
                before = text[position : match.start()][-200:]
                if _SHARED.match(text, match.end()):
                    continue
                name = _name_for(email, before, "" if position or _ITS_OWN_SUBJECT.search(before) else lead[-300:])
                position = match.end()
                yield Address(email=email, name=name), claim.evidence


def _name_for(email: str, before: str, lead: str) -> str:
    """The nearest name before an address. One in Latin letters must show in the address itself."""
    local = email.partition("@")[0]
    for text in (before, lead):
        names = [_OPENER.sub("", name) for name in _LATIN_NAME.findall(text)]
        fits = {name: sum(len(w) > 2 and w in local for w in name.lower().split()) for name in reversed(names)}
        if any(fits.values()):
            return str(max(fits, key=lambda name: (fits[name], name[0].lower() == local[0], len(name))))
        japanese = [name for name in _JAPANESE_NAME.findall(_TITLE.sub("", text)) if not _NOT_NAMES.search(name)]
        # A name in an earlier sentence that gave an address belongs to that one.
        if japanese and "@" not in text.rpartition(japanese[-1])[2]:
            return str(japanese[-1])
    return ""
