"""What all makers of a plan share: asking the person, and telling them each thing once."""

from collections.abc import Iterable

from salesdesk.records.asking import Flag, Plan
from salesdesk.records.errors import Problem
from salesdesk.words import Words


class Unclear(Problem):
    """Only the person can say. Its sentence is the question for them."""

    def as_plan(self, words: Words) -> Plan:
        return Plan(answer=words.note(self.note), ending="question")


def each_once(flags: Iterable[Flag]) -> tuple[Flag, ...]:
    """In their order. A flag holds a dictionary, and so cannot go into a set."""
    return tuple({flag.model_dump_json(): flag for flag in flags}.values())
