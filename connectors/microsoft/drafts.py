"""The Drafts folder: reading it, and making and withdrawing our own drafts."""

import re
from contextlib import suppress

from connectors.microsoft.graph import PAGE, Graph, Missing, literal, properties
from connectors.microsoft.shapes import DRAFT_MARKER, IN_REPLY_TO, REFERENCES, Mail
from salesdesk.formats.mail.drafts import one_line, references_of, write_draft
from salesdesk.ports import Conflict
from salesdesk.records.accounts import SavedDraft
from salesdesk.records.crm import Address, Draft

_HEADER = "x-salesdesk-draft"
_FOLDER = ("mailFolders", "drafts", "messages")
_SUBJECT = 255  # characters; Exchange refuses more


class DraftsFolder:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._known: dict[tuple[str, str | None], SavedDraft] = {}

    def saved(self) -> list[SavedDraft]:
        """Asks only for ids and versions, unless one is new. Not by delta, whose lateness could hide a new draft."""
        known, versions = self._known, self.versions()
        if not all(each in known for each in versions):
            select, expand = "changeKey,internetMessageHeaders", properties(DRAFT_MARKER, IN_REPLY_TO)
            mails = self._graph.every(Mail, self._graph.url(*_FOLDER, select=select, expand=expand, top=PAGE))
            self._known = known = {(mail.id, mail.change_key): _saved(mail) for mail in mails}
            versions = list(known)
        return [known[each] for each in versions]

    def versions(self) -> list[tuple[str, str | None]]:
        mails = self._graph.every(Mail, self._graph.url(*_FOLDER, select="changeKey", top=PAGE))
        return list(dict.fromkeys((mail.id, mail.change_key) for mail in mails))

    def text(self, saved: SavedDraft) -> bytes | None:
        # An immutable id goes on to name the sent or deleted copy.
        if all(id_ != saved.id for id_, _ in self.versions()):
            return None
        with suppress(Missing):
            return self._graph.call("GET", self._graph.url("messages", saved.id, "$value")).content
        return None


class OutlookDraftBox:
    def __init__(self, graph: Graph, folder: DraftsFolder) -> None:
        self._graph, self._folder = graph, folder

    def create_draft(self, draft: Draft) -> None:
        """One request makes it whole and marked, so that a lost reply leaves nothing half made or unowned."""
        write_draft(draft)  # refuses an address that no mail can be sent to
        references = references_of(draft)
        if references and (original := self._find(references[-1])):
            with suppress(Missing):
                url = self._graph.url("messages", original, "createReply")
                self._graph.call("POST", url, json={"message": _message(draft, {})})
                return
        # Graph takes only x- headers, so these two are set as the properties from which Exchange writes them.
        thread = {IN_REPLY_TO: references[-1], REFERENCES: " ".join(references)} if references else {}
        self._graph.call("POST", self._graph.url("messages"), json=_message(draft, thread))

    def delete_draft(self, saved: SavedDraft) -> None:
        """Moves it to Deleted Items. A move takes no condition, so an edit just after the look can be had back."""
        if (saved.id, saved.version) not in self._folder.versions():
            raise Conflict
        try:
            url = self._graph.url("messages", saved.id, "move")
            self._graph.call("POST", url, json={"destinationId": "deleteditems"})
        except Missing as error:
            raise Conflict from error

    def _find(self, message_id: str) -> str | None:
        url = self._graph.url("messages", filter=f"internetMessageId eq {literal(message_id)}", select="isDraft")
        return next((mail.id for mail in self._graph.every(Mail, url) if not mail.is_draft), None)


def _saved(mail: Mail) -> SavedDraft:
    answers = re.search(r"[^<>\s]+", mail.extended(IN_REPLY_TO) or mail.header("in-reply-to") or "")
    return SavedDraft(
        id=mail.id,
        version=mail.change_key or "",
        key=mail.extended(DRAFT_MARKER) or mail.header(_HEADER),
        answers=answers[0] if answers else None,
    )


def _message(draft: Draft, extended: dict[str, str]) -> dict[str, object]:
    """Every list of people is given, even if empty, or Outlook would fill it from the original's Reply-To."""
    return {
        "from": _recipient(draft.sender),
        "toRecipients": [_recipient(each) for each in draft.to],
        "ccRecipients": [_recipient(each) for each in draft.cc],
        "bccRecipients": [],
        "subject": one_line(draft.subject)[:_SUBJECT],
        "body": {"contentType": "text", "content": draft.body.replace("\n", "\r\n")},
        # Marked twice, since the documents do not list which properties createReply honours.
        "internetMessageHeaders": [{"name": _HEADER, "value": draft.id}],
        "singleValueExtendedProperties": [
            {"id": id_, "value": value} for id_, value in ({DRAFT_MARKER: draft.id} | extended).items()
        ],
    }


def _recipient(address: Address) -> dict[str, object]:
    return {"emailAddress": {"address": address.email, "name": one_line(address.name) or address.email}}
