"""Who is to be forgotten, and every name by which they can be told from everybody else."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from salesdesk.intake.directory import Directory
from salesdesk.intake.names import bare_name, calling_names, is_distinctive, is_japanese, name_parts, short_forms
from salesdesk.records.crm import Address, Company, Contact, Deal
from salesdesk.records.errors import Problem
from salesdesk.records.facts import NICKNAMES
from salesdesk.records.files import Event, Mail
from salesdesk.records.sources import Source
from salesdesk.store import Store
from salesdesk.store.forgotten import author_of
from salesdesk.store.marks import Mark, Marks, letters

_HONORIFICS = ("様", "さん", "氏", "殿", "部長", "課長", "社長")
_SHORTEST_PHONE = 7


@dataclass(frozen=True)
class Subject:
    id: str  # a company's, a contact's, or the digest of an address that no contact has
    name: str
    people: tuple[Contact, ...]
    company: Company | None = None  # only where the whole customer is forgotten
    employer: str = ""
    remembered: frozenset[Mark] = frozenset()  # from an earlier forgetting, which a restore has undone


def sources_of(store: Store) -> Iterator[Source]:
    return (Source.model_validate_json(body) for (body,) in store.db.execute("SELECT body FROM sources"))


def subject_of(id_: str, store: Store) -> Subject:
    records = store.records
    if company := records.get(Company, id_):
        return Subject(id_, company.name, tuple(records.of_company(Contact, id_)), company, id_)
    if contact := records.get(Contact, id_):
        twins = (each for each in records.all(Contact) if each == contact or {*each.emails} & {*contact.emails})
        return Subject(id_, contact.name, tuple(twins), employer=contact.company or "")
    marks = Marks(store.forgotten.salt())
    for source in sources_of(store):
        for each in _people_in(source):
            if marks.digest("address", each.email) == id_:
                person = Contact.model_validate({"id": id_, "name": each.name, "email": each.email})
                employers = _directory(store).employers(each.email)
                return Subject(id_, each.name or each.email, (person,), employer=next(iter(employers), ""))
    raise Problem("forgetting.nobody")


def subject_again(id_: str, remembered: Collection[Mark], store: Store) -> Subject:
    """In a backup they may have had another id, or no record at all, and so are also found by their digests."""
    marks, records = Marks(store.forgotten.salt(), remembered), store.records
    named = (each.id for each in records.all(Company) if marks.has("id", f"company {letters(each.name)}"))
    if own := (id_ if records.holds(id_) else next(named, None)):
        subject = subject_of(own, store)
    else:
        subject = Subject(id_, id_, (), employer=next((mark.scope for mark in remembered if mark.scope), ""))
    people = (each for each in records.all(Contact) if each in subject.people or any(map(marks.is_theirs, each.emails)))
    return replace(subject, people=tuple(people), remembered=frozenset(remembered))


def marks_of(subject: Subject, store: Store) -> tuple[Marks, list[str]]:
    """With the names that must stay, because somebody else goes by them too."""
    marks, me = Marks(store.forgotten.salt(), subject.remembered), store.settings.profile
    others = [each for each in store.records.all(Contact) if each not in subject.people]
    companies = [each for each in store.records.all(Company) if each != subject.company]
    for person in subject.people:
        for email in set(person.emails).difference(me.emails, *(each.emails for each in others)):
            marks.add("address", email)
        if len(letters(person.phone or "")) >= _SHORTEST_PHONE and all(each.phone != person.phone for each in others):
            marks.add("name", person.phone or "")
    if subject.company:
        _mark_company(subject.company, companies, marks, _directory(store))
        deals = {deal.id for deal in store.records.of_company(Deal, subject.id)}
        nicknames = [(id_ in deals, name) for id_, names in store.settings.get(NICKNAMES, {}).items() for name in names]
        for is_theirs, name in nicknames:
            if is_theirs and (False, name) not in nicknames and is_distinctive(name.casefold()):
                marks.add("short", name)
    theirs, namesakes = {each.name for each in subject.people}, {(each.name, each.company or "") for each in others}
    known = {email for each in others for email in each.emails}
    for source in sources_of(store):
        about = [part.company for part in source.placement.parts] if source.placement else []
        for each in _people_in(source):
            if marks.is_theirs(each.email):
                theirs |= {each.name} if _is_a_name(each.name, subject) else set()
            elif each.email and each.email not in known:
                namesakes |= {(each.name, company) for company in about}
    namesakes.add((me.name, subject.employer))
    shared = _mark_people(theirs, namesakes, subject.employer, marks)
    own = {letters(name) for name in theirs}
    for name in {*(name for name, _ in namesakes), *(each.name for each in companies)}:
        if letters(name) not in own and marks.spans(name, [subject.employer]):
            marks.add("spared", name)
            marks.add("spared", bare_name(name))
    return marks, shared


def _mark_company(company: Company, others: list[Company], marks: Marks, directory: Directory) -> None:
    taken = {letters(name) for each in others for name in (*_forms(each), *each.nicknames, each.name)}
    domains = {domain for each in others for domain in directory.domains_of(each.id)}
    for domain in set(directory.domains_of(company.id)) - domains:
        marks.add("domain", domain)
    bare = bare_name(company.name)
    for name in {company.name, *company.nicknames, *_forms(company)}:
        if letters(name) not in taken:
            is_whole = name == company.name or (name == bare and is_distinctive(bare))
            if is_whole or name in company.nicknames or is_distinctive(name):
                marks.add("name" if is_whole else "short", name)
            if name in (company.name, bare, *company.nicknames):
                marks.add("id", f"company {letters(name)}")


def _mark_people(names: set[str], namesakes: set[tuple[str, str]], employer: str, marks: Marks) -> list[str]:
    """A family or given name alone counts only in their own company's records, and if nobody else there has it."""
    anywhere = {letters(name) for name, _ in namesakes}
    there = {letters(form) for name, company in namesakes if company == employer for form in _calling(name)}
    shared = set()
    for name in (each for each in names if "@" not in each):
        parts = name_parts(name)
        is_full = len(parts) > 1 or (is_japanese(name) and len(letters(name)) > 2)
        for whole in (" ".join(parts), " ".join(parts[::-1])) if is_full else ():
            if letters(name) not in anywhere:
                marks.add("name", whole)
            elif employer and letters(name) not in there:
                marks.add("name", whole, scope=employer)
        for short in _calling(name) - ({name} if is_full else set()):
            if letters(short) in there:
                shared |= {each for each in (name, *parts) if letters(each) == letters(short)}
            elif employer and letters(short) != letters(name if is_full else ""):
                for form in [short] if short[1:] else [short + honorific for honorific in _HONORIFICS]:
                    marks.add("short", form, scope=employer)
    return sorted(shared)


def _calling(name: str) -> frozenset[str]:
    return calling_names(name) | {part for part in name_parts(name)[1:] if is_japanese(part) and part[1:]}


def _is_a_name(shown: str, subject: Subject) -> bool:
    """A mailbox may show itself as "Sales Team", or with its company's name."""
    if not subject.company:
        return not _calling(shown).isdisjoint(_calling(subject.name)) or is_japanese(shown) != is_japanese(subject.name)
    return all(is_distinctive(part.casefold()) or is_japanese(part) for part in name_parts(shown))


def _forms(company: Company) -> set[str]:
    return {bare_name(company.name), *short_forms(company.name)}


def _directory(store: Store) -> Directory:
    records = store.records
    return Directory(store.settings.profile, records.all(Company), records.all(Contact), records.all(Deal))


def _people_in(source: Source) -> list[Address]:
    content = source.content
    others = (*content.to, *content.cc) if isinstance(content, Mail) else ()
    return list(filter(None, [author_of(source), *others, *(content.people if isinstance(content, Event) else ())]))
