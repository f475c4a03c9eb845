"""The slider for the score from which hits count."""

import math

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QWidget

from symbrowser.core.arrays import Array
from symbrowser.gui.search.controller import SearchController
from symbrowser.gui.widgets.controls import disable_because, label, row, tipped, tool

_STEPS = 1000
_ABOVE_THE_BEST = 1e-3
"""So that the slider's end counts nothing."""


class ThresholdSlider(QWidget):
    """It points as the scores do: further right, fewer hits count."""

    def __init__(self, controller: SearchController) -> None:
        super().__init__()
        self._controller = controller
        self._range = (0.0, 1.0)
        self.slider = tipped(QSlider(Qt.Orientation.Horizontal), "Hits from this score up are counted")
        self.slider.setRange(0, _STEPS)
        self.slider.setSingleStep(10)
        self.slider.setPageStep(100)
        self._reading = label(role="muted")
        self.automatic = tool(
            "reset",
            "Go back to the automatic threshold",
            lambda: controller.edit("moving the threshold", threshold=None),
        )
        self.setLayout(row(label("Threshold", "muted"), (self.slider, 1), self._reading, self.automatic))
        self.slider.valueChanged.connect(self._move)
        self.slider.sliderReleased.connect(self._move)

    def show_scores(self, scores: Array) -> None:
        """Span the scores of the hits that are listed."""
        review = self._controller.answer.review if self._controller.answer else None
        if len(scores) and not self.slider.isSliderDown():
            self._range = (float(scores.min()), float(scores.max()) + _ABOVE_THE_BEST)
        disable_because(self.slider, None if len(scores) else "There are no hits yet.")
        moved = review is not None and not review.is_automatic
        disable_because(self.automatic, None if moved else "The threshold is the automatic one.")
        threshold, (low, high) = review.threshold if review else math.inf, self._range
        self._reading.setText(f"{threshold:.3f}" if math.isfinite(threshold) else "–")
        self.slider.blockSignals(True)
        self.slider.setValue(round(_STEPS * min(max((threshold - low) / (high - low), 0), 1)))
        self.slider.blockSignals(False)

    def _move(self) -> None:
        low, high = self._range
        threshold = low + (high - low) * self.slider.value() / _STEPS
        if self.slider.isSliderDown():
            self._controller.finder.preview_threshold(threshold)
        else:
            self._controller.edit("moving the threshold", threshold=threshold)
