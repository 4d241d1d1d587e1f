"""Where a model's key is kept, and how it stays out of everything else."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

from connectors.models.addresses import origin
from connectors.models.failures import Failure
from connectors.secrets import InKeyring
from salesdesk.records.errors import SignInNeeded, WrongCall
from salesdesk.records.models import LanguageModel

_MASK = "[key]"
_SHORTEST = 8  # a shorter key, such as "x" or "ollama", is also an ordinary word in an answer


class Keys:
    """Raises `Failure`. The keyring is touched only for a model that has a key there."""

    def __init__(self, workspace: str) -> None:
        self._workspace = workspace

    def check(self, key: str) -> None:
        """Shows that a new key can be sent and kept, before any call is paid for."""
        _check_form(key)
        with _keyring_troubles():
            InKeyring(self._workspace).get()

    def get(self, model: LanguageModel) -> str:
        if model.secret_env:
            if not (key := os.environ.get(model.secret_env, "").strip()):
                raise Failure("variable_empty", model.secret_env)
            return _check_form(key)
        if not model.has_key:
            return ""
        with _keyring_troubles():
            server, _, key = (self._entry(model).get() or "").partition(" ")
        try:
            if key and server == origin(model.url):
                return key
        except WrongCall:
            raise Failure("bad_address") from None
        raise Failure("key_missing")

    def set(self, model: LanguageModel, key: str) -> None:
        # With its server, so that changing the address never hands one provider's key to another.
        with _keyring_troubles():
            self._entry(model).set(f"{origin(model.url)} {key}")

    def delete(self, model: LanguageModel) -> None:
        """Raises `SignInNeeded` if the keyring is locked."""
        if model.has_key:
            self._entry(model).delete()

    def _entry(self, model: LanguageModel) -> InKeyring:
        return InKeyring(f"{self._workspace}/models/{model.name}")


class Mask:
    """Takes the key out of whatever is kept or shown, and half characters too, which could not be stored."""

    def __init__(self, key: str) -> None:
        self._key = key
        escaped = json.dumps(key)[1:-1]
        self._forms = sorted({key, escaped, escaped.replace("/", "\\/"), quote(key, safe="")}, key=len, reverse=True)

    def text(self, text: str) -> str:
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        for form in self._forms if len(self._key) >= _SHORTEST else ():
            text = text.replace(form, _MASK)
        return text

    def error(self, text: str) -> str:
        """In a server's complaint even a short key is taken out."""
        text = self.text(text)
        return re.sub(rf"(?<!\w){re.escape(self._key)}(?!\w)", _MASK, text) if self._key else text

    def value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.text(name): self.value(each) for name, each in value.items()}
        if isinstance(value, list):
            return [self.value(each) for each in value]
        return self.text(value) if isinstance(value, str) else value


def _check_form(key: str) -> str:
    if not re.fullmatch(r"[!-~]+", key):
        raise Failure("key_malformed")
    return key


@contextmanager
def _keyring_troubles() -> Iterator[None]:
    try:
        yield
    except SignInNeeded as problem:
        raise Failure("no_keyring" if problem.note.key == "accounts.no_keyring" else "keyring_locked") from None
