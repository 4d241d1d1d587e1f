"""Which text on a PDF's page is too small or too pale to be seen, or is not drawn at all."""

import math
import re
from collections.abc import Iterator

from pypdf import PageObject

from salesdesk.formats.office.colours import WHITE, Colour, blends
from salesdesk.formats.office.runs import Piece

_SMALLEST_POINTS = 2  # a sheet that is scaled to fit one page has very small type
_UNDRAWN = (3, 7)  # text rendering modes
_SHOWS_TEXT = (b"Tj", b"TJ", b"'", b'"')
_FILLS = (b"f", b"F", b"f*", b"B", b"B*", b"b", b"b*")

Point = tuple[float, float]


class Ink:
    """Follows a page's drawing. `seen` and `unseen` are its text without any spaces."""

    def __init__(self, page: PageObject) -> None:
        self.seen = self.unseen = ""
        self._unseen_runs: set[str] = set()
        self._mode = 0.0
        # The recognised text of a scan is not drawn either, but stands for what the picture shows.
        self._may_be_a_scan = "/XObject" in page.get_inherited("/Resources", {})
        self._colour: Colour | None = (0, 0, 0)
        self._size = 12.0
        self._saved: list[tuple[Colour | None, float, float]] = []
        self._path: list[Point] = []
        self._painted: list[tuple[float, float, float, float]] = []  # where white text would show
        self._legible = False  # any of the text since the last was handed over
        self.text = page.extract_text(visitor_operand_before=self._follow, visitor_text=self._take)
        runs = sorted((run for run in self._unseen_runs if run not in self.seen), key=lambda run: (-len(run), run))
        self._hidden_run = re.compile("|".join(r"\s*".join(map(re.escape, run)) for run in runs)) if runs else None

    def pieces(self, line: str) -> list[Piece]:
        return [piece for cell in re.findall(r"\t?[^\t]+|\t", line) for piece in self._split(cell) if piece.text]

    def _split(self, cell: str) -> Iterator[Piece]:
        at, is_hidden = 0, bool(cell.strip()) and self._hides(cell)
        for found in self._hidden_run.finditer(cell) if self._hidden_run and not is_hidden else ():
            yield Piece(None, cell[at : found.start()])
            yield Piece(None, found[0], hidden=True)
            at = found.end()
        yield Piece(None, cell[at:], hidden=is_hidden)

    def _hides(self, text: str) -> bool:
        text = "".join(text.split())
        return text in self.unseen and text not in self.seen

    def _take(self, text: str, *_: object) -> None:
        if runs := [run for line in text.splitlines() if (run := "".join(line.split()))]:
            if self._legible:
                self.seen += "".join(runs)
            else:
                self.unseen += "".join(runs)
                self._unseen_runs.update(runs)
            self._legible = False

    def _follow(self, operator: bytes, operands: list[object], page: list[float], text: list[float]) -> None:
        numbers = [float(each) for each in operands if isinstance(each, int | float)]
        match operator, numbers:
            case b"q", _:
                self._saved.append((self._colour, self._size, self._mode))
            case b"Q", _ if self._saved:
                self._colour, self._size, self._mode = self._saved.pop()
            case b"Tr", [mode]:
                self._mode = mode
            case b"Tf", [size]:
                self._size = abs(size)
            case (b"g", [_]) | (b"rg" | b"sc" | b"scn", [_, _, _]):
                self._colour = tuple(numbers * 3)[:3]
            case b"k", [cyan, magenta, yellow, black]:
                self._colour = tuple((1 - each) * (1 - black) for each in (cyan, magenta, yellow))
            case b"cs" | b"sc" | b"scn", _:
                self._colour = None
            case b"re", [x, y, width, height]:
                self._path += [_on(page, x, y), _on(page, x + width, y + height)]
            case b"m" | b"l" | b"c" | b"v" | b"y", [*_, x, y]:
                self._path.append(_on(page, x, y))
            case b"Do" | b"INLINE IMAGE", _:
                self._paint([_on(page, 0, 0), _on(page, 1, 1)])
            case b"sh", _:
                self._paint([(-math.inf, -math.inf), (math.inf, math.inf)])
            case _ if operator in (*_FILLS, b"n", b"S", b"s"):
                if operator in _FILLS and self._path and not blends(self._colour, WHITE):
                    self._paint(self._path)
                self._path = []
            case _ if operator in _SHOWS_TEXT:
                self._legible |= self._is_legible(page, text)

    def _paint(self, points: list[Point]) -> None:
        across, up = zip(*points, strict=True)
        self._painted.append((min(across), min(up), max(across), max(up)))

    def _is_legible(self, page: list[float], text: list[float]) -> bool:
        if self._mode in _UNDRAWN and not self._may_be_a_scan:
            return False
        if self._size * math.hypot(*text[2:4]) * math.hypot(*page[2:4]) < _SMALLEST_POINTS:
            return False
        x, y = _on(page, *text[4:6])
        return not blends(self._colour, WHITE) or any(
            left - 1 <= x <= right and bottom - 1 <= y <= top for left, bottom, right, top in reversed(self._painted)
        )


def _on(matrix: list[float], x: float, y: float) -> Point:
    return matrix[0] * x + matrix[2] * y + matrix[4], matrix[1] * x + matrix[3] * y + matrix[5]
