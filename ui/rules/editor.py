"""Editing one rule, with its sentence and what it would have done shown before it is approved."""

from collections.abc import Callable, Iterable, Mapping
from typing import get_args

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QGridLayout, QLayout, QWidget

from salesdesk.desk.rules import Preview
from salesdesk.desk.values import parse
from salesdesk.records.changes import Channel, Speaker
from salesdesk.records.crm import Stage
from salesdesk.records.errors import Problem
from salesdesk.records.rules import CORRECTION_WINDOW, HIGHEST, Mode, Rule
from salesdesk.words import Words
from ui.errors import explain, field_label
from ui.kit.buttons import Tabs, Tick
from ui.kit.dialog import Dialog
from ui.kit.form import Form, as_typed
from ui.kit.inputs import Choice, Field, Number
from ui.kit.layout import across, down, framed, scrolling
from ui.kit.rows import Entry, Rows
from ui.kit.text import Label, Line, Text
from ui.session import Session

_TYPING_MILLISECONDS = 120
_EXAMPLES = 8

Control = tuple[QWidget | QLayout, Callable[[], object]]  # and how to read it


def mode_tabs(mode: str, words: Words) -> Tabs:
    return Tabs({name: words(f"mode.{name}") for name in get_args(Mode)}, mode)


class RuleEditor(Dialog):
    def __init__(self, session: Session, rule: Rule) -> None:
        words = session.words
        super().__init__(session, words("ui.rules.editor", kind=words(f"field.{rule.kind}")))
        self._rule = rule
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MILLISECONDS)
        self._typing.timeout.connect(self._preview)
        self.mode = mode_tabs(rule.mode, words)
        self.mode.chosen.connect(self._changed)
        self._readers: dict[str, Callable[[], object]] = {"mode": lambda: self.mode.value}
        form = Form(170)
        form.add(words("ui.field.mode"), across(self.mode, ...))
        for condition in self.desk.rules.conditions(rule.kind):
            control, self._readers[condition] = self._control(condition)
            form.add(field_label(condition, words), control)
        self.sentence, self.summary, self._examples = Text(look="strong"), Text(look="muted"), Rows(gap=6)
        self._rest = Label(look="small")
        self.primary = self.submits(words("ui.rules.approve"), self._approve)
        outcome = down(
            self.sentence,
            framed(look="rule"),
            self.summary,
            self._examples,
            self._rest,
            ...,
            gap=10,
            margins=(16, 14, 16, 14),
        )
        panel = framed(down(scrolling(outcome)), "well", width=330)
        conditions = scrolling(down(form, ..., margins=(0, 0, 8, 0)))
        self.present((across((conditions, 1), panel, gap=16), 1), width=940, height=630)
        self._preview()

    def _control(self, condition: str) -> Control:
        words, value = self.words, getattr(self._rule, condition)
        match condition:
            case "max_percent" | "max_days":
                number = Number(value or 0, 0, HIGHEST[condition], nought=words("ui.rules.no_limit"))
                number.valueChanged.connect(self._changed)
                return number, lambda: number.value() or None
            case "withdraw_after":
                number = Number(value, 1, CORRECTION_WINDOW)
                number.valueChanged.connect(self._changed)
                number.setAccessibleName(field_label(condition, words))
                return across(
                    number, (Text(words("ui.rules.of_window", window=CORRECTION_WINDOW), "small"), 1)
                ), number.value
            case "within_quarter" | "allow_steps_back":
                tick = Tick(words(f"ui.rules.{condition}"), value)
                tick.toggled.connect(self._changed)
                return down(tick, margins=(0, 5, 0, 5)), tick.isChecked
            case "max_money":
                return self._money()
            case "except_channels":
                return self._ticks({name: words(f"ui.rules.channel.{name}") for name in get_args(Channel)}, value)
            case "except_speakers":
                return self._ticks({name: words(f"ui.rules.speaker.{name}") for name in get_args(Speaker)}, value)
            case "except_stages":
                return self._ticks({s.value: words(f"stage.{s}") for s in Stage if not s.closed or s in value}, value)
            case "except_customers":
                names = Field(as_typed(value), hint=words("ui.hint.nicknames"))
                names.textChanged.connect(self._changed)
                # A name may hold a comma itself, so an untouched list is not split again.
                return names, lambda: value if names.text() == as_typed(value) else parse("nicknames", names.text())
        choice = Choice({name: words(f"ui.rules.otherwise.{name}") for name in ("ask", "leave")}, value)
        choice.committed.connect(self._changed)
        return choice, lambda: choice.value

    def _money(self) -> Control:
        used = {
            self.desk.settings.profile.currency,
            *self._rule.max_money,
            *(d.currency for d in self.desk.deals.all()),
        }
        limits, hint = self._rule.max_money, self.words("ui.rules.no_limit")
        fields = {code: Field(as_typed(limits.get(code)), hint=hint, name=code) for code in sorted(used)}
        for field in fields.values():
            field.setFixedWidth(130)
            field.textChanged.connect(self._changed)
        lines = down(*(across(field, Label(code, "small"), ...) for code, field in fields.items()))
        return lines, lambda: {
            code: limit for code, field in fields.items() if (limit := parse("amount", field.text()))
        }

    def _ticks(self, labels: Mapping[str, str], chosen: Iterable[str]) -> Control:
        ticks, grid = {name: Tick(text, name in chosen) for name, text in labels.items()}, QGridLayout()
        grid.setContentsMargins(0, 5, 0, 5)
        grid.setSpacing(4)
        for index, tick in enumerate(ticks.values()):
            tick.toggled.connect(self._changed)
            grid.addWidget(tick, *divmod(index, 2))
        return grid, lambda: [name for name, tick in ticks.items() if tick.isChecked()]

    def _changed(self) -> None:
        self._typing.start()

    def _draft(self) -> Rule:
        return self.desk.rules.draft(self._rule.kind, {name: read() for name, read in self._readers.items()})

    def _preview(self) -> None:
        assert self.primary
        try:
            rule = self._draft()
        except Problem as refusal:
            self.error.say(explain(refusal, self.words))
            self.primary.setEnabled(False)
            return
        preview = self.desk.rules.preview(rule)
        self.error.say("")
        self.primary.setEnabled(True)
        self.sentence.say(self.desk.rules.sentence(rule))
        self.summary.say(preview.summary)
        self._show_examples(preview)

    def _show_examples(self, preview: Preview) -> None:
        def entry(text: str, deal: str, mode: str) -> Entry:
            def build() -> QWidget:
                pill = Label(self.words(f"mode.{mode}"), "pill-accent" if mode == "auto" else "pill")
                return framed(across((down(Line(text, "quote"), Line(deal, "small"), gap=0), 1), pill))

            return Entry((text, deal), mode, build)

        shown = {"ask": preview.asked[:_EXAMPLES], "auto": preview.written[:_EXAMPLES]}
        entries = (entry(card.headline, card.deal_name, mode) for mode, cards in shown.items() for card in cards)
        self._examples.show_entries({entry.key: entry for entry in entries}.values())
        rest = len(preview.asked) + len(preview.written) - sum(map(len, shown.values()))
        self._rest.say(self.words("ui.today.and_others", count=rest) if rest else "")

    def _approve(self) -> None:
        self.desk.rules.approve([self._draft()])
        self.session.tell(self.words("ui.told.approved"))
