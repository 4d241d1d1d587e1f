"""Orders to change a value: which value, to what, and whether only here."""

from dataclasses import replace

from salesdesk.agent import values
from salesdesk.agent.builtin.clauses import CHANGES, Clause, whole
from salesdesk.agent.builtin.finding import passages_on
from salesdesk.agent.builtin.labels import aimed_at
from salesdesk.agent.builtin.subjects import deal_of, field_in, spans_of, unnamed, values_in
from salesdesk.agent.builtin.topics import topic_of
from salesdesk.agent.errand import Errand
from salesdesk.agent.plans import Unclear
from salesdesk.grammar.patterns import pattern
from salesdesk.records.asking import DealField, Plan
from salesdesk.records.values import DateMention, Mention, QuantityMention, ShiftMention

_DOES = r"(?:に?(?:して|しといて|しておいて|する|します|したい)|で|を)?"
_ORDER = pattern(
    rf"^(?:{CHANGES}|add|go with|go to|say|call it|enter|round|show(?= \S*\d))\b"
    r"|\b(?:should|needs? to|must|ought to|has to) (?:be|read|say)\b"
    r"|(?:(?:変更|修正|訂正|更新|設定|置換|統一|延期|延長|短縮|前倒し|後ろ倒し|値引き?|値下げ|値上げ|増額|減額"
    rf"|反映|上乗せ|加算|プラス|マイナス|割引き?|繰り?[上下]げ){_DOES}"
    r"|(?:[にへ] *し|変え|かえ|(?<![りき])直し|なおし|換え|替え|上げ|下げ|引い|増やし|減らし|ずらし|[延伸]ばし|早め"
    r"|遅らせ|足し|揃え)(?:て|といて|たい)|にする|にします)$|(?<=[円万日末%\d])に$"
    rf"|(?:(?<=\d[^\d\W])|(?<=\d[一-鿿ァ-ーかa-z]{{2}}))(?<![ぁ-ん時分])に$"
)
# 8名でお願いします is an order, and 8名で only news.
_WITH_IT, _BEGS = pattern(r"で$"), pattern(r"(?:よろしく)?お願い")
_ONLY_HERE = pattern(
    r"\b(?:(?:only|just) (?:(?:in|on|for) )?(?:here|this "
    r"(?:one|document|doc|file|slide|cell|line|place|draft|page|paragraph))"
    r"|(?:here|(?:in )?this \w+) only|nowhere else|(?:don't|do not|without) (?:touch|chang|updat)\w* "
    r"(?:the crm|anything else|the other\w*)"
    r"|leave the (?:crm|rest|others?))\b"
    r"|(?:ここ|これ|この[一-鿿ァ-ー]{1,6})(?:だけ|のみ)|(?:crm|他|ほか)(?:の[一-鿿]{2})?は(?:そのまま|変え|変更し|触ら)"
)
# What may stand around a value in an order without naming anything.
_FILLER = pattern(
    r"\b(?:the|a|an|this|that|it|its|it's|that's|these|to|of|for|from|with|by|in|on|at|as|is|be|s|now|new|not|instead"
    r"|rather|than|here"
    r"|there|everywhere|throughout|across|all|too|also|else|and|up|down|off|out|back|forward|more|less|later|earlier"
    r"|sooner|higher|lower"
    r"|discount|cheaper|figure|number|date|one|deal|crm|documents?|docs?|files?|proposal|deck|drafts?|slides?|moved"
    r"|changed|slipped|has"
    r"|correct|right|wrong|typo|plus|minus|(?:ex|in)cl\w*|before|tax|vat|gst|net|wherever|appears|their|our|them"
    r"|but|another|further|(?<=this )(?:line|row|item|cell))\b|この(?:行|項目|明細)|あと|さらに|もう"
    r"|ではなくて?|じゃなくて?|でなく|正しくは|正しい|正解|間違い|誤り|こちら|ここ|これ|この|それ|その|から|まで|です"
    r"|だよ|(?:変更)?になりました|(?:変更)?になった|に変更|ほど|だけ"
    r"|数字|数値|日付|案件|商談|資料|提案書|下書き|スライド|全部|すべて|全て|他|ほか|税[抜込別][きみ]?|引き?|オフ"
    r"|アップ|ダウン|増し?|減|プラス|マイナス|後ろ?|前|先"
    r"|[をはがのにへでもねだ]|[\W_]"
)
_RELATIVE = pattern(
    r"\b(?:by|off|more|less|later|earlier|sooner|higher|cheaper|plus|minus|discount)\b|^add\b|^[+-]"
    r"|\b(?:up|down|back|out|forward)\b(?! to)"
    r"|引|値[上下]げ|増|減|加算|上げ|下げ|オフ|アップ|ダウン|プラス|マイナス|倒し|延|伸ば|ずら|早め|遅ら|足し|短縮|上乗"
    r"|[後前]ろ?に"
)
_DOWN = pattern(
    r"\b(?:off|less|lower|down|cheaper|discount|minus|reduce|cut|drop|decrease|shorten)\b|^-|引|下げ|減|オフ|ダウン"
    r"|マイナス|短縮"
)
_UP = pattern(
    r"\b(?:more|higher|up|plus|add|raise|increase|bump|extend)\b|^\+|上げ|増|アップ|プラス|足し|延|伸ば|上乗|加算"
)
_EARLIER = pattern(r"\b(?:earlier|sooner|before|forward|up|pull|shorten)\b|前|早|繰り?上|短縮")
_SPAN = pattern(
    r"\w+ (?:day|week|fortnight|month)s?(?<!the day)(?<!the week)"
    r"|[\d一二三四五六七八九十]+(?:日(?<!月\d日)(?<!月\d\d日)|週間?|[かカヵヶケ箇]月)"
)
_A_SPAN = pattern(r"(?<=by )a (?=day|week|month)")
_A_LENGTH = pattern(
    r"\b(?:bullets?|words?|sentences?|lines?|paragraphs?|points?|slides?|pages?|characters?)\b"
    r"|\d ?(?:行|文字|字|文|ページ|枚)"
)
_ARRIVES = pattern(r"(?:\bto|→|->) *$")
_OLD_COMES_SECOND = pattern(r"\b(?:not|instead of|rather than|from|was|in place of)\b")
_OLD_COMES_FIRST = pattern(r"\b(?:to|with|for|be|read|say|but|by|it's|now)\b|から|を|なく|→|->|⇒|=>|は")
_TAX_BEFORE = pattern(r"税[抜込別][きみ]?で? ?$")
_TAX_AFTER = pattern(r" ?\(?(?:税[抜込別][きみ]?|(?:plus|before|(?:ex|in)c?l?\w*\.?|\+) ?(?:tax|vat|gst))\)?")
_WORDS = [
    pattern(form)
    for form in (
        r"^(?:change|replace|swap|switch|rename|correct|update) (?P<old>.+?) (?:to|with|for) (?P<new>.+?)"
        r"(?: everywhere| throughout)?$",
        r"^(?:make (?:this|it|that)|(?:this |it |that )?should (?:be|read|say)) (?P<old>)(?P<new>.+)$",
        r"^(?:(?P<old>.+?)(?:を|は|から|ではなく|じゃなくて?)、?)?(?:全部|すべて)?(?P<new>.+?)[にへ]"
        rf"(?:(?:変更|修正|訂正|置換|統一){_DOES}|(?:し|変え|直し|(?:置き|差し|書き)[換替]え)(?:て|といて)?)$",
        r"^(?P<old>.+?) ?(?:→|->|⇒) ?(?P<new>.+)$",
    )
]
_THIS = pattern(r"(?:this|that|it)(?: name| one)?|the name|これ|ここ|こちら|(?:この)?(?:名前|宛名|社名|氏名)|")
_NAME = pattern(
    r"「.+」|\S{1,12}(?:様|さん|氏|[部課社]長|株式会社)|株式会社\S+|(?:[A-Z][A-Za-zÀ-ɏ0-9.&'-]*(?: |$)){1,4}"
    r"|[一-鿿ァ-ー 　]{2,12}"
)
_A_MANNER = pattern(
    r"\b(?:english|japanese|pdf|word|excel)\b|語$|[文口]調|文体|表現|形式|丁寧|簡潔|簡単|箇条|太字|[赤青]字|半分|具体"
    r"|[的風版]$|カジュアル|フォーマル|シンプル|リスト|グラフ|見出|[全半]角|白紙|最新|削除|空欄|未定"
)
# Says where the new words are to be found, or how they should be, and is not those words.
_A_REFERENCE = pattern(
    r"(?:[どと]おり|通り|同様|同一|正確|適切|正式名称|現状|最新値)$|^(?:the )?(?:crm|salesforce|hubspot|kintone)"
)


async def change(errand: Errand, clause: Clause, news: Clause | None = None) -> Plan | None:
    """An order with no value of its own takes that of the `news` before it: "they agreed $42k, so update this"."""
    field, rest = field_in(with_field := unnamed(clause, errand))
    if field in ("stage", "next_step"):
        return None
    rest = rest.without_any(_ONLY_HERE)
    order, found = _ORDER.search(rest.plain.rstrip()), values_in(_A_SPAN.sub("1 ", rest.text), errand.recall)
    if not order and found and _BEGS.match(errand.text, clause.start + len(clause.text)):
        order = _WITH_IT.search(rest.plain, found[-1].end)
    understood = [*spans_of(found), *([order.span()] if order else [])]
    subject = _FILLER.sub(" ", rest.without(*understood).plain).strip()
    if order and not found and not subject and not clause.quoted:
        told = values_in(news.text, errand.recall) if news else []
        if news and len(told) == 1 and not _RELATIVE.search(news.plain):
            return await _changed(errand, told[0].text, "", field)
        if field or told:
            raise Unclear("understanding.which_value")
    if any(_A_LENGTH.search(each.text) for each in found) and not _A_LENGTH.search(errand.pointed):
        return None
    if not found or (subject and _A_MANNER.search(subject)):
        return await _change_words(errand, clause)
    is_selected = bool(errand.pointed or errand.pointer.field or errand.pointer.change)
    if not order and (subject or not (is_selected or field or len(found) == 2)):
        return None
    if not (pair := _new_and_old(rest, found, is_a_day=_is_a_day(errand, field))):
        raise Unclear("understanding.one_at_a_time")
    new, old = pair
    if subject and not old and topic_of(subject).terms:
        if field:  # "the unit price" is no field, but a name that holds a field's
            subject = _FILLER.sub(" ", with_field.without(*understood).plain)
        return await _change_named(errand, new, found[-1], subject)
    return await _changed(errand, new, old, field)


def may_correct(errand: Errand, clause: Clause) -> bool:
    """A statement that gives another value of the sort that is selected may be meant as an edit."""
    selected = values_in(errand.pointed, errand.recall) if errand.opened or errand.draft else []
    return any(
        each.text not in errand.pointed
        and any(type(each) is type(old) and _unit(each) == _unit(old) for old in selected)
        for each in values_in(clause.text, errand.recall)
    )


def is_only_here(text: str) -> bool:
    return bool(_ONLY_HERE.search(whole(text).plain))


async def _changed(errand: Errand, new: str, old: str, field: DealField | None) -> Plan:
    if errand.deal or not (errand.opened or errand.draft):
        deal_of(errand)  # only to ask which, where that is open
    return await values.change_value(errand, new=new, old=old, field=field, only_here=is_only_here(errand.text))


def _is_a_day(errand: Errand, field: DealField | None) -> bool:
    """Whether "two weeks longer" moves a date, or lengthens the "12 months" that are selected."""
    selected = values_in(errand.selected, errand.recall)
    return bool(field) or not selected or any(isinstance(each, DateMention) for each in selected)


def _new_and_old(clause: Clause, found: list[Mention], *, is_a_day: bool) -> tuple[str, str] | None:
    """None where several values stand in no relation that makes one the other's successor."""
    if len(found) == 1:
        return _as_said(clause, found[0], is_a_day), ""
    if len(found) > 2:
        return None
    first, second = found
    between = clause.plain[first.end : second.start]
    if _OLD_COMES_SECOND.search(between):
        return _as_said(clause.part(0, second.start), first, is_a_day), second.text
    if _OLD_COMES_FIRST.search(between):
        return _as_said(clause.without((0, first.end)), second, is_a_day), first.text
    return None


def _as_said(clause: Clause, value: Mention, is_a_day: bool) -> str:
    """With the words that say which way it moves, or whether it includes tax."""
    before, after = clause.plain[: value.start], clause.plain[value.end :]
    arrives = _ARRIVES.search(before) or after.startswith(("に", "へ", "まで"))
    said = clause.plain.strip()
    if span := _SPAN.search(value.text.lower()):
        if is_a_day and (isinstance(value, ShiftMention) or (_RELATIVE.search(said) and not arrives)):
            later, earlier = (" later", " earlier") if span[0].isascii() else ("延期", "前倒し")
            return span[0] + (earlier if _EARLIER.search(said) else later)
    elif isinstance(value, ShiftMention):
        return value.text
    if _RELATIVE.search(said) and not arrives and not isinstance(value, DateMention):
        way = "off" if _DOWN.search(said) else "more" if _UP.search(said) else None
        return f"{span[0] if span else value.text} {way}" if way else said
    lead, trail = _TAX_BEFORE.search(before), _TAX_AFTER.match(after)
    return clause.text[lead.start() if lead else value.start : value.end + (trail.end() if trail else 0)]


async def _change_named(errand: Errand, new: str, value: Mention, subject: str) -> Plan | None:
    """ "Make the warranty 24 months" means the months that stand under that word, and never a field of the deal."""

    def alike(text: str) -> list[Mention]:
        found = (each for each in values_in(text, errand.recall) if type(each) is type(value))
        unit = _unit(value)
        return [each for each in found if not unit or _unit(each) == unit]

    if aimed := await aimed_at(errand, subject, new):
        return await _changed(aimed, new, "", None)
    if errand.pointed and alike(errand.selected):
        return await _changed(errand, new, "", None)
    found = [(each, old) for each in await passages_on(errand, subject) if each.in_document for old in alike(each.text)]
    if len({old.text for _, old in found}) != 1:
        if isinstance(value, QuantityMention) and not found:
            return None
        raise Unclear("understanding.which_place")
    return await _changed(replace(errand, block=None, start=0), new, found[0][1].text, None)


def _unit(value: Mention) -> str:
    return value.unit.casefold().rstrip("s")[-1:] if isinstance(value, QuantityMention) else ""


async def _change_words(errand: Errand, clause: Clause) -> Plan | None:
    """Only names and quoted words: "make this friendlier" gives no words to write."""
    found = clause.reads_as(_WORDS)
    if not found or _A_MANNER.search(found["new"]) or _A_REFERENCE.search(found["new"]):
        return None
    old = "" if _THIS.fullmatch(found["old"] or "") else clause.words(found, "old")
    new = clause.words(found, "new")
    if not all(_NAME.fullmatch(each) or whole(each).quoted for each in (new, old or errand.pointer.phrase)):
        return None
    new, old = (next(iter(whole(each).quoted), each) for each in (new, old))
    return await _changed(errand, new, old, None)
