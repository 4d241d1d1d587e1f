"""Whether a later mail of the thread has taken a value back."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from decimal import Decimal

from salesdesk.checking.hearing import Hearing, Objections, Quote, plain, refuted, unsure
from salesdesk.checking.wording import denial
from salesdesk.grammar.amendments import announces_change
from salesdesk.grammar.amounts import find_amounts
from salesdesk.grammar.dates import find_dates
from salesdesk.grammar.sentences import split_sentences, unwrap
from salesdesk.records.proposals import Kind
from salesdesk.records.values import Mention

_DISOWNED = re.compile(
    r"\b(?:disregard|ignore) (?:my|the|that) (?:last|previous|earlier) (?:e-?mail|mail|message|note)"
    r"|\b(?:sent|meant) (?:in error|for (?:another|a different))"
    r"|(?:先ほど|先程|前便|昨日)の?(?:メール|ご?連絡)[^。]{0,20}(?:破棄|誤送信|無視|撤回|取り消)"
)
_A_NOTE = 400  # bytes, which weighs Japanese and English about alike
_LENGTH = 5_000  # a retraction comes first in its mail


def taken_back(hearing: Hearing, mentions: Callable[[str, date], Sequence[Mention]]) -> Objections:
    """`mentions` finds the proposed value in a sentence that was written on the given day."""
    situation = hearing.situation
    for source in hearing.later_mails():
        if not source.placement or source.placement.author != situation.placement.author:
            continue
        text, today = source.content.text[:_LENGTH], hearing.day_of(source)
        if _DISOWNED.search(plain(unwrap(text))):
            yield unsure("mail_withdrawn")
        # Nothing takes a write back, so it waits wherever the writer's next words may be a correction.
        if hearing.is_news and _may_correct(hearing, text, today):
            yield unsure("may_be_corrected")
        for start, end in split_sentences(text):
            evidence = hearing.quotes[0].evidence.model_copy(update={"quote": text[start:end]})
            quote = Quote(evidence, source, start, today, situation.me.timezone)
            for mention in mentions(quote.text, today):
                if any(denial(quote, mention)):
                    yield refuted("taken_back", value=mention.text)


def _may_correct(hearing: Hearing, text: str, today: date) -> bool:
    """It has a word of change, or is a short note with another value of the same kind."""
    if announces_change(text):
        return True
    if len(text.encode()) > _A_NOTE:
        return False
    if hearing.proposal.kind is Kind.AMOUNT:
        return any(each.value != Decimal(str(hearing.proposal.after)) for each in find_amounts(text))
    days = find_dates(text, today=today, zone=hearing.situation.me.timezone)
    return any(each.value.isoformat() != hearing.proposal.after for each in days)
