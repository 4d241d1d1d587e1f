"""Keeps the workspace's records as the CRM's rows stand. What others did there enters the ledger as their edits."""

from datetime import datetime, timedelta
from typing import Literal

from pydantic import JsonValue

from salesdesk.formats.sheets.cells import domains_in
from salesdesk.intake.domains import is_free_mail
from salesdesk.mapping import keys
from salesdesk.mapping.inward import Fields, Inward
from salesdesk.mapping.outward import ELLIPSIS, SHOWS, is_alike
from salesdesk.records.base import ChangeId, DealId, Note, RunId, note, stable_id
from salesdesk.records.changes import Change, Status
from salesdesk.records.crm import Company, Deal, Stage
from salesdesk.records.mapping import Attempt, Connected, Link
from salesdesk.records.proposals import RECORD_TYPES, Kind, Place
from salesdesk.records.tables import CrmKind, Row, Value
from salesdesk.records.work import Edit, Run
from salesdesk.store import Store
from salesdesk.store.crm import RecordWriter
from salesdesk.store.forgotten import masked
from salesdesk.store.runs import Priority
from salesdesk.writing.references import References
from salesdesk.writing.road import witness

Hand = Literal["ours", "first look", "automation", "person"]  # by whom a field came to differ, weakest claim first
_HANDS: tuple[Hand, ...] = ("ours", "first look", "automation", "person")

_LINKS = ("company", "deal")
TAKEN_BACK = note("crm.taken_back")
_COARSEST_CLOCK = timedelta(minutes=1)  # kintone's
_CLOCKS_DIFFER = timedelta(minutes=5)


class Mirror:
    """Nothing here waits, so use it inside a transaction. Make a new one for each batch."""

    def __init__(self, store: Store, crm: Connected, now: datetime) -> None:
        self._store = store
        self._crm = crm
        self._now = now
        self._records = RecordWriter(store.db)
        self._references = References(store, crm)
        self._inward = Inward(crm, store.settings.profile, self._references.record_for)

    def take(self, kind: CrmKind, row: Row, link: Link | None, *, by_id: bool = False) -> Link | None:
        """`link` is the row's, if it has one. Gives None for a row that is of no use, such as nobody's activity."""
        if marks := self._store.forgotten.marks:
            if not link and self._is_forgotten(kind, row):
                return None
            row = row.model_copy(update={"values": masked(row.values, marks, marks.mask)})
        link = link or self._new_link(kind, row)
        place = Place(record=Kind(kind), id=link.id)
        stored = self._store.records.value(place)
        old: Fields | None = stored if isinstance(stored, dict) else None
        known = dict(link.row.values) if link.row and old and not link.gone else {}
        if (attempt := link.attempt) and attempt.fields is not None and self.has_landed(kind, attempt, row):
            old = (old or {}) | attempt.fields
            known = (known if attempt.seen else dict.fromkeys(row.values)) | attempt.values
        record, hands = self._updated(link, row, old, known)
        if not record:
            return None
        if record != stored:
            self._records.put(place, record)
            if not attempt and kind in ("company", "contact", "deal"):
                self._tell_directory()
        email = self._inward.mapped(kind).get("email") if kind == "deal" else None
        if email and (address := row.values.get(email.name)) != known.get(email.name):
            self._learn_domains(str(record["company"]), str(address or ""))
        if old:
            self._witness_all(link, row, old, record, hands)
        stage = self._inward.mapped(kind).get("stage")
        stages = {Stage(str(record["stage"])): row.values.get(stage.name)} if stage else {}
        made = row if attempt and not attempt.seen else link.made
        update: dict[str, object] = {"row": row, "made": made, "attempt": None, "gone": None}
        update["stages"] = link.stages | stages
        mine = self._is_my_task(row, record, made=bool(made)) if kind == "task" else self._inward.is_mine(kind, row)
        update |= {"watched": link.watched or by_id, "mine": mine is not False}
        if (taken := link.model_copy(update=update)) != link:
            self._store.links.save(taken := taken.model_copy(update={"seen_at": self._now}))
        return taken

    def is_current(self, link: Link, row: Row) -> bool:
        """Whether taking the row would change nothing: it is as it was, and what it links to has been found."""
        record = self._store.records.value(Place(record=Kind(link.kind), id=link.id))
        if not link.row or link.row.values != row.values or not isinstance(record, dict):
            return False
        fields = self._inward.mapped(link.kind).items()
        return all(record[role] or not row.values.get(field.name) for role, field in fields if role in _LINKS)

    def lose(self, link: Link, why: Note) -> Link:
        """Its row has been deleted, merged into another, or hidden from the person."""
        place = Place(record=Kind(link.kind), id=link.id)
        old = self._store.records.value(place)
        self._records.put(place, None)
        self._tell_directory()
        if isinstance(old, dict) and why != TAKEN_BACK and self._has_history(place):
            swept_along = why.key != "crm.deleted" or not self._store.records.holds(old.get("deal"))
            self._witness(place, old, None, "automation" if swept_along else "person", self._now)
        lost = link.model_copy(update={"gone": why, "attempt": None, "watched": True, "made": None})
        self._store.links.save(lost)
        return lost

    def has_landed(self, kind: CrmKind, attempt: Attempt, row: Row) -> bool:
        if not attempt.seen:
            return True
        said, wanted = self._inward.fields(kind, row, attempt.values), attempt.fields or {}
        as_sent = any(row.values.get(name) == value for name, value in attempt.values.items())
        return as_sent or any(is_alike(wanted[field], value) for field, value in said.items() if field in wanted)

    def _is_forgotten(self, kind: CrmKind, row: Row) -> bool:
        """Whether it is a forgotten person's or customer's row, or hangs from one."""
        forgotten, fields = self._store.forgotten, self._inward.mapped(kind)
        said: dict[str, str] = {role: str(row.values.get(field.name) or "") for role, field in fields.items()}
        rows = [(kind, row.id), *((role, said.get(role)) for role in _LINKS)]
        company = said.get("name" if kind == "company" else "company", "")
        email = said.get("email", "") if kind == "contact" else ""
        is_known = any(forgotten.marks.has("id", f"row {table} {id_}") for table, id_ in rows)
        return is_known or forgotten.keeps_out(company=company, email=email)

    def _is_my_task(self, row: Row, task: Fields, *, made: bool) -> bool | None:
        deal = self._store.links.get(task["deal"])
        on_my_deal = self._inward.is_mine("deal", deal.row) if deal and deal.row else None
        if (mine := self._inward.is_mine("task", row)) is None:
            return made or on_my_deal
        # One from a shared mail is owned by whichever colleague's salesdesk read it first.
        return mine or bool(on_my_deal and keys.key_of(self._crm, "task", row.values))

    def _learn_domains(self, company_id: str, addresses: str) -> None:
        """With no table of contacts, an address in a deal's row is all that tells whose mail is whose."""
        ours = domains_in(" ".join(self._store.settings.profile.emails))
        theirs = [domain for domain in domains_in(addresses) if domain not in ours and not is_free_mail(domain)]
        if theirs and (company := self._store.records.get(Company, company_id)):
            domains = tuple(dict.fromkeys([*company.domains, *theirs]))
            self._records.put(
                Place.of(company), company.model_copy(update={"domains": domains}).model_dump(mode="json")
            )
            self._tell_directory()

    def _tell_directory(self) -> None:
        self._store.settings.set("mirrored", self._store.settings.get("mirrored", 0) + 1)

    def _new_link(self, kind: CrmKind, row: Row) -> Link:
        links = self._store.links
        for awaited in links.awaited(kind):
            if awaited.attempt and keys.is_same(self._crm, kind, awaited.attempt.values, row):
                return awaited
        said = self._inward.blank(kind, row) | self._inward.fields(kind, row, row.values)
        # The same ids as the reader's, so that it knows what is there already.
        own = keys.key_of(self._crm, kind, row.values) if kind in ("task", "activity") else None
        own = stable_id("contact", said["email"]) if kind == "contact" and said["email"] else own
        free = own if own and not ((taken := links.get(own)) and not taken.gone) else None
        id_ = self._references.claim_twin(kind, row.id, said) or free or stable_id(kind, self._crm.account, row.id)
        known_from = min(row.changed_at or self._now, self._now)
        return Link(id=id_, kind=kind, known_from=known_from, seen_at=self._now)

    def _updated(
        self, link: Link, row: Row, old: Fields | None, known: dict[str, Value]
    ) -> tuple[Fields | None, dict[str, Hand]]:
        """The record with what the row newly says, and by whose hand each field differs."""
        kind, hands = link.kind, {}
        record = dict(old or self._inward.blank(kind, row) | {"id": link.id})
        for role, field in self._inward.mapped(kind).items():
            value = row.values.get(field.name)
            is_new = field.name not in known or known[field.name] != value
            # A link may have come before its target, and the record is to show a shortened text as the CRM has it.
            is_due = (role in _LINKS and not record[role]) or (link.attempt and str(value).endswith(ELLIPSIS))
            if not (is_new or (value and is_due)):
                continue
            for name, said in self._inward.fields(kind, row, [field.name]).items():
                if isinstance(said, list) and isinstance(had := record.get(name), list):  # a company's domains
                    said = list(dict.fromkeys([*had, *said]))
                if name == SHOWS.get(role, role) or said != record.get(name):
                    is_tidied = bool(link.attempt) and said != record.get(name) and is_alike(record.get(name), said)
                    hands[name] = self._hand(link, row, field.name, known) if is_new and not is_tidied else "ours"
                record[name] = said
        return self._whole(kind, record), hands

    def _hand(self, link: Link, row: Row, name: str, known: dict[str, Value]) -> Hand:
        if name not in known:
            return "first look"
        if name in row.by_hand or not (name in row.automated or (link.attempt and row.changed_by_us)):
            return "person"
        # What a CRM fills in as it makes a row is part of making it.
        return "ours" if link.attempt and not link.attempt.seen else "automation"

    def _whole(self, kind: CrmKind, record: Fields) -> Fields | None:
        if kind == "contact":
            record["name"] = record["name"] or record["email"] or ""
        mapping = self._crm.mapping
        if kind == "deal" and mapping.field_of(kind, "amount") and not mapping.field_of(kind, "currency"):
            record["currency"] = mapping.currency
        if kind == "activity" and not record["company"]:
            deal = self._store.records.get(Deal, str(record["deal"]))
            if not deal or not deal.company:
                return None
            record["company"] = deal.company
        return RECORD_TYPES[Kind(kind)].model_validate(record).model_dump(mode="json")

    def _witness_all(self, link: Link, row: Row, old: Fields, record: Fields, hands: dict[str, Hand]) -> None:
        at = self._when(link, row)
        # Two of the CRM's stages may be one of ours, and a move between them is still somebody's edit.
        edits = {
            name: hand
            for name, hand in hands.items()
            if hand != "ours" and (old.get(name) != record[name] or (name, hand) == ("stage", "person"))
        }
        if link.kind == "deal":
            for name, hand in edits.items():
                self._witness(Place(record=Kind.DEAL, id=link.id, field=name), old[name], record[name], hand, at)
        elif edits:
            self._witness(
                Place(record=Kind(link.kind), id=link.id), old, record, max(edits.values(), key=_HANDS.index), at
            )

    def _when(self, link: Link, row: Row) -> datetime:
        """The latest that an edit can have been made, so that nothing said before it passes for newer."""
        if not row.changed_at or row.changed_at < link.seen_at - _CLOCKS_DIFFER:
            return self._now
        return min(max(row.changed_at + _COARSEST_CLOCK, link.seen_at), self._now)

    def _has_history(self, place: Place) -> bool:
        unsettled = (entry.place for entry in self._store.ledger.unsettled())
        return bool(self._store.changes.written(place)) or place in unsettled

    def _witness(self, place: Place, before: JsonValue, after: JsonValue, hand: Hand, at: datetime) -> None:
        whole = Place(record=place.record, id=place.id)
        if hand == "first look" and not (self._has_history(whole) or self._has_history(place)):
            return
        record = before if isinstance(before, dict) else {}
        id_ = ChangeId(stable_id("change", "outside", place, self._store.ledger.last_entry()))
        job = Edit(values=((place, after),), already_made=True)
        run = Run(id=RunId(stable_id("run", id_)), job=job, created_at=self._now, state="done")
        self._store.runs.add(run, priority=Priority.HISTORY, due=self._now)
        edit = Change(
            id=id_,
            run=run.id,
            place=place,
            deal=DealId(place.id) if place.record == "deal" else record.get("deal"),
            before=before,
            after=after,
            status=Status.WRITING,
            at=self._now if hand == "first look" else at,
            by="import" if hand == "first look" else "person",
            outside="automation" if hand == "automation" else "person",
            source_number=self._store.sources.last_number(),
            things_changed=hand != "person",
        )
        witness(self._store, edit, now=self._now)
