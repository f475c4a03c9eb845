"""A form made from a method's parameter declarations."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QFormLayout, QSpinBox, QWidget

from symbrowser.core.parameters import Parameter, Value, parameters_of
from symbrowser.gui.widgets.controls import placeholder


class ParameterForm(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._readers: dict[str, Callable[[], Value]] = {}

    def show_parameters(self, owner: Any) -> None:
        while self._form.rowCount():
            self._form.removeRow(0)
        self._readers = {}
        for name, declared in parameters_of(owner).items():
            editor, self._readers[name] = _editor(declared, getattr(owner, name))
            editor.setObjectName(name)
            editor.setToolTip(f"<p>{declared.help}</p><p>--set {name}={declared.default}</p>")
            self._form.addRow(declared.label, editor)
        if not self._readers:
            self._form.addRow(placeholder("This method has no parameters."))

    def settings(self) -> dict[str, Value]:
        return {name: read() for name, read in self._readers.items()}


def _editor(declared: Parameter, value: Any) -> tuple[QWidget, Callable[[], Value]]:
    if isinstance(declared.default, bool):
        switch = QCheckBox()
        switch.setChecked(value)
        return switch, switch.isChecked
    if declared.limits is None:
        choice = QComboBox()
        choice.addItems(declared.choices)
        choice.setCurrentText(value)
        return choice, choice.currentText
    low, high = declared.limits
    if isinstance(declared.default, int):
        whole = QSpinBox()
        whole.setRange(int(low), int(high))
        whole.setValue(value)
        return whole, whole.value
    real = QDoubleSpinBox()
    real.setDecimals(3)
    real.setRange(low, high)
    real.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
    real.setValue(value)
    return real, real.value
