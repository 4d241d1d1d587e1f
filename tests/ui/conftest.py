import asyncio
import shutil
from contextlib import closing
from datetime import UTC, datetime
from email.message import EmailMessage

import pytest

pytest.importorskip("PySide6.QtTest", exc_type=ImportError)  # under CI, loading pytest-qt has failed by now

from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel
from qasync import QEventLoop

from salesdesk.app import open_desk
from salesdesk.demo import fill_demo
from tests.models.scripted import Scripted
from ui.kit.layout import in_reading_order
from ui.kit.rows import Row
from ui.pacing import short_waits
from ui.session import Session
from ui.window import Window

NOW = datetime(2027, 1, 20, 15, 0, tzinfo=UTC)  # a Wednesday morning in New York


class Person:
    """Uses the window as a person does: by what is written on it."""

    def __init__(self, loop, desk, tour=None):
        self.loop, self.desk = loop, desk
        self.window = Window(Session(desk.words))
        self.session = self.window.session
        self.window.open(desk, default_zone="America/New_York", tour=tour)
        self.window.resize(1280, 800)
        self.window.show()
        self.settle()

    @property
    def page(self):
        return self.window.frame.page

    @property
    def top(self):
        return QApplication.activeModalWidget() or self.window

    @property
    def told(self):
        return [toast.notice.text for toast in self.window.toasts.shown]

    def run(self, work):
        result = self.loop.run_until_complete(work)
        self.session.look()
        self.settle()
        return result

    def settle(self):
        async def finish():
            await asyncio.sleep(0)
            while self.session.tasks.running:
                await asyncio.wait(self.session.tasks.running)

        self.loop.run_until_complete(finish())
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        self.top.activateWindow()
        QApplication.processEvents()

    def wait_until(self, condition):
        async def wait():
            async with asyncio.timeout(20):
                while not condition():
                    await asyncio.sleep(0.01)

        self.run(wait())

    def go(self, view, subject=""):
        self.session.go(view, subject)
        self.settle()
        return self.page

    def texts(self, within=None):
        labels = (w for w in in_reading_order(within or self.top) if isinstance(w, QLabel) and w.text())
        return [text for label in labels for text in getattr(label, "texts", [label.text()])]

    def row(self, words):
        rows = [w for w in in_reading_order(self.top) if isinstance(w, Row)]
        return next(row for row in rows if any(words in text for text in self.texts(row)))

    def click(self, name, within=None):
        buttons = (within or self.top).findChildren(QAbstractButton)
        button = next(button for button in buttons if button.isVisible() and button.accessibleName() == name)
        QTest.mouseClick(button, Qt.MouseButton.LeftButton)
        self.settle()

    def press(self, widget, key, modifier=Qt.KeyboardModifier.NoModifier):
        widget.setFocus()
        QTest.keyClick(widget, key, modifier)
        self.settle()

    def type(self, field, text):
        field.setFocus()
        field.selectAll()
        field.insert(text)

    def enter(self, field, text):
        self.type(field, text)
        self.press(field, Qt.Key.Key_Return)

    def choose(self, choice, value):
        choice.setCurrentIndex(choice.findData(value))
        choice.activated.emit(choice.currentIndex())
        self.settle()

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        buttons, keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        self.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, buttons, keys))
        self.settle()

    def deal(self, words):
        return next(deal for deal in self.desk.deals.all() if words in deal.name)

    def leave(self):
        self.window.setFocus()
        self.loop.run_until_complete(self.session.stop())
        self.window.tray.menu.deleteLater()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture(autouse=True)
def any_font(monkeypatch):
    """A machine with no Japanese font would add its own message to every test."""
    monkeypatch.setattr("ui.window.has_japanese_font", lambda: True)


@pytest.fixture
def loop(qapp):
    qapp.setQuitOnLastWindowClosed(False)
    with short_waits(), QEventLoop(qapp) as loop:
        asyncio.set_event_loop(loop)
        yield loop
    asyncio.set_event_loop(None)


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    home = tmp_path_factory.mktemp("window") / "demo"
    asyncio.run(fill_demo(home, language="en", zone="America/New_York", now=NOW))
    return home


def _use(loop, home, caplog, **parts):
    with closing(open_desk(home, clock=lambda: NOW, **parts)) as desk:
        person = Person(loop, desk)
        yield person
        person.leave()
    assert not [record for record in caplog.get_records("call") if record.levelname == "ERROR"]


@pytest.fixture
def me(demo, loop, tmp_path, caplog):
    """A person at the window of the sample week."""
    yield from _use(loop, shutil.copytree(demo, tmp_path / "home"), caplog)


@pytest.fixture
def model():
    return Scripted()


@pytest.fixture
def advised(demo, loop, tmp_path, caplog, model):
    """The same, where any model that is added answers from the script of `model`."""
    yield from _use(loop, shutil.copytree(demo, tmp_path / "home"), caplog, models=lambda workspace: model)


@pytest.fixture
def newcomer(loop, tmp_path, caplog, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "en")
    yield from _use(loop, tmp_path / "home", caplog)


@pytest.fixture
def write_mail(tmp_path):
    def write(sender, subject, body):
        mail = EmailMessage()
        mail["From"], mail["To"], mail["Subject"], mail["Date"] = sender, "robin@fieldnote.example", subject, NOW
        mail.set_content(body)
        path = tmp_path / f"mail-{len(list(tmp_path.glob('*.eml')))}.eml"
        path.write_bytes(mail.as_bytes())
        return path

    return write
