"""What a cell's style says about its value, and the few styles that salesdesk adds."""

import copy
import re
from typing import NamedTuple

from lxml import etree

from salesdesk.formats.package import Element, Package, is_on

SHORT_DATE = {"numFmtId": "14", "applyNumberFormat": "1"}  # shown in each reader's own order
QUOTED = {"quotePrefix": "1"}  # stays text even after a person has edited the cell

# Formats that a file need not spell out. Those from 27 are Japanese, such as 令和9年3月31日.
_BUILT_IN = {49: "@"} | dict.fromkeys(
    (*range(14, 18), 22, *range(27, 32), *range(34, 37), *range(50, 59)), "yyyy-mm-dd"
)
# How those look. The short date follows each reader's settings, so it is given in the order that none can mistake.
_SHOWN = {
    **{1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%"},
    **dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0"),
    **dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00"),
    **{14: "yyyy/m/d", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 22: "yyyy/m/d h:mm", 30: "m/d/yy"},
    **{18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 31: "yyyy年m月d日"},
    **dict.fromkeys((27, 36, 50, 57), "ge.m.d"),
    **dict.fromkeys((28, 29, 51, 54, 58), "ggge年m月d日"),
    **dict.fromkeys((34, 52, 55), "yyyy年m月"),
    **dict.fromkeys((35, 53, 56), "m月d日"),
}
_LITERAL = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*!].')
_DATE_CODE = re.compile("[yd]|mmm|m月", re.IGNORECASE)


class Style(NamedTuple):
    number_format: str = "General"
    is_date: bool = False
    locked: bool = True  # once its sheet is protected
    shown: str = "General"  # the number format, with a built-in one spelled out in full


def read_styles(package: Package, part: str) -> list[Style]:
    root = package.xml(part)
    own = {int(each.get("numFmtId")): each.get("formatCode", "") for each in root.iterfind("{*}numFmts/{*}numFmt")}
    styles = []
    for style in root.iterfind("{*}cellXfs/{*}xf"):
        number, protection = int(style.get("numFmtId", 0)), style.find("{*}protection")
        code = own.get(number, _BUILT_IN.get(number, "General"))
        styles.append(
            Style(
                number_format=code,
                is_date=bool(_DATE_CODE.search(_LITERAL.sub("", code))),
                locked=protection is None or protection.get("locked") is None or is_on(protection, "locked"),
                shown=own.get(number) or _SHOWN.get(number, code),
            )
        )
    return styles


def restyle(package: Package, part: str | None, cell: Element, attributes: dict[str, str]) -> None:
    """Gives the cell a style like its own but for these attributes. `part` holds the styles, if the file has any."""
    if not part:
        return
    with package.editing(part) as root:
        styles = root.find("{*}cellXfs")
        wanted = copy.deepcopy(styles[int(cell.get("s", 0))])
        wanted.attrib.update(attributes)
        known = [etree.tostring(style, method="c14n", exclusive=True) for style in (*styles, wanted)]
        if (found := known.index(known[-1])) == len(styles):
            styles.append(wanted)
            styles.set("count", str(len(styles)))
        cell.set("s", str(found))
