"""What every command does: open the workspace, and print for a person or a program."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Annotated

import typer

from salesdesk.app import log_to, open_desk, system_language
from salesdesk.desk import Desk
from salesdesk.home import chosen_home
from salesdesk.records.base import Note
from salesdesk.records.changes import Receipt
from salesdesk.records.errors import Damaged, Problem, WrongCall
from salesdesk.store.database import FILE_NAME, check_file
from salesdesk.words import Words

Json = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


@contextmanager
def workspace(*, any_model: bool = False) -> Iterator[Desk]:
    """The chosen workspace, which must have been made. A problem inside is worded in its language."""
    home = chosen_home()
    if not (home / FILE_NAME).exists():
        check_file(home / FILE_NAME)
        raise Problem("workspace.missing", home=str(home))
    with closing(open_desk(home)) as desk:
        if desk.settings.is_new:
            raise Problem("workspace.missing", home=str(home))
        log_to(home)
        if fault := desk.safety.policy.fault:
            warn(desk.words.note(fault))
        try:
            if not any_model:
                desk.models.check_chosen()
            yield desk
        except Damaged:
            raise
        except Problem as problem:
            warn(desk.words.note(problem.note))
            raise typer.Exit(exit_code(problem)) from problem


def exit_code(problem: Problem) -> int:
    return 2 if isinstance(problem, WrongCall) else 1


def plain(text: object) -> str:
    """A customer's text must not steer the terminal."""
    return _CONTROL.sub("", "" if text is None else str(text))


def say(text: str) -> None:
    print(plain(text))


def warn(text: str) -> None:
    print(plain(text), file=sys.stderr)


def fail(problem: Note) -> None:
    warn(Words(system_language()).note(problem))


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=2))


def confirm(text: str, *, as_json: bool) -> None:
    """For a command that has no more to show than that it is done."""
    print_json({"message": text}) if as_json else say(text)


def print_table(words: Words, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """`columns` are the keys of their titles, below `column`."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for column in columns:
        table.add_column(words(f"column.{column}"), no_wrap=column == "id", overflow="fold")
    for row in rows:
        table.add_row(*(Text(plain(cell)) for cell in row))
    if table.rows:
        Console(width=None if sys.stdout.isatty() else 200).print(table)
    else:
        say(words("cli.nothing"))


def pairs(items: Iterable[str]) -> dict[str, str]:
    for item in items:
        if "=" not in item:
            raise WrongCall("cli.not_a_pair", value=item)
    return {name.strip(): value for name, _, value in (item.partition("=") for item in items)}


def report(desk: Desk, receipts: Sequence[Receipt], *, as_json: bool) -> None:
    """Says what became of each write, and exits with 1 if any did not happen."""
    words = desk.words
    if as_json:
        print_json([r.model_dump(mode="json") | {"why": words.note(r.why) if r.why else None} for r in receipts])
    elif not receipts:
        say(words("cli.no_change"))
    failed = [receipt for receipt in receipts if receipt.result in ("failed", "unknown")]
    for receipt in receipts:
        card = desk.changes.get(receipt.change)
        key = "cli.receipt" if card.deal_name else "cli.receipt_without_deal"
        lines = [words(key, status=card.status, deal=card.deal_name, what=card.headline, id=receipt.change)]
        lines += [words.note(receipt.why)] if receipt.why else []
        lines += [words("cli.can_restore", id=receipt.change)] if receipt.can_restore else []
        if receipt in failed or not as_json:
            (warn if receipt in failed else say)("\n  ".join(lines))
    if failed:
        raise typer.Exit(1)
