"""Takes them out of every table. A new table belongs in `CLEANED` or in `FREE`, and a test sees to that."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from salesdesk.forgetting.survey import Survey, as_text
from salesdesk.intake.documents import how_mailed
from salesdesk.records.base import note
from salesdesk.records.changes import Change, Status
from salesdesk.records.crm import Address
from salesdesk.records.facts import NICKNAMES
from salesdesk.records.files import Mail
from salesdesk.records.sources import Placement, Source
from salesdesk.store.database import Database
from salesdesk.store.marks import BLOT

_FORGOTTEN = note("forgetting.forgotten")
_AMONG = "IN (SELECT value FROM json_each(?))"

FREE = {
    "_sqlite_migrations": "names of migrations",
    "sqlite_sequence": "numbers",
    "ledger": "ids and times; its values are in ledger_values",
    "outcomes": "ids",
    "forgotten_feedback": "numbers",
    "cancelled_runs": "ids",
    "facts": "ids, relations and days; their names and quotes are in fact_words",
    "unmapped": "ids",
    "forgotten": "digests",
    "models": "the person's language models",
    "accounts": "the person's own accounts",
    "cursors": "positions in those accounts' folders",
    "crm": "a connected CRM's tables and fields, without rows",
}


def erase(survey: Survey) -> None:
    """All or nothing. Call `wipe_if_due` afterwards."""
    store = survey.store
    with store.db.atomic(durable=True):
        for id_ in (survey.subject.id, *survey.erased):
            survey.marks.add("id", id_)
        for clean in dict.fromkeys(CLEANED.values()):
            clean(survey)
        store.forgotten.remember(survey.subject.id, survey.marks.all)
        store.settings.set("mirrored", store.settings.get("mirrored", 0) + 1)  # every process's directory starts anew
        store.db.wipe_later()


def _dump(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _scrub(table: str, survey: Survey, columns: str = "body", where: str = "true", *, near: bool = False) -> None:
    db = survey.store.db
    for column in columns.split():
        for row, body in db.rows(f"SELECT rowid, {column} FROM {table} WHERE {column} IS NOT NULL AND {where}"):
            if (cut := survey.scrub(value := json.loads(body), near=near)) != value:
                db.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", _dump(cut), row)


def _drop(table: str, key: str, survey: Survey) -> None:
    survey.store.db.execute(f"DELETE FROM {table} WHERE {key} {_AMONG}", json.dumps(list(survey.gone)))


def _drop_or_scrub(table: str, survey: Survey) -> None:
    for row, body in survey.store.db.rows(f"SELECT rowid, body FROM {table}"):
        if survey.refers(body):
            survey.store.db.execute(f"DELETE FROM {table} WHERE rowid = ?", row)
    _scrub(table, survey)


@contextmanager
def _unguarded(table: str, db: Database) -> Iterator[None]:
    """No other connection ever sees the table without its triggers, as this is inside a transaction."""
    triggers = db.rows("SELECT name, sql FROM sqlite_master WHERE type = 'trigger' AND tbl_name = ?", table)
    for name, _ in triggers:
        db.execute(f"DROP TRIGGER {name}")
    yield
    for _, sql in triggers:
        db.execute(sql)


def _changes(survey: Survey) -> None:
    """One that wrote something of theirs keeps its place in the ledger, with no values and nothing to undo."""
    store, db = survey.store, survey.store.db
    for body in db.column("SELECT body FROM changes"):
        change = Change.model_validate_json(body)
        entries = db.rows(
            "SELECT entry, seen, value FROM ledger_values JOIN ledger ON entry = number WHERE change = ?", change.id
        )
        is_near = change.deal in survey.near
        written = [] if change.kind == "lesson" else [change.before, change.after]
        values = _dump([change.place.id, change.deal, *written])
        is_unwritten = change.position is None and change.source in survey.gone
        is_draft = change.kind in ("draft", "share") and not store.records.holds(change.place.id)
        if survey.refers(values) or is_unwritten or (is_draft and survey.touches(values)):
            emptied = dict.fromkeys(("before", "after", "deal", "circumstances", "verdict", "position", "corrected_by"))
            emptied |= dict.fromkeys(("answer", "answered_at", "deadline", "later_until"))
            store.changes.save(change.but(**emptied, evidence=(), status=Status.SKIPPED, reason=_FORGOTTEN))
            db.execute("UPDATE changes SET source = NULL WHERE id = ?", change.id)
            store.ledger.give_up(change.id)
            survey.emptied.add(change.id)
        elif (cut := survey.scrub(plain := json.loads(body))) != plain:
            store.changes.save(Change.model_validate(cut))
        for entry, *sides in entries:
            old = list(map(json.loads, sides))
            new = [None if change.id in survey.emptied else survey.scrub(each, near=is_near) for each in old]
            if new != old:
                db.execute("UPDATE ledger_values SET seen = ?, value = ? WHERE entry = ?", *map(_dump, new), entry)


def _feedback(survey: Survey) -> None:
    db = survey.store.db
    with _unguarded("feedback", db):
        blank = "UPDATE feedback SET body = json_set(body, '$.comment', '') WHERE json_extract(body, '$.change')"
        db.execute(f"{blank} {_AMONG}", json.dumps(list(survey.emptied)))
        for row, body in db.rows("SELECT number, body FROM feedback"):
            said = json.loads(body)
            near = db.value("SELECT deal FROM changes WHERE id = ?", said["change"]) in survey.near
            _scrub("feedback", survey, where=f"number = {row}", near=near)
    for change in survey.emptied:
        survey.store.feedback.forget(change)


def _rules(survey: Survey) -> None:
    with _unguarded("rules", survey.store.db):
        _scrub("rules", survey)


def _runs(survey: Survey) -> None:
    """A run that met them loses its trace. Calls keep their cost, which the budget counts."""
    db = survey.store.db
    calls = {run for run, body in db.execute("SELECT run, body FROM calls") if survey.touches(body)}
    for id_, body in db.rows("SELECT id, body FROM runs"):
        steps, run = db.column("SELECT body FROM steps WHERE run = ?", id_), json.loads(body)
        has_read_them = id_ in calls or run["job"].get("source") in survey.redacted
        if run["job"]["kind"] == "forget" or not (has_read_them or any(map(survey.touches, [body, *steps]))):
            continue
        calls.add(id_)
        is_over = run["state"] in ("done", "failed") or (survey.refers(body) and run["job"]["kind"] != "distil")
        if is_over:
            run |= {"job": _emptied(run["job"]), "state": "done", "result": None, "problem": None}
        db.execute("UPDATE runs SET state = ?, body = ? WHERE id = ?", run["state"], _dump(survey.scrub(run)), id_)
        db.execute("DELETE FROM steps WHERE run = ?", id_)
    for number, body in db.rows(f"SELECT number, body FROM calls WHERE run {_AMONG}", json.dumps(list(calls))):
        call = json.loads(body)
        figures = {name: each for name, each in call["reply"].items() if isinstance(each, int | float)}
        reply = figures | {"cost": call["reply"].get("cost")}
        db.execute("UPDATE calls SET body = ? WHERE number = ?", _dump(call | {"digest": "", "reply": reply}), number)


def _emptied(job: dict[str, Any]) -> dict[str, Any]:
    blank: dict[str, Any] = {"values": [], "rows": [], "value": None, "text": BLOT, "pointer": {}, "plan": None}
    return job | {name: value for name, value in blank.items() if name in job}


def _records(survey: Survey) -> None:
    _drop("records", "id", survey)
    _scrub("records", survey)
    survey.store.db.execute(f"UPDATE records SET deal = NULL WHERE deal {_AMONG}", json.dumps(list(survey.gone)))


def _links(survey: Survey) -> None:
    for id_, kind, row in survey.store.db.rows("SELECT id, kind, row FROM links WHERE row IS NOT NULL"):
        if id_ in survey.gone:
            survey.marks.add("id", f"row {kind} {row}")
    _drop("links", "id", survey)
    _scrub("links", survey)


def _documents(survey: Survey) -> None:
    """One that stays must not be edited in place just because the mail that carried it goes."""
    _drop("documents", "id", survey)
    store = survey.store
    for file in (each for each in store.documents.all() if each.deal in survey.near and not each.mailed):
        if mailed := how_mailed(file, store):
            store.documents.save(file.model_copy(update={"mailed": mailed}))


def _snapshots(survey: Survey) -> None:
    db = survey.store.db
    _drop("snapshots", "digest", survey)
    for old, new in survey.renewed.items():
        ((data, basis),) = db.rows("SELECT data, basis FROM snapshots WHERE digest = ?", old)
        cut = survey.mask_page(as_text(data) or "").encode("utf-8"), basis and survey.mask_page(basis)
        db.execute("UPDATE OR REPLACE snapshots SET digest = ?, data = ?, basis = ? WHERE digest = ?", new, *cut, old)
        _scrub("snapshots", survey, "contents made_from", f"digest = '{new}'", near=True)
    _scrub("snapshots", survey, "contents made_from")
    _mask("snapshots", "basis", survey.mask_page, db)


def _mask(table: str, column: str, mask: Callable[[Any], object], db: Database) -> None:
    for row, text in db.rows(f"SELECT rowid, {column} FROM {table} WHERE {column} IS NOT NULL"):
        if (cut := mask(text)) != text:
            db.execute(f"UPDATE OR REPLACE {table} SET {column} = ? WHERE rowid = ?", cut, row)


def _pages(survey: Survey) -> None:
    _drop("playbook_pages", "about", survey)
    _mask("playbook_pages", "basis", survey.mask_page, survey.store.db)
    _scrub("playbook_pages", survey, "problem")


def _facts(survey: Survey) -> None:
    """A fact without its words is no longer on the map."""
    db = survey.store.db
    for entry, company, body in db.rows("SELECT entry, company, w.body FROM fact_words w JOIN facts ON entry = number"):
        words = json.loads(body)
        cut = survey.scrub(words, near=company in survey.near)
        if company in survey.gone or survey.refers(body) or any(cut[name] != words[name] for name in ("who", "other")):
            db.execute("DELETE FROM fact_words WHERE entry = ?", entry)
        elif cut != words:
            db.execute("UPDATE fact_words SET body = ? WHERE entry = ?", _dump(cut), entry)


def _routines(survey: Survey) -> None:
    _drop_or_scrub("routines", survey)
    survey.store.db.execute("DELETE FROM turns WHERE routine NOT IN (SELECT id FROM routines)")
    _scrub("turns", survey)


def _seen(survey: Survey) -> None:
    """Their rows stay, so that nothing is fetched or read a second time."""
    db, alias = survey.store.db, survey.marks.alias
    for path, stamp in survey.store.files.stamps().items():
        if alias(path) != path:
            survey.store.files.forget(path)
            survey.store.files.save(alias(path), stamp, None)
    _scrub("files", survey, "problem")
    _mask("remote_items", "about", survey.mask, db)
    _scrub("remote_items", survey, "why")
    _mask("cancellations", "uid", alias, db)


def _placeholder(source: Source) -> Source:
    """For a change that stays, such as a deal's amount, to point to."""
    blot = BLOT * 3
    blank = Mail(message_id=None, sender=Address(email="", name=blot), title=blot, date=source.at, text=blot)
    return Source(id=source.id, at=source.at, content=blank, placement=Placement(author="stranger", by_hand=True))


def _sources(survey: Survey) -> None:
    store, db, marks = survey.store, survey.store.db, survey.marks
    # After a restore their ids are kept out already, which would refuse the placeholders too. `erase` puts them back.
    db.execute(
        f"DELETE FROM forgotten WHERE digest {_AMONG}", _dump([marks.digest("id", each) for each in survey.erased])
    )
    store.forgotten.remember(survey.subject.id, ())
    for id_ in survey.erased:
        source = store.sources.get(id_)
        store.sources.delete(id_)
        if source and store.changes.of_source(id_):
            store.sources.save(_placeholder(source))
    for source in survey.redacted.values():
        store.sources.save(source)
        db.execute("UPDATE sources SET subject = NULL WHERE id = ?", source.id)

    def thread(name: str) -> str:
        if name.startswith("event:"):
            return f"event:{marks.alias(name.removeprefix('event:'))}"
        return marks.mask(name) if name.startswith("minutes:") else marks.alias(name)

    _mask("sources", "thread", thread, db)
    _mask("sources", "message_id", marks.alias, db)
    db.execute("INSERT INTO search (search) VALUES ('rebuild')")  # its old segments keep deleted words


def _settings(survey: Survey) -> None:
    if nicknames := survey.store.settings.get(NICKNAMES):
        survey.store.settings.set(
            NICKNAMES, {deal: each for deal, each in nicknames.items() if deal not in survey.gone}
        )
    _scrub("settings", survey, where="name NOT IN ('profile', 'salt', 'team_folder', 'team_published')")
    me = survey.store.settings.profile
    excluded = [each for each in me.excluded if not survey.marks.is_theirs(each)]
    survey.store.settings.set("profile", me.model_dump(mode="json") | {"excluded": list(excluded)})


_INDEX = ("search", "search_data", "search_idx", "search_content", "search_docsize", "search_config")
# In the order in which they are cleaned. Sources come last, since quotes are looked up in them.
CLEANED: dict[str, Callable[[Survey], None]] = {
    **dict.fromkeys(("changes", "ledger_values", "unsettled"), _changes),
    "feedback": _feedback,
    "rules": _rules,
    **dict.fromkeys(("runs", "steps", "calls"), _runs),
    "records": _records,
    "links": _links,
    "pins": partial(_drop, "pins", "deal"),
    "draft_copies": partial(_drop, "draft_copies", "draft"),
    "documents": _documents,
    "snapshots": _snapshots,
    "check_ins": partial(_drop_or_scrub, "check_ins"),
    "own_mails": partial(_scrub, "own_mails"),
    "fact_words": _facts,
    "playbook_pages": _pages,
    "team_lessons": partial(_scrub, "team_lessons"),
    **dict.fromkeys(("routines", "turns"), _routines),
    **dict.fromkeys(("files", "remote_items", "cancellations"), _seen),
    "settings": _settings,
    **dict.fromkeys(("sources", "placements", "dealings", *_INDEX), _sources),
}
