"""What must be there, and whose it must be, before a new total is taken for this deal's price."""

import re
from itertools import pairwise

from salesdesk.checking.hearing import Hearing, Objections, Quote, plain, unsure
from salesdesk.checking.parties import about_another_customer
from salesdesk.checking.wording import denial, is_question, surroundings
from salesdesk.grammar.amounts import find_amounts
from salesdesk.grammar.sentences import sentences_in
from salesdesk.records.files import Minutes
from salesdesk.records.values import AmountMention

_SETTLED = re.compile(
    r"合意|了[承解]|承諾|決着|妥結|確[定約]|決定|折り合|まとま|手を打|握|見積|提示|提案|提出|発注|受注|契約|(?<![a-z])(?:ok|fix)"
    r"|\b(?:agree|accept|settle|sh[oa]+ke?|landed|confirm|approv|quot|propos|offer|present|tender|bid|sign|order"
    r"|final|deal\b)"
)
_AGREED = re.compile(r"合意|了承|決着|妥結|\bagreed\b")
_JOTTED_YES = re.compile(r"合意|決着|妥結|確定|決ま[っり]|\b(?:agreed|accepted|settled|happy with)\b")
_FOR_A_PART = re.compile(
    r"\d[km]? (?:for|on|towards|of|in) (?!(?:the )?(?:whole|deal|project|lot|everything|total|all|phone|call)\b)"
    r"|\b(?:fee|costs?|deposit|charge)\b|[費料代金](?:用)?[はをが]?[¥$\d]"
)
_YES = re.compile(
    r"合意|決ま|決め|それ[でだ]|そちらで|でお願い|でいき|で行き|いいです|結構|手を打|大丈夫|受け|やり|やらせ|[呑飲]み"
    r"|\b(?:agree|accept|deal|done|works|fine|good|live with|take|go with|do (?:it|that)|let's|price|yours)\b"
)
_WANTED = re.compile(
    r"ほしい|欲しい|くれ|(?:もらい|いただき|お願いし)たい|ならな|いいとこ|が限[界度]|希望|要[望求請]|しか"
)
_STILL_OPEN = re.compile(
    r"未合意|持ち帰|保留|受けられ|即答|合意に?は?至ら"
    r"|\b(?:not|nothing|no) (?:yet )?agree|\btake (?:it|that) (?:away|back)"
)
_WANTS = re.compile(r"希望|要望|\b(?:wants?|wanted|ask(?:s|ed|ing)? for|push(?:es|ed|ing) for|countered)\b")
_BYGONE = re.compile(
    r"(?:昨年|去年|前年|一昨年|過去)(?!と同|どおり|通り|並み|比|より)|(?:いま|今|現在)お使い|現行の|既存の|今の(?:業者|契約)|実質"
    r"|\b(?:last year|previous year|back in 20\d\d|(?:currently|now) pay|paying (?:now|today)"
    r"|(?:current|existing|present) (?:supplier|vendor|provider|contract))"
)
_MONEY = re.compile(
    r"[$£€¥円税]|\d[km]\b|\b(?:pric|cost|quot|fee|pay|budget|offer|vat|gst|tax|dollar|pound|euro|grand)"
)
_JOINS = re.compile(r"^(?:\([^()]*\))?(?:と|および|及び| ?\+ ?(?!vat|gst|税))|\b(?:and|plus(?! (?:vat|gst|tax)))\b")
_CALLED_TOTAL = re.compile(r"[合総]計|総額|合意|\b(?:total|all.in|altogether|agree|accept|settle|land|counter|offer)")
_PAID = re.compile(r"入金|振り?込|精算|検収|\b(?:final account|remittance|payment run|retention|been paid|was paid)")
_A_SAVING = re.compile(r"[^、。]{0,6}(?:削減|節約|効果|損失)|(?: \w+){0,3} (?:sav(?:ed|ings?)|loss)")
_LATER_LENGTH = 5_000
_REACH = 200  # characters
_GUIDE = re.compile(
    r"目安|定価|カタログ|価格表|料金表"
    r"|\b(?:as a guide|guide price|catalog|list price|price list|rate card|starts? (?:at|from))"
)


def grounds(hearing: Hearing, stated: tuple[Quote, AmountMention] | None) -> Objections:
    """`stated` is where the total is written down, and None if it is worked out."""
    quote = hearing.quotes[0]
    figure = stated[1] if stated and stated[0] is quote else None
    if figure:
        yield from _whose(hearing, quote, figure)
        yield from _only_a_part(quote, figure)
    elif stated and quote.is_spoken and not _YES.search(plain(quote.text)):
        yield unsure("not_accepted")  # talk is full of "yeah"
    if stated and stated[1].currency is None and stated[1].text.isascii() and not _MONEY.search(stated[0].near):
        yield unsure("not_money", value=stated[1].text)
    if stated and _is_overtaken(hearing, stated[1]):
        yield unsure("agreed_later", value=stated[1].text)
    if stated and _is_a_neighbour_with_tax(*stated):
        yield unsure("includes_tax", value=stated[1].text)
    if not stated and any(_GUIDE.search(plain(each.text)) for each in hearing.quotes if "%" not in plain(each.text)):
        yield unsure("guide_price")
    if isinstance(quote.source.content, Minutes) and quote.evidence.side is None:
        if figure and quote.is_jotted and _FOR_A_PART.search(plain(quote.text)):
            yield unsure("only_a_part", value=figure.text)
        if figure and (_is_wanted(quote, figure) or (quote.is_jotted and is_question(quote.text))):
            yield unsure("only_asked", value=figure.text)
        texts = (text for each in hearing.quotes for text in (each.lead_in, each.sequel, each.near))
        if not jots_agreement(quote) and not any(map(_SETTLED.search, texts)):
            yield unsure("not_settled")
        if _STILL_OPEN.search(plain(quote.following[:_REACH])) and not _AGREED.search(plain(quote.text)):
            yield unsure("not_accepted")


def jots_agreement(quote: Quote) -> bool:
    """The person's own note calls it agreed, perhaps more loosely than minutes would."""
    return quote.is_jotted and bool(_JOTTED_YES.search(plain(quote.text)))


def _whose(hearing: Hearing, quote: Quote, figure: AmountMention) -> Objections:
    """Only the words since the previous figure describe this one."""
    previous = max((each.end for each in quote.amounts if each.end <= figure.start), default=0)
    label = plain(quote.text[previous : figure.start])
    if _BYGONE.search(label) and not re.search(r"今[年回期]|本年|\bthis (?:year|time)", label):
        yield unsure("other_business")
    if _PAID.search(plain(quote.text)) or _A_SAVING.match(plain(quote.text[figure.end :])):
        yield unsure("other_business")
    if quote.evidence.side == "us" and quote.is_spoken and is_question(quote.text):
        yield unsure("only_asked", value=figure.text)
    if quote.evidence.side == "us" and about_another_customer(quote, hearing):
        yield unsure("other_business")


def _only_a_part(quote: Quote, figure: AmountMention) -> Objections:
    """Of two prices that a sentence joins with "and", neither is the total unless it is called so."""
    for first, second in pairwise(quote.amounts):
        between = plain(quote.text[first.end : second.start])
        joined = figure in (first, second) and _JOINS.search(between) and not (first.per or second.per)
        if joined and not any(denial(quote, second)) and not _CALLED_TOTAL.search(plain(quote.text)):
            yield unsure("only_a_part", value=figure.text)


def _is_overtaken(hearing: Hearing, figure: AmountMention) -> bool:
    """A later mail of the thread, stored before this one was read, speaks of agreeing on another figure of its size."""
    later = (source.content.text[:_LATER_LENGTH] for source in hearing.situation.later[:10])
    sentences = (sentence for text in later for sentence in sentences_in(text))
    agreed = (each.value for text in sentences if _AGREED.search(plain(text)) for each in find_amounts(text))
    values = {value for value in agreed if figure.value < 2 * value < 4 * figure.value}
    return bool(values) and figure.value not in values


def _is_a_neighbour_with_tax(quote: Quote, figure: AmountMention) -> bool:
    around = find_amounts(quote.preceding(_REACH)) + quote.amounts
    nets = (each.value for each in around if each.tax != "included")
    return figure.tax != "excluded" and any(figure.value * 10 in (net * 11, net * 12) for net in nets)


def _is_wanted(quote: Quote, figure: AmountMention) -> bool:
    around = surroundings(quote, figure)
    wanted = _WANTED.search(around.after) or _WANTS.search(around.before)
    return bool(wanted) and not _SETTLED.search(around.after)
