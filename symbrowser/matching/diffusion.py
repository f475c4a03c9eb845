"""Re-ranks a query's hits along the collection's graph of nearest neighbours.

After "Efficient Diffusion on Region Manifolds". The graph is cut down to the query's best thousand
items, so the cost does not grow with the collection, and a query need not be one of the items.
"""

import numpy as np

from symbrowser.core.arrays import Array, best_first, unit_rows
from symbrowser.core.parallel import spans
from symbrowser.core.progress import SILENT, Progress
from symbrowser.matching.neighbours import nearest_first

_CROWD = 10
_CROWDING_COST = 0.5
_OVERLAP_BONUS = 0.15
_ONE_WAY = 0.1
_FADING = 0.25
"""An edge fades by e for being this much less similar than its item's best. Small classes need it."""
_BLOCK = 64
_STAGE = "Weighing neighbours"

_SHORTLIST = 1000
_SEEDS = 5
_REACH = 0.97
"""The share that flows on at each step."""
_STEPS = 25
_FAINTEST = 1e-3
_DIRECT_WEIGHT = 0.2
_LEADERS = 2
"""The best hit, and the next in case that is the query itself."""


def neighbour_graph(
    candidates: Array, similarities: Array, count: int, progress: Progress = SILENT
) -> tuple[Array, Array]:
    """Choose up to `count` neighbours among each item's candidates; return them and the edges' weights.

    Similarities run from 0 to 1, and 0 marks a slot to ignore. A candidate loses for being close to
    everything, and gains for sharing neighbours with the item. An edge is strong if it is returned.
    """
    if not candidates.size:
        return candidates, similarities
    own = np.arange(len(candidates), dtype=candidates.dtype)[:, None]
    candidates = np.where(similarities > 0, candidates, own)
    crowding = np.sort(similarities, axis=1)[:, -_CROWD:].mean(axis=1)
    merits = np.where(candidates == own, -np.inf, similarities - _CROWDING_COST * crowding[candidates])
    overlaps = _overlaps(np.hstack([own, nearest_first(candidates, merits, count)[0]]), candidates, progress)
    order = np.argsort(-merits - _OVERLAP_BONUS * overlaps, axis=1, kind="stable")[:, :count]
    neighbours, overlaps, similarities = (
        np.take_along_axis(values, order, 1) for values in (candidates, overlaps, similarities)
    )
    fading = np.exp((similarities - similarities.max(axis=1, keepdims=True)) / _FADING)
    pulls = (neighbours != own) * fading * _by_rank(neighbours.shape[1])
    returned = np.empty_like(pulls)
    for rank, others in enumerate(neighbours.T):
        returned[:, rank] = np.sum(pulls[others] * (neighbours[others] == own), axis=1)
        progress(_STAGE, len(own), len(own))
    return neighbours, (overlaps * pulls * (returned + _ONE_WAY * pulls)).astype(np.float32)


def diffused_scores(scores: Array, neighbours: Array, weights: Array) -> Array:
    """Deal the same scores out again, in the order of what flows to each item from the best few.

    So a score still reads as a similarity. The two best items keep their places: neighbours can tell
    what else belongs with them, but not whether they belong.
    """
    shortlist = best_first(scores, _SHORTLIST)
    local = np.full(len(scores), -1)
    local[shortlist] = np.arange(len(shortlist))
    ends = local[neighbours[shortlist]]
    edges = np.where(ends >= 0, weights[shortlist], 0)
    scale = 1 / np.sqrt(np.maximum(edges.sum(axis=1), 1e-6))
    edges = _REACH * edges * scale[:, None] * scale[ends]
    flow = source = np.where(local[shortlist] < _SEEDS, 1 / (1 + local[shortlist]), 0)
    for _ in range(_STEPS):
        flow = source + np.einsum("ij,ij->i", edges, flow[ends])
    merits = np.log(flow / flow.max() + _FAINTEST) + _DIRECT_WEIGHT * scores[shortlist]
    merits[:_LEADERS] = np.inf
    dealt = scores.copy()
    dealt[shortlist[np.argsort(-merits, kind="stable")]] = scores[shortlist]
    return dealt


def _by_rank(count: int) -> Array:
    return 1 / np.sqrt(np.arange(1, count + 1, dtype=np.float32))


def _overlaps(circles: Array, candidates: Array, progress: Progress) -> Array:
    """Return the cosine between each item's circle (itself, then its neighbours) and each candidate's."""
    shares = unit_rows(np.insert(_by_rank(circles.shape[1] - 1), 0, 1))
    overlaps = np.empty(candidates.shape, np.float32)
    table = np.zeros((_BLOCK, len(circles)), np.float32)
    for span in spans(len(circles), _BLOCK):
        rows = np.arange(span.stop - span.start)[:, None]
        table[rows, circles[span]] = shares
        overlaps[span] = table.take(rows[..., None] * len(circles) + circles[candidates[span]]) @ shares
        table[rows, circles[span]] = 0
        progress(_STAGE, span.stop, len(circles))
    return overlaps
