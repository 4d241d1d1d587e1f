"""Placing minutes, documents and calendar entries, which often carry names but no address."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

from salesdesk.intake.deal_choice import customers_parts
from salesdesk.intake.directory import Directory
from salesdesk.intake.mail_placement import Addressed
from salesdesk.intake.mentions import customers_in, distinct, parts_of_sections, sections_by_customer
from salesdesk.intake.names import calling_names, close_up, fold, is_japanese, person_key
from salesdesk.intake.outline import lines
from salesdesk.intake.speakers import attendee_lines, contacts_present, speakers_in
from salesdesk.records.base import CompanyId
from salesdesk.records.files import Document, Event, Minutes
from salesdesk.records.sources import Part, Placement

_INTERNAL = re.compile(
    r"[【\[(（]社内[】\])）]|社内(?:会議|mtg|打|定例|ミーティング|レビュー|検討会|相談)"
    r"|営業部?(?:会議|定例|mtg|ミーティング)"
    r"|部会|課会|朝会|ヨミ会|案件(?:会議|レビュー|共有|棚卸)|パイプライン(?:会議|レビュー)"
    r"|週報|1on1|\b1:1\b|\binternal\b(?! audit)"
    r"|\b(?:pipeline|forecast|deal|sales|team)[ _-](?:review|meeting|sync|stand-?up|huddle)|\bforecast call",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"(?<![\w.+-])[a-z0-9][a-z0-9._+-]{0,63}@[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63})+", re.ASCII)
_WHOSE = re.compile(
    r"^[^\w\n]{0,6}(?:訪問先|(?:取引先|会社|企業|顧客|案件)名?|account|company|prospect|deal)[^\w\n]{0,3}[:：】].*",
    re.IGNORECASE | re.MULTILINE,
)
_HEAD_LINES = 3
# What each sign that a text concerns a customer is worth, and how much it takes to place the text.
_TITLE, _PRESENT, _HEAD, _PERSON, _ADDRESSED, _FILE, _BODY, _ENOUGH = 6, 4, 3, 3, 2, 2, 1, 3


def place_event(event: Event, directory: Directory, earlier: Sequence[Part]) -> Placement:
    addressed = Addressed(event, directory, earlier)
    outsiders = addressed.outsiders(event.people)
    if parts := addressed.parts_for(outsiders):
        return Placement(author="us", parts=parts)
    # Anyone can send an invitation, so a stranger's title chooses no customer.
    if outsiders and outsiders[0] == event.people[0]:
        imitates = not addressed.candidates(outsiders[0]) and directory.imitated_by(outsiders[0].email)
        return Placement(author="lookalike" if imitates else "stranger", suggestion=addressed.suggestion(outsiders))
    internal = not outsiders and is_called_internal(event.title)
    companies = (
        distinct(customers_in(event.title, directory, is_title=True))
        or distinct(customers_in(event.location, directory, is_title=True))
        or distinct(directory.people_in("\n".join([event.title, *(p.name for p in event.people if not p.email)])))
        or distinct([named for named in customers_in(event.text, directory) if named.full and not internal])
        or list(dict.fromkeys(part.company for part in earlier))
    )
    if len(companies) != 1:
        return Placement(author="us", suggestion=next(iter(companies), None), internal=internal)
    return Placement(author="us", parts=addressed.parts(companies[0]), internal=internal)


def place_writing(content: Minutes | Document, directory: Directory) -> Placement:
    title = f"{content.title}\n{PurePath(content.file_name).stem}"
    signs = _signs(content, title, directory)
    ranked = [company for company, _ in signs.most_common()]
    titled = distinct(customers_in(title, directory, is_title=True))
    internal = False
    if isinstance(content, Minutes):
        met = any(contacts_present(content, directory.contacts_of(c)) for c in ranked[:3] if signs[c] >= _ENOUGH)
        internal = not met and is_called_internal(title)
        if not met and len(titled) != 1:
            sections = sections_by_customer(content.text, directory, spoken=content.spoken)
            if internal or _goes_through_customers(content.text, sections, directory):
                parts = parts_of_sections(content.text, sections, directory)
                return Placement(author="us", parts=tuple(parts), internal=True)
    if not ranked:
        return Placement(author="us")
    best = ranked[0]
    if signs[best] < _ENOUGH or (len(ranked) > 1 and signs[best] - signs[ranked[1]] < 2):
        return Placement(author="us", suggestion=best)
    parts = customers_parts(best, content.text, directory, title=title)
    placement = Placement(author="us", parts=tuple(parts), internal=internal)
    if isinstance(content, Document):
        return placement
    return placement.but(
        speakers=speakers_in(content, directory.me, directory.company(best), directory.contacts_of(best))
    )


def is_called_internal(title: str) -> bool:
    return _INTERNAL.search(title) is not None


def _goes_through_customers(text: str, sections: list[tuple[CompanyId, int, int]], directory: Directory) -> bool:
    """Whether two or more customers each head a section."""
    firsts = (customers_in(text[start:end].partition("\n")[0], directory)[:1] for _, start, end in sections)
    return len({named.company for first in firsts for named in first if named.leading}) > 1


def _signs(content: Minutes | Document, title: str, directory: Directory) -> Counter[CompanyId]:
    text = content.text
    head = [text[block.start : block.end] for block in lines(text[:2000])[:_HEAD_LINES]]
    speakers = content.speakers if isinstance(content, Minutes) else []
    present = "\n".join([*_WHOSE.findall(text[:1000]), *attendee_lines(text), *speakers])
    named = customers_in(text, directory)
    addresses = {email for email in _ADDRESS.findall(text.lower()) if not directory.is_ours(email)}
    people = [
        n
        for n in directory.people_in("\n".join([title, *head, present, *map(person_key, speakers)]))
        if n.form not in _my_names(directory)
    ]
    signs: Counter[CompanyId] = Counter()
    for weight, companies in (
        (_TITLE, distinct(customers_in(title, directory, is_title=True))),
        (_PRESENT, distinct([n for n in customers_in(present, directory) if n.full or not is_japanese(n.form)])),
        (_HEAD - _BODY, distinct([n for n in customers_in("\n".join(head), directory) if n.full or n.leading])),
        (_PERSON, distinct(people)),
        (_ADDRESSED, sorted({company for email in addresses for company in directory.employers(email)})),
        (_FILE, sorted(directory.domains_named_in(PurePath(content.file_name).stem))),
        (_BODY, distinct(named)),
    ):
        signs.update(dict.fromkeys(companies, weight))
    # A family or given name says nothing alone, but bears out a customer who is named anyway.
    folded = f" {close_up(fold(text))} "
    for company in signs:
        names = {name for contact in directory.contacts_of(company) for name in calling_names(contact.name)}
        names -= _my_names(directory) | {n.form for n in named}
        if any(len(name) > 1 and (name if is_japanese(name) else f" {name} ") in folded for name in names):
            signs[company] += 2
    return signs


def _my_names(directory: Directory) -> frozenset[str]:
    return calling_names(directory.me.name)
