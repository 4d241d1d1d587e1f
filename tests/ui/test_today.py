from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QPushButton, QScrollArea, QTextEdit

from ui.changes.quotes import QuoteBlock

LARGE_MOVE = "Amount $30,000 → $78,000"


def show_all(me):
    for button in me.page.findChildren(QPushButton):
        if button.isVisible() and button.text().endswith(" more"):
            me.click(button.text())


def question(me):
    """Unfolds it, unless it is the first."""
    me.press(me.row(LARGE_MOVE), Qt.Key.Key_Return)
    return me.row(LARGE_MOVE)


def test_the_sample_day_fits_one_screen(me):
    assert me.page.findChild(QScrollArea).verticalScrollBar().maximum() == 0


def test_a_question_says_what_happens_without_an_answer_and_is_accepted_and_undone(me):
    row = question(me)
    assert any(text.startswith("With no answer by") for text in me.texts(row))
    me.click("Looks good", row)
    assert me.deal("Mossgiel").amount == 78_000
    assert LARGE_MOVE not in me.texts()
    me.press(me.window, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert me.deal("Mossgiel").amount == 30_000


def test_a_refused_value_stays_in_the_dialog_until_it_is_mended(me):
    me.press(question(me), Qt.Key.Key_E)
    amount = me.top.fields.inputs["amount"]
    me.enter(amount, "plenty")
    assert "“plenty” is not an amount" in me.top.error.text()
    me.enter(amount, "70k")
    assert me.top is me.window
    assert me.deal("Mossgiel").amount == 70_000


def test_a_question_is_answered_for_another_deal_of_the_customer(me, write_mail):
    me.desk.rules.approve([me.desk.rules.draft("close_date", {"mode": "ask"})])
    before, sender = me.deal("fleet"), me.desk.deals.contacts(me.deal("fleet").company)[0].email
    me.drop(write_mail(sender, "Fleet maintenance", "We will sign the fleet maintenance contract on March 5, 2027."))
    me.run(me.desk.run_once())
    me.go("deals", before.id)
    me.click("Change this…", me.row("Mar 5"))
    me.choose(me.top.deal, me.deal("checklists").id)
    me.click("Apply")
    assert me.deal("checklists").close_date.isoformat() == "2027-03-05"
    assert me.deal("fleet").close_date == before.close_date


def test_later_hides_a_question_and_changes_nothing(me):
    me.press(question(me), Qt.Key.Key_L)
    assert LARGE_MOVE not in me.texts()
    assert me.deal("Mossgiel").amount == 30_000
    assert me.window.focusWidget().isVisible()


def test_a_quote_opens_its_source_with_that_place_marked(me):
    quote = question(me).findChild(QuoteBlock)
    me.press(quote, Qt.Key.Key_Return)
    document = me.top.findChild(QTextEdit).document()
    blocks = (document.findBlockByNumber(number) for number in range(document.blockCount()))
    marked = [
        b.text()[f.start : f.start + f.length] for b in blocks for f in b.textFormats() if f.format.fontWeight() > 400
    ]
    assert " ".join(marked) == quote.accessibleName()


def test_like_questions_are_answered_at_once_and_the_answer_can_become_the_rule(me, write_mail):
    me.desk.rules.approve([me.desk.rules.draft("activity", {"mode": "ask"})])
    logged = len(me.desk.deals.activities())
    me.drop(*(write_mail("ada.okoye@amberhill.example", f"Photo {n}", f"Here is photo {n}.") for n in range(8)))
    me.run(me.desk.run_once())
    show_all(me)
    me.click("All 8 look good")
    assert len(me.desk.deals.activities()) == logged + 8
    me.click("Make it the rule")
    assert me.desk.rules.get("activity").mode == "auto"


def test_a_done_line_is_undone_in_one_click(me):
    id_ = next(item for item in me.desk.today.briefing().sections["done"]).cards[0].change.id
    me.click("Undo", me.row(me.desk.changes.get(id_).headline))
    assert me.desk.changes.get(id_).change.status == "undone"


def test_ticking_a_task_completes_it(me):
    me.click("Mark as done", me.row("security questionnaire"))
    assert [task.done for task in me.desk.deals.tasks() if "security questionnaire" in task.title] == [True]


def test_the_mail_client_gets_the_draft_as_edited(me, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toLocalFile()) or True)
    draft = me.desk.drafts.all()[0]
    show_all(me)
    me.press(me.row(draft.subject), Qt.Key.Key_Return)
    me.top.body.appendPlainText("P.S. 予算")
    me.click("Open in mail client")
    assert me.desk.drafts.get(draft.id).body.rstrip().endswith("P.S. 予算")
    assert opened == [me.desk.drafts.path(draft.id).as_posix()]


def test_a_draft_that_was_sent_is_cleared_and_is_no_correction(me):
    draft = me.desk.drafts.all()[0]
    show_all(me)
    me.press(me.row(draft.subject), Qt.Key.Key_Return)
    me.click("I sent it")
    assert draft not in me.desk.drafts.all()
    assert [card.rate.corrected for card in me.desk.rules.all() if card.rule.kind == "draft"] == [0]


def test_an_unplaced_mail_is_filed_under_a_new_deal(me):
    (source,) = me.desk.sources.unplaced()
    show_all(me)
    me.click("File…")
    me.click("New deal…")
    me.type(me.top.fields.inputs["name"], "Referrals")
    me.enter(me.top.fields.inputs["company"], "Durand Advisory")
    assert me.top is me.window
    assert me.desk.sources.get(source.id).placement.parts[0].deal == me.deal("Referrals").id


def test_pausing_from_the_tray_is_said_at_the_top(me):
    me.window.tray.pause.trigger()
    me.settle()
    assert "salesdesk is paused" in me.texts()
    me.click("Resume")
    assert not me.desk.settings.paused
    assert not me.window.tray.pause.isChecked()


def test_background_work_shows_a_moment_later_and_never_over_a_newer_briefing(me):
    def add_task(title):
        me.loop.run_until_complete(me.desk.deals.add_task(me.deal("Amber").id, {"title": title, "due": "2027-01-04"}))

    def listed():
        return {entry.state.title for entry in me.page._shelves["needs_me"].entries if hasattr(entry.state, "title")}

    add_task("Send the quote")
    me.page.follow()
    assert "Send the quote" not in listed()
    me.wait_until(lambda: "Send the quote" in listed())
    me.page.refresh()
    me.page.follow()
    me.page._following._step()
    assert me.page._following._under_way
    add_task("Book the demo")
    me.page.refresh()
    assert not me.page._following._under_way
    assert "Book the demo" in listed()
