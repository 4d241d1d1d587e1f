"""One line of the briefing."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Literal

from salesdesk.desk.card_lists import CardList
from salesdesk.desk.cards import Card
from salesdesk.records.base import DealId
from salesdesk.records.changes import Change
from salesdesk.words import Words

if TYPE_CHECKING:
    from salesdesk.desk.meetings import CheckInCard

Action = Literal["answer", "review", "tick", "read", "file", "card", "prepare", "undo", "deal", "source", "note"]
_ACTIONS: dict[str, Action] = {
    **dict.fromkeys(("check_in", "question", "questions", "catch_up", "offer"), "answer"),
    "debrief": "note",
    "task": "tick",
    "draft": "read",
    "reply": "read",
    "unplaced": "file",
    "done": "undo",
    "slipping": "deal",
    "mailed_answer": "deal",
}


@dataclass(frozen=True)
class Item:
    """By `kind`, what `subject` is the id of, and what else the item holds:

    | Section  | Kind | Holds |
    |----------|------|-------|
    | alerts   | paused, stopped | |
    |          | account, mapping | subject: an account |
    |          | folder_missing, unreadable | subject: a path |
    |          | failed_run, model | subject: a run |
    |          | unsettled | cards: writes that failed, or whose outcome is unknown, for one cause |
    |          | withdrawn | subject: a kind of change |
    |          | routine_stopped, routine_capped | subject: a routine |
    | needs_me | question; questions, catch_up | cards: one; several |
    |          | check_in | subject: a meeting; check_in |
    |          | reply | subject: a mail that is owed one and got no draft; quote: what it asks |
    |          | debrief | subject: a meeting that has left no minutes |
    |          | offer | subject: an offer; detail: the rule's sentence |
    |          | task, draft | subject: a task, a draft; cards: the change that made the draft; detail: a lesson |
    |          | report | subject: a document that was made unasked; path |
    |          | lessons | some are proposed, and wait in the playbook |
    |          | unplaced | subject: a source, if there is only one |
    | meetings | meeting | subject: a source; detail: when; path: its prep note |
    |          | hold | subject: a hold; detail and path likewise; cards: the change that made it |
    | done     | done | subject: a source; cards: what it caused, weightiest first; detail: when, for minutes |
    |          | logged | cards: activities |
    |          | routine | subject: its run; cards: what it changed. In needs_me if it failed or asks. |
    |          | mailed, mailed_answer | for a mail to oneself; the first as a routine. In needs_me if not done. |
    | slipping | task, slipping | subject: a task |
    """

    kind: str
    title: str
    reason: str  # why it is there
    deal: DealId | None = None
    deal_name: str = ""
    subject: str = ""
    detail: str = ""
    cards: Sequence[Card] = ()
    due: date | None = None  # the day from which it is late; a meeting's day, until it is over
    is_imminent: bool = False  # a meeting of today that is not over
    quote: str = ""
    path: str = ""
    check_in: "CheckInCard | None" = None
    own_action: Action | None = None  # where its kind does not settle that

    @property
    def changes(self) -> Sequence[Change]:
        return self.cards.changes if isinstance(self.cards, CardList) else [card.change for card in self.cards]

    @property
    def action(self) -> Action:
        """The one thing to do about it."""
        if self.kind in ("routine", "mailed"):
            return "undo" if self.cards else "read"
        return self.own_action or _ACTIONS.get(self.kind, "review")

    def named(self, words: Words) -> str:
        """Its title, with its deal."""
        on_deal = self.deal_name not in ("", self.title)
        return words("today.on_deal", deal=self.deal_name, what=self.title) if on_deal else self.title
