"""A closer look at one method's scores: its best and worst queries, its classes and its confusions."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget

from symbrowser.core.report import Chart, Heat, Rankings, Table
from symbrowser.evaluation.comparison import confusion_chart, extremes_chart, strip_of
from symbrowser.evaluation.retrieval import Evaluation
from symbrowser.gui.evaluate.report_charts import HeatView
from symbrowser.gui.evaluate.report_table import ReportTable
from symbrowser.gui.evaluate.strips import Strips, picture_of
from symbrowser.gui.thumbnails import Thumbnails
from symbrowser.gui.widgets.card import Card
from symbrowser.gui.widgets.card_grid import WORD_ASPECT, CardGrid
from symbrowser.gui.widgets.controls import ElidedLabel, Part, column, holder


@dataclass(frozen=True)
class Judged:
    """An evaluation with what the window shows of it, worked out off the GUI thread."""

    evaluation: Evaluation
    confusion: Heat
    extremes: Rankings
    worst_first: Sequence[int]
    """Numbers of outcomes, which are the same queries for every method."""

    @classmethod
    def of(cls, evaluation: Evaluation) -> "Judged":
        order = evaluation.best_first()[::-1]
        return cls(evaluation, confusion_chart(evaluation), extremes_chart(evaluation), order)


class Details(QTabWidget):
    asked = Signal(object)

    def __init__(self, thumbnails: Thumbnails) -> None:
        super().__init__()
        self._judged: Sequence[Judged] = ()
        self._focus, self._query, self._wide = 0, -1, False
        self.extremes, self.by_method = Strips(thumbnails), Strips(thumbnails)
        self.queries = CardGrid(thumbnails, size=52)
        self.classes, self.confusion = ReportTable("mAP by class"), HeatView()
        self._captions = [ElidedLabel(role="muted") for _ in range(4)]
        chosen = ElidedLabel("The chosen query's first hits, one row for each method.", "muted")
        pages: dict[str, list[Part]] = {
            "Best and worst": [(self.extremes, 1)],
            "Any query": [(self.queries, 2), chosen, (self.by_method, 3)],
            "Classes": [(self.classes, 1)],
            "Confusion": [(self.confusion, 1)],
        }
        for caption, (title, parts) in zip(self._captions, pages.items(), strict=True):
            page = holder(column(caption, *parts, gap=4))
            page.setContentsMargins(0, 6, 0, 0)
            self.addTab(page, title)
        self.extremes.asked.connect(self.asked)
        self.by_method.asked.connect(self.asked)
        self.queries.picked.connect(self._pick)

    @property
    def chart(self) -> Chart | None:
        """What is on screen, if it is a picture."""
        judged = self._judged[self._focus]
        return (judged.extremes, self._rows(), None, judged.confusion)[self.currentIndex()]

    def show_judged(self, judged: Sequence[Judged], focus: int, classes: Table, *, wide: bool) -> None:
        shown = judged[focus]
        if not self._judged or self._judged[0] is not judged[0]:
            self._query = shown.worst_first[0]
        self._judged, self._focus, self._wide = judged, focus, wide
        method = shown.evaluation.method
        captions = (
            f"The best and worst queries for {method}, at the left. Click any picture to search with it.",
            f"Every query with its average precision, the hardest for {method} first.",
            "Mean average precision by the query's class. Click a heading to sort.",
            f"{shown.confusion.title}. Shares of each class's queries; the diagonal is right.",
        )
        for caption, text in zip(self._captions, captions, strict=True):
            caption.setText(text)
        self.extremes.show_strips(shown.extremes.strips, wide=wide)
        self.queries.set_card_size(aspect=WORD_ASPECT if wide else 1)
        self.queries.show_cards(len(shown.worst_first), self._card)
        self.queries.select(shown.worst_first.index(self._query))
        self.by_method.show_strips(self._rows().strips, wide=wide)
        self.classes.show_table(classes)
        self.confusion.show_chart(shown.confusion)

    def _card(self, number: int) -> Card:
        shown = self._judged[self._focus]
        outcome = shown.evaluation.outcomes[shown.worst_first[number]]
        probe = outcome.probe
        return Card(
            picture_of(probe.item or probe.name), f"{outcome.curve.average_precision:.2f}", tip=probe.name
        )

    def _pick(self, number: int) -> None:
        self._query = self._judged[self._focus].worst_first[number]
        self.by_method.show_strips(self._rows().strips, wide=self._wide)

    def _rows(self) -> Rankings:
        evaluations = [judged.evaluation for judged in self._judged]
        strips = [strip_of(one.method, one.outcomes[self._query]) for one in evaluations]
        return Rankings(title=f"Query {evaluations[0].outcomes[self._query].probe.name}", strips=strips)
