"""A price after the discounts and extras that a speech names."""

import re
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from salesdesk.reading.arithmetic import is_rate_in_force
from salesdesk.reading.claims import ASK, LIKELY, WRITE, AmountRole, Claim, Figure, Speech, together
from salesdesk.reading.prices import LARGEST, Price

_CENT = Decimal("0.01")
_DISCOUNT = re.compile(r"値引|割引|引[きかいく]|値下|オフ|ディスカウント|\b(?:off|discount)", re.IGNORECASE)
_REDUCTION = re.compile(r"下げ|\b(?:reduc|knock|cut|lower|down|less)", re.IGNORECASE)
_ALREADY = re.compile(r"既に|すでに|(?:反映|適用|引き?)済|引き?後|\b(?:already|includes|reflects)\b", re.IGNORECASE)


class _Step(NamedTuple):
    size: Decimal  # negative for a reduction
    chance: float


def adjusted(base: Price, speech: Speech, *roles: AmountRole) -> Price | None:
    """None if the speech names none. `roles` are those that count as a reduction here. A repeated step counts once."""
    value, claims = base.value, []
    chances: dict[Decimal, float] = {}
    for claim in speech.claims[:200]:
        for size, chance in _steps(claim, base, value, roles, is_theirs=speech.voice == "them"):
            if size not in chances:
                value += size
                claims.append(claim)
                chances[size] = chance
    if not claims or abs(value) >= LARGEST:
        return None
    confidence = min(base.confidence, *chances.values())
    return replace(base, value=value.quantize(_CENT), confidence=confidence, claims=(*claims, *base.claims))


def _steps(
    claim: Claim, base: Price, so_far: Decimal, roles: tuple[AmountRole, ...], *, is_theirs: bool
) -> list[_Step]:
    """What one sentence adds or takes off. A percentage is one of `so_far`, the total after the earlier steps."""
    if _ALREADY.search(claim.text) or any(figure.mention.per for figure in claim.figures):
        return []
    about_price = claim.figures or claim.mentions("price", "total", "quote")
    reduces = _DISCOUNT.search(claim.text) or (about_price and _REDUCTION.search(claim.text))
    cuts = [each for each in claim.figures if reduces or (each.role == "discount" and not claim.mentions("extra"))]
    extras = [each for each in claim.figures if not is_rate_in_force(each)]
    steps = [_Step(-each.mention.value, each.chance(*roles)) for each in cuts]
    steps += [_Step(each.mention.value, _chance_of_extra(claim, each, base)) for each in extras]
    steps = [step for step in steps if step.chance >= LIKELY and -2 * step.size < base.value]
    if not reduces:
        return steps or (_surcharge(claim, so_far) if is_theirs else [])
    if not any(step.size < 0 for step in steps):
        steps += _percentage_off(claim, so_far, roles)
    return [_Step(size, together([chance, WRITE]) if size < 0 else chance) for size, chance in steps]


def _percentage_off(claim: Claim, total: Decimal, roles: tuple[AmountRole, ...]) -> list[_Step]:
    """No percentage is a total, so one that is worded like a total is a price that we grant."""
    shares = [(each.mention.value, each.chance("total", *roles)) for each in claim.percentages]
    return [_Step(-total * share / 100, chance) for share, chance in shares if chance >= LIKELY and share < 60][-1:]


def _surcharge(claim: Claim, total: Decimal) -> list[_Step]:
    """It counts once the customer has said yes to it."""
    if not claim.mentions("extra") or claim.mentions("tax", "before_tax", "with_tax") or claim.assent < ASK:
        return []
    return [_Step(total * each.mention.value / 100, claim.assent) for each in claim.percentages[:1]]


def _chance_of_extra(claim: Claim, figure: Figure, base: Price) -> float:
    """A small figure that is added in the same breath as the standing total is an extra, whatever it is called."""
    beside_total = any(each.mention.value == base.value for each in claim.figures)
    if beside_total and claim.mentions("extra") and 2 * figure.mention.value < base.value:
        return 1 - figure.chance("wish", "maybe", "option", "other", "old") - claim.mentions("discount")
    return figure.chance("extra")
