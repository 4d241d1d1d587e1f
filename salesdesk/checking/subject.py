"""Whether the message is about this deal at all."""

import re

from salesdesk.checking.hearing import Hearing, Objections, Quote, plain, unsure
from salesdesk.grammar.sentences import unwrap
from salesdesk.intake.deal_words import DealWords
from salesdesk.records.files import Mail

# Whoever writes about something else nearly always says so, or says that the deal itself has no news.
_AN_ASIDE = re.compile(
    r"別件|別の(?:話|案件)|余談|私事|参考まで|架空|(?:仮|たとえ|例え)の?話|例えば|たとえば|記入例|ロールプレイ"
    r"|(?:関係|影響)(?:は|の|も)?(?:な[いく]|あり?ません|ござ)|無関係|(?:動き|進展|変わり)(?:は|も)?(?:な[しい]|ありません|ござ)"
    r"|話は(?:今回は)?(?:して|出て)い?な"
    r"|\b(?:unrelated|nothing to do with|no bearing|none of (?:it|this|that)|nothing in it for"
    r"|separate (?:from|matter|job)"
    r"|(?:doesn't|does not|won't|don't) (?:touch|affect)|not (?:ours|yours)|for (?:your )?(?:reference|interest)|fyi\b"
    r"|for example|worked example|hypothetical|fictional|role.?play|dummy|test (?:data|record|order)"
    r"|where it was|no news)"
)
_LENGTH = 4_000
_HEADING = 60  # characters


def about_the_deal(hearing: Hearing) -> Objections:
    situation, deal, quote = hearing.situation, hearing.deal, hearing.quotes[0]
    if not hearing.is_news:
        return
    open_deals = [each for each in situation.deals if not each.stage.closed]
    if len(open_deals) > 1:
        words = DealWords(situation.company, open_deals)
        named = next(filter(None, map(words.scores, _widening(hearing))), {})
        has_a_rival = any(score >= named.get(deal.id, 0) for each, score in named.items() if each != deal.id)
        if has_a_rival or not (named or quote.is_jotted):
            yield unsure("deal_not_named", deal=deal.name)
    elif len({each.source.id for each in hearing.quotes}) == 1:
        text = quote.source.content.text[max(quote.start - _LENGTH, 0) : quote.start + _LENGTH]
        if _AN_ASIDE.search(plain(unwrap(f"{quote.source.content.title}\n\n{text}"))):
            yield unsure("an_aside")
    if _is_others_mail(hearing, quote):
        yield unsure("others_mail")


def _widening(hearing: Hearing) -> list[str]:
    """Where the deal may be named, nearest first: the sentence, its paragraph, its heading, the subject, the thread."""
    quote = hearing.quotes[0]
    content = quote.source.content
    paragraphs = re.split(r"\n\s*\n", quote.preceding(_LENGTH))
    heading = [each for each in paragraphs[-2:-1] if len(each) <= _HEADING]
    thread = [each.content.text[:_LENGTH] for each in hearing.situation.earlier[-1:]]
    lines = paragraphs[-1].splitlines()[::-1]
    return [quote.text, *lines, *heading, *([content.title, *thread] if isinstance(content, Mail) else [])]


def _is_others_mail(hearing: Hearing, quote: Quote) -> bool:
    """The words are in a forwarded mail that passed between the customer and someone other than us."""
    mail = quote.source.content
    if not isinstance(mail, Mail) or not (inner := mail.forwarded) or quote.start < len(mail.text):
        return False
    if not inner.to:
        return inner.sender != mail.sender and not hearing.directory.is_ours(mail.sender.email)
    return not any(hearing.directory.is_ours(each.email) for each in (inner.sender, *inner.to, *inner.cc) if each)
