"""The card for the five minutes before a meeting."""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from typing import get_args

from salesdesk.day.preparation.arrivals import arrival_in
from salesdesk.day.preparation.note import prep_note
from salesdesk.day.preparation.outline import Branch, tree_of
from salesdesk.day.preparation.quoting import brief, clipped
from salesdesk.day.preparation.wording import Wording
from salesdesk.reading.parties import is_ours
from salesdesk.records.base import Language
from salesdesk.records.meetings import Background, Meeting
from salesdesk.records.preparation import MeetingCard
from salesdesk.records.profile import Profile
from salesdesk.words import catalogue

LONGEST: dict[Language, int] = {"en": 800, "ja": 400}  # characters of `MeetingCard.text`

_SECTIONS = ("decide", "ask", "who", "watch")
_DONE = re.compile(r"\[[xX]\]|~~.*~~$")
_MARKUP = re.compile(r"^\[ \] *|\*\*|__|`")
_ORIGIN = re.compile(r"(?<=[”」]) ?[(（][^(（]*$")
_Lines = dict[str, list[str]]


@dataclass(frozen=True)
class _Room:
    decide: int = 2
    ask: int = 4
    who: int = 4
    line: int = 130
    person: int = 120


# Tried in turn. The last fits whatever the note holds.
_ROOMS = (
    _Room(),
    _Room(ask=3),
    _Room(ask=3, person=90),
    _Room(ask=3, person=64),
    _Room(decide=1, ask=3, person=64),
    _Room(decide=1, ask=3, who=3, line=100, person=50),
    _Room(decide=1, ask=3, who=2, line=70, person=36),
    _Room(decide=1, ask=2, who=2, line=44, person=24),
    _Room(decide=1, ask=1, who=1, line=36, person=20),
)


def meeting_card(
    me: Profile, meeting: Meeting, background: Background | None, note: str | None, *, now: datetime
) -> MeetingCard:
    """From the note as the person has left it, else from one built now. Its text is never longer than `LONGEST`.

    Where there is not room for all, the person's own lines are the last to go.
    """
    now = now.astimezone(me.zone)
    say = Wording(me, around=now.date())
    built = _sections(prep_note(background, meeting).text, {}) if background else _without_a_deal(me, meeting, say)
    edited = _sections(note or "", built)
    for room in _ROOMS:
        room = room if meeting.sure else replace(room, decide=1, ask=min(room.ask, 2))
        card = _card(meeting, edited or built, built, room, say, now)
        if len(card.text) <= LONGEST[me.language]:
            break
    return card


def _without_a_deal(me: Profile, meeting: Meeting, say: Wording) -> _Lines:
    people = [brief(each.name or each.email) for each in meeting.people if not is_ours(each.email, me)]
    return {
        "decide": [say("decide.no_deal")],
        "ask": [say("ask.no_deal"), say("ask.need")],
        "who": people or [say("who.unknown")],
        "watch": [say("card.no_deal" if meeting.company else "card.no_customer")],
    }


def _sections(note: str, built: _Lines) -> _Lines:
    """A section is known by its heading in either language, or, once renamed, by the lines that it still holds."""
    headings = [each for each in tree_of(note).walk() if each.is_heading]
    found: _Lines = {}
    for name in _SECTIONS:
        titles = _in_any_language(f"section.{name}")
        named = (each for each in headings if each.text.startswith(titles))
        renamed = (each for each in headings if each.line.depth and _is_mostly(each, built.get(name, [])))
        if heading := next(named, None) or next(renamed, None):
            found[name] = [_line(each, name) for each in _entries(heading)]
    return found


def _in_any_language(key: str) -> tuple[str, ...]:
    """The person may have changed theirs since the note was built."""
    return tuple(catalogue(language)[f"preparation.{key}"] for language in get_args(Language))


def _is_mostly(heading: Branch, lines: list[str]) -> bool:
    return sum(each.text in lines for each in heading.children) * 2 > max(len(lines) - 1, 0)


def _entries(heading: Branch) -> list[Branch]:
    below = [entry for each in heading.children for entry in (_entries(each) if each.is_heading else [each])]
    return [each for each in below if each.text and not _DONE.match(each.text)]


def _line(entry: Branch, section: str) -> str:
    """Where a person's own line does not say what they care about, the first line beneath it does."""
    text = entry.text
    says_so = any(each.replace("{subjects}", "") in text for each in _in_any_language("who.raised"))
    if section == "who" and entry.children and not says_so and not arrival_in(entry.children[0].text.strip("“「")):
        text = f"{text} {_ORIGIN.sub('', entry.children[0].text)}"
    return _MARKUP.sub("", text)


def _chosen(lines: list[str], built: list[str], count: int) -> list[str]:
    kept = set(sorted(range(len(lines)), key=lambda index: lines[index] in built)[:count])
    return [line for index, line in enumerate(lines) if index in kept]


def _card(meeting: Meeting, lines: _Lines, built: _Lines, room: _Room, say: Wording, now: datetime) -> MeetingCard:
    counts = {"decide": room.decide, "ask": room.ask, "who": room.who, "watch": 1}
    widths = {"who": room.person, "watch": room.line * 3 // 2}
    shown = {
        name: [
            clipped(each, widths.get(name, room.line))
            for each in _chosen(lines.get(name, []), built.get(name, []), count)
        ]
        for name, count in counts.items()
    }
    if len(lines.get("who", [])) > room.who:
        shown["who"].append(say("card.more"))
    title, when = brief(meeting.title, min(room.line, 70)) or say("untitled"), say.when(meeting)
    where = brief(meeting.location, min(room.line, 50))
    rows = [title, say.series([when, where])]
    for name, texts in shown.items():
        rows += ["", say(f"card.{name}")] if texts else []
        rows += [(f"{n}. " if name == "ask" else say("card.bullet")) + text for n, text in enumerate(texts, 1)]
    rows += ["", say("card.as_of", moment=say.words.moment(now, today=now.date()))]
    return MeetingCard(
        title=title,
        when=when,
        where=where,
        decide=tuple(shown["decide"]),
        ask=tuple(shown["ask"]),
        who=tuple(shown["who"]),
        watch="".join(shown["watch"]),
        as_of=now,
        text="\n".join(rows),
    )
