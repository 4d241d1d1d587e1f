"""Works out a day that is given only by its distance from one that was named before."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from salesdesk.grammar.shifts import shifted
from salesdesk.reading.claims import ASK, Claim, Day, Shift, Speech
from salesdesk.reading.dated import DECIDING, Dated, as_expected, following, is_ahead, is_bare
from salesdesk.records.values import DateMention

_MOVES_IT = re.compile(r"\b(?:it|that|this) (?:forward|up|back|out)\b")  # which says nothing of what the day is for
_MOVES = re.compile(r"\b(?:pull|bring|brought|mov|put)\w* (?:\w+ ){0,3}(?:forward|up|back)\b")


def shifted_days(speech: Speech, stated: Sequence[Dated], close_date: date | None) -> Iterator[Dated]:
    """`stated` holds the dates that the conversation has named before this speech, oldest first."""
    own = [Dated(speech, claim, day) for claim, day in speech.days]
    for claim in speech.claims:
        for shift in claim.shifts:
            here = (claim.start, shift.mention.start)
            ahead = [each for each in own if is_ahead(each)]
            nearby = [each for each in ahead if (each.claim.start, each.day.mention.start) < here]
            named = [each.day.mention.text for each in ahead if each.claim is claim and each not in nearby]
            if any(character.isdigit() for text in named for character in text):
                continue  # "two weeks later, on 9 July" says the day itself
            if dated := _counted(speech, claim, shift, nearby, stated, close_date):
                yield dated


def _counted(
    speech: Speech, claim: Claim, shift: Shift, nearby: list[Dated], stated: Sequence[Dated], close_date: date | None
) -> Dated | None:
    def on(anchor: date) -> Dated:
        place = shift.mention.model_dump(include={"text", "start", "end"})
        return Dated(speech, claim, Day(DateMention(**place, value=shifted(anchor, shift.mention)), shift.roles))

    if nearby:
        anchor = nearby[-1]
        if is_bare(claim) and anchor.claim is not claim:
            return following(on(anchor.day.mention.value), anchor)
        return on(anchor.day.mention.value)._replace(replaces=anchor.claim)
    moves = claim.mentions("delay", "replace") or _MOVES.search(claim.text)
    deciding = claim.mentions(*DECIDING) or (is_bare(claim) and claim.does("slip") >= ASK)
    role = "decision" if deciding else None if is_bare(claim) else shift.role
    earlier = [each for each in stated if each.day.mention.exact and each.day.mention.value > speech.day]
    if not moves or len({each.day.mention.value for each in earlier}) > 1:
        earlier = [each for each in earlier if role in (None, each.day.role)]  # else there is only one day to move
    named_last = {each.day.mention.value for each in earlier if each.speech is earlier[-1].speech}
    if earlier and (role or len(named_last) == 1):
        moved = on(earlier[-1].day.mention.value)
        if _MOVES_IT.search(claim.text):
            moved = moved._replace(day=Day(moved.day.mention, earlier[-1].day.roles))
        return following(moved, earlier[-1])
    if role == "decision" and close_date and claim.mentions("delay", "revised", "replace"):
        return as_expected(on(close_date), {"decision": 1})
    return None
