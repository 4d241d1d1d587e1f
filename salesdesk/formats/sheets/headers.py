"""What a row of headers says: the kind of record that the sheet lists, and the column of each field."""

import re
from dataclasses import dataclass

from salesdesk.formats.sheets.amounts import without_unit
from salesdesk.formats.sheets.mapping import FIELDS, RowKind
from salesdesk.formats.sheets.vocabulary import fold, synonyms, unbracketed, words

# Salesforce reports put the object before a field of a related record, and its API marks custom fields.
_DECORATION = re.compile(r"^[^:]{1,30}: ?(?=\S)|__c$")
_BEFORE_TAX = re.compile(r"税抜|税別|excl|net$")


@dataclass(frozen=True)
class Layout:
    kind: RowKind
    columns: dict[str, int]  # by field
    rivals: dict[str, list[int]]  # other columns that fit a field just as well


class Headers:
    """One row, taken as headers. `chosen` is the person's `Mapping.columns`."""

    def __init__(self, texts: list[str], chosen: dict[str, str]) -> None:
        self.labels = _unique(texts)
        self._whole = [fold(text) for text in texts]
        self._bare = [fold(without_unit(_DECORATION.sub("", unbracketed(text[:200])))) for text in texts]
        loosely = {fold(header): field for header, field in chosen.items()}
        self.chosen = {
            index: chosen[label] if label in chosen else loosely[fold(label)]
            for index, label in enumerate(self.labels)
            if label in chosen or fold(label) in loosely
        }

    def is_headed(self, index: int) -> bool:
        return self.labels[index] != f"#{index + 1}"

    def find(self, name: str) -> int | None:
        """The first column that is headed by one of the vocabulary's `headers.NAME`."""
        return next((index for index in range(len(self.labels)) if self._is(index, name)), None)

    def recognise(self) -> Layout | None:
        """None unless the headers are those of a list of deals, contacts or companies."""
        deal, contact, company = self.layout("deal"), self.layout("contact"), self.layout("company")
        if self._lists_deals(deal.columns.keys() - {"external_id"}, people="last_name" in contact.columns):
            return deal
        if self._lists_contacts(contact.columns):
            return contact
        return company if self._lists_companies(company.columns) else None

    def layout(self, kind: RowKind) -> Layout:
        columns: dict[str, int] = {}
        rivals: dict[str, list[int]] = {}
        for field in FIELDS[kind]:
            fitting = [index for index, chosen in self.chosen.items() if chosen == field]
            if fitting := fitting or self._best(kind, field, taken={*self.chosen, *columns.values()}):
                columns[field], rivals[field] = fitting[0], fitting[1:]
        if "contact_email" in columns and "contact_name" not in columns and self._unsure(columns["contact_email"]):
            del columns["contact_email"]
        return Layout(kind, columns, rivals)

    def _best(self, kind: RowKind, field: str, *, taken: set[int]) -> list[int]:
        known = synonyms(kind, field)
        ranks = {}
        for index, (whole, bare) in enumerate(zip(self._whole, self._bare, strict=True)):
            if index not in taken and (whole in known or bare in known):
                copy = any(word in whole for word in words("headers", "copies"))
                closeness = 0 if whole in known else 1 if _BEFORE_TAX.search(whole) else 2
                ranks[index] = (copy, known[whole if whole in known else bare], closeness)
        best = min(ranks.values(), default=None)
        return [index for index, rank in ranks.items() if rank == best]

    def _lists_deals(self, fields: set[str], *, people: bool) -> bool:
        if not fields & {"name", "company"}:
            return False
        if self.find("deal") is not None:
            return len(fields) > 1 and not (people and not fields & {"stage", "amount"})
        figures = fields & {"stage", "amount", "close_date"}
        return not people and (len(figures) > 1 or {"name", "company", "amount"} <= fields)

    def _lists_contacts(self, columns: dict[str, int]) -> bool:
        named = "last_name" in columns or ("name" in columns and not self._unsure(columns["name"]))
        if "email" in columns:
            return bool(columns.keys() & {"name", "last_name", "first_name", "company"})
        return named and ("company" in columns or {"last_name", "company_external_id"} <= columns.keys())

    def _lists_companies(self, columns: dict[str, int]) -> bool:
        if "name" not in columns:
            return False
        if self._whole[columns["name"]] in synonyms("contact", "name") and columns["name"] not in self.chosen:
            # A bare "Name" heads lists of anything, and beside a phone number or a city most often of people.
            return "domains" in columns or bool({"industry", "業種", "billingcity"} & set(self._whole))
        # 会社名 beside an unknown cell is a label on a form, such as a quote.
        return len(columns) > 1 or self.find("company") is not None or sum(map(bool, self._whole)) == 1

    def _is(self, index: int, name: str) -> bool:
        return self._bare[index] in words("headers", name)

    def _unsure(self, index: int) -> bool:
        return self._whole[index] in words("headers", "unsure_person") and index not in self.chosen


def _unique(texts: list[str]) -> list[str]:
    """A name for each column: one with no header goes by its number, and a repeated header is counted."""
    seen: dict[str, int] = {}
    labels = []
    for number, text in enumerate(texts, 1):
        seen[text] = seen.get(text, 0) + 1
        labels.append(f"#{number}" if not text else text if seen[text] == 1 else f"{text} #{seen[text]}")
    return labels
