"""Settings. Each is saved as it is changed."""

import unicodedata
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from zoneinfo import available_timezones

from PySide6.QtCore import QLocale, QPoint, QTimer
from PySide6.QtWidgets import QBoxLayout, QWidget

from salesdesk.records.reports import ReportKind
from ui.accounts.cards import AccountsSection
from ui.asking.routine_rows import RoutinesSection
from ui.documents.places import open_outside
from ui.errors import field_label
from ui.kit.buttons import Button, Tabs, Tick
from ui.kit.dialog import choose_paths
from ui.kit.form import Form, save_on_commit
from ui.kit.hours import half_hours
from ui.kit.inputs import Choice, Field, Passage
from ui.kit.layout import across, at_most, down, framed, scrolling
from ui.kit.page import Page, section
from ui.kit.rows import Entry, Rows
from ui.kit.text import Label, Line, Text
from ui.models.section import ModelsSection
from ui.models.tools import ToolsSection
from ui.playbook.team import TeamSettings
from ui.safety import BackupSection, PolicySection
from ui.session import Session

LANGUAGES = {"en": "English", "ja": "日本語"}  # each in itself, for whoever cannot read the other
_LABEL_WIDTH = 170


def zone_field(value: str = "") -> Field:
    field = Field(value)
    field.suggest(sorted(available_timezones()))
    return field


class SettingsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        words = self.words
        self.inputs: dict[str, Field | Choice | Tabs] = {}
        self.adders: dict[str, Field] = {}
        self._lists: dict[str, Rows] = {}
        self.ticks: dict[str, Tick] = {}
        self._is_on: dict[str, Callable[[], bool]] = {}
        self.accounts, self.signature = AccountsSection(session), Passage()
        self.models = ModelsSection(session, _LABEL_WIDTH)
        self.tools = ToolsSection(session, _LABEL_WIDTH)
        self.routines = RoutinesSection(session)
        self.team = TeamSettings(session, _LABEL_WIDTH)
        self.policy, self.backups = PolicySection(session), BackupSection(session)
        groups = {
            "you": self._you(),
            "drafts": self._drafts(),
            "look": self._look(),
            "work": self._work(),
            "away": self._away(),
            "sources": self._sources(),
            "team": self.team,
        }
        panels = (
            down(
                section(words(f"ui.settings.{name}"), inset=0),
                framed(down(form, margins=(18, 16, 18, 16)), "panel"),
                gap=4,
            )
            for name, form in groups.items()
        )
        content = down(
            Label(words("ui.command.settings"), "title"),
            self.policy,
            self.accounts,
            self.models,
            self.tools,
            self.routines,
            *panels,
            self.backups,
            gap=16,
        )
        self._area = scrolling(down(at_most(760, content), ..., margins=(28, 20, 28, 60)))
        self.setLayout(down(self._area))

    def arrive(self, subject: str) -> None:
        """A subject is "models", "models/NAME", "routines" or an account."""
        super().arrive(subject)
        part, _, name = subject.partition("/")
        if part == "models":
            QTimer.singleShot(0, self, partial(self._show_models, name))  # once it is laid out
        elif part == "routines":
            QTimer.singleShot(0, self, partial(self._scroll_to, self.routines))
        elif subject:
            self._area.verticalScrollBar().setValue(0)

    def _scroll_to(self, part: QWidget) -> None:
        self._area.verticalScrollBar().setValue(part.mapTo(self._area.widget() or self, QPoint()).y() - 12)

    def _show_models(self, name: str) -> None:
        self._scroll_to(self.models)
        if card := self.models.card_of(name):
            card.setFocus()
            self._area.ensureWidgetVisible(card, 0, 24)
        else:
            self.models.setFocus()

    def refresh(self) -> None:
        profile = self.desk.settings.profile
        self.policy.refresh()
        self.backups.refresh()
        self.accounts.refresh()
        self.models.refresh()
        self.tools.refresh()
        self.routines.refresh()
        self.team.refresh()
        self.signature.show_value(profile.signature)
        for name, control in self.inputs.items():
            control.show_value(self._stored(name))
        for name, rows in self._lists.items():
            items = getattr(profile, name)
            rows.show_entries(Entry(item, None, partial(self._item, name, item)) for item in items)
            rows.setVisible(bool(items))
        for name, tick in self.ticks.items():
            tick.setChecked(self._is_on[name]())

    def _you(self) -> Form:
        form = Form(_LABEL_WIDTH)
        self._add(form, "name", self._input("name", Field()))
        self._add(form, "emails", self._list("emails"), advice=True)
        self._add(form, "timezone", self._input("timezone", zone_field()))
        currency = self._input("currency", Field(), lambda text: unicodedata.normalize("NFKC", text).strip().upper())
        currency.setFixedWidth(110)
        self._add(form, "currency", currency, advice=True)
        return form

    def _drafts(self) -> Form:
        form = Form(_LABEL_WIDTH)
        self.signature.setFixedHeight(120)
        self.signature.left.connect(partial(self.session.do, self._save_signature))
        self._add(form, "signature", self.signature, advice=True)
        most = self._input("drafts_a_day", Field(), lambda text: unicodedata.normalize("NFKC", text).strip())
        most.setFixedWidth(110)
        self._add(form, "drafts_a_day", most, advice=True)
        return form

    def _save_signature(self) -> None:
        self._update("signature", self.signature.value)
        self.signature.document().setModified(False)
        self.session.tell(self.words("ui.told.saved"))

    def _look(self) -> Form:
        form = Form(_LABEL_WIDTH)
        themes = {theme: self.words(f"ui.settings.theme.{theme}") for theme in ("system", "light", "dark")}
        self._add(form, "language", self._tabs("language", LANGUAGES))
        self._add(form, "theme", self._tabs("theme", themes))
        return form

    def _work(self) -> Form:
        form, words, locale = Form(_LABEL_WIDTH), self.words, QLocale(self.words.language)
        settings = self.desk.settings
        hours = half_hours(self.session, settings.profile.day_starts, settings.profile.day_ends)
        starts, ends = (
            self._input(name, Choice(hours, name=field_label(name, words))) for name in ("day_starts", "day_ends")
        )
        months = self._input(
            "fiscal_year_starts", Choice({str(m): locale.standaloneMonthName(m) for m in range(1, 13)})
        )
        for choice in (starts, ends, months):
            choice.setFixedWidth(140)
        self._add(form, "hours", across(starts, Label("–", "muted"), ends, ...), advice=True)
        self._add(form, "fiscal_year_starts", months)
        reports = down(self._report_tick("daily"), self._report_tick("weekly"), gap=3)
        form.add(words("ui.reports.label"), reports, words("ui.reports.advice"))
        paused = self._tick("paused", "ui.settings.pause", lambda: settings.paused, settings.pause)
        form.add(words("ui.settings.automation"), paused, words("today.paused_why"))
        save = partial(self._update, "start_at_login")
        at_login = self._tick("start_at_login", "login.tick", lambda: settings.start_at_login, save)
        self._add(form, "start_at_login", at_login, advice=True)
        return form

    def _away(self) -> Form:
        form = Form(_LABEL_WIDTH)
        card = Text(self.words("ui.settings.phone_card"), "quote")
        form.add(self.words("field.reminder"), down(card, margins=(0, 5, 0, 0)))
        for name in ("briefing_on_calendar", "check_ins_on_calendar"):
            self._add(form, name, self._profile_tick(name, f"away.setting.{name}"), advice=True)
        return form

    def _sources(self) -> Form:
        form, words, inbox = Form(_LABEL_WIDTH), self.words, self.desk.settings.inbox
        show = Button(words("ui.command.show_folder"), partial(self.session.do, partial(open_outside, str(inbox))))
        self._add(form, "inbox", across((Line(str(inbox)), 1), show), advice=True)
        watch = partial(choose_paths, self.session, words("ui.settings.watch"), self._watch)
        self._lists["watched_folders"] = Rows(gap=4)
        folders = down(self._lists["watched_folders"], across(Button(words("ui.settings.watch"), watch), ...), gap=6)
        self._add(form, "watched_folders", folders, advice=True)
        self._add(form, "excluded", self._list("excluded"), advice=True)
        self._add(form, "excluded_folders", self._list("excluded_folders"), advice=True)
        self._add(form, "excluded_channels", self._list("excluded_channels"), advice=True)
        self._add(form, "direct_messages", self._profile_tick("direct_messages", "ui.chat.read_direct"))
        return form

    def _add(self, form: Form, name: str, control: QWidget | QBoxLayout, *, advice: bool = False) -> None:
        form.add(field_label(name, self.words), control, self.words(f"ui.settings.advice.{name}") if advice else "")

    def _stored(self, name: str) -> str:
        return str(getattr(self.desk.settings.profile, name))

    def _update(self, name: str, value: object) -> None:
        self.desk.settings.update(**{name: value})

    def _input(self, name: str, control: Field | Choice, spell: Callable[[str], str] = str.strip) -> Field | Choice:
        def save(text: str) -> None:
            self._update(name, spell(text))
            self.session.tell(self.words("ui.told.saved"))

        save_on_commit(self.session, control, save, partial(self._stored, name))
        self.inputs[name] = control
        return control

    def _tick(self, name: str, key: str, is_on: Callable[[], bool], save: Callable[[bool], None]) -> QBoxLayout:
        """It goes back to what is stored if saving fails."""

        def switch(wanted: bool) -> None:
            try:
                save(wanted)
            finally:
                tick.setChecked(is_on())

        tick = self.ticks[name] = Tick(self.words(key))
        tick.clicked.connect(lambda wanted: self.session.do(partial(switch, wanted)))
        self._is_on[name] = is_on
        return down(tick, margins=(0, 5, 0, 0))

    def _profile_tick(self, name: str, key: str) -> QBoxLayout:
        return self._tick(name, key, lambda: getattr(self.desk.settings.profile, name), partial(self._update, name))

    def _report_tick(self, kind: ReportKind) -> QBoxLayout:
        is_scheduled, schedule = self.desk.reports.is_scheduled, self.desk.reports.schedule
        return self._tick(kind, f"ui.reports.{kind}", partial(is_scheduled, kind), partial(schedule, kind))

    def _tabs(self, name: str, labels: Mapping[str, str]) -> QBoxLayout:
        tabs = self.inputs[name] = Tabs(labels)
        tabs.chosen.connect(lambda value: self.session.do(partial(self._update, name, value)))
        return across(tabs, ...)

    def _list(self, name: str) -> QBoxLayout:
        field = self.adders[name] = Field(hint=self.words(f"ui.settings.add.{name}"))
        save_on_commit(self.session, field, lambda text: self._extend(name, text.strip()), lambda: "")
        self._lists[name] = Rows(gap=4)
        return down(self._lists[name], field, gap=6)

    def _item(self, name: str, item: str) -> QWidget:
        remove = partial(self.session.do, partial(self._remove, name, item))
        button = Button(self.words("ui.settings.remove", item=item), remove, "icon", picture="close")
        return framed(across((Line(item), 1), button, margins=(10, 1, 2, 1)), "well")

    def _extend(self, name: str, item: str) -> None:
        if item:
            self._update(name, list(dict.fromkeys([*getattr(self.desk.settings.profile, name), item])))

    def _remove(self, name: str, item: str) -> None:
        self._update(name, [other for other in getattr(self.desk.settings.profile, name) if other != item])

    def _watch(self, folders: list[Path]) -> None:
        self._extend("watched_folders", str(folders[0]))
