"""Tells a model what the checker would make of its proposals, while it can still mend them."""

from collections.abc import Callable, Sequence

from salesdesk.checking.instructions import check_instructed
from salesdesk.loop.intents import Proposed, Proposer, merged
from salesdesk.records.asking import EditDocument, Intent, WriteDocument
from salesdesk.records.base import Note
from salesdesk.records.proposals import Proposal, Verdict
from salesdesk.records.sources import Situation


class Vetting:
    """For one job. Its verdicts are only advice: all is proposed and checked afresh before it is written."""

    def __init__(self, proposer: Proposer, situation_of: Callable[[Proposal], Situation]) -> None:
        self._proposer = proposer
        self._situation_of = situation_of
        self._documents: dict[str, Proposed | Note | None] = {}  # by intent, since revising one takes a while

    async def verdicts(self, new: Sequence[Intent], standing: Sequence[Intent]) -> list[Verdict]:
        """One for each new intent. Nothing is written or stored."""
        together = merged([*standing, *new])
        wholes = [next(whole for whole in together if _includes(whole, intent)) for intent in new]
        results = [await self._proposer.attempt(whole) for whole in wholes]
        known = self._documents | {whole.model_dump_json(): each for whole, each in zip(wholes, results, strict=True)}
        self._documents = {}
        for intent in together:
            if isinstance(intent, EditDocument | WriteDocument):
                key = intent.model_dump_json()
                self._documents[key] = known[key] if key in known else await self._proposer.attempt(intent)
        return [self._verdict(result) for result in results]

    def _verdict(self, result: Proposed | Note | None) -> Verdict:
        if not isinstance(result, Proposed):
            return Verdict(result="refuted" if result else "confirmed", reason=result)
        papers = (each.paper for each in self._documents.values() if isinstance(each, Proposed) and each.paper)
        rewritings = {str(paper.file.id): paper.rewriting for paper in papers}
        return check_instructed(result.proposal, self._situation_of(result.proposal), rewritings)


def _includes(whole: Intent, intent: Intent) -> bool:
    if isinstance(whole, EditDocument) and isinstance(intent, EditDocument):
        return (whole.document, whole.digest) == (intent.document, intent.digest)
    return whole is intent
