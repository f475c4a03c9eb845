"""Dynamic time warping, after "Dynamic programming algorithm optimization for spoken word recognition".

One matrix product gives the costs against a block of sequences, so the recursion is the only loop.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numba import njit

from symbrowser.core.arrays import Array, Ragged
from symbrowser.core.parallel import parallel_map

Costs = Callable[[Array, Array], Array]
"""Takes (n, values) and (m, values) frames, and returns the (n, m) float32 costs of matching them."""

_CELLS_A_BLOCK = 1 << 17
"""Few enough that a block's costs stay in the processor's cache."""
_BLOCKS_A_TASK = 8


@dataclass(frozen=True)
class Steps:
    """What a path pays. The default is the plain recursion, in which each visited cell counts once."""

    diagonal: float = 1.0
    """The weight of a cell entered diagonally. With 2, every path's weights add up to both lengths."""
    stretch: float = 0.0
    """Added for each step that advances only one of the sequences."""


def squared_distances(frames: Array, others: Array) -> Array:
    frames, others = frames.astype(np.float32, copy=False), others.astype(np.float32, copy=False)
    costs = frames @ (-2 * others.T)
    costs += np.einsum("ij,ij->i", frames, frames)[:, None]
    costs += np.einsum("ij,ij->i", others, others)
    return np.maximum(costs, 0, out=costs)


def warping_costs(query: Array, sequences: Ragged, costs: Costs, steps: Steps) -> Array:
    """Return the cost of the cheapest alignment of the query with each of the (non-empty) sequences."""
    offsets = np.asarray(sequences.offsets)
    block_of = offsets[:-1] * max(len(query), 64) // _CELLS_A_BLOCK
    starts = np.append(np.flatnonzero(np.diff(block_of, prepend=-1)), len(sequences))

    def align(first: int, last: int) -> Array:
        block = costs(sequences.values[offsets[first] : offsets[last]], query)
        ends = offsets[first + 1 : last + 1] - offsets[first]
        return _accumulated(block, ends, steps)[ends - 1, -1]

    def align_several(task: int) -> Array:
        bounds = starts[task : task + _BLOCKS_A_TASK + 1]
        return np.concatenate(list(map(align, bounds[:-1], bounds[1:])))

    tasks = range(0, len(starts) - 1, _BLOCKS_A_TASK)
    return align_several(0) if len(tasks) == 1 else np.concatenate(list(parallel_map(align_several, tasks)))


def warping_path(costs: Array, steps: Steps) -> tuple[Array, float]:
    """Return the cheapest path through a cost matrix, as (steps, 2) rows and columns, and its cost."""
    totals = _accumulated(costs.copy(), np.array([len(costs)]), steps)
    row, column = costs.shape[0] - 1, costs.shape[1] - 1
    path = [(row, column)]
    while row or column:
        cost = costs[row, column]
        moves = (
            (row - 1, column - 1, steps.diagonal * cost),
            (row - 1, column, cost + steps.stretch),
            (row, column - 1, cost + steps.stretch),
        )
        possible = (move for move in moves if min(move[:2]) >= 0)
        row, column, _ = min(possible, key=lambda move: totals[move[:2]] + move[2])
        path.append((row, column))
    return np.array(path[::-1]), float(totals[-1, -1])


def _accumulated(costs: Array, ends: Array, steps: Steps) -> Array:
    costs = np.ascontiguousarray(costs, np.float32)
    _accumulate(costs, ends.astype(np.int64), np.float32(steps.diagonal), np.float32(steps.stretch))
    return costs


@njit(nogil=True, cache=True, fastmath=True)
def _accumulate(costs: Array, ends: Array, diagonal: float, stretch: float) -> None:
    """Turn the costs of sequences that end at the rows `ends` into the cheapest totals, in place."""
    columns = costs.shape[1]
    from_above = np.empty(columns, np.float32)
    start = 0
    for end in ends:
        row = costs[start]
        row[0] *= diagonal
        for j in range(1, columns):
            row[j] += row[j - 1] + stretch
        for i in range(start + 1, end):
            above, row = costs[i - 1], costs[i]
            # Two of the three moves do not depend on this row, so they vectorise.
            for j in range(1, columns):
                from_above[j] = min(above[j - 1] + diagonal * row[j], above[j] + row[j] + stretch)
                row[j] += stretch
            total = above[0] + row[0] + stretch
            row[0] = total
            for j in range(1, columns):
                total = min(total + row[j], from_above[j])
                row[j] = total
        start = end
