"""The time zone that is stated beside a time of day."""

import re
from datetime import datetime, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo

from salesdesk.grammar.folding import Folded
from salesdesk.grammar.patterns import pattern

# People write EST and PST all year, so a short name means its region's clock on the day.
_SHORT = {
    "Asia/Tokyo": "jst",
    "Asia/Seoul": "kst",
    "Asia/Singapore": "sgt",
    "Asia/Hong_Kong": "hkt",
    "Asia/Bangkok": "ict",
    "Asia/Kolkata": "ist",
    "Australia/Sydney": "aest aedt aet",
    "Australia/Perth": "awst",
    "Pacific/Auckland": "nzst nzdt nzt",
    "Europe/London": "bst",
    "Europe/Berlin": "cet cest",
    "Europe/Helsinki": "eet eest",
    "America/New_York": "et est edt eastern",
    "America/Chicago": "ct cst cdt central",
    "America/Denver": "mt mst mdt mountain",
    "America/Los_Angeles": "pt pst pdt pacific",
    "UTC": "utc gmt",
}
_PLACES = {
    "Asia/Tokyo": "japan,tokyo,日本,東京",
    "Asia/Seoul": "korea,seoul,韓国",
    "Asia/Shanghai": "china,beijing,shanghai,中国,北京,上海",
    "Asia/Taipei": "taiwan,taipei,台湾",
    "Asia/Singapore": "singapore,シンガポール",
    "Asia/Hong_Kong": "hong kong,香港",
    "Asia/Bangkok": "thailand,bangkok,vietnam,タイ,ベトナム",
    "Asia/Kolkata": "india,インド",
    "Asia/Dubai": "dubai,ドバイ",
    "Australia/Sydney": "sydney,melbourne,シドニー",
    "Europe/London": "uk,london,british,英国,イギリス,ロンドン",
    "Europe/Dublin": "irish,dublin",
    "Europe/Berlin": "central european,german,berlin,paris,amsterdam,madrid,zurich,中央ヨーロッパ,ドイツ,フランス,パリ",
    "America/New_York": "eastern,new york,boston,toronto,east coast,東部,ニューヨーク",
    "America/Chicago": "central,chicago,中部,シカゴ",
    "America/Denver": "mountain,denver",
    "America/Los_Angeles": "pacific,california,san francisco,seattle,west coast,太平洋,西海岸",
}
_BY_SHORT = {name: zone for zone, names in _SHORT.items() for name in names.split()}
_BY_PLACE = {name: zone for zone, names in _PLACES.items() for name in names.split(",")}
# Where a short name that several regions share means the person's own clock.
_AT_HOME = {
    "ist": ("Asia/Kolkata", "Asia/Calcutta", "Europe/Dublin", "Asia/Jerusalem"),
    "cst": ("Asia/Shanghai", "Asia/Taipei"),
    "gmt": ("Europe/London", "Europe/Dublin"),
    "mst": ("America/Phoenix",),
    "aest": ("Australia/Brisbane",),
}
_NAMED = (
    r"(?:utc|gmt) ?(?P<sign>[+-])(?P<hours>0?\d|1[0-4])(?::?(?P<minutes>[0-5]\d))?(?!\d)"
    rf"|(?:米国|アメリカ|us )?(?P<place>{'|'.join(sorted(_BY_PLACE, key=len, reverse=True))})"
    r"(?:(?: standard| daylight| summer)? time\b|時間|標準時|(?=\)))"
    rf"|(?:us )?(?P<short>{'|'.join(_BY_SHORT)})(?![a-z])"
    r"|(?P<someones>(?:my|our|your|local) time\b|現地時間)"
)
_AFTER = pattern(rf"(?:から|より|[~-])?,? ?\(?(?:{_NAMED})\)?")
_BEFORE = pattern(rf"(?<![a-z])(?:{_NAMED})\)?[のでは、 ]{{0,2}}[\d/年月日火水木金土曜()の、 ]{{0,18}}$")


class StatedZone(NamedTuple):
    name: str | None  # an IANA name or an offset; None for "my time"
    unclear: bool
    end: int  # in the folded text


def zone_after(folded: Folded, position: int, home: str) -> StatedZone | None:
    match = _AFTER.match(folded.text, position)
    return _stated(match, home, match.end()) if match else None


def zone_before(folded: Folded, position: int, home: str) -> StatedZone | None:
    """Japanese puts it first: 日本時間の6月10日 9時."""
    match = _BEFORE.search(folded.before(position)) if folded.has_japanese else None
    return _stated(match, home, position) if match else None


def zone_named(name: str) -> tzinfo:
    return (datetime.strptime(name, "%z").tzinfo if name[0] in "+-" else None) or ZoneInfo(name)


def _stated(match: re.Match[str], home: str, end: int) -> StatedZone:
    if match["sign"]:
        return StatedZone(f"{match['sign']}{int(match['hours']):02}:{match['minutes'] or '00'}", False, end)
    if match["place"]:
        return StatedZone(_BY_PLACE[match["place"]], False, end)
    if not (short := match["short"]):
        return StatedZone(None, True, end)
    if home in _AT_HOME.get(short, ()):
        return StatedZone(home, False, end)
    return StatedZone(_BY_SHORT[short], short == "ist" or (short == "cst" and not home.startswith("America/")), end)
