"""The Evaluate tab."""

from dataclasses import replace
from functools import cached_property

from PySide6.QtWidgets import QStackedWidget, QTabBar

from symbrowser.evaluation.exports import FIGURE_FORMATS, REPORT_FORMATS, TREC_FORMATS, export
from symbrowser.gui.evaluate.scores import Scores
from symbrowser.gui.evaluate.studies import Studies
from symbrowser.gui.session import Session
from symbrowser.gui.view import View
from symbrowser.gui.widgets.controls import GAP, button, column, row
from symbrowser.gui.widgets.dialogs import choose_target


class EvaluateView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._exporter = session.jobs.worker("evaluation export", shown=True)
        self.scores = Scores(session)
        self.tabs, self._pages = QTabBar(), QStackedWidget()
        self.tabs.addTab("Scores")
        self.tabs.addTab("Studies")
        self._pages.addWidget(self.scores)
        self.tabs.currentChanged.connect(self._switch)
        bar = row(self.tabs, None, self.scores.controls, button("Export…", self.export, "export"))
        self.setLayout(column(bar, (self._pages, 1), margin=GAP, gap=GAP - 2))

    @cached_property
    def studies(self) -> Studies:
        """Made when first wanted: making both pages at once would hold the window too long."""
        studies = Studies(self.session, lambda: self.scores.request.vectors)
        self._pages.addWidget(studies)
        return studies

    def export(self) -> None:
        """A figure holds the charts on screen, and TREC files the chosen method's rankings."""
        page = self.studies if self.tabs.currentIndex() else self.scores
        report = page.report
        if report is None:
            super().export()
            return
        charts, evaluation = page.charts, page.evaluation if isinstance(page, Scores) else None
        formats = REPORT_FORMATS | (TREC_FORMATS if evaluation else {})
        if path := choose_target(self, "Export the results", "results", formats):
            wanted = replace(report, charts=charts) if path.suffix.lower() in FIGURE_FORMATS else report
            self._exporter.start(
                lambda job: export(path, wanted, evaluation, job),
                lambda _: self.session.tell(f"Saved {path}."),
            )

    def _switch(self, number: int) -> None:
        self._pages.setCurrentWidget(self.studies if number else self.scores)
        self.scores.controls.setVisible(number == 0)
