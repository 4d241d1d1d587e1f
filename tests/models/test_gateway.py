"""A model that is down, slow, over budget or talking nonsense loses no event, and every call is on record."""

import asyncio
import threading
from decimal import Decimal

import pytest

from salesdesk.records.changes import Status
from salesdesk.records.errors import Problem, WrongCall
from salesdesk.records.models import Reply
from tests.models.scripted import DOWN, PASSED, claim, register

NEWCOMER = {"Cc": "鈴木 花子 <hanako.suzuki@hokuto-seiki.example>"}
TERSE = "例の件、4,400,000円ということで。"
AGREED = claim("amount", "4400000", TERSE)


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (DOWN, "cannot be reached"),
        (Reply(value={"claims": "many"}), "able"),
        (Reply(value={"claims": [{"kind": 1}]}), "able"),
    ],
)
async def test_the_built_in_reader_stands_in_and_today_says_so(advised, reply, said):
    advised.model.instead = lambda *_: reply
    for number in range(2):
        changes = await advised.receive(
            "よろしくお願いします。", Cc=f"鈴木 花子 <hanako.suzuki{number}@hokuto-seiki.example>"
        )
        assert (changes["contact"].status, changes["contact"].model) == (Status.APPLIED, "")
    (alert,) = advised.briefed("model")
    assert (alert.title, said in alert.reason) == ("The built-in reader stood in for able on 2 messages", True)
    assert len(advised.model.asked) == (1 if reply is DOWN else 4), "one that is down is left alone for a while"
    assert [(cause.where, cause.count, len(cause.runs)) for cause in advised.desk.changes.digest()] == [("model", 4, 2)]


async def test_work_can_wait_instead_and_is_paid_for_once(advised):
    advised.desk.models.limit(when_down="wait")
    advised.model.claims = [AGREED]
    advised.model.instead = lambda _, prompt: DOWN if "verdicts" in prompt.shape["properties"] else None
    assert await advised.receive(TERSE) == {}
    assert [alert.title for alert in advised.briefed("model")] == ["A message is waiting for a model"]

    advised.model.instead = lambda *_: None
    advised.restart()
    await advised.desk.run_once()
    assert (str(advised.deal.amount), advised.briefed("model"), len(advised.model.texts("claims"))) == (
        "4400000",
        [],
        1,
    )


async def test_with_its_checker_down_a_models_claim_meets_the_whole_built_in_check(advised):
    wish = "予算は4,400,000円までです。"
    advised.model.claims = [claim("amount", "4400000", wish)]
    advised.model.instead = lambda _, prompt: DOWN if "verdicts" in prompt.shape["properties"] else None
    assert (await advised.receive(wish))["amount"].status is Status.ASKED


async def test_the_daily_cap_is_not_passed_and_starts_afresh_tomorrow(advised):
    advised.desk.models.limit(daily_cap="0.03")
    for _ in range(6):
        await advised.receive("よろしくお願いします。")
    calls = len(advised.model.asked)
    assert 0 < calls < 6 and 0 < advised.desk.models.spent_today() <= Decimal("0.03")
    assert "$0.03" in advised.briefed("model")[0].reason
    advised.wait(days=1)
    await advised.receive("よろしくお願いします。")
    assert len(advised.model.asked) == calls + 1


@pytest.mark.parametrize(("url", "is_called"), [("https://models.example", False), ("http://127.0.0.1:1", True)])
async def test_a_model_with_no_price_counts_as_expensive_unless_it_is_local(advised, url, is_called):
    await register(advised, url=url)
    advised.desk.models.limit(daily_cap="0.01")
    await advised.receive("よろしくお願いします。")
    assert bool(advised.model.asked) is is_called


async def test_a_persons_edit_does_not_wait_behind_a_slow_model(advised):
    asked, released = threading.Event(), threading.Event()
    advised.model.claims = [AGREED]
    advised.model.instead = lambda *_: (asked.set(), released.wait(30), None)[-1]
    reading = asyncio.ensure_future(advised.receive(TERSE))
    await asyncio.to_thread(asked.wait, 30)
    await advised.edit(amount=4700000)
    assert not reading.done()
    released.set()
    await reading
    assert str(advised.deal.amount) == "4700000"


async def test_a_trace_rebuilds_the_run_with_its_calls_and_cost(advised):
    advised.model.claims = [AGREED]
    trace = advised.desk.changes.trace((await advised.receive(TERSE))["amount"].id)
    tokens = sum(call.reply.input_tokens for call in trace.calls)
    assert [call.job for call in trace.calls] == ["read", "check"]
    assert trace.cost == (2 * tokens + 10 * 200) / Decimal(1_000_000) == advised.desk.models.spent_today()
    assert [step.name for step in trace.steps][1:4] == ["read", "second opinion", "check, gate and write"]
    assert "2 calls" in trace.as_text(advised.desk.words)


async def test_the_variable_replaces_the_workspaces_choice(advised, monkeypatch):
    await register(advised, "other", jobs=["agent"])
    for chosen, asked in (("none", []), ("other", ["other"])):
        monkeypatch.setenv("SALESDESK_MODEL", chosen)
        advised.restart()
        await advised.receive("よろしくお願いします。")
        assert [name for name, _ in advised.model.asked] == asked
    monkeypatch.setenv("SALESDESK_MODEL", "unknown")
    advised.restart()
    with pytest.raises(WrongCall):
        advised.desk.models.check_chosen()


async def test_of_several_that_pass_the_cheapest_is_offered(advised):
    for name, cost, passed in (("able", "0.02", True), ("thrifty", "0.002", True), ("poor", "0.0001", False)):
        await register(advised, name, exam=PASSED.model_copy(update={"cost": Decimal(cost), "passed": passed}))
    assert [card.model.name for card in advised.desk.models.all() if card.is_cheapest] == ["thrifty"]


async def test_choices_are_checked(advised):
    models = advised.desk.models
    for wrong in (
        {"daily_cap": "lots"},
        {"daily_cap": "-1"},
        {"daily_cap": "NaN"},
        {"daily_cap": "1e400"},
        {"daily_cap": "1e9999999"},
        {"when_down": "panic"},
        {"colour": "red"},
        {"self": "1"},
    ):
        with pytest.raises(WrongCall):
            models.limit(**wrong)
    models.limit(local_only="true")
    with pytest.raises(Problem, match="not_local"):
        models.use("able")
    await models.remove("able")
    assert (models.all(), models.choices.jobs) == ([], {})
