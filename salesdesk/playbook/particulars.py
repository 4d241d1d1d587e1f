"""What ties a sentence to one deal: its prices, its days and its names."""

import re
from collections.abc import Iterable
from datetime import date

from salesdesk.day.preparation.quoting import inert
from salesdesk.grammar.amounts import find_amounts
from salesdesk.grammar.dates import find_dates
from salesdesk.intake.names import calling_names, is_japanese
from salesdesk.playbook.cues import cue
from salesdesk.records.crm import Company, Contact
from salesdesk.tokens import fold

_SHARE = re.compile(r"[\d.０-９]{1,6} ?(?=[%％]|percent|パーセント|割)")
_PERSON = re.compile(
    r"(?<![一-鿿お])(?!皆|客|担当|先方|仕様|同様|模様|多様)[一-鿿]{1,3}(?=さん|様)|\b(?:Mr|Ms|Dr)\.? [A-Z]\w+"
)
_THIS_ONCE = cue(
    r"今日|本日|明日|明後日|昨日|[今来先]週|[今来先]月|[月火水木金]曜|\d+月\d+日|\d+/\d+|\d+時(?!間)|今回は|この件|本件",
    r"today|tomorrow|tonight|yesterday|(?:this|next|last) (?:week|month|morning|afternoon)|this (?:one|deal|time)"
    r"|(?:mon|tues|wednes|thurs|fri)day|\d+(?::\d\d)? ?[ap]m|(?:jan|feb|mar|apr|jun|jul|aug|sep|oct|nov|dec)[a-z]* \d+",
)
_OF_THE_CALENDAR = re.compile(r"\d[月/]|\d[-.．－]\d+[-.．－]\d|[A-Z]")  # "within 3 days" suits any deal
_ANY_DAY = date(2000, 1, 3)  # only where a date stands matters here


def is_one_off(text: str) -> bool:
    return bool(_THIS_ONCE.search(fold(text)))


def names_of(company: Company | None, people: Iterable[Contact]) -> tuple[str, ...]:
    """All that a customer and its people may be called."""
    called = (name for each in people for name in (each.name, *map(str.title, calling_names(each.name))))
    return tuple(name for name in (*((company.name, *company.nicknames) if company else ()), *called) if name[1:])


def without_particulars(text: str, names: Iterable[str] = ()) -> str:
    """On one line, with a gap for each amount, share, calendar day and name, so that it suits another deal."""
    text, gap = inert(text), "〇〇" if is_japanese(text) else "…"
    days = (each for each in find_dates(text, today=_ANY_DAY, zone="UTC") if _OF_THE_CALENDAR.search(each.text))
    particulars = {*(each.text for each in (*find_amounts(text), *days)), *names} - {""}
    for written in sorted(particulars, key=len, reverse=True):
        text = re.sub(rf"(?<![A-Za-z]){re.escape(written)}(?![A-Za-z])", gap, text)
    return _PERSON.sub(gap, _SHARE.sub(gap, text))
