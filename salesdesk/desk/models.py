"""Language models: registering them, choosing one for each job, and saying how they are doing."""

import asyncio
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal, InvalidOperation
from typing import get_args

from pydantic import ValidationError

from salesdesk.desk.context import Context, Progress
from salesdesk.desk.items import Item
from salesdesk.models.gateway import NONE, prices_of
from salesdesk.models.prompts import LAYERS, LONGEST_LAYER, Layer, layer_file, own_layers
from salesdesk.records.base import note
from salesdesk.records.errors import Problem, WrongCall
from salesdesk.records.models import WAITS_FOR_MODEL, LanguageModel, ModelChoices, ModelJob
from salesdesk.records.policy import refuse
from salesdesk.tokens import fold
from salesdesk.words import Words

__all__ = ["JOBS", "LAYERS", "LONGEST_PATIENCE", "NONE", "ModelCard", "ModelDesk", "dollars"]

JOBS: tuple[ModelJob, ...] = get_args(ModelJob)
LONGEST_PATIENCE = 3600  # seconds
_NAME = re.compile(r"\w[\w.:-]{0,39}")
_TROUBLE_SAID = timedelta(days=1)
_ABILITIES = ("schemas", "tools", "reasoning")
_ADJUSTABLE = ("input_price", "output_price", "effort", "patience")
_LIMITS = ("daily_cap", "local_only", "when_down")


@dataclass(frozen=True)
class ModelCard:
    model: LanguageModel
    jobs: tuple[ModelJob, ...]
    is_local: bool
    is_cheapest: bool  # of several that have passed the exam
    abilities: str
    standing: str  # what its exam means
    price: str


class ModelDesk:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store
        self._gateway = context.gateway

    def all(self) -> list[ModelCard]:
        return list(map(self._card, self._store.models.all()))

    def get(self, name: str) -> ModelCard:
        if model := self._store.models.get(name):
            return self._card(model)
        raise Problem("models.not_found", name=name)

    @property
    def choices(self) -> ModelChoices:
        return self._store.models.choices

    def spent_today(self) -> Decimal:
        return self._gateway.spent_today()

    def check_chosen(self) -> None:
        """Raises if SALESDESK_MODEL names no registered model."""
        self._gateway.check_chosen()

    async def add(
        self,
        name: str,
        *,
        url: str,
        model: str,
        key: str | None = None,
        secret_env: str | None = None,
        settings: Mapping[str, str] | None = None,
    ) -> ModelCard:
        """Tests it with real calls, and only then keeps it. Adding a name again replaces it, and its exam with it.

        `settings` are as for `adjust`, and may also give the `wire`. No job is given to it.
        """
        if not _NAME.fullmatch(name := name.strip()) or name.lower() == NONE:
            raise WrongCall("models.bad_name")
        if not model.strip():
            raise WrongCall("values.required", field="model")
        asked = LanguageModel(name=name, url=url.strip(), model=model.strip(), secret_env=secret_env or None)
        asked = _adjusted(asked, settings or {}, (*_ADJUSTABLE, "wire"))
        refuse(self._gateway.objection(asked))
        register, local_only = self._gateway.port.register, self.choices.local_only
        found, replies = await asyncio.to_thread(register, asked, key=key or None, local_only=local_only)
        if (old := self._store.models.get(name)) and old.has_key and not found.has_key:
            await asyncio.to_thread(self._gateway.port.forget, old)
        with self._store.db.atomic():
            for reply in replies:
                self._gateway.record("probe", found, reply)
            self._store.models.save(found)
        return self._card(found)

    def adjust(self, name: str, settings: Mapping[str, str]) -> ModelCard:
        """Its prices, effort or patience, as typed; an empty one is unset."""
        self._store.models.save(_adjusted(self.get(name).model, settings, _ADJUSTABLE))
        return self.get(name)

    async def examine(self, name: str, progress: Progress | None = None) -> ModelCard:
        """Runs the exam that ships with salesdesk. Only a model that passes it may write."""
        taker = self.get(name).model
        exam = await self._context.examine(self._gateway, taker, progress)
        if ((model := self.get(name).model).url, model.model) == (taker.url, taker.model):
            self._store.models.save(model.model_copy(update={"exam": exam}))
        return self.get(name)

    async def remove(self, name: str) -> None:
        model = self.get(name).model
        jobs = {job: chosen for job, chosen in self.choices.jobs.items() if chosen != name}
        with self._store.db.atomic():
            self._store.models.delete(name)
            self._choose(jobs=jobs)
        await asyncio.to_thread(self._gateway.port.forget, model)

    def use(self, name: str, jobs: Sequence[str] = JOBS) -> None:
        """With "none", the built-in code does those jobs."""
        if unknown := next((job for job in jobs if job not in JOBS), None):
            raise WrongCall("values.choice", value=unknown, choices=", ".join(JOBS))
        if name != NONE:
            card = self.get(name)
            refuse(self._gateway.objection(card.model))
            if self.choices.local_only and not card.is_local:
                raise Problem("models.not_local", model=name)
        others = {job: chosen for job, chosen in self.choices.jobs.items() if job not in jobs}
        self._choose(jobs=others if name == NONE else others | dict.fromkeys(jobs, name))

    def limit(self, /, **typed: str) -> None:
        """`daily_cap` in US dollars or empty for none, `local_only` as true or false, `when_down`."""
        if unknown := next((name for name in typed if name not in _LIMITS), None):
            raise WrongCall("values.unknown_field", field=unknown, fields=", ".join(_LIMITS))
        values = {name: _money(text) if name == "daily_cap" else text.strip().lower() for name, text in typed.items()}
        if (policy := self._store.policy()).local_only and values.get("local_only", "true") != "true":
            refuse(policy.fault or note("policy.local_only"))
        self._choose(**values)

    def instructions(self, layer: Layer) -> str:
        return own_layers(self._store.home).get(layer, "")

    def instruct(self, layer: Layer, text: str) -> None:
        """What the team or the person adds to every prompt."""
        if len(text := text.strip()) > LONGEST_LAYER:
            raise WrongCall("models.too_long", most=f"{LONGEST_LAYER:,}")
        file = layer_file(self._store.home, layer)
        file.parent.mkdir(0o700, exist_ok=True)
        file.touch(0o600)
        file.write_text(text, encoding="utf-8")

    def alerts(self) -> Iterator[Item]:
        """What could not be asked of a model, and whether it waits or the built-in code has done it."""
        words, store = self._context.words, self._store
        waiting = store.runs.postponed(WAITS_FOR_MODEL)
        if waiting and (why := waiting[-1].problem):
            yield Item("model", words("models.waiting", count=len(waiting)), words.note(why), subject=waiting[-1].id)
        count, call = store.calls.stood_in(since=self._context.clock() - _TROUBLE_SAID)
        if call and (why := call.reply.problem):
            title = words("models.stood_in", count=count, model=call.model)
            yield Item("model", title, words.note(why), subject=call.run)

    def _choose(self, **fields: object) -> None:
        try:
            self._store.models.choose(ModelChoices.model_validate(dict(self.choices) | fields))
        except ValidationError as error:
            raise _wrong(error) from None
        self._store.runs.resume(WAITS_FOR_MODEL)

    def _card(self, model: LanguageModel) -> ModelCard:
        words, exam = self._context.words, model.exam
        passed = [each for each in self._store.models.all() if each.may_write]
        able = [words(f"models.able.{name}") for name in _ABILITIES if getattr(model.abilities, name)]
        is_local = self._gateway.port.is_local(model)
        if exam:
            counts = exam.model_dump(include={"right", "cases", "wrong_writes"})
            standing = words("models.passed" if exam.passed else "models.failed", **counts)
        else:
            standing = words("models.unexamined")
        return ModelCard(
            model=model,
            jobs=tuple(job for job in JOBS if self.choices.jobs.get(job) == model.name),
            is_local=is_local,
            is_cheapest=len(passed) > 1 and model == min(passed, key=_expense),
            abilities=words("models.supports", what=words.listing(able)) if able else words("models.supports_nothing"),
            standing=standing,
            price=_price(model, words, is_local=is_local),
        )


def dollars(amount: Decimal) -> str:
    """To the cent, or to a hundredth of one where that would show nothing."""
    return f"${amount:,.4f}" if 0 < amount < Decimal("0.1") else f"${amount:,.2f}"


def _price(model: LanguageModel, words: Words, *, is_local: bool) -> str:
    if model.exam and model.exam.cost:
        return words("models.price_a_mail", cost=dollars(model.exam.cost))
    if model.input_price is None and model.output_price is None:
        return words("models.free" if is_local else "models.no_price")
    price_in, price_out = prices_of(model, is_local=is_local)
    return words("models.prices", input=dollars(price_in), output=dollars(price_out))


def _expense(model: LanguageModel) -> tuple[bool, Decimal, float]:
    assert model.exam
    return model.exam.cost is None, model.exam.cost or Decimal(0), model.exam.seconds


def _adjusted(model: LanguageModel, typed: Mapping[str, str], allowed: Sequence[str]) -> LanguageModel:
    fields = dict(model)
    for name, text in typed.items():
        if name not in allowed:
            raise WrongCall("values.unknown_field", field=name, fields=", ".join(allowed))
        default = LanguageModel.model_fields[name].default
        fields[name] = _money(text) if name.endswith("price") else fold(text).strip() or default
    try:
        adjusted = LanguageModel.model_validate(fields)
    except ValidationError as error:
        raise _wrong(error) from None
    # Not a bound of the record, since a longer one that is already stored must still load.
    if adjusted.patience > LONGEST_PATIENCE and adjusted.patience != model.patience:
        raise WrongCall("models.too_patient", most=f"{LONGEST_PATIENCE:,}")
    return adjusted


def _money(text: str) -> Decimal | None:
    try:
        return Decimal(plain) if (plain := fold(text).strip().lstrip("$")) not in ("", NONE) else None
    except InvalidOperation:
        raise WrongCall("models.bad_money", value=text) from None


def _wrong(error: ValidationError) -> WrongCall:
    first = error.errors()[0]
    return WrongCall("models.bad_value", name=str(first["loc"][0]), value=str(first["input"]))
