"""Finds the customer and the deal that a source concerns. docs/placement.md gives the rules."""

from collections.abc import Sequence

from salesdesk.intake.chat_placement import place_chat
from salesdesk.intake.deal_choice import customers_parts
from salesdesk.intake.directory import Directory
from salesdesk.intake.mail_placement import place_mail
from salesdesk.intake.meeting_placement import place_event, place_writing
from salesdesk.intake.speakers import speakers_in
from salesdesk.records.base import CompanyId, DealId
from salesdesk.records.files import Chat, Event, Instruction, Mail, Minutes
from salesdesk.records.sources import Part, Placement, Source


def place(source: Source, directory: Directory, thread: Sequence[Source]) -> Placement:
    """Where a source belongs; with no parts, and perhaps a suggestion, if that cannot be told.

    `thread` holds the placed sources of the same mail thread or calendar series, oldest first. It only ever chooses
    among the customers that the addresses allow.
    """
    content = source.content
    placed = (other.placement for other in thread if other.placement and other.id != source.id)
    earlier = [part for placement in placed for part in placement.parts if directory.knows(part.company)]
    if isinstance(content, Mail):
        return place_mail(content, directory, earlier)
    if isinstance(content, Event):
        return place_event(content, directory, earlier)
    if isinstance(content, Chat):
        settled = content.deleted and source.placement
        return settled or place_chat(content, directory, thread)
    if isinstance(content, Instruction):
        return source.placement or Placement(author="us", by_hand=True)
    return place_writing(content, directory)


def place_by_hand(source: Source, directory: Directory, company: CompanyId, deal: DealId | None) -> Placement:
    """The placement that the person chose. With no deal, the text chooses among the customer's.

    Filing a stranger's mail says that they speak for the customer. A look-alike stays one: it is made to fool people.
    """
    content, customer = source.content, directory.company(company)
    parts = [Part(company=company, deal=deal)]
    if deal is None:
        parts = customers_parts(company, content.text, directory, title=content.title)
    found = place(source, directory, ())
    chosen = Placement(author=found.author, parts=tuple(parts), internal=found.internal, by_hand=True)
    if isinstance(content, Minutes):
        speakers = speakers_in(content, directory.me, customer, directory.contacts_of(company))
        return chosen.model_copy(update={"speakers": speakers})
    author = "them" if found.author == "stranger" else found.author
    return chosen.model_copy(update={"author": author, "foreign_reply_to": found.foreign_reply_to})
