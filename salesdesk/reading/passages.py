"""Who says which stretch of a source: the sender, a forwarded writer, an attachment, or a speaker in a meeting."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import groupby
from typing import NamedTuple

from salesdesk.reading.claims import Medium
from salesdesk.reading.features import SPOKEN, Voice
from salesdesk.reading.jotted import start_of_news
from salesdesk.reading.parties import is_customers, is_ours
from salesdesk.reading.signatures import message_spans
from salesdesk.records.base import Side
from salesdesk.records.files import Document, Forwarded, Mail, Minutes
from salesdesk.records.proposals import Evidence
from salesdesk.records.sources import Placement, Situation, Source

# Of a voice or an author. Minutes and strangers are on neither side.
SIDES: dict[str, Side] = {"us": "us", "colleague": "us", "them": "them", "reseller": "them"}
_STALE = timedelta(days=45)  # an older mail is forwarded for reference, not as news


class Passage(NamedTuple):
    voice: Voice
    speaker: str
    at: datetime
    subject: str
    spans: tuple[tuple[int, int], ...]  # in `Source.text`
    medium: Medium = "written"

    def evidence(self, source: Source, quote: str) -> Evidence:
        return Evidence(source=source.id, quote=quote, speaker=self.speaker, side=SIDES.get(self.voice), at=self.at)


def passages_of(source: Source, situation: Situation) -> list[Passage]:
    """In the order in which they were said. Strangers, automatic mail, drafts and calendar entries say nothing."""
    content, placement = source.content, source.placement
    if placement is None:
        return []
    if isinstance(content, Mail):
        return [] if content.automatic or content.draft else list(_mail(source, content, placement, situation))
    if isinstance(content, Minutes):
        return _minutes(source, content, placement)
    if isinstance(content, Document):
        return [Passage("us", "", source.at, content.title, ((0, len(content.text)),), "attached")]
    return []


def _mail(source: Source, mail: Mail, placement: Placement, situation: Situation) -> Iterator[Passage]:
    text, position = source.text, len(mail.text)
    voice = _voice(placement)
    speaker = mail.sender.name or mail.sender.email
    spans = tuple(message_spans(mail.text, sender=mail.sender.name))
    own = owner = Passage(voice, speaker, source.at, mail.title, spans) if voice else None
    if mail.forwarded and mail.forwarded.text:
        position = text.index(mail.forwarded.text, position)
        owner = _forwarded(source, mail.forwarded, position, situation) if own else None
        position += len(mail.forwarded.text)
        if owner:
            yield owner
    for attachment in mail.attachments:
        if attachment.text and owner:
            start = text.index(attachment.text, position)
            position = start + len(attachment.text)
            yield owner._replace(subject=attachment.name, spans=((start, position),), medium="attached")
    if own:
        yield own


def is_stale(mail: Forwarded, source: Source) -> bool:
    return mail.date is not None and source.at - mail.date > _STALE


def _voice(placement: Placement) -> Voice | None:
    if placement.is_ours:
        return "colleague" if placement.internal else "us"
    if placement.author in ("them", "reseller") or (placement.author == "stranger" and placement.by_hand):
        return "them"
    return None


def _forwarded(source: Source, mail: Forwarded, offset: int, situation: Situation) -> Passage | None:
    voice: Voice
    if mail.sender is None or is_stale(mail, source):
        return None
    if is_customers(mail.sender.email, situation):
        voice = "them"
    elif is_ours(mail.sender.email, situation.me):
        voice = "us" if any(is_customers(each.email, situation) for each in (*mail.to, *mail.cc)) else "colleague"
    else:
        return None
    spans = tuple((offset + start, offset + end) for start, end in message_spans(mail.text, sender=mail.sender.name))
    at = min(mail.date or source.at, source.at)
    return Passage(voice, mail.sender.name or mail.sender.email, at, mail.subject, spans)


def _minutes(source: Source, minutes: Minutes, placement: Placement) -> list[Passage]:
    # Notes also start lines with a name, as in a list of actions, so only a text made of turns is a conversation.
    said = sum(turn.end - turn.start for turn in minutes.turns)
    sides = {placement.speakers.get(turn.speaker) for turn in minutes.turns}
    if not minutes.turns or not (minutes.spoken or (said * 2 > len(minutes.text) and sides >= {"us", "them"})):
        start = start_of_news(minutes.text) if minutes.jotted else 0
        return [Passage("minutes", "", source.at, minutes.title, ((start, len(minutes.text)),))]
    passages = []
    for speaker, turns in groupby(minutes.turns, lambda turn: turn.speaker):
        voice: Voice = "colleague" if placement.internal else placement.speakers.get(speaker, "minutes")
        spans = tuple((turn.start, turn.end) for turn in turns)
        passages.append(Passage(voice, speaker, source.at, SPOKEN, spans, "spoken"))
    return passages
