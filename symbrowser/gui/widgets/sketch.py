"""An image that the user can draw on and erase from."""

from typing import Literal

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter

from symbrowser.core.arrays import Image
from symbrowser.gui.theme import theme
from symbrowser.gui.widgets.canvas import ImageCanvas, Sprite, screen_pen
from symbrowser.synthesis.brush import brushed

Tool = Literal["pen", "eraser"]

_SCREEN_WIDTHS = {"pen": 3.0, "eraser": 16.0}
_BLANK_HEIGHT = 320


class SketchPad(ImageCanvas):
    stroked = Signal(object)
    """The image after a finished stroke; it may have no ink left."""

    def __init__(self) -> None:
        super().__init__()
        self.image: Image | None = None
        self.tool: Tool | None = None
        self._last: QPointF | None = None
        self._pointer: QPointF | None = None

    def show_image(self, pixels: Image | None) -> None:
        if self._last is not None:  # an answer to the stroke before must not wipe the one being drawn
            return
        same_size = pixels is not None and self.image is not None and pixels.shape == self.image.shape
        self.image = pixels
        if same_size and self.tool:
            self._redraw()
        else:
            super().show_image(pixels)

    def blank(self) -> Image:
        """Return clean paper in the pad's own proportions."""
        return np.full((_BLANK_HEIGHT, round(_BLANK_HEIGHT * self.width() / self.height())), 255, np.uint8)

    def set_tool(self, tool: Tool | None) -> None:
        self.tool = tool
        self.setCursor(Qt.CursorShape.CrossCursor if tool else Qt.CursorShape.ArrowCursor)
        self.update()

    def paint_scene(self, painter: QPainter) -> None:
        super().paint_scene(painter)
        if self.tool == "eraser" and self._pointer is not None and self.underMouse():
            radius = _SCREEN_WIDTHS["eraser"] / 2 / self.scale
            painter.setPen(screen_pen(theme.colours.accent))
            painter.drawEllipse(self._pointer, radius, radius)

    def hovered_at(self, point: QPointF) -> None:
        self._pointer = point
        self.update()

    def stroke_to(self, point: QPointF) -> None:
        """Put the tool down at a point of the image, or drag it there."""
        if self.image is None:
            self.show_image(self.blank())
        if self.image is not None and self.tool:
            start = point if self._last is None else self._last
            width, erase = _SCREEN_WIDTHS[self.tool] / self.scale, self.tool == "eraser"
            self.image = brushed(
                self.image, (start.x(), start.y()), (point.x(), point.y()), width, erase=erase
            )
            self._last = self._pointer = point
            self._redraw()

    def end_stroke(self) -> None:
        if self._last is not None:
            self._last = None
            self.stroked.emit(self.image)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.tool and event.button() == Qt.MouseButton.LeftButton:
            if self.image is None:  # the scene must exist before a point can be mapped into it
                self.show_image(self.blank())
            self.stroke_to(self.to_scene(event.position()))
        else:
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        (self.mousePressEvent if self.tool else super().mouseDoubleClickEvent)(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._last is None:
            super().mouseMoveEvent(event)
        else:
            self.stroke_to(self.to_scene(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self.end_stroke()

    def _redraw(self) -> None:
        self.sprite = None if self.image is None else Sprite(self.image)
        self.update()
