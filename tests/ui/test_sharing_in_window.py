from PySide6.QtCore import Qt

from salesdesk.formats.team_folder import decode
from tests.team.searching import holding
from ui.commands import VIEWS
from ui.deals.forgetting import forget_named
from ui.kit.buttons import Button


def test_a_lesson_is_shared_as_it_is_shown_and_withdrawn(me, tmp_path):
    (folder := tmp_path / "team").mkdir()
    me.run(me.desk.sharing.use_folder(folder))
    me.run(me.desk.playbook.write("Offer Amber Hill <b>$900</b> off."))
    me.go("playbook")
    me.click("Share…", me.row("Offer Amber Hill"))
    assert me.top.shown.value.startswith("Offer … <b>…</b> off.")
    me.enter(me.top.when, "At renewal")
    me.press(me.top.when, Qt.Key.Key_Return)
    assert not list(folder.iterdir())
    shown = me.top.shown.value
    me.click("Share")
    (file,) = folder.rglob("*.json")
    assert me.desk.sharing.text_of(decode(file.read_bytes()).lesson) == shown
    me.click("Withdraw", me.row("Offer Amber Hill"))
    me.click("Withdraw")
    assert holding(folder, "At renewal") == []


def test_the_chooser_says_how_many_matches_it_leaves_out(me, tmp_path):
    rows = "".join(f"Renewal {letter},Quillon {letter}\n" for letter in "ABCDEFGHIJ")
    (sheet := tmp_path / "deals.csv").write_text(f"Deal,Company\n{rows}", encoding="utf-8")
    me.run(me.desk.sources.import_sheets([sheet]))
    me.run(forget_named(me.session, "Quillon"))
    assert sum(each.text().startswith("Quillon") for each in me.top.findChildren(Button)) == 8
    assert any(text.startswith("2 more names match.") for text in me.texts())


def test_a_customer_is_forgotten_from_their_deal_and_every_view_still_opens(me):
    me.go("deals", me.desk.deals.all()[0].id)
    company = me.desk.deals.companies()[me.desk.deals.all()[0].company]
    me.click("Forget this customer…")
    me.click("Forget for good")
    assert "Tick the box" in me.top.error.text()
    me.top.understood.setChecked(True)
    me.click("Forget for good")
    for view in VIEWS:
        me.go(view)
        assert not [text for text in me.texts() if company.name in text]
    assert holding(me.desk.home, company.name) == []
