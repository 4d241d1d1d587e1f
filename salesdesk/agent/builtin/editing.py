"""Edits at the selection for which the person gives the words: replace it, add a line after it, delete it."""

from salesdesk.agent.builtin.clauses import Clause
from salesdesk.agent.builtin.subjects import values_in
from salesdesk.agent.errand import Errand
from salesdesk.agent.plans import Unclear
from salesdesk.grammar.patterns import pattern
from salesdesk.records.asking import EditDocument, Plan, RewriteDraft
from salesdesk.records.crm import Draft
from salesdesk.records.documents import Insert, Remove, Replace, Revision

_PIECE = r"(?:line|sentence|paragraph|bullet(?: point)?|row|item|part|bit|text|words?|phrase|selection|one)"
_THIS = rf"(?:(?:this|that|it|these|the)(?: whole| entire| selected)?(?: {_PIECE})?)"
_JAPANESE_THIS = (
    r"(?:(?:ここ|これ|こちら|(?:この|その|選択した?)(?:一?[行文]|段落|部分|箇所|項目|文章|文言|言葉))[をはの]?、?)"
)
_DOES = r"(?:して|しといて|する|で)?"
_DELETE = pattern(
    rf"(?:delete|remove|drop|cut|strike|erase|scrap|lose|take out|get rid of)(?: {_THIS}| 「_+」)?(?: out)?"
    rf"|take {_THIS} out"
    rf"|(?:{_JAPANESE_THIS}|「_+」[をは])?(?:(?:削除|カット){_DOES}|(?:消し|削っ|取っ|省い|外し)(?:て|といて))"
)
_UNWANTED = pattern(rf"{_JAPANESE_THIS}(?:もう)?(?:いらない|要らない|不要)(?:な?ので|だ?から|です)?")
_WHOLE = pattern(r"\b(?:line|paragraph|bullet|row|item)\b|行|段落|項目")
_ADD = pattern(
    r"^(?:add|insert|append|put|(?:after|below|under) this)\b"
    r"|(?:追加|追記|挿入|足し|加え|入れ)(?:して|て|といて|しといて)?$"
)
_ELSEWHERE = pattern(
    r"\b(?:task|to-?do|reminder|contact|note|everywhere|throughout|all)\b|タスク|メモ|連絡先|担当者|全部|すべて|全て"
    r"|他の"
)
_ABOVE = pattern(r"\b(?:before|above)\b|[前上]に")
_REPLACE = pattern(
    rf"(?:(?:replace|change|swap|reword|rewrite|make|set|update|correct)(?: {_THIS})?(?: to)?"
    r"(?: with| for| as| read| say)?"
    rf"|(?:{_THIS} )?should (?:be|read|say)|say|write|use|put):? 「_+」(?: instead| here)*|「_+」"
    rf"|{_JAPANESE_THIS}?「_+」(?:で|[にへと](?:(?:変更|修正|置換|訂正){_DOES}"
    r"|(?:し|変え|直し|(?:置き|書き|差し)[換替]え|書き直し)(?:て|といて)?)?)"
)
_AFTER_A_COLON = pattern(
    rf"(?:(?P<add>add|insert|append)(?: an?(?: new)? {_PIECE})?(?: (?:after|below|under) {_THIS})?"
    rf"|replace(?: {_THIS})? with|(?P<japanese>追記)): *(?P<words>.+)"
)


async def edit(errand: Errand, clause: Clause) -> Plan | None:
    plain, quoted, is_adding = clause.plain, clause.quoted, False
    if _DELETE.fullmatch(plain):
        return _edited(errand, "", old=quoted[0] if quoted else "", whole=bool(_WHOLE.search(plain)))
    if not quoted and (found := _AFTER_A_COLON.fullmatch(plain)):
        new, is_adding = clause.words(found, "words"), bool(found["add"] or found["japanese"])
    elif len(quoted) != 1 or _ELSEWHERE.search(plain) or not (errand.opened or errand.draft):
        return None
    elif _REPLACE.fullmatch(plain):
        new = quoted[0]
        is_a_value = [each.text for each in values_in(new, errand.recall)] == [new]
        if is_a_value and values_in(errand.selected, errand.recall):
            return None  # the deal may repeat it, which `changing` sees to
    elif _ADD.search(plain):
        new, is_adding = quoted[0], True
    else:
        return None
    if is_adding:
        return _added(errand, new, above=bool(_ABOVE.search(plain.partition(":")[0])))
    return _edited(errand, new, whole=bool(_WHOLE.search(plain.partition(":")[0])))


def gives_a_reason(clause: Clause) -> bool:
    """この段落いらないので is no news of the deal."""
    return bool(_UNWANTED.fullmatch(clause.plain))


def _edited(errand: Errand, new: str, *, old: str = "", whole: bool = False) -> Plan:
    block, draft, phrase = errand.block, errand.draft, old or errand.pointer.phrase
    if draft and phrase and draft.body.count(phrase) == 1:
        start, end = _line_of(draft, phrase) if whole else (at := draft.body.index(phrase), at + len(phrase))
        is_a_line = (start, end) == _line_of(draft, phrase)
        return _rewritten(draft, draft.body[:start] + new + draft.body[end + (is_a_line and not new) :])
    if old and errand.opened and not (block and old in block.text):
        holding = [each for each in errand.opened.contents.blocks if old in each.text and not each.hidden]
        block = holding[0] if len(holding) == 1 else None
    if not block:
        raise Unclear("understanding.which_words")
    phrase = block.text if whole or not phrase else phrase
    if phrase == block.text and not new:
        row = errand.row_of(block) if whole else [block]
        return _revised(errand, *(Remove(block=each.id) for each in row))
    start = errand.start if block.text.startswith(phrase, errand.start) else block.text.index(phrase)
    return _revised(errand, Replace(block=block.id, start=start, old=phrase, new=new))


def _added(errand: Errand, new: str, *, above: bool) -> Plan:
    draft, phrase, block = errand.draft, errand.pointer.phrase, errand.block
    if draft and phrase and draft.body.count(phrase) == 1:
        start, end = _line_of(draft, phrase)
        at, line = (start, f"{new}\n") if above else (end, f"\n{new}")
        return _rewritten(draft, draft.body[:at] + line + draft.body[at:])
    if block and above and errand.opened:
        blocks = errand.opened.contents.blocks
        at = blocks.index(errand.row_of(block)[0])
        block = blocks[at - 1] if at and blocks[at - 1].page == block.page else None
    if not block:
        raise Unclear("understanding.which_words")
    return _revised(errand, Insert(block=block.id, new=new))


def _line_of(draft: Draft, phrase: str) -> tuple[int, int]:
    at = draft.body.index(phrase)
    return draft.body.rfind("\n", 0, at) + 1, (draft.body + "\n").index("\n", at + len(phrase.rstrip("\n")))


def _rewritten(draft: Draft, body: str) -> Plan:
    return Plan(intents=(RewriteDraft(draft=draft.id, was=draft.body, body=body),))


def _revised(errand: Errand, *revisions: Revision) -> Plan:
    assert errand.opened, "a block stands in an opened document"
    edit = EditDocument(document=errand.opened.file.id, digest=errand.opened.digest, revisions=revisions)
    return Plan(intents=(edit,))
