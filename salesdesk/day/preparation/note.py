"""The prep note: one page, in which every statement about the customer is a quote or the record."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from salesdesk.day.preparation import agenda, news
from salesdesk.day.preparation.attendees import Attendee, attendees_of, subjects_of
from salesdesk.day.preparation.points import point_of
from salesdesk.day.preparation.quoting import brief
from salesdesk.day.preparation.relations import parts_of
from salesdesk.day.preparation.remarks import Remark
from salesdesk.day.preparation.standing import ESSENTIALS, Standing
from salesdesk.day.preparation.wording import Wording
from salesdesk.records.meetings import Background, Meeting
from salesdesk.records.preparation import Hint, Prepared
from salesdesk.records.proposals import Kind

_PEOPLE, _QUOTED_PEOPLE, _PROMISES, _UNANSWERED, _NEWS, _INVITATION = 6, 3, 5, 2, 3, 3
_ADVICE = 480


def prep_note(background: Background, meeting: Meeting | None, hints: Sequence[Hint] = ()) -> Prepared:
    """In the person's language. The same facts give the same text, whenever it is built.

    With no meeting it prepares the next one, whenever that may be.
    """
    return _Note(Standing(background, meeting)).prepared(hints)


class _Note:
    def __init__(self, standing: Standing) -> None:
        self._standing = standing
        self._deal = standing.background.deal
        moments = [standing.meeting.start] if standing.meeting else [source.at for source in standing.sources[:1]]
        self._say = Wording(standing.background.me, around=standing.day_of(moments[0]) if moments else None)
        self._people = attendees_of(standing)
        self._quoted = {remark.text for remark in agenda.left_open(standing)}

    def prepared(self, hints: Sequence[Hint]) -> Prepared:
        standing, say = self._standing, self._say
        point, title = point_of(standing, self._people, say), self._title()
        # A sentence is quoted once, where it is of most use, so these are built in that order.
        known, owed, who = list(self._known()), list(self._owed()), list(self._who())
        sections = {
            "watch": _items([point.text] if point else []),
            "lately": _items(self._lately()),
            "decide": _items(agenda.decisions(standing, say)),
            "ask": _items(agenda.questions(standing, self._people, say)),
            "lessons": list(self._lessons(hints)),
            "who": who,
            "promises": _items(owed),
            "known": known,
        }
        rows = [f"# {title}", *self._heading()]
        for name, lines in sections.items():
            rows += ["", f"## {say(f'section.{name}')}", *lines] if lines else []
        return Prepared(title=title, text="\n".join(rows) + "\n", point=point)

    def _title(self) -> str:
        company, meeting = self._standing.background.company, self._standing.meeting
        customer = brief(company.name if company else self._deal.name, 80)
        if not meeting:
            return self._say("title_next", customer=customer)
        return self._say("title", day=self._standing.day_of(meeting.start).isoformat(), customer=customer)

    def _heading(self) -> Iterator[str]:
        say, deal, meeting = self._say, self._deal, self._standing.meeting
        if meeting:
            details = say.series([say.when(meeting), brief(meeting.location)])
            yield "- " + say("meeting", title=brief(meeting.title, 80) or say("untitled"), details=details)
            said = news.invitation_says(self._standing)[:_INVITATION]
            yield from _items((say("invitation", quote=each) for each in said), depth=1)
        else:
            yield "- " + say("no_meeting")
        details = say.series([
            say.value(Kind.STAGE, deal.stage.value, deal.currency),
            say.words.amount(deal.amount, deal.currency) if deal.amount is not None else say("no_amount"),
            say("closes", day=say.short_day(deal.close_date)) if deal.close_date else "",
        ])  # fmt: skip
        yield "- " + say("deal", name=brief(deal.name, 80), details=details)
        # One that was read from mail is a promise or the arranging of this very meeting, and both show already.
        steps = [each for each in self._standing.background.changes if each.kind is Kind.NEXT_STEP and each.automatic]
        if deal.next_step and all(each.after != deal.next_step for each in steps):
            yield "  - " + say("next_step", quote=brief(deal.next_step, 140))

    def _lately(self) -> Iterator[str]:
        standing, say = self._standing, self._say
        yield from news.own_notes(standing, say)
        yield from news.changed_fields(standing, say)
        told = list(islice(self._fresh(news.worth_telling(standing)), _NEWS))
        yield from told or islice(self._fresh(news.last_words(standing)), 2)
        if not standing.sources:
            yield say("no_history")

    def _lessons(self, hints: Sequence[Hint]) -> Iterator[str]:
        words = self._say.words
        for hint in hints:
            yield "- " + brief(hint.advice, _ADVICE)
            yield "  - " + words("hints.origin", origin=brief(hint.origin, _ADVICE))
            if hint.applies:
                yield "  - " + words("hints.applies", applies=brief(hint.applies, _ADVICE))

    def _who(self) -> Iterator[str]:
        say = self._say
        theirs = [each for each in self._people if not each.is_ours]
        shown = sorted(theirs, key=lambda each: (not each.told, not each.cares))[:_PEOPLE]
        for number, person in enumerate(each for each in theirs if each in shown):
            yield "- " + self._introduction(person)
            told = [person.told] if person.told and not person.told.is_jotted else []
            cares = person.cares[: None if number < _QUOTED_PEOPLE else 1]
            quotes = list(self._fresh(cares, named=False))
            if not quotes and not _subjects(person):  # better twice than a bare name
                quotes = [say.quote(each, named=False) for each in cares[:1]]
            yield from _items([*quotes, *self._fresh(told)], depth=1)
        if not theirs:
            yield "- " + say("who.unknown")
        if len(theirs) > len(shown):
            yield "- " + say("who.more", count=len(theirs) - len(shown))
        if ours := [brief(each.name, 40) for each in self._people if each.is_ours and each.comes]:
            yield "- " + say("who.ours", names=say.series(ours[:_PEOPLE]))

    def _introduction(self, person: Attendee) -> str:
        say, told = self._say, person.told
        about = [brief(person.title, 40)]
        about += parts_of(person.mapped, say.words, self._standing.today) if person.mapped else []
        if told:
            source = "your_note" if told.is_jotted else "them"
            about.append(say(f"who.{'coming' if person.comes else 'absent'}.{source}", day=say.short_day(told.day)))
        elif not person.is_invited:
            about.append(say("who.unconfirmed"))
        if not person.contact:
            about.append(say("who.not_in_crm" if any(person.emails) else "who.not_matched"))
        if subjects := _subjects(person):
            about.append(say("who.raised", subjects=say.words.listing([say(f"subject.{s}") for s in subjects])))
        elif not person.cares and person.comes and not told:
            about.append(say("who.new" if person.is_new and self._standing.sources else "who.nothing_said"))
        name, details = brief(person.name), say("who.separator").join(filter(None, about))
        name = name if "@" in name else name[:1].upper() + name[1:]
        return say("who.line", name=name, about=details) if details else name

    def _owed(self) -> Iterator[str]:
        standing, say = self._standing, self._say
        for task in standing.promises[:_PROMISES]:
            state = "late" if standing.is_late(task) else "due" if task.due else "undated"
            day = say.short_day(task.due) if task.due else ""
            yield say(f"promise.{task.owed_by}.{state}", title=brief(task.title, 140), day=day)
        if len(standing.promises) > _PROMISES:
            yield say("promise.more", count=len(standing.promises) - _PROMISES)
        for remark in standing.unanswered[:_UNANSWERED]:
            self._quoted.add(remark.text)
            yield say("promise.unanswered", quote=say.quote(remark))

    def _known(self) -> Iterator[str]:
        standing, say = self._standing, self._say
        for remark, topics in standing.known(*ESSENTIALS, "start", "rival").items():
            self._quoted.add(remark.text)
            yield "- " + say("known", topic=say.topics(topics).capitalize(), quote=say.quote(remark))
        if standing.unknown and not standing.stage.closed:
            yield "- " + say("unknown", topics=say.topics(standing.unknown).lower())

    def _fresh(self, remarks: Iterable[Remark], *, named: bool = True) -> Iterator[str]:
        for remark in remarks:
            if remark.text not in self._quoted:
                self._quoted.add(remark.text)
                yield self._say.quote(remark, named=named)


def _subjects(person: Attendee) -> list[str]:
    """None if what they care about most has no name here, lest a lesser thing stand for it."""
    found = [subjects_of(remark) for remark in person.cares]
    return list(dict.fromkeys(chain(*found)))[:3] if found and found[0] else []


def _items(texts: Iterable[str], *, depth: int = 0) -> list[str]:
    return [f"{'  ' * depth}- {text}" for text in texts]
