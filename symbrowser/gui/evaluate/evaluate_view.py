"""The Evaluate tab."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from PySide6.QtWidgets import QStackedWidget, QTabBar

from symbrowser.core.progress import Progress
from symbrowser.export.report_files import FIGURE_FORMATS, REPORT_FORMATS, TREC_FORMATS, export_report
from symbrowser.gui.evaluate.scores import Scores
from symbrowser.gui.evaluate.studies_panel import Studies
from symbrowser.gui.session import Session
from symbrowser.gui.view import View
from symbrowser.gui.widgets.controls import GAP, button, column, row


class EvaluateView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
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

        def write(path: Path, progress: Progress) -> None:
            wanted = replace(report, charts=charts) if path.suffix.lower() in FIGURE_FORMATS else report
            export_report(path, wanted, evaluation.rankings() if evaluation else (), progress)

        self.session.exporter.offer(self, "Export the results", "results", formats, write)

    def _switch(self, number: int) -> None:
        self._pages.setCurrentWidget(self.studies if number else self.scores)
        self.scores.controls.setVisible(number == 0)
