"""The one rule by which several examples, and verdicts on hits, change a ranking."""

from collections.abc import Sequence

import numpy as np

from symbrowser.core.arrays import Array

_NEAREST_SHARE = 0.25
"""The mean finds what examples have in common; the nearest keeps an unusual example's own kin."""
_PINNING_MARGIN = 1e-4
"""Large enough to survive the rounding of printed scores."""


def blended(examples: Sequence[Array]) -> Array:
    """Combine each candidate's scores against several examples."""
    if len(examples) == 1:
        return examples[0]
    return _NEAREST_SHARE * np.max(examples, axis=0) + (1 - _NEAREST_SHARE) * np.mean(examples, axis=0)


def with_feedback(scores: Array, accepted: Sequence[Array], rejected: Sequence[Array]) -> Array:
    """Let accepted hits be further examples, and push down what is nearer to a rejected one.

    `accepted` and `rejected` hold the scores that the candidates would get with each such hit as the query.
    A candidate that resembles a rejected hit loses nothing as long as it resembles a wanted one more.
    """
    wanted = [scores, *accepted]
    scores = blended(wanted).astype(float)
    if rejected:
        scores -= np.maximum(np.max(rejected, axis=0) - np.max(wanted, axis=0), 0)
    return scores


def pinned(scores: Array, *, leading: Sequence[Array], trailing: Array) -> Array:
    """Move the rows of each mask just above all others, the last mask highest; and `trailing` just below."""
    scores = scores.copy()
    for sign, rows in [*((1, rows) for rows in leading), (-1, trailing)]:
        if rows.any() and not rows.all():
            edge = (sign * scores[~rows]).max() + _PINNING_MARGIN
            scores[rows] = sign * np.maximum(sign * scores[rows], edge)
    return scores
