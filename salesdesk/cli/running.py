"""Runs one command, and turns whatever stops it into a sentence and an exit code."""

import sqlite3
import sys
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from salesdesk.cli.window import open_window, telling_damage
from salesdesk.home import chosen_home
from salesdesk.records.base import storable
from salesdesk.records.errors import Problem, WrongCall
from salesdesk.store.database import FILE_NAME

if TYPE_CHECKING:
    from ui.window import Window


def run(arguments: list[str], early: "Window | None" = None) -> None:
    try:
        _check(arguments)
        with telling_damage():
            if arguments in ([], ["--hidden"]):
                open_window(chosen_home(), hidden=bool(arguments), early=early)
            else:
                from salesdesk.cli.subjects import parser

                parser(arguments[0])(prog_name="salesdesk")
    except Problem as problem:
        _stop(problem)
    except sqlite3.DatabaseError as error:
        _stop(Problem("backup.cannot_store", file=str(chosen_home() / FILE_NAME), cause=str(error)))
    except OSError as error:
        _stop(Problem("workspace.file_error", file=str(error.filename or ""), cause=error.strerror or str(error)))


def _check(arguments: list[str]) -> None:
    """Only a file's name may be other than Unicode."""
    for argument in arguments:
        if (readable := storable(argument)) != argument and not Path(argument).exists():
            raise WrongCall("cli.not_unicode", value=readable)


def _stop(problem: Problem) -> NoReturn:
    from salesdesk.cli.session import exit_code, fail

    fail(problem.note)
    sys.exit(exit_code(problem))
