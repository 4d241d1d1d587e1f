"""What reading and editing a Word file both know of its XML."""

from collections.abc import Iterator

from salesdesk.formats.package import Element, attribute, local_name

CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Deleted and moved-away text, furigana, formatting, and the second copy that Word keeps of each text box.
NO_TEXT = {"del", "moveFrom", "rt", "pPr", "rPr", "sdtPr", "tblPr", "tcPr", "sectPr", "Fallback"}


def body_of(document: Element) -> Element:
    """Raises `ValueError` for the main part of a deck or a workbook."""
    if (body := document.find("{*}body")) is None:
        raise ValueError("not a Word file")
    return body


def value(parent: Element, path: str, default: str = "") -> str:
    return attribute(None if parent is None else parent.find(path), "val", default)


def is_set(switch: Element) -> bool:
    return switch is not None and attribute(switch, "val") not in ("0", "false", "off")


def children(parent: Element, name: str) -> Iterator[Element]:
    """A table's rows or a row's cells, through any content control around them."""
    for child in parent:
        if local_name(child) == name:
            yield child
        elif local_name(child) in ("sdt", "sdtContent", "customXml"):
            yield from children(child, name)


def grid_cells(row: Element) -> dict[int, Element]:
    cells, column = {}, int(value(row, "{*}trPr/{*}gridBefore", "0"))
    for cell in children(row, "tc"):
        cells[column] = cell
        column += max(int(value(cell, "{*}tcPr/{*}gridSpan", "1")), 1)
    return cells


def continues_merge(cell: Element) -> bool:
    return cell.find("{*}tcPr/{*}vMerge") is not None and value(cell, "{*}tcPr/{*}vMerge") != "restart"
