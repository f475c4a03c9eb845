"""Runs the papers' studies on the open collection, and shows their tables as they fill in."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QSpinBox,
    QStackedWidget,
    QTabBar,
    QWidget,
)

from symbrowser.core.report import Chart, Heat, Lines, Report
from symbrowser.evaluation.bench import Protocol
from symbrowser.evaluation.studies import STUDIES, run_study
from symbrowser.gui.evaluate.report_charts import HeatView, LinesView
from symbrowser.gui.evaluate.report_table import ReportTable
from symbrowser.gui.jobs import Job
from symbrowser.gui.session import Session
from symbrowser.gui.widgets.controls import (
    Panel,
    button,
    column,
    disable_because,
    label,
    placeholder,
    row,
    tipped,
)
from symbrowser.methods.registry import methods_for

_ITEM_NAME = Qt.ItemDataRole.UserRole


class Studies(QWidget):
    """Each study's last report stays until another collection is opened."""

    def __init__(self, session: Session, vectors: Callable[[], tuple[Path, ...]]) -> None:
        super().__init__()
        self._session, self._vectors = session, vectors
        self._worker = session.jobs.worker("study", shown=True)
        self._reports: dict[str, Report] = {}
        self._kind, self._running = session.kind, ""

        self.choices, self.methods = QListWidget(), QListWidget()
        self.choices.addItems([study.title for study in STUDIES.values()])
        self.choices.setSizeAdjustPolicy(QListWidget.SizeAdjustPolicy.AdjustToContents)
        self.methods.setStyleSheet("QListWidget::item { padding: 1px 2px; }")
        self._summary = label(role="muted", wrap=True)
        self.repeats = tipped(QSpinBox(), "How many random 85/15 splits; the paper uses ten")
        self.repeats.setRange(1, 100)
        self.repeats.setValue(Protocol.repeats)
        self._full = tipped(QCheckBox("All 66 settings"), "The paper's whole sweep, which takes much longer")
        self.run_button = button("Run", self._run, "play", "primary")
        self._stop = button("Cancel", self._worker.cancel)
        side = Panel(
            label("Study", "heading"),
            self.choices,
            self._summary,
            label("Methods", "heading"),
            (self.methods, 1),
            self._full,
            row(label("Repeats"), self.repeats, None, self.run_button, self._stop),
        )
        side.setFixedWidth(self.fontMetrics().averageCharWidth() * 42)

        self._tabs, self.table = QTabBar(), ReportTable("Results")
        self._tabs.setExpanding(False)
        self._lines, self._heat, self._pictures = LinesView(), HeatView(), QStackedWidget()
        self._pictures.addWidget(self._lines)
        self._pictures.addWidget(self._heat)
        self._notes, self._empty = label(role="muted", wrap=True), placeholder()
        self._command = tipped(QLineEdit(readOnly=True), "The command that gives the same results")
        self._results = QStackedWidget()
        self._results.addWidget(Panel(self._empty))
        self._results.addWidget(
            Panel(self._tabs, self.table, (self._pictures, 1), self._notes, self._command)
        )
        self.setLayout(row(side, column(self._results)))

        self.choices.currentRowChanged.connect(self._on_choice)
        self.methods.itemChanged.connect(self._update_buttons)
        self._tabs.currentChanged.connect(self._show_page)
        self._worker.busy_changed.connect(self._update_buttons)
        session.collection_changed.connect(self._reset)
        session.setup_changed.connect(self._on_setup)
        self.choices.setCurrentRow(0)

    @property
    def name(self) -> str:
        return list(STUDIES)[self.choices.currentRow()]

    @property
    def report(self) -> Report | None:
        return self._reports.get(self.name)

    @property
    def charts(self) -> list[Chart]:
        """The one on screen."""
        assert self.report
        return [self.report.charts[min(self._tabs.currentIndex(), len(self.report.charts) - 1)]]

    def _reset(self) -> None:
        self._worker.cancel()
        self._reports.clear()
        self._on_choice()

    def _on_setup(self) -> None:
        if self._session.kind != self._kind:
            self._on_choice()

    def _on_choice(self) -> None:
        study, self._kind = STUDIES[self.name], self._session.kind
        usual = study.methods.get(self._kind, ())
        self._summary.setText(study.summary)
        self._full.setVisible(self.name == "parameters")
        self.methods.clear()
        for entry in methods_for(self._kind):
            if entry.name in usual or not study.varies:
                item = QListWidgetItem(entry.title)
                item.setData(_ITEM_NAME, entry.name)
                item.setCheckState(Qt.CheckState.Checked if entry.name in usual else Qt.CheckState.Unchecked)
                self.methods.addItem(item)
        disable_because(self.methods, "This study is about these methods." if study.varies else None)
        self._update_buttons()
        self._show_report()

    def _ticked(self) -> tuple[str, ...]:
        items = map(self.methods.item, range(self.methods.count()))
        return tuple(item.data(_ITEM_NAME) for item in items if item.checkState() == Qt.CheckState.Checked)

    def _reason(self) -> str | None:
        if self._session.holds_pages or not self._session.classes:
            return "Studies need cut-outs with labels: a folder for each class, say, or Annotated boxes."
        if self._kind not in STUDIES[self.name].methods:
            return f"This study is not for {self._kind}."
        return None if self._ticked() else "Tick at least one method."

    def _update_buttons(self) -> None:
        busy = self._worker.busy
        self.run_button.setVisible(not busy)
        self._stop.setVisible(busy)
        disable_because(self.run_button, self._reason())
        waiting = "Describing the images…" if busy and self._running == self.name else ""
        self._empty.setText(self._reason() or waiting or "Press Run, and the tables fill in as results come.")

    def _run(self) -> None:
        name, collection = self.name, self._session.collection
        protocol = Protocol(
            self._kind,
            () if STUDIES[name].varies else self._ticked(),
            vectors=self._vectors() if name == "compare" else (),
            repeats=self.repeats.value(),
            full=name == "parameters" and self._full.isChecked(),
            seed=self._session.setup.seed if self._session.setup else 0,
        )

        def work(job: Job) -> None:
            assert collection is not None
            for report in run_study(name, collection, protocol, job):
                job.deliver(self._receive, name, report)

        self._running = name
        self._reports.pop(name, None)
        self._worker.start(work, lambda _: None)
        self._show_report()

    def _receive(self, name: str, report: Report) -> None:
        self._reports[name] = report
        if name == self.name:
            self._show_report()

    def _show_report(self) -> None:
        report = self.report
        self._results.setCurrentIndex(report is not None)
        if report is None:
            return
        titles = [table.title for table in report.tables]
        if titles != [self._tabs.tabText(number) for number in range(self._tabs.count())]:
            self._tabs.blockSignals(True)
            while self._tabs.count():
                self._tabs.removeTab(0)
            for title in titles:
                self._tabs.addTab(title)
            self._tabs.blockSignals(False)
        self._notes.setText(" ".join(report.notes))
        if self._command.text() != report.record.command:
            self._command.setText(report.record.command)
            self._command.home(False)
        self._show_page()

    def _show_page(self) -> None:
        if report := self.report:
            table, (chart,) = report.tables[self._tabs.currentIndex()], self.charts
            self.table.show_table(table)
            self.table.setFixedHeight(self.table.height_for(min(len(table.rows), 10)))
            if isinstance(chart, Lines):
                self._lines.show_chart(chart)
            elif isinstance(chart, Heat):
                self._heat.show_chart(chart)
            self._pictures.setCurrentWidget(self._lines if isinstance(chart, Lines) else self._heat)
