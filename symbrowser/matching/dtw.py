"""Dynamic time warping, after "Dynamic programming algorithm optimization for spoken word recognition".

One matrix product gives the costs against a block of sequences, so the recursion is the only loop.
"""

from collections.abc import Callable

import numpy as np

from symbrowser.core.arrays import Array, Ragged
from symbrowser.core.kernels import kernel
from symbrowser.core.parallel import parallel_map

Costs = Callable[[Array, Array], Array]
"""Takes (n, values) and (m, values) frames, and returns a new (n, m) float32 array of their costs."""

_CELLS_A_BLOCK = 1 << 17
"""Few enough that a block's costs stay in the processor's cache."""
_BLOCKS_A_TASK = 8


def squared_distances(frames: Array, others: Array) -> Array:
    frames, others = frames.astype(np.float32, copy=False), others.astype(np.float32, copy=False)
    costs = frames @ (-2 * others.T)
    costs += np.einsum("ij,ij->i", frames, frames)[:, None]
    costs += np.einsum("ij,ij->i", others, others)
    return np.maximum(costs, 0, out=costs)


def mean_warping_costs(query: Array, sequences: Ragged, costs: Costs) -> Array:
    """Align the query with each sequence; return the cheapest path's cost over the mean of both lengths."""
    offsets = np.asarray(sequences.offsets)
    block_of = offsets[:-1] * max(len(query), 64) // _CELLS_A_BLOCK
    starts = np.append(np.flatnonzero(np.diff(block_of, prepend=-1)), len(sequences))

    def align(first: int, last: int) -> Array:
        block = costs(sequences.values[offsets[first] : offsets[last]], query)
        ends = offsets[first + 1 : last + 1] - offsets[first]
        _accumulate(block, ends)
        return block[ends - 1, -1]

    def align_several(task: int) -> Array:
        bounds = starts[task : task + _BLOCKS_A_TASK + 1]
        return np.concatenate(list(map(align, bounds[:-1], bounds[1:])))

    tasks = range(0, len(starts) - 1, _BLOCKS_A_TASK)
    totals = list(map(align_several, tasks) if len(tasks) == 1 else parallel_map(align_several, tasks))
    return 2 * np.concatenate(totals) / (sequences.lengths + len(query))


def warping_path(costs: Array) -> Array:
    """Return the cheapest path from corner to corner of a cost matrix, as (steps, 2) rows and columns."""
    totals = np.array(costs, np.float32, order="C")
    _accumulate(totals, np.array([len(costs)], np.int64))
    row, column = costs.shape[0] - 1, costs.shape[1] - 1
    path = [(row, column)]
    while row or column:
        before = ((row - 1, column - 1), (row - 1, column), (row, column - 1))
        row, column = min((cell for cell in before if -1 not in cell), key=totals.item)
        path.append((row, column))
    return np.array(path[::-1])


@kernel
def _accumulate(costs: Array, ends: Array) -> None:
    """Turn the costs of sequences that end at the rows `ends` into the cheapest totals, in place."""
    columns = costs.shape[1]
    from_above = np.empty(columns, np.float32)
    start = 0
    for end in ends:
        for j in range(1, columns):
            costs[start, j] += costs[start, j - 1]
        for i in range(start + 1, end):
            above, row = costs[i - 1], costs[i]
            # Two of the three moves do not depend on this row, so they vectorise.
            for j in range(1, columns):
                from_above[j] = min(above[j - 1], above[j]) + row[j]
            total = above[0] + row[0]
            row[0] = total
            for j in range(1, columns):
                total = min(total + row[j], from_above[j])
                row[j] = total
        start = end
