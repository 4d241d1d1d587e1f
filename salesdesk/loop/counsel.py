"""Consults the chosen language models about a situation: as a rule one call to read and write, and one to check."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import NamedTuple, TypeVar

from pydantic import JsonValue

from salesdesk.checking.checker import check
from salesdesk.checking.facts import names_someone, unfounded
from salesdesk.checking.model_checker import ask_for_verdicts, check_words, text_to_check, verdicts_in, verify
from salesdesk.day.voice import ask_for_letter, signed
from salesdesk.intake.directory import Directory
from salesdesk.loop.steps import Steps
from salesdesk.models.dossier import body_of, dossier, in_parts
from salesdesk.models.gateway import Gateway
from salesdesk.models.prompts import Ask, compose, own_layers
from salesdesk.reading.model_claims import CLAIMED, ModelClaim, ask_for_claims, claims_in, findings_of
from salesdesk.records.base import Note, Record, note
from salesdesk.records.crm import Draft, Stage
from salesdesk.records.errors import ModelTrouble, Problem, Unavailable
from salesdesk.records.files import Mail, Minutes
from salesdesk.records.models import WAITS_FOR_MODEL, LanguageModel, ModelJob
from salesdesk.records.proposals import Finding, Kind, Proposal, Verdict
from salesdesk.records.sources import Situation
from salesdesk.store import Store

T = TypeVar("T")
Check = Callable[[Proposal, Situation], Verdict]

_MISSED = note("models.missed")
_WEIGHTY = (Kind.AMOUNT, Kind.CLOSE_DATE, Kind.STAGE, Kind.CONTACT)
_SENT_MAILS = 60
_SUMMARY_LENGTH = 300


class Opinion(Record):
    verdict: Verdict
    is_enough: bool = False  # an examined model has judged the wording, so code need only verify the facts


class _Answer(NamedTuple):
    claims: list[ModelClaim]
    summary: JsonValue
    letter: JsonValue


class Counsel:
    def __init__(self, store: Store, gateway: Gateway, steps: Steps, *, now: datetime) -> None:
        self._store = store
        self._gateway = gateway
        self._steps = steps
        self._now = now

    def concerns(self, situation: Situation, *jobs: ModelJob) -> bool:
        """History, bulk mail and what could cause no write cost no call."""
        content, placement = situation.source.content, situation.placement
        if isinstance(content, Mail):
            is_known = placement.author not in ("stranger", "lookalike") or placement.by_hand
            is_worth_it = is_known and not (content.automatic or content.draft or content.authentication_failed)
        else:
            is_worth_it = isinstance(content, Minutes)
        return is_worth_it and not situation.is_history and any(map(self._gateway.model_for, jobs))

    async def improve(
        self, situation: Situation, built_in: list[Finding], *, reads: bool, directory: Directory
    ) -> list[Finding]:
        """The findings, with the models' in place of the built-in ones wherever a model may write and has answered."""
        reader = self._gateway.model_for("read") if reads else None
        frame = next((Draft.model_validate(f.proposal.after) for f in built_in if f.proposal.kind is Kind.DRAFT), None)
        writer, outward = self._writer(situation) if frame else None, _without_asides(situation)
        sent = self._store.sources.sent(_SENT_MAILS) if writer else []
        letter = []
        if frame and writer:
            from salesdesk.memory.lessons import advice_for_reply

            lessons = [*self._store.lessons.all(), *self._store.team.lessons()]
            advice = advice_for_reply(situation, lessons, directory, now=self._now)
            letter = [ask_for_letter(frame, situation.me, sent, is_private=names_someone, advice=advice)]
        in_one_call = writer == reader and outward.earlier == situation.earlier
        findings, answer = built_in, None
        if reader and (answer := await self._read(reader, situation, letter if in_one_call else [])):
            findings = self._with_claims(built_in, answer, reader, situation)
        if not (frame and writer and writer == self._writer(situation)):
            return findings
        if not in_one_call:
            text = next(in_parts(body_of(situation.source, situation)))
            answer = await self._ask("write", writer, letter, outward, text, lambda value: _answer(value, []))
        body = signed(answer.letter, frame, situation.me) if answer else None
        if not body or not self._is_founded("draft", body, outward, writer, findings, frame=frame.body):
            return findings
        return _with(findings, Kind.DRAFT, writer, body=body)

    def _writer(self, situation: Situation) -> LanguageModel | None:
        writer = self._gateway.model_for("write")
        sees_all = len(situation.placement.parts) == 1  # a letter about half a meeting would mislead
        return writer if writer and sees_all and self._gateway.may_write(writer) else None

    async def opinions(self, situation: Situation, findings: Sequence[Finding], verifier: Check) -> dict[str, Opinion]:
        """By place. The checker is shown only proposals that would change something, and that code has let pass."""
        opinions, heard = {}, []
        for finding in (each for each in findings if each.proposal.kind in CLAIMED and each.doubt != _MISSED):
            proposal = finding.proposal
            if finding.model and (objection := self._objection(finding, situation)):
                opinions[str(proposal.place)] = objection
            elif proposal.after != self._store.records.value(proposal.place):
                heard += [proposal] if verifier(proposal, situation).result != "refuted" else []
        if heard and (checker := self._gateway.model_for("check")):
            asks, text = [ask_for_verdicts(heard, situation)], text_to_check(heard, situation)
            verdicts = await self._ask(
                "check",
                checker,
                asks,
                situation,
                text,
                lambda value: verdicts_in(value, len(heard), model=checker.name),
            )
            by_model = {f.proposal.place for f in findings if f.model} if self._gateway.may_write(checker) else set()
            for proposal, verdict in zip(heard, verdicts or (), strict=False):
                opinions[str(proposal.place)] = Opinion(verdict=verdict, is_enough=proposal.place in by_model)
        return opinions

    def _objection(self, finding: Finding, situation: Situation) -> Opinion | None:
        """What code alone has against a model's finding."""
        reader, why = self._store.models.get(finding.model), _only_suggests(finding.model)
        may_write = self._gateway.trial or (reader and reader.may_write)
        if finding.doubt == why or not may_write:  # when it read, or now
            return Opinion(verdict=Verdict(result="unsure", reason=why))
        if finding.proposal.deal != situation.part.deal:
            return Opinion(verdict=Verdict(result="unsure", reason=note("why.which_deal")), is_enough=True)
        words = check_words(finding.proposal, situation)
        return Opinion(verdict=words, is_enough=True) if words.reason else None

    async def _read(self, model: LanguageModel, situation: Situation, also: list[Ask]) -> _Answer | None:
        """A long text is read whole, in parts, each with what has been found so far."""
        parts, answer = list(in_parts(body_of(situation.source, situation))), None
        for number, text in enumerate(parts, 1):
            asks = [ask_for_claims(answer.claims if answer else None), *(also if number == len(parts) else [])]
            answer = await self._ask("read", model, asks, situation, text, lambda v: _answer(v, claims_in(v)))
            if not answer:
                return None
        return answer

    def _with_claims(
        self, built_in: list[Finding], answer: _Answer, model: LanguageModel, situation: Situation
    ) -> list[Finding]:
        read = findings_of(answer.claims, situation, model=model.name)
        if not self._gateway.may_write(model):
            taken = {each.proposal.place for each in built_in}
            new = (each for each in read if each.proposal.place not in taken and each.proposal.kind != Kind.NEXT_STEP)
            return built_in + [each.model_copy(update={"doubt": _only_suggests(model.name)}) for each in new]
        stated = {each.proposal.place for each in read if verify(each.proposal, situation).result != "refuted"}
        missed = {
            f.proposal.place: f for f in built_in if f.proposal.place not in stated and self._is_plain(f, situation)
        }
        findings = [each for each in built_in if each.proposal.kind not in CLAIMED]
        findings += [each for each in read if each.proposal.place not in missed]
        findings += [each.model_copy(update={"doubt": _MISSED}) for each in missed.values()]
        summary = " ".join(answer.summary.split()) if isinstance(answer.summary, str) else ""
        if 0 < len(summary) <= _SUMMARY_LENGTH and self._is_founded("summary", summary, situation, model, findings):
            return _with(findings, Kind.ACTIVITY, model, summary=summary)
        return findings

    def _is_plain(self, finding: Finding, situation: Situation) -> bool:
        """Whether the built-in code would have written it. A model's silence then only makes it a question."""
        proposal = finding.proposal
        is_news = proposal.kind in _WEIGHTY and proposal.after != self._store.records.value(proposal.place)
        is_written = not finding.doubt and proposal.after not in (Stage.WON, Stage.LOST)
        return is_news and is_written and check(proposal, situation).result == "confirmed"

    def _is_founded(
        self, what: str, text: str, situation: Situation, model: LanguageModel, findings: list[Finding], frame: str = ""
    ) -> bool:
        """It may also hold a total or a day that code can work out from the quotes."""
        claimed = (each.proposal for each in findings if each.proposal.kind in (Kind.AMOUNT, Kind.CLOSE_DATE))
        derived = [str(each.after) for each in claimed if verify(each, situation).result == "confirmed"]
        today = situation.me.day_of(self._now if frame else situation.source.at)
        if invented := unfounded(
            text, situation, today=today, given="\n".join([frame, *derived]), is_letter=bool(frame)
        ):
            self._steps.remark(note(f"models.invented.{what}", model=model.name, value=invented))
        return not invented

    async def _ask(
        self,
        job: ModelJob,
        model: LanguageModel,
        asks: Sequence[Ask],
        situation: Situation,
        text: str,
        understand: Callable[[JsonValue], T],
    ) -> T | None:
        """None if the built-in code is to stand in. Raises if the run is to wait."""
        chosen = self._gateway.model_for(job)
        if not chosen or (chosen.url, chosen.model) != (model.url, model.model):
            return None  # the person has taken the job from it since the run began
        shown = dossier(situation, text, with_later=job == "check")
        prompt = compose(asks, shown, language=situation.me.language, layers=own_layers(self._store.home))
        try:
            asking = self._gateway.ask(
                job, model, prompt, lambda reply: understand(reply.value), run=self._steps.run.id
            )
            return await self._steps.patiently(asking)
        except ModelTrouble as trouble:
            if self._gateway.trial:
                raise Problem.saying(trouble.note) from trouble
            if trouble.passing and self._store.models.choices.when_down == "wait":
                waiting = Unavailable(trouble.note.key, **trouble.note.values).after(trouble.seconds)
                waiting.account = WAITS_FOR_MODEL
                raise waiting from trouble
            self._store.calls.mark_stood_in(self._steps.run.id)
            return None


def _without_asides(situation: Situation) -> Situation:
    """What colleagues have said among themselves is kept from whoever writes to the customer."""
    earlier = tuple(each for each in situation.earlier if not (each.placement and each.placement.internal))
    return situation.model_copy(update={"earlier": earlier})


def _only_suggests(model: str) -> Note:
    return note("models.only_suggests", model=model)


def _answer(value: JsonValue, claims: list[ModelClaim]) -> _Answer:
    if not isinstance(value, dict):
        raise ValueError("no object")
    return _Answer(claims, value.get("summary"), value.get("letter"))


def _with(findings: list[Finding], kind: Kind, model: LanguageModel, **text: str) -> list[Finding]:
    """A model gives a draft or an activity its words, and nothing else: not its recipients, nor its deal."""

    def worded(finding: Finding) -> Finding:
        assert isinstance(finding.proposal.after, dict)
        proposal = finding.proposal.model_copy(update={"after": finding.proposal.after | text})
        return finding.model_copy(update={"proposal": proposal, "model": model.name})

    return [worded(each) if each.proposal.kind is kind else each for each in findings]
