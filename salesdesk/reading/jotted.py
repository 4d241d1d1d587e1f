"""A line that the person typed after a call. It is terse and deliberate, so its plain words count as they stand."""

import re
from dataclasses import replace

from salesdesk.reading.claims import ASK, Claim, Day, Figure
from salesdesk.records.base import Side, note
from salesdesk.records.crm import Stage
from salesdesk.records.files import Minutes
from salesdesk.records.proposals import Finding
from salesdesk.records.sources import Source
from salesdesk.records.values import Mention

_HEADER = re.compile(
    r"(?:phone )?(?:call|meeting|chat|visit)\b[^:\d$£€¥]{0,40}: *|[^:：、。\d]{0,16}(?:電話|メモ)[:：] *", re.I
)
_BREAK = re.compile(r"[,;] |[、，]| and ")
_COMMA = re.compile(r"[,;] |(?<![はがにを])[、，]")
_AGREED = re.compile(r"\b(?:agreed|accepted|settled|happy with)\b|合意|妥結|決着|決まり|決まっ|確定", re.I)
_DECIDES = re.compile(r"\b(?:deci(?:de|sion)|sign|signing|signature|order|po)\b|発注|注文|決裁|締結|調印|結論", re.I)
_HEDGE = re.compile(
    r"\b(?:if|unless|subject to|pending|may(?! \d)(?<!\d may)|might|maybe|could|hop\w+|probably|not|no|never)\b|n['’]t"
    r"|\?|たら|れば|なら|条件|かも|たぶん|らしい|たい|ない|ません|未|？",
    re.I,
)
_PRONOUN = re.compile(r"\b(?:(I|[Ww]e)|[Ss]?[Hh]e|[Tt]hey)(?:['’]ll|['’]d| will| would| promised| to| owes?)\b")
_BEFORE_DAY = re.compile(r"(?:\b(?:by|on|before|until|due) (?:the )?)?$", re.I)
_AFTER_DAY = re.compile(r"(?:までに?|中に?|に)?")
_WHO_WILL = re.compile(rf"^.*{_PRONOUN.pattern}(?: to\b)?")
_SHORTEST_TITLE = 4


def is_jotted(source: Source) -> bool:
    return isinstance(source.content, Minutes) and source.content.jotted


def start_of_news(text: str) -> int:
    """After "Call with Dana:", which says nothing of who owes what."""
    return header.end() if (header := _HEADER.match(text)) else 0


def firmed(claim: Claim) -> Claim:
    """What the classifier would only ask about is sure, where its clause says so outright and nothing hedges it."""
    if _HEDGE.search(claim.text) or claim.mentions("rival"):
        return claim
    figures = (
        Figure(each.mention, {"total": 1})
        if len(claim.figures) == 1 and each.chance("total") >= ASK and _AGREED.search(_clause(claim, each.mention))
        else each
        for each in claim.figures
    )
    days = (
        Day(each.mention, {"decision": 1})
        if each.role == "decision" and _DECIDES.search(_clause(claim, each.mention))
        else each
        for each in claim.days
    )
    return replace(claim, figures=tuple(figures), days=tuple(days))


def side_by_pronoun(text: str) -> Side | None:
    """Who will do it, where "I" is the person who typed it."""
    found = list(_PRONOUN.finditer(text))
    return ("us" if found[-1][1] else "them") if found else None


def without_idle_stage(stage: Finding | None, amount: Finding | None) -> Finding | None:
    """A price in a note is no reason to ask about the stage as well: whoever typed it could have said so.

    A terse line seldom shows who is bargaining, the customer or a rival, so negotiation is only ever asked about.
    """
    if not stage or (amount and stage.doubt and stage.proposal.after in (Stage.PROPOSAL, Stage.NEGOTIATION)):
        return None
    if stage.proposal.after == Stage.NEGOTIATION and not stage.doubt:
        return stage.model_copy(update={"doubt": note("reading.unclear_milestone")})
    return stage


def thing_to_do(claim: Claim, day: Mention) -> str:
    """The day's clause, without the day and "I will". Empty if that leaves too little to go by."""
    before, after = claim.text[: day.start], claim.text[day.end :]
    before = _WHO_WILL.sub("", _BEFORE_DAY.sub("", _COMMA.split(before)[-1], count=1))
    after = _COMMA.split(_AFTER_DAY.sub("", after, count=1).lstrip("、,"))[0]
    title = " ".join((before + after).split()).rstrip("。.")
    is_whole = len(title) >= _SHORTEST_TITLE and (not title.isascii() or " " in title) and not after.startswith("の")
    return title[0].upper() + title[1:] if is_whole else ""


def _clause(claim: Claim, mention: Mention) -> str:
    return _BREAK.split(claim.text[: mention.start])[-1] + " " + _BREAK.split(claim.text[mention.end :])[0]
