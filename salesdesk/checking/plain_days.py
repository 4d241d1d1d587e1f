"""The few situations in which a day is plainly the customer's own for deciding on this deal. Anything else is asked."""

import re
import unicodedata

from salesdesk.checking.hearing import Hearing, Objections, Quote, plain, unsure
from salesdesk.checking.wording import is_question
from salesdesk.grammar.amounts import find_amounts
from salesdesk.grammar.dates import find_dates
from salesdesk.grammar.names import WEEKDAY
from salesdesk.records.files import Minutes

_DECIDES = re.compile(
    r"発注|注文|契約|締結|調印|[押捺]印|署名|サイン|申し?込|決[めまし定裁]|議決|結論|判断|採否|可否|選定|判子|判を|ハンコ|はんこ|オーダー"
    r"|\b(?:(?:counter|docu)?sign|order|pos?\b|deci[ds]|award|choos|choice|select|pick|vot|execut|go.(?:or )?no.go"
    r"|yes or (?:a )?no|the call\b)"
)
_SAID_BY_SOMEONE = re.compile(
    r"[「」:]|とのこと|と[、の]|先方|貴社|様|さん|氏|[部課社事室会院長]長|[専常]務|理事|役員|取締役|主幹|より|表明|回答"
    r"|\b(?:will|would|says?|said|confirm|stated|advised|they|she|he)\b|'ll\b|[a-z] (?:signs|picks|decides|raises)\b"
)
_IN_BRACKETS = re.compile(r"\(([^()]{1,30})\)")
_A_NAME = re.compile(
    r"[一-鿿々ァ-ヶー]{1,5}(?: ?[一-鿿々ァ-ヶーぁ-ん]{1,4})?|[ァ-ヶー・]{2,20}"
    r"|[A-ZÀ-Þ][\w'.-]+(?: [A-ZÀ-Þ][\w'.-]+){0,2}"
)
# What notes put in brackets that is shaped like a name: a weekday, a kind of company, or how firm the day is.
_A_REMARK = re.compile(
    rf"[月火水木金土日祝株有仮案]|午[前後]|(?:{WEEKDAY}|[ap]m|[a-z]{{1,2}}[sd]t|utc|gmt|eod|cob|tb[acd]|eta|est|approx)\.?"
    r"|.*(?:曜|祝日|予定|予想|想定|推[定測]|見込|目標|目安|目処|めど|希望|[未暫確内決]定|確認|調整|検討|最[短速遅長]|期[限日]|締切|税"
    r"|社内|[当弊]社|当方|所感|私見|参考|変更|延期|前倒|[来今翌][週月期年]|[週月期度年]末|[上中下]旬"
    r"|tentativ|provisional|target|estimat|expect|plan|confirm|guess|hope|internal|latest|earliest|revised).*"
)
_BETWEEN_US = re.compile(
    r"御社|貴社|ご?提示|見積|ご提案|いただ|頂|双方|両社|お互い|合意|了[承解]|予算|\b(?:your?|agreed|accept|budget)\b"
)
_A_NEGATIVE = re.compile(r"ません|ない|かね|なんとも|\b(?:not|no|never|cannot)\b|n't")
_REACH = 160  # characters
_LENGTH = 1_500


def plain_day(hearing: Hearing) -> Objections:
    quote = hearing.quotes[0]
    content = quote.source.content
    if quote.is_spoken:
        yield unsure("spoken")
    elif isinstance(content, Minutes):
        is_own_word = quote.is_jotted and not is_question(quote.text)
        if not is_own_word and not _names_a_speaker(quote.text):
            yield unsure("nobody_said")
    elif quote.evidence.side != "them" or (_A_NEGATIVE.search(plain(quote.text)) and _echoes_ours(hearing)):
        yield unsure("nobody_said")
    if not _speaks_of_deciding(hearing):
        yield unsure("not_deciding")
    if len(hearing.quotes) == 1 and not isinstance(content, Minutes):
        yield from _other_money(hearing, quote)


def _names_a_speaker(line: str) -> bool:
    bracketed = map(str.strip, _IN_BRACKETS.findall(unicodedata.normalize("NFKC", line)))
    return bool(_SAID_BY_SOMEONE.search(plain(line))) or any(
        _A_NAME.fullmatch(words) and not _A_REMARK.fullmatch(words.lower()) for words in bracketed
    )


def _echoes_ours(hearing: Hearing) -> bool:
    quote = hearing.quotes[0]
    ours = [each.content.text for each in hearing.our_recent_sources()]
    numbers = {number for each in quote.dates for number in re.findall(r"\d+", plain(each.text))[-1:]}
    texts = (*ours, quote.history)
    days = (day for text in texts for day in find_dates(text[:_LENGTH], today=quote.today, zone=quote.zone))
    return any(str(day.value.day) in numbers for day in days)


def _speaks_of_deciding(hearing: Hearing) -> bool:
    """In the day's own sentence, in one that it corrects, or in the sentence or the question just before it."""
    quote = hearing.quotes[0]
    asked = [each.content.text[:_LENGTH] for each in hearing.situation.earlier[-1:]]
    asked += [quote.history[:_LENGTH]]
    texts = (*(each.text for each in hearing.quotes), quote.lead_in[-len(quote.text) - _REACH :], *asked)
    return any(_DECIDES.search(plain(text)) for text in texts)


def _other_money(hearing: Hearing, quote: Quote) -> Objections:
    """A day beside a price that is not between us and the customer belongs to whatever that price is for."""
    deal = hearing.situation.deal
    near = quote.lead_in[-len(quote.text) - _REACH :]
    prices = [each for each in find_amounts(near) if not deal or each.value != deal.amount]
    if prices and not _BETWEEN_US.search(near):
        yield unsure("other_paper", value=quote.dates[0].text if quote.dates else prices[0].text)
