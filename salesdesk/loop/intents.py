"""Turns what a plan intends into proposals, each with the sentence as its first evidence."""

from collections.abc import Sequence
from typing import NamedTuple

from salesdesk.agent.errand import Errand
from salesdesk.loop.papers import Paper, Papers
from salesdesk.memory.recall import Recall
from salesdesk.records.asking import (
    AddPerson,
    AddTask,
    Citation,
    CompleteTask,
    EditDocument,
    Intent,
    RewriteDraft,
    SetField,
    WriteDocument,
    WriteDraft,
)
from salesdesk.records.base import ContactId, DealId, DraftId, Note, TaskId, note, stable_id
from salesdesk.records.crm import Address, Contact, Deal, Draft, Task
from salesdesk.records.errors import Problem
from salesdesk.records.files import Instruction, Mail
from salesdesk.records.profile import Profile
from salesdesk.records.proposals import Evidence, Kind, Proposal, Stored
from salesdesk.records.sources import Source


class Proposed(NamedTuple):
    proposal: Proposal
    paper: Paper | None = None


def merged(intents: Sequence[Intent]) -> list[Intent]:
    """With all edits of one document as one, in the place of the first."""
    by_key: dict[object, Intent] = {}
    for index, intent in enumerate(intents):
        key = (intent.document, intent.digest) if isinstance(intent, EditDocument) else index
        if isinstance(intent, EditDocument) and isinstance(first := by_key.get(key), EditDocument):
            revisions = tuple(dict.fromkeys((*first.revisions, *intent.revisions)))
            grounds = {"because": (*first.because, *intent.because), "doubt": first.doubt or intent.doubt}
            intent = first.model_copy(update={"revisions": revisions, **grounds})
        by_key[key] = intent
    return list(by_key.values())


def is_in_scope(intent: Intent, scope: Deal | None, recall: Recall) -> bool:
    """False if it names a deal of another customer. A document, draft or task that it names is the checker's matter."""
    deal = None if isinstance(intent, EditDocument | RewriteDraft | CompleteTask) else recall.deal(intent.deal)
    return not scope or not deal or deal.id == scope.id or (deal.company is not None and deal.company == scope.company)


class Proposer:
    def __init__(self, errand: Errand, said: Source, papers: Papers) -> None:
        self._errand = errand
        self._recall = errand.recall
        self._said = said
        self._papers = papers

    async def attempt(self, intent: Intent) -> Proposed | Note | None:
        """None for what is no write of its own. A note says why it cannot even be proposed."""
        if not is_in_scope(intent, self._errand.deal, self._recall):
            return note("asking.other_customer")
        try:
            return await self._propose(intent)
        except Problem as problem:
            return problem.note

    async def _propose(self, intent: Intent) -> Proposed | None:
        quoted = [await self._evidence(each) for each in dict.fromkeys(intent.because)]
        evidence = (own_words(self._said, self._recall.me), *quoted)
        match intent:
            case SetField():
                kind = Kind(intent.field)
                return Proposed(Proposal.of_field(self._deal(intent.deal).id, kind, intent.value, *evidence))
            case AddTask():
                id_ = TaskId(stable_id("task", self._said.id, intent.deal, intent.title, intent.due))
                task = Task(id=id_, **intent.model_dump(include={"deal", "title", "due", "owed_by"}))
                return Proposed(Proposal.of_record(self._deal(intent.deal).id, task, *evidence))
            case CompleteTask():
                if not (open_ := next((each for each in self._recall.tasks() if each.id == intent.task), None)):
                    raise Problem("deals.task_not_found", id=intent.task)
                return _rewritten(open_.deal, open_, evidence, done=True)
            case AddPerson():
                return Proposed(Proposal.of_record(intent.deal, self._contact(intent), *evidence))
            case WriteDraft():
                return Proposed(Proposal.of_record(intent.deal, self._draft(intent), *evidence))
            case RewriteDraft():
                draft = self._editable(intent)
                return _rewritten(draft.deal, draft, evidence, body=intent.body)
            case EditDocument():
                deal = self._deal_of(intent)
                paper = await self._papers.revised(intent, now=self._said.at)
                return Proposed(paper.proposal(deal, evidence), paper)
            case WriteDocument():
                file = self._papers.new_file(self._deal(intent.deal), intent.title, self._said.at, purpose="report")
                paper = await self._papers.markdown(file, intent.text)
                return Proposed(paper.proposal(intent.deal, evidence), paper)
        return None

    async def _evidence(self, cited: Citation) -> Evidence:
        if not (source := self._recall.source(cited.source)):
            raise Problem("sources.not_found", id=cited.source)
        if await self._papers.hides(cited):
            raise Problem("checking.hidden_text")
        return source.evidence(cited.quote)

    def _deal(self, id_: DealId) -> Deal:
        if deal := self._recall.deal(id_):
            return deal
        raise Problem("deals.not_found", id=id_)

    def _deal_of(self, edit: EditDocument) -> DealId | None:
        """A document that is on no deal is edited only if the person has pointed at it."""
        errand, file = self._errand, self._recall.document(edit.document)
        if errand.opened and errand.opened.file.id == edit.document:
            return errand.deal.id if errand.deal else None
        if file and not file.deal:
            raise Problem("documents.on_no_deal", file=file.name)
        return file.deal if file else None

    def _contact(self, person: AddPerson) -> Contact:
        email, directory = person.email.strip().lower(), self._recall.directory
        if not (company := self._deal(person.deal).company):
            raise Problem("deals.no_company", id=person.deal)
        for other in (each for employer in directory.employers(email) for each in directory.contacts_of(employer)):
            if email in other.emails:
                raise Problem("deals.address_taken", address=email, name=other.name)
        id_ = ContactId(stable_id("contact", email))
        return Contact(id=id_, name=person.name, email=email, title=person.title, company=company)

    def _draft(self, wanted: WriteDraft) -> Draft:
        me, company = self._recall.me, self._deal(wanted.deal).company
        contacts = self._recall.directory.contacts_of(company) if company else ()
        names = {email: contact.name for contact in contacts for email in contact.emails}
        answered = self._recall.source(wanted.answers)
        parts = answered.placement.parts if answered and answered.placement else ()
        is_theirs = any(part.company == company for part in parts)
        mail = answered.content if answered and is_theirs and isinstance(answered.content, Mail) else None
        return Draft(
            id=DraftId(stable_id("draft", self._said.id, wanted.deal, wanted.to)),
            deal=wanted.deal,
            source=answered.id if answered and mail else self._said.id,
            purpose="asked",
            sender=Address(email=me.emails[0], name=me.name),
            to=tuple(Address(email=email, name=names.get(email, "")) for email in map(str.lower, wanted.to)),
            subject=" ".join(wanted.subject.split()),
            body=wanted.body,
            references=(*mail.references, *filter(None, [mail.message_id])) if mail else (),
        )

    def _editable(self, wanted: RewriteDraft) -> Draft:
        draft = self._recall.draft(wanted.draft)
        if not draft:
            raise Problem("deals.draft_not_found", id=wanted.draft)
        if draft.account or draft.saved_outside:
            raise Problem("asking.draft_elsewhere", subject=draft.subject)
        if draft.body != wanted.was:
            raise Problem("asking.draft_changed", subject=draft.subject)
        return draft


def own_words(said: Source, me: Profile) -> Evidence:
    sentence = said.content
    assert isinstance(sentence, Instruction)
    return Evidence(source=said.id, quote=sentence.text, speaker=sentence.assistant or me.name, side="us", at=said.at)


def _rewritten(deal: DealId | None, record: Stored, evidence: tuple[Evidence, ...], **fields: object) -> Proposed:
    proposal = Proposal.of_record(deal, record.model_copy(update=fields), *evidence)
    return Proposed(proposal.model_copy(update={"over": record.model_dump(mode="json")}))
