"""A job's contract, and the first words that a model is given: the contract, the skills, and what is pointed at."""

import re
from collections.abc import Iterator
from datetime import timedelta

from salesdesk.agent.skills import find_skills
from salesdesk.agent.tools import showing
from salesdesk.agent.tools.bench import Bench
from salesdesk.agent.tools.kit import Outcome, fenced
from salesdesk.agent.tools.reading import deal_shown, read_deal
from salesdesk.agent.tools.scope import Scope, version_of
from salesdesk.grammar.dates import find_dates
from salesdesk.records.base import Record
from salesdesk.records.files import Document
from salesdesk.records.tools import Budget

_POINTED = 3000  # characters
_A_WEEKDAY = re.compile(r"[月火水木金土日]曜日?|(?:on )?(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?", re.I)


class Contract(Record):
    goal: str
    constraints: tuple[str, ...]
    done: str
    budget: Budget
    ask_when: str
    hand_back: str

    @property
    def text(self) -> str:
        constraints = "".join(f"\n- {each}" for each in self.constraints)
        return (
            f"Goal, in the person's own words:\n{self.goal}\n\nConstraints:{constraints}\nDone when: {self.done}\n"
            f"Budget: {self.budget.steps} turns, and {self.budget.calls} calls of any one tool. Past that, all is "
            f"dropped.\nStop and ask: {self.ask_when}\nHand back: {self.hand_back}"
        )


def contract_for(scope: Scope, budget: Budget) -> Contract:
    errand = scope.errand
    reach = (
        f"The deal in scope is {errand.deal.id}. Only its customer can be changed."
        if errand.deal
        else "No deal is in scope. Find the ones that are meant, and keep each customer's facts to that customer."
    )
    if errand.unattended:
        ask_when = "never, for nobody is there. Do what is certain, and say what you have left."
        silence = " If you have found nothing to report, leave the answer empty, so nobody is disturbed."
    else:
        ask_when = "if the goal cannot be met without a value or a choice that neither it nor the record gives."
        silence = ""
    return Contract(
        goal=errand.text,
        constraints=(reach, "Propose what the goal asks for and what must change with it, and nothing else."),
        done="each part of the goal is answered, or proposed, or named as impossible with the reason.",
        budget=budget,
        ask_when=ask_when,
        hand_back=f"call finish, with a short answer and the quotes that it rests on.{silence}",
    )


def opening(contract: Contract, bench: Bench) -> Outcome:
    """The deal in scope comes with it, which saves a turn."""
    scope, errand = bench.scope, bench.scope.errand
    skills = find_skills(scope.recall.home).skills.values() if bench.permissions.get("read_skill") != "deny" else ()
    may_see = bench.gate.on_call(read_deal).permission == "allow"
    deal = deal_shown(errand.deal, scope) if errand.deal and may_see else Outcome()
    sections = {
        "Setting": "\n".join(_setting(scope)),
        "Skills, which read_skill opens": "\n".join(f"- {each.name}: {each.description}" for each in skills),
        "The deal in scope": deal.text and fenced(deal.text),
        "The person points at": (pointed := "\n".join(_pointed(scope))) and fenced(pointed),
        "Your contract": contract.text,
    }
    versions: dict[str, str] = {errand.opened.file.id: errand.opened.digest} if errand.opened else {}
    versions |= {errand.draft.id: version_of(errand.draft)} if errand.draft else {}
    owners = [each.deal for each in (errand.opened and errand.opened.file, errand.draft) if each]
    text = "\n\n".join(f"# {title}\n{body}" for title, body in sections.items() if body)
    return Outcome(text=text, is_part=True, versions=versions, customers=(*deal.customers, *scope.customers_on(owners)))


def _setting(scope: Scope) -> Iterator[str]:
    me, now = scope.recall.me, scope.recall.now
    yield f"The person: {me.name} <{me.emails[0]}>. Their signature:\n{me.signature or me.name}"
    yield f"Now: {showing.moment(now, scope)} ({me.timezone})"
    for day in find_dates(scope.errand.text, today=now.date(), zone=me.timezone):
        if day.exact and not day.ambiguous:
            hint = f"Counted on their calendar, if it means a day: {day.text} = {day.value}"
            if _A_WEEKDAY.fullmatch(day.text):
                back = timedelta(days=(now.weekday() - day.value.weekday()) % 7 or 7)
                hint += f" if it is ahead, or {now.date() - back} if it is past"
            yield hint


def _pointed(scope: Scope) -> Iterator[str]:
    errand, pointer = scope.errand, scope.errand.pointer
    if errand.opened:
        yield f"The document {scope.name_of(errand.opened.file.id)}"
    if errand.block:
        line = showing.block_line(errand.block)[:_POINTED]
        yield "A hidden block, which is withheld" if errand.block.hidden else line
    if errand.draft:
        yield f"The draft {showing.draft_text(errand.draft)}"
    if pointer.field:
        yield f"The deal's field {pointer.field}"
    if change := scope.recall.change(pointer.change):
        yield showing.one_line(f"The change of {change.kind} ({change.status}) to {change.after}")
        yield from (f"It rests on {each.source}: “{showing.one_line(each.quote)}”" for each in change.evidence)
    if source := scope.recall.source(pointer.source):
        if isinstance(source.content, Document):
            yield f"The document {source.content.file_name}"
        else:
            yield showing.source_line(source, scope)
    if pointer.phrase and not (errand.block and errand.block.hidden):
        yield f"The words “{pointer.phrase[:_POINTED]}”"
