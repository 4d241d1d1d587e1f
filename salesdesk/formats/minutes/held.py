"""When a meeting was held, by its minutes' own word."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import takewhile
from typing import Literal

from salesdesk.formats.minutes import labels
from salesdesk.grammar.dates import find_dates

_NEXT_MEETING = re.compile(r"次回|next(meeting|call|steps?|session)|follow-?up|actions?(items)?|todo|宿題|決定事項")
_STAMP = re.compile(
    r"(?P<utc>GMT)?(?<!\d)(20\d\d)[-_. 年]?(\d\d|(?<=\D)\d(?=\D))[-_. 月]?(\d\d|(?<=\D)\d)"
    r"(?:[-_ T]([01]\d|2[0-3])[.]?([0-5]\d)(?:[.]?[0-5]\d)?)?(?!\d)"
)
_CLOCK = re.compile(
    r"(?P<before>午前|午後|[AP]M)? ?(?<![\d:])(?P<hour>\d{1,2})"
    r"(?::(?P<minute>[0-5]\d)|時(?!間)(?:(?P<minutes>[0-5]?\d)分|(?P<half>半))?"
    r"|(?= ?[ap]\.?m\b))(?::\d\d)?(?: ?(?:[-–~〜]|to) ?(?P<until>\d{1,2})(?::\d\d)?)? ?(?P<after>[ap](?=\.?m\b))?",
    re.IGNORECASE,
)
# Words that make a date in a title something other than the meeting's own.
_OTHER_BEFORE = re.compile(
    r"(\b(by|due|until|before|after|for|since|next \w+|deadline|expires?|renews?|go-live|launch|delivery|close date)"
    r"|次回|期限|納期|締切|予定日?|稼働日?|納品日?)[ :は(]*$",
    re.IGNORECASE,
)
_OTHER_AFTER = re.compile(
    r" ?(まで|納|締|期限|予定|本?稼働|開始|発注|契約|[にをはがで]|の(?![打会議商訪面定ミメ])"
    r"|(go-live|launch|deadline)\b)"
)
_SENTENCE = re.compile(r"[。!?]$|[a-z\d]\.$|\b(will|would|wants?|needs?|said|asked|agreed|is|are|we|they|I)\b")
_TITLE_LINES = 4
_RECENT = timedelta(days=45)


@dataclass(frozen=True)
class _Stated:
    day: date
    clock: time | None


def held_at(head: list[str], stem: str, *, modified: datetime) -> datetime:
    """`head` is the first lines that are not empty, without speech; `modified` is in the person's zone.

    A 日時 or Date line wins, then the title or a date on a line of its own below it, then the file's name.
    """
    statements = list(_statements(head, stem, modified))
    if not statements:
        return modified
    day = statements[0].day
    clock = next((stated.clock for stated in statements if stated.day == day and stated.clock), None)
    return datetime.combine(day, clock or (modified.time() if modified.date() == day else time(12)), modified.tzinfo)


def _statements(head: list[str], stem: str, modified: datetime) -> Iterator[_Stated]:
    named = _in_file_name(stem, modified)
    near = named.day if named else modified.date()
    head = head[:1] + list(takewhile(lambda line: not _NEXT_MEETING.match(labels.split_label(line)[0]), head[1:]))
    if line := labels.labelled(head, labels.DATE):
        yield from _in_line(f"{line} {labels.labelled(head, labels.TIME) or ''}", near, "label")
    if head and not re.match(r"[-*・•] ?[^*]", head[0].strip()):
        yield from _in_line(labels.tidy(head[0]), near, "title")
    for line in head[1:_TITLE_LINES]:
        yield from _in_line(labels.tidy(line), near, "dateline")
    yield from [named] if named else _in_line(labels.tidy(stem.replace("_", " ")), near, "title")


def _in_file_name(stem: str, modified: datetime) -> _Stated | None:
    """20270120_霧島, and the stamps of Teams and of Zoom, whose GMT20270120-060000 is not local time."""
    if not (match := _STAMP.search(stem := labels.tidy(stem))) or _is_other(stem, match.start(), match.end()):
        return None
    year, month, day, hour, minute = (int(part) for part in match.groups("0")[1:])
    try:
        moment = datetime(year, month, day, hour, minute, tzinfo=UTC if match["utc"] and match[5] else modified.tzinfo)
    except ValueError:
        return None
    moment = moment.astimezone(modified.tzinfo)
    return _Stated(moment.date(), moment.time() if match[5] else None)


def _is_other(line: str, start: int, end: int) -> bool:
    return bool(
        _OTHER_BEFORE.search(line[:start].replace("_", " ")) or _OTHER_AFTER.match(line[end:].removeprefix("日"))
    )


def _in_line(line: str, near: date, role: Literal["label", "title", "dateline"]) -> Iterator[_Stated]:
    if not re.search(r"\d", line) or (role != "label" and _SENTENCE.search(line)):
        return
    line = re.sub(r"\b(20\d\d)(\d\d)(\d\d)\b", r"\1-\2-\3", line)
    line = re.sub(r"\bR(?=\d\d?[./]\d\d?[./]\d)", "令和", line)  # the grammar reads R9.2.10 only among Japanese words
    # Read as of two days far apart, a date that has a year stays the same, and "next Friday" changes altogether.
    here, there = (find_dates(line, today=today, zone="UTC") for today in (near, near - timedelta(days=1000)))
    for mention, again in zip(here, there, strict=False):
        day, dated = mention.value, mention.value.year == again.value.year
        if not mention.exact or {day.month, day.day} != {again.value.month, again.value.day}:
            continue
        if role != "label" and _is_other(line, mention.start, mention.end):
            continue
        if role == "dateline" and (
            not dated or not re.fullmatch(r"[#\s]*([A-Za-z]+day,? |[A-Za-z]{3},? )?", line[: mention.start])
        ):
            continue
        ambiguous = mention.ambiguous or again.ambiguous or day.day != again.value.day
        if settled := _settle(day, near, dated=dated, ambiguous=ambiguous, sure=role == "label"):
            yield _Stated(settled, _clock(line[mention.end :]) or _clock(line[: mention.end]))
        return


def _settle(day: date, near: date, *, dated: bool, ambiguous: bool, sure: bool) -> date | None:
    """Minutes are written soon after their meeting, which settles a missing year and whether 3/4 is in March."""
    if dated and not ambiguous:
        return day
    orders = {(day.month, day.day), (day.day, day.month)} if ambiguous else {(day.month, day.day)}
    readings = []
    for year in [day.year] if dated else range(near.year - 1, near.year + 2):
        for month, number in orders:
            try:
                readings.append(date(year, month, number))
            except ValueError:
                continue
    if sure and len(orders) == 1:
        return max((reading for reading in readings if reading <= near + _RECENT), default=None)
    return max((reading for reading in readings if near - _RECENT <= reading <= near), default=None)


def _clock(text: str) -> time | None:
    if not (match := _CLOCK.search(text)):
        return None
    hour, minute = int(match["hour"]), 30 if match["half"] else int(match["minute"] or match["minutes"] or 0)
    half_of_day = (match["before"] or match["after"] or "").lower()
    if half_of_day and hour <= 12:
        # In "11:30–12:30 PM" the letters belong to the end alone.
        crosses_noon = not match["before"] and match["until"] and int(match["until"]) % 12 < hour % 12
        hour = hour % 12 + (12 if half_of_day in ("午後", "pm", "p") and not crosses_noon else 0)
    return time(hour, minute) if hour < 24 else None
