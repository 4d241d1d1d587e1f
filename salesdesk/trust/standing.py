"""What a settled ledger entry means for its change, for open questions, and for the rule that wrote it."""

from salesdesk.records.base import Note
from salesdesk.records.changes import Action, Change, Entry, Outcome, Status
from salesdesk.records.proposals import Kind
from salesdesk.store import Store
from salesdesk.trust import corrections, questions

# A change's status after an entry that succeeded, and after one that failed.
_STATUS: dict[Action, tuple[Status, Status]] = {
    "write": (Status.APPLIED, Status.FAILED),
    "redo": (Status.APPLIED, Status.UNDONE),
    "undo": (Status.UNDONE, Status.APPLIED),
    "undo_all": (Status.UNDONE, Status.APPLIED),
    "withdraw": (Status.WITHDRAWN, Status.APPLIED),
    "copy": (Status.SKIPPED, Status.SKIPPED),  # the record itself stays as its own changes have left it
}


def update_standing(store: Store, entry: Entry, outcome: Outcome, *, why: Note | None) -> None:
    """Runs in the transaction that stores the outcome. For a success, `why` is what the target made of the value."""
    change = store.changes.get(entry.change)
    if outcome != "succeeded":
        status = Status.UNKNOWN if outcome == "unknown" else _STATUS[entry.action][1]
        store.changes.save(change.but(status=status, reason=change.reason if status is Status.APPLIED else why))
        return
    if entry.action == "copy":
        store.changes.save(change.but(status=Status.SKIPPED))
        return
    change = change.but(status=_STATUS[entry.action][0], position=change.position or entry.number, final=False)
    if change.automatic or why:
        change = change.but(reason=why)
    store.changes.save(change)
    if entry.action == "write":
        questions.replace_stale(store, change)
        _retire_editions(store, change)
    match entry.action, change.automatic:
        case "write" | "redo", False if corrected := corrections.corrected_by(store, change):
            _correct(store, corrected, by=change.id, entry=entry)
        case "undo", False:
            excuse(store, change)
        case "undo", True if not change.corrected_by and not corrections.is_spent(change, entry.at):
            _correct(store, change, by="undo", entry=entry)
        case "redo", True if change.corrected_by == "undo":
            store.changes.save(change.but(corrected_by=None))


def excuse(store: Store, edit: Change) -> None:
    """Stops counting a person's edit as a correction."""
    for change in store.changes.written(edit.place):
        if change.corrected_by == edit.id:
            store.changes.save(change.but(corrected_by=None))


def _retire_editions(store: Store, change: Change) -> None:
    """Only a reminder's last edition is in force, so that an undo takes it away and brings no stale one back."""
    if change.kind is not Kind.REMINDER or not change.evidence:
        return
    for earlier in store.changes.in_force(change.place):
        if earlier.id != change.id:
            store.changes.save(earlier.but(status=Status.REPLACED))


def _correct(store: Store, change: Change, *, by: str, entry: Entry) -> None:
    store.changes.save(change.but(corrected_by=by))
    corrections.withdraw_if_due(store, change.kind, now=entry.at)
