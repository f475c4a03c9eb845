"""The one rule for an automatic threshold: the widest gap in the scores, near where matches usually end."""

import numpy as np

from symbrowser.core.arrays import Array

CHANCE_RANK = 200
"""The middle one of this many best hits is taken to show what chance scores."""
_USUAL_SHARE = 0.5
"""Of the way from chance to the second hit. The first may be the example itself."""
_SHARE_DOUBT = 0.3
_SPARSE_TOP = 10
"""Gaps among this many best hits are wide by nature, so each counts in proportion to its rank."""


def widest_gap(gaps: Array, middles: Array, guess: float, doubt: float) -> float:
    """Return the middle of the widest gap, discounting each by its distance from the guess."""
    return float(middles[np.argmax(gaps * np.exp(-0.5 * ((middles - guess) / doubt) ** 2))])


def relative_threshold(scores: Array) -> float:
    """Place a threshold among falling scores whose scale is unknown, as any method's is."""
    if len(scores) < 3:
        return float(scores[0])
    chance = np.median(scores[:CHANCE_RANK])
    span = max(scores[1] - chance, 1e-9)
    middles = (scores[1:] + scores[:-1]) / 2
    gaps = -np.diff(scores) * np.minimum(np.arange(1, len(scores)), _SPARSE_TOP)
    return widest_gap(gaps, middles, chance + _USUAL_SHARE * span, _SHARE_DOUBT * span)
