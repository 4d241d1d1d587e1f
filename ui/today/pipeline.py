"""The pipeline by stage, with what has moved this week."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from salesdesk.words import Words
from ui.kit.layout import across, down, framed
from ui.kit.page import section
from ui.kit.painting import draw_line
from ui.kit.text import Line, tip
from ui.theme import colour

if TYPE_CHECKING:
    from salesdesk.desk.briefing.pipeline import Pipeline

_BAR, _LINE, _GAP = 36, 18, 10
_MOVES_IN_TIP = 6


class Bar(NamedTuple):
    stage: str
    is_closed: bool
    deals: int
    came_in: int
    went_out: int


class Chart(NamedTuple):
    """All that is shown of a `Pipeline`, as plain data."""

    lines: Sequence[str]  # the summary, and then each stage
    moves: Sequence[str]
    bars: Sequence[Bar]


def chart_of(pipeline: "Pipeline") -> Chart:
    bars = [Bar(each.stage, each.stage.closed, each.deals, each.came_in, each.went_out) for each in pipeline.columns]
    return Chart(pipeline.lines, [move.text for move in pipeline.moves], bars)


def pipeline_panel(chart: Chart, words: Words) -> QWidget:
    heading = section(words("briefing.pipeline.title"), Line(chart.lines[0], "small"))
    return framed(down(heading, across(PipelineChart(chart, words), margins=(11, 0, 6, 0)), gap=2))


class PipelineChart(QWidget):
    """A bar is a count of deals, since amounts in different currencies cannot be added. Its solid part came in."""

    def __init__(self, chart: Chart, words: Words) -> None:
        super().__init__()
        self._bars, self._words = chart.bars, words
        self.setAccessibleName(words("briefing.pipeline.title"))
        self.setAccessibleDescription("\n".join([*chart.lines, *chart.moves]))
        legend = words("briefing.pipeline.legend")
        self.setToolTip(tip("\n".join([legend, *chart.lines[1:], *chart.moves[:_MOVES_IN_TIP]])))
        self.setFixedHeight(_BAR + 2 * _LINE + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        step = (self.width() + _GAP) // len(self._bars)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, bar in enumerate(self._bars):
                self._draw_bar(painter, bar, index * step, step - _GAP)
                self._draw_figures(painter, bar, QRect(index * step, _BAR + 2, step - 2, _LINE))

    def _draw_bar(self, painter: QPainter, bar: Bar, left: int, width: int) -> None:
        most = max(1, *(each.deals for each in self._bars))
        solid = "muted" if bar.stage == "lost" else "accent"
        whole = [(bar.deals, "accent_pale" if bar.deals else "chosen")]
        painter.setPen(Qt.PenStyle.NoPen)
        for count, ink in [*whole, (bar.came_in, solid)] if bar.came_in else whole:
            height = max(3, _BAR * count / most)
            painter.setBrush(colour(ink))
            painter.drawRoundedRect(QRectF(left, _BAR - height, width, height), 2, 2)

    def _draw_figures(self, painter: QPainter, bar: Bar, line: QRect) -> None:
        draw_line(painter, line, self._words(f"stage.{bar.stage}"), "muted", size=12)
        line = line.translated(0, _LINE - 1)
        figures = [(str(bar.deals), "ink", 13)]
        if not bar.is_closed:
            figures += [(f"+{bar.came_in}", "accent_ink", 12)] if bar.came_in else []
            figures += [(f"−{bar.went_out}", "muted", 12)] if bar.went_out else []
        for text, ink, size in figures:
            line.setLeft(line.left() + draw_line(painter, line, text, ink, size=size) + 5)
