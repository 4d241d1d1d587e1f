"""Finds the relations that one source states about one customer."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from salesdesk.grammar.patterns import pattern
from salesdesk.grammar.sentences import split_sentences, unwrap
from salesdesk.intake.names import fold, is_japanese, name_parts, short_forms
from salesdesk.intake.speakers import attendee_lines
from salesdesk.reading.relations import forms
from salesdesk.reading.relations.cast import Cast
from salesdesk.reading.relations.mentions import POST, RANK, Mention, mentions_in
from salesdesk.reading.relations.periods import period_in
from salesdesk.records.base import stable_id
from salesdesk.records.crm import Company
from salesdesk.records.evidence import Evidence
from salesdesk.records.facts import BETWEEN_TWO, DEPARTURES, OF_A_DEAL, ROLES, Fact, Person, Relation
from salesdesk.records.files import Chat, Mail, Minutes
from salesdesk.records.profile import Profile
from salesdesk.records.sources import Part, Source

_LONGEST_SENTENCE = 400  # characters
_LONGEST_TEXT = 100_000
_MOST_MENTIONS = 40  # in a sentence
_SIGNATURE = 8  # lines
_TITLE = pattern(
    rf"(?:[^\s、。]{{2,16}}[部課室] ?)?[^\s、。]{{0,8}}(?:{RANK})|(?:\b[A-Z]\w+ ){{0,2}}\b(?=[A-Z])(?i:{POST})"
)
_AWAY = pattern(r"(?:欠席|不在|\b(?:absent|apologies|regrets)\b)", re.IGNORECASE)
_MARKED_AWAY = pattern(r"[^,、]*[(（](?:欠席|absent)[)）]")
_NO_TASK = pattern(
    r"(?:it|this|that|them|so|今後|現在|今回|こちら|そちら|それ|これ|後任|.*的に)$"
    r"|(?:that|a look|you|running (?:late|behind))\b",
    re.IGNORECASE,
)


class Passage(NamedTuple):
    """A stretch of `Source.text` in one voice. Written minutes are in nobody's."""

    start: int
    end: int
    speaker: Person | None


class RelationReader:
    def __init__(self, source: Source, part: Part, company: Company, me: Profile, cast: Callable[[], Cast]) -> None:
        """`cast` is called only if there is somebody to look up."""
        self._source, self._part, self._company, self._me = source, part, company, me
        self._text = source.text
        self._make_cast = cast
        self._leaver: Person | None = None

    @cached_property
    def cast(self) -> Cast:
        return self._make_cast()

    def read(self, passage: Passage) -> Iterator[Fact]:
        text = self._text[passage.start : min(passage.end, passage.start + _LONGEST_TEXT)]
        is_mail, lower = isinstance(self._source.content, Mail), unicodedata.normalize("NFKC", text).lower()
        every = (*forms.ENGLISH, *(() if text.isascii() else forms.JAPANESE))
        possible = [form for form in every if not (form.among_us and is_mail) and form.cue.search(lower)]
        previous = ""
        for start, end in split_sentences(text) if possible else ():
            quote = text[start:end]
            plain = unicodedata.normalize("NFKC", unwrap(quote))
            if len(plain) <= _LONGEST_SENTENCE and (cued := [f for f in possible if f.cue.search(plain.lower())]):
                yield from self._sentence(quote, plain, previous, cued, passage.speaker)
            previous = plain[:_LONGEST_SENTENCE]

    def signature(self, passage: Passage) -> Iterator[Fact]:
        """The writer's title, where it stands on or beside the line with their name."""
        writer = passage.speaker
        if not writer or not (names := name_parts(writer.name)):
            return
        lines = self._text[passage.start : passage.end].rstrip().splitlines(keepends=True)[1:][-_SIGNATURE:]
        for index in (at for at, line in enumerate(lines) if all(name in line for name in names) and len(line) < 80):
            for at in (at for at in (index, index + 1, index - 1) if 0 <= at < len(lines) and len(lines[at]) < 80):
                line = re.sub("|".join(map(re.escape, names)), "", lines[at])
                if not re.search(r"[。?？]|です|ます|様|[a-z]{4}\.$", line.strip()) and (title := _TITLE.search(line)):
                    quote = "".join(lines[min(at, index) : max(at, index) + 1]).strip()
                    yield self._fact("works_at", self.cast.known(writer), quote, writer, detail=title[0].strip())
                    return

    def attendance(self, minutes: Minutes) -> Iterator[Fact]:
        for line in attendee_lines(minutes.text[:_LONGEST_TEXT]):
            for clause in re.split(r"[。;]|\. ", line):
                listed = unicodedata.normalize("NFKC", _AWAY.split(_MARKED_AWAY.sub("", clause))[0])
                for mention in (each for each in self._mentions(listed) if each.kind == "name"):
                    if (who := self.cast.resolve(mention, None)).email:
                        yield self._fact("attended", who, line.strip(), None, detail=minutes.title)
        for name, turn in {turn.speaker: turn for turn in reversed(minutes.turns)}.items():
            quote = minutes.text[turn.start : turn.end].strip()[:80]
            if quote and (who := self.speaker_called(name)).email:
                yield self._fact("attended", who, quote, who, detail=minutes.title)

    def speaker_called(self, label: str) -> Person:
        named = self._mentions(unicodedata.normalize("NFKC", label))
        return self.cast.resolve(named[0] if named else Mention(0, 0, label), None)

    @cached_property
    def _firms(self) -> set[str]:
        names = (self._company.name, *self._company.nicknames)
        return {word for name in names for word in (*fold(name).split(), *short_forms(name))}

    def _mentions(self, plain: str) -> list[Mention]:
        blanked = forms.FORMS_OWN.sub(lambda words: "_" * len(words[0]), plain)
        return mentions_in(blanked, known=self.cast.names, firms=self._firms)[:_MOST_MENTIONS]

    def _sentence(
        self, quote: str, plain: str, previous: str, cued: list[forms.Form], speaker: Person | None
    ) -> Iterator[Fact]:
        mentions = self._mentions(plain)
        marked = _marked(plain, mentions)
        speaker = self.cast.known(speaker) if speaker else None
        seen: set[tuple[str, str]] = set()
        for form in cued:
            for found in (found for shape in form.shapes for found in shape.finditer(marked)):
                groups = {name: text for name, text in found.groupdict().items() if text}
                detail = groups.pop("detail", "").strip(" .-・*")
                named = {role: mentions[ord(mark) - forms.FIRST_MARK] for role, mark in groups.items()}
                people = {role: self._person(each, plain, previous, speaker) for role, each in named.items()}
                subject = named.get("who") or named.get("owner")
                who = people.get("who") or people.get("owner") if subject else self._implied(form, found, speaker)
                other = people.get("other")
                if post := named.get("post"):
                    detail = post.title if post.kind == "post" and subject and subject.kind != "post" else ""
                if not who or not _is_new(form.relation, who, other, detail, seen):
                    continue
                seen |= {(form.relation, who.key), *([("successor", other.key)] if other else [])}
                if form.relation in DEPARTURES:
                    self._leaver = who
                fact = self._fact(form.relation, who, quote, speaker, other=other, detail=detail)
                yield self._qualified(fact, plain)
        for mention in (each for each in mentions if each.kind == "name" and each.title):
            who = self.cast.resolve(mention, speaker)
            if any(key == who.key for _, key in seen) and ("works_at", who.key) not in seen:
                yield self._fact("works_at", who, quote, speaker, detail=mention.title)

    def _person(self, mention: Mention, plain: str, previous: str, speaker: Person | None) -> Person | None:
        if mention.kind == "speaker":
            return speaker
        if mention.kind == "third":  # only where one person has just been named
            before = (self._mentions(text) for text in (plain[: mention.start], previous))
            named = next(filter(None, ([each for each in found if each.kind == "name"] for found in before)), [])
            meant = self.cast.resolve(named[0], speaker) if len(named) == 1 else None
            return meant if meant and not meant.is_a_lone_word else None
        return self.cast.resolve(mention, speaker, is_tagged=plain.endswith("@", 0, mention.start))

    def _implied(self, form: forms.Form, found: re.Match[str], speaker: Person | None) -> Person | None:
        """Whom a sentence with no subject is about. In chat, Japanese leaves out other subjects than oneself."""
        if re.search(r"\bmy\b", found[0], re.IGNORECASE):
            return speaker
        if form.relation == "succeeded_by" and self._leaver:
            return self._leaver
        return speaker if is_japanese(found[0]) and isinstance(self._source.content, Mail) else None

    def _qualified(self, fact: Fact, plain: str) -> Fact:
        said_on = self._me.day_of(fact.at)
        period = period_in(plain, fact.relation, said_on=said_on, zone=self._me.timezone)
        final = fact.relation == "approves" and bool(forms.FINAL.search(plain))
        return fact.but(**period._asdict(), final=final, replaces=bool(forms.IN_PLACE.search(plain)))

    def _fact(
        self,
        relation: Relation,
        who: Person,
        quote: str,
        speaker: Person | None,
        *,
        other: Person | None = None,
        detail: str = "",
    ) -> Fact:
        source, part, content = self._source, self._part, self._source.content
        evidence = Evidence(
            source=source.id,
            quote=quote,
            speaker=speaker.name if speaker else "",
            side=None if not speaker else "us" if speaker.ours else "them",
            at=source.at,
        )
        return Fact(
            id=stable_id("fact", source.id, part.company, relation, who.key, other and other.key, detail, quote),
            relation=relation,
            who=who,
            other=other,
            detail=detail,
            company=part.company,
            deal=part.deal if relation in OF_A_DEAL else None,
            sure=part.sure or relation not in OF_A_DEAL,
            evidence=evidence,
            at=source.at,
            audience="team" if isinstance(content, Chat) and content.audience == "public" else "workspace",
        )


def _marked(plain: str, mentions: list[Mention]) -> str:
    """The sentence with each mention as the one character that the forms take for a person."""
    marked = re.sub("[\ue000-\ue0ff]", " ", plain)
    for index, mention in reversed(list(enumerate(mentions))):
        start = mention.start - plain.endswith("@", 0, mention.start)
        marked = marked[:start] + chr(forms.FIRST_MARK + index) + marked[mention.end :]
    return marked


def _is_new(relation: Relation, who: Person, other: Person | None, detail: str, seen: set[tuple[str, str]]) -> bool:
    """Whether it is a whole fact that its sentence has not given yet. `seen` pairs those relations with people."""
    known = {each for each, key in seen if key == who.key}
    if relation in known or who == other or (relation in BETWEEN_TWO and not other):
        return False
    if relation == "does" and known & {*ROLES, "succeeded_by", "successor"}:
        return False  # the task only restates the role
    if relation in ("does", "works_at"):
        return bool(detail) and not _NO_TASK.match(detail)
    return not (relation in ROLES and who.ours)
