"""Rows that each show a query and its first hits."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPixmap

from symbrowser.core.item import Item
from symbrowser.core.report import Strip
from symbrowser.gui.pictures import word_thumbnail
from symbrowser.gui.thumbnails import Thumbnails
from symbrowser.gui.widgets.card import INSET, Card
from symbrowser.gui.widgets.card_grid import CardGrid

_NARROWEST = 96
_MOST_WORDS = 6


def picture_of(query: Item | str) -> Item | Callable[[QSize], QPixmap]:
    return partial(word_thumbnail, query) if isinstance(query, str) else query


class Strips(CardGrid):
    """Each row shows as many hits as fit."""

    asked = Signal(object)
    """The item or typed word that was clicked, or chosen with Enter."""

    def __init__(self, thumbnails: Thumbnails) -> None:
        self._strips: Sequence[Strip] = ()
        self._across, self._wide = 1, False
        super().__init__(thumbnails)
        self.opened.connect(lambda number: self.asked.emit(self._subject(number)))

    def show_strips(self, strips: Sequence[Strip], *, wide: bool = False) -> None:
        self._strips, self._wide = strips, wide
        self.select(-1)
        self.set_card_size()

    def set_card_size(self, pixels: int | None = None, aspect: float | None = None) -> None:
        room = max(self.viewport().width() - 1, 1)
        most = 1 + min((len(strip.hits) for strip in self._strips), default=0)
        most = min(most, _MOST_WORDS) if self._wide else most
        self._across = max(min(room // (_NARROWEST + 30 * self._wide), most), 1)
        width, captions = room // self._across, self.fontMetrics().height() + 2 * INSET
        fitting = self.viewport().height() // max(len(self._strips), 1) - captions
        picture = max(min(fitting, width // (2 if self._wide else 1) - INSET, 120), 36)
        self.setGridSize(QSize(width, picture + captions))
        self.show_cards(self._across * len(self._strips), self._card)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        number = self.number_at(event.position().toPoint())
        if event.button() == Qt.MouseButton.LeftButton and number == self.current >= 0:
            self.opened.emit(number)

    def _subject(self, number: int) -> Item | str:
        strip, place = self._strips[number // self._across], number % self._across
        return strip.hits[place - 1][0] if place else strip.query

    def _card(self, number: int) -> Card:
        strip, place = self._strips[number // self._across], number % self._across
        subject = self._subject(number)
        name, label = (subject, subject) if isinstance(subject, str) else (subject.name, subject.label or "")
        tip = f"{name}\nClick to search with it"
        if not place:
            return Card(picture_of(subject), strip.caption, tip=f"{strip.caption}\n{tip}")
        return Card(picture_of(subject), label, right=strip.hits[place - 1][1], tip=tip)
