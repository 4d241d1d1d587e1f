"""Which meeting on the calendar a set of minutes records, by time, title and speakers."""

import re
from collections.abc import Callable, Sequence
from datetime import date, datetime, time, timedelta
from pathlib import PurePath
from typing import NamedTuple

from salesdesk.grammar.dates import find_dates
from salesdesk.grammar.times import find_times
from salesdesk.grammar.workdays import add_workdays
from salesdesk.intake.deal_choice import customers_parts
from salesdesk.intake.directory import Directory
from salesdesk.intake.meeting_placement import is_called_internal
from salesdesk.intake.meeting_signs import names_a_company, names_other_people, records_a_meeting
from salesdesk.intake.speakers import invitees_in, speakers_in
from salesdesk.records.base import Side
from salesdesk.records.crm import Address
from salesdesk.records.files import Minutes
from salesdesk.records.sources import Part, Placement
from salesdesk.tokens import likeness

LATE_WORKDAYS = 3  # for which undated minutes may still be a meeting's

_JUST_AFTER = timedelta(hours=4)
_LEEWAY = timedelta(minutes=15)
_NO_TIME = time(12)  # borne by minutes that state only a day, and were saved on another
_ALIKE = 0.7
_HEAD = 200  # characters
_STAMP = re.compile(r"(?<!\d)20\d\d[-_. 年]?\d\d?[-_. 月]?\d\d?(?P<clock>[-_ T]\d\d\.?\d\d)?")
_NAMELESS = re.compile(r"(?:speaker|participant|guest|unknown|話者|発言者|スピーカー|参加者)|.?\d*$", re.IGNORECASE)


class Held(NamedTuple):
    """A calendar entry or a hold. `part` is empty unless it is with a customer."""

    id: str
    title: str
    start: datetime
    end: datetime
    people: tuple[Address, ...]
    part: Part | None


Calendar = Callable[[datetime, datetime], list[Held]]  # the meetings that began in that time


def matched(
    minutes: Minutes, placement: Placement, calendar: Calendar, directory: Directory, now: datetime, *, at: datetime
) -> Placement:
    """The placement, tied to the one meeting that fits. As it was if none does, or several.

    `at` is the earlier of their date and their arrival. What was written before a meeting is its agenda.
    """
    if placement.internal or minutes.jotted or len({part.company for part in placement.parts}) > 1:
        return placement
    if not placement.parts and is_called_internal(f"{minutes.title}\n{minutes.file_name}"):
        return placement
    me = directory.me
    day = me.day_of(minutes.date)
    if is_dated(minutes, day, zone=me.timezone):
        first, last = day, min(now, datetime.combine(day, time.max, me.zone))
    else:
        first, last = add_workdays(day, -LATE_WORKDAYS, zone=me.timezone), min(now, minutes.date)
    meetings = calendar(datetime.combine(first, time(), me.zone), last)
    meetings = [each for each in meetings if not each.part or directory.knows(each.part.company)]
    if at.astimezone(me.zone).time() != _NO_TIME:
        meetings = [each for each in meetings if each.start - _LEEWAY <= at]
    fits = _fitting(minutes, placement, meetings, directory)
    if len(fits) != 1 or not (meeting := fits[0]).part:
        return placement
    if placement.parts or placement.suggestion:
        return tied(minutes, placement, meeting, directory)
    if names_a_company(minutes) and likeness(minutes.title, meeting.title) < _ALIKE:
        return placement
    if _names_it(minutes, meeting, directory):
        return tied(minutes, placement, meeting, directory)
    ours = invitees_in(minutes, _sides(meeting, directory))
    if not records_a_meeting(minutes) or names_other_people(minutes, ours):
        return placement
    return tied(minutes, placement, meeting, directory).model_copy(update={"by_time": True})


def tied(minutes: Minutes, placement: Placement, meeting: Held, directory: Directory) -> Placement:
    """The meeting settles the deal where the text leaves it open, and its invitees settle the speakers' sides."""
    if not meeting.part:
        return placement
    company = directory.company(meeting.part.company)
    parts = placement.parts or customers_parts(company.id, minutes.text, directory, title=minutes.title)
    if len(parts) == 1 and not parts[0].sure and meeting.part.sure:
        parts = [Part(company=company.id, deal=meeting.part.deal)]
    speakers = speakers_in(minutes, directory.me, company, directory.contacts_of(company.id))
    speakers |= invitees_in(minutes, _sides(meeting, directory))
    return placement.model_copy(
        update={"parts": tuple(parts), "suggestion": None, "speakers": speakers, "meeting": meeting.id}
    )


def is_dated(minutes: Minutes, day: date, *, zone: str) -> bool:
    """Undated minutes bear the time at which they were saved, which need not be the meeting's day."""
    head = find_dates(f"{minutes.title}\n{minutes.text[:_HEAD]}", today=day, zone=zone)
    return any(each.value == day and re.search(r"\d", each.text) for each in head) or bool(
        _STAMP.search(minutes.file_name)
    )


def _fitting(minutes: Minutes, placement: Placement, meetings: Sequence[Held], directory: Directory) -> list[Held]:
    me, at = directory.me, minutes.date
    if placement.parts:
        meetings = [each for each in meetings if any(_may_be(part, each.part) for part in placement.parts)]
    dated = is_dated(minutes, me.day_of(at), zone=me.timezone)
    if dated and _states_its_time(minutes, directory):
        during = [each for each in meetings if each.start - _LEEWAY <= at < each.end]
        meetings = timely = [each for each in during if abs(each.start - at) <= _LEEWAY] or during
    elif dated:
        timely = list(meetings)
    else:
        timely = [each for each in meetings if at <= each.end + (_JUST_AFTER if each.part else _LEEWAY)]
    named = [each for each in meetings if _names_it(minutes, each, directory)]
    if placement.parts:
        return [each for each in timely if each in named] or timely or named or list(meetings)
    timely = [each for each in timely if each in named or not _has_other_speakers(minutes, each, directory)]
    fits = [each for each in timely if each in named] or [*named, *timely]
    hinted = placement.suggestion
    return [] if hinted and any(not each.part or each.part.company != hinted for each in fits) else fits


def _may_be(said: Part, met: Part | None) -> bool:
    return met is not None and said.company == met.company and (said.deal == met.deal or not (said.sure and met.sure))


def _states_its_time(minutes: Minutes, directory: Directory) -> bool:
    me, stamp = directory.me, _STAMP.search(minutes.file_name)
    at = minutes.date.astimezone(me.zone)
    times = find_times(f"{minutes.title}\n{minutes.text[:_HEAD]}", zone=me.timezone)
    return bool(stamp and stamp["clock"]) or any(each.on(at.date(), zone=me.zone) == at for each in times)


def _names_it(minutes: Minutes, meeting: Held, directory: Directory) -> bool:
    """By its title, or by somebody from the customer."""
    if not meeting.part:
        return likeness(minutes.title, meeting.title) >= _ALIKE
    people = _sides(meeting, directory)
    if "them" not in people.values():
        contacts = directory.contacts_of(meeting.part.company)
        people |= {Address(email=each.email or "", name=each.name): "them" for each in contacts}
    titles = (minutes.title, _STAMP.sub(" ", PurePath(minutes.file_name).stem))
    is_titled = any(likeness(title, meeting.title) >= _ALIKE for title in titles)
    return is_titled or "them" in invitees_in(minutes, people).values()


def _has_other_speakers(minutes: Minutes, meeting: Held, directory: Directory) -> bool:
    """A transcript in which people are named, and none of them is the customer's, is of other talk."""
    if not meeting.part or not minutes.spoken:
        return False
    mine = invitees_in(minutes, _myself(directory))
    return any(turn.speaker not in mine and not _NAMELESS.match(turn.speaker) for turn in minutes.turns)


def _sides(meeting: Held, directory: Directory) -> dict[Address, Side]:
    sides = _myself(directory)
    if meeting.part:
        names = {email: each.name for each in directory.contacts_of(meeting.part.company) for email in each.emails}
        for person in meeting.people:
            if directory.is_ours(person.email):
                sides[person] = "us"
            elif meeting.part.company in directory.employers(person.email):
                sides[person] = sides[Address(email=person.email, name=names.get(person.email, ""))] = "them"
    return sides


def _myself(directory: Directory) -> dict[Address, Side]:
    return {Address(email=email, name=directory.me.name): "us" for email in directory.me.emails}
