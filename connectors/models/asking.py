"""One prompt, from its first request to its reply, with as many exchanges as are worth making."""

import random
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from connectors.models import chat_completions, failures, messages, ollama, quirks
from connectors.models.addresses import FORWARDED, endpoint, is_local, likely_wires
from connectors.models.answers import Answer, Body, Json, compact
from connectors.models.failures import Failure
from connectors.models.keys import Mask
from connectors.models.orders import THINKING_ROOM, make_order
from connectors.models.outcomes import goes_in_circles, is_cut_off, usable
from connectors.models.transport import Transfer
from salesdesk.records.errors import WrongCall
from salesdesk.records.models import Exchange, LanguageModel, Prompt, Reply, estimate_tokens

_TRIES = 3
_FIRST_PAUSE = 0.5  # seconds; doubled each time
_LONGEST_PAUSE = 10  # a longer wait is left to the caller
_REMEDIES = 6
_LONGEST_RAW = 200_000  # characters


@dataclass(frozen=True, repr=False)
class Line:
    """What every request of one call shares."""

    key: str
    local_only: bool
    stop: threading.Event


class Asking:
    def __init__(
        self,
        model: LanguageModel,
        prompt: Prompt,
        line: Line,
        *,
        enough: Callable[[Answer], bool] = lambda answer: False,
    ) -> None:
        """Once `enough` is true of what has come, it hangs up, and the reply counts as cut off."""
        try:
            wire = model.wire or likely_wires(model.url)[0]
            self._url = endpoint(model.url, wire)
        except WrongCall:
            raise Failure("bad_address") from None
        self._adapter = messages if wire == "anthropic" else chat_completions
        self._model, self._prompt, self._line, self._enough = model, prompt, line, enough
        self._mask = Mask(line.key)
        self._deadline = time.monotonic() + model.patience
        self._exchanges: list[Exchange] = []
        self._paid: list[Answer] = []
        self.quirks = set(model.abilities.quirks)  # with those learnt on the way
        self.answer = Answer()  # the latest
        self.failure: Failure | None = None

    def run(self) -> Reply:
        try:
            self._check_allowed()
            self._get_whole_answer()
            reply = usable(self.answer, self._prompt, self._mask)
        except Failure as failure:
            self.failure, failure.reason = failure, self._mask.error(failure.reason)
            reply = Reply(problem=failure.note(self._model.name), passing=failure.is_passing, wait=failure.wait)
        costs = [answer.cost for answer in self._paid if answer.cost is not None]
        spent = {
            "input_tokens": sum(answer.input_tokens for answer in self._paid),
            "output_tokens": sum(answer.output_tokens for answer in self._paid),
            "cost": sum(costs, Decimal(0)) if costs else None,
            "counted": all(answer.is_counted for answer in self._paid),
            "exchanges": tuple(self._exchanges),
        }
        return reply.model_copy(update=spent)

    def _check_allowed(self) -> None:
        if self._line.local_only and not is_local(self._model):
            raise Failure("not_local")
        if self._prompt.tools and not self._model.abilities.tools:
            raise Failure("no_tools")

    def _check_still_local(self) -> None:
        """A name can be given to a cloud model at any time after registering."""
        if self._line.local_only and quirks.OLLAMA in self.quirks:
            found = ollama.whereabouts(self._model, deadline=self._deadline, stop=self._line.stop)
            if FORWARDED in found or not found:
                raise Failure("not_local")

    def _get_whole_answer(self) -> None:
        tries, remedies, more = 1, 0, 0
        while True:
            order = make_order(self._url, self._model, self._prompt, self.quirks, more=more)
            request = self._adapter.request(order)
            try:
                self._check_still_local()
                self._exchange(request)
            except Failure as failure:
                remedy = quirks.remedy(failure.detail, request, self.quirks) if failure.cause == "rejected" else None
                if remedy and (remedies := remedies + 1) <= _REMEDIES:
                    self.quirks.add(remedy)
                    continue
                if "output limit was reached" not in failure.detail:  # OpenAI, when thinking has taken all the room
                    self._pause_or_give_up(failure, tries)
                    tries += 1
                    continue
                self.answer.stop, self.answer.thought = "length", True
            if not is_cut_off(self.answer, order.room):
                return
            if more or quirks.within_ceiling(order.room + 1, self.quirks) == order.room:
                raise Failure("cut_off")
            more = order.room + (THINKING_ROOM["medium"] if self.answer.has_thought else 0)

    def _pause_or_give_up(self, failure: Failure, tries: int) -> None:
        pause = failure.wait or _FIRST_PAUSE * 2 ** (tries - 1) * random.uniform(1, 1.5)
        is_too_late = pause > _LONGEST_PAUSE or time.monotonic() + pause >= self._deadline
        if not failure.is_repeatable or tries == _TRIES or is_too_late:
            raise failure
        if self._line.stop.wait(pause):
            raise Failure("stopped")

    def _exchange(self, request: Json) -> None:
        self.answer, started, sent = Answer(), time.monotonic(), compact(request)
        transfer = Transfer(
            self._url,
            {"Content-Type": "application/json", **self._adapter.headers(self._url, self._line.key)},
            sent.encode("utf-8", "replace"),
            local_only=self._line.local_only,
            deadline=self._deadline,
            stop=self._line.stop,
        )
        body = Body(transfer)
        try:
            with transfer:
                if transfer.status != 200:
                    raise failures.of_response(transfer.status, body.whole()[:_LONGEST_RAW], transfer.wait)
                self._read(body)
        finally:
            self._keep(request, transfer.status or None, body, started)
        if quirks.OLLAMA in self.quirks and ollama.has_shortened(self.answer.input_tokens, estimate_tokens(sent)):
            raise Failure("too_long", f"context length {self.answer.input_tokens}")

    def _read(self, body: Body) -> None:
        answer = self.answer
        try:
            for event in body.events():
                if event is None:
                    answer.is_whole = True
                    break
                self._adapter.read(event, answer)
                if error := event.get("error") or answer.error:
                    answer.error = error
                    # LM Studio answers an unknown path with the status 200.
                    raise Failure("not_a_model") if "Unexpected endpoint" in str(error) else failures.of_event(error)
                if answer.is_whole:
                    break
                if body.is_stream and not answer.stop and self._enough(answer):
                    raise Failure("cut_off")
                if body.is_stream and goes_in_circles(answer.text):
                    raise Failure("nonsense")
        except Failure as failure:
            if failure.cause not in ("dropped", "slow") or not answer.stop:  # or else only the usage is lost
                raise
        if body.is_stream and not (answer.stop or answer.is_whole):
            raise Failure("dropped")
        if not answer.is_begun:
            raise Failure("not_a_model")

    def _keep(self, request: Json, status: int | None, body: Body, started: float) -> None:
        answer = self.answer
        raw = compact(answer.folded()) if body.is_stream and answer.is_begun else body.text
        raw = self._mask.text(raw) if answer.is_begun and not answer.error else self._mask.error(raw)
        self._exchanges.append(
            Exchange(
                request=self._mask.value(request),
                status=status,
                raw=raw[:_LONGEST_RAW],
                milliseconds=round((time.monotonic() - started) * 1000),
            )
        )
        if answer.is_begun:
            written = answer.text + answer.thinking + "".join(call.name + call.arguments for call in answer.calls)
            answer.is_counted = bool(answer.input_tokens and (answer.output_tokens or not written))
            answer.input_tokens = answer.input_tokens or estimate_tokens(compact(request))
            answer.output_tokens = answer.output_tokens or estimate_tokens(written)
            self._paid.append(answer)
