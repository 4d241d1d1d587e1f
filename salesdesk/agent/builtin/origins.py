"""Where a value came from: the change that set it, or else the passages that state it."""

from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal

from salesdesk.agent.builtin import passages
from salesdesk.agent.builtin.finding import cited, credited, passages_on
from salesdesk.agent.builtin.passages import Passage
from salesdesk.agent.builtin.record import by_field, in_force, shown
from salesdesk.agent.errand import Errand
from salesdesk.grammar.amounts import find_amounts, find_quantities
from salesdesk.grammar.dates import find_dates
from salesdesk.grammar.variants import comparable
from salesdesk.memory.recall import Recall
from salesdesk.records.asking import DealField, Plan
from salesdesk.records.changes import Change, Status
from salesdesk.records.crm import Deal
from salesdesk.records.files import Instruction
from salesdesk.records.proposals import Kind
from salesdesk.records.values import AmountMention, DateMention, QuantityMention

Value = AmountMention | DateMention | QuantityMention
_JAPANESE_TAXES, _OTHER_TAXES = (10, 8), (10, 20)  # per cent
_MONTHS = str.maketrans("ヶケカヵ箇", "かかかかか")
_MOST = 3  # passages for each value


async def of_field(errand: Errand, deal: Deal, field: DealField) -> Plan:
    change, value = in_force(errand.recall, deal, field), getattr(deal, field)
    if isinstance(value, Decimal):
        return await of_values(errand, [AmountMention(text="", start=0, end=0, value=value, currency=deal.currency)])
    if isinstance(value, date):
        return await of_values(errand, [DateMention(text="", start=0, end=0, value=value)])
    return told(errand.recall, [change] if change else [])


async def of_words(errand: Errand, words: str) -> Plan:
    """The task or next step that they repeat, or else passages on the same topic."""
    for change in reversed(_in_force_or_noted(errand)):
        title = change.after.get("title") if isinstance(change.after, dict) else change.after
        if change.kind in (Kind.TASK, Kind.NEXT_STEP) and title and comparable(str(title)) in comparable(words):
            return told(errand.recall, [change])
    return told(errand.recall, [], await passages_on(errand, words, elsewhere=True))


async def of_values(errand: Errand, values: Sequence[Value]) -> Plan:
    """A total that nobody has stated is traced to its figure before tax."""
    recall, changes = errand.recall, _in_force_or_noted(errand)
    candidates = await passages.of_deal(errand, lambda text: True)
    setting: list[Change] = []
    stating: list[Passage] = []
    remarks: list[str] = []
    for stated in values:
        for value, remark in ((stated, ""), *_before_tax(stated, errand)):
            by = [change for change in changes if _sets(change, value)]
            said = [passage for passage in candidates if _states(passage, value, recall)]
            setting += [change for change in by if change.status is Status.APPLIED][-1:] or by[-1:]
            stating += sorted(said, key=lambda passage: (passage.in_document, -passage.at.timestamp()))[:_MOST]
            remarks += [remark] if remark and (by or said) else []
            if by or not all(passage.in_document for passage in said):
                break
    return told(recall, setting, stating, remarks)


def told(
    recall: Recall, changes: Sequence[Change], stating: Sequence[Passage] = (), remarks: Sequence[str] = ()
) -> Plan:
    """With whatever has overtaken one of the changes since."""
    words, lines = recall.words, list(remarks)
    if not changes and not stating:
        return Plan(answer=words("understanding.none"))
    quoted: list[Passage] = []

    def say(line: str, quotes: Sequence[Passage]) -> None:
        lines.extend([line, *(credited(recall, quote) for quote in quotes)])
        quoted.extend(quotes)

    for change in changes:
        say(_origin(recall, change), _quotes(recall, change))
    if others := [each for each in stating if not any(_overlap(each, quote) for quote in quoted)]:
        say(words("understanding.also_stated" if changes else "understanding.stated"), others)
    for newer in filter(None, (_newer(recall, change) for change in changes)):
        key = "understanding.since_asked" if newer.status is Status.ASKED else "understanding.since_changed"
        say(words(key, value=shown(recall, newer), day=_dated(recall, newer.stated[0])), _quotes(recall, newer))
    return Plan(answer="\n".join(dict.fromkeys(lines)), evidence=cited(recall, quoted))


def _in_force_or_noted(errand: Errand) -> list[Change]:
    changes = errand.recall.changes(errand.deal.id) if errand.deal else []
    return by_field([change for change in changes if change.status in (Status.APPLIED, Status.NOTED)])


def _before_tax(gross: Value, errand: Errand) -> list[tuple[Value, str]]:
    """Each with the sentence that gives its arithmetic."""
    if not isinstance(gross, AmountMention) or gross.tax == "excluded" or not gross.text or not errand.deal:
        return []
    words, currency = errand.recall.words, gross.currency or errand.deal.currency
    nets = {rate: gross.value * 100 / (100 + rate) for rate in (_JAPANESE_TAXES if currency == "JPY" else _OTHER_TAXES)}
    return [
        (
            gross.model_copy(update={"value": net}),
            words("understanding.with_tax", value=gross.text, net=words.amount(net, currency), rate=rate),
        )
        for rate, net in nets.items()
        if net == net.to_integral()
    ]


def _sets(change: Change, value: Value) -> bool:
    after = change.after
    if isinstance(value, DateMention):
        due = after.get("due") if change.kind is Kind.TASK and isinstance(after, dict) else None
        return str(value.value) == (after if change.kind is Kind.CLOSE_DATE else due)
    is_money = isinstance(value, AmountMention) or not value.unit
    return is_money and change.kind is Kind.AMOUNT and after is not None and Decimal(str(after)) == value.value


def _states(passage: Passage, value: Value, recall: Recall) -> bool:
    if isinstance(value, DateMention):
        days = find_dates(passage.text, today=_day(passage.at, recall), zone=recall.me.timezone)
        return any((day.value, day.exact) == (value.value, value.exact) for day in days)
    if isinstance(value, QuantityMention) and value.unit:
        return any((each.value, _unit(each)) == (value.value, _unit(value)) for each in find_quantities(passage.text))
    currency = value.currency if isinstance(value, AmountMention) else None
    amounts = (each for each in find_amounts(passage.text) if not currency or each.currency in (currency, None))
    return any(each.value == value.value for each in amounts)


def _unit(count: QuantityMention) -> str:
    return comparable(count.unit.translate(_MONTHS))


def _overlap(one: Passage, other: Passage) -> bool:
    return one.source == other.source and (one.text in other.text or other.text in one.text)


def _origin(recall: Recall, change: Change) -> str:
    source = recall.source(change.source)
    if change.outside:
        key = "set_in_crm"
    elif source and isinstance(source.content, Instruction):
        key = "set_by_asking"
    elif change.evidence:
        key = "set_from" if change.status is Status.APPLIED else "read_from"
    else:
        key = "set_by_import" if change.by == "import" else "set_by_you"
    return recall.words(f"understanding.{key}", value=shown(recall, change), day=_dated(recall, change.at))


def _quotes(recall: Recall, change: Change) -> list[Passage]:
    return [
        Passage(each.quote, each.source, source.content.title, each.at, each.speaker)
        for each in change.evidence
        if (source := recall.source(each.source))
    ]


def _newer(recall: Recall, change: Change) -> Change | None:
    """The latest word on the same field, if it differs."""
    changes = recall.changes(change.deal) if change.deal and change.place.field else []
    same = [each for each in changes if each.place == change.place and each.status in (Status.APPLIED, Status.ASKED)]
    latest = same[-1] if same else change
    return latest if latest.after not in (change.after, None) and latest.at >= change.at else None


def _day(moment: datetime, recall: Recall) -> date:
    return recall.me.day_of(moment)


def _dated(recall: Recall, moment: datetime) -> str:
    return recall.words.day(_day(moment, recall), today=recall.now.date())
