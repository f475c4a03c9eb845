"""The collection as a map: thumbnails laid out by similarity and coloured by class."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QShowEvent

from symbrowser.collection.model import Item
from symbrowser.gui.pictures import fitted
from symbrowser.gui.search.state import SearchState
from symbrowser.gui.theme import faded, series_colour, theme
from symbrowser.gui.widgets.canvas import Canvas, screen_pen
from symbrowser.gui.widgets.controls import plain_tip
from symbrowser.retrieval.index import Index
from symbrowser.retrieval.layout import Layout, lay_out

MARKED_HITS = 20
_WORD_CELL = 2.2


class MapCanvas(Canvas):
    def __init__(self, state: SearchState) -> None:
        super().__init__()
        self._state, self._session = state, state.session
        self._index: Index | None = None
        self.cells: dict[int, QRectF] = {}
        self._class_numbers: dict[str, int] = {}
        self._worker = self._session.jobs.worker("map", shown=True)
        self._worker.cancelled.connect(self._give_up)
        self._session.thumbnails.arrived.connect(self.update)
        state.answered.connect(self._follow_answer)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_answer()

    def _follow_answer(self) -> None:
        index, answer = self._session.index, self._state.answer
        if index is not self._index:
            self._worker.cancel()
            self._index, self.cells = None, {}
            self.set_scene(QRectF())
            if index and self.isVisible():
                self._start(index, answer.positions[:MARKED_HITS] if answer and answer.index is index else [])
        self.update()

    def _start(self, index: Index, hits: list[int]) -> None:
        aspect = _WORD_CELL if index.kind == "words" else 1.0
        self._index, self.empty_text = index, "Laying out the map…"
        self._worker.start(
            lambda job: lay_out(index, hits, aspect, job), lambda layout: self._show(layout, aspect)
        )

    def _give_up(self) -> None:
        self._index, self.empty_text = None, "The map is laid out again at the next query."
        self.update()

    def _show(self, layout: Layout, aspect: float) -> None:
        placed = zip(layout.positions.tolist(), layout.cells.tolist(), strict=True)
        self.cells = {
            position: QRectF(x * aspect + 0.04, y + 0.04, aspect - 0.08, 0.92) for position, (x, y) in placed
        }
        self._class_numbers = {name: number for number, name in enumerate(self._session.classes)}
        columns, rows = layout.cells.max(axis=0) + 1
        self.set_scene(QRectF(0, 0, columns * aspect, rows))
        if self._index and len(self.cells) < len(self._index.items):
            self._session.tell(f"The map shows a sample of {len(self.cells):,} of the items.")

    def paint_scene(self, painter: QPainter) -> None:
        assert self._index is not None
        visible = self.to_screen.inverted()[0].mapRect(QRectF(self.rect()))
        # In doublings, so that zooming does not decode every image at each step.
        side = 1 << max(4, round(self.scale * self.devicePixelRatioF()).bit_length())
        for position, cell in self.cells.items():
            if not visible.intersects(cell):
                continue
            item = self._index.items[position]
            pixmap = self._session.thumbnails.pixmap(
                item, QSize(round(side * cell.width() / cell.height()), side)
            )
            if pixmap is not None and not pixmap.isNull():
                painter.drawPixmap(fitted(pixmap.size().toSizeF(), cell), pixmap, QRectF(pixmap.rect()))
            colour = (
                theme.colours.faint if item.label is None else series_colour(self._class_numbers[item.label])
            )
            painter.fillRect(cell, faded(colour, 0.3))
        self._mark_hits(painter)

    def _mark_hits(self, painter: QPainter) -> None:
        answer = self._state.answer
        if answer is None or answer.index is not self._index:
            return
        for position in reversed(answer.positions[:MARKED_HITS]):
            if cell := self.cells.get(position):
                own = position == answer.own
                painter.setPen(
                    screen_pen(theme.colours.contrast if own else theme.colours.text, 4 if own else 1.8)
                )
                painter.drawRect(cell)

    def hovered_at(self, point: QPointF) -> None:
        item = self._item_at(point)
        self.setToolTip(plain_tip(f"{item.name}\n{item.label or ''}".strip()) if item else "")
        self.setCursor(Qt.CursorShape.PointingHandCursor if item else Qt.CursorShape.ArrowCursor)

    def clicked_at(self, point: QPointF) -> None:
        if item := self._item_at(point):
            self._state.ask_item(item)

    def _item_at(self, point: QPointF) -> Item | None:
        position = next((position for position, cell in self.cells.items() if cell.contains(point)), None)
        return None if position is None or self._index is None else self._index.items[position]
