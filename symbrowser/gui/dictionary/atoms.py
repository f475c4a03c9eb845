"""Every atom as a picture, with its usage and idf."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QComboBox

from symbrowser.core.arrays import Array
from symbrowser.core.exhibits import Atoms
from symbrowser.gui.exhibits.histogram import histogram_pixmap
from symbrowser.gui.pictures import thumbnail_of
from symbrowser.gui.session import Session
from symbrowser.gui.widgets.card import Card
from symbrowser.gui.widgets.card_grid import CardGrid
from symbrowser.gui.widgets.controls import ElidedLabel, Panel, counted, label, row
from symbrowser.search.cutouts import CutoutSearcher

NO_DICTIONARY = "Symbols on pages are matched edge by edge, with no dictionary."


class AtomsPanel(Panel):
    chosen = Signal(int, str)
    """An atom and its name; -1 for none."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.atoms: Atoms | None = None
        self._order: Array = np.empty(0, int)
        self.grid = CardGrid(session.thumbnails, lines=2, size=64)
        self.grid.setAccessibleName("Dictionary")
        self._count, self._caption = ElidedLabel(role="muted"), label(role="muted", wrap=True)
        self._sorting = QComboBox()
        self._sorting.addItems(["Most used first", "Least used first", "By number"])
        self._worker = session.jobs.worker("atoms")
        self.fill(
            row(label("Dictionary", "heading"), (self._count, 1), self._sorting),
            self._caption,
            (self.grid, 1),
        )
        self._sorting.currentIndexChanged.connect(lambda: self._show(self.atoms))
        self.grid.picked.connect(self._announce)

    def follow(self, index: CutoutSearcher | None) -> None:
        self._worker.cancel()
        waiting = "The dictionary's shapes appear here once the collection is indexed."
        self._show(None, NO_DICTIONARY if self._session.searcher and not self._session.ranker else waiting)
        if index:
            none = "This method compares images directly, so it has no dictionary."
            none = "The letters appear here once the reader has adapted." if index.is_provisional else none
            self._worker.start(lambda _: index.matcher.atoms(), lambda atoms: self._show(atoms, none))

    def _show(self, atoms: Atoms | None, otherwise: str = "") -> None:
        self.atoms = atoms
        self._caption.setText(atoms.caption if atoms else "")
        self._count.setText(counted(len(atoms.usage), atoms.noun) if atoms else "")
        self._sorting.setVisible(atoms is not None)
        if atoms is None:
            self.grid.show_nothing(otherwise)
            self.chosen.emit(-1, "")
            return
        keys = (-atoms.usage.astype(float), atoms.usage, np.arange(len(atoms.usage)))[
            self._sorting.currentIndex()
        ]
        self._order = np.argsort(keys, kind="stable")
        self.grid.show_cards(len(self._order), self._card)
        self.grid.select(0)
        self._announce(0)

    def _announce(self, number: int) -> None:
        if self.atoms:
            self.chosen.emit(int(self._order[number]), self.atoms.name_of(self._order[number]))

    def _card(self, number: int) -> Card:
        assert self.atoms is not None
        atoms, atom = self.atoms, int(self._order[number])
        users = counted(int(atoms.usage[atom]), "item")
        idf = "" if atoms.idf is None else f"idf {atoms.idf[atom]:.2f}"
        tip = f"{atoms.name_of(atom)}, used by {users}" + (
            f"\nRarity ({idf}): rare ones weigh more" if idf else ""
        )
        title = users if atoms.usage[atom] < 1000 else f"{atoms.usage[atom]:,}"  # for want of room
        subtitle = atoms.names[atom] if atoms.names else idf or f"no. {atom}"
        return Card(partial(_picture, atoms, atom), title=title, subtitle=subtitle, tip=tip)


def _picture(atoms: Atoms, atom: int, size: QSize) -> QPixmap:
    values = atoms.pictures[atom]
    if values.dtype == np.uint8:
        return thumbnail_of(values, size)
    return histogram_pixmap(values, round(1.5 * min(size.width(), size.height())), polar=atoms.polar)
