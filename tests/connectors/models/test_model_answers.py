"""What is sent, and how answers are read."""

import json
import subprocess
import sys
from decimal import Decimal

import pytest

from salesdesk.records.models import Abilities, Said, ToolCall
from tests.connectors.models.rig import ABLE, FIND, MAIL, SHAPE, ask, cause, model_at
from tests.connectors.models.server import Raw
from tests.connectors.models.stand_ins import Say, sse

CLAIM = {"amount": 4200000, "quote": "420万円でお願いします"}
AS_TEXT = json.dumps(CLAIM, ensure_ascii=False)


def test_importing_loads_no_heavy_library():
    code = "import sys, connectors.models as m; m.ModelServers('w'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"httpx", "keyring", "json_repair"}.isdisjoint(loaded)


@pytest.mark.parametrize("ignored", [set(), {"stream"}])
def test_an_answer_is_read_whether_or_not_it_streams(server, ignored):
    server.ignores = ignored
    reply = ask(server, Say(AS_TEXT, thinking="Hmm, yen."), shape=SHAPE)
    assert (reply.value, reply.text, reply.problem) == (CLAIM, AS_TEXT, None)
    assert (reply.input_tokens, reply.output_tokens, reply.counted, reply.cost) == (100, 20, True, None)
    (exchange,) = reply.exchanges
    assert (exchange.request, exchange.status) == (server.bodies[0], 200)
    assert "Hmm, yen." in exchange.raw


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
def test_a_stream_may_break_anywhere(server, ending):
    text = "承知\u2028しました😀"
    stream = b"\xef\xbb\xbf" + b"".join(sse(*server.events(Say(text)))).replace(b"\n", ending)
    assert ask(server, Raw(200, (bytes([each]) for each in stream))).text == text


def test_half_characters_are_joined_or_replaced(openai):
    events = (f"data: {json.dumps(openai.chunk(content=half))}\n\n" for half in ("\ud83d", "\ude00", "\ud83d", "!"))
    reply = ask(openai, Raw(200, sse(*events, openai.chunk("stop"))))
    assert reply.text == "😀\ufffd!"
    assert reply.model_dump_json()


def test_the_same_prompt_is_the_same_lean_request(server):
    ask(server, Say(AS_TEXT), shape=SHAPE), ask(server, Say(AS_TEXT), shape=SHAPE)
    first, second = (request.body for request in server.requests)
    assert first == second
    assert first.count(b'"properties"') == 1 and MAIL.text.encode() in first and len(first) < 520


def test_without_schema_support_the_shape_is_in_the_system_text(server):
    reply = ask(
        server, Say(f"Here:\n```json\n{AS_TEXT}\n```"), model=model_at(server, abilities=Abilities()), shape=SHAPE
    )
    (body,) = server.bodies
    assert reply.value == CLAIM
    assert body.keys().isdisjoint({"response_format", "output_config"})
    assert '"required":["amount","quote"]' in (body.get("system") or body["messages"][0]["content"])


def test_a_schema_that_is_too_complex_moves_to_the_system_text(server):
    server.refuses = lambda body: body.keys() & {"response_format", "output_config"} and "Schema is too complex."
    reply = ask(server, Say(AS_TEXT), shape=SHAPE)
    assert (reply.value, [each.status for each in reply.exchanges]) == (CLAIM, [400, 200])


def test_a_prompt_may_speak_of_attendees(server):
    shape = SHAPE | {"properties": {"attendees": {"type": "string"}}, "required": ["attendees"]}
    turns = (Said(role="user", text="BEGIN:VEVENT\nATTENDEE:mailto:tanaka@hokuto-seiki.example"),)
    assert ask(server, Say('{"attendees": "田中"}'), shape=shape, turns=turns).value == {"attendees": "田中"}


@pytest.mark.parametrize("ignored", [set(), {"stream"}])
def test_tool_calls_go_there_and_back(server, ignored):
    server.ignores = ignored
    first = ask(server, Say("Looking.", calls=[("find", '{"name": "北斗精機"}'), ("find", "")]), tools=(FIND,))
    assert [call.arguments for call in first.tool_calls] == [{"name": "北斗精機"}, {}]
    results = (Said(role="tool", text="none", answers=call.id) for call in first.tool_calls)
    turns = (MAIL, Said(role="assistant", tool_calls=first.tool_calls), *results, Said(role="user", text="Go on."))
    second = ask(server, Say(calls=[("find", "{}")]), tools=(FIND,), turns=turns)
    assert len({call.id for call in first.tool_calls + second.tool_calls}) == 3


def test_geminis_calls_have_no_index_or_id_and_its_thinking_is_only_in_the_total(openai):
    calls = [{"id": "", "function": {"name": "find", "arguments": f'{{"n": {n}}}'}} for n in (1, 2)]
    usage = {"usage": {"prompt_tokens": 9, "completion_tokens": 5, "total_tokens": 114}}
    reply = ask(openai, Raw(200, sse(openai.chunk("stop", tool_calls=calls) | usage)), tools=(FIND,))
    assert [(call.id, call.arguments) for call in reply.tool_calls] == [
        ("call00001", {"n": 1}),
        ("call00002", {"n": 2}),
    ]
    assert reply.output_tokens == 105


def test_tools_are_not_offered_to_a_model_without_them(server):
    reply = ask(server, model=model_at(server, abilities=Abilities()), tools=(FIND,))
    assert (cause(reply.problem), server.requests) == ("no_tools", [])


@pytest.mark.parametrize("usage", [{"cost": 0.0012}, {"cost": 0.0002, "is_byok": True}])
def test_a_stated_cost_is_summed_over_exchanges(openai, usage):
    usage = usage | {"prompt_tokens": 9, "completion_tokens": 5, "cost_details": {"upstream_inference_cost": 0.001}}
    script = (Raw(200, sse(openai.chunk(stop, content="OK"), {"usage": usage})) for stop in ("length", "stop"))
    assert ask(openai, *script).cost == Decimal("0.0024")


def test_missing_usage_is_estimated(server):
    reply = ask(server, Say("承知しました", usage=None))
    assert (reply.counted, reply.output_tokens) == (False, 6)
    assert 15 < reply.input_tokens < 100


@pytest.mark.parametrize("before", ['<think>{"amount": 1}</think>\n\n', "\n<thought>Hm</thought>"])
def test_thinking_is_not_kept(server, before):
    reply = ask(server, Say(before + AS_TEXT), shape=SHAPE)
    assert (reply.value, reply.text) == (CLAIM, AS_TEXT)


def test_thinking_may_lack_its_opening_tag_but_a_quoted_tag_stays(openai):
    assert ask(openai, Say(f'Is it {{"amount": 1}}?\n</think>\n\n{AS_TEXT}'), shape=SHAPE).value == CLAIM
    quoted = '{"quote": "<think>a\n</think>\nb"}'
    assert ask(openai, Say(quoted), shape=SHAPE).value == {"quote": "<think>a\n</think>\nb"}


def test_the_reasoning_setting_is_sent_only_where_it_works(server):
    ask(server, model=model_at(server, effort="low"))
    ask(server, model=model_at(server, effort="low", abilities=Abilities()))
    able, unable = server.bodies
    assert (able.get("reasoning_effort") or able["output_config"]["effort"]) == "low"
    assert (able["max_tokens"], unable["max_tokens"]) == (4048, 2000)
    assert unable.keys().isdisjoint({"reasoning_effort", "thinking", "output_config"})


def test_a_thinking_budget_is_dropped_once_tools_have_been_called(anthropic):
    model = model_at(anthropic, effort="low", abilities=ABLE.model_copy(update={"quirks": ("thinking_budget",)}))
    called = Said(role="assistant", tool_calls=(ToolCall(id="functions.find:0", name="find", arguments={}),))
    ask(anthropic, model=model)
    ask(anthropic, model=model, tools=(FIND,), turns=(MAIL, called, Said(role="tool", answers="functions.find:0")))
    assert [body.get("thinking") for body in anthropic.bodies] == [{"type": "enabled", "budget_tokens": 2048}, None]


@pytest.mark.parametrize("cut", [Say(AS_TEXT[:14], stop="cut"), Say(AS_TEXT[:14], usage=(100, 2000))])
def test_a_cut_off_reply_is_asked_for_again_with_more_room(server, cut):
    reply = ask(server, cut, Say(AS_TEXT), shape=SHAPE)
    assert (reply.value, reply.text, reply.input_tokens) == (CLAIM, AS_TEXT, 200)
    assert [body["max_tokens"] for body in server.bodies] == [2000, 4000]


def test_a_reply_that_goes_in_circles_is_hung_up_on_and_one_that_is_only_alike_is_not(server):
    line = '{"amount": %d, "quote": "420万円でお願いします。契約書は来週の金曜日までにお送りください。"}, '
    circling = ask(server, Say("[" + line % 1 * 100), shape=SHAPE)
    assert (cause(circling.problem), len(circling.exchanges), circling.passing) == ("nonsense", 1, False)
    assert len(circling.exchanges[0].raw) < 2000
    assert not ask(server, Say("".join(line % number for number in range(100)) + "―" * 200)).problem


def test_a_reply_cut_off_twice_gives_nothing(server):
    cut = Say(AS_TEXT, calls=[("find", '{"name": "北')], stop="cut")
    reply = ask(server, cut, cut, shape=SHAPE, tools=(FIND,))
    assert (cause(reply.problem), reply.value, reply.text, reply.tool_calls) == ("cut_off", None, "", ())
    assert (len(server.requests), reply.output_tokens, reply.passing) == (2, 40, False)


@pytest.mark.parametrize(
    "complaint",
    [
        "max_tokens is too large: 9000. This model supports at most 4096 completion tokens, whereas you provided 9000.",
        "max_tokens: 9000 > 4096, which is the maximum allowed number of output tokens for m-1",
    ],
)
def test_room_stays_within_the_models_own_limit(server, complaint):
    server.refuses = lambda body: body["max_tokens"] > 4096 and complaint
    reply = ask(server, Say("a", stop="cut"), longest=9000)
    assert (cause(reply.problem), [body["max_tokens"] for body in server.bodies]) == ("cut_off", [9000, 4096])


@pytest.mark.parametrize(
    "say",
    [Say(), Say("I would rather chat."), Say('{"amount": 42'), Say("<think>{}"), Say(calls=[("find", '{"a": "')])],
)
def test_an_unusable_answer_is_nonsense(server, say):
    reply = ask(server, say, shape=SHAPE, tools=(FIND,))
    assert (cause(reply.problem), reply.problem.values, len(reply.exchanges)) == ("nonsense", {"model": "main"}, 1)


def test_a_refusal_is_told_as_one(server):
    reply = ask(server, Say("I cannot help.", stop="refusal"))
    assert (cause(reply.problem), reply.text, reply.passing) == ("refusal", "", False)
