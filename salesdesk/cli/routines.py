"""Commands for routines: requests that run unattended, on a schedule or an event."""

import asyncio
import re
import sys
import unicodedata
from datetime import time
from typing import Annotated, Literal

import typer

from salesdesk.cli.asking import OfDeal, On, pointer_of, print_report
from salesdesk.cli.session import Json, confirm, plain, print_json, say, warn, workspace
from salesdesk.desk import Desk
from salesdesk.desk.routines import RoutineCard
from salesdesk.records.errors import WrongCall
from salesdesk.records.routines import Schedule

commands = typer.Typer()
routines = typer.Typer(help="List the requests that run unattended; or add, pause, resume, remove or run one.")
commands.add_typer(routines, name="routines")

Id = Annotated[str, typer.Argument(metavar="ID")]
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_EVERY = "business-day, last-business-day, a weekday such as monday, or a day of the month."


@routines.callback(invoke_without_command=True)
def list_(context: typer.Context, as_json: Json = False) -> None:
    if context.invoked_subcommand:
        return
    with workspace() as desk:
        cards = desk.routines.all()
        if as_json:
            print_json(list(map(_as_plain, cards)))
        else:
            say("\n\n".join(map(_described, cards)) or desk.words("routines.cli.none"))


@routines.command()
def add(
    text: str,
    *,
    every: Annotated[str, typer.Option(metavar="DAY", help=_EVERY)] = "",
    at: Annotated[str, typer.Option(metavar="HH:MM", help="By default, when your day starts.")] = "",
    when: Annotated[
        Literal["mail", "minutes", "stage", "amount"] | None, typer.Option(help="The event, in place of --every.")
    ] = None,
    deal: OfDeal = "",
    on: On = "",
    consent: Annotated[bool, typer.Option("--consent", help="Agree that it runs unattended.")] = False,
    as_json: Json = False,
) -> None:
    """Save a request to run on a schedule or an event."""
    with workspace() as desk:
        if bool(every) == bool(when) or (when and at):
            raise WrongCall("routines.cli.every_or_when")
        trigger = when or _schedule(every, _time(at) if at else desk.settings.profile.day_starts)
        card = desk.routines.save(text, trigger, pointer_of(on, deal), consent=_agrees(desk, given=consent))
        print_json(_as_plain(card)) if as_json else say(_described(card))


@routines.command()
def pause(id_: Id, as_json: Json = False) -> None:
    """Stop one until it is resumed."""
    with workspace() as desk:
        desk.routines.pause(id_)
        confirm(desk.routines.get(id_).status, as_json=as_json)


@routines.command()
def resume(id_: Id, as_json: Json = False) -> None:
    """Start one again, from now."""
    with workspace() as desk:
        desk.routines.resume(id_)
        confirm(desk.routines.get(id_).status, as_json=as_json)


@routines.command()
def remove(id_: Id, as_json: Json = False) -> None:
    """Delete one. What it has changed stays."""
    with workspace() as desk:
        desk.routines.remove(id_)
        confirm(desk.words("routines.removed"), as_json=as_json)


@routines.command()
def run(id_: Id, as_json: Json = False) -> None:
    """Run one now, and print what came of it."""
    with workspace() as desk:
        print_report(desk, asyncio.run(desk.routines.run(id_)), as_json=as_json)


def _agrees(desk: Desk, *, given: bool) -> bool:
    warn(desk.routines.terms)
    if given:
        return True
    if not sys.stdin.isatty():
        raise WrongCall("routines.cli.no_consent")
    return typer.confirm(plain(desk.words("routines.dialog.agree")), err=True)


def _schedule(every: str, at: time) -> Schedule:
    name = unicodedata.normalize("NFKC", every).strip().lower().replace("-", "_")
    if name in ("business_day", "last_business_day"):
        return Schedule.model_validate({"days": name, "at": at})
    if re.fullmatch("[0-9]{1,2}", name):
        return Schedule(days="month_day", day=int(name), at=at)
    for day, weekday in enumerate(_WEEKDAYS):
        if name in (weekday, weekday[:3]):
            return Schedule(days="weekday", day=day, at=at)
    raise WrongCall("routines.cli.not_a_day", value=every)


def _time(typed: str) -> time:
    if found := re.fullmatch("([01]?[0-9]|2[0-3]):([0-5][0-9])", unicodedata.normalize("NFKC", typed).strip()):
        return time(int(found[1]), int(found[2]))
    raise WrongCall("routines.cli.not_a_time", value=typed)


def _described(card: RoutineCard) -> str:
    about = " · ".join(filter(None, [card.when, card.deal_name, card.routine.pointer.path]))
    return "\n  ".join([f"{card.routine.id}  {card.routine.text}", about, card.status, card.result])


def _as_plain(card: RoutineCard) -> dict[str, object]:
    routine, when, last = card.routine, card.routine.when, card.last
    every = None
    if isinstance(when, Schedule):
        every = _WEEKDAYS[when.day] if when.days == "weekday" else str(when.day or when.days).replace("_", "-")
    ran = None
    if last and card.last_at:
        ran = {"run": last.run, "at": card.last_at.isoformat(), "state": last.state, "answer": last.text}
    return {
        "id": routine.id,
        "text": routine.text,
        "every": every,
        "at": f"{when.at:%H:%M}" if isinstance(when, Schedule) else None,
        "when": None if isinstance(when, Schedule) else when,
        "deal": routine.pointer.deal,
        "path": routine.pointer.path or None,
        "consented_at": routine.consent.at.isoformat(),
        "paused": routine.paused,
        "status": card.status,
        "next": card.next_at and card.next_at.isoformat(),
        "last": ran,
    }
