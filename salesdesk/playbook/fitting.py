"""Which lessons' conditions hold for a deal now. A lesson stays away unless each condition that it states is met."""

from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from functools import cache, partial

from salesdesk.day.preparation.attendees import attendees_of
from salesdesk.day.preparation.standing import Standing, is_bargaining
from salesdesk.grammar.variants import comparable
from salesdesk.playbook.cues import TOPICS, cue, topics_in
from salesdesk.playbook.meaning import notions_in, words_in
from salesdesk.playbook.pages import names_by_label
from salesdesk.records.lessons import Lesson, Occasion
from salesdesk.records.meetings import Background, Meeting
from salesdesk.tokens import fold

MOST = 3
_LATELY = timedelta(days=45)  # before the last word on the deal
# Notions of the thesaurus that say too little to keep a lesson out, or to bring it in.
_IN_ANY_DEAL = frozenset({"attend", "contact", "first", "last_minute", "mail", "meeting", "price", "proposal", "worry"})
_DENIED = cue(
    r"(?:は|も)(?:特に|一切)?(?:不要|結構です|ありません|ございません|(?:求め|考え|検討し|見)て(?:い|おり)(?:ません|ない))",
    r"no (?:need for|other|further)|not (?:asking|looking) (?:for|at)|(?:do not|don't|won't) need|there (?:is|are) no",
)


def fitting(background: Background, occasion: Occasion | None, meeting: Meeting | None = None) -> list[Lesson]:
    """At most `MOST`: those whose subject came up last, and of them the newest. None is for any occasion."""
    standing = Standing(background, meeting)
    possible = [each for each in background.lessons if _is_the_time(each, standing, occasion)]
    said = list(_lately(standing)) if possible else []
    found = [(at, each) for each in possible if (at := _came_up(each, said)) is not None]
    found.sort(key=lambda pair: (pair[0], -pair[1].origin.at.timestamp(), pair[1].id))
    return list({fold(each.advice): each for _, each in found}.values())[:MOST]


def _is_the_time(lesson: Lesson, standing: Standing, occasion: Occasion | None) -> bool:
    stages, occasions = lesson.conditions.stages, lesson.conditions.occasions
    return (not stages or standing.stage in stages) and (not occasions or not occasion or occasion in occasions)


def _lately(standing: Standing) -> Iterator[str]:
    """The meeting and who comes to it, then what the customer has said and we have noted, newest first. Folded."""
    if meeting := standing.meeting:
        titles = [each.title for each in attendees_of(standing) if each.comes and not each.is_ours]
        yield from map(fold, (meeting.title, meeting.text[:2000], *titles))
    for remark in standing.remarks:
        is_recent = standing.remarks[0].at - remark.at <= _LATELY
        if is_recent and remark.sure and remark.voice != "us" and not _DENIED.search(text := fold(remark.text)):
            yield f"{text} (discount)" if is_bargaining(remark) else text


def _came_up(lesson: Lesson, said: list[str]) -> int | None:
    """Where in `said` it first did. One that states no subject goes by that of its advice, or else by its stage."""
    conditions, when = lesson.conditions, fold(lesson.conditions.when)
    for topic in conditions.topics:
        when = when.replace(fold(topic), " ")
    notions = sorted(notions_in(when) - _IN_ANY_DEAL)
    topics = conditions.topics or (() if notions else topics_in(when or lesson.advice))
    places = [_first(said, partial(_speaks_of, topics=topics))] if topics else []
    if notions:
        found = [at for each in notions if (at := _first(said, partial(_names, notion=each))) is not None]
        # Beside a topic, the situation only narrows it. Alone, most of it must be so.
        places.append(min(found) if len(found) > (0 if topics else len(notions) / 2) else None)
    elif when and not topics:
        places.append(_first(said, partial(_says, when=when)))
    if not places:
        return len(said) if conditions.stages else None
    return None if None in places else places[0]


def _first(said: list[str], holds: Callable[[str], bool]) -> int | None:
    return next((at for at, text in enumerate(said) if holds(text)), None)


def _speaks_of(text: str, topics: Sequence[str]) -> bool:
    for topic in map(fold, topics):
        if known := _known_topics().get(topic):
            if TOPICS[known].search(text):
                return True
        elif comparable(topic) in comparable(text) or frozenset() < notions_in(topic) <= notions_in(text):
            return True
    return False


def _names(text: str, notion: str) -> bool:
    return notion in notions_in(text)


def _says(text: str, when: str) -> bool:
    """For a situation that the thesaurus does not know: most of its words, in one sentence."""
    wanted = {word for word in words_in(when) if len(word) > 1}
    return 2 * len(wanted.intersection(words_in(text))) > len(wanted)


@cache
def _known_topics() -> dict[str, str]:
    """By their names in any language, since a colleague's may differ."""
    return names_by_label("playbook.topic", TOPICS)
