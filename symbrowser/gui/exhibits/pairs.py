"""Exhibits that link the query to a hit."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QTransform
from PySide6.QtWidgets import QListWidget

from symbrowser.core.arrays import Array, Image
from symbrowser.core.exhibits import Alignment, Correspondences
from symbrowser.gui.exhibits.base import ExhibitView
from symbrowser.gui.pictures import ramp
from symbrowser.gui.theme import faded, series_colour, theme
from symbrowser.gui.widgets.canvas import Canvas, Sprite, paint_dots, paint_lines
from symbrowser.gui.widgets.controls import column, label

_GAP = 0.14
_PARTS_AT_ONCE = 6
_LINKS_A_PART = 5


class PairCanvas(Canvas):
    """Two images at one size, side by side or, if they are wide, one above the other."""

    def __init__(self) -> None:
        super().__init__()
        self._placed: list[tuple[Sprite, float, Array]] = []
        self._links: Sequence[tuple[Array, QColor]] = ()

    def show_pair(self, query: Image, hit: Image, *, stacked: bool) -> None:
        self._placed = []
        along, scene = 0.0, QRectF()
        for image in (query, hit):
            size = np.array(image.shape[::-1])
            scale = 1 / (size[0] if stacked else size.max())
            width, height = size * scale
            corner = np.array([0, along] if stacked else [along + (1 - width) / 2, -height / 2])
            self._placed.append((Sprite(image), scale, corner + scale / 2))
            scene = scene.united(QRectF(corner[0], corner[1], width, height))
            along += (height if stacked else 1) + _GAP
        self.set_scene(scene)

    def show_links(self, links: Sequence[tuple[Array, QColor]]) -> None:
        """Draw groups of (links, 4): x, y in the query, then in the hit."""
        self._links = links
        self.update()

    def paint_scene(self, painter: QPainter) -> None:
        for sprite, scale, origin in self._placed:
            painter.save()
            painter.setTransform(QTransform(scale, 0, 0, scale, *origin), True)
            sprite.paint(painter, opacity=0.75)
            painter.restore()
        (_, query_scale, query_origin), (_, hit_scale, hit_origin) = self._placed
        for links, colour in self._links:
            ends = np.hstack(
                [links[:, :2] * query_scale + query_origin, links[:, 2:] * hit_scale + hit_origin]
            )
            paint_lines(painter, ends, faded(colour, 0.6), 1.2)
            paint_dots(painter, ends.reshape(-1, 2), colour, 5)


class CorrespondencesView(ExhibitView[Correspondences]):
    def __init__(self) -> None:
        super().__init__()
        self._canvas = PairCanvas()
        self._total = label(wrap=True)
        self.parts = QListWidget()
        self.parts.setUniformItemSizes(True)
        self.parts.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.parts.currentRowChanged.connect(self._choose)
        self._exhibit: Correspondences | None = None
        self.setLayout(column((self._canvas, 3), self._total, (self.parts, 2), gap=4))

    def show_exhibit(self, exhibit: Correspondences) -> None:
        self._exhibit = exhibit
        self._canvas.show_pair(
            exhibit.query, exhibit.hit, stacked=exhibit.query.shape[1] > 1.8 * len(exhibit.query)
        )
        total = sum(part.share for part in exhibit.parts)
        self._total.setText(f"The shares of {len(exhibit.parts):,} parts add up to {total:.3f}")
        self.parts.clear()
        leading = exhibit.parts[:_PARTS_AT_ONCE]
        self.parts.addItem(
            f"{sum(part.share for part in leading):+.4f}   The {len(leading)} largest together"
        )
        self.parts.addItems([f"{part.share:+.4f}   {part.name}" for part in exhibit.parts])
        self.parts.setCurrentRow(0)

    def _choose(self, row: int) -> None:
        if self._exhibit is None or row < 0:
            return
        parts = self._exhibit.parts
        groups = (
            [parts[row - 1].links] if row else [part.links[:_LINKS_A_PART] for part in parts[:_PARTS_AT_ONCE]]
        )
        self._canvas.show_links([(links, series_colour(number)) for number, links in enumerate(groups)])


class AlignmentView(ExhibitView[Alignment]):
    def __init__(self) -> None:
        super().__init__()
        self._canvas = PairCanvas()
        key = label("Blue links match well, orange ones badly.", "muted")
        key.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column((self._canvas, 1), key, gap=4))

    def show_exhibit(self, exhibit: Alignment) -> None:
        self._canvas.show_pair(exhibit.query, exhibit.hit, stacked=True)
        shades = ramp(theme.colours.accent, theme.colours.contrast)
        spread = max(np.ptp(exhibit.costs), exhibit.bad_cost, 1e-9)
        levels = (255 * (exhibit.costs - exhibit.costs.min()) / spread).astype(int)
        below, above = 0.85 * len(exhibit.query), 0.15 * len(exhibit.hit)
        self._canvas.show_links(
            [
                (np.array([[in_query, below, in_hit, above]]), QColor(*shades[level].tolist()))
                for (in_query, in_hit), level in zip(exhibit.links, levels, strict=True)
            ]
        )
