"""Objections to an amount."""

import re
from decimal import Decimal, InvalidOperation

from salesdesk.checking.grounds import grounds
from salesdesk.checking.hearing import Hearing, Objections, Quote, plain, refuted, unsure
from salesdesk.checking.parties import with_someone_else
from salesdesk.checking.plain_prices import plain_price
from salesdesk.checking.sums import follows
from salesdesk.checking.thread import taken_back
from salesdesk.checking.wording import denial, guess, hedges, is_question, surroundings
from salesdesk.grammar.amounts import find_amounts
from salesdesk.records.crm import Deal
from salesdesk.records.values import AmountMention

_LENGTH = 10_000  # characters that are searched before a quote, and in its mail's history
_SHARED_SIGNS = {"$": ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN"), "¥": ("JPY", "CNY")}
_BUDGET = re.compile(r"予算|上限|\b(?:budget|set aside|earmarked|ceiling|spending limit)")
_RIVAL = re.compile(
    r"他社|競合|別の(?:業者|会社|ベンダー)|\b(?:competitor|rival|incumbent|their (?:quote|bid|price|offer)"
    r"|(?:another|other) (?:vendor|supplier|firm|provider|bid))"
)
_NOT_A_PRICE = re.compile(
    r"請求|削減|損失|売上|(?:現在|現行|現状)の[^見]{0,8}(?:コスト|費)"
    r"|\b(?:invoice|saving|revenue|insurance|liability|current (?:spend|costs?)|you (?:currently )?spend)"
)
_AGREED = re.compile(
    r"合意|合わせ|収め|お受け|でお願いします|結構です|\b(?:agree|accept|settled|match|meet|within|works|fine)"
)
_CONFIRMED = re.compile(
    r"ご?提示|見積|ご?提案|いただいた|頂いた|合意|了承|承諾|結構|異存|異論|問題(?:ない|あり|ござ)|承認|決裁"
    r"|手を打|もらった|で進め|\b(?:agree[ds]?|accept|settled|landed|works|fine|good with|happy with|go ahead|deal\b"
    r"|you (?:quoted|sent|gave|offered)|your (?:\w+ )?(?:quot|price|figure|offer|number|total|proposal|bid|[$£€]))"
)
_THEIR_OFFER = re.compile(
    r"\b(?:to|can|we|i|we'll|i'll|would|will) (?:offer|pay|go to|stretch to)\b"
    r"|\bour (?:\w+ )?(?:offer|counter|position)|指値|希望|お願いし?た|にして"
)
_BILLED = re.compile(r"請求[書済]|過請求|\b(?:billed|invoiced|overcharg|credit (?:memo|note)|refund)")
_QUOTING = re.compile(r"見積|提案|\b(?:quot|proposal|offer)")
_ELSEWHERE = re.compile(
    r"別件|とは別の?(?:話|件|案件)|(?:昨年|去年|前回)の(?:工事|案件|契約|請求)"
    r"|\b(?:separate from|nothing to do with|unrelated to|last year's (?:contract|project|invoice|job|order))"
)
_WITHDRAWN = re.compile(r"撤回|取り下げ|取り消|\b(?:withdraw|retract|no longer (?:valid|stands|available))")
_SCALED = re.compile(r"単位.{0,3}(?:千|万|百万)円|\bin (?:thousands|millions)\b|\([$£€]?'?000s?\)")
_UNCHANGED = re.compile(
    r"(?:見積|金額|価格)[^。、]{0,10}(?:変更は(?:ござい|あり)|変わり)ません"
    r"|\b(?:quote|quotation|price|pricing)(?:'s| is| remains| stays| has)? (?:unchanged|not changed|the same)"
)
_ONE_TIME = re.compile(r"(?:初期|導入費|\b(?:set.?up|onboarding|one.(?:time|off)))\D*$")
_WAIVED = re.compile(r"無料|無償|免除|\b(?:waiv|free|no charge)")
_LATER_YEARS = re.compile(r"[2-9二三]年目|[次翌]年度?(?:以降|から)|\b(?:year (?:[2-9]|two)|(?:second|subsequent) year)")
_PUT_OFF = re.compile(r"てみます|かどうか|教えて|\b(?:i'll|will|need to|have to) (?:try|ask|check|talk|see|run)\b")
_SHARE_OF = re.compile(r"(?:%|per ?cent) of (?:\w+ ){0,3}$")
_ITS_SHARE = re.compile(r"の\d+%(?!引|値引|オフ|off)")
_REFUSAL = re.compile(
    r"かねま|難しい|できません|応じられ|持ち帰|\bno promises"
    r"|\b(?:can't|cannot|unable to|won't be able to) (?:do|accept|agree|go|meet|match|approve|promise)"
    r"|\b(?:doesn't|does not|won't) work"
)


def amount(hearing: Hearing) -> Objections:
    deal = hearing.deal
    try:
        total = Decimal(str(hearing.proposal.after))
    except InvalidOperation:
        yield unsure("no_value") if hearing.proposal.after is None else refuted("malformed")
        return
    first = hearing.quotes[0]
    figures = [(quote, figure) for quote in hearing.quotes for figure in quote.amounts]
    stated = [(quote, figure) for quote, figure in figures if figure.value == total]
    for _, figure in stated or figures:
        if not _in_currency(figure, deal):
            yield refuted("other_currency", value=figure.text, currency=deal.currency)
    if stated:
        for quote, figure in stated:
            yield from _stated(quote, figure, accepted=quote is not first and not first.amounts)
        if len(hearing.quotes) == 1 and total != deal.amount:
            yield from _agreed(hearing, total)
    elif total != deal.amount and not follows(total, hearing):
        quoted = any(each.value == total for each in find_amounts(first.history[:_LENGTH]))
        yield unsure("only_in_history") if quoted else refuted("does_not_add_up")
    elif total != deal.amount:
        yield from _fees_left_out(hearing, total)
        if first.amounts and len(hearing.quotes) == 1:
            yield from hedges(first, first.amounts[-1])
    if not first.amounts and (_REFUSAL.search(plain(first.text)) or _PUT_OFF.search(plain(first.text))):
        yield unsure("not_accepted")
    if total != deal.amount:
        yield from grounds(hearing, stated[0] if stated else None)
        yield from plain_price(hearing, total)
        others = (each for each in hearing.situation.deals if each is not deal and each.amount == total)
        yield from (unsure("other_deals_amount", deal=each.name) for each in others)
    yield from taken_back(hearing, lambda text, _: [each for each in find_amounts(text) if each.value == total])


def _fees_left_out(hearing: Hearing, total: Decimal) -> Objections:
    """A total worked out from rates must hold the other figures of their sentence, and the one-time fee after it."""
    for quote in hearing.quotes:
        if not any(each.per or each.period for each in quote.amounts):
            continue
        own = plain(quote.text)
        text = own + quote.sequel
        for fee in find_amounts(text):
            beside = fee.start < len(own) and not (fee.per or fee.period) and total / 100 < fee.value < total
            if (beside or _ONE_TIME.search(text[max(fee.start - 25, 0) : fee.start])) and not _WAIVED.search(text):
                rests = (total - fee.value, total + fee.value)
                if not any(follows(rest, hearing, without=fee.value) for rest in rests):
                    yield unsure("fee_left_out", value=fee.text)


def _stated(quote: Quote, figure: AmountMention, *, accepted: bool) -> Objections:
    """`accepted` means that a later sentence says yes to this one, which settles a wish or a condition."""
    yield from denial(quote, figure)
    if figure.tax == "included":
        yield unsure("includes_tax", value=figure.text)
    if _LATER_YEARS.search(surroundings(quote, figure).before):
        yield unsure("later_years", value=figure.text)
    if _SHARE_OF.search(plain(quote.text[: figure.start])) or _ITS_SHARE.match(plain(quote.text[figure.end :])):
        yield unsure("only_a_base", value=figure.text)
    if figure.per or figure.period == "month":
        yield unsure("rate", value=figure.text)
    if figure.currency is None and _SCALED.search(plain(quote.preceding(_LENGTH))):
        yield unsure("scaled", value=figure.text)
    if accepted:
        if quote.evidence.side == "us":
            yield from guess(quote, figure)
        return
    yield from hedges(quote, figure)
    around = surroundings(quote, figure)
    # Only the words since the previous figure describe this one.
    previous = [plain(each.text) for each in quote.amounts if each.end <= figure.start]
    label = (around.before.rpartition(previous[-1])[2] if previous else around.before) + around.after[:12]
    if not _AGREED.search(around.sentence):
        if _RIVAL.search(label):
            yield unsure("rival", value=figure.text)
        if _NOT_A_PRICE.search(around.before):
            yield unsure("other_business")
        if _BUDGET.search(label):
            yield unsure("budget", value=figure.text)
    if quote.evidence.side == "them" and is_question(quote.text):
        yield unsure("only_asked", value=figure.text)


def _agreed(hearing: Hearing, total: Decimal) -> Objections:
    """A figure counts if we put it forward and stand by it, or if the side that did not has said yes."""
    quote = hearing.quotes[0]
    paragraph = f"{quote.lead_in} {quote.sequel}"
    named_by = hearing.who_named(total)
    if _ELSEWHERE.search(paragraph) or _ELSEWHERE.search(plain(quote.following)):
        yield unsure("other_business")
    if _BILLED.search(paragraph) and not _QUOTING.search(paragraph):
        yield unsure("other_business")
    if quote.evidence.side == "them" and "us" not in named_by:
        if with_someone_else(quote, hearing):
            yield unsure("other_business")
        if not _CONFIRMED.search(paragraph) or _THEIR_OFFER.search(plain(quote.text)):
            yield unsure("only_their_word")
    if quote.evidence.side == "us":
        if named_by[:1] == ["them"] and _REFUSAL.search(paragraph):
            yield unsure("not_accepted")
        if hearing.deal.amount is not None and _UNCHANGED.search(plain(quote.following)):
            yield unsure("withdrawn")
        if len(quote.amounts) == 1 and _WITHDRAWN.search(plain(quote.text) + quote.sequel[:80]):
            yield unsure("withdrawn")


def _in_currency(figure: AmountMention, deal: Deal) -> bool:
    text = plain(figure.text)
    shared = any(text.startswith(sign) and deal.currency in codes for sign, codes in _SHARED_SIGNS.items())
    return figure.currency in (None, deal.currency) or shared
