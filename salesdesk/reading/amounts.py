"""The deal's total as a conversation leaves it: stated, worked out, or accepted from the other side's offer."""

from dataclasses import replace
from decimal import Decimal

from salesdesk.reading.adjustments import adjusted
from salesdesk.reading.arithmetic import commission, itemised, multiplied, rates_in
from salesdesk.reading.claims import ASK, CERTAIN, LIKELY, UNPROMPTED, WRITE, Reading, Speech, together
from salesdesk.reading.halfway import halfway, suggested_in
from salesdesk.reading.mended_totals import mended
from salesdesk.reading.offers import accepted, is_rate, offer_before
from salesdesk.reading.prices import LARGEST, Price, price_of
from salesdesk.reading.totals import stated_total
from salesdesk.records.base import note
from salesdesk.records.crm import Deal
from salesdesk.records.proposals import Finding, Kind, Proposal

_MEMORY = 8  # speeches that an answer may refer back to


def amount_of(reading: Reading, deal: Deal) -> Finding | None:
    """The last total that the source settles, or else the likeliest."""
    haggle = _Haggle(deal)
    history = [reading.quoted] if reading.quoted and not reading.earlier else []
    for speech in (*history, *reading.earlier):
        haggle.hear(speech)
    # Where our own figure is being corrected, keeping it is no safer than writing the new one.
    corrects = any(_corrects(speech, deal, threaded=bool(reading.earlier)) for speech in reading.speeches)
    prices = [price for speech in reading.speeches if (price := haggle.hear(speech)) and price.confidence >= ASK]
    if not prices:
        return None
    firm = [price for price in prices if price.confidence >= WRITE]
    price = firm[-1] if firm else max(prices, key=lambda each: each.confidence)
    if not firm and price.value == deal.amount:
        return None
    needed = WRITE if corrects else CERTAIN if reading.earlier else UNPROMPTED
    if price.confidence < needed and price.value != deal.amount:
        price = price.doubted(note("reading.unclear_total"))
    if any(claim in speech.claims for speech in history for claim in price.claims):
        if price.value == deal.amount or not firm:
            return None
        price = price.doubted(note("reading.from_history"))
    written_down = any(figure.mention.value == price.value for claim in price.claims for figure in claim.figures)
    if not written_down and price.value != deal.amount and _is_loose(price, reading):
        price = price.doubted(note("reading.worked_out"))
    evidence = dict.fromkeys(claim.evidence for claim in price.claims)
    proposal = Proposal.of_field(deal.id, Kind.AMOUNT, price.value, *evidence)
    return Finding(proposal=proposal, confidence=price.confidence, doubt=price.doubt)


def _corrects(speech: Speech, deal: Deal, *, threaded: bool) -> bool:
    names_it = any(figure.mention.value == deal.amount for _, figure in speech.figures)
    return speech.voice == "us" and speech.does("fix") >= LIKELY and (threaded or names_it)


def _is_loose(price: Price, reading: Reading) -> bool:
    """A sum is only as good as its parts: they must be in writing, with no figure beside them left unexplained."""
    used = [each for each in (*reading.earlier, *reading.speeches) if any(c in price.claims for c in each.claims)]
    counted = {figure.mention.value for claim in price.claims for figure in claim.figures}
    spare = (figure for speech in used for _, figure in speech.figures if figure.mention.value not in counted)
    parts = (figure for figure in spare if 100 * figure.mention.value > price.value > 2 * figure.mention.value)
    unexplained = any(part.chance("other") < CERTAIN and part.chance("option", "extra") < LIKELY for part in parts)
    return unexplained or any(speech.medium == "spoken" for speech in used)


class _Haggle:
    """Follows a conversation, and keeps the price that stands."""

    def __init__(self, deal: Deal) -> None:
        self._deal = deal
        self._heard: list[Speech] = []  # newest first
        self._standing = Price(deal.amount, 1, ()) if deal.amount else None
        self._before: dict[Speech, Price | None] = {}  # what stood before each speech
        self._settled: dict[Speech, Price] = {}  # what each of our own speeches settled
        self._applied: set[Decimal] = set()  # discounts and extras, so that one which is repeated counts once

    def hear(self, speech: Speech) -> Price | None:
        """The total that this speech settles, if any."""
        self._before[speech] = self._standing
        ended = speech.does("lost") >= LIKELY and speech.does("lost") > speech.does("quote", "accept")
        price = None if ended else self._price(speech)
        self._heard = [speech, *self._heard[: _MEMORY - 1]]
        if price is None or not 0 < price.value < LARGEST:
            return None
        if self._deal.amount and price.value * 8 < self._deal.amount and speech.does("quote", "accept") < WRITE:
            return None  # a fee or a charge mentioned in passing
        if speech.voice == "colleague":
            return price.doubted(note("reading.second_hand"))
        if price.confidence >= WRITE and not price.doubt:
            if speech.voice != "them" or not self._standing or price.value != self._standing.value:
                self._applied |= _changes(speech)  # else they have only set their wish beside our price
            self._standing = price
            if speech.voice == "us":
                self._settled[speech] = price
        return price

    def _price(self, speech: Speech) -> Price | None:
        standing = self._standing.value if self._standing else None
        if price := commission(speech, self._deal):
            return price
        if self._standing and (price := mended(speech, self._standing, currency=self._deal.currency)):
            return None if price is self._standing else price
        if price := halfway([speech, *self._heard], self._standing):
            return price
        stated = stated_total(speech, self._heard, standing=standing, currency=self._deal.currency)
        if stated and stated.confidence >= WRITE and stated.value != standing:
            # A mail that is heard again, after its own sum has reached the CRM, still means that sum.
            if (again := adjusted(stated, speech, "discount")) and again.value == standing:
                return again
            return self._after_discount(stated, speech) or stated
        derived = None if speech.voice == "colleague" else self._worked_out(speech, stated) or self._accepted(speech)
        is_firm = stated is not None and stated.confidence >= WRITE
        if is_firm and speech.voice == "us" and not (_changes(speech) or rates_in(speech)):
            return stated  # our yes beside a firm figure is a yes at that figure
        if derived and (not stated or derived.confidence >= min(stated.confidence, WRITE)):
            return derived
        return stated

    def _after_discount(self, total: Price, speech: Speech) -> Price | None:
        """A total is doubtful if a reduction follows it and no figure shows that it has been taken off."""
        after = replace(speech, claims=tuple(each for each in speech.claims if each.start > total.claims[0].start))
        cut = adjusted(total, after, "discount")
        if not cut or cut.value > total.value or any(f.mention.value > total.value for _, f in speech.figures):
            return None
        return cut.doubted(note("reading.discount_included"))

    def _worked_out(self, speech: Speech, stated: Price | None) -> Price | None:
        if speech.voice == "them" and speech.does("accept") < LIKELY:
            return None
        base = stated if stated and stated.confidence >= LIKELY else self._former(speech) or self._standing
        talk = [speech, *self._heard]
        unsettled = not stated or stated.confidence < WRITE
        if unsettled and (price := multiplied(speech, talk, self._deal, base) or itemised(speech, self._deal)):
            cut = adjusted(price, speech, "discount")
            price = cut if cut and cut.value < price.value else price
            # Rates and counts also meet in a mail that only says what things cost.
            offered = together([speech.on_the_whole("quote", "accept", "fix"), LIKELY if base else 0])
            meant = 1 if speech.voice != "us" or offered >= WRITE else LIKELY
            return price.settled_by(next(claim for claim in price.claims if claim in speech.claims), meant)
        menu = stated and sum(figure.chance("extra", "option") >= LIKELY for _, figure in speech.figures) > 1
        if not base or menu or _changes(speech) & self._applied:
            return None
        cut = adjusted(replace(base, confidence=1), speech, "discount")
        if not cut or self._is_applied(base, cut):
            return None
        unprompted = speech.voice == "them" and not base.claims and not self._heard
        return cut.doubted(note("reading.discount_included")) if unprompted else cut

    def _former(self, speech: Speech) -> Price | None:
        former = [(claim, f) for claim, f in speech.figures if f.chance("old", "total") >= LIKELY and not is_rate(f)]
        return price_of(*former[-1], speech, confidence=1, currency=self._deal.currency) if former else None

    def _accepted(self, speech: Speech) -> Price | None:
        if not (offer := offer_before(speech, self._heard)) or suggested_in(speech) or suggested_in(offer):
            return None
        base = self._before[offer]
        price = accepted(offer, [speech, *self._heard], self._deal, base=base, quoted=self._settled.get(offer))
        if not price or not base or not _changes(offer):
            return price
        stated = any(figure.mention.value == price.value for _, figure in offer.figures)
        repeated = not base.claims and _changes(offer) & self._applied
        return None if not stated and len(price.claims) == 2 and (repeated or self._is_applied(base, price)) else price

    def _is_applied(self, base: Price, cut: Price) -> bool:
        """The CRM's 138,000 is a round 150,000 less 8%, so "8% off" in another thread is no news."""
        undone = base.value * base.value / cut.value if cut.value else base.value
        digits = [len(value.normalize().as_tuple().digits) for value in (undone, base.value)]
        return base.value == self._deal.amount and not base.claims and digits[0] < digits[1]


def _changes(speech: Speech) -> set[Decimal]:
    """The sizes of a speech's discounts and extras."""
    amounts = {f.mention.value for _, f in speech.figures if f.chance("discount", "extra") >= ASK}
    shares = (each for claim in speech.claims for each in claim.percentages)
    return amounts | {each.mention.value for each in shares if each.chance("discount", "total") >= ASK}
