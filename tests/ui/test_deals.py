from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QApplication, QLineEdit


def open_deal(me, words):
    deal = me.deal(words)
    page = me.go("deals", deal.id)
    return {field: control for (record, field), control in page.inputs.items() if record == "deal"}


def corrected_amounts(me):
    return next(card.rate.corrected for card in me.desk.rules.all() if card.rule.kind == "amount")


def test_an_edit_that_corrects_a_rule_can_be_marked_as_things_changed(me):
    amount = open_deal(me, "Amber")["amount"]
    me.enter(amount, "４７k")
    assert (me.deal("Amber").amount, amount.text(), corrected_amounts(me)) == (47_000, "47,000", 1)
    me.click("Things changed")
    assert corrected_amounts(me) == 0


def test_an_undo_keeps_a_later_edit_and_offers_the_old_value(me):
    me.enter(open_deal(me, "Amber")["amount"], "47000")
    me.click("Undo", me.row("Amount $54,000 → $48,600"))
    assert me.deal("Amber").amount == 47_000
    assert "Amount: You have edited this since, so your version stays." in me.told
    me.click("Restore the old value")
    assert me.deal("Amber").amount == 54_000


def test_a_refresh_keeps_a_half_typed_edit_and_the_focus(me):
    inputs = open_deal(me, "Amber")
    me.type(inputs["next_step"], "Call Ada ab")
    me.run(me.desk.deals.edit(me.deal("Amber").id, {"next_step": "Something else", "amount": "1000"}))
    assert (inputs["next_step"].text(), inputs["amount"].text()) == ("Call Ada ab", "1,000")
    assert inputs["next_step"].hasFocus()


def test_an_edit_is_saved_on_leaving_it_but_not_on_turning_to_another_window(me):
    inputs = open_deal(me, "Amber")
    me.type(inputs["amount"], "47")
    QApplication.sendEvent(inputs["amount"], QFocusEvent(QEvent.Type.FocusOut, Qt.FocusReason.ActiveWindowFocusReason))
    me.settle()
    assert me.deal("Amber").amount == 48_600
    inputs["amount"].insert("000")
    me.press(inputs["amount"], Qt.Key.Key_Tab)
    assert me.deal("Amber").amount == 47_000


def test_tab_leads_through_a_deal_s_page_as_it_is_read(me):
    open_deal(me, "Amber")
    names = []
    for _ in range(5):
        me.press(me.window.focusWidget(), Qt.Key.Key_Tab)
        names.append(me.window.focusWidget().accessibleName().split(":")[0].split("  ")[0])
    assert names == ["Back", "Name", "Stage", "Pin", "Amount"]


def test_a_refused_value_is_named_and_escape_puts_the_stored_one_back(me):
    before, day = me.deal("Amber").close_date, open_deal(me, "Amber")["close_date"]
    me.enter(day, "soon")
    assert me.told == ["“soon” is not a date. Write it like 2027-03-31."]
    assert (day.text(), me.deal("Amber").close_date) == ("soon", before)
    me.press(day, Qt.Key.Key_Escape)
    assert day.text() == before.isoformat()


def test_a_pin_is_listed_with_what_was_learnt_and_removed_there(me):
    open_deal(me, "Amber")
    me.page.pins["amount"].click()
    me.settle()
    assert me.desk.deals.pins() == [(me.deal("Amber").id, "amount")]
    me.go("rules")
    me.click("What was learnt")
    me.click("Remove")
    assert me.desk.deals.pins() == []


def test_a_contact_is_added_with_several_addresses(me):
    open_deal(me, "Amber")
    me.click("Add a contact")
    name, email, others = me.top.findChildren(QLineEdit)[:3]
    me.type(name, "髙橋 花")
    me.type(email, "hana@amberhill.example")
    me.enter(others, "h@one.example, h@two.example")
    assert "hana@amberhill.example · h@one.example · h@two.example" in me.texts(me.row("hana@amberhill.example"))


def test_the_timeline_names_an_attachment_that_was_not_read(me):
    open_deal(me, "Ridgepole")
    assert any("was not read. The ZIP file is protected by a password." in text for text in me.texts())


def test_the_list_is_filtered_sorted_and_edited_in_place(me):
    page = me.go("deals")
    me.type(page.query, "ｑｕａｒｒｙ")
    page.table.horizontalHeader().setSortIndicator(3, Qt.SortOrder.AscendingOrder)
    assert [row.deal.amount for row in page.table.source.rows] == [18_000, 72_000]
    page.table.setCurrentIndex(page.table.source.index(0, 3))
    page.table.edit(page.table.currentIndex())
    editor = page.table.findChild(QLineEdit)
    me.type(editor, "90k")
    me.run(me.desk.deals.edit(me.deal("fleet").id, {"amount": "80000"}))
    me.press(editor, Qt.Key.Key_Return)
    assert [row.deal.amount for row in page.table.source.rows] == [80_000, 90_000]
    assert page.table.current.deal.amount == 90_000


def test_a_card_moves_to_the_next_stage_by_key_and_keeps_the_focus(me):
    page = me.go("deals")
    me.click("Board")
    proposal, negotiation = page.board.lanes[2:4]
    assert proposal.make_current(me.deal("Tidewell").id)
    me.press(proposal, Qt.Key.Key_Right, Qt.KeyboardModifier.ShiftModifier)
    assert me.deal("Tidewell").stage == "negotiation"
    assert negotiation.hasFocus()


def test_a_deal_opens_on_the_page_built_ahead_with_all_in_sight_and_then_fills(me):
    frame, deal = me.window.frame, me.deal("Amber")
    me.wait_until(lambda: frame._blank)
    blank = frame._blank
    me.session.go("deals", deal.id)
    QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
    timeline = me.page.timeline
    assert me.page is blank
    assert not timeline.is_whole
    assert timeline.mapTo(me.window, timeline.rect().bottomLeft()).y() >= me.window.height()
    me.wait_until(lambda: timeline.is_whole)
    headlines = {card.headline for moment in me.desk.deals.timeline(deal.id) for card in moment.cards if not card.path}
    assert len(headlines) > 3
    assert headlines <= set(me.texts(timeline))


def test_what_is_typed_on_one_deal_is_saved_there_when_the_next_is_opened(me):
    me.type(open_deal(me, "Amber")["next_step"], "稟議を待つ")
    fields = open_deal(me, "Tidewell")
    assert me.deal("Amber").next_step == "稟議を待つ"
    assert fields["next_step"].text() == (me.deal("Tidewell").next_step or "") != "稟議を待つ"


def test_a_deal_with_no_customer_shows_nothing_of_one(me, tmp_path):
    (sheet := tmp_path / "deals.csv").write_text("Deal,Amount\nLoose end,5000\n", encoding="utf-8")
    me.run(me.desk.sources.import_sheets([sheet]))
    assert me.deal("Loose end").company is None
    page = me.go("deals", me.deal("Loose end").id)
    assert {"Contacts", "Domains"}.isdisjoint(me.texts(page))
    assert {"Contacts", "Domains"} <= set(me.texts(me.go("deals", me.deal("Amber").id)))
