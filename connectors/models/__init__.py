"""The way to language models: OpenAI-compatible chat completions, and Anthropic's Messages."""

import logging
import threading
import traceback

from connectors.models.addresses import is_local, tidy
from connectors.models.failures import Failure
from connectors.models.keys import Keys
from salesdesk.records.errors import Problem
from salesdesk.records.models import LanguageModel, Prompt, Reply

_LOG = logging.getLogger(__name__)


class ModelServers:
    """Implements `Models`. Any number of threads may call it at once."""

    def __init__(self, workspace: str) -> None:
        """`workspace` keeps two workspaces' keys apart."""
        self._keys = Keys(workspace)
        self._stop = threading.Event()

    def register(self, model: LanguageModel, *, key: str | None, local_only: bool) -> tuple[LanguageModel, list[Reply]]:
        """Without `key` it uses the one that the model already has, if any."""
        from connectors.models.asking import Line
        from connectors.models.probing import Examination

        key = (key or "").strip()
        model = model.model_copy(update={"url": tidy(model.url, model.wire, keep_path=True)})
        try:
            if key:
                self._keys.check(key)
            line = Line(key or self._keys.get(model), local_only, self._stop)
            model = (examination := Examination(model, line)).run()
            if key:
                model = model.model_copy(update={"has_key": True, "secret_env": None})
                self._keys.set(model, key)
        except Failure as failure:
            note = failure.note(model.name)
            raise Problem.saying(note) from None
        return model, examination.replies

    def ask(self, model: LanguageModel, prompt: Prompt, *, local_only: bool) -> Reply:
        stop = self._stop
        try:
            from connectors.models.asking import Asking, Line

            return Asking(model, prompt, Line(self._keys.get(model), local_only, stop)).run()
        except Failure as failure:
            return Reply(problem=failure.note(model.name), passing=failure.is_passing)
        except Exception as error:
            # A bug of ours must lose no event. Its message is left out, since it may quote a key or a customer.
            _LOG.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
            return Reply(problem=Failure("bug", type(error).__name__).note(model.name))

    def is_local(self, model: LanguageModel) -> bool:
        return is_local(model)

    def forget(self, model: LanguageModel) -> None:
        self._keys.delete(model)

    def close(self) -> None:
        stop, self._stop = self._stop, threading.Event()
        stop.set()
