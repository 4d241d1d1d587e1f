"""What a language model is asked to read, and its answer as proposals. It names no target: code does."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Literal, get_args

from pydantic import BaseModel, Field, JsonValue

from salesdesk.models.dossier import deals_shown
from salesdesk.models.prompts import Ask, object_of
from salesdesk.reading.contacts import new_contact
from salesdesk.reading.parties import is_known
from salesdesk.reading.passages import SIDES, is_stale, passages_of
from salesdesk.reading.prices import LARGEST
from salesdesk.records.base import DealId, Note, Side, TaskId, note, stable_id
from salesdesk.records.crm import Contact, Stage, Task
from salesdesk.records.files import Mail
from salesdesk.records.proposals import Evidence, Finding, Kind, Proposal
from salesdesk.records.sources import Situation, Source
from salesdesk.tokens import is_same_task, shortened

Claimed = Literal["amount", "close_date", "stage", "next_step", "task", "contact"]
CLAIMED = tuple(map(Kind, get_args(Claimed)))

_MOST_CLAIMS = 30
_LINE_LENGTH = 120
_TEXT: JsonValue = {"type": ["string", "null"]}
_CLAIM = object_of(
    kind={"type": "string", "enum": list(get_args(Claimed))},
    quotes={"type": "array", "items": {"type": "string"}},
    value=_TEXT,
    title=_TEXT,
    owed_by={"type": ["string", "null"], "description": "us or them"},
    deal={"type": ["integer", "null"]},
    sure={"type": "boolean"},
)


class ModelClaim(BaseModel, coerce_numbers_to_str=True, str_strip_whitespace=True):
    kind: Claimed
    quotes: list[str] = Field(min_length=1, max_length=8)
    value: str | None = None
    title: str | None = None
    owed_by: str | None = None
    deal: int | None = None
    sure: bool = False


def ask_for_claims(so_far: Sequence[ModelClaim] | None = None) -> Ask:
    """`so_far` is what the earlier parts of a long text gave."""
    material = ""
    if so_far is not None:
        claims = json.dumps([claim.model_dump() for claim in so_far], ensure_ascii=False)
        material = (
            f"This continues a long message. Give again each of these earlier claims that still stands:\n{claims}"
        )
    return Ask(("standard", "tools/read"), {"claims": {"type": "array", "items": _CLAIM}, "summary": _TEXT}, material)


def claims_in(answer: JsonValue) -> list[ModelClaim]:
    """Raises `ValueError` for nonsense. One malformed claim among good ones is passed over."""
    listed = answer.get("claims") if isinstance(answer, dict) else None
    if not isinstance(listed, list) or len(listed) > _MOST_CLAIMS:
        raise ValueError("no list of claims")
    claims = []
    for each in listed:
        with suppress(ValueError, ArithmeticError):
            _value(claim := ModelClaim.model_validate(each))
            claims.append(claim)
    if listed and not claims:
        raise ValueError("no claim can be read")
    return claims


def findings_of(claims: Sequence[ModelClaim], situation: Situation, *, model: str) -> list[Finding]:
    """Of two claims on one place, the later stands."""
    findings: dict[str, Finding] = {}
    tasks = list(situation.tasks)
    for claim in claims:
        evidence = [found for quote in claim.quotes if (found := _evidence(quote, situation))]
        evidence.sort(key=lambda each: each.source != situation.source.id)
        deal, doubt = _deal(claim, situation)
        if not evidence or evidence[0].source != situation.source.id:
            continue  # the thread's earlier mails have had their own reading
        if deal != situation.part.deal and any(part.deal == deal for part in situation.placement.parts):
            continue  # and so will that deal's own part
        if proposal := _proposal(claim, deal, evidence, situation, tasks):
            doubt = doubt or _doubt(claim, evidence[0], situation)
            findings[str(proposal.place)] = Finding(proposal=proposal, doubt=doubt, model=model)
    return list(findings.values())


def _value(claim: ModelClaim) -> Decimal | date | str | None:
    if not claim.value:
        return None
    match claim.kind:
        case "amount":
            if not 0 < (amount := Decimal(claim.value.replace(",", ""))) < LARGEST:
                raise ValueError("no amount")
            return round(amount, 4)
        case "close_date" | "task":
            if not 1970 < (day := date.fromisoformat(claim.value)).year < 2200:
                raise ValueError("no day of this deal")
            return day
        case "stage":
            return Stage(claim.value.lower()).value
        case "contact":
            return claim.value.lower()
    return shortened(claim.value, _LINE_LENGTH)


def _proposal(
    claim: ModelClaim, deal: DealId | None, evidence: list[Evidence], situation: Situation, tasks: list[Task]
) -> Proposal | None:
    value = _value(claim)
    record: Contact | Task | None
    match claim.kind:
        case "contact":
            record = _contact(claim, str(value), situation) if value else None
        case "task":
            record = _task(claim, value, deal, evidence[0], tasks) if isinstance(value, date) else None
        case _ if deal and (value or claim.kind in ("amount", "close_date")):
            return Proposal.of_field(deal, Kind(claim.kind), value, *evidence)
        case _:
            return None
    return Proposal.of_record(deal, record, *evidence) if record else None


def _contact(claim: ModelClaim, email: str, situation: Situation) -> Contact | None:
    if is_known(email, situation):
        return None
    return new_contact(shortened(claim.title or email, _LINE_LENGTH), email, situation)


def _task(claim: ModelClaim, due: date, deal: DealId | None, evidence: Evidence, known: list[Task]) -> Task | None:
    """Under the id that the built-in reader, perhaps a colleague's, would give it. It is added to `known`."""
    owed_by: Side = "them" if claim.owed_by == "them" else "us"
    title = shortened(claim.title or evidence.quote, _LINE_LENGTH)
    that_day = [task for task in known if (task.deal, task.due, task.owed_by) == (deal, due, owed_by)]
    if any(is_same_task(task.title, title) for task in that_day):
        return None
    id_ = stable_id("task", evidence.source, due, owed_by)
    id_ = stable_id("task", id_, title) if any(task.id == id_ for task in known) else id_
    known.append(task := Task(id=TaskId(id_), deal=deal, title=title, due=due, owed_by=owed_by))
    return task


def _deal(claim: ModelClaim, situation: Situation) -> tuple[DealId | None, Note | None]:
    """Only the deal under which the message is filed is ever written unasked."""
    deals, own = deals_shown(situation), situation.part.deal
    named = deals[claim.deal - 1].id if claim.deal and 0 < claim.deal <= len(deals) else None
    if claim.kind == "contact" or named == own:
        return own, None
    if named:
        return named, note("why.which_deal")
    is_clear = claim.kind == "task" or sum(not deal.stage.closed for deal in deals) < 2
    return own, None if is_clear else note("why.which_deal")


def _doubt(claim: ModelClaim, evidence: Evidence, situation: Situation) -> Note | None:
    mail = situation.source.content
    inner = mail.forwarded if isinstance(mail, Mail) and evidence.quote not in mail.text else None
    if inner and evidence.quote in inner.text and is_stale(inner, situation.source):
        return note("models.old_forward")
    return None if claim.sure else note("models.not_sure")


def _evidence(quote: str, situation: Situation) -> Evidence | None:
    """As the source has it, however the model has spaced it. One that is nowhere is kept, for the checker to refute."""
    if not (letters := "".join(quote.split())[:1000]):
        return None
    own = situation.source
    for source in (own, *reversed(situation.earlier)):
        start, end = (situation.part.start, situation.part.end) if source is own else (0, None)
        text = source.text
        closed_up, places = _closed_up(text, start, end)
        if (found := closed_up.find(letters)) >= 0:
            return _said(source, places[found], text[places[found] : places[found + len(letters) - 1] + 1], situation)
    if isinstance(own.content, Mail) and letters in "".join(re.sub(r"(?m)^[> ]+", "", own.content.quoted).split()):
        return None  # real, but history is no evidence
    return Evidence(source=own.id, quote=quote[:1000], speaker="", side=None, at=own.at)


@lru_cache(maxsize=16)
def _closed_up(text: str, start: int, end: int | None) -> tuple[str, list[int]]:
    """A stretch without its spaces, and where each letter stood."""
    places = [place for place in range(start, min(end or len(text), len(text))) if not text[place].isspace()]
    return "".join(text[place] for place in places), places


def _said(source: Source, start: int, quote: str, situation: Situation) -> Evidence:
    for passage in passages_of(source, situation):
        if any(first < start + len(quote) <= last + 1 for first, last in passage.spans):
            return passage.evidence(source, quote)
    mail, author = source.content, source.placement.author if source.placement else ""
    if not isinstance(mail, Mail):
        return Evidence(source=source.id, quote=quote, speaker="", side=None, at=source.at)
    speaker = mail.sender.name or mail.sender.email
    return Evidence(source=source.id, quote=quote, speaker=speaker, side=SIDES.get(author), at=source.at)
