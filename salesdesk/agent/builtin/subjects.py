"""What a clause names: a deal, one of its fields, values."""

from collections.abc import Iterable, Sequence

from salesdesk.agent.builtin.clauses import Clause, whole
from salesdesk.agent.errand import Errand
from salesdesk.agent.plans import Unclear
from salesdesk.grammar.amounts import find_amounts
from salesdesk.grammar.dates import find_dates
from salesdesk.grammar.patterns import pattern
from salesdesk.grammar.quantities import find_numbers, find_quantities
from salesdesk.grammar.shifts import find_shifts
from salesdesk.memory.recall import Recall
from salesdesk.records.asking import DealField
from salesdesk.records.crm import Contact, Deal
from salesdesk.records.values import Mention
from salesdesk.tokens import fold

_FIELDS: dict[DealField, str] = {
    "next_step": r"\bnext (?:steps?|actions?)\b|(?:次回?の?|ネクスト)(?:アクション|ステップ|一手|対応)",
    "close_date": r"\b(?:(?:expected|target) )?(?:(?:clos(?:e|ing)|decision|sign(?:ing|ature)|order) da(?:te|y)"
    r"|clos(?:e|ing)(?= (?:to|by|on|out|back|is)\b))"
    r"|(?:受注|成約|契約|完了|クローズ|クロージング|発注)(?:予定|見込み?)(?:日|時期)?"
    r"|(?:受注|成約|クローズ|クロージング)(?:日|時期)",
    "stage": r"\b(?:stage|status)\b|(?:商談)?(?:ステージ|フェーズ|ステータス|段階)",
    "amount": r"\b(?:(?:deal|contract|total) )?(?:amount|price|value)\b"
    r"|\bdeal size\b|(?:案件|商談|受注|見積|契約|提案)?(?:金額|価格|値段)|受注額|見積額",
}
_FIELD = pattern("|".join(f"(?P<{field}>{words})" for field, words in _FIELDS.items()))
_A_FIRST_NAME = pattern(
    r"\b(?:with|spoke to|talked to|call|called|met|chase|did) (?=([a-z]{2,})\b)"
    r"|\b([a-z]{2,}) (?:says|said|told|wants|agreed)\b"
)
_MOST_OFFERED = 5


def field_in(clause: Clause) -> tuple[DealField | None, Clause]:
    """And the clause without the field's name."""
    found = _FIELD.search(clause.plain)
    field = next((field for field in _FIELDS if found and found[field]), None)
    return field, clause.without(found.span()) if found else clause


def values_in(text: str, recall: Recall) -> list[Mention]:
    """Amounts, dates, distances in time, counts and bare numbers, in order. Of two that overlap, the longer."""
    shifts = find_shifts(text, with_extensions=True)
    days = find_dates(text, today=recall.now.date(), zone=recall.me.timezone)
    # 2週間前倒し is no day two weeks ago.
    dates = [day for day in days if not any(day.start < each.end and each.start < day.end for each in shifts)]
    found: list[Mention] = [*find_amounts(text), *shifts, *dates, *find_quantities(text), *find_numbers(text)]
    kept: list[Mention] = []
    for mention in sorted(found, key=lambda each: (each.start, -each.end)):
        if not kept or kept[-1].end <= mention.start:
            kept.append(mention)
    return kept


def contacts_on(deal: Deal, recall: Recall) -> Sequence[Contact]:
    return recall.directory.contacts_of(deal.company) if deal.company else ()


def spans_of(mentions: Iterable[Mention]) -> list[tuple[int, int]]:
    return [(mention.start, mention.end) for mention in mentions]


def unnamed(clause: Clause, errand: Errand) -> Clause:
    """Without the names of the customer and the deal, which say only where."""
    deals = [errand.deal] if errand.deal else errand.recall.deals_named_in(clause.text)
    names = [named.form for named in errand.recall.directory.companies_in(clause.text)] + [d.name for d in deals]
    for name in sorted(map(fold, names), key=len, reverse=True):
        if name and (at := clause.plain.find(name)) >= 0:
            clause = clause.without((at, at + len(name)))
    return clause


def others_named(errand: Errand) -> list[Deal]:
    """The deals that the sentence names, if none of them is the pointed customer's."""
    said = whole(errand.text).plain
    named = errand.recall.deals_named_in(said) or _by_first_name(said, errand.recall)
    return [] if errand.deal and any(deal.company == errand.deal.company for deal in named) else named


def _by_first_name(said: str, recall: Recall) -> list[Deal]:
    if not (names := {name for found in _A_FIRST_NAME.findall(said) for name in found if name}):
        return []
    return [
        deal
        for deal in recall.deals()
        if not deal.stage.closed
        and any(fold(each.name).partition(" ")[0] in names for each in contacts_on(deal, recall))
    ]


def deal_of(errand: Errand) -> Deal:
    """Raises `Unclear` if none is known, several fit, or the sentence is about another than the pointed one."""
    words, named = errand.recall.words, others_named(errand)
    if errand.deal and not named:
        return errand.deal
    if not named:
        raise Unclear("understanding.which_deal")
    deals = [errand.deal, *named] if errand.deal else named
    choice = words.either([_name_of(deal, errand.recall) for deal in deals[:_MOST_OFFERED]])
    raise Unclear("understanding.which_of", deals=choice)


def _name_of(deal: Deal, recall: Recall) -> str:
    if not deal.company:
        return deal.name
    return recall.words("understanding.deal", deal=deal.name, company=recall.directory.company(deal.company).name)
