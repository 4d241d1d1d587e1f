"""The worker process: answers one job after another, keeps nothing of them, and ends when its input does."""

import os
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import PurePath
from typing import IO

from pydantic import TypeAdapter

from salesdesk.formats.printing import printable
from salesdesk.formats.sandbox import confinement
from salesdesk.formats.sandbox.messages import Message, receive, send
from salesdesk.formats.sandbox.pool import PROBLEMS
from salesdesk.records.documents import Revision
from salesdesk.records.errors import Problem

_OFFICE_JOBS = ("contents", "revise")
_LIBRARIES = {
    ".pdf": ("salesdesk.formats.office.pdf",),
    ".docx": ("salesdesk.formats.office.word_text",),
    ".pptx": ("pptx", "salesdesk.formats.office.slides"),
    ".xlsx": ("openpyxl", "salesdesk.formats.office.cell_styles"),
    ".xlsm": ("openpyxl", "salesdesk.formats.office.cell_styles"),
}


def perform(job: Message) -> Message:
    name = job.head["name"]
    if job.head["kind"] == "text":
        from salesdesk.formats.documents import parsed_text

        return Message({}, parsed_text(name, job.data).encode("utf-8", "surrogatepass"))
    if job.head["kind"] == "mails":
        from salesdesk.formats.sandbox.mails import answer

        return answer(job)
    if job.head["kind"] == "printable":
        return Message({}, printable(job.data))

    from salesdesk.formats import office

    if job.head["kind"] == "contents":
        return Message({"contents": office.read_contents(name, job.data).model_dump(mode="json")})
    revised = office.revise(name, job.data, TypeAdapter(list[Revision]).validate_python(job.head["revisions"]))
    return Message(revised.model_dump(mode="json", exclude={"data"}), revised.data)


def serve(perform: Callable[[Message], Message] = perform) -> None:
    confinement.end_with_parent()
    confinement.leave_out_libraries()
    with os.fdopen(os.dup(0), "rb") as jobs, os.fdopen(os.dup(1), "wb") as answers, suppress(EOFError):
        os.dup2(2, 1)  # what a library prints must not pass for an answer
        job = receive(jobs)
        # A confined process cannot store bytecode, so a library that only workers load would be compiled every time.
        import_module(f"salesdesk.formats.{'office' if job.head.get('kind') in _OFFICE_JOBS else 'documents'}")
        for library in _LIBRARIES.get(PurePath(job.head["name"]).suffix.lower(), ()):
            import_module(library)
        if job.head.get("kind") == "mails":
            import_module("salesdesk.formats.sandbox.mails")
        confinement.confine(memory=job.head["memory"])
        while True:
            confinement.end_after(job.head["seconds"])
            _answer(job, perform, answers)
            confinement.end_after(0)
            del job
            job = receive(jobs)


def _answer(job: Message, perform: Callable[[Message], Message], answers: IO[bytes]) -> None:
    try:
        return send(answers, perform(job))
    except Exception as error:
        head = _described(error)
    return send(answers, Message(head))


def _described(error: Exception) -> dict[str, object]:
    """With a "failure" the worker is replaced. A plain refusal, as of a scan or a password, is none."""
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, MemoryError):
            return {"failure": "memory"}
        cause = cause.__cause__ or cause.__context__
    if not isinstance(error, Problem):
        # Without the exception's message, which may quote a customer.
        return {"failure": "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__}
    kind = next(name for name, kind in PROBLEMS.items() if isinstance(error, kind))
    return {"problem": kind, "note": error.note.model_dump()} | ({"failure": "parser"} if error.__cause__ else {})
