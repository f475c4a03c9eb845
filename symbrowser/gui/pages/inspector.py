"""Why the selected hit matches and, where there is ground truth, how accurate the search is."""

from symbrowser.core.exhibits import Exhibit
from symbrowser.gui.exhibits.tabs import ExhibitTabs
from symbrowser.gui.pages.state import PagesState
from symbrowser.gui.widgets.controls import Panel


class InspectorPanel(Panel):
    def __init__(self, state: PagesState) -> None:
        super().__init__()
        self._state = state
        self._worker = state.session.jobs.worker("explain hit")
        self.exhibits = ExhibitTabs()
        self.fill((self.exhibits, 1))
        state.selected.connect(self._follow)

    def _follow(self) -> None:
        state = self._state
        index, review, spot, judgement = state.sheets.index, state.review, state.spot, state.judgement
        if index is None or review is None or spot is None:
            self._worker.cancel()
            self.exhibits.show_nothing("Select a hit to see why it matches.")
            return

        def work(_: object) -> list[Exhibit]:
            return [*index.explain(review, spot), *([judgement.exhibit()] if judgement else [])]

        self._worker.start(work, self.exhibits.show_exhibits, failed=self._refuse, follow=True)

    def _refuse(self, error: Exception) -> None:
        self.exhibits.show_nothing(f"This hit cannot be explained. {error}")
