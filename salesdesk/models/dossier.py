"""All that a model is shown of a situation: this customer's record and this thread, and nobody else's words."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime

from salesdesk.grammar.dates import find_dates
from salesdesk.records.base import stable_id
from salesdesk.records.crm import Address, Deal, spell_amount
from salesdesk.records.files import Mail
from salesdesk.records.sources import Situation, Source

PART_LENGTH = 12_000  # characters of a long text in one call
_OVERLAP = 400
_AROUND = 700  # of each other message of the thread
_EARLIER, _LATER = 4, 2
_CONTACTS, _TASKS, _DEALS, _DAYS = 10, 6, 12, 12
_SIDES = {"us": "us", "colleague": "our colleague", "them": "them", "reseller": "their reseller"}


def deals_shown(situation: Situation) -> list[Deal]:
    """In the order of their numbers, from 1."""
    deals = sorted(situation.deals, key=lambda deal: (deal.id != situation.part.deal, deal.stage.closed))
    return deals[:_DEALS]


def body_of(source: Source, situation: Situation) -> str:
    """The stretches that concern this customer."""
    content, parts = source.content, source.placement.parts if source.placement else ()
    theirs = [part for part in parts if part.company == situation.company.id]
    own = [situation.part] if source.id == situation.source.id else theirs
    if any(part.start or part.end for part in own):
        return "\n…\n".join(content.text[part.start : part.end].strip() for part in own)
    if not isinstance(content, Mail):
        return content.text.strip()
    pieces = [content.text.strip()]
    if inner := content.forwarded:
        sender, day = _people([inner.sender] if inner.sender else []), _day(inner.date, situation)
        pieces.append(f"[forwarded from {sender or 'someone'}, {day}]\n{inner.text.strip()}")
    pieces += [f"[attached: {each.name}]\n{each.text.strip() or '(not readable)'}" for each in content.attachments]
    return "\n\n".join(filter(None, pieces))


def in_parts(text: str) -> Iterator[str]:
    """The whole text, cut at line ends where it can be, each part starting a little before the last one's end."""
    start = 0
    while len(text) - start > PART_LENGTH:
        end = text.rfind("\n", start + PART_LENGTH // 2, start + PART_LENGTH) + 1 or start + PART_LENGTH
        yield text[start:end]
        start = text.find("\n", end - _OVERLAP, end) + 1 or end - _OVERLAP
    yield text[start:]


def dossier(situation: Situation, text: str, *, with_later: bool = False) -> str:
    """`text` is the new message's body, or some of it."""
    source, content = situation.source, situation.source.content
    earlier = [each for each in situation.earlier if _counts(each)][-_EARLIER:] if isinstance(content, Mail) else []
    later = [each for each in situation.later if _counts(each)][:_LATER] if with_later else []
    others = {each.id: _start(body_of(each, situation)) for each in (*earlier, *later)}
    # A message cannot close a tag whose name depends on its own text.
    tag = "m" + stable_id("", text, content.title, *others.values())[-5:]

    def message(label: str, of: Source, body: str) -> str:
        return f"<{tag} {label}>\n{_heading(of, situation)}\n\n{body}\n</{tag}>"

    messages = [message("earlier", each, others[each.id]) for each in earlier]
    if isinstance(content, Mail) and content.quoted and not earlier and len(situation.placement.parts) == 1:
        messages.append(f"<{tag} quoted history>\n{_start(content.quoted)}\n</{tag}>")
    messages += [message("NEW", source, text), *(message("later", each, others[each.id]) for each in later)]
    return "\n".join(filter(None, [*_record(situation, text), *messages, _days(situation, text)]))


def with_weekday(day: date) -> str:
    """In English whatever the computer's locale, which `%a` would follow."""
    return f"{('Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun')[day.weekday()]} {day}"


def _record(situation: Situation, text: str) -> Iterator[str]:
    me, company, whole = situation.me, situation.company, situation.source.text.lower()
    yield f"Us: {me.name} <{me.emails[0]}>"
    yield f"Them: {_line(company.name)} ({', '.join(situation.domains)})"
    contacts = sorted(situation.contacts, key=lambda each: not any(email in whole for email in each.emails))
    yield "Known contacts: " + _people([Address(email=c.email or "", name=c.name) for c in contacts[:_CONTACTS]])
    for number, deal in enumerate(deals_shown(situation), 1):
        amount = spell_amount(deal.amount) if deal.amount is not None else "none"
        figures = f"amount {amount} {deal.currency}; close_date {deal.close_date or 'none'}"
        yield f"Deal {number}: {_line(deal.name)}; {deal.stage}; {figures}"
    if situation.deal and situation.deal.next_step:
        yield f"Next step: {_line(situation.deal.next_step)}"
    tasks = [task for task in situation.tasks if not task.done and task.deal == situation.part.deal]
    for task in tasks[-_TASKS:]:
        yield f"Open task: {_line(task.title)}; {task.due}; {task.owed_by}"


def _heading(source: Source, situation: Situation) -> str:
    content, placement = source.content, source.placement
    internal = "; among colleagues only" if placement and placement.internal else ""
    lines = [f"Date: {_day(source.at, situation)}{internal}"]
    if isinstance(content, Mail):
        side = _SIDES.get(placement.author if placement else "", "an outsider")
        lines.append(f"From ({side}): {_people([content.sender])}")
        if source.id == situation.source.id:
            lines += [f"{name}: {_people(each)}" for name, each in (("To", content.to), ("Cc", content.cc)) if each]
    elif placement and placement.speakers:
        names = sorted(placement.speakers)
        whole = (name for name in names if not any(name in other for other in names if other != name))
        lines.append("Speakers: " + ", ".join(f"{_line(name)} ({placement.speakers[name]})" for name in whole))
    title = f"{'Subject' if isinstance(content, Mail) else 'Minutes'}: {_line(content.title)}"
    return "\n".join([*lines, title] if source.id == situation.source.id else lines)


def _days(situation: Situation, text: str) -> str:
    """Code does the calendar: weeks, business days and holidays."""
    today = situation.me.day_of(situation.source.at)
    found = find_dates(text, today=today, zone=situation.me.timezone)
    days = {_line(each.text): each.value for each in found if each.exact and not each.ambiguous}
    resolved = [f"{words} = {day}" for words, day in days.items() if words != str(day)]
    return "Counted on our calendar, if they mean a day: " + "; ".join(resolved[-_DAYS:]) if resolved else ""


def _counts(source: Source) -> bool:
    mail, placement = source.content, source.placement
    is_genuine = isinstance(mail, Mail) and not (mail.automatic or mail.draft or mail.authentication_failed)
    return is_genuine and placement is not None and placement.author != "lookalike"


def _people(people: Sequence[Address]) -> str:
    return ", ".join(f"{_line(each.name)} <{each.email}>" if each.name else each.email for each in people)


def _day(moment: datetime | None, situation: Situation) -> str:
    return with_weekday(situation.me.day_of(moment)) if moment else "undated"


def _start(text: str) -> str:
    return text if len(text) <= _AROUND else text[:_AROUND] + "…"


def _line(text: str) -> str:
    return " ".join(text.split())[:200]
