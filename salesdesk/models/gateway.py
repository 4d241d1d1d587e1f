"""Every call to a language model passes here: which model, whether it may be called, and the record of the call."""

import asyncio
import time
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cache
from typing import NamedTuple, TypeVar

from salesdesk.ports import Clock, Models
from salesdesk.records.base import Note, note, stable_id
from salesdesk.records.errors import ModelTrouble, WrongCall
from salesdesk.records.models import Call, LanguageModel, ModelJob, Prompt, Purpose, Reply, estimate_tokens
from salesdesk.store import Store

T = TypeVar("T")

NONE = "none"
# US dollars a million tokens in and out, at which a hosted model with no stated price counts against the cap.
_ASSUMED_PRICES = (Decimal(5), Decimal(25))
_MILLION = 1_000_000
_FIRST_PAUSE = 30  # seconds; doubled with each failure in a row
_LONGEST_PAUSE = 900
_MOST_PAID_TRIES = 3  # a message that is always too slow is not paid for without end


class Trial(NamedTuple):
    """Models that are judged in a scratch workspace. They may write there, and nothing stands in for them."""

    jobs: Mapping[ModelJob, LanguageModel]
    gateway: "Gateway"  # the real workspace's, whose keys, cap and local-only switch hold


class _Pause(NamedTuple):
    until: float
    failures: int
    why: Note


class Gateway:
    def __init__(
        self,
        store: Store,
        open_port: Callable[[], Models],
        clock: Clock,
        *,
        chosen: str | None = None,
        trial: Trial | None = None,
    ) -> None:
        """`chosen` is a model's name, or "none", that replaces the workspace's choice for every job."""
        self._store = store
        self.home = store.home
        self._open_port = cache(open_port)
        self.clock = clock
        self._chosen = chosen
        self.trial = trial
        self._under_way = Decimal(0)
        self._pauses: dict[LanguageModel, _Pause] = {}

    @property
    def port(self) -> Models:
        return self.trial.gateway.port if self.trial else self._open_port()

    def model_for(self, job: ModelJob) -> LanguageModel | None:
        if self.trial:
            return self.trial.jobs.get(job)
        name = self._chosen or self._store.models.choices.jobs.get(job)
        return self._store.models.get(name) if name and name != NONE else None

    def check_chosen(self) -> None:
        if self._chosen not in (None, NONE) and not self._store.models.get(self._chosen):
            raise WrongCall("workspace.unknown_model", name=str(self._chosen))

    def objection(self, model: LanguageModel) -> Note | None:
        """Why the administrator's policy lets nothing be sent to it."""
        policy = self._store.policy()
        is_too_far = policy.local_only and not self.port.is_local(model)
        return policy.against_model(model.url) or (note("policy.local_only") if is_too_far else None)

    def may_write(self, model: LanguageModel) -> bool:
        return bool(self.trial) or model.may_write

    def spent_today(self) -> Decimal:
        return self._store.calls.charged(since=self._midnight())

    def charged(self, model: LanguageModel, reply: Reply) -> Decimal:
        """What it counts as against a cap."""
        return self._charge(model, reply.input_tokens, reply.output_tokens) if reply.cost is None else reply.cost

    async def ask(
        self, purpose: Purpose, model: LanguageModel, prompt: Prompt, understand: Callable[[Reply], T], *, run: str
    ) -> T:
        """Raises `ModelTrouble`, also if `understand` raises `ValueError`. A run never pays twice for one answer."""
        digest = stable_id("call", model.name, model.model, prompt.model_dump_json())
        earlier = [call.reply for call in self._store.calls.of_run(run) if call.digest == digest] if run else []
        if earlier and not earlier[-1].problem:
            return understand(earlier[-1])
        if earlier and earlier[-1].problem and not earlier[-1].passing:
            raise ModelTrouble(earlier[-1].problem)
        gateway, started = self.trial.gateway if self.trial else self, time.perf_counter()
        refusal = gateway._refusal(model, prompt)
        if refusal and refusal.problem and earlier and refusal.problem == earlier[-1].problem:
            # It is on record already, so waiting adds no calls to the trace.
            raise ModelTrouble(refusal.problem, passing=refusal.passing, seconds=refusal.wait)
        reply = refusal or _storable(await gateway._call(model, prompt), model)
        if sum(bool(each.input_tokens) for each in (*earlier, reply)) >= _MOST_PAID_TRIES:
            reply = reply.model_copy(update={"passing": False})
        try:
            if reply.problem:
                raise ModelTrouble(reply.problem, passing=reply.passing, seconds=reply.wait)
            return understand(reply)
        except ValueError:
            reply = reply.model_copy(update={"problem": (why := note("model_server.nonsense", model=model.name))})
            raise ModelTrouble(why) from None
        finally:
            milliseconds = round((time.perf_counter() - started) * 1000)
            self.record(purpose, model, reply, run=run, digest=digest, milliseconds=milliseconds)

    def record(
        self,
        purpose: Purpose,
        model: LanguageModel,
        reply: Reply,
        *,
        run: str = "",
        digest: str = "",
        milliseconds: int = 0,
    ) -> None:
        """A price that is only assumed counts against the cap, but is not shown as the call's cost."""
        charged = self.charged(model, reply)
        is_known = None not in (model.input_price, model.output_price) or self.port.is_local(model) or not charged
        cost = charged if is_known or reply.cost is not None else None
        reply = reply.model_copy(update={"cost": cost})
        call = Call(
            run=run,
            job=purpose,
            model=model.name,
            at=self.clock(),
            milliseconds=milliseconds,
            digest=digest,
            reply=reply,
        )
        self._store.calls.add(call, charged=charged)
        if self.trial:
            # Its cost is real, but its text is only a case's.
            self.trial.gateway.record("exam", model, _bill(reply), milliseconds=milliseconds)

    def close(self) -> None:
        if self._open_port.cache_info().currsize:
            self._open_port().close()

    def _refusal(self, model: LanguageModel, prompt: Prompt) -> Reply | None:
        """Why it is not to be called now. The cap is judged by the most that a call is likely to cost."""
        if barred := self.objection(model):
            return Reply(problem=barred)
        cap, pause = self._store.models.choices.daily_cap, self._pauses.get(model)
        if pause and (left := pause.until - time.time()) > 0:
            return Reply(problem=pause.why, passing=True, wait=left)
        cost = self._at_most(model, prompt)
        if cap is not None and cost and self.spent_today() + self._under_way + cost > cap:
            left = (self._midnight() + timedelta(days=1) - self.clock()).total_seconds()
            why = note("models.over_budget", cap=f"{cap:,.2f}")
            return Reply(problem=why, passing=cost <= cap, wait=min(left, _LONGEST_PAUSE))
        return None

    async def _call(self, model: LanguageModel, prompt: Prompt) -> Reply:
        local_only, pause = self._store.models.choices.local_only, self._pauses.get(model)
        self._under_way += (reserved := self._at_most(model, prompt))
        try:
            reply = await asyncio.to_thread(self.port.ask, model, prompt, local_only=local_only)
        finally:
            self._under_way -= reserved
        if not (reply.problem and reply.passing):
            self._pauses.pop(model, None)
            return reply
        failures = pause.failures if pause else 0
        wait = max(reply.wait, min(_FIRST_PAUSE * 2 ** min(failures, 10), _LONGEST_PAUSE))
        self._pauses[model] = _Pause(time.time() + wait, failures + 1, reply.problem)
        return reply.model_copy(update={"wait": wait})

    def _at_most(self, model: LanguageModel, prompt: Prompt) -> Decimal:
        return self._charge(model, estimate_tokens(prompt.model_dump_json()), prompt.longest)

    def _charge(self, model: LanguageModel, tokens_in: int, tokens_out: int) -> Decimal:
        price_in, price_out = prices_of(model, is_local=self.port.is_local(model))
        return (price_in * tokens_in + price_out * tokens_out) / _MILLION

    def _midnight(self) -> datetime:
        now = self.clock().astimezone(self._store.settings.profile.zone)
        return now.replace(hour=0, minute=0, second=0, microsecond=0)


def prices_of(model: LanguageModel, *, is_local: bool) -> tuple[Decimal, Decimal]:
    """For a million tokens in and out. One that is not stated is assumed, unless the model is local."""
    assumed_in, assumed_out = (Decimal(0), Decimal(0)) if is_local else _ASSUMED_PRICES
    return (
        assumed_in if model.input_price is None else model.input_price,
        assumed_out if model.output_price is None else model.output_price,
    )


def _bill(reply: Reply, *, problem: Note | None = None) -> Reply:
    """What the reply has cost, without its text."""
    return Reply(**reply.model_dump(include={"input_tokens", "output_tokens", "cost", "counted"}), problem=problem)


def _storable(reply: Reply, model: LanguageModel) -> Reply:
    """JSON can spell half a character, which cannot be stored."""
    try:
        reply.model_dump_json()
    except ValueError:
        return _bill(reply, problem=note("model_server.nonsense", model=model.name))
    return reply
