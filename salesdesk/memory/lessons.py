"""Lessons for whoever writes to a customer: what to do, and nothing of the deal on which it was learnt."""

from datetime import datetime

from salesdesk.intake.directory import Directory
from salesdesk.playbook.fitting import fitting
from salesdesk.playbook.particulars import without_particulars
from salesdesk.records.lessons import Lesson
from salesdesk.records.meetings import Background
from salesdesk.records.sources import Situation
from salesdesk.tokens import fold


def nameless(text: str, lesson: Lesson, directory: Directory) -> str:
    """A text of that lesson, with gaps for amounts, days, its deal, and any customer or contact that is known."""
    deal = lesson.origin.deal_name
    finders = (directory.companies_in, directory.people_in, directory.deals_in)
    named = [each for finder in finders for each in finder(f"{text}\n{deal}")]
    people = [contact.name for each in named for contact in directory.contacts_of(each.company)]
    names = [deal, *(each.form for each in named), *(part for name in people for part in name.split() if len(part) > 1)]
    # Names are known folded, while a title or a month is told by its capital.
    return without_particulars(fold(without_particulars(text)), map(fold, names))


def advice_for_reply(situation: Situation, lessons: list[Lesson], directory: Directory, *, now: datetime) -> list[str]:
    deal = situation.deal
    if not deal or not lessons:
        return []
    background = Background(
        me=situation.me,
        now=now,
        deal=deal,
        company=situation.company,
        contacts=situation.contacts,
        sources=(situation.source,),
        lessons=tuple(lessons),
    )
    return [nameless(each.advice, each, directory) for each in fitting(background, "mail")]
