"""Whether a text that a model wrote holds a figure, a day, a time, a name or an address that nobody gave it."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import date
from itertools import chain

from salesdesk.grammar.amounts import find_amounts
from salesdesk.grammar.dates import find_dates
from salesdesk.grammar.names import MONTH, WEEKDAY
from salesdesk.grammar.quantities import find_numbers, find_quantities
from salesdesk.grammar.times import find_times
from salesdesk.grammar.vocabulary import common_words
from salesdesk.records.files import Mail, Minutes
from salesdesk.records.sources import Situation, Source
from salesdesk.records.values import Mention

_BLANK = re.compile(r"\[\[.{0,2000}?\]\]", re.DOTALL)
_ADDRESS = re.compile(
    r"[\w.%+-]+@[\w.-]+\w|(?:https?://)?(?:[a-z0-9-]+\.)+[a-z]{2,}(?:/[\x21-\x7e]*\w)?", re.ASCII | re.I
)
_LIST_NUMBER = re.compile(r"(?m)^ *\(?\d{1,2}[.)](?!\d) ?")
_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")
_JAPANESE_NAME = re.compile(
    r"([一-鿿々ァ-ー]{1,6}) ?(?:様|さま|さん|氏|殿)|(?<![ァ-ー一-鿿])([一-鿿々]{1,3})[部課係次室]長"
    r"|(?:株式|有限|合同)会社 ?([一-鿿々ァ-ー]{2,})|(?:弊社|当社|担当)の([一-鿿々]{2,3})(?:が|より|から|と申)"
)
_NO_NAME = re.compile(r"皆|客|担当|関係|各位|先方|苦労|技術|営業|製品|見積|提案|資料|[者店社]$|^[同仕模多一異王神奥]$")
_CAPITALISED = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}|(?<=\b(?:Mr|Ms|Dr)\. )[A-Z][a-z]+|(?<=^Hi )[A-Z][a-z]+", re.M)
_FORMS_OF_ADDRESS = ("sir", "madam")
_WEEKDAY = re.compile(r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|曜", re.I)
# A term or a share commits the writer, so a like figure that counts something else does not cover it.
_TERMS = {"%": "%", "year": "年|year|yr", "month": "月|month", "week": "週|week", "day": "日|day"}
_SMALL_COUNT = 3  # "both points", 2点
_CALENDAR_WORD = re.compile(f"{MONTH}|{WEEKDAY}")
_LONGEST = 200_000


def unfounded(text: str, situation: Situation, *, today: date, given: str = "", is_letter: bool = False) -> str | None:
    """The first thing in it that nobody gave. `given` is more that may be repeated, written `today` like the text.

    A letter takes no price from minutes, which may hold what we would settle for.
    """
    me, text = situation.me, _narrow(_BLANK.sub(" ", text))
    own = [(_narrow(_BLANK.sub(" ", given)), today), (_narrow(_record(situation)), today)]
    sources = (situation.source, *situation.earlier[-6:])
    texts = own + [(_all_of(each), me.day_of(each.at)) for each in sources]
    known = "\n".join(each for each, _ in texts)
    priced = (
        "\n".join(each for each, _ in own) if is_letter and isinstance(situation.source.content, Minutes) else known
    )
    bare = _LIST_NUMBER.sub("", _ADDRESS.sub(" ", text))
    try:
        found = chain(_addresses(text, known), _figures(bare, texts, priced, today, me.timezone), _names(bare, known))
        return next(found, None)
    except (OverflowError, ValueError):  # a day at the very end of the calendar
        return text[:40]


def _addresses(text: str, known: str) -> Iterator[str]:
    addresses = {each.casefold() for each in _ADDRESS.findall(known)}
    addresses |= {each.rpartition("@")[2] for each in addresses}
    return (each for each in _ADDRESS.findall(text) if each.casefold() not in addresses)


def _figures(text: str, texts: list[tuple[str, date]], priced: str, today: date, zone: str) -> Iterator[str]:
    known = "\n".join(each for each, _ in texts)
    amounts, dates, clock = find_amounts(text), find_dates(text, today=today, zone=zone), find_times(text, zone=zone)
    prices = {each.value for each in find_amounts(priced)} | {n.value for n in find_numbers(priced) if n.value >= 1000}
    yield from (each.text for each in amounts if each.value not in prices)

    days = {each.value for said, on in texts for each in find_dates(said, today=on, zone=zone)}
    days |= {on for _, on in texts}
    for day in (each for each in dates if each.value not in days):
        # A bare weekday may look back as well as ahead, so its words are enough.
        is_repeated = _WEEKDAY.search(day.text) and day.text.casefold() in known.casefold()
        if not is_repeated and not _is_a_greeting(day, text):
            yield day.text
    times = {at for each in find_times(known, zone=zone) for at in (each.value, each.until)}
    yield from (each.text for each in clock if each.value not in times)

    taken = [(each.start, each.end) for each in (*amounts, *dates, *clock)]
    terms = {(each.value, _term(each.unit)) for each in find_quantities(known)}
    for each in find_quantities(text):
        is_free = not any(start <= each.start < end for start, end in taken)
        if is_free and _term(each.unit) and (each.value, _term(each.unit)) not in terms:
            yield each.text
    digits = set(_DIGITS.findall(known.replace(",", ""))) | {f"{each.value:f}" for each in find_numbers(known)}
    digits |= {str(count) for count in range(1, _SMALL_COUNT + 1)}
    for figure in _DIGITS.finditer(text):
        if not any(start <= figure.start() < end for start, end in taken) and figure[0].replace(",", "") not in digits:
            yield figure[0]


def _term(unit: str) -> str | None:
    return next((name for name, words in _TERMS.items() if re.search(words, unit.casefold())), None)


def _is_a_greeting(day: Mention, text: str) -> bool:
    return text[: day.start].casefold().endswith("happy ")


def _names(text: str, known: str) -> Iterator[str]:
    # Japanese has no space before a name, so only its end is sure to belong to it.
    names = (name for groups in _JAPANESE_NAME.findall(text) for name in groups if name and not _NO_NAME.search(name))
    yield from (name for name in names if name[-2:] not in known)
    words = {*re.findall("[a-z]+", known.casefold()), *_FORMS_OF_ADDRESS}
    for word in _CAPITALISED.findall(text):
        lower = word.casefold()
        if lower not in words and lower not in common_words() and not _CALENDAR_WORD.fullmatch(lower):
            yield word


def names_someone(text: str) -> bool:
    """Whether any of its words looks like the name of a person or a company."""
    return any(_names(_narrow(text), ""))


def _all_of(source: Source) -> str:
    quoted = source.content.quoted if isinstance(source.content, Mail) else ""
    return _narrow(f"{source.text[:_LONGEST]}\n{quoted[:_LONGEST]}")


def _record(situation: Situation) -> str:
    me, company = situation.me, situation.company
    lines = [me.name, *me.emails, me.signature, company.name, *company.nicknames]
    lines += [f"{each.name} {each.title or ''} {' '.join(each.emails)}" for each in situation.contacts]
    lines += [f"{each.name}; {each.currency} {each.amount or 0:f}; {each.close_date or ''}" for each in situation.deals]
    return "\n".join([*lines, *(f"{task.title}; {task.due or ''}" for task in situation.tasks)])


def _narrow(text: str) -> str:
    return unicodedata.normalize("NFKC", text)
