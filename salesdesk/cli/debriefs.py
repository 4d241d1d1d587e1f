"""One line on a meeting that has left no minutes."""

import asyncio
from typing import Annotated

import typer

from salesdesk.cli.asking import print_report
from salesdesk.cli.meetings import as_plain, print_meetings
from salesdesk.cli.session import Json, confirm, print_json, workspace
from salesdesk.records.errors import WrongCall

commands = typer.Typer()


@commands.command()
def debrief(
    meeting: Annotated[str, typer.Argument(metavar="[ID]")] = "",
    line: Annotated[str, typer.Argument(metavar="[TEXT]", help="How it went. It is read like minutes.")] = "",
    dismiss: Annotated[bool, typer.Option("--dismiss", help="There is nothing to note.")] = False,
    as_json: Json = False,
) -> None:
    """Lists the meetings that have left no minutes, or takes one line on one."""
    with workspace() as desk:
        if (dismiss or meeting) and (not meeting or dismiss == bool(line)):
            raise WrongCall("debrief.usage")
        if dismiss:
            desk.debriefs.dismiss(meeting)
            confirm(desk.words("debrief.dismissed"), as_json=as_json)
        elif meeting:
            print_report(desk, asyncio.run(desk.asking.finish(desk.debriefs.answer(meeting, line))), as_json=as_json)
        elif as_json:
            print_json(list(map(as_plain, desk.debriefs.waiting())))
        else:
            print_meetings(desk, desk.debriefs.waiting())
