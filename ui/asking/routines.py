"""Saving a request as a routine, with consent to run it unattended."""

from PySide6.QtCore import QLocale

from salesdesk.records.asking import Pointer
from salesdesk.records.base import DealId
from salesdesk.records.routines import DAYS, HAPPENINGS, Happening, Routine, Schedule
from ui.kit.buttons import Tick
from ui.kit.dialog import Dialog
from ui.kit.form import Form
from ui.kit.hours import half_hours
from ui.kit.inputs import Choice, TextBox
from ui.kit.layout import across, down, framed
from ui.kit.text import Line, Text
from ui.session import Session


def save_routine(session: Session, text: str = "", pointer: Pointer | None = None) -> "RoutineDialog":
    return RoutineDialog(session, text, pointer or Pointer())


class RoutineDialog(Dialog):
    """For a new routine, or with `routine` to change that one."""

    def __init__(self, session: Session, text: str, pointer: Pointer, routine: Routine | None = None) -> None:
        super().__init__(session, session.words("routines.dialog.change" if routine else "routines.dialog.new"))
        words, self._pointer, self._routine = self.words, pointer, routine
        usual = Schedule(days="business_day", at=self.desk.settings.profile.day_starts)
        when = routine.when if routine else usual
        self.sentence = TextBox(text)
        self.sentence.setFixedHeight(72)
        self.sentence.setPlaceholderText(words("routines.dialog.hint"))
        kinds = {str(kind): words(f"routines.choice.{kind}") for kind in (*DAYS, *HAPPENINGS)}
        self.kind = Choice(kinds, when.days if isinstance(when, Schedule) else when, name=words("routines.dialog.when"))
        self._ask_schedule(when if isinstance(when, Schedule) else usual)
        deals = {str(d.id): d.name for d in self.desk.deals.all() if not d.stage.closed or d.id == pointer.deal}
        self.deal = Choice({"": words("routines.dialog.any_deal")} | deals, pointer.deal or "")
        self.consent = Tick(words("routines.dialog.agree"), bool(routine and routine.has_consent))
        form = Form(90)
        form.add(words("column.request"), self.sentence)
        form.add(words("routines.dialog.when"), across((self.kind, 1), self.weekday, self.month_day, self.at))
        form.add(words("column.deal"), self.deal)
        if pointer.path:
            form.add(words("column.document"), down(Line(pointer.path), margins=(0, 5, 0, 0)))
        terms = down(Text(self.desk.routines.terms), self.consent, gap=10, margins=(14, 12, 14, 12))
        self.primary = self.submits(words("ui.save"), self._save)
        self.sentence.textChanged.connect(lambda: self.consent.setChecked(False))
        self.kind.committed.connect(self._show_schedule)
        self.present(form, framed(terms, "well"), width=600)
        self._show_schedule()
        (self.kind if text else self.sentence).setFocus()

    def _ask_schedule(self, shown: Schedule) -> None:
        words, locale = self.words, QLocale(self.words.language)
        weekdays = {str(day): locale.standaloneDayName(day + 1) for day in range(7)}
        month_days = {str(day): words("routines.dialog.day_number", day=day) for day in range(1, 32)}
        self.weekday, self.month_day = (
            Choice(days, str(shown.day) if shown.days == kind else "", name=words(f"routines.choice.{kind}"))
            for kind, days in (("weekday", weekdays), ("month_day", month_days))
        )
        self.at = Choice(half_hours(self.session, shown.at), str(shown.at), name=words("routines.dialog.time"))
        for choice in (self.weekday, self.month_day, self.at):
            choice.setFixedWidth(120)

    def _show_schedule(self) -> None:
        self.weekday.setVisible(self.kind.value == "weekday")
        self.month_day.setVisible(self.kind.value == "month_day")
        self.at.setVisible(self.kind.value in DAYS)

    def _when(self) -> Schedule | Happening:
        if happening := next((each for each in HAPPENINGS if each == self.kind.value), None):
            return happening
        day = {"weekday": self.weekday.value, "month_day": self.month_day.value}.get(self.kind.value, 0)
        return Schedule.model_validate({"days": self.kind.value, "at": self.at.value, "day": day})

    def _save(self) -> None:
        card = self.desk.routines.save(
            self.sentence.value,
            self._when(),
            self._pointer.model_copy(update={"deal": DealId(self.deal.value) or None}),
            consent=self.consent.isChecked(),
            replacing=self._routine.id if self._routine else "",
        )
        self.session.tell(self.words("routines.saved", when=card.when))
