"""The collection as a map: thumbnails laid out by similarity and coloured by class."""

import math

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QShowEvent

from symbrowser.core.item import Item
from symbrowser.gui.pictures import fitted
from symbrowser.gui.search.controller import SearchController
from symbrowser.gui.theme import faded, series_colour, theme
from symbrowser.gui.widgets.canvas import Canvas, screen_pen
from symbrowser.gui.widgets.card_grid import WORD_ASPECT
from symbrowser.gui.widgets.controls import plain_tip
from symbrowser.search.cutouts import CutoutSearcher
from symbrowser.search.similarity_map import Layout, lay_out

_MARKED_HITS = 20
_SMALLEST_TILE_AREA = 24 * 24
"""In screen pixels. Zoomed further out, one thumbnail stands for a block of neighbours."""


class MapCanvas(Canvas):
    def __init__(self, controller: SearchController) -> None:
        super().__init__()
        self._controller, self._session = controller, controller.session
        self._index: CutoutSearcher | None = None
        self._layout: Layout | None = None
        self._aspect = 1.0
        self._class_numbers: dict[str, int] = {}
        self.tiles: dict[int, QRectF] = {}
        """What is drawn, by position in the index."""
        self._worker = self._session.jobs.worker("map", shown=True)
        self._worker.cancelled.connect(self._give_up)
        self._session.thumbnails.arrived.connect(self.update)
        controller.answered.connect(self._follow_answer)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_answer()

    def _hits(self) -> list[int]:
        answer = self._controller.answer
        if answer is None or answer.request.searcher is not self._index:
            return []
        return list(answer.review.candidates.positions[answer.review.order[:_MARKED_HITS]].tolist())

    def _follow_answer(self) -> None:
        index = None if self._session.holds_pages else self._session.ranker
        if index is not self._index:
            self._worker.cancel()
            self._index, self._layout, self.tiles = None, None, {}
            self.set_scene(QRectF())
            if index and self.isVisible():
                self._start(index)
        self.update()

    def _start(self, index: CutoutSearcher) -> None:
        self._index, self.empty_text = index, "Laying out the map…"
        self._aspect = aspect = WORD_ASPECT if index.kind == "words" else 1.0
        hits = self._hits()
        self._worker.start(lambda job: lay_out(index, hits, aspect, job), self._show)

    def _give_up(self) -> None:
        self._index, self.empty_text = None, "The map is laid out again at the next query."
        self.update()

    def _show(self, layout: Layout) -> None:
        self._layout = layout
        self._class_numbers = {name: number for number, name in enumerate(self._session.classes)}
        columns, rows = layout.cells.max(axis=0) + 2
        self.set_scene(QRectF(0, 0, columns * self._aspect, rows))
        if self._index and len(layout.positions) < len(self._index.items):
            self._session.tell(f"The map shows a sample of {len(layout.positions):,} of the items.")

    def paint_scene(self, painter: QPainter) -> None:
        assert self._index is not None and self._layout is not None
        block = math.ceil(math.sqrt(_SMALLEST_TILE_AREA / self._aspect) / self.scale)
        hits, gap = self._hits(), 1 / self.scale
        visible = self.to_screen.inverted()[0].mapRect(QRectF(self.rect()))
        tiles = (
            (
                position,
                QRectF(x * self._aspect, y, block * self._aspect, block).adjusted(gap, gap, -gap, -gap),
            )
            for position, (x, y) in self._layout.representatives(block, hits).items()
        )
        self.tiles = {position: tile for position, tile in tiles if visible.intersects(tile)}
        # In doublings, so that zooming does not decode every image at each step.
        side = 1 << round(block * self.scale * self.devicePixelRatioF()).bit_length()
        for position, tile in self.tiles.items():
            item = self._index.items[position]
            pixmap = self._session.thumbnails.pixmap(item, QSize(round(side * self._aspect), side))
            if pixmap is not None and not pixmap.isNull():
                room = tile.adjusted(gap, gap, -gap, -gap)
                painter.drawPixmap(fitted(pixmap.size().toSizeF(), room), pixmap, QRectF(pixmap.rect()))
            number = self._class_numbers.get(item.label or "")
            painter.fillRect(
                tile, faded(theme.colours.faint if number is None else series_colour(number), 0.26)
            )
        for position in reversed([hit for hit in hits if hit in self.tiles]):
            best = position == hits[0]
            painter.setPen(
                screen_pen(theme.colours.contrast if best else theme.colours.text, 3.5 if best else 2)
            )
            painter.drawRect(self.tiles[position])

    def hovered_at(self, point: QPointF) -> None:
        item = self._item_at(point)
        self.setToolTip(plain_tip(f"{item.name}\n{item.label or ''}".strip()) if item else "")
        self.setCursor(Qt.CursorShape.PointingHandCursor if item else Qt.CursorShape.ArrowCursor)

    def clicked_at(self, point: QPointF) -> None:
        if item := self._item_at(point):
            self._controller.ask_item(item)

    def _item_at(self, point: QPointF) -> Item | None:
        position = next((position for position, tile in self.tiles.items() if tile.contains(point)), None)
        return None if position is None or self._index is None else self._index.items[position]
