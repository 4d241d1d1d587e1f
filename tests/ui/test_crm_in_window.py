from contextlib import closing

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QPlainTextEdit

from salesdesk.app import open_desk
from salesdesk.records.base import note
from salesdesk.records.changes import Receipt
from tests.crm.clock import MachineClock
from tests.crm.team import DEAL, rig_of
from tests.keyrings import keyring, no_keyring  # noqa: F401
from tests.ui.conftest import NOW, Person
from tests.ui.test_accounts_in_window import buttons, says
from ui.changes.receipts import tell_written

pytestmark = pytest.mark.usefixtures("keyring")

NAME = "<b>検査</b> & システム"


@pytest.fixture
def me(loop, tmp_path, caplog, monkeypatch):
    """A person with an empty workspace, which is quicker to move than the sample week."""
    monkeypatch.setattr("connectors.workbook.user_cache_path", lambda *_, **__: tmp_path / "cache")
    with closing(open_desk(tmp_path / "home", clock=lambda: NOW)) as desk:
        person = {"name": "佐藤 美咲", "emails": ["misaki@aoba-soft.example"], "timezone": "Asia/Tokyo"}
        desk.settings.set_up(**person, language="en", approve=desk.rules.starters())
        desk.settings.update(currency="JPY")
        yield (person := Person(loop, desk))
        person.leave()
    assert not [record for record in caplog.get_records("call") if record.levelname == "ERROR"]


def filled(name, folder):
    with rig_of(name, folder) as rig:
        company = rig.add("company", name="株式会社北斗精機")
        rig.add("contact", name="田中 一郎", email="tanaka@hokuto-seiki.example", company=company)
        rig.deal = rig.add("deal", name=NAME, company=company, **DEAL)
        yield rig


@pytest.fixture
def book(tmp_path):
    yield from filled("workbook", tmp_path)


@pytest.fixture
def kintone(tmp_path):
    yield from filled("kintone", tmp_path)


def fill(me, service, **typed):
    me.go("settings")
    me.click("Connect a CRM…")
    me.click(service)
    for name, text in typed.items():
        me.type(me.top.form.fields[name], text)


def connect(me, rig):
    given = {"open_browser": None} | rig.sign_in()
    me.run(me.desk.accounts.connect(given.pop("service"), **given))


def start(me, rig):
    connect(me, rig)
    me.run(me.desk.crm.start(me.desk.crm.current))
    return me.deal(NAME)


def told(me, words):
    return any(words in text for text in me.told)


def test_a_workbook_from_choosing_the_file_to_disconnecting(me, book):
    me.run(me.desk.deals.add_deal("株式会社北斗精機", {"name": NAME, "amount": "4200000", "stage": "qualified"}))
    me.run(me.desk.deals.add_deal("株式会社北斗精機", {"name": "保守契約"}))
    me.run(me.desk.deals.add_deal("株式会社北斗精機", {"name": "Pilot", "amount": "900", "currency": "USD"}))
    me.go("settings")
    assert says(me, "You are using the built-in CRM")
    fill(me, "Excel")
    me.click("Connect")
    assert says(me, "Fill in “Workbook”.")
    me.click("Choose…")
    chooser = me.window.findChild(QFileDialog)
    chooser.filesSelected.emit([str(book.path)])
    chooser.reject()
    me.settle()
    me.click("Connect")

    assert me.top.inputs["deal.amount"].currentText() == "金額（円）"
    assert "contact.email" not in me.top.inputs
    me.click("Preview")
    assert [(each.record, each.here, each.there) for each in me.top.differences.source.rows if "¥" in each.here] == [
        (NAME, "¥4,200,000", "¥4,800,000")
    ]
    assert says(me, "It cannot recall")
    assert len(book.rows("deal")) == 1
    me.top.copy.click()
    me.click("Start")
    assert says(me, "1 record could not be copied")
    assert "keeps every amount in JPY" in me.top.findChild(QPlainTextEdit).toPlainText()
    assert [row["name"] for row in book.rows("deal")] == [NAME, "保守契約"]
    me.click("Close")

    assert "sign_in" not in me.row("(Excel)").offers
    me.click("Disconnect…")
    assert says(me, "leaves the file as it is")
    me.click("Disconnect")
    assert says(me, "You are using the built-in CRM")
    assert len(me.desk.deals.all()) == 3


def test_the_mapping_says_what_is_wrong_where_it_is_mended(me, book):
    connect(me, book)
    me.go("today")
    me.click("CRM mapping…", me.row("not in use yet"))
    name = me.top.inputs["deal.name"].value
    me.choose(me.top.inputs["deal.name"], "")
    me.click("Currency and owner")
    assert not says(me, "holds the name")
    me.type(me.top.inputs["currency"], "doubloons")
    me.click("Preview")
    assert says(me, "is not a currency")
    me.type(me.top.inputs["currency"], "ｊｐｙ")
    me.click("Preview")
    assert says(me, "holds the name")
    me.choose(me.top.inputs["deal.name"], name)
    me.choose(me.top.inputs["deal.next_step"], "")
    me.click("Read the CRM’s fields again")
    assert me.top.inputs["deal.next_step"].value == ""
    me.click("Not now")
    assert "next_step" not in me.desk.crm.current.mapping.tables["deal"].fields

    me.go("settings")
    me.click("Set up…")
    book.path.rename(away := book.path.with_name("away.xlsx"))
    me.click("Preview")
    assert says(me, "is not there")
    assert not me.top.primary.isEnabled()
    away.rename(book.path)
    me.click("Try again")
    me.click("Back to the mapping")
    me.click("Preview")
    me.press(me.top, Qt.Key.Key_Return)
    assert told(me, "is now your CRM, with 1 deal")

    for leave, stage in (("Cancel", "proposal"), ("Save", "negotiation")):
        me.click("CRM mapping…")
        me.press(me.top, Qt.Key.Key_PageDown, Qt.KeyboardModifier.ControlModifier)
        me.choose(me.top.inputs["stage.提案"], "negotiation")
        me.click(leave)
        assert me.desk.crm.current.mapping.stages["提案"] == stage


def test_an_edit_waits_for_an_open_workbook_without_being_refused(me, book, monkeypatch):
    machine, deal = MachineClock(monkeypatch), start(me, book)
    with book.opened():
        amount = me.go("deals", deal.id).inputs["deal", "amount"]
        me.enter(amount, "4200000")
        assert not amount.property("refused")
        assert [(toast.notice.stays, "This is kept" in toast.notice.text) for toast in me.window.toasts.shown] == [
            (False, True)
        ]
        me.click("Add a task")
        me.enter(me.top.focusWidget(), "見積書を送る")
        assert me.top is me.window
        me.go("today")
        assert says(me, "高橋 健 has 案件管理.xlsx open")
    machine.sleep(600)
    me.run(me.desk.run_once())
    assert book.rows("deal")[0]["amount"] == "4200000"
    assert [row["title"] for row in book.rows("task")] == ["見積書を送る"]


def test_an_edit_in_the_crm_has_no_undo_and_can_be_excused(me, book, write_mail):
    deal = start(me, book)
    me.drop(write_mail("tanaka@hokuto-seiki.example", "発注時期", "発注は4月15日になる予定です。"))
    me.run(me.desk.run_once())
    assert book.rows("deal")[0]["close_date"] == "2027-04-15"
    book.edit("deal", book.deal, close_date="2027-04-20")
    me.run(me.desk.run_once())
    me.go("deals", deal.id)
    assert "undo" not in me.row("Apr 20").offers
    me.go("changes", "edits")
    assert "Edited in the CRM" in me.texts()
    me.click("Things changed", me.row("Apr 20"))
    assert not any(card.change.corrected_by for card in me.desk.changes.newest())
    me.go("deals", deal.id)
    assert "Things changed" not in buttons(me)


def test_what_the_crm_made_of_a_value_is_said(me):
    tidied = Receipt(change="change-1", result="done", why=note("crm.tidied", crm="kintone"))
    tell_written(me.session, [tidied], "Saved.")
    assert me.told == ["Saved.\nkintone keeps it in a slightly different form, with the same meaning."]


def test_a_list_is_imported_in_the_crm_and_not_here(me, book, tmp_path):
    start(me, book)
    (sheet := tmp_path / "deals.csv").write_text("Deal,Company,Amount\nPilot,Acme,100\n", encoding="utf-8")
    me.drop(sheet)
    me.top.primary.click()
    me.settle()
    assert says(me, "Import the file there")


def test_kintone_is_connected_and_signed_in_to_again(me, kintone, monkeypatch):
    MachineClock(monkeypatch)
    given = kintone.sign_in()
    fill(me, "kintone", url=given["url"], user=given["user"])
    me.click("API tokens")
    me.click("Connect")
    assert says(me, "Fill in “API tokens”.")
    me.click("Password")
    me.enter(me.top.form.fields["password"], "wrong")
    assert says(me, "refused the login name or password")
    me.enter(me.top.form.fields["password"], given["password"])
    me.click("Preview")
    me.click("Start")

    kintone.domain.users[given["user"]]["password"] = "another"
    me.run(me.desk.run_once())
    me.go("today")
    me.click("Sign in again…", me.row("(kintone)"))
    me.enter(me.top.form.fields["password"], "another")
    assert me.top is me.window
    assert not says(me, "is not syncing")

    kintone.wire.fault = lambda *_: "outage"
    me.run(me.desk.accounts.retry(me.desk.crm.current.account))
    alert = me.row("(kintone) is not syncing")
    kintone.wire.fault = lambda *_: None
    me.click("Try again", alert)
    assert not says(me, "is not syncing")


def test_salesforce_signs_in_through_the_browser_with_no_request_to_it(me, tmp_path, monkeypatch):
    with rig_of("salesforce", tmp_path) as rig:
        given = rig.sign_in()

        def browse(url):
            me.loop.run_in_executor(None, given["open_browser"], bytes(url.toEncoded().data()).decode())
            return True

        monkeypatch.setattr(QDesktopServices, "openUrl", browse)
        fill(me, "Salesforce", url=given["url"], **given["options"])
        assert "Request to IT…" not in buttons(me)
        me.click("Connect")
        assert says(me, "Mapping for Salesforce")


@pytest.mark.usefixtures("no_keyring")
def test_the_palette_offers_every_crm_and_asks_each_for_its_own(me):
    me.window.frame.search.setFocus()
    QTest.keyClicks(me.window.frame.search, "connect a crm")
    me.press(me.window.frame.search, Qt.Key.Key_Return)
    asked = {}
    for name in ("HubSpot", "Excel", "Tryton"):
        me.click(name)
        asked[name] = list(me.top.form.fields)
    assert asked == {"HubSpot": ["user", "secret_env"], "Excel": ["url"], "Tryton": ["url", "user", "secret_env"]}
