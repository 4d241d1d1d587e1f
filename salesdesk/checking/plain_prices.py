"""The few situations in which a new total is plainly this deal's price. Anything else is asked.

The other checks look for what is wrong with a figure, and so pass whatever they have no word for. These look for what
must be right, so that wording which nobody foresaw costs a question and not a wrong write.
"""

import re
from decimal import Decimal

from salesdesk.checking.grounds import jots_agreement
from salesdesk.checking.hearing import Hearing, Objections, Quote, figures_of, plain, unsure
from salesdesk.grammar.amendments import announces_change
from salesdesk.grammar.amounts import find_amounts
from salesdesk.records.files import Minutes

_OFFER = re.compile(
    r"見積|提案|提示|入札|契約(?:総|金)?額|合意|\b(?:(?:re)?quot|proposal|offer|tender|bid\b|sow\b|estimate|order form"
    r"|statement of work|our (?:\w+ ){0,2}(?:price|pricing|fee|total|lump sum)|revised|contract (?:value|sum|price)"
    r"|agreed|settled on|rev \d|(?:reduced|new|final) (?:fee|price|total))"
)
# With nothing in front to say whose it is, a total that we state is ours, as is a reduction that we grant.
_SIMPLY_STATED = re.compile(
    r"^(?:[総金]額|合計|価格)は|^(?:the |your )?(?:total|price) (?:is|comes to)\b|値引きい?た?します"
    r"|\b(?:i|we)(?: can|'ll| will) take\b"
)
_OUR_QUOTE = re.compile(
    r"見積|提案書|提示|\b(?:our|the|my) (?:\w+ ){0,2}(?:quot|proposal|tender|bid\b|price)"
    r"|\b(?:written|formal) (?:quot|propos)"
    r"|\bquote [a-z]?-?\d"
)
_HANDED_OVER = re.compile(
    r"提出|提示|手渡|手交|渡し|お?出し|説明|持参"
    r"|\b(?:gave|hand|present|submit|tabled|sent|emailed|issued|deliver|left|(?:went|walked|took \w+) through)"
)
_AGREED = re.compile(
    r"合意|了[承解]|承諾|決着|妥結|確定|折り合|まとま|手を打|握[れっり]|異[存論]|結構です|問題(?:ない|あり|ござ)|大丈夫|(?<![a-z])(?:ok|agree)"
    r"|\b(?:agree|accept|settle|sh(?:ook|aken?)\b|landed|both (?:\w+ ){0,2}(?:confirm|happy|called)|is fine)"
)
_TAKEN = re.compile(r"で(?:お願い(?:いた|致)?します|進めて)")
_FROM_US = re.compile(
    r"御社|貴社|ご?提示|見積|ご提案|いただいた|頂いた|もらった|いただきました|双方|お互い|両社|第\d版"
    r"|\byour?\b|\bwe (?:both )?(?:agreed|shook|settled)"
)
_GRANTED = re.compile(
    r"お?引き?受け|お受け(?:いた|致|し)|承ります|やらせて|提示|見積|お出し|値引|お引き|合意|ok|精一杯|最終|させて(?:いただ|頂)きます"
    r"|\b(?:yes|agree|accept|deal\b|done|go on|can (?:\w+ )?(?:do|offer)|i'll|we'll|approved"
    r"|you(?:'ve got| have)|it is\b|works|content to|happy to)"
)
_WITHHELD = re.compile(
    r"かねま|かないま|どうか|持ち帰|確認(?:のうえ|の上|して|いた)|相談(?:のうえ|の上|して|いた)|判断|審査|検討(?:させ|いたします|します)"
    r"|難し|できません|\b(?:can't|cannot|couldn't|won't|wouldn't|unable|but|whether|check|ask|pricing desk|deal desk)\b"
)
_BY_THE_UNIT = re.compile(
    r"[あ当]たり|につき|単価|ごとに?\d|月々|月額|\b(?:per|each|apiece|monthly|a (?:head|month|day))\b"
)
_THE_WHOLE = re.compile(r"総額|計|一式|全部|[締し]めて|\b(?:total|all.in|altogether|lump sum|in all|the lot)")
_A_NEGATIVE = re.compile(
    r"(?:\b(?:not|never|cannot)|n't)\b(?! includ)"
    r"|(?<!異[存論])(?<!問題)(?<!異[存論]は)(?:ござい|あり|でき|なり|いたし|かない)ません|かねます"
)
_REACH = 1_500  # characters before a quote


def plain_price(hearing: Hearing, total: Decimal) -> Objections:
    first = hearing.quotes[0]
    # A figure with no other beside it is what any negative of its sentence is likeliest to be about.
    alone = [each.value for each in first.amounts] == [total]
    if alone and _A_NEGATIVE.search(plain(first.text)) and not _replaces_ours(hearing):
        yield unsure("negated", value=first.amounts[0].text)
    if alone and _BY_THE_UNIT.search(text := plain(first.text)) and not _THE_WHOLE.search(text):
        yield unsure("rate", value=first.amounts[0].text)
    deal, jotted = hearing.situation.deal, jots_agreement(first)
    if deal and deal.amount is None and not jotted and not _is_called_the_price(hearing, total):
        yield unsure("not_offered")
    if first.is_spoken:
        yield unsure("spoken")
    elif isinstance(first.source.content, Minutes):
        if not (jotted and alone) and not _is_minuted(hearing, total):
            yield unsure("not_settled")
    elif first.evidence.side == "them":
        if not _is_ours_already(hearing, total) and not _confirms_ours(first):
            yield unsure("only_their_word")
    elif hearing.who_named(total)[:1] == ["them"]:
        if not _grants_theirs(first):
            yield unsure("not_accepted")
    elif not _is_offered(hearing):
        yield unsure("not_offered")


def _is_called_the_price(hearing: Hearing, total: Decimal) -> bool:
    """A deal with no amount gives no size to judge a figure by, and no rule holds a wild one back."""
    quote = hearing.quotes[0]
    figures = [each for each in quote.amounts if each.value == total or each.tax == "included"]
    text = plain(quote.text)
    return bool(figures) and bool(any(each.tax for each in figures) or _THE_WHOLE.search(text) or _OFFER.search(text))


def _replaces_ours(hearing: Hearing) -> bool:
    """We correct the mail that the record's total came from. Holding back would leave a total that we know is wrong."""
    quote, deal = hearing.quotes[0], hearing.situation.deal
    if quote.evidence.side != "us" or not deal or not deal.amount:
        return False
    return announces_change(quote.source.content.text[:_REACH]) and hearing.who_named(deal.amount)[:1] == ["us"]


def _is_minuted(hearing: Hearing, total: Decimal) -> bool:
    """The minutes give the figure itself, as agreed or as that of a quote that we handed over."""
    quote = hearing.quotes[0]
    if not any(total in (each.value, each.value / Decimal("1.1")) for each in quote.amounts):
        return False
    lead_in = plain(quote.preceding(_REACH // 8) + quote.text)
    ours = _OUR_QUOTE.search(lead_in) and _HANDED_OVER.search(lead_in)
    return bool(ours or _AGREED.search(plain(quote.text) + quote.sequel[:60]))


def _is_ours_already(hearing: Hearing, total: Decimal) -> bool:
    """The customer answers a price of ours that the thread holds."""
    answers_us = any(each.placement and each.placement.author == "us" for each in hearing.situation.earlier[-1:])
    if answers_us and not any(each.amounts for each in hearing.quotes):
        return True  # it takes a percentage on the price that stands
    return any(each.evidence.side == "us" for each in hearing.quotes) or hearing.who_named(total)[:1] == ["us"]


def _confirms_ours(quote: Quote) -> bool:
    """The figure's own sentence agrees to it, and that sentence or the subject says that it came from us."""
    text = plain(quote.text)
    ours = _FROM_US.search(text) or _OUR_QUOTE.search(plain(quote.source.content.title))
    return bool(ours and (_AGREED.search(text) or _TAKEN.search(text)))


def _grants_theirs(quote: Quote) -> bool:
    """We say yes to the customer's figure, and nothing after it takes the yes away."""
    text = plain(quote.text)
    return bool(_GRANTED.search(text) or not quote.amounts) and not _WITHHELD.search(text[-40:] + quote.sequel)


def _is_offered(hearing: Hearing) -> bool:
    """By the time the figure comes, the subject or the mail has said that this is our price; or we are haggling."""
    quote = hearing.quotes[0]
    lead_in = quote.preceding(_REACH) + quote.text
    if _OFFER.search(plain(f"{quote.source.content.title}\n{lead_in}")) or _SIMPLY_STATED.search(plain(quote.text)):
        return True
    deal = hearing.situation.deal
    if deal and any(each.value == deal.amount for each in find_amounts(lead_in)):
        return True  # it is set beside the price that stands
    return any(figures_of(source) for source in hearing.situation.earlier[-3:])
