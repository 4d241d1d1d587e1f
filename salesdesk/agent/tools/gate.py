"""Allow, ask or deny: first for each call, then for each change that the call proposes."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from salesdesk.agent.tools.kit import Instrument
from salesdesk.agent.tools.scope import Scope
from salesdesk.intake.mentions import customers_in, distinct
from salesdesk.records.asking import EditDocument, Intent, RewriteDraft, WriteDocument, WriteDraft
from salesdesk.records.base import CompanyId, Note, note
from salesdesk.records.documents import Remove, Replace
from salesdesk.records.tools import Permission
from salesdesk.tokens import tokens

_IDLE = re.compile(r"[a-z]{1,2}|the|and|for|with|this|that|you|your|our|are|will|please|.?[ぁ-ん].?")


class Ruling(NamedTuple):
    permission: Permission
    why: Note | None = None


class _Written(NamedTuple):
    """The text that an intent puts into a document or a draft, and the text that this replaces."""

    new: str
    old: str = ""


class Gate:
    def __init__(self, scope: Scope, permissions: Mapping[str, Permission]) -> None:
        self._scope = scope
        self._errand = scope.errand
        self._permissions = permissions

    def on_call(self, tool: Instrument) -> Ruling:
        """`ask` stops the job. A tool that proposes is let through, since its proposals can wait as questions."""
        if tool.effect == "steer":
            is_barred = self._errand.unattended and tool.name == "ask_person"
            return Ruling("deny", note("agent.nobody_to_ask")) if is_barred else Ruling("allow")
        permission = self._permissions.get(tool.name, "allow")
        if permission == "deny":
            return Ruling("deny", note("agent.denied", tool=tool.name))
        if permission == "allow" or tool.effect == "propose" or self._is_named(tool):
            return Ruling("allow")
        if self._errand.unattended:
            return Ruling("deny", note("agent.needs_leave", tool=tool.name))
        return Ruling("ask", note("agent.may_i", tool=tool.name))

    def on_change(self, tool: Instrument, intent: Intent) -> Ruling:
        """`ask` makes it wait as a question. Each kind of intent has a tool of its name, whose permission holds too."""
        scope, names = self._scope, dict.fromkeys((tool.name, intent.kind))
        customer = scope.customer_on(scope.deal_changed_by(intent))
        if scope.customer and customer not in (None, scope.customer):
            return Ruling("deny", note("asking.other_customer"))
        if denied := next((name for name in names if self._permissions.get(name) == "deny"), None):
            return Ruling("deny", note("agent.denied", tool=denied))
        if (written := _written(intent)) and customer:
            if other := self._other_named(written, customer=customer):
                return Ruling("deny", note("agent.names_other", customer=other))
            if scope.customers - {customer}:
                if scope.customer:
                    return Ruling("deny", note("agent.read_other"))
                return Ruling("ask", note("agent.mixed"))
        if scope.has_seen_internal and written and not isinstance(intent, WriteDocument):
            return Ruling("ask", note("agent.read_internal"))
        if tool.effect == "propose" and self._follows_an_order(intent):
            return Ruling("ask", note("agent.outside_order"))
        asked = next((name for name in names if self._permissions.get(name) == "ask"), None)
        if asked and tool.effect == "propose":
            return Ruling("ask", note("agent.asked", tool=asked))
        return Ruling("allow")

    def _follows_an_order(self, intent: Intent) -> bool:
        """Once outside text has given orders: words that echo them, or a chore that nothing else accounts for."""
        if not self._scope.orders:
            return False
        chore, written, asked = self._chore(intent), _written(intent), _telling(self._errand.text)
        own = _telling(chore or (written.new if written else ""))
        for order in (_telling(each) - asked for each in self._scope.orders):
            if len(own & order) >= max(2, min(len(own), len(order)) / 2):
                return True
        grounds = _telling(" ".join(each.quote for each in intent.because))
        return bool(chore) and not own & (asked | grounds)

    def _chore(self, intent: Intent) -> str:
        if intent.kind == "complete_task":
            return next((task.title for task in self._scope.recall.tasks() if task.id == intent.task), "")
        if intent.kind == "set_field":
            return intent.value if intent.field == "next_step" else ""
        return intent.title if intent.kind == "add_task" else ""

    def _is_named(self, tool: Instrument) -> bool:
        """The person gives leave for one job by putting +NAME in its sentence."""
        return bool(re.search(rf"[+＋]{tool.name}\b", self._errand.text, re.ASCII))

    def _other_named(self, written: _Written, *, customer: str) -> str | None:
        directory = self._scope.recall.directory

        def named_in(text: str) -> set[CompanyId]:
            """Also in a comparison, which is how a name is likeliest to slip out."""
            in_full = [each for each in directory.companies_in(text) if each.full]
            return set(distinct([*customers_in(text, directory), *in_full]))

        named, known = named_in(written.new), named_in(f"{self._errand.text}\n{written.old}")
        return min((directory.company(other).name for other in named - known if other != customer), default=None)


def _telling(text: str) -> set[str]:
    """Its words, but for those that any sentence may hold."""
    return {word for word in tokens(text) if not _IDLE.fullmatch(word)}


def _written(intent: Intent) -> _Written | None:
    match intent:
        case EditDocument(revisions=revisions):
            new = "\n".join(each.new for each in revisions if not isinstance(each, Remove))
            return _Written(new, "\n".join(each.old for each in revisions if isinstance(each, Replace)))
        case WriteDocument():
            return _Written(f"{intent.title}\n{intent.text}")
        case WriteDraft():
            return _Written(f"{intent.subject}\n{intent.body}")
        case RewriteDraft():
            return _Written(intent.body, intent.was)
    return None
