"""Who did what, when, on which evidence and under which rule: the ledger and the rules' history as one list."""

import csv
import io
from dataclasses import astuple, dataclass, fields, replace
from datetime import datetime
from pathlib import Path

from salesdesk.desk.cards import Card, Cards
from salesdesk.desk.context import Context
from salesdesk.desk.rules import made
from salesdesk.desk.sentences import rule_sentence
from salesdesk.formats.saving import replace_file
from salesdesk.formats.sheets.cells import guarded
from salesdesk.records.changes import Entry, Status
from salesdesk.records.errors import Problem
from salesdesk.records.rules import RuleVersion
from salesdesk.store.database import FILE_NAME


@dataclass(frozen=True)
class AuditLine:
    """Its columns' titles are the sentences `audit.column.NAME`."""

    at: datetime
    who: str
    action: str
    deal: str
    what: str
    before: str
    after: str
    evidence: str
    said_by: str
    rule: str
    outcome: str
    change: str  # an id, for `trace`


class Audit:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store

    def lines(self, *, limit: int = -1) -> list[AuditLine]:
        """Newest first."""
        cards = Cards(self._context)
        lines = [self._approval(version) for version in self._store.rules.history() if version.cause != "starter"]
        lines += [self._write(entry, cards) for entry in self._store.ledger.entries(limit=limit)]
        for change in self._store.changes.having(Status.REJECTED):
            if change.answered_at:
                lines.append(self._line(cards.of(change), "reject", at=change.answered_at, by_person=True))
        lines.sort(key=lambda line: line.at)
        return lines[::-1] if limit < 0 else lines[::-1][:limit]

    def export(self, path: Path) -> int:
        """Writes all of it as CSV that Excel opens, and gives the number of lines. Raises `Problem`."""
        if path.name.startswith(FILE_NAME):
            raise Problem("backup.in_the_way", file=str(path))
        lines = self.lines()
        writer = csv.writer(text := io.StringIO())
        writer.writerow(self._context.words(f"audit.column.{field.name}") for field in fields(AuditLine))
        for line in lines:
            writer.writerow([line.at.isoformat(timespec="seconds"), *map(guarded, astuple(line)[1:])])
        replace_file(path, text.getvalue().encode("utf-8-sig", "replace"))
        return len(lines)

    def _write(self, entry: Entry, cards: Cards) -> AuditLine:
        change = self._store.changes.get(entry.change)
        action = change.by if entry.action == "write" else entry.action
        line = self._line(cards.of(change), action, at=entry.at, by_person=entry.by_person)
        outsider = "crm.someone" if change.outside == "person" else "crm.automation"
        return replace(
            line,
            who=self._context.words(outsider) if change.outside else line.who,
            before=cards.value(change, entry.seen),
            after=cards.value(change, entry.value),
            outcome=self._context.words(f"audit.outcome.{entry.outcome or 'unknown'}"),
        )

    def _line(self, card: Card, action: str, *, at: datetime, by_person: bool) -> AuditLine:
        words, me = self._context.words, self._context.me
        version = self._store.rules.version(card.change.rule_version)
        return AuditLine(
            at=at.astimezone(me.zone),
            who=me.name if by_person else "salesdesk",
            action=words(f"audit.action.{action}"),
            deal=card.deal_name,
            what=card.label,
            before=card.before,
            after=card.after,
            evidence="\n".join(quote.text for quote in card.quotes),
            said_by="\n".join(quote.credit for quote in card.quotes),
            rule=self._rule(version) if version else "",
            outcome=words("audit.outcome.not_written"),
            change=card.change.id,
        )

    def _approval(self, version: RuleVersion) -> AuditLine:
        words, kind = self._context.words, version.rule.kind
        previous = self._store.rules.history(kind)[: version.edition - 1]
        return AuditLine(
            at=version.at.astimezone(self._context.me.zone),
            who=version.by or "salesdesk",
            action=words("audit.action.approve" if version.by else "audit.action.stop"),
            deal="",
            what=words(f"field.{kind}"),
            before=rule_sentence(previous[-1].rule, words) if previous else "",
            after=rule_sentence(version.rule, words),
            evidence=made(version, self._context),
            said_by="",
            rule=self._rule(version),
            outcome=words("audit.outcome.succeeded"),
            change="",
        )

    def _rule(self, version: RuleVersion) -> str:
        words = self._context.words
        return words("audit.rule", kind=words(f"field.{version.rule.kind}"), edition=version.edition)
