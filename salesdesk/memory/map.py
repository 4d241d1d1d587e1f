"""What holds on a given day, from all that has been said and corrected."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta, tzinfo
from typing import get_args

from salesdesk.records.crm import Contact, Deal
from salesdesk.records.facts import DEPARTURES, ROLES, Amendment, DealMap, Fact, Person, Relation, Stakeholder
from salesdesk.tokens import fold

_EVENTS = ("attended", "introduced", "succeeded_by", "left")  # what has happened stays so
_ORDER = get_args(Relation)


def deal_map(
    deal: Deal, facts: Iterable[Fact], amendments: Iterable[Amendment], contacts: Sequence[Contact], *, now: datetime
) -> DealMap:
    """`now` is in the person's zone. Their own word wins; otherwise newer evidence ends older."""
    last = {each.fact: each for each in amendments}
    said: list[Fact] = []
    held: list[Fact] = []
    retracted: list[Fact] = []
    for fact in sorted(facts, key=lambda each: each.at)[::-1]:
        if fact.deal not in (None, deal.id):
            continue
        word = last.get(fact.id)
        if word and word.action == "retract":
            retracted.append(fact)
        elif word:
            said.append(fact.but(status="confirmed", doubt=None, until=word.until or fact.until))
        else:
            (held if fact.status == "held" else said).append(fact)
    today, current, ended = now.date(), list[Fact](), list[Fact]()
    for fact in _with_ends(said, last, now.tzinfo):
        (ended if fact.until and fact.until < today else current).append(fact)
    return DealMap(
        people=_stakeholders(current, ended, contacts, today),
        facts=tuple(current),
        ended=tuple(ended),
        held=tuple(held),
        retracted=tuple(retracted),
    )


def _with_ends(said: list[Fact], amended: Mapping[str, Amendment], zone: tzinfo | None) -> Iterator[Fact]:
    """Each holds until the day before another ends it. Only the person, or a later departure, ends their own word."""
    by_person, by_relation = defaultdict[str, list[Fact]](list), defaultdict[str, list[Fact]](list)
    for fact in _telling(said):
        by_person[fact.who.key].append(fact)
        if fact.relation in ("approves", "does"):
            by_relation[fact.relation].append(fact)
    for fact in said:
        rivals = [*by_person[fact.who.key], *by_relation[fact.relation]] if fact.relation not in _EVENTS else []
        if fact.by_person or fact.id in amended:
            spoke_at = amended[fact.id].at if fact.id in amended else fact.at
            rivals = [each for each in rivals if each.by_person or (each.relation in DEPARTURES and each.at > spoke_at)]
        ends = [_first_day(each, zone) - timedelta(days=1) for each in rivals if _ends(each, fact, zone)]
        yield fact.but(until=min(filter(None, [fact.until, *ends]), default=None))


def _telling(said: list[Fact]) -> Iterator[Fact]:
    """Those that may end another. Of what is repeated, as a signature is, only the first and the last time."""
    repeats = defaultdict[object, list[Fact]](list)
    for fact in said:
        if fact.status == "confirmed" and not fact.announced and fact.relation not in ("attended", "introduced"):
            repeats[fact.meaning, fact.since, fact.final, fact.replaces, fact.by_person].append(fact)
    for same in repeats.values():
        yield from (*same[:1], *same[1:][-1:])


def _first_day(fact: Fact, zone: tzinfo | None) -> date:
    return fact.since or fact.at.astimezone(zone).date()


def _ends(new: Fact, old: Fact, zone: tzinfo | None) -> bool:
    is_same_person = new.who.key == old.who.key
    is_later = new.at > old.at
    if new.relation == "left":
        return is_same_person and (not old.by_person or is_later)
    if new.relation in ("moved", "succeeded_by") and old.relation in (*ROLES, "does", "reports_to"):
        is_ahead = _first_day(new, zone) > _first_day(old, zone)
        return is_same_person and (is_later or is_ahead) and (new.relation == "moved" or old.relation != "reports_to")
    if new.relation != old.relation or not is_later or new.meaning == old.meaning:
        return False
    if new.relation == "works_at":  # 部長 says nothing against 製造部長
        return is_same_person and fold(new.detail) not in fold(old.detail)
    if new.relation == "reports_to":
        return is_same_person
    if is_same_person or not new.sure:
        return False
    if new.relation == "does":
        return fold(new.detail) == fold(old.detail)
    # A mention may well be the very person whom it would replace.
    may_be_one = not (new.who.email and old.who.email) and _share_a_name(new.who, old.who)
    return new.relation == "approves" and not may_be_one and (new.replaces or (new.final and old.final))


def _share_a_name(one: Person, other: Person) -> bool:
    return fold(one.name) in fold(other.name) or fold(other.name) in fold(one.name)


def _stakeholders(
    current: list[Fact], ended: list[Fact], contacts: Sequence[Contact], today: date
) -> tuple[Stakeholder, ...]:
    """Those with a part to play first."""
    listed = {each.emails[0]: each for each in contacts if each.emails}
    people = {email: Person(name=each.name, email=email) for email, each in listed.items()}
    for person in (each for fact in (*current, *ended) for each in (fact.who, fact.other) if each):
        if person.email or any(person in (fact.who, fact.other) for fact in current):
            people.setdefault(person.key, person)
    on_record = {email: each.title or "" for email, each in listed.items()}
    found = (_stakeholder(person, on_record.get(key, ""), current, ended, today) for key, person in people.items())
    return tuple(sorted(found, key=_weightiest_part))


def _stakeholder(
    person: Person, title_on_record: str, current: list[Fact], ended: list[Fact], today: date
) -> Stakeholder:
    own = tuple(fact for fact in current if fact.who.key == person.key)
    holding = [f for f in own if f.status == "confirmed" and not f.announced and (f.since or today) <= today]
    titles = [fact.detail for fact in (*holding, *ended) if fact.relation == "works_at" and fact.who.key == person.key]
    newest = titles[0] if titles else ""
    title = next((each for each in titles if newest in each and each != newest), newest)  # 製造部長 for 部長
    moved = next((fact.at for fact in holding if fact.relation == "moved"), None)
    is_back = moved and any(fact.at > moved and fact.relation in (*ROLES, "does") for fact in holding)
    return Stakeholder(
        person=person,
        title=title_on_record if title in title_on_record else title,
        facts=own,
        manager=next((f.other.key for f in holding if f.relation == "reports_to" and f.other), ""),
        gone=any(fact.relation == "left" for fact in holding) or bool(moved and not is_back),
    )


def _weightiest_part(person: Stakeholder) -> int:
    return min((_ORDER.index(fact.relation) for fact in person.facts), default=len(_ORDER))
