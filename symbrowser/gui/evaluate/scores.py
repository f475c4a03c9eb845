"""The open collection's scores, for the method in use and any others that the user adds."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QPushButton, QStackedWidget, QWidget

from symbrowser.core.report import Chart, Lines, Report
from symbrowser.evaluation.comparison import Comparison, compare, comparison_report, vector_names
from symbrowser.evaluation.retrieval import Evaluation
from symbrowser.gui.evaluate.details import Details, Judged
from symbrowser.gui.evaluate.report_charts import LinesView
from symbrowser.gui.evaluate.report_table import ReportTable
from symbrowser.gui.jobs import Job
from symbrowser.gui.session import Session
from symbrowser.gui.theme import icon
from symbrowser.gui.widgets.controls import (
    Panel,
    button,
    column,
    disable_because,
    holder,
    label,
    placeholder,
    row,
    splitter,
)
from symbrowser.gui.widgets.dialogs import choose_file, choose_folder
from symbrowser.methods.registry import methods_for

_PREVIEW_QUERIES = 60
_PREVIEW_BOXES = 4


class Scores(QStackedWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._worker = session.jobs.worker("evaluate", shown=True)
        self.request = Comparison()
        self.report: Report | None = None
        self._judged: list[Judged] = []
        self._focus, self._stale, self._previewing = 0, True, False

        self.table, self.curves, self.details = (
            ReportTable("Scores"),
            LinesView(),
            Details(session.thumbnails),
        )
        self._notes, self.message = label(role="muted", wrap=True), placeholder()
        self._again = button("Evaluate", self._start, "play", "primary")
        self._menus = QPushButton(icon("plus"), "Compare with"), QPushButton(icon("search"), "Queries")
        for opener, fill in zip(self._menus, (self._fill_methods, self._fill_queries), strict=True):
            menu = QMenu(opener)
            menu.aboutToShow.connect(partial(fill, menu))
            opener.setMenu(menu)
        self.controls: QWidget = holder(row(*self._menus))
        plot = Panel(label("Precision and recall", "heading"), (self.curves, 1))
        left = holder(column(Panel(self.table, self._notes), (plot, 1)))
        self.addWidget(Panel(None, self.message, row(None, self._again, None), None))
        self.addWidget(splitter("evaluate", (left, 1), (Panel(self.details), 1)))

        self.table.picked.connect(self._set_focus)
        self.details.asked.connect(session.query_asked)
        self._worker.cancelled.connect(self._on_cancelled)
        session.collection_changed.connect(lambda: self.change(Comparison()))
        session.searcher_changed.connect(self._on_index)
        session.pose_changed.connect(lambda: self.change(self.request))

    @property
    def evaluation(self) -> Evaluation:
        return self._judged[self._focus].evaluation

    @property
    def charts(self) -> list[Chart]:
        """Those on screen."""
        assert self.report
        return [self.report.charts[0], *filter(None, [self.details.chart])]

    def change(self, request: Comparison, *, same_queries: bool = False) -> None:
        """Evaluate anew once visible. With the `same_queries`, methods already judged are kept."""
        self._worker.cancel()
        self.request, self._stale = request, True
        if not same_queries:
            self.report, self._judged, self._focus = None, [], 0
        if self.isVisible():
            self._start()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._stale:
            self._start()

    def _on_index(self) -> None:
        names = {entry.name for entry in methods_for(self._session.kind)}
        also = tuple(name for name in self.request.also if name in names and self._session.ranker)
        if self._session.holds_pages:
            self.request = replace(self.request, vectors=(), queries=None)
        self.change(
            replace(self.request, also=also, typed=self.request.typed and self._session.kind == "words")
        )

    def _start(self) -> None:
        session, self._stale = self._session, False
        index, setup = session.searcher, session.setup
        for opener in self._menus:
            disable_because(opener, None if index else "This needs an indexed collection.")
        if index and index.cutouts is None:
            disable_because(self._menus[0], "Symbols on pages have one matcher.")
        if index is None or setup is None:
            self._say(
                "Scores appear here once a collection with labels, or pages with annotated boxes, is indexed."
            )
            return
        dictionary = "FILE" if setup.dictionary else None
        fonts = session.project.fonts if session.project and self.request.typed else ()
        request = replace(
            self.request, pose=session.pose, fonts=fonts, seed=setup.seed, dictionary=dictionary
        )
        known = {judged.evaluation.method: judged for judged in self._judged if not self._previewing}

        def work(job: Job) -> None:
            if not known and (index.holds_pages or len(index.items) > 5 * _PREVIEW_QUERIES):
                few = replace(
                    request,
                    also=(),
                    vectors=(),
                    max_queries=_PREVIEW_BOXES if index.holds_pages else _PREVIEW_QUERIES,
                )
                glimpse = next(compare(index, few, job))
                job.deliver(self._show, [Judged.of(glimpse)], comparison_report(index, few, [glimpse]), True)
            judged: list[Judged] = []
            kept = {name: one.evaluation for name, one in known.items()}
            for evaluation in compare(index, request, job, kept):
                same = kept.get(evaluation.method) is evaluation
                judged = [*judged, known[evaluation.method] if same else Judged.of(evaluation)]
                job.deliver(
                    self._show, judged, comparison_report(index, request, [one.evaluation for one in judged])
                )

        if not self.report:
            queries = "a sample of the annotated boxes" if index.holds_pages else "every labelled item"
            self._say(f"Searching with {queries}, by {index.method_name}…")
        self._worker.start(work, lambda _: None, failed=self._on_failure)

    def _say(self, text: str, *, offer: bool = False) -> None:
        self.message.setText(text)
        self._again.setVisible(offer)
        self.setCurrentIndex(0)

    def _on_cancelled(self) -> None:
        self._keep_finished()
        if not self.report:
            self._say("The evaluation was cancelled.", offer=True)

    def _on_failure(self, error: Exception) -> None:
        """What the user added last is the likely cause, so it is taken off again."""
        if self.request != Comparison():
            self._session.jobs.failed.emit(error)
            self._keep_finished()
            if not self.report:
                self.change(Comparison())
        else:
            self._say(str(error))

    def _keep_finished(self) -> None:
        if self.report:
            done = {judged.evaluation.method for judged in self._judged}
            also = tuple(name for name in self.request.also if name in done)
            vectors = tuple(path for name, path in vector_names(self.request.vectors).items() if name in done)
            self.request = replace(self.request, also=also, vectors=vectors)

    def _show(self, judged: list[Judged], report: Report, previewing: bool = False) -> None:
        self._judged, self.report, self._previewing = judged, report, previewing
        self._focus = min(self._focus, len(judged) - 1)
        self.table.show_table(report.tables[0], self._focus)
        self.table.setFixedHeight(self.table.height_for(min(len(judged), 10)))
        self._notes.setText(" ".join(report.notes))
        assert isinstance(report.charts[0], Lines)
        self.curves.show_chart(report.charts[0])
        self._set_focus(self._focus)
        self.setCurrentIndex(1)

    def _set_focus(self, number: int) -> None:
        if self.report:
            self._focus = number
            self.details.show_judged(
                self._judged, number, self.report.tables[1], wide=self._session.kind == "words"
            )

    def _fill_methods(self, menu: QMenu) -> None:
        menu.clear()
        for entry in methods_for(self._session.kind):
            in_use = self._session.ranker is not None and entry.name == self._session.ranker.method_name
            action = menu.addAction(entry.title, partial(self.toggle_method, entry.name))
            action.setCheckable(True)
            action.setChecked(in_use or entry.name in self.request.also)
            action.setEnabled(not in_use)
        everything = tuple(entry.name for entry in methods_for(self._session.kind))
        menu.addAction(
            "All of them", lambda: self.change(replace(self.request, also=everything), same_queries=True)
        )
        if self._session.holds_pages:
            return
        menu.addSeparator()
        for path in self.request.vectors:
            action = menu.addAction(path.name.replace("&", "&&"), partial(self.toggle_vectors, path))
            action.setCheckable(True)
            action.setChecked(True)
        menu.addAction("Your own vectors…", self._choose_vectors)

    def _fill_queries(self, menu: QMenu) -> None:
        menu.clear()
        request = self.request
        choices: list[tuple[str, bool, Callable[[], None]]] = [
            (
                "The annotated boxes" if self._session.holds_pages else "The collection's own items",
                not (request.typed or request.queries),
                partial(self.set_queries, None),
            ),
        ]
        if not self._session.holds_pages:
            choices.append(("Another collection…", request.queries is not None, self._choose_queries))
        if self._session.kind == "words":
            choices.append(("The labels, typed", request.typed, partial(self.set_queries, None, typed=True)))
        for title, checked, choose in choices:
            action = menu.addAction(title, choose)
            action.setCheckable(True)
            action.setChecked(checked)

    def toggle_method(self, name: str) -> None:
        also = self.request.also
        also = tuple(other for other in also if other != name) if name in also else (*also, name)
        self.change(replace(self.request, also=also), same_queries=True)

    def toggle_vectors(self, path: Path) -> None:
        paths = self.request.vectors
        paths = tuple(other for other in paths if other != path) if path in paths else (*paths, path)
        self.change(replace(self.request, vectors=paths), same_queries=True)

    def set_queries(self, path: Path | None, *, typed: bool = False) -> None:
        self.change(replace(self.request, queries=path, typed=typed, vectors=()))

    def _choose_vectors(self) -> None:
        if path := choose_file(self, "Vectors with item names", "Vectors (*.csv *.tsv *.npy)"):
            self.toggle_vectors(path)

    def _choose_queries(self) -> None:
        if path := choose_folder(self, "A folder of labelled queries"):
            self.set_queries(path)
