"""Orders for 日報, the weekly report or a handover note."""

from datetime import date, timedelta

from salesdesk.agent.builtin.clauses import Clause
from salesdesk.agent.builtin.subjects import deal_of, spans_of, unnamed
from salesdesk.agent.errand import Errand
from salesdesk.agent.plans import Unclear
from salesdesk.grammar.dates import find_dates
from salesdesk.grammar.patterns import pattern
from salesdesk.records.asking import Plan, WriteReport
from salesdesk.records.reports import ReportKind, monday_of

_REPORT = r"(?: (?:sales|activity|status))? (?:report|update|summary|recap)"
_NAMES: dict[ReportKind, str] = {
    "handover": r"\bhand[- ]?(?:over|off)(?: (?:notes?|doc\w*|memo|summary|brief))?\b"
    r"|引き?継ぎ?(?:用の?)?(?:メモ|書|資料|ノート|文書)?",
    "weekly": rf"\b(?:weekly|end[- ]of[- ](?:the )?week|week's){_REPORT}|\breport (?=(?:for|on) (?:this|last|the) week)"
    r"|(?:営業|業務)?週報|週[次間](?:報告書?|レポート)|(?<=週の)(?:活動|営業)?報告書?",
    "daily": rf"\b(?:daily|end[- ]of[- ](?:the )?day|eod){_REPORT}|(?<=day['’]s )report|\breport (?=(?:for|on) \w*day)"
    r"|(?:営業|業務)?日報|日次(?:報告書?|レポート)|(?<=日の)(?:活動|営業|業務)?報告書?",
}
_NAME = pattern("|".join(f"(?P<{kind}>{words})" for kind, words in _NAMES.items()))
# Nothing else may stand in the clause: 日報アプリの提案書 and "remind me to send the weekly report" are no such orders.
_FRAME = pattern(
    r"\b(?:re-?)?(?:write|make|draft|create|prepare|generate|do|build|produce|update|refresh|put|together|give|get|show"
    r"|i|need|want|me|my|a|an|the|this|that|for|on|of|up|ready|again|now|and|deal|account|week|successor|colleague)\b"
    r"|['’]s\b|作り直し|書き直し|作成|作っ|作る|つくっ|書い|書く|まとめ|用意|準備|更新|出し|見せ|下書き|ドラフト"
    r"|この|その|案件|商談|後任(?:者|向け|用)?|もう一度|さん|[様分週]|[をのにへとでもはしてお]|いて|たい|する|[\W_]"
)
_A_WEEKDAY = pattern(r"(?:on )?[a-z]+day$|[月火水木金土日]曜日?$")
_SHOWS = pattern(r"^show\b|見せて$")
_WEEK = timedelta(days=7)
_LONGEST = 120


def report(errand: Errand, clause: Clause) -> Plan | None:
    names = list(_NAME.finditer(clause.plain)) if len(clause.plain) <= _LONGEST else []
    if not names or clause.is_supposed or clause.is_refusal or clause.quoted:
        return None
    recall, today = errand.recall, errand.recall.now.date()
    days = find_dates(clause.text, today=today, zone=recall.me.timezone)
    rest = clause.without_any(_NAME).without(*spans_of(days))
    if _FRAME.sub("", unnamed(rest, errand).plain) or (clause.is_question and not _SHOWS.search(clause.plain)):
        return None
    if len(days) > 1:
        raise Unclear("reports.which_day")
    intents = []
    for kind in (kind for kind in _NAMES if any(each[kind] for each in names)):
        if kind == "handover":
            intents.append(WriteReport(report=kind, deal=deal_of(errand).id))
            continue
        day = _looking_back(days[0].text, days[0].value, today) if days else today
        if (monday_of(day) if kind == "weekly" else day) > today:
            raise Unclear("reports.future", day=recall.words.day(day, today=today))
        intents.append(WriteReport(report=kind, day=day))
    return Plan(intents=tuple(intents))


def _looking_back(said: str, day: date, today: date) -> date:
    """The grammar takes a bare weekday, or a day with no year, for the next such. A report is on the last."""
    if _A_WEEKDAY.match(said.casefold()) and day > today:
        return day - _WEEK
    is_next_year = day.year > today.year and str(day.year) not in said and day - today > 4 * _WEEK
    return day.replace(year=day.year - 1) if is_next_year and (day.month, day.day) != (2, 29) else day
