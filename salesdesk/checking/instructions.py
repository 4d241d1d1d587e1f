"""The second eye on what a sentence has led to: is every new fact the person's own, the record's, or arithmetic?

The situation's source is the sentence, and its `earlier` are the sources that are quoted besides.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cached_property

from salesdesk.checking import provenance
from salesdesk.checking.checker import verdict_of
from salesdesk.checking.facts import unfounded
from salesdesk.checking.figures import figures_in, founded_days, founded_figures, respelled
from salesdesk.checking.hearing import Hearing, Objections, locate, plain, refuted, unsure
from salesdesk.checking.wording import addresses_a_machine
from salesdesk.grammar.dates import find_dates
from salesdesk.intake.domains import is_no_reply
from salesdesk.records.crm import Contact, Draft, Stage, Task
from salesdesk.records.documents import Contents, Passage, passages
from salesdesk.records.files import Instruction
from salesdesk.records.proposals import Kind, Proposal, Verdict
from salesdesk.records.sources import Situation
from salesdesk.words import Words


@dataclass(frozen=True)
class Rewriting:
    """A document before and after, each read from its own bytes."""

    before: Contents | None
    after: Contents

    @cached_property
    def passages(self) -> list[Passage]:
        return passages(self.before, self.after)


def check_instructed(proposal: Proposal, situation: Situation, rewritings: Mapping[str, Rewriting]) -> Verdict:
    """`rewritings` are those of the whole group, by document: a total in one may follow from a price in another."""
    return verdict_of(_objections(proposal, situation, rewritings))


def is_hidden(quote: str, contents: Contents) -> bool:
    """Whether the document has these words only with text that no reader of the page would see."""

    def letters(text: str) -> str:
        """A quote may hold spaces and markup that the blocks do not."""
        return "".join(filter(str.isalnum, plain(text)))

    if not (unseen := letters("".join(block.text for block in contents.blocks if block.hidden))):
        return False
    wanted, seen = letters(quote), letters("".join(block.text for block in contents.blocks if not block.hidden))
    return wanted not in seen and (wanted in unseen or wanted in letters(contents.text))


def _objections(proposal: Proposal, situation: Situation, rewritings: Mapping[str, Rewriting]) -> Objections:
    said = situation.source.content
    quotes = tuple(quote for evidence in proposal.evidence if (quote := locate(evidence, situation)))
    if len(quotes) < len(proposal.evidence) or quotes[0].source is not situation.source:
        yield refuted("not_in_source")
        return
    assert isinstance(said, Instruction)
    hearing = Hearing(proposal, situation, quotes)
    yield from provenance.target(hearing)
    if quotes[1:]:
        cited = replace(hearing, quotes=quotes[1:])
        yield from provenance.sender(cited)
        yield from provenance.orders(cited)
    try:
        yield from _Case(hearing, said, rewritings).objections()
    except (ValueError, ArithmeticError):  # pydantic's refusal is a ValueError
        yield refuted("malformed")
    if said.assistant:
        yield unsure("from_assistant", assistant=said.assistant)


class _Case:
    def __init__(self, hearing: Hearing, said: Instruction, rewritings: Mapping[str, Rewriting]) -> None:
        self._hearing = hearing
        self._proposal = hearing.proposal
        self._situation = hearing.situation
        self._rewritings = rewritings
        self._today = hearing.situation.me.day_of(said.date)
        self._words = "\n".join([said.text, "" if addresses_a_machine(plain(said.pointed)) else said.pointed])
        self._said = said
        self._quoted = [quote.evidence.quote for quote in hearing.quotes[1:]]

    def objections(self) -> Objections:
        after, over = self._proposal.after, self._proposal.over
        documents = [each.before for each in self._rewritings.values() if each.before]
        if any(is_hidden(quote, contents) for quote in self._quoted for contents in documents):
            yield refuted("hidden_text")
        match self._proposal.kind:
            case Kind.AMOUNT:
                yield from self._own_word(Decimal(str(after)) in self._figures(quoted=False))
            case Kind.CLOSE_DATE:
                yield from self._own_word(self._is_named(date.fromisoformat(str(after))))
            case Kind.STAGE:
                names = (plain(Words(language)(f"stage.{Stage(str(after))}")) for language in ("en", "ja"))
                yield from self._own_word(any(name in plain(self._words) for name in names))
            case Kind.NEXT_STEP:
                yield from self._founded(str(after))
            case Kind.TASK if over is None:
                task = Task.model_validate(after)
                yield from self._founded(f"{task.title}\n{task.due or ''}", from_sources=True)
            case Kind.TASK:
                pass
            case Kind.CONTACT:
                yield from self._contact(Contact.model_validate(after))
            case Kind.DRAFT:
                yield from self._draft(Draft.model_validate(after), Draft.model_validate(over) if over else None)
            case Kind.DOCUMENT:
                yield from self._document(self._rewritings[self._proposal.place.id])
            case _:
                yield unsure("cannot_check")

    def _own_word(self, is_theirs: bool) -> Objections:
        """What a customer has plainly said is written by the proactive loop, so here it is only asked about."""
        if not is_theirs:
            yield unsure("not_your_words")

    def _is_named(self, day: date) -> bool:
        return day in self._days_in(self._words) or day in self._moved_days([])

    def _days_in(self, text: str) -> list[date]:
        return [each.value for each in find_dates(text, today=self._today, zone=self._situation.me.timezone)]

    def _moved_days(self, edits: Sequence[tuple[str, str]]) -> set[date]:
        deal = self._situation.deal
        standing = [day for text in (self._words, *(before for before, _ in edits)) for day in self._days_in(text)]
        standing += [deal.close_date] if deal and deal.close_date else []
        return founded_days(self._said.text, standing, today=self._today, zone=self._situation.me.timezone)

    def _contact(self, person: Contact) -> Objections:
        email, directory = person.email or "", self._hearing.directory
        if not email or not any(email in plain(text) for text in (self._words, *self._quoted)):
            yield refuted("address_not_stated")
        elif directory.is_ours(email):
            yield refuted("not_their_address", address=email, customer=self._situation.company.name)
        elif email not in plain(self._said.text) and not directory.employers(email):
            yield unsure("not_their_address", address=email, customer=self._situation.company.name)

    def _draft(self, draft: Draft, was: Draft | None) -> Objections:
        """Stricter than a reply's check: whoever quotes a mail must not thereby gain its headers as recipients."""
        allowed = {email for person in self._situation.contacts for email in person.emails}
        allowed |= {person.email for person in (*was.to, *was.cc)} if was else set()
        if not draft.to:
            yield refuted("malformed")
        for person in (*draft.to, *draft.cc):
            if person.email not in allowed or is_no_reply(person.email):
                yield refuted("unknown_recipient", address=person.email)
        stood = f"{was.subject}\n{was.body}" if was else ""
        yield from self._founded(f"{draft.subject}\n{draft.body}", stood, from_sources=True)

    def _document(self, rewriting: Rewriting) -> Objections:
        """What the document said already may be repeated, unless it is out of sight or speaks to an assistant."""
        blocks = rewriting.before.blocks if rewriting.before else ()
        shown = (block.text for block in blocks if not block.hidden and not addresses_a_machine(plain(block.text)))
        written = "\n".join(passage.after for passage in rewriting.passages if not passage.computed)
        yield from self._founded(written, "\n".join(shown), from_sources=not blocks)

    def _founded(self, text: str, stood: str = "", *, from_sources: bool = False) -> Objections:
        """`stood` was there before. Only `from_sources` may it draw on more of a source than is quoted."""
        situation = self._situation if from_sources else self._situation.model_copy(update={"earlier": ()})
        next_steps = (deal.next_step or "" for deal in situation.deals)
        given = [self._words, stood, *self._quoted, *self._spelled_figures(), *self._spelled_days(text), *next_steps]
        if invented := unfounded(text, situation, today=self._today, given="\n".join(given)):
            yield unsure("not_given", value=invented)

    def _spelled_figures(self) -> list[str]:
        """Each founded figure as a sum and as a bare number, and as the edits write it."""
        founded = self._figures(quoted=True)
        return [*(f"{figure:f} JPY {figure:f}" for figure in founded), *respelled(self._edits, founded)]

    def _spelled_days(self, text: str) -> list[str]:
        """The founded days, and each in the text that is one of them with day and month changed over, as 05/04."""
        days = {*self._moved_days(self._edits), *self._days_in(self._words)}
        days |= {deal.close_date for deal in self._situation.deals if deal.close_date}
        swapped = {(day.year, day.day, day.month) for day in days}
        written = find_dates(text, today=self._today, zone=self._situation.me.timezone)
        either_way = (each.value for each in written if each.ambiguous and each.value.timetuple()[:3] in swapped)
        return [day.isoformat() for day in (*days, *either_way)]

    def _figures(self, *, quoted: bool) -> set[Decimal]:
        """Those that were given, and those that follow from them."""
        deal = self._situation.deal
        recorded: Sequence[Decimal] = [deal.amount] if deal and deal.amount is not None else []
        return founded_figures(
            self._said.text,
            standing=[*figures_in(self._words.removeprefix(self._said.text)), *recorded],
            quoted=[figure for quote in self._quoted for figure in figures_in(quote)] if quoted else [],
            edits=self._edits,
        )

    @cached_property
    def _edits(self) -> list[tuple[str, str]]:
        edits = [(each.before, each.after) for rewriting in self._rewritings.values() for each in rewriting.passages]
        if isinstance(over := self._proposal.over, dict) and isinstance(after := self._proposal.after, dict):
            edits += [(str(over.get("body", "")), str(after.get("body", "")))]
        return edits
