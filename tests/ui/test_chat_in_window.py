from functools import partial

from PySide6.QtWidgets import QTextEdit

from salesdesk.intake.chats import chat_id
from tests.connectors.slack.stand_in import slack_stand_in
from tests.keyrings import keyring  # noqa: F401
from tests.ui.conftest import NOW
from ui.sources.reader import open_source


def test_connecting_slack_and_reading_a_thread(me, keyring, monkeypatch):  # noqa: F811
    deal = me.desk.deals.all()[0]
    with slack_stand_in(NOW) as slack:
        slack.scopes += ",chat:write"
        parent = slack.post(f"{me.desk.deals.companies()[deal.company].name} asks for &lt;b&gt;terms&lt;/b&gt;")
        reply, gone = (slack.post(text, thread_ts=parent, user="U1") for text in ("Net 30", "Net 90"))
        monkeypatch.setattr(me.desk.accounts, "connect", partial(me.desk.accounts.connect, url=slack.url))
        me.go("settings")
        me.click("Connect an account…")
        me.click("Slack")
        me.type(me.top.form.fields["password"], slack.token)
        me.click("Connect")
        assert any("may also write (chat:write)" in text for text in me.texts())
        me.click("Also read my direct messages in Slack")
        assert me.desk.settings.profile.direct_messages
        (card,) = me.desk.accounts.all()
        me.run(me.desk.accounts.retry(card.account.id))
        slack.edit(reply, "Net 45")
        slack.delete(gone)
        me.run(me.desk.accounts.retry(card.account.id))
    me.go("deals", me.desk.sources.get(chat_id("C1", reply)).placement.parts[0].deal)
    assert "#営業: Net 45" in me.texts()
    open_source(me.session, chat_id("C1", reply), "45")
    me.settle()
    lines = me.top.findChild(QTextEdit).toPlainText().splitlines()
    assert lines[1].endswith("<b>terms</b>") and lines[2].startswith("佐藤 美咲") and lines[2].endswith("(edited)")
    assert lines[3::2] == ["Net 45", "This message was deleted."]
    assert "Public channel: anyone in your Slack can read it" in me.texts()
