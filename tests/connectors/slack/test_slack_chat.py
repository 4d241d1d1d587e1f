"""What holds of chat, whether the API or an export brings it."""

from tests.connectors.slack.conftest import Reader, stored_chats
from tests.office import DEALS

HOKUTO, LARKFIELD = "検査システム", "Depot rollout"


async def test_a_message_is_placed_by_its_channel_its_words_or_its_thread(either):
    slack = either.slack
    named = slack.post("<@U1> 北斗精機の決裁者は *工場長* です")
    reply = slack.post("承知しました", thread_ts=named, user="U1")
    by_deal = slack.post("検査システムの件、デモ機を手配します")
    in_channel = slack.post("Legal wants a week more", "C2")
    both = slack.post("北斗精機は来週に再訪。\nLarkfield Freight is waiting for the quote.")
    lunch = slack.post("ランチに行きませんか")
    slack.post("行きます", thread_ts=lunch)
    await either.read()
    assert [either.deal_of(ts) for ts in (named, reply, by_deal, lunch)] == [[HOKUTO]] * 3 + [[]]
    assert (either.deal_of(in_channel, "C2"), either.deal_of(both)) == ([LARKFIELD], [HOKUTO, LARKFIELD])
    chat = either.source(named).content
    assert (chat.text, chat.title, chat.team) == ("@佐藤 美咲 北斗精機の決裁者は 工場長 です", "#営業", "T1")
    assert (chat.author.name, chat.author.email) == ("高橋 健", "ken@aoba-soft.example")
    assert [person.email for person in chat.mentioned] == ["misaki@aoba-soft.example"]
    assert [either.source(ts).placement.author for ts in (named, reply)] == ["colleague", "us"]
    assert (chat.audience, either.source(in_channel, "C2").content.audience) == ("public", "private")
    assert not either.office.store.db.value("SELECT 1 FROM sources WHERE instr(body, '行き')")
    assert len(either.found("営業")) == 4
    assert either.office.desk.sources.unplaced() == []


async def test_chat_is_on_the_timeline_but_is_no_contact_and_writes_nothing(either):
    office = either.office
    office.wait(hours=2)
    either.slack.now, before = office.now, office.crm()
    ts = either.slack.post("北斗精機、見積を送っていただけますか。\namount: 4200000")
    assert await either.read() == {}
    (part,) = either.source(ts).placement.parts
    assert next(office.desk.deals.timeline(part.deal)).source == either.source(ts)
    assert (office.crm(), office.desk.deals.last_contact()) == (before, {})


async def test_a_question_is_answered_from_chat_with_its_author(reader):
    reader.slack.post("北斗精機の競合はミナト電機です")
    await reader.read()
    report = await reader.office.desk.asking.ask("北斗精機の競合は？")
    assert "高橋 健" in report.answer and "ミナト電機" in report.answer


async def test_edits_replace_and_deletions_remove_what_is_searchable(either):
    slack, store = either.slack, either.office.store
    parent = slack.post("北斗精機の予算は未定")
    replies = [slack.post(text, thread_ts=parent) for text in ("予算は来月", "予算は誤報", "予算を確認")]
    alone = slack.post("北斗精機の予算は内緒")
    slack.post("おはようございます", "C2")
    await either.read()
    seen = store.sources.last_number()
    slack.edit(replies[0], "予算は今月")
    for ts in (replies[1], alone, parent):
        slack.delete(ts)
    await either.read()
    assert either.found("予算") == ["予算は今月", "予算を確認"]
    assert not store.db.value("SELECT 1 FROM sources WHERE instr(body, '誤報') OR instr(body, '未定')")
    changed = {each.content.ts: (each.content.edited, each.content.deleted) for each in stored_chats(store, after=seen)}
    assert changed == {replies[0]: (True, False)} | dict.fromkeys((replies[1], alone, parent), (False, True))


async def test_bots_joins_and_excluded_or_direct_conversations_are_left_out(either):
    slack, settings = either.slack, either.office.desk.settings
    for more in ({"subtype": "channel_join"}, {"bot_id": "B1"}, {"user": "U8"}, {"subtype": "bot_message"}):
        slack.post("北斗精機 bot", **more)
    for channel in ("C2", "D1", "D2"):
        slack.post(f"北斗精機 {channel}", channel)
    settings.update(excluded_channels=["#Deal-Larkfield"])
    await either.read()
    assert stored_chats(either.office.store) == []
    settings.update(direct_messages=True)
    await either.read()
    (mine,) = stored_chats(either.office.store)
    assert (mine.content.text, mine.content.audience) == ("北斗精機 D1", "direct")


async def test_an_outsider_chooses_no_customer(either):
    theirs = either.slack.post("北斗精機の担当は私です", "C3", user="U9")
    ours = either.slack.post("北斗精機に確認します", "C3")
    await either.read()
    assert (either.deal_of(theirs, "C3"), either.source(theirs, "C3").placement.author) == ([], "stranger")
    assert either.source(ours, "C3").content.shared and not either.source(ours, "C3").placement.internal


async def test_a_thread_gets_its_text_back_once_it_concerns_a_customer(either):
    parent = either.slack.post("例の件、進めます", days_ago=30)
    either.slack.post("稟議は来週です", thread_ts=parent, days_ago=30)
    await either.read()
    await either.office.desk.sources.file(either.source(parent).id, deal=either.office.deal.id)
    if either.route == "api":
        await either.read()
    assert either.found("稟議") == ["稟議は来週です"]


async def test_both_routes_give_one_source_and_an_old_export_takes_nothing_back(reader):
    slack, office = reader.slack, reader.office
    edited, deleted, kept = (slack.post(f"北斗精機 {word}") for word in ("first", "second", "third"))
    old = slack.export(office.folder / "old.zip")
    await office.deliver(old)
    source = reader.source(kept)
    slack.edit(edited, "北斗精機 mended")
    slack.delete(deleted)
    slack.post("北斗精機 later")
    await reader.read()
    added = await office.desk.sources.add([old])
    assert (added.new, added.known, reader.source(kept)) == (0, 3, source)
    assert reader.found("北斗精機") == ["北斗精機 later", "北斗精機 mended", "北斗精機 third"]


async def test_chat_that_came_before_the_customers_is_placed_once_they_do(new_office, slack):
    reader = Reader(new_office.sign_up(), slack, "folder")
    parent = slack.post("北斗精機を訪問")
    slack.post("同行します", thread_ts=parent)
    slack.post("雑談です")
    await reader.read()
    await new_office.import_text(DEALS)
    await new_office.desk.run_once()
    assert reader.found("営業") == ["北斗精機を訪問", "同行します"]
