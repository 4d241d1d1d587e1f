"""What each service needs to be told, and no more."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from salesdesk.desk.accounts import EXAMPLES, FIRST_IMPORT_DAYS, IN_BROWSER, google_client_in
from salesdesk.records.accounts import CHATS, Account
from salesdesk.records.errors import WrongCall
from ui.kit.buttons import Button, Tick
from ui.kit.dialog import Dialog, choose_paths
from ui.kit.form import Form
from ui.kit.inputs import Choice, Field
from ui.kit.layout import across, down
from ui.kit.text import Text

_OPTIONS = ("client_id", "client_secret", "tenant", "port", "apps")
_DAYS = (30, FIRST_IMPORT_DAYS, 180, 365)
_LABEL_WIDTH = 150


def secret_name(service: str, options: Mapping[str, str]) -> str:
    """What the service calls its password."""
    if service in CHATS:
        return "token"
    return "service_key" if service == "hubspot" else "tokens" if options.get("tokens") == "yes" else "password"


class Asking(QWidget):
    def __init__(self, dialog: Dialog, service: str) -> None:
        super().__init__()
        self.service = service
        self.fields: dict[str, Field] = {}
        self._words = dialog.words
        self._form = Form(_LABEL_WIDTH)

    def options(self) -> dict[str, str]:
        return {name: text for name in _OPTIONS if name in self.fields and (text := self.fields[name].value.strip())}

    def password(self) -> str | None:
        return self.fields["password"].value if "password" in self.fields else None

    def arguments(self) -> dict[str, Any]:
        """For the desk's call. Raises `WrongCall` if one is missing."""
        named = {name: field.value for name, field in self.fields.items() if name in ("url", "user", "secret_env")}
        return {**named, "password": self.password(), "options": self.options()}

    def check(self, *required: str) -> None:
        """Raises for the first of these that is shown and empty, and puts the cursor there."""
        for name, field in self.fields.items():
            if name in required and not (field.value if name == "password" else field.value.strip()):
                field.setFocus()
                raise WrongCall("ui.accounts.required", name=field.accessibleName())

    def _ask(self, name: str, value: str = "", *, label: str = "", hint: str = "", advice: str = "") -> Text:
        field = self.fields[name] = Field(value, hint=hint)
        if name in ("password", "client_secret"):
            field.setEchoMode(QLineEdit.EchoMode.Password)
        if not self.focusProxy():
            self.setFocusProxy(field)
        text = self._words(f"ui.accounts.field.{label or name}")
        return self._form.add(text, field, self._words(advice) if advice else "")


class ServiceForm(Asking):
    """For a new account. With no keyring, a variable's name is asked for in place of the secret."""

    def __init__(self, dialog: Dialog, service: str, *, has_keyring: bool) -> None:
        super().__init__(dialog, service)
        words, form = self._words, self._form
        self._transcripts = Tick(words("ui.accounts.transcripts"))
        self._compose = Tick(words("ui.accounts.compose"))
        self._days = Choice({str(n): words("ui.accounts.days", count=n) for n in _DAYS}, str(FIRST_IMPORT_DAYS))
        self._days.setFixedWidth(170)
        if service == "google":
            text, take = words("ui.accounts.client_file"), partial(self._take_file, dialog)
            choose = partial(choose_paths, dialog.session, text, take, types="JSON (*.json)")
            form.add(words("ui.accounts.field.client_file"), across(Button(text, choose), ...))
        if service in IN_BROWSER:
            self._ask("client_id")
        elif service not in CHATS:
            self._ask("url", hint=EXAMPLES[service])
            self._ask("user", dialog.desk.settings.profile.emails[0])
        if service == "microsoft":
            self._ask("tenant", advice="ui.accounts.advice.tenant")
        if not has_keyring:
            holds = service if service in IN_BROWSER else secret_name(service, {})
            self._ask("secret_env", advice=f"ui.accounts.variable.{holds}")
        elif service == "google":
            self._ask("client_secret")
        elif service in CHATS:
            self._ask("password", label="token", hint="xoxp-…", advice="ui.accounts.advice.kept")
        elif service not in IN_BROWSER:
            self._ask("password", advice="ui.accounts.advice.password")
        form.add(words("ui.accounts.field.days"), self._days)
        if service in IN_BROWSER:
            ticks = down(self._transcripts, self._compose, margins=(0, 5, 0, 0))
            form.add(words("ui.accounts.field.transcripts"), ticks)
        self._compose.hide()
        self.setLayout(down(Text(words(f"ui.accounts.about.{service}"), "muted"), form, gap=14))

    def options(self) -> dict[str, str]:
        transcripts = {"transcripts": "yes"} if self._transcripts.isChecked() else {}
        return super().options() | transcripts | ({"drafts_scope": "compose"} if self._compose.isChecked() else {})

    def arguments(self) -> dict[str, Any]:
        self.check("url", "password", "secret_env", "client_id", "client_secret")
        return super().arguments() | {"days": int(self._days.value)}

    def offer_compose(self) -> None:
        self._compose.show()

    def _take_file(self, dialog: Dialog, files: list[Path]) -> None:
        def take() -> None:
            client = google_client_in(files[0])
            for name in client.keys() & self.fields.keys():
                self.fields[name].setText(client[name])
            dialog.error.say("")

        dialog.session.do(take, failed=dialog.refuse)


class SignInForm(Asking):
    """For an account that is there already."""

    def __init__(self, dialog: Dialog, account: Account) -> None:
        super().__init__(dialog, account.service)
        self._stored: Mapping[str, str] = account.options
        if account.secret_env:
            about = self._words("ui.accounts.again.variable", variable=account.secret_env)
        elif account.service in IN_BROWSER:
            about = self._words("ui.accounts.again.browser", user=account.user)
            if account.service == "google":
                self._ask("client_secret", advice="ui.accounts.advice.client_secret")
        else:
            secret = secret_name(account.service, account.options)
            about = self._words(f"ui.accounts.again.{secret}", user=account.user, url=account.url)
            self._ask(
                "password",
                label=secret,
                advice=f"ui.accounts.advice.{'kept' if account.has_crm or account.has_chat else 'password'}",
            )
        self.setLayout(down(Text(about, "muted"), self._form, gap=14))

    def options(self) -> dict[str, str]:
        return {**self._stored, **super().options()}

    def arguments(self) -> dict[str, Any]:
        self.check("password")
        return super().arguments()
