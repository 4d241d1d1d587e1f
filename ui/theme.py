"""Colours, type and icons. A widget chooses among the styles in style.qss by its `look` property."""

from functools import cache
from pathlib import Path
from string import Template

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication

import resources

_ICONS = resources.ROOT / "icons"
_COLOURS = {  # light, dark
    "canvas": ("#ffffff", "#18191d"),
    "desk": ("#ececf0", "#101114"),
    "sidebar": ("#f6f6f8", "#121316"),
    "panel": ("#ffffff", "#202127"),
    "hover": ("#f4f4f7", "#23252b"),
    "chosen": ("#e9e9ef", "#2c2e36"),
    "line": ("#e8e8ed", "#2a2c33"),
    "edge": ("#d5d6de", "#3b3e48"),
    "ink": ("#1b1c21", "#ececf1"),
    "muted": ("#646875", "#9da1ae"),
    "faint": ("#a3a6b1", "#646875"),
    "accent": ("#5558d9", "#5f62e0"),
    "accent_hover": ("#474ac7", "#6f72ea"),
    "accent_ink": ("#4a4dcb", "#a9acff"),
    "accent_soft": ("#eeeefc", "#2a2b4d"),
    "accent_pale": ("#d3d4f8", "#3a3c73"),
    "warning": ("#8f5600", "#f0b95e"),
    "warning_soft": ("#fdf5e5", "#322a1a"),
    "danger": ("#bf2f3a", "#ff8f96"),
    "toast": ("#24252b", "#363842"),
}
MARKER = QColor(255, 196, 0, 80)  # over changed and quoted words, on white paper as on a dark panel
_GUIDES = (("#5558d9", "#9a9dff"), ("#0e8f86", "#4fd1c5"), ("#c27a0a", "#f0b95e"), ("#c2458a", "#f48fc3"))
_ROLE = QPalette.ColorRole
_ROLES = {
    "canvas": (_ROLE.Window,),
    "panel": (_ROLE.Base, _ROLE.Button, _ROLE.ToolTipBase),
    "hover": (_ROLE.AlternateBase,),
    "desk": (_ROLE.Dark,),  # around the pages of a PDF
    "chosen": (_ROLE.Midlight,),
    "edge": (_ROLE.Mid,),
    "ink": (_ROLE.WindowText, _ROLE.Text, _ROLE.ButtonText, _ROLE.ToolTipText),
    "muted": (_ROLE.PlaceholderText,),
    "accent": (_ROLE.Highlight, _ROLE.Accent),
    "accent_ink": (_ROLE.Link,),
    "accent_soft": (_ROLE.LinkVisited,),
    "accent_pale": (_ROLE.Shadow,),
    "warning": (_ROLE.BrightText,),
}
_LATIN = ["Segoe UI", ".AppleSystemUIFont", "Inter", "Noto Sans"]
_JAPANESE = ["Yu Gothic UI", "Meiryo UI", "Hiragino Sans", "Noto Sans CJK JP", "Noto Sans JP"]


def apply_theme(theme: str, language: str) -> None:
    """`theme` is light, dark or system."""
    app, hints = QApplication.instance(), QApplication.styleHints()
    assert isinstance(app, QApplication)
    # This colours the title bar too, where the system lets it.
    hints.setColorScheme(
        {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}.get(theme, Qt.ColorScheme.Unknown)
    )
    dark = theme == "dark" or (theme == "system" and hints.colorScheme() is Qt.ColorScheme.Dark)
    colours = {name: pair[dark] for name, pair in _COLOURS.items()}
    palette = QPalette(QColor(colours["panel"]), QColor(colours["canvas"]))
    for name, roles in _ROLES.items():
        for role in roles:
            palette.setColor(role, QColor(colours[name]))
    palette.setColor(_ROLE.HighlightedText, QColor("white"))
    # A Japanese font is named in both languages, or kanji might take their Chinese shapes.
    wanted = _JAPANESE + _LATIN if language == "ja" else _LATIN + _JAPANESE
    font = QFont([*filter(QFontDatabase.hasFamily, wanted), app.font().family()])
    font.setPixelSize(14)
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    app.setPalette(palette)
    app.setFont(font)
    sheet = Template(Path(__file__).with_name("style.qss").read_text(encoding="utf-8"))
    app.setStyleSheet(sheet.substitute(colours, icons=_ICONS.as_posix()))


def colour(name: str) -> QColor:
    """A colour of the present theme, for what is painted by hand."""
    return QApplication.palette().color(_ROLES[name][0])


def guide_colour(depth: int) -> QColor:
    """For an outline's bullets and guides."""
    return QColor(_GUIDES[depth % len(_GUIDES)][colour("canvas").lightness() < colour("ink").lightness()])


def has_japanese_font() -> bool:
    return bool(QFontDatabase.families(QFontDatabase.WritingSystem.Japanese))


@cache
def icon(name: str) -> QIcon:
    """Their colours suit both themes. NAME-on.svg, where there is one, shows on a checked button."""
    found = QIcon(str(_ICONS / f"{name}.svg"))
    if (checked := _ICONS / f"{name}-on.svg").is_file():
        found.addFile(str(checked), QSize(), QIcon.Mode.Normal, QIcon.State.On)
    return found
