"""The hours and weekdays to which a writer confines a meeting: "mornings, from ten", 水曜は不在です."""

import re
from datetime import time
from typing import NamedTuple

from salesdesk.day.refusals import OBSTACLE
from salesdesk.grammar.times import find_times

NOON, AFTERNOON, _EVENING = time(12), time(13), time(16)
_HOURS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_BARE_HOUR = re.compile(
    rf"\b(after|from|before|until|till) ({'|'.join(_HOURS)}|1[0-2]|[1-9])(?: o'clock)?"
    r"(?= *(?:$|[,;!?)]|\.(?!\d)|(?:and|or|on|onwards?|is|would|please|if|as|when|works|suits)\b))"
)
_CLAUSE = re.compile(
    r"[。;!?\n]|\.(?!\d)|(?<![曜日月火水木金])、|ので|ため"
    r"|,? (?:but|so|and i|and we|as|since|because)\b|,(?! \w+days?\b)|(?=\bexcept|\bnot on)|(?<=以外)"
)
_WELCOME = re.compile(
    r"希望|都合|空いて|お願い|助か|ありがた|幸い|可能|大丈夫|いかが|でしたら|であれば|なら|いただけ|でき(?:ます|れば)"
    r"|\b(?:best|better|good|fine|great|ideal\w*|prefer\w*|works?|suits?|free|available|any ?time|only|to be"
    r"|can|could|how about|please|easie\w+)\b|^\W*(?:after|before|from|between) [\w: ]{1,16}$"
)
_ROW = re.compile(r"\W*(?:[\d:/月日時分半火水木金曜()~〜 ,.-]|午[前後]中?|終日|[ap]m|morning|afternoon)+")
_IN_TOWN = re.compile(r"滞在|来日|上京|帰国|\bin town\b|\b(?:'ll|will)(?: also)? be in\b|\b(?:visiting|flying|trip)\b")
_VAGUE = re.compile(
    r"月[末初]|週明け|週の?[前後]半|昼|連休|隔週|\b(?:(?:of|in) the (?:week|month|day)|lunch\w*|month.end)\b"
)
_HALF = r"(?:午[前後]中?|mornings?|afternoons?)"
_DAY_AND_HALF = re.compile(
    rf"{_HALF} ?(?:と|や|・|and|or) ?(?:.曜|\w+day)|(?:曜日?|days?) ?(?:と|や|・|and|or) ?{_HALF}"
)
_HALF_OF_A_DAY = re.compile(rf"(?:曜日?[のは]?|day ){_HALF}")
_WEEKDAYS = [
    re.compile(rf"{kanji}(?:曜|(?=[・、か][月火水木金](?:曜|[・、])))|(?<=[月火水木金]・){kanji}|\b{name}days?\b")
    for kanji, name in zip("月火水木金", ("mon", "tues", "wednes", "thurs", "fri"), strict=True)
]
_DATED = re.compile(r"\d+(?:日|/\d|st|nd|rd|th)|day \d+ [a-z]{3}|まで|\b(?:by|last|before) \w+day")
_SPAN = re.compile(
    r"(?:曜日?|\d日(?:\(.\))?) ?(?:から|[〜~-])|(?:day|\d(?:st|nd|rd|th)) ?(?:to|through|until|[–-]) ?\w|\buntil"
)


class Limits(NamedTuple):
    """`clear` is false if the text sets a limit that these do not capture."""

    opens: time
    closes: time
    wanted: frozenset[int] = frozenset()  # weekdays, Monday being 0
    barred: frozenset[int] = frozenset()
    clear: bool = True


def limits_in(text: str, *, opens: time, closes: time, zone: str) -> Limits:
    """`text` is in NFKC, a sentence to a line; `opens` and `closes` bound the working day."""
    text = re.sub(r"(?m)(?:good|this|^) ?(?:morning|afternoon)\b(?! (?:is|would|works|suits))", "", text.lower())
    text = _BARE_HOUR.sub(_with_half, text.replace("’", "'"))
    wanted: set[int] = set()
    barred: set[int] = set()
    halves: set[bool] = set()  # true for the morning
    clear = not _IN_TOWN.search(text)
    for clause in _CLAUSE.split(text):
        negative = bool(OBSTACLE.search(clause))
        days = {number for number, pattern in enumerate(_WEEKDAYS) if pattern.search(clause)}
        morning = re.search(r"午前(?!\d)|朝|morning|before lunch", clause)
        afternoon = re.search(r"午後(?!\d)|昼過ぎ|昼以降|夕方|afternoon|after lunch", clause)
        times = find_times(clause, zone=zone)
        if _SPAN.search(clause) and not times and (days or negative):
            clear = False
        if not _DATED.search(clause):
            (barred if negative else wanted).update(days)
        hours = bool(morning or afternoon or times)
        # "Wednesday is our stocktaking" has no word of refusal, so a wish has to show itself.
        if (days or hours) and not (negative or _WELCOME.search(clause) or _ROW.fullmatch(clause.strip())):
            clear = False
        if _VAGUE.search(clause) and not hours:
            clear = False
        if negative and days and not _DAY_AND_HALF.search(clause):
            clear = clear and (not hours or bool(_HALF_OF_A_DAY.search(clause)))
            continue
        if bool(morning) != bool(afternoon):
            halves.add(bool(morning) != negative)
        if not negative and re.search("夕方|late afternoon", clause):
            opens = max(opens, _EVENING)
        for mention in times:
            before, after = clause[: mention.start], clause[mention.end :].lstrip()
            later = after.startswith(("以降", "から", "過ぎ", "onward")) or before.endswith(("after ", "from "))
            sooner = after.startswith(("まで", "前")) or before.endswith(("before ", "until ", "till ", "by "))
            if mention.until and not negative:
                opens, closes = max(opens, mention.value), min(closes, mention.until)
            elif mention.until or later == sooner:
                clear = False
            elif later != negative:
                opens = max(opens, mention.value)
            else:
                closes = min(closes, mention.value)
    if len(halves) == 1:
        opens, closes = (opens, min(closes, NOON)) if halves.pop() else (max(opens, AFTERNOON), closes)
    return Limits(opens, closes, frozenset(wanted - barred), frozenset(barred), clear and len(halves) < 2)


def _with_half(match: re.Match[str]) -> str:
    hour = int(match[2]) if match[2].isdigit() else _HOURS.index(match[2]) + 1
    return f"{match[1]} {hour}{'am' if 7 < hour < 12 else 'pm'}"
