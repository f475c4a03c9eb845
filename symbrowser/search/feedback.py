"""The one rule by which several examples, and verdicts on hits, change a ranking."""

from collections.abc import Callable, Mapping, Sequence
from itertools import islice

import numpy as np

from symbrowser.core.arrays import Array, best_first

_NEAREST_SHARE = 0.5
"""The mean finds what examples have in common; the nearest keeps an unusual example's own kin."""
_PUSH = 2.0
"""A look-alike of a rejected hit must end up clearly below the threshold, and not only at it."""
_PINNING_MARGIN = 1e-4
"""Large enough to survive the rounding of printed scores."""


def blended(examples: Sequence[Array]) -> Array:
    """Combine each candidate's scores against several examples."""
    if len(examples) == 1:
        return examples[0]
    return _NEAREST_SHARE * np.max(examples, axis=0) + (1 - _NEAREST_SHARE) * np.mean(examples, axis=0)


def with_feedback(scores: Array, verdicts: Mapping[int, bool], likeness: Callable[[int], Array]) -> Array:
    """Lift what is like the accepted rows, and push down what is nearer to a rejected one.

    `likeness` gives the scores that the candidates would have with one row as the query. A candidate loses
    nothing by an acceptance, nor by a rejection as long as it is more like something that is wanted.
    """
    wanted = [scores, *(likeness(row) for row in sorted(verdicts) if verdicts[row])]
    result = np.maximum(blended(wanted), scores).astype(float)
    if rejected := [likeness(row) for row in sorted(verdicts) if not verdicts[row]]:
        # The hits are often more like each other than like the query, which must not doom them all with one.
        trusted = (row for row in best_first(scores, len(rejected) + 1).tolist() if verdicts.get(row, True))
        wanted += map(likeness, islice(trusted, 1))
        result -= _PUSH * np.maximum(np.max(rejected, axis=0) - np.max(wanted, axis=0), 0)
    return result


def pinned(scores: Array, *, leading: Sequence[Array], trailing: Array) -> Array:
    """Move the rows of each mask just above all others, the last mask highest; and `trailing` just below."""
    scores = scores.copy()
    for sign, rows in [*((1, rows) for rows in leading), (-1, trailing)]:
        if rows.any() and not rows.all():
            edge = (sign * scores[~rows]).max() + _PINNING_MARGIN
            scores[rows] = sign * np.maximum(sign * scores[rows], edge)
    return scores
