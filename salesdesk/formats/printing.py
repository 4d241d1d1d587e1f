"""The copy of an Office file that LibreOffice is given: it links to nothing, and its sheets fit the page's width."""

import re

from salesdesk.formats import limits
from salesdesk.formats.package import Element, Package, add_child, is_on, local_name
from salesdesk.records.errors import Unreadable

_SHEET = re.compile(r"xl/worksheets/[^/]+\.xml")
# What the schema puts after a sheet's page setup.
_AFTER_SETUP = re.compile(
    "headerFooter|rowBreaks|colBreaks|customProperties|cellWatches|ignoredErrors|smartTags|drawing|legacyDrawing"
    "|legacyDrawingHF|picture|oleObjects|controls|webPublishItems|tableParts|extLst"
)


def printable(data: bytes) -> bytes:
    """Raises `Unreadable`. It parses, so it belongs in the worker process."""
    with limits.parsing():
        limits.check_package(data)
        package = Package(data)
        if "[Content_Types].xml" not in package.parts:
            raise Unreadable("files.damaged")
        for name in package.parts:
            edit = _unlink if name.lower().endswith(".rels") else _fit_width if _SHEET.fullmatch(name) else None
            if edit:
                edit(root := package.xml(name))
                package.put(name, root)  # even unchanged, so that no DTD can give LibreOffice other attributes
        return package.packed()


def _unlink(relationships: Element) -> None:
    """A linked picture tells its sender that the file was opened, or shows a file of this computer."""
    for link in relationships.findall("{*}Relationship"):
        if link.get("TargetMode", "Internal") != "Internal" and not link.get("Type", "").endswith("/hyperlink"):
            link.set("Target", "about:blank")


def _fit_width(sheet: Element) -> None:
    """Unless its author has chosen a scale."""
    setup, fitting = sheet.find("{*}pageSetup"), sheet.find("{*}sheetPr/{*}pageSetUpPr")
    if is_on(fitting, "fitToPage"):
        return
    if setup is not None and setup.get("scale", "100") != "100":
        return
    _child(_child(sheet, "sheetPr", at=0), "pageSetUpPr").set("fitToPage", "1")
    later = (at for at, part in enumerate(sheet) if _AFTER_SETUP.fullmatch(local_name(part)))
    _child(sheet, "pageSetup", at=next(later, None)).attrib.update({"fitToWidth": "1", "fitToHeight": "0"})


def _child(parent: Element, name: str, *, at: int | None = None) -> Element:
    child = parent.find(f"{{*}}{name}")
    return add_child(parent, name, at) if child is None else child
