"""Objections to a close date and to a task."""

import re
from collections.abc import Iterable
from datetime import date
from functools import partial

from salesdesk.checking.hearing import Hearing, Objections, Quote, plain, refuted, unsure
from salesdesk.checking.parties import with_someone_else
from salesdesk.checking.plain_days import plain_day
from salesdesk.checking.thread import taken_back
from salesdesk.checking.wording import denial, hedges, is_question, surroundings
from salesdesk.grammar.amendments import amended_days
from salesdesk.grammar.dates import find_dates
from salesdesk.grammar.shifts import find_shifts, shifted
from salesdesk.records.crm import Task
from salesdesk.records.values import DateMention

_DECIDING = re.compile(
    r"発注|注文|契約|締結|調印|[押捺]印|署名|サイン|申し?込|決|結論|判断|採否|可否|選定|稟議|承認|審議|返事|回答|結果|内示|入札|開札"
    r"|役員会|理事会|委員会|経営会議|判子|ハンコ|はんこ|オーダー|クローズ|受注|諮"
    r"|\b(?:(?:counter|docu)?sign|order|pos?\b|purchas|deci|award|approv|choos|choice|select|pick|vot|execut|commit|clos"
    r"|contract|agreement|answer|verdict|final|go.no.go|yes or no|board|ink|paperwork|green light|go.ahead|call\b)"
)
_OTHER_EVENT = re.compile(
    r"納[品期入]|稼働|利用開始|着工|キックオフ|支払|請求|有効期限"
    r"|\b(?:deliver|go.live|kick.?off|install|launch|invoice|payment|expir|valid (?:un|through))"
)
_OTHER_PAPER = re.compile(r"秘密保持|賃貸|労使|補助金|助成金|融資|\b(?:nda|the lease|union|grant|loan|merger|permit)\b")
_ARRANGEMENTS = re.compile(
    r"デモ|日程|日取り|打ち?合わ?せ|会場|人事|\b(?:demo|venue|workshop|agenda|(?<!order )form)\b"
)
_THE_PURCHASE = re.compile(
    r"発注|注文|契約|採[用否]|選定|導入|最終|\b(?:order|po|contract|agreement|purchase|proposal|vendor|supplier|final)\b"
)
_HEARSAY = re.compile(r"って(?:言|おっしゃ|聞)|んですって|んだって|らしい|[るだ]そうで")
_COMMITS = re.compile(
    r"(?:します|ます|予定です|で(?:お願い|進め|結構|大丈夫)\w*|です)[。!ね]*$"
    r"|\b(?:yes|will|shall|'ll|works|fine|confirm|agreed|going to|are signing|on track)\b"
)
_ASKED_LENGTH = 1_500
_MOST_CORRECTIONS = 6
_OUR_WISH = re.compile(
    r"いただ[きけ]|頂[きけ]|目指|目標|\b(?:we'd|i'd|would) (?:like|love)|\b(?:hop(?:e|ing)|aim|target)"
)


def close_date(hearing: Hearing) -> Objections:
    if hearing.proposal.after is None:
        yield unsure("no_value")
        return
    try:
        day = date.fromisoformat(str(hearing.proposal.after))
    except ValueError:
        yield refuted("malformed")
        return
    zone = hearing.situation.me.timezone
    yield from _fewest(_decision(hearing, quote, mention) for quote, mention in _stated(hearing, day))
    if hearing.is_news:
        yield from plain_day(hearing)
    yield from taken_back(
        hearing, lambda text, today: [each for each in find_dates(text, today=today, zone=zone) if each.value == day]
    )


def task(hearing: Hearing) -> Objections:
    due = Task.model_validate(hearing.proposal.after).due
    if due is not None:
        yield from _fewest(_a_day(quote, mention) for quote, mention in _stated(hearing, due))


def _fewest(by_mention: Iterable[Objections]) -> Objections:
    """A day that is named more than once is judged where it is named best."""
    yield from min((list(each) for each in by_mention), key=len, default=[refuted("day_not_stated")])


def _stated(hearing: Hearing, day: date) -> list[tuple[Quote, DateMention]]:
    """Where the day is named, or else where it is counted from a quoted day or from the present close date."""
    named = [(quote, mention) for quote in hearing.quotes for mention in quote.dates if mention.value == day]
    first, deal = hearing.quotes[0], hearing.situation.deal
    anchors = [mention.value for quote in hearing.quotes for mention in quote.dates]
    anchors += [deal.close_date] if deal and deal.close_date and not anchors else []
    counted = [
        (first, DateMention(text=shift.text, start=shift.start, end=shift.end, value=day))
        for shift in find_shifts(first.text)
        if any(shifted(anchor, shift) == day for anchor in anchors)
    ]
    return named or counted or [(first, mention) for mention in _amended(hearing) if mention.value == day]


def _amended(hearing: Hearing) -> list[DateMention]:
    """The first quote's days, read against each day that the quotes before it had arrived at."""
    days: list[DateMention] = []
    for quote in reversed(hearing.quotes[:_MOST_CORRECTIONS]):
        read = partial(amended_days, today=quote.today, zone=quote.zone, message=quote.source.text[:_ASKED_LENGTH])
        olds = sorted({each.value for each in days})[-_MOST_CORRECTIONS:]
        days = [each for old in olds for each in read(quote.text, old=old)] or quote.dates
    return days


def _a_day(quote: Quote, mention: DateMention) -> Objections:
    yield from denial(quote, mention)
    if mention.value < quote.today:
        yield refuted("day_past", value=mention.text)
    if not mention.exact or mention.ambiguous:
        yield unsure("no_single_day", value=mention.text)


def _decision(hearing: Hearing, quote: Quote, mention: DateMention) -> Objections:
    yield from _a_day(quote, mention)
    yield from hedges(quote, mention)
    around = surroundings(quote, mention)
    clause = f"{around.before} {around.after}"
    if quote.evidence.side == "us" and quote is hearing.quotes[0]:
        if is_question(quote.text) or _OUR_WISH.search(clause):
            yield unsure("our_wish", value=mention.text)
    elif is_question(around.after):
        yield unsure("only_asked", value=mention.text)
    if quote.evidence.side == "them" and _we_named_it(hearing, mention) and not _COMMITS.search(around.sentence):
        yield unsure("our_wish", value=mention.text)
    if quote.evidence.side == "them" and _HEARSAY.search(around.after):
        yield unsure("hearsay", value=mention.text)
    if _OTHER_EVENT.search(clause) and not _DECIDING.search(clause):
        yield unsure("other_event", value=mention.text)
    if _ARRANGEMENTS.search(clause) and not any(_THE_PURCHASE.search(plain(each.text)) for each in hearing.quotes):
        yield unsure("no_decision", value=mention.text)
    if _OTHER_PAPER.search(clause) or (quote.evidence.side == "them" and with_someone_else(quote, hearing)):
        yield unsure("other_paper", value=mention.text)
    asked = [*(each.content.text for each in hearing.situation.earlier[-1:]), quote.source.content.title, quote.history]
    near = [text for each in hearing.quotes for text in (each.lead_in, each.sequel)]
    if not any(_DECIDING.search(text) for text in (*near, *(plain(each[:_ASKED_LENGTH]) for each in asked))):
        yield unsure("no_decision", value=mention.text)


def _we_named_it(hearing: Hearing, mention: DateMention) -> bool:
    """Then the customer's sentence may only be repeating it."""
    zone = hearing.situation.me.timezone
    texts = ((each.content.text[:_ASKED_LENGTH], hearing.day_of(each)) for each in hearing.our_recent_sources())
    return any(day.value == mention.value for text, on in texts for day in find_dates(text, today=on, zone=zone))
