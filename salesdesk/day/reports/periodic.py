"""日報 and the weekly report: by deal, the weightiest first."""

from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from itertools import chain

from salesdesk.day.preparation.quoting import brief
from salesdesk.day.reports import contacts
from salesdesk.day.reports.news import News
from salesdesk.day.reports.telling import TITLE, Telling, heading_of
from salesdesk.records.crm import Stage
from salesdesk.records.reports import Kept, Period, Quoted, SalesReport, Section, Statement

_DEALS = 12  # in one section
_OVERDUE = 3


def daily_report(period: Period) -> SalesReport:
    """The same facts give the same text. 所感 is left for the person."""
    say = Telling(period.me, around=period.first, is_one_day=True)
    sheet = _Sheet(period, say)
    plans = "tomorrow" if period.until - period.last == timedelta(days=1) else "next_day"
    sections = (
        sheet.section("activities", News.activities, also=sheet.without_a_deal(ahead=False)),
        sheet.section("progress", News.progress, with_standing=True),
        sheet.troubles(lambda news: chain(news.troubles(), news.late())),
        sheet.section(plans, News.plans, also=sheet.without_a_deal(ahead=True)),
        Section(name="thoughts", title=say("section.thoughts")),
    )
    byline = say("byline.daily", day=say.words.day(period.first), name=brief(period.me.name))
    title = say("title.daily", day=period.first.isoformat())
    return SalesReport(kind="daily", title=title, byline=byline, sections=_said_once(sections))


def weekly_report(period: Period) -> SalesReport:
    say = Telling(period.me, around=period.first)
    sheet = _Sheet(period, say)
    figures = tuple(sheet.figures())
    sections = (
        *([Section(name="figures", title=say("section.figures"), statements=figures)] if figures else []),
        sheet.section("closed", News.closed),
        sheet.section("pipeline", News.moved, with_standing=True),
        sheet.section("meetings", News.meetings, also=sheet.without_a_deal(ahead=False)),
        sheet.section("promises", lambda news: chain(news.late(), news.kept())),
        sheet.troubles(News.troubles),
        sheet.section("next_week", News.plans, also=sheet.without_a_deal(ahead=True)),
        Section(name="thoughts", title=say("section.thoughts")),
    )
    days = {"first": say.wording.day(period.first), "last": say.wording.day(period.last)}
    byline = say("byline.weekly", name=brief(period.me.name), **days)
    title = say("title.weekly", day=period.first.isoformat())
    return SalesReport(kind="weekly", title=title, byline=byline, sections=_said_once(sections))


class _Sheet:
    def __init__(self, period: Period, say: Telling) -> None:
        self._period = period
        self._say = say
        self._news = sorted((News(each, period, say) for each in period.deals), key=lambda each: each.rank)

    def section(
        self,
        name: str,
        lines_of: Callable[[News], Iterable[Statement]],
        *,
        with_standing: bool = False,
        also: Iterable[Statement] = (),
    ) -> Section:
        say, statements = self._say, []
        told = [(news, lines) for news in self._news if (lines := list(lines_of(news)))]
        for news, lines in told[:_DEALS]:
            heading = news.course.heading(with_standing=with_standing)
            beneath = (line.model_copy(update={"depth": line.depth + 1}) for line in lines)
            statements += [each.model_copy(update={"deal": news.deal.id}) for each in (heading, *beneath)]
        statements += also
        if rest := told[_DEALS:]:
            statements.append(say.line("more_deals", (lines[0].evidence[0] for _, lines in rest), count=len(rest)))
        title = say(f"section.{name}", day=say.wording.short_day(self._period.until))
        lacking = "" if statements else say(f"lacking.{name}")
        return Section(name=name, title=title, statements=tuple(statements), lacking=lacking)

    def troubles(self, lines_of: Callable[[News], Iterable[Statement]]) -> Section:
        """Many deals past their close date share one line, lest they bury the rest."""
        overdue = [(news, line) for news in self._news for line in news.overdue()]
        if len(overdue) <= _OVERDUE:
            return self.section("troubles", lambda news: chain(lines_of(news), news.overdue()))
        say, evidence = self._say, (ground for _, line in overdue for ground in line.evidence)
        total = say.worth(news.deal for news, _ in overdue)
        names = say.wording.series([news.course.heading(with_standing=False).text for news, _ in overdue[:_OVERDUE]])
        line = say.line("many_overdue", evidence, count=len(overdue), total=total, names=names)
        return self.section("troubles", lines_of, also=[line])

    def without_a_deal(self, *, ahead: bool) -> Iterator[Statement]:
        period = self._period
        for meeting, source, company in period.meetings:
            is_ahead = self._say.day_of(meeting.start) > period.last
            if company and not meeting.deal and is_ahead == ahead:
                yield Statement(text=brief(company.name, TITLE), evidence=(Kept(id=company.id, name=company.name),))
                is_still_to_come = not ahead and meeting.end > period.now
                line = contacts.planned(meeting, [heading_of(source)], self._say, marked=is_still_to_come)
                yield line.model_copy(update={"depth": 1})

    def figures(self) -> Iterator[Statement]:
        say, period = self._say, self._period
        for stage in (Stage.WON, Stage.LOST):
            if closed := [news for news in self._news if news.closing and news.deal.stage is stage]:
                evidence = (ground for news in closed for line in news.closed() for ground in line.evidence)
                total = say.worth(news.deal for news in closed)
                yield say.line(f"figures.{stage}", evidence, count=len(closed), total=total)
        met = {talk.lines[0].evidence[0] for news in self._news for talk in news.talks if talk.is_meeting}
        for meeting, source, _ in period.meetings:
            if not meeting.deal and meeting.end <= period.now and say.day_of(meeting.end) <= period.last:
                met.add(heading_of(source))
        if met:
            yield say.line("figures.meetings", sorted(met, key=str), count=len(met))
        if mails := {mail.id: mail for news in self._news for mail in news.mails}.values():
            sent = sum(map(contacts.is_sent, mails))
            yield say.line("figures.mails", map(heading_of, mails), sent=sent, received=len(mails) - sent)
        if (deals := period.open_deals) and period.now.date() <= period.last:  # it is known only as it stands
            total = say.worth(deals)
            unpriced = sum(not each.amount for each in deals)
            key = "figures.open_unpriced" if 0 < unpriced < len(deals) else "figures.open"
            records = (Kept(id=each.id, name=each.name) for each in deals)
            yield say.line(key, records, count=len(deals), total=total, unpriced=unpriced)


def _said_once(sections: tuple[Section, ...]) -> tuple[Section, ...]:
    """A remark beneath a meeting or a mail goes if another line of the report rests on it."""
    used = {
        ground for section in sections for each in section.statements if each.depth == 1 for ground in each.evidence
    }

    def is_repeated(line: Statement) -> bool:
        return line.depth > 1 and isinstance(line.evidence[0], Quoted) and line.evidence[0] in used

    return tuple(
        each.model_copy(update={"statements": tuple(line for line in each.statements if not is_repeated(line))})
        for each in sections
    )
