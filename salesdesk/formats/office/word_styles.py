"""What a Word file's styles make of a paragraph or a run: its role, and whether it can be seen."""

import re
from collections.abc import Iterator
from typing import Any

from salesdesk.formats.office.colours import SMALLEST_POINTS, WHITE, Colour, blends, colour_of
from salesdesk.formats.office.word_markup import is_set, value
from salesdesk.formats.package import Element, Package, attribute, first, local_name

_BEARS_ON_SIGHT = [
    f"{{*}}{name}"
    for name in ("color", "shd", "sz", "vanish", "highlight", "background", "vMerge", "txbxContent", "del")
]
_HEADING = re.compile(r"heading (\d)")


def shaded(shading: Element, ground: Colour | None) -> Colour | None:
    if attribute(shading, "val", "clear") not in ("clear", "nil"):
        return colour_of(attribute(shading, "color")) if attribute(shading, "val") == "solid" else None
    return colour_of(attribute(shading, "fill")) or ground


class Styles:
    def __init__(self, package: Package, main: str) -> None:
        roots = [package.xml(part) for part in package.linked(main, "styles")]
        self._styles = {attribute(style, "styleId"): style for root in roots for style in root.iterfind("{*}style")}
        self._defaults = [each for root in roots for each in root.iterfind("{*}docDefaults/{*}rPrDefault")]
        defaults = (id_ for id_, style in self._styles.items() if attribute(style, "default") in ("1", "true"))
        self._normal = next((id_ for id_ in defaults if attribute(self._styles[id_], "type") == "paragraph"), "")
        self._chains: dict[str, list[Element]] = {}

    def role(self, paragraph: Element) -> dict[str, Any]:
        sources = [paragraph, *self._of(paragraph)]
        # Ids are translated, as in 見出し1, but the names of built-in styles are not.
        names = [value(style, "{*}name").casefold() for style in sources[1:]]
        if "title" in names:
            return {"role": "title"}
        outline = attribute(_setting(sources, "{*}pPr/{*}outlineLvl"), "val")
        named = next((int(found[1]) for found in map(_HEADING.fullmatch, names) if found), 10)
        if (level := int(outline) + 1 if outline else named) < 10:
            return {"role": "heading", "level": level}
        if attribute(_setting(sources, "{*}pPr/{*}numPr/{*}numId"), "val", "0") != "0":
            depth = attribute(_setting(sources, "{*}pPr/{*}numPr/{*}ilvl"), "val")
            listed = re.fullmatch(r"list \w+ (\d)", names[0] if names else "")
            return {"role": "item", "level": int(depth) + 1 if depth else int(listed[1]) if listed else 1}
        return {}

    def ground(self, paragraph: Element, ground: Colour | None) -> Colour | None:
        return shaded(_setting([paragraph, *self._of(paragraph)], "{*}pPr/{*}shd"), ground)

    def table_ground(self, table: Element, ground: Colour | None) -> Colour | None:
        """Unknown under a style that shades some rows."""
        styles = self._chain(value(table, "{*}tblPr/{*}tblStyle"))
        banded = any(style.find(".//{*}shd") is not None for style in styles)
        return shaded(table.find("{*}tblPr/{*}shd"), None if banded else ground)

    def hides(self, run: Element, paragraph: Element, ground: Colour | None) -> bool:
        owners = [run, *self._chain(value(run, "{*}rPr/{*}rStyle")), *self._of(paragraph), *self._defaults]
        settings = {local_name(each): each for owner in owners[::-1] for each in owner.iterfind("{*}rPr/*")}
        size, highlight = attribute(settings.get("sz"), "val"), attribute(settings.get("highlight"), "val", "none")
        ground = shaded(settings.get("shd"), ground) if highlight == "none" else colour_of(highlight)
        return (
            is_set(settings.get("vanish"))
            or (size.isdecimal() and int(size) < 2 * SMALLEST_POINTS)
            or blends(colour_of(attribute(settings.get("color"), "val")), ground)
        )

    def may_hide(self, document: Element) -> bool:
        """A quick look at the formatting in use, wherever it stands. If false, all the text can be seen."""
        named = {self._normal, *(attribute(each, "val") for each in document.iter("{*}pStyle", "{*}rStyle"))}
        owners = [document, *self._defaults, *(style for id_ in named for style in self._chain(id_))]
        inks, grounds = set[Colour | None](), {WHITE}
        for setting in (each for owner in owners for each in owner.iter(*_BEARS_ON_SIGHT)):
            given = attribute(setting, "val")
            match local_name(setting):
                case "color":
                    inks.add(colour_of(given))
                case "shd":
                    grounds.add(shaded(setting, WHITE) or WHITE)
                case "sz" if not given.isdecimal() or int(given) >= 2 * SMALLEST_POINTS:
                    continue
                case _:
                    return True
        return any(blends(ink, ground) for ink in inks for ground in grounds)

    def _of(self, paragraph: Element) -> list[Element]:
        return self._chain(value(paragraph, "{*}pPr/{*}pStyle", self._normal))

    def _chain(self, id_: str) -> list[Element]:
        if id_ not in self._chains:
            self._chains[id_] = list(self._ancestry(id_))
        return self._chains[id_]

    def _ancestry(self, id_: str) -> Iterator[Element]:
        seen = set()
        while id_ in self._styles and id_ not in seen:
            seen.add(id_)
            yield self._styles[id_]
            id_ = value(self._styles[id_], "{*}basedOn")


def _setting(sources: list[Element], path: str) -> Element:
    return first(*(source.find(path) for source in sources))
