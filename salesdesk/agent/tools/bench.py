"""The one way to a tool, for a model's job and for another assistant alike: arguments, gate, use, gate."""

from collections.abc import Mapping
from pathlib import Path

from pydantic import JsonValue, ValidationError

from salesdesk.agent.errand import Errand
from salesdesk.agent.tools import ending, proposing, reading
from salesdesk.agent.tools.gate import Gate
from salesdesk.agent.tools.kit import Instrument, Misstep, Outcome, error_text
from salesdesk.agent.tools.lessons import find_lessons
from salesdesk.agent.tools.refiguring import change_value
from salesdesk.agent.tools.scope import Scope
from salesdesk.formats.saving import why_held
from salesdesk.records.asking import EditDocument, Flag, Intent, Plan
from salesdesk.records.errors import Cancelled, Problem
from salesdesk.records.tools import Permission

TOOLS = {tool.name: tool for tool in (*reading.TOOLS, find_lessons, change_value, *proposing.TOOLS, *ending.TOOLS)}


class Bench:
    def __init__(self, errand: Errand, permissions: Mapping[str, Permission]) -> None:
        self.scope = Scope(errand)
        self.permissions = dict(permissions)
        self.gate = Gate(self.scope, self.permissions)
        self._shown = 0

    def offered(self) -> list[Instrument]:
        return [tool for tool in TOOLS.values() if self.gate.on_call(tool).permission != "deny"]

    async def call(self, name: str, arguments: JsonValue) -> Outcome:
        """A failure is an outcome too. The scope stays as it is until the outcome is taken."""
        words = self.scope.recall.words
        try:
            if not (tool := TOOLS.get(name)):
                raise Misstep(f"There is no such tool. There are: {', '.join(t.name for t in self.offered())}.")
            permission, why = self.gate.on_call(tool)
            if why and permission == "ask":
                return Outcome(plan=Plan(answer=words.note(why), ending="question"))
            if why:
                raise Misstep(words.note(why), "no", Flag(note=why))
            try:
                given = tool.arguments.model_validate(arguments)
            except ValidationError as error:
                faults = (f"{'.'.join(map(str, each['loc']))[:80]}: {each['msg']}." for each in error.errors()[:5])
                raise Misstep(" ".join(faults)) from None
            return await self._gated(tool, await tool.use(self.scope, given))
        except Misstep as misstep:
            return misstep.outcome
        except Cancelled:
            raise
        except Problem as problem:
            return Misstep(words.note(problem.note), "no", Flag(note=problem.note)).outcome

    def take(self, outcome: Outcome) -> tuple[str, str]:
        """Notes what it has shown. Gives its reference, and as much of its text as is shown at once."""
        self._shown += 1
        scope, reference = self.scope, f"r{self._shown}"
        scope.customers.update(outcome.customers)
        scope.versions.update(outcome.versions)
        scope.has_seen_internal |= outcome.is_internal
        if outcome.is_data or self._shown == 1:  # the opening holds the deal's text and what is pointed at
            scope.orders += scope.recall.orders_in(outcome.text)
        scope.results[reference] = outcome.text, outcome.is_data
        return reference, outcome.text if outcome.is_part else reading.part_of(scope, reference, 1)

    async def _gated(self, tool: Instrument, outcome: Outcome) -> Outcome:
        """With only the intents that may go on, and a line for each of the others."""
        if not outcome.intents:
            return outcome
        words, passed, left = self.scope.recall.words, [], []
        for intent in outcome.intents:
            permission, why = self.gate.on_change(tool, intent)
            if why and permission == "deny":
                left.append(Flag(note=why, failed=why.key != "asking.other_customer"))
            elif held := await self._held(intent):
                left.append(held)
            else:
                passed.append(intent.model_copy(update={"doubt": why}))
        errors = dict.fromkeys(error_text(words.note(flag.note), "no", is_told=True) for flag in left)
        return outcome.model_copy(
            update={
                "text": "\n".join(filter(None, [outcome.text, *errors])),
                "retry": "no" if left else None,
                "intents": tuple(passed),
                "flags": (*outcome.flags, *left),
            }
        )

    async def _held(self, intent: Intent) -> Flag | None:
        """Saving would find it out too, but by then a model can no longer take it into account."""
        if not isinstance(intent, EditDocument) or (opened := await self.scope.recall.open(intent.document)).frozen:
            return None
        why = why_held(Path(opened.file.path))
        return Flag(note=why, path=opened.file.path, failed=True) if why else None
