"""Placing a chat message: by its thread, else by its channel's name, else by the names in its text."""

import re
from collections.abc import Sequence

from salesdesk.intake.deal_choice import customers_parts
from salesdesk.intake.directory import Directory
from salesdesk.intake.mentions import customers_in, distinct, parts_of_sections, sections_by_customer
from salesdesk.records.base import CompanyId
from salesdesk.records.files import Chat
from salesdesk.records.sources import OUR_PEOPLE, Author, Part, Placement, Source

_SEPARATORS = re.compile(r"[#_-]+")  # a channel's name can hold no space


def place_chat(chat: Chat, directory: Directory, thread: Sequence[Source]) -> Placement:
    """An outsider in a shared channel chooses no customer with their words."""
    author = _author(chat, directory)
    channel = "" if chat.audience == "direct" else _SEPARATORS.sub(" ", chat.channel_name).strip()
    earlier = _parents_parts(chat, thread, directory)
    named = distinct(customers_in(channel, directory, is_title=True) or directory.deals_in(channel))
    companies = list(dict.fromkeys(part.company for part in earlier)) or (named if len(named) == 1 else [])
    if author in OUR_PEOPLE:
        parts = _parts(chat, companies, directory, channel, earlier)
    else:
        employers = directory.employers(chat.author.email) if chat.author.email else []
        companies = [each for each in companies if each in employers] or companies or employers
        parts = _by_deal(chat, companies[0], directory, channel, earlier) if len(companies) == 1 else []
    return Placement(author=author, parts=tuple(parts), internal=not chat.shared and author in OUR_PEOPLE)


def _author(chat: Chat, directory: Directory) -> Author:
    email = chat.author.email
    if email and directory.is_me(email):
        return "us"
    if email and not directory.is_ours(email) and directory.employers(email):
        return "them"
    return "stranger" if chat.author.outsider else "colleague"


def _parents_parts(chat: Chat, thread: Sequence[Source], directory: Directory) -> list[Part]:
    for other in thread:
        if isinstance(other.content, Chat) and other.content.ts == chat.thread_ts and other.placement:
            return [part for part in other.placement.parts if directory.knows(part.company)]
    return []


def _parts(
    chat: Chat, companies: list[CompanyId], directory: Directory, channel: str, earlier: list[Part]
) -> list[Part]:
    if len(companies) != 1:
        named = _named_in(chat.text, directory)
        if companies and set(named).isdisjoint(companies):  # a reply to a message about several, naming none of them
            return [part for each in companies for part in _by_deal(chat, each, directory, channel, earlier)]
        companies = [each for each in named if each in companies or not companies]
    if len(companies) == 1:
        return _by_deal(chat, companies[0], directory, channel, earlier)
    sections = sections_by_customer(chat.text, directory) if companies else []
    parts = parts_of_sections(chat.text, [each for each in sections if each[0] in companies], directory)
    return parts or [part for each in companies for part in _by_deal(chat, each, directory, channel, earlier)]


def _named_in(text: str, directory: Directory) -> list[CompanyId]:
    """A message that opens with a customer is about it, even if it goes on to its competitors."""
    return distinct(
        customers_in(text, directory)
        or directory.deals_in(text)
        or directory.people_in(text)
        or [named for named in directory.companies_in(text) if named.leading and named.full]
    )


def _by_deal(chat: Chat, company: CompanyId, directory: Directory, channel: str, earlier: list[Part]) -> list[Part]:
    theirs = [part for part in earlier if part.company == company]
    return customers_parts(company, chat.text, directory, title=channel, earlier=theirs)
