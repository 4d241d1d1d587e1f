"""The channels that the person is in, and what was said there."""

import time
from contextlib import suppress
from decimal import Decimal

from connectors.paging import pages
from connectors.slack.api import Answer, Api, Gone
from salesdesk.formats.slack.messages import Team
from salesdesk.formats.slack.shapes import Conversation, Message, User
from salesdesk.ports import CursorExpired
from salesdesk.records.accounts import Channel, ChatPage
from salesdesk.records.errors import Unavailable

_PAGE = 200  # as Slack advises; under the reduced limits it gives 15
_NAMES_LAST = 24 * 60 * 60  # seconds


class _Channels(Answer):
    channels: tuple[Conversation, ...]


class _Messages(Answer):
    messages: tuple[Message, ...]
    has_more: bool | None = None
    is_limited: bool | None = None  # the plan hides older ones


class _Person(Answer):
    user: User


class SlackHistory:
    def __init__(self, api: Api, team: str) -> None:
        self._api = api
        self._users: dict[str, User | None] = {}
        self._users_since = time.time()
        self._channel_names: dict[str, str] = {}
        self.team = Team(team, self._user, self._channel_names)

    def channels(self, *, direct: bool) -> list[Channel]:
        if time.time() - self._users_since > _NAMES_LAST:
            self._users, self._users_since = {}, time.time()
        types = "public_channel,private_channel" + (",im,mpim" if direct else "")
        asked: dict[str, str | int] = {"types": types, "exclude_archived": "true", "limit": 999}
        answers = pages(
            lambda cursor: self._api.call("conversations.list", _Channels, cursor=cursor, **asked),
            lambda page: page.cursor,
            endless=Unavailable("slack.bad_answer"),
        )
        try:
            listed = [each for page in answers for each in page.channels]
        except (CursorExpired, Gone):
            raise Unavailable("slack.bad_answer") from None
        self._channel_names.update({each.id: each.name for each in listed})
        return [self._channel(each) for each in listed if each.is_member or each.is_im or each.is_mpim]

    def messages(self, channel: Channel, *, oldest: str, latest: str | None, cursor: str | None) -> ChatPage | None:
        bounds = {"oldest": oldest, "latest": latest, "cursor": cursor}
        try:
            page = self._api.call("conversations.history", _Messages, channel=channel.id, limit=_PAGE, **bounds)
        except Gone:
            return None
        messages = [each for each in page.messages if Decimal(each.ts) >= Decimal(oldest)]
        return self._page(channel, page, messages, more=len(messages) == len(page.messages))

    def replies(self, channel: Channel, ts: str, *, oldest: str | None, cursor: str | None) -> ChatPage | None:
        bounds = {"ts": ts, "oldest": oldest, "cursor": cursor}
        try:
            page = self._api.call("conversations.replies", _Messages, channel=channel.id, limit=_PAGE, **bounds)
        except Gone as gone:
            return ChatPage() if gone.args == ("thread_not_found",) else None
        return self._page(channel, page, list(page.messages), more=True)

    def _page(self, channel: Channel, page: _Messages, messages: list[Message], *, more: bool) -> ChatPage:
        threads = {each.parent_ts: "" for each in messages if each.parent_ts}
        threads |= {each.ts: f"{each.reply_count} {each.latest_reply}" for each in messages if each.reply_count}
        return ChatPage(
            messages=tuple(filter(None, (self.team.chat(each, channel) for each in messages))),
            present=frozenset(each.ts for each in messages if each.is_there),
            threads=threads,
            last=messages[-1].ts if messages else None,
            cursor=page.cursor if more else None,
            cut_short=bool(page.is_limited or (more and page.has_more and not page.cursor)),
        )

    def _channel(self, listed: Conversation) -> Channel:
        shared = bool(listed.is_ext_shared)
        if not (listed.is_im or listed.is_mpim):
            audience = "private" if listed.is_private else "public"
            return Channel(id=listed.id, name=listed.name, audience=audience, shared=shared)
        # A group's name is made of its members' handles, as in mpdm-misaki--ken--aya-1.
        handles = listed.name.removeprefix("mpdm-").removesuffix("-1").replace("--", ", ")
        name = self.team.person(listed.user).name if listed.user else handles
        return Channel(id=listed.id, name=name or listed.id, audience="direct", shared=shared)

    def _user(self, id_: str) -> User | None:
        if id_ not in self._users:
            found = None
            with suppress(Gone):
                found = self._api.call("users.info", _Person, user=id_).user
            self._users[id_] = found
        return self._users[id_]
