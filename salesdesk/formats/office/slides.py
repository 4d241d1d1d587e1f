"""A deck's paragraphs, slide by slide: the title, the shapes from top to bottom, then the notes."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from salesdesk.formats.office import slide_edits
from salesdesk.formats.office.charts import chart_blocks
from salesdesk.formats.office.colours import Colour, fill_in
from salesdesk.formats.office.container import is_signed, open_package, why_read_only
from salesdesk.formats.office.edits import Edit, check_blocks, excerpt
from salesdesk.formats.office.fitting import excess
from salesdesk.formats.office.runs import Paragraph, Piece, by_visibility, is_fixed, text_of
from salesdesk.formats.office.shapes import Master, Shape, Slide, level_of
from salesdesk.formats.package import Element, is_on, link_id, local_name
from salesdesk.records.base import Note, note
from salesdesk.records.documents import Block, Contents
from salesdesk.records.errors import Problem

_ROLES = {"title": "title", "ctrTitle": "title", "dt": "aside", "ftr": "aside", "sldNum": "aside", "hdr": "aside"}


class _Place(NamedTuple):
    part: str
    paragraph: Paragraph
    shape: Shape | None  # none in the notes


class Deck:
    def __init__(self, data: bytes) -> None:
        self._package, main = open_package(data)
        presentation, links = self._package.xml(main), self._package.links(main)
        if local_name(presentation) != "presentation":
            raise ValueError("not a deck")
        master_of = cache(lambda layout: Master(self._package, layout))
        self._slides: list[Slide] = []
        self._places: dict[str, _Place] = {}
        blocks: list[Block] = []
        titles = []
        for page, entry in enumerate(presentation.iterfind("{*}sldIdLst/{*}sldId")):
            part = links[link_id(entry)][1]
            master = master_of(next(iter(self._package.linked(part, "slideLayout")), ""))
            self._slides.append(Slide(self._package.xml(part), master, presentation))
            found = list(self._read(part, page))
            titles.append(" ".join(" ".join(each.text for each in found if each.role == "title").split()))
            blocks += found
            check_blocks(len(blocks))
        self.contents = Contents(
            format="pptx",
            blocks=tuple(blocks),
            pages=tuple(titles),
            signed=is_signed(self._package),
            read_only=why_read_only(self._package, restricted=presentation.find("{*}modifyVerifier") is not None),
        )

    def apply(self, edits: Sequence[Edit]) -> tuple[bytes, list[Note]]:
        for edit in edits:
            if edit.block.id not in self._places:
                raise Problem("office.fixed", text=excerpt(edit.block.text))
        places = [self._places[edit.block.id] for edit in edits]
        roots = {place.part: place.paragraph.element.getroottree().getroot() for place in places}
        # Of several edits in one shape, the one that adds most is named.
        pairs = sorted(zip(edits, places, strict=True), key=lambda pair: _growth(pair[0]))
        watched = {place.shape: edit for edit, place in pairs if place.shape and not place.shape.hidden}
        before = {shape: excess(self._slides[edit.block.page], shape) for shape, edit in watched.items()}
        slide_edits.apply([(edit, place.paragraph) for edit, place in zip(edits, places, strict=True)])
        flags = []
        for shape, edit in sorted(watched.items(), key=lambda pair: pair[1].block.page):
            past_shape, past_slide = excess(self._slides[edit.block.page], shape).worse_than(before[shape])
            if past_shape or past_slide:
                key = _overflow_key(shape, past_slide=past_slide)
                flags.append(note(key, slide=edit.block.page + 1, text=excerpt([edit.text, *edit.inserts][-1])))
        for part, root in roots.items():
            self._package.put(part, root)
        return self._package.packed(), flags

    def without_hidden(self) -> bytes | None:
        """The file with its hidden text taken out, if it has any."""
        places = [self._places[each.id] for each in self.contents.blocks if each.hidden and each.id in self._places]
        for place in places:
            for piece in place.paragraph.pieces:
                place.paragraph.element.remove(piece.source)
        for part, element in {place.part: place.paragraph.element for place in places}.items():
            self._package.put(part, element.getroottree().getroot())
        return self._package.packed() if places else None

    def _read(self, part: str, page: int) -> Iterator[Block]:
        slide, name = self._slides[page], f"slide{page + 1}"
        skipped = slide.root.get("show") in ("0", "false")
        self._ids = {each: f"{name}.p{number}" for number, each in enumerate(slide.root.iter("{*}p"), 1)}
        for number, shape in sorted(enumerate(slide.shapes, 1), key=lambda pair: _reading_order(pair[1])):
            hidden, place = skipped or shape.hidden, f"{name}.shape{number}"
            yield from self._shape(part, page, shape, place, hidden=hidden)
            yield from self._graphics(part, page, shape, place, hidden=hidden)
        for notes in self._package.linked(part, "notesSlide"):
            shapes = self._package.xml(notes).iter("{*}sp")
            spoken = [each for each in shapes if each.find("*/{*}nvPr/{*}ph[@type='body']") is not None]
            for number, paragraph in enumerate((each for shape in spoken for each in shape.iter("{*}p")), 1):
                place_ = _Place(notes, Paragraph(paragraph, list(_pieces(paragraph))), None)
                yield from self._blocks(f"{name}.notes{number}", place_, skipped, role="aside", page=page)

    def _shape(self, part: str, page: int, shape: Shape, place: str, *, hidden: bool) -> Iterator[Block]:
        slide = self._slides[page]

        def read(owner: Element, ground: Colour | None, hidden: bool, **about: Any) -> Iterator[Block]:
            # What has a stand-in for older programs, such as an equation, could only be changed in one of the two.
            twinned = next(owner.iterancestors("{*}Choice"), None) is not None
            for paragraph in owner.iterfind("{*}txBody/{*}p"):
                pieces = [
                    piece._replace(fixed=piece.fixed or twinned, hidden=slide.hides(shape, piece.source, ground))
                    for piece in _pieces(paragraph)
                ]
                found = _Place(part, Paragraph(paragraph, pieces), shape)
                yield from self._blocks(
                    self._ids[paragraph], found, hidden, page=page, **_role(shape, paragraph), **about
                )

        if shape.element.find(".//{*}t") is None:
            return
        ground = slide.ground(shape)
        yield from read(shape.element, ground, hidden)
        for table in shape.element.iter("{*}tbl"):
            styled = table.find("{*}tblPr/*") is not None
            for row, cells in enumerate(table.iterfind("{*}tr")):
                for column, cell in enumerate(cells.iterfind("{*}tc")):
                    fill = fill_in(cell.find("{*}tcPr"))
                    behind = ground if fill is None and not styled else slide.theme.colour(fill)
                    covered = is_on(cell, "hMerge") or is_on(cell, "vMerge")
                    yield from read(cell, behind, hidden or covered, table=place, row=row, column=column)

    def _graphics(self, part: str, page: int, shape: Shape, place: str, *, hidden: bool) -> Iterator[Block]:
        """Charts and SmartArt, whose text is in parts of their own."""
        for graphic in shape.element.iter("{*}chart", "{*}relIds"):
            _, target = self._package.links(part).get(link_id(graphic) or link_id(graphic, "dm"), ("", ""))
            if target not in self._package.parts:
                continue
            root = self._package.xml(target)
            if local_name(graphic) == "chart":
                yield from chart_blocks(root, place, page=page, hidden=hidden)
                continue
            for number, paragraph in enumerate(root.iter("{*}p"), 1):
                if (text := text_of(list(_pieces(paragraph)))).strip():
                    yield Block(id=f"{place}.p{number}", text=text, page=page, fixed=True, hidden=hidden)

    def _blocks(self, id_: str, place: _Place, hidden: bool, **about: Any) -> Iterator[Block]:
        for name, pieces, unseen in by_visibility(id_, place.paragraph.pieces):
            self._places[name] = place._replace(paragraph=Paragraph(place.paragraph.element, pieces))
            yield Block(id=name, text=text_of(pieces), fixed=is_fixed(pieces), hidden=hidden or unseen, **about)


def _pieces(paragraph: Element) -> Iterator[Piece]:
    for run in paragraph.iterchildren("{*}r", "{*}fld", "{*}br"):
        if text := "\n" if local_name(run) == "br" else run.findtext("{*}t"):
            yield Piece(run, text, fixed=local_name(run) == "fld")


def _role(shape: Shape, paragraph: Element) -> dict[str, Any]:
    if shape.kind in _ROLES:
        return {"role": _ROLES[shape.kind]}
    marks = (local_name(child) for style in shape.paragraph_styles(paragraph) for child in style)
    bullet = next((name for name in marks if name in ("buNone", "buChar", "buAutoNum", "buBlip")), "buNone")
    return {} if bullet == "buNone" else {"role": "item", "level": level_of(paragraph)}


def _reading_order(shape: Shape) -> tuple[bool, float, float]:
    top, left = (shape.box.top, shape.box.left) if shape.box else (0, 0)
    return _ROLES.get(shape.kind) != "title", round(top / 10), left


def _growth(edit: Edit) -> int:
    return len(edit.text) - len(edit.block.text) + sum(map(len, edit.inserts))


def _overflow_key(shape: Shape, *, past_slide: bool) -> str:
    if shape.fits_by("normAutofit"):
        return "office.needs_shrinking"
    return "office.overflows_slide" if past_slide else "office.overflows_shape"
