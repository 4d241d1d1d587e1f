"""What one job's tools share: the errand, what has been shown so far, and the names by which a model knows things."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pydantic import Field

from salesdesk.agent.errand import Errand
from salesdesk.agent.tools.kit import Arguments, Misstep
from salesdesk.records.asking import Citation, EditDocument, Intent, RewriteDraft
from salesdesk.records.base import DealId, stable_id
from salesdesk.records.crm import Deal, Draft
from salesdesk.records.documents import DocumentFile
from salesdesk.records.errors import Problem
from salesdesk.tokens import fold


class Quoted(Arguments):
    source: str = Field(description="A source's id, or a document's name")
    quote: str = Field(description="A sentence from it, letter for letter")


class Scope:
    def __init__(self, errand: Errand) -> None:
        self.errand = errand
        self.recall = errand.recall
        self.customers: set[str] = set()  # whose text has been shown
        self.versions: dict[str, str] = {}  # of the documents and drafts that have been shown
        self.results: dict[str, tuple[str, bool]] = {}  # each whole text and whether it is data, by reference
        self.proposals: dict[int, Intent] = {}  # by number
        self.has_seen_internal = False
        self.orders: list[str] = []  # that outside text has given to an assistant
        self.was_corrected = False  # an answer has been sent back once

    @property
    def customer(self) -> str | None:
        """The one that is in scope, if any."""
        return customer_of(self.errand.deal) if self.errand.deal else None

    def customer_on(self, deal: DealId | None) -> str | None:
        return customer_of(found) if (found := self.recall.deal(deal)) else None

    def shows(self, deal: DealId | None, *, all_customers: bool) -> bool:
        return all_customers or not self.customer or self.customer_on(deal) == self.customer

    def customers_on(self, deals: Iterable[DealId | None]) -> tuple[str, ...]:
        return tuple(sorted(set(filter(None, map(self.customer_on, deals)))))

    def customer_name(self, deal: Deal) -> str:
        return self.recall.directory.company(deal.company).name if deal.company else ""

    def deal(self, id_: str) -> Deal:
        """Without an id, the one in scope."""
        if deal := self.recall.deal(id_) if id_ else self.errand.deal:
            return deal
        raise Misstep(f"There is no deal {id_[:80]!r}. Give its id, as list_deals shows it.")

    def documents(self) -> dict[str, DocumentFile]:
        """By name, since a document's id depends on where its folder is."""
        pointed = [self.errand.opened.file] if self.errand.opened else []
        # A daily or weekly report speaks of every customer, and is on no deal by which to tell so.
        listed = (file for file in self.recall.documents() if file.deal or not file.covers)
        files = {file.id: file for file in (*listed, *pointed)}.values()
        alike = Counter(file.name for file in files)

        def name(file: DocumentFile) -> str:
            return file.name if alike[file.name] == 1 else f"{Path(file.path).parent.name}/{file.name}"

        still_alike = Counter(map(name, files))
        named = {name(f) if still_alike[name(f)] == 1 else f"{name(f)} {f.id[-6:]}": f for f in files}
        return dict(sorted(named.items()))

    def name_of(self, document: str) -> str:
        return next((name for name, file in self.documents().items() if file.id == document), document)

    def document(self, name: str) -> DocumentFile:
        if file := self._named(name):
            return file
        raise Misstep(f"There is no document {name[:80]!r}. Give its name, as read_deal or search shows it.")

    def draft(self, id_: str) -> Draft:
        if draft := self.recall.draft(id_):
            return draft
        raise Misstep(f"There is no draft {id_[:80]!r}. read_drafts shows them.")

    async def visible(self, text: str, source: str) -> str:
        """A source's text, or some of it, without what is hidden in the file that it was read from."""
        if file := next((each for each in self.recall.documents() if each.source == source), None):
            with suppress(Problem):
                for block in (await self.recall.open(file.id)).contents.blocks:
                    text = text.replace(block.text, "") if block.hidden else text
        return text

    async def citation(self, quoted: Quoted) -> Citation | None:
        file = None if self.recall.source(quoted.source) else self._named(quoted.source)
        cited = self.recall.cite(file.source if file else quoted.source, quoted.quote)
        source = self.recall.source(cited.source) if cited else None
        return cited if cited and source and cited.quote in await self.visible(source.text, source.id) else None

    async def citations(self, quotes: Iterable[Quoted]) -> tuple[Citation, ...]:
        cited = []
        for quoted in quotes:
            if not (citation := await self.citation(quoted)):
                raise Misstep(f"{quoted.source[:80]} does not say {quoted.quote[:200]!r}. Copy it exactly, or omit it.")
            cited.append(citation)
        return tuple(cited)

    def deal_changed_by(self, intent: Intent) -> DealId | None:
        if isinstance(intent, EditDocument):
            opened, file = self.errand.opened, self.recall.document(intent.document)
            if opened and opened.file.id == intent.document and self.errand.deal:
                return self.errand.deal.id
            return file.deal if file else None
        if isinstance(intent, RewriteDraft):
            return self.draft(intent.draft).deal
        if intent.kind == "complete_task":
            return next((task.deal for task in self.recall.tasks() if task.id == intent.task), None)
        return intent.deal

    def _named(self, name: str) -> DocumentFile | None:
        files = self.documents()
        return files.get(name) or next((file for known, file in files.items() if fold(known) == fold(name)), None)


def customer_of(deal: Deal) -> str:
    """A deal that has no company is a customer to itself."""
    return deal.company or deal.id


def version_of(draft: Draft) -> str:
    return stable_id("body", draft.body)
