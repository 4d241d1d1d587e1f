"""Today: what needs the person, their meetings, what was done for them, and what is slipping."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import chain
from typing import Literal, get_args

from salesdesk.desk.alerts import alerts
from salesdesk.desk.away import mailed_lines
from salesdesk.desk.briefing.day import Day
from salesdesk.desk.briefing.done import done
from salesdesk.desk.briefing.meetings import check_ins, meetings
from salesdesk.desk.briefing.needs import drafts, offers, promises, questions, replies_owed, unplaced
from salesdesk.desk.briefing.notices import Notice, Notices
from salesdesk.desk.briefing.pipeline import Pipeline, pipeline
from salesdesk.desk.briefing.slipping import slipping_deals
from salesdesk.desk.context import Context
from salesdesk.desk.debriefs import DebriefDesk
from salesdesk.desk.items import Item
from salesdesk.desk.playbook import PlaybookDesk
from salesdesk.desk.reports import ready_reports
from salesdesk.desk.routine_lines import RoutineLines
from salesdesk.desk.sharing import SharingDesk

Section = Literal["alerts", "needs_me", "meetings", "done", "slipping"]
_RANKED: tuple[Section, ...] = ("needs_me", "done", "slipping")


@dataclass(frozen=True)
class Briefing:
    date: date
    summary: str
    state: tuple[str, ...]  # up to three sentences that follow the summary
    sections: dict[Section, list[Item]]  # in the order in which they are read
    pipeline: Pipeline

    @property
    def is_empty(self) -> bool:
        """Alerts aside."""
        return not any(items for name, items in self.sections.items() if name != "alerts")


class Today:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._notices = Notices(context)

    def alerts(self) -> list[Item]:
        return list(alerts(self._context))

    def briefing(self) -> Briefing:
        (briefing,) = filter(None, self.briefing_in_steps())
        return briefing

    def briefing_at(self, moment: datetime) -> Briefing:
        """As it will be then, if nothing is stored in between."""
        recall = self._context.recall.as_of(moment)
        return Today(replace(self._context, clock=lambda: moment, recall=recall)).briefing()

    def briefing_in_steps(self) -> Iterator[Briefing | None]:
        """None after each short step, for a window to go on in between, and at last the briefing."""
        day = Day(self._context)
        sections: dict[Section, list[Item]] = {name: [] for name in get_args(Section)}
        for name, items in self._lines(day):
            sections[name] += items
            yield None
        for name in _RANKED:
            sections[name] = day.stakes.ranked(sections[name])
        sections["needs_me"] += PlaybookDesk(self._context).items()
        changes = sum(len(item.cards) for item in sections["done"])
        count = len(sections["needs_me"])
        summary = day.words("today.summary" if count else "today.summary_clear", count=count, changes=changes)
        briefing = Briefing(day.today, summary, tuple(_state(day, sections)), sections, pipeline(day))
        yield None
        yield briefing

    def _lines(self, day: Day) -> Iterator[tuple[Section, Iterable[Item]]]:
        """Those with equal stakes keep this order."""
        context, routines = self._context, RoutineLines(self._context)
        yield "alerts", self.alerts()
        yield "alerts", chain(routines.alerts(), PlaybookDesk(context).troubles(), SharingDesk(context).alerts())
        yield "needs_me", check_ins(day)
        yield "needs_me", chain(questions(day), routines.needs_me, offers(day))
        yield "needs_me", chain(DebriefDesk(context).items(), mailed_lines(context, needing_me=True))
        yield "needs_me", chain(promises(day, "us"), drafts(day))
        yield "needs_me", chain(replies_owed(day), unplaced(day), ready_reports(context))
        yield "meetings", meetings(day)
        yield "done", chain(routines.done, mailed_lines(context, needing_me=False), done(day))
        yield "slipping", chain(promises(day, "them"), slipping_deals(day))

    def notice(self) -> Notice | None:
        """The morning's briefing, or else a check-in, for a notification. Each is given once, in working hours."""
        if not self._notices.take_morning():
            return self._notices.check_in()
        self._notices.questions()  # the briefing counts them
        briefing, words = self.briefing(), self._context.words
        title = words("briefing.ready", day=words.day(briefing.date, today=briefing.date))
        troubles = (alert.title for alert in briefing.sections["alerts"][:1])
        return title, "\n".join([*troubles, briefing.summary, *briefing.state])

    def announcement(self) -> Notice | None:
        """Likewise for the questions not yet announced."""
        return self._notices.questions()

    def set_aside(self, mail: str) -> None:
        """The person says that this mail needs no reply, or has answered it another way."""
        self._context.store.settings.set("no_reply", [*self._context.store.settings.get("no_reply", [])[-499:], mail])


def _state(day: Day, sections: dict[Section, list[Item]]) -> Iterator[str]:
    words = day.words
    for first in sections["needs_me"][:1]:
        on_deal = first.deal_name and not first.check_in
        yield words(f"briefing.state.{'first_on' if on_deal else 'first'}", what=first.title, deal=first.deal_name)
    if ahead := [item for item in sections["meetings"] if item.is_imminent]:
        yield words("briefing.state.meetings", count=len(ahead), when=ahead[0].detail, title=ahead[0].title)
    promised = (item for item in (*sections["needs_me"], *sections["slipping"]) if item.kind == "task")
    late = sum(item.due is not None and item.due < day.today for item in promised)
    deals = sum(item.kind == "slipping" for item in sections["slipping"])
    counts = {"late": late, "slipping": deals}
    if said := [words(f"briefing.state.{name}", count=count) for name, count in counts.items() if count]:
        yield words("briefing.between_sentences").join(said)
