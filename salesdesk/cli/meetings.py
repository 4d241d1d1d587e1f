"""Meetings ahead: their preparation, check-ins and cards."""

import asyncio
from collections.abc import Iterable
from typing import Annotated

import typer

from salesdesk.cli.asking import print_report
from salesdesk.cli.session import Json, confirm, print_json, print_table, say, workspace
from salesdesk.desk import Desk
from salesdesk.records.errors import Problem
from salesdesk.records.meetings import Meeting

commands = typer.Typer()

Which = Annotated[str, typer.Argument(metavar="[ID]", help="As `meetings` lists it. Default: the next one.")]


@commands.command()
def meetings(as_json: Json = False) -> None:
    """Lists the next two weeks' meetings with customers and other outsiders."""
    with workspace() as desk:
        coming = desk.meetings.coming()
        if as_json:
            noted = ((each, desk.meetings.note(each.id)) for each in coming)
            print_json([as_plain(each) | {"note": note and str(note)} for each, note in noted])
        else:
            print_meetings(desk, coming)


@commands.command()
def card(meeting: Which = "", as_json: Json = False) -> None:
    """Shows a meeting's card: what to decide, what to ask, and who they are."""
    with workspace() as desk:
        shown = desk.meetings.card(meeting or _next(desk))
        print_json(shown.model_dump(mode="json")) if as_json else say(shown.text)


@commands.command()
def prepare(meeting: Which = "", as_json: Json = False) -> None:
    """Prepares a meeting now, however far ahead it is."""
    with workspace() as desk:
        run = desk.meetings.prepare(meeting or _next(desk))
        print_report(desk, asyncio.run(desk.asking.finish(run)), as_json=as_json)


@commands.command("check-ins")
def check_ins(as_json: Json = False) -> None:
    """Lists the check-ins that wait for you."""
    with workspace() as desk:
        cards = desk.meetings.check_ins()
        if as_json:
            print_json(
                [
                    {name: getattr(each, name) or None for name in ("id", "title", "point", "why", "note", "proposal")}
                    | {"deal": each.check_in.meeting.deal, "deadline": each.check_in.deadline.isoformat()}
                    for each in cards
                ]
            )
        else:
            say("\n\n".join(f"{each.text}\n{each.id}" for each in cards) or desk.words("cli.nothing"))


@commands.command("check-in")
def check_in(
    meeting: Annotated[str, typer.Argument(metavar="ID")],
    answer: Annotated[str, typer.Argument(metavar="good|later|TEXT", help="Any other text says what to change.")],
    as_json: Json = False,
) -> None:
    """Answers a check-in."""
    with workspace() as desk:
        if answer in ("good", "later"):
            (desk.meetings.looks_good if answer == "good" else desk.meetings.later)(meeting)
            confirm(desk.words(f"meetings.answered.{answer}"), as_json=as_json)
        else:
            print_report(desk, asyncio.run(desk.asking.ask(answer, desk.meetings.pointer(meeting))), as_json=as_json)


def as_plain(meeting: Meeting) -> dict[str, object]:
    return meeting.model_dump(mode="json", include={"id", "title", "start", "end", "deal"})


def print_meetings(desk: Desk, listed: Iterable[Meeting]) -> None:
    zone = desk.settings.profile.zone
    rows = ((each.id, desk.words.moment(each.start.astimezone(zone)), each.title) for each in listed)
    print_table(desk.words, ("id", "begins", "meeting"), rows)


def _next(desk: Desk) -> str:
    if coming := desk.meetings.coming():
        return coming[0].id
    raise Problem("meetings.none_ahead")
