import asyncio
import os
from pathlib import Path

import pytest
from docx import Document
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QInputMethodEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QTextEdit

from salesdesk.formats import rendering
from salesdesk.records.asking import Plan, Pointer
from tests.office import asked_in
from ui.asking.panel import panel_in
from ui.changes.quotes import QuoteBlock
from ui.documents.places import open_document
from ui.documents.spots import Spot
from ui.today.drafts import DraftDialog

CONTROL, LEFT = Qt.KeyboardModifier.ControlModifier, Qt.MouseButton.LeftButton
PRICE = "The audits cost $24,000 in total."
TWICE = "Prices are before tax."


@pytest.fixture(autouse=True)
def no_libreoffice(request, monkeypatch):
    if getattr(request.node, "callspec", None) is None or request.node.callspec.params.get("way") != "pages":
        monkeypatch.setattr(rendering, "find_libreoffice", lambda: None)
    elif not rendering.can_render() and not os.environ.get("CI"):
        pytest.skip("LibreOffice is not installed")


def show(me, path):
    me.run(me.desk.documents.link(path, me.deal("Tidewell").id))
    open_document(me.session, str(path.resolve()))
    me.settle()
    return me.page.viewer


@pytest.fixture
def proposal(tmp_path):
    document = Document()
    document.add_heading("Asset audits 𠮷")
    for text in [TWICE, "<b>Scope</b> &amp; terms", *(f"Clause {number} applies." for number in range(40))]:
        document.add_paragraph(text)
    for text in (PRICE, TWICE, "That is all."):
        document.add_paragraph(text)
    document.save(path := tmp_path / "Audit proposal.docx")
    return path


@pytest.fixture
def notes(tmp_path):
    text = f"# Audits\n\n- {PRICE}\n\n| Site | Days |\n|---|---|\n| North | 3 |\n| South | 4 |\n"
    (path := tmp_path / "Audit offer.md").write_text(text, encoding="utf-8")
    return path


def blocks(viewer, text):
    return [block.id for block in viewer.blocks.values() if block.text == text]


def click(viewer, block):
    viewer.reveal(Spot(block))
    QTest.mouseClick(viewer.area.viewport(), LEFT, pos=viewer.box(Spot(block)).center())


def ask(me, text):
    me.press(QApplication.focusWidget(), Qt.Key.Key_J, CONTROL)
    me.enter((panel := panel_in(me.top)).field, text)
    return panel


@pytest.mark.parametrize("way", ["pages", "simplified"])
def test_select_ask_edit_undo(me, proposal, way):
    before, viewer = proposal.read_bytes(), show(me, proposal)
    assert ("Simplified view" in me.texts()) is (way == "simplified")
    twins = blocks(viewer, TWICE)
    assert len(twins) == 2
    for block in twins:
        click(viewer, block)
        assert viewer.spot == Spot(block)

    [price], start = blocks(viewer, PRICE), PRICE.index("$")
    viewer.reveal(Spot(price))
    figure, viewport = viewer.box(Spot(price, start, start + 7)), viewer.area.viewport()
    QTest.mousePress(viewport, LEFT, pos=QPoint(figure.left() + 3, figure.center().y()))
    QTest.mouseMove(viewport, end := QPoint(figure.right() - 12, figure.center().y()))
    QTest.mouseRelease(viewport, LEFT, pos=end)
    digest = me.page.opened.digest
    panel = ask(me, "make this $22,500")
    assert panel.report.asked.pointer == Pointer(path=me.page.path, digest=digest, block=price, phrase="$24,000")
    assert {"2 things changed.", "$24,000", "$22,500"} <= set(me.texts(panel))
    assert PRICE.replace("24,000", "22,500") in [each.text for each in Document(proposal).paragraphs]
    assert me.deal("Tidewell").amount == 22_500
    assert viewer.marks == [Spot(price, start, start + 7)]
    place = viewer.box(Spot(price)).translated(viewport.mapTo(me.window, QPoint()))
    assert min(abs(panel.y() - place.bottom()), abs(panel.geometry().bottom() - place.top())) < 20

    scrolled = viewer.area.verticalScrollBar().value()
    me.click("Undo", panel)
    assert (proposal.read_bytes(), me.deal("Tidewell").amount) == (before, 24_000)
    assert (blocks(viewer, PRICE), viewer.marks) == ([price], [])
    assert viewer.area.verticalScrollBar().value() == scrolled > 0
    me.click("Redo", panel)
    assert me.deal("Tidewell").amount == 22_500
    me.press(panel.field, Qt.Key.Key_Z, CONTROL)
    assert proposal.read_bytes() == before


def test_a_document_follows_its_file_and_says_why_it_cannot_be_opened(me, proposal):
    viewer = show(me, proposal)
    assert viewer.area.verticalScrollBar().value() == 0
    assert "<b>Scope</b> &amp; terms" in viewer.findChild(QTextEdit).toPlainText()
    click(viewer, blocks(viewer, TWICE)[1])
    document = Document(proposal)
    document.paragraphs[0].insert_paragraph_before("Added in Word")
    document.save(proposal)
    me.wait_until(lambda: blocks(viewer, "Added in Word"))
    assert viewer.spot == Spot(blocks(viewer, TWICE)[1])
    proposal.write_bytes(b"")
    me.wait_until(lambda: me.page.viewer is None)
    assert any("The file is empty" in text for text in me.texts())


def test_the_keyboard_points_and_the_bar_asks_about_the_selection(me, notes):
    viewer, bar = show(me, notes), me.window.frame.search
    for key in [Qt.Key.Key_Down] * 3 + [Qt.Key.Key_Right, Qt.Key.Key_Down]:
        me.press(viewer, key)
    assert viewer.blocks[viewer.spot.block].text == bar.subject.label == "3"
    click(viewer, blocks(viewer, PRICE)[0])
    me.press(viewer, Qt.Key.Key_K, CONTROL)
    me.type(bar, "make this $22,500")
    QApplication.sendEvent(bar, QInputMethodEvent("え", []))
    me.press(bar, Qt.Key.Key_Return)
    assert not asked_in(me.desk._context.store)
    QApplication.sendEvent(bar, QInputMethodEvent("", []))
    me.wait_until(lambda: not me.window._guard._just_ended.isActive())
    me.press(bar, Qt.Key.Key_Return)
    assert "$22,500" in notes.read_text(encoding="utf-8")

    me.go("changes")
    assert not panel_in(me.window)
    assert {"Request: “make this $22,500”", "$24,000", "$22,500"} <= set(me.texts())
    me.press(me.row("Audit offer.md"), Qt.Key.Key_Return)
    assert me.page.viewer.marks
    me.click("Ask without this selection", bar)
    me.enter(bar, "What did they say about security?")
    assert panel_in(me.window).report.asked.pointer == Pointer()


def test_a_quote_opens_its_document_at_that_place(me, notes):
    show(me, notes)
    me.go("deals", me.deal("Tidewell").id)
    assert "Audit offer.md" in me.texts()
    panel = ask(me, "What do the audits cost?")
    quote = next(each for each in panel.findChildren(QuoteBlock) if "$24,000" in each.accessibleName())
    me.press(quote, Qt.Key.Key_Return)
    assert me.page.viewer.blocks[me.page.viewer.spot.block].text == PRICE


def test_the_same_key_asks_about_a_field_a_change_a_line_and_a_draft(me):
    deal = me.deal("Tidewell")
    me.go("deals", deal.id).inputs["deal", "amount"].setFocus()
    panel = ask(me, "make this $23,000")
    assert (panel.report.asked.pointer, me.deal("Tidewell").amount) == (Pointer(deal=deal.id, field="amount"), 23_000)
    me.go("changes")
    (row := me.row("Amount $24,000")).setFocus()
    assert ask(me, "Why?").report.asked.pointer.change == row.card.change.id
    me.go("today")
    meeting = me.desk.today.briefing().sections["meetings"][0]
    me.row(meeting.title).setFocus()
    assert ask(me, "Why?").report.asked.pointer.phrase == meeting.title
    DraftDialog(me.session, (draft := me.desk.drafts.all()[0]).id)
    me.settle()
    assert ask(me, "Why?").report.asked.pointer.draft == draft.id
    assert isinstance(me.top, DraftDialog)


def test_a_question_is_answered_in_place_and_work_can_be_cancelled(me, monkeypatch):
    heard, steps = [], []

    async def understand(errand):
        heard.append(errand.text)
        if len(heard) == 1:
            return Plan(answer="Which deal?", ending="question")
        await asyncio.sleep(0.1)
        steps.append((me.texts(panel), panel._head.height() >= panel._head.sizeHint().height()))
        QTest.keyClick(panel.field, Qt.Key.Key_Escape)
        await asyncio.sleep(0.05)
        return Plan()

    monkeypatch.setattr("salesdesk.agent.builtin.understand", understand)
    me.page.setFocus()
    panel = ask(me, "Make it $5")
    assert "Which deal?" in me.texts(panel)
    me.enter(panel.field, "Tidewell")
    assert heard[1] == "Make it $5\nTidewell"
    [(texts, has_room)] = steps
    assert "Working on it…" in texts and has_room
    assert "Cancelled. Nothing was changed." in me.texts(panel)


def test_the_list_is_filtered_and_links_a_document_to_a_deal(me, notes):
    me.run(me.desk.documents.link(notes, None))
    me.press(me.window, Qt.Key.Key_D, CONTROL)
    assert {"Amber Hill quote.xlsx", "On no deal"} <= set(me.texts())
    me.type(me.page.query, "ａｕｄｉｔ offer")
    assert "Amber Hill quote.xlsx" not in me.texts()
    me.click("Link to a deal…")
    me.enter(me.top.query, "tidewell")
    assert [Path(file.path).name for file in me.desk.documents.all(me.deal("Tidewell").id)] == [notes.name]
    me.type(me.page.query, "nothing of the kind")
    assert "No document matches" in me.texts()
