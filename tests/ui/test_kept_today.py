"""The window before the desk is loaded: it shows the kept Today, and does what it is asked once it can."""

from datetime import timedelta

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from salesdesk.home import KEPT_TODAY, take_today
from salesdesk.keeping.restoring import restore
from tests.desk.crowd import crowd
from tests.office import Office
from tests.ui.conftest import Person
from tests.ui.test_day_in_window import after_the_meeting, the_day_before
from ui.asking.panel import panel_in
from ui.early import show_early
from ui.today.keeping import keep

TASK = "見積書を送る"


class Early(Person):
    """At a window that is not open yet."""

    def __init__(self, loop, window):
        self.loop, self.window, self.session = loop, window, window.session
        self.settle()

    def settle(self):
        self.top.activateWindow()
        super().settle() if self.session.is_open else QApplication.processEvents()

    def keys(self, *keys):
        """As the window system delivers them."""
        for key in keys:
            QTest.keyClick(self.window.windowHandle(), *([key] if isinstance(key, str) else key))
        self.settle()

    def open(self, desk):
        self.desk = desk
        self.window.open(desk, default_zone="UTC")
        self.session.start()
        self.wait_until(lambda: not self.mark)

    @property
    def mark(self):
        return [text for text in self.texts() if "Bringing it up to date" in text or "更新しています" in text]


@pytest.fixture
def office(tmp_path, monkeypatch):
    office = Office(tmp_path)
    monkeypatch.setattr("ui.tasks.Tasks.keep_watching", lambda _: None)
    yield office
    office.close()


@pytest.fixture
def quit_after(loop, office):
    def quit_(arrange):
        loop.run_until_complete(arrange(office))
        person = Person(loop, office.desk)
        revision = office.desk.revision()
        keep(person.session)
        assert office.desk.revision() == revision  # looking ahead stores nothing
        person.leave()

    return quit_


@pytest.fixture
def start(loop, office, caplog):
    people = []

    def start():
        window = show_early(take_today(office.home), office.now, load=lambda: None)
        people.append(window and Early(loop, window))
        return people[-1]

    yield start
    for person in filter(None, people):
        person.leave()
    QApplication.restoreOverrideCursor()
    assert not [record for record in caplog.get_records("call") if record.levelname == "ERROR"]


async def a_task(office):
    await office.set_up()
    await office.desk.deals.add_task(office.desk.deals.all()[0].id, {"title": TASK, "due": "2027-01-18"})


async def a_question(office):
    await office.set_up()
    await office.receive("amount: 4200000 (doubt)")


async def a_question_and_a_pause(office):
    await a_question(office)
    await office.receive("close_date: 2027-04-30")
    office.desk.settings.pause(True)


@pytest.mark.parametrize(
    ("arrange", "days"),
    [
        (the_day_before, 0),
        (the_day_before, 1),
        (after_the_meeting, 0),
        (a_question_and_a_pause, 0),
        (lambda office: crowd(office, "en"), 0),
        (lambda office: crowd(office, "ja"), 4),
    ],
)
def test_it_looks_as_the_briefing_does_also_on_a_later_morning(office, quit_after, start, arrange, days):
    quit_after(arrange)
    if days:
        office.now = office.now.replace(hour=9, minute=0) + timedelta(days=days)
    me = start()
    texts, picture = me.texts(me.page), me.page.grab().toImage()
    assert me.mark and me.session.words.day(office.now.date(), today=office.now.date()) in texts
    me.open(office.desk)
    assert me.texts(me.page) == texts and me.page.grab().toImage() == picture


def test_a_command_on_a_kept_line_is_carried_out_once_the_desk_is_open(office, quit_after, start):
    quit_after(a_task)
    me = start()
    me.click("Mark as done", me.row(TASK))
    assert not office.desk.deals.tasks()[0].done
    me.open(office.desk)
    assert office.desk.deals.tasks()[0].done


def test_letters_meant_for_a_dialog_that_is_not_there_yet_answer_no_question(office, quit_after, start):
    quit_after(a_question)
    before, me = office.crm(), start()
    me.keys(
        (Qt.Key.Key_N, Qt.KeyboardModifier.ControlModifier),
        *"osaka",
        (Qt.Key.Key_2, Qt.KeyboardModifier.ControlModifier),
    )
    me.open(office.desk)
    assert office.crm() == before and me.window.frame.trail == [("today", "")]
    assert me.top.windowTitle() == "New deal"
    me.top.reject()
    me.wait_until(lambda: not QApplication.overrideCursor())
    me.keys(*"ka")
    assert me.deal("検査").amount == 4_200_000


def test_asking_early_is_about_the_line_in_focus(office, quit_after, start):
    quit_after(a_question)
    me = start()
    me.keys("j", (Qt.Key.Key_J, Qt.KeyboardModifier.ControlModifier))
    me.open(office.desk)
    assert "4,200,000" in panel_in(me.window).field.subject.label


def test_accepting_all_reaches_no_question_that_has_joined_since(loop, office, quit_after, start):
    def ask(day):
        return office.receive(f"task: 2027-02-0{day} (doubt)")

    async def six_questions(office):
        await office.set_up()
        for number in range(1, 7):
            await ask(number)

    quit_after(six_questions)
    (batch,) = office.briefed("questions")
    loop.run_until_complete(office.desk.changes.reject([batch.changes[4].id]))
    loop.run_until_complete(ask(7))
    (now,) = office.briefed("questions")
    assert len(now.cards) == 6 and now.cards[:4] == batch.cards[:4]
    me = start()
    me.click("All 6 look good")
    me.open(office.desk)
    assert not office.desk.deals.tasks() and "nothing was done" in me.told[0]


def test_no_answer_is_taken_for_a_question_that_has_changed_since(loop, office, quit_after, start):
    quit_after(a_question)
    loop.run_until_complete(office.receive("amount: 3900000 (doubt)"))
    before, me = office.crm(), start()
    me.click("Looks good", me.row("4,200,000"))
    me.open(office.desk)
    assert office.crm() == before and me.row("3,900,000")
    assert me.told == ["That line had changed since it was shown, so nothing was done."]


def test_what_is_being_typed_in_a_line_stays(office, quit_after, start):
    quit_after(after_the_meeting)
    me = start()
    me.type(me.row("How did").findChild(QLineEdit), "見積書を1月27日までに提出する。")
    me.open(office.desk)
    field = me.window.focusWidget()
    assert field.text() == "見積書を1月27日までに提出する。"
    me.press(field, Qt.Key.Key_Return)
    assert [str(task.due) for task in office.desk.deals.tasks()] == ["2027-01-27"]


def test_a_search_that_was_entered_early_opens_its_deal(office, quit_after, start):
    quit_after(a_task)
    me = start()
    QTest.keyClicks(me.window.frame.search, "Depot")
    me.press(me.window.frame.search, Qt.Key.Key_Return)
    me.open(office.desk)
    assert me.window.frame.trail[-1] == ("deals", me.deal("Depot").id)


def test_closing_it_early_quits_as_soon_as_it_can(office, quit_after, start, monkeypatch):
    quit_after(a_task)
    me, left = start(), []
    monkeypatch.setattr(me.window, "leave", lambda: left.append(True))
    me.window.close()
    assert not left
    me.open(office.desk)
    me.settle()
    assert left and not me.window.isVisible()


def test_a_language_that_was_changed_meanwhile_takes_over(office, quit_after, start):
    quit_after(a_task)
    office.desk.settings.update(language="ja")
    me = start()
    assert "Needs you" in me.texts()
    me.open(office.desk)
    assert "要対応" in me.texts() and not me.told


def test_a_workspace_that_is_gone_gives_the_first_run(office, quit_after, start, tmp_path_factory):
    quit_after(a_task)
    me, other = start(), Office(tmp_path_factory.mktemp("other"))
    me.window.close()
    me.open(other.desk)
    assert me.window.isVisible() and me.window.frame is None and TASK not in me.texts() and not me.told
    me.loop.run_until_complete(me.session.stop())
    other.close()


@pytest.mark.parametrize("days", [-1, 5])
def test_no_other_days_lines_are_shown(office, quit_after, start, days):
    quit_after(a_task)
    office.now += timedelta(days=days)
    assert start() is None


@pytest.mark.parametrize(
    ("old", "new"),
    [('["0.', '["99.'), ('"task"', '"novel"'), ('"ui.add"', '"gone"'), ('"alerts"', '"gone"'), ("[", "7")],
)
def test_what_is_damaged_or_from_another_release_is_not_shown(office, quit_after, start, old, new):
    quit_after(a_task)
    file = office.home / KEPT_TODAY
    text = file.read_text(encoding="ascii")
    assert old in text
    file.write_text(text.replace(old, new), encoding="ascii")
    assert start() is None and not file.exists()
    assert not [window for window in QApplication.topLevelWidgets() if window.isVisible()]


def test_a_restore_deletes_it(loop, office, quit_after, tmp_path):
    quit_after(a_task)
    loop.run_until_complete(office.desk.safety.back_up(tmp_path / "backup.zip"))
    office.close()
    restore(office.home, tmp_path / "backup.zip", now=office.now)
    assert not (office.home / KEPT_TODAY).exists()


def test_forgetting_deletes_it(loop, office, quit_after):
    quit_after(a_task)
    assert (office.home / KEPT_TODAY).exists()
    loop.run_until_complete(office.desk.forgetting.forget(office.desk.deals.all()[0].company))
    assert not (office.home / KEPT_TODAY).exists()
