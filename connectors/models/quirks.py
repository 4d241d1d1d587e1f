"""What a server will not take, learnt from its refusals. Registering keeps these, to spare later calls the same."""

import re
from collections.abc import Set

from connectors.models.answers import Json

COMPLETION_TOKENS = "max_completion_tokens"
NO_TEMPERATURE = "no_temperature"
NO_STREAM_OPTIONS = "no_stream_options"
NO_STREAM = "no_stream"
NO_SYSTEM = "no_system"
SIGNATURES = "thought_signatures"  # Gemini wants one with each earlier tool call
BUDGET = "thinking_budget"  # an Anthropic model from before adaptive thinking
THINKS = "thinks"  # unasked, which takes room from the reply
UNSEEN_SCHEMA = "unseen_schema"  # the server enforces a schema without showing it, and its descriptions, to the model
OLLAMA = "ollama"
MOST = "most_tokens="
# These two are never kept: a server may refuse one schema as too complex, or a reasoning setting only beside tools.
NO_SCHEMA = "no_schema"
NO_EFFORT = "no_effort"

# The field of the request, the complaint about it, and the way round. The first that fits is taken.
_REMEDIES = (
    ("max_tokens", r"(?:use|instead)\W+max_completion_tokens", COMPLETION_TOKENS),
    ("temperature", r"temperature", NO_TEMPERATURE),
    ("stream_options", r"stream_options|include_usage", NO_STREAM_OPTIONS),
    ("stream", r"\bstream(?:ing)?\b", NO_STREAM),
    ("tools", r"thought_signature", SIGNATURES),
    ("response_format", r"response_format|schema|grammar|structured", NO_SCHEMA),
    ("output_config", r"output_config\.format|output.format|schema|grammar|structured", NO_SCHEMA),
    ("thinking", r"adaptive|effort", BUDGET),
    ("thinking", r"thinking", NO_EFFORT),
    ("reasoning_effort", r"reasoning|thinking", NO_EFFORT),
    ("messages", r"system\W+(?:role|message|prompt)|support\W+system|developer instruction|roles must alt", NO_SYSTEM),
)
_CEILING = re.compile(r"max_(?:completion_)?tokens.*?(?:at most|less than or equal to|>|\\u003e|\[1,)\W*(\d{3,})")


def remedy(complaint: str, request: Json, known: Set[str]) -> str | None:
    """A quirk not yet known that would change what the server complains of."""
    if (ceiling := _CEILING.search(complaint)) and MOST + ceiling[1] not in known:
        return MOST + ceiling[1]
    fitting = (quirk for name, pattern, quirk in _REMEDIES if name in request and re.search(pattern, complaint))
    return next((quirk for quirk in fitting if quirk not in known), None)


def within_ceiling(room: int, quirks: Set[str]) -> int:
    return min([room, *(int(quirk.removeprefix(MOST)) for quirk in quirks if quirk.startswith(MOST))])
