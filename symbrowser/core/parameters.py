"""Parameters, declared once as dataclass fields.

The declaration drives the window's form, `--set`, cache keys and a dictionary's header.
"""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, TypeVar

from symbrowser.core.errors import UsageError

Value = bool | int | float | str
V = TypeVar("V", bound=Value)
Owner = TypeVar("Owner")

_SWITCH_WORDS = {"true": True, "yes": True, "on": True, "1": True}
_SWITCH_WORDS |= {"false": False, "no": False, "off": False, "0": False}


class Stage(IntEnum):
    """The first step of a method that a parameter affects; later steps are redone with it."""

    DESCRIBE = 1
    TRAIN = 2
    ENCODE = 3
    INDEX = 4
    SEARCH = 5


@dataclass(frozen=True)
class Parameter:
    default: Value
    label: str
    help: str
    stage: Stage
    limits: tuple[float, float] | None
    choices: tuple[str, ...]

    @property
    def allowed(self) -> str:
        if isinstance(self.default, bool):
            return "true or false"
        if self.limits is None:
            return "one of " + ", ".join(self.choices)
        number = "a whole number" if isinstance(self.default, int) else "a number"
        return f"{number} from {self.limits[0]:.10g} to {self.limits[1]:.10g}"

    def parse(self, value: object) -> Value:
        """Convert a value or its text; raises ValueError if it is not allowed."""
        text = str(value).strip().lower()
        if isinstance(self.default, bool):
            if text in _SWITCH_WORDS:
                return _SWITCH_WORDS[text]
        elif self.limits is not None:
            number = int(text) if isinstance(self.default, int) else float(text)
            if self.limits[0] <= number <= self.limits[1]:
                return number
        elif text in self.choices:
            return text
        raise ValueError(text)


def parameter(
    default: V,
    label: str,
    help: str,
    stage: Stage,
    *,
    limits: tuple[float, float] | None = None,
    choices: tuple[str, ...] = (),
) -> V:
    """Declare a field. Numbers need `limits` (inclusive), and text needs lower-case `choices`."""
    declared = Parameter(default, label, help, stage, limits, choices)
    return dataclasses.field(default=default, metadata={"parameter": declared})


def parameters_of(owner: Any) -> dict[str, Parameter]:
    return {field.name: field.metadata["parameter"] for field in dataclasses.fields(owner)}


def settings_of(owner: Any, up_to: Stage = Stage.SEARCH) -> dict[str, Value]:
    """Return the values that the given stage's result depends on."""
    declared = parameters_of(owner)
    return {name: getattr(owner, name) for name in declared if declared[name].stage <= up_to}


def with_settings(owner: Owner, settings: Mapping[str, object]) -> Owner:
    """Return a copy with the settings checked and applied."""
    declared = parameters_of(owner)
    values = {}
    for name, value in settings.items():
        if name not in declared:
            remedy = f"choose from {', '.join(declared)}" if declared else "this method has none"
            raise UsageError(f"There is no parameter '{name}': {remedy}.")
        try:
            values[name] = declared[name].parse(value)
        except ValueError:
            raise UsageError(f"{name} cannot be '{value}': give {declared[name].allowed}.") from None
    return dataclasses.replace(owner, **values)  # type: ignore[type-var]
