"""Objections to a stage."""

import re

from salesdesk.checking.hearing import Hearing, Objections, Quote, plain, refuted, unsure
from salesdesk.checking.wording import is_question
from salesdesk.records.crm import Stage

_OFFER = re.compile(
    r"見積|提案|提示|\b(?:quot|proposal|offer|estimate|bid|tender|sow|statement of work|pric|order form)"
)
_REACH = 1_000  # characters
_STILL_TO_COME = re.compile(
    r"\b(?:i'll|we'll|will|going to|haven't|have not|not yet|yet to) (?:\w+ ){0,2}"
    r"(?:send|sent|prepare|put|get|have|draft|write|work)\w* (?:\w+ ){0,4}(?:quot|proposal|estimate)"
    r"|(?:見積|提案)[^。]{0,20}(?:までに|作成中|準備中|後日|追って|改めて|あらためて|でき次第)"
)
_SPECIMEN = re.compile(
    r"(?:見積|提案)書?の?(?:サンプル|見本|ひな形)|(?:サンプル|見本)の(?:お?見積|ご?提案)|\b(?:sample|example|template)\b"
)
_SENT = re.compile(
    r"添付|同封|別添|査収|ました|済|\b(?:attach|enclos|here(?:'s| is| are)|below|sent you|presented|submitted)"
)
_BARGAINING = re.compile(
    r"値[引下切]|割引|低減|寄せ|端数|下げ|下が|安く|安い|高[いすく]|割高|厳し|勉強|歩み寄|交渉|抑え|[収納]め|収ま|[な何]ん?とか|に?な[らり][なんま]"
    r"|にして|お願い|指値|検討(?:いただ|願|くだ)|相談|再考|見直|調整|希望|要[望請]|無[償料]|おまけ|合わせ|届か|超え|オーバー|上限|開き"
    r"|条件|支払|サイト|保証|契約書|法務|条[項文]|約款|リーガル|弁護士"
    r"|\b(?:discount|lower|reduc|down|off\b|too |high|expensive|cheap|steep|rich|sharpen|match|meet|counter|room"
    r"|flexib|move|budge|better|closer|under|over\b|more than|get (?:it|this|that|us|you|to)|[cw]ould you|can you"
    r"|need|want|ask|push|offer|waive|free|throw in|negotiat|haggl|terms?\b|net \d|pay|deposit|legal|counsel|lawyer"
    r"|solicitor|attorney|contract|agreement|msa|dpa|redline|mark.?up|clause|liabil|indemn|warrant|procurement)"
)
_ASKS_FOR_LESS = re.compile(
    r"値[引下]|安く|高[いす]|負け|まけて|下[げが]|落と|切っ|なりません|ならん|ならない"
    r"|\b(?:discount|too \w+|steep|expensive|off\b"
    r"|(?:can|could|would) you|need|come down|knock|waive)"
)
_NOT_BARGAINING = re.compile(
    r"\bnot (?:\w+ ){0,2}(?:negotiat|haggl|asking (?:you )?(?:for|to))|\b(?:hasn't|haven't|has not|have not|not yet) "
    r"(?:\w+ ){0,2}(?:started|begun|seen|looked|gone|sent)"
    r"|(?:値[引切]|交渉)[^。、]{0,12}(?:ではありません|ではなく|じゃなく|ではござ|つもりは)|冗談|\b(?:jok(?:e|ing)|kidding)\b"
    r"|まだ[^。、]{0,16}(?:回して|着手して|始まって|出して)(?:い|おり)"
)


def stage(hearing: Hearing) -> Objections:
    """Won, lost and steps back always go to the person, so only the steps that are written unasked are examined."""
    if hearing.proposal.after not in list(Stage):
        yield refuted("malformed")
    elif hearing.proposal.after == Stage.PROPOSAL:
        yield from _quote_sent(hearing.quotes[0])
    elif hearing.proposal.after == Stage.NEGOTIATION:
        yield from _bargaining(hearing.quotes[0], is_news=hearing.is_news)


def _quote_sent(quote: Quote) -> Objections:
    text = plain(quote.text)
    context = f"{quote.lead_in} {quote.sequel} {plain(quote.source.content.title)}"
    if not quote.amounts and _STILL_TO_COME.search(text) and not _SENT.search(text):
        yield refuted("quote_not_sent")
    # A price speaks for itself only if it is a whole one, and comes after a word of the quote that it is from.
    if any(each.per for each in quote.amounts):
        context = text
    elif quote.amounts:
        context = plain(quote.preceding(_REACH)) + context
    if not _OFFER.search(context) or (not quote.amounts and _SPECIMEN.search(text)):
        yield unsure("no_quote")


def _bargaining(quote: Quote, *, is_news: bool) -> Objections:
    text = plain(quote.text)
    if quote.is_spoken and is_news and not _ASKS_FOR_LESS.search(text):
        yield unsure("no_bargaining")  # talk is full of prices that nobody is pressing on
    if _NOT_BARGAINING.search(text + quote.sequel[:60]):
        yield unsure("not_bargaining")
    if not _BARGAINING.search(f"{quote.lead_in} {quote.sequel}") and not (quote.amounts and is_question(text)):
        yield unsure("no_bargaining")
