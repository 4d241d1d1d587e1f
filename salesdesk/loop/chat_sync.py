"""Brings one account's chat in. A chat tells of no edit or deletion, so its recent past is read again and again."""

import time
from datetime import timedelta
from typing import NamedTuple

from pydantic import BaseModel

from salesdesk.intake.chats import chat_of, is_excluded
from salesdesk.intake.receiving import Intake
from salesdesk.ports import ChatHistory, Clock, CursorExpired, Readers
from salesdesk.records.accounts import Account, Channel, ChatPage
from salesdesk.records.files import Stretch
from salesdesk.store import Store
from salesdesk.writing.remote import Remote


class Look(NamedTuple):
    every: timedelta
    reach: timedelta  # how far back the channel is read; a thread there is read if its number of replies has changed
    threads: timedelta  # a thread with a reply this recent is read in any case


LOOKS = (  # the widest first
    Look(timedelta(days=1), timedelta(days=90), timedelta(days=14)),
    Look(timedelta(hours=1), timedelta(days=14), timedelta(days=1)),
    Look(timedelta(minutes=3), timedelta(days=1), timedelta()),
)
_CHANNELS_EVERY = 900  # seconds
_CALLS_A_TURN = 20
_OPEN_END = "9999999999.0"  # stands for the server's now, which may be later than this computer's
_CLOCK_SKEW = 3600  # seconds by which this computer's clock may be ahead


class _Paging(BaseModel):
    """A page's cursor soon expires, and holds only with the bound that it began with. `reached` always holds."""

    bound: str | None = None
    cursor: str | None = None
    reached: str | None = None

    def past(self, page: ChatPage) -> "_Paging":
        return _Paging(bound=self.bound, cursor=page.cursor, reached=page.last or self.reached)

    def anew(self) -> "_Paging":
        return _Paging(bound=self.reached, reached=self.reached)


class _Progress(BaseModel):
    """How far one channel has been read. Times are seconds since 1970."""

    began: list[float] = []  # when each of the looks last did
    oldest: str | None = None  # where the look that is under way ends
    history: _Paging = _Paging()
    threads: dict[str, tuple[str, float]] = {}  # by the parent's `ts`: its mark, and the time of its last reply
    waiting: list[str] = []  # threads that are still to be read
    replies: _Paging = _Paging()  # within the first of them
    turn: int = 0  # channels take turns, so that a low rate limit starves none

    @property
    def is_busy(self) -> bool:
        return bool(self.oldest or self.waiting)

    def wait_for(self, threads: list[str]) -> None:
        self.waiting = list(dict.fromkeys([*self.waiting, *threads]))


class ChatSync:
    def __init__(self, account: Account, store: Store, intake: Intake, remote: Remote, clock: Clock) -> None:
        self._account = account
        self._store = store
        self._intake = intake
        self._remote = remote
        self._clock = clock
        self._channels: list[Channel] = []
        self._listed_at = 0.0
        self._under_way = False
        self._fetched_back: set[str] = set()

    async def turn(self, *, everything: bool) -> bool:
        """Reads some pages, each stored together with the progress past it. True if there are more."""
        goes_on, self._under_way = self._under_way and everything, False
        channels = await self._wanted_channels(anew=everything and not goes_on)
        progress = {channel.id: self._progress(channel) for channel in channels}
        if not goes_on:
            for channel in channels:
                if not progress[channel.id].is_busy and self._begin(progress[channel.id], widest=everything):
                    self._save(channel, progress[channel.id])
        for pages_read in range(_CALLS_A_TURN):
            is_busy = any(each.is_busy for each in progress.values())
            if not is_busy and not ((pages_read or goes_on) and self._want_texts_back(progress)):
                return False
            channel = min((c for c in channels if progress[c.id].is_busy), key=lambda c: progress[c.id].turn)
            progress[channel.id].turn = 1 + max(each.turn for each in progress.values())
            await self._read_page(channel, progress[channel.id])
        self._under_way = True
        return True

    async def _wanted_channels(self, *, anew: bool) -> list[Channel]:
        me = self._store.settings.profile
        if anew or time.time() - self._listed_at > _CHANNELS_EVERY:
            self._channels = await self._remote.read(
                self._account, lambda readers: _history(readers).channels(direct=me.direct_messages)
            )
            self._listed_at = time.time()
            self._fetched_back.clear()
        wanted = (each for each in self._channels if me.direct_messages or each.audience != "direct")
        return [each for each in wanted if not is_excluded(each.id, each.name, me.excluded_channels)]

    def _begin(self, progress: _Progress, *, widest: bool) -> bool:
        """Starts the widest look that is due, if one is. It goes back at least to the last of its kind."""
        now, health = self._clock().timestamp(), self._store.accounts.health(self._account.id)
        began = progress.began or [0.0] * len(LOOKS)
        due = (n for n, look in enumerate(LOOKS) if widest or abs(now - began[n]) >= look.every.total_seconds())
        if (n := next(due, None)) is None or not health:
            return False
        oldest = max(health.since.timestamp(), min(now - LOOKS[n].reach.total_seconds(), began[n] - _CLOCK_SKEW))
        progress.began = began[:n] + [now] * (len(LOOKS) - n)
        progress.oldest, progress.history = f"{oldest:.6f}", _Paging()
        forgotten = now - LOOKS[0].reach.total_seconds()
        progress.threads = {ts: each for ts, each in progress.threads.items() if each[1] > forgotten}
        if lately := LOOKS[n].threads.total_seconds():
            progress.wait_for([ts for ts, (_, last) in progress.threads.items() if last > now - lately])
        return True

    def _want_texts_back(self, progress: dict[str, _Progress]) -> bool:
        """Of the messages that have turned out to concern a customer. True if there are any."""
        wanted = [each for each in self._store.chats.placed_without_text() if each.id not in self._fetched_back]
        self._fetched_back.update(each.id for each in wanted)
        for chat in map(chat_of, wanted):
            if chat.channel in progress:
                progress[chat.channel].wait_for([chat.thread_ts or chat.ts])
        return any(each.is_busy for each in progress.values())

    async def _read_page(self, channel: Channel, progress: _Progress) -> None:
        oldest = progress.oldest
        paging = progress.history if oldest else progress.replies

        def ask(readers: Readers) -> ChatPage | None:
            if oldest:
                return _history(readers).messages(channel, oldest=oldest, latest=paging.bound, cursor=paging.cursor)
            return _history(readers).replies(channel, progress.waiting[0], oldest=paging.bound, cursor=paging.cursor)

        try:
            page = await self._remote.read(self._account, ask)
        except CursorExpired:
            if not paging.cursor:
                raise
            progress.history, progress.replies = progress.history.anew(), progress.replies.anew()
            self._save(channel, progress)
            return
        with self._store.db.atomic():
            if page is None:  # out of sight, which says nothing of its messages
                progress.began, progress.oldest, progress.waiting, progress.replies = [], None, [], _Paging()
                self._channels = [each for each in self._channels if each != channel]
            else:
                stretch = (_past_history if oldest else _past_replies)(channel, progress, page)
                for chat in sorted(page.messages, key=lambda chat: float(chat.ts)):
                    self._intake.add_chat(chat, origin=self._account.id)
                self._intake.add_chat(stretch, origin=self._account.id)
            self._save(channel, progress)
            # Being throttled between two pages is no run of failures, whose pauses would grow.
            self._store.accounts.update_health(self._account.id, failures=0)

    def _progress(self, channel: Channel) -> _Progress:
        return _Progress.model_validate_json(self._store.accounts.cursor(self._account.id, channel.id) or "{}")

    def _save(self, channel: Channel, progress: _Progress) -> None:
        self._store.accounts.set_cursor(self._account.id, channel.id, progress.model_dump_json())


def _past_history(channel: Channel, progress: _Progress, page: ChatPage) -> Stretch:
    """Moves the progress past a page of the channel, and gives the stretch that the page vouches for."""
    latest = progress.history.reached or _OPEN_END
    oldest = (page.last or latest) if page.cursor or page.cut_short else progress.oldest or latest
    present = page.present | {latest}
    known = {ts: mark for ts, (mark, _) in progress.threads.items()}
    changed = [ts for ts, mark in page.threads.items() if ts not in known or mark not in ("", known[ts])]
    emptied = [ts for ts in known if float(oldest) <= float(ts) < float(latest) and ts not in page.threads]
    progress.wait_for([*changed, *emptied])
    progress.history = progress.history.past(page)
    progress.oldest = progress.oldest if page.cursor else None
    return Stretch(channel=channel.id, oldest=oldest, latest=latest, present=present, replies=False)


def _past_replies(channel: Channel, progress: _Progress, page: ChatPage) -> Stretch:
    """The same for a page of the first waiting thread, which runs from its oldest message on."""
    ts, reached = progress.waiting[0], progress.replies.reached
    latest = (page.last or reached or ts) if page.cursor or page.cut_short else _OPEN_END
    progress.replies = progress.replies.past(page)
    if page.threads:
        mark = page.threads.get(ts) or progress.threads.get(ts, ("", 0))[0]
        progress.threads[ts] = mark, float(page.last or ts)
    elif not reached:
        progress.threads.pop(ts, None)
    if not page.cursor:
        progress.waiting, progress.replies = progress.waiting[1:], _Paging()
    present = page.present | {reached} if reached else page.present
    return Stretch(channel=channel.id, oldest=reached or ts, latest=latest, present=present, thread_ts=ts)


def _history(readers: Readers) -> ChatHistory:
    assert readers.chat
    return readers.chat
