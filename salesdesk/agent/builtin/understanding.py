"""Tells what each clause of a sentence asks for, and makes one plan of them all."""

from dataclasses import replace
from functools import partial

from salesdesk.agent.builtin import (
    changing,
    editing,
    fields,
    lessons,
    notes,
    people,
    record,
    reporting,
    reviewing,
    tasks,
)
from salesdesk.agent.builtin.clauses import Clause, clauses_of
from salesdesk.agent.builtin.finding import find
from salesdesk.agent.builtin.stakeholders import who_is_who
from salesdesk.agent.builtin.subjects import deal_of, others_named
from salesdesk.agent.builtin.tracing import trace
from salesdesk.agent.errand import Errand
from salesdesk.agent.plans import Unclear, each_once
from salesdesk.records.asking import (
    AddPerson,
    AddTask,
    EditDocument,
    Plan,
    Pointer,
    Prepare,
    RecordNote,
    RewriteDraft,
    SetField,
)

_ENDINGS = ("stopped", "question", "needs_model", "done")  # the first that any clause has is the plan's
_MOST_REQUESTS = 10
_LONGEST_KEYWORDS = 3


async def understand(errand: Errand) -> Plan:
    """Only the person's sentence is an instruction. A clause that denies, supposes or asks never writes."""
    if not errand.deal and len(named := others_named(errand)) == 1 and not (errand.opened or errand.draft):
        errand = replace(errand, deal=named[0])
    clauses = clauses_of(errand.text)
    hearing = _Hearing(errand, is_alone=len(clauses) == 1)
    if recalled := await lessons.recalled(errand, clauses):
        plan, clauses = recalled
        hearing.plans.append(plan)
    for clause in clauses:
        try:
            await hearing.hear(clause)
        except Unclear as unclear:
            hearing.plans.append(unclear.as_plan(errand.recall.words))
        if len(hearing.plans) > _MOST_REQUESTS:
            return Plan(answer=errand.recall.words("understanding.too_many", limit=_MOST_REQUESTS), ending="question")
    return hearing.plan()


class _Hearing:
    def __init__(self, errand: Errand, *, is_alone: bool) -> None:
        self.plans: list[Plan] = []
        self._errand = errand
        self._words = errand.recall.words
        self._is_alone = is_alone
        self._news: list[Clause] = []
        self._loose: list[Clause] = []  # neither an order nor a statement: part of the news, if there is any
        self._is_in_a_note = False

    async def hear(self, clause: Clause) -> None:
        errand = self._errand
        if self._is_in_a_note:
            await self._go_on_with_note(clause)
        elif plan := reporting.report(errand, clause):
            self._keep(plan)
        elif tasks.frames_a_task(clause) and (clause.opens_sentence or not clause.is_supposed):
            self._keep(await tasks.add_task(errand, clause))
        elif (noted := notes.noted(clause)) and not clause.text.endswith("か"):
            self._news += [noted] if noted.text else self._loose
            self._is_in_a_note = True
        elif notes.is_reported(clause):
            self._news.append(clause)
        elif clause.is_question:
            self._keep(await self._answer(clause))
        elif clause.is_supposed or clause.is_refusal:
            self._leave(clause)
        elif self._belongs_beside(clause):
            return
        elif self._says_how_far(clause):
            self._keep(await reviewing.review(errand, clause))
        elif not self._keep(await self._obey(clause)):
            await self._make_of(clause)

    def plan(self) -> Plan:
        plans = [*self.plans]
        is_reviewed = any(isinstance(each, Prepare) for plan in plans for each in plan.intents)
        if self._news or (self._loose and is_reviewed):
            plans.insert(0, self._note(sorted([*self._news, *self._loose], key=lambda clause: clause.start)))
        elif not plans:
            plans = [Plan(answer=self._words("understanding.needs_model"), ending="needs_model")]
        elif self._loose:
            plans += [self._beyond(clause) for clause in self._loose if not self._only_explains(clause)]
        intents = list(dict.fromkeys(intent for plan in plans for intent in plan.intents))
        if len(jotted := [each for each in intents if isinstance(each, RecordNote)]) > 1:
            whole = jotted[0].model_copy(update={"text": self._errand.text})
            intents = [whole, *(each for each in intents if each not in jotted)]
        return Plan(
            answer="\n".join(dict.fromkeys(plan.answer for plan in plans if plan.answer)),
            evidence=tuple(dict.fromkeys(each for plan in plans for each in plan.evidence)),
            intents=tuple(intents),
            flags=each_once(flag for plan in plans for flag in plan.flags),
            ending=min((plan.ending for plan in plans), key=_ENDINGS.index),
        )

    def _keep(self, plan: Plan | None) -> bool:
        self.plans += [plan] if plan else []
        return plan is not None

    def _only_explains(self, clause: Clause) -> bool:
        """It asks for nothing, so nothing in it was left undone."""
        intents = (intent for plan in self.plans for intent in plan.intents)
        names = [each.name.partition(" ")[0] for each in intents if isinstance(each, AddPerson)]
        return people.gives_an_address(clause) or notes.is_remark(clause) or clause.text.startswith(tuple(names))

    def _belongs_beside(self, clause: Clause) -> bool:
        """It only adds to another clause, which takes what it needs from the whole sentence."""
        has_a_task = any(isinstance(each, AddTask) for plan in self.plans for each in plan.intents)
        return not self._is_alone and (editing.gives_a_reason(clause) or (has_a_task and tasks.gives_a_due_day(clause)))

    def _says_how_far(self, clause: Clause) -> bool:
        """A change before it goes that far by itself. Aligning as well would put the old value back."""
        intents = (intent for plan in self.plans for intent in plan.intents)
        if not any(isinstance(each, SetField | EditDocument | RewriteDraft) for each in intents):
            return False
        is_about_reach = reviewing.only_spreads(clause) or changing.is_only_here(clause.text)
        return is_about_reach and not any(map(str.isdigit, clause.plain))

    def _leave(self, clause: Clause) -> None:
        if clause.is_supposed:
            self._keep(Plan(answer=self._words("understanding.supposed")))
        elif self._is_alone or not changing.is_only_here(clause.text):
            self._keep(Plan(answer=self._words("understanding.left", words=clause.text)))

    async def _go_on_with_note(self, clause: Clause) -> None:
        """Notes are full of imperatives, so within its sentence only a review or a task ends one."""
        plan = None
        if not (clause.is_question or clause.is_refusal):
            if clause.opens_sentence and clause.is_order and not clause.is_supposed:
                plan = await self._obey(clause)
            else:
                plan = await reviewing.review(self._errand, clause)
                plan = plan or (await tasks.add_task(self._errand, clause) if clause.is_order else None)
        if not self._keep(plan):
            self._news.append(clause)

    async def _answer(self, clause: Clause) -> Plan:
        errand = self._errand
        if errand.deal and len(named := others_named(errand)) == 1:
            errand = Errand(errand.text, Pointer(), errand.recall, named[0])
        if plan := who_is_who(errand, clause):
            return plan
        if notes.needs_a_model(clause):
            return self._beyond(clause)
        if plan := await reviewing.compare(self._errand, clause):
            return plan
        if clause.is_supposed and clause.wonders_what_if:
            return Plan(answer=self._words("understanding.supposed"))
        return await trace(errand, clause) or await record.look_up(errand, clause) or await find(errand, clause.text)

    async def _obey(self, clause: Clause) -> Plan | None:
        said = [*self._news, *self._loose]
        news = max(said, key=lambda each: each.start) if said else None
        for obey in (
            fields.set_next_step,
            editing.edit,
            partial(tasks.complete_task, news=news),
            tasks.add_task,
            reviewing.review,
            fields.set_stage,
            partial(people.add_person, news=news),
            partial(changing.change, news=news),
            reviewing.align,
            reviewing.compare,
        ):
            if plan := await obey(self._errand, clause):
                return plan
        return None

    async def _make_of(self, clause: Clause) -> None:
        """What is no order that is known."""
        if notes.asks_to_send(clause):
            self._keep(Plan(answer=self._words("understanding.never_sends"), ending="needs_model"))
        elif notes.needs_a_model(clause) or clause.is_order:
            self._keep(self._beyond(clause))
        elif people.gives_an_address(clause):
            self._loose.append(clause)
        elif notes.is_news(clause):
            if self._is_alone and changing.may_correct(self._errand, clause):
                raise Unclear("understanding.edit_or_note")
            self._news.append(clause)
        elif not (self._is_alone and self._keep(await self._look_for(clause))):
            self._loose.append(clause)

    async def _look_for(self, clause: Clause) -> Plan | None:
        """A few words with no verb are a search, if anything is found."""
        errand = self._errand
        if plan := await trace(errand, clause) or await record.look_up(errand, clause):
            return plan
        found = await find(errand, clause.text) if len(clause.text.split()) <= _LONGEST_KEYWORDS else None
        return found if found and found.evidence else None

    def _beyond(self, clause: Clause) -> Plan:
        lines = [] if self._is_alone else [self._words("understanding.not_done", words=clause.text)]
        return Plan(answer="\n".join([*lines, self._words("understanding.needs_model")]), ending="needs_model")

    def _note(self, clauses: list[Clause]) -> Plan:
        try:
            deal = deal_of(self._errand)
        except Unclear as unclear:
            return unclear.as_plan(self._words)
        text = self._errand.text[clauses[0].start : max(each.start + len(each.text) + each.tail for each in clauses)]
        return Plan(
            answer=self._words("understanding.noted", deal=deal.name), intents=(RecordNote(deal=deal.id, text=text),)
        )
