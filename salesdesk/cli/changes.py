"""Commands that list, answer, undo and trace changes."""

import asyncio
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from salesdesk.cli.accounts import retry_account
from salesdesk.cli.session import Json, confirm, pairs, print_json, print_table, report, say, workspace
from salesdesk.desk.cards import Card
from salesdesk.desk.changes import LISTED
from salesdesk.records.base import DealId
from salesdesk.records.changes import Status
from salesdesk.records.errors import WrongCall

commands = typer.Typer()

Id = Annotated[str, typer.Argument(metavar="ID")]
Ids = Annotated[list[str], typer.Argument(metavar="ID...")]
Cause = Annotated[str | None, typer.Argument(metavar="[ID]", help="A change, or a source for all it caused.")]


def as_plain(card: Card) -> dict[str, object]:
    change = card.change
    shown = {"id", "deal", "before", "after", "status", "evidence", "run", "at", "by", "rule_version", "deadline"}
    return change.model_dump(mode="json", include=shown) | {
        "kind": change.kind,
        "field": change.place.field,
        "rule": card.rule or None,
        "reason": card.why or None,
        "unanswered": card.unanswered or None,
        "corrected": change.corrected_by is not None,
        "model": change.model or None,
        "outside": change.outside,
    }


@commands.command()
def changes(
    everything: Annotated[bool, typer.Option("--all", help="Also your own edits, and what was let pass.")] = False,
    as_json: Json = False,
) -> None:
    """List what was changed, asked and dropped, oldest first."""
    with workspace() as desk:
        cards = desk.changes.newest(Status if everything else LISTED, own_edits=everything)[::-1]
        if as_json:
            print_json(list(map(as_plain, cards)))
        else:
            rows = (
                (c.change.id, c.status, c.deal_name, c.headline, c.quotes[0].text if c.quotes else "") for c in cards
            )
            print_table(desk.words, ("id", "status", "deal", "change", "evidence"), rows)


@commands.command()
def accept(
    ids: Ids,
    value: Annotated[list[str] | None, typer.Option("--set", metavar="FIELD=VALUE", help="Change this first.")] = None,
    deal: Annotated[str | None, typer.Option(metavar="ID", help="The deal that it really concerns.")] = None,
    as_json: Json = False,
) -> None:
    """Say yes to questions."""
    with workspace() as desk:
        if not (value or deal):
            return report(desk, asyncio.run(desk.changes.accept(ids)), as_json=as_json)
        if len(ids) > 1:
            raise WrongCall("cli.amend_one")
        answer = desk.changes.amend(ids[0], pairs(value or []), deal=DealId(deal) if deal else None)
        return report(desk, asyncio.run(answer), as_json=as_json)


@commands.command()
def reject(ids: Ids, as_json: Json = False) -> None:
    """Say no to questions."""
    with workspace() as desk:
        report(desk, asyncio.run(desk.changes.reject(ids)), as_json=as_json)


@commands.command()
def later(ids: Ids, as_json: Json = False) -> None:
    """Keep questions off the briefing until the next working morning."""
    with workspace() as desk:
        report(desk, asyncio.run(desk.changes.later(ids)), as_json=as_json)


@commands.command()
def undo(
    id_: Cause = None,
    everything: Annotated[bool, typer.Option("--all", help="Every automatic change still in force.")] = False,
    restore: Annotated[bool, typer.Option("--restore", help="Put the old value back over your later edit.")] = False,
    as_json: Json = False,
) -> None:
    """Take changes back."""
    if bool(id_) == everything or (everything and restore):
        raise WrongCall("cli.undo_what")
    with workspace() as desk:
        receipts = asyncio.run(desk.changes.undo(id_) if id_ else desk.changes.undo_all())
        if restore:
            receipts = [done for receipt in receipts for done in asyncio.run(desk.changes.restore(receipt.change))]
        report(desk, receipts, as_json=as_json)


@commands.command()
def redo(
    id_: Cause = None,
    everything: Annotated[bool, typer.Option("--all", help="All that the last `undo --all` took back.")] = False,
    as_json: Json = False,
) -> None:
    """Put undone changes back in force."""
    if bool(id_) == everything:
        raise WrongCall("cli.undo_what")
    with workspace() as desk:
        report(desk, asyncio.run(desk.changes.redo(id_) if id_ else desk.changes.redo_all()), as_json=as_json)


@commands.command()
def feedback(
    id_: Id,
    verdict: Literal["good", "bad", "forget"],
    comment: Annotated[str, typer.Argument()] = "",
    as_json: Json = False,
) -> None:
    """Mark a change or a draft as good or bad, or forget your marks on it. Later proposals like it follow them."""
    with workspace() as desk:
        if verdict == "forget":
            desk.learning.forget(id_)
        else:
            desk.learning.rate(id_, good=verdict == "good", comment=comment)
        confirm(desk.words(f"learning.{verdict}"), as_json=as_json)


def list_marks(*, as_json: bool) -> None:
    """List the good and bad marks that are in use."""
    with workspace() as desk:
        found = desk.learning.lessons()
        if as_json:
            print_json([each.feedback.model_dump(mode="json") | {"effect": each.effect} for each in found])
        else:
            rows = ((each.feedback.change, each.card.headline, each.effect, each.feedback.comment) for each in found)
            print_table(desk.words, ("id", "change", "effect", "comment"), rows)


@commands.command()
def trace(
    id_: Id,
    whole: Annotated[bool, typer.Option("--whole", help="Also each request and raw reply.")] = False,
    as_json: Json = False,
) -> None:
    """Show every step, model call, cost and error of one run, by its id or a change's."""
    with workspace() as desk:
        found = desk.changes.trace(id_)
        print_json(found.as_plain()) if as_json else say(found.as_text(desk.words, whole=whole))


@commands.command()
def retry(id_: Id, as_json: Json = False) -> None:
    """Queue a run that failed once more; or sync an account now, with what was skipped."""
    with workspace() as desk:
        if any(card.account.id == id_ for card in desk.accounts.all()):
            return retry_account(desk, id_, as_json=as_json)
        desk.changes.retry(id_)
        return confirm(desk.words("cli.queued"), as_json=as_json)


@commands.command()
def audit(
    export: Annotated[Path | None, typer.Option(metavar="FILE", help="Write it as CSV.")] = None, as_json: Json = False
) -> None:
    """List who wrote what, when, on which evidence and under which version of which rule; newest first."""
    with workspace() as desk:
        if export:
            count = desk.audit.export(export)
            print_json({"lines": count}) if as_json else say(desk.words("audit.exported", count=count, file=export))
        elif as_json:
            print_json([asdict(line) | {"at": line.at.isoformat()} for line in desk.audit.lines()])
        else:
            rows = (
                (f"{line.at:%Y-%m-%d %H:%M}", line.who, line.action, line.deal, line.what, line.after, line.rule)
                for line in desk.audit.lines()
            )
            print_table(desk.words, ("at", "who", "action", "deal", "change", "after", "rule"), rows)
