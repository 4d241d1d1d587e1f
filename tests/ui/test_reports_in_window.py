from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from ui.changes.quotes import QuoteBlock
from ui.documents.spots import Spot
from ui.sources.reader import SourceDialog


def test_a_handover_note_opens_from_its_deal_and_a_line_leads_to_its_source(me):
    me.go("deals", me.deal("Amber Hill").id)
    me.click("Write a handover note")
    viewer = me.page.viewer
    viewer.point_at(Spot(next(block.id for block in viewer.contents.blocks if block.text.startswith("Budget"))))
    me.settle()
    me.click("Copy the text")
    assert QApplication.clipboard().text().startswith("# Handover – Amber Hill")
    me.press(me.page.evidence.findChild(QuoteBlock), Qt.Key.Key_Return)
    assert isinstance(me.top, SourceDialog)
    me.top.close()


def test_settings_follow_a_schedule_that_was_changed_elsewhere(me):
    tick = me.go("settings").ticks["weekly"]
    me.desk.reports.schedule("weekly", True)
    me.session.look()
    assert tick.isChecked()
    tick.click()
    me.settle()
    assert not me.desk.reports.is_scheduled("weekly")
