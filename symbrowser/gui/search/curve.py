"""The query's precision-recall curve, beside the collection's mean curve."""

from functools import cached_property

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtWidgets import QStackedWidget

from symbrowser.evaluation.metrics import Curve
from symbrowser.evaluation.retrieval import Evaluation, evaluate
from symbrowser.gui.search.controller import SearchController
from symbrowser.gui.theme import theme
from symbrowser.gui.widgets.controls import ElidedLabel, Panel, label, placeholder, row
from symbrowser.gui.widgets.plot import Plot

_QUERIES_FOR_THE_MEAN = 100
_REDRAW_MS = 120


class CurvePanel(Panel):
    pointed = Signal(int)
    """The number of the hit under the pointer, or -1."""

    def __init__(self, controller: SearchController) -> None:
        super().__init__()
        self._controller = controller
        self.mean: Evaluation | None = None
        self.figures = ElidedLabel(role="muted")
        self.figures.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._empty = placeholder()
        self._pages = QStackedWidget()
        self._pages.addWidget(self._empty)
        self._marker = pg.ScatterPlotItem(size=9, pen=None)
        self._averager = controller.session.jobs.worker("mean curve")
        self._averaged: object = None
        self.fill(row(label("Precision and recall", "heading"), (self.figures, 1)), (self._pages, 1))
        controller.answered.connect(controller.session.jobs.deferred(_REDRAW_MS, self._follow_answer))

    @cached_property
    def plot(self) -> Plot:
        """Made with the first curve: a plot is slow to make, and unlabelled collections need none."""
        plot = Plot("Recall", "Precision")
        plot.setRange(xRange=(0, 1), yRange=(-0.11, 1.11), padding=0.03)
        plot.getAxis("left").setTicks([[(0, "0"), (0.5, "0.5"), (1, "1")]])
        plot.setMinimumHeight(110)
        plot.setToolTip(
            "Of the hits so far, the share that is right (precision),\n"
            "against the share of all right answers found (recall)."
        )
        plot.scene().sigMouseMoved.connect(self._hover)
        self._pages.addWidget(plot)
        return plot

    @property
    def _curve(self) -> Curve | None:
        answer = self._controller.answer
        judgement = answer.judgement if answer and not answer.request.searcher.holds_pages else None
        return judgement.curve if judgement and len(judgement.curve.ranks) else None

    def leaveEvent(self, event: QEvent) -> None:
        self._marker.clear()
        self._show_figures()
        self.pointed.emit(-1)

    def _follow_answer(self) -> None:
        answer, index = self._controller.answer, self._controller.session.ranker
        if self._controller.session.holds_pages:
            answer = index = None
        if index is not self._averaged:  # started only now, so that it never delays the first results
            self._averager.cancel()
            self.mean = self._averaged = None
            if index and answer and self._curve:
                self._averaged = index
                self._averager.start(
                    lambda job: evaluate(index, max_queries=_QUERIES_FOR_THE_MEAN, progress=job),
                    self._keep_mean,
                )
        self._draw()

    def _keep_mean(self, mean: Evaluation) -> None:
        self.mean = mean
        self._draw()

    def _draw(self) -> None:
        answer, curve = self._controller.answer, self._curve
        self._pages.setCurrentWidget(self._empty if curve is None else self.plot)
        self._show_figures()
        if curve is None:
            lonely = answer is not None and answer.judgement is not None
            self._empty.setText(
                "No other item has this label."
                if lonely
                else "A query with a label gets a curve of its right answers here."
            )
            return

        def draw() -> None:
            colours = theme.colours
            if self.mean:
                self.plot.line(
                    self.mean.recall,
                    self.mean.precision,
                    colours.muted,
                    width=1.5,
                    style=Qt.PenStyle.DashLine,
                )
            self.plot.line(np.r_[0, curve.recall], np.r_[curve.precision[0], curve.precision], colours.accent)
            self._marker.clear()
            self.plot.addItem(self._marker)

        key = f" (dashed: mean of {self.mean.queries} queries, mAP {self.mean.map:.2f})" if self.mean else ""
        self.plot.draw(draw, "Recall" + key)

    def _show_figures(self) -> None:
        curve = self._curve
        self.figures.setText(f"AP {curve.average_precision:.3f} · AUC-PR {curve.auc_pr:.3f}" if curve else "")

    def _hover(self, at: QPointF) -> None:
        answer, curve = self._controller.answer, self._curve
        if answer is None or answer.judgement is None or curve is None:
            return
        point = self.plot.getViewBox().mapSceneToView(at)
        nearest = int(np.argmin(np.hypot(4 * (curve.recall - point.x()), curve.precision - point.y())))
        number = answer.judgement.number_at(int(curve.ranks[nearest]))
        self._marker.setData(
            [curve.recall[nearest]], [curve.precision[nearest]], brush=theme.colours.contrast
        )
        self.figures.setText(f"Rank {number + 1:,}: {curve.precision[nearest]:.0%} right")
        self.pointed.emit(number)
