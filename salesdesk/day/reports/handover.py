"""The handover note: all that a colleague needs to take a deal over."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime

from salesdesk.day.preparation.attendees import Attendee, attendees_of
from salesdesk.day.preparation.quoting import brief
from salesdesk.day.preparation.relations import grouped, sentence
from salesdesk.day.preparation.remarks import Remark, parts_on
from salesdesk.day.preparation.standing import ESSENTIALS, Standing
from salesdesk.day.preparation.wording import FIELDS
from salesdesk.day.reports import contacts
from salesdesk.day.reports.course import Course
from salesdesk.day.reports.telling import QUOTE, Telling, heading_of, quoted
from salesdesk.records.base import SourceId
from salesdesk.records.crm import Address
from salesdesk.records.files import Mail
from salesdesk.records.meetings import Background, Meeting
from salesdesk.records.proposals import Kind
from salesdesk.records.reports import Ground, Kept, Quoted, SalesReport, Section, Statement

_HANDED_OVER = ("document", "minutes")
_STEPS, _PEOPLE, _DOCUMENTS, _KEPT, _MEETINGS, _FACTS = 10, 8, 8, 3, 2, 12


def handover_note(background: Background) -> SalesReport:
    """What nobody has said is given as unknown."""
    return _Handover(background).note()


class _Handover:
    def __init__(self, background: Background) -> None:
        self._background = background
        self._today = background.now.date()
        self._say = Telling(background.me, around=self._today)
        self._course = Course(background, self._say, last=date.max)
        self._standing = Standing(background, _with_everyone(background))
        self._quoted: set[Ground] = set()

    def note(self) -> SalesReport:
        say, background = self._say, self._background
        # A sentence is quoted once, where it is of most use, so these are built in that order.
        watch, known, people = list(self._watch()), list(self._known()), list(self._people())
        unknown = [] if background.deal.stage.closed else self._standing.unknown
        lacking = say("lacking.topics", topics=say.wording.topics(unknown).lower()) if unknown else ""
        sections = (
            self._section("standing", self._stands()),
            *([self._section("watch", watch)] if watch else []),
            self._section("next_meeting", self._meetings()),
            self._section("owed", self._promises()),
            self._section("people", [*people, *self._relations()]),
            self._section("story", self._story()),
            *([self._section("known", known)] if known else []),
            *([Section(name="unknown", title=say("section.unknown"), lacking=lacking)] if lacking else []),
            self._section("documents", self._documents()),
            Section(name="advice", title=say("section.advice")),
        )
        title = say("title.handover", deal=self._course.heading(with_standing=False).text)
        byline = say("byline.handover", day=say.words.day(self._today), name=brief(background.me.name))
        return SalesReport(kind="handover", title=title, byline=byline, sections=sections)

    def _section(self, name: str, lines: Iterable[Statement]) -> Section:
        statements = tuple(each.model_copy(update={"deal": self._background.deal.id}) for each in lines)
        lacking = "" if statements else self._say(f"lacking.{name}")
        return Section(name=name, title=self._say(f"section.{name}"), statements=statements, lacking=lacking)

    def _stands(self) -> Iterator[Statement]:
        say, deal = self._say, self._background.deal
        values = deal.model_dump(mode="json")
        for kind in sorted(FIELDS, key=lambda each: each is not Kind.STAGE):
            value = say.wording.value(kind, values[kind.value], deal.currency)
            yield say.line("set", self._course.grounds(kind), field=say.wording.field(kind), after=value)
        if deal.next_step and all(task.title != deal.next_step for task in self._background.tasks):
            yield say.line("next_step", self._course.grounds(Kind.NEXT_STEP), quote=brief(deal.next_step, QUOTE))

    def _watch(self) -> Iterator[Statement]:
        standing = self._standing
        for question in self._course.questions(with_history=True):
            self._quoted.update(question.evidence)
            yield question
        if not standing.stage.closed:
            for topic, remark in standing.said_of("setback", "bargain", "rival").items():
                yield from self._fresh(topic, remark)
        for remark in standing.unanswered[:2]:
            yield from self._fresh("unanswered", remark)

    def _known(self) -> Iterator[Statement]:
        for remark, topics in self._standing.known(*ESSENTIALS, "start").items():
            line = self._say.remark("known", remark, topic=self._say.wording.topics(topics).capitalize())
            self._quoted.update(line.evidence)
            yield line

    def _people(self) -> Iterator[Statement]:
        """Those who have had a part in this deal; if nobody has, the customer's contacts."""
        everyone = [each for each in attendees_of(self._standing) if not each.is_ours]
        involved = [each for each in everyone if not each.is_new or each.told or self._mail_with(each)]
        for person in sorted(involved or everyone, key=lambda each: not each.cares)[:_PEOPLE]:
            if evidence := self._grounds_for(person):
                about = self._say.wording.series([brief(person.title, 40), *(brief(e, 120) for e in person.emails[:1])])
                name = self._say.customer(brief(person.name))
                yield self._say.line("person" if about else "name", evidence, name=name, about=about)
                for remark in person.cares:
                    yield from self._fresh("cares", remark, depth=1, named=False)

    def _relations(self) -> Iterator[Statement]:
        """Who plays what part, ours too, and who has gone."""
        say = self._say
        facts = (each for each in self._background.map.facts if each.relation not in ("attended", "works_at"))
        for fact, *_ in grouped(each for each in facts if quoted(each.evidence) not in self._quoted)[:_FACTS]:
            what = sentence(fact, say.words, self._today)
            yield say.line("map.fact", [quoted(fact.evidence)], fact=what, quote=say.quote(fact.evidence))

    def _grounds_for(self, person: Attendee) -> list[Ground]:
        if person.contact:
            return [Kept(id=person.contact.id, name=person.name)]
        return self._mail_with(person) or [quoted(each.claim.evidence) for each in (person.told, *person.cares) if each]

    def _mail_with(self, person: Attendee) -> list[Ground]:
        for source in self._standing.sources:
            mail = source.content
            if isinstance(mail, Mail) and any(a.email in person.emails for a in (mail.sender, *mail.to, *mail.cc)):
                return [heading_of(source)]
        return []

    def _story(self) -> Iterator[Statement]:
        """How it began, and its latest turns."""
        say, course = self._say, self._course
        steps: list[tuple[datetime, list[Statement]]] = []
        for talk in contacts.talks(self._standing, say):
            outcomes = (line for line in talk.lines[1:] if line.evidence[0] not in self._quoted)
            steps.append((talk.at, [talk.lines[0], *outcomes]))
        for move in course.steps():
            at, told = course.moment_of(move.last), course.told(move, dated=False)
            steps.append((at, [say.line("dated", told.evidence, day=say.day(at), what=told.text)]))
        mails = contacts.mails(self._standing)
        for mail in {each.id: each for each in (*mails[:1], *mails[-1:])}.values():
            key = f"mail.{'last' if mail is mails[-1] else 'first'}_{'sent' if contacts.is_sent(mail) else 'received'}"
            subject = contacts.subject_of(mail, say)
            steps.append((mail.at, [say.line(key, [heading_of(mail)], day=say.day(mail.at), subject=subject)]))
        steps.sort(key=lambda step: step[0])
        return (line for _, lines in (*steps[:1], *steps[1:][1 - _STEPS :]) for line in lines)

    def _promises(self) -> Iterator[Statement]:
        promises = self._course.promises
        for promise in (each for each in promises if not each.kept):
            yield self._course.promised("late" if self._standing.is_late(promise.task) else "due", promise)
        for promise in [each for each in promises if each.kept and each.kept > date.min][-_KEPT:]:
            yield self._course.promised("kept", promise)

    def _meetings(self) -> Iterator[Statement]:
        for meeting in self._background.meetings[:_MEETINGS]:
            held = self._course.grounds_for_hold(meeting)
            entry = Quoted(source=meeting.source, quote=meeting.title, speaker="", at=meeting.start)
            is_quotable = meeting.id == meeting.source and meeting.title.strip()
            evidence = held or [entry if is_quotable else Kept(id=meeting.id, name=meeting.title)]
            yield contacts.planned(meeting, evidence, self._say)

    def _documents(self) -> Iterator[Statement]:
        for file in [each for each in self._background.documents if each.purpose in _HANDED_OVER][:_DOCUMENTS]:
            evidence = [Kept(id=file.id, name=file.name, path=file.path)]
            yield self._say.line("document", evidence, name=brief(file.name, QUOTE), day=self._say.day(file.at))

    def _fresh(self, key: str, remark: Remark, *, depth: int = 0, named: bool = True) -> Iterator[Statement]:
        line = self._say.remark(key, remark, depth=depth, named=named)
        if line.evidence[0] not in self._quoted:
            self._quoted.update(line.evidence)
            yield line


def _with_everyone(background: Background) -> Meeting:
    """People are introduced as for a meeting, here one of all who have written and all the customer's contacts."""
    theirs = (each for each in background.sources if each.placement and each.placement.author in ("them", "reseller"))
    mails = (each.content for each in theirs if parts_on(each, background))
    writers = (mail.sender for mail in mails if isinstance(mail, Mail))
    listed = (Address(email=each.email, name=each.name) for each in background.contacts if each.email)
    people = tuple({each.email: each for each in (*writers, *listed)}.values())
    return Meeting(id="", source=SourceId(""), title="", start=background.now, end=background.now, people=people)
