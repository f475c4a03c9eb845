"""The sliders that turn, scale, distort and degrade a query."""

from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QSlider, QWidget

from symbrowser.gui.search.controller import SearchController
from symbrowser.gui.widgets.controls import disable_because, label


@dataclass(frozen=True)
class _Dial:
    title: str
    low: int
    high: int
    per_unit: int
    """Slider steps to one unit of the degradation's field."""
    suffix: str


_DIALS = {
    "angle": _Dial("Rotate", -180, 180, 1, "°"),
    "scale": _Dial("Scale", 25, 200, 100, "%"),
    "distortion": _Dial("Distort", 0, 100, 100, "%"),
    "noise": _Dial("Noise", 0, 100, 100, "%"),
}


class DegradationSliders(QWidget):
    def __init__(self, controller: SearchController) -> None:
        super().__init__()
        self._controller = controller
        self.by_name = {name: QSlider(Qt.Orientation.Horizontal) for name in _DIALS}
        self._readings = {name: label(role="muted") for name in _DIALS}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        for line, (name, dial) in enumerate(_DIALS.items()):
            slider, reading = self.by_name[name], self._readings[name]
            slider.setRange(dial.low, dial.high)
            slider.setAccessibleName(dial.title)
            slider.valueChanged.connect(partial(self._slide, name))
            reading.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            reading.setMinimumWidth(44)
            for place, widget in enumerate((label(dial.title), slider, reading)):
                grid.addWidget(widget, line, place)
        controller.changed.connect(self._follow)

    def _slide(self, name: str, steps: int) -> None:
        self._controller.degrade(
            replace(self._controller.degradation, **{name: steps / _DIALS[name].per_unit})
        )

    def _follow(self) -> None:
        for name, dial in _DIALS.items():
            slider, steps = (
                self.by_name[name],
                round(getattr(self._controller.degradation, name) * dial.per_unit),
            )
            slider.blockSignals(True)
            slider.setValue(steps)
            slider.blockSignals(False)
            self._readings[name].setText(f"{steps}{dial.suffix}")
            disable_because(slider, None if self._controller.search else "Choose a query first.")
