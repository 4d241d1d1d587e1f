"""Both wire formats against a real server."""

import pytest

from connectors.models import ModelServers
from salesdesk.records.errors import Problem
from salesdesk.records.models import LanguageModel, Prompt, Said, Tool
from tests.connectors.models.ollama import ollama  # noqa: F401

CAPITAL = (Said(role="user", text="What is the capital of France? Answer in one word."),)
SHAPE = {
    "type": "object",
    "properties": {"city": {"enum": ["Paris", "東京"]}},
    "required": ["city"],
    "additionalProperties": False,
}


@pytest.fixture(scope="module", params=[None, "anthropic"], ids=["openai", "anthropic"])
def model(request, ollama):  # noqa: F811
    given = LanguageModel(name="small", url=ollama.url, model=ollama.model, wire=request.param)
    return ModelServers("w").register(given, key=None, local_only=True)[0]


def ask(model, **prompt):
    return ModelServers("w").ask(model, Prompt(**{"system": "", "turns": CAPITAL} | prompt), local_only=True)


def test_registering_counts_only_what_works(model):
    # On /v1/messages Ollama takes a schema and a reasoning setting without complaint, and ignores both.
    found = model.abilities
    assert (found.schemas, found.tools, found.reasoning) == (model.wire == "openai", False, False)
    assert model.url.endswith("/v1")
    assert "ollama" in found.quirks
    assert ModelServers("w").is_local(model)


def test_text_is_read_and_counted(model):
    reply = ask(model, longest=60)
    assert "Paris" in reply.text
    assert reply.counted and reply.input_tokens > 10 and reply.output_tokens > 0


def test_a_shape_is_enforced_or_else_described(model):
    reply = ask(model, shape=SHAPE, longest=16)
    if model.abilities.schemas:
        assert reply.value["city"] in ("Paris", "東京")
    else:
        assert "東京" in reply.exchanges[0].request["system"]
        assert reply.value is not None or reply.problem.key in ("model_server.nonsense", "model_server.cut_off")


def test_a_cut_off_reply_is_asked_for_once_more_and_not_used(model):
    reply = ask(model, turns=(Said(role="user", text="Tell a long story."),), longest=3)
    assert (reply.problem.key, reply.text, reply.output_tokens) == ("model_server.cut_off", "", 9)
    assert [each.request["max_tokens"] for each in reply.exchanges] == [3, 6]


def test_a_refusal_of_tools_is_given_in_the_servers_words(model):
    claiming = model.model_copy(update={"abilities": model.abilities.model_copy(update={"tools": True})})
    reply = ask(claiming, tools=(Tool(name="find", description="Finds.", parameters=SHAPE),))
    assert "does not support tools" in reply.problem.values["reason"]
    assert len(reply.exchanges) == 1


def test_a_model_that_is_not_downloaded_is_not_registered(model):
    with pytest.raises(Problem) as raised:
        ModelServers("w").register(model.model_copy(update={"model": "absent"}), key=None, local_only=True)
    assert raised.value.note.key == "model_server.no_model"
