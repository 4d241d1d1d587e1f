"""Whether the quoted words fix this meeting: its day, its time, its length, and that both sides have it."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta

from salesdesk.checking.hearing import Hearing, Objections, Quote, plain, refuted, unsure
from salesdesk.grammar.dates import find_dates
from salesdesk.grammar.patterns import pattern
from salesdesk.grammar.sentences import sentences_in
from salesdesk.grammar.times import TimeMention, find_lengths, find_times
from salesdesk.records.crm import Hold

_LENGTH = 3_000  # a change of plan comes first in its mail
_CLAUSES = pattern(r";|\bbut\b|\bso\b|\binstead of\b|(?<=[すんた]が)|(?<=ため)|(?<=ので)|(?<=難しく)")
_OFF = pattern(
    r"\b(?:cancel+(?:ed|ing)?|postpon\w+|call(?:ed)? off|can ?not|can't|won't|unable|doesn't|does not|no longer)\b"
    r"|中止|延期|キャンセル|取りやめ|難し|できません|できなく|伺えな|都合が(?:悪|つ[かき])"
)
_MOVED = pattern(
    r"\b(?:resched\w+|move (?:it|our|the)|another (?:day|time))\b|リスケ|再調整|日[程時][をの]ご?変更|に変更"
)
_SUPPOSED = pattern(r"\bif\b|\bcan't wait\b|場合|ましたら|際は")
_PENCILLED = pattern(
    r"\b(?:tentativ|provisional|pencil|tb[cd]\b|might\b|maybe\b)|仮(?:で|に|押|置|予)|\(仮\)|調整中|未定|かもしれ"
)
_ASKED = pattern(
    r"\?|\b(?:how about|let me know (?:if|wh)|available|free)\b|いかが|でしょうか|ますか|ませんか|候補|空いて|でしたら"
)
_THEIR_OWN = pattern(r"\b(?:internal|our board|committee|webinar)\b|社内|役員会|取締役会|経営会議|セミナー")
_WITH_US = pattern(r"\byour?\b|御社|貴社|お越し|ご同席|ご出席|お待ちして|伺")
_MEETING = pattern(r"\b(?:meeting|call|demo|visit|session|it)\b|打ち?合わ?せ|面談|訪問|デモ|ミーティング|日程")


def hold(hearing: Hearing) -> Objections:
    held = Hold.model_validate(hearing.proposal.after)
    if held.has_guests or not timedelta() < held.end - held.start <= timedelta(days=1):
        yield refuted("malformed")
    stated = list(_stated(held.start, hearing))
    if not stated:
        yield refuted("time_not_stated")
    if held.start <= hearing.situation.source.at:
        yield refuted("meeting_past")
    lengths = {time.length or timedelta(hours=1) for _, time in stated}
    lengths |= {length.value for quote in hearing.quotes for length in find_lengths(quote.text)}
    if held.end - held.start not in lengths:
        yield unsure("meeting_length")
    days = {day for day, _ in stated}
    yield from _agreed(hearing)
    if _rules_out(hearing.quotes[0].text, days, hearing.quotes[0].today, hearing):
        yield unsure("meeting_off")
    yield from _changed_later(days, hearing)


def _stated(start: datetime, hearing: Hearing) -> Iterator[tuple[date, TimeMention]]:
    """Each quoted day and time that come to this instant. A zone that was named once holds for the answer too."""
    me = hearing.situation.me
    times = [time for quote in hearing.quotes for time in find_times(quote.text, zone=me.timezone)]
    zones = {time.zone for time in times}
    for day in {day.value for quote in hearing.quotes for day in quote.dates if day.exact}:
        for time in times:
            readings = [time] if time.zone else [time.model_copy(update={"zone": zone}) for zone in zones]
            if any(reading.on(day, zone=me.zone).timestamp() == start.timestamp() for reading in readings):
                yield day, time


def _agreed(hearing: Hearing) -> Objections:
    first = hearing.quotes[0]
    text = plain(first.text)
    answers = any(quote.evidence.side != first.evidence.side for quote in hearing.quotes)
    if _PENCILLED.search(text) or (_ASKED.search(_CLAUSES.split(text)[-1]) and not answers):
        yield unsure("meeting_only_offered")
    if any(map(_is_their_own, hearing.quotes)) and not any(_WITH_US.search(plain(q.text)) for q in hearing.quotes):
        yield unsure("meeting_not_ours")


def _is_their_own(quote: Quote) -> bool:
    return bool(quote.dates) and bool(_THEIR_OWN.search(_CLAUSES.split(plain(quote.text))[-1]))


def _rules_out(sentence: str, days: set[date], today: date, hearing: Hearing) -> bool:
    """Whether a clause with a word of refusal names the meeting's day, or names no day at all but a meeting."""
    for clause in _CLAUSES.split(plain(sentence)):
        if _OFF.search(clause) and not _SUPPOSED.search(clause):
            named = {day.value for day in find_dates(clause, today=today, zone=hearing.situation.me.timezone)}
            if named & days or (not named and _MEETING.search(clause)):
                return True
    return False


def _changed_later(days: set[date], hearing: Hearing) -> Objections:
    for source in hearing.later_mails():
        for sentence in map(plain, sentences_in(source.content.text[:_LENGTH])):
            moved = _MOVED.search(sentence) and not _SUPPOSED.search(sentence)
            if moved or _rules_out(sentence, days, hearing.day_of(source), hearing):
                yield unsure("meeting_off_later")
