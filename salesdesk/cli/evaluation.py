"""Commands that judge models on cases, and save a person's corrections as cases."""

import asyncio
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from salesdesk.app import open_desk
from salesdesk.cli.session import Json, print_json, print_table, say, warn, workspace
from salesdesk.desk import Desk
from salesdesk.desk.models import NONE, dollars
from salesdesk.records.errors import Problem, WrongCall
from salesdesk.words import Words

if TYPE_CHECKING:
    from salesdesk.evaluation.cases import Book
    from salesdesk.evaluation.report import Report
    from salesdesk.evaluation.trials import Jobs, Score

commands = typer.Typer()

_QUOTE_LENGTH = 160


@commands.command("eval")
def eval_(
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE]...", help="By default, the exam's.")] = None,
    *,
    model: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A model, or none. By default, the one in use.")
    ] = None,
    k: Annotated[int, typer.Option("-k", metavar="N", min=1, max=100, help="Runs of each case.")] = 1,
    only: Annotated[str | None, typer.Option(metavar="TAG", help="Just the cases with this tag or id.")] = None,
    show: Annotated[bool, typer.Option("--show", help="List each fault.")] = False,
    as_json: Json = False,
) -> None:
    """Run cases in a scratch workspace, and judge the final state."""
    from salesdesk.evaluation.cases import read_book
    from salesdesk.evaluation.exam import FILES
    from salesdesk.evaluation.report import report

    with workspace(any_model=bool(model)) as desk:
        candidates = _candidates(desk, model or [])
        books = [book for file in files or FILES if (book := read_book(file, desk.words).only(only)).cases]
        if not books:
            raise WrongCall("evaluation.no_cases", tag=str(only))
        reports = []
        for name, jobs in candidates.items():
            figures = report(asyncio.run(_scored(desk, books, name, jobs, k=k)), desk.words)
            reports.append({"model": name, "jobs": {job: each.name for job, each in jobs.items()}, **figures})
            if not as_json:
                _print(name, figures, desk.words, show=show)
        if as_json:
            print_json(reports)


@commands.command("save-case")
def save_case(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[CHANGE_ID]...", help="By default, all that you corrected.")
    ] = None,
    *,
    to: Annotated[Path, typer.Option("--to", metavar="FILE", help="It will hold customers' text.")],
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    as_json: Json = False,
) -> None:
    """Save your corrections as cases for eval."""
    with workspace() as desk:
        saved = desk.cases.as_toml(ids or ())
        try:
            to.touch(mode=0o600, exist_ok=force)
        except FileExistsError:
            raise Problem("evaluation.exists", file=str(to)) from None
        to.write_text(saved.text, encoding="utf-8", errors="replace", newline="")
        message = desk.words("evaluation.saved", count=saved.cases, file=to)
        print_json({"file": str(to), "cases": saved.cases, "message": message}) if as_json else say(message)


def _candidates(desk: Desk, names: Sequence[str]) -> dict[str, "Jobs"]:
    from salesdesk.evaluation.trials import TRIED_JOBS

    if names:
        return {name: {} if name == NONE else dict.fromkeys(TRIED_JOBS, desk.models.get(name).model) for name in names}
    jobs = {job: model for job in TRIED_JOBS if (model := desk.cases.gateway.model_for(job))}
    return {"+".join(dict.fromkeys(model.name for model in jobs.values())) or NONE: jobs}


async def _scored(desk: Desk, books: Sequence["Book"], name: str, jobs: "Jobs", *, k: int) -> "Score":
    from salesdesk.evaluation.trials import Bench

    def progress(done: int, total: int) -> None:
        warn(desk.words("evaluation.progress", model=name, done=done, total=total))

    try:
        return await Bench(open_desk, desk.cases.gateway).score(books, jobs, k=k, progress=progress)
    except asyncio.CancelledError:
        desk.cases.gateway.close()  # or Ctrl+C would wait for the reply that is under way
        raise


def _print(model: str, report: "Report", words: Words, *, show: bool) -> None:
    def cells(figures: dict[str, int]) -> dict[str, object]:
        wholes = {"passed": report["cases"], "wrong": figures["writes"]}
        wholes |= {"done": figures["to_do"], "noticed": figures["to_notice"]}
        shares = {name: words("evaluation.share", part=figures[name], whole=whole) for name, whole in wholes.items()}
        return shares | {"questions": figures["questions"], "noise": figures["noise"], "failed": report["failed_runs"]}

    def cost(amount: str | None) -> str:
        return words("evaluation.cost_unknown") if amount is None else dollars(Decimal(amount))

    say(words("evaluation.title", model=model, count=report["cases"], k=report["k"]))
    checked, alone = cells(report["checked"]), cells(report["reader_alone"])
    rows = ((words(f"evaluation.figure.{name}", k=report["k"]), checked[name], alone[name]) for name in checked)
    print_table(words, ("figure", "checked", "reader_alone"), rows)
    tokens = {"input": f"{report['input_tokens']:,}", "output": f"{report['output_tokens']:,}"}
    say(words("evaluation.usage", calls=report["calls"], cost=cost(report["cost"]), **tokens))
    if each := report["a_finished_case"]:
        worded = {"cost": cost(each["cost"]), "tokens": f"{each['tokens']:,}"}
        say(words("evaluation.usage_a_case", **each | worded))
    say("".join(f"{line}\n" for line in _faults(report, words)) if show else "")


def _faults(report: "Report", words: Words) -> Iterator[str]:
    for failure in report["failures"]:
        yield words("evaluation.failure", **failure)
    for fault in report["faults"]:
        worded = {"fault": words(f"evaluation.faults.{fault['fault']}"), "value": fault["value"] or "?"}
        yield words("evaluation.fault", **fault | worded)
        for each in fault["considered"]:
            parts = (each["status"], each["value"], repr(each["quote"][:_QUOTE_LENGTH]), each["reason"])
            yield "  " + "  ".join(filter(None, parts))
