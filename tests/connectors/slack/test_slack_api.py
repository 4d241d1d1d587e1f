import time
from datetime import UTC, datetime

import pytest

from salesdesk.records.errors import Problem
from tests.connectors.slack.emulator import Emulate
from tests.servers import started


async def test_against_the_emulator(reader, monkeypatch):
    monkeypatch.setattr("connectors.slack.history._PAGE", 2)
    reader.slack = slack = started(Emulate)
    reader.office.now = datetime.now(UTC)

    def post(text, channel="sales", **more):
        posted = slack.call("chat.postMessage", channel=channel, text=text, **more)
        return {"channel": posted["channel"], "ts": posted["ts"]}

    parent, *others = (post(f"北斗精機の予算 {n} &amp; 納期") for n in range(5))
    replies = [post(text, thread_ts=parent["ts"]) for text in ("予算は来月", "予算は誤報")]
    private = post("Legal wants a week more", "deal-larkfield")
    post("予算の雑談")
    assert (await reader.connect()).account.user == "misaki@aoba-soft.example"
    await reader.read()
    assert len(reader.found("予算")) == 7
    assert reader.deal_of(**private) == ["Depot rollout"]
    assert (reader.source(**private).content.audience, reader.source(**private).content.author.name) == (
        "private",
        "高橋 健",
    )
    slack.call("chat.update", **replies[0], text="予算は今月")
    for message in (replies[1], *others[:3]):
        slack.call("chat.delete", **message)
    await reader.read()
    assert reader.found("予算") == ["予算は今月", "北斗精機の予算 0 & 納期", "北斗精機の予算 4 & 納期"]
    assert reader.source(**replies[0]).content.edited
    assert reader.office.briefed("account") == []


async def test_signing_in_keeps_the_token_in_the_keyring_and_names_write_scopes(reader, keyring):
    assert (await reader.connect()).caution == ""
    reader.slack.scopes += ",chat:write,files:write"
    card = await reader.connect()
    assert "chat:write, files:write" in card.caution
    assert len(reader.office.desk.accounts.all()) == 1
    assert reader.slack.token in "".join(keyring.entries.values())
    assert reader.slack.token not in card.account.model_dump_json()


@pytest.mark.parametrize(
    ("name", "value", "key"),
    [
        ("failure", "token_revoked", "slack.token_refused"),
        ("failure", "fatal_error", "accounts.server_refused"),
        ("scopes", "channels:read", "slack.missing_scope"),
        ("token", "ｘｏｘｐ", "slack.no_token"),
    ],
)
async def test_a_token_that_does_not_work_is_not_kept(reader, keyring, name, value, key):
    setattr(reader.slack, name, value)
    with pytest.raises(Problem) as raised:
        await reader.connect()
    assert (raised.value.note.key, reader.office.desk.accounts.all(), keyring.entries) == (key, [], {})


async def test_a_list_of_channels_that_goes_round_in_a_circle_is_given_up(reader, monkeypatch):
    circle = {"channels": [], "response_metadata": {"next_cursor": "again"}}
    monkeypatch.setattr(reader.slack, "_page", lambda *_: circle)
    with pytest.raises(Problem, match=r"slack\.bad_answer"):
        await reader.connect()


async def test_a_revoked_token_shows_on_today_and_loses_nothing(reader):
    reader.slack.post("北斗精機を訪問")
    await reader.read()
    reader.slack.failure = "token_revoked"
    await reader.read()
    (alert,) = reader.office.briefed("account")
    assert "Slack refused the token" in alert.reason
    assert reader.found("訪問")


async def test_under_the_reduced_limits_each_page_is_kept_though_cursors_expire(reader):
    slack, office = reader.slack, reader.office
    slack.page_size = 15
    parent, *_ = (slack.post(f"北斗精機 note {n}") for n in range(35))
    for n in range(20):
        slack.post(f"reply note {n}", thread_ts=parent)
    id_ = (await reader.connect()).account.id
    slack.allowance = 1
    await reader.read()
    assert len(reader.found("note")) == 15
    assert office.store.accounts.health(id_).retry_at == pytest.approx(time.time() + 60, abs=15)
    assert office.briefed("account")
    slack.calls.clear()
    await reader.read()
    assert slack.calls == []
    office.restart()
    for _ in range(20):
        slack.cursors.clear()
        slack.allowance = 1
        office.store.accounts.update_health(id_, retry_at=0)
        await office.desk._context.watchers.sync_of(office.store.accounts.get(id_))._turn()
    assert len(reader.found("note")) == 55
    assert office.briefed("account") == []


async def test_each_look_reaches_as_far_back_as_it_promises(reader):
    slack, office = reader.slack, reader.office
    last_week, last_month = (slack.post(f"北斗精機 {days}", days_ago=days) for days in (7, 40))
    await reader.read()
    sync = office.desk._context.watchers.sync_of(office.desk.accounts.all()[0].account)

    async def after(**time):
        office.wait(**time)
        slack.calls.clear()
        await sync._turn()
        return reader.found("news")

    slack.post("北斗精機 news now")
    slack.edit(last_week, "北斗精機 news edit")
    slack.post("news reply", thread_ts=last_month)
    assert (await after(seconds=20), slack.calls) == ([], [])
    assert (await after(minutes=3), slack.calls) == (["北斗精機 news now"], ["conversations.history"] * 3)
    assert len(await after(hours=1)) == 2
    assert len(await after(days=1)) == 3
    slack.post("北斗精機 news while away", days_ago=-5)
    assert len(await after(days=200)) == 4


async def test_a_broadcast_reply_brings_its_thread_however_old(reader):
    parent = reader.slack.post("北斗精機の経緯", days_ago=400)
    reply = reader.slack.post("再開します", thread_ts=parent, subtype="thread_broadcast")
    await reader.read()
    assert (reader.found("再開"), reader.deal_of(reply)) == (["再開します"], ["検査システム"])


async def test_what_is_only_out_of_sight_is_not_taken_for_deleted(reader):
    slack = reader.slack
    hidden = slack.post("北斗精機 note", days_ago=80)
    slack.post("note", "C2")
    await reader.read()
    slack.hidden_before = float(hidden) + 1
    del slack.messages["C2"]
    await reader.read()
    assert len(reader.found("note")) == 2
    assert reader.office.briefed("account") == []
