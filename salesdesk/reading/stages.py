"""The stage that a source's milestones point to."""

import re

from salesdesk.reading.claims import ASK, LIKELY, SURE, WRITE, Act, Claim, Reading, Speech, together
from salesdesk.reading.stage_hints import hinted_stage
from salesdesk.records.base import note
from salesdesk.records.crm import Deal, Stage
from salesdesk.records.profile import Profile
from salesdesk.records.proposals import Finding, Kind, Proposal

_TURNS: tuple[Act, ...] = ("won", "lost", "back")
_WORTH_ASKING = 0.38
_SECOND_HAND = 0.7
_WINNER = re.compile(
    r"\b(?:(?:awarded\b[^.]{0,50}?|(?:cut|issued|gave) (?:a|the) (?:PO|order|job)) to"
    r"|(?:signed|executed|contracted) with|successful (?:tenderer|bidder) is) ([A-Z][a-z]{2,})"
    r"|落\s*札\s*者[\s:：]+(?![貴御]社)(?:株式会社|有限会社)?(\w{2,3})"
)
_IN_THE_RUNNING = re.compile(
    r"(?:社|競合|業者|ベンダー)(?:さん)?(?:から|に|と)?も|(?:提案|検討|比較|評価)(?:中|して[いお]|を受け)|相見積|コンペ"
    r"|\b(?:also|too|as well|still|comparing|evaluating|talking to|looking at|pitching|bidding|in the running)\b"
)
_BAD_NEWS = ("lost", "restart", "rival", "withdraw", "hard")
_TERMS = ("price", "bargain", "discount", "legal", "review", "budget", "payment", "total", "quote", "hard", "rival")


def stage_of(reading: Reading, deal: Deal, us: Profile, *, amount: Finding | None) -> Finding | None:
    """The last turn of events, or else the furthest milestone. A milestone already passed proposes nothing."""
    for speech in reversed(reading.speeches):
        if turn := _turn(speech, deal, us):
            return turn
    findings = []
    for stage, milestone in ((Stage.NEGOTIATION, _negotiating), (Stage.PROPOSAL, _proposed)):
        signs = [milestone(speech) for speech in reading.speeches if speech.voice != "colleague"]
        chance = max((sign[0] for sign in signs), default=0)
        if stage.position >= deal.stage.position and chance >= (WRITE if stage == deal.stage else _WORTH_ASKING):
            proposal = Proposal.of_field(deal.id, Kind.STAGE, stage, max(signs, key=lambda sign: sign[0])[1].evidence)
            # Before any proposal, talk of price is as often a budget being named.
            leaps = stage is Stage.NEGOTIATION and deal.stage.position < Stage.PROPOSAL.position
            doubt = None if chance >= SURE and not leaps else note("reading.unclear_milestone")
            findings.append(Finding(proposal=proposal, confidence=chance, doubt=doubt))
    news = [finding for finding in findings if finding.proposal.after != deal.stage]
    news = news or [*filter(None, [_hinted(reading, deal, amount)])] or findings
    return min(news, key=lambda finding: finding.doubt is not None, default=None)


def _hinted(reading: Reading, deal: Deal, amount: Finding | None) -> Finding | None:
    if not (hint := hinted_stage(reading, deal, amount)):
        return None
    proposal = Proposal.of_field(deal.id, Kind.STAGE, *hint)
    return Finding(proposal=proposal, confidence=ASK, doubt=note("reading.unclear_milestone"))


def _turn(speech: Speech, deal: Deal, us: Profile) -> Finding | None:
    """These are always put to the person, so a fair chance is enough, unless the writer is on our side."""
    chances = _chances_of_turns(speech, deal)
    quoted = {act: speech.clearest(act) for act in _TURNS}
    if award := next((claim for claim in speech.claims if _goes_elsewhere(claim, speech, us)), None):
        chances["won"], chances["lost"], quoted["lost"] = 0, max(chances["lost"], LIKELY), award
    act = max(chances, key=chances.__getitem__)
    first_hand = speech.voice in ("them", "minutes") and speech.medium != "attached"
    needed = ASK if first_hand and not deal.stage.closed else _SECOND_HAND
    if chances[act] < needed or (act == "back" and deal.stage == Stage.PROSPECT):
        return None
    earlier = Stage.QUALIFIED if deal.stage.position > Stage.QUALIFIED.position else Stage.PROSPECT
    stage = earlier if act == "back" else Stage(act)
    proposal = Proposal.of_field(deal.id, Kind.STAGE, stage, quoted[act].evidence)
    return Finding(proposal=proposal, confidence=chances[act])


def _chances_of_turns(speech: Speech, deal: Deal) -> dict[Act, float]:
    """The classifier's, corrected by what else the speech says."""
    chances = {act: speech.on_the_whole(act) for act in _TURNS}
    if any(day.chance("decision") >= WRITE and day.mention.value > speech.day for _, day in speech.days):
        chances["won"] -= WRITE  # they have yet to decide or sign
    if not speech.mentions("order", "chosen", "decide", "agree", "legal"):
        chances["won"] = 0
    for act in ("lost", "back"):
        outright = speech.clearest(act).mentions(*_BAD_NEWS)
        # Talk and a settled deal are seldom turned by a hint.
        hinted = speech.medium != "spoken" and not deal.stage.closed
        if not outright and not (hinted and chances[act] >= (ASK if speech.mentions("sorry", *_BAD_NEWS) else SURE)):
            chances[act] = 0
    if chances["lost"] < WRITE and speech.does("lost") < SURE and _goes_on(speech):
        chances["lost"] = 0
    # A refusal that never says no shows in one sentence or in the whole, and seldom in both.
    signalled = max(speech.acts.get("lost", 0), speech.does("lost")) >= LIKELY
    if signalled and speech.medium == "written" and not deal.stage.closed and not _goes_on(speech):
        chances["lost"] = max(chances["lost"], ASK)
    if _still_competes(speech.clearest("lost")) and not speech.mentions("lost", "chosen", "sorry"):
        chances["lost"] = 0
    if speech.clearest("lost").mentions("lost") and chances["lost"] >= WRITE:
        chances["back"] = 0  # a project that is dead is also not going on
    return chances


def _goes_elsewhere(claim: Claim, speech: Speech, us: Profile) -> bool:
    """A notice of award reads the same to winner and loser, but for the name. Ours is in our address or its head."""
    winner = _WINNER.search(claim.text)
    ours = " ".join([us.name, *us.emails, *(each.text for each in speech.claims[:3] if each is not claim)])
    return winner is not None and (winner[1] or winner[2]).lower() not in ours.lower()


def _still_competes(claim: Claim) -> bool:
    """A rival who is also in the running has not won."""
    return claim.mentions("rival") and not claim.mentions("order") and bool(_IN_THE_RUNNING.search(claim.text))


def _goes_on(speech: Speech) -> bool:
    """Whoever asks us for something, or fixes a day, has seldom just ended the deal."""
    days = (day for _, day in speech.days if day.mention.value >= speech.day)
    return speech.does("ask") >= WRITE or any(
        day.chance("promise", "request", "meeting", "decision") >= WRITE for day in days
    )


def _negotiating(speech: Speech) -> tuple[float, Claim]:
    def sign(claim: Claim) -> float:
        wishes = [each.chance("wish") for each in claim.figures] + [each.chance("wish") for each in claim.percentages]
        chance = together([claim.does("bargain", "review"), max(wishes, default=0)])
        return chance if wishes or claim.mentions(*_TERMS) else chance**2

    if speech.voice == "us":
        return speech.on_the_whole("review"), speech.clearest("review")
    claim = max(speech.claims, key=sign)
    chance = (speech.on_the_whole("bargain", "review") + sign(claim)) / 2
    if claim.mentions("bargain") and claim.mentions("discount", "hope", "please") and not claim.mentions("thanks"):
        chance = together([chance, _WORTH_ASKING])
    return 0 if speech.medium == "attached" else chance, claim


def _proposed(speech: Speech) -> tuple[float, Claim]:
    """A bare figure in a message that never speaks of a quote or a total may be a list price."""
    chance = speech.on_the_whole("quote")
    return chance if speech.mentions("quote", "total", "enclosed", "option") else chance**2, speech.clearest("quote")
