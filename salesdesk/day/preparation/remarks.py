"""What has been said about one deal, sentence by sentence, as the built-in reader understands it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import islice

from salesdesk.day.checklist import checklist
from salesdesk.day.preparation import cues
from salesdesk.reading.claims import ASK, LIKELY, Claim, Speech
from salesdesk.reading.features import Voice
from salesdesk.reading.reader import read
from salesdesk.records.asking import Citation
from salesdesk.records.base import CompanyId
from salesdesk.records.crm import Company
from salesdesk.records.files import Mail, Minutes
from salesdesk.records.meetings import Background
from salesdesk.records.sources import Part, Situation, Source

# Reading is the dear step, so a long history is read in full only at its newest end, and by cues beyond that.
_NEWEST, _WRITERS, _JOTS = 8, 6, 6  # sources
_IN_FULL = 7000  # characters, in all
_HITS = 3  # paragraphs for each cue
_LONGEST_PARAGRAPH = 1200
_SEARCHED = 150_000  # characters
_SOUGHT = (
    cues.BUDGET,
    cues.APPROVAL,
    cues.NEED,
    cues.CONCERN,
    cues.UNSETTLED,
    re.compile(r"他社|競合|相見積|結論|決定|発注|\b(?:competit|other (?:vendor|supplier)|decision)", re.IGNORECASE),
)
_HEADING = re.compile(
    r"#+ .*|[■◆●]\s?[^。：:]{1,14}|【.{1,14}】|\*\*.{1,30}\*\*:?|.{1,24}[:：]|(?:\d\. ?)?[^。：:・-]{0,4}事項"
    r"|(?i:decisions?|open \w+|actions?(?: items)?|next steps|notes|discussion|agenda)|宿題|次回"
)
_UNREAD = {"quoted": "", "attachments": ()}
_BREAK = re.compile(r"\n[ \t\u3000]*\n")


@dataclass(frozen=True, eq=False)
class Remark:
    claim: Claim
    voice: Voice
    source: Source
    day: date  # in the person's zone
    sure: bool = True  # false if it may be about another of the customer's deals

    @property
    def text(self) -> str:
        return self.claim.text

    @property
    def at(self) -> datetime:
        return self.claim.evidence.at

    @property
    def is_jotted(self) -> bool:
        return is_jot(self.source)

    @property
    def is_question(self) -> bool:
        return self.text.endswith(("?", "？", "か。", "か"))

    @property
    def is_heading(self) -> bool:
        return not self.claim.evidence.speaker and _HEADING.fullmatch(self.text) is not None

    @property
    def is_whole(self) -> bool:
        """Not a heading, a lead-in, a bare yes, or the list of who met where."""
        is_a_frame = self.is_heading or self.text.endswith((":", "：")) or cues.HEAD_OF_MINUTES.match(self.text)
        return len(self.text) >= 8 and not is_a_frame

    @property
    def is_about_them(self) -> bool:
        """Their own words, or our record of them."""
        return self.voice in ("them", "minutes")

    @property
    def address(self) -> str:
        """Of whoever wrote it. Empty for what was spoken or noted."""
        mail = self.source.content
        if not isinstance(mail, Mail):
            return ""
        is_forwarded = mail.forwarded and self.claim.start >= len(mail.text)
        sender = mail.forwarded.sender if mail.forwarded and is_forwarded else mail.sender
        return sender.email if sender else ""

    @property
    def citation(self) -> Citation:
        return Citation(source=self.source.id, quote=self.claim.evidence.quote)


def is_jot(source: Source) -> bool:
    return isinstance(source.content, Minutes) and source.content.jotted


def parts_on(source: Source, background: Background) -> list[Part]:
    """This deal's stretches of it. None of a mail that is automatic, unsent, forged or from a look-alike."""
    content, placement = source.content, source.placement
    if not placement or placement.author == "lookalike":
        return []
    if isinstance(content, Mail):
        is_strangers = placement.author == "stranger" and not placement.by_hand
        if content.automatic or content.draft or content.authentication_failed or is_strangers:
            return []
    return [part for part in placement.parts if part.deal == background.deal.id]


def remarks_on(background: Background) -> list[Remark]:
    """Newest first, and within one source in the order said. Greetings, signatures and orders are left out."""
    remarks: dict[tuple[str, int], Remark] = {}
    for source, part in _stretches(background):
        for remark in remarks_in(situation_for(source, part, background)):
            remarks.setdefault((source.id, remark.claim.start), remark)
    return sorted(remarks.values(), key=lambda each: (-each.at.timestamp(), each.source.id, each.claim.start))


def remarks_in(situation: Situation) -> Iterator[Remark]:
    for speech in read(situation).speeches:
        if speech.medium != "attached":
            for claim in _of_substance(speech, situation.company.name):
                yield Remark(claim, speech.voice, situation.source, speech.day, situation.part.sure)


def situation_for(source: Source, part: Part, background: Background) -> Situation:
    if isinstance(source.content, Mail):  # neither is ever quoted here, and both take time to read
        source = source.model_copy(update={"content": source.content.model_copy(update=_UNREAD)})
    company = background.company or Company(id=CompanyId(""), name="")
    return Situation(
        me=background.me,
        source=source,
        part=part,
        company=company,
        deals=(background.deal, *background.other_deals),
        contacts=background.contacts,
        domains=company.domains,
    )


def _of_substance(speech: Speech, company: str) -> Iterator[Claim]:
    points = "\n".join(checklist(speech.claims, writer=speech.claims[0].evidence.speaker, company=company))
    for claim in speech.claims:
        is_order = claim.does("order") >= (ASK if claim.mentions("assistant") else LIKELY)
        is_order = is_order or bool(claim.mentions("assistant") and cues.TO_AN_ASSISTANT.match(claim.text))
        if not is_order and (speech.voice == "minutes" or claim.text[3:] in points):
            yield claim


def _stretches(background: Background) -> Iterator[tuple[Source, Part]]:
    usable = [
        (source, part)
        for source in background.sources
        if isinstance(source.content, Mail | Minutes)
        for part in parts_on(source, background)
    ]
    room, rest = _IN_FULL, []
    wanted = _worth_reading([source for source, _ in usable])
    for source, part in usable:
        text = _said(source)[: part.end]
        if is_jot(source) and source.id in wanted and len(text) <= _LONGEST_PARAGRAPH:
            yield source, part
        elif source.id in wanted and len(text) - part.start <= room:
            room -= len(text) - part.start
            yield source, part
        else:
            rest.append((source, part, text))
    for cue in _SOUGHT:
        yield from islice(_paragraphs_with(cue, rest), _HITS)


def _worth_reading(sources: Sequence[Source]) -> set[str]:
    """The newest, the person's own notes, the last minutes, and each writer's last mail."""
    last: dict[str, Source] = {}
    for source in sources:
        if not is_jot(source):
            last.setdefault(source.content.sender.email if isinstance(source.content, Mail) else "", source)
    jots = filter(is_jot, sources)
    return {each.id for each in (*sources[:_NEWEST], *islice(jots, _JOTS), *islice(last.values(), _WRITERS))}


def _said(source: Source) -> str:
    content = source.content
    return (
        f"{content.text}\n\n{content.forwarded.text}"
        if isinstance(content, Mail) and content.forwarded
        else content.text
    )


def _paragraphs_with(cue: re.Pattern[str], sources: list[tuple[Source, Part, str]]) -> Iterator[tuple[Source, Part]]:
    """Whole paragraphs or turns, since an order to an assistant runs to the end of its own."""
    room = _SEARCHED
    for source, part, text in sources:
        content, placement = source.content, source.placement
        if isinstance(content, Mail) and placement and placement.author == "us" and not content.forwarded:
            continue
        spans = set()
        for hit in cue.finditer(text, part.start, part.start + room):
            start, end = _paragraph_at(hit.start(), text, source)
            if (start, end) not in spans and end - start <= _LONGEST_PARAGRAPH:
                yield source, part.model_copy(update={"start": max(start, part.start), "end": min(end, len(text))})
            spans.add((start, end))
            if len(spans) > _HITS:
                break
        if (room := room - len(text) + part.start) <= 0:
            return


def _paragraph_at(position: int, text: str, source: Source) -> tuple[int, int]:
    turns = source.content.turns if isinstance(source.content, Minutes) else ()
    if turn := next((each for each in turns if each.start <= position < each.end), None):
        return turn.start, turn.end
    after = _BREAK.search(text, position)
    start = max((gap.end() for gap in _BREAK.finditer(text, 0, position)), default=0)
    return start, after.start() if after else len(text)
