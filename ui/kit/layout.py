"""Laying widgets out in one expression."""

from collections.abc import Iterator
from types import EllipsisType
from typing import TYPE_CHECKING

from PySide6.QtCore import QCoreApplication, QEvent, QSize, Qt
from PySide6.QtWidgets import QBoxLayout, QFrame, QHBoxLayout, QLayout, QScrollArea, QVBoxLayout, QWidget

from ui.kit.text import Label, Picture, Text

if TYPE_CHECKING:
    from salesdesk.words import Words

# A number is that much space, `...` is space that stretches, a pair gives a stretch factor, and None is left out.
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | int | EllipsisType | None
Margins = tuple[int, int, int, int]


def across(*parts: Part, gap: int = 8, margins: Margins = (0, 0, 0, 0)) -> QBoxLayout:
    return _fill(QHBoxLayout(), parts, gap, margins)


def down(*parts: Part, gap: int = 8, margins: Margins = (0, 0, 0, 0)) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts, gap, margins)


def _fill(box: QBoxLayout, parts: tuple[Part, ...], gap: int, margins: Margins) -> QBoxLayout:
    box.setSpacing(gap)
    box.setContentsMargins(*margins)
    for part in parts:
        thing, stretch = part if isinstance(part, tuple) else (part, 0)
        if isinstance(thing, QWidget):
            box.addWidget(thing, stretch)
        elif isinstance(thing, QLayout):
            box.addLayout(thing, stretch)
        elif isinstance(thing, int):
            box.addSpacing(thing)
        elif thing is ...:
            box.addStretch(1)
    return box


def framed(layout: QLayout | None = None, look: str = "", *, width: int = 0) -> QFrame:
    frame = QFrame()
    frame.setProperty("look", look)
    if layout is not None:
        frame.setLayout(layout)
    if width:
        frame.setFixedWidth(width)
    return frame


def scrolling(layout: QLayout, parent: QWidget | None = None) -> QScrollArea:
    """Built from the outside in, since Qt styles every widget again whenever what holds it is moved."""
    content = QWidget()
    content.setObjectName("content")
    area = QScrollArea(parent)
    area.setViewport(viewport := QWidget())  # to meet Qt's own, PySide would load every class of widget
    viewport.setObjectName("viewport")
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
    area.setWidget(content)
    content.setLayout(layout)
    return area


def keep_room_for_bar(area: QScrollArea) -> None:
    """For what grows once it is shown, and would then be laid out again, a little narrower."""
    bar = area.verticalScrollBar()
    area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
    bar.setEnabled(False)
    bar.rangeChanged.connect(lambda _, most: bar.setEnabled(most > 0))


def at_most(width: int, layout: QLayout) -> QBoxLayout:
    """Keeps lines readable in a wide window."""
    frame = framed(layout)
    frame.setMaximumWidth(width)
    return across((frame, 1000), ..., gap=0)


def empty_state(picture: str, title: str, text: str, *buttons: QWidget, above: int = 90) -> QFrame:
    """What stands where a list would: what belongs here, and what to do next."""
    heading, advice = Label(title, "heading"), Text(text, "muted")
    advice.setFixedWidth(440)
    advice.setAlignment(Qt.AlignmentFlag.AlignCenter)
    lines = (across(..., part, ...) for part in (Picture(picture, 40), heading, advice))
    return framed(down(*lines, 8, across(..., *buttons, ...), ..., margins=(0, above, 0, min(above, 40))))


def empty_panel(picture: str, words: "Words", key: str, button: QWidget) -> QFrame:
    """The same for one section of a page, from the sentences KEY and KEY_text."""
    lines = down(Label(words(key), "strong"), Text(words(f"{key}_text"), "small"), gap=2)
    return framed(across(Picture(picture, 24), 6, (lines, 1), 8, button, margins=(18, 18, 18, 18)), "panel")


def usual_size(window: QWidget) -> QSize:
    return room_for(window).boundedTo(QSize(1280, 800))


def room_for(window: QWidget) -> QSize:
    """The most that its screen can show of it, under a title bar."""
    return window.screen().availableSize() - QSize(16, 40)


def height_at(widget: QWidget, width: int) -> int:
    return widget.heightForWidth(width) if widget.hasHeightForWidth() else max(0, widget.sizeHint().height())


def lay_out_around(widget: QWidget) -> None:
    """At once, and from the inside out. Qt takes a turn of its loop for each level, and may paint in between."""
    around: QWidget | None = widget
    while around and around.isVisible():
        if isinstance(around, QScrollArea):
            QCoreApplication.sendEvent(around, QEvent(QEvent.Type.LayoutRequest))
        elif (layout := around.layout()) is not None:
            layout.activate()
        around = None if around.isWindow() else around.parentWidget()


def in_reading_order(root: QWidget | QLayout) -> Iterator[QWidget]:
    """The visible widgets in it, as they are laid out."""
    if isinstance(root, QLayout):
        for index in range(root.count()):
            if (item := root.itemAt(index)) and (inner := item.widget() or item.layout()) is not None:
                yield from in_reading_order(inner)
    elif not root.isHidden():
        yield root
        if (inside := root.widget() if isinstance(root, QScrollArea) else root.layout()) is not None:
            yield from in_reading_order(inside)


def order_tabs(root: QWidget) -> None:
    """Qt's own order is that of creation, which a list that is refreshed in place does not keep."""
    focus = root.focusWidget()  # perhaps a whole view, from which Tab should lead into it
    panels = [child for child in root.children() if isinstance(child, QFrame) and child.property("look") == "popup"]
    widgets = (widget for surface in (root, *panels) for widget in in_reading_order(surface))
    stops = [w for w in widgets if w is focus or w.focusPolicy() & Qt.FocusPolicy.TabFocus]
    for index in range(1, len(stops)):
        QWidget.setTabOrder(stops[index - 1], stops[index])
