"""A Word file's paragraphs, as they read with all tracked changes accepted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

from salesdesk.formats.office import word_edits
from salesdesk.formats.office.charts import chart_blocks
from salesdesk.formats.office.colours import WHITE, Colour, Theme, colour_of, fill_in
from salesdesk.formats.office.container import is_signed, open_package, why_read_only
from salesdesk.formats.office.edits import Edit, check_blocks
from salesdesk.formats.office.runs import Paragraph, Piece, by_visibility, is_fixed, text_of
from salesdesk.formats.office.word_markup import (
    CHARACTERS,
    NO_TEXT,
    body_of,
    children,
    continues_merge,
    grid_cells,
    is_set,
    value,
)
from salesdesk.formats.office.word_styles import Styles, shaded
from salesdesk.formats.package import Element, attribute, is_on, link_id, local_name
from salesdesk.records.base import Note, note
from salesdesk.records.documents import Block, Contents

_TYPED_FIELDS = ("HYPERLINK", "FORMTEXT")  # whose result Word never works out again


@dataclass(frozen=True)
class _Around:
    ground: Colour | None
    about: dict[str, Any] = field(default_factory=dict)  # what it gives each block within: a role, a table's cell
    fixed: bool = False
    hidden: bool = False


class WordFile:
    def __init__(self, data: bytes) -> None:
        self._package, main = open_package(data)
        self._styles, self._theme = Styles(self._package, main), Theme(self._package, main)
        self._roots = {main: self._package.xml(main)}
        for kind in ("header", "footer", "footnotes", "endnotes"):
            self._roots |= {part: self._package.xml(part) for part in sorted(self._package.linked(main, kind))}
        self.body = body_of(self._roots[main])
        self._places: dict[str, tuple[str, list[Paragraph]]] = {}  # a paragraph, then its twin in a text box's fallback
        self._twins: dict[Element, Paragraph] = {}
        self._page = colour_of(attribute(self._roots[main].find("{*}background"), "color")) or WHITE
        blocks = [block for part in self._roots for block in self._read(part, aside=part != main)]
        settings = {
            local_name(each): each
            for part in self._package.linked(main, "settings")
            for each in self._package.xml(part)
        }
        self._tracks_changes = is_set(settings.get("trackRevisions"))
        self.contents = Contents(
            format="docx",
            blocks=tuple(blocks),
            signed=is_signed(self._package),
            read_only=why_read_only(self._package, restricted=_is_restricted(settings)),
        )

    def apply(self, edits: Sequence[Edit]) -> tuple[bytes, list[Note]]:
        flags = word_edits.apply([(edit, self._places.get(edit.block.id, ("", []))[1]) for edit in edits])
        if self._tracks_changes:
            flags.append(note("office.not_tracked"))
        for part in {self._places[edit.block.id][0] for edit in edits}:
            self._package.put(part, self._roots[part])
        return self._package.packed(), flags

    def shown(self) -> set[Element]:
        """The elements whose text a reader sees."""
        hidden = {block.id for block in self.contents.blocks if block.hidden}
        paragraphs = (found[0] for id_, (_, found) in self._places.items() if id_ not in hidden)
        return {piece.source for paragraph in paragraphs for piece in paragraph.pieces}

    def _read(self, part: str, *, aside: bool) -> Iterator[Block]:
        root, prefix = self._roots[part], f"{PurePosixPath(part).stem}." if aside else ""
        self._part, self._links = part, self._package.links(part)
        self._fields: list[str] = []  # the instruction of each field that is open; one may span paragraphs
        self._ids = {
            element: f"{prefix}{name}{number}"
            for name in ("p", "tbl", "chart")
            for number, element in enumerate(root.iter(f"{{*}}{name}"), 1)
        }
        check_blocks(len(self._ids))
        yield from self._blocks(root, _Around(self._page, {"role": "aside"} if aside else {}))

    def _blocks(self, parent: Element, around: _Around) -> Iterator[Block]:
        for element in parent:
            match name := local_name(element):
                case "p":
                    yield from self._paragraph(element, around)
                case "tbl":
                    yield from self._table(element, around)
                case _ if name not in NO_TEXT:
                    yield from self._blocks(element, replace(around, fixed=True) if _is_locked(element) else around)

    def _table(self, table: Element, around: _Around) -> Iterator[Block]:
        ground = self._styles.table_ground(table, around.ground)
        rows = [row for row in children(table, "tr") if row.find("{*}trPr/{*}del") is None]
        for number, row in enumerate(rows):
            for column, cell in grid_cells(row).items():
                within = _Around(
                    shaded(cell.find("{*}tcPr/{*}shd"), ground),
                    around.about | {"table": self._ids[table], "row": number, "column": column},
                    fixed=around.fixed or any(map(_is_locked, cell.iterancestors("{*}sdt"))),
                    hidden=around.hidden or continues_merge(cell),
                )
                yield from self._blocks(cell, within)

    def _paragraph(self, element: Element, around: _Around) -> Iterator[Block]:
        drawings: list[Element] = []
        # White text on a cover page stands on a picture or a shape that is anchored behind it.
        behind = element.iterfind(".//{*}anchor[@behindDoc='1']")
        backed = any(each.find(".//{*}txbxContent") is None for each in behind)
        around = replace(around, ground=self._styles.ground(element, None if backed else around.ground))
        pieces = list(self._pieces(element, element, around, drawings))
        twin = self._twins.get(element)
        for id_, part, hidden in by_visibility(self._ids[element], pieces):
            self._places[id_] = self._part, [Paragraph(element, part), *_counterpart(twin, pieces, part)]
            about = self._styles.role(element) | around.about
            yield Block(id=id_, text=text_of(part), fixed=is_fixed(part), hidden=hidden, **about)
        for drawing in drawings:
            yield from self._drawing(drawing, around)

    def _pieces(self, parent: Element, paragraph: Element, around: _Around, drawings: list[Element]) -> Iterator[Piece]:
        for element in parent:
            name = local_name(element)
            if name == "fldChar":
                kind = attribute(element, "fldCharType")
                if kind == "begin":
                    self._fields.append("")
                elif kind == "end" and self._fields:
                    self._fields.pop()
            elif name == "instrText" and self._fields:
                self._fields[-1] += element.text or ""
            elif name == "t" or name in CHARACTERS:
                text = CHARACTERS.get(name, element.text)
                if text and attribute(element, "type") not in ("page", "column"):
                    fixed = around.fixed or any(map(_is_computed, self._fields))
                    hidden = around.hidden or self._styles.hides(parent, paragraph, around.ground)
                    yield Piece(element, text, fixed, hidden)
            elif name in ("txbxContent", "chart"):
                drawings.append(element)
            elif name not in NO_TEXT:
                computed = name == "oMath" or (name == "fldSimple" and _is_computed(attribute(element, "instr")))
                within = replace(around, fixed=True) if computed or _is_locked(element) else around
                yield from self._pieces(element, paragraph, within, drawings)

    def _drawing(self, drawing: Element, around: _Around) -> Iterator[Block]:
        hidden = around.hidden or any(
            is_set(owner.find("{*}rPr/{*}vanish")) or is_on(owner.find("{*}docPr"), "hidden")
            for owner in drawing.iterancestors("{*}r", "{*}anchor", "{*}inline")
        )
        if local_name(drawing) == "chart":
            if (part := self._links.get(link_id(drawing), ("", ""))[1]) in self._package.parts:
                yield from chart_blocks(self._package.xml(part), self._ids[drawing], hidden=hidden)
            return
        fields, self._fields = self._fields, []
        self._pair(drawing)
        fill = fill_in(drawing.getparent().getparent().find("{*}spPr"))
        role = {"role": "aside"} if "role" in around.about else {}
        # A box without a fill shows the page, unless another drawing may lie beneath it.
        anchor = next(drawing.iterancestors("{*}p"))
        bare = fill is not None and local_name(fill) == "noFill" and len(anchor.findall(".//{*}spPr")) == 1
        yield from self._blocks(
            drawing, _Around(around.ground if bare else self._theme.colour(fill), role, around.fixed, hidden)
        )
        self._fields = fields

    def _pair(self, box: Element) -> None:
        """Word stores a text box twice, the second time for older programs."""
        choice = next(box.iterancestors("{*}Choice"), None)
        if choice is None or (fallback := choice.getparent().find("{*}Fallback")) is None:
            return
        for paragraph, twin in zip(choice.iter("{*}p"), fallback.iter("{*}p"), strict=False):
            if paragraph not in self._twins:
                self._twins[paragraph] = Paragraph(twin, list(self._pieces(twin, twin, _Around(None), [])))


def _counterpart(twin: Paragraph | None, pieces: list[Piece], part: list[Piece]) -> list[Paragraph]:
    """What stands in the twin for that part of a paragraph."""
    if twin and len(twin.pieces) == len(pieces):
        wanted = set(part)
        return [
            Paragraph(twin.element, [other for own, other in zip(pieces, twin.pieces, strict=True) if own in wanted])
        ]
    return [twin] if twin and (part == pieces or not part[0].hidden) else []


def _is_computed(instruction: str) -> bool:
    return not instruction.lstrip().upper().startswith(_TYPED_FIELDS)


def _is_locked(control: Element) -> bool:
    """A content control that is locked, or whose text Word fills in from elsewhere."""
    if local_name(control) != "sdt":
        return False
    kinds = {local_name(each) for each in control.iterfind("{*}sdtPr/*")}
    locked = value(control, "{*}sdtPr/{*}lock") in ("contentLocked", "sdtContentLocked")
    return (
        locked
        or bool(kinds & {"dropDownList", "checkbox"})
        or ("dataBinding" in kinds and "repeatingSection" not in kinds)
    )


def _is_restricted(settings: dict[str, Element]) -> bool:
    protection, reservation = settings.get("documentProtection"), settings.get("writeProtection")
    enforced = attribute(protection, "enforcement") in ("1", "true", "on")
    has_password = bool(attribute(reservation, "hash") or attribute(reservation, "hashValue"))
    return has_password or (enforced and attribute(protection, "edit", "none") != "none")
