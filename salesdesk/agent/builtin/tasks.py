"""Orders to add a task, or to complete one."""

from datetime import date

from salesdesk.agent.builtin.clauses import Clause, clauses_of, unquoted, whole
from salesdesk.agent.builtin.subjects import contacts_on, deal_of, unnamed
from salesdesk.agent.builtin.topics import topic_of
from salesdesk.agent.errand import Errand
from salesdesk.agent.plans import Unclear
from salesdesk.grammar.dates import find_dates
from salesdesk.grammar.patterns import pattern
from salesdesk.records.asking import AddTask, CompleteTask, Plan
from salesdesk.records.base import Side
from salesdesk.records.crm import Deal
from salesdesk.tokens import fold

_TASK = r"(?:task|to[- ]?do|reminder|action item|follow[- ]up task)"
_JAPANESE_TASK = r"(?:タスク|to ?do|やること|宿題|リマインダー?)(?:リスト)?"
_ADDS = (
    r"(?:(?:追加|登録|作成|設定|セット)(?:して|しといて|する|で)?|(?:入れ|いれ|作っ|足し|立て|積ん|し)(?:て|で|といて))"
)
_FRAMES = [
    pattern(form)
    for form in (
        r"(?:(?:add|create|make|set(?: up)?|log|put in|open|give me) (?:me )?(?:an? |another )?(?:new )?"
        rf"|new ){_TASK}\b[:,]? *(?P<title>.*)",
        rf"(?:{_TASK}|action)(?::| -|(?<=do) |(?= for )) *(?P<title>.+)",
        rf"(?:add|put) (?P<title>.+?) (?:as an? {_TASK}|(?:to|on) (?:my|the) (?:{_TASK}s?(?: list)?|list))(?P<more>.*)",
        r"(?:remind me(?! (?:wh\w+|how|of)\b)|(?:don't|do not) (?:let me )?forget|remember(?= to)"
        r"|(?:i|we) (?:need|have|must remember)(?= to (?!know|see wh|find out wh))|i must|i've got(?= to)"
        r"|need(?= to)) (?P<title>.+)",
        rf"{_JAPANESE_TASK}[をに]?(?:{_ADDS}[:、 ]*|[: ]+)(?P<title>.*)",
        rf"(?P<title>.*?{_JAPANESE_TASK}(?:に|として)、?.{{2,}}?)、?[をと]?{_ADDS}",
        rf"(?P<title>.+?)、?(?:という|っていう|って|[をのと])?、?{_JAPANESE_TASK}(?:[をにも]|として|化)?(?:{_ADDS})?",
        r"(?P<title>.+?)(?:の?を|ように?|って|と)?(?:リマインド(?:して|しといて)?|忘れない(?:ように(?:して)?|で)"
        r"|思い出させて)",
        r"(?P<title>(?:follow up|chase|call|phone|ring|ping|visit|check in|book|schedule)\b(?! (?:with|notes?)\b.*:).+"
        r"(?P<if_dated>))",
        r"(?P<title>.+?)(?:しなきゃ|しないと|しなくちゃ)(?:いけない)?",
    )
]
_BEFORE_DUE = pattern(
    r"(?:,? ?\b(?:due(?: on| by)?|by|on|before|for|until|no later than) (?:the )?"
    r"|、?(?:期限|期日|締め?切り?)[は:]? ?)?$"
)
_AFTER_DUE = pattern(r"(?:までに?|中に?|期限で|に|の(?=タスク))?[、,]?")
_DUE_APART = pattern(r"(?:it's |it is )?due\b|(?:the )?deadline(?: is|:)|(?:期限|期日|締め?切り?)[は:]")
_OWNER = pattern(
    r"^ *(?:for (?P<english>\S+(?: \S+)??)(?: to\b|:)"
    r"|(?:that )?(?P<subject>\S+(?: \S+)??) (?:to|will|owes? us|needs? to|has to)\b"
    rf"|(?P<japanese>[^、 をに]+?)(?:側)?(?:が|の(?:{_JAPANESE_TASK})(?:に|として)?|から(?=.*(?:もら|いただ|受領))))"
)
_THEM = pattern(r"them|they|(?:the )?(?:customer|client)|先方|相手|お客(?:様|さま|さん)|顧客|客先")
_US = pattern(r"me|us|i|we|myself|私|自分|弊社|当社|自社|こちら")
_LOOSE_ENDS = pattern(
    rf"^(?:[\s,、:]|(?:to|that|about|for|on)\b|{_JAPANESE_TASK}(?:に|として)|[のにを](?![ぁ-ん]))+"
    r"|(?:[\s,、:]|こと|ので|の?を|の)+$"
)
_DONE = [
    pattern(form)
    for form in (
        r"(?:mark|set|tick|check|cross) (?P<title>.*?) ?(?:(?:as |to )?(?:done|complete|completed|finished)|off)",
        r"(?:complete|finish|tick off|check off|cross off|done with|done:|close(?=.*\btask)) (?P<title>.+)",
        r"(?P<title>.*?)(?:[をは]、?)?(?:(?:完了|対応済み?|済み?)(?:扱い)?[にと](?:して|しといて|する|変更)?"
        r"|(?:完了|クローズ)(?:して|しといて)|消し込んで)",
        r"(?P<title>.*(?:タスク|宿題|to ?do).*?)(?:完了|終わ|済|でき)[ぁ-ん]*",
        r"(?P<title>.*\b(?:task|to-?do)\b.*?) (?:is )?(?:done|complete|completed|finished)",
    )
]
_IS_DONE = pattern(
    r"(?P<title>.+?)(?: (?:is|are) (?:done|finished|complete)"
    r"|[はが、]?(?:完了|対応済み|終わった|終わりました)(?:です|した|しました)?)"
)
_NO_SUBJECT = pattern(r"\b(?:task|to-?do|done|finished|sent)\b|タスク|宿題|完了|終わ|(?:送付|対応|提出|実施)?済")


def frames_a_task(clause: Clause) -> bool:
    """It opens as a task, so that a question or a condition after that belongs to the title."""
    return bool(clause.reads_as([*_FRAMES[:2], *_FRAMES[3:5]]))


async def add_task(errand: Errand, clause: Clause) -> Plan | None:
    if not (found := clause.reads_as(_FRAMES)):
        return None
    more = found.groupdict().get("more")
    due, rest = _due(errand, whole(clause.words(found, "title") + (clause.words(found, "more") if more else "")))
    if "if_dated" in found.groupdict() and not due:
        return None
    deal, due = deal_of(errand), due or _due_apart(errand)
    owed_by, rest = _owner(errand, deal, rest)
    title = unquoted(" ".join(_LOOSE_ENDS.sub("", rest.text).split()))
    title = errand.selected if fold(title) in ("", "this", "it", "これ", "ここ") else title
    if not title:
        raise Unclear("understanding.which_title")
    return Plan(intents=(AddTask(deal=deal.id, title=title[0].upper() + title[1:], due=due, owed_by=owed_by),))


async def complete_task(errand: Errand, clause: Clause, news: Clause | None = None) -> Plan | None:
    """ "The survey is done" completes a task only if one of that name is open; otherwise it is news."""
    ordered = clause.reads_as(_DONE)
    if not (found := ordered or _IS_DONE.fullmatch(clause.plain)):
        return None
    recall, named = errand.recall, unnamed(clause.part(*found.span("title")), errand).text
    open_ = [task for task in recall.tasks(deal_of(errand).id if errand.deal else None) if not task.done]
    topics = (topic_of(_NO_SUBJECT.sub(" ", fold(each))) for each in (named, news.text if news else "", errand.pointed))
    if topic := next((each for each in topics if each.terms), None):
        best = max((topic.fit(task.title) for task in open_), default=0)
        fitting = [task for task in open_ if best > 0.6 and topic.fit(task.title) == best]
    else:
        pointed = recall.change(errand.pointer.change)
        fitting = [task for task in open_ if pointed and task.id == pointed.place.id] or open_
    if len(fitting) == 1 and (topic or errand.deal):
        return Plan(intents=(CompleteTask(task=fitting[0].id),))
    if not ordered:
        return None
    if not (titles := [task.title for task in fitting or open_][:5]):
        return Plan(answer=recall.words("understanding.no_tasks"))
    lines = [recall.words("understanding.which_task"), *(f"- {title}" for title in titles)]
    return Plan(answer="\n".join(lines), ending="question")


def _due(errand: Errand, title: Clause) -> tuple[date | None, Clause]:
    """Of several days, the one that is marked as a deadline: "send the agenda for 3 May by Friday"."""
    recall = errand.recall
    days = find_dates(title.text, today=recall.now.date(), zone=recall.me.timezone)
    if not (days := [day for day in days if day.value >= recall.now.date()]):
        return None, title
    marked = [
        day
        for day in days
        if title.plain.endswith(("by ", "due ", "期限は"), 0, day.start) or title.plain.startswith("まで", day.end)
    ]
    day = (marked or days)[0]
    if day.ambiguous:
        raise Unclear("understanding.which_day", date=day.text)
    before, after = _BEFORE_DUE.search(title.plain[: day.start]), _AFTER_DUE.match(title.plain, day.end)
    if not day.exact or title.plain.startswith(("の", "'s"), day.end):
        return day.value, title
    start, end = before.start() if before else day.start, after.end() if after else day.end
    return day.value, whole(title.text[:start] + title.text[end:])


def gives_a_due_day(clause: Clause) -> bool:
    """ "It is due on Friday" belongs to the task beside it."""
    return bool(_DUE_APART.match(clause.plain))


def _due_apart(errand: Errand) -> date | None:
    return next((_due(errand, clause)[0] for clause in clauses_of(errand.text) if gives_a_due_day(clause)), None)


def _owner(errand: Errand, deal: Deal, title: Clause) -> tuple[Side, Clause]:
    if not (found := _OWNER.match(title.plain)):
        return "us", title
    who = found[found.lastgroup or 0]
    names = [
        part for contact in contacts_on(deal, errand.recall) for part in fold(contact.name).split() if len(part) > 1
    ]
    is_named = any(who.startswith(name) for name in names) or bool(errand.recall.directory.companies_in(who))
    if _THEM.fullmatch(who) or is_named:
        return "them", title.part(found.end())
    return "us", title.part(found.end()) if _US.fullmatch(who) else title
