"""All that one source adds to the map: read, and then checked. Nothing is stored here."""

from collections.abc import Iterator
from functools import partial

from salesdesk.checking.relations import checked
from salesdesk.intake.directory import Directory
from salesdesk.reading.relations.cast import Cast
from salesdesk.reading.relations.reader import Passage, RelationReader
from salesdesk.records.base import CompanyId
from salesdesk.records.crm import Address
from salesdesk.records.facts import Fact, Person
from salesdesk.records.files import Chat, ChatUser, Event, Mail, Minutes
from salesdesk.records.sources import Part, Source
from salesdesk.store import Store


class Survey:
    """Good for one batch of sources: it remembers who has written about each customer."""

    def __init__(self, store: Store, directory: Directory) -> None:
        self._store = store
        self._directory = directory
        self._writers: dict[CompanyId, list[Person]] = {}

    def facts_in(self, id_: str) -> list[Fact]:
        """None of a source that is gone or unplaced, or of minutes that have been saved again since."""
        source = self._store.sources.get(id_)
        if not source or not source.placement or not isinstance(source.content, Mail | Minutes | Chat):
            return []
        if isinstance(source.content, Minutes) and not source.content.jotted:
            latest = self._store.sources.last_revision(source.origin, source.content)
            if latest and latest.id != source.id and latest.content.title == source.content.title:
                return []
        parts = (part for part in source.placement.parts if self._directory.knows(part.company))
        claims = {claim.id: claim for part in parts for claim in self._claims(source, part)}
        return [checked(claim, source) for claim in claims.values()]

    def _claims(self, source: Source, part: Part) -> Iterator[Fact]:
        directory, content = self._directory, source.content
        cast = partial(self._cast, source, part.company)
        reader = RelationReader(source, part, directory.company(part.company), directory.me, cast)
        end = len(content.text) if part.end is None else part.end
        if isinstance(content, Chat):
            yield from reader.read(Passage(part.start, end, self._person(content.author, source)))
        elif isinstance(content, Mail):
            own = Passage(part.start, end, self._person(content.sender, source))
            yield from reader.read(own)
            if part.end is None and not directory.is_me(content.sender.email):
                yield from reader.signature(own)
            # Only one of us can vouch for whose words a forward holds, and only the customer's are of use.
            inner = content.forwarded if part.end is None and directory.is_ours(content.sender.email) else None
            if inner and inner.sender and part.company in directory.employers(inner.sender.email):
                start = source.text.find(inner.text, end)
                yield from reader.read(Passage(start, start + len(inner.text), self._person(inner.sender, source)))
        elif isinstance(content, Minutes):
            yield from reader.attendance(content)
            reached, writer = part.start, self._me if content.jotted else None
            for turn in (each for each in content.turns if part.start <= each.start < end):
                yield from reader.read(Passage(reached, turn.start, writer))
                yield from reader.read(Passage(turn.start, min(turn.end, end), reader.speaker_called(turn.speaker)))
                reached = turn.end
            yield from reader.read(Passage(reached, end, writer))

    @property
    def _me(self) -> Person:
        return Person(name=self._directory.me.name, email=self._directory.me.emails[0], ours=True)

    def _person(self, who: Address | ChatUser, source: Source) -> Person:
        if not who.email:
            is_ours = isinstance(who, ChatUser) and not who.outsider
            return Person(name=who.name, ours=is_ours, mention=who.id if isinstance(who, ChatUser) else source.id)
        if self._directory.is_me(who.email):
            return self._me
        for company in self._directory.employers(who.email):
            for contact in (each for each in self._directory.contacts_of(company) if who.email in each.emails):
                return Person(name=contact.name, email=contact.emails[0])
        return Person(name=who.name or who.email, email=who.email, ours=self._directory.is_ours(who.email))

    def _cast(self, source: Source, company: CompanyId) -> Cast:
        content, directory = source.content, self._directory
        if company not in self._writers:
            self._writers[company] = self._store.facts.writers(company)
        present: list[Address | ChatUser] = [Address(email=e.email, name=e.name) for e in self._writers[company]]
        tagged = content.mentioned if isinstance(content, Chat) else ()
        if isinstance(content, Mail):
            present += [content.sender, *content.to, *content.cc]
        elif isinstance(content, Chat):
            present += [content.author, *tagged]
        elif source.placement and (meeting := self._store.sources.get(source.placement.meeting)):
            present += meeting.content.people if isinstance(meeting.content, Event) else ()
        contacts = (Person(name=c.name, email=c.emails[0]) for c in directory.contacts_of(company) if c.emails)
        people = [self._me, *contacts, *(self._person(each, source) for each in present if each.email)]
        return Cast(source.id, people, tagged=(self._person(each, source).email for each in tagged))
