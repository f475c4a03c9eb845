"""Exhibits that are a single picture."""

import numpy as np
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLabel

from symbrowser.core.exhibits import Overlay, Picture
from symbrowser.gui.exhibits.base import ExhibitView
from symbrowser.gui.theme import theme
from symbrowser.gui.widgets.canvas import ImageCanvas
from symbrowser.gui.widgets.controls import STRETCH, column, row


class PictureView(ExhibitView[Picture]):
    def __init__(self) -> None:
        super().__init__()
        self._canvas = ImageCanvas()
        self.setLayout(column(self._canvas))

    def show_exhibit(self, exhibit: Picture) -> None:
        self._canvas.show_image(exhibit.image)


class OverlayView(ExhibitView[Overlay]):
    def __init__(self) -> None:
        super().__init__()
        self._canvas = ImageCanvas()
        self._key = QLabel()
        self._exhibit: Overlay | None = None
        self.setLayout(column((self._canvas, 1), row(STRETCH, self._key, STRETCH), gap=4))
        theme.changed.connect(self._draw)

    def show_exhibit(self, exhibit: Overlay) -> None:
        self._exhibit = exhibit
        self._draw()

    def _draw(self) -> None:
        if self._exhibit is None:
            return
        query, hit = (
            1 - image.astype(np.float32) / 255 for image in (self._exhibit.query, self._exhibit.hit)
        )
        both, colours = np.minimum(query, hit), theme.colours
        layers = {
            "both": (both, colours.ink),
            "query only": (query - both, colours.accent),
            "hit only": (hit - both, colours.contrast),
        }
        paper = (1 - np.maximum(query, hit), colours.paper)
        mixed = sum(
            share[..., None] * np.array(QColor(colour).getRgb())[:3]
            for share, colour in (*layers.values(), paper)
        )
        self._canvas.show_image(np.round(mixed).astype(np.uint8))
        keys = (f"<span style='color:{colour}'>■</span> {name}" for name, (_, colour) in layers.items())
        self._key.setText(" &nbsp; ".join(keys))
