"""Reads a Slack export: lists of channels and of people, and a file for each channel and day."""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from typing import NamedTuple, TypeVar

from pydantic import ValidationError

from salesdesk.formats import limits
from salesdesk.formats.slack.archive import CHANNEL_LISTS, USER_LISTS, Files
from salesdesk.formats.slack.messages import Team
from salesdesk.formats.slack.shapes import Conversation, Edit, Message, Shape, User
from salesdesk.records.accounts import Channel
from salesdesk.records.errors import Unreadable
from salesdesk.records.files import Audience, Chat, Stretch

S = TypeVar("S", bound=Shape)

_DAY_FILE = re.compile(r"([^/]+)/(\d{4}-\d\d-\d\d)\.json")
_AUDIENCES: dict[str, Audience] = dict(zip(CHANNEL_LISTS, ("public", "private", "direct", "direct"), strict=True))


class _Day(NamedTuple):
    number: int  # of the date
    first: str
    last: str


class _Seen(NamedTuple):
    channel: str
    days: list[_Day]
    present: frozenset[str]


def read_export(files: Files, *, is_packed: bool) -> Iterator[Chat | Stretch | Unreadable]:
    """Each channel's messages as they last stood, oldest first; then the stretches that the export vouches for.

    Raises `Unreadable` for a damaged list of channels or people, and yields it for one day's file.
    """
    users = {user.id: user for name in USER_LISTS for user in _list(files, name, User)}
    listed = [(each, _AUDIENCES[name]) for name in CHANNEL_LISTS for each in _list(files, name, Conversation)]
    team_id = next(iter(Counter(user.team_id for user in users.values()).most_common(1)), ("", 0))[0]
    team = Team(team_id, users.get, {each.id: each.name for each, _ in listed})
    channels = {unicodedata.normalize("NFC", c.name or c.id): _channel(c, audience, team) for c, audience in listed}
    days: defaultdict[str, list[str]] = defaultdict(list)
    for name in sorted(files):
        if found := _DAY_FILE.fullmatch(name):
            days[found[1]].append(name)
    seen: list[_Seen] = []
    for folder, names in days.items():
        if folder in channels:
            yield from _read_channel(files, names, channels[folder], team, seen)
        else:
            yield Unreadable("slack.unlisted_folder", folder=folder)
    yield from _stretches(seen, is_packed=is_packed)


def _channel(listed: Conversation, audience: Audience, team: Team) -> Channel:
    members = [team.user(id_) for id_ in listed.members or ()]
    shared = listed.is_ext_shared or any(not user or user.is_stranger for user in members)
    between = tuple(map(team.person, listed.members or ())) if audience == "direct" else ()
    name = ", ".join(person.name or person.id for person in between) or listed.name or listed.id
    return Channel(id=listed.id, name=name, audience=audience, shared=shared, between=between)


def _read_channel(
    files: Files, names: list[str], channel: Channel, team: Team, seen: list[_Seen]
) -> Iterator[Chat | Stretch | Unreadable]:
    """Adds the channel to `seen` if all its days could be read."""
    messages: list[Message] = []
    days: list[_Day] = []
    is_whole = True
    for name in names:
        try:
            read, bad = _entries(files, name, Message)
            with limits.parsing():
                number = date.fromisoformat(name[-15:-5]).toordinal()
        except Unreadable:
            read, bad, number = [], 1, 0
        if bad:
            is_whole = False
            yield Unreadable("slack.damaged_part", part=name)
        if times := sorted((each.ts for each in read), key=float):
            days.append(_Day(number, times[0], times[-1]))
        messages += read
    standing, deleted = _as_they_stand(messages)
    yield from filter(None, (team.chat(message, channel) for message in standing))
    yield from (Stretch(channel=channel.id, oldest=ts, latest=ts) for ts in deleted)
    if is_whole and days:
        seen.append(_Seen(channel.id, days, frozenset(each.ts for each in standing)))


def _as_they_stand(messages: list[Message]) -> tuple[list[Message], list[str]]:
    """Applies the records of edits and deletions, which an export has where the workspace keeps them."""
    standing: dict[str, Message] = {}
    deleted: list[str] = []
    for each in sorted(messages, key=lambda message: (float(message.ts), message.subtype.startswith("message_"))):
        if each.subtype == "message_deleted" or not each.is_there:
            deleted.append(ts := each.deleted_ts or each.original_ts or each.ts)
            standing.pop(ts, None)
        elif each.subtype == "message_changed":
            new = each.message or each.model_copy(update={"ts": each.original_ts or each.ts, "subtype": ""})
            edited = new.edited or Edit(ts=each.ts)
            old = standing.get(new.ts)
            if not new.is_there:
                deleted.append(new.ts)
                standing.pop(new.ts, None)
            elif not (old and old.edited and float(old.edited.ts) >= float(edited.ts)):
                standing[new.ts] = (old or new).model_copy(update={"text": new.text, "edited": edited})
        else:
            standing[each.ts] = each
    return sorted(standing.values(), key=lambda message: float(message.ts)), deleted


def _stretches(seen: list[_Seen], *, is_packed: bool) -> Iterator[Stretch]:
    """A ZIP is whole. A folder may have lost files, so it vouches for nothing across a day that has none."""
    every = [day for each in seen for day in each.days]
    start = min((day.first for day in every), key=float, default="")
    end = max(every, key=lambda day: float(day.last), default=_Day(0, "", ""))
    for channel, days, present in seen:
        spans = [[start if is_packed else days[0].first, days[0].last]]
        for before, day in pairwise(days):
            if is_packed or day.number == before.number + 1:
                spans[-1][1] = day.last
            else:
                spans.append([day.first, day.last])
        if is_packed or days[-1].number == end.number:
            spans[-1][1] = end.last
        whole = Stretch(channel=channel, oldest=start, latest=end.last, present=present)
        yield from (whole.model_copy(update={"oldest": oldest, "latest": latest}) for oldest, latest in spans)


def _list(files: Files, name: str, shape: type[S]) -> list[S]:
    try:
        return _entries(files, name, shape)[0] if name in files else []
    except Unreadable as problem:
        raise Unreadable("slack.damaged_list", part=name) from problem


def _entries(files: Files, name: str, shape: type[S]) -> tuple[list[S], int]:
    """Those that can be read, and the number of those that cannot."""
    with limits.parsing():
        entries = json.loads(files[name]())
    if not isinstance(entries, list):
        raise Unreadable("files.damaged")
    read = []
    for entry in entries:
        try:
            read.append(shape.model_validate(entry))
        except ValidationError:
            continue
    return read, len(entries) - len(read)
