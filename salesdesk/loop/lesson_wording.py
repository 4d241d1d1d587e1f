"""A model's wording of a lesson. What it rests on, and its topics, stages and occasions, are never the model's."""

from pydantic import JsonValue

from salesdesk.checking.facts import unfounded
from salesdesk.day.preparation.quoting import inert
from salesdesk.loop.steps import Steps
from salesdesk.models.gateway import Gateway
from salesdesk.models.prompts import Ask, compose, own_layers
from salesdesk.playbook.particulars import names_of, without_particulars
from salesdesk.records.base import Record, note
from salesdesk.records.errors import ModelTrouble
from salesdesk.records.lessons import Lesson
from salesdesk.records.proposals import Finding, Proposal
from salesdesk.records.sources import Situation
from salesdesk.store import Store

_ASK = Ask(("agent/lesson",), {"advice": {"type": "string"}, "when": {"type": "string"}})
_LONGEST_ADVICE, _LONGEST_WHEN = 400, 160


class _Answer(Record):
    advice: str
    when: str


async def worded(lesson: Lesson, situation: Situation, store: Store, gateway: Gateway, steps: Steps) -> JsonValue:
    """The lesson's `Finding`. It keeps its own words with no model that may write, if that fails, or if it invents."""
    model, me, by = gateway.model_for("write"), situation.me, ""
    if model and gateway.may_write(model):
        given = {
            "Advice": lesson.advice,
            "When": lesson.conditions.when,
            "Before": lesson.before,
            "After": lesson.after,
        }
        shown = "\n".join(f"{label}: {inert(text)}" for label, text in given.items() if text)
        prompt = compose([_ASK], shown, language=me.language, layers=own_layers(store.home))
        try:
            answer = await steps.patiently(
                gateway.ask("write", model, prompt, lambda reply: _answer(reply.value), run=steps.run.id)
            )
        except ModelTrouble:
            store.calls.mark_stood_in(steps.run.id)
        else:
            today = me.day_of(lesson.origin.at)
            if invented := unfounded(f"{answer.advice}\n{answer.when}", situation, today=today, given=shown):
                steps.remark(note("playbook.invented", model=model.name, value=invented))
            else:
                lesson, by = _reworded(lesson, answer, situation), model.name
    # With no deal of its own, the question stays out of that deal's history and preparation.
    proposal = Proposal.of_record(None, lesson, *lesson.evidence)
    finding: JsonValue = Finding(proposal=proposal, model=by).model_dump(mode="json")
    return finding


def _answer(value: JsonValue) -> _Answer:
    answer = _Answer.model_validate(value)
    if not inert(answer.advice) or len(answer.advice) > _LONGEST_ADVICE or len(answer.when) > _LONGEST_WHEN:
        raise ValueError("too long, or empty")
    return answer


def _reworded(lesson: Lesson, answer: _Answer, situation: Situation) -> Lesson:
    names = names_of(situation.company, situation.contacts)
    advice, when = (without_particulars(text, names) for text in (answer.advice, answer.when))
    conditions = lesson.conditions.model_copy(update={"when": when or lesson.conditions.when})
    return lesson.model_copy(update={"advice": advice, "conditions": conditions})
