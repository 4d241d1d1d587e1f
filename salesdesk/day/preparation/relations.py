"""The map's facts in words, for whatever shows them."""

from collections.abc import Iterable
from datetime import date, timedelta

from salesdesk.day.preparation.quoting import brief
from salesdesk.records.facts import DEPARTURES, ROLES, Fact, Stakeholder
from salesdesk.words import Words


def grouped(facts: Iterable[Fact]) -> list[list[Fact]]:
    """Those that say the same, in the order given."""
    groups: dict[object, list[Fact]] = {}
    for fact in facts:
        groups.setdefault((fact.meaning, fact.status), []).append(fact)
    return list(groups.values())


def sentence(fact: Fact, words: Words, today: date) -> str:
    """With its period, and whatever is unsure about it."""
    names = {"who": brief(fact.who.name), "other": brief(fact.other.name) if fact.other else ""}
    is_ahead = fact.relation in DEPARTURES and (fact.announced or (fact.since or today) > today)
    key = f"will_{fact.relation}" if is_ahead else fact.relation
    if fact.final and fact.relation == "approves":
        key = "approves_final"
    text = words(f"map.fact.{key}", detail=brief(fact.detail, 100), **names)
    notes = [
        period(fact, words, today),
        words("map.note.unconfirmed") if fact.status == "unconfirmed" else "",
        words("map.note.other_deal") if not fact.sure else "",
        words("map.note.yours") if fact.by_person else "",
    ]
    said = words("map.separator").join(filter(None, notes))
    return words("map.noted", fact=text, notes=said) if said else text


def period(fact: Fact, words: Words, today: date) -> str:
    if fact.relation == "left" and fact.since:
        last_day = words.day(fact.since - timedelta(days=1), today=today)
        return words("map.period.at_latest" if fact.roughly else "map.period.last_day", day=last_day)
    days = {name: words.day(day, today=today) for name, day in (("since", fact.since), ("until", fact.until)) if day}
    return words(f"map.period.{'_'.join(days)}", **days) if days else ""


def parts_of(person: Stakeholder, words: Words, today: date) -> list[str]:
    """A word or two for each part that they play, and for their going."""
    labels = []
    for fact in person.facts:
        is_ahead = fact.announced or (fact.since or today) > today
        if fact.relation in DEPARTURES:
            label = words(f"map.part.will_{fact.relation}" if is_ahead else f"map.part.{fact.relation}")
        elif fact.relation in ROLES:
            label = words(f"map.part.{fact.relation}")
        else:
            continue
        if fact.relation in ROLES and is_ahead:
            label = words("map.noted", fact=label, notes=period(fact, words, today))
        is_unsure = fact.status == "unconfirmed"
        labels.append(words("map.noted", fact=label, notes=words("map.note.unconfirmed")) if is_unsure else label)
    return list(dict.fromkeys(labels))
