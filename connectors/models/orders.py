"""Fits a prompt to what a model can do. The same model and prompt always give the same order."""

from collections.abc import Set
from dataclasses import dataclass

from connectors.models import quirks
from connectors.models.answers import Json, compact
from salesdesk.records.models import Effort, LanguageModel, Prompt, Said, Tool

THINKING_ROOM = {"low": 2048, "medium": 6144, "high": 16384}  # tokens
_SHAPE = "Answer with only one JSON object that fits this JSON Schema:\n"


@dataclass(frozen=True)
class Order:
    """A prompt as this model can take it, for an adapter to spell."""

    url: str
    model: str
    system: str
    turns: tuple[Said, ...]
    shape: Json | None  # only where the server enforces it
    tools: tuple[Tool, ...]
    effort: Effort | None
    room: int  # tokens, with any thinking
    thinking_room: int
    quirks: Set[str]

    @property
    def has_temperature(self) -> bool:
        # Models that think refuse a temperature, or go round in circles at zero.
        return not self.effort and self.quirks.isdisjoint({quirks.NO_TEMPERATURE, quirks.THINKS})


def make_order(url: str, model: LanguageModel, prompt: Prompt, known: Set[str], *, more: int) -> Order:
    """`more` is further room, for a reply that was cut off."""
    # A server that enforces a schema token by token leaves the model no way to call a tool.
    is_enforced = model.abilities.schemas and quirks.NO_SCHEMA not in known and not prompt.tools
    system, turns = prompt.system, prompt.turns
    if prompt.shape and (not is_enforced or quirks.UNSEEN_SCHEMA in known):
        system = f"{system}\n\n{_SHAPE}{compact(prompt.shape)}".lstrip()
    if system and quirks.NO_SYSTEM in known:
        system, turns = "", _beginning_with(system, turns)
    effort = model.effort if model.abilities.reasoning and quirks.NO_EFFORT not in known else None
    thinking = THINKING_ROOM.get(effort or "", THINKING_ROOM["medium"]) if effort or quirks.THINKS in known else 0
    return Order(
        url=url,
        model=model.model,
        system=system,
        turns=turns,
        shape=prompt.shape if is_enforced else None,
        tools=prompt.tools,
        effort=effort,
        room=quirks.within_ceiling(prompt.longest + thinking + more, known),
        thinking_room=thinking,
        quirks=frozenset(known),
    )


def _beginning_with(text: str, turns: tuple[Said, ...]) -> tuple[Said, ...]:
    if turns and turns[0].role == "user":
        return (Said(role="user", text=f"{text}\n\n{turns[0].text}"), *turns[1:])
    return (Said(role="user", text=text), *turns)
