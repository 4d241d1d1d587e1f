"""Who is who on a deal: relations, each with its quote, its period and its readers."""

from datetime import date
from typing import Literal

from pydantic import AwareDatetime

from salesdesk.records.base import CompanyId, DealId, Record
from salesdesk.records.evidence import Evidence

Relation = Literal[
    "approves",
    "champion",
    "evaluator",
    "procurement",
    "user",
    "does",
    "works_at",
    "reports_to",
    "left",
    "moved",
    "succeeded_by",
    "introduced",
    "attended",
]
ROLES: tuple[Relation, ...] = ("approves", "champion", "evaluator", "procurement", "user")
OF_A_DEAL: tuple[Relation, ...] = (*ROLES, "does", "attended")  # the others hold on all of the customer's deals
DEPARTURES: tuple[Relation, ...] = ("left", "moved")
BETWEEN_TWO: tuple[Relation, ...] = ("reports_to", "succeeded_by", "introduced")
Doubt = Literal["no_quote", "negated", "conditional", "question", "hearsay", "forged", "automatic", "order", "outsider"]
NICKNAMES = "deal_nicknames"  # the setting that holds them, by deal


class Person(Record):
    """With no address, only a mention: it is never taken for anybody else, in this source or another."""

    name: str
    email: str = ""
    ours: bool = False
    mention: str = ""  # of an unlinked one: the source that names them

    @property
    def is_a_lone_word(self) -> bool:
        """In English, such a name may be any word that opens a sentence."""
        return not self.email and self.name.isascii() and self.name.istitle() and " " not in self.name

    @property
    def key(self) -> str:
        return self.email or f"{self.mention}:{self.name}"


class Fact(Record):
    id: str
    relation: Relation
    who: Person
    other: Person | None = None  # their manager, their successor, or whom they introduced
    detail: str = ""  # a title, a task or a meeting
    company: CompanyId
    deal: DealId | None = None
    sure: bool = True  # false if another of the customer's deals fits too
    evidence: Evidence
    by_person: bool = False  # their own correction, which is kept as a source too
    at: AwareDatetime
    since: date | None = None  # the first day on which it holds, where one is stated
    until: date | None = None  # the last
    roughly: bool = False  # `since` stands for a period, such as "in March"
    announced: bool = False  # it is yet to happen, on a day that is not given
    final: bool = False  # of an approver: the one who has the last word
    replaces: bool = False  # it is said to be in place of whoever did so before
    audience: Literal["team", "workspace"] = "workspace"
    status: Literal["confirmed", "unconfirmed", "held"] = "confirmed"
    doubt: Doubt | None = None

    @property
    def meaning(self) -> tuple[str, ...]:
        """Equal for two quotes that say the same."""
        day = str(self.at.date()) if self.relation == "attended" else ""
        return self.relation, self.who.key, self.other.key if self.other else "", self.detail, self.deal or "", day


class Amendment(Record):
    """The person's word on a fact. The latest counts, whatever a source says."""

    fact: str
    action: Literal["retract", "end", "confirm"]
    at: AwareDatetime
    until: date | None = None


class Stakeholder(Record):
    person: Person
    title: str = ""
    facts: tuple[Fact, ...] = ()  # that hold or are yet to, newest first
    manager: str = ""  # a `Person.key`
    gone: bool = False  # they have left, or moved to other work


class DealMap(Record):
    """As of one day. Facts are newest first."""

    people: tuple[Stakeholder, ...] = ()
    facts: tuple[Fact, ...] = ()  # that hold or are yet to; some may be unconfirmed
    ended: tuple[Fact, ...] = ()
    held: tuple[Fact, ...] = ()  # claims that are no facts
    retracted: tuple[Fact, ...] = ()

    def approver(self, today: date) -> Fact | None:
        """Whoever has the last word for the customer, or else the latest to be said to approve."""
        said = (each for each in self.facts if each.relation == "approves" and each.status == "confirmed")
        found = [each for each in said if not each.who.ours and (each.since or today) <= today]
        return min(found, key=lambda each: (not each.by_person, not each.final), default=None)
