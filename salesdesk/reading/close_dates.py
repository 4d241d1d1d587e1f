"""The day on which the customer says they will decide, order or sign, or that it has slipped."""

from datetime import date

from salesdesk.reading.claims import ASK, CERTAIN, LIKELY, WRITE, Claim, Reading, Speech, together
from salesdesk.reading.dated import Dated
from salesdesk.reading.moved_days import moved_day
from salesdesk.reading.papers import closes_nothing
from salesdesk.records.base import Note, note
from salesdesk.records.crm import Deal
from salesdesk.records.proposals import Finding, Kind, Proposal

_PERIOD_DAYS = 31  # a close date this near the end of a named period agrees with it
_WORTH_ASKING = 0.4
_BESIDE_AN_ORDER = 0.25


def close_date_of(reading: Reading, dates: list[Dated], deal: Deal, *, zone: str) -> Finding | None:
    stated = _stated(reading, dates, deal)
    moved = moved_day(reading, deal.close_date, zone) if reading.earlier else None
    if not moved:
        return stated
    # Among several days, a sentence that says what its own is for prevails.
    if stated and not stated.doubt and not moved.clear:
        agrees = stated.proposal.after == moved.day.value.isoformat()
        if agrees or (moved.others and len(stated.proposal.evidence) == 1):
            return stated
    evidence = dict.fromkeys(claim.evidence for claim in moved.claims)
    proposal = Proposal.of_field(deal.id, Kind.CLOSE_DATE, moved.day.value, *evidence)
    doubt = None if moved.clear else note("reading.unclear_decision", date=moved.day.text)
    return Finding(proposal=proposal, confidence=CERTAIN if moved.clear else LIKELY, doubt=doubt)


def _stated(reading: Reading, dates: list[Dated], deal: Deal) -> Finding | None:
    decisions = [
        each
        for each in dates
        if _chance(each) >= (_worth_asking(each) if _is_theirs(each.speech) else WRITE)
        and (each.speech.voice != "colleague" or each.claim.mentions("they", "said"))
        and each.day.mention.value >= each.speech.day
        and each.speech.medium != "attached"
        and not closes_nothing(each)
    ]
    exact = [each for each in decisions if each.day.mention.exact]
    news = [each for each in exact if each.day.mention.value != deal.close_date]
    slip = _slipped(reading, dates, deal)
    if firm := [each for each in (news if slip else exact) if _chance(each) >= WRITE]:
        theirs = [each for each in firm if _is_theirs(each.speech)] or firm
        last = [each for each in theirs if each.speech is theirs[-1].speech]
        return _on(max(last, key=_precedence), deal)
    if news:
        return _on(max(news, key=_chance), deal)
    return _agreed_to(reading, deal) or slip


def _precedence(dated: Dated) -> tuple[bool, int, date]:
    """A board decides, and the order follows: the deal closes with the order."""
    return dated.claim.mentions("order"), round(_chance(dated) * 2), dated.day.mention.value


def _worth_asking(dated: Dated) -> float:
    only_day = len(dated.claim.days) == 1 and dated.claim.mentions("order") and not dated.claim.mentions("if", "not")
    return _BESIDE_AN_ORDER if only_day else _WORTH_ASKING


def _is_theirs(speech: Speech) -> bool:
    return speech.voice in ("them", "minutes") and speech.medium != "attached"


def _is_lost(speech: Speech) -> bool:
    return speech.on_the_whole("lost") >= max(WRITE, speech.on_the_whole("slip", "back"))


def _chance(dated: Dated) -> float:
    """Lower where neither the sentence nor its context speaks of deciding."""
    chance = dated.day.chance("decision")
    claim = dated.claim
    deciding = claim.mentions("order", "decide", "chosen") or (claim.mentions("board") and not claim.mentions("not"))
    grounded = deciding or dated.in_context or claim.does("slip") >= LIKELY
    return chance if grounded else chance**3


def _on(dated: Dated, deal: Deal) -> Finding:
    chance, mention = _chance(dated), dated.day.mention
    doubt: Note | None = None
    if mention.ambiguous:
        doubt = note("reading.day_or_month", date=mention.text)
    elif dated.speech.voice == "colleague":
        doubt = note("reading.second_hand")
    # Where a day replaces another, keeping the old one is no safer than writing the new.
    elif chance < (WRITE if dated.replaces else CERTAIN) or dated.speech.does("lost") >= LIKELY:
        doubt = note("reading.unclear_decision", date=mention.text)
    proposal = Proposal.of_field(deal.id, Kind.CLOSE_DATE, mention.value, *dated.evidence)
    return Finding(proposal=proposal, confidence=chance, doubt=doubt)


def _agreed_to(reading: Reading, deal: Deal) -> Finding | None:
    """We asked whether they can sign on a day, and they answer with a bare yes."""
    for index, speech in reversed(list(enumerate(reading.speeches))):
        asked = reading.before(index, limit=1)
        if speech.voice != "them" or speech.does("accept") < LIKELY or speech.days or not asked:
            continue
        for claim, day in asked[0].days if asked[0].voice == "us" else ():
            if day.chance("hope", "decision") >= WRITE and day.mention.exact and claim.does("ask") >= LIKELY:
                evidence = speech.clearest("accept").evidence, claim.evidence
                proposal = Proposal.of_field(deal.id, Kind.CLOSE_DATE, day.mention.value, *evidence)
                return Finding(proposal=proposal, confidence=LIKELY, doubt=note("reading.yes_to_our_date"))
    return None


def _slipped(reading: Reading, dates: list[Dated], deal: Deal) -> Finding | None:
    """They say so, or start again, or call off the expected day, or name a period well after it."""
    speeches = [each for each in reading.speeches if _is_theirs(each) and not _is_lost(each)]
    if any(each.replaces and each.day.chance("promise", "request", "meeting") >= LIKELY for each in dates):
        return None  # it is a task or a meeting that has moved
    signs: list[tuple[float, Claim]] = [(each.on_the_whole("slip"), each.clearest("slip")) for each in speeches]
    if expected := deal.close_date:
        signs += [(each.on_the_whole("back") * WRITE, each.clearest("back")) for each in speeches]
        for each in (each for each in dates if _is_theirs(each.speech) and not _is_lost(each.speech)):
            late = (each.day.mention.value - expected).days
            if late == 0:
                signs.append((each.day.chance("old"), each.claim))
            elif late > _PERIOD_DAYS and not each.day.mention.exact:
                signs.append((_chance(each), each.claim))
    chance = together([sign[0] for sign in signs])
    if chance < ASK:
        return None
    proposal = Proposal.of_field(deal.id, Kind.CLOSE_DATE, None, max(signs, key=lambda sign: sign[0])[1].evidence)
    return Finding(proposal=proposal, confidence=chance, doubt=note("reading.slipped"))
