"""Stores what files and accounts hold, places it, and queues it to be read. Nothing here writes to the CRM."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from salesdesk.formats.files import read_file
from salesdesk.intake import documents
from salesdesk.intake.chats import Transcriber, chat_id, is_wanted
from salesdesk.intake.diary import Diary, event_id
from salesdesk.intake.directory import Directory
from salesdesk.intake.domains import enclosing
from salesdesk.intake.placement import place, place_by_hand
from salesdesk.ports import Clock
from salesdesk.records.base import CompanyId, DealId, Note, RunId, SourceId, note, stable_id, storable
from salesdesk.records.crm import Company, Contact, Deal
from salesdesk.records.errors import Problem, Unreadable
from salesdesk.records.facts import NICKNAMES
from salesdesk.records.files import Chat, Content, Document, Event, Mail, Minutes, Series, Stretch
from salesdesk.records.policy import Policy
from salesdesk.records.proposals import RECORD_TYPES
from salesdesk.records.sources import Placement, Source
from salesdesk.records.work import ReadSource, Run
from salesdesk.store import Store
from salesdesk.store.room import stops_all_work
from salesdesk.store.runs import Priority
from salesdesk.words import Words

log = logging.getLogger(__name__)

Item = Mail | Minutes | Series | Document | Chat | Stretch | Unreadable
_PLACED_AT_ONCE = 100  # in one run, so that a request need not wait for all
_MINUTES_BEFORE, _MINUTES_AFTER = timedelta(days=1), timedelta(days=14)  # around a meeting, with any holidays
_CHUNK = 20  # messages of one mailbox file that are parsed, then stored, at a time


@dataclass
class Received:
    new: int = 0
    known: int = 0
    problems: list[Note] = field(default_factory=list)


def source_id(content: Content) -> SourceId:
    """Made from the content, so that a copy under another name is the same source, and a reused Message-ID is not."""
    if isinstance(content, Event):
        return event_id(content)
    if isinstance(content, Chat):
        return chat_id(content.channel, content.ts)
    text = "".join(content.text.split())
    if isinstance(content, Mail):
        sent = content.date and content.date.timestamp()
        return SourceId(stable_id("source", content.message_id or content.title, content.sender.email, sent, text))
    return SourceId(stable_id("source", content.kind, text))


def origin_of(path: Path) -> str:
    return storable(str(path.absolute()))


class _Steady(NamedTuple):
    """What no mail can change, and so is looked up once for many."""

    directory: Directory
    policy: Policy


class Intake:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._store = store
        self._clock = clock
        self._directory: Directory | None = None
        self._chats = Transcriber(store, self._in_place_of, self._keep)
        self._diary = Diary(store, self._in_place_of, self._keep)
        self._steady: _Steady | None = None
        self._seen_outcome = 0
        self._seen_mirror: int | None = None

    @property
    def directory(self) -> Directory:
        """Kept current from the ledger and from a connected CRM's mirror, whichever process wrote."""
        if self._steady:
            return self._steady.directory
        store, me = self._store, self._store.settings.profile
        last = store.ledger.last_outcome()
        if (mirrored := store.settings.get("mirrored")) != self._seen_mirror:
            self._directory, self._seen_mirror = None, mirrored
        if self._directory is None or self._directory.me != me or not self._catch_up(self._directory, last):
            records = store.records
            self._directory = Directory(me, records.all(Company), records.all(Contact), records.all(Deal))
        self._seen_outcome = last
        self._directory.call_deals(store.settings.get(NICKNAMES, {}))
        return self._directory

    def _catch_up(self, directory: Directory, last: int) -> bool:
        """Puts in what has been written since. False if something was deleted, which is rare enough to start anew."""
        for touched in self._store.ledger.touched_since(self._seen_outcome) if last != self._seen_outcome else ():
            type_ = RECORD_TYPES.get(touched.record)
            if type_ and issubclass(type_, Company | Contact | Deal):
                if not (record := self._store.records.get(type_, touched.id)):
                    return False
                directory.put(record)
        return True

    @contextmanager
    def adding_many(self) -> Iterator[None]:
        """One transaction for many calls of `add`, and for nothing else."""
        with self._store.sources.indexed_together(), self._store.settings.unchanging():
            self._steady = _Steady(self.directory, self._store.policy())
            try:
                yield
            finally:
                self._steady = None

    async def add_file(self, path: Path, *, unread: bool = False) -> Received:
        """Stores each message or calendar entry whole or not at all. A problem with one leaves the others.

        With `unread`, minutes that are new can be found and quoted, but cause nothing.
        """
        received, now = Received(), self._clock()
        if documents.is_our_own(path, self._store):
            return Received(known=1)
        me = self._store.settings.profile
        items: Iterator[Item] = read_file(path, zone=me.zone, now=now, declined_by=me.emails)
        origin = origin_of(path)
        try:
            while chunk := await asyncio.to_thread(list, islice(items, _CHUNK)):
                with self._store.db.atomic():
                    for item in chunk:
                        if isinstance(item, Minutes | Document):
                            self._receive_writing(item, path, origin, received, unread=unread)
                        else:
                            self._receive(item, origin, now, received)
        except Unreadable as problem:
            received.problems.append(problem.note)
        except Exception as error:
            if stops_all_work(error):
                raise
            log.exception("a file was not taken in")
            received.problems.append(note("workspace.bug", error=type(error).__name__))
        return received

    def add(
        self, item: Mail | Minutes, *, origin: str, arrived: datetime, received: Received | None = None
    ) -> SourceId | None:
        """Stores what has been fetched or read. None if it is a draft, or from someone whom the person has excluded."""
        return self._receive(item, origin, arrived, received or Received())

    def add_chat(self, item: Chat | Stretch, *, origin: str) -> None:
        """Stores a message as an account shows it now, or learns from a stretch which ones were deleted."""
        self._receive_chat(item, origin, Received(), live=True)

    def jot(self, text: str, deal: Deal, *, key: str, at: datetime, meeting: str | None = None) -> SourceId:
        """Stores the person's own line on a deal as minutes, for the caller to read. Once for each key.

        They are that meeting's minutes if it is with the deal's customer and has begun.
        """
        from salesdesk.intake.held import held_between
        from salesdesk.intake.meeting_match import tied

        me, id_ = self._store.settings.profile, SourceId(stable_id("source", "jotted", key))
        if not deal.company:
            raise Problem("deals.no_company", id=deal.id)
        title = Words(me.language)("asking.note_title")
        minutes = Minutes(title=title, file_name="", date=at.astimezone(me.zone), text=text, jotted=True)
        source = Source(id=id_, at=at, content=minutes, origin=key)
        placement = place_by_hand(source, self.directory, deal.company, deal.id)
        for held in held_between(self._store, at - _MINUTES_AFTER, at) if meeting else ():
            if held.id == meeting and held.part and held.part.company == deal.company:
                placement = tied(minutes, placement, held, self.directory)
        self._store.sources.save(self._with(source, placement))
        return id_

    def match_minutes(self, entry: Source) -> None:
        """Ties the minutes that came before this calendar entry to it, and queues them to be read."""
        for source in self._store.sources.minutes(entry.at - _MINUTES_BEFORE, entry.at + _MINUTES_AFTER):
            old = source.placement
            if old and not old.meeting and (new := self._matched(source, old)).meeting == entry.id:
                self._keep(self._with(source, new))

    def replace_events(self, stored: list[Source], events: list[Event], *, origin: str) -> None:
        """Puts all that a calendar now holds in place of what it held. Its word outweighs an invitation's sequence."""
        self._diary.replace(stored, events, origin=origin)

    async def place(self, source: Source) -> Source:
        """Places a stored source by what is known now, and fetches its body back if it turns out to be a customer's."""
        if source.placement and source.placement.by_hand:
            return source
        placed = self._placed(source)
        if placed != source:
            self._store.sources.save(placed)
        await self._fetch_bodies([placed])
        return self._store.sources.get(source.id) or placed

    async def place_again(self, *, after: int) -> int | None:
        """Tries some of the unplaced sources stored after that number. Gives the number to go on from, if any."""
        sources = self._store.sources.unplaced_after(after, limit=_PLACED_AT_ONCE)
        found = [placed for source in sources if (placed := self._placed(source)) != source]
        for placed in found:
            self._keep(placed)
        await self._fetch_bodies(found)
        return self._store.sources.number(sources[-1].id) if len(sources) == _PLACED_AT_ONCE else None

    async def file(self, source: Source, company: CompanyId | None, deal: DealId | None) -> None:
        if company:
            placement = self._matched(source, place_by_hand(source, self.directory, company, deal))
        else:
            placement = Placement(author="stranger", by_hand=True)
        filed = self._with(source, placement)
        self._keep(filed)
        if isinstance(filed.content, Chat):
            self._chats.place_replies(filed)
        await self._fetch_bodies([filed])

    def _receive(self, item: Item, origin: str, now: datetime, received: Received) -> SourceId | None:
        if isinstance(item, Unreadable):
            received.problems.append(item.note)
        elif isinstance(item, Chat | Stretch):
            self._receive_chat(item, origin, received, live=False)
        elif isinstance(item, Series):
            new, known = self._diary.take(item, origin=origin)
            received.new += new
            received.known += known
        elif not (isinstance(item, Mail) and (item.draft or self._is_excluded(item))):
            source = Source(id=self._id(item, origin), at=min(item.date or now, now), content=item, origin=origin)
            if not (stored := self._store.sources.get(source.id)):
                if not self._store.forgotten.admitted(source):
                    return None
                received.new += 1
                self._keep(self._placed(source))
                return source.id
            received.known += 1
            if not stored.body_kept and not self._is_expired(stored):
                self._keep(self._in_place_of(stored, source.model_copy(update={"at": stored.at})))
            return source.id
        return None

    def _receive_chat(self, item: Chat | Stretch, origin: str, received: Received, *, live: bool) -> None:
        if isinstance(item, Stretch):
            self._chats.compare(item)
        elif is_wanted(item, self._store.settings.profile, live=live):
            is_new = self._chats.take(item, origin=origin, now=self._clock(), live=live)
            received.new += is_new
            received.known += not is_new

    def _receive_writing(
        self, item: Minutes | Document, path: Path, origin: str, received: Received, *, unread: bool
    ) -> None:
        is_new_minutes = isinstance(item, Minutes) and not self._store.sources.number(self._id(item, origin))
        if isinstance(item, Minutes) and is_new_minutes and (unread or documents.was_edited_here(path, self._store)):
            item = documents.as_document(item)
        if source := self._store.sources.get(self._receive(item, origin, self._clock(), received)):
            documents.enlist(path, source, self._store)

    def _id(self, content: Mail | Minutes | Document, origin: str) -> SourceId:
        """Minutes that are changed back to an earlier wording are a new revision all the same."""
        id_ = source_id(content)
        last = self._store.sources.last_revision(origin, content) if isinstance(content, Minutes) else None
        if last and source_id(last.content) == id_:
            return last.id
        return SourceId(stable_id("source", id_, last.id)) if last and self._store.sources.number(id_) else id_

    def _in_place_of(self, old: Source | None, source: Source) -> Source:
        """A new copy of a source stays where the person filed the old one."""
        if old and old.placement and old.placement.by_hand:
            return self._with(source, old.placement)
        return self._placed(source)

    def _is_excluded(self, mail: Mail) -> bool:
        me = self._store.settings.profile
        others = (*mail.to, *mail.cc) if mail.sender.email in me.emails else (mail.sender,)
        return any(not {a.email, *enclosing(a.domain)}.isdisjoint(me.excluded) for a in others)

    def _placed(self, source: Source) -> Source:
        if isinstance(chat := source.content, Chat):
            parent = self._store.sources.get(chat_id(chat.channel, chat.thread_ts)) if chat.thread_ts else None
            if parent and parent.body_kept and not (parent.placement and parent.placement.by_hand):
                # It may be waiting for its customers too, and a reply that is judged first would lose its text.
                parent = parent.model_copy(update={"placement": place(parent, self.directory, ())})
            return self._with(source, place(source, self.directory, [parent] if parent else []))
        stored = self._store.sources.number(source.id)
        thread = self._store.sources.around(source.id)[0] if stored else []
        return self._with(source, self._matched(source, place(source, self.directory, thread)))

    def _matched(self, source: Source, placement: Placement) -> Placement:
        is_set_aside = placement.by_hand and not placement.parts
        if not isinstance(source.content, Minutes) or is_set_aside:
            return placement

        from salesdesk.intake.held import held_between
        from salesdesk.intake.meeting_match import matched

        calendar = partial(held_between, self._store)
        return matched(source.content, placement, calendar, self.directory, self._clock(), at=source.at)

    def _with(self, source: Source, placement: Placement) -> Source:
        """Mail or chat about no customer keeps only its header; until there are customers, nobody can tell."""
        source = source.model_copy(update={"placement": placement})
        if self._is_expired(source):
            return source.without_body()
        if not isinstance(source.content, Mail | Chat) or _concerns_customer(source) or self.directory.is_empty:
            return source
        if isinstance(source.content, Chat):
            return source.model_copy(update={"content": source.content.without_text(), "body_kept": False})
        return source.without_body()

    def _is_expired(self, source: Source) -> bool:
        """Whether it is a mail whose body the administrator's policy no longer lets be kept."""
        if not isinstance(source.content, Mail):
            return False
        days = (self._steady.policy if self._steady else self._store.policy()).mail_days
        return days is not None and source.at < self._clock() - timedelta(days=days)

    async def _fetch_bodies(self, sources: list[Source]) -> None:
        wanted = [source for source in sources if not source.body_kept and _concerns_customer(source)]
        wanted = [source for source in wanted if not getattr(source.content, "deleted", False)]
        wanted = [source for source in wanted if not self._is_expired(source)]
        for source in wanted:
            self._store.remote_items.want_again(source.id)
        for origin in filter(Path.is_absolute, {Path(source.origin) for source in wanted}):
            await self.add_file(origin)

    def _keep(self, source: Source) -> None:
        """Stores the source and the work that it starts together."""
        content, placement = source.content, source.placement
        is_history = source.at < self._store.settings.profile.created_at
        companies = [part.company for part in placement.parts] if placement else []
        # Live mail may be placed yet, by a contact that a mail before it brings.
        worth_reading = companies or (isinstance(content, Mail) and not is_history)
        due = content.end if isinstance(content, Event) else source.at
        meeting = [placement.meeting] if placement and placement.meeting else []
        wording = [content.edited_ts, content.text] if isinstance(content, Chat) else []
        with self._store.db.atomic():
            if self._store.sources.save(source) and worth_reading:
                id_ = RunId(stable_id("run", source.id, companies, source.body_kept, due, *meeting, *wording))
                run = Run(id=id_, job=ReadSource(source=source.id), created_at=self._clock())
                self._store.runs.add(run, priority=Priority.HISTORY if is_history else Priority.LIVE, due=due)


def _concerns_customer(source: Source) -> bool:
    return bool(source.placement and (source.placement.parts or source.placement.suggestion))
