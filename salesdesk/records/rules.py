"""How a kind of change is decided. No field here can allow sending, or an unasked won or lost."""

from typing import Annotated, Literal

from pydantic import AwareDatetime, Field

from salesdesk.records.base import Note, Record
from salesdesk.records.changes import Channel, Speaker
from salesdesk.records.crm import LARGEST_AMOUNT, Amount, Stage
from salesdesk.records.proposals import Kind

Mode = Literal["auto", "ask", "off"]
Cause = Literal["starter", "approved", "imported", "offer", "improved", "taken_back", "withdrawn"]

CORRECTION_WINDOW = 20
HIGHEST = {"max_percent": 1000, "max_days": 3660, "withdraw_after": CORRECTION_WINDOW}


class Rule(Record):
    kind: Kind
    mode: Mode
    max_percent: int | None = Field(default=None, ge=1, le=HIGHEST["max_percent"])
    max_money: dict[
        Annotated[str, Field(pattern="^[A-Z]{3}$")], Annotated[Amount, Field(gt=0, lt=LARGEST_AMOUNT, decimal_places=4)]
    ] = {}
    max_days: int | None = Field(default=None, ge=1, le=HIGHEST["max_days"])
    within_quarter: bool = False
    allow_steps_back: bool = False
    except_channels: tuple[Channel, ...] = ()
    except_speakers: tuple[Speaker, ...] = ()
    except_stages: tuple[Stage, ...] = ()
    except_customers: tuple[Annotated[str, Field(min_length=1)], ...] = ()
    otherwise: Literal["ask", "leave"] = "ask"  # for a change outside the conditions
    withdraw_after: int = Field(default=3, ge=1, le=HIGHEST["withdraw_after"])


class RuleVersion(Record):
    number: int  # counts across all kinds
    edition: int  # counts within its kind, from 1
    rule: Rule
    cause: Cause
    by: str | None  # the person who approved it; empty for the starter rules and a withdrawal
    at: AwareDatetime


class Offer(Record):
    """A rule that salesdesk suggests. Only the person can make it the rule."""

    id: str
    cause: Literal["resume", "like_answers", "improved"]
    rule: Rule
    replaces: int  # the version that it was made for
    why: Note


class SearchLimits(Record):
    """How far `improve` may search, and what a suggestion may cost."""

    trials: int = Field(default=200, ge=1, le=100_000)  # for each kind
    conditions: int = Field(default=2, ge=1, le=3)  # added at once
    cost_percent: int = Field(default=25, ge=0, le=100)  # of right changes that would become questions
