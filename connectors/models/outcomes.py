"""Whether an answer can be used, and what it says."""

from connectors.models.answers import Answer, CallInParts, fields
from connectors.models.failures import Failure
from connectors.models.keys import Mask
from connectors.models.repair import find_object
from salesdesk.records.models import Prompt, Reply, ToolCall

_CUT_OFF = ("length", "max_tokens", "model_length")
_LOOKED_BACK, _LAST_WORDS, _SHORTEST_CIRCLING = 3000, 100, 500  # characters
_REFUSED = ("refusal", "content_filter", "safety", "recitation", "prohibited_content", "blocklist")


def is_cut_off(answer: Answer, room: int) -> bool:
    """Some servers say that a reply has ended by itself when it has only filled its room."""
    return answer.stop.lower() in _CUT_OFF or (answer.is_counted and answer.output_tokens == room)


def goes_in_circles(text: str) -> bool:
    """A small model that says one thing over and over would go on until its room or our patience ran out."""
    tail = text[-_LOOKED_BACK:]
    period = len(tail) - _LAST_WORDS - tail.rfind(tail[-_LAST_WORDS:], 0, len(tail) - 1)
    circles = tail[-max(3 * period, _SHORTEST_CIRCLING) :] if period > 0 else ""
    return len(circles) >= max(3 * period, _SHORTEST_CIRCLING) and circles[period:] == circles[:-period]


def usable(answer: Answer, prompt: Prompt, mask: Mask) -> Reply:
    """Its text, value and tool calls, without what it has cost. Raises `Failure`."""
    if answer.refusal or answer.stop.lower().startswith(_REFUSED):
        raise Failure("refusal", answer.refusal or answer.stop)
    if answer.stop == "model_context_window_exceeded":
        raise Failure("too_long", answer.stop)
    text, value = mask.text(answer.said.strip()), None
    calls = _calls(answer.calls, prompt, mask) if prompt.tools else ()
    if prompt.shape and not calls:
        value = find_object(text, fields(prompt.shape.get("properties")))
    if not calls and (value is None if prompt.shape else not text):
        raise Failure("nonsense")
    return Reply(text=text, value=mask.value(value), tool_calls=calls)


def _calls(parts: list[CallInParts], prompt: Prompt, mask: Mask) -> tuple[ToolCall, ...]:
    """An unknown tool or wrong arguments are the caller's to answer, so that the model can try again."""
    taken = {call.id for turn in prompt.turns for call in turn.tool_calls}
    calls = []
    for part in parts:
        arguments = {} if part.arguments.strip() in ("", "null") else find_object(part.arguments)
        if arguments is None or not part.name:
            raise Failure("nonsense")
        id_, number = mask.text(part.id), len(taken)
        while not id_ or id_ in taken:  # some servers give none, or the same one each time
            id_ = f"call{(number := number + 1):05}"
        taken.add(id_)
        calls.append(ToolCall(id=id_, name=mask.text(part.name), arguments=mask.value(arguments)))
    return tuple(calls)
