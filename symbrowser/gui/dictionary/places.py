"""The places in the collection that use an atom."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QPixmap

from symbrowser.core.arrays import Image
from symbrowser.core.item import Item
from symbrowser.core.parallel import one_native_thread
from symbrowser.gui.pictures import resized_within, thumbnail_of
from symbrowser.gui.session import Session
from symbrowser.gui.theme import faded, theme
from symbrowser.gui.widgets.canvas import screen_pen
from symbrowser.gui.widgets.card import Card
from symbrowser.gui.widgets.card_grid import WORD_ASPECT, CardGrid
from symbrowser.gui.widgets.controls import ElidedLabel, Panel
from symbrowser.search.cutouts import CutoutSearcher

_PLACES = 24
_PIXELS = 320


@dataclass(frozen=True)
class _Use:
    item: Item
    image: Image
    area: QRectF
    """As shares of the image's width and height."""

    def draw(self, size: QSize) -> QPixmap:
        pixmap = thumbnail_of(self.image, size)
        with QPainter(pixmap) as painter:
            painter.scale(pixmap.width(), pixmap.height())
            painter.setPen(screen_pen(theme.colours.contrast, 1.5))
            painter.setBrush(faded(theme.colours.contrast, 0.18))
            painter.drawRect(self.area)
        return pixmap


class PlacesPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.places: list[_Use] = []
        self.grid = CardGrid(session.thumbnails, size=76)
        self.grid.setAccessibleName("Places")
        self._title = ElidedLabel(role="heading")
        self._worker = session.jobs.worker("places")
        self.fill(self._title, (self.grid, 1))
        self.grid.opened.connect(lambda number: session.query_asked.emit(self.places[number].item))

    def follow(self, atom: int, name: str) -> None:
        index = self._session.ranker
        self._worker.cancel()
        self._title.setText(f"Where {name} is used" if name else "Where it is used")
        self.grid.show_nothing(
            "Looking…" if atom >= 0 else "Choose a shape to see where the collection uses it."
        )
        if index and atom >= 0:
            self.grid.set_card_size(aspect=WORD_ASPECT if index.kind == "words" else 1.0)
            self._worker.start(lambda _: _find_uses(index, atom), self._show)

    def _show(self, uses: list[_Use]) -> None:
        def card(number: int) -> Card:
            item = uses[number].item
            return Card(
                uses[number].draw, item.label or item.name, tip=f"{item.name}\nDouble-click to search with it"
            )

        self.places = uses
        self.grid.show_cards(len(uses), card, "No item uses it.")


def _find_uses(index: CutoutSearcher, atom: int) -> list[_Use]:
    uses = []
    with one_native_thread():
        for place in index.uses_of(atom, _PLACES):
            item = index.items[place.item]
            image = item.load()
            shares = np.divide(place.box, image.shape[::-1] * 2)
            uses.append(_Use(item, resized_within(image, _PIXELS, _PIXELS), QRectF(*shares)))
    return uses
