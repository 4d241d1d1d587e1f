"""Pointing at something and saying one sentence. The report is made from the ledger, whatever a model has claimed."""

from dataclasses import dataclass
from typing import Literal

from salesdesk.desk.cards import Card, Cards, Quote
from salesdesk.desk.context import Context
from salesdesk.records.asking import COMPARE, LONGEST_SENTENCE, UNDERSTAND, Flag, Plan, Pointer, Understood
from salesdesk.records.base import RunId
from salesdesk.records.changes import Change, Status
from salesdesk.records.errors import Problem, WrongCall
from salesdesk.records.proposals import Kind
from salesdesk.records.work import Ask, Run
from salesdesk.words import Words

State = Literal["working", "waiting", "done", "question", "needs_model", "stopped", "cancelled", "failed"]
_COUNTED = {
    "changed": (Status.APPLIED,),
    "asked": (Status.ASKED,),
    "refused": (Status.REJECTED, Status.SKIPPED),
    "failed": (Status.FAILED,),
    "unknown": (Status.UNKNOWN, Status.WRITING),
    "undone": (Status.UNDONE,),
}


@dataclass(frozen=True)
class Remark:
    text: str
    path: str = ""
    block: str = ""
    failed: bool = False


@dataclass(frozen=True)
class Report:
    """As things stand now, so it differs after an undo. `desk.changes.undo(report.run)` takes all of it back."""

    run: RunId
    asked: Ask
    state: State  # waiting: for an account; question: it needs to be told more
    steps: tuple[str, ...]  # that are done so far, in words
    answer: str  # or why it failed
    quotes: tuple[Quote, ...]
    summary: str  # 4 things changed.
    cards: tuple[Card, ...]  # one for each change in the ledger
    shown: tuple[Card, ...]  # to read: a document that was written twice is one card, from its first state to its last
    remarks: tuple[Remark, ...]

    @property
    def can_undo(self) -> bool:
        return any(card.can_undo and card.change.automatic for card in self.cards)

    @property
    def fell_short(self) -> bool:
        """Some of it failed, or is not known to have been written."""
        unwritten = any(card.change.status in (Status.FAILED, Status.UNKNOWN) for card in self.cards)
        return unwritten or self.state in ("failed", "stopped") or any(remark.failed for remark in self.remarks)

    @property
    def text(self) -> str:
        """All but the quotes."""
        lines = [self.answer, self.summary, *map(_line, self.shown), *(remark.text for remark in self.remarks)]
        return "\n".join(filter(None, lines))


class AskDesk:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store

    def start(self, text: str, pointer: Pointer | None = None) -> RunId:
        """Stores the sentence. `finish` has it answered, and meanwhile `report` shows how far it has come."""
        return self._context.worker.queue(Ask(text=checked(text), pointer=pointer or Pointer()))

    async def finish(self, run: RunId) -> Report:
        await self._context.worker.outcome(run)
        return self.report(run)

    async def ask(self, text: str, pointer: Pointer | None = None) -> Report:
        return await self.finish(self.start(text, pointer))

    async def propose(self, plan: Plan, *, assistant: str, reason: str) -> Report:
        """For another assistant. Its word is not the person's, so all that passes the check waits as a question."""
        return await self.finish(self._context.worker.queue(Ask(text=checked(reason), assistant=assistant, plan=plan)))

    def cancel(self, run: RunId) -> None:
        """Once it has begun to write it is finished instead, and can be undone."""
        self._store.runs.cancel(run)

    def report(self, id_: str) -> Report:
        if not (run := self._store.runs.get(id_)) or not isinstance(run.job, Ask):
            raise Problem("changes.not_found", id=id_)
        words, cards = self._context.words, Cards(self._context)
        steps = [step for step in self._store.runs.steps(run.id) if step.error is None]
        results = {step.name: step.result for step in steps}
        plan = Understood.model_validate(results[UNDERSTAND]).plan if UNDERSTAND in results else Plan()
        compared = results.get(COMPARE)
        flags = [*plan.flags, *map(Flag.model_validate, compared if isinstance(compared, list) else [])]
        remarks = [Remark(words.note(flag.note), flag.path, flag.block, flag.failed) for flag in flags]
        remarks += [Remark(words("asking.all_agrees"))] if compared == [] else []
        changes = [change for change in self._store.changes.of_run(run.id) if change.status is not Status.NOTED]
        things = _each_document_once(changes)
        nothing = words("asking.summary.nothing") if plan.intents and run.state == "done" else ""
        sources = ((self._store.sources.get(each.source), each.quote) for each in plan.evidence)
        made = tuple(map(cards.of, changes))
        return Report(
            run=run.id,
            asked=run.job,
            state=_state(run, plan),
            steps=tuple(words.note(remark) for step in steps for remark in step.remarks),
            answer="\n".join(filter(None, [plan.answer, words.note(run.problem) if run.problem else ""])),
            quotes=tuple(cards.quote(source.evidence(quote)) for source, quote in sources if source),
            summary=_summary(things, words) or nothing,
            cards=made,
            shown=made if len(things) == len(changes) else tuple(map(cards.of, things)),
            remarks=tuple(dict.fromkeys(remarks)),
        )


def checked(text: str) -> str:
    """The sentence, trimmed. Raises `WrongCall` if it is empty or too long."""
    if not text.strip():
        raise WrongCall("asking.empty")
    if len(text) > LONGEST_SENTENCE:
        raise WrongCall("asking.too_long", limit=f"{LONGEST_SENTENCE:,}")
    return text.strip()


def _each_document_once(changes: list[Change]) -> list[Change]:
    things: dict[object, Change] = {}
    for change in changes:
        key = (change.place.id, change.status) if change.kind is Kind.DOCUMENT else change.id
        things[key] = change.model_copy(update={"before": things[key].before}) if key in things else change
    return list(things.values())


def _summary(changes: list[Change], words: Words) -> str:
    counts = {name: sum(change.status in statuses for change in changes) for name, statuses in _COUNTED.items()}
    sentences = (words(f"asking.summary.{name}", count=count) for name, count in counts.items() if count)
    return ("" if words.language == "ja" else " ").join(sentences)


def _state(run: Run, plan: Plan) -> State:
    match run.state:
        case "waiting":
            return "working"
        case "postponed":
            return "waiting"
        case "failed":
            return "cancelled" if run.problem and run.problem.key == "asking.cancelled" else "failed"
    return plan.ending


def _line(card: Card) -> str:
    if card.change.status is Status.APPLIED:
        return f"- {card.headline}"
    return f"- {card.headline} ({card.status}) {card.why}"
