"""What is retried, for how long, and what never leaves or is kept."""

import itertools
import json
import logging
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from connectors.models import ModelServers, chat_completions, transport
from connectors.models.failures import Failure
from tests.connectors.models.rig import FIND, SHAPE, ask, cause, model_at, prompt
from tests.connectors.models.server import DROP, Raw, serving
from tests.connectors.models.stand_ins import KEY, OpenAi, Say, sse

QUOTA = "You exceeded your current quota, please check your plan and billing details."


def hurried(server, seconds=0.15):
    return model_at(server).model_copy(update={"patience": seconds})


@pytest.mark.parametrize("status", [408, 429, 500, 502, 503, 504, 529])
def test_a_passing_failure_is_retried(anthropic, status):
    reply = ask(anthropic, anthropic.error(status, "Later"), DROP)
    assert (reply.text, [each.status for each in reply.exchanges]) == ("OK", [status, None, 200])
    assert (reply.input_tokens, reply.counted) == (100, True)


def test_retrying_ends(server):
    reply = ask(server, *[server.error(529, "Overloaded")] * 4)
    assert (cause(reply.problem), reply.problem.values["reason"], reply.passing) == ("outage", "Overloaded", True)
    assert len(server.requests) == 3


def test_a_short_wait_is_kept_and_a_long_one_handed_back(openai):
    started = time.monotonic()
    reply = ask(openai, *(openai.error(429, "Slow down", **{"Retry-After": wait}) for wait in ("0.1", "90")))
    assert time.monotonic() - started >= 0.1
    assert (cause(reply.problem), reply.wait, reply.passing, len(reply.exchanges)) == ("throttled", 90, True, 2)


@pytest.mark.parametrize(
    ("status", "body", "expected", "passing"),
    [
        (400, {"error": {"message": "Something is amiss"}}, "rejected", False),
        (422, {"detail": [{"msg": "Field required"}]}, "rejected", False),
        (401, b"", "key_refused", True),
        (400, [{"error": {"message": "API key not valid. Please pass a valid API key."}}], "key_refused", True),
        (403, b"<html>Blocked</html>", "forbidden", False),
        (429, {"error": {"message": QUOTA, "code": "insufficient_quota"}}, "quota", True),
        (429, [{"error": {"message": QUOTA, "details": [{"quotaId": "RequestsPerDayPerProject"}]}}], "quota", True),
        (429, [{"error": {"message": QUOTA, "details": [{"retryDelay": "41s"}]}}], "throttled", True),
        (402, {"error": {"message": "Add more", "code": 402}}, "quota", True),
        (400, {"error": {"message": "Your credit balance is too low to access the API."}}, "quota", True),
        (400, {"error": {"message": "prompt is too long: 210000 tokens > 200000 maximum"}}, "too_long", False),
        (400, {"error": {"message": "Too much", "code": "context_length_exceeded"}}, "too_long", False),
        (400, {"error": {"message": "The response was filtered", "code": "content_filter"}}, "refusal", False),
        (404, {"error": {"message": "model: m-1", "type": "not_found_error"}}, "no_model", False),
        (404, {"error": {"message": "No such thing", "code": "DeploymentNotFound"}}, "no_model", False),
        (404, b"404 page not found", "wrong_address", False),
        (200, b"<html>Sign in to the Wi-Fi</html>", "not_a_model", False),
        (200, {"choices": 7, "usage": "none"}, "not_a_model", False),
        (200, b"[" * 100_000, "not_a_model", False),
        (200, {"error": {"message": "No credit", "code": 402}}, "quota", True),
    ],
    ids=lambda value: str(value)[:20],
)
def test_other_failures_are_named_and_not_retried(openai, status, body, expected, passing):
    reply = ask(openai, Raw(status, body))
    assert (cause(reply.problem), reply.passing, len(openai.requests), reply.input_tokens) == (expected, passing, 1, 0)


@pytest.mark.parametrize("end", [[DROP], [], ['data: {"choi\n\n'], "error"])
def test_a_stream_that_breaks_is_asked_for_again(server, end):
    if end == "error":
        end = [server.error(0, "Overloaded", "overloaded_error").body]
    say = Say("Thank you for your order.")
    reply = ask(server, Raw(200, sse(*list(server.events(say))[:5], *end)), say)
    assert (reply.text, len(reply.exchanges)) == (say.text, 2)
    assert reply.output_tokens > 20 and not reply.counted  # the broken one is paid for too


def test_an_error_in_mid_stream_that_will_not_pass_is_not_retried(openai):
    error = openai.chunk("error") | {"error": {"code": 402, "message": "Insufficient credits"}}
    reply = ask(openai, Raw(200, sse(openai.chunk(content="Tha"), error)))
    assert (cause(reply.problem), reply.text, len(openai.requests)) == ("quota", "", 1)


def test_a_finished_answer_survives_the_loss_of_its_usage(openai):
    reply = ask(openai, Raw(200, sse(openai.chunk("stop", content="Done"), DROP)))
    assert (reply.text, reply.counted, len(openai.requests)) == ("Done", False, 1)


def test_a_server_that_is_down_is_unreachable(openai):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        reply = ask(openai, model=model_at(openai, url=f"http://127.0.0.1:{ours.getsockname()[1]}"))
    assert (cause(reply.problem), reply.passing, len(reply.exchanges)) == ("unreachable", True, 3)


def test_patience_covers_a_trickle_and_the_server_is_hung_up_on(openai):
    def trickle():
        while not openai.ended.wait(0.01):
            yield from sse(openai.chunk(content="a"))

    reply = ask(openai, Raw(200, trickle()), model=hurried(openai))
    assert (cause(reply.problem), reply.passing, reply.text, len(reply.exchanges)) == ("slow", True, "", 1)
    assert openai.hung_up.wait(5)


def test_patience_covers_silence_and_leaves_no_thread(openai):
    reply = ask(openai, lambda body: openai.ended.wait() and DROP, model=hurried(openai))
    assert (cause(reply.problem), reply.exchanges[0].status) == ("slow", None)
    for thread in [each for each in threading.enumerate() if each.name == "model call"]:
        thread.join(5)
        assert not thread.is_alive()


def test_closing_ends_the_calls_under_way_and_no_later_one(openai):
    servers, arrived = ModelServers("w"), threading.Event()
    openai.script.append(lambda body: arrived.set() or (openai.ended.wait() and DROP))
    with ThreadPoolExecutor() as pool:
        call = pool.submit(servers.ask, model_at(openai), prompt(), local_only=False)
        assert arrived.wait(5)
        servers.close()
        assert cause(call.result(5).problem) == "stopped"
    assert servers.ask(model_at(openai), prompt(), local_only=False).text == "OK"


def test_an_endless_reply_is_given_up(openai, monkeypatch):
    monkeypatch.setattr(transport, "LARGEST", 2**20)
    reply = ask(openai, Raw(200, itertools.repeat(b"a" * 65536)))
    assert (cause(reply.problem), len(reply.exchanges)) == ("too_large", 1)
    assert len(reply.exchanges[0].raw) <= 200_000


def test_no_redirect_is_followed(openai):
    with serving(OpenAi()) as other:
        reply = ask(openai, Raw(307, headers={"Location": other.url + other.path}))
    assert (cause(reply.problem), other.requests) == ("redirected", [])


def test_this_computer_is_never_reached_through_a_proxy(openai, monkeypatch):
    with serving(OpenAi()) as proxy:
        for name in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(name, proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert ask(openai, local_only=True).text == "OK"
    assert not proxy.requests


@pytest.mark.parametrize(
    "changes", [{"url": "https://models.example"}, {"model": "big:120b-cloud"}, {"model": "b:cloud"}]
)
def test_local_only_sends_nothing_elsewhere(openai, changes):
    model = model_at(openai, **changes)
    reply = ask(openai, model=model, local_only=True)
    assert (cause(reply.problem), reply.exchanges, ModelServers("w").is_local(model)) == ("not_local", (), False)


def test_the_transport_itself_keeps_to_this_computer():
    with pytest.raises(Failure, match="not_local"):
        transport.Transfer("https://models.example/v1", {}, b"", local_only=True, deadline=0, stop=threading.Event())


def test_an_unencrypted_address_elsewhere_is_not_called(openai):
    assert cause(ask(openai, model=model_at(openai, url="http://models.example")).problem) == "bad_address"


def test_the_guard_sees_every_request(openai):
    openai.path = "/v1/sendmail/chat/completions"
    reply = ask(openai, model=model_at(openai, url=openai.url + openai.path))
    assert (cause(reply.problem), openai.requests) == ("bad_address", [])


def test_an_echoed_key_is_kept_nowhere(server, caplog):
    caplog.set_level(logging.DEBUG)
    hidden = "".join(f"\\u{ord(each):04x}" for each in KEY)
    replies = [
        ask(server, Say(f"It is {KEY}, I think.", thinking=KEY), system=KEY),
        ask(server, Say(f'{{"quote": "{hidden}"}}'), shape=SHAPE),
        ask(server, Say(calls=[("find", json.dumps({KEY: [KEY]}))]), tools=(FIND,)),
        ask(server, server.error(400, "x" * 285 + KEY)),
        ask(server, Raw(400, json.dumps({"error": KEY}).replace("/", "\\/").encode())),
        ask(server, Raw(400, b"", {"X-Echo": KEY})),
    ]
    assert replies[0].text == "It is [key], I think."
    assert KEY[:12] not in "".join(reply.model_dump_json() for reply in replies).replace("\\", "") + caplog.text


def test_a_placeholder_key_does_not_garble_answers(openai, monkeypatch):
    monkeypatch.setenv("MODEL_KEY", "none")
    assert ask(openai).problem.values["reason"] == "Incorrect API key provided: [key]"
    openai.key = "none"
    assert ask(openai, Say("There is none.")).text == "There is none."


@pytest.mark.parametrize(("value", "expected"), [("", "variable_empty"), ("ｓｋ－１", "key_malformed")])
def test_an_unusable_variable_is_told(openai, monkeypatch, value, expected):
    monkeypatch.setenv("MODEL_KEY", value)
    assert cause(ask(openai).problem) == expected


def test_a_bug_is_a_problem_too_and_its_message_is_not_logged(openai, monkeypatch, caplog):
    monkeypatch.setattr(chat_completions, "read", lambda event, answer: int(KEY))
    assert cause(ask(openai).problem) == "bug"
    assert "ValueError" in caplog.text and KEY not in caplog.text
