import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QInputMethodEvent, QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit

from ui import commands
from ui.kit.buttons import Button

MARKUP = "<b>R&D</b> <img src=x> &amp; {count}"


def test_a_customer_s_markup_stays_text_in_every_view(me, write_mail):
    deal = me.deal("Amber")
    me.run(me.desk.deals.edit(deal.id, {"name": MARKUP * 4}))
    me.drop(write_mail("ada.okoye@amberhill.example", MARKUP, MARKUP))
    me.run(me.desk.run_once())
    for view in commands.VIEWS:
        me.go(view)
    me.enter(me.go("deals", deal.id).inputs["deal", "amount"], MARKUP)
    me.press(me.row(MARKUP), Qt.Key.Key_Return)
    labels = [label for label in me.window.findChildren(QLabel) if MARKUP in label.text()]
    tips = [label.toolTip() for label in labels if label.toolTip()]
    assert len(labels) > 5
    assert all(label.textFormat() is Qt.TextFormat.PlainText and label.buddy() is None for label in labels)
    assert tips
    assert all(MARKUP in QTextDocumentFragment.fromHtml(tip).toPlainText() for tip in tips)
    assert MARKUP in me.told[-1]


def test_an_ampersand_on_a_button_is_no_mnemonic(qapp):
    assert Button("R&D", print).shortcut().isEmpty()


def convert(field, text):
    """Types a word through an input method that, as some do, passes on both Enter keys."""
    field.setFocus()
    QApplication.sendEvent(field, QInputMethodEvent(text, []))
    QTest.keyClick(field, Qt.Key.Key_Return)
    commit = QInputMethodEvent()
    commit.setCommitString(text)
    QApplication.sendEvent(field, commit)
    QTest.keyClick(field, Qt.Key.Key_Return)


def in_dialog(me):
    me.press(me.window, Qt.Key.Key_N, Qt.KeyboardModifier.ControlModifier)
    me.type(me.top.fields.inputs["company"], "北斗")
    return me.top.fields.inputs["name"]


def on_deal_page(me):
    return me.go("deals", me.deal("Tidewell").id).inputs["deal", "next_step"]


def in_table_cell(me):
    table = me.go("deals").table
    table.edit(table.source.index(0, 5))
    return table.findChild(QLineEdit)


@pytest.mark.parametrize("find_field", [in_dialog, on_deal_page, in_table_cell])
def test_enter_during_conversion_never_submits(me, find_field):
    def saved():
        return any("見積" in f"{deal.name}{deal.next_step}" for deal in me.desk.deals.all())

    field = find_field(me)
    convert(field, "見積")
    me.settle()
    assert not saved()
    me.wait_until(lambda: not me.window._guard._just_ended.isActive())  # a person's next key comes later than an echo
    me.press(field, Qt.Key.Key_Return)
    assert saved()
