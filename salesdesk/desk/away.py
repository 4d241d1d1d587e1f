"""Away from the desk: what came of the person's mails to themselves, and the briefing for their phone."""

from collections.abc import Iterator, Mapping, Sequence

from salesdesk.desk.asking import AskDesk
from salesdesk.desk.context import Context
from salesdesk.desk.items import Item
from salesdesk.desk.routine_lines import QUOTED, gist, last_workday_began
from salesdesk.records.asking import LONGEST_SENTENCE
from salesdesk.records.away import OwnMail
from salesdesk.records.changes import Status
from salesdesk.records.crm import Deal
from salesdesk.records.proposals import Kind
from salesdesk.tokens import shortened
from salesdesk.words import Words

_ON_THE_PHONE = ("needs_me", "meetings", "slipping")
_LINES, _WIDTH = 5, 160  # of each section there


def mailed_lines(context: Context, *, needing_me: bool) -> Iterator[Item]:
    """For mails that were read since the last working day began: those that were done, or else those that were not."""
    for own in context.store.own_mails.read_since(last_workday_began(context)):
        line = _instruction(own, context) if own.run else _answer(own, context)
        if line and line[1] == needing_me:
            yield line[0]


def _instruction(own: OwnMail, context: Context) -> tuple[Item, bool] | None:
    words, report = context.words, AskDesk(context).report(own.run or "")
    if report.state in ("working", "failed"):  # a failed run is said at the top
        return None
    applied = tuple(card for card in report.cards if card.change.status is Status.APPLIED)
    dropped = next((card.why for card in report.cards if card.change.status in (Status.SKIPPED, Status.REJECTED)), "")
    title = (not applied and dropped and words("away.today.dropped", why=dropped)) or gist(report, words)
    sentence = shortened(report.asked.text, QUOTED)
    reason = words("away.today.asked", sentence=sentence, when=context.when(own.sent))
    deal = context.store.records.get(Deal, report.asked.pointer.deal)
    id_, name = (deal.id, deal.name) if deal else (None, "")
    item = Item("mailed", title or words("asking.summary.nothing"), reason, id_, name, report.run, cards=applied)
    return item, not applied and (bool(dropped) or report.fell_short or report.state in ("question", "needs_model"))


def _answer(own: OwnMail, context: Context) -> tuple[Item, bool] | None:
    if own.outcome == "filed":
        return None
    words, check_in = context.words, context.store.check_ins.get(own.meeting or "")
    deal = context.store.records.get(Deal, check_in.meeting.deal) if check_in else None
    meeting = check_in.meeting.title if check_in else ""
    title = words(f"away.today.{own.outcome}", title=meeting, limit=f"{LONGEST_SENTENCE:,}")
    reason = words("away.today.mailed", when=context.when(own.sent))
    return Item("mailed_answer", title, reason, deal.id if deal else None, deal.name if deal else ""), not check_in


def briefing_text(sections: Mapping[str, Sequence[Item]], words: Words) -> str:
    """The first lines of each part of the briefing that looks ahead, as plain text."""
    parts = []
    for name in _ON_THE_PHONE:
        items = [each for each in sections[name] if not any(c.change.kind is Kind.REMINDER for c in each.cards)]
        lines = [_line(item, words) for item in items[:_LINES]]
        if len(items) > _LINES:
            lines.append(words("away.briefing.more", count=len(items) - _LINES))
        if lines:
            parts.append("\n".join([words(f"away.briefing.{name}"), *lines]))
    return "\n\n".join(parts) or words("away.briefing.clear")


def _line(item: Item, words: Words) -> str:
    deal = item.deal_name if item.deal_name != item.title else ""
    what = " · ".join(filter(None, [item.detail, deal, item.title]))
    return shortened(words("away.briefing.line", what=what, why=item.reason), _WIDTH)
