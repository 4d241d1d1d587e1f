"""Who took part in a meeting, and on which side."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from salesdesk.intake.names import KANJI, bare_name, calling_names, close_up, fold, is_japanese, name_parts, short_forms
from salesdesk.intake.outline import lines
from salesdesk.records.base import Side
from salesdesk.records.crm import Address, Company, Contact
from salesdesk.records.files import Minutes
from salesdesk.records.profile import Profile

_THEM = r"先方|お客様|お客さま|顧客|貴社|御社|客先|相手方|client|customer|them|their side|external"
_US = r"弊社|当社|当方|自社|our side|our team|us|ours"
_PRESENT = r"出席者?|参加者?|同席者?|面談者|attendees?|attending|present|participants?|in attendance|who|with"
_LABEL = re.compile(
    rf"(?<![a-z])(?:(?P<them>{_THEM})|(?P<us>{_US})|(?P<present>{_PRESENT}))(?:側|出席者?|参加者)?\**"
    r"(?:\s?[:：】\]）)]\**|(?<![a-z])[ 　]|\s*$)",
    re.IGNORECASE,
)
_ABSENT = re.compile(
    r"欠席|不在|\b(?:absent|apologies|regrets|not present|could(?: not|n't) (?:attend|join))", re.IGNORECASE
)
_BRACKETS = re.compile(r"[(（]([^()（）]{0,80})[)）]")
_ENTRY = re.compile(r"(?:[(（][^()（）]{0,80}[)）]|[^,、，;；/／・()（）])+")
_TITLES = re.compile(
    r"(?:様|さま|さん|氏|殿|(?:本部|副?部|課|次|係|室|副?社|工場|所|店)長|執行役員|取締役|専務|常務|主任|支配人)+$"
)
_HEAD_LINES = 6
_LONGEST_LINE = 500
_MOST_PEOPLE = 200


class Attendee(NamedTuple):
    entry: str  # as the minutes list them, with any title and note
    side: Side | None


def attendee_lines(text: str) -> Iterator[str]:
    """The lines that say who was there, with the list under an "Attendees" heading."""
    listing, reached = False, 0
    for block in lines(text):
        line = text[block.start : block.end][:_LONGEST_LINE]
        label = _LABEL.match(line.lstrip(" \t　#*-・■●◆【[（("))
        # Further down, "先方：" opens what they said or must do.
        if label and (label["present"] or listing or text.count("\n", 0, min(block.start, 2000)) < 2 * _HEAD_LINES):
            listing = listing or (bool(label["present"]) and label.end() >= len(label.string.rstrip()))
            if not re.search("[。「]", line):
                yield line
        elif listing and (block.is_item or (not block.marker and block.start == reached + 1 and len(line) < 80)):
            yield line
        else:
            listing = False
        reached = block.end


def _listed(text: str) -> Iterator[Attendee]:
    for line in attendee_lines(text):
        if trailing := re.search(rf"[(（](?:{_THEM}|{_US})[)）]\s*(?:[,、，]|$)", line, re.IGNORECASE):
            labels = [label for label in _LABEL.finditer(line, 0, trailing.start()) if label["present"]]
        else:
            labels = list(_LABEL.finditer(line))
        starts = [0, *(label.end() for label in labels)]
        ends = [*(label.start() for label in labels), len(line)]
        sides: list[Side | None] = [None, *("them" if m["them"] else "us" if m["us"] else None for m in labels)]
        for start, end, side in zip(starts, ends, sides, strict=True):
            for entry in _ENTRY.findall(line[start:end]):
                if fold(entry) and not _ABSENT.search(entry):
                    yield Attendee(entry.strip(" \t\r　*-#:："), side)


def _name_in(entry: str) -> str:
    return _TITLES.sub("", _BRACKETS.sub(" ", entry).strip()).strip()


def _is_called(entry: str, name: str) -> bool:
    """Whether a speaker's label or an attendee's entry means the person with this full name."""
    names, label = calling_names(name), fold(" ".join(name_parts(_name_in(entry))))
    if close_up(label) in names:
        return True
    if is_japanese(label):
        # The company or department may come first, but another given name means another person.
        return label.split()[-1] in names or any(len(full) > 3 and full in close_up(label) for full in names)
    words, own = label.split(), fold(" ".join(name_parts(name))).split()
    if len(own) < 2 or len(words) < 2:
        return False
    initialled = (words[0] == own[0] and words[1] == own[-1][0]) or (words[0] == own[0][0] and words[1] == own[-1])
    return initialled or {own[0], own[-1]} <= set(words)


def _side_by_name(entry: str, me: Profile, contacts: Sequence[Contact]) -> Side | None:
    mine = _is_called(entry, me.name)
    theirs = any(_is_called(entry, contact.name) for contact in contacts)
    return None if mine == theirs else "us" if mine else "them"


def _side_by_note(entry: str, me: Profile, company: Company) -> Side | None:
    folded = close_up(fold(entry))
    ours = {re.split("[.-]", email.rpartition("@")[2])[0] for email in me.emails}
    if re.search(rf"(?<![a-z])(?:{_US})(?![a-z])", folded) or ours.intersection(folded.split()):
        return "us"
    names = {bare_name(company.name), *short_forms(company.name), *map(bare_name, company.nicknames)}
    marks = "|".join([_THEM, *map(re.escape, filter(None, names))])
    polite = _BRACKETS.sub("", entry).strip().endswith(("様", "さま"))
    return "them" if polite or re.search(rf"(?<![a-z])(?:{marks})(?![a-z])", folded) else None


def speakers_in(minutes: Minutes, me: Profile, company: Company, contacts: Sequence[Contact]) -> dict[str, Side]:
    """The side of each name that can be told, as the minutes spell it. A name that both sides have is left out."""
    sides: dict[str, Side] = {}
    for entry, label in islice(_listed(minutes.text), _MOST_PEOPLE):
        side = label or _side_by_note(entry, me, company) or _side_by_name(entry, me, contacts)
        if side and 0 < len(name := _name_in(entry)) <= 30:
            sides[name] = side
    listed = dict(sides)
    for speaker in minutes.speakers:
        as_listed = {side for name, side in listed.items() if _is_called(speaker, name) or _is_called(name, speaker)}
        side = _side_by_note(speaker, me, company) or _side_by_name(speaker, me, contacts)
        if side := side or (as_listed.pop() if len(as_listed) == 1 else None):
            sides[speaker] = side
    for name in (me.name, *(contact.name for contact in contacts)):
        for spelling in {name, *name_parts(name)} - sides.keys():
            if _occurs(spelling, minutes.text) and (side := _side_by_name(spelling, me, contacts)):
                sides[spelling] = side
    return sides


def invitees_in(minutes: Minutes, invitees: Mapping[Address, Side]) -> dict[str, Side]:
    """The side of each name that fits invitees of one side only. An address stands in for a romanised name."""
    people = list(islice(invitees.items(), _MOST_PEOPLE))
    spelt = {part for person, _ in people for part in name_parts(person.name) if _occurs(part, minutes.text)}
    sides: dict[str, Side] = {}
    for label in [*minutes.speakers[:_MOST_PEOPLE], *sorted(spelt)]:
        fitting = {side for person, side in people if _is_invitee(label, person)}
        if len(fitting) == 1 and not re.search(rf"(?:様|さま)$|[(（](?:{_THEM}|{_US})", label, re.IGNORECASE):
            sides[label] = fitting.pop()
    return sides


def _is_invitee(label: str, person: Address) -> bool:
    mailbox = re.findall("[a-z]{3,}", person.email.partition("@")[0])
    words = fold(_name_in(label)).split()
    if person.name and words and _is_called(label, person.name):
        return True
    has_latin_name = bool(person.name) and not is_japanese(person.name) and "@" not in person.name
    return bool(mailbox and words) and not has_latin_name and (set(mailbox) <= set(words) or set(words) <= set(mailbox))


def _occurs(name: str, text: str) -> bool:
    return bool(name) and name in text and bool(re.search(f"(?<![A-Za-z{KANJI}]){re.escape(name)}(?![a-z])", text))


def _others_listed(minutes: Minutes) -> list[str]:
    """The attendees who are not listed as ours."""
    return [entry for entry, side in islice(_listed(minutes.text), _MOST_PEOPLE) if side != "us"]


def contacts_present(minutes: Minutes, contacts: Sequence[Contact]) -> list[Contact]:
    """The contacts who spoke or are listed as present. A name that fits two of them stands for neither."""
    entries = _others_listed(minutes)
    if not entries and not minutes.spoken:
        head = [minutes.text[block.start : block.end] for block in lines(minutes.text[:2000])[:3]]
        entries = [entry for line in head if not _ABSENT.search(line) for entry in _ENTRY.findall(line)]
    present = {}
    for entry in dict.fromkeys([*entries, *minutes.speakers]):
        fitting = [contact for contact in contacts if _is_called(entry, contact.name)]
        if len(fitting) == 1:
            present[fitting[0].id] = fitting[0]
    return list(present.values())


def those_present(minutes: Minutes, contacts: Sequence[Contact], invited: Sequence[Address]) -> list[Address]:
    """The contacts and invitees whom the minutes list or quote. Beside an invitation, a name in passing is no list."""
    entries = _others_listed(minutes)
    if invited and not entries and not minutes.spoken:
        return []
    entries += minutes.speakers[:_MOST_PEOPLE]
    known = [Address(email=each.email, name=each.name) for each in contacts_present(minutes, contacts) if each.email]
    fitting = ([person for person in invited if _is_invitee(entry, person)] for entry in entries)
    return [*known, *(people[0] for people in fitting if len(people) == 1)]


def expected(minutes: Minutes, contacts: Sequence[Contact], invited: Sequence[Address]) -> list[Address]:
    """The invitees, less any whom the minutes name as absent; with none, the contacts whom they name."""
    clauses = [each for each in re.split(r"[\n。.;]", minutes.text) if _ABSENT.search(each)]
    absences = close_up(fold(" ".join(clauses)))
    names = {email: contact.name for contact in contacts for email in contact.emails}
    people = invited or [
        Address(email=each.email or "", name=each.name) for each in contacts_present(minutes, contacts)
    ]
    return [
        person
        for person in people
        if not any(_occurs(name, absences) for name in calling_names(names.get(person.email, person.name)))
    ]
