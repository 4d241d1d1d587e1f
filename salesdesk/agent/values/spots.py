"""Finds the values in a document or a draft, each with its row, its column and its clause."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import partial

from salesdesk.agent.values.meanings import clause_before, is_charged, is_of_another_matter, role_of, subject_of
from salesdesk.agent.values.spelling import figure_in
from salesdesk.agent.values.spelling_days import names_a_day
from salesdesk.agent.values.writings import LARGEST, Kind, Spot, Writing, of_deal
from salesdesk.grammar.amounts import find_amounts, parse_amount
from salesdesk.grammar.dates import find_dates
from salesdesk.grammar.figures import find_figures
from salesdesk.grammar.folding import fold
from salesdesk.grammar.patterns import pattern
from salesdesk.grammar.quantities import find_quantities
from salesdesk.grammar.units import ENGLISH_UNIT, JAPANESE_UNIT
from salesdesk.memory.recall import Recall
from salesdesk.records.asking import Flag
from salesdesk.records.crm import Deal
from salesdesk.records.documents import Block

_SCALES = {
    10**6: pattern(r"(?:単位[: ]*|\()百万円|\bin millions\b|\((?:[$£€¥]|usd |eur |gbp )?(?:m|millions)\)"),
    10**4: pattern(r"(?:単位[: ]*|\()万円"),
    10**3: pattern(
        r"(?:単位[: ]*|\()千円|\bin thousands\b|[$£€]'?000s?\b|\((?:[$£€¥]|usd |eur |gbp )?(?:k|thousands|'?000s?)\)"
    ),
    1: pattern(r"(?:単位[: ]*|\()円"),
}
_COUNTS = pattern(
    r"数量|[員台個人件席月回工]数|(?:id|ザー?|ンス|ント|拠点)数|^数$|\b(?:qty|quantity|number of|count)\b"
)
_UNIT = pattern(rf"(?:{JAPANESE_UNIT}|{ENGLISH_UNIT})")
_SEATS = pattern(r"ライセンス|ユーザー?|アカウント|\b(?:seat|user|licen[cs]e)")
_CODE = pattern(
    r"番号|コード|電話|型番|口座|〒|項番|#|\b(?:no|tel|fax|phone|ref|reference|code|sku|zip|number(?! of))\b[.: ]*$"
)
_PRICED = pattern(
    r"[金総月年税]額|[合小総]計|価格|単価|[料代]金|費|税|値引|円|\b(?:total|price|amount|cost|fee|rate|tax|vat)s?\b"
)
_QUOTATION = pattern(r"「[^「」]*」|『[^『』]*』|“[^“”]*”|\"[^\"]*\"")
_WHAT_FOR = pattern(r"(?: for |の)([^,、.0-9はがをでに]{2,30})")
_MINUS = pattern(r"(?:[▲△]|(?<![\w ])-|(?<= )-) ?$")
_TERMS = {
    "tax": {
        "excluded": pattern(r"税[抜別]|\b(?:excl?\w*|before|pre)[-. ]+(?:vat|gst|tax)"),
        "included": pattern(r"税込|\b(?:inc\w*|with|after)[-. ]+(?:[0-9.]+% )?(?:vat|gst|tax)"),
    },
    "period": {
        "month": pattern(r"月額|/ ?(?:月|mo)|\b(?:monthly|per month)"),
        "year": pattern(r"年額|年間|/ ?(?:年|y)|\b(?:annual|yearly|per year)"),
    },
}
_SMALLEST = Decimal("1e-6")
_SHORT = 40  # characters of a label, rather than of a sentence


@dataclass
class _Setting:
    """What stands around a block, folded."""

    row: str = ""
    column: str = ""
    heading: str = ""
    unit: str = ""  # in the next cell
    scale: int = 1


def read(writing: Writing, recall: Recall) -> Writing:
    """Fills in its spots, in reading order."""
    today, zone = recall.now.date(), recall.me.timezone
    deals = _plain(" ".join(deal.name for deal in recall.deals()))
    for block, setting in _settings(writing):
        spots = sorted(_find(writing, block, setting, today, zone), key=lambda spot: spot.start)
        _describe(spots, setting, deals)
        writing.spots += (spot for spot in spots if not spot.value or _SMALLEST <= spot.value < LARGEST)
    return writing


async def read_deal(recall: Recall, deal: Deal, *, besides: Writing | None = None) -> tuple[list[Writing], list[Flag]]:
    """All that is ours to keep up to date, with its spots, and a flag for each document that cannot be read."""
    writings, flags = await of_deal(recall, deal, besides=besides)
    return [read(each, recall) for each in writings], flags


def is_quoted(writing: Writing, block: Block, start: int, end: int) -> bool:
    """Marks around the value alone only stress it, except in a prep note, whose history (a → b) is kept too."""
    shortest = 0 if writing.is_preparation else end - start + 2
    return (writing.is_preparation and "→" in block.text) or any(
        found.start() < start < found.end() and len(found[0]) > shortest
        for found in _QUOTATION.finditer(block.text, max(0, start - 600), end + 600)
    )


def _plain(text: str) -> str:
    return fold(text).text.replace("*", "").strip()


def _is_a_figure(block: Block) -> bool:
    return block.number is not None or (
        len(block.text) < _SHORT and bool(re.match(r"\W*(?:[A-Z]{3} ?)?\d", block.text))
    )


def _is_a_header(cells: list[Block]) -> bool:
    """Further down a sheet, two cells of text are more often a label and its value."""
    is_top = not cells[0].row
    names_columns = is_top or len(cells) > 2 or bool(_PRICED.search(_plain(cells[-1].text)))
    return len(cells) > 1 and names_columns and not any(map(_is_a_figure, cells[is_top:]))


def _scale_in(text: str) -> int | None:
    return next((scale for scale, cue in _SCALES.items() if cue.search(text)), None)


def _settings(writing: Writing) -> Iterator[tuple[Block, _Setting]]:
    rows: dict[tuple[str, int], list[Block]] = defaultdict(list)
    for block in writing.blocks:
        rows[block.table, block.row].append(block)
    scales = _table_scales(writing)
    heading, previous, columns = "", "", defaultdict[str, dict[int, str]](dict)
    for block in writing.blocks:
        text = _plain(block.text)
        if not block.table:
            heading = text if block.role in ("title", "heading") else heading
            stands_alone = _is_a_figure(block) and len(previous) < _SHORT and not re.search(r"\d{2}", previous)
            yield block, _Setting(row=previous if stands_alone else "", heading=heading)
            previous = text
            continue
        cells = rows[block.table, block.row]
        if block is cells[0] and _is_a_header(cells):
            columns[block.table] = {cell.column: _plain(cell.text) for cell in cells}
        near = [cell for cell in cells[:_SHORT] if cell is not block and not _is_a_figure(cell)]
        row = " ".join(_plain(cell.text)[:_SHORT] for cell in near if cell.column < block.column)
        unit = next((_plain(cell.text) for cell in near if cell.column == block.column + 1), "")
        column = columns[block.table].get(block.column, "")
        column = "" if column == text else column
        scale = _scale_in(column) or _scale_in(row) or scales.get(block.table, 1)
        yield block, _Setting(row, column, heading, unit if _UNIT.fullmatch(unit) else "", scale)


def _table_scales(writing: Writing) -> dict[str, int]:
    """By a note in the table, or in the two paragraphs before it or the one after."""
    scales: dict[str, int] = {}
    for index, block in enumerate(writing.blocks):
        text = _plain(block.text)
        is_note = not block.table or re.search(r"単位|\bin (?:thou|mill)|^\([^()]*\)$", text)
        if is_note and (scale := _scale_in(text)):
            near = (block, *writing.blocks[index + 1 : index + 3], *writing.blocks[max(0, index - 1) : index])
            if table := next((each.table for each in near if each.table), ""):
                scales.setdefault(table, scale)
    return scales


def _find(writing: Writing, block: Block, setting: _Setting, today: date, zone: str) -> list[Spot]:
    text, at = block.text, partial(Spot, writing, block)
    if block.table and (cell := _cell(writing, block, setting)):
        return [cell]
    found = [
        at(m.start, m.end, "money", m.value, currency=m.currency, tax=m.tax, period=m.period, unit=m.per or "")
        for m in find_amounts(text)
    ]
    days = [
        at(m.start, m.end, "date", day=m.value, is_vague=not (m.exact and names_a_day(m.text)))
        for m in find_dates(text, today=today, zone=zone)
    ]
    found += [day for day in days if not day.is_vague]
    found += [
        at(m.start, m.end, "percent" if m.unit == "%" else "count", m.value, unit=m.unit) for m in find_quantities(text)
    ]
    found += [day for day in days if day.is_vague]
    found += [at(start, end, kind, value) for start, end, kind, value in _bare_figures(text)]
    return _without_overlaps(found, len(text))


def _bare_figures(text: str) -> Iterator[tuple[int, int, Kind, Decimal]]:
    """But for those in a code or a time, such as A-12 or 10:30. One that is written as 48,000 is taken for a sum."""
    folded = fold(text)
    for figure in find_figures(folded):
        joined = re.search(r"\w[-/:]$|^[-/:]\w", folded.text[max(0, figure.start - 2) : figure.start])
        if figure.numeral[0].isdigit() and not joined and not re.match(r"[-/:]\d", folded.text[figure.end :][:2]):
            lead, (_, start, end) = folded.before(figure.start), folded.place(figure.start, figure.end)
            is_large = "," in figure.numeral and figure.value >= 10_000
            is_sum = is_large and not (_CODE.search(lead) or _COUNTS.search(lead))
            yield start, end, "money" if is_sum else "number", figure.value


def _without_overlaps(spots: list[Spot], length: int) -> list[Spot]:
    """Of two that overlap, the one that is listed first."""
    taken, kept = bytearray(length), []
    for spot in spots:
        if not any(taken[spot.start : spot.end]):
            taken[spot.start : spot.end] = b"\1" * (spot.end - spot.start)
            kept.append(spot)
    return kept


def _cell(writing: Writing, block: Block, setting: _Setting) -> Spot | None:
    """A cell that holds one figure and no words."""
    amount = parse_amount(block.text.replace("*", " "))
    figure = figure_in(amount.text) if amount else None
    if not amount or not figure:
        return None
    spot = Spot(writing, block, amount.start, amount.end, "number", abs(amount.value), currency=amount.currency)
    spot.tax, spot.period, spot.is_negative = amount.tax, amount.period, amount.value < 0
    if block.number and amount.value:  # its format may round it, or show it in thousands
        spot.scale = Decimal(10) ** round(abs(block.number / amount.value).log10())
        spot.value = abs(block.number) * max(Decimal(1), 1 / spot.scale)
        spot.scale = max(spot.scale, Decimal(1))
    labels = (setting.column, setting.row)
    is_priced = bool(amount.currency or _PRICED.search(setting.column))
    counted = _UNIT.fullmatch(setting.column) or _COUNTS.search(setting.column) or setting.unit
    if not amount.currency and any(map(_CODE.search, labels)):
        return spot
    if not is_priced and "%" in setting.column:
        spot.kind = "percent"
    elif not is_priced and (counted or _COUNTS.search(setting.row) or _UNIT.fullmatch(setting.row)):
        named = _UNIT.fullmatch(setting.column) or _SEATS.search(f"{setting.column} {setting.row}")
        spot.kind, spot.unit = "count", setting.unit or (named[0] if named else "")
    elif is_priced or _PRICED.search(setting.row) or spot.value >= 1000 or setting.scale > 1:
        spot.kind = "money"
        if figure.scale == spot.scale == 1 and "円" not in amount.text:
            spot.scale, spot.value = Decimal(setting.scale), spot.value * setting.scale
    return spot


def _describe(spots: list[Spot], setting: _Setting, deals: str) -> None:
    """Each is described by the words between it and its neighbours of the same kind."""
    for index, spot in enumerate(spots):
        text = spot.block.text
        floor = next((each.end for each in reversed(spots[max(0, index - 8) : index]) if each.kind == spot.kind), 0)
        ceiling = next((each.start for each in spots[index + 1 : index + 9] if each.kind == spot.kind), len(text))
        before = fold(text[max(floor, spot.start - 160) : spot.start])
        clause = clause_before(before.before(len(before.text))).replace("*", "")
        after = fold(text[spot.end : min(ceiling, spot.end + 160)]).after(0)
        named = re.fullmatch(r"([^:]{1,40}): *\W?", clause)
        spot.name = named[1] if named else setting.row
        spot.label = f"{setting.column} {setting.row} {clause}".strip()
        spot.role = role_of(spot, clause=clause, after=after, column=setting.column, heading=setting.heading)
        if spot.kind in ("count", "percent") and not spot.name:
            spot.label += f" {after[:_SHORT]}"
        elif not spot.name and (purpose := _WHAT_FOR.match(after)):
            spot.label += f" {purpose[1]}"
        spot.is_quoted = is_quoted(spot.writing, spot.block, spot.start, spot.end)
        spot.subject = subject_of(spot, after=after)
        if spot.kind == "money":
            spot.is_negative = spot.is_negative or bool(_MINUS.search(before.text) and not before.text.endswith("- "))
            spot.tax = spot.tax or _term("tax", spot.name, setting.column)
            spot.period = spot.period or _term("period", setting.column, spot.name)
            spot.is_apart = is_of_another_matter(spot, after=after, heading=setting.heading, deals=deals)
            spot.is_charged = is_charged(spot, after=after, heading=setting.heading, deals=deals)


def _term(what: str, *labels: str) -> str | None:
    return next((term for label in labels for term, cue in _TERMS[what].items() if cue.search(label)), None)
