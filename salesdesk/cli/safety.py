"""Commands that back up, restore and export a workspace."""

import asyncio
from pathlib import Path

import typer

from salesdesk.app import system_language
from salesdesk.cli.session import Json, print_json, say, warn, workspace
from salesdesk.cli.window import restore_from, told_of
from salesdesk.home import chosen_home
from salesdesk.words import Words

commands = typer.Typer()


@commands.command()
def backup(file: Path, as_json: Json = False) -> None:
    """Write the whole workspace to one file. It holds customers' mail, and no passwords."""
    with workspace(any_model=True) as desk:
        made = asyncio.run(desk.safety.back_up(file))
        for name in made.left_out:
            warn(desk.words("backup.left_out", name=name))
        if as_json:
            size, at = made.file.stat().st_size, made.made_at.isoformat()
            print_json(made._asdict() | {"file": str(made.file), "made_at": at, "bytes": size})
        else:
            say(desk.words("backup.made", file=made.file))


@commands.command()
def restore(file: Path, as_json: Json = False) -> None:
    """Put a backup in the workspace's place. What it replaces is kept."""
    from salesdesk.keeping.forgotten import digests_in

    if digests_in(home := chosen_home()) is None:
        warn(Words(system_language())("backup.may_bring_back"))
    restored = restore_from(home, file)
    with workspace(any_model=True) as desk:
        lines = told_of(restored, desk.words)
        tell = warn if as_json else say
        tell("\n".join(lines))
        if count := asyncio.run(desk.forgetting.finish_restore()):
            tell(desk.words("backup.forgotten_again", count=count))
    if as_json:
        replaced, at = restored.replaced and str(restored.replaced), restored.made_at.isoformat()
        print_json({"home": str(home), "made_at": at, "replaced": replaced, "dropped": restored.dropped})


@commands.command()
def export(folder: Path, as_json: Json = False) -> None:
    """Write deals, contacts, changes and the rest as CSV and JSON files."""
    with workspace(any_model=True) as desk:
        rows = asyncio.run(desk.safety.export(folder))
        if as_json:
            print_json({"folder": str(folder.absolute()), "rows": rows})
        else:
            say(desk.words("backup.exported", folder=folder))
