"""Dates in the light of the thread: a correction or a bare answer takes its role from what it refers to."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import takewhile

from salesdesk.reading.claims import ASK, LIKELY, Claim, Day, Reading, Speech
from salesdesk.reading.dated import DECIDING, Dated, as_expected, following, is_ahead, is_bare, stands_alone
from salesdesk.reading.shifts import shifted_days

_A_DECISION = {"decision": 1.0}
_BEYOND_DOUBT = 0.9
_DAY_ALONE = re.compile(r"(?:[Tt]he )?\d{1,2}(?:st|nd|rd|th|日)")
_HINT = 0.2
_NEAR = 200  # characters between a wrong date and the one that replaces it


_Correction = tuple[list[Dated], Dated]  # the dates that are taken back, and the one that is put in their place


def dates_of(reading: Reading, close_date: date | None) -> list[Dated]:
    """The source's dates in order, without those that it goes on to correct."""
    dates: list[Dated] = []
    corrected: set[int] = set()
    for index, speech in enumerate(reading.speeches):
        before = reading.before(index)
        stated = [Dated(each, claim, day) for each in before for claim, day in each.days[-20:]]
        own = [_referring_back(Dated(speech, claim, day), stated) for claim, day in speech.days]
        wrong, right = _correction(speech, own[:40], stated, close_date) or ([], None)
        right = right or _answer(speech, own, [*filter(None, [reading.quoted]), *before[-1:]])
        corrected |= {id(each.day) for each in wrong}
        if reading.quoted and _asks_when([reading.quoted]):
            own = [each._replace(in_context=is_bare(each.claim)) for each in own]
        dates += [right if right and each.day.mention is right.day.mention else each for each in own]
        dates += shifted_days(speech, stated, close_date)
        if speech.medium == "spoken":
            dates = _as_repaired(dates, speech)
    return [each for each in dates if id(each.day) not in corrected]


def _referring_back(dated: Dated, stated: list[Dated]) -> Dated:
    """After "9 July", "the 9th" means that day, though the 9th of June is nearer."""
    mention = dated.day.mention
    days = (each.day.mention.value for each in reversed(stated) if each.day.mention.exact)
    meant = next((day for day in days if day.day == mention.value.day and day > mention.value), None)
    if not meant or not _DAY_ALONE.fullmatch(mention.text):
        return dated
    return dated._replace(day=Day(mention.model_copy(update={"value": meant}), dated.day.roles))


def _as_repaired(dates: list[Dated], turn: Speech) -> list[Dated]:
    """A speaker who names a day for something, and then only days, has been looking for the right one."""
    own = sorted((each for each in dates if each.speech is turn), key=lambda each: each.claim.start)
    bare = list(takewhile(_is_only_a_day, reversed(own)))
    if not bare or len(bare) == len(own) or not is_ahead(first := own[-len(bare) - 1]):
        return dates
    # In "the day after, the Tuesday" the weekday only names the day that was counted.
    right = max((each for each in bare if each.claim is bare[0].claim), key=lambda each: each.replaces is not None)
    if right.day.mention.value == first.day.mention.value or right.claim.start - first.claim.start > _NEAR:
        return dates
    replaced = {id(each) for each in (first, *bare)}
    return [*(each for each in dates if id(each) not in replaced), following(right, first)]


def _is_only_a_day(dated: Dated) -> bool:
    return is_bare(dated.claim) and stands_alone(dated.claim, dated.day.mention)


def _correction(speech: Speech, own: list[Dated], stated: list[Dated], close_date: date | None) -> _Correction | None:
    # Speech corrects itself in few words, and often.
    needed = ASK if speech.medium == "spoken" else LIKELY
    fix = speech.clearest("fix", "slip")
    if fix.mentions("replace", "mistake", "withdraw"):
        needed = _HINT
    changes = fix.does("fix", "slip") >= needed
    if named := _naming_the_old(speech, own, stated, close_date, changes=changes):
        return named
    return _naming_only_the_new(speech, fix, own, stated) if fix.does("fix") >= needed else None


def _naming_the_old(
    speech: Speech, own: list[Dated], stated: list[Dated], close_date: date | None, *, changes: bool
) -> _Correction | None:
    """As in "16 July, not 9 July". `changes` says that the speech has some sign of a change."""
    for index, old in enumerate(own):
        value = old.day.mention.value
        if not (old.day.chance("old") >= ASK or (is_bare(old.claim) and (changes or speech.medium == "spoken"))):
            continue
        same = (each for each in reversed([*stated, *own[:index]]) if each.day.mention.value == value)
        # With no sign of a change, only a speaker's own date of a moment ago is being taken back.
        unmarked = not changes and old.day.chance("old") < ASK
        original = next((each for each in same if not unmarked or each.speech is speech), None)
        after = own[index:] if unmarked else own
        others = [each for each in after if is_ahead(each) and each.day.mention.value != value]
        right = min(others, key=lambda each: (_distance(old, each), each.day.chance("old")), default=None)
        if right and _distance(old, right) < _NEAR:
            if original and original.day.role not in ("old", "past"):
                return [original, old], following(right, original)
            if value == close_date and not unmarked:
                return [old], as_expected(right, _A_DECISION)
    return None


def _naming_only_the_new(speech: Speech, fix: Claim, own: list[Dated], stated: list[Dated]) -> _Correction | None:
    """As in "Sorry, I meant 16 July", where `fix` is the sentence that says so."""
    right = next((each for each in own if is_ahead(each) and 0 <= each.claim.start - fix.start < _NEAR), None)
    earlier = [each for each in own if each.claim.start < fix.start and is_ahead(each)][-1:]
    earlier = earlier or [each for each in stated if each.speech.voice == speech.voice and is_ahead(each)]
    if right is None or not earlier:
        return None
    # Of several dates stated last, the one that the correction's own wording fits best.
    rivals = [each for each in earlier if each.speech is earlier[-1].speech]
    wrong = max(rivals, key=lambda each: right.day.roles.get(each.day.role, 0))
    fits = is_bare(right.claim) or wrong.day.role == right.day.role
    return ([wrong], following(right, wrong)) if fits and wrong.day.mention.value != right.day.mention.value else None


def _answer(speech: Speech, own: list[Dated], asked: Sequence[Speech]) -> Dated | None:
    """We asked when they will order, and one date of their reply says nothing of what it is for."""
    if speech.voice != "them" or not _asks_when(asked):
        return None
    if any(each.day.chance("decision") >= LIKELY and each.claim.mentions(*DECIDING) for each in own):
        return None
    bare = [each for each in own if is_ahead(each) and is_bare(each.claim) and each.day.chance("old", "hope") < LIKELY]
    bare = [each for each in bare if each.day.chance("promise", "request") < _BEYOND_DOUBT]
    return as_expected(bare[0], _A_DECISION) if len(bare) == 1 else None


def _asks_when(speeches: Sequence[Speech]) -> bool:
    questions = (
        claim for each in speeches if each.voice == "us" for claim in each.claims if claim.does("ask") >= LIKELY
    )
    return any(claim.mentions(*DECIDING) and (claim.days or claim.mentions("when")) for claim in questions)


def _distance(old: Dated, new: Dated) -> int:
    """What replaces a date more often follows it."""
    gap = new.claim.start + new.day.mention.start - old.claim.start - old.day.mention.start
    return gap if gap > 0 else -3 * gap
