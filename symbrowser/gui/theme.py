"""Colours, text size and icons. Painting code asks `theme.colours` each time, so a switch reaches it."""

import functools
from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtCore import QByteArray, QObject, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from symbrowser.core.resources import resource

_ICON_GREY = "#7b8696"  # legible on both themes, so icons need no redrawing
_ICON_BLUE = "#3f7cf2"
_ICON_PIXELS = 120
_LARGE_TEXT = 1.25


@dataclass(frozen=True)
class Colours:
    window: str
    panel: str
    hover: str
    border: str
    text: str
    muted: str
    faint: str
    accent: str
    accent_soft: str
    contrast: str
    """For whatever is compared with the thing in the accent colour."""
    good: str
    bad: str
    bad_soft: str
    paper: str
    ink: str


LIGHT = Colours(
    window="#f1f3f6",
    panel="#ffffff",
    hover="#eceff4",
    border="#d9dee6",
    text="#1c2430",
    muted="#5d6879",
    faint="#a2abb9",
    accent="#2563eb",
    accent_soft="#e2ebfd",
    contrast="#e8710a",
    good="#16813d",
    bad="#d22d20",
    bad_soft="#fdeceb",
    paper="#ffffff",
    ink="#10151d",
)
DARK = Colours(
    window="#14171c",
    panel="#1e232b",
    hover="#2a313c",
    border="#363e4b",
    text="#e6e9ef",
    muted="#9ca6b6",
    faint="#606b7c",
    accent="#6b9ffb",
    accent_soft="#25344f",
    contrast="#f9a14a",
    good="#4cc97c",
    bad="#f5786f",
    bad_soft="#402628",
    paper="#181c23",
    ink="#eef1f6",
)
SCHEMES = ("system", "light", "dark")


class Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.colours = LIGHT

    def apply(self, scheme: str, *, large_text: bool = False) -> None:
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        system_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
        self.colours = DARK if scheme == "dark" or (scheme == "system" and system_dark) else LIGHT
        size = application.font().pointSizeF() * (_LARGE_TEXT if large_text else 1)
        application.setPalette(_palette(self.colours))
        sheet = Template(resource("style.qss").read_text(encoding="utf-8"))
        icons = resource("icons").as_posix()
        application.setStyleSheet(
            sheet.substitute(asdict(self.colours), size=size, title_size=2.4 * size, icons=icons)
        )
        self.changed.emit()


theme = Theme()


def series_colour(number: int) -> QColor:
    """Tell classes or curves apart: hues a golden angle apart, starting from the accent's."""
    lightness = (0.64 if theme.colours is DARK else 0.46) + (0, -0.07, 0.06)[number % 3]
    return QColor.fromHslF((0.61 + 0.381966 * number) % 1, 0.72, lightness)


def faded(colour: str | QColor, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


@functools.cache
def icon(name: str, colour: str = _ICON_GREY) -> QIcon:
    """Return `resources/icons/NAME.svg`; it takes the accent colour when its button is checked."""
    drawing = resource("icons", f"{name}.svg").read_text(encoding="utf-8")
    result = QIcon(_rendered(drawing.replace(_ICON_GREY, colour)))
    result.addPixmap(_rendered(drawing.replace(_ICON_GREY, _ICON_BLUE)), state=QIcon.State.On)
    result.addPixmap(_rendered(drawing, opacity=0.35), QIcon.Mode.Disabled)
    return result


def _rendered(drawing: str, opacity: float = 1.0) -> QPixmap:
    pixmap = QPixmap(_ICON_PIXELS, _ICON_PIXELS)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setOpacity(opacity)
        QSvgRenderer(QByteArray(drawing.encode())).render(painter)
    return pixmap


def _palette(colours: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.panel), QColor(colours.window))
    for roles, colour in (
        ((role.Base, role.ToolTipBase), colours.panel),
        ((role.AlternateBase,), colours.window),
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), colours.text),
        ((role.PlaceholderText,), colours.muted),
        ((role.Highlight, role.Link, role.Accent), colours.accent),
        ((role.HighlightedText,), colours.panel),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.faint))
    return palette
