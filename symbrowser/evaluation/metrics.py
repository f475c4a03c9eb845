"""Measures of one ranking. `resources/help/evaluation.md` states the rules."""

from dataclasses import dataclass

import numpy as np

from symbrowser.core.arrays import Array

RECALL_LEVELS = np.linspace(0, 1, 101)


@dataclass(frozen=True)
class Curve:
    """A query's precision and recall at each relevant item. With none, it is empty and its areas are 0."""

    ranks: Array
    """Of the relevant items, from 1, ascending."""

    @property
    def recall(self) -> Array:
        return self._found / max(len(self.ranks), 1)

    @property
    def precision(self) -> Array:
        return self._found / self.ranks

    @property
    def average_precision(self) -> float:
        return float(self.precision.sum() / max(len(self.ranks), 1))

    @property
    def auc_pr(self) -> float:
        """The area under the curve through every rank, by trapezoids.

        Neighbouring points are one item apart, so this needs none of the interpolation that "The
        Relationship Between Precision-Recall and ROC Curves" prescribes for wider gaps.
        """
        just_before = np.where(self.ranks > 1, (self._found - 1) / np.maximum(self.ranks - 1, 1), 1)
        return float((just_before + self.precision).sum() / max(2 * len(self.ranks), 1))

    @property
    def interpolated(self) -> Array:
        """At each of `RECALL_LEVELS`, the best precision with at least that recall."""
        best_onwards = np.maximum.accumulate(np.append(self.precision, 0)[::-1])[::-1]
        return best_onwards[np.searchsorted(self.recall, RECALL_LEVELS - 1e-9)]

    def precision_at(self, count: int) -> float:
        return np.count_nonzero(self.ranks <= count) / count

    def bullseye(self, *, with_query: bool) -> float:
        """The share of the class within twice its size; by custom, a query in the gallery counts as found."""
        size = len(self.ranks) + with_query
        return (np.count_nonzero(self.ranks + with_query <= 2 * size) + with_query) / max(size, 1)

    @property
    def _found(self) -> Array:
        return np.arange(1, len(self.ranks) + 1)


def ranked(scores: Array, relevant: Array, ties: Array | None = None) -> Array:
    """Return positions, best first.

    Equal scores go by ascending `ties`, such as digests of the pixels, or else by a fixed shuffle. Items
    equal in both are copies of one image, and the wrong ones go first.
    """
    ties = _shuffle(len(scores)) if ties is None else ties
    return np.lexsort((relevant, ties, -np.asarray(scores, float)))


def curve_of(verdicts: Array) -> Curve:
    """`verdicts` says, in rank order, whether each item is relevant."""
    return Curve(np.flatnonzero(verdicts) + 1)


def _shuffle(count: int) -> Array:
    return np.random.default_rng(0).permutation(count)
