"""From fits to scores, and from scores to the automatic threshold. A perfect copy scores nearly 1."""

import numpy as np

from symbrowser.core.arrays import Array, best_first
from symbrowser.search.symbols.template import Poses
from symbrowser.search.symbols.verification import Fits
from symbrowser.search.thresholds import widest_gap

_FAULT_WEIGHTS = np.array([0.1, 0.4, 0.15, 0.2])
_STRETCH_WEIGHT = 0.25
_SCALE_DOUBT = 0.4
_ANGLE_DOUBT = 0.3

_SMOOTHED = 300
_NEIGHBOURS = 5
_REACH = 0.4
_OWN_WEIGHT = 0.3

_LEAST_COPY = 0.78
_USUAL_SPREAD = 0.1
_GUESS_WIDTH = 0.05


def fit_scores(fits: Fits, poses: Poses, descriptor: Array) -> Array:
    """Score fits against the query's own descriptor.

    Another size or an oblique angle gives chance more tries, so it magnifies a hit's faults. It costs a
    faultless hit nothing.
    """
    cost = (
        1
        - fits.descriptors @ descriptor
        + fits.faults @ _FAULT_WEIGHTS
        + _STRETCH_WEIGHT * np.log(poses.stretch) ** 2
    )
    oblique = np.minimum(np.abs(np.sin(2 * poses.angle)), 0.4)
    return 1 - cost * (1 + _SCALE_DOUBT * np.abs(np.log(poses.scale)) + _ANGLE_DOUBT * oblique)


def smoothed(scores: Array, descriptors: Array) -> Array:
    """Draw the best hits' scores towards those of the hits that look most like them.

    Copies of one symbol then rise or fall together, which widens the gap between it and its look-alikes.
    """
    rows = best_first(scores, _SMOOTHED)
    if len(rows) < 2:
        return scores
    descriptors = descriptors[rows].astype(np.float32)
    gaps = 1 - descriptors @ descriptors.T + 2 * np.eye(len(rows))
    near = gaps <= np.sort(gaps, axis=1)[:, :_NEIGHBOURS][:, -1:]
    # A neighbour only has a say if a hit is more like it than like the query.
    weights = (near & near.T) * np.clip(1 - gaps / (_REACH * (1.001 - scores[rows, None])), 0, 1)
    weights[0] = 0  # the best hit, often the example itself, stays first
    system = np.diag(weights.sum(axis=1) + _OWN_WEIGHT) - weights
    result = scores.copy()
    result[rows] = np.linalg.solve(system, _OWN_WEIGHT * scores[rows])
    return result


def automatic_threshold(scores: Array) -> float:
    """Return the widest gap in falling `scores`, near where copies of a symbol usually end.

    The second hit shows how alike true copies are on these pages, since the first may be the example.
    """
    if len(scores) < 2 or scores[1] < _LEAST_COPY:
        return _LEAST_COPY
    guess = scores[1] - _USUAL_SPREAD
    costs = np.log(1.02 - np.append(scores, min(scores[-1], guess - _USUAL_SPREAD)))
    middles = 1.02 - np.exp((costs[1:] + costs[:-1]) / 2)
    return widest_gap(np.diff(costs), middles, guess, _GUESS_WIDTH)
