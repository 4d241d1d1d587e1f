"""Models, traces and the digest, from the window."""

import asyncio
import json
import threading
import tomllib
from decimal import Decimal

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QLineEdit, QProgressBar

from salesdesk.records.base import note
from salesdesk.records.errors import Problem
from salesdesk.records.models import Exchange, Reply, ToolCall
from tests.keyrings import keyring, no_keyring  # noqa: F401
from tests.models.scripted import DOWN, PASSED, claim
from ui.models.adding import AddDialog

pytestmark = pytest.mark.usefixtures("keyring")

URL = "https://models.example/v1"
SETTLED = "Let us settle on $22,500 then."


@pytest.fixture
def me(advised):
    return advised


def register(me, name="able", *, url=URL, exam=PASSED, use=True):
    card = me.run(me.desk.models.add(name, url=url, model="any", settings={"input_price": "2", "output_price": "10"}))
    me.desk._context.store.models.save(card.model.model_copy(update={"exam": exam}))
    if use:
        me.desk.models.use(name)
    me.session.look()


def fill(me, **typed):
    me.go("settings")
    me.click("Add a model…")
    me.choose(me.top.provider, "other")
    for name, text in ({"url": URL, "model": "vendor/able-1"} | typed).items():
        me.type(me.top.fields[name], text)
    return me.top


def receive(me, write_mail, subject="Price"):
    me.drop(write_mail("nvarga@tidewell.example", subject, SETTLED))
    me.run(me.desk.run_once())


def says(me, words):
    return any(words in text for text in me.texts())


def spin_until(me, condition):
    """Unlike the person's own waiting, it does not wait for the work that is under way."""

    async def wait():
        async with asyncio.timeout(20):
            while not condition():
                await asyncio.sleep(0.01)

    me.loop.run_until_complete(wait())


def test_a_provider_fills_in_its_address_and_is_never_given_another_s_key(me):
    me.go("settings")
    assert "The built-in reader needs no model" in me.texts() and "Daily cap" not in me.texts()
    dialog = fill(me, key="sk-secret")
    assert dialog.fields["key"].echoMode() is QLineEdit.EchoMode.Password
    assert says(me, f"will go to {URL}") and dialog.fields["name"].value == "able-1"
    me.choose(dialog.provider, "anthropic")
    assert (dialog.fields["url"].value, dialog.fields["key"].value) == ("https://api.anthropic.com/v1", "")
    assert says(me, "will go to https://api.anthropic.com/v1")
    me.click("Test and add")
    assert "Fill in “API key”." in me.texts() and me.desk.models.all() == []


@pytest.mark.usefixtures("no_keyring")
def test_a_failed_test_shows_in_place_and_a_good_one_leads_to_the_exam(me, model, monkeypatch):
    def refuse(*_, **__):
        raise Problem("model_server.key_refused", model="able-1", reason="<b>no</b>")

    dialog = fill(me, secret_env="MODEL_KEY", input_price="２.５")
    with monkeypatch.context() as patch:
        patch.setattr(model, "register", refuse)
        me.press(dialog.fields["model"], Qt.Key.Key_Return)
    assert says(me, "The server said: <b>no</b>") and me.desk.models.all() == []
    me.click("Test and add")
    added = me.desk.models.get("able-1").model
    assert (added.secret_env, str(added.input_price), added.exam.passed) == ("MODEL_KEY", "2.5", False)
    assert any("It may suggest, but not write" in text for text in me.texts(me.row("able-1")))
    assert me.desk.models.choices.jobs == {}


def test_the_test_call_and_the_exam_can_be_stopped(me, model, monkeypatch):
    entered, released, registering = threading.Event(), threading.Event(), model.register

    def hang(*_, **__):
        entered.set()
        released.wait(10)

    dialog = fill(me)
    try:
        monkeypatch.setattr(model, "register", hang)
        QTest.mouseClick(dialog.primary, Qt.MouseButton.LeftButton)
        spin_until(me, entered.is_set)
        assert says(me, "Making a few small calls")
        me.click("Stop")
        assert isinstance(me.top, AddDialog) and dialog.primary.isEnabled() and me.desk.models.all() == []
        entered.clear()
        model.register, model.instead = registering, hang
        QTest.mouseClick(dialog.primary, Qt.MouseButton.LeftButton)
        spin_until(me, entered.is_set)
        assert "Exam: the first case…" in me.texts()
        me.click("Stop the exam")
    finally:
        released.set()
    assert says(me, "Has not taken the exam") and me.session.under_way == []


def test_an_exam_without_a_verdict_says_why(me, model):
    register(me, exam=None, use=False)
    model.instead = lambda *_: DOWN
    me.go("settings")
    me.click("Run the exam")
    assert me.told[-1].startswith("The exam could not be finished.") and not me.desk.models.get("able").model.exam


def test_a_card_uses_adjusts_and_removes_its_model(me):
    register(me, "dear", exam=PASSED.model_copy(update={"cost": Decimal(2)}), use=False)
    register(me, "cheap", exam=PASSED.model_copy(update={"cost": Decimal(1)}), use=False)
    section = me.go("settings").models
    assert "The cheapest that has passed" in me.texts(section.card_of("cheap"))
    me.click("Use", section.card_of("cheap"))
    me.choose(section.jobs["check"], "dear")
    assert me.desk.models.choices.jobs == {"read": "cheap", "write": "cheap", "agent": "cheap", "check": "dear"}
    me.click("Prices and effort…", section.card_of("dear"))
    me.enter(me.top.inputs["patience"], "0")
    assert says(me, "“0” cannot be used") and not says(me, "--help")
    me.enter(me.top.inputs["patience"], "3601")
    assert says(me, "at most 3,600 seconds")
    me.enter(me.top.inputs["patience"], "60")
    assert me.desk.models.get("dear").model.patience == 60
    me.click("Remove", section.card_of("dear"))
    me.click("Remove")
    assert [choice.currentText() for choice in section.jobs.values()] == ["cheap", "Built in", "cheap", "cheap"]


def test_limits_and_instructions_are_saved_as_they_are_changed(me):
    register(me, use=False)
    section, models = me.go("settings").models, me.desk.models
    me.enter(section.inputs["daily_cap"], "lots")
    assert "not an amount in US dollars" in me.told[-1]
    me.enter(section.inputs["daily_cap"], "")
    me.choose(section.inputs["when_down"], "wait")
    me.press(section.local_only, Qt.Key.Key_Space)
    assert (models.choices.daily_cap, models.choices.when_down, models.choices.local_only) == (None, "wait", True)
    me.choose(section.jobs["read"], "able")
    assert "only local models are allowed" in me.told[-1] and section.jobs["read"].currentText() == "Built in"
    section.instructions["team"].setFocus()
    section.instructions["team"].insertPlainText("金額は税抜。")
    me.press(section.instructions["team"], Qt.Key.Key_Tab)
    assert models.instructions("team") == "金額は税抜。"
    me.run(models.remove("able"))
    assert section.local_only.isVisible()


def test_a_change_names_its_model_and_its_trace_opens_each_call(me, model, write_mail):
    register(me)
    raw, request = '<img src=x> {"claims": "a\\nb"}', {"messages": ["件名\n本文"]}
    tries = tuple(Exchange(request=request, status=status, raw=raw, milliseconds=5) for status in (None, 200))
    more = {"exchanges": tries, "tool_calls": (ToolCall(id="1", name="<i>look</i>", arguments={}),)}
    model.claims, ask = [claim("amount", "22500", SETTLED)], model.ask
    model.ask = lambda *given, **how: ask(*given, **how).model_copy(update=more)
    receive(me, write_mail)
    me.go("changes")
    row = me.row("$22,500")
    assert any("Read by able" in text for text in me.texts(row))
    me.press(row, Qt.Key.Key_T)
    assert {"Price", "Read", "Reading", "Checking", "Applied", "Tool: <i>look</i> {}"} <= set(me.texts())
    assert says(me, "2 calls") and len(me.top.findChildren(QProgressBar)) == 2
    assert all(label.textFormat() is Qt.TextFormat.PlainText for label in me.top.findChildren(QLabel))
    me.press(me.top.focusWidget(), Qt.Key.Key_Return)
    assert json.loads(me.top.box.value) == request and me.top.exchange.count() == 2
    me.click("Raw reply")
    me.click("Copy")
    assert me.top.box.value == QApplication.clipboard().text() == raw
    me.click("Close")
    me.click("All data")
    assert len(json.loads(me.top.data.value)["calls"]) == 2


def test_a_model_that_is_down_leads_from_today_and_the_digest_to_its_trace(me, model, write_mail):
    me.enter(me.window.frame.search, "failures")
    assert "Nothing failed in the last seven days" in me.texts()
    me.click("Close")
    register(me)
    model.instead = lambda *_: Reply(problem=note("model_server.unreachable", model="able"), passing=True)
    receive(me, write_mail, "<b>Price</b>")
    me.go("today")
    me.click("Show the trace", me.row("stood in for able"))
    assert says(me, "able cannot be reached")
    me.click("Close")
    me.click("Settings", me.row("stood in for able"))
    assert not me.page.models.visibleRegion().isEmpty()
    me.enter(me.window.frame.search, "failures")
    assert "A model gave no usable answer" in me.texts()
    me.press(me.row("<b>Price</b>"), Qt.Key.Key_Return)
    assert {"Trace", "<b>Price</b>"} <= set(me.texts())


def test_an_undone_change_is_saved_as_a_case(me, model, write_mail, tmp_path):
    register(me)
    model.claims = [claim("amount", "22500", SETTLED)]
    receive(me, write_mail)
    me.go("changes")
    assert "save_case" not in me.row("$22,500").offers
    me.press(me.row("$22,500"), Qt.Key.Key_U)
    me.row("$22,500").offers["save_case"]()
    me.settle()
    chooser = me.window.findChild(QFileDialog)
    chooser.filesSelected.emit([str(file := tmp_path / "case.toml")])
    chooser.reject()
    me.settle()
    assert SETTLED in tomllib.loads(file.read_text(encoding="utf-8"))["case"][0]["mail"][-1]["body"]
    assert "holds your customers’ names" in me.told[-1]
