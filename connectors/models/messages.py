"""Anthropic's Messages, which Ollama also speaks."""

import re
from typing import Any

from connectors.models import quirks
from connectors.models.answers import Answer, CallInParts, Json, compact, count, entries, fields, words
from connectors.models.orders import Order
from salesdesk.records.models import Said

_VERSION = "2023-06-01"
_SMALLEST_BUDGET = 1024
_INPUT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
# Anthropic refuses a schema that has these, so they move into the description.
_LIMITS = (
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "minItems", "maxItems", "uniqueItems"),
)


def headers(url: str, key: str) -> dict[str, str]:
    return {"anthropic-version": _VERSION} | ({"x-api-key": key} if key else {})


def request(order: Order) -> Json:
    body: Json = {"model": order.model, "max_tokens": order.room}
    if order.system:
        body["system"] = order.system
    body["messages"] = _messages(order.turns)
    if order.has_temperature:
        body["temperature"] = 0
    if order.shape:
        body["output_config"] = {"format": {"type": "json_schema", "schema": _accepted(order.shape)}}
    if order.tools:
        body["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in order.tools
        ]
    if order.effort and quirks.BUDGET not in order.quirks:
        body["thinking"] = {"type": "adaptive"}
        body.setdefault("output_config", {})["effort"] = order.effort
    elif order.effort and (budget := _budget(order)) >= _SMALLEST_BUDGET:
        body["thinking"] = {"type": "enabled", "budget_tokens": budget}
    if quirks.NO_STREAM not in order.quirks:
        body["stream"] = True
    return body


def read(event: Json, answer: Answer) -> None:
    """Takes an event of a stream, or a whole message. Unknown kinds are passed over, as Anthropic asks."""
    index, delta = count(event.get("index")), fields(event.get("delta"))
    match event.get("type"):
        case "message_start":
            answer.is_begun = True
            # Its count of output is only that of the first token, and would pass for the whole if the stream broke.
            _read_usage(fields(fields(event.get("message")).get("usage")) | {"output_tokens": 0}, answer)
        case "message":
            answer.is_begun = True
            for index, block in enumerate(entries(event.get("content"))):
                _read_block(index, block, answer)
            _read_end(event, event, answer)
        case "content_block_start":
            _read_block(index, fields(event.get("content_block")), answer)
        case "content_block_delta":
            answer.text += words(delta.get("text"))
            answer.thinking += words(delta.get("thinking"))
            if call := answer.by_index.get(index):
                call.arguments += words(delta.get("partial_json"))
        case "message_delta":
            _read_end(delta, event, answer)
        case "message_stop":
            answer.is_whole = True


def _budget(order: Order) -> int:
    # With a budget, each tool call must come back with its signed thinking, for which a turn has no place.
    return 0 if any(turn.tool_calls for turn in order.turns) else min(order.thinking_room, order.room * 3 // 4)


def _messages(turns: tuple[Said, ...]) -> list[Json]:
    """Neighbours of one role are joined, since all results of a turn's calls must come in the one next message."""
    messages: list[Json] = []
    for turn in turns:
        role = "assistant" if turn.role == "assistant" else "user"
        if (blocks := _blocks(turn)) and messages and messages[-1]["role"] == role:
            messages[-1]["content"] += blocks
        elif blocks:
            messages.append({"role": role, "content": blocks})
    return messages


def _blocks(turn: Said) -> list[Json]:
    if turn.role == "tool":
        return [{"type": "tool_result", "tool_use_id": _id(turn.answers), "content": turn.text}]
    blocks: list[Json] = [{"type": "text", "text": turn.text}] if turn.text.strip() else []
    return blocks + [
        {"type": "tool_use", "id": _id(call.id), "name": call.name, "input": fields(call.arguments)}
        for call in turn.tool_calls
    ]


def _id(given: str) -> str:
    """A conversation may have begun with another provider, whose ids have other characters."""
    return re.sub(r"[^a-zA-Z0-9_-]", "_", given)


def _accepted(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    kept = {name: value for name, value in schema.items() if name not in _LIMITS}
    if limits := ", ".join(f"{name}: {compact(schema[name])}" for name in _LIMITS if name in schema):
        kept["description"] = f"{kept.get('description', '')} ({limits})".lstrip()
    if "enum" in kept and isinstance(kept.get("type"), list):  # it checks each value against the list as one type
        del kept["type"]
    if "properties" in kept:
        kept["properties"] = {name: _accepted(each) for name, each in kept["properties"].items()}
    if "items" in kept:
        kept["items"] = _accepted(kept["items"])
    return kept | {name: [_accepted(each) for each in kept[name]] for name in ("anyOf", "allOf") if name in kept}


def _read_block(index: int, block: Json, answer: Answer) -> None:
    match block.get("type"):
        case "text":
            answer.text += words(block.get("text"))
        case "thinking" | "redacted_thinking":
            answer.thought = True
            answer.thinking += words(block.get("thinking"))
        case "tool_use":
            arguments = compact(block["input"]) if block.get("input") else ""
            answer.by_index[index] = CallInParts(words(block.get("id")), words(block.get("name")), arguments)
            answer.calls.append(answer.by_index[index])


def _read_end(end: Json, event: Json, answer: Answer) -> None:
    answer.stop = words(end.get("stop_reason")) or answer.stop
    if answer.stop == "refusal":
        answer.refusal = words(fields(end.get("stop_details")).get("explanation"))
    _read_usage(fields(event.get("usage")), answer)


def _read_usage(usage: Json, answer: Answer) -> None:
    answer.input_tokens = sum(count(usage.get(name)) for name in _INPUT) or answer.input_tokens
    answer.output_tokens = count(usage.get("output_tokens")) or answer.output_tokens
