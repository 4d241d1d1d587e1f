"""The reports that have been made. A report's statements are kept with the run that wrote its file."""

from datetime import date

from salesdesk.records.asking import WriteReport
from salesdesk.records.documents import DocumentFile
from salesdesk.records.proposals import Kind, Place
from salesdesk.records.reports import REPORT_STEP, Made, SalesReport, monday_of
from salesdesk.store import Store


def report_key(wanted: WriteReport, today: date) -> str:
    """There is one file for each day, each week and each deal."""
    day = wanted.day or today
    subjects = {"daily": day, "weekly": monday_of(day), "handover": wanted.deal}
    return f"{wanted.report} {subjects[wanted.report]}"


def made_in(run: str, store: Store) -> list[Made]:
    steps = (each for each in store.runs.steps(run) if each.name.startswith(REPORT_STEP))
    return [Made.model_validate(each.result) for each in steps if isinstance(each.result, dict)]


def last_written(file: DocumentFile, store: Store) -> SalesReport | None:
    for change in reversed(store.changes.in_force(Place(record=Kind.DOCUMENT, id=file.id))):
        if made := next((each for each in made_in(change.run, store) if each.document == file.id), None):
            return made.report
    return None
