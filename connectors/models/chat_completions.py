"""OpenAI's chat completions, as Azure, Gemini, OpenRouter, Ollama, vLLM and llama.cpp also speak them."""

import math
from decimal import Decimal
from typing import Any

from connectors.models import quirks
from connectors.models.addresses import is_azure, is_openrouter
from connectors.models.answers import Answer, CallInParts, Json, compact, count, entries, fields, words
from connectors.models.orders import Order
from salesdesk.records.models import Said, Tool

# A turn has no place for Gemini's own signature. This is Google's stand-in for calls that have none.
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}


def headers(url: str, key: str) -> dict[str, str]:
    if not key:
        return {}
    return {"api-key": key} if is_azure(url) else {"Authorization": f"Bearer {key}"}


def request(order: Order) -> Json:
    messages = [{"role": "system", "content": order.system}] if order.system else []
    body: Json = {"model": order.model, "messages": messages + [_message(turn, order) for turn in order.turns]}
    # The older name comes first: OpenAI says so when it wants the newer, but Ollama ignores that in silence.
    body["max_completion_tokens" if quirks.COMPLETION_TOKENS in order.quirks else "max_tokens"] = order.room
    if order.has_temperature:
        body["temperature"] = 0
    if order.shape:
        schema = {"name": "answer", "strict": True, "schema": order.shape}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    if order.tools:
        body["tools"] = [_tool(tool) for tool in order.tools]
    if order.effort:
        body["reasoning_effort"] = order.effort
    if quirks.NO_STREAM not in order.quirks:
        body["stream"] = True
        if quirks.NO_STREAM_OPTIONS not in order.quirks:
            body["stream_options"] = {"include_usage": True}
    if is_openrouter(order.url):
        body["usage"] = {"include": True}
    return body


def read(event: Json, answer: Answer) -> None:
    """Takes a chunk of a stream, or a whole completion."""
    _read_usage(fields(event.get("usage")), answer)
    for choice in entries(event.get("choices"))[:1]:
        answer.is_begun = True
        part = fields(choice.get("delta")) or fields(choice.get("message"))
        _read_content(part.get("content"), answer)
        answer.thinking += words(part.get("reasoning_content")) or words(part.get("reasoning"))
        answer.thought |= bool(part.get("reasoning_details"))
        answer.refusal += words(part.get("refusal"))
        for call in entries(part.get("tool_calls")):
            _read_call(call, answer)
        answer.stop = words(choice.get("finish_reason")) or answer.stop
        if choice.get("error") or answer.stop == "error":
            answer.error = choice.get("error") or "error"


def _message(turn: Said, order: Order) -> Json:
    if turn.role == "tool":
        return {"role": "tool", "tool_call_id": turn.answers, "content": turn.text}
    if not turn.tool_calls:
        return {"role": turn.role, "content": turn.text}
    calls: list[Json] = [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": compact(call.arguments)}}
        for call in turn.tool_calls
    ]
    if quirks.SIGNATURES in order.quirks:
        calls[0]["extra_content"] = _UNSIGNED
    return {"role": "assistant", "content": turn.text or None, "tool_calls": calls}


def _tool(tool: Tool) -> Json:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return {"type": "function", "function": function}


def _read_content(content: Any, answer: Answer) -> None:
    answer.text += words(content)
    for part in entries(content):
        if part.get("type") == "text":
            answer.text += words(part.get("text"))
        answer.thought |= part.get("type") == "thinking"


def _read_call(piece: Json, answer: Answer) -> None:
    function, id_, index = fields(piece.get("function")), words(piece.get("id")), count(piece.get("index"))
    name, arguments = words(function.get("name")), function.get("arguments")
    call = answer.by_index.get(index)
    # Gemini gives every call the same index or none, and perhaps no id, so a name without the same id starts another.
    if call is None or (name and call.name and (id_ != call.id if id_ else call.arguments.rstrip().endswith("}"))):
        answer.calls.append(call := CallInParts())
        answer.by_index[index] = call
    call.id, call.name = call.id or id_, call.name or name
    call.arguments += compact(arguments) if isinstance(arguments, dict) else words(arguments)


def _read_usage(usage: Json, answer: Answer) -> None:
    if not (given := count(usage.get("prompt_tokens"))):
        return
    written = count(usage.get("completion_tokens"))
    # Gemini counts its thinking in the total alone, and charges for it.
    answer.input_tokens, answer.output_tokens = given, max(written, count(usage.get("total_tokens")) - given)
    thinking = count(fields(usage.get("completion_tokens_details")).get("reasoning_tokens"))
    answer.thought |= bool(thinking) or answer.output_tokens > written
    if (cost := _dollars(usage.get("cost"))) is not None:
        # With the person's own provider key, OpenRouter's cost is only its fee.
        upstream = _dollars(fields(usage.get("cost_details")).get("upstream_inference_cost"))
        answer.cost = cost + upstream if upstream and usage.get("is_byok") else cost


def _dollars(value: Any) -> Decimal | None:
    return Decimal(str(value)) if type(value) in (int, float) and 0 <= value < math.inf else None
