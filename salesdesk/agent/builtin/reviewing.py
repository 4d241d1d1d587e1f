"""Orders about the deal as a whole: review everything, prepare, compare, bring in line."""

from salesdesk.agent import values
from salesdesk.agent.builtin.clauses import Clause
from salesdesk.agent.builtin.subjects import deal_of, field_in
from salesdesk.agent.errand import Errand
from salesdesk.grammar.patterns import pattern
from salesdesk.records.asking import Compare, Plan, Prepare

_AGAIN = (
    r"(?:re-?(?:view|check|visit|do|assess|think|work|examine)|refresh|update|revise|(?:double[- ])?check"
    r"|(?:go|look|run) (?:back )?(?:over|through|at))"
)
_ALL = (
    r"(?:every ?thing|it all|all of (?:it|this)|the (?:whole|entire) \w+|the lot"
    r"|all(?: (?:the|our|my))?(?: (?:doc\w*|materials?|files))?|(?:the|this) deal)"
)
_REVIEW = pattern(
    rf"^{_AGAIN} {_ALL}(?: (?:again|accordingly|now|for|on|with|in|about)\b.*)?$"
    r"|^(?:do |give it )?a (?:full|complete) review|^review$"
    r"|(?:全部|ぜんぶ|すべて|全て|全体|一通り|ひととおり|一式|まとめて|諸々|もろもろ|丸ごと).{0,8}"
    r"(?:見直|みなお|(?:チェック|確認|点検|更新|レビュー)(?:し直|しなお)?|洗い直|やり直)(?:し|して|しといて|す|せ|を)?$"
    r"|^(?:それを踏まえて|改めて|もう一度)?見直し(?:て|といて)?$|総点検"
)
_PREPARE = pattern(
    r"^(?:prep|prepare)(?: me| us)?(?:$| for\b| (?:the |my |tomorrow's |next )*(?:meeting|call|visit))"
    r"|^get (?:me |us )?(?:ready|prepared|prepped)\b|^brief me\b|^meeting prep"
    r"|^help me prep|^(?:re)?(?:make|build|do|write|create|update|refresh|prepare) (?:me )?(?:the |a |my )?"
    r"(?:meeting )?(?:prep|preparation|briefing)\b"
    r"|(?:(?:打ち?合わ?せ|会議|商談|訪問|ミーティング|面談|アポ|mtg|明日|次回)(?:の|に向けて|に向けた)?|^)"
    r"(?:事前|下)?準備(?:メモ|ノート)?を?"
    r"(?:して|しといて|する|(?:作っ|作り直し|更新し|やり直し|し直し|進め)て|作成(?:して)?)?$"
    r"|(?:打ち?合わ?せ|会議|商談|訪問)に備えて$"
)
_RECORD = r"(?:\b(?:crm|record|salesforce|hubspot|kintone)\b|(?<![a-z])crm|案件情報|案件一覧|商談情報)"
_AND_MORE = pattern(r"\b(?:and|dates?|etc)\b|日付|日程|など|[と・や] *[一-鿿]{2}を")
_ALIGN = pattern(
    rf"^(?:align|sync|synchroni[sz]e|reconcile|match|bring|update|make|fix|refresh|correct)\b(?! (?:the )?{_RECORD}).*"
    rf"(?:{_RECORD}|\bup to date|\bin line|\blatest\b)"
    r"|^(?:align|sync|update|refresh)(?: (?:this|it|the)(?: (?:document|doc|file|proposal|deck|quote|draft)s?)?)?$"
    rf"|(?:{_RECORD}|最新)(?:の[一-鿿]{{1,4}})?(?:[にとへでを]|の?(?:通り|[どと]おり)に).{{0,10}}"
    r"(?:合わせ|あわせ|揃え|そろえ|同期|一致させ|反映|更新|直し|修正)(?:て|して|といて|しといて|る)?$"
    r"|最新(?:化|の?[一-鿿]{0,2}に)(?:して)?$"
)
_COMPARE = pattern(
    r"\b(?:disagree|mismatch|inconsisten|discrepan|contradict|out of (?:date|sync|line)|outdated|stale)"
    rf"|(?:\b(?:compare|against|differ\w*|match\w*|agree|consistent|same|tall(?:y|ies)|lines? up"
    rf"|in line|in sync|conflict\w*)\b.*{_RECORD})"
    r"|\b(?:up to date|consistent)$"
    r"|食い違|くい違|矛盾|不一致|不整合|整合性|齟齬|古くな|古い(?:まま|ところ|箇所|情報|数字)"
    rf"|{_RECORD}.*(?:違|ずれ|ズレ|差|同じ|合って|あって|一致して|比[べ較]|照合|突き合)|(?:ずれ|ズレ)て(?:る|いる|ない)"
)
_CHECKS = pattern(r"(?:確認|チェック|比較|照合|洗い出し)$")
_SPREAD = pattern(
    rf"^(?:update|change|fix|do|sync|align)\b.*(?:{_RECORD}"
    r"|\b(?:too|as well|everywhere|the rest|others?|accordingly|to match)\b)"
    r"|(?:も|それに).{0,6}(?:合わせ|あわせ|揃え|直し|反映|更新|変え|修正|変更|同様に)(?:て|して|といて|しといて)?$"
    r"|も(?:全部|すべて|全て|一緒に)?$"
    r"|^(?:update|change|fix|correct|amend)(?: (?:it|this|that))?$|^(?:修正|訂正|変更|更新|反映|直)(?:して|しといて)?$"
)


async def review(errand: Errand, clause: Clause) -> Plan | None:
    if _REVIEW.search(clause.plain):
        deal = deal_of(errand).id
        return Plan(intents=(Prepare(deal=deal), Compare(deal=deal)))
    return Plan(intents=(Prepare(deal=deal_of(errand).id),)) if _PREPARE.search(clause.plain) else None


async def align(errand: Errand, clause: Clause) -> Plan | None:
    if not _ALIGN.search(clause.plain):
        return None
    deal_of(errand)
    field, rest = field_in(clause)
    names_more = field_in(rest)[0] or _AND_MORE.search(rest.plain)
    return await values.align(errand, None if names_more else field)


async def compare(errand: Errand, clause: Clause) -> Plan | None:
    is_wanted = clause.is_question or clause.is_order or _CHECKS.search(clause.plain)
    return Plan(intents=(Compare(deal=deal_of(errand).id),)) if is_wanted and _COMPARE.search(clause.plain) else None


def only_spreads(clause: Clause) -> bool:
    """ "…and update the CRM too" asks for nothing that changing a value does not do already."""
    return bool(_SPREAD.search(clause.plain) or _ALIGN.search(clause.plain))
