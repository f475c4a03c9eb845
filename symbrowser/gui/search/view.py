"""Puts the Search view's panels together."""

from symbrowser.core.arrays import Image
from symbrowser.gui.search.curve import CurvePanel
from symbrowser.gui.search.exporting import FORMATS, export_answer
from symbrowser.gui.search.gallery import GalleryPanel
from symbrowser.gui.search.inspector import InspectorPanel
from symbrowser.gui.search.query_panel import QueryPanel
from symbrowser.gui.search.results import ResultsPanel
from symbrowser.gui.search.state import SearchState
from symbrowser.gui.session import Session
from symbrowser.gui.view import View
from symbrowser.gui.widgets.card_grid import WORD_ASPECT
from symbrowser.gui.widgets.controls import GAP, column, holder, splitter
from symbrowser.gui.widgets.dialogs import choose_target
from symbrowser.retrieval.export import save_labels

_GALLERY_SHARE = 0.68
_INSPECT_MS = 25


class SearchView(View):
    takes_queries = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.state = SearchState(session, self.undo_stack)
        self.gallery = GalleryPanel(self.state)
        self.query = QueryPanel(self.state, self.image_wanted.emit)
        self.results = ResultsPanel(self.state, self.export)
        self.inspector = InspectorPanel(self.state)
        self.curve = CurvePanel(self.state)
        self._exporter = session.jobs.worker("export", shown=True)
        self._was_answered = False
        middle = holder(column(self.query, (self.results, 1)))
        side = splitter("search side", (self.inspector, 8), (self.curve, 3), vertical=True)
        self.setLayout(column(splitter("search", (self.gallery, 20), (middle, 48), (side, 32)), margin=GAP))

        self.results.selected.connect(session.jobs.deferred(_INSPECT_MS, self._inspect))
        for widget in (self.query, side):  # the map needs their room
            self.results.map_switch.toggled.connect(widget.setHidden)
        self.gallery.grid.clicked.connect(lambda: self.results.grid.setFocus())
        self.curve.pointed.connect(self.results.grid.mark)
        self.state.answered.connect(self._follow_answer)
        session.setup_changed.connect(self._follow_kind)
        self._follow_kind()
        self.state.start()

    def ask_with(self, image: Image, name: str) -> None:
        self.state.ask_image(image, name)

    def new_sketch(self) -> None:
        self.results.map_switch.setChecked(False)
        self.query.new_sketch()

    def step(self, direction: int) -> None:
        self.state.step(direction)

    def name_query(self) -> None:
        self.results.name_accepted()

    def export(self) -> None:
        answer, names = self.state.answer, self.state.names
        if answer is None:
            super().export()
        elif path := choose_target(self, "Export the ranking", "ranking", FORMATS):
            self._exporter.start(
                lambda job: export_answer(path, answer, names, job),
                lambda _: self.session.tell(f"Saved {path}"),
            )

    def export_names(self) -> None:
        index, names = self.session.index, self.state.names
        if index is None or all(index.survey.row_of(digest) is None for digest in names):
            self.session.tell("Nothing here has a name yet. Accept some hits, then name them with F2.")
        elif path := choose_target(self, "Export names as labels", "labels", {".csv": "Labels"}):
            self._exporter.start(
                lambda _: save_labels(path, index, names), lambda _: self.session.tell(f"Saved {path}")
            )

    def set_presenting(self, presenting: bool) -> None:
        self.gallery.setVisible(not presenting)
        self.curve.setVisible(not presenting)

    def set_thumbnail_size(self, pixels: int) -> None:
        self.results.grid.set_card_size(pixels)
        self.gallery.grid.set_card_size(round(_GALLERY_SHARE * pixels))

    def _inspect(self) -> None:
        self.inspector.inspect(self.results.grid.current)

    def _follow_kind(self) -> None:
        for grid in (self.gallery.grid, self.results.grid):
            grid.set_card_size(aspect=WORD_ASPECT if self.session.kind == "words" else 1.0)

    def _follow_answer(self) -> None:
        focus = self.window().focusWidget()
        first = self.state.answer and not self._was_answered and self.isVisible()
        if first and not (focus and self.isAncestorOf(focus)):
            self.results.grid.setFocus()  # so that Enter and X work with no click first
        self._was_answered = self.state.answer is not None
        self.timed.emit(self.state.answer.seconds if self.state.answer else 0.0)
