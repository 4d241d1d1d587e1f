"""Commands for the playbook: lessons, and each customer's page."""

import asyncio
from typing import Annotated

import typer

from salesdesk.cli.changes import list_marks
from salesdesk.cli.session import Json, print_json, say, warn, workspace
from salesdesk.desk import Desk
from salesdesk.desk.playbook import LessonCard, labelled
from salesdesk.records.base import DealId

commands = typer.Typer()
lessons = typer.Typer(help="List, add or show your playbook's lessons. Alone, it lists the good and bad marks in use.")
commands.add_typer(lessons, name="lessons")


@lessons.callback(invoke_without_command=True)
def by_default(context: typer.Context, as_json: Json = False) -> None:
    if not context.invoked_subcommand:
        list_marks(as_json=as_json)


@lessons.command("list")
def list_(search: Annotated[str, typer.Argument(metavar="[WORDS]")] = "", as_json: Json = False) -> None:
    """Proposed ones first. Answer those with `accept` or `reject`."""
    with workspace() as desk:
        asyncio.run(desk.playbook.take_up_pages())
        for trouble in desk.playbook.troubles():
            warn(f"{trouble.title}\n  {trouble.reason}")
        cards = [*desk.playbook.proposed(search), *desk.playbook.cards(search)]
        if as_json:
            print_json([_as_plain(desk, card) for card in cards])
        else:
            say("\n\n".join(_described(desk, card) for card in cards) or desk.words("playbook.cli.none"))


@lessons.command()
def add(
    advice: str,
    *,
    when: Annotated[str, typer.Option(metavar="TEXT", help="The situation in which it applies.")] = "",
    topics: Annotated[str, typer.Option(metavar="A,B", help="One of them must have come up on the deal.")] = "",
    stages: Annotated[str, typer.Option(metavar="A,B", help="Such as proposal,negotiation.")] = "",
    occasions: Annotated[str, typer.Option(metavar="A,B", help="Of meeting, mail and proposal.")] = "",
    deal: Annotated[str, typer.Option(metavar="ID", help="The deal that it came from.")] = "",
    as_json: Json = False,
) -> None:
    """Write a lesson of your own."""
    with workspace() as desk:
        conditions = desk.playbook.conditions(
            {"when": when, "topics": topics, "stages": stages, "occasions": occasions}
        )
        lesson = asyncio.run(desk.playbook.write(advice, conditions, deal=DealId(deal) if deal else None))
        _show(desk, lesson.id, as_json=as_json)


@lessons.command()
def show(id_: Annotated[str, typer.Argument(metavar="ID")], as_json: Json = False) -> None:
    """Print one with its before and after, its quotes and its page."""
    with workspace() as desk:
        asyncio.run(desk.playbook.take_up_pages())
        _show(desk, id_, as_json=as_json)


@commands.command()
def account(customer: str, as_json: Json = False) -> None:
    """Bring a customer's page in the playbook up to date, and print it."""
    with workspace() as desk:
        page = asyncio.run(desk.playbook.account(customer))
        if as_json:
            print_json(
                {"company": page.company.id, "name": page.company.name, "path": str(page.path), "text": page.text}
            )
        else:
            say(f"{page.text}\n{page.path}")


def _show(desk: Desk, id_: str, *, as_json: bool) -> None:
    card = desk.playbook.card(id_)
    if as_json:
        print_json(_as_plain(desk, card))
        return
    lines = labelled([("before", card.lesson.before), ("after", card.lesson.after)], desk.words)
    lines += [desk.words("today.because", quote=quote.text, credit=quote.credit) for quote in card.quotes]
    say("\n  ".join(filter(None, [_described(desk, card), *lines, str(desk.playbook.page_of(card.lesson.id) or "")])))


def _described(desk: Desk, card: LessonCard) -> str:
    lesson, waits = card.lesson, card.question and desk.words("playbook.cli.proposed", id=card.question)
    lines = [
        f"{lesson.id}  {lesson.advice}",
        lesson.conditions.when,
        " · ".join(card.limits),
        card.origin,
        card.doubt,
        waits,
    ]
    return "\n  ".join(filter(None, lines))


def _as_plain(desk: Desk, card: LessonCard) -> dict[str, object]:
    path = desk.playbook.page_of(card.lesson.id)
    state = {"status": "proposed" if card.question else "accepted", "question": card.question}
    return card.lesson.model_dump(mode="json") | state | {"path": path and str(path)}
