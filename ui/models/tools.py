"""Settings' section on what a model may do for a request: its tools, the limits of one job, and its skills."""

from functools import partial
from typing import get_args

from PySide6.QtWidgets import QLayout, QWidget

from salesdesk.desk.tools import ToolCard
from salesdesk.records.errors import WrongCall
from salesdesk.records.tools import Budget, Permission
from salesdesk.tokens import fold
from ui.documents.places import open_outside
from ui.errors import word_note
from ui.kit.buttons import Button, Tabs
from ui.kit.dialog import Dialog
from ui.kit.form import Form
from ui.kit.inputs import Field
from ui.kit.layout import across, down, framed, scrolling
from ui.kit.page import section
from ui.kit.text import Label, Line, Text
from ui.session import Session

_EFFECTS = ("propose", "arrange", "read")


class ToolsSection(QWidget):
    """The tools and skills are loaded only when their dialog opens, since that is slow."""

    def __init__(self, session: Session, label_width: int) -> None:
        super().__init__()
        self._session, words = session, session.words
        self._limits, form = Text(look="quote"), Form(label_width)
        for name, text, show in (
            ("permissions", Text(words("ui.tools.permissions.about"), "quote"), PermissionsDialog),
            ("limits", self._limits, LimitsDialog),
            ("skills", Text(words("ui.tools.skills.about"), "quote"), show_skills),
        ):
            button = Button(words(f"ui.tools.{name}.open"), partial(session.do, partial(show, session)))
            line = across((down(text, ..., margins=(0, 5, 0, 0)), 1), down(button, ...), gap=16)
            form.add(words(f"ui.tools.{name}.label"), line)
        panel = framed(down(form, margins=(18, 16, 18, 16)), "panel")
        self.setLayout(down(section(words("ui.tools.section"), inset=0), panel, gap=4))

    def refresh(self) -> None:
        self._limits.say(self._session.words("agent.budget", **self._session.desk.tools.budget.model_dump(mode="json")))


class PermissionsDialog(Dialog):
    def __init__(self, session: Session) -> None:
        super().__init__(session, session.words("ui.tools.permissions.title"))
        words, self._cards = self.words, self.desk.tools.all()
        labels = {each: words(f"ui.tools.permission.{each}") for each in get_args(Permission)}
        self.permissions = {card.name: Tabs(labels, card.permission) for card in self._cards}
        groups = scrolling(down(*map(self._group, _EFFECTS), ..., gap=20, margins=(0, 0, 10, 0)))
        self.primary = self.submits(words("ui.save"), self._save)
        self.present(Text(words("ui.tools.permissions.advice"), "muted"), (groups, 1), width=680, height=680)

    def _group(self, effect: str) -> QLayout:
        key = f"ui.tools.effect.{effect}"
        heading = down(Label(self.words(key), "section"), Text(self.words(f"{key}_text"), "small"), gap=2)
        return down(heading, *(self._line(card) for card in self._cards if card.effect == effect), gap=4)

    def _line(self, card: ToolCard) -> QLayout:
        """With the tool's own name, by which questions and traces speak of it."""
        does, tabs = self.words(f"ui.tools.does.{card.name}"), self.permissions[card.name]
        tabs.setAccessibleName(does)
        return across(Line(does), Label(card.name, "small"), ..., tabs)

    def _save(self) -> None:
        chosen = {card: self.permissions[card.name].value for card in self._cards}
        self.desk.tools.set({card.name: value for card, value in chosen.items() if value != card.permission})
        self.session.tell(self.words("ui.told.saved"))


class LimitsDialog(Dialog):
    def __init__(self, session: Session) -> None:
        super().__init__(session, session.words("ui.tools.limits.title"))
        words, form = self.words, Form(150)
        self.fields = {name: Field(str(n)) for name, n in self.desk.tools.budget.model_dump(mode="json").items()}
        ranges = Budget.model_json_schema()["properties"]
        for name, field in self.fields.items():
            least, most = ranges[name].get("minimum"), ranges[name].get("maximum")
            advice = words(f"ui.tools.advice.{name}", least=least, most=most)
            field.setFixedWidth(110)
            field.setAccessibleName(label := words(f"ui.tools.field.{name}"))
            form.add(label, across(field, ...), advice)
        self.primary = self.submits(words("ui.save"), self._save)
        self.present(Text(words("ui.tools.limits.advice"), "muted"), form, width=620)
        self.fields["steps"].setFocus()

    def _save(self) -> None:
        try:
            self.desk.tools.set({name: fold(field.value) for name, field in self.fields.items()})
        except WrongCall as refusal:
            field = self.fields[str(refusal.note.values["name"])]
            field.setFocus()
            raise WrongCall("ui.tools.limits.refused", name=field.accessibleName(), value=field.value) from None
        self.session.tell(self.words("ui.told.saved"))


def show_skills(session: Session) -> None:
    words, (skills, skipped) = session.words, session.desk.tools.skills()
    lines: list[QWidget | QLayout] = [
        Text(words("skills.skipped", name=name, why=word_note(why, words)), "warning") for name, why in skipped.items()
    ]
    for skill in skills.values():
        if skill.is_own:
            show = partial(session.do, partial(open_outside, str(skill.folder)))
            button = Button(words("ui.tools.skills.show"), show, "link")
            button.setAccessibleDescription(skill.name)
            head = across(Line(skill.name, "strong"), Label(words("ui.tools.skills.own"), "pill-accent"), ..., button)
            lines.append(down(head, Text(skill.description, "quote"), gap=0))
        else:  # its own description is written for a model, and in English
            about = Text(words(f"ui.tools.shipped.{skill.name}"), "quote")
            lines.append(down(Line(skill.name, "strong"), about, gap=2))
    advice = Text(words("ui.tools.skills.advice", folder=session.desk.home / "skills"), "small")
    listing = scrolling(down(*lines, ..., gap=14, margins=(0, 0, 10, 0)))
    Dialog(session, words("ui.tools.skills.label")).present((listing, 1), advice, width=680, height=540)
