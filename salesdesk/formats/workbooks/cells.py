"""A sheet's cells in its XML: finding them, and putting a value into one."""

import re
from collections.abc import Iterator

from salesdesk.formats.package import XML_SPACE, Element, add_child
from salesdesk.formats.workbooks.references import address, area_of, column_of, copied

Spot = tuple[int, int]  # a row from 1, and a column from 0

_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
# What XML cannot hold or would turn into a line feed, and text that only looks like the escape for those.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def cells_of(root: Element) -> Iterator[tuple[Spot, Element]]:
    """A sheet's cells. Rows and cells that leave out their address, as they may, are given it."""
    number = 0
    for row in root.find("{*}sheetData").iterfind("{*}row"):
        number, column = int(row.get("r", number + 1)), -1
        row.set("r", str(number))
        for cell in row.iterchildren("{*}c"):
            if name := cell.get("r"):
                column = column_of(name.rstrip("0123456789"))
            else:
                column += 1
                cell.set("r", address(number, column))
            yield (number, column), cell


def fill_in_addresses(root: Element) -> None:
    """Of the rows and cells that leave theirs out, before anything looks a cell up by its address."""
    for _ in cells_of(root):
        pass


def formulas_of(root: Element) -> list[tuple[Spot, Element, str]]:
    """Each formula in full, though Excel stores one that was filled down only in its first cell."""
    found = []
    for formula in root.iterfind("{*}sheetData/{*}row/{*}c/{*}f"):
        area = area_of(formula.getparent().get("r"))
        found.append(((area.rows[0], area.columns[0]), formula, formula.text or ""))
    shared = {each.get("si"): (spot, text) for spot, each, text in found if text and each.get("t") == "shared"}
    for index, (spot, formula, text) in enumerate(found):
        if not text and formula.get("si") in shared:
            (row, column), text = shared[formula.get("si")]
            found[index] = spot, formula, copied(text, down=spot[0] - row, right=spot[1] - column)
    return found


def string_of(item: Element) -> str:
    """A stored string, without the reading (furigana) that Japanese Excel keeps beside whatever was typed."""
    runs = () if item is None else item.iter("{*}t")
    return "".join(unescaped(run.text or "") for run in runs if not run.getparent().tag.endswith("}rPh"))


def clear(cell: Element) -> None:
    """Leaves only its address and style."""
    cell[:] = []
    for attribute in ("t", "vm", "cm"):
        cell.attrib.pop(attribute, None)


def store(cell: Element, value: float | str | bool, *, error: bool = False) -> None:
    """A number, or any result of the cell's formula."""
    cell[:] = cell.findall("{*}f")
    cell.attrib.pop("t", None)
    if isinstance(value, str | bool):
        cell.set("t", "e" if error else "str" if isinstance(value, str) else "b")
    add_child(cell, "v").text = _escaped(value) if isinstance(value, str) else f"{value:.15g}"


def forget_result(cell: Element) -> None:
    for result in cell.findall("{*}v"):
        cell.remove(result)
    cell.attrib.pop("t", None)


def own_string(cell: Element) -> Element:
    """Gives the cell an empty string of its own, since other cells may share the one that it had."""
    clear(cell)
    cell.set("t", "inlineStr")
    return add_child(cell, "is")


def set_text(run: Element, text: str) -> None:
    """`run` is one `t` of a string."""
    run.set(XML_SPACE, "preserve")
    run.text = _escaped(text)


def looks_like_formula(text: str) -> bool:
    """Whether Excel would compute this text once a person has edited its cell."""
    return text.lstrip().startswith(("=", "+", "-", "@"))


def unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def _escaped(text: str) -> str:
    return _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
