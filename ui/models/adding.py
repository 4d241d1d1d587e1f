"""Adding a model, which is kept only once a real call to it has worked."""

import asyncio
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QBoxLayout, QLineEdit
from shiboken6 import isValid

from salesdesk.desk.models import LONGEST_PATIENCE
from salesdesk.records.errors import WrongCall
from salesdesk.records.models import LanguageModel
from salesdesk.words import Words
from ui.kit.busy import Busy
from ui.kit.buttons import Button
from ui.kit.dialog import Dialog
from ui.kit.form import Form, as_typed
from ui.kit.inputs import Choice, Field
from ui.kit.layout import across, down, framed
from ui.kit.text import Label, Text
from ui.models.exam import examine, stop_exam
from ui.session import Session


class _Provider(NamedTuple):
    name: str
    url: str = ""
    example: str = ""  # where only the person knows the address
    needs_key: bool = True


_PROVIDERS = {
    "openai": _Provider("OpenAI", "https://api.openai.com/v1"),
    "anthropic": _Provider("Anthropic", "https://api.anthropic.com/v1"),
    "azure": _Provider("Azure OpenAI", example="https://NAME.openai.azure.com"),
    "gemini": _Provider("Gemini", "https://generativelanguage.googleapis.com/v1beta/openai"),
    "openrouter": _Provider("OpenRouter", "https://openrouter.ai/api/v1"),
    "ollama": _Provider("Ollama", "http://localhost:11434/v1", needs_key=False),
    "other": _Provider("", example="https://llm.example.com/v1", needs_key=False),
}
LABEL_WIDTH = 130


async def add_model(session: Session, again: LanguageModel | None = None) -> None:
    AddDialog(session, again, has_keyring=await session.desk.accounts.has_keyring())


def ask_prices(form: Form, words: Words, model: LanguageModel | None) -> dict[str, Field]:
    fields: dict[str, Field] = {}
    line = across(gap=8)
    for name in ("input_price", "output_price"):
        label = words(f"ui.models.field.{name}")
        fields[name] = Field(as_typed(getattr(model, name, None)), name=label)
        fields[name].setFixedWidth(90)
        line.addLayout(across(Label(label, "muted"), fields[name], 8))
    line.addStretch()
    form.add(words("ui.models.field.prices"), line, words("ui.models.advice.prices"))
    return fields


class AddDialog(Dialog):
    """With `again`, it renews that model's address or key. Stopping or closing it keeps nothing."""

    def __init__(self, session: Session, again: LanguageModel | None, *, has_keyring: bool) -> None:
        words = session.words
        super().__init__(session, words("ui.models.again", model=again.name) if again else words("ui.models.add"))
        self._again = again
        self._attempt: asyncio.Task[object] | None = None
        self._secret = "key" if has_keyring and not (again and again.secret_env) else "secret_env"
        self.provider = Choice({key: each.name or words("ui.models.other") for key, each in _PROVIDERS.items()})
        self.fields = {name: Field() for name in ("url", "model", "name", self._secret)}
        self._goes, self._replaces = Text(look="quote"), Text(look="warning")
        self._inputs = framed(self._lay_out())
        self._busy_line = Busy(Button(words("ui.accounts.stop"), self._stop, "link"))
        self._fill(again)
        self.provider.committed.connect(self._choose)
        self.fields["url"].textChanged.connect(self._advise)
        self.fields["name"].textChanged.connect(self._advise)
        self.fields["model"].textChanged.connect(self._suggest_name)
        self.primary = Button(words("ui.models.test"), partial(session.do, self._try, failed=self.refuse), "primary")
        self.present(self._inputs, self._busy_line, ..., width=640)
        (self.fields[self._secret] if again else self.provider).setFocus()

    def reject(self) -> None:
        self._stop()
        super().reject()

    def _lay_out(self) -> QBoxLayout:
        words, form = self.words, Form(LABEL_WIDTH)
        form.add(words("ui.models.field.provider"), self.provider)
        for name, field in self.fields.items():
            advice = words("ui.models.advice.secret_env") if name == "secret_env" else ""
            form.add(words(f"ui.models.field.{name}"), field, advice)
        if self._secret == "key":
            self.fields["key"].setEchoMode(QLineEdit.EchoMode.Password)
        self.fields["name"].setPlaceholderText(words("ui.models.hint.name"))
        self.fields |= ask_prices(form, words, self._again)
        notice = down(self._goes, Text(words("ui.models.then_exam"), "small"), gap=4, margins=(14, 10, 14, 10))
        return down(form, self._replaces, framed(notice, "well"), gap=12)

    def _fill(self, model: LanguageModel | None) -> None:
        if model:
            self.provider.show_value(next((key for key, each in _PROVIDERS.items() if each.url == model.url), "other"))
        self._choose(self.provider.value)
        if model:
            for name in self.fields.keys() & {"url", "model", "name", "secret_env"}:
                self.fields[name].setText(getattr(model, name) or "")
            self.fields["name"].setEnabled(False)
        self._advise()

    def _choose(self, key: str) -> None:
        provider, words = _PROVIDERS[key], self.words
        self.fields["url"].setText(provider.url)
        self.fields["url"].setPlaceholderText(provider.example)
        self.fields["model"].setPlaceholderText(
            words(f"ui.models.hint.{key if key in ('azure', 'ollama') else 'model'}")
        )
        self.fields[self._secret].clear()  # or one provider would be sent another's key
        kept = words("ui.models.hint.key") if self._secret == "key" else ""
        self.fields[self._secret].setPlaceholderText(kept if provider.needs_key else words("ui.models.hint.no_key"))
        self.error.say("")

    def _suggest_name(self, model: str) -> None:
        name = self.fields["name"]
        if not self._again and not (name.isModified() and name.value):
            name.setText("-".join(model.rpartition("/")[2].split())[:40])

    def _advise(self) -> None:
        url, name = self.fields["url"].value.strip(), self.fields["name"].value.strip()
        self._goes.say(self.words("ui.models.goes_to" if url else "ui.models.goes", url=url))
        is_taken = not self._again and any(card.model.name == name for card in self.desk.models.all())
        self._replaces.say(self.words("ui.models.replaces", model=name) if is_taken else "")
        self.fit()

    def _typed(self) -> dict[str, str]:
        typed = {name: field.value.strip() for name, field in self.fields.items()}
        for name in ("url", "model", "name", *([self._secret] if _PROVIDERS[self.provider.value].needs_key else [])):
            if not typed[name]:
                self.fields[name].setFocus()
                raise WrongCall("ui.accounts.required", name=self.fields[name].accessibleName())
        return typed

    async def _try(self) -> None:
        if self._attempt:
            return
        assert self.primary
        session, typed = self.session, self._typed()
        settings = {name: typed[name] for name in ("input_price", "output_price")}
        if self._again:
            patience = min(self._again.patience, LONGEST_PATIENCE)  # this dialog has no field to correct it in
            settings |= {"effort": self._again.effort or "", "patience": str(patience)}
        self._attempt, focus = asyncio.current_task(), self.focusWidget()
        self.error.say("")
        stop_exam(session, typed["name"])  # its verdict would be on the model that this one replaces
        try:
            with self._busy_line.doing(self.words("ui.models.testing"), self._inputs, self.primary):
                self.fit()
                card = await self.desk.models.add(
                    typed["name"],
                    url=typed["url"],
                    model=typed["model"],
                    key=typed.get("key"),
                    secret_env=typed.get("secret_env"),
                    settings=settings,
                )
        finally:
            self._attempt = None
            if isValid(self):
                (focus or self.provider).setFocus()
                self.fit()
        if isValid(self):
            self.accept()
        session.go("settings", f"models/{card.model.name}")
        session.do(partial(examine, session, card.model.name))

    def _stop(self) -> None:
        if self._attempt:
            self._attempt.cancel()
