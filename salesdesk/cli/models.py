"""Commands that register language models, choose among them, and sum up what has failed."""

import asyncio
from dataclasses import asdict
from typing import Annotated, Literal

import typer

from salesdesk.cli.accounts import ask_secret
from salesdesk.cli.session import Json, confirm, pairs, print_json, print_table, say, warn, workspace
from salesdesk.desk import Desk
from salesdesk.desk.models import JOBS, ModelCard, dollars
from salesdesk.records.crm import spell_amount
from salesdesk.records.errors import Problem

commands = typer.Typer()
models = typer.Typer(help="List the language models; or add, examine, use or remove one.")
commands.add_typer(models, name="models")

Name = Annotated[str, typer.Argument(metavar="NAME")]
Price = Annotated[str, typer.Option(metavar="USD", help="For a million tokens.")]


@models.callback(invoke_without_command=True)
def list_(context: typer.Context, as_json: Json = False) -> None:
    if context.invoked_subcommand:
        return
    with workspace(any_model=True) as desk:
        cards = desk.models.all()
        if as_json:
            print_json(list(map(_as_plain, cards)))
        elif cards:
            say("\n\n".join([*(_described(desk, card) for card in cards), _limits(desk)]))
        else:
            say(desk.words("models.none"))


@models.command()
def add(
    name: Name,
    *,
    url: Annotated[str, typer.Option("--url", metavar="URL", help="Such as http://127.0.0.1:11434/v1.")],
    model: Annotated[str, typer.Option(metavar="ID", help="The provider's own name for it.")],
    secret_env: Annotated[str | None, typer.Option(metavar="VAR", help="Read the key there at each run.")] = None,
    key: Annotated[bool, typer.Option("--key", help="Ask for the key, and keep it in the keyring.")] = False,
    wire: Annotated[Literal["openai", "anthropic"] | None, typer.Option(help="By default, it is found out.")] = None,
    input_price: Price = "",
    output_price: Price = "",
    exam: Annotated[bool, typer.Option(help="Run the exam, without which it only suggests.")] = True,
    as_json: Json = False,
) -> None:
    """Test and register a model."""
    with workspace(any_model=True) as desk:
        secret = ask_secret(desk, "models.key") if key and not secret_env else None
        settings = {"wire": wire or "", "input_price": input_price, "output_price": output_price}
        card = asyncio.run(
            desk.models.add(name, url=url, model=model, key=secret, secret_env=secret_env, settings=settings)
        )
        try:
            card = _examined(desk, card.model.name) if exam else card
        except Problem as problem:  # it is registered all the same
            warn(desk.words.note(problem.note))
        _show(desk, card, as_json=as_json)
        if not (card.jobs or as_json):
            say(desk.words("models.then_use", name=card.model.name))


@models.command()
def exam(name: Name, as_json: Json = False) -> None:
    """Run the exam. A model that fails it may suggest, but not write."""
    with workspace(any_model=True) as desk:
        _show(desk, _examined(desk, name), as_json=as_json)


@models.command()
def use(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A model, or none.")],
    job: Annotated[list[str] | None, typer.Option(help="read, check, write or agent. By default, all.")] = None,
    as_json: Json = False,
) -> None:
    """Give jobs to a model."""
    with workspace(any_model=True) as desk:
        desk.models.use(name, job or JOBS)
        _show_choices(desk, as_json=as_json)


@models.command("set")
def set_(
    name: Name, values: Annotated[list[str], typer.Argument(metavar="KEY=VALUE...")], as_json: Json = False
) -> None:
    """Change a model's input_price, output_price, effort (low, medium, high) or patience (seconds)."""
    with workspace(any_model=True) as desk:
        _show(desk, desk.models.adjust(name, pairs(values)), as_json=as_json)


@models.command()
def limits(
    values: Annotated[list[str] | None, typer.Argument(metavar="[KEY=VALUE]...")] = None, as_json: Json = False
) -> None:
    """Show or change daily_cap (US dollars, or none), local_only (true, false) and when_down (built_in, wait)."""
    with workspace(any_model=True) as desk:
        desk.models.limit(**pairs(values or []))
        _show_choices(desk, as_json=as_json)


@models.command()
def remove(name: Name, as_json: Json = False) -> None:
    """Forget a model and delete its key."""
    with workspace(any_model=True) as desk:
        asyncio.run(desk.models.remove(name))
        confirm(desk.words("models.removed", model=name), as_json=as_json)


@commands.command()
def digest(days: Annotated[int, typer.Option(metavar="N", min=1, max=3660)] = 7, as_json: Json = False) -> None:
    """Group the week's failures by cause."""
    with workspace() as desk:
        causes = desk.changes.digest(days=days)
        if as_json:
            return print_json([asdict(cause) | {"last": cause.last.isoformat()} for cause in causes])
        rows = ((each.count, desk.words(f"digest.{each.where}"), each.said, "".join(each.runs[:1])) for each in causes)
        return print_table(desk.words, ("count", "where", "cause", "id"), rows)


def _examined(desk: Desk, name: str) -> ModelCard:
    def progress(done: int, total: int) -> None:
        warn(desk.words("models.examining", done=done, total=total))

    return asyncio.run(desk.models.examine(name, progress))


def _show(desk: Desk, card: ModelCard, *, as_json: bool) -> None:
    if as_json:
        print_json(_as_plain(card))
    else:
        say(_described(desk, card))


def _show_choices(desk: Desk, *, as_json: bool) -> None:
    words, choices = desk.words, desk.models.choices
    if as_json:
        return print_json(choices.model_dump(mode="json") | {"spent_today": spell_amount(desk.models.spent_today())})
    rows = ((words(f"models.job.{job}"), choices.jobs.get(job) or words("models.built_in")) for job in JOBS)
    print_table(words, ("job", "model"), rows)
    return say(_limits(desk))


def _limits(desk: Desk) -> str:
    words, choices, spent = desk.words, desk.models.choices, dollars(desk.models.spent_today())
    if choices.daily_cap is None:
        lines = [words("models.spent", spent=spent)]
    else:
        lines = [words("models.spent_of", spent=spent, cap=dollars(choices.daily_cap))]
    lines += [words("models.local_only")] if choices.local_only else []
    return "\n".join([*lines, words(f"models.when_down.{choices.when_down}")])


def _as_plain(card: ModelCard) -> dict[str, object]:
    more = {"jobs": card.jobs, "local": card.is_local, "cheapest": card.is_cheapest, "may_write": card.model.may_write}
    return card.model.model_dump(mode="json") | more


def _described(desk: Desk, card: ModelCard) -> str:
    words, model = desk.words, card.model
    lines = [f"{model.name}  {model.model}  {model.url}", card.abilities, card.standing, card.price]
    lines += [words("models.cheapest")] if card.is_cheapest else []
    jobs = [words(f"models.job.{job}") for job in card.jobs]
    return "\n  ".join([*lines, words("models.used_for", jobs=words.listing(jobs)) if jobs else words("models.unused")])
