"""Meetings, notes and mail with a customer, each with what came of it."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from salesdesk.day.preparation.attendees import weight_of
from salesdesk.day.preparation.news import worth_telling
from salesdesk.day.preparation.outcomes import outcomes_of
from salesdesk.day.preparation.quoting import brief
from salesdesk.day.preparation.remarks import Remark, is_jot
from salesdesk.day.preparation.standing import Standing, is_scheduling
from salesdesk.day.reports.telling import TITLE, Telling, heading_of
from salesdesk.formats.subjects import without_marks
from salesdesk.grammar.dates import find_dates
from salesdesk.reading.parties import is_ours
from salesdesk.records.crm import Address
from salesdesk.records.files import Event, Mail, Minutes
from salesdesk.records.meetings import Meeting
from salesdesk.records.reports import Ground, Quoted, Statement
from salesdesk.records.sources import Source

_NOTED_WITHIN = timedelta(days=1)
_OUTCOMES, _PEOPLE, _THREADS, _NOTE = 3, 3, 4, 240


class Talk(NamedTuple):
    at: datetime
    lines: list[Statement]  # the meeting or the note, and beneath it what came of it
    is_meeting: bool = True


def talks(standing: Standing, say: Telling) -> list[Talk]:
    """Oldest first. Minutes go with that day's calendar entry, so that one meeting is told once."""
    sources = [each for each in reversed(standing.sources) if is_jot(each) or not _is_internal(each)]
    events = [each for each in sources if isinstance(each.content, Event)]
    minutes = {
        (each.origin or each.id, say.day_of(each.at)): each  # of a file that was saved again, the last
        for each in sorted(sources, key=lambda each: each.at)
        if isinstance(each.content, Minutes) and not is_jot(each)
    }
    found = [_jotted(each, say) for each in sources if is_jot(each) and each.content.text.strip()]
    for record in minutes.values():
        that_day = (each for each in events if say.day_of(each.at) == say.day_of(record.at))
        if event := min(that_day, key=lambda each: abs(each.at - record.at), default=None):
            events.remove(event)
        lines = [_met(event, record, standing, say), *_outcomes(record, standing, say)]
        found.append(Talk((event or record).at, lines))
    found += [Talk(each.at, [_met(each, None, standing, say)]) for each in events]
    return sorted(found, key=lambda each: each.at)


def planned(meeting: Meeting, evidence: Sequence[Ground], say: Telling, *, marked: bool = False) -> Statement:
    """It is `marked` as still ahead where it stands among meetings that have been held."""
    key = "held" if meeting.id != meeting.source else "ahead" if marked else "meeting"
    when, title = say.moment(meeting.start, all_day=meeting.all_day), _title(meeting.title, say)
    return say.line(key, evidence, when=when, title=title)


def mails(standing: Standing) -> list[Source]:
    """Oldest first: the person's own to the customer, and the customer's. Invitations are told as meetings."""
    return [
        each
        for each in reversed(standing.sources)
        if isinstance(each.content, Mail) and not each.content.invitation and not _is_internal(each)
        if each.placement and each.placement.author != "colleague"
    ]


def is_sent(mail: Source) -> bool:
    return mail.placement is not None and mail.placement.author == "us"


def subject_of(mail: Source, say: Telling) -> str:
    return brief(without_marks(mail.content.title), TITLE) or say("no_subject")


def threads(standing: Standing, say: Telling) -> Iterator[Statement]:
    """One line for each subject, with the weightiest thing that they wrote in it."""
    by_subject: dict[str, list[Source]] = {}
    for mail in mails(standing):
        by_subject.setdefault(subject_of(mail, say), []).append(mail)
    for subject, thread in list(by_subject.items())[:_THREADS]:
        way = "sent" if all(map(is_sent, thread)) else "both" if any(map(is_sent, thread)) else "received"
        people = _names([person for mail in thread for person in _counterparts(mail)], standing, say)
        yield say.line(f"mail.{way}", map(heading_of, thread), subject=subject, people=people or say("them"))
        theirs = [each for each in worth_telling(standing) if each.voice == "them" and each.source in thread]
        if telling := max(theirs, key=lambda each: (each.at, weight_of(each)), default=None):
            yield say.remark("said", telling, depth=1, named=False)
    if rest := [mail for thread in list(by_subject.values())[_THREADS:] for mail in thread]:
        yield say.line("mail.more", map(heading_of, rest), count=len(rest))


def _met(event: Source | None, record: Source | None, standing: Standing, say: Telling) -> Statement:
    sources = [each for each in (event, record) if each]
    entry, day = sources[0].content, say.day_of(sources[0].at)
    if isinstance(entry, Event):
        when, names = say.moment(entry.start, all_day=entry.all_day), _names(entry.people, standing, say)
    else:
        when, names = say.day(sources[0].at), ""  # minutes often state no time
    names = names or _names(_speakers(record), standing, say)
    dates = find_dates(entry.title[:TITLE], today=day, zone=say.me.timezone)
    title = entry.title[next((each.end for each in dates if each.start == 0 and each.value == day), 0) :].lstrip(" :_")
    notes = (each for each in standing.sources if is_jot(each) and each.at >= sources[0].at)
    is_recorded = record or any(say.day_of(each.at) - day <= _NOTED_WITHIN for each in notes)
    details = say.wording.series([say("with", people=names) if names else "", "" if is_recorded else say("no_minutes")])
    text = say("met" if details else "meeting", when=when, title=_title(title, say), details=details).lstrip(" :")
    return Statement(text=text, evidence=tuple(map(heading_of, sources)))


def _speakers(record: Source | None) -> list[Address]:
    """Of the customer's side. A placement lists each under every name that they may go by, so the fullest is taken."""
    sides = record.placement.speakers if record and record.placement else {}
    names = {name.removesuffix("様").removesuffix("さん") for name, side in sides.items() if side == "them"}
    return [Address(email="", name=name) for name in sorted(names) if sum(name in each for each in names) == 1]


def _outcomes(record: Source, standing: Standing, say: Telling) -> Iterator[Statement]:
    remarks = [each for each in standing.remarks if each.source.id == record.id]
    found: list[Remark] = []
    told = [("unsettled" if kind == "open" else "decided", each) for kind, each in outcomes_of(remarks)]
    told += [("said", each) for each in sorted(filter(weight_of, remarks), key=weight_of, reverse=True)]
    for key, remark in told:
        is_news = not (standing.is_a_task(remark) or is_scheduling(remark)) and (key != "said" or remark.is_about_them)
        if is_news and len(found) < _OUTCOMES and remark not in found:
            found.append(remark)
            yield say.remark(key, remark, depth=1, dated=False)


def _jotted(note: Source, say: Telling) -> Talk:
    text = note.content.text.strip()
    evidence = Quoted(source=note.id, quote=text, speaker=say.me.name, at=note.at)
    line = say.line("jotted", [evidence], when=say.moment(note.at), text=brief(text, _NOTE))
    return Talk(note.at, [line], is_meeting=False)


def _counterparts(mail: Source) -> Sequence[Address]:
    assert isinstance(mail.content, Mail)
    return mail.content.to if is_sent(mail) else [mail.content.sender]


def _names(people: Sequence[Address], standing: Standing, say: Telling) -> str:
    known = {email: each.name for each in standing.background.contacts for email in each.emails}
    theirs = (each for each in people if not (each.email and is_ours(each.email, say.me)))
    names = dict.fromkeys(brief(known.get(each.email) or each.name or each.email, 40) for each in theirs)
    return say.wording.series([say.customer(name) for name in names if name][:_PEOPLE])


def _title(title: str, say: Telling) -> str:
    return brief(title, TITLE) or say.wording("untitled")


def _is_internal(source: Source) -> bool:
    return source.placement is None or source.placement.internal
