"""One sentence, with all that is at hand for answering it."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from pydantic import JsonValue

from salesdesk.memory.recall import Recall
from salesdesk.records.asking import Intent, Pointer
from salesdesk.records.base import Note
from salesdesk.records.crm import Deal, Draft
from salesdesk.records.documents import Block, Opened
from salesdesk.records.models import Prompt, Reply
from salesdesk.records.proposals import Verdict


@dataclass(frozen=True)
class Errand:
    text: str
    pointer: Pointer
    recall: Recall
    deal: Deal | None  # that is pointed at, or else the one that the text names. No other customer can be changed.
    opened: Opened | None = None
    block: Block | None = None
    start: int = 0  # of `pointer.phrase` in the block's text
    draft: Draft | None = None
    unattended: bool = False  # a saved request: nobody is there to answer a question

    @property
    def pointed(self) -> str:
        """The selected words, with their paragraph where they stand in one."""
        return self.block.text if self.block else self.pointer.phrase

    @property
    def selected(self) -> str:
        """Only the selected words, or else all of the pointed paragraph."""
        return self.pointer.phrase or self.pointed

    def row_of(self, block: Block) -> list[Block]:
        """The cells of its row in the pointed document; outside a table, itself alone."""
        blocks = self.opened.contents.blocks if self.opened and block.table else ()
        return [each for each in blocks if (each.table, each.row) == (block.table, block.row)] or [block]


class Journal(Protocol):
    """The run's stored steps, which the window shows as they happen."""

    async def do(self, name: str, work: Callable[[], Awaitable[JsonValue]]) -> JsonValue:
        """The stored result of the step of that name, or else that of doing it now."""

    def remark(self, remark: Note) -> None:
        """Kept with the step that is under way."""

    def stop_if_cancelled(self) -> None: ...


# The checker's verdict on each new intent, beside those that stand already. Nothing is written or stored.
Vet = Callable[[Sequence[Intent], Sequence[Intent]], Awaitable[list[Verdict]]]
# One call through the gateway, whose reply has its cost where that is known. Raises `ModelTrouble`.
Consult = Callable[[Prompt], Awaitable[Reply]]
