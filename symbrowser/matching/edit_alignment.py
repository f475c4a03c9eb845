"""Finds the stretches of lines that need the cheapest edits to become a query (Sellers's algorithm)."""

import numpy as np

from symbrowser.core.arrays import Array
from symbrowser.core.kernels import kernel
from symbrowser.matching.letter_chains import Places

NEVER = 1e6
"""The cost of opening or closing where that is not allowed."""


def cheapest_edits(
    swaps: Array, extras: Array, missing: Array, opens: Array, closes: Array, offsets: Array
) -> Places:
    """Return, for each element of the lines, the cheapest stretch that ends with it, and its cost.

    Args:
        swaps: (elements, query) costs of taking one for the other.
        extras: (elements,) costs of leaving one out; `missing` has those of the query's.
        opens: (elements,) costs of starting a stretch with one; `closes` has those of ending it.
        offsets: Where each line starts, from 0.
    """
    floats = (np.ascontiguousarray(it, np.float32) for it in (swaps, extras, missing, opens))
    first, costs = _edit(*floats, np.array(offsets, np.int64))
    return Places(first, np.arange(len(first)), costs + closes)


@kernel
def _edit(swaps: Array, extras: Array, missing: Array, opens: Array, offsets: Array) -> tuple[Array, Array]:
    count = len(missing)
    firsts, costs = np.empty(len(extras), np.int64), np.empty(len(extras), np.float32)
    totals, origins = np.empty(count + 1, np.float32), np.zeros(count + 1, np.int64)
    for line in range(len(offsets) - 1):
        totals[:] = 2 * NEVER
        for t in range(offsets[line], offsets[line + 1]):
            opened = opens[t]
            for j in range(count + 1):
                if opened < totals[j]:
                    totals[j], origins[j] = opened, t
                opened += missing[min(j, count - 1)]
            diagonal, diagonal_origin = totals[0], origins[0]
            totals[0] += extras[t]
            for j in range(1, count + 1):
                best, origin = diagonal + swaps[t, j - 1], diagonal_origin
                if totals[j] + extras[t] < best:
                    best, origin = totals[j] + extras[t], origins[j]
                if totals[j - 1] + missing[j - 1] < best:
                    best, origin = totals[j - 1] + missing[j - 1], origins[j - 1]
                diagonal, diagonal_origin = totals[j], origins[j]
                totals[j], origins[j] = best, origin
            firsts[t], costs[t] = origins[count], totals[count]
    return firsts, costs
