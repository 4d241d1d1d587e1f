"""Questions about where something came from: which value, field, change or words they mean."""

from salesdesk.agent.builtin import origins
from salesdesk.agent.builtin.clauses import Clause
from salesdesk.agent.builtin.finding import find, passages_on
from salesdesk.agent.builtin.origins import Value
from salesdesk.agent.builtin.subjects import deal_of, field_in, spans_of, unnamed, values_in
from salesdesk.agent.builtin.topics import topic_of
from salesdesk.agent.errand import Errand
from salesdesk.agent.plans import Unclear
from salesdesk.grammar.patterns import pattern
from salesdesk.memory.recall import Recall
from salesdesk.records.asking import DealField, Plan
from salesdesk.records.values import AmountMention, DateMention, Mention

_ORIGIN = pattern(
    r"\bwhy\b|\bhow come\b|\bwhere\b.*\b(?:from|get|got)\b"
    r"|\b(?:sources?|basis|evidence|origin|provenance|proof|rationale|citation)\b|\bbased on\b"
    r"|\bback(?:s|ed|ing)? (?:\w+ )?up\b|\bjustif|\bbehind\b|\bsays who\b|^(?:explain|trace)\b"
    r"|\bhow\b.*\b(?:arrive|get|got|come up|calculat|work(?:ed)? out|reach|end up)"
    r"|\b(?:who|when)\b.*\b(?:said|says|gave|set|changed?|agreed?|decided?|told|put|entered|came up|approved?"
    r"|quoted?)\b"
    r"|^what(?:'s| is) (?:this|that)(?: figure| number| amount| date)?(?: for)?$|(?:何|なん)の(?:数字|金額|日付|値)"
    r"|(?:これ|ここ)(?:って|は)(?:何|なに)"
    r"|根拠|出典|出所|出どころ|出処|由来|ソース|エビデンス|裏付|裏づけ|経緯|理由|なぜ|何故|なんで|何で|どうして"
    r"|どこから|どっから|元ネタ|(?:何|なに)[をが](?:元|もと|基|ベース)|(?:何|なに)に基づ|どうやって"
    r"|(?:誰|だれ|いつ|どこで).*(?:言っ|決[めま]|変[えわ更]|入れ|入力|合意|出)"
)
_DOUBT = pattern(
    r"\b(?:right|correct|accurate|current|true|agreed?|supposed|should|still|confirm\w*)\b|合って|あって|正し|本当"
    r"|合意|最新|間違|でいい|[方ほ]う?がい|べき"
)
_ASKING_WORDS = pattern(
    r"\b(?:figure|number|date|value|line|sentence|change\w*|draft|task|total|set|put|arrive|back|up|decided?|entered"
    r"|source|basis|based"
    r"|evidence|origin|proof|behind|explain|trace|reason|calculated|list\w*|be)\b|数字|数値|日付|値|根拠|出典|出所"
    r"|出処|由来|ソース|エビデンス|裏付|経緯|理由|何故|変更|下書き|タスク|合計|税[込抜]|説明"
)
_THIS = pattern(r"\bth(?:is|at)\b|[こそ][のれこ]")
_OF_PEOPLE = pattern(r"\b(?:they|their|he|she|who)\b|先方|さん|お客|誰")
_MOST = 3  # values in one answer


async def trace(errand: Errand, clause: Clause) -> Plan | None:
    """The pointed document is no evidence for itself."""
    recall, pointer = errand.recall, errand.pointer
    if not (_ORIGIN.search(clause.plain) or (clause.is_question and _DOUBT.search(clause.plain))):
        return None
    field, rest = field_in(unnamed(clause, errand))
    named = _stated(rest.text, recall)
    subject = _DOUBT.sub(" ", _ASKING_WORDS.sub(" ", rest.without(*spans_of(named)).plain))
    is_selected = bool(errand.pointed or pointer.field or pointer.change or errand.draft)
    if topic_of(subject).terms:
        if not clause.is_question:
            return None
        if not named and not (is_selected and _THIS.search(subject)):
            return await _of_subject(errand, clause, _ASKING_WORDS.sub(" ", clause.plain) if field else subject)
    if not named and (change := recall.change(pointer.change)):
        return origins.told(recall, [change])
    selected = _selected(errand)
    found = [*selected, *named] if _DOUBT.search(clause.plain) else named
    if found := found or ([] if pointer.field else selected):
        if not errand.opened and not errand.draft and not errand.deal:
            deal_of(errand)
        return await origins.of_values(errand, _likeliest(found, field))
    if field := pointer.field or (None if errand.pointed else field):
        return await origins.of_field(errand, deal_of(errand), field)
    if errand.draft and not pointer.phrase and errand.deal:
        return origins.told(recall, [c for c in recall.changes(errand.deal.id) if c.place.id == errand.draft.id][:1])
    if not errand.pointed:
        raise Unclear("understanding.which_origin")
    return await origins.of_words(errand, errand.selected)


async def _of_subject(errand: Errand, clause: Clause, subject: str) -> Plan | None:
    """ "Why the travel costs?" asks about the figure under that label. Any other why is a search."""
    if not errand.opened or _OF_PEOPLE.search(clause.plain) or not _ORIGIN.search(clause.plain):
        return await find(errand, subject)
    here = [each for each in await passages_on(errand, subject) if each.source == errand.opened.file.source]
    if here and (values := _stated(here[0].text, errand.recall)):
        return await origins.of_values(errand, values[:_MOST])
    return await origins.of_words(errand, subject)


def _stated(text: str, recall: Recall) -> list[Value]:
    return [each for each in values_in(text, recall) if isinstance(each, Value)]


def _selected(errand: Errand) -> list[Value]:
    """The values that the selection touches, else those of its paragraph, else those of its row."""
    block, phrase = errand.block, errand.pointer.phrase
    found = _stated(errand.pointed, errand.recall)
    if not block:
        return found
    touched = [each for each in found if each.start < errand.start + len(phrase) and errand.start < each.end]
    return touched or found or _stated(" | ".join(cell.text for cell in errand.row_of(block)), errand.recall)


def _likeliest(found: list[Value], field: DealField | None) -> list[Value]:
    sort = {"amount": AmountMention, "close_date": DateMention}.get(field or "", Mention)
    return ([each for each in found if isinstance(each, sort)] or found)[:_MOST]
