"""The meetings of today and the next working day, and their check-ins."""

from collections.abc import Iterator
from datetime import timedelta

from salesdesk.desk.briefing.day import Day
from salesdesk.desk.items import Action, Item
from salesdesk.desk.meetings import MeetingDesk
from salesdesk.memory.meetings import is_with_outsiders, meetings_between
from salesdesk.records.crm import Hold
from salesdesk.records.meetings import Meeting
from salesdesk.records.proposals import Place


def check_ins(day: Day) -> Iterator[Item]:
    for card in MeetingDesk(day.context).check_ins():
        deal, due = card.check_in.meeting.deal, day.date_of(card.check_in.deadline)
        yield day.item("check_in", card.title, card.point, deal, subject=card.id, due=due, check_in=card)


def meetings(day: Day) -> list[Item]:
    """Today's, and those with customers up to the next working day. Soonest first, and then those that are over."""
    start, end = day.midnight(day.today), day.midnight(day.workday(1) + timedelta(days=1))
    found = sorted(meetings_between(day.store, start, end), key=lambda meeting: meeting.end <= day.now)
    lines = ((meeting, day.store.records.get(Hold, meeting.id)) for meeting in found)
    return [
        _line(day, each, hold) for each, hold in lines if hold or each.company or day.date_of(each.start) == day.today
    ]


def _line(day: Day, meeting: Meeting, hold: Hold | None) -> Item:
    words, deal = day.words, day.deals.get(meeting.deal) if meeting.deal else None
    note, made = day.context.recall.prep_note(meeting.id), []
    if hold:
        reason = words("today.on_calendar" if hold.has_guests else "hold.today")
        made = [change for change in day.store.changes.in_force(Place.of(hold)) if change.evidence]
    elif deal and deal.next_step:
        reason = words("today.next_step", step=deal.next_step)
    else:
        reason = meeting.location or words("today.on_calendar")
    action: Action = "deal" if deal else "source"
    if meeting.end > day.now and (meeting.company or is_with_outsiders(meeting, day.context.intake.directory)):
        action = "prepare" if deal and not note else "card"
    due = day.date_of(meeting.start) if meeting.end > day.now else None
    return day.item(
        "hold" if hold else "meeting",
        meeting.title or words("today.untitled"),
        reason,
        deal.id if deal else None,
        subject=meeting.id,
        detail=_when(day, meeting),
        cards=tuple(map(day.cards.of, made[-1:])),
        due=due,
        is_imminent=due == day.today,
        path=note.path if note else "",
        own_action=action,
    )


def _when(day: Day, meeting: Meeting) -> str:
    start = meeting.start.astimezone(day.now.tzinfo)
    if meeting.all_day:
        return day.words("today.all_day", day=day.named(start.date()))
    return day.words.time(start) if start.date() == day.today else day.context.when(start)
