"""Follows a decision day through its thread, since a day that was written stays wrong if its correction is missed.

A correction seldom says again what the day is for, so the classifier has little to go on. Here the thread supplies the
role, and the question is only whether the mail changes something, and whether that something could be anything else.
"""

import re
from datetime import date
from typing import NamedTuple

from salesdesk.grammar.amendments import amended_days, announces_change, names_a_change, weekdays_in
from salesdesk.grammar.folding import fold
from salesdesk.reading.claims import ASK, LIKELY, WRITE, Claim, Reading, Speech
from salesdesk.reading.dated import DECIDING, stands_alone
from salesdesk.records.values import DateMention

_LONGEST = 14  # sentences; a longer mail has other business, and says what each day is for
_A_NOTE = 400  # bytes, which weighs Japanese and English about alike
_OTHER_BUSINESS = re.compile(
    r"納[品期入]|稼働|着工|支払|請求|送[付りっ]|提出|返送|デモ|電話|戻り|開始|訪問|来社|調査|見学|打ち?合|までに|までで|締め?切"
    r"|\b(?:deliver|install|go.live|kick.?off|start|ship|invoice|pay|send|submit|demo|visit|survey|call\b|deadline"
    r"|complet|wait until|on site|ran\b|lasted|(?:is|be|am) back on)|\bby (?:the )?(?:\d{1,2}(?:st|nd|rd|th)|tomorrow)"
)
_THEREFORE = re.compile(r"\bso\b|ので|ため")
_A_MEETING = re.compile(r"会議|\bmeeting")
_STAYS = re.compile(
    r"変わ[りら](?:ませ|な|ず|あり|ござ)|変更(?:は|も)?(?:あり|ござ|な)|そのまま|\b(?:unchanged|still|stands|stays)\b"
)
_PASSED_BEFORE = re.compile(
    r"(?:\bnot|n't|\binstead of|\brather than|\bscr(?:ap|atch|ub)|\bfrom|\b(?:away|abroad|out|off|back|closed|shut) on"
    r"|(?<!off )(?<!back )(?<!poned )(?<!ayed )\b(?:until|till|through))(?: on)?(?: the)? $"
)
_PASSED_AFTER = re.compile(r"(?:では|じゃ)な|まで|から|[はもが][^、。]{0,12}(?:不在|休|出張|都合|無理|難し|ダメ|だめ)")


class MovedDay(NamedTuple):
    day: DateMention
    claims: tuple[Claim, ...]  # the correction, then what it corrects
    others: frozenset[date] = frozenset()  # that the correction could also mean
    clear: bool = True


def moved_day(reading: Reading, close_date: date | None, zone: str) -> MovedDay | None:
    """Where this source moves a decision day that the customer gave earlier in the thread."""
    if all(speech.voice != "them" for speech in reading.speeches):
        return None
    standing: MovedDay | None = None
    moved = None
    rivals: set[date] = set()  # days that the thread has named for other things
    for speech in (*reading.earlier, *reading.speeches):
        if speech.voice == "them" and speech.medium == "written":
            moved = _moved(speech, standing, rivals, zone) if standing else None
            standing = moved or _decision(speech, close_date) or standing
            moved = moved if speech in reading.speeches else None
        if standing and not moved:
            rivals |= {day.mention.value for _, day in speech.days if day.mention.exact} - {standing.day.value}
    return moved


def _decision(speech: Speech, close_date: date | None) -> MovedDay | None:
    for claim, day in reversed(speech.days):
        needed = ASK if day.mention.value == close_date else WRITE
        if day.mention.exact and day.chance("decision") >= needed:
            return MovedDay(day.mention, (claim,))
    return None


def _moved(speech: Speech, old: MovedDay, rivals: set[date], zone: str) -> MovedDay | None:
    if len(speech.claims) > _LONGEST or speech.on_the_whole("lost") >= WRITE:
        return None
    message = "\n".join(claim.text for claim in speech.claims)
    named = [
        (claim, day)
        for claim in speech.claims
        for day in amended_days(claim.text, old=old.day.value, today=speech.day, zone=zone, message=message)
    ]
    values = {each.value for _, each in named}
    marked = announces_change(message) or speech.does("fix", "slip") >= ASK or _sets_aside(named, old)
    if not marked and len(message.encode()) > _A_NOTE:
        return None
    new = [
        (claim, day)
        for claim, day in named
        if day.exact and speech.day < day.value != old.day.value and not _is_passed_over(claim, day)
        if not _has_other_business(claim, old, rivals)
    ]
    if not new or any(_says_it_stays(claim) for claim in speech.claims):
        return None
    new = [each for each in new if not each[1].ambiguous] or new
    new = [each for each in new if each[0].mentions("order", "decide")] or new
    claim, day = new[-1]
    about_it = old.day.value in values or claim.mentions("order", "decide")
    if not about_it and (values - {day.value}) & rivals:
        return None
    lead_in = (each for each in speech.claims if each.start < claim.start)
    distracted = not about_it and any(_has_other_business(each, old, rivals) for each in lead_in)
    weekdays = weekdays_in(claim.text) - {old.day.value.weekday()}
    others = frozenset(each.value for _, each in new) - {day.value}
    clear = not (others or distracted or day.ambiguous or (weekdays and day.value.weekday() not in weekdays))
    # With no word of a change, only a day that stands all but alone can be taken for one.
    alone = stands_alone(claim, day)
    follows = marked and _THEREFORE.search(claim.text) and claim.mentions("will")
    if not (about_it or alone or follows or names_a_change(message) or speech.does("slip") >= LIKELY):
        clear = False
        if not marked or rivals:
            return None
    return MovedDay(day, (claim, *old.claims), others, clear and old.clear)


def _sets_aside(named: list[tuple[Claim, DateMention]], old: MovedDay) -> bool:
    """It gives a reason against the old day, and so goes on to another."""
    reasons = (claim for claim, day in named if day.value == old.day.value and not claim.mentions(*DECIDING))
    return any(_THEREFORE.search(claim.text) for claim in reasons)


def _is_passed_over(claim: Claim, day: DateMention) -> bool:
    """It is the day that is given up, or the reason for giving it up."""
    before, after = fold(claim.text[: day.start]).text, fold(claim.text[day.end :]).text
    return bool(_PASSED_BEFORE.search(before) or _PASSED_AFTER.match(after))


def _has_other_business(claim: Claim, old: MovedDay, rivals: set[date]) -> bool:
    if claim.mentions("order", "decide"):
        return False
    text = fold(claim.text).text
    decided_in_one = not rivals or any(each.mentions("board", "meeting") for each in old.claims)
    a_task = any(day.chance("promise", "request") >= LIKELY for day in claim.days) and claim.mentions("deadline")
    return bool(a_task or _OTHER_BUSINESS.search(text) or (_A_MEETING.search(text) and not decided_in_one))


def _says_it_stays(claim: Claim) -> bool:
    return claim.mentions(*DECIDING) and not claim.days and _STAYS.search(fold(claim.text).text) is not None
