"""What a row says, in a record's fields."""

from collections.abc import Callable, Collection
from datetime import date, datetime, time
from decimal import Decimal
from functools import cache

from pydantic import JsonValue

from salesdesk.formats.sheets.cells import domains_in
from salesdesk.formats.sheets.vocabulary import currency_named
from salesdesk.intake.names import is_japanese, person_key
from salesdesk.mapping.keys import split_text
from salesdesk.mapping.proposal import stage_of
from salesdesk.mapping.roles import means_done
from salesdesk.records.crm import Stage, spell_amount
from salesdesk.records.mapping import Connected
from salesdesk.records.profile import Profile
from salesdesk.records.tables import Choice, CrmKind, Field, Role, Row

Fields = dict[str, JsonValue]
Referred = Callable[[CrmKind, Field, str], str | None]  # the record that a link or a name leads to

_SUMMARY_LENGTH = 500


class Inward:
    def __init__(self, crm: Connected, me: Profile, referred: Referred) -> None:
        self._crm = crm
        self.mapped = cache(crm.fields)
        self._me = me
        self._referred = referred

    def blank(self, kind: CrmKind, row: Row) -> Fields:
        """What a record holds where its row says nothing."""
        at = row.changed_at or self._me.created_at
        blanks: dict[CrmKind, Fields] = {
            "company": {"name": "", "external_id": row.id},
            "contact": {"name": "", "email": None, "company": None, "external_id": row.id},
            "deal": {"name": "", "company": None, "currency": self._crm.mapping.currency, "external_id": row.id},
            "task": {"title": "", "deal": None, "due": None, "owed_by": "us"},
            "activity": {
                "title": "",
                "company": None,
                "deal": None,
                "source": "",
                "what": "logged",
                "at": at.isoformat(),
            },
        }
        return blanks[kind]

    def fields(self, kind: CrmKind, row: Row, names: Collection[str]) -> Fields:
        """What these of the row's fields say. One that cannot be read says nothing."""
        said: Fields = {}
        for role, field in self.mapped(kind).items():
            if field.name in names:
                try:
                    said |= self._read(kind, role, field, row)
                except (ValueError, ArithmeticError):
                    continue
        return said

    def is_mine(self, kind: CrmKind, row: Row) -> bool | None:
        """None if it names no owner."""
        owner = self.mapped(kind).get("owner")
        if not owner or not (value := row.values.get(owner.name)):
            return None
        if value == self._crm.mapping.me:
            return True
        return owner.type == "text" and person_key(str(value)) == person_key(self._crm.mapping.me or "")

    def _read(self, kind: CrmKind, role: Role, field: Field, row: Row) -> Fields:
        value = row.values.get(field.name)
        text, mapping = str(value or "").strip(), self._crm.mapping
        match role:
            case "name" | "title" if (kind, role) != ("contact", "title"):
                return {role: text}
            case "title" | "phone" | "next_step":
                return {role: next((each.label for each in field.choices if each.value == text), text) or None}
            case "first_name" | "last_name":
                return {"name": self._full_name(row)}
            case "email" if kind == "contact":
                return {"email": text.lower() if "@" in text else None}
            case "website":
                return {"domains": list(domains_in(text))}
            case "company" | "deal":
                return {role: self._referred(role, field, text) if text else None}
            case "stage":
                stage = mapping.stages.get(text) or stage_of(Choice(value=text, label=text))
                return {} if text and not stage else {"stage": (stage or Stage.PROSPECT).value}
            case "amount" if not text:
                return {"amount": None}
            case "amount":
                amount = Decimal(text) * mapping.unit
                return {"amount": spell_amount(amount)} if amount.is_finite() else {}
            case "currency":
                return {"currency": mapping.currencies.get(text) or currency_named(text) or mapping.currency}
            case "close_date" | "due":
                return {role: self._moment(text).date().isoformat() if text else None}
            case "done":
                return {"done": means_done(field, value)}
            case "at" if text:
                return {"at": self._moment(text).isoformat()}
            case "text":
                body, key, them = split_text(value)
                if kind == "task":
                    return {"owed_by": "them" if them else "us"} if key else {}
                title = {} if "title" in self.mapped(kind) else {"title": body.strip().partition("\n")[0]}
                return {"summary": body.strip()[:_SUMMARY_LENGTH], **title}
        return {}

    def _full_name(self, row: Row) -> str:
        fields = (self.mapped("contact").get(role) for role in ("first_name", "last_name"))
        parts = [str(row.values.get(field.name) or "").strip() for field in fields if field]
        return " ".join(filter(None, parts[::-1] if is_japanese("".join(parts)) else parts))

    def _moment(self, text: str) -> datetime:
        if len(text) == len("2027-03-31"):
            return datetime.combine(date.fromisoformat(text), time(12), self._me.zone)
        return datetime.fromisoformat(text).astimezone(self._me.zone)
