"""The workspace's records for other programs: each table as JSON, and as CSV that Excel opens and `import` reads."""

import csv
import io
import json
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

from salesdesk.formats.saving import replace_file, why_held
from salesdesk.formats.sheets.cells import guarded
from salesdesk.keeping.backups import check_outside
from salesdesk.records.base import Record
from salesdesk.records.changes import Status
from salesdesk.records.crm import Activity, Company, Contact, Deal, Draft, Hold, Task
from salesdesk.records.errors import Problem
from salesdesk.records.lessons import Lesson
from salesdesk.records.policy import refuse
from salesdesk.store import Store
from salesdesk.store.privacy import keep_private

Row = dict[str, Any]

# Each CSV file's headers, as `Header` or `Header=key`. Without a key, it is the header in lower case.
_COLUMNS = {
    "deals": "Deal=name,Company=company_name,Stage,Amount,Currency,Close Date,Next Step,Resellers,"
    "Deal ID=external_id,Company ID=company_external_id,Key=id",
    "companies": "Company=name,Domains,Nicknames,Company ID=external_id,Key=id",
    "contacts": "Name,Email,Other Emails,Company=company_name,Title,Phone,Contact ID=external_id,"
    "Company ID=company_external_id,Key=id",
    "tasks": "Title,Deal=deal_name,Due,Owed By,Done,Deal Key=deal,Key=id",
    "activities": "At,What,Title,Summary,Company=company_name,Deal=deal_name,Source,Deal Key=deal,Key=id",
    "drafts": "Subject,To,Cc,Body,Purpose,Deal=deal_name,Deal Key=deal,Key=id",
    "holds": "Title,Start,End,Text,Deal=deal_name,Deal Key=deal,Key=id",
    "changes": "At,Kind,Deal=deal_name,Before,After,Status,By,Quotes,Speakers,Sources,Deal Key=deal,Key=id",
    "rules": "Kind,Mode,Conditions,Edition,By,At",
    "lessons": "Advice,Conditions,Origin,Before,After,Quotes,Deal=deal_name,Key=id",
}


def export(home: Path, folder: Path, drafts: Iterable[Draft]) -> dict[str, int]:
    """Gives each table's number of rows, all as of one moment. It blocks. Raises `Problem`."""
    check_outside(folder, home)
    if folder.exists() and not folder.is_dir():
        raise Problem("settings.no_folder", folder=str(folder))
    store = Store(home)
    with closing(store.db):
        store.db.execute("BEGIN")
        tables = _tables(store, drafts)
    files = {folder / f"{name}.csv": _as_csv(name, rows) for name, rows in tables.items()}
    for name, rows in tables.items():
        files[folder / f"{name}.json"] = json.dumps(rows, ensure_ascii=False, indent=2).encode("utf-8", "replace")
    refuse(next(filter(None, map(why_held, files)), None))
    folder.mkdir(0o700, parents=True, exist_ok=True)
    for path, data in files.items():
        replace_file(path, data)
        with suppress(OSError):  # a USB stick has no rights to set
            keep_private(path)
    return {name: len(rows) for name, rows in tables.items()}


def _tables(store: Store, drafts: Iterable[Draft]) -> dict[str, list[Row]]:
    records = store.records
    companies, deals = {c.id: c for c in records.all(Company)}, {d.id: d for d in records.all(Deal)}

    def rows(found: Iterable[Record]) -> list[Row]:
        return [named(record.model_dump(mode="json")) for record in found]

    def named(row: Row) -> Row:
        if "company" in row:
            company = companies.get(row["company"])
            row |= {"company_name": company and company.name, "company_external_id": company and company.external_id}
        if "deal" in row:
            row["deal_name"] = deal.name if (deal := deals.get(row["deal"])) else None
        return row

    shown = {"id", "run", "deal", "before", "after", "status", "at", "by", "evidence", "model", "rule_version"}
    changes = store.changes.having(*Status)
    return {
        "deals": rows(deals.values()),
        "companies": rows(companies.values()),
        "contacts": rows(records.all(Contact)),
        "tasks": rows(records.all(Task)),
        "activities": rows(records.all(Activity)),
        "drafts": rows(drafts),
        "holds": rows(records.all(Hold)),
        "changes": [named({"kind": each.kind.value} | each.model_dump(mode="json", include=shown)) for each in changes],
        "rules": [
            {"kind": each.rule.kind.value, "mode": each.rule.mode}
            | {"conditions": each.rule.model_dump(mode="json", exclude={"kind", "mode"}, exclude_defaults=True)}
            | each.model_dump(mode="json", include={"edition", "by", "at"})
            for each in store.rules.all_current()
        ],
        "lessons": rows(records.all(Lesson)),
    }


def _as_csv(name: str, rows: list[Row]) -> bytes:
    columns = [column.partition("=") for column in _COLUMNS[name].split(",")]
    keys = [key or header.lower().replace(" ", "_") for header, _, key in columns]
    writer = csv.writer(text := io.StringIO())
    writer.writerow(header for header, _, _ in columns)
    writer.writerows([_cell(flat[key]) for key in keys] for flat in map(_flat, rows))
    # Without the mark, Japanese Excel takes the file for Shift_JIS.
    return text.getvalue().encode("utf-8-sig", "replace")


def _flat(row: Row) -> Row:
    evidence = row.get("evidence", ())
    quoted = {f"{key}s": "\n".join(each[key] for each in evidence) for key in ("quote", "speaker", "source")}
    amounts = ("before", "after") if row.get("kind") == "amount" else ("amount",)
    return row | quoted | {key: Decimal(row[key]) for key in amounts if isinstance(row.get(key), str)}


def _cell(value: object) -> str:
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, list):
        value = "; ".join(each["email"] if isinstance(each, dict) else each for each in value)
    elif isinstance(value, Mapping):
        value = json.dumps(value, ensure_ascii=False) if value else ""
    return guarded("" if value is None else str(value))
