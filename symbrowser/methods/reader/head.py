"""The reader's head: convolutions along the line, written as matrix products so that NumPy can train them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from symbrowser.core.arrays import Array, Arrays
from symbrowser.core.resources import resource

DILATIONS = (1, 2, 4, 1, 2)
"""How far each layer looks to either side, in frames."""
_GAP = max(DILATIONS)
_LAST = len(DILATIONS)
NAMES = tuple(f"{kind} {layer}" for layer in range(_LAST + 1) for kind in ("weights", "biases"))


@cache
def shipped_head() -> Arrays:
    with np.load(resource("models", "reader-head.npz")) as file:
        return {name: file[name] for name in file}


@dataclass(frozen=True)
class Pass:
    """Several strips' way through the head, laid end to end with gaps."""

    spans: list[slice]
    hidden: Array
    """(frames, features), before the last layer."""
    outputs: Array
    inputs: list[Array]
    active: list[Array]


class Head:
    def __init__(self, arrays: Arrays) -> None:
        self.weights = {name: np.array(arrays[name], np.float32) for name in NAMES}

    def forward(self, strips: Sequence[Array]) -> Pass:
        """Take the eye's (frames, features) for each strip. No strip affects another."""
        starts = np.cumsum([0, *(len(strip) + _GAP for strip in strips)]).tolist()
        spans = [slice(start, start + len(strip)) for start, strip in zip(starts, strips, strict=False)]
        hidden = np.zeros((starts[-1] - _GAP, strips[0].shape[1]), np.float32)
        within = np.zeros((len(hidden), 1), bool)
        for span, strip in zip(spans, strips, strict=True):
            hidden[span], within[span] = strip, True
        inputs, active = [], []
        for layer, reach in enumerate(DILATIONS):
            inputs.append(_with_neighbours(hidden, reach))
            added = inputs[-1] @ self.weights[f"weights {layer}"]
            added += self.weights[f"biases {layer}"]
            active.append((added > 0) & within)
            added *= active[-1]
            hidden += added
        outputs = hidden @ self.weights[f"weights {_LAST}"] + self.weights[f"biases {_LAST}"]
        return Pass(spans, hidden, outputs, inputs, active)

    def gradients(self, done: Pass, errors: Array) -> dict[str, Array]:
        """Return the weights' gradients, given those of the outputs."""
        found = {f"weights {_LAST}": done.hidden.T @ errors, f"biases {_LAST}": errors.sum(axis=0)}
        upstream = errors @ self.weights[f"weights {_LAST}"].T
        for layer in reversed(range(_LAST)):
            own, reach = upstream * done.active[layer], DILATIONS[layer]
            found[f"weights {layer}"], found[f"biases {layer}"] = done.inputs[layer].T @ own, own.sum(axis=0)
            if layer:
                before, here, after = np.hsplit(own @ self.weights[f"weights {layer}"].T, 3)
                upstream += here
                upstream[:-reach] += before[reach:]
                upstream[reach:] += after[:-reach]
        return found


def _with_neighbours(frames: Array, reach: int) -> Array:
    count, width = frames.shape
    wide = np.zeros((count, 3, width), np.float32)
    wide[reach:, 0], wide[:, 1], wide[:-reach, 2] = frames[:-reach], frames, frames[reach:]
    return wide.reshape(count, -1)
