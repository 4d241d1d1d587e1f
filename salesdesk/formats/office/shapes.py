"""The shapes on a slide: where each stands, and what it inherits from its layout and master."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from salesdesk.formats.office.colours import SMALLEST_POINTS, WHITE, Colour, Theme, blends, fill_in, share
from salesdesk.formats.package import Element, Package, first, is_on, local_name

EMU = 12_700  # in a point

_ON_MASTER = {"ctrTitle": "title", "title": "title", "dt": "dt", "ftr": "ftr", "sldNum": "sldNum", "hdr": "hdr"}


class Box(NamedTuple):
    """In points."""

    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def touches(self, other: "Box") -> bool:
        return (
            self.left <= other.right
            and other.left <= self.right
            and self.top <= other.bottom
            and other.top <= self.bottom
        )

    def covers(self, other: "Box") -> bool:
        return (
            self.left <= other.left
            and self.top <= other.top
            and self.right >= other.right
            and self.bottom >= other.bottom
        )


@dataclass(frozen=True, eq=False)
class Shape:
    lineage: list[Element]  # itself, then the placeholders that it takes after
    styles: list[Element]  # its lists of text styles by level, the nearest first
    kind: str  # of placeholder; empty if it is none
    box: Box | None
    hidden: bool

    @property
    def element(self) -> Element:
        return self.lineage[0]

    def frame(self, name: str, default: str = "") -> str:
        """A setting of its text's frame, such as an inset."""
        return setting([each.find("{*}txBody/{*}bodyPr") for each in self.lineage], name, default)

    def fill(self) -> Element:
        """None where what is behind it shows through."""
        fills = (fill_in(each.find("{*}spPr")) for each in self.lineage)
        fill = first(*fills, self.element.find("{*}style/{*}fillRef"))
        return None if fill is None or local_name(fill) == "noFill" or fill.get("idx") == "0" else fill

    def is_opaque(self) -> bool:
        return local_name(self.element) != "sp" or self.fill() is not None

    def autofit(self) -> Element:
        choices = (child for each in self.lineage for child in each.iterfind("{*}txBody/{*}bodyPr/*"))
        return next((child for child in choices if local_name(child).casefold().endswith("autofit")), None)

    def fits_by(self, kind: str) -> bool:
        """`normAutofit` shrinks the text, and `spAutoFit` grows the shape."""
        return (autofit := self.autofit()) is not None and local_name(autofit) == kind

    def paragraph_styles(self, paragraph: Element) -> list[Element]:
        own = paragraph.find("{*}pPr")
        inherited = (styles.find(f"{{*}}lvl{level_of(paragraph)}pPr") for styles in self.styles)
        return [each for each in (own, *inherited) if each is not None]

    def run_styles(self, run: Element, paragraph: Element) -> list[Element]:
        own = first(run.find("{*}rPr"), run.find("{*}endParaRPr"))
        inherited = (styles.find(f"{{*}}lvl{level_of(paragraph)}pPr/{{*}}defRPr") for styles in self.styles)
        return [each for each in (own, *inherited) if each is not None]

    def points(self, run: Element, paragraph: Element) -> float:
        scale = share(setting([self.autofit()], "fontScale", "100%"))
        return float(setting(self.run_styles(run, paragraph), "sz", "1800")) / 100 * scale


class Master:
    """A layout with its master and theme, which many slides share."""

    def __init__(self, package: Package, layout: str) -> None:
        parts = [layout, *package.linked(layout, "slideMaster")[:1]] if layout else []
        self.roots = [package.xml(part) for part in parts]
        roles = first(*(root.find("{*}clrMap") for root in self.roots))
        self.theme = Theme(package, parts[-1] if parts else "", None if roles is None else dict(roles.attrib))


class Slide:
    def __init__(self, root: Element, master: Master, presentation: Element) -> None:
        self.root, self._master, self.theme = root, master, master.theme
        self._defaults = presentation.findall("{*}defaultTextStyle")
        size = presentation.findall("{*}sldSz")
        self.box = Box(0, 0, int(setting(size, "cx", "9144000")) / EMU, int(setting(size, "cy", "6858000")) / EMU)
        self.shapes = list(self._shapes(root.find("{*}cSld/{*}spTree")))  # from back to front
        scenery = (shape for each in master.roots[::-1] for shape in self._shapes(each.find("{*}cSld/{*}spTree")))
        layers = [*(shape for shape in scenery if not shape.kind), *self.shapes]
        self._depths = {shape: depth for depth, shape in enumerate(layers)}
        self._opaque = [shape for shape in reversed(layers) if not shape.hidden and shape.is_opaque()]

    def ground(self, shape: Shape) -> Colour | None:
        """What the shape's text stands on, if that is one plain colour."""
        if shape.fill() is not None:
            return self.theme.colour(shape.fill())
        for each in self._opaque:
            if self._depths[each] < self._depths[shape] and each.box and shape.box and each.box.touches(shape.box):
                plain = local_name(each.element) == "sp" and each.box.covers(shape.box)
                return self.theme.colour(each.fill()) if plain else None
        behind = first(*(each.find("{*}cSld/{*}bg/*") for each in (self.root, *self._master.roots)))
        return WHITE if behind is None else self.theme.colour(first(fill_in(behind), behind))

    def hides(self, shape: Shape, run: Element, ground: Colour | None) -> bool:
        styles = shape.run_styles(run, run.getparent())
        own = fill_in(run.find("{*}rPr"))
        fill = first(own, shape.element.find("{*}style/{*}fontRef/*/.."), *map(fill_in, styles))
        outlined = run.find("{*}rPr/{*}ln/{*}solidFill") is not None or run.find("{*}rPr/{*}highlight") is not None
        clear = fill is not None and (local_name(fill) == "noFill" or fill.find("*/{*}alpha[@val='0']") is not None)
        # A table's style may colour its text, which therefore counts only where the run itself does.
        ink = self.theme.colour(own if local_name(shape.element) == "graphicFrame" else fill)
        return shape.points(run, run.getparent()) < SMALLEST_POINTS or (not outlined and (clear or blends(ink, ground)))

    def _shapes(self, parent: Element) -> Iterator[Shape]:
        for element in parent:
            if local_name(element) in ("grpSp", "AlternateContent", "Choice"):
                yield from self._shapes(element)
            elif local_name(element) in ("sp", "pic", "graphicFrame"):
                yield self._shape(element)

    def _shape(self, element: Element) -> Shape:
        lineage, kind = [element], ""
        if (holder := element.find("*/{*}nvPr/{*}ph")) is not None:
            for root, by_index in zip(self._master.roots, (True, False), strict=False):
                lineage += _placeholder_like(lineage[-1].find("*/{*}nvPr/{*}ph"), root, by_index=by_index)
            kind = setting([holder, *(each.find("*/{*}nvPr/{*}ph") for each in lineage[1:2])], "type", "obj")
        styles = [found for each in lineage for found in each.iterfind("{*}txBody/{*}lstStyle")]
        if kind:
            name = {"title": "titleStyle", "body": "bodyStyle"}.get(_ON_MASTER.get(kind, "body"), "otherStyle")
            styles += (found for root in self._master.roots for found in root.iterfind(f"{{*}}txStyles/{{*}}{name}"))
        frames = [first(each.find("{*}spPr/{*}xfrm"), each.find("{*}xfrm")) for each in lineage]
        if local_name(element) == "graphicFrame":  # a table takes only its position from the placeholder that it fills
            lineage, styles = [element], []
        box, groups = _box(first(*frames)), list(element.iterancestors("{*}grpSp"))
        for group in groups:
            box = _placed(box, group.find("{*}grpSpPr/{*}xfrm"))
        hidden = any(is_on(each.find("*/{*}cNvPr"), "hidden") for each in (element, *groups))
        return Shape(lineage, styles + self._defaults, kind, box, hidden or bool(box and not box.touches(self.box)))


def setting(sources: list[Element], name: str, default: str = "") -> str:
    """From the first source that has it."""
    return next((each.get(name) for each in sources if each is not None and each.get(name)), default)


def level_of(paragraph: Element) -> int:
    return int(setting([paragraph.find("{*}pPr")], "lvl", "0")) + 1


def _placeholder_like(holder: Element, root: Element, *, by_index: bool) -> list[Element]:
    offered = list(root.iter("{*}ph"))
    same = [each for each in offered if by_index and each.get("idx", "0") == holder.get("idx", "0")]
    alike = [each for each in offered if _ON_MASTER.get(each.get("type")) == _ON_MASTER.get(holder.get("type"))]
    return [each.getparent().getparent().getparent() for each in (same or alike)[:1]]


def _box(frame: Element, corner: str = "off", extent: str = "ext") -> Box | None:
    if frame is None or (at := frame.find(f"{{*}}{corner}")) is None or (size := frame.find(f"{{*}}{extent}")) is None:
        return None
    return Box(*(float(number) / EMU for number in (at.get("x"), at.get("y"), size.get("cx"), size.get("cy"))))


def _placed(box: Box | None, frame: Element) -> Box | None:
    """A group has coordinates of its own, which it moves and stretches."""
    outer, inner = _box(frame), _box(frame, "chOff", "chExt")
    if not (box and outer and inner and inner.width and inner.height):
        return box
    across, down = outer.width / inner.width, outer.height / inner.height
    left, top = outer.left + (box.left - inner.left) * across, outer.top + (box.top - inner.top) * down
    return Box(left, top, box.width * across, box.height * down)
