"""Puts the Dictionary view's panels together."""

from PySide6.QtGui import QShowEvent

from symbrowser.gui.dictionary.atoms import AtomsPanel
from symbrowser.gui.dictionary.places import PlacesPanel
from symbrowser.gui.dictionary.training_panel import TrainingPanel
from symbrowser.gui.session import Session
from symbrowser.gui.view import View
from symbrowser.gui.widgets.controls import GAP, column, splitter

_ATOM_SHARE = 0.75


class DictionaryView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.training, self.atoms, self.places = (
            TrainingPanel(session),
            AtomsPanel(session),
            PlacesPanel(session),
        )
        self._stale = True
        self.setLayout(
            column(
                splitter("dictionary", (self.training, 26), (self.atoms, 48), (self.places, 26)), margin=GAP
            )
        )
        self.atoms.chosen.connect(self.places.follow)
        session.collection_changed.connect(self._follow_index)
        session.searcher_changed.connect(self._follow_index)

    def export(self) -> None:
        self.training.save()

    def set_presenting(self, presenting: bool) -> None:
        self.training.setVisible(not presenting)

    def set_thumbnail_size(self, pixels: int) -> None:
        self.atoms.grid.set_card_size(round(_ATOM_SHARE * pixels))
        self.places.grid.set_card_size(pixels)

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._follow_index()

    def _follow_index(self) -> None:
        """A hidden view only empties itself, so as not to slow the one in use."""
        self._stale = not self.isVisible()
        self.training.follow()
        self.atoms.follow(None if self._stale else self.session.ranker)
