"""A date in its sentence and speech, and how it takes a role from the conversation."""

from collections.abc import Mapping
from typing import NamedTuple

from salesdesk.reading.claims import Claim, Day, Speech
from salesdesk.records.proposals import Evidence
from salesdesk.records.values import DateMention

DECIDING = ("order", "decide", "board", "chosen")
_OTHER_BUSINESS = ("send", "meeting", "delivery", "payment", "expiry", "absence")
_FEW_WORDS = 24  # bytes, which weighs Japanese and English about alike
_MIRRORED = {"promise": "request", "request": "promise"}


class Dated(NamedTuple):
    speech: Speech
    claim: Claim
    day: Day
    replaces: Claim | None = None
    in_context: bool = False  # its role comes from another sentence

    @property
    def evidence(self) -> list[Evidence]:
        return list(dict.fromkeys(claim.evidence for claim in (self.claim, self.replaces) if claim))


def is_ahead(dated: Dated) -> bool:
    return dated.day.mention.exact and dated.day.mention.value > dated.speech.day


def is_bare(claim: Claim) -> bool:
    """Whether it says nothing of what its day is for."""
    return not claim.mentions(*DECIDING, *_OTHER_BUSINESS)


def stands_alone(claim: Claim, day: DateMention) -> bool:
    """Whether the day is nearly all of its sentence."""
    return len(claim.text.replace(day.text, "").encode()) <= _FEW_WORDS


def following(right: Dated, wrong: Dated) -> Dated:
    """`right`, taking over the role of the date that it replaces."""
    swap = _MIRRORED if wrong.speech.voice != right.speech.voice else {}
    roles = {swap.get(role, role): chance for role, chance in wrong.day.roles.items()}
    # Whatever marks the first date as replaced stands just as near the second.
    kept = {role: chance * (role != "old") for role, chance in right.day.roles.items()}
    total = sum(kept.values()) or 1
    right = right._replace(day=Day(right.day.mention, {role: chance / total for role, chance in kept.items()}))
    return as_expected(right, roles)._replace(replaces=wrong.claim)


def as_expected(dated: Dated, expected: Mapping[str, float]) -> Dated:
    """The product of what context expects and what the date's own words say, which are little if it is bare."""
    floor = 0.3 if is_bare(dated.claim) else 0.02
    joint = {role: (expected.get(role, 0) + 0.02) * (chance + floor) for role, chance in dated.day.roles.items()}
    total = sum(joint.values())
    return dated._replace(day=Day(dated.day.mention, {r: c / total for r, c in joint.items()}), in_context=True)
