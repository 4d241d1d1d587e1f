"""Estimates how far a shape's text reaches past its room, without the fonts that it will be shown in."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from salesdesk.formats.office.colours import share
from salesdesk.formats.office.shapes import EMU, Box, Shape, Slide, setting
from salesdesk.formats.package import Element, first, is_on, local_name

_LINE = 1.2  # a line's height, in type sizes
_SLACK = 3  # points, which nobody would notice
# Widths in type sizes, for a face like Arial, and how other faces compare with it.
_WIDTHS = {
    "ijl'|": 0.22,
    " ftI.,:;!/[]": 0.28,
    "r()-": 0.33,
    "cksvxyzJ": 0.5,
    "ABEFKLPSTVXYZ&": 0.65,
    "wCDGHNOQRU": 0.73,
    "mMW%@": 0.87,
    "\t": 2,
}
_WIDTH = {character: width for characters, width in _WIDTHS.items() for character in characters}
_FACES = {
    "calibri": 0.91,
    "times": 0.9,
    "garamond": 0.86,
    "narrow": 0.82,
    "verdana": 1.14,
    "meiryo": 1.1,
    "メイリオ": 1.1,
}
_UNBROKEN = re.compile(r"[!-,.-~\xa0-\u024f]+-? *|.[、。）」]?", re.DOTALL)


class Excess(NamedTuple):
    """In points, and negative where there is room to spare."""

    shape: float = 0
    slide: float = 0

    def worse_than(self, before: "Excess") -> tuple[bool, bool]:
        return self.shape > max(before.shape + 1, _SLACK), self.slide > max(before.slide + 1, _SLACK)


def excess(slide: Slide, shape: Shape) -> Excess:
    """A shape that grows with its text, as a table does, has room down to the next shape."""
    if not (box := shape.box):
        return Excess()
    if (table := shape.element.find(".//{*}tbl")) is not None:
        bottom = box.top + sum(_row_heights(slide, shape, table))
        return Excess(bottom - _floor(slide, box), bottom - slide.box.bottom)
    return _excess_of_text(slide, shape, box)


def _excess_of_text(slide: Slide, shape: Shape, box: Box) -> Excess:
    left, right, top, bottom = (
        float(shape.frame(name, default)) / EMU
        for name, default in (("lIns", "91440"), ("rIns", "91440"), ("tIns", "45720"), ("bIns", "45720"))
    )
    across, down = box.width - left - right, box.height - top - bottom
    if turned := shape.frame("vert", "horz") != "horz":
        across, down = down, across
    columns, wraps = max(int(shape.frame("numCol", "1")), 1), shape.frame("wrap") != "none"
    body = shape.element.find("{*}txBody")
    width, height = _extent(slide, shape, body, across / columns if wraps else float("inf"))
    wider, taller = width - across, height / columns - down
    if turned:
        return Excess(max(wider, taller))
    # Which way the text spills follows from how it is anchored and aligned.
    down_share = {"ctr": 0.5, "b": 0}.get(shape.frame("anchor"), 1)
    aligned = setting(shape.paragraph_styles(body.find("{*}p")), "algn") if body.find("{*}p") is not None else ""
    right_share = {"ctr": 0.5, "r": 0}.get(aligned, 1)
    lowest = box.bottom - bottom + taller * down_share
    off = max(
        lowest - slide.box.bottom,
        taller * (1 - down_share) - box.top - top,
        box.right - right + wider * right_share - slide.box.right,
        wider * (1 - right_share) - box.left - left,
    )
    grows = shape.fits_by("spAutoFit")
    return Excess(lowest - _floor(slide, box) if grows else max(wider - right, taller - bottom), off)


def _floor(slide: Slide, box: Box) -> float:
    others = (shape.box for shape in slide.shapes if shape.box and not shape.hidden)
    beneath = (other for other in others if other.left < box.right and box.left < other.right)
    return min(
        (other.top for other in beneath if other.top >= box.bottom - _SLACK and other != box), default=slide.box.bottom
    )


def _row_heights(slide: Slide, shape: Shape, table: Element) -> Iterator[float]:
    widths = [float(column.get("w", 0)) / EMU for column in table.iterfind("{*}tblGrid/{*}gridCol")]
    for row in table.iterfind("{*}tr"):
        heights = [float(row.get("h", 0)) / EMU]
        for column, cell in enumerate(row.iterfind("{*}tc")):
            if is_on(cell, "hMerge") or is_on(cell, "vMerge") or (body := cell.find("{*}txBody")) is None:
                continue
            left, right, top, bottom = (
                float(setting([cell.find("{*}tcPr")], name, default)) / EMU
                for name, default in (("marL", "91440"), ("marR", "91440"), ("marT", "45720"), ("marB", "45720"))
            )
            room = sum(widths[column : column + int(cell.get("gridSpan", 1))]) - left - right
            heights.append((_extent(slide, shape, body, room)[1] + top + bottom) / max(int(cell.get("rowSpan", 1)), 1))
        yield max(heights)


def _extent(slide: Slide, shape: Shape, body: Element, room: float) -> tuple[float, float]:
    """The width and the height of the text, once it is wrapped to the room."""
    width = height = gap = 0.0
    squeeze = share(setting([shape.autofit()], "lnSpcReduction", "0"))
    for paragraph in body.iterfind("{*}p"):
        styles = shape.paragraph_styles(paragraph)
        margin = float(setting(styles, "marL", "0")) / EMU
        runs = [run for run in paragraph if local_name(run) in ("r", "fld", "br")]
        size = max(shape.points(run, paragraph) for run in runs or [paragraph]) * _LINE
        lines = _lines([each for run in runs for each in _advances(slide, shape, run)], max(room - margin, 1))
        height += gap + _spacing(styles, "spcBef", size, 0) * bool(height)
        height += len(lines) * (_spacing(styles, "lnSpc", size, size) - squeeze * size)
        width, gap = max(width, margin + max(lines)), _spacing(styles, "spcAft", size, 0)
    return width, height


def _advances(slide: Slide, shape: Shape, run: Element) -> Iterator[tuple[str, float]]:
    styles, size = shape.run_styles(run, run.getparent()), shape.points(run, run.getparent())
    face = slide.theme.face(setting([style.find("{*}latin") for style in styles], "typeface", "+mn-lt")).casefold()
    stretch = next((factor for name, factor in _FACES.items() if name in face), 1)
    stretch *= 1.06 if setting(styles, "b") in ("1", "true") else 1
    text = "\n" if local_name(run) == "br" else run.findtext("{*}t") or ""
    spacing = float(setting(styles, "spc", "0")) / 100
    for character in text.upper() if setting(styles, "cap") == "all" else text:
        kind = unicodedata.east_asian_width(character)
        wide = kind in "WF" or (kind == "A" and character > "\u2030")
        yield character, spacing + size * (1 if wide else _WIDTH.get(character, 0.556) * stretch)


def _lines(advances: list[tuple[str, float]], room: float) -> list[float]:
    """The width of each. English breaks between words, and Japanese anywhere but before closing marks."""
    lines = [0.0]
    for word in _UNBROKEN.finditer("".join(character for character, _ in advances)):
        widths = [width for _, width in advances[word.start() : word.end()]]
        if word[0][0] == "\n" or (lines[-1] and lines[-1] + sum(widths[: len(word[0].rstrip(" 、。"))]) > room):
            lines.append(0)
        for character, width in zip(word[0], widths, strict=True):
            if lines[-1] and lines[-1] + width > room and character not in " 、。":
                lines.append(0)
            lines[-1] = min(lines[-1] + width * (character != "\n"), room)
    return lines


def _spacing(styles: list[Element], name: str, line: float, default: float) -> float:
    if (given := first(*(style.find(f"{{*}}{name}/*") for style in styles))) is None:
        return default
    return share(given.get("val")) * line if local_name(given) == "spcPct" else float(given.get("val")) / 100
