"""The built-in reader: a source and its thread as speeches, each made of classified sentences."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from salesdesk.grammar.asides import bargaining_room
from salesdesk.grammar.sentences import split_sentences
from salesdesk.reading.claims import ASK, LIKELY, WRITE, Claim, Reading, Speech
from salesdesk.reading.jotted import firmed, is_jotted
from salesdesk.reading.passages import passages_of
from salesdesk.reading.sentences import acts_of_the_whole, classify
from salesdesk.records.files import Mail, Minutes
from salesdesk.records.sources import Situation, Source

_THREAD_DEPTH = 6  # earlier sources that an answer may refer to
_QUOTED_LENGTH = 800
_QUOTE_MARKS = re.compile(r"^[>＞ ]+", re.MULTILINE)
_PARAGRAPH_END = re.compile(r"\n\s*\n")


def read(situation: Situation) -> Reading:
    """What the situation's part of its source states, after what the thread has stated about the same deal."""
    return _read(_Same(situation))


@dataclass(frozen=True, eq=False)
class _Same:
    """A key for this very situation, which proposals, holds and drafts all read. Hashing its contents is dear."""

    situation: Situation

    def __hash__(self) -> int:
        return id(self.situation)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.situation is self.situation


@lru_cache(maxsize=4)
def _read(same: _Same) -> Reading:
    situation, part = same.situation, same.situation.part
    earlier = (
        speech
        for source in situation.earlier[-_THREAD_DEPTH:]
        if source.placement and not (isinstance(source.content, Mail) and source.content.authentication_failed)
        for each in source.placement.parts
        if each.company == part.company and (each.deal == part.deal or not each.sure or not part.sure)
        for speech in _speeches(source, situation, each.start, each.end)
    )
    speeches = tuple(_speeches(situation.source, situation, part.start, part.end))
    return Reading(speeches, tuple(earlier), _quoted(situation, speeches))


def _quoted(situation: Situation, speeches: tuple[Speech, ...]) -> Speech | None:
    """What a customer's date or yes is answering. Its claims bear the answer's evidence, since history is none."""
    mail, reply = situation.source.content, speeches[-1] if speeches else None
    if not isinstance(mail, Mail) or not reply or reply.voice != "them":
        return None
    if not reply.days and reply.does("accept") < WRITE:
        return None
    text = _QUOTE_MARKS.sub("", mail.quoted[:_QUOTED_LENGTH])
    quotes = tuple(text[left:right] for left, right in split_sentences(text))
    sentences = classify(quotes, "us", mail.title, reply.day, situation.me.timezone)
    claims = tuple(each.claim(reply.clearest("accept").evidence, 0, situation.deal) for each in sentences)
    return Speech("us", claims, reply.day) if claims else None


def _speeches(source: Source, situation: Situation, start: int, end: int | None) -> Iterator[Speech]:
    text = source.text
    stop = len(text) if end is None else end
    unsaid = bargaining_room(text) if isinstance(source.content, Minutes) else []
    for passage in passages_of(source, situation):
        spans = [
            (begin + left, begin + right)
            for begin, finish in ((max(begin, start), min(finish, stop)) for begin, finish in passage.spans)
            for left, right in split_sentences(text[begin:finish])
            if not any(begin + left in aside for aside in unsaid)
        ]
        today = situation.me.day_of(passage.at)
        quotes = tuple(text[left:right] for left, right in spans)
        sentences = classify(quotes, passage.voice, passage.subject, today, situation.me.timezone)
        claims = {
            sentence.claim(passage.evidence(source, quote), left, situation.deal): sentence
            for (left, _), quote, sentence in zip(spans, quotes, sentences, strict=True)
        }
        if kept := tuple(_without_orders(list(claims), text)):
            acts = acts_of_the_whole(passage.voice, tuple(claims[claim] for claim in kept))
            kept = tuple(map(firmed, kept)) if is_jotted(source) else kept
            yield Speech(passage.voice, kept, today, passage.medium, acts)


def _without_orders(claims: list[Claim], text: str) -> Iterator[Claim]:
    """An order to an assistant runs to the end of its paragraph."""
    resume = 0
    for claim in claims:
        if claim.start < resume:
            continue
        to_a_person = claim.does("ask") >= ASK and not claim.mentions("assistant")
        if claim.does("order") >= max(LIKELY, claim.does("intro")) and not to_a_person:
            gap = _PARAGRAPH_END.search(text, claim.start)
            resume = gap.end() if gap else len(text)
        else:
            yield claim
