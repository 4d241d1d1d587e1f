"""Connecting an account, and signing in to one again."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from functools import partial

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from salesdesk.desk.accounts import CONSENT_NEEDED, WITH_CONSENT, AccountCard
from salesdesk.records.errors import Problem
from ui.accounts.forms import Asking, ServiceForm, SignInForm
from ui.accounts.request import RequestDialog
from ui.kit.busy import Busy
from ui.kit.buttons import Button, Tabs
from ui.kit.dialog import Dialog
from ui.kit.layout import across, down
from ui.session import Session

_SERVICES = ("google", "microsoft", "imap", "caldav", "slack")
_WIDTH = 620


async def connect_account(session: Session) -> None:
    words, form = session.words, partial(ServiceForm, has_keyring=await session.desk.accounts.has_keyring())
    names = {service: words(f"accounts.service.{service}") for service in _SERVICES}
    ConnectDialog(
        session, words("ui.accounts.title"), names, form, then=partial(_tell, session, "ui.accounts.connected")
    )


def _tell(session: Session, news: str, card: AccountCard) -> None:
    session.tell(session.words(news, account=card.title))


class _SigningIn(Dialog):
    """Stopping or closing it keeps nothing. A failure shows in place, with what was typed."""

    form: Asking

    def __init__(self, session: Session, title: str, *, then: Callable[[AccountCard], object]) -> None:
        super().__init__(session, title)
        words = self.words
        self._then = then
        self._attempt: asyncio.Task[object] | None = None
        self._address = ""
        self._inputs = QWidget()
        self._copy = Button(words("ui.accounts.copy_address"), self._copy_address, "link")
        self._busy_line = Busy(self._copy, Button(words("ui.accounts.stop"), self._stop, "link"))
        self._request = Button(words("ui.command.request"), partial(session.do, self._show_request, failed=self.refuse))

    def reject(self) -> None:
        self._stop()
        super().reject()

    def _open(self, button: str, sign_in: Callable[[], Callable[..., Awaitable[AccountCard]]]) -> None:
        """`sign_in` reads the form, and gives the desk's call that lacks only `open_browser`."""
        work = partial(self._try, sign_in)
        self.primary = Button(self.words(button), partial(self.session.do, work, failed=self.refuse), "primary")
        self.present(self._inputs, self._busy_line, 4, ..., extras=[self._request], width=_WIDTH)

    def _show_form(self) -> None:
        self._request.setVisible(self.form.service in WITH_CONSENT)
        self.form.setFocus()
        self.fit()

    async def _try(self, prepare: Callable[[], Callable[..., Awaitable[AccountCard]]]) -> None:
        if self._attempt:
            return
        assert self.primary
        sign_in, loop = prepare(), asyncio.get_running_loop()
        attempt = self._attempt = asyncio.current_task()
        self.error.say("")
        self._copy.hide()
        try:
            with self._busy_line.doing(self.words("ui.accounts.testing"), self._inputs, self.primary):
                self.fit()
                card = await sign_in(open_browser=lambda url: loop.call_soon_threadsafe(self._browse, attempt, url))
        except Problem as problem:
            if isValid(self):
                self._help_with(problem)
            raise
        finally:
            self._attempt = None
            if isValid(self):
                self._show_form()
        if isValid(self):
            self.accept()
        self._then(card)

    def _help_with(self, problem: Problem) -> None:
        if problem.note.key == CONSENT_NEEDED:
            self._show_request()
        elif problem.note.key == "google.scope_refused" and isinstance(self.form, ServiceForm):
            self.form.offer_compose()

    def _browse(self, attempt: object, address: str) -> None:
        if attempt is self._attempt and isValid(self):
            self._address = address
            opened = QDesktopServices.openUrl(QUrl.fromEncoded(address.encode()))
            self._copy.show()
            self._say("ui.accounts.in_browser" if opened else "ui.accounts.no_browser")

    def _say(self, key: str) -> None:
        self._busy_line.say(self.words(key))
        self.fit()

    def _stop(self) -> None:
        if self._attempt:
            self._attempt.cancel()

    def _copy_address(self) -> None:
        QGuiApplication.clipboard().setText(self._address)
        self._say("ui.accounts.address_copied")

    def _show_request(self) -> None:
        RequestDialog(self.session, self.form.service, self.form.options())


class ConnectDialog(_SigningIn):
    """A tab for each of the services in `names`."""

    def __init__(
        self,
        session: Session,
        title: str,
        names: Mapping[str, str],
        form: Callable[[Dialog, str], Asking],
        *,
        then: Callable[[AccountCard], object],
    ) -> None:
        super().__init__(session, title, then=then)
        self._forms = {service: form(self, service) for service in names}
        tabs = Tabs(names)
        tabs.chosen.connect(self._choose)
        self._inputs.setLayout(down(across(tabs, ...), *self._forms.values(), gap=14))
        self._choose(tabs.value)
        connect = self.desk.accounts.connect
        self._open("ui.accounts.connect", lambda: partial(connect, self.form.service, **self.form.arguments()))
        self._show_form()

    def _choose(self, service: str) -> None:
        self.form = self._forms[service]
        for form in self._forms.values():
            form.setVisible(form is self.form)
        self.error.say("")
        if self.primary:
            self._show_form()


class SignInDialog(_SigningIn):
    def __init__(self, session: Session, id_: str) -> None:
        card = session.desk.accounts.get(id_)
        title = session.words("ui.accounts.again.title", account=card.title)
        super().__init__(session, title, then=partial(_tell, session, "connect.signed_in"))
        self.form = SignInForm(self, card.account)
        self._inputs.setLayout(down(self.form))
        self._open("ui.accounts.sign_in", lambda: partial(self.desk.accounts.sign_in, id_, **self.form.arguments()))
        self._show_form()
