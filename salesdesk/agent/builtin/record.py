"""Plain questions that the deal's record answers."""

from collections.abc import Callable, Iterable
from datetime import date
from decimal import Decimal

from salesdesk.agent.builtin.clauses import Clause
from salesdesk.agent.builtin.subjects import contacts_on, deal_of, field_in, unnamed
from salesdesk.agent.builtin.topics import topic_of
from salesdesk.agent.errand import Errand
from salesdesk.grammar.patterns import pattern
from salesdesk.memory.recall import Recall
from salesdesk.records.asking import Citation, DealField, Plan
from salesdesk.records.changes import Change, Status
from salesdesk.records.crm import Deal
from salesdesk.records.proposals import Kind

_SUBJECTS = {
    "tasks": r"\b(?:tasks?|to-?dos?|action items?|outstanding|overdue|owe)\b"
    r"|\b(?:left|need|have) to do\b|残?タスク|宿題|to ?do|やること|やるべきこと|残件",
    "meeting": r"\b(?:next|upcoming)\b.*\b(?:meeting|call|visit|appointment|see|meet)\b"
    r"|\b(?:meet|see)\w*\b.*\bnext\b|^when\b.*\b(?:meeting|meet)\b"
    r"|(?:次|今度)回?の?(?:打ち?合わ?せ|会議|商談|訪問|ミーティング|アポ|面談)|次回?は?いつ"
    r"|(?:打ち?合わ?せ|会議|訪問|アポ)(?=.*いつ)",
    "contacts": r"\b(?:contacts?|stakeholders?)\b"
    r"|^who\b(?!.*\bthey\b).*\b(?:talk|deal|work|involved|know|speak)\w*|担当者?|連絡先|窓口|関係者",
    "amount": r"\bhow (?:much|big|large)\b|\bworth\b|いくら|規模",
    "close_date": r"^when\b.*\bclos(?:e|ing)\b|いつ.*(?:受注|クローズ|決ま)|(?:受注|クローズ).*いつ",
    "next_step": r"\bwhat(?:'s| is| comes| happens)? next\b|次.{0,2}何を?(?:す|や)",
    "overview": r"\bwhere (?:are we|do we stand|does (?:it|this) stand)\b"
    r"|\bwhat(?:'s| is) (?:the latest|new|happening|going on)\b|どうなって|状況|進捗",
}
_SUBJECT = pattern("|".join(f"(?P<{name}>{words})" for name, words in _SUBJECTS.items()))
_OF_WORDS = pattern(r"\b(?:sa(?:y|id)|mention\w*|t(?:ell|old) us|think|wrote)\b|言|話|おっしゃ|意見|反応|要望|希望")
_OF_THE_PAGE = pattern(
    r"\b(?:this|the) (?:document|doc|file|deck|proposal|quote|slide)\b|\bhere\b"
    r"|この(?:資料|文書|提案書|見積書?|スライド)"
)
_AROUND = pattern(
    r"\b(?:open|current\w*|now|right|crm|record|opportunity|list|left|remaining|pending|due|main|total|expected|moment"
    r"|scheduled)\b"
    r"|現在|現状|現時点|今|残|未完了|一覧|予定|登録|時点|上|次|誰|何時|日程"
)


async def look_up(errand: Errand, clause: Clause) -> Plan | None:
    if _OF_WORDS.search(clause.plain) or (errand.opened and _OF_THE_PAGE.search(clause.plain)):
        return None
    field, rest = field_in(unnamed(clause, errand))
    second, rest = field_in(rest)
    found = _SUBJECT.search(rest.plain)
    subject = field or (found.lastgroup if found else None)
    if not subject or topic_of(_AROUND.sub(" ", _SUBJECT.sub(" ", rest.plain))).terms:
        return None
    if errand.opened and not errand.deal:
        return None
    recall, deal = errand.recall, deal_of(errand)
    if subject in _LISTS:
        return _LISTS[subject](recall, deal)
    every: tuple[DealField, ...] = ("stage", "amount", "close_date", "next_step")
    return _of_fields(recall, deal, [each for each in every if subject in (each, "overview") or each == second])


def _of_fields(recall: Recall, deal: Deal, fields: list[DealField]) -> Plan:
    lines = [_worded(recall, deal, field, getattr(deal, field)) for field in fields]
    return Plan(answer="\n".join(lines), evidence=_evidence(recall, [in_force(recall, deal, f) for f in fields]))


def in_force(recall: Recall, deal: Deal, field: DealField) -> Change | None:
    """The change that gave the field its present value, which may be the deal's import."""
    now = deal.model_dump(mode="json")[field]
    applied = [change for change in recall.changes(deal.id) if change.status is Status.APPLIED]
    return next((c for c in reversed(by_field(applied)) if c.place.field == field and c.after == now), None)


def by_field(changes: list[Change]) -> list[Change]:
    """With the making of a deal as one change for each of its fields."""
    found: list[Change] = []
    for change in changes:
        if change.kind is Kind.DEAL and isinstance(row := change.after, dict):
            fields = (field for field in ("amount", "close_date", "stage", "next_step") if row.get(field) is not None)
            found += [change.but(place=change.place.model_copy(update={"field": f}), after=row[f]) for f in fields]
        else:
            found.append(change)
    return found


def shown(recall: Recall, change: Change) -> str:
    """What a change wrote, in a few words."""
    after, deal = change.after, recall.deal(change.deal)
    if change.place.field and deal:
        return _worded(recall, deal, change.place.field, after)
    record = after if isinstance(after, dict) else {}
    name = next((record[key] for key in ("title", "name", "subject") if record.get(key)), "…")
    return recall.words("understanding.field", field=recall.words(f"field.{change.kind}"), value=name)


def _worded(recall: Recall, deal: Deal, field: str, value: object) -> str:
    words = recall.words
    if value is None:
        value = words("understanding.unset")
    elif field == "amount":
        value = words.amount(Decimal(str(value)), deal.currency)
    elif field == "close_date":
        value = words.day(date.fromisoformat(str(value)))
    elif field == "stage":
        value = words(f"stage.{value}")
    return words("understanding.field", field=words.known(f"field.{field}") or field, value=value)


def _evidence(recall: Recall, changes: Iterable[Change | None]) -> tuple[Citation, ...]:
    quotes = (recall.cite(each.source, each.quote) for change in changes if change for each in change.evidence)
    return tuple(dict.fromkeys(filter(None, quotes)))


def _tasks(recall: Recall, deal: Deal) -> Plan:
    words = recall.words
    tasks = sorted((task for task in recall.tasks(deal.id) if not task.done), key=lambda task: task.due or date.max)
    lines = [
        words(
            "understanding.task_due" if task.due else "understanding.task",
            title=task.title,
            side=words(f"side.{task.owed_by}"),
            day=words.day(task.due, today=recall.now.date()) if task.due else "",
        )
        for task in tasks
    ]
    changes = recall.changes(deal.id)
    made = [change for task in tasks for change in changes if change.place.id == task.id]
    return Plan(answer="\n".join(lines) or words("understanding.no_tasks"), evidence=_evidence(recall, made))


def _meeting(recall: Recall, deal: Deal) -> Plan:
    words = recall.words
    if not (meetings := recall.background(deal).meetings):
        return Plan(answer=words("understanding.no_meeting"))
    start, today = meetings[0].start.astimezone(recall.me.zone), recall.now.date()
    when = words.day(start.date(), today=today) if meetings[0].all_day else words.moment(start, today=today)
    evidence = tuple(filter(None, [recall.cite(meetings[0].source, meetings[0].title)]))
    return Plan(answer=words("understanding.meeting", title=meetings[0].title, when=when), evidence=evidence)


def _contacts(recall: Recall, deal: Deal) -> Plan:
    people = contacts_on(deal, recall)
    lines = ["- " + " · ".join(filter(None, (each.name, each.title, each.email, each.phone))) for each in people]
    return Plan(answer="\n".join(lines) or recall.words("understanding.no_contacts"))


_LISTS: dict[str, Callable[[Recall, Deal], Plan]] = {"tasks": _tasks, "meeting": _meeting, "contacts": _contacts}
