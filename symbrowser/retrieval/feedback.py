"""Combines the scores of several examples and counter-examples, for any method."""

from collections.abc import Sequence

import numpy as np

from symbrowser.core.arrays import Array

_NEAREST_SHARE = 0.25
_REJECTION_WEIGHT = 1.0


def combined_scores(wanted: Sequence[Array], unwanted: Sequence[Array]) -> Array:
    """Blend the nearest and the mean wanted example, and push down what is nearer to an unwanted one.

    The mean finds what the examples have in common; the nearest keeps an unusual example's own kin.
    An item that resembles a rejected hit loses nothing as long as it resembles a wanted one more.
    """
    nearest = np.max(wanted, axis=0)
    scores = _NEAREST_SHARE * nearest + (1 - _NEAREST_SHARE) * np.mean(wanted, axis=0)
    if unwanted:
        scores -= _REJECTION_WEIGHT * np.maximum(np.max(unwanted, axis=0) - nearest, 0)
    return scores
